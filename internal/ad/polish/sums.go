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
			return ir.IsLoop(s) || ir.Is[*ir.Call](s) || ok && ir.SymbolOf(assign.Place) == nil && !code.IsReal(assign.Place)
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

// sumByRows gives each row of a marked nest its own share of the sums that span the nest, so that the rows can run side by
// side. Only the reverse sweep has marks. A single loop is cut into rows if it repeats, as in a time step.
func sumByRows(s ir.Stmt, repeats bool) {
	const rowLength = 256
	top, ok := s.(*ir.For)
	if !ok || top.Hint != ir.Independent {
		for _, child := range ir.Children(s) {
			sumByRows(child, repeats || ir.Is[*ir.Loop](s))
		}
		return
	}
	rows := slices.DeleteFunc(code.All[*ir.For](top.Body), func(inner *ir.For) bool { return ir.Is[*ir.Const](inner.Limit) })
	summed := ir.Stmt(top.Body)
	if len(rows) > 0 {
		summed = rows[0].Body
	}
	sums := slices.DeleteFunc(ir.FreeVariables(top), func(sym *ir.Symbol) bool {
		return !code.IsFloat(sym.Type) || !code.Mentioned(summed)[sym] || !isOnlySummed(sym, top)
	})
	if len(sums) == 0 || len(rows) == 0 && (!repeats || ir.Is[*ir.Const](top.Limit) || len(additionsIn(top.Body)) == 0) {
		return
	}
	if len(rows) == 0 {
		row, t := *top, top.Counter.Type
		first := ir.NewLocal(top.Counter.Name+"_first", ir.Int64)
		*top = *ir.Count(first, code.Long(row.Start), code.Long(row.Limit), ir.Int(rowLength), &row)
		row.Start, row.Limit = ir.Cast(t, ir.Ref(first)), ir.Cast(t, ir.Bin(ir.Min, code.Plus(ir.Ref(first), rowLength), top.Limit))
	}
	for _, sum := range sums {
		share, binding := code.Bind(sum.Name+"_gain", code.Zero(sum.Type), ir.Node{})
		ir.SubstituteIn(top.Body, map[*ir.Symbol]ir.Expr{sum: share})
		top.Body.Stmts = slices.Concat(binding, top.Body.Stmts, code.List(code.Set(ir.Ref(sum), calculus.Sum(ir.Ref(sum), share))))
	}
}

// isOnlySummed reports whether s adds to a variable, and does nothing else with it.
func isOnlySummed(sym *ir.Symbol, s ir.Stmt) bool {
	mentions, additions := usesIn(s)[sym], 0
	for _, assign := range code.All[*ir.Assign](s) {
		if ir.SymbolOf(assign.Place) == sym && code.Update(assign) != nil {
			additions++
		}
	}
	return additions > 0 && mentions == 2*additions
}
