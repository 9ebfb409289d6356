package annotate

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/front/fortran"
	"heddle/internal/front/fortran/syntax"
	printfortran "heddle/internal/print/fortran"
	"heddle/internal/remark"
)

// draft is a user's file in Fortran with changes to whole lines.
type draft struct {
	Manuscript
	spelling *syntax.Spelling
	layout   printfortran.Layout
	// lines have their ends.
	lines []string
	edits []lineEdit
}

// lineEdit puts text in place of the lines from first up to end, which count from 0.
type lineEdit struct {
	first, end int
	text       string
}

func newDraft(m Manuscript) *draft {
	return &draft{Manuscript: m, spelling: syntax.NewSpelling(m.Source), layout: printfortran.Layout{Fixed: m.Source.Form.Fixed}, lines: slices.Collect(strings.Lines(m.Text))}
}

// text returns the changed file, and for each of its lines the number of the user's that it is or stands at.
func (d *draft) text() (text string, origins []int) {
	var out strings.Builder
	copied := 0
	copyUpTo := func(end int) {
		for ; copied < end; copied++ {
			out.WriteString(d.lines[copied])
			origins = append(origins, copied+1)
		}
	}
	for _, e := range slices.SortedStableFunc(slices.Values(d.edits), func(a, b lineEdit) int { return a.first - b.first }) {
		copyUpTo(e.first)
		if copied = max(copied, e.end); d.Pinned {
			e.text += fmt.Sprintf("#line %d\n", copied+1)
		}
		if strings.HasSuffix(d.lines[max(e.first-1, 0)], "\r\n") {
			e.text = strings.ReplaceAll(e.text, "\n", "\r\n")
		}
		out.WriteString(e.text)
		origins = append(origins, slices.Repeat([]int{e.first + 1}, strings.Count(e.text, "\n"))...)
	}
	if copyUpTo(len(d.lines)); d.Pinned {
		origins = nil
	}
	return out.String(), origins
}

// original returns a line as the user's file has it, or "".
func (d *draft) original(line syntax.Range) string {
	if at := d.Source.Span(line); at.File == d.Name && at.Line >= 1 && at.Line <= len(d.lines) {
		return strings.TrimRight(d.lines[at.Line-1], "\r\n")
	}
	return ""
}

// codeOf returns a line without its comment.
func (d *draft) codeOf(line syntax.Range) string {
	comment, _ := d.spelling.Comment(line)
	return strings.TrimRight(string(d.Source.Text[line.Start:line.End-len(comment)]), " \t")
}

// isAsWritten reports whether the user's file has a statement just as the compiler sees it.
func (d *draft) isAsWritten(statement syntax.Range) bool {
	return !slices.ContainsFunc(d.spelling.Lines(statement), func(line syntax.Range) bool {
		code := d.codeOf(line)
		rest, same := strings.CutPrefix(d.original(line), code)
		rest = strings.TrimSpace(rest)
		return code != "" && (!same || rest != "" && rest[0] != '!')
	})
}

// requireEditable bails out unless lines can go in front of a loop, and it means the same whatever the preprocessor selects.
func (d *draft) requireEditable(nest *fortran.Nest) {
	if nest.Span.File != d.Name || d.Source.Span(nest.Closing).File != d.Name {
		remark.Bail(nest.Span, "it comes from an included file")
	}
	if nest.Span.EndLine > len(d.lines) || !d.isAsWritten(nest.Opening) {
		remark.Bail(nest.Span, "a macro changes its DO statement")
	}
	if slices.ContainsFunc(d.lines[nest.Span.Line-1:nest.Span.EndLine], func(line string) bool { return strings.HasPrefix(line, "#") }) {
		remark.Bail(nest.Span, "it has directives for the preprocessor inside")
	}
	if d.spelling.Of(syntax.Range{Start: nest.Start, End: nest.Start + 1}) == "" {
		remark.Bail(nest.Span, "it has a directive of its own")
	}
	if d.spelling.Of(syntax.Range{Start: d.Source.Line(nest.Start).Start, End: nest.Start}) != "" {
		remark.Bail(nest.Span, "it shares its line with the statement before")
	}
}

func (d *draft) hasOwnLines(statement syntax.Range) bool {
	whole := syntax.Range{Start: d.Source.Line(statement.Start).Start, End: d.Source.Line(statement.End - 1).End}
	return d.spelling.Of(whole) == d.spelling.Of(statement) && d.Source.Span(statement).File == d.Name
}

