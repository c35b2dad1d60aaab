set(HALFTRIP_UPCXX_FLAGS "" CACHE STRING "More flags for upcxx, such as -network=ibv")
halftrip_need_wrapper(UPCXX halftrip-upcxx UPCXX_COMPILER upcxx)

separate_arguments(flags UNIX_COMMAND "-O3 ${HALFTRIP_UPCXX_FLAGS}")
halftrip_wrapper_fault(fault probe.cpp "#include <upcxx/upcxx.hpp>\nint main() { upcxx::init(); upcxx::finalize(); }\n"
                       "${wrapper}" ${flags})
if(fault)
  halftrip_not_built(UPCXX halftrip-upcxx "${fault}")
  return()
endif()

halftrip_launcher_beside(launcher "${wrapper}" upcxx-run)
halftrip_wrapped_worker(
  halftrip-upcxx
  WRAPPER "${CMAKE_COMMAND}" -E env UPCXX_CODEMODE=opt "${wrapper}" ${flags}
  LAUNCHER "${launcher}"
  SOURCES main.cpp engine.cpp kernels.cpp collectives.cpp halo.cpp)
halftrip_built(halftrip-upcxx "engine upcxx, with ${wrapper} ${HALFTRIP_UPCXX_FLAGS}")
