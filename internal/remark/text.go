package remark

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"heddle/internal/terminal"
)

const tabStop = 8

// WriteText writes the remarks as a compiler writes diagnostics, with the lines that they refer to.
func WriteText(w io.Writer, remarks []Remark, sources *Sources) error {
	var out strings.Builder
	paint := terminal.Painter(w)
	for _, r := range remarks {
		reason := decode(r.Message())
		if r.Transformed {
			reason = paint(terminal.Green, reason)
		}
		fmt.Fprintf(&out, "%s: %s\n", paint(terminal.Bold, fmt.Sprint(r.Place)), reason)
		previous, marks := lineRef{r.File, r.Line}, r.marks()
		for _, at := range r.quotedLines() {
			line, ok := sources.line(at.file, at.number)
			if !ok {
				continue
			}
			if !at.follows(previous) {
				fmt.Fprintf(&out, "  in %s:\n", decode(at.file))
			}
			previous = at
			fmt.Fprintf(&out, "%5d | %s\n", at.number, expandTabs(line))
			for _, row := range carets(line, marksOn(at, marks)) {
				fmt.Fprintf(&out, "      | %s\n", paint(terminal.Red, row))
			}
		}
		for _, note := range r.Notes {
			fmt.Fprintf(&out, "  note: %s\n", decode(note))
		}
		if r.Measured != nil {
			fmt.Fprintf(&out, "  measured: region %s took %s\n", r.Region, r.Measured)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// lineRef names a line of a file.
type lineRef struct {
	file   string
	number int
}

func (at lineRef) follows(previous lineRef) bool {
	return at.file == previous.file && at.number >= previous.number
}

// quotedLines returns the nest's first line, the extra ones of its file and those with marks.
// Those of an inlined helper, above the nest or in another file, come last.
func (r *Remark) quotedLines(extra ...int) []lineRef {
	lines := []lineRef{{r.File, r.Line}}
	for _, number := range extra {
		lines = append(lines, lineRef{r.File, number})
	}
	for _, m := range r.marks() {
		lines = append(lines, lineRef{m.File, m.Line})
	}
	foreign := func(at lineRef) string {
		if at.follows(lineRef{r.File, r.Line}) {
			return ""
		}
		return at.file
	}
	slices.SortFunc(lines, func(a, b lineRef) int { return cmp.Or(cmp.Compare(foreign(a), foreign(b)), a.number-b.number) })
	return slices.Compact(lines)
}

// marksOn returns the marks of one line, from left to right.
func marksOn(at lineRef, marks []mark) []mark {
	own := slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return m.File != at.file || m.Line != at.number })
	slices.SortStableFunc(own, func(a, b mark) int { return a.Column - b.Column })
	return own
}

// carets returns the rows that go under a line: the underlines with the last label, and then the other labels.
func carets(line string, marks []mark) []string {
	var underline string
	var labels []string
	for i, m := range marks {
		start, end, ok := m.extent(line)
		if !ok {
			continue
		}
		left, right := displayWidth(line[:start]), displayWidth(line[:end])
		if left >= len(underline) {
			underline += strings.Repeat(" ", left-len(underline)) + "^" + strings.Repeat("~", max(right-left-1, 0))
		}
		switch {
		case m.label == "":
		case i == len(marks)-1:
			underline += " " + m.label
		default:
			labels = append(labels, strings.Repeat(" ", left)+m.label)
		}
	}
	if underline == "" {
		return nil
	}
	return append([]string{underline}, labels...)
}

func displayWidth(text string) int { return uniseg.StringWidth(expandTabs(text)) }

// expandTabs is needed because the margin would move the terminal's own tab stops.
func expandTabs(line string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts[:len(parts)-1] {
		parts[i] += strings.Repeat(" ", tabStop-uniseg.StringWidth(part)%tabStop)
	}
	return strings.Join(parts, "")
}
