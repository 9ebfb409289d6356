package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

func (l *lowerer) assignment(s *syntax.Assign) {
	if s.Points {
		unsupported("a pointer assignment")
	}
	place := l.expr(s.Place)
	if !place.isPlace {
		unsupported("an assignment to a function's value")
	}
	if place.shape == nil && place.derived == nil {
		l.target = place.scalar()
	}
	v := l.expr(s.Value)
	if s := place.whole; s != nil && s.variable.Binding == ir.Allocatable && !l.config.KeepsShapes && (place.shape == nil || v.shape != nil) {
		l.allocateToFit(s, v)
	}
	if place.derived != nil {
		l.assignDerived(place, v)
		return
	}
	if place.shape == nil {
		l.set(l.target, convert(v.scalar(), v.typ, place.typ))
		return
	}
	l.assignArray(place, v, nil)
}

// allocateToFit accounts for an assignment's allocating its variable anew, if that has another shape.
func (l *lowerer) allocateToFit(s *storage, v value) {
	fits := s.exists
	for d, extent := range v.sized() {
		fits = ir.Bin(ir.And, fits, ir.Bin(ir.Eq, s.extent[min(d, len(s.extent)-1)], extent))
	}
	if l.config.Redeclares {
		if s.isOwned() {
			l.when(ir.Negate(fits), func() { l.allocate(s, slices.Repeat([]ir.Expr{ir.Int(1)}, len(v.shape)), v.shape) })
		}
		return
	}
	symbols := s.symbols
	ir.Visit(s.place, func(e ir.Expr) {
		if sym := ir.SymbolOf(e); sym != nil && s.symbols == nil && !ir.ScalarOf(sym.Type).IsInteger() {
			symbols = append(symbols, sym)
		}
	})
	rare := &ir.Opaque{Node: l.here, What: "an assignment that may allocate `" + s.variable.Name + "`", Mentions: symbols, Unless: fits}
	if ir.Any(fits, mayFault) {
		rare.Unless = nil
	}
	usesItself := slices.ContainsFunc(v.shape, func(extent ir.Expr) bool {
		return ir.Any(extent, func(e ir.Expr) bool { return ir.SymbolOf(e) != nil && slices.Contains(symbols, ir.SymbolOf(e)) })
	})
	// A variable would hand on its own bounds.
	if s.symbols != nil && v.shape != nil && !v.isPlace && v.whole == nil && v.derived == nil && !usesItself {
		rare.Allocates = &ir.Allocation{Variable: s.variable, Extents: v.shape}
	}
	l.add(rare)
}

// mayFault reports whether e may divide by zero, or read memory that is missing, where the statement does not run.
func mayFault(e ir.Expr) bool {
	index, ok := e.(*ir.Index)
	if !ok {
		return ir.DivisionMayTrap(e)
	}
	sym := ir.SymbolOf(index.Base)
	return sym == nil || sym.Origin == nil || sym.Origin.Rank() > 0 || sym.Origin.Optional || sym.Origin.Binding != ir.Fixed
}

// assignDerived copies each number of a type that has nothing else.
func (l *lowerer) assignDerived(place, v value) {
	record, _ := place.stored().(*ir.Record)
	if l.definesAssignment || v.derived != place.derived || record.Partial || place.polymorphic {
		unsupported("an assignment of a derived type")
	}
	var copyParts func(to, from ir.Expr)
	copyParts = func(to, from ir.Expr) {
		switch t := to.Type().(type) {
		case *ir.Record:
			if t.Partial {
				unsupported("an assignment of a derived type")
			}
			for _, member := range t.Members {
				copyParts(&ir.Field{Base: to, Member: member}, &ir.Field{Base: from, Member: member})
			}
		case ir.Array:
			l.each([]ir.Expr{t.Extent}, func(index []ir.Expr) { copyParts(element(to, index), element(from, index)) })
		case ir.Scalar:
			l.set(to, from)
		default:
			unsupported("an assignment of a derived type")
		}
	}
	nest := l.inline(func() {
		l.each(place.sized(), func(index []ir.Expr) {
			to, from := place.at(index), v.at(index)
			// A member that is assigned first may be part of a subscript.
			if root, _ := path(to); slices.ContainsFunc(slices.Concat(subscriptsOf(to), subscriptsOf(from)), func(at ir.Expr) bool { return ir.Mentions(at, root) }) {
				unsupported("an assignment of a derived type")
			}
			copyParts(to, from)
		})
	})
	if place.shape != nil && l.conflicts(nest, place.mayOverlap) {
		unsupported("an assignment of overlapping arrays of a derived type")
	}
	l.add(nest)
}

// assignArray assigns the elements for which mask holds, or all if that is nil.
func (l *lowerer) assignArray(place, v value, mask *value) {
	shape := conform(place.sized(), v.sized())
	if len(shape) != len(place.shape) {
		unsupported("an assignment of arrays of different ranks")
	}
	l.assignAll(shape, place.typ, place.mayOverlap, true, func(index []ir.Expr, assign func(place, value func() ir.Expr)) {
		var wanted ir.Expr = ir.Truth(true)
		if mask != nil {
			wanted = truth(mask.at(index))
		}
		l.when(wanted, func() {
			assign(func() ir.Expr { return place.at(index) }, func() ir.Expr { return convert(v.at(index), v.typ, place.typ) })
		})
	})
}

// assignAll makes assignments as if all their values were worked out first. one makes that at some subscripts of the shape, if there is any.
// If hoists is set, each scalar in them can be read ahead.
func (l *lowerer) assignAll(shape []ir.Expr, t typ, mayOverlap, hoists bool, one func(index []ir.Expr, assign func(place, value func() ir.Expr))) {
	direct := l.inline(func() {
		l.each(shape, func(index []ir.Expr) {
			one(index, func(place, value func() ir.Expr) { x := value(); l.set(place(), x) })
		})
	})
	var hoisted []ir.Stmt
	if hoists {
		hoisted = l.capture(func() { l.hoistScalars(direct, mayOverlap) })
	}
	if !l.conflicts(direct, mayOverlap) {
		l.add(append(hoisted, direct.Stmts...)...)
		return
	}
	values := l.temporaryArray("values", t, shape)
	l.each(shape, func(index []ir.Expr) {
		one(index, func(_, value func() ir.Expr) { l.set(values.at(index), value()) })
	})
	copies := l.inline(func() {
		l.each(shape, func(index []ir.Expr) {
			one(index, func(place, _ func() ir.Expr) { l.set(place(), values.at(index)) })
		})
	})
	if l.conflicts(copies, mayOverlap) {
		unsupported("an assignment that changes its own mask or subscripts")
	}
	l.add(copies.Stmts...)
}
