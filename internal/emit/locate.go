package emit

import (
	"slices"

	"heddle/internal/driver/ctext"
	"heddle/internal/ir"
)

// The reasons that a statement cannot be edited.
const (
	cannotEdit     = ", which emit cannot edit"
	inHeader       = "it is in a header" + cannotEdit
	fromMacro      = "it comes from a macro" + cannotEdit
	acrossBranches = "it straddles the branches of an #if" + cannotEdit
)

type position struct {
	file string
	line int
}

func positionOf(t ctext.Token) position { return position{t.File, t.Line} }

// locator finds statements of the preprocessed text in the original. Its answers
// are good guesses, which the preprocessor confirms once the text is edited.
type locator struct {
	original, expanded []ctext.Token
	// lineStarts gives the index in original of each line's first token.
	lineStarts map[position]int
	files      map[string]bool
}

func newLocator(name string, original, preprocessed []byte) *locator {
	l := &locator{
		original:   ctext.Code(name, original),
		expanded:   ctext.Code(name, preprocessed),
		lineStarts: map[position]int{},
		files:      map[string]bool{},
	}
	for i, token := range slices.Backward(l.original) {
		l.lineStarts[positionOf(token)], l.files[token.File] = i, true
	}
	return l
}

// locate returns the original's tokens for a span, or why they cannot be found.
func (l *locator) locate(span ir.Span) (tokens []ctext.Token, whyNot string) {
	first, end := ctext.IndexAt(l.expanded, span.Start), ctext.IndexAt(l.expanded, span.End)
	if first >= end {
		return nil, fromMacro
	}
	if !l.files[l.expanded[first].File] || !l.files[l.expanded[end-1].File] {
		return nil, inHeader
	}
	start, ok := l.counterpart(first)
	if ok {
		tokens = ctext.LeadingStatements(l.original[start:], ctext.CountStatements(l.expanded[first:end]))
	}
	switch {
	case len(tokens) == 0:
		return nil, fromMacro
	case !conditionalsBalance(tokens):
		return nil, acrossBranches
	}
	return tokens, ""
}

// counterpart returns the index in the original of the token that starts the same statement as expanded[i].
func (l *locator) counterpart(i int) (int, bool) {
	token := l.expanded[i]
	originalStart, ok := l.lineStarts[positionOf(token)]
	if !ok {
		return 0, false
	}
	expandedStart := i
	for expandedStart > 0 && positionOf(l.expanded[expandedStart-1]) == positionOf(token) {
		expandedStart--
	}
	before, after := occurrences(l.original, originalStart, token.Text), occurrences(l.expanded, expandedStart, token.Text)
	if nth := slices.Index(after, i); nth >= 0 && len(before) == len(after) {
		return before[nth], true
	}
	// A macro may stand for the statement's first tokens, as in FOR(i, n) or AT(i, j) = 0.
	return originalStart, i == expandedStart
}

// occurrences lists where a text occurs on the line that starts at tokens[start], outside parentheses.
func occurrences(tokens []ctext.Token, start int, text string) []int {
	var found []int
	depth := 0
	for i := start; i < len(tokens) && positionOf(tokens[i]) == positionOf(tokens[start]); i++ {
		if depth <= 0 && tokens[i].Text == text {
			found = append(found, i)
		}
		if tokens[i].Text == "(" || tokens[i].Text == ")" {
			depth += ctext.Nesting(tokens[i].Text)
		}
	}
	return found
}

// conditionalsBalance reports whether every #if among the tokens ends among them, and no other does.
func conditionalsBalance(tokens []ctext.Token) bool {
	depth := 0
	for _, token := range tokens {
		switch name := token.DirectiveName(); name {
		case "if", "ifdef", "ifndef":
			depth++
		case "else", "elif", "elifdef", "elifndef", "endif":
			if depth == 0 {
				return false
			}
			if name == "endif" {
				depth--
			}
		}
	}
	return depth == 0
}
