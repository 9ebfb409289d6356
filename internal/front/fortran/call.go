package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// targets returns the program's procedures that a name may call, or nil if it may call any other.
func (s *scope) targets(name string) (targets []*procedure) {
	e := s.lookup(name)
	switch {
	case e != nil && e.specifics != nil:
		for _, specific := range e.specifics {
			if inner := e.scope.lookup(specific); inner != nil && inner.procedure != nil {
				targets = append(targets, inner.procedure)
			} else {
				return nil
			}
		}
		return targets
	case e != nil && e.procedure != nil:
		return []*procedure{e.procedure}
	case e != nil && (e.dummy || e.result || e.has(syntax.Intrinsic|syntax.Pointer)):
	case e != nil && e.module != "" && e.scope.moduleName == "":
	case (e == nil || !e.isProcedure()) && (intrinsics[name] != nil || slices.Contains(otherIntrinsics, name)):
	case e != nil && s.externals[e.name] != nil:
		return []*procedure{s.externals[e.name]}
	case e == nil && s.externals[name] != nil:
		return []*procedure{s.externals[name]}
	}
	return nil
}

func (l *lowerer) function(name string, args []syntax.Arg) value {
	e := l.lookup(name)
	if e != nil && e.formula != nil {
		return l.formula(e, args)
	}
	if f := l.intrinsic(name); f != nil {
		if e != nil {
			name = e.name
		}
		return f.apply(l, name, f.arrange(name, args))
	}
	if l.inConstant {
		unsupported("a constant that Heddle cannot work out")
	}
	if l.config.Redeclares && l.targets(name) == nil {
		return l.callOutside(name, args, true)
	}
	callee, actuals := l.choose(name, args)
	if callee.unit.Kind != syntax.Function {
		unsupported("a call of `%s` that does not match its definition", name)
	}
	l.functions = append(l.functions, callee)
	result := callee.resultEntity()
	t := result.typ()
	if e != nil && e.declared != nil && e.typ() != t || e == nil && l.implicitType(name) != t {
		unsupported("a call of `%s` that does not match its definition", name)
	}
	if result.dims != nil {
		return l.callForArray(callee, actuals)
	}
	once := func(actuals []*value) ir.Expr {
		sym := l.invent(name, callee.function.Result)
		l.call(callee, actuals, func(call *ir.Call) { call.Result, call.Declares = sym, true })
		return ir.Ref(sym)
	}
	if shape := elementalShape(callee, actuals); shape != nil {
		return value{typ: t, shape: shape, at: func(index []ir.Expr) ir.Expr { return once(elementsAt(actuals, index)) }}
	}
	return scalarValue(t, once(actuals))
}

// formula returns the value of a statement function.
func (l *lowerer) formula(e *entity, args []syntax.Arg) (result value) {
	head, _ := e.formula.Place.(*syntax.Apply)
	values := map[string]value{}
	for i, dummy := range head.Args {
		name, ok := dummy.Value.(*syntax.Name)
		if !ok || len(args) != len(head.Args) {
			unsupported("a statement function that Heddle cannot follow")
		}
		t := e.scope.counterType(name.Name)
		values[name.Name] = scalarValue(t, l.bind(name.Name, converted(l.expr(args[i].Value), t).scalar()))
	}
	t := e.typ()
	defer e.visit()()
	l.within(e.scope.with(values), func() { result = scalarValue(t, l.bind(e.name, converted(l.expr(e.formula.Value), t).scalar())) })
	return result
}

func (l *lowerer) subroutine(s *syntax.Call) {
	name, ok := s.Callee.(*syntax.Name)
	switch {
	case !ok:
		unsupported("a call through an object")
	case l.config.Redeclares && l.targets(name.Name) == nil:
		l.callOutside(name.Name, s.Args, false)
		return
	case l.config.Redeclares && !slices.ContainsFunc(l.targets(name.Name), (*procedure).doesMoreThanPrint):
		return
	}
	callee, actuals := l.choose(name.Name, s.Args)
	if callee.unit.Kind != syntax.Subroutine {
		unsupported("a call of `%s` that does not match its definition", name.Name)
	}
	shape := elementalShape(callee, actuals)
	for _, arg := range s.Args {
		// Expressions are worked out before any element changes.
		if shape != nil && syntax.Root(arg.Value) != nil && slices.ContainsFunc(s.Args, func(other syntax.Arg) bool {
			return other.Value != arg.Value && l.sharesName(arg.Value, other.Value)
		}) {
			unsupported("an elemental call whose arguments overlap")
		}
	}
	nest := l.inline(func() {
		l.each(shape, func(index []ir.Expr) {
			if shape != nil {
				actuals = elementsAt(actuals, index)
			}
			l.call(callee, actuals, func(*ir.Call) {})
		})
	})
	l.add(nest.Stmts...)
}

