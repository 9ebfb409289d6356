package golang

import (
	"go/ast"
	"go/token"
	"go/types"

	"heddle/internal/ir"
)

func operatorOf(op token.Token) ir.Op {
	return map[token.Token]ir.Op{
		token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem,
		token.AND: ir.BitAnd, token.AND_NOT: ir.BitAnd, token.OR: ir.BitOr, token.XOR: ir.BitXor, token.SHL: ir.Shl, token.SHR: ir.Shr,
		token.EQL: ir.Eq, token.NEQ: ir.Ne, token.LSS: ir.Lt, token.LEQ: ir.Le, token.GTR: ir.Gt, token.GEQ: ir.Ge, token.LAND: ir.And, token.LOR: ir.Or,
	}[op]
}

// widened returns an integer in a type that C does not promote. Unsigned arithmetic wraps, as all of Go's does.
func widened(x ir.Expr, signed bool) ir.Expr {
	to := ir.IntegerOfSize(max(ir.ScalarOf(x.Type()).Size(), 4), signed)
	if cast, ok := x.(*ir.Convert); ok && cast.X.Type() == to && ir.ScalarOf(cast.To).Size() == to.Size() {
		return cast.X
	}
	return ir.Cast(to, x)
}

func wrapping(op ir.Op, x, y ir.Expr) ir.Expr {
	return ir.Cast(x.Type(), ir.Bin(op, widened(x, false), widened(y, false)))
}

func complement(x ir.Expr) ir.Expr {
	return ir.Cast(x.Type(), &ir.Unary{Op: ir.BitNot, X: widened(x, false)})
}

func (f *function) unary(e *ast.UnaryExpr) ir.Expr {
	x := f.expr(e.X)
	f.spend(1)
	switch e.Op {
	case token.AND:
		return f.addressOf(x, e.Pos())
	case token.NOT:
		return ir.Negate(asCondition(x))
	case token.XOR:
		return complement(x)
	case token.SUB:
		return f.negated(x)
	default:
		return x
	}
}

func (f *function) negated(x ir.Expr) ir.Expr {
	switch t := ir.ScalarOf(x.Type()); {
	case t == 0:
		return f.build(x.Type(), f.negated(member(x, realPart)), f.negated(member(x, imaginaryPart)))
	case t.IsInteger():
		return wrapping(ir.Sub, ir.Number(t, 0), x)
	}
	return &ir.Unary{Op: ir.Neg, X: x}
}

// binary applies an operator whose left operand has Go's type t.
func (f *function) binary(symbol token.Token, x, y ir.Expr, t types.Type, at token.Pos) ir.Expr {
	op, scalar := operatorOf(symbol), ir.ScalarOf(x.Type())
	f.spend(1)
	switch {
	case op == ir.Eq:
		return f.equal(x, y, t, at)
	case op == ir.Ne:
		return ir.Negate(f.equal(x, y, t, at))
	case op.IsComparison() || scalar.IsReal():
		return ir.Bin(op, x, y)
	case scalar == 0:
		return f.complexArithmetic(op, x, y)
	case op == ir.Shl || op == ir.Shr:
		return f.shift(op, x, y)
	case op == ir.Div || op == ir.Rem:
		return f.divide(op, x, y)
	case symbol == token.AND_NOT:
		y = complement(y)
	}
	return wrapping(op, x, y)
}

func (f *function) equal(x, y ir.Expr, t types.Type, at token.Pos) ir.Expr {
	const mostCompared = 256
	if x.Type() == ir.Bool || y.Type() == ir.Bool {
		return ir.Bin(ir.Eq, asCondition(x), asCondition(y))
	} else if ir.ScalarOf(x.Type()) != 0 {
		return ir.Bin(ir.Eq, x, y)
	}
	if size, _, _ := ir.Layout(x.Type()); size > mostCompared || holdsAddress(x.Type()) {
		f.bail(at, "compares values of type %s", f.nameOf(t))
	}
	parts := []ir.Expr{ir.Truth(true)}
	switch u := f.concrete(t.Underlying()).(type) {
	case *types.Array:
		for i := range u.Len() {
			parts = append(parts, f.equal(ir.At(member(x, first), ir.Int(i)), ir.At(member(y, first), ir.Int(i)), u.Elem(), at))
		}
	case *types.Struct:
		for i := range u.NumFields() {
			if u.Field(i).Name() != "_" {
				parts = append(parts, f.equal(member(x, i), member(y, i), u.Field(i).Type(), at))
			}
		}
	default:
		for _, part := range []int{realPart, imaginaryPart} {
			parts = append(parts, ir.Bin(ir.Eq, member(x, part), member(y, part)))
		}
	}
	return ir.Fold(ir.And, parts...)
}

