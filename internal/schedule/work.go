package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Work returns a Float64 expression over the inputs that estimates the operations
// in the statements. It keeps only the leading terms, so that it is quick to evaluate.
func Work(stmts []*poly.Statement) ir.Expr { return ScaledWork(stmts, 1) }

// ScaledWork returns factor times the [Work].
func ScaledWork(stmts []*poly.Statement, factor float64) ir.Expr {
	var terms []product
	for _, s := range stmts {
		terms = append(terms, iterations(s.Loops, s.Loops, factor*Operations(s)))
	}
	return sum(terms)
}

// fewestLanes is the shortest loop that gains from wide vectors, after the tests for their remainders.
const fewestLanes = 24

// Quickens returns a test on the inputs for whether n speeds up its heaviest statement even on one thread.
func Quickens(n Node) ir.Expr {
	s := heaviestOf(Statements(n))
	loops := without(All[*Loop](n), func(loop *Loop) bool { return !loop.Quickened || !slices.Contains(Statements(loop), s) })
	if len(loops) == 0 || slices.ContainsFunc(All[*Contraction](n), func(c *Contraction) bool { return c.Statement == s }) {
		return ir.Truth(false)
	}
	return loops[0].fillsVectors(s)
}

// FillsVectors returns a test on the inputs for whether the loop in which n runs most of its work is long enough for wide vectors.
func FillsVectors(n Node) ir.Expr {
	s := heaviestOf(Statements(n))
	loops := without(All[*Loop](n), func(loop *Loop) bool { return !loop.Parallel || !slices.Contains(Statements(loop), s) })
	if len(loops) == 0 || len(All[*Contraction](n)) > 0 || loops[0].Row.loops[s] == nil || loops[0].Row.loops[s].Known {
		return ir.Truth(true)
	}
	return loops[0].fillsVectors(s)
}

func (n *Loop) fillsVectors(s *poly.Statement) ir.Expr {
	loop := n.Row.loops[s]
	if loop.Known {
		return ir.Truth(loop.Trips >= fewestLanes)
	}
	trips := iterations(s.Loops, []*poly.Loop{loop}, 1)
	if len(trips.factors) == 0 {
		return ir.Truth(trips.scale >= fewestLanes)
	}
	return poly.AtLeast(trips.factors[0], poly.Constant(int64(fewestLanes/trips.scale))).Cond()
}

// StepWork is like [Work] for one run of a step that lies inside the given loops of the plan.
func StepWork(step Node, outer []Row) ir.Expr {
	var terms []product
	for _, s := range Statements(step) {
		terms = append(terms, iterations(s.Loops, without(s.Loops, func(loop *poly.Loop) bool {
			return slices.ContainsFunc(outer, func(row Row) bool { return row.loops[s] == loop })
		}), Operations(s)))
	}
	return sum(terms)
}

// StepCount estimates, as [Work] does, how many steps or phases a plan runs.
func StepCount(plan Node) ir.Expr {
	var terms []product
	var visit func(n Node, outer []Row)
	visit = func(n Node, outer []Row) {
		switch n := n.(type) {
		case *Spread, *Pipeline, *Relay, *Serial, *Phase:
			s := Statements(n)[0]
			loops := loopsOf(outer, s)
			terms = append(terms, iterations(s.Loops, loops, 1))
			if pipeline, ok := n.(*Pipeline); ok && pipeline.Axes[0].Row.loops[s] != nil {
				// Each position of a pipeline's first axis has bounds to compute, and needs width for threads to overlap.
				const stepsPerPosition = 0.25
				terms = append(terms, iterations(s.Loops, append(loops, pipeline.Axes[0].Row.loops[s]), stepsPerPosition))
			}
			return
		case *Loop:
			if !n.Once {
				outer = append(slices.Clip(outer), n.Row)
			}
		}
		for _, child := range Children(n) {
			visit(child, outer)
		}
	}
	visit(plan, nil)
	return sum(terms)
}

// product is scale times the factors.
type product struct {
	scale   float64
	factors []poly.Affine
}

