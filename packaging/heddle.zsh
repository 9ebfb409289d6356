#compdef heddle
local -a choices=(${(f)"$($words[1] complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#choices )); then
	compadd -S '' -- ${(M)choices:#*=}
	compadd -- ${choices:#*=}
else
	compset -P '--*='
	_files
fi
