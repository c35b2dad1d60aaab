# Read by cpack. dpkg-shlibdeps finds the libraries that the workers need, but not their launchers.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake")

set(packages "")
foreach(launcher IN LISTS CPACK_HALFTRIP_LAUNCHERS)
  get_filename_component(program "${launcher}" REALPATH)
  execute_process(COMMAND dpkg-query --search "${program}" OUTPUT_VARIABLE owner ERROR_QUIET)
  if(NOT owner MATCHES "^([a-z0-9.+-]+):")
    message(FATAL_ERROR "${launcher} belongs to no Debian package, so a .deb cannot depend on it. "
                        "Build with Debian's runtimes alone, or make a binary archive with: cpack -G TGZ")
  endif()
  list(APPEND packages "${CMAKE_MATCH_1}")
endforeach()
list(REMOVE_DUPLICATES packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
