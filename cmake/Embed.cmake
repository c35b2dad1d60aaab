# Builds files into a program.

# Gives `target` the header "embedded/<name>.h". In it, the string <NAME> holds the files of ARGN, one after another,
# and the array <NAME>_SHA256 is that string's hash. It is written while configuring, so a linter needs no build.
function(halftrip_embed target name)
  set(text "")
  foreach(input IN LISTS ARGN)
    file(READ "${input}" part)
    string(APPEND text "${part}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})

  # A browser hashes what it has parsed, and its parser drops carriage returns.
  string(REPLACE "\r" "" text "${text}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/include/embedded/${name}")
  file(WRITE "${stem}.text" "${text}")
  file(READ "${stem}.text" bytes HEX)
  file(SHA256 "${stem}.text" hash)
  file(REMOVE "${stem}.text")

  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  string(REGEX REPLACE "(..)" "0x\\1," hash "${hash}")
  string(TOUPPER "${name}" NAME)
  file(GENERATE OUTPUT "${stem}.h" CONTENT "static const unsigned char ${NAME}_BYTES[] = {\n${bytes}0};
static const unsigned char ${NAME}_SHA256[] = {${hash}};
#define ${NAME} ((const char *)${NAME}_BYTES)\n")
  target_include_directories(${target} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
endfunction()
