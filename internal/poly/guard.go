package poly

import (
	"slices"

	"heddle/internal/ir"
)

// largestSize bounds the parameters, so that the kernels' own 64-bit arithmetic on them cannot overflow.
const largestSize = 1 << 40

// Concern is what a guard rules out.
type Concern uint8

// The concerns.
const (
	// NoWrap guards that counters and subscripts behave as mathematical integers.
	NoWrap Concern = iota
	// InRows guards that subscripts stay within their rows.
	InRows
	// WrittenFirst guards that the loops which fill a temporary run before it is read.
	WrittenFirst
)

// Guard is a condition on the inputs.
type Guard struct {
	Concern Concern
	Holds   ir.Expr
}

// requirement is a guard in the making: either the parameters to turn down, or a finished condition.
type requirement struct {
	Guard
	violation Polyhedron
}

func (r requirement) cond() ir.Expr {
	if r.Holds != nil {
		return r.Holds
	}
	return ir.Negate(r.violation.Cond())
}

// require arranges that c holds all over domain. It fails if that can never be
// so, or with likely set, if it would not be so for typical sizes.
func (b *builder) require(concern Concern, domain Polyhedron, c Constraint, likely bool) bool {
	if b.Solver.Implies(domain.And(b.Known...), c) {
		return true
	}
	violation, _ := b.Solver.Project(domain.And(c.Opposite()))
	reached, _ := b.Solver.Project(domain)
	if likely && violation.typicallyHolds() {
		return false
	}
	// Runs that never get here may be turned down too, if that makes the test shorter.
	if violation = b.Solver.Gist(violation, reached.And(b.Known...)); len(violation) == 0 {
		return false
	}
	b.required = append(slices.Clip(b.required), requirement{Guard{Concern: concern}, violation})
	return true
}

// requireFit arranges that value is one of type t all over domain.
func (b *builder) requireFit(domain Polyhedron, value Affine, t ir.Scalar, likely bool) bool {
	least, greatest := t.Limits()
	// No 64-bit value can grow too large, since parameters are bounded.
	wide := t.Size() == ir.Int64.Size()
	return (wide && t.IsSigned() || b.require(NoWrap, domain, AtLeast(value, Constant(least)), likely)) &&
		(wide || b.require(NoWrap, domain, AtLeast(Constant(greatest), value), likely))
}

// requirePolynomialFit arranges that p is a value of type t wherever the current point is reached.
func (b *builder) requirePolynomialFit(p polynomial, t ir.Scalar) bool {
	if !p.scaled() {
		return b.requireFit(b.here(), b.linear(p), t, true)
	}
	// Each product of parameters scales an affine part, whose range bounds the whole.
	var least, greatest, holds ir.Expr = ir.Int(0), ir.Int(0), ir.Truth(true)
	for len(p) > 0 {
		scale, _ := splitMonomial(p[0])
		var part polynomial
		for _, m := range p {
			if params, _ := splitMonomial(m); slices.Equal(params, scale) || len(scale) == 0 {
				part = part.add(polynomial{m})
			}
		}
		p = p.add(part.negated())
		part, _ = part.divide(polynomial{{Coef: 1, Factors: scale}})
		r, bounded := b.Solver.Range(b.Solver.NewVar("part", Outer), []Image{{b.here(), b.linear(part)}}, nil)
		if !bounded {
			return false
		}
		factor := b.linear(polynomial{{Coef: 1, Factors: scale}})
		least, greatest = addTo(least, ir.Bin(ir.Mul, r.First(), factor.Expr())), addTo(greatest, ir.Bin(ir.Mul, r.Last(), factor.Expr()))
		if !b.Solver.Implies(b.Known, AtLeast(factor, Affine{})) {
			holds = ir.Bin(ir.And, holds, AtLeast(factor, Affine{}).Cond())
		}
	}
	low, high := t.Limits()
	holds = ir.Fold(ir.And, holds, ir.Bin(ir.Ge, least, ir.Int(low)), ir.Bin(ir.Le, greatest, ir.Int(high)))
	b.required = append(slices.Clip(b.required), requirement{Guard: Guard{NoWrap, holds}})
	return true
}

// guard turns the requirements into guards, leaving out those that others cover.
func (b *builder) guard() {
	for _, input := range b.Inputs {
		if input.sizes && input.Derived == nil {
			b.limit(input)
		}
	}
	covers := func(wide, narrow requirement) bool {
		return wide.Holds == nil && narrow.Holds == nil && len(b.Solver.Gist(wide.violation, narrow.violation)) == 0
	}
	var needed []requirement
	for _, r := range b.required {
		if !slices.ContainsFunc(needed, func(other requirement) bool { return covers(other, r) }) {
			needed = append(slices.DeleteFunc(needed, func(other requirement) bool { return covers(r, other) }), r)
		}
	}
	for _, r := range needed {
		b.addGuard(Guard{r.Concern, r.cond()})
	}
}

// limit guards the size of a 64-bit parameter. An unsigned one arrives as signed, so its lower limit counts too.
func (b *builder) limit(input *Input) {
	value, least := input.param.Affine(), Constant(-largestSize)
	if input.Source.Type() == ir.Uint64 {
		least = Affine{}
	}
	if upper := AtLeast(Constant(largestSize), value); !b.Known.States(upper) || !b.Known.States(AtLeast(value, least)) {
		b.addGuard(Guard{NoWrap, Polyhedron{AtLeast(value, least), upper}.Cond()})
	}
}

func (m *Model) addGuard(guard Guard) {
	_, decided := ir.IntValue(guard.Holds)
	if !decided && !slices.ContainsFunc(m.Guards, func(other Guard) bool { return ir.Equal(other.Holds, guard.Holds) }) ||
		ir.Equal(guard.Holds, ir.Truth(false)) {
		m.Guards = append(m.Guards, guard)
	}
}
