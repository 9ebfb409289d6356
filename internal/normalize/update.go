package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// update is an assignment that adds an amount to an integer variable, or moves a pointer by one.
type update struct {
	variable *ir.Symbol
	// amount does not name the variable. For an integer it has the variable's type.
	amount ir.Expr
}

// updateOf recognizes v = v + x, v = x + v, v = v - x and p = &p[x], and the
// integer forms computed in a wider type where that is the same as wrapping.
func updateOf(unit *ir.Unit, s ir.Stmt) (update, bool) {
	sym, value := analysis.Definition(s)
	if sym == nil || !is[*ir.Assign](s) {
		return update{}, false
	}
	var amount ir.Expr
	if t := ir.ScalarOf(sym.Type); t.IsInteger() {
		if convert, ok := value.(*ir.Convert); ok && analysis.Wraps(unit, t) {
			value = convert.X
		}
		if amount = addend(value, sym); amount != nil {
			amount = ir.Cast(t, amount)
		}
	} else if address, ok := value.(*ir.Address); ok && ir.IsPointer(sym.Type) {
		if index, ok := address.Of.(*ir.Index); ok && ir.SymbolOf(index.Base) == sym {
			amount = index.At
		}
	}
	return update{sym, amount}, amount != nil && !ir.Mentions(amount, sym)
}

// addend returns what sum adds to sym, or nil if it is no such sum.
func addend(sum ir.Expr, sym *ir.Symbol) ir.Expr {
	e, ok := sum.(*ir.Binary)
	switch {
	case !ok:
		return nil
	case e.Op == ir.Add && isWidened(e.X, sym):
		return e.Y
	case e.Op == ir.Add && isWidened(e.Y, sym):
		return e.X
	case e.Op == ir.Sub && isWidened(e.X, sym):
		return negated(e.Y)
	}
	return nil
}

// isWidened reports whether e is the integer variable sym, perhaps converted
// to an integer type that is no narrower.
func isWidened(e ir.Expr, sym *ir.Symbol) bool {
	convert, ok := e.(*ir.Convert)
	if !ok {
		return ir.SymbolOf(e) == sym
	}
	from, to := ir.ScalarOf(sym.Type), ir.ScalarOf(convert.To)
	if !to.IsInteger() || to.Size() < from.Size() {
		return false
	}
	// A promotion on the way changes nothing.
	if inner, ok := convert.X.(*ir.Convert); ok && inner.To == ir.Int32 && from.Size() < ir.Int32.Size() {
		return ir.SymbolOf(inner.X) == sym
	}
	return ir.SymbolOf(convert.X) == sym
}

func negated(e ir.Expr) ir.Expr {
	if v, ok := ir.IntValue(e); ok {
		return ir.Number(ir.ScalarOf(e.Type()), -v)
	}
	return &ir.Unary{Node: ir.Node{Span: e.Pos()}, Op: ir.Neg, X: e}
}
