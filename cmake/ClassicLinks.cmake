# Links, named for the classic programs, to the workers that stand in for them. The links are relative and off PATH, and
# the build folder has them too. They come from a list, because a cross build cannot ask a worker for the names.

function(halftrip_classic_link worker path)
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

set(list "${CMAKE_CURRENT_LIST_DIR}/classic-links.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list}")
file(STRINGS "${list}" rows REGEX "^[^#]")
foreach(row IN LISTS rows)
  separate_arguments(row)
  halftrip_classic_link(${row})
endforeach()
