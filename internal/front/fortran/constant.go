package fortran

import (
	"math"
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// largestTable is the most elements of a constant array whose values are worked out.
const largestTable = 4096

// evaluate returns the value of a constant expression.
func (s *scope) evaluate(e syntax.Expr) value {
	l := s.lowerer()
	l.inConstant = true
	v := l.expr(e)
	if !v.constant || len(l.steps) > 0 {
		unsupported("a constant that Heddle cannot work out")
	}
	return v
}

func (s *scope) integer(e syntax.Expr) int64 {
	v := s.evaluate(e)
	if v.shape == nil {
		if n, known := ir.IntValue(v.at(nil)); known {
			return n
		}
	}
	unsupported("an integer that Heddle cannot work out")
	return 0
}

// integerOr returns otherwise if e is nil.
func (s *scope) integerOr(e syntax.Expr, otherwise int64) int64 {
	if e == nil {
		return otherwise
	}
	return s.integer(e)
}

// elementsOf returns those of a constant, in storage order, as the type t. A scalar fills the shape.
func elementsOf(v value, t typ, shape []ir.Expr) (elements []ir.Expr) {
	size, known := ir.IntValue(product(shape))
	if !known || size > largestTable {
		unsupported("a large constant")
	}
	for i := range size {
		index := unravel(ir.Int(i), shape)
		if len(v.shape) == 1 {
			// A module's file lists a matrix in storage order.
			index = []ir.Expr{ir.Int(i)}
		}
		element := convert(v.at(index), v.typ, t)
		if ir.Any(element, ir.IsPlace) {
			unsupported("a constant that Heddle cannot work out")
		}
		elements = append(elements, element)
	}
	return elements
}

// fixedValue returns the value of a scalar that is a named constant, or that starts with one and never changes.
func (e *entity) fixedValue() *value {
	neverChanges := e.scope.owner != nil && !e.mayChange() && !e.overlaid && e.common == nil && !e.has(syntax.Target|syntax.Pointer|syntax.Volatile)
	if e.constant != nil || e.dims != nil || !e.has(syntax.Parameter) && (!neverChanges || e.init == nil && e.data == nil) {
		return e.constant
	}
	refusal := remark.Catch(func() {
		v := scalarValue(e.typ(), e.initialElements(nil)[0])
		v.constant, e.constant = e.has(syntax.Parameter), &v
	})
	if refusal != nil && e.has(syntax.Parameter) && e.typ().derived == nil {
		panic(refusal)
	}
	return e.constant
}

// initialElements returns the values that a variable starts with. Those that it is not given are nil.
func (e *entity) initialElements(shape []ir.Expr) []ir.Expr {
	t := e.typ()
	t.mustBeScalar()
	defer e.visit()()
	if e.init != nil {
		return elementsOf(e.scope.evaluate(e.init), t, shape)
	}
	size, _ := ir.IntValue(product(shape))
	elements := make([]ir.Expr, min(size, largestTable))
	for _, set := range e.data {
		var values []value
		for _, given := range set.Values {
			repeats := e.scope.integerOr(given.Repeat, 1)
			if repeats < 0 || repeats+int64(len(values)) > largestTable || size > largestTable {
				unsupported("a large DATA statement")
			}
			values = append(values, slices.Repeat([]value{e.scope.evaluate(given.Value)}, int(repeats))...)
		}
		e.scope.eachDatum(set.Objects, func(owner *entity, position int64) {
			if len(values) == 0 || owner == e && (position < 0 || position >= size) {
				unsupported("a DATA statement that Heddle cannot follow")
			}
			if owner == e {
				elements[position] = convert(values[0].at(nil), values[0].typ, t)
			}
			values = values[1:]
		})
	}
	return elements
}

// eachDatum calls f on each element that some objects of a DATA statement name.
func (s *scope) eachDatum(objects []syntax.Expr, f func(owner *entity, position int64)) {
	for _, object := range objects {
		if loop, ok := object.(*syntax.Group); ok {
			s.eachIteration(loop, func(inner *scope, items []syntax.Expr) { inner.eachDatum(items, f) })
			continue
		}
		element, _ := object.(*syntax.Apply)
		if element != nil {
			object = element.Base
		}
		name, ok := object.(*syntax.Name)
		if !ok || element != nil && len(element.Args) != len(s.variable(name).dims) {
			unsupported("a DATA statement that Heddle cannot follow")
		}
		owner := s.variable(name)
		bounds, position, size := owner.constantBounds(), int64(0), int64(1)
		for d := range owner.dims {
			if element != nil {
				position += size * (s.integer(element.Args[d].Value) - bounds[2*d])
			}
			size *= bounds[2*d+1] - bounds[2*d] + 1
		}
		if element != nil {
			f(owner, position)
			continue
		}
		for position = range size {
			f(owner, position)
		}
	}
}

// impliedDo takes one apart. The counter is "" if the group is something else.
func impliedDo(group *syntax.Group) (items []syntax.Expr, counter string, bounds syntax.Triplet) {
	at := slices.IndexFunc(group.Items, func(item syntax.Arg) bool { return item.Keyword != "" })
	if at < 1 || at+1 == len(group.Items) {
		return nil, "", bounds
	}
	for _, item := range group.Items[:at] {
		items = append(items, item.Value)
	}
	if bounds.Lower, bounds.Upper = group.Items[at].Value, group.Items[at+1].Value; at+2 < len(group.Items) {
		bounds.Step = group.Items[at+2].Value
	}
	return items, group.Items[at].Keyword, bounds
}

// eachIteration runs an implied DO whose bounds are constants.
func (s *scope) eachIteration(group *syntax.Group, f func(inner *scope, items []syntax.Expr)) {
	items, counter, bounds := impliedDo(group)
	first, last, step := s.integer(bounds.Lower), s.integer(bounds.Upper), s.integerOr(bounds.Step, 1)
	if step == 0 || (last-first)/step > largestTable {
		unsupported("a large constant")
	}
	t := s.counterType(counter)
	for i := range (last - first + step) / step {
		f(s.with(map[string]value{counter: constantValue(t, ir.Number(t.mustBeScalar(), first+i*step))}), items)
	}
}

// counterType returns the type of a counter that belongs to one statement or construct.
func (s *scope) counterType(name string) typ {
	switch e := s.lookup(name); {
	case e == nil:
		return s.implicitType(name)
	case e.bound != nil:
		return e.bound.typ
	default:
		return e.typ()
	}
}

// initialize records the values that a lasting variable of a procedure's own, or a constant array, starts with.
func (m maker) initialize(sym *ir.Symbol) {
	var elements []ir.Expr
	isGiven := m.init != nil || m.data != nil
	unread := isGiven && remark.Catch(func() { elements = m.initialElements(m.extent) }) != nil
	if m.has(syntax.Parameter) {
		m.variable.Elements = elements
	}
	if sym.Declaration == nil {
		return
	}
	var nest func(t ir.Type) *ir.Initializer
	nest = func(t ir.Type) *ir.Initializer {
		init := &ir.Initializer{}
		rows, isArray := t.(ir.Array)
		if !isArray {
			if init.Value, elements = elements[0], elements[1:]; init.Value == nil {
				return nil
			}
		}
		for n, _ := ir.IntValue(rows.Extent); n > 0; n-- {
			init.Parts = append(init.Parts, nest(rows.Elem))
		}
		return init
	}
	if *sym.Declaration = (ir.Declaration{Defined: true, Hidden: true, Unread: unread || m.has(syntax.Parameter) && !isGiven}); elements != nil {
		sym.Declaration.Initializer = nest(sym.Type)
	}
}

// realConstant returns v rounded to a real or complex type.
func realConstant(t ir.Scalar, v, im float64) *ir.Const {
	if t.Part() == ir.Float32 {
		v, im = float64(float32(v)), float64(float32(im))
	}
	return &ir.Const{Of: t, Float: v, Imag: im}
}

// fold works out an operation on real constants, where Go rounds as gfortran does.
func fold(op ir.Op, x, y ir.Expr) ir.Expr {
	a, isA := x.(*ir.Const)
	b, isB := y.(*ir.Const)
	t := ir.ScalarOf(x.Type())
	switch {
	case !isA || !isB || t.IsComplex():
	case t.IsInteger() && op == ir.Div && b.Int < 0:
		return ir.Number(t, a.Int/b.Int)
	case !t.IsReal():
	case op == ir.Add:
		return realConstant(t, a.Float+b.Float, 0)
	case op == ir.Sub:
		return realConstant(t, a.Float-b.Float, 0)
	case op == ir.Mul:
		return realConstant(t, a.Float*b.Float, 0)
	case op == ir.Div:
		return realConstant(t, a.Float/b.Float, 0)
	}
	return ir.Bin(op, x, y)
}

// cast is [ir.Cast] that works out all constants.
func cast(to ir.Scalar, x ir.Expr) ir.Expr {
	c, isConstant := x.(*ir.Const)
	switch from := ir.ScalarOf(x.Type()); {
	case !isConstant:
	case from.IsFloat() && to.IsComplex():
		return realConstant(to, c.Float, c.Imag)
	case from.IsFloat() && to.IsReal():
		return realConstant(to, c.Float, 0)
	case from.IsFloat() && math.Abs(c.Float) < math.MaxInt64:
		return ir.Number(to, int64(c.Float))
	case from.IsInteger() && to.Part() == ir.Float32:
		return realConstant(to, float64(float32(c.Int)), 0)
	case from.IsInteger() && to.IsFloat():
		return ir.Number(to, c.Int)
	}
	return ir.Cast(to, x)
}
