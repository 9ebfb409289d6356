package driver

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"heddle/internal/compile"
	"heddle/internal/driver/ctext"
)

// Stitch puts the seams into preprocessed text. Every token keeps its line number.
func Stitch(text []byte, seams []compile.Seam) []byte {
	pragmaLines := map[int]int{}
	for token := range ctext.Scan("", text) {
		if token.DirectiveName() == "pragma" {
			pragmaLines[token.Start] = token.Line
		}
	}
	var out bytes.Buffer
	copied := 0
	// open holds the seams whose ends are still to come, outermost first.
	var open []compile.Seam
	copyTo := func(offset int) {
		for ; len(open) > 0 && open[len(open)-1].Span.End <= offset; open = open[:len(open)-1] {
			inner := open[len(open)-1]
			out.Write(text[copied:inner.Span.End])
			out.WriteString(oneLine(inner.After))
			copied = inner.Span.End
		}
		out.Write(text[copied:offset])
		copied = offset
	}
	for _, seam := range seams {
		copyTo(seam.Span.Start)
		out.WriteString(oneLine(seam.Before))
		if line, ok := pragmaLines[len(text)-len(bytes.TrimLeft(text[copied:], " \t"))]; ok {
			fmt.Fprintf(&out, "\n# %d\n", line)
		}
		if seam.After != "" {
			open = append(open, seam)
		}
	}
	copyTo(len(text))
	return out.Bytes()
}

func oneLine(code string) string { return " " + strings.ReplaceAll(code, "\n", " ") + " " }

// declare puts declarations at the top of preprocessed text. They go after the
// opening line markers, from which compilers take the file's name and directory.
func declare(name string, text []byte, declarations string) []byte {
	first, opening := "", 0
	for token := range ctext.Scan(name, text) {
		marker, ok := token.Marker()
		if !ok || token.Start != opening || first != "" && !strings.HasSuffix(marker.File, "//") {
			break
		}
		if first == "" {
			first = token.Text
		}
		opening = min(token.End()+1, len(text))
	}
	if first == "" {
		return declare(name, slices.Concat([]byte("# 1 "+ctext.Quote(name)+"\n"), text), declarations)
	}
	inserted := "# 1 \"<heddle>\"\n" + declarations + "\n" + first + "\n"
	return slices.Concat(text[:opening], []byte(inserted), text[opening:])
}
