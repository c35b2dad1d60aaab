# Links, named for the classic programs, to the workers that stand in for them. The names come from the rows of the
# source's own tables. The links are relative and off PATH, and the build folder has them too.

function(halftrip_classic_link path worker)
  if(NOT TARGET halftrip-${worker})
    return()
  endif()
  get_filename_component(folder "halftrip/${path}" DIRECTORY)
  get_filename_component(name "${path}" NAME)

  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/${folder}" "${CMAKE_CURRENT_BINARY_DIR}/links")
  file(RELATIVE_PATH to_bin "${PROJECT_BINARY_DIR}/libexec/${folder}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  file(CREATE_LINK "${to_bin}/halftrip-${worker}" "${PROJECT_BINARY_DIR}/libexec/${folder}/${name}" SYMBOLIC)

  file(RELATIVE_PATH to_bin "${CMAKE_INSTALL_FULL_LIBEXECDIR}/${folder}" "${CMAKE_INSTALL_FULL_BINDIR}")
  file(CREATE_LINK "${to_bin}/halftrip-${worker}" "${CMAKE_CURRENT_BINARY_DIR}/links/${name}" SYMBOLIC)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/links/${name}" DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/${folder}")
endfunction()

# Sets <out> to the rows of a table that start with two strings, each as first:second.
function(halftrip_read_rows out source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(READ "${source}" text)
  string(REGEX MATCHALL "{\"[a-z][a-z_-]+\", \"[a-z0-9/-]+\"," rows "${text}")
  list(TRANSFORM rows REPLACE "{\"(.+)\", \"(.+)\"," "\\1:\\2")
  set(${out} ${rows} PARENT_SCOPE)
endfunction()

halftrip_read_rows(rows "${PROJECT_SOURCE_DIR}/src/worker/compat/classic.c")
foreach(row IN LISTS rows)
  string(REGEX MATCH "(.+):(.+)" _ "${row}")
  halftrip_classic_link("classic/${CMAKE_MATCH_1}" ${CMAKE_MATCH_2})
endforeach()

# OSU's top folders are named as the workers are, but for openshmem.
halftrip_read_rows(mpi_rows "${PROJECT_SOURCE_DIR}/src/worker/compat/osu_mpi_programs.c")
halftrip_read_rows(pgas_rows "${PROJECT_SOURCE_DIR}/src/worker/compat/osu_pgas_programs.c")
foreach(row IN LISTS mpi_rows pgas_rows)
  string(REGEX MATCH "(.+):((open)?([a-z]+).*)" _ "${row}")
  halftrip_classic_link("osu-micro-benchmarks/${CMAKE_MATCH_2}/${CMAKE_MATCH_1}" ${CMAKE_MATCH_4})
endforeach()
