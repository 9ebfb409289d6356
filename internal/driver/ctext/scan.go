// Package ctext splits C text, preprocessed or not, into tokens. It knows just
// enough to find statements and to compare texts; the front end does the parsing.
package ctext

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
)

// Kind classifies a token.
type Kind uint8

// The kinds of token.
const (
	// Word is an identifier, a keyword or a run of digits and letters in a number.
	Word Kind = iota
	// Literal is a string or a character constant.
	Literal
	// Punct is one byte of punctuation.
	Punct
	// Directive is a whole preprocessing directive, without its final newline.
	Directive
	// Comment is a comment outside a directive.
	Comment
)

// BOM is the byte order mark that may start a UTF-8 source.
const BOM = "\xef\xbb\xbf"

// Token is a piece of the text.
type Token struct {
	Kind Kind
	Text string
	// Start is the token's byte offset.
	Start int
	// File and Line are the token's position after line markers and #line.
	File string
	Line int
	// System is set where a line marker says that the text is a system header's.
	System bool
}

// End returns the offset just past the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// DirectiveName returns the word after a directive's #, and "" for other tokens.
func (t Token) DirectiveName() string {
	name, _ := t.splitDirective()
	return name
}

func (t Token) splitDirective() (name, rest string) {
	if t.Kind != Directive {
		return "", ""
	}
	text := strings.TrimLeft(t.Text[1:], " \t")
	end := wordEnd(text, 0)
	return text[:end], strings.TrimLeft(text[end:], " \t")
}

// Marker is a line marker or a #line directive.
type Marker struct {
	Line int
	// File is empty if the marker names none.
	File string
	// Enters is set at the start of an included file, and System in a system header.
	Enters, System bool
}

// Marker decodes the token if it is a line marker or a #line directive.
func (t Token) Marker() (Marker, bool) {
	number, rest := t.splitDirective()
	if number == "line" {
		end := wordEnd(rest, 0)
		number, rest = rest[:end], strings.TrimLeft(rest[end:], " \t")
	}
	if number == "" || number[0] > '9' {
		return Marker{}, false
	}
	line, err := strconv.Atoi(number)
	marker := Marker{Line: line}
	if strings.HasPrefix(rest, `"`) {
		end := literalEnd(rest, 0)
		marker.File = unquote(rest[:end])
		marker.Enters = strings.Contains(rest[end:], " 1")
		marker.System = strings.Contains(rest[end:], " 3")
	}
	return marker, err == nil
}

// Scan returns the tokens of a text that starts at line 1 of the named file.
// Every byte that is not white space belongs to one token.
func Scan(file string, source []byte) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		text := string(source)
		next := Token{File: file, Line: 1}
		startsLine := true
		for at := len(source) - len(bytes.TrimPrefix(source, []byte(BOM))); at < len(text); {
			if end := spliceEnd(text, at); end > at {
				at, next.Line = end, next.Line+1
				continue
			}
			if c := text[at]; c == ' ' || '\t' <= c && c <= '\r' {
				if c == '\n' {
					startsLine, next.Line = true, next.Line+1
				}
				at++
				continue
			}
			kind, end := tokenAt(text, at, startsLine)
			next.Kind, next.Text, next.Start = kind, text[at:end], at
			if !yield(next) {
				return
			}
			next.Line += strings.Count(next.Text, "\n")
			if marker, ok := next.Marker(); ok {
				next.Line = marker.Line - 1
				if marker.File != "" {
					next.File, next.System = marker.File, marker.System
				}
			}
			at, startsLine = end, startsLine && kind == Comment
		}
	}
}

// Code returns the tokens that are neither comments nor line markers.
func Code(file string, source []byte) []Token {
	var tokens []Token
	for token := range Scan(file, source) {
		if _, isMarker := token.Marker(); !isMarker && token.Kind != Comment {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func tokenAt(text string, at int, startsLine bool) (kind Kind, end int) {
	if end := wordEnd(text, at); end > at {
		return Word, end
	}
	if end := commentEnd(text, at); end > at {
		return Comment, end
	}
	switch c := text[at]; {
	case c == '"' || c == '\'':
		return Literal, literalEnd(text, at)
	case c == '#' && startsLine:
		return Directive, directiveEnd(text, at)
	}
	return Punct, at + 1
}

// The functions below return the end of a construct that starts at an offset, or that offset if there is none.

func wordEnd(text string, at int) int {
	for ; at < len(text); at++ {
		c := text[at]
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
		if !isLetter && (c < '0' || c > '9') {
			break
		}
	}
	return at
}

func newlineEnd(text string, at int) int {
	switch {
	case strings.HasPrefix(text[at:], "\n"):
		return at + 1
	case strings.HasPrefix(text[at:], "\r\n"):
		return at + 2
	}
	return at
}

func spliceEnd(text string, at int) int {
	if text[at] == '\\' {
		if end := newlineEnd(text, at+1); end > at+1 {
			return end
		}
	}
	return at
}

func endsLine(text string, at int) bool { return at == len(text) || newlineEnd(text, at) > at }

func commentEnd(text string, at int) int {
	switch {
	case strings.HasPrefix(text[at:], "/*"):
		if length := strings.Index(text[at+2:], "*/"); length >= 0 {
			return at + length + 4
		}
		return len(text)
	case strings.HasPrefix(text[at:], "//"):
		for !endsLine(text, at) {
			at = max(at+1, spliceEnd(text, at))
		}
	}
	return at
}

// literalEnd stops at the end of the line if the quote is never closed, as in the prose of an #if 0.
func literalEnd(text string, at int) int {
	quote := text[at]
	for at++; !endsLine(text, at); {
		switch text[at] {
		case quote:
			return at + 1
		case '\\':
			at = max(min(at+2, len(text)), spliceEnd(text, at))
		default:
			at++
		}
	}
	return at
}

func directiveEnd(text string, at int) int {
	for !endsLine(text, at) {
		if text[at] == '"' || text[at] == '\'' {
			at = literalEnd(text, at)
		} else {
			at = max(at+1, spliceEnd(text, at), commentEnd(text, at))
		}
	}
	return at
}

// unquote decodes a file name. gcc escapes only quotes and backslashes, and clang also writes octal.
func unquote(literal string) string {
	rest := strings.TrimSuffix(literal[1:], `"`)
	var name []byte
	for rest != "" {
		value, _, tail, err := strconv.UnquoteChar(rest, '"')
		if rest[0] != '\\' || err != nil {
			value, tail = rune(rest[0]), rest[1:]
		}
		name, rest = append(name, byte(value)), tail
	}
	return string(name)
}

// Quote spells a file name for a line marker or #line.
func Quote(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(name) + `"`
}
