_heddle() {
	local words
	# COMP_WORDS is cut at each = too, and so is what a reply replaces.
	read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
	mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" complete -- "${words[@]:1}" 2>/dev/null)
	[[ ${words[-1]} == *=* ]] && COMPREPLY=("${COMPREPLY[@]#*=}")
	[[ ${COMPREPLY[*]} == *= ]] && compopt -o nospace
	return 0
}
complete -o default -F _heddle heddle
