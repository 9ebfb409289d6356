package section

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/algebra"
	"heddle/internal/ir"
)

// Shifts sorts places that have one root by their distances, in iterations of some loops, outermost first.
// It returns the shift of each from the first, or nil for one that is no whole shift of it.
func Shifts(places []ir.Expr, counters []*ir.Symbol) [][]int64 {
	var table atoms
	base := table.offsetOf(places[0])
	shifts := make([][]int64, len(places))
	for i, place := range places {
		rest, shift := table.offsetOf(place).minus(base), make([]int64, len(counters))
		for depth, sym := range counters {
			stride, _ := base.split(table.of(ir.Ref(sym)))
			if len(stride) == 0 || slices.ContainsFunc(counters, func(other *ir.Symbol) bool { return stride.has(table.of(ir.Ref(other))) }) {
				return make([][]int64, len(places))
			}
			if at, found := slices.BinarySearchFunc(rest, stride[0], algebra.Order); found {
				// The nearest multiple.
				shift[depth] = 2 * rest[at].Coef / stride[0].Coef
				shift[depth] = shift[depth]/2 + shift[depth]%2
			}
			rest = rest.minus(stride.scaled(shift[depth]))
		}
		if len(rest) == 0 && !slices.ContainsFunc(table.exprs, func(e ir.Expr) bool {
			return ir.SymbolOf(e) == nil && slices.ContainsFunc(counters, func(sym *ir.Symbol) bool { return ir.Mentions(e, sym) }) && base.has(table.of(e))
		}) {
			shifts[i] = shift
		}
	}
	return shifts
}

// Tidied returns e with each subscript's terms collected, where that saves gain nodes or more.
func Tidied(e ir.Expr, gain int) ir.Expr {
	e = ir.MapOperands(e, func(e ir.Expr) ir.Expr { return Tidied(e, gain) })
	if index, ok := e.(*ir.Index); ok && ir.ScalarOf(index.At.Type()).IsSigned() {
		var table atoms
		if at := table.expr(table.sumOf(index.At), ir.ScalarOf(index.At.Type())); code.Size(at) <= code.Size(index.At)-gain {
			return &ir.Index{Node: index.Node, Base: index.Base, At: at}
		}
	}
	return e
}