func (d *draft) requireOwnLines(nest *fortran.Nest, statement syntax.Range) {
	if !d.hasOwnLines(statement) {
		remark.Bail(nest.Span, "it shares a line with another statement")
	}
}

func (d *draft) insertBefore(statement syntax.Range, text string) {
	line := d.Source.Span(statement).Line - 1
	d.edits = append(d.edits, lineEdit{line, line, text})
}

func (d *draft) insertAfter(statement syntax.Range, text string) {
	line := d.Source.Span(statement).EndLine
	d.edits = append(d.edits, lineEdit{line, line, text})
}

// replace puts text, which may be empty, in place of a statement that has its own lines. Their comments stay.
func (d *draft) replace(nest *fortran.Nest, statement syntax.Range, text string) {
	if d.requireOwnLines(nest, statement); !d.isAsWritten(statement) {
		remark.Bail(nest.Span, "a macro changes one of its DO lines")
	}
	lines, ahead := d.spelling.Lines(statement), ""
	for _, line := range lines {
		code := d.codeOf(line)
		switch comment := strings.TrimPrefix(d.original(line), code); {
		case code == "":
			ahead += comment + "\n"
		case strings.TrimSpace(comment) == "":
		case len(lines) == 1 && strings.Count(text, "\n") == 1:
			text = strings.TrimSuffix(text, "\n") + comment + "\n"
		default:
			ahead += d.margin(nest.Start) + strings.TrimSpace(comment) + "\n"
		}
	}
	at := d.Source.Span(statement)
	d.edits = append(d.edits, lineEdit{at.Line - 1, at.EndLine, ahead + text})
}

// margin returns what would put a statement with no label where the one at an offset is.
func (d *draft) margin(offset int) string {
	margin := strings.Map(func(c rune) rune {
		if c == '\t' {
			return c
		}
		return ' '
	}, string(d.Source.Text[d.Source.Line(offset).Start:offset]))
	if d.layout.Fixed && !strings.Contains(margin, "\t") {
		return margin + strings.Repeat(" ", max(syntax.FixedMargin-len(margin), 0))
	}
	return margin
}

// indent returns the blanks past the form's own margin at which the statement at an offset starts.
func (d *draft) indent(offset int) int {
	margin := d.margin(offset)
	if _, rest, hasTab := strings.Cut(margin, "\t"); d.layout.Fixed && hasTab {
		return len(rest)
	} else if d.layout.Fixed {
		return len(margin) - syntax.FixedMargin
	}
	return len(margin)
}

// aligned gives lines that were laid out at a statement's indent the tabs that it has there.
func (d *draft) aligned(offset int, text string) string {
	if d.layout.Fixed {
		return text
	}
	var out strings.Builder
	margin := d.margin(offset)
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, strings.Repeat(" ", len(margin))); ok {
			line = margin + rest
		}
		out.WriteString(line)
	}
	return out.String()
}

// statement lays one out under the one at an offset.
func (d *draft) statement(offset int, text string) string {
	return d.aligned(offset, d.layout.Statement(d.indent(offset), text))
}

func (d *draft) directive(nest *fortran.Nest, sentinel, text string) string {
	return d.aligned(nest.Start, d.layout.Directive(sentinel, d.indent(nest.Start), d.cased(nest, text)))
}

// cased puts Heddle's own words in the case of a loop's keyword.
func (d *draft) cased(nest *fortran.Nest, text string) string {
	opening := d.spelling.Of(nest.Opening)
	if nest.Name != "" {
		_, opening, _ = strings.Cut(opening, ":")
	}
	if strings.HasPrefix(strings.TrimSpace(opening), "DO") {
		return strings.ToUpper(text)
	}
	return text
}

// parkLabel moves the label of a DO statement to a CONTINUE in front. It returns the first line without the label, or "" if there is none.
func (d *draft) parkLabel(nest *fortran.Nest) string {
	if nest.Label == 0 {
		return ""
	}
	line := d.Source.Line(nest.Start)
	original, column := d.original(line), nest.Start-line.Start
	d.insertBefore(nest.Opening, original[:column]+d.cased(nest, "continue")+"\n")
	return d.margin(nest.Start) + original[column:] + "\n"
}
