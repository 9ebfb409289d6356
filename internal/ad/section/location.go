package section

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// location is size bytes at an offset from root: a pointer, or else a variable that is not one.
type location struct {
	root   ir.Expr
	offset sum
	size   int64
}

// Root returns the pointer through which a place is reached, or else the address of the variable that holds it.
func Root(place ir.Expr) ir.Expr {
	variable, pointer := ir.RootOf(place)
	if variable != nil {
		return &ir.Address{Of: ir.Ref(variable)}
	}
	if address, ok := ir.Uncast(pointer).(*ir.Address); ok {
		return Root(address.Of)
	}
	return ir.Uncast(pointer)
}

func (a *atoms) offsetOf(place ir.Expr) sum {
	switch e := place.(type) {
	case *ir.Field:
		return a.offsetOf(e.Base).add(e.Member.Offset)
	case *ir.Index:
		offset := a.sumOf(e.At).scaled(code.SizeOf(e.Type()))
		if address, ok := ir.Uncast(e.Base).(*ir.Address); ok {
			return offset.plus(a.offsetOf(address.Of))
		} else if !ir.IsPointer(e.Base.Type()) {
			return offset.plus(a.offsetOf(e.Base))
		}
		return offset
	}
	return nil
}

// view sees the statements of a span in terms of the counters of its loops, and of what does not change in it.
type view struct {
	*Map
	within span
	// settled, if not nil, is a block whose own registers count as fixed once they are defined.
	settled ir.Stmt
	context
	// renamed holds the counters that are in the context, each with the atom for its value.
	renamed map[*ir.Symbol]atom
}

func (m *Map) viewOf(within span) view {
	return view{Map: m, within: within, context: context{atoms: &m.atoms}}
}

// inside returns the view with the counters of the loops around a statement. With primed, they get atoms of their own.
func (v view) inside(at ir.Stmt, primed bool) view {
	for _, loop := range v.loopsAround(at, v.within) {
		if _, entered := v.renamed[loop.Counter]; !entered {
			v = v.entering(loop, v.counterOf(loop, primed))
		}
	}
	return v
}

// around adds what the loops outside the span say: their counters are fixed, but have bounds.
func (v view) around(at ir.Stmt) view {
	for _, loop := range v.loopsAround(at, span{0, v.within.first - 1}) {
		v = v.entering(loop, v.viewOf(v.spans[loop]).withCounters(v).counterOf(loop, false))
	}
	return v
}

func (v view) withCounters(other view) view {
	v.renamed = other.renamed
	return v
}

func (v view) counterOf(loop *ir.For, primed bool) counter {
	c := counter{atom: v.atoms().of(ir.Ref(loop.Counter))}
	if primed {
		c.atom = v.atoms().of(&ir.Address{Of: ir.Ref(loop.Counter)})
	}
	c.least, c.hasLeast = v.sumOf(loop.Start, loop)
	c.greatest, c.hasGreatest = v.sumOf(loop.Limit, loop)
	c.greatest = c.greatest.add(-1)
	return c
}

func (v view) atoms() *atoms { return &v.Map.atoms }

func (v view) entering(loop *ir.For, c counter) view {
	renamed := map[*ir.Symbol]atom{loop.Counter: c.atom}
	for sym, x := range v.renamed {
		if sym != loop.Counter {
			renamed[sym] = x
		}
	}
	v.renamed, v.context = renamed, v.enter(c)
	return v
}

func (v view) sumOf(e ir.Expr, at ir.Stmt) (sum, bool) {
	return v.resolved(v.atoms().sumOf(v.expand(e, at, v.within, true)))
}

// resolved renames the counters in p, and reports whether all else in it is fixed.
func (v view) resolved(p sum) (sum, bool) {
	var seen []atom
	for _, t := range p {
		for _, x := range t.Factors {
			if slices.Contains(seen, x) {
				continue
			}
			seen = append(seen, x)
			if renamed, counts := v.renamed[ir.SymbolOf(v.atoms().exprs[x])]; counts {
				p = p.with(x, sum{{Coef: 1, Factors: []atom{renamed}}})
			} else if !v.isFixed(v.atoms().exprs[x]) {
				return nil, false
			}
		}
	}
	return p, true
}

func (v view) isFixed(e ir.Expr) bool {
	if v.settled == nil {
		return !v.changes(e, v.within)
	}
	return !slices.ContainsFunc(v.Loads(e, nil), func(a memory.Access) bool {
		return slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool {
			once := c == c.Object.Storage || v.Definitions[c.Object.Variable] != nil && c.Object.IsVariable()
			return v.isWritten(c, v.within) && (!once || v.Parent[v.homes[c.Object]] != v.settled)
		})
	})
}

// locate returns where a place is. The root may vary even if the offset is known.
func (v view) locate(place ir.Expr, at ir.Stmt) (location, bool) {
	place = v.expandAddress(place, at)
	offset, known := v.resolved(v.atoms().offsetOf(place))
	return location{Root(place), offset, code.SizeOf(place.Type())}, known
}

func (v view) expandAddress(place ir.Expr, at ir.Stmt) ir.Expr {
	if ir.SymbolOf(place) != nil {
		return place
	}
	return v.expand(place, at, v.within, true)
}
