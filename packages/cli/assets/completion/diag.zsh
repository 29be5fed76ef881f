# Completion for diag. Where diag offers nothing, file names are completed.
_diag() {
  local -a offers
  offers=(${(f)"$(diag complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#offers )); then compadd -a offers; else _files; fi
}
compdef _diag diag
