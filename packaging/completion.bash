# Bash completion for detcount. It asks the program's --help, so it is never out of date.
# shellcheck shell=bash

_detcount() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 words i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help 2>/dev/null |
            sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
        return
    fi
    # An empty reply leaves file names to bash.
    if [[ $previous == -- && $current != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] && return
    done
    [[ $current == -* ]] || return 0
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
        sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p')
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _detcount detcount
