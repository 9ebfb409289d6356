package calculus

import (
	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// IsCall reports whether e's own operation costs as much as a call of the math library.
func IsCall(e ir.Expr) bool {
	apply, ok := e.(*ir.Apply)
	return ok && !apply.Func.IsInstruction()
}

// Cost estimates the time that e takes, in simple operations.
func Cost(e ir.Expr) (cost float64) {
	const division, library = 4, 20
	ir.Visit(e, func(e ir.Expr) {
		binary, _ := e.(*ir.Binary)
		apply, _ := e.(*ir.Apply)
		switch {
		case binary != nil && (binary.Op == ir.Div || binary.Op == ir.Rem) && !ir.Is[*ir.Const](binary.Y), apply != nil && apply.Func == ir.Sqrt:
			cost += division
		case IsCall(e):
			cost += library
		case binary != nil && binary.Type() == ir.Int64:
			// It is mostly a subscript's, which compilers keep up to date with one addition.
		case binary != nil && !code.IsReal(binary.X):
			cost += 0.1
		case binary != nil, apply != nil, ir.Is[*ir.Index](e):
			cost += 0.5
		}
	})
	return cost
}
