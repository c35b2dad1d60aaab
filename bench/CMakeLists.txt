# The programs that `make bench` measures halftrip beside. Some tests use them too. None is installed.
if(NOT TARGET halftrip-mpi)
  return()
endif()
find_package(MPI COMPONENTS C QUIET)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(bare-sweep bare/sweep.c)
target_link_libraries(bare-sweep PRIVATE MPI::MPI_C)
target_compile_options(bare-sweep PRIVATE $<TARGET_PROPERTY:halftrip-mpi,COMPILE_OPTIONS>)

if(TARGET halftrip-smpi)
  add_custom_command(
    OUTPUT bare-sweep-simulated
    COMMAND "${HALFTRIP_SMPICC}" -O2 "${CMAKE_CURRENT_SOURCE_DIR}/bare/sweep.c" -o bare-sweep-simulated
    DEPENDS bare/sweep.c
    VERBATIM)
  add_custom_target(bare-simulated ALL DEPENDS bare-sweep-simulated)
endif()
