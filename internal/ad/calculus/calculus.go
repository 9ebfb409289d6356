// Package calculus holds the derivatives of the operators and of the math library.
package calculus

import (
	"math"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// Partial is the derivative of an operation with respect to one operand.
type Partial struct {
	Operand ir.Expr
	// Times multiplies a derivative of the operation's type by it.
	Times func(d ir.Expr) ir.Expr
}

// Partials returns those of e, a real operation whose value is result, that are not always zero.
// Where there is no derivative they give that of one side, or zero.
func Partials(e, result ir.Expr) []Partial {
	same := func(d ir.Expr) ir.Expr { return d }
	switch e := e.(type) {
	case *ir.Unary:
		return []Partial{{e.X, Negated}}
	case *ir.Convert:
		if ir.ScalarOf(e.X.Type()).IsFloat() {
			return []Partial{{e.X, same}}
		}
	case *ir.Select:
		return []Partial{{e.Then, when(e.Cond)}, {e.Else, unless(e.Cond)}}
	case *ir.Binary:
		switch e.Op {
		case ir.Add:
			return []Partial{{e.X, same}, {e.Y, same}}
		case ir.Sub:
			return []Partial{{e.X, same}, {e.Y, Negated}}
		case ir.Mul:
			if ir.Equal(e.X, e.Y) {
				return []Partial{{e.X, by(times(number(e, 2), e.X))}}
			}
			return []Partial{{e.X, by(e.Y)}, {e.Y, by(e.X)}}
		case ir.Div:
			return []Partial{{e.X, under(e.Y)}, {e.Y, func(d ir.Expr) ir.Expr { return Negated(times(result, under(e.Y)(d))) }}}
		}
	case *ir.Apply:
		if len(e.Args) > 1 {
			return ofSeveral(e, result)
		}
		if scale := ofOne(e.Func, e.Args[0], result); scale != nil {
			return []Partial{{e.Args[0], scale}}
		}
	}
	return nil
}

type scaling = func(ir.Expr) ir.Expr

func ofOne(f ir.Intrinsic, x, y ir.Expr) scaling {
	n := func(v float64) ir.Expr { return number(y, v) }
	square := times(x, x)
	gauss := times(n(2/math.SqrtPi), call("exp", Negated(square)))
	digamma := ir.Cast(y.Type(), code.Polygamma.Apply(ir.Float64, ir.Number(ir.Int32, 0), ir.Cast(ir.Float64, x)))
	switch f {
	case ir.Sqrt:
		return func(d ir.Expr) ir.Expr { return when(op(ir.Gt, y, n(0)))(under(times(n(2), y))(d)) }
	case "cbrt":
		return exceptAtZero(y, under(times(times(n(3), y), y)))
	case ir.FAbs:
		// A product, since a branch on a sign is hard to predict.
		return by(call("copysign", n(1), x))
	case "exp":
		return by(y)
	case "exp2":
		return by(times(n(math.Ln2), y))
	case "exp10":
		return by(times(n(math.Ln10), y))
	case "expm1":
		return by(call("exp", x))
	case "log":
		return under(x)
	case "log2":
		return under(times(n(math.Ln2), x))
	case "log10":
		return under(times(n(math.Ln10), x))
	case "log1p":
		return under(op(ir.Add, n(1), x))
	case "sin":
		return by(call("cos", x))
	case "cos":
		return negated(by(call("sin", x)))
	case "tan":
		return by(op(ir.Add, n(1), times(y, y)))
	case "asin":
		return under(call(ir.Sqrt, op(ir.Sub, n(1), square)))
	case "acos":
		return negated(ofOne("asin", x, y))
	case "atan":
		return under(op(ir.Add, n(1), square))
	case "sinh":
		return by(call("cosh", x))
	case "cosh":
		return by(call("sinh", x))
	case "tanh":
		return by(op(ir.Sub, n(1), times(y, y)))
	case "asinh":
		return under(call("hypot", x, n(1)))
	case "acosh":
		return under(call(ir.Sqrt, op(ir.Sub, square, n(1))))
	case "atanh":
		return under(op(ir.Sub, n(1), square))
	case "erf":
		return by(gauss)
	case "erfc":
		return negated(by(gauss))
	case "lgamma":
		return by(digamma)
	case "tgamma":
		return by(times(y, digamma))
	case "j0", "y0":
		return negated(by(call(f[:1]+"1", x)))
	case "j1", "y1":
		return bessel(f[:1]+"n", ir.Number(ir.Int32, 1), x)
	}
	return nil
}

func bessel(f ir.Intrinsic, order, x ir.Expr) scaling {
	at := func(step int64) ir.Expr {
		return &ir.Apply{Func: f, Args: []ir.Expr{code.Plus(order, step), x}, Result: x.Type()}
	}
	return by(times(number(x, 0.5), op(ir.Sub, at(-1), at(1))))
}

func ofSeveral(e *ir.Apply, result ir.Expr) []Partial {
	x, y := e.Args[0], e.Args[1]
	n := func(v float64) ir.Expr { return number(e, v) }
	both := func(first, second scaling) []Partial { return []Partial{{x, first}, {y, second}} }
	switch e.Func {
	case "pow":
		base := func(d ir.Expr) ir.Expr { return unless(op(ir.Le, x, n(0)))(times(times(result, call("log", x)), d)) }
		if c, constant := y.(*ir.Const); constant {
			return constantPower(x, c.Float)
		}
		return both(exceptAtZero(y, by(times(y, call("pow", x, op(ir.Sub, y, n(1)))))), base)
	case "atan2":
		radius := op(ir.Add, times(x, x), times(y, y))
		return both(exceptAtZero(radius, by(op(ir.Div, y, radius))), exceptAtZero(radius, negated(by(op(ir.Div, x, radius)))))
	case "hypot":
		return both(exceptAtZero(result, by(op(ir.Div, x, result))), exceptAtZero(result, by(op(ir.Div, y, result))))
	case "fmod", "remainder":
		return both(by(n(1)), negated(by(call("round", op(ir.Div, op(ir.Sub, x, e), y)))))
	case ir.FMax, ir.FMin:
		// This passes over a NaN, as the function does.
		return both(when(op(ir.Eq, result, x)), unless(op(ir.Eq, result, x)))
	case "fdim":
		return both(when(op(ir.Gt, x, y)), negated(when(op(ir.Gt, x, y))))
	case "copysign":
		return []Partial{{x, by(times(call("copysign", n(1), x), call("copysign", n(1), y)))}}
	case "nextafter":
		return []Partial{{x, by(n(1))}}
	case "ldexp", "scalbn", "scalbln":
		return []Partial{{x, func(d ir.Expr) ir.Expr { return call(e.Func, d, y) }}}
	case "jn", "yn":
		return []Partial{{y, bessel(e.Func, x, y)}}
	case ir.Intrinsic(code.Polygamma):
		return []Partial{{y, by(code.Polygamma.Apply(ir.Float64, code.Plus(x, 1), y))}}
	case ir.FMA:
		return append(both(by(y), by(x)), Partial{e.Args[2], by(n(1))})
	}
	return nil
}

func constantPower(x ir.Expr, exponent float64) []Partial {
	lower := call("pow", x, number(x, exponent-1))
	switch exponent {
	case 0:
		return nil
	case 1:
		lower = number(x, 1)
	case 2:
		lower = x
	case 3:
		lower = times(x, x)
	}
	scale := by(times(number(x, exponent), lower))
	if exponent > 0 && exponent < 1 {
		scale = exceptAtZero(x, scale)
	}
	return []Partial{{x, scale}}
}

// Operands calls f on each place through which a derivative flows into e. Complex arithmetic counts, so that it can be refused.
func Operands(e ir.Expr, f func(place ir.Expr)) {
	switch {
	case !code.IsFloat(e.Type()):
	case ir.IsPlace(e):
		f(e)
	case ir.IsComplex(e) || slices.ContainsFunc(ir.Operands(e), ir.IsComplex):
		for _, operand := range ir.Operands(e) {
			Operands(operand, f)
		}
	default:
		for _, partial := range Partials(e, e) {
			Operands(partial.Operand, f)
		}
	}
}

// Sum returns a + b, either of which may be nil for zero.
func Sum(a, b ir.Expr) ir.Expr {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	if minus, ok := b.(*ir.Unary); ok {
		return op(ir.Sub, a, minus.X)
	}
	first, _ := a.(*ir.Select)
	if second, ok := b.(*ir.Select); ok && first != nil && code.IsZero(first.Else) && code.IsZero(second.Then) && ir.Equal(first.Cond, second.Cond) {
		return &ir.Select{Cond: first.Cond, Then: first.Then, Else: second.Else}
	}
	return op(ir.Add, a, b)
}

// Negated returns -e.
func Negated(e ir.Expr) ir.Expr {
	if minus, ok := e.(*ir.Unary); ok {
		return minus.X
	}
	return &ir.Unary{Op: ir.Neg, X: e}
}

func op(operator ir.Op, x, y ir.Expr) ir.Expr { return &ir.Binary{Op: operator, X: x, Y: y} }

func number(like ir.Expr, v float64) ir.Expr {
	if like.Type() == ir.Float32 {
		v = float64(float32(v))
	}
	return &ir.Const{Of: like.Type(), Float: v}
}

func call(f ir.Intrinsic, args ...ir.Expr) ir.Expr {
	return &ir.Apply{Func: f, Args: args, Result: args[0].Type()}
}

// times keeps a minus sign outermost, where a sum can absorb it.
func times(x, y ir.Expr) ir.Expr {
	if minus, ok := y.(*ir.Unary); ok {
		return Negated(times(x, minus.X))
	}
	switch one := number(y, 1); {
	case ir.Equal(x, one):
		return y
	case ir.Equal(y, one):
		return x
	}
	return op(ir.Mul, x, y)
}

func by(factor ir.Expr) scaling { return func(d ir.Expr) ir.Expr { return times(factor, d) } }

func under(divisor ir.Expr) scaling {
	return func(d ir.Expr) ir.Expr {
		if minus, ok := d.(*ir.Unary); ok {
			return Negated(op(ir.Div, minus.X, divisor))
		}
		return op(ir.Div, d, divisor)
	}
}

func negated(scale scaling) scaling { return func(d ir.Expr) ir.Expr { return Negated(scale(d)) } }

func when(cond ir.Expr) scaling {
	return func(d ir.Expr) ir.Expr { return &ir.Select{Cond: cond, Then: d, Else: number(d, 0)} }
}

func unless(cond ir.Expr) scaling {
	return func(d ir.Expr) ir.Expr { return &ir.Select{Cond: cond, Then: number(d, 0), Else: d} }
}

func exceptAtZero(e ir.Expr, scale scaling) scaling {
	return func(d ir.Expr) ir.Expr { return unless(op(ir.Eq, e, number(e, 0)))(scale(d)) }
}
