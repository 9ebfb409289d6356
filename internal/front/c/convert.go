package c

import (
	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// promote applies the integer promotions to an arithmetic value, which may have to be an integer.
func promote(v value, integral bool) ir.Expr {
	if v.typ.scalar() == 0 || integral && !v.typ.isIntegral() {
		panic(unsupportedOperands)
	}
	return convertScalar(promoted(v.typ.scalar()), v.expr)
}

// convert converts a loaded value as assignment does.
func (l *lowerer) convert(v value, to *ctype) value {
	require(to.copyObstacle())
	result := value{expr: v.expr, typ: to.unqualified(), at: v.at}
	switch {
	case to.record != nil && to.record == v.typ.record:
	case !to.isSimple() || !v.typ.isSimple():
		panic(unsupportedOperands)
	case to.scalar() == ir.Bool:
		result.expr = l.truth(v)
	case to.scalar() != 0:
		result.expr = convertScalar(to.scalar(), v.expr)
	case isZero(v.expr):
		result.expr = zero(result.typ.ir, l.node(v.at))
	case !ir.SameType(to.ir, v.expr.Type()):
		result.expr = convertPointer(result.typ.ir, v.expr)
	}
	return result
}

// convertPointer returns x as a pointer type, without any detour through another such as void *.
func convertPointer(to ir.Type, x ir.Expr) ir.Expr {
	if detour, ok := x.(*ir.Convert); ok && ir.IsPointer(detour.To) && ir.IsPointer(detour.X.Type()) {
		x = detour.X
	}
	if identicalPointers(to, x.Type()) {
		return x
	}
	return ir.Cast(to, x)
}

func (l *lowerer) cast(e *cc.CastExpression) value {
	open := l.index(e.Token)
	parentheses := stretch{open, l.closer(open)}
	to := l.typeName(e.TypeName, parentheses)
	if to.isVoid() {
		return voidValue(parentheses.through(l.discard(e.CastExpression)))
	}
	if to.lostExtent {
		panic(unmodelled("a cast to an array type whose size may change"))
	}
	v := l.convert(l.castOperand(e.CastExpression, to), to)
	v.at.first = open
	// Assignment may ignore extents and const, but what is done with a cast's result depends on them.
	if to.isPointer() {
		v.expr = convertPointer(v.typ.ir, v.expr)
	}
	return v
}

// castOperand is rvalue, but also reads the long double constants with which float.h spells its doubles.
func (l *lowerer) castOperand(e cc.ExpressionNode, to *ctype) value {
	if primary, ok := e.(*cc.PrimaryExpression); ok && primary.Case == cc.PrimaryExpressionInt && to.scalar() == ir.Float64 {
		at := l.index(primary.Token)
		if c := longDoubleAsDouble(l.spelling(at), l.host.number("__LDBL_MANT_DIG__", 64)); c != nil {
			return l.literal(c, at, "")
		}
	}
	return l.rvalue(e)
}

func identicalPointers(one, other ir.Type) bool {
	a, _ := one.(ir.Pointer)
	b, ok := other.(ir.Pointer)
	return ok && a.Const == b.Const && a.Elem == b.Elem
}

// truth returns the Bool that says whether a loaded value is not zero.
func (l *lowerer) truth(v value) ir.Expr {
	if !v.typ.isSimple() {
		panic(unsupportedOperands)
	}
	if v.typ.scalar() == ir.Bool {
		return v.expr
	}
	if truth := truthIn(v.expr); truth != nil {
		return truth
	}
	at := l.node(v.at)
	return binary(ir.Ne, v.expr, zero(v.typ.ir, at), at)
}

// falsehood is the opposite of truth.
func (l *lowerer) falsehood(v value, at stretch) ir.Expr {
	switch truth := l.truth(v).(type) {
	case *ir.Const:
		return integer(ir.Bool, 1-truth.Int, l.node(at))
	case *ir.Binary:
		if truth.Op == ir.Eq || truth.Op == ir.Ne {
			return binary(truth.Op.Negated(), truth.X, truth.Y, l.node(at))
		}
		return &ir.Unary{Node: l.node(at), Op: ir.Not, X: truth}
	default:
		return &ir.Unary{Node: l.node(at), Op: ir.Not, X: truth}
	}
}

// truthValue returns a Bool as the int that C makes of it.
func truthValue(truth ir.Expr, at stretch) value { return scalarValue(ir.Cast(ir.Int32, truth), at) }
