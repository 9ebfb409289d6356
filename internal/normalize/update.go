package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// update is an assignment that adds an amount to an integer variable, or moves a pointer by one.
type update struct {
	variable *ir.Symbol
	// amount does not name the variable.
	amount ir.Expr
}

// updateOf recognizes v = v + x, v = x + v, v = v - x and p = &p[x], and the
// integer forms computed in a wider type where that is the same as wrapping.
// The amount for an integer has the variable's type.
func updateOf(unit *ir.Unit, s ir.Stmt) (update, bool) {
	sym, value := analysis.Definition(s)
	if sym == nil || !ir.Is[*ir.Assign](s) {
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
	t := ir.ScalarOf(e.Type())
	if v, ok := ir.IntValue(e); ok && (t.IsUnsigned() || t.Wrap(-v) == -v) {
		return ir.Number(t, -v)
	}
	return &ir.Unary{Node: ir.Node{Span: e.Pos()}, Op: ir.Neg, X: e}
}

// toInt64 converts the result of [addend] to Int64, ahead of a negation that might overflow.
func toInt64(unit *ir.Unit, e ir.Expr) ir.Expr {
	if minus, ok := e.(*ir.Unary); ok && minus.Op == ir.Neg && !analysis.Wraps(unit, ir.ScalarOf(e.Type())) {
		return negated(ir.Cast(ir.Int64, minus.X))
	}
	return ir.Cast(ir.Int64, e)
}

// advance returns the variable's value after the given number of updates, an Int64, when it starts at from.
func (u update) advance(unit *ir.Unit, from, times ir.Expr) ir.Expr {
	t := ir.ScalarOf(u.variable.Type)
	switch {
	case ir.IsPointer(u.variable.Type):
		return &ir.Address{Of: ir.At(from, ir.Bin(ir.Mul, times, toInt64(unit, u.amount)))}
	case !analysis.Wraps(unit, t):
		return ir.Cast(t, addMultiple(ir.Cast(ir.Int64, from), times, toInt64(unit, u.amount)))
	}
	// Wrapping commutes with sums and products, in any type that is no narrower and wraps too.
	work, amount := t, ir.Cast(t, u.amount)
	if t.Size() < ir.Int32.Size() {
		work = ir.Uint32
	}
	if v, ok := ir.IntValue(amount); ok {
		amount = ir.Int(asSigned(t, v))
	}
	return ir.Cast(t, addMultiple(ir.Cast(work, from), ir.Cast(work, times), ir.Cast(work, amount)))
}

// addMultiple returns from + times * amount, as a difference if the amount is a constant that counts down.
func addMultiple(from, times, amount ir.Expr) ir.Expr {
	if v, ok := ir.IntValue(amount); ok && asSigned(ir.ScalarOf(amount.Type()), v) < 0 {
		return ir.Bin(ir.Sub, from, ir.Bin(ir.Mul, times, negated(amount)))
	}
	return ir.Bin(ir.Add, from, ir.Bin(ir.Mul, times, amount))
}

func asSigned(t ir.Scalar, v int64) int64 { return ir.IntegerOfSize(t.Size(), true).Wrap(v) }

// repeated returns the update that has the effect of making u the given number of times.
func (u update) repeated(unit *ir.Unit, times ir.Expr) update {
	if t := ir.ScalarOf(u.variable.Type); t != 0 && analysis.Wraps(unit, t) {
		return update{u.variable, u.advance(unit, ir.Number(t, 0), times)}
	}
	return update{u.variable, ir.Bin(ir.Mul, times, toInt64(unit, u.amount))}
}
