package emit

import (
	"slices"
	"strings"

	"heddle/internal/driver/ctext"
)

const blanks = " \t"

// document is one of the user's files, with its conventions.
type document struct {
	// name is the file's name as the preprocessor was given it or found it.
	name, text string
	// tokens include the comments.
	tokens          []ctext.Token
	newline, indent string
}

func newDocument(name string, text []byte) *document {
	d := &document{name: name, text: string(text), tokens: slices.Collect(ctext.Scan(name, text)), newline: "\n"}
	if first, _, _ := strings.Cut(d.text, "\n"); strings.HasSuffix(first, "\r") {
		d.newline = "\r\n"
	}
	d.indent = d.commonestIndent()
	return d
}

// commonestIndent returns what is most often added to the margin after an opening brace.
func (d *document) commonestIndent() string {
	best, votes := "    ", map[string]int{}
	for i, token := range d.tokens[:max(len(d.tokens)-1, 0)] {
		if token.Text != "{" {
			continue
		}
		step, deeper := strings.CutPrefix(d.margin(d.tokens[i+1].Start), d.margin(token.Start))
		if deeper && step != "" {
			if votes[step]++; votes[step] > votes[best] {
				best = step
			}
		}
	}
	return best
}

// top is the offset of the first line, which a byte order mark precedes.
func (d *document) top() int { return len(d.text) - len(strings.TrimPrefix(d.text, ctext.BOM)) }

func (d *document) lineStart(offset int) int {
	return max(strings.LastIndexByte(d.text[:offset], '\n')+1, d.top())
}

// margin returns the white space that starts the offset's line.
func (d *document) margin(offset int) string {
	line := d.text[d.lineStart(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, blanks))]
}

// lastOnLine returns the last of the comments that follow a token on its line, or the token itself.
func (d *document) lastOnLine(token ctext.Token) ctext.Token {
	for _, next := range d.tokens[ctext.IndexAt(d.tokens, token.End()):] {
		if next.Kind != ctext.Comment || strings.Contains(d.text[token.End():next.Start], "\n") {
			break
		}
		token = next
	}
	return token
}

// resumption is a place at which the original text goes on after an insertion.
type resumption struct {
	offset, line int
	// midLine is set if the offset is not the start of a line.
	midLine bool
}

// after returns the next thing after a token on its line, or else the start of the next line.
func (d *document) after(token ctext.Token) resumption {
	line := token.Line + strings.Count(token.Text, "\n")
	rest := strings.TrimLeft(d.text[token.End():], blanks+"\r")
	if next, ended := strings.CutPrefix(rest, "\n"); ended || rest == "" {
		return resumption{offset: len(d.text) - len(next), line: line + 1}
	}
	return resumption{offset: len(d.text) - len(rest), line: line, midLine: true}
}

// includePoint returns where one more #include belongs: after the opening run of
// them, or else after the opening comment. No macro of the file's own is defined yet.
func (d *document) includePoint() resumption {
	point := resumption{offset: d.top(), line: 1}
	sawInclude := false
	for _, token := range d.tokens {
		next := d.after(token)
		blankLineFollows := strings.HasPrefix(d.text[next.offset:], d.newline)
		switch {
		case token.DirectiveName() == "include":
			point, sawInclude = next, true
		case token.Kind != ctext.Comment:
			return point
		case blankLineFollows && !sawInclude && point.line == 1:
			point = resumption{offset: next.offset + len(d.newline), line: next.line + 1}
		}
	}
	return point
}
