find_package(Threads REQUIRED)

# The libraries that tests preload into the ranks of <worker>.
function(halftrip_faults_for worker source)
  add_library(${worker}-faults MODULE ${source} inject.c clock.c)
  set_target_properties(${worker}-faults PROPERTIES PREFIX "")
  target_compile_definitions(${worker}-faults PRIVATE _GNU_SOURCE)
  target_link_libraries(${worker}-faults PRIVATE ${CMAKE_DL_LIBS} Threads::Threads rt ${ARGN})
endfunction()

if(TARGET halftrip-mpi)
  find_package(MPI COMPONENTS C QUIET REQUIRED)
  halftrip_faults_for(halftrip-mpi mpi.c MPI::MPI_C)
  target_sources(halftrip-mpi-faults PRIVATE mpi_collectives.c mpi_neighbours.c)

  add_executable(odd_calls odd_calls.c)
  target_link_libraries(odd_calls PRIVATE MPI::MPI_C)
  set_target_properties(odd_calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  add_executable(halves halves.c $<TARGET_OBJECTS:halftrip_mpi_objects>)
  target_link_libraries(halves PRIVATE halftrip_core MPI::MPI_C)
  target_link_options(halves PRIVATE -Wl,--wrap=ht_worker_main)
  set_target_properties(halves PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endif()
if(TARGET halftrip-shmem)
  halftrip_faults_for(halftrip-shmem shmem.c)
endif()
foreach(worker halftrip-upcxx halftrip-upc)
  if(TARGET ${worker})
    halftrip_faults_for(${worker} copy.c)
    # The compiler must not turn this memcpy's own work back into a call of memcpy.
    target_compile_options(${worker}-faults PRIVATE -fno-builtin -U_FORTIFY_SOURCE)
  endif()
endforeach()

add_library(sockets MODULE sockets.c)
set_target_properties(sockets PROPERTIES PREFIX "")
target_compile_definitions(sockets PRIVATE _GNU_SOURCE)

add_library(yield MODULE yield.c)
set_target_properties(yield PROPERTIES PREFIX "")
target_compile_definitions(yield PRIVATE _GNU_SOURCE)
target_link_libraries(yield PRIVATE ${CMAKE_DL_LIBS})
