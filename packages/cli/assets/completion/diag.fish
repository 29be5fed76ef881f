# Completion for diag, beside file names.
function __diag_offers
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    diag complete -- $words[2..] "$current" 2>/dev/null
end
complete -c diag -a '(__diag_offers)'