// iterations returns scale times the longest trip counts of counted, which are among nest.
func iterations(nest, counted []*poly.Loop, scale float64) product {
	p := product{scale: scale}
	for _, loop := range counted {
		lower, _ := edgeOf(loop, 1)
		upper, step := edgeOf(loop, -1)
		extent := upper.Sub(lower).Plus(1)
		if most, fixed := mostTrips(loop); fixed && float64(most) <= loop.Trips {
			extent, step = poly.Constant(most), 1
		}
		for _, outer := range slices.Backward(nest) {
			if coef := extent.Coef(outer.Iterator); coef != 0 {
				// A triangle is half its bounding box.
				edge, divisor := edgeOf(outer, -coef)
				if extent = extent.Without(outer.Iterator); coef%divisor == 0 {
					extent, p.scale = extent.Add(edge.Times(coef/divisor)), p.scale/2
				}
			}
		}
		switch p.scale /= float64(step); {
		case extent.IsConstant():
			p.scale *= max(float64(extent.Const), 1)
		case max(extent.Const, -extent.Const) <= 4:
			p.factors = append(p.factors, extent.Plus(-extent.Const))
		default:
			p.factors = append(p.factors, extent)
		}
	}
	return p
}

// mostTrips returns the limit that two of loop's bounds put on its iterations, if they are a constant apart.
func mostTrips(loop *poly.Loop) (most int64, fixed bool) {
	for _, lower := range loop.Bounds {
		for _, upper := range loop.Bounds {
			if width, step := lower.Add(upper.Affine), lower.Coef(loop.Iterator); step > 0 && width.IsConstant() && (!fixed || width.Const/step < most) {
				most, fixed = width.Const/step+1, true
			}
		}
	}
	return most, fixed
}

// edgeOf returns a lower (sign > 0) or upper bound of loop's iterator, as a fraction.
func edgeOf(loop *poly.Loop, sign int64) (numerator poly.Affine, divisor int64) {
	var bound poly.Constraint
	for _, c := range loop.Bounds {
		// Of several, the one that follows an outer iterator is usually the tighter.
		if c.Coef(loop.Iterator)*sign > 0 && len(c.Terms) > len(bound.Terms) {
			bound = c
		}
	}
	coef := bound.Coef(loop.Iterator)
	if coef > 0 {
		return bound.Without(loop.Iterator).Times(-1), coef
	}
	return bound.Without(loop.Iterator), max(-coef, 1)
}

// within reports whether every factor of p is one of q's.
func (p product) within(q product) bool {
	rest := slices.Clone(q.factors)
	for _, factor := range p.factors {
		at := slices.IndexFunc(rest, factor.Equal)
		if at < 0 {
			return false
		}
		rest = slices.Delete(rest, at, at+1)
	}
	return true
}

func sum(terms []product) ir.Expr {
	var leading []product
	for _, term := range terms {
		if at := slices.IndexFunc(leading, func(p product) bool { return p.within(term) && term.within(p) }); at >= 0 {
			leading[at].scale += term.scale
		} else {
			leading = append(leading, term)
		}
	}
	var parts []ir.Expr
	for _, term := range leading {
		const negligible = 16
		if slices.ContainsFunc(leading, func(p product) bool { return term.within(p) && !p.within(term) && term.scale <= negligible*p.scale }) {
			continue
		}
		var factors []ir.Expr
		if term.scale != 1 || len(term.factors) == 0 {
			factors = append(factors, &ir.Const{Of: ir.Float64, Float: term.scale})
		}
		for _, factor := range term.factors {
			factors = append(factors, ir.Cast(ir.Float64, factor.Expr()))
		}
		parts = append(parts, ir.Fold(ir.Mul, factors...))
	}
	return ir.Fold(ir.Add, parts...)
}

// RunsLong reports whether a row follows a loop of s that may well have hundreds of iterations, with every access that moves along it staying in its row.
func RunsLong(row Row, s *poly.Statement) bool {
	const long = 256
	loop := row.loops[s]
	return loop != nil && loop.Trips >= long && !slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
		return a.Array.Base != nil && strideOf(s, a, loop) > unit
	})
}
