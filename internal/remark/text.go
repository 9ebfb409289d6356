package remark

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// WriteText writes the remarks as a compiler writes diagnostics. It quotes the
// lines that they refer to, from the files that readFile can supply.
func WriteText(w io.Writer, remarks []Remark, readFile func(name string) ([]byte, error)) error {
	var out strings.Builder
	files := map[string][]string{}
	for _, r := range remarks {
		lines, seen := files[r.File]
		if !seen {
			if text, err := readFile(r.File); err == nil {
				lines = slices.Collect(strings.Lines(strings.TrimPrefix(string(text), "\ufeff")))
			}
			files[r.File] = lines
		}
		position := r.File
		if r.Line > 0 {
			position = fmt.Sprintf("%s:%d", r.File, r.Line)
		}
		fmt.Fprintf(&out, "%s: %s\n", position, r.Reason)
		for _, number := range slices.Compact([]int{min(r.Line, r.CauseLine), max(r.Line, r.CauseLine)}) {
			if 1 <= number && number <= len(lines) {
				fmt.Fprintf(&out, "%5d | %s\n", number, strings.TrimRight(lines[number-1], " \t\r\n"))
			}
		}
		for _, note := range r.Notes {
			fmt.Fprintf(&out, "  note: %s\n", note)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
