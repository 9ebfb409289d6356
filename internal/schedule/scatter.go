package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// scatterBlock is how many iterations of a scatter an inspector describes together.
const scatterBlock = 256

// Target is an update through an index array, and the subscript of it that decides which tile makes it.
type Target struct {
	poly.Reference
	Key poly.Affine
}

// scatter plans a loop that has [planner.targets], or returns nil. Each tile owns a range of the elements, and makes their updates in the source's order.
func (p *planner) scatter(g group) Node {
	targets := p.targets(g)
	if targets == nil {
		return nil
	}
	row := g.row(g.common()[0])
	g.asWritten = true
	return &Spread{Axes: []Axis{p.axis(row, scatterBlock, scatterBlock, scatterBlock)}, Targets: targets, Body: p.nest(g.tile(row))}
}

// targets returns the updates that a loop makes through index arrays, which the region leaves alone. It returns nil if the loop does anything else.
func (p *planner) targets(g group) (targets []Target) {
	common := g.common()
	if len(common) == 0 || p.favoured != Scatters && common[0].Known && common[0].Trips < fewestTiles*scatterBlock || g.isTiled(g.stmts[0], common[0]) {
		return nil
	}
	loop := common[0]
	for _, array := range poly.ArraysOf(g.stmts) {
		references := poly.References(g.stmts, array)
		if !slices.ContainsFunc(references, func(r poly.Reference) bool { return r.Write }) || slices.Contains(array.Private, loop) && p.isOwn(g, array) {
			continue
		}
		indexed := references[max(slices.IndexFunc(references, func(r poly.Reference) bool { return !r.IsAffine() }), 0)]
		key := slices.IndexFunc(indexed.Subscripts, func(subscript poly.Affine) bool { return subscript.Has(poly.IsUnknown) })
		for _, r := range references {
			if key < 0 || !p.isTarget(g, r, r.Subscripts[key]) {
				return nil
			}
			targets = append(targets, Target{r, r.Subscripts[key]})
		}
	}
	if !slices.ContainsFunc(targets, func(t Target) bool { return t.Statement.Wanders(t.Access, loop.Iterator) }) ||
		slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool { return s.CalledWork > 0 }) {
		return nil
	}
	return targets
}

// ComputesTargets reports whether a plan scatters to elements that it works out from real numbers, as for particles.
// Those lie in no order, and an inspector would repeat most of the work.
func ComputesTargets(plan Node) bool {
	return slices.ContainsFunc(All[*Spread](plan), func(step *Spread) bool {
		return slices.ContainsFunc(step.Targets, func(t Target) bool {
			return ir.Any(ir.Substitute(t.Key.Expr(), t.Statement.Unknowns), func(e ir.Expr) bool { return ir.ScalarOf(e.Type()).IsReal() })
		})
	})
}

func targetNames(targets []Target) []string {
	var arrays []*poly.Array
	for _, target := range targets {
		arrays = append(arrays, target.Array)
	}
	return quotedNames(arrays)
}

// isOwn reports whether only g uses a temporary.
func (p *planner) isOwn(g group, temporary *poly.Array) bool {
	return len(poly.References(g.stmts, temporary)) == len(poly.References(p.model.Statements, temporary))
}

// isTarget reports whether r's statement does nothing but set it, and whether key is the same in every run of g.
func (p *planner) isTarget(g group, r poly.Reference, key poly.Affine) bool {
	s := r.Statement
	assign, plain := s.Body.(*ir.Assign)
	if !plain || r.Array.Pinned || ir.SymbolOf(assign.Place) != r.Slot {
		return false
	}
	outer := without(s.Loops, func(loop *poly.Loop) bool { return slices.Contains(g.open(s), loop) })
	follows := func(a poly.Affine) bool {
		return slices.ContainsFunc(outer, func(loop *poly.Loop) bool { return a.Coef(loop.Iterator) != 0 })
	}
	changes := func(a *poly.Access) bool {
		return a.Array.Base == nil || a.Array.Pinned || !a.IsAffine() || slices.ContainsFunc(a.Subscripts, follows) ||
			slices.ContainsFunc(poly.References(p.model.Statements, a.Array), func(other poly.Reference) bool { return other.Write })
	}
	return len(poly.References([]*poly.Statement{s}, r.Array)) == 1 && !follows(key) &&
		!slices.ContainsFunc(g.state[s].domain, func(c poly.Constraint) bool {
			// A test of the outer loops alone would let a later run do what the inspector has not seen.
			return c.Has(func(v *poly.Var) bool { return v.Kind == poly.Outer }) || follows(c.Affine) && (g.openIn(s, c) > 0 || slices.ContainsFunc(g.stmts, func(other *poly.Statement) bool { return !g.state[other].domain.States(c) }))
		}) &&
		!ir.Any(ir.Substitute(key.Expr(), s.Unknowns), func(e ir.Expr) bool {
			a := s.AccessAt(e)
			return a != nil && changes(a) || s.Unknowns[ir.SymbolOf(e)] != nil ||
				slices.ContainsFunc(outer, func(loop *poly.Loop) bool { return ir.SymbolOf(e) == loop.Iterator.Symbol })
		})
}
