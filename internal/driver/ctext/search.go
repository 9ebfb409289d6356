package ctext

import (
	"cmp"
	"slices"
	"strings"
)

// IndexAt returns the index of the first token that starts at or after the offset.
func IndexAt(tokens []Token, offset int) int {
	i, _ := slices.BinarySearchFunc(tokens, offset, func(t Token, offset int) int { return cmp.Compare(t.Start, offset) })
	return i
}

// UserHeaders lists the files that preprocessed text includes, apart from the system's.
func UserHeaders(preprocessed []byte) []string {
	var headers []string
	for token := range Scan("", preprocessed) {
		// Names such as <built-in> are not files.
		if m, ok := token.Marker(); ok && m.Enters && !m.System && !strings.HasPrefix(m.File, "<") {
			headers = append(headers, m.File)
		}
	}
	return headers
}

// Loops returns the tokens of each loop statement outside the system's headers, outer loops first.
// A do-while(0) is no loop.
func Loops(tokens []Token) [][]Token {
	var loops [][]Token
	endsDo := map[int]bool{}
	for i, token := range tokens {
		if token.System || endsDo[i] || !slices.Contains([]string{"for", "while", "do"}, token.Text) {
			continue
		}
		loop := LeadingStatements(tokens[i:], 1)
		if len(loop) == 0 {
			continue
		}
		if token.Text == "do" {
			test := 1 + len(LeadingStatements(loop[1:], 1))
			test += slices.IndexFunc(loop[test:], func(t Token) bool { return t.Kind != Directive })
			endsDo[i+test] = true
			if slices.EqualFunc(loop[test:], []string{"while", "(", "0", ")", ";"}, func(t Token, text string) bool { return t.Text == text }) {
				continue
			}
		}
		loops = append(loops, loop)
	}
	return loops
}

// Counterpart finds expanded[first:end] in the original of a preprocessed line, and returns
// the indices there. What is inside brackets may differ, since macros are common in subscripts.
func Counterpart(original, expanded []Token, first, end int) (int, int, bool) {
	var outline []string
	for i := first; i < end; i = groupEnd(expanded, i) {
		outline = append(outline, expanded[i].Text)
	}
	before, after := occurrences(original, outline), occurrences(expanded, outline)
	nth := slices.IndexFunc(after, func(found [2]int) bool { return found[0] == first })
	if nth < 0 || len(outline) == 0 || len(before) != len(after) {
		return 0, 0, false
	}
	return before[nth][0], before[nth][1], true
}

// occurrences returns the start and end of each run of tokens and bracketed groups that open with the given texts.
func occurrences(line []Token, outline []string) [][2]int {
	var found [][2]int
	for start := range line {
		end, rest := start, outline
		for len(rest) > 0 && end < len(line) && line[end].Text == rest[0] {
			end, rest = groupEnd(line, end), rest[1:]
		}
		if len(rest) == 0 {
			found = append(found, [2]int{start, end})
		}
	}
	return found
}

// groupEnd returns the index after a token and all that it brackets, or the end of the line.
func groupEnd(line []Token, at int) int {
	s := statementScanner{tokens: line, next: at}
	if s.element(); s.next == at {
		return at + 1
	}
	return s.next
}
