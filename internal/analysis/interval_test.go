package analysis

import (
	"math"
	"testing"

	"heddle/internal/ir"
)

// sample is a value, as a constant holds it, with an interval that contains it.
type sample struct {
	value  int64
	within Interval
}

func samplesOf(t ir.Scalar) []sample {
	least, greatest := t.Limits()
	edges := []int64{least, least + 1, -2, -1, 0, 1, 3, greatest / 2, greatest - 1, greatest, math.MinInt64}
	var samples []sample
	for _, value := range edges {
		for _, other := range edges {
			value, other := t.Wrap(value), t.Wrap(other)
			samples = append(samples, sample{value, constantInterval(t, value).hull(constantInterval(t, other))})
		}
	}
	return samples
}

func (a Interval) holds(t ir.Scalar, value int64) bool {
	return !a.intersect(constantInterval(t, value)).empty()
}

// Constant folding is the oracle, wherever it gives an answer.
func TestIntervalsContainEveryResult(t *testing.T) {
	ops := []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.Min, ir.Max, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Gt, ir.Ge}
	for _, typ := range []ir.Scalar{ir.Int8, ir.Uint32, ir.Int64, ir.Uint64} {
		samples := samplesOf(typ)
		for _, op := range ops {
			for _, a := range samples {
				for _, b := range samples {
					result, folded := ir.IntValue(ir.Bin(op, ir.Number(typ, a.value), ir.Number(typ, b.value)))
					sound := !folded || combine(op, typ, a.within, b.within, true).holds(typ, result)
					if op.IsComparison() {
						sound = result == 0 || a.within.satisfying(op, typ, b.within).holds(typ, a.value)
					}
					if !sound {
						t.Fatalf("type %d, operator %d: %v and %v lose a value", typ, op, a, b)
					}
				}
			}
		}
	}
}
