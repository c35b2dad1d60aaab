# A script that writes the files in INPUTS, one after another, to OUTPUT as the ht_asset NAME of src/analysis/report/assets.h.

set(text "")
foreach(input IN LISTS INPUTS)
  file(READ "${input}" part)
  string(APPEND text "${part}")
endforeach()
# A browser hashes what it has parsed, and its parser drops carriage returns.
string(REPLACE "\r" "" text "${text}")
file(WRITE "${OUTPUT}.text" "${text}")
file(READ "${OUTPUT}.text" bytes HEX)
file(SHA256 "${OUTPUT}.text" hash)
file(REMOVE "${OUTPUT}.text")

string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
string(REGEX REPLACE "(..)" "0x\\1," hash "${hash}")
file(WRITE "${OUTPUT}" "#include \"analysis/report/assets.h\"\nstatic const unsigned char TEXT[] = {\n${bytes}0};\n"
                       "const ht_asset ${NAME} = {TEXT, {${hash}}};\n")
