# The manual page and the shells' completion, which the program halftrip prints. The build asks it for them.

# The fixed texts, as the bytes of C strings.
file(GLOB texts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" complete.* *.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${texts})
foreach(text IN LISTS texts)
  file(READ ${text} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/include/cli/manual/${text}.inc" CONTENT "${bytes}0\n")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(halftrip_manual STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(halftrip_manual PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(halftrip_manual PUBLIC halftrip_core)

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
