# Run by cpack on the files of a .deb. Under /usr, Debian's zsh looks in vendor-completions, and not in site-functions.

set(zsh "${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh")
if(EXISTS "${zsh}/site-functions")
  file(RENAME "${zsh}/site-functions" "${zsh}/vendor-completions")
endif()
