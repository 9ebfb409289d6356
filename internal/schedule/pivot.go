package schedule

import (
	"slices"

	"heddle/internal/poly"
)

// pivot splits a loop whose iterations would be independent but for one, such as
// the pivot row of an elimination, that writes what all the others read. It plans
// the iterations before that one, the one, and those after, or returns nil.
func (p *planner) pivot(g group, row Row, plan func(group) Node) Node {
	at, found := g.pivotOf(row)
	if !found || !g.legal(row) {
		return nil
	}
	cutAt := func(suffix string, bound poly.Affine) *Split {
		return &Split{Row: row, Cut: p.solver.NewVar(row.Name+suffix, poly.Outer), Bounds: []poly.Affine{bound}}
	}
	first, second := cutAt("_pivot", at), cutAt("_beyond", at.Plus(1))
	before, rest := g.split(first)
	one, after := rest.split(second)
	if !before.parallel(row) || !after.parallel(row) || len(before.stmts)+len(after.stmts) == 0 {
		return nil
	}
	first.Before, first.After = plan(before), second
	second.Before, second.After = &Loop{Row: row, Once: true, Body: plan(one.enter(row))}, plan(after)
	return first
}

// pivotOf returns the time on row of an iteration that writes an element which the others read.
func (g group) pivotOf(row Row) (poly.Affine, bool) {
	for _, d := range g.deps {
		write, read := d.From, d.To
		loop := row.loops[write.Statement]
		if write.Array != read.Array || !write.Write || read.Uses(loop.Iterator) || !write.IsAffine() || !read.IsAffine() || !g.crosses(row, d) {
			continue
		}
		for i, subscript := range write.Subscripts {
			coef := subscript.Coef(loop.Iterator)
			at := read.Subscripts[i].Sub(subscript.Without(loop.Iterator)).Times(coef * loop.Time().Coef(loop.Iterator))
			if coef*coef == 1 && !at.Has(func(v *poly.Var) bool { return v.Varies() && !g.isSettled(v) }) {
				return at, true
			}
		}
	}
	return poly.Affine{}, false
}

// isSettled reports whether an iterator belongs to a loop of the plan around all of g.
func (g group) isSettled(iterator *poly.Var) bool {
	is := func(loop *poly.Loop) bool { return loop.Iterator == iterator }
	return !slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool {
		return !slices.ContainsFunc(s.Loops, is) || slices.ContainsFunc(g.open(s), is)
	})
}
