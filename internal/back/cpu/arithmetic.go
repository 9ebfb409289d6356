package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// arithmetic fixes how an expression of s is computed. It depends on the statement
// alone, so that every lane, remainder and tile rounds alike.
func (g *generator) arithmetic(e ir.Expr, s *poly.Statement) ir.Expr {
	var reductions []*schedule.Reduction
	for _, step := range schedule.All[*schedule.Spread](g.plan) {
		reductions = append(reductions, step.Reductions...)
	}
	for _, kernel := range schedule.All[*schedule.Kernel](g.plan) {
		reductions = append(reductions, kernel.Reductions...)
	}
	for _, r := range reductions {
		for _, ref := range poly.References([]*poly.Statement{s}, r.Array) {
			// A tile's part of a sum may overflow where the running total does not.
			e = wrapping(e, func(e ir.Expr) bool { return ir.Mentions(e, ref.Slot) })
		}
	}
	if !g.Fuses {
		return e
	}
	// A fused operation takes longer than the addition alone, which shows when each waits for the last.
	chained := slices.Contains(g.chained, s)
	return fused(e, func(addend ir.Expr) bool {
		a := s.AccessAt(addend)
		return !chained || a == nil || !a.Write
	})
}

// fused returns e with each real a*b+c, where allowed holds of c, as one operation.
func fused(e ir.Expr, allowed func(addend ir.Expr) bool) ir.Expr {
	e = ir.MapOperands(e, func(operand ir.Expr) ir.Expr { return fused(operand, allowed) })
	sum, ok := e.(*ir.Binary)
	if !ok || sum.Op != ir.Add && sum.Op != ir.Sub || !ir.ScalarOf(sum.Type()).IsReal() {
		return e
	}
	signed := func(e ir.Expr) ir.Expr {
		if sum.Op == ir.Sub {
			return &ir.Unary{Op: ir.Neg, X: e}
		}
		return e
	}
	if product, ok := sum.Y.(*ir.Binary); ok && product.Op == ir.Mul && allowed(sum.X) {
		return &ir.Apply{Func: ir.FMA, Args: []ir.Expr{signed(product.X), product.Y, sum.X}, Result: sum.Type()}
	}
	if product, ok := sum.X.(*ir.Binary); ok && product.Op == ir.Mul && allowed(sum.Y) {
		return &ir.Apply{Func: ir.FMA, Args: []ir.Expr{product.X, product.Y, signed(sum.Y)}, Result: sum.Type()}
	}
	return e
}

// wrapping returns e with the signed sums and products of which chosen holds done unsigned, so that they cannot overflow.
func wrapping(e ir.Expr, chosen func(ir.Expr) bool) ir.Expr {
	if ir.IsPlace(e) {
		return e
	}
	op, ok := e.(*ir.Binary)
	t := ir.ScalarOf(e.Type())
	if !ok || !t.IsSigned() || op.Op != ir.Add && op.Op != ir.Sub && op.Op != ir.Mul || !chosen(e) {
		return ir.MapOperands(e, func(operand ir.Expr) ir.Expr { return wrapping(operand, chosen) })
	}
	unsigned := ir.IntegerOfSize(t.Size(), false)
	return ir.Cast(t, ir.MapOperands(e, func(operand ir.Expr) ir.Expr {
		operand = wrapping(operand, chosen)
		if cast, ok := operand.(*ir.Convert); ok && cast.X.Type() == unsigned {
			return cast.X
		}
		return ir.Cast(unsigned, operand)
	}))
}
