package annotate

import (
	"slices"
	"strings"

	"heddle/internal/front/fortran"
	"heddle/internal/front/fortran/syntax"
	"heddle/internal/remark"
)

// makeConcurrent restates a loop in array syntax or as a DO CONCURRENT, and says which.
func (a *annotator) makeConcurrent(l level) string {
	if l.requireUnconditional(); len(l.Totals) > 0 {
		remark.Bail(l.Span, "all its iterations update `%s`, and DO CONCURRENT has no reductions before Fortran 2023", l.Totals[0].Symbol.Origin.Name)
	}
	if l.Outer != nil && l.Outer.End == l.End {
		remark.Bail(l.Span, "its last statement also ends the loop around it")
	}
	l.RequirePureCalls()
	// A named loop may be cycled from inside another.
	levels := a.joined(l, func(levels []level) bool {
		last := levels[len(levels)-1]
		return len(last.Inner) == 1 && last.Name == "" && last.Inner[0].Name == "" && a.isAsWritten(last.Inner[0].Closing) &&
			a.hasOwnLines(last.Inner[0].Opening) && a.hasOwnLines(last.Inner[0].Closing)
	})
	a.parkLabel(l.Nest)
	done := "array syntax"
	if !a.asSections(levels) {
		done = a.asConcurrent(levels)
	}
	a.settleCounter(l)
	return done
}

// asSections puts one assignment of sections in place of some levels, if it can.
func (a *annotator) asSections(levels []level) bool {
	l, innermost := levels[0], levels[len(levels)-1]
	assign, ok := onlyStatement(innermost.Nest).(*syntax.Assign)
	if !ok || len(privateIn(levels)) > 0 || !a.hasOwnLines(assign.Range) || !a.isAsWritten(assign.Range) {
		return false
	}
	var nests []*fortran.Nest
	for _, inner := range levels {
		nests = append(nests, inner.Nest)
	}
	text := fortran.AsSections(nests, assign, a.spelling)
	if text == "" || strings.ContainsAny(text, `'"`) {
		return false
	}
	for _, inner := range levels {
		a.replace(l.Nest, inner.Opening, "")
	}
	a.replace(l.Nest, assign.Range, a.statement(l.Start, text))
	for _, inner := range closedLevels(levels) {
		if inner.Closing.End != assign.End {
			a.replace(l.Nest, inner.Closing, "")
		}
	}
	return true
}

// closedLevels returns, from the inside out, the innermost level that each closing statement ends.
func closedLevels(levels []level) (closed []level) {
	for _, l := range slices.Backward(levels) {
		if len(closed) == 0 || closed[len(closed)-1].End != l.End {
			closed = append(closed, l)
		}
	}
	return closed
}

// asConcurrent gives some levels one header, and their body a BLOCK for its temporaries.
func (a *annotator) asConcurrent(levels []level) string {
	l := levels[0]
	word := func(text string) string { return a.cased(l.Nest, text) }
	// gfortran makes the first counter the innermost.
	var triplets []string
	for _, inner := range slices.Backward(levels) {
		c := inner.Counters[0]
		triplet := a.spelling.Of(c.Name.Range) + " = " + a.spelling.Of(c.Lower.Pos()) + ":" + a.spelling.Of(c.Upper.Pos())
		if c.Step != nil {
			triplet += ":" + a.spelling.Of(c.Step.Pos())
		}
		triplets = append(triplets, triplet)
	}
	header, end := word("do concurrent")+" ("+strings.Join(triplets, ", ")+")", word("end do")
	if strings.ContainsAny(header, `'"`) {
		remark.Bail(l.Span, "its bounds have a string in them")
	}
	done := header
	if l.Name != "" {
		name, _, _ := strings.Cut(a.spelling.Of(l.Opening), ":")
		header, end = name+": "+header, end+" "+name
	}
	a.replace(l.Nest, l.Opening, a.statement(l.Start, header))
	for _, inner := range levels[1:] {
		a.replace(l.Nest, inner.Opening, "")
	}
	opening, closing := a.blockFor(levels)
	a.insertAfter(levels[len(levels)-1].Opening, opening)
	for _, inner := range closedLevels(levels) {
		if inner.Nest == l.Nest && l.Terminal == 0 && !l.endsInLabel() {
			a.requireOwnLines(l.Nest, l.Closing)
			a.insertBefore(l.Closing, closing)
			return done
		}
		a.dropClosing(inner)
	}
	a.insertAfter(l.Closing, closing+a.statement(l.Start, end))
	return done
}

// lastNothing returns the CONTINUE or the labelled END DO that closes a loop, or nil.
func (l level) lastNothing() *syntax.Nothing {
	if last, ok := l.Body.Stmts[len(l.Body.Stmts)-1].(*syntax.Nothing); ok && last.Start == l.Closing.Start {
		return last
	}
	return nil
}

func (l level) endsInLabel() bool { return l.lastNothing() != nil }

// dropClosing leaves of a loop's last line only what does more than end it.
func (a *annotator) dropClosing(l level) {
	switch last := l.lastNothing(); {
	case last == nil && l.Terminal != 0:
		a.requireOwnLines(l.Nest, l.Closing)
	case last == nil || !l.IsTarget(last.Label):
		a.replace(l.Nest, l.Closing, "")
	default:
		line := a.Source.Line(l.Closing.Start)
		a.replace(l.Nest, l.Closing, string(a.Source.Text[line.Start:l.Closing.Start])+a.cased(l.Nest, "continue")+"\n")
	}
}

// blockFor returns the lines that open and close a BLOCK with the temporaries of some levels, if they have any.
func (a *annotator) blockFor(levels []level) (opening, closing string) {
	l, private := levels[0], privateIn(levels)
	if len(private) == 0 {
		return "", ""
	}
	var types []string
	declarators := map[string][]string{}
	for _, sym := range private {
		typeName, declarator := l.Redeclared(sym, a.spelling)
		if size, _ := bytesOf(sym); size > fortran.LargestAutomatic {
			remark.Bail(l.Span, "each iteration needs its own `%s`, which is so large that gfortran may make it static", sym.Origin.Name)
		}
		if declarators[typeName] == nil {
			types = append(types, typeName)
		}
		declarators[typeName] = append(declarators[typeName], declarator)
	}
	// The body keeps its place, so the BLOCK takes that of a loop that has gone, or else the header's.
	at, body := levels[min(1, len(levels)-1)].Nest, levels[len(levels)-1].Body.Stmts[0].Header().Start
	opening = a.statement(at.Start, a.cased(l.Nest, "block"))
	for _, typeName := range types {
		opening += a.statement(body, a.cased(l.Nest, typeName+" :: "+strings.Join(declarators[typeName], ", ")))
	}
	return opening, a.statement(at.Start, a.cased(l.Nest, "end block"))
}
