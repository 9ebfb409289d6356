package prepare

import (
	"cmp"
	"fmt"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// scalarize turns small arrays of the function's own, such as vectors in space, into a register for each element, and
// unrolls the loops over them. Each element is then stored, worked out again or dropped on its own merits.
func scalarize(fn *ir.Function) (changed bool) {
	const largest = 16 * 8
	short := shortLoops(fn)
	needs, mentions := map[*ir.Symbol][]*ir.For{}, map[*ir.Symbol]int{}
	ir.VisitExprs(fn.Body, func(e ir.Expr) {
		mentions[ir.SymbolOf(e)]++
		if address, ok := e.(*ir.Address); ok {
			root, _ := ir.RootOf(address.Of)
			mentions[root]++
		}
		if root, _ := ir.RootOf(e); root != nil && ir.Is[*ir.Index](e) && ir.ScalarOf(e.Type()) != 0 && code.ReadsOnly(&ir.Address{Of: e}, func(sym *ir.Symbol) bool {
			needs[root] = append(needs[root], short[sym])
			return short[sym] != nil
		}) {
			mentions[root]--
		}
	})
	arrays, unrolled := map[*ir.Symbol]bool{}, map[ir.Stmt]bool{}
	for _, d := range code.All[*ir.Declare](fn.Body) {
		t := d.Symbol.Type
		if ir.Is[ir.Array](t) && ir.ScalarOf(code.Innermost(t)) != 0 && code.SizeOf(t) > 0 && code.SizeOf(t) <= largest && mentions[d.Symbol] == 0 {
			arrays[d.Symbol] = true
			for _, loop := range needs[d.Symbol] {
				unrolled[loop] = true
			}
		}
	}
	if len(arrays) == 0 {
		return false
	}
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		if loop, ok := s.(*ir.For); ok && unrolled[s] {
			return unroll(loop, arrays)
		}
		return code.List(s)
	})
	splitArrays(fn, arrays)
	return true
}

func constantTrips(loop *ir.For) (int64, bool) {
	return ir.IntValue(ir.Bin(ir.Sub, code.Long(loop.Limit), code.Long(loop.Start)))
}

// shortLoops returns, by counter, the loops that are small even when unrolled.
func shortLoops(fn *ir.Function) map[*ir.Symbol]*ir.For {
	const mostTrips, mostAssignments = 4, 40
	short := map[*ir.Symbol]*ir.For{}
	var size func(s ir.Stmt) int64
	size = func(s ir.Stmt) (assignments int64) {
		for _, child := range ir.Children(s) {
			assignments += size(child)
		}
		switch s := s.(type) {
		case *ir.Assign:
			return 1
		case *ir.For:
			if trips, constant := constantTrips(s); constant && trips >= 0 && trips <= mostTrips && trips*assignments <= mostAssignments {
				short[s.Counter] = s
				return trips * assignments
			}
		case *ir.Block, *ir.If, *ir.Declare:
			return assignments
		}
		return mostAssignments + 1
	}
	size(fn.Body)
	return short
}

// unroll gives each iteration variables of its own, but for the arrays that are about to be split.
func unroll(loop *ir.For, arrays map[*ir.Symbol]bool) (stmts []ir.Stmt) {
	trips, _ := constantTrips(loop)
	for trip := range trips {
		body, own := ir.Clone(loop.Body), map[*ir.Symbol]*ir.Symbol{}
		ir.Walk(body, func(s ir.Stmt) bool {
			if sym := ir.Declared(s); sym != nil && !arrays[sym] {
				copied := *sym
				own[sym] = &copied
			}
			return true
		})
		ir.Renaming{Symbol: func(sym *ir.Symbol) *ir.Symbol { return cmp.Or(own[sym], sym) }}.Stmt(body)
		ir.SubstituteIn(body, map[*ir.Symbol]ir.Expr{loop.Counter: code.Plus(loop.Start, trip)})
		code.SimplifyIn(body)
		stmts = append(stmts, body.Stmts...)
	}
	return stmts
}

// splitArrays replaces the elements of arrays whose subscripts are all constant.
func splitArrays(fn *ir.Function, arrays map[*ir.Symbol]bool) {
	elements := map[*ir.Symbol][]*ir.Symbol{}
	ir.RewriteExprs(fn.Body, func(e ir.Expr) ir.Expr {
		array, _ := ir.RootOf(e)
		if !arrays[array] {
			return nil
		}
		var offset int64
		for index, ok := e.(*ir.Index); ok; index, ok = index.Base.(*ir.Index) {
			at, constant := ir.IntValue(code.Simplify(index.At))
			if !constant {
				// It divides by zero, and so is never reached.
				at = 0
			}
			offset += at * code.SizeOf(index.Type())
		}
		name := fmt.Sprint(array.Name, "_", max(offset, 0)/code.SizeOf(e.Type()))
		at := slices.IndexFunc(elements[array], func(sym *ir.Symbol) bool { return sym.Name == name })
		if at < 0 {
			at, elements[array] = len(elements[array]), append(elements[array], ir.NewLocal(name, e.Type()))
			elements[array][at].Span = array.Span
		}
		return &ir.Var{Node: ir.Node{Span: e.Pos()}, Symbol: elements[array][at]}
	})
	code.Replace(fn.Body, func(s ir.Stmt) (stmts []ir.Stmt) {
		d, ok := s.(*ir.Declare)
		if !ok || !arrays[d.Symbol] {
			return code.List(s)
		}
		for _, element := range elements[d.Symbol] {
			stmts = append(stmts, &ir.Declare{Symbol: element})
		}
		return stmts
	})
}
