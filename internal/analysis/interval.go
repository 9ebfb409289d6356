package analysis

import (
	"math"

	"heddle/internal/ir"
)

// Interval holds the integers from Lo to Hi. For a Uint64, a Hi of MaxInt64 means unbounded.
type Interval struct{ Lo, Hi int64 }

func limitsOf(t ir.Scalar) Interval {
	lo, hi := t.Limits()
	return Interval{lo, hi}
}

func constantInterval(t ir.Scalar, v int64) Interval {
	if t == ir.Uint64 && v < 0 {
		v = math.MaxInt64
	}
	return Interval{v, v}
}

func (a Interval) empty() bool { return a.Lo > a.Hi }

func (a Interval) unbounded(t ir.Scalar) bool { return t == ir.Uint64 && a.Hi == math.MaxInt64 }

func (a Interval) hull(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

func (a Interval) intersect(b Interval) Interval { return Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)} }

// survives reports whether converting from one integer type to another changes no value of a.
func (a Interval) survives(from, to ir.Scalar) bool {
	return a.intersect(limitsOf(to)) == a && (!a.unbounded(from) || to == ir.Uint64)
}

// combine bounds a op b for operands of type t. With wraps unset, overflow is taken not to happen.
func combine(op ir.Op, t ir.Scalar, a, b Interval, wraps bool) Interval {
	switch {
	case op == ir.Min:
		return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case op == ir.Max:
		return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case op == ir.BitAnd && a.Lo >= 0 && b.Lo >= 0:
		return Interval{0, min(a.Hi, b.Hi)}
	case op == ir.BitAnd && max(a.Lo, b.Lo) >= 0:
		if a.Lo < 0 {
			a = b
		}
		return Interval{0, a.Hi}
	case b.unbounded(t):
		return limitsOf(t)
	case op == ir.Rem && b.Lo > 0:
		return Interval{min(0, max(a.Lo, 1-b.Hi)), max(0, min(a.Hi, b.Hi-1))}
	case a.unbounded(t):
		return limitsOf(t)
	}
	return combineMonotonic(op, t, a, b, wraps)
}

// combineMonotonic handles the operators whose extremes lie at the ends of their operands.
func combineMonotonic(op ir.Op, t ir.Scalar, a, b Interval, wraps bool) Interval {
	validShift := b.Lo >= 0 && b.Hi < min(8*t.Size(), 63)
	switch {
	case op == ir.Add:
		return fit(t, corners(a, b, saturatingAdd), wraps)
	case op == ir.Sub:
		return fit(t, corners(a, b, saturatingSub), wraps)
	case op == ir.Mul:
		return fit(t, corners(a, b, saturatingMul), wraps)
	case op == ir.Div && b.Lo > 0:
		return corners(a, b, func(x, y int64) int64 { return x / y })
	case op == ir.Shr && validShift:
		return corners(a, b, func(x, y int64) int64 { return x >> y })
	case op == ir.Shl && validShift:
		// Compilers let bits be shifted into the sign.
		return fit(t, corners(a, b, func(x, y int64) int64 { return saturatingMul(x, 1<<y) }), true)
	}
	return limitsOf(t)
}

func corners(a, b Interval, f func(x, y int64) int64) Interval {
	p, q, r, s := f(a.Lo, b.Lo), f(a.Lo, b.Hi), f(a.Hi, b.Lo), f(a.Hi, b.Hi)
	return Interval{min(p, q, r, s), max(p, q, r, s)}
}

// fit reduces a result that was computed with saturation to the type t.
func fit(t ir.Scalar, exact Interval, wraps bool) Interval {
	inside := exact.intersect(limitsOf(t))
	overflows := inside != exact || exact.Lo == math.MinInt64 || exact.Hi == math.MaxInt64
	if inside.empty() || overflows && wraps {
		return limitsOf(t)
	}
	return inside
}

// satisfying returns the part of a of which "a op b" can hold, for operands of type t. It may be empty.
func (a Interval) satisfying(op ir.Op, t ir.Scalar, b Interval) Interval {
	switch {
	case op == ir.Eq:
		return a.intersect(b)
	case op == ir.Ge:
		a.Lo = max(a.Lo, b.Lo)
	case op == ir.Gt:
		a.Lo = max(a.Lo, saturatingAdd(b.Lo, 1))
	case b.unbounded(t):
	case op == ir.Le:
		a.Hi = min(a.Hi, b.Hi)
	case op == ir.Lt:
		a.Hi = min(a.Hi, saturatingSub(b.Hi, 1))
	case b == Interval{a.Lo, a.Lo}:
		a.Lo = saturatingAdd(a.Lo, 1)
	case b == Interval{a.Hi, a.Hi}:
		a.Hi = saturatingSub(a.Hi, 1)
	}
	return a
}

func saturated(negative bool) int64 {
	if negative {
		return math.MinInt64
	}
	return math.MaxInt64
}

func saturatingAdd(x, y int64) int64 {
	if sum := x + y; (sum < x) == (y < 0) {
		return sum
	}
	return saturated(y < 0)
}

func saturatingSub(x, y int64) int64 {
	if difference := x - y; (difference > x) == (y < 0) {
		return difference
	}
	return saturated(y > 0)
}

func saturatingMul(x, y int64) int64 {
	if x == 0 || y == 0 {
		return 0
	}
	negative := (x < 0) != (y < 0)
	if product := x * y; product/y == x && (product < 0) == negative {
		return product
	}
	return saturated(negative)
}
