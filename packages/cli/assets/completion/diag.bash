# Completion for diag. Where diag offers nothing, file names are completed.
_diag() {
  local IFS=$'\n'
  COMPREPLY=($(diag complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _diag diag
