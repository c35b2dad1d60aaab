# shellcheck shell=bash
# A place is a part of the grammar: a command, or halftrip (its first word), test (a test and its options) or as.
# These functions set variables of their callers. An offer is "word" or "word:description".

# The plain words of place $1.
_halftrip_words() {
    case $1 in
    # @WORDS@
    worker) offers+=('list:the combinations that this worker has' 'about:its library, and the number of ranks') ;;
    esac
}

_halftrip_options() {
    case $1 in
    # @OPTIONS@
    halftrip | worker) offers+=('--version:Print the version') ;;
    esac
}

# What follows the option in $1, which is PLACE:OPTION. It fails where nothing does.
_halftrip_value_in() {
    case $1 in
    # @VALUES@
    *) return 1 ;;
    esac
}

_halftrip_enter_command() {
    case $1 in
    # @PLACES@
    *) return 1 ;;
    esac
}

_halftrip_enter_program() {
    case ${1##*/} in
    halftrip) places=(halftrip test) && return ;;
    # @ENGINES@
    *) return ;;
    esac
    places=(worker test)
}

_halftrip_value() {
    local place
    for place in "${places[@]}"; do
        # A classic program shares a few of a test's long options. Its short ones are its own.
        [[ $place == as && $1 == --* ]] && place='test'
        _halftrip_value_in "$place:$1" || continue
        [[ $1 == --engine ]] && ((${#engines[@]})) && offers=("${engines[@]}")
        return 0
    done
    return 1
}

# Moves past the word $1, which is not an option's value.
_halftrip_pass() {
    local here=" ${places[*]} "
    if [[ $here == ' launcher ' ]]; then
        _halftrip_enter_program "$1"
    elif [[ $1 == as && $here == *' test ' && -z $named ]]; then
        places=(as)
    elif [[ $here == ' halftrip '* || ($here == ' worker '* && $1 == list) ]] && _halftrip_enter_command "$1"; then
        :
    else
        [[ $here == ' halftrip '* || $here == ' worker '* ]] && places=(test)
        [[ $1 == -?* ]] || named=yes
        [[ $1 == -?* && $1 != *=* ]] && _halftrip_value "$1" && option=$1
    fi
}

_halftrip_plain_word() {
    local place
    for place in "${places[@]}"; do
        _halftrip_words "$place"
        [[ $place == test ]] && offers+=('as:stand in for a classic program')
    done
    # Only files come more than once.
    [[ -z $named ]] || offers=()
}

# Takes the words before the cursor, then the one that it is in. Sets `kind` to words, files, folders, programs or
# other (the line is not halftrip's yet), `offers`, and `fixed` to the start of the word that is not to be completed.
# shellcheck disable=SC2034 # the caller reads `fixed`
_halftrip_read() {
    local option='' named='' place
    local -a places engines
    places=(launcher) engines=()
    while (($# > 1)); do
        if [[ -n $option ]]; then option=''; else _halftrip_pass "$1"; fi
        shift
    done

    kind=words offers=() fixed=''
    [[ -z $option && $1 == --*=* ]] && option=${1%%=*} fixed=${1%%=*}=
    if [[ ${places[*]} == launcher ]]; then
        kind=other
    elif [[ -n $option ]]; then
        _halftrip_value "$option"
        [[ $kind == pair && $1 == *,* ]] && fixed=${1%%,*},
        [[ $kind == pair ]] && kind=words
    else
        [[ $1 == -* ]] || _halftrip_plain_word
        if [[ $kind == words ]] && ((${#offers[@]} == 0)); then
            offers=('--help:Print the help')
            for place in "${places[@]}"; do _halftrip_options "$place"; done
        fi
    fi
    return 0
}
