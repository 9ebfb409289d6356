package emit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"heddle/internal/driver/ctext"
)

// insertion is a seam placed in the original text.
type insertion struct {
	statements    []ctext.Token
	before, after string
}

// editor copies a document from top to bottom, inserting as it goes.
type editor struct {
	*document
	// pinned keeps __FILE__ and __LINE__ as they were, by #line directives.
	pinned bool
	out    []byte
	copied int
	// depth counts the braces that the insertions have opened.
	depth int
}

// edit returns the document with the seams in it, and an #include of the header that they need.
func (d *document) edit(header string, insertions []insertion, pinned bool) []byte {
	e := &editor{document: d, pinned: pinned}
	e.copyTo(d.top())
	if pinned {
		e.writeLine("#line 1 " + ctext.Quote(d.name))
	}
	if len(insertions) > 0 {
		e.include(header)
	}
	for len(insertions) > 0 {
		insertions = e.wrap(insertions[0], insertions[1:])
	}
	e.copyTo(len(d.text))
	return e.out
}

// copyTo copies text, and indents the lines that start in it by the depth.
func (e *editor) copyTo(offset int) {
	for line := range strings.Lines(e.text[e.copied:max(offset, e.copied)]) {
		start := e.copied
		// White space after a backslash could land inside a string.
		if e.copied += len(line); start == e.lineStart(start) && !strings.HasSuffix(strings.TrimRight(e.text[:start], "\r\n"), `\`) {
			line = e.deepen(line, e.text[start:])
		}
		e.out = append(e.out, line...)
	}
}

func (e *editor) writeLine(line string) { e.out = append(e.out, line+e.newline...) }

// endLine makes sure that what comes next starts a line.
func (e *editor) endLine() {
	e.out = bytes.TrimRight(e.out, blanks)
	if len(e.out) > e.top() && !bytes.HasSuffix(e.out, []byte("\n")) {
		e.writeLine("")
	}
}

func (e *editor) resync(line int) {
	if e.pinned {
		e.writeLine(fmt.Sprintf("#line %d", line))
	}
}

func (e *editor) include(header string) {
	point := e.includePoint()
	e.copyTo(point.offset)
	e.endLine()
	e.writeLine("#include " + ctext.Quote(header))
	if rest := e.text[point.offset:]; !strings.HasPrefix(rest, e.newline) && !strings.HasPrefix(rest, "#") {
		e.writeLine("")
	}
	e.resync(point.line)
}

// wrap puts a seam around its statements, each half on lines of its own. It takes those of the later
// insertions that are inside, and returns the rest.
func (e *editor) wrap(in insertion, later []insertion) []insertion {
	first := in.statements[0]
	last := e.lastOnLine(in.statements[len(in.statements)-1])
	code := in.statements[slices.IndexFunc(in.statements, func(t ctext.Token) bool { return t.Kind != ctext.Directive })]
	lineMargin := e.margin(code.Start)
	margin, firstMargin := lineMargin, e.margin(first.Start)
	if sharesLine := first.Start > e.lineStart(first.Start)+len(firstMargin); sharesLine {
		margin += e.indent
		firstMargin = margin
	}

	e.copyTo(first.Start)
	e.endLine()
	e.depth = e.writeCode(in.before, margin, e.depth)
	e.resync(first.Line)
	e.out = append(e.out, e.deepen(firstMargin, firstMargin+e.text[first.Start:])...)
	if in.after == "" {
		return later
	}
	for len(later) > 0 && later[0].statements[0].Start < last.End() {
		later = e.wrap(later[0], later[1:])
	}
	e.copyTo(last.End())
	e.endLine()
	e.depth = e.writeCode(in.after, margin, e.depth)

	next := e.after(last)
	e.resync(next.line)
	if e.copied = next.offset; next.midLine {
		e.out = append(e.out, e.deepen(lineMargin, lineMargin+e.text[next.offset:])...)
	}
	return later
}

// deepen indents the start of one of the user's lines, with which whole begins. Empty lines and directives at the left edge stay there.
func (e *editor) deepen(start, whole string) string {
	line, _, _ := strings.Cut(whole, "\n")
	if strings.TrimSpace(line) == "" || line[0] == '#' {
		return start
	}
	extra, text := strings.Repeat(e.indent, e.depth), strings.TrimLeft(start, blanks)
	if e.indent == "\t" {
		return extra + start
	}
	// Spaces in front of a tab would not move the text.
	return start[:len(start)-len(text)] + extra + text
}

// writeCode writes generated lines in the document's own indentation, and returns the depth of braces after them.
func (e *editor) writeCode(code, margin string, depth int) int {
	continued := false
	for line := range strings.Lines(code) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		level := depth
		if line[0] == '}' {
			level--
		} else if continued {
			level++
		}
		e.writeLine(margin + strings.Repeat(e.indent, max(level, 0)) + line)
		for _, token := range ctext.Code("", []byte(line)) {
			if token.Text == "{" || token.Text == "}" {
				depth += ctext.Nesting(token.Text)
			}
			continued = token.Text != "{" && token.Text != "}" && token.Text != ";"
		}
	}
	return max(depth, 0)
}