// A count may be as large as it likes, and panics if it is negative.
func (f *function) shift(op ir.Op, x, count ir.Expr) ir.Expr {
	t, isArithmetic := x.Type(), op == ir.Shr && ir.ScalarOf(x.Type()).IsSigned()
	if count = f.named(count); ir.ScalarOf(count.Type()).IsSigned() {
		f.panicIf(ir.Bin(ir.Lt, count, ir.Number(ir.ScalarOf(count.Type()), 0)))
	}
	x, count = widened(x, isArithmetic), widened(count, false)
	last := ir.Number(ir.ScalarOf(count.Type()), 8*ir.ScalarOf(x.Type()).Size()-1)
	fits := ir.Bin(ir.Le, count, last)
	if isArithmetic {
		return ir.Cast(t, ir.Bin(op, x, choose(fits, count, last)))
	}
	return ir.Cast(t, choose(fits, ir.Bin(op, x, count), ir.Number(ir.ScalarOf(x.Type()), 0)))
}

func choose(cond, then, otherwise ir.Expr) ir.Expr {
	if holds, known := ir.IntValue(cond); known && holds != 0 {
		return then
	} else if known {
		return otherwise
	}
	return &ir.Select{Cond: cond, Then: then, Else: otherwise}
}

// A divisor of 0 panics. The least integer divided by -1 is itself, where C leaves that undefined.
func (f *function) divide(op ir.Op, x, y ir.Expr) ir.Expr {
	t := ir.ScalarOf(x.Type())
	f.spend(4)
	y = f.named(y)
	f.panicIf(ir.Bin(ir.Eq, y, ir.Number(t, 0)))
	overflows := ir.Bin(ir.And, ir.Truth(t.IsSigned()), ir.Bin(ir.Eq, y, ir.Number(t, -1)))
	var wrapped ir.Expr = ir.Number(t, 0)
	if op == ir.Div && !ir.Equal(overflows, ir.Truth(false)) {
		x = f.named(x)
		wrapped = f.negated(x)
	}
	return choose(overflows, wrapped, ir.Cast(t, ir.Bin(op, widened(x, t.IsSigned()), widened(y, t.IsSigned()))))
}

// Go multiplies and divides complex numbers of either size in float64.
func (f *function) complexArithmetic(op ir.Op, x, y ir.Expr) ir.Expr {
	a, b, c, d := member(x, realPart), member(x, imaginaryPart), member(y, realPart), member(y, imaginaryPart)
	if op == ir.Add || op == ir.Sub {
		return f.build(x.Type(), ir.Bin(op, a, c), ir.Bin(op, b, d))
	}
	part := a.Type()
	a, b, c, d = ir.Cast(ir.Float64, a), ir.Cast(ir.Float64, b), ir.Cast(ir.Float64, c), ir.Cast(ir.Float64, d)
	f.spend(5)
	re, im := ir.Bin(ir.Sub, ir.Bin(ir.Mul, a, c), ir.Bin(ir.Mul, b, d)), ir.Bin(ir.Add, ir.Bin(ir.Mul, a, d), ir.Bin(ir.Mul, b, c))
	if op == ir.Div {
		im = f.local("im", ir.Float64, nil)
		re = f.support("complex_quotient", ir.Float64, a, b, c, d, &ir.Address{Of: im})
	}
	return f.build(x.Type(), ir.Cast(part, re), ir.Cast(part, im))
}

func (f *function) convert(e *ast.CallExpr) ir.Expr {
	to, x := f.typeAt(e), f.expr(e.Args[0])
	scalar, from := ir.ScalarOf(to), ir.ScalarOf(x.Type())
	switch {
	case ir.SameType(to, x.Type()) || from == ir.Bool:
		return x
	case scalar.IsInteger() && from.IsReal():
		return ir.Cast(to, f.support("to_integer", ir.Int64, ir.Cast(ir.Float64, x), ir.Int(8*scalar.Size()), ir.Truth(scalar.IsSigned())))
	case scalar != 0 && from != 0:
		return ir.Cast(to, x)
	case infoOf(f.goType(e))&types.IsComplex != 0 && from == 0:
		part := membersOf(to)[realPart].Type
		return f.build(to, ir.Cast(part, member(x, realPart)), ir.Cast(part, member(x, imaginaryPart)))
	}
	f.bail(e.Pos(), "converts %s to %s", f.nameOf(f.goType(e.Args[0])), f.nameOf(f.goType(e)))
	return nil
}
