# Completion for bloomlab. `bloomlab manual bash` prints this after the tables that it reads.
# shellcheck shell=bash disable=SC2154

_bloomlab() {
    local command=${COMP_WORDS[1]} word=$2 previous=$3 choices='' kind=''
    # Bash splits --variant=simd into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD > 1)); then
        kind=${_bloomlab_arguments["$command $previous"]-}
    fi

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        choices="${!_bloomlab_options[*]} help --help --version"
    elif [[ -n $kind ]]; then
        case $kind in
        FILE | FILTER | DIR | RUN) compopt -o default 2>/dev/null ;;
        *) choices=${_bloomlab_values[$kind]-} ;;
        esac
    elif [[ $word == -* && -n $command ]]; then
        choices=${_bloomlab_options[$command]-}
    else
        compopt -o default 2>/dev/null
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _bloomlab bloomlab
