# Bash completion for hgclue-run. Commands and options come from its --help, so they match the installed version.
# shellcheck shell=bash

_hgclue_run() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} words
  # Bash splits --option=value into three words.
  if [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
  else
    case $command:$previous in
    *:--device | *:--compare | *:--schedule) words='cpu gpu' ;;
    clue:--preset | tracksters:--preset) words='hgcal-silicon hgcal-scintillator hgcal' ;;
    clue:--metric) words='euclidean weighted-euclidean manhattan chebyshev weighted-chebyshev uncertainty' ;;
    clue:--kernel) words='flat gaussian exponential' ;;
    clue:--precision) words='auto single double' ;;
    clue:--position) words='linear log' ;;
    tracksters:--plot-endcap) words='negative positive' ;;
    pixels:--preset) words='phase1 phase2' ;;
    pixels:--duplicates) words='drop keep' ;;
    *)
      [[ $current == -* ]] || return 0
      words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p')
      ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _hgclue_run hgclue-run
