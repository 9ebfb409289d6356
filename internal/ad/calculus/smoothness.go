package calculus

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// Risk is how readily an operation, or its derivative, is infinite or not a number.
type Risk uint8

// The risks, in rising order.
const (
	Safe Risk = iota
	// Overflows takes very large operands.
	Overflows
	// Divides takes a zero.
	Divides
	// Restricted has a domain with an edge.
	Restricted
)

// RiskOf returns the risk of e's own operation. definition returns the sole value of a variable, or nil.
func RiskOf(e ir.Expr, definition func(*ir.Symbol) ir.Expr) Risk {
	switch e := e.(type) {
	case *ir.Binary:
		if e.Op == ir.Div && code.IsReal(e) && !ir.Is[*ir.Const](e.Y) && signOf(e.Y, definition, 0) != positive {
			return Divides
		}
	case *ir.Apply:
		switch e.Func {
		case "exp", "exp2", "exp10", "expm1", "sinh", "cosh":
			return Overflows
		case "pow":
			if c, ok := e.Args[1].(*ir.Const); ok && c.Float >= 0 && c.Float == float64(int64(c.Float)) {
				return Safe
			}
			fallthrough
		case ir.Sqrt, "log", "log2", "log10", "log1p", "lgamma", "tgamma", "y0", "y1":
			if signOf(e.Args[0], definition, 0) != positive {
				return Restricted
			}
		case "asin", "acos", "acosh", "atanh", "fmod", "remainder", "yn", ir.Intrinsic(code.Polygamma):
			return Restricted
		}
	}
	return Safe
}

type sign uint8

const (
	anySign sign = iota
	nonNegative
	positive
)

func signOf(e ir.Expr, definition func(*ir.Symbol) ir.Expr, depth int) sign {
	const deepest = 12
	of := func(operand ir.Expr) sign { return signOf(operand, definition, depth+1) }
	if depth > deepest {
		return anySign
	}
	switch e := e.(type) {
	case *ir.Const:
		if e.Float > 0 {
			return positive
		}
	case *ir.Var:
		return of(definition(e.Symbol))
	case *ir.Binary:
		switch {
		case e.Op == ir.Mul && ir.Equal(e.X, e.Y):
			return max(nonNegative, of(e.X))
		case e.Op == ir.Mul:
			return min(of(e.X), of(e.Y))
		case e.Op == ir.Add:
			if x, y := of(e.X), of(e.Y); min(x, y) != anySign {
				return max(x, y)
			}
		}
	case *ir.Apply:
		switch e.Func {
		case "exp", ir.FAbs:
			return nonNegative
		case "cosh":
			return positive
		case ir.Sqrt:
			return of(e.Args[0])
		}
	}
	return anySign
}

// Kink is a place where an operation has no derivative: where Distance is zero, or with Periodic, a whole number.
type Kink struct {
	What     string
	Distance ir.Expr
	Periodic bool
}

// KinkOf returns the kink of e's own operation, if it has one.
func KinkOf(e ir.Expr) (Kink, bool) {
	operands := ir.Operands(e)
	if len(operands) == 0 || !code.IsReal(operands[0]) {
		return Kink{}, false
	}
	x, y := operands[0], operands[len(operands)-1]
	switch e := e.(type) {
	case *ir.Binary:
		return Kink{What: "the derivative is that of the branch taken, and may jump where this comparison changes", Distance: op(ir.Sub, x, y)},
			e.Op.IsComparison() && !ir.Equal(x, y)
	case *ir.Convert:
		return Kink{"a conversion to an integer has the derivative 0, and jumps", x, true}, ir.ScalarOf(e.To).IsInteger()
	case *ir.Apply:
		name := "`" + string(e.Func) + "`"
		switch {
		case e.Func == ir.FAbs:
			return Kink{What: name + " has no derivative at 0, where the zero's sign chooses the side", Distance: x}, true
		case e.Func == ir.Sqrt || e.Func == "cbrt":
			return Kink{What: name + " has no derivative at 0, where 0 is used", Distance: x}, true
		case e.Func == ir.FMax || e.Func == ir.FMin:
			return Kink{What: name + " has no derivative where its arguments are equal, and the first one's is used", Distance: op(ir.Sub, x, y)}, true
		case e.Func == "fdim":
			return Kink{What: name + " has no derivative where its arguments are equal, and 0 is used", Distance: op(ir.Sub, x, y)}, true
		case e.Func == "copysign":
			return Kink{What: name + " has no derivative where an argument is 0", Distance: op(ir.Mul, x, y)}, true
		case e.Func == "fmod":
			return Kink{name + " jumps at whole quotients", op(ir.Div, x, y), true}, true
		case e.Func == "remainder":
			return Kink{name + " jumps between whole quotients", op(ir.Add, op(ir.Div, x, y), number(x, 0.5)), true}, true
		case slices.Contains([]ir.Intrinsic{"floor", "ceil", "trunc"}, e.Func):
			return Kink{name + " has the derivative 0, and jumps", x, true}, true
		case slices.Contains([]ir.Intrinsic{"round", "rint", "nearbyint", "lround", "lrint", "llround", "llrint"}, e.Func):
			return Kink{name + " has the derivative 0, and jumps", op(ir.Add, x, number(x, 0.5)), true}, true
		}
	}
	return Kink{}, false
}

// IsSteep reports whether e's own operation can have an infinite derivative at a finite value.
func IsSteep(e ir.Expr) bool {
	apply, ok := e.(*ir.Apply)
	return ok && (slices.Contains([]ir.Intrinsic{"asin", "acos", "acosh"}, apply.Func) || apply.Func == "pow" && !ir.Is[*ir.Const](apply.Args[1]))
}

// IsClear reports whether e is a square root whose operand plainly stays away from 0.
func IsClear(e ir.Expr) bool {
	return IsRoot(e) && signOf(ir.Operands(e)[0], func(*ir.Symbol) ir.Expr { return nil }, 0) == positive
}

// Picks reports whether e's own operation may ignore an operand, even one that is not a number.
func Picks(e ir.Expr) bool {
	apply, ok := e.(*ir.Apply)
	return ir.Is[*ir.Select](e) || ok && (apply.Func == ir.FMax || apply.Func == ir.FMin)
}

// IsRoot reports whether e is a square root, whose derivative tests its own value.
func IsRoot(e ir.Expr) bool {
	apply, ok := e.(*ir.Apply)
	return ok && apply.Func == ir.Sqrt
}
