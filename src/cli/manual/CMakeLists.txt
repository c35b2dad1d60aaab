# The manual page and the shells' completion, which the program halftrip prints. The build asks it for them.

halftrip_part(MANUAL "the manual page and the shells' completion")
if(CMAKE_CROSSCOMPILING OR NOT HALFTRIP_MANUAL)
  halftrip_not_built(MANUAL "manual page and completion"
                     "a cross-compiled halftrip cannot run here; `halftrip manual` and `halftrip completion` print them")
  return()
endif()

# Installs what `halftrip ARGN` prints, as <folder>/<name>.
function(halftrip_printed folder name)
  set(file "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(
    OUTPUT "${file}"
    COMMAND halftrip ${ARGN} > "${file}.new"
    COMMAND "${CMAKE_COMMAND}" -E rename "${file}.new" "${file}"
    DEPENDS halftrip
    VERBATIM)
  install(FILES "${file}" DESTINATION "${folder}")
  set(printed ${printed} "${file}" PARENT_SCOPE)
endfunction()

# man and bash-completion look for a file that is named for the program.
function(halftrip_workers_link folder suffix)
  foreach(worker halftrip-mpi halftrip-shmem halftrip-upcxx halftrip-upc)
    if(TARGET ${worker})
      file(CREATE_LINK halftrip${suffix} "${CMAKE_CURRENT_BINARY_DIR}/${worker}${suffix}" SYMBOLIC)
      install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${worker}${suffix}" DESTINATION "${folder}")
    endif()
  endforeach()
endfunction()

halftrip_printed("${CMAKE_INSTALL_MANDIR}/man1" halftrip.1 manual)
halftrip_workers_link("${CMAKE_INSTALL_MANDIR}/man1" .1)
halftrip_printed("${CMAKE_INSTALL_DATADIR}/bash-completion/completions" halftrip completion bash)
halftrip_workers_link("${CMAKE_INSTALL_DATADIR}/bash-completion/completions" "")
halftrip_printed("${CMAKE_INSTALL_DATADIR}/zsh/site-functions" _halftrip completion zsh)
add_custom_target(manual ALL DEPENDS ${printed})
halftrip_built("manual page and completion" "for bash and zsh")