// choose returns the procedure that a call runs, and the argument for each of its dummies, which is nil if there is none.
func (l *lowerer) choose(name string, args []syntax.Arg) (*procedure, []*value) {
	targets := l.targets(name)
	if e := l.lookup(name); targets == nil && slices.Contains(otherIntrinsics, name) && (e == nil || !e.isProcedure()) {
		unsupported("the intrinsic `%s`, which Heddle does not model", name)
	}
	if targets == nil {
		unsupported("a call of `%s`, which is not defined in this file", name)
	}
	for _, callee := range targets {
		if callee.prepare(); callee.uncallable != "" {
			unsupported("a call of `%s`, which %s", name, callee.uncallable)
		}
	}
	// The callee's bounds and sizes must be the true ones.
	defer func(exact bool) { l.exact = exact }(l.exact)
	var values []value
	for i, arg := range args {
		l.exact = slices.ContainsFunc(targets, func(callee *procedure) bool {
			dummy := callee.dummyFor(i, arg.Keyword)
			return dummy != nil && dummy.stored().variable.Binding != ir.Fixed
		})
		values = append(values, l.expr(arg.Value))
	}
	for _, elemental := range []bool{false, true} {
		for _, callee := range targets {
			if actuals := callee.match(args, values, elemental, len(targets) > 1 || l.lookup(name) != nil && l.lookup(name).specifics != nil); actuals != nil {
				return callee, actuals
			}
		}
	}
	unsupported("a call of `%s` that does not match its definition", name)
	return nil, nil
}

// match returns nil unless the arguments suit the procedure. Only in a generic call must their ranks be the dummies'.
func (p *procedure) match(args []syntax.Arg, values []value, elemental, generic bool) []*value {
	actuals := make([]*value, len(p.unit.Dummies))
	for i, arg := range args {
		dummy := p.dummyFor(i, arg.Keyword)
		if dummy == nil {
			return nil
		}
		v, t := &values[i], dummy.typ()
		isSequence := !generic && dummy.dims != nil && dummy.stored().variable.Binding == ir.Fixed && (v.shape != nil || v.isPlace)
		if v.class != t.class || v.kind != t.kind || v.derived != t.derived ||
			len(v.shape) != len(dummy.dims) && !isSequence && (!elemental || !p.unit.Attributes.Has(syntax.Elemental)) {
			return nil
		}
		actuals[slices.Index(p.unit.Dummies, dummy.name)] = v
	}
	for i, v := range actuals {
		if v == nil && !p.dummyFor(i, "").has(syntax.Optional) {
			return nil
		}
	}
	return actuals
}

// elementalShape returns the shape over which a call is repeated, or nil.
func elementalShape(callee *procedure, actuals []*value) (shape []ir.Expr) {
	for _, v := range actuals {
		if v != nil && callee.unit.Attributes.Has(syntax.Elemental) {
			if v.shape != nil && v.whole != nil && v.whole.variable.Optional {
				unsupported("an elemental call with an array that may be absent")
			}
			shape = conform(shape, v.sized())
		}
	}
	return shape
}

func elementsAt(actuals []*value, index []ir.Expr) []*value {
	elements := slices.Clone(actuals)
	for i, v := range actuals {
		if v != nil && v.shape != nil {
			one := scalarValue(v.typ, v.at(index))
			one.isPlace, elements[i] = v.isPlace, &one
		}
	}
	return elements
}

// passer works out the arguments of one call.
type passer struct {
	*lowerer
	// values holds the one for each parameter so far.
	values map[*ir.Symbol]ir.Expr
	// afterwards copy arrays back.
	afterwards []func()
}

// call adds one, which complete may change once the dummies have their arguments.
func (l *lowerer) call(callee *procedure, actuals []*value, complete func(*ir.Call)) {
	p := &passer{lowerer: l, values: map[*ir.Symbol]ir.Expr{}}
	for i, v := range actuals {
		p.pass(callee.dummyFor(i, ""), v)
	}
	call := &ir.Call{Node: l.here, Callee: callee.function.Symbol}
	for _, param := range callee.function.Params {
		if p.values[param] != nil {
			call.Args = append(call.Args, p.values[param])
		}
	}
	complete(call)
	l.add(call)
	for _, step := range p.afterwards {
		step()
	}
}

func (l *lowerer) callForArray(callee *procedure, actuals []*value) (result value) {
	s := callee.resultEntity().stored()
	l.call(callee, actuals, func(call *ir.Call) {
		values := map[*ir.Symbol]ir.Expr{}
		for i, arg := range call.Args {
			values[callee.function.Params[i]] = arg
		}
		var shape []ir.Expr
		for _, extent := range s.extent {
			extent = ir.Substitute(extent, callee.definitions)
			if ir.Any(extent, func(e ir.Expr) bool {
				sym := ir.SymbolOf(e)
				return sym != nil && values[sym] == nil && (sym.IsAutomatic() || sym.Origin.Module == "" && sym.Origin.Common == nil)
			}) {
				unsupported("a call of `%s`, whose result has a shape that Heddle cannot work out", callee.unit.Name)
			}
			if extent = plus(ir.Substitute(extent, values), ir.Int(0)); ir.Any(extent, func(e ir.Expr) bool { return ir.IsPlace(e) && ir.SymbolOf(e) == nil }) {
				extent = l.temporary("extent", extent)
			}
			shape = append(shape, extent)
		}
		result = l.temporaryArray(callee.unit.Name, callee.resultEntity().typ(), shape)
		call.Args = append(call.Args, rowsAt(result, s.params[0].Type))
	})
	return value{typ: result.typ, shape: result.shape, at: result.at, isPlace: true, inRows: true, pitch: result.pitch}
}

