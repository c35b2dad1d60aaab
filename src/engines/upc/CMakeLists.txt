set(HALFTRIP_UPC_FLAGS "" CACHE STRING "More flags for the UPC compiler, such as -network=ibv")
halftrip_need_wrapper(UPC halftrip-upc UPC_COMPILER upcc clang-upc gupc)

if(wrapper MATCHES "upcc[^/]*$")
  separate_arguments(flags UNIX_COMMAND "-O ${HALFTRIP_UPC_FLAGS}")
  halftrip_launcher_beside(launcher "${wrapper}" upcrun)
else()
  separate_arguments(flags UNIX_COMMAND "-O2 -std=gnu99 ${HALFTRIP_UPC_FLAGS}")
  set(launcher "") # the program starts its own threads
endif()
file(READ probe.upc probe)
halftrip_wrapper_fault(fault probe.upc "${probe}" "${wrapper}" ${flags})
if(fault MATCHES "only one thread" AND NOT HALFTRIP_UPC_FLAGS MATCHES "network")
  list(APPEND flags -network=mpi)
  string(STRIP "${HALFTRIP_UPC_FLAGS} -network=mpi" HALFTRIP_UPC_FLAGS)
  halftrip_wrapper_fault(fault probe.upc "${probe}" "${wrapper}" ${flags})
endif()
if(fault)
  halftrip_not_built(UPC halftrip-upc "${fault}")
  return()
endif()

# An element's access is inlined. On some Intel CPUs its loop is half as slow again if a branch happens to cross 32 bytes.
set(padding "")
if(wrapper MATCHES "clang-upc[^/]*$")
  set(padding -fno-integrated-as -Wa,-mbranches-within-32B-boundaries)
  halftrip_wrapper_fault(no_padding probe.upc "${probe}" "${wrapper}" ${flags} ${padding})
  if(no_padding)
    set(padding "")
  endif()
endif()

halftrip_wrapped_worker(
  halftrip-upc
  WRAPPER "${wrapper}" ${flags}
  LAUNCHER "${launcher}"
  SOURCES main.upc engine.upc kernels.upc collectives.upc halo.upc
  OPTIONS ${padding})
halftrip_built(halftrip-upc "engine upc, with ${wrapper} ${HALFTRIP_UPC_FLAGS}")
