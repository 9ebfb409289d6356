package section

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// Extent is how many units from their root some accesses reach, as Int64s. The root may be any of several that take turns.
type Extent struct {
	After, Before ir.Expr
	// Ghosts is as much of Before as is plain, whatever the signs of the variables.
	Ghosts ir.Expr
	// Complete is unset if the reach of an access is not known, and so was left out.
	Complete bool
}

// Extent works out that of some accesses within scope, in terms of usable values that can be evaluated where that starts.
func (m *Map) Extent(accesses []memory.Access, scope ir.Stmt, unit int64, usable func(ir.Expr) bool) Extent {
	var after, before []sum
	complete, outside := true, m.viewOf(m.spans[scope]).around(scope)
	widen := func(ends *[]sum, v view, p sum) {
		end, known := v.extreme(p, true)
		for _, t := range end {
			known = known && !slices.ContainsFunc(t.Factors, func(x atom) bool { return !usable(m.atoms.exprs[x]) })
		}
		if complete = complete && known; known && !slices.ContainsFunc(*ends, func(other sum) bool { return exceeds(other, end) }) {
			*ends = append(slices.DeleteFunc(*ends, func(other sum) bool { return exceeds(end, other) }), end)
		}
	}
	for _, a := range accesses {
		if a.Place == nil {
			complete = false
			continue
		}
		v := outside.inside(a.At, false)
		at, known := v.locate(a.Place, a.At)
		if !known || !m.PointsToStart(at.root) {
			complete = false
			continue
		}
		if widen(&after, v, at.offset.add(at.size)); !ir.Is[*ir.Address](at.root) && !v.proves(at.offset) {
			widen(&before, v, at.offset.scaled(-1))
		}
	}
	ghosts := slices.DeleteFunc(slices.Clone(before), func(end sum) bool {
		return slices.ContainsFunc(end, func(t term) bool { return t.Coef < 0 })
	})
	atLeastNone := func(ends []sum) ir.Expr { return ir.Bin(ir.Max, m.greatest(ends, unit), ir.Int(0)) }
	return Extent{m.greatest(after, unit), atLeastNone(before), atLeastNone(ghosts), complete}
}

// greatest returns the largest of some sizes in bytes, in whole units, or 0 if there is none.
func (m *Map) greatest(ends []sum, unit int64) (extent ir.Expr) {
	extent = ir.Int(0)
	for i, end := range ends {
		whole, rest := end.divide(term{Coef: unit})
		units := m.atoms.expr(whole, ir.Int64)
		if len(rest) > 0 {
			units = ir.Bin(ir.Div, m.atoms.expr(end.add(unit-1), ir.Int64), ir.Int(unit))
		}
		if i == 0 {
			extent = units
		} else {
			extent = ir.Bin(ir.Max, extent, units)
		}
	}
	return extent
}

func exceeds(p, q sum) bool {
	difference, constant := p.minus(q).constant()
	return constant && difference >= 0
}

// IsBranched reports whether any branch of the function decides if s runs.
func (m *Map) IsBranched(s ir.Stmt) bool {
	for s = m.Parent[s]; s != nil; s = m.Parent[s] {
		if ir.Is[*ir.If](s) {
			return true
		}
	}
	return false
}

// PointsToStart reports whether a pointer is only ever a copy of one to the start of an object, as the caller passed or the function made it.
func (m *Map) PointsToStart(pointer ir.Expr) bool {
	return m.pointsToStart(pointer, map[*memory.Cell]bool{})
}

func (m *Map) pointsToStart(pointer ir.Expr, seen map[*memory.Cell]bool) bool {
	switch e := ir.Uncast(pointer).(type) {
	case *ir.Const:
		return true
	case *ir.Select:
		return m.pointsToStart(e.Then, seen) && m.pointsToStart(e.Else, seen)
	case *ir.Address:
		return len(m.atoms.offsetOf(e.Of)) == 0 && (ir.Is[*ir.Address](Root(e.Of)) || m.pointsToStart(Root(e.Of), seen))
	case *ir.Var, *ir.Index, *ir.Field:
		return !slices.ContainsFunc(m.Cells(e), func(c *memory.Cell) bool { return !m.holdsStarts(c, seen) })
	}
	return false
}

func (m *Map) holdsStarts(c *memory.Cell, seen map[*memory.Cell]bool) bool {
	if seen[c] {
		return true
	}
	seen[c] = true
	if c.Object.IsVariable() && c.Object.Variable.Storage == ir.Parameter && m.Function != m.Program.Entry {
		return false
	}
	return len(m.written[c]) == 0 || ir.Find(m.Function.Body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			return m.IsWritten(c, s) && !m.pointsToStart(s.Value, seen)
		case *ir.Call:
			return m.IsWritten(c, s) && (m.Program.Bodies[s.Callee] != nil || code.RoleOf(s) != code.Allocates)
		}
		return false
	}) == nil
}

// MostTrips returns a bound on the iterations of a loop, or on another count at a statement, that holds
// throughout top and can be evaluated before it. It returns nil if there is none.
func (m *Map) MostTrips(count ir.Expr, at, top ir.Stmt) ir.Expr {
	v := m.viewOf(m.spans[top]).inside(at, false)
	p, known := v.resolved(m.atoms.sumOf(m.Expand(count, at, top)))
	if known {
		p, known = v.extreme(p, true)
	}
	if most := m.atoms.expr(p, ir.Int64); known && code.IsHarmless(most, m.IsRegister) {
		return most
	}
	return nil
}
