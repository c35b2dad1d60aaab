halftrip_need_wrapper(SHMEM halftrip-shmem SHMEM_C_COMPILER oshcc)

halftrip_wrapper_fault(fault probe.c "#include <shmem.h>\nint main(void) { shmem_init(); shmem_finalize(); }\n"
                       "${wrapper}" -std=gnu11 -no-pie)
if(fault)
  halftrip_not_built(SHMEM halftrip-shmem "${fault}")
  return()
endif()

set(sources main.c engine.c kernels.c atomics.c collectives.c halo.c strided.c threaded.c)
halftrip_launcher_beside(launcher "${wrapper}" oshrun)
halftrip_wrapped_worker(
  halftrip-shmem
  WRAPPER "${wrapper}"
  LAUNCHER "${launcher}"
  SOURCES ${sources}
  OPTIONS -std=gnu11 -O2 -g -D_GNU_SOURCE -DHT_GLOBAL_MIB=${HALFTRIP_GLOBAL_MIB} ${HALFTRIP_WARNINGS}
          ${HALFTRIP_SANITIZER_FLAGS}
  LINK_OPTIONS -no-pie)
halftrip_built(halftrip-shmem "engine shmem, with ${wrapper}")

# Never built: it puts the sources into compile_commands.json, for clang-tidy and editors.
execute_process(COMMAND "${wrapper}" -M probe/probe.c WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                OUTPUT_VARIABLE headers ERROR_QUIET)
if(headers MATCHES "([^ \n]+)/shmem\\.h")
  add_library(halftrip_shmem_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(halftrip_shmem_sources SYSTEM PRIVATE "${CMAKE_MATCH_1}" "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(halftrip_shmem_sources PRIVATE halftrip_core)
endif()
