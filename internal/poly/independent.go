package poly

import (
	"slices"
	"strings"

	"heddle/internal/ir"
)

// These judge a loop that will run as the source has it, with its iterations in any order.

// LoopFor returns the loop that stands for one of the source's, or nil.
func (m *Model) LoopFor(source ir.Stmt) *Loop {
	for _, s := range m.Statements {
		if len(s.Loops) > 0 && s.Loops[0].source == source {
			return s.Loops[0]
		}
	}
	return nil
}

// CarriedInMemory returns the dependences between different iterations of an outermost loop, leaving out those on scalar variables.
func (m *Model) CarriedInMemory(loop *Loop) (carried []Dependence) {
	arrays := ArraysOf(m.inside(loop))
	for i, array := range arrays {
		if array.isScalar() || len(array.Private) > 0 || slices.ContainsFunc(arrays[:i], array.overlaps) {
			continue
		}
		for _, d := range m.conflicts(m.overlapping(array)) {
			if !m.Solver.Empty(d.Pairs.And(Below(loop.Time(), loop.Time().Far()))) {
				carried = append(carried, d)
			}
		}
	}
	return carried
}

// Whole returns the variable that a is all of, or the one that points to it. It returns nil if there is none.
func (a *Array) Whole() *ir.Symbol {
	switch {
	case a.Base == nil:
		return a.Variable
	case a.hasMembers() || a.Pinned || a.Indirect():
		return nil
	case ir.SymbolOf(a.Base.Source) != nil:
		return ir.SymbolOf(a.Base.Source)
	}
	return location{root: a.Base.Source}.variable()
}

// GuessesRows reports whether the model itself divided a into rows, so that only guards keep those apart.
func (a *Array) GuessesRows() bool { return len(a.strides) > 1 }

// GiveToThreads gives each iteration of an outermost loop its own array, if one copy for each thread would do as well.
// If the contents are kept, a copy must start as the array is, and that of the last iteration must go back.
func (m *Model) GiveToThreads(array *Array, loop *Loop, source Source) (kept, ok bool) {
	references := References(m.inside(loop), array)
	provided, ok := m.writtenFirst(references, 1)
	if !ok || len(references) == 0 {
		return false, false
	}
	kept = len(provided) > 0 || !source.isConfined(array, false, loop.source)
	// Where the model skips some of the source's iterations, its last may not be theirs.
	if kept && strings.HasSuffix(loop.Name(), stepSuffix) || !m.expand(references, []*Loop{loop}, kept, provided) {
		return false, false
	}
	next := loop.Iterator.Affine().Plus(loop.Time().Coef(loop.Iterator))
	goesOn := loop.Bounds.Substitute(Values{loop.Iterator: next})
	return kept, !slices.ContainsFunc(References(m.inside(loop), array), func(copiedOut Reference) bool {
		return !m.Solver.Empty(copiedOut.Statement.Domain.And(goesOn...))
	})
}
