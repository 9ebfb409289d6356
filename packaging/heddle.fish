function __heddle_choices
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    $words[1] complete -- $words[2..] "$last" 2>/dev/null
end
complete -c heddle -a '(__heddle_choices)'
complete -c heddle -f -n __fish_use_subcommand
