package section

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// interval is all of one cell's values from an offset to below another.
type interval struct {
	root     ir.Expr
	from, to sum
}

type mustKey struct {
	stmt, block ir.Stmt
	cell        *memory.Cell
}

// mostIntervals bounds the work on long runs of statements.
const mostIntervals = 64

// Covered reports whether all that an access may use has surely been written before, in the same run of scope,
// with no barrier since. Only the writes of which counts holds are considered; nil counts all.
func (m *Map) Covered(a memory.Access, scope ir.Stmt, barrier, counts func(ir.Stmt) bool) bool {
	if a.Place == nil {
		return false
	}
	for child := a.At; child != scope && m.Parent[child] != nil; child = m.Parent[child] {
		if block, ok := m.Parent[child].(*ir.Block); ok {
			if barrier(child) {
				return false
			}
			v := m.viewOf(m.spans[block])
			v.settled = block
			s := &scan{view: v.around(block), block: block, barrier: barrier, counts: counts}
			if s.covers(a, child) {
				return true
			}
		}
	}
	return false
}

// scan finds what the statements of one block surely write.
type scan struct {
	view
	block           *ir.Block
	barrier, counts func(ir.Stmt) bool
	cell            *memory.Cell
}

func (s *scan) covers(a memory.Access, child ir.Stmt) bool {
	inner := s.inside(a.At, false)
	at, located := inner.locate(element(a.Place), a.At)
	if s.cell = a.Cells[0]; !s.isFixed(at.root) {
		return false
	}
	var known []interval
	for _, earlier := range slices.Backward(s.block.Stmts[:slices.Index(s.block.Stmts, child)]) {
		if !s.IsWritten(s.cell, earlier) && !s.barrier(earlier) {
			continue
		}
		if s.barrier(earlier) || len(known) > mostIntervals {
			break
		}
		known = append(known, s.written(earlier, s.view)...)
	}
	if loop, ok := child.(*ir.For); ok && child != a.At {
		known = append(known, s.sweep(loop, s.view, true)...)
	}
	known = inner.merged(slices.DeleteFunc(known, func(i interval) bool { return !ir.Equal(i.root, at.root) }))
	whole, sized := s.sizeOf(at.root)
	return slices.ContainsFunc(known, func(i interval) bool {
		return located && inner.proves(at.offset.minus(i.from)) && inner.proves(i.to.minus(at.offset).add(-at.size)) ||
			sized && inner.proves(i.from.scaled(-1)) && inner.proves(i.to.minus(whole))
	})
}

// element returns the array element or variable that a member is in, so that one member of each counts as dense.
func element(place ir.Expr) ir.Expr {
	if field, ok := place.(*ir.Field); ok {
		return element(field.Base)
	}
	return place
}

// sizeOf returns the bytes in the variable that root points to.
func (v view) sizeOf(root ir.Expr) (sum, bool) {
	address, ok := root.(*ir.Address)
	if !ok {
		return nil, false
	}
	sym := ir.SymbolOf(address.Of)
	if d, ok := v.homes[v.Variable(sym)].(*ir.Declare); ok && code.IsSized(sym) {
		count, known := v.sumOf(d.Init, d)
		return count.scaled(code.SizeOf(ir.ElemOf(sym.Type))), known
	}
	return number(code.SizeOf(sym.Type)), code.SizeOf(sym.Type) > 0
}

// written returns the intervals of the cell that stmt is sure to write.
func (s *scan) written(stmt ir.Stmt, v view) (intervals []interval) {
	if !s.IsWritten(s.cell, stmt) {
		return nil
	}
	key := mustKey{stmt, s.block, s.cell}
	if cached, ok := s.musts[key]; ok && s.counts == nil {
		return cached
	}
	switch stmt := stmt.(type) {
	case *ir.Assign:
		isWhole := !s.cell.Object.Flat || element(stmt.Place) == stmt.Place
		if at, known := v.locate(element(stmt.Place), stmt); known && isWhole && v.isFixed(at.root) && (s.counts == nil || s.counts(stmt)) &&
			slices.Contains(s.Cells(stmt.Place), s.cell) {
			intervals = []interval{{at.root, at.offset, at.offset.add(at.size)}}
		}
	case *ir.Block:
		for _, child := range stmt.Stmts {
			if len(intervals) < mostIntervals {
				intervals = v.merged(append(intervals, s.written(child, v)...))
			}
		}
	case *ir.If:
		otherwise := s.written(stmt.Else, v)
		intervals = slices.DeleteFunc(slices.Clone(s.written(stmt.Then, v)), func(i interval) bool {
			return !slices.ContainsFunc(otherwise, func(j interval) bool {
				return ir.Equal(i.root, j.root) && v.proves(i.from.minus(j.from)) && v.proves(j.to.minus(i.to))
			})
		})
	case *ir.For:
		intervals = s.sweep(stmt, v, false)
	}
	if s.counts == nil {
		s.musts[key] = intervals
	}
	return intervals
}

// sweep returns what the iterations of a loop write side by side: all of them, or with soFar, those before the current one.
func (s *scan) sweep(loop *ir.For, outside view, soFar bool) (intervals []interval) {
	c := outside.counterOf(loop, false)
	if !c.hasLeast || !c.hasGreatest {
		return nil
	}
	current, end := sum{{Coef: 1, Factors: []atom{c.atom}}}, c.greatest.add(1)
	if soFar {
		end = current
	}
	for _, i := range s.written(loop.Body, outside.entering(loop, c)) {
		switch next := current.add(1); {
		case !i.from.has(c.atom) && !i.to.has(c.atom):
			if outside.provesBelow(c.least, end) && !soFar {
				intervals = append(intervals, i)
			}
		case len(i.from.with(c.atom, next).minus(i.to)) == 0:
			intervals = append(intervals, interval{i.root, i.from.with(c.atom, c.least), i.from.with(c.atom, end)})
		case len(i.to.with(c.atom, next).minus(i.from)) == 0:
			intervals = append(intervals, interval{i.root, i.to.with(c.atom, end), i.to.with(c.atom, c.least)})
		}
	}
	return intervals
}

// merged adds the unions of the intervals that touch.
func (c context) merged(intervals []interval) (result []interval) {
	for _, next := range intervals {
		for i := 0; i < len(result); i++ {
			for _, pair := range [][2]interval{{result[i], next}, {next, result[i]}} {
				low, high := pair[0], pair[1]
				if ir.Equal(low.root, high.root) && c.proves(low.to.minus(high.from)) && !c.provesBelow(high.from, low.from) && !c.provesBelow(high.to, low.to) {
					if next = (interval{low.root, low.from, high.to}); c.proves(high.from.minus(low.from)) && c.proves(high.to.minus(low.to)) {
						result = slices.Delete(result, i, i+1)
						i--
					}
					break
				}
			}
		}
		result = append(result, next)
	}
	return result
}
