# Each file of tests is one test to CTest. They start programs through the end-to-end tests' harness.

set(environment "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e" "HALFTRIP_BUILD=${PROJECT_BINARY_DIR}")
foreach(stem configure delivery packages summary)
  add_test(NAME install.${stem} COMMAND "${HALFTRIP_PYTHON}" -B -m pytest "${CMAKE_CURRENT_SOURCE_DIR}/test_${stem}.py")
  set_tests_properties(install.${stem} PROPERTIES LABELS install TIMEOUT 1200 ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(install.delivery PROPERTIES COST 200) # it is long, so it starts first
