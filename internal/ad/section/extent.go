package section

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// Extent returns how many units from their root some accesses within scope reach, as an Int64 that can be evaluated
// where scope starts. The root may be any of several that take turns. It is incomplete if the reach of an access is
// not known, which is then left out, or if one may lie before the root.
func (m *Map) Extent(accesses []memory.Access, scope ir.Stmt, unit int64, usable func(ir.Expr) bool) (extent ir.Expr, complete bool) {
	complete = true
	var ends []sum
	outside := m.viewOf(m.spans[scope]).around(scope)
	for _, a := range accesses {
		end, known, isAhead := m.reach(a, outside.inside(a.At, false))
		for _, t := range end {
			known = known && !slices.ContainsFunc(t.atoms, func(x atom) bool { return !usable(m.atoms.exprs[x]) })
		}
		if complete = complete && known && isAhead; known && !slices.ContainsFunc(ends, func(other sum) bool { return exceeds(other, end) }) {
			ends = append(slices.DeleteFunc(ends, func(other sum) bool { return exceeds(end, other) }), end)
		}
	}
	extent = ir.Int(0)
	for i, end := range ends {
		whole, rest := end.divide(term{coef: unit})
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
	return extent, complete
}

func exceeds(p, q sum) bool {
	difference, constant := p.minus(q).constant()
	return constant && difference >= 0
}

func (m *Map) reach(a memory.Access, v view) (end sum, known, isAhead bool) {
	if a.Place == nil {
		return nil, false, false
	}
	at, known := v.locate(a.Place, a.At)
	if !known || !m.PointsToStart(at.root) {
		return nil, false, false
	}
	end, known = v.extreme(at.offset.add(at.size), true)
	return end, known, code.Is[*ir.Address](at.root) || m.isConditional(a.At, v.within) || v.proves(at.offset)
}

// isConditional reports whether a branch within the span decides if s runs.
func (m *Map) isConditional(s ir.Stmt, within span) bool {
	for s = m.Parent[s]; s != nil && within.has(m.Position(s)); s = m.Parent[s] {
		if code.Is[*ir.If](s) {
			return true
		}
	}
	return false
}

// IsBranched reports whether any branch of the function decides if s runs.
func (m *Map) IsBranched(s ir.Stmt) bool { return m.isConditional(s, m.spans[m.Function.Body]) }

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
		return len(m.atoms.offsetOf(e.Of)) == 0 && (code.Is[*ir.Address](Root(e.Of)) || m.pointsToStart(Root(e.Of), seen))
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

// Shifts sorts places that have one root by their distances, in iterations of some loops, outermost first.
// It returns the shift of each from the first, or nil for one that is no whole shift of it.
func Shifts(places []ir.Expr, counters []*ir.Symbol) [][]int64 {
	var table atoms
	base := table.offsetOf(places[0])
	shifts := make([][]int64, len(places))
	for i, place := range places {
		rest, shift := table.offsetOf(place).minus(base), make([]int64, len(counters))
		for depth, sym := range counters {
			stride, _ := base.split(table.of(ir.Ref(sym)))
			if len(stride) == 0 {
				return make([][]int64, len(places))
			}
			if at, found := slices.BinarySearchFunc(rest, stride[0], compareTerms); found {
				// The nearest multiple.
				shift[depth] = 2 * rest[at].coef / stride[0].coef
				shift[depth] = shift[depth]/2 + shift[depth]%2
			}
			rest = rest.minus(stride.scaled(shift[depth]))
		}
		if len(rest) == 0 && !slices.ContainsFunc(table.exprs, func(e ir.Expr) bool {
			return ir.SymbolOf(e) == nil && slices.ContainsFunc(counters, func(sym *ir.Symbol) bool { return ir.Mentions(e, sym) }) && base.has(table.of(e))
		}) {
			shifts[i] = shift
		}
	}
	return shifts
}

// Tidied returns e with each subscript's terms collected, where that saves gain nodes or more.
func Tidied(e ir.Expr, gain int) ir.Expr {
	e = ir.MapOperands(e, func(e ir.Expr) ir.Expr { return Tidied(e, gain) })
	if index, ok := e.(*ir.Index); ok && ir.ScalarOf(index.At.Type()).IsSigned() {
		var table atoms
		if at := table.expr(table.sumOf(index.At), ir.ScalarOf(index.At.Type())); code.Size(at) <= code.Size(index.At)-gain {
			return &ir.Index{Node: index.Node, Base: index.Base, At: at}
		}
	}
	return e
}

// MostTrips returns a bound on the iterations of a loop, or on another count at a statement, that holds
// throughout top and can be evaluated before it. It returns nil if there is none.
func (m *Map) MostTrips(count ir.Expr, at, top ir.Stmt) ir.Expr {
	v := m.viewOf(m.spans[top]).inside(at, false)
	p, known := v.resolved(m.atoms.sumOf(m.Expand(count, at, top)))
	if known {
		p, known = v.extreme(p, true)
	}
	if most := m.atoms.expr(p, ir.Int64); known && IsHarmless(most, m.IsRegister) {
		return most
	}
	return nil
}

// IsHarmless reports whether e can be evaluated where the source would not: it reads only variables of which test holds, and cannot trap.
func IsHarmless(e ir.Expr, test func(*ir.Symbol) bool) bool {
	return code.ReadsOnly(e, test) && !ir.Any(e, func(e ir.Expr) bool {
		division, ok := e.(*ir.Binary)
		return ok && (division.Op == ir.Div || division.Op == ir.Rem) && !code.Is[*ir.Const](division.Y)
	})
}
