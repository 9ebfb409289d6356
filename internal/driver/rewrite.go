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
	for _, seam := range seams {
		statements := bytes.TrimLeft(text[seam.Span.Start:seam.Span.End], " \t")
		out.Write(text[copied:seam.Span.Start])
		out.WriteString(oneLine(seam.Before))
		if line, ok := pragmaLines[seam.Span.End-len(statements)]; ok {
			fmt.Fprintf(&out, "\n# %d\n", line)
		}
		out.Write(statements)
		out.WriteString(oneLine(seam.After))
		copied = seam.Span.End
	}
	out.Write(text[copied:])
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
