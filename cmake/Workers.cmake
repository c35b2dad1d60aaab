# Helpers for the workers, whose runtimes come with compiler wrappers and launchers.

# Sets <out> to the first of the named launchers that lies beside <wrapper>, or to "". Debian tells its libraries apart
# by a suffix (mpicc.mpich), behind links that update-alternatives may turn elsewhere later, so links are followed
# until a name has one.
function(halftrip_launcher_beside out wrapper)
  set(${out} "" PARENT_SCOPE)
  if(NOT IS_ABSOLUTE "${wrapper}")
    return()
  endif()
  get_filename_component(folder "${wrapper}" DIRECTORY)
  get_filename_component(suffix "${wrapper}" LAST_EXT)
  while(NOT suffix AND IS_SYMLINK "${wrapper}")
    get_filename_component(from "${wrapper}" DIRECTORY)
    file(READ_SYMLINK "${wrapper}" target)
    get_filename_component(wrapper "${target}" ABSOLUTE BASE_DIR "${from}")
    get_filename_component(suffix "${wrapper}" LAST_EXT)
  endwhile()
  get_filename_component(last_folder "${wrapper}" DIRECTORY)
  foreach(name IN LISTS ARGN)
    foreach(path "${last_folder}/${name}${suffix}" "${folder}/${name}${suffix}" "${folder}/${name}")
      if(EXISTS "${path}")
        set(${out} "${path}" PARENT_SCOPE)
        set_property(GLOBAL APPEND PROPERTY HALFTRIP_LAUNCHERS "${path}") # a .deb depends on them
        return()
      endif()
    endforeach()
  endforeach()
endfunction()

# Sets <out> to why the command in the remaining arguments cannot compile and link <text>, saved as <file>, or to "".
# A wrapper on PATH proves little: Debian ships oshcc without its headers, and conda-forge's asks for conda's compiler.
function(halftrip_wrapper_fault out file text)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/probe")
  file(WRITE "${folder}/${file}" "${text}")
  execute_process(COMMAND ${ARGN} ${file} -o probe WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  file(WRITE "${folder}/output.txt" "${output}")
  set(${out} "" PARENT_SCOPE)
  if(NOT status EQUAL 0)
    list(GET ARGN 0 wrapper)
    string(REGEX MATCH "[^\n]*(error|cannot|unable|not found)[^\n]*" line "${output}")
    if(output MATCHES "#error \"([^\"\n]+)")
      set(line "${CMAKE_MATCH_1}")
    elseif(NOT line)
      set(line "status ${status}")
    endif()
    set(${out} "${wrapper} cannot build a program: ${line} (see ${folder}/output.txt)" PARENT_SCOPE)
  endif()
endfunction()

# Sets `wrapper` to the program that <variable> names, or else to the first of the remaining names on PATH. Where there
# is none, it lists the worker as not built and returns from the calling file.
macro(halftrip_need_wrapper part worker variable)
  halftrip_part(${part} ${worker})
  set(names ${ARGN})
  if(HALFTRIP_${part} AND ${variable})
    set(HALFTRIP_${part} ON) # naming a wrapper is asking for the worker
    set(names "${${variable}}")
  endif()
  if(HALFTRIP_${part})
    find_program(found_wrapper NAMES ${names})
  endif()
  set(wrapper "${found_wrapper}")
  unset(found_wrapper CACHE)
  if(NOT wrapper)
    string(REPLACE ";" " or " names "${names}")
    halftrip_not_built(${part} ${worker} "no ${names} was found; put it on PATH, or set ${variable}")
    return()
  endif()
endmacro()

# Builds and installs the worker <name> with a runtime's own compiler wrapper, which alone knows the runtime's flags.
function(halftrip_wrapped_worker name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "NOT_INSTALLED" "LAUNCHER" "WRAPPER;SOURCES;OPTIONS;LINK_OPTIONS")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.h" "${PROJECT_SOURCE_DIR}/src/*.hpp")

  # In a header, since wrappers differ in how they pass on the quotes of a -D.
  file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/launcher.h" CONTENT "#define HT_LAUNCHER \"${ARG_LAUNCHER}\"\n")

  set(objects "")
  foreach(source IN LISTS ARG_SOURCES)
    get_filename_component(stem "${source}" NAME_WE)
    add_custom_command(
      OUTPUT ${stem}.o
      COMMAND ${ARG_WRAPPER} ${ARG_OPTIONS} "-I${PROJECT_SOURCE_DIR}/src" "-I${CMAKE_CURRENT_BINARY_DIR}" -c
              "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o ${stem}.o
      DEPENDS ${source} ${headers} "${CMAKE_CURRENT_BINARY_DIR}/launcher.h"
      COMMENT "Building ${name}'s ${source}"
      VERBATIM)
    list(APPEND objects ${stem}.o)
  endforeach()

  set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}")
  file(MAKE_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND ${ARG_WRAPPER} ${ARG_LINK_OPTIONS} ${HALFTRIP_SANITIZER_FLAGS} ${objects} $<TARGET_FILE:halftrip_core> -lm -lrt -ldl -lpthread
            -o "${program}"
    DEPENDS ${objects} halftrip_core
    COMMENT "Linking ${name}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${program}")
  if(NOT ARG_NOT_INSTALLED)
    install(PROGRAMS "${program}" DESTINATION "${CMAKE_INSTALL_BINDIR}")
  endif()
endfunction()
