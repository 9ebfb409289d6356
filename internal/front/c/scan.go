package c

import (
	"math"
	"strconv"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// scanner cuts preprocessed text into tokens, following its line markers.
type scanner struct {
	*source
	host   host
	offset int
	line   int32
	origin int32
	known  map[origin]int32
	// open holds the brackets that await their partners.
	open []int
}

func scan(name string, text []byte, host host) (*source, *remark.Refusal) {
	if len(text) > maxBytes {
		return nil, remark.Refuse(ir.Span{File: name, Line: 1}, "the preprocessed file is larger than %d MiB", maxBytes>>20)
	}
	const usualTokenBytes = 6
	s := &scanner{
		source: &source{text: string(text), tokens: make([]token, 0, min(len(text)/usualTokenBytes, maxTokens))},
		host:   host, line: 1, known: map[origin]int32{},
	}
	s.enter(origin{file: name})
	for s.skipSpace(); s.offset < len(s.text); s.skipSpace() {
		if s.text[s.offset] == '#' {
			s.directive()
		} else if refusal := s.token(); refusal != nil {
			return nil, refusal
		}
		if len(s.tokens) > maxTokens {
			return nil, s.refuse(maxTokens, "the preprocessed file has more than %d tokens", maxTokens)
		}
	}
	if len(s.open) > 0 {
		last := s.open[len(s.open)-1]
		return nil, s.refuse(last, "this %s is never closed", s.spelling(last))
	}
	s.add(endOfText, len(s.text), len(s.text))
	return s.source, nil
}

func (s *scanner) enter(o origin) {
	index, ok := s.known[o]
	if !ok {
		index = int32(len(s.origins))
		s.known[o] = index
		s.origins = append(s.origins, o)
	}
	s.origin = index
}

func (s *scanner) add(kind tokenKind, start, end int) *token {
	s.tokens = append(s.tokens, token{start: int32(start), end: int32(end), line: s.line, origin: s.origin, kind: kind})
	return &s.tokens[len(s.tokens)-1]
}

// skipSpace also skips comments, which -C keeps.
func (s *scanner) skipSpace() {
	for s.offset < len(s.text) {
		switch rest := s.text[s.offset:]; {
		case rest[0] == '\n':
			s.line++
			s.offset++
		case isBlank(rest[0]):
			s.offset++
		case strings.HasPrefix(rest, "//"):
			s.noteDirective(s.text[s.offset:s.endOfLine()])
			s.offset = s.endOfLine()
		case strings.HasPrefix(rest, "/*"):
			comment, after, _ := strings.Cut(rest[2:], "*/")
			s.noteDirective(comment)
			s.line += int32(strings.Count(comment, "\n"))
			s.offset = len(s.text) - len(after)
		default:
			return
		}
	}
}

func (s *scanner) endOfLine() int {
	line, _, _ := strings.Cut(s.text[s.offset:], "\n")
	return s.offset + len(line)
}

func (s *scanner) token() *remark.Refusal {
	kind, length := cutToken(s.text[s.offset:])
	s.add(kind, s.offset, s.offset+length)
	s.offset += length
	if kind != punctuator {
		return nil
	}
	at := len(s.tokens) - 1
	switch text := s.spelling(at); text {
	case "(", "[", "{":
		if s.open = append(s.open, at); len(s.open) > maxBrackets {
			return s.refuse(at, "brackets nest more than %d deep", maxBrackets)
		}
	case ")", "]", "}":
		top := len(s.open) - 1
		if top < 0 || s.text[s.tokens[s.open[top]].start] != "([{"[strings.IndexByte(")]}", text[0])] {
			return s.refuse(at, "this %s closes nothing", text)
		}
		s.tokens[s.open[top]].group = int32(at - s.open[top])
		s.open = s.open[:top]
	case "<:", "<%":
		return s.refuse(at, "the digraph %s is not supported", text)
	case `"`, "'":
		return s.refuse(at, "this %s is never closed", text)
	}
	return nil
}

// directive reads a line marker or a pragma. Any other directive, such as #ident, has no bearing on the code.
func (s *scanner) directive() {
	start, end := s.offset, s.endOfLine()
	s.offset = end
	body := strings.TrimLeft(s.text[start+1:end], " \t")
	if rest, ok := strings.CutPrefix(body, "pragma"); ok {
		s.pragma(start, end-len(rest), end)
		return
	}
	digits, rest, _ := strings.Cut(strings.TrimPrefix(body, "line "), " ")
	line, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 64)
	if err != nil {
		return
	}
	// The newline that ends the marker has yet to be counted.
	s.line = int32(min(line, math.MaxInt32-maxBytes)) - 1
	if length := quotedLength(rest); length > 0 {
		file, _ := unescape(rest[1 : length-1])
		next, current := origin{file: file, system: strings.Contains(rest[length:], "3")}, s.origins[s.origin]
		if included := strings.Contains(rest[length:], "1"); next.system && included && current.header == "" {
			next.header = includedAs(file)
		} else if next.system {
			next.header = current.header
		}
		s.enter(next)
	}
}

// cutToken measures the token at the start of text, which is not empty.
func cutToken(text string) (tokenKind, int) {
	length := 0
	if isDigit(text[0]) || len(text) > 1 && text[0] == '.' && isDigit(text[1]) {
		for length++; length < len(text) && continuesNumber(text[length-1], text[length:]); {
			length++
		}
		return number, length
	}
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	switch text[:length] {
	case "", "L", "u", "U", "u8":
		if quoted := quotedLength(text[length:]); quoted > 0 && text[length] == '"' {
			return stringLiteral, length + quoted
		} else if quoted > 0 {
			return character, length + quoted
		}
	}
	if length > 0 {
		return word, length
	}
	return punctuator, punctuatorLength(text)
}

func continuesNumber(previous byte, rest string) bool {
	switch rest[0] {
	case '+', '-':
		return strings.IndexByte("eEpP", previous) >= 0
	case '\'':
		return len(rest) > 1 && isWordByte(rest[1])
	}
	return rest[0] == '.' || isWordByte(rest[0])
}

func punctuatorLength(text string) int {
	switch text[:min(3, len(text))] {
	case "...", "<<=", ">>=":
		return 3
	}
	switch text[:min(2, len(text))] {
	case "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
		"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<:", "<%":
		return 2
	}
	return 1
}

// quotedLength measures the quoted text at the start, or returns 0 if none starts there and ends on that line.
func quotedLength(text string) int {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return 0
	}
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}

func isBlank(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' }

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// isWordByte counts in the bytes of UTF-8 and the backslash of a universal character name.
func isWordByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || isDigit(b) || b == '_' || b == '$' || b == '\\' || b >= 0x80
}
