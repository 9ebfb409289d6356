package c

import (
	"slices"
	"strconv"
	"strings"
)

// directive is one #pragma omp. Names are given by their tokens.
type directive struct {
	// words name the construct, as in "parallel for".
	words                              []string
	private, firstprivate, lastprivate []int
	reductions                         []reductionClause
	// read are the names in the clauses' expressions.
	read     []int
	collapse int
	// maybeAlone is set if its team may be of one thread on purpose.
	maybeAlone bool
	// obstacle, if not empty, is why it cannot be elided.
	obstacle string
}

// reductionClause is for a variable, or for a section of an array.
type reductionClause struct {
	operator string
	name     int
	section  bool
}

// piece is a token of a pragma. Only words and numbers are among the source's tokens, and have an index.
type piece struct {
	text  string
	index int
}

func (d *directive) has(words ...string) bool {
	return slices.ContainsFunc(d.words, func(word string) bool { return slices.Contains(words, word) })
}

// piecesOf cuts up the pragma whose "omp" is token at.
func (s *source) piecesOf(at int) (pieces []piece) {
	line, _, _ := strings.Cut(s.text[s.tokens[at].end:], "\n")
	for line != "" {
		kind, length := cutToken(line)
		if text := strings.TrimSpace(line[:length]); kind == word || kind == number {
			at++
			pieces = append(pieces, piece{text, at})
		} else if text != "" {
			pieces = append(pieces, piece{text, noName})
		}
		line = line[length:]
	}
	return pieces
}

// directiveAt reads the pragma whose "omp" is token at.
func (s *source) directiveAt(at int) *directive {
	d := &directive{collapse: 1}
	for pieces := s.piecesOf(at); len(pieces) > 0; {
		name, length := pieces[0].text, 1
		for depth := 0; length < len(pieces) && (depth > 0 || length == 1 && pieces[1].text == "("); length++ {
			depth += strings.Count(pieces[length].text, "(") - strings.Count(pieces[length].text, ")")
		}
		if name != "," {
			s.addClause(d, name, pieces[min(2, length):max(length-1, min(2, length))])
		}
		pieces = pieces[length:]
	}
	return d
}

func (s *source) addClause(d *directive, name string, arguments []piece) {
	var text strings.Builder
	var names []int
	for _, argument := range arguments {
		if text.WriteString(argument.text); argument.index != noName && s.tokens[argument.index].kind == word {
			names = append(names, argument.index)
		}
	}
	understood := true
	switch name {
	case "parallel", "for", "simd", "sections", "section", "single", "master", "critical", "atomic", "barrier", "flush":
		d.words = append(d.words, name)
	case "shared", "nowait", "proc_bind", "copyprivate", "safelen", "simdlen", "aligned", "hint", "order", "read", "write", "update", "capture", "seq_cst", "relaxed":
	case "default":
		understood = text.String() == "shared" || text.String() == "none"
	case "private":
		d.private = append(d.private, names...)
	case "firstprivate":
		d.firstprivate = append(d.firstprivate, names...)
	case "lastprivate":
		d.lastprivate = append(d.lastprivate, names...)
	case "collapse":
		var err error
		d.collapse, err = strconv.Atoi(strings.Trim(text.String(), "()"))
		understood = err == nil
	case "schedule", "num_threads", "if":
		// Only the host evaluates these, so they must do nothing and read no memory.
		plain := strings.NewReplacer("omp_get_max_threads()", "", "omp_get_num_procs()", "", "==", "", "<=", "", ">=", "", "!=", "").Replace(text.String())
		for i, argument := range arguments {
			follows := i > 0 && (arguments[i-1].index != noName || arguments[i-1].text == ")")
			understood = understood && (argument.text != "*" || follows) && (argument.text != "(" || !follows || strings.HasPrefix(arguments[i-1].text, "omp_get_"))
		}
		d.read, d.maybeAlone = append(d.read, names...), d.maybeAlone || name == "if" || name == "num_threads" && text.String() == "1"
		understood = understood && !slices.ContainsFunc([]string{"=", "[", "->", "++", "--"}, func(sign string) bool { return strings.Contains(plain, sign) })
	case "reduction":
		understood = d.addReductions(arguments)
	default:
		d.obstacle = "it has `" + name + "`, which has no counterpart on a device"
	}
	if !understood && d.obstacle == "" {
		d.obstacle = "Heddle cannot follow its `" + name + "` clause"
	}
}

func (d *directive) addReductions(arguments []piece) (understood bool) {
	colon := slices.IndexFunc(arguments, func(p piece) bool { return p.text == ":" })
	operator, depth := "", 0
	for _, p := range arguments[:max(colon, 0)] {
		operator += p.text
	}
	for _, p := range arguments[colon+1:] {
		switch {
		case p.text == "[" && len(d.reductions) > 0:
			depth, d.reductions[len(d.reductions)-1].section = depth+1, true
		case p.text == "]":
			depth--
		case p.index != noName && depth == 0:
			d.reductions = append(d.reductions, reductionClause{operator: operator, name: p.index})
		}
	}
	return slices.Contains([]string{"+", "-", "*", "&", "|", "^", "&&", "||", "min", "max"}, operator)
}
