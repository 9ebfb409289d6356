package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// longestStride bounds the steps for which a distance is rounded up by adding to it.
const longestStride = 1 << 12

// numbered is a loop whose iterations have numbers, as Int64 expressions.
type numbered struct {
	// iteration counts from 0 inside the body, and trips is their number once the loop is over.
	iteration, trips ir.Expr
	// before and after go around the loop.
	before, after []ir.Stmt
}

// numberIterations numbers the iterations of a loop that ends only by its
// test, or reports that it cannot and leaves it unchanged.
func numberIterations(unit *ir.Unit, loop *ir.For, invariant invariance) (numbered, bool) {
	stride, constant := loop.Stride()
	fixedLimit := invariant.holds(loop.Limit)
	if !constant || !advancesEvenly(unit, loop, stride, fixedLimit) {
		return numbered{}, false
	}
	var n numbered
	if !invariant.holds(loop.Start) {
		first := ir.Let(loop.Counter.Name+"_first", loop.Start)
		unit.Symbols = append(unit.Symbols, first.Symbol)
		n.before, loop.Start = append(n.before, first), ir.Ref(first.Symbol)
	}
	n.iteration = distance(loop.Start, ir.Ref(loop.Counter), stride)
	if fixedLimit {
		n.trips = tripCount(loop, stride)
	} else {
		// Only the counter's last value says how far the loop went.
		n.trips = n.iteration
		if loop.Scoped {
			n.before, loop.Scoped = append(n.before, &ir.Declare{Symbol: loop.Counter}), false
		}
	}
	if stride != 1 && stride != -1 {
		n.countByOnes(unit, loop, stride)
	}
	return n, true
}

// advancesEvenly reports whether, in every run of the loop that ends, the
// counter moves towards the limit without wrapping, and compares as its value says.
func advancesEvenly(unit *ir.Unit, loop *ir.For, stride int64, fixedLimit bool) bool {
	counter, limit := ir.ScalarOf(loop.Counter.Type), ir.ScalarOf(loop.Limit.Type())
	wraps, byOnes := analysis.Wraps(unit, counter), stride == 1 || stride == -1
	upFromSmall := stride > 0 && isSmall(loop.Start)
	if !keepsOrder(counter, limit) && (wraps || !upFromSmall) || stride > longestStride || stride < -longestStride {
		return false
	}
	switch {
	case loop.Test == ir.Ne:
		lower := loop.Start
		if stride < 0 {
			lower = loop.Limit
		}
		touchesZero := counter.IsUnsigned() && ir.Equal(lower, ir.Number(counter, 0))
		return byOnes && (!wraps || fixedLimit && touchesZero && limit == counter)
	case (loop.Test == ir.Lt || loop.Test == ir.Le) != (stride > 0):
		return false
	case !fixedLimit:
		return byOnes && (!wraps || limit == counter && (loop.Test == ir.Lt || loop.Test == ir.Gt))
	}
	// A counter that wraps by ones passes the test for ever, and no run is long enough to wrap 64 bits.
	return !wraps || byOnes || upFromSmall && counter.Size() == ir.Int64.Size()
}

// keepsOrder reports whether every value of a counter's type is the same in the type in which it is compared.
func keepsOrder(counter, compared ir.Scalar) bool {
	return compared == counter || compared.Size() > counter.Size() && (compared.IsSigned() || counter.IsUnsigned())
}

// distance returns how far it is from one value to another in the direction of stride.
func distance(from, to ir.Expr, stride int64) ir.Expr {
	if stride < 0 {
		from, to = to, from
	}
	if from.Type() == ir.Uint64 {
		return ir.Cast(ir.Int64, ir.Bin(ir.Sub, to, from))
	}
	return ir.Bin(ir.Sub, ir.Cast(ir.Int64, to), ir.Cast(ir.Int64, from))
}

// tripCount returns the number of iterations of a loop with an invariant start and limit.
func tripCount(loop *ir.For, stride int64) ir.Expr {
	t := ir.ScalarOf(loop.Limit.Type())
	start, end := ir.Cast(t, loop.Start), loop.Limit
	switch loop.Test {
	case ir.Le:
		end = ir.Bin(ir.Add, end, ir.Number(t, 1))
	case ir.Ge:
		end = ir.Bin(ir.Sub, end, ir.Number(t, 1))
	}
	furthest, length := ir.Max, stride
	if stride < 0 {
		furthest, length = ir.Min, -stride
	}
	covered := distance(start, ir.Bin(furthest, end, start), stride)
	return ir.Bin(ir.Div, ir.Bin(ir.Add, covered, ir.Int(length-1)), ir.Int(length))
}

// countByOnes gives the loop a new counter that is the iteration's number,
// which would otherwise take a division, and derives the old one from it.
func (n *numbered) countByOnes(unit *ir.Unit, loop *ir.For, stride int64) {
	number := ir.NewLocal(loop.Counter.Name+"_step", ir.Int64)
	unit.Symbols = append(unit.Symbols, number)
	n.iteration = ir.Ref(number)

	old := update{loop.Counter, ir.Int(stride)}
	current := old.advance(unit, loop.Start, n.iteration)
	var derive ir.Stmt = &ir.Declare{Symbol: old.variable, Init: current}
	if !loop.Scoped {
		derive = &ir.Assign{Place: ir.Ref(old.variable), Value: current}
		n.after = append(n.after, &ir.Assign{Place: ir.Ref(old.variable), Value: old.advance(unit, loop.Start, n.trips)})
	}
	loop.Body.Stmts = append([]ir.Stmt{derive}, loop.Body.Stmts...)
	loop.Counter, loop.Scoped = number, true
	loop.Start, loop.Test, loop.Limit, loop.Step = ir.Int(0), ir.Lt, n.trips, ir.Int(1)
}
