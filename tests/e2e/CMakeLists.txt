# Each file of tests is one test to CTest. By hand: HALFTRIP_BIN=build/bin pytest tests/e2e
#
# A file that starts no parallel job says so, with the line `pytestmark = pytest.mark.no_runtime`. It gets that label,
# and CI runs it under the sanitizers, and not again on a second MPI library.

add_subdirectory(faults)
add_subdirectory(simgrid)
add_subdirectory(cuda)

# Ranks spin, so jobs that share cores slow each other by far more than their number, and under `ctest -j` a file runs
# alone. These need not: their jobs are nearly all start-up or waiting, and no verdict of theirs rests on a speed.
set(side_by_side allocations alltoall alltoall_calls calls classic classic_alltoall collectives combinations doctor faults gpu
                 gpu_driver heaps import_jobs interruptions links_simulated memory options osu_flags output overhead
                 pgas_collectives run sanitizers secrets sends shared_files shuffle simulated_link slurm split stalls usage)

file(GLOB_RECURSE files CONFIGURE_DEPENDS test_*.py)
if(NOT HALFTRIP_SANITIZE MATCHES address)
  list(FILTER files EXCLUDE REGEX "/test_sanitizers\\.py$")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  string(REGEX REPLACE "^.*/test_(.*)\\.py$" "\\1" stem "${file}")
  add_test(NAME e2e.${stem} COMMAND "${HALFTRIP_PYTHON}" -B -m pytest "${file}")
  set_tests_properties(
    e2e.${stem}
    PROPERTIES LABELS e2e
               TIMEOUT 1200
               SKIP_REGULAR_EXPRESSION "= [0-9]+ skipped in "
               ENVIRONMENT "HALFTRIP_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};HALFTRIP_FAULTS=${CMAKE_CURRENT_BINARY_DIR}/faults")
  file(STRINGS "${file}" no_runtime REGEX "^pytestmark = .*pytest\\.mark\\.no_runtime")
  if(no_runtime OR stem STREQUAL "sanitizers")
    set_property(TEST e2e.${stem} APPEND PROPERTY LABELS sanitize)
  endif()
  if(no_runtime)
    set_property(TEST e2e.${stem} APPEND PROPERTY LABELS no_runtime)
  elseif(NOT stem IN_LIST side_by_side)
    set_tests_properties(e2e.${stem} PROPERTIES RUN_SERIAL ON)
  endif()
  # Where ranks outnumber cores, they yield. The other files see the libraries as they are. A sanitizer must load first.
  if((stem IN_LIST side_by_side OR stem STREQUAL "links") AND NOT HALFTRIP_SANITIZE)
    set_property(TEST e2e.${stem} APPEND PROPERTY ENVIRONMENT "LD_PRELOAD=${CMAKE_CURRENT_BINARY_DIR}/faults/yield.so")
  endif()
endforeach()

# The longest start first, so that none is left to run alone at the end.
set_tests_properties(e2e.combinations e2e.stalls PROPERTIES COST 100)
