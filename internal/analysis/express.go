package analysis

import (
	"slices"

	"heddle/internal/ir"
)

// express restates e in the context's terms. Whatever that cannot say is read from o.lost.
func (o *outliner) express(e ir.Expr, c context) ir.Expr {
	o.budget--
	switch e := e.(type) {
	case *ir.Address:
		return &ir.Address{Of: o.expressPlace(e.Of, c)}
	case *ir.Var:
		if value := c.values[e.Symbol]; value != nil {
			return value
		}
		if !e.Symbol.IsAutomatic() && isIndex(e.Type()) {
			return e
		}
	case *ir.Index, *ir.Field:
		// Sizes and pointers may lie in structures. Whether the call changes them shows in its touches.
		place := o.expressPlace(e, c)
		moves := slices.ContainsFunc(c.loops, func(loop *ir.For) bool { return ir.Mentions(place, loop.Counter) })
		if o.rootOf(place) >= 0 && (ir.IsPointer(e.Type()) || isIndex(e.Type()) && !moves) {
			return place
		}
	case *ir.Convert:
		switch x := o.express(e.X, c); {
		case ir.ScalarOf(e.To) != 0 && ir.ScalarOf(x.Type()) != 0:
			return ir.Cast(e.To, x)
		case ir.SameType(e.To, x.Type()) && len(ir.Bounds(e.To)) == 0:
			return x
		case ir.IsPointer(e.To) && ir.IsPointer(x.Type()):
			// All that is still known is which object it points into.
			return &ir.Convert{To: e.To, X: &ir.Address{Of: ir.At(x, o.lostValue(ir.Int64))}}
		}
	default:
		return ir.MapOperands(e, func(operand ir.Expr) ir.Expr { return o.express(operand, c) })
	}
	return o.lostValue(e.Type())
}

func (o *outliner) lostValue(t ir.Type) ir.Expr { return &ir.Convert{To: t, X: ir.Ref(o.lost)} }

func isIndex(t ir.Type) bool { return ir.ScalarOf(t).IsInteger() || ir.IsPointer(t) }

func (o *outliner) expressPlace(place ir.Expr, c context) ir.Expr {
	switch e := place.(type) {
	case *ir.Field:
		return &ir.Field{Base: o.expressPlace(e.Base, c), Member: e.Member}
	case *ir.Index:
		if ir.IsPointer(e.Base.Type()) {
			return ir.At(o.express(e.Base, c), o.express(e.At, c))
		}
		return ir.At(o.expressPlace(e.Base, c), o.express(e.At, c))
	}
	return place
}

func (o *outliner) isKnown(e ir.Expr) bool { return !ir.Mentions(e, o.lost) }

// The origins of an expressed place, other than the index of a reach.
const (
	inVariable = -1 - iota
	unknownOrigin
)

// rootOf returns the index of the reach that an expressed place belongs to.
func (o *outliner) rootOf(place ir.Expr) int {
	variable, pointer := ir.RootOf(place)
	switch {
	case variable != nil && variable.IsAutomatic():
		return inVariable
	case variable != nil:
		return o.shared
	}
	pointer = ir.Uncast(pointer)
	if address, ok := pointer.(*ir.Address); ok {
		return o.rootOf(address.Of)
	}
	if position := slices.Index(o.root.Params, ir.SymbolOf(pointer)); position >= 0 {
		return position
	}
	if ir.IsPlace(pointer) {
		return o.shared
	}
	return unknownOrigin
}
