package c

import (
	"math"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

func (l *lowerer) call(e *cc.PostfixExpression, use purpose) value {
	primary, ok := withoutParentheses(e.PostfixExpression).(*cc.PrimaryExpression)
	if !ok || primary.Case != cc.PrimaryExpressionIdent {
		if ok && primary.Case == cc.PrimaryExpressionGeneric {
			panic(unmodelled("a _Generic selection"))
		}
		return l.callThroughPointer(e, use)
	}
	name := l.spelling(l.index(primary.Token))
	at := l.textOfCall(e)
	callee := l.scope.lookup(name)
	if callee == nil {
		return l.builtin(name, e.ArgumentExpressionList, at)
	}
	require(callee.obstacle)
	sig := callee.typ.signature
	if sig == nil || callee.symbol == nil {
		return l.callThroughPointer(e, use)
	}
	if f, standard := l.intrinsic(name); standard != nil && sameSignature(sig, standard) {
		return l.apply(f, standard, e.ArgumentExpressionList, at)
	}
	step := &ir.Call{Node: l.node(at), Callee: callee.symbol, Args: l.pass(sig, e.ArgumentExpressionList)}
	l.noteCall(l.accessesOfCall(callee, step.Args))
	return l.emitCall(step, sig, at, use)
}

func (l *lowerer) textOfCall(e *cc.PostfixExpression) stretch {
	return stretch{l.indexAt(e.PostfixExpression.Position().Offset), l.closer(l.index(e.Token))}
}

func (l *lowerer) callThroughPointer(e *cc.PostfixExpression, use purpose) value {
	var others operands
	pointer := l.unordered(&others, func() value { return l.functionPointer(e.PostfixExpression) })
	at, sig := l.textOfCall(e), pointer.typ.elem.signature
	var name strings.Builder
	for i := at.first; i < l.index(e.Token); i = l.next(i) {
		name.WriteString(l.spelling(i))
	}
	step := &ir.Call{
		Node: l.node(at), Callee: &ir.Symbol{Name: name.String(), Type: ir.FunctionType, Storage: ir.Static},
		Pointer: pointer.expr, Args: l.converted(sig, l.argumentsAfter(&others, e.ArgumentExpressionList)),
	}
	l.noteUnknown()
	return l.emitCall(step, sig, at, use)
}

// functionPointer lowers what is called, be it spelled f or *f.
func (l *lowerer) functionPointer(e cc.ExpressionNode) value {
	v := l.expression(e, forValue)
	if target, ok := v.expr.(*ir.Index); ok && v.typ.signature != nil {
		return value{expr: target.Base, typ: pointerTo(v.typ), at: v.at}
	}
	if v = l.load(v); !v.typ.isPointer() || v.typ.elem.signature == nil {
		panic(unsupportedOperands)
	}
	return v
}

func (l *lowerer) emitCall(step *ir.Call, sig *signature, at stretch, use purpose) value {
	if !sig.result.isVoid() {
		require(sig.result.copyObstacle())
	}
	result := voidValue(at)
	if use == forValue && !sig.result.isVoid() {
		returned := l.temporary(sig.result, at)
		step.Result, result.expr, result.typ = returned.Symbol, returned, sig.result
	}
	l.emit(step)
	return result
}

func (l *lowerer) arguments(list *cc.ArgumentExpressionList) []value {
	return l.argumentsAfter(&operands{}, list)
}

func (l *lowerer) argumentsAfter(others *operands, list *cc.ArgumentExpressionList) (args []value) {
	for ; list != nil; list = list.ArgumentExpressionList {
		args = append(args, l.unordered(others, func() value { return l.rvalue(list.AssignmentExpression) }))
	}
	return args
}

// pass lowers arguments, converted to the parameters' types or else promoted.
func (l *lowerer) pass(sig *signature, list *cc.ArgumentExpressionList) []ir.Expr {
	return l.converted(sig, l.arguments(list))
}

func (l *lowerer) converted(sig *signature, args []value) []ir.Expr {
	if len(args) < len(sig.params) || len(args) > len(sig.params) && !sig.open {
		panic(unmodelled("a call with the wrong number of arguments"))
	}
	passed := make([]ir.Expr, len(args))
	for i, arg := range args {
		t := arg.typ
		switch {
		case i < len(sig.params):
			t = sig.params[i]
		case t.scalar().IsReal():
			t = scalarType(ir.Float64)
		case t.isIntegral():
			t = scalarType(promoted(t.scalar()))
		}
		passed[i] = l.convert(arg, t).expr
	}
	return passed
}

// intrinsic returns the library function of that name and its standard signature, or a nil
// signature if the IR has no such function or the unit has its own.
func (l *lowerer) intrinsic(name string) (ir.Intrinsic, *signature) {
	if e := l.linked[name]; e != nil && (e.definition != nil || e.symbol.Storage != ir.External) {
		return "", nil
	}
	f, t := ir.Intrinsic(name), ir.Float64
	switch {
	case name == "abs":
		t = ir.Int32
	case name == "labs" || name == "llabs":
		f, t = ir.Abs, ir.Int64
	case f.Arity() == 0 && name != "absf":
		f, t = ir.Intrinsic(strings.TrimSuffix(name, "f")), ir.Float32
	}
	if f.Arity() == 0 {
		return "", nil
	}
	sig := &signature{result: scalarType(t), params: slices.Repeat([]*ctype{scalarType(t)}, f.Arity())}
	if f == "lround" || f == "lrint" {
		sig.result = scalarType(ir.Int64)
	}
	return f, sig
}

func sameSignature(a, b *signature) bool {
	same := func(a, b *ctype) bool { return ir.SameType(a.ir, b.ir) }
	return a.open == b.open && same(a.result, b.result) && slices.EqualFunc(a.params, b.params, same)
}

func (l *lowerer) apply(f ir.Intrinsic, sig *signature, list *cc.ArgumentExpressionList, at stretch) value {
	return scalarValue(&ir.Apply{Node: l.node(at), Func: f, Args: l.pass(sig, list), Result: sig.result.ir}, at)
}

// builtin lowers a call of a function that has no declaration.
func (l *lowerer) builtin(fullName string, list *cc.ArgumentExpressionList, at stretch) value {
	unknown := unmodelled("a call of " + fullName)
	name, ok := strings.CutPrefix(fullName, "__builtin_")
	if !ok {
		panic(unknown)
	}
	if f, sig := l.intrinsic(name); sig != nil {
		return l.apply(f, sig, list, at)
	}
	if f := ir.Intrinsic(strings.TrimRight(name, "l")); f.CountsBits() {
		operand := ir.Uint64
		if string(f) == name {
			operand = ir.Uint32
		}
		return l.apply(f, &signature{result: scalarType(ir.Int32), params: []*ctype{scalarType(operand)}}, list, at)
	}
	special := func(t ir.Scalar, v float64) value {
		return scalarValue(&ir.Const{Node: l.node(at), Of: t, Float: v}, at)
	}
	switch name {
	case "inf", "huge_val":
		return special(ir.Float64, math.Inf(1))
	case "inff", "huge_valf":
		return special(ir.Float32, math.Inf(1))
	case "nan":
		return special(ir.Float64, math.NaN())
	case "nanf":
		return special(ir.Float32, math.NaN())
	case "offsetof":
		return l.offsetOf(at)
	case "prefetch":
		l.arguments(list)
		return voidValue(at)
	case "expect", "expect_with_probability":
		v := l.firstArgument(list)
		return scalarValue(l.convert(v, scalarType(ir.Int64)).expr, at)
	case "assume_aligned":
		v := l.convert(l.firstArgument(list), pointerTo(voidType()))
		v.at = at
		return v
	case "isnan", "isinf_sign", "isfinite":
		return l.classify(name, l.firstArgument(list), at)
	}
	if l.redeclares {
		return l.testInPlainC(name, l.arguments(list), at, unknown)
	}
	panic(unknown)
}

func (l *lowerer) firstArgument(list *cc.ArgumentExpressionList) value {
	if list == nil {
		panic(unsupportedOperands)
	}
	return l.arguments(list)[0]
}

// classify expresses a test for NaN or infinity with comparisons.
func (l *lowerer) classify(test string, v value, at stretch) value {
	t, node := v.typ.scalar(), l.node(at)
	// With finite math the host folds these tests, and what becomes of the comparisons may differ.
	if !t.IsFloat() || l.host.number("__FINITE_MATH_ONLY__", 0) != 0 {
		panic(unmodelled("a call of " + test))
	}
	if !isRepeatable(v.expr) {
		v = l.saved(v)
	}
	infinity := &ir.Const{Node: node, Of: t, Float: math.Inf(1)}
	switch test {
	case "isnan":
		return truthValue(binary(ir.Ne, v.expr, v.expr, node), at)
	case "isfinite":
		magnitude := &ir.Apply{Node: node, Func: ir.FAbs, Args: []ir.Expr{v.expr}, Result: t}
		return truthValue(binary(ir.Lt, magnitude, infinity, node), at)
	}
	equals := func(bound ir.Expr) ir.Expr { return ir.Cast(ir.Int32, binary(ir.Eq, v.expr, bound, node)) }
	return scalarValue(binary(ir.Sub, equals(infinity), equals(unary(ir.Neg, infinity, node)), node), at)
}
