# halftrip-mpi's own sources, built for SimGrid's simulated clusters. It serves the tests and bench/, and is not installed.
halftrip_need_wrapper(SIMGRID halftrip-smpi SIMGRID_C_COMPILER smpicc)
if(HALFTRIP_SANITIZE)
  halftrip_not_built(SIMGRID halftrip-smpi "SimGrid cannot load a program that has sanitizers")
  return()
endif()

file(GLOB sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/engines/mpi/*.c")
halftrip_wrapped_worker(
  halftrip-smpi NOT_INSTALLED
  WRAPPER "${wrapper}"
  SOURCES ${sources} compute.c skew.c
  LINK_OPTIONS -Wl,--allow-multiple-definition # the first ht_compute, which is compute.c's, serves all
               -Wl,--wrap=PMPI_Barrier,--wrap=PMPI_Allreduce,--wrap=MPI_Isend,--wrap=MPI_Wtime,--wrap=smpi_nanosleep # skew.c
  OPTIONS -std=gnu11 -O1 -D_GNU_SOURCE -DHT_SIMGRID -w) # its mpi.h lacks some of the standard's const
halftrip_built(halftrip-smpi "halftrip-mpi for smpirun, with ${wrapper}")
set(HALFTRIP_SMPICC "${wrapper}" CACHE INTERNAL "For the bare loop of bench/")
