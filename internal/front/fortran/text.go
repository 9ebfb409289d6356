package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// These speak of the first file's text.

// Loops returns its DO loops, outer ones first.
func Loops(file *syntax.File) (spans []ir.Span) {
	eachLoop(file, func(loop *syntax.Do) { spans = append(spans, file.Span(loop.Range)) })
	return spans
}

func eachLoop(file *syntax.File, f func(*syntax.Do)) {
	for units := slices.Clone(file.Units); len(units) > 0; {
		syntax.Walk(func(s syntax.Stmt) {
			if loop, ok := s.(*syntax.Do); ok {
				f(loop)
			}
		}, units[0].Body.Stmts...)
		units = append(slices.Clone(units[0].Contains), units[1:]...)
	}
}

// Editable returns a test that says why no statements can be put around a span, or "".
func (p *Program) Editable() func(ir.Span) string {
	// opened holds, by the end of a labelled statement, the start of the outermost loop that it ends.
	opened := map[int]int{}
	eachLoop(p.files[0], func(loop *syntax.Do) {
		if _, hasOuter := opened[loop.End]; loop.Terminal != 0 && !hasOuter {
			opened[loop.End] = loop.Start
		}
	})
	return func(span ir.Span) string {
		if start, ends := opened[span.End]; ends && start < span.Start {
			return "its last statement also ends the loop around it"
		}
		return ""
	}
}

// Openings returns the places in the procedure around an offset where a USE can follow, and where declarations can precede.
func (p *Program) Openings(offset int) (header, firstStatement syntax.Range) {
	proc := p.scopeAt(offset).owner
	stmts := proc.unit.Body.Stmts
	first := slices.IndexFunc(stmts, func(s syntax.Stmt) bool {
		// A CONTINUE is executable too.
		nothing, _ := s.(*syntax.Nothing)
		return nothing != nil && nothing.Runs || proc.isExecutable(s)
	})
	firstStatement = stmts[first].Header().Range
	if label := stmts[first].Header().LabelAt; label.End > 0 {
		firstStatement.Start = label.Start
	}
	return proc.unit.Header, firstStatement
}