func (p *passer) pass(dummy *entity, v *value) {
	s := dummy.stored()
	if v != nil && s.variable.Binding >= ir.Allocatable && v.whole == nil {
		unsupported("a call that passes `%s` something other than a whole variable", dummy.name)
	}
	if v != nil && (v.shape != nil && !v.inRows || !v.isPlace && (v.shape != nil || ir.IsPointer(s.params[0].Type)) || v.constant && v.shape == nil && ir.IsPointer(s.params[0].Type)) {
		v = p.copied(*v, dummy)
	}
	if v != nil && v.shape != nil && !s.variable.Strided {
		v = p.packed(v, dummy)
	}
	for _, param := range s.params {
		var arg ir.Expr = &ir.Const{Of: param.Type}
		switch d := param.Origin.Dim; {
		case v == nil:
		case param.Origin.Part == ir.Exists:
			if arg = ir.Number(ir.Int32, 1); v.whole != nil && v.whole.exists != nil {
				arg = ir.Cast(ir.Int32, v.whole.exists)
			}
		case param.Origin.Part == ir.Lower:
			arg = v.whole.lower[d]
		case param.Origin.Part == ir.Extent:
			arg = atLeastZero(v.sized()[d])
		case param.Origin.Part == ir.Pitch:
			arg = v.pitch[d]
		case param.Origin.Part == ir.Whole:
			arg = convert(v.scalar(), v.typ, v.typ)
		default:
			arg = rowsAt(*v, param.Type)
		}
		p.values[param] = arg
	}
}

// copied returns a copy of an argument that has no storage, or whose elements are not in rows.
func (p *passer) copied(v value, dummy *entity) *value {
	if v.shape == nil {
		own := scalarValue(v.typ, p.temporary(dummy.name, convert(v.scalar(), v.typ, v.typ)))
		return &own
	}
	own := p.temporaryArray(dummy.name, v.typ, v.sized())
	if p.assignArray(own, v, nil); v.isPlace && !v.constant && (dummy.mayChange() || dummy.has(syntax.Out)) {
		p.afterwards = append(p.afterwards, func() { p.assignArray(v, own, nil) })
	}
	return &own
}

// packed returns an array with no gaps between its rows.
func (p *passer) packed(v *value, dummy *entity) *value {
	var isDense ir.Expr = ir.Truth(true)
	for d, pitch := range v.pitch {
		if !ir.Equal(pitch, v.shape[d]) {
			isDense = ir.Bin(ir.And, isDense, ir.Bin(ir.Eq, pitch, v.shape[d]))
		}
	}
	switch {
	case ir.Equal(isDense, ir.Truth(true)):
	case v.whole == nil || p.config.Redeclares || ir.Any(isDense, mayFault):
		return p.copied(*v, dummy)
	default:
		p.add(&ir.Opaque{Node: p.here, What: "a call for which gfortran may copy `" + v.whole.variable.Name + "`", Unless: isDense})
	}
	return v
}

// rowsAt returns the address of an argument's first element, as a pointer like the one given.
func rowsAt(v value, like ir.Type) ir.Expr {
	rank := 1
	for t, isRow := ir.ElemOf(like).(ir.Array); isRow; t, isRow = t.Elem.(ir.Array) {
		rank++
	}
	var first ir.Expr
	if v.whole != nil && v.shape != nil {
		first = element(v.whole.place, zeros(len(v.shape)))
	} else {
		first = v.at(zeros(len(v.shape)))
	}
	if !ir.IsPlace(first) {
		unsupported("a constant in place of an array")
	}
	// A pointer to whole rows keeps the array's own dimensions.
	rows := first
	for ; rank > 1; rank-- {
		index, ok := rows.(*ir.Index)
		if !ok || !ir.Equal(index.At, ir.Int(0)) || ir.IsPointer(index.Base.Type()) || ir.SymbolOf(index.Base) != nil {
			return &ir.Convert{To: ir.Pointer{Elem: withoutBounds(ir.ElemOf(like))}, X: addressOf(first)}
		}
		rows = index.Base
	}
	return addressOf(rows)
}

func addressOf(place ir.Expr) ir.Expr {
	if index, ok := place.(*ir.Index); ok && ir.Equal(index.At, ir.Int(0)) && ir.IsPointer(index.Base.Type()) {
		return index.Base
	}
	return &ir.Address{Of: place}
}

// withoutBounds returns rows whose lengths do not name the callee's variables. The callee gives them its own.
func withoutBounds(t ir.Type) ir.Type {
	rows, ok := t.(ir.Array)
	if !ok {
		return t
	}
	if _, isConstant := ir.IntValue(rows.Extent); !isConstant {
		rows.Extent = ir.Int(1)
	}
	rows.Elem = withoutBounds(rows.Elem)
	return rows
}
