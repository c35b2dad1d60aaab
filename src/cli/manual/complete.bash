# Completion of halftrip and its workers in bash, from `halftrip completion bash`.
# @SHARED@

_halftrip() {
    local kind fixed offer word='' piece rest=${COMP_LINE:0:COMP_POINT}
    local -a offers words=()
    COMPREPLY=()

    # bash splits words at = and : too, so pieces with no space between them are joined again.
    for piece in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
        word+=$piece rest=${rest#*"$piece"}
        [[ $rest == [[:space:]]* ]] && words+=("$word") word=''
    done
    word+=${rest#"${rest%%[![:space:]]*}"}
    _halftrip_read "${words[@]}" "$word"

    case $kind in
    files | other) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs) while read -r offer; do COMPREPLY+=("$offer"); done < <(compgen -c -- "$2") ;;
    words)
        for offer in "${offers[@]}"; do
            offer=$fixed${offer%%:*}
            # bash replaces only $2, the last piece of the word.
            [[ $offer == "$word"* ]] && COMPREPLY+=("${offer:${#word}-${#2}}")
        done
        ;;
    esac
    return 0
}

complete -F _halftrip @PROGRAMS@
