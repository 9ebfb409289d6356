package analysis

import (
	"cmp"
	"slices"

	"heddle/internal/ir"
)

// reads notes the places that evaluating e reads.
func (o *outliner) reads(e ir.Expr, c context) {
	switch e := e.(type) {
	case *ir.Address:
		o.locates(e.Of, c)
		return
	case *ir.Var, *ir.Index, *ir.Field:
		o.access(e, false, c)
		o.locates(e, c)
		return
	case *ir.Select:
		o.reads(e.Cond, c)
		o.reads(e.Then, o.assuming(e.Cond, c))
		o.reads(e.Else, o.assuming(ir.Negate(e.Cond), c))
		return
	case *ir.Binary:
		if e.Op == ir.And {
			o.reads(e.X, c)
			o.reads(e.Y, o.assuming(e.X, c))
			return
		}
	}
	for _, operand := range ir.Operands(e) {
		o.reads(operand, c)
	}
}

// locates notes the places that are read to find the given one.
func (o *outliner) locates(place ir.Expr, c context) {
	for i, operand := range ir.Operands(place) {
		if i == 0 && isAggregate(operand.Type()) {
			o.locates(operand, c)
		} else {
			o.reads(operand, c)
		}
	}
}

func (o *outliner) access(place ir.Expr, writes bool, c context) {
	if variable, _ := ir.RootOf(place); variable != nil && variable.IsAutomatic() {
		return
	}
	expressed := o.expressPlace(place, c)
	switch origin := o.rootOf(expressed); origin {
	case inVariable:
	case unknownOrigin:
		o.loseThrough(place, writes, c)
	default:
		o.record(origin, expressed, writes, c)
	}
}

// loseThrough notes an access, in its own function's terms, that may be to any object that points-to allows.
func (o *outliner) loseThrough(place ir.Expr, writes bool, c context) {
	for _, object := range o.objectsAt(place) {
		switch position, shared := slices.Index(o.arguments, object), &o.callee.reaches[o.shared]; {
		case position >= 0:
			o.lose(position, place, writes, c)
		case o.isOlder(object) && writes:
			o.lose(o.shared, place, writes, c)
		case o.isOlder(object):
			shared.untraced = withAddressOf(shared.untraced, place)
		}
	}
}

// lose notes an access to an expressed place that has no known bounds.
func (o *outliner) lose(origin int, place ir.Expr, writes bool, c context) {
	if r := &o.callee.reaches[origin]; origin == o.shared && !writes {
		r.unbounded = withAddressOf(r.unbounded, place)
	} else {
		r.lostAt = cmp.Or(r.lostAt, c.at)
	}
}

// withAddressOf returns pointers with one into the object that place lies in.
func withAddressOf(pointers []ir.Expr, place ir.Expr) []ir.Expr {
	variable, pointer := ir.RootOf(place)
	if variable != nil {
		pointer = &ir.Address{Of: ir.Ref(variable)}
	}
	if slices.ContainsFunc(pointers, func(other ir.Expr) bool { return ir.Equal(other, pointer) }) {
		return pointers
	}
	return append(pointers, pointer)
}

// record adds the touches of an expressed place, which may be an aggregate.
func (o *outliner) record(origin int, place ir.Expr, writes bool, c context) {
	switch t := place.Type().(type) {
	case *ir.Record:
		if t.Union || t.Partial {
			o.lose(origin, place, writes, c)
			return
		}
		for _, member := range t.Members {
			o.record(origin, &ir.Field{Base: place, Member: member}, writes, c)
		}
	case ir.Array:
		o.record(origin, ir.At(place, o.lostValue(ir.Int64)), writes, c)
	default:
		place = o.widened(place, &c)
		r, variable := &o.callee.reaches[origin], VariableBehind(&ir.Address{Of: place})
		// The model keeps scalar variables apart from memory, and no pointer may be left behind.
		isExcluded := variable != nil && IsScalarVariable(variable) || origin == o.shared && writes && ir.IsPointer(t)
		if !o.isKnown(place) || isAggregate(t) || isExcluded || len(r.touches) == mostTouches {
			o.lose(origin, place, writes, c)
			return
		}
		r.touches = Touch{place, writes, c.loops, c.conds}.trimmed().addedTo(r.touches)
	}
}

// widened replaces each unknown subscript that a type bounds by the counter of a new loop in c.
func (o *outliner) widened(place ir.Expr, c *context) ir.Expr {
	place = ir.MapOperands(place, func(operand ir.Expr) ir.Expr {
		if ir.ScalarOf(operand.Type()) != 0 && ir.IsPlace(place) {
			return operand
		}
		return o.widened(operand, c)
	})
	element, ok := place.(*ir.Index)
	if !ok || o.isKnown(element.At) || ir.IsPointer(element.Base.Type()) || !isWithinElement(element) {
		return place
	}
	array, _ := element.Base.Type().(ir.Array)
	return ir.At(element.Base, o.countTo(ir.Cast(ir.Int64, array.Extent), c))
}

// countTo adds a loop from zero to below end, and returns its counter.
func (o *outliner) countTo(end ir.Expr, c *context) ir.Expr {
	loop := ir.Count(o.counter(ir.Int64, *c), ir.Int(0), end, ir.Int(1))
	c.loops = append(slices.Clip(c.loops), loop)
	return ir.Ref(loop.Counter)
}

// libraryCall notes what a function of the library does through its arguments.
func (o *outliner) libraryCall(call *ir.Call, c context) {
	for i, arg := range call.Args {
		pointer := ir.Uncast(arg)
		if !ir.IsPointer(pointer.Type()) || isZero(pointer) {
			continue
		}
		first := ir.At(pointer, ir.Int(0))
		origin, behaviour := o.rootOf(o.expressPlace(first, c)), o.facts.libraryBehaviour(call)
		writes := i == 0 && behaviour != scans
		switch count := o.elementsMoved(call, pointer); {
		case origin == inVariable:
		case origin >= 0 && count != nil && o.isKnown(o.express(count, c)):
			inside := c
			element := ir.At(o.express(pointer, c), o.countTo(o.express(count, c), &inside))
			o.record(origin, element, writes, inside)
		default:
			o.loseThrough(first, writes, c)
		}
	}
}

// elementsMoved returns how many of the elements at pointer a call fills or copies, or nil.
func (o *outliner) elementsMoved(call *ir.Call, pointer ir.Expr) ir.Expr {
	behaviour := o.facts.libraryBehaviour(call)
	size, _, fixed := ir.Layout(ir.ElemOf(pointer.Type()))
	if behaviour != fills && behaviour != copies || len(call.Args) != 3 || !fixed || size == 0 {
		return nil
	}
	return DividedBy(call.Args[2], size)
}
