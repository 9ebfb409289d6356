package code

import "heddle/internal/ir"

// Simplify folds addresses, conversions and integer constants. It leaves floating-point arithmetic as it is.
func Simplify(e ir.Expr) ir.Expr { return simplified(ir.MapOperands(e, Simplify)) }

// Substitute is [ir.Substitute], simplified.
func Substitute(e ir.Expr, values map[*ir.Symbol]ir.Expr) ir.Expr {
	return Simplify(ir.Substitute(e, values))
}

// SimplifyIn simplifies the expressions in s, and removes the branches that are then never taken. s must have no labels.
func SimplifyIn(s ir.Stmt) {
	ir.RewriteExprs(s, Simplify)
	Replace(s, func(s ir.Stmt) []ir.Stmt {
		if choice, ok := s.(*ir.If); ok {
			if holds, decided := ir.IntValue(choice.Cond); decided && holds != 0 {
				return choice.Then.Stmts
			} else if decided {
				return choice.Else.Stmts
			}
		}
		return List(s)
	})
}

func simplified(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Index:
		return simplifiedIndex(e)
	case *ir.Address:
		if index, ok := e.Of.(*ir.Index); ok && IsZero(index.At) && ir.IsPointer(index.Base.Type()) {
			return index.Base
		}
	case *ir.Convert:
		return simplifiedConversion(e)
	case *ir.Unary:
		if v, constant := ir.IntValue(e.X); constant && e.Op == ir.Neg {
			return ir.Number(ir.ScalarOf(e.Type()), -v)
		} else if e.Op == ir.Not && (constant || ir.Is[*ir.Unary](e.X)) {
			return ir.Negate(e.X)
		}
	case *ir.Select:
		if holds, decided := ir.IntValue(e.Cond); decided && holds != 0 {
			return e.Then
		} else if decided {
			return e.Else
		}
	case *ir.Binary:
		return simplifiedBinary(e)
	}
	return e
}

func simplifiedIndex(e *ir.Index) ir.Expr {
	address, ok := e.Base.(*ir.Address)
	if !ok {
		return e
	}
	if IsZero(e.At) {
		return address.Of
	}
	first, ok := address.Of.(*ir.Index)
	if !ok {
		return e
	}
	x, y := first.At, e.At
	switch {
	case IsZero(x):
		x = Zero(y.Type())
	case x.Type() != y.Type() || x.Type() == ir.Uint32:
		x, y = Long(x), Long(y)
	}
	return &ir.Index{Node: e.Node, Base: first.Base, At: simplified(&ir.Binary{Op: ir.Add, X: x, Y: y})}
}

func simplifiedConversion(e *ir.Convert) ir.Expr {
	if !ir.IsPointer(e.To) {
		if _, constant := ir.IntValue(e.X); constant || ir.SameType(e.To, e.X.Type()) {
			return ir.Cast(e.To, e.X)
		}
		return e
	}
	switch x := ir.Uncast(e.X); {
	case IsZero(x):
		return Zero(e.To)
	case ir.SameType(e.To, x.Type()) && SizeOf(ir.ElemOf(e.To)) == SizeOf(ir.ElemOf(x.Type())):
		return x
	case x != e.X:
		return &ir.Convert{Node: e.Node, To: e.To, X: x}
	}
	return e
}

func simplifiedBinary(e *ir.Binary) ir.Expr {
	if address, ok := ir.Uncast(e.X).(*ir.Address); ok && IsZero(e.Y) && (e.Op == ir.Eq || e.Op == ir.Ne) {
		if variable, _ := ir.RootOf(address.Of); variable != nil {
			return ir.Truth(e.Op == ir.Ne)
		}
	}
	_, xConstant := ir.IntValue(e.X)
	amount, yConstant := ir.IntValue(e.Y)
	switch small := yConstant && amount == ir.Int16.Wrap(amount); {
	case small && e.Op == ir.Add:
		return Plus(e.X, amount)
	case small && e.Op == ir.Sub:
		return Plus(e.X, -amount)
	case yConstant && (e.Op == ir.And && amount == 0 || e.Op == ir.Or && amount != 0):
		return e.Y
	case xConstant || yConstant:
		if folded := ir.Bin(e.Op, e.X, e.Y); !ir.Equal(folded, e) {
			return folded
		}
	}
	return e
}

// Relocate replaces variables by other places. An array may also be replaced by a pointer to its first element.
func Relocate(s ir.Stmt, places map[*ir.Symbol]ir.Expr) {
	ir.RewriteExprs(s, func(e ir.Expr) ir.Expr {
		if address, ok := e.(*ir.Address); ok && ir.Is[ir.Array](address.Of.Type()) {
			if place := places[ir.SymbolOf(address.Of)]; place != nil && ir.IsPointer(place.Type()) {
				return PointerTo(address.Of.Type(), place)
			}
		}
		return places[ir.SymbolOf(e)]
	})
}
