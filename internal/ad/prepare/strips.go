package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// Strip cuts the entry's loops on some lines into strips. Where independent iterations are recorded a step
// at a time, to bound the tape, a step is then enough of them for threads and vectors.
func Strip(a *memory.Activity, lines []code.Line, freedom Freedom) *memory.Activity {
	// A strip's inner loops run about so often in all, which keeps its tape in the cache.
	const innerTrips, longest = 1 << 15, 1024
	places := section.New(a.Memory, a.Program.Entry, true)
	code.Replace(places.Function.Body, func(s ir.Stmt) []ir.Stmt {
		loop, ok := s.(*ir.For)
		if !ok || !slices.Contains(lines, code.LineOf(s)) || places.Parent[s] != ir.Stmt(places.Function.Body) {
			return code.List(s)
		}
		trips := tripsWithin(loop.Body, loop, places)
		if trips == nil {
			return code.List(s)
		}
		name, t := loop.Counter.Name, loop.Counter.Type
		width, stmts := code.Bind(name+"_width", ir.Bin(ir.Min, code.Plus(ir.Bin(ir.Div, ir.Int(innerTrips), code.Plus(trips, 1)), 1), ir.Int(longest)), loop.Node)
		start, limit := code.Long(loop.Start), code.Long(loop.Limit)
		count, counting := code.Bind(name+"_strips", ir.Bin(ir.Div, ir.Bin(ir.Add, ir.Bin(ir.Sub, limit, start), code.Plus(width, -1)), width), loop.Node)
		outer := code.Each(name+"_strip", count, func(strip ir.Expr) []ir.Stmt {
			first, binding := code.Bind(name+"_first", ir.Cast(t, ir.Bin(ir.Add, start, ir.Bin(ir.Mul, strip, width))), loop.Node)
			end, ending := code.Bind(name+"_end", ir.Cast(t, ir.Bin(ir.Min, ir.Bin(ir.Add, code.Long(first), width), limit)), loop.Node)
			loop.Start, loop.Limit = first, end
			return slices.Concat(binding, ending, code.List(loop))
		})
		outer.Node = loop.Node
		return slices.Concat(stmts, counting, code.List(outer))
	})
	return Simplify(a.Program, freedom)
}

// tripsWithin bounds the iterations of the loops in s during one of top's, or returns nil.
func tripsWithin(s ir.Stmt, top *ir.For, places *section.Map) ir.Expr {
	var trips ir.Expr = ir.Int(0)
	for _, child := range ir.Children(s) {
		inner := tripsWithin(child, top, places)
		if inner == nil {
			return nil
		}
		trips = ir.Bin(ir.Add, trips, inner)
	}
	switch s := s.(type) {
	case *ir.For:
		most := places.MostTrips(ir.Bin(ir.Sub, code.Long(s.Limit), code.Long(s.Start)), s, top)
		if most == nil {
			return nil
		}
		return ir.Bin(ir.Mul, ir.Bin(ir.Max, most, ir.Int(0)), code.Plus(trips, 1))
	case *ir.Loop, *ir.Call:
		return nil
	}
	return trips
}
