package section

import (
	"slices"

	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// Precedes reports whether early may use a byte that late uses afterwards. With done, early comes after its own
// statement has finished; otherwise, before that writes anything.
func (m *Map) Precedes(early, late memory.Access, done bool) bool {
	return m.PrecedesIn(nil, early, late, done)
}

// PrecedesIn is [Map.Precedes] within one run of a block that holds both.
func (m *Map) PrecedesIn(block ir.Stmt, early, late memory.Access, done bool) bool {
	shared := m.shared(early, late)
	if len(shared) == 0 {
		return false
	}
	common := early.At
	for !m.Encloses(common, late.At) {
		common = m.Parent[common]
	}
	if m.precedesDirectly(early, late, common, done) {
		return true
	}
	if common == early.At {
		common = m.Parent[common]
	}
	for ; common != nil && common != block; common = m.Parent[common] {
		if ir.IsLoop(common) && m.carries(common, early, late, shared) {
			return true
		}
	}
	return false
}

func (m *Map) shared(a, b memory.Access) []*memory.Cell {
	return slices.DeleteFunc(slices.Clone(m.Touched(a.Cells)), func(c *memory.Cell) bool { return !slices.Contains(b.Cells, c) })
}

// precedesDirectly is Precedes within one run of the innermost statement that holds both.
func (m *Map) precedesDirectly(early, late memory.Access, common ir.Stmt, done bool) bool {
	within := span{m.Position(common), m.Position(common) - 1}
	switch _, isBlock := common.(*ir.Block); {
	case common == early.At:
		if done {
			return false
		}
		if common != late.At {
			return true
		}
	case common == late.At:
		return true
	case !isBlock || m.Position(early.At) > m.Position(late.At):
		return false
	default:
		within = span{m.Position(m.Above(early.At, common)), m.spans[m.Above(late.At, common)].last}
	}
	v := m.viewOf(within).around(late.At)
	return m.mayMeet(v.inside(early.At, false), v, early, late)
}

// Carries reports whether early may use a byte that late uses in a later iteration of the loop.
func (m *Map) Carries(loop ir.Stmt, early, late memory.Access) bool {
	return m.carries(loop, early, late, m.shared(early, late))
}

func (m *Map) carries(loop ir.Stmt, early, late memory.Access, shared []*memory.Cell) bool {
	if !slices.ContainsFunc(shared, func(c *memory.Cell) bool { return !m.IsPrivate(c.Object, loop) }) {
		return false
	}
	outside := m.viewOf(m.spans[loop]).around(loop)
	first, second := outside.inside(early.At, false), outside
	if counted, ok := loop.(*ir.For); ok {
		later := outside.counterOf(counted, true)
		later.least, later.hasLeast = sum{{Coef: 1, Factors: []atom{first.renamed[counted.Counter]}}}.add(1), true
		second.context = first.context
		second = second.entering(counted, later)
		first.context = second.context
	}
	return m.mayMeet(first, second, early, late)
}

// mayMeet compares early, seen from first, with late, whose own loops second has yet to enter.
func (m *Map) mayMeet(first, second view, early, late memory.Access) bool {
	if early.Place == nil || late.Place == nil {
		return true
	}
	second.context = first.context
	second = second.inside(late.At, true)
	a, aKnown := first.locate(early.Place, early.At)
	b, bKnown := second.locate(late.Place, late.At)
	if !first.isFixed(a.root) || !first.isFixed(b.root) {
		return true
	}
	if !ir.Equal(a.root, b.root) {
		return !m.Apart(a.root, b.root, late.At)
	}
	return !aKnown || !bKnown || !second.separates(a, b)
}

func (c context) separates(a, b location) bool {
	apart := func(p, q sum) bool { return c.proves(q.minus(p).add(-a.size)) || c.proves(p.minus(q).add(-b.size)) }
	if apart(a.offset, b.offset) {
		return true
	}
	// Addresses also differ if they lie in different columns of rows that some counter steps through.
	for _, loop := range c.counters {
		stride, _ := a.offset.split(loop.atom)
		if len(stride) != 1 || stride[0].Coef <= a.size && len(stride[0].Factors) == 0 {
			continue
		}
		_, p := a.offset.divide(stride[0])
		_, q := b.offset.divide(stride[0])
		if apart(p, q) && c.proves(stride.minus(p).plus(q).add(-a.size)) && c.proves(stride.minus(q).plus(p).add(-b.size)) {
			return true
		}
	}
	return false
}

// Overwrites reports whether a write may change what a read has found, before the block that holds both ends.
func (m *Map) Overwrites(write, read memory.Access) bool {
	return len(m.shared(read, write)) > 0 && m.precedesDirectly(read, write, m.Parent[read.At], false)
}

// IsSeparate reports whether two accesses in a loop are either to one place by one name, or to different objects.
func (m *Map) IsSeparate(a, b memory.Access, loop ir.Stmt) bool {
	if len(m.shared(a, b)) == 0 {
		return true
	}
	if a.Place == nil || b.Place == nil {
		return false
	}
	p, q := Root(a.Place), Root(b.Place)
	return ir.Equal(a.Place, b.Place) || !m.Changes(p, loop) && !m.Changes(q, loop) && m.Apart(p, q, loop)
}
