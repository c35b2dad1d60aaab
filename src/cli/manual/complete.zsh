#compdef @PROGRAMS@
# Completion of halftrip and its workers in zsh, from `halftrip completion zsh`.
# @SHARED@

_halftrip() {
    local kind fixed
    local -a offers
    _halftrip_read "${(@Q)words[1,CURRENT-1]}" "$PREFIX"
    compset -p ${#fixed}

    case $kind in
    files) _files ;;
    folders) _path_files -/ ;;
    programs) _command_names -e ;;
    words) _describe argument offers ;;
    other) _default ;;
    esac
}

# This file is either the body of the function, found on fpath, or is sourced.
if [[ $funcstack[1] == _halftrip ]]; then
    _halftrip "$@"
else
    compdef _halftrip @PROGRAMS@
fi
