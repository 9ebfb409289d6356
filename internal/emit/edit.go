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
	for _, in := range insertions {
		e.wrap(in)
	}
	e.copyTo(len(d.text))
	return e.out
}

func (e *editor) copyTo(offset int) {
	if offset > e.copied {
		e.out, e.copied = append(e.out, e.text[e.copied:offset]...), offset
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

// wrap puts a seam around its statements, each half on lines of its own.
func (e *editor) wrap(in insertion) {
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
	depth := e.writeCode(in.before, margin, 0)
	e.resync(first.Line)
	continued := false
	for line := range strings.Lines(firstMargin + e.text[first.Start:last.End()]) {
		if !continued {
			line = e.deepen(line, depth)
		}
		// White space after a backslash could land inside a string.
		continued = strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
		e.out = append(e.out, line...)
	}
	e.writeLine("")
	e.writeCode(in.after, margin, depth)

	next := e.after(last)
	e.resync(next.line)
	if e.copied = next.offset; next.midLine {
		e.out = append(e.out, lineMargin...)
	}
}

// deepen indents one of the user's lines. Empty lines and directives at the left edge stay there.
func (e *editor) deepen(line string, depth int) string {
	text := strings.TrimLeft(line, blanks)
	if strings.TrimSpace(text) == "" || line[0] == '#' {
		return line
	}
	extra := strings.Repeat(e.indent, depth)
	if e.indent == "\t" {
		return extra + line
	}
	// Spaces in front of a tab would not move the text.
	return line[:len(line)-len(text)] + extra + text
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
