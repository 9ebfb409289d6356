package polish

import (
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// keepSumsInRegisters makes a marked inner loop that adds to one element all the time add to a variable instead.
func keepSumsInRegisters(fn *ir.Function) {
	const fewestTrips = 5
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		loop, ok := s.(*ir.For)
		if !ok || loop.Hint != ir.Independent || ir.Find(loop.Body, func(s ir.Stmt) bool {
			assign, ok := s.(*ir.Assign)
			return ir.IsLoop(s) || code.Is[*ir.Call](s) || ok && ir.SymbolOf(assign.Place) == nil && !code.IsReal(assign.Place)
		}) != nil {
			return code.List(s)
		}
		if trips, constant := ir.IntValue(ir.Bin(ir.Sub, loop.Limit, loop.Start)); constant && trips < fewestTrips {
			return code.List(s)
		}
		var before, after []ir.Stmt
		for _, addition := range additionsIn(loop.Body) {
			place := addition.Place
			if !slices.Contains(loop.Body.Stmts, ir.Stmt(addition)) || ir.SymbolOf(place) != nil ||
				ir.Find(loop, func(s ir.Stmt) bool { return ir.Defined(s) != nil && ir.Mentions(place, ir.Defined(s)) }) != nil {
				continue
			}
			sum, bind := code.Bind(code.NameOf(place)+"_gain", code.Zero(place.Type()), ir.Node{})
			ir.RewriteExprs(loop.Body, func(e ir.Expr) ir.Expr {
				if ir.Equal(e, place) {
					return sum
				}
				return nil
			})
			before, after = append(before, bind...), append(after, code.Set(place, calculus.Sum(place, sum)))
		}
		if len(after) == 0 {
			return code.List(s)
		}
		return slices.Concat(before, code.List(loop), ir.When(ir.Bin(ir.Lt, loop.Start, loop.Limit), after...))
	})
}
