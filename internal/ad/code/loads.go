package code

import "heddle/internal/ir"

// IsHarmless reports whether e can be evaluated where the source would not: it reads only variables of which test holds, and cannot trap.
func IsHarmless(e ir.Expr, test func(*ir.Symbol) bool) bool {
	return ReadsOnly(e, test) && !ir.Any(e, func(e ir.Expr) bool {
		// Among reals, it could raise a flag.
		division, ok := e.(*ir.Binary)
		return ir.DivisionMayTrap(e) || ok && division.Op == ir.Div && !ir.Is[*ir.Const](division.Y)
	})
}

// ReadsOnly reports whether all that e loads is variables of which test holds.
func ReadsOnly(e ir.Expr, test func(*ir.Symbol) bool) bool {
	only := true
	Loads(e, func(place ir.Expr) { only = only && ir.SymbolOf(place) != nil && test(ir.SymbolOf(place)) })
	return only
}

// Loads calls f on each place whose value e needs, those in subscripts included.
func Loads(e ir.Expr, f func(place ir.Expr)) {
	if address, ok := e.(*ir.Address); ok {
		AddressLoads(address.Of, f)
		return
	}
	if ir.IsPlace(e) {
		f(e)
		AddressLoads(e, f)
		return
	}
	for _, operand := range ir.Operands(e) {
		Loads(operand, f)
	}
}

// AddressLoads calls f on each place whose value is needed to find the given one.
func AddressLoads(place ir.Expr, f func(place ir.Expr)) {
	switch e := place.(type) {
	case *ir.Field:
		AddressLoads(e.Base, f)
	case *ir.Index:
		if Loads(e.At, f); ir.IsPointer(e.Base.Type()) {
			Loads(e.Base, f)
		} else {
			AddressLoads(e.Base, f)
		}
	}
}
