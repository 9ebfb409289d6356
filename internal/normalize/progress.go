package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// progression is the sequence of tests that a loop makes: first, moved by the
// update each time, is compared with limit. Every run of the loop is taken to
// end, as C allows, and in fewer than 2^63 iterations.
type progression struct {
	update
	first, limit ir.Expr
	test         ir.Op
}

// passes returns how many tests succeed before one fails, as an Int64 that may
// be negative where none does, or nil if no formula is exact.
func (p progression) passes(unit *ir.Unit) ir.Expr {
	t := ir.ScalarOf(p.variable.Type)
	step := toInt64(unit, p.amount)
	if v, constant := ir.IntValue(p.amount); constant && t != 0 {
		step = ir.Int(asSigned(t, v))
	}
	stride, constant := ir.IntValue(step)
	direction := p.direction(stride)
	if constant && stride == 0 || direction == 0 {
		return nil
	}
	if t != 0 && analysis.Wraps(unit, t) {
		return p.wrappingPasses(t, stride, direction)
	}
	if constant && (stride > 0) != (direction > 0) {
		return nil
	}
	gap, element, ok := p.gap(direction, constant)
	if !ok {
		return nil
	}
	if direction < 0 {
		step = negated(step)
	}
	length := ir.Bin(ir.Mul, step, ir.Int(element))
	if p.test == ir.Ne {
		return ir.Bin(ir.Div, gap, length)
	}
	if v, ok := ir.IntValue(length); ok && v > 0 && v <= longestStride {
		return ir.Bin(ir.Div, ir.Bin(ir.Add, gap, ir.Int(v-1)), length)
	}
	// A step that leads away from the limit would overflow, or never end the loop.
	further := ir.Bin(ir.Div, ir.Bin(ir.Sub, gap, ir.Int(1)), ir.Bin(ir.Max, length, ir.Int(1)))
	return &ir.Select{Cond: ir.Bin(ir.Gt, gap, ir.Int(0)), Then: ir.Bin(ir.Add, further, ir.Int(1)), Else: ir.Int(0)}
}

// direction is 1 or -1 as the limit lies above or below the values that pass, or 0 if that is not known.
func (p progression) direction(stride int64) int64 {
	switch p.test {
	case ir.Lt, ir.Le:
		return 1
	case ir.Gt, ir.Ge:
		return -1
	default:
		return min(max(stride, -1), 1)
	}
}

// gap returns the distance to the nearest value that fails the test, and how much of it a step of one covers.
func (p progression) gap(direction int64, constantStep bool) (gap ir.Expr, element int64, ok bool) {
	from, to := p.first, p.limit
	if direction < 0 {
		from, to = to, from
	}
	t, compared := ir.ScalarOf(p.variable.Type), ir.ScalarOf(p.limit.Type())
	switch {
	case t == 0:
		gap, element, ok = pointerGap(from, to)
	case !keepsOrder(t, compared) && (!constantStep || direction < 0 || !isSmall(p.first)):
		return nil, 0, false
	case compared == ir.Int64 && p.test != ir.Ne && !ir.Equal(from, ir.Int(0)):
		// The plain difference could overflow where the loop does not run.
		return p.distanceOrZero(direction), 1, true
	default:
		gap, element, ok = distance(from, to, 1), 1, true
	}
	if ok && (p.test == ir.Le || p.test == ir.Ge) {
		gap = ir.Bin(ir.Add, gap, ir.Int(1))
	}
	return gap, element, ok
}

func (p progression) distanceOrZero(direction int64) ir.Expr {
	return tripCount(&ir.For{Start: p.first, Limit: p.limit, Test: p.test}, direction)
}

// wrappingPasses is passes for a variable of a type t that wraps. Only steps of one cannot miss the limit.
func (p progression) wrappingPasses(t ir.Scalar, stride, direction int64) ir.Expr {
	compared := ir.ScalarOf(p.limit.Type())
	if stride != 1 && stride != -1 || !keepsOrder(t, compared) {
		return nil
	}
	switch {
	case p.test == ir.Ne:
		// A limit outside t is never met, so it may as well be reduced to t.
		work := ir.IntegerOfSize(max(t.Size(), ir.Int32.Size()), false)
		from, to := ir.Cast(work, p.first), ir.Cast(work, p.limit)
		if stride < 0 {
			from, to = to, from
		}
		return ir.Cast(ir.Int64, ir.Cast(ir.IntegerOfSize(t.Size(), false), ir.Bin(ir.Sub, to, from)))
	case stride == direction:
		return p.distanceOrZero(direction)
	case stride < 0 && t.IsUnsigned() && compared == t:
		// The values pass down to zero, and the one after that is too large.
		if p.test == ir.Lt && ir.Equal(p.first, ir.Bin(ir.Sub, p.limit, ir.Number(t, 1))) {
			return ir.Cast(ir.Int64, p.limit)
		}
		all := ir.Bin(ir.Add, ir.Cast(ir.Int64, p.first), ir.Int(1))
		return &ir.Select{Cond: ir.Bin(p.test, p.first, p.limit), Then: all, Else: ir.Int(0)}
	}
	return nil
}

// followsLimit reports whether comparing an iteration's number with passes
// decides as the loop's own test does, even if the limit changes on the way.
func (p progression) followsLimit(unit *ir.Unit) bool {
	t := ir.ScalarOf(p.variable.Type)
	if t != 0 && analysis.Wraps(unit, t) {
		return false
	}
	stride, constant := ir.IntValue(p.amount)
	return constant && (p.test != ir.Ne || stride == 1 || stride == -1)
}
