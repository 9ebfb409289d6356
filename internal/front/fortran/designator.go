package fortran

import (
	"cmp"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// designator returns the value of a name, with any subscripts and components.
func (l *lowerer) designator(e syntax.Expr) value {
	switch e := e.(type) {
	case *syntax.Name:
		return l.named(l.variable(e))
	case *syntax.Component:
		return l.selected(e, nil)
	}
	apply, _ := e.(*syntax.Apply)
	switch base := apply.Base.(type) {
	case *syntax.Component:
		return l.selected(base, apply)
	case *syntax.Name:
		if l.isFunction(base, apply.Args) {
			return l.function(base.Name, apply.Args)
		}
		return l.subscripted(l.named(l.variable(base)), apply)
	}
	unsupported("a substring")
	return value{}
}

func (l *lowerer) named(e *entity) value {
	switch {
	case e.bound != nil:
		return *e.bound
	case e.selector != nil && e.storage == nil:
		outer := l.scope
		defer func() { l.scope = outer }()
		l.scope = e.scope.parent
		return l.expr(e.selector)
	case e.fixedValue() != nil:
		return *e.fixedValue()
	case l.inConstant && !e.has(syntax.Parameter):
		unsupported("a constant that Heddle cannot work out")
	}
	v := l.wholeValue(e.typ(), e.stored())
	v.mayOverlap = e.has(syntax.Pointer|syntax.Target) || e.overlaid || e.common != nil && e.common.varies
	v.constant = e.has(syntax.Parameter)
	return v
}

// wholeValue returns all of a variable or a component.
func (l *lowerer) wholeValue(t typ, s *storage) value {
	v := value{typ: t, isPlace: true, whole: s, inRows: true, pitch: s.pitch, shape: append([]ir.Expr(nil), s.extent...)}
	for d, guessed := range s.variable.Extents {
		if guessed != nil && !l.exact {
			v.shape[d] = guessed
		}
	}
	v.at = func(index []ir.Expr) ir.Expr {
		index = index[:len(s.extent)]
		if table := s.variable.Elements; table != nil {
			if position, known := ir.IntValue(ravel(index, s.extent)); known && 0 <= position && position < int64(len(table)) {
				return table[position]
			}
		}
		return element(s.place, index)
	}
	return v
}

// selected returns a component, with the subscripts that apply has if that is not nil.
func (l *lowerer) selected(e *syntax.Component, apply *syntax.Apply) value {
	holder := l.expr(e.Base)
	if holder.class == syntax.Complex && apply == nil {
		unsupported("a part of a complex variable")
	}
	if holder.derived == nil || holder.derived.pathTo(e.Name) == nil {
		unsupported("a call of `%s` through an object, or a component that Heddle does not know", e.Name)
	}
	path := holder.derived.pathTo(e.Name)
	last := path[len(path)-1]
	of := func(place ir.Expr) (part *storage) {
		t := holder.derived
		for _, c := range path {
			t.layout()
			part = t.member(place, c)
			place, t = part.place, c.typ().derived
		}
		return part
	}
	if holder.shape == nil {
		v := l.wholeValue(last.typ(), of(holder.at(nil)))
		if v.mayOverlap = holder.mayOverlap || last.has(syntax.Pointer); apply != nil {
			return l.subscripted(v, apply)
		}
		return v
	}
	// The component of each element of an array is one number.
	first := of(holder.at(zeros(len(holder.shape))))
	var index []ir.Expr
	for d := 0; apply != nil && d < len(apply.Args); d++ {
		if d >= len(first.lower) {
			unsupported("a substring")
		}
		index = append(index, minus(l.index(apply.Args[d].Value), first.lower[d]))
	}
	return value{
		typ: last.typ(), shape: holder.shape, isPlace: true, mayOverlap: holder.mayOverlap,
		at: func(outer []ir.Expr) ir.Expr { return element(of(holder.at(outer)).place, index) },
	}
}

// index returns a scalar integer as an Int64.
func (l *lowerer) index(e syntax.Expr) ir.Expr {
	v := l.expr(e)
	return plus(convert(v.scalar(), v.typ, typ{class: syntax.Integer, kind: min(max(v.kind, 4), 8)}), ir.Int(0))
}

func (l *lowerer) indexOr(e syntax.Expr, otherwise ir.Expr) ir.Expr {
	if e == nil {
		return otherwise
	}
	return l.index(e)
}

// lowerOf returns the lower bound by which an array's elements are found.
func lowerOf(array value, dim int) ir.Expr {
	if array.whole == nil {
		return ir.Int(1)
	}
	return cmp.Or(array.whole.variable.Lowers[dim], array.whole.lower[dim])
}

// subscripted returns an element or a section.
func (l *lowerer) subscripted(array value, apply *syntax.Apply) value {
	if len(apply.Args) != len(array.shape) {
		unsupported("a substring")
	}
	v := value{typ: array.typ, constant: array.constant, isPlace: array.isPlace, mayOverlap: array.mayOverlap, inRows: array.inRows}
	// Each takes the next subscript of the section, if it needs one.
	var positions []func(next func() ir.Expr) ir.Expr
	for d, arg := range apply.Args {
		lower := lowerOf(array, d)
		if triplet, ok := arg.Value.(*syntax.Triplet); ok {
			extent, position, isUnbroken := l.triplet(triplet, array, d)
			v.inRows, v.shape = v.inRows && isUnbroken && len(v.shape) == d, append(v.shape, extent)
			v.constant = v.constant && !ir.Any(plus(extent, position(ir.Int(0))), ir.IsPlace)
			positions = append(positions, func(next func() ir.Expr) ir.Expr { return position(next()) })
			continue
		}
		subscript := l.expr(arg.Value)
		if len(subscript.shape) > 1 {
			unsupported("a matrix as a subscript")
		}
		if v.constant = v.constant && subscript.constant; subscript.shape != nil {
			v.inRows, v.shape = false, append(v.shape, subscript.sized()[0])
			positions = append(positions, func(next func() ir.Expr) ir.Expr { return minus(subscript.at([]ir.Expr{next()}), lower) })
			continue
		}
		position := subscript.scalar()
		if !isInteger(subscript) {
			position = cast(ir.Int32, position)
		}
		positions = append(positions, func(func() ir.Expr) ir.Expr { return minus(position, lower) })
	}
	if v.inRows {
		v.pitch = array.pitch[:max(len(v.shape)-1, 0)]
	}
	span := l.span(apply.Range)
	v.at = func(index []ir.Expr) ir.Expr {
		var whole []ir.Expr
		for _, position := range positions {
			whole = append(whole, position(func() (at ir.Expr) { at, index = index[0], index[1:]; return at }))
		}
		place := array.at(whole)
		if indexed, ok := place.(*ir.Index); ok {
			return &ir.Index{Node: ir.Node{Span: span}, Base: indexed.Base, At: indexed.At}
		}
		return place
	}
	if v.shape == nil {
		v.at = scalarValue(v.typ, v.at(nil)).at
	}
	return v
}

// triplet returns the extent of one dimension of a section, and where each of its elements is in the array.
func (l *lowerer) triplet(t *syntax.Triplet, array value, dim int) (extent ir.Expr, position func(ir.Expr) ir.Expr, isUnbroken bool) {
	lower := lowerOf(array, dim)
	// Where no guess may be used, the default bounds are the true ones.
	start := lower
	if l.exact && array.whole != nil {
		start = array.whole.lower[dim]
	}
	first, step := l.indexOr(t.Lower, start), l.indexOr(t.Step, ir.Int(1))
	var last ir.Expr
	if t.Upper != nil {
		last = l.index(t.Upper)
	} else {
		last = plus(start, minus(value{shape: array.shape[dim : dim+1]}.sized()[0], ir.Int(1)))
	}
	if extent = trips(first, last, step); t.Lower == nil && t.Upper == nil && t.Step == nil {
		extent = array.shape[dim]
	}
	offset := minus(first, lower)
	return extent, func(at ir.Expr) ir.Expr { return stepped(offset, step, at) }, ir.Equal(step, ir.Int(1))
}
