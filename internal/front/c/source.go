package c

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

type tokenKind uint8

const (
	punctuator tokenKind = iota
	word
	number
	character
	stringLiteral
	// pragmaStart is the # of a pragma that belongs to the statement after it.
	pragmaStart
	// terminator reads as a semicolon: the newline after a directive that stands alone, or a dropped body.
	terminator
	endOfText
)

type token struct {
	start, end int32
	line       int32
	// origin indexes source.origins.
	origin int32
	// group is the distance from an opening bracket to its partner, and otherwise 0.
	group int32
	kind  tokenKind
	// hidden tokens are kept from the parser.
	hidden bool
	// namesAttribute is set on the hidden word that says what the tokens around it mean.
	namesAttribute bool
}

// origin is a file named by a line marker.
type origin struct {
	file   string
	system bool
	// header is the system header that the user's code included to get here.
	header string
}

// stretch is a run of tokens, both ends included.
type stretch struct{ first, last int }

func (r stretch) through(other stretch) stretch { return stretch{r.first, other.last} }

// source is the preprocessed text, as tokens. The last one is always endOfText.
type source struct {
	text    string
	tokens  []token
	origins []origin
	pragmas pragmas
	// attributes lists the tokens that name an attribute, in order.
	attributes []int
	directives []ir.Directive
}

// spelling returns the text of token i, or "" if there is no such token.
func (s *source) spelling(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	t := &s.tokens[i]
	if t.kind == terminator {
		return ";"
	}
	return s.text[t.start:t.end]
}

func (s *source) is(i int, spellings ...string) bool {
	return slices.Contains(spellings, s.spelling(i))
}

// closer returns the partner of an opening bracket, and any other token itself.
func (s *source) closer(i int) int { return i + int(s.tokens[i].group) }

// visible returns the first token from i on that the parser sees.
func (s *source) visible(i int) int {
	for s.tokens[i].hidden {
		i++
	}
	return i
}

// next returns the visible token after i.
func (s *source) next(i int) int { return s.visible(min(i+1, len(s.tokens)-1)) }

// bracketsAfter returns the brackets that open right after token i.
func (s *source) bracketsAfter(i int) stretch {
	open := s.next(i)
	return stretch{open, s.closer(open)}
}

// until returns the first visible token from i on, outside brackets, with one of the spellings.
func (s *source) until(i int, spellings ...string) int {
	for i = s.visible(i); s.tokens[i].kind != endOfText && !s.is(i, spellings...); {
		i = s.next(s.closer(i))
	}
	return i
}

func (s *source) fileOf(i int) string { return s.origins[s.tokens[i].origin].file }

func (s *source) inSystemHeader(r stretch) bool {
	// A marker also flags the expansion of a system macro in the user's file, so one end is not enough.
	return s.origins[s.tokens[r.first].origin].system && s.origins[s.tokens[r.last].origin].system
}

func (s *source) span(r stretch) ir.Span {
	first, last := &s.tokens[r.first], &s.tokens[r.last]
	own := first
	if first.kind == pragmaStart {
		own = &s.tokens[s.visible(r.first)]
	}
	return ir.Span{
		File: s.origins[own.origin].file,
		Line: int(own.line), EndLine: int(last.line),
		Start: int(first.start), End: int(last.end),
	}
}

func (s *source) node(r stretch) ir.Node { return ir.Node{Span: s.span(r)} }

func (s *source) refuse(at int, format string, args ...any) *remark.Refusal {
	return remark.Refuse(s.span(stretch{at, at}), format, args...)
}
