halftrip_part(TOOL "halftrip, the program that starts workers and reads results")
if(HALFTRIP_TOOL)
  find_path(JANSSON_INCLUDE_DIR jansson.h)
  find_library(JANSSON_LIBRARY jansson)
endif()
if(NOT HALFTRIP_TOOL OR NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
  halftrip_not_built(TOOL halftrip "jansson was not found (the workers are complete without this program)")
  return()
endif()

# What works on saved results. No worker links it.
file(GLOB_RECURSE analysis_sources CONFIGURE_DEPENDS ../analysis/*.c)
add_library(halftrip_analysis STATIC EXCLUDE_FROM_ALL ${analysis_sources})
target_include_directories(halftrip_analysis SYSTEM PUBLIC "${JANSSON_INCLUDE_DIR}")
target_link_libraries(halftrip_analysis PUBLIC halftrip_core "${JANSSON_LIBRARY}")

# Puts files of src/analysis/report into the library, as the ht_asset `name`.
function(halftrip_embed name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/src/analysis/report/" OUTPUT_VARIABLE inputs)
  set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DINPUTS=${inputs}" "-DOUTPUT=${output}" -P "${script}"
    DEPENDS ${inputs} "${script}"
    VERBATIM)
  target_sources(halftrip_analysis PRIVATE "${output}")
endfunction()
halftrip_embed(HT_ASSET_STYLE report.css)
halftrip_embed(HT_ASSET_SCRIPT report.js heat_map.js)

file(GLOB sources CONFIGURE_DEPENDS *.c launch/*.c)
add_executable(halftrip ${sources})
target_link_libraries(halftrip PRIVATE halftrip_analysis halftrip_manual)
install(TARGETS halftrip)

# Never in a worker: an MPI library may bring its own hwloc.
halftrip_part(HWLOC "halftrip doctor with hwloc")
if(HALFTRIP_HWLOC)
  find_path(HWLOC_INCLUDE_DIR hwloc.h)
  find_library(HWLOC_LIBRARY hwloc)
endif()
if(HALFTRIP_HWLOC AND HWLOC_INCLUDE_DIR AND HWLOC_LIBRARY)
  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_INCLUDES "${HWLOC_INCLUDE_DIR}")
  set(CMAKE_REQUIRED_LIBRARIES "${HWLOC_LIBRARY}")
  set(CMAKE_REQUIRED_QUIET ON)
  check_symbol_exists(hwloc_topology_set_components hwloc.h HWLOC_IS_RECENT)
endif()
set(topology "without hwloc")
if(HALFTRIP_HWLOC AND HWLOC_IS_RECENT)
  set_source_files_properties(doctor_node.c PROPERTIES COMPILE_DEFINITIONS HT_HWLOC)
  target_include_directories(halftrip SYSTEM PRIVATE "${HWLOC_INCLUDE_DIR}")
  target_link_libraries(halftrip PRIVATE "${HWLOC_LIBRARY}")
  set(topology "${HWLOC_LIBRARY}")
elseif(HALFTRIP_HWLOC AND NOT HALFTRIP_HWLOC STREQUAL "AUTO")
  message(FATAL_ERROR "hwloc was asked for, but no hwloc 2.1 or later was found")
endif()
halftrip_built(halftrip "the commands, with ${JANSSON_LIBRARY} and ${topology}")

add_subdirectory(manual)
