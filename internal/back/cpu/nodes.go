package cpu

import (
	"fmt"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// node generates the instances of f that n runs.
func (g *generator) node(n schedule.Node, f frame) []ir.Stmt {
	stmts := g.running(n, f)
	if len(stmts) == 0 {
		return nil
	}
	// Whatever all the statements require of the variables in scope is tested once, here.
	test := f.instances[stmts[0]].domain.Settled().Only(func(c poly.Constraint) bool {
		return !slices.ContainsFunc(stmts, func(s *poly.Statement) bool { return !f.instances[s].domain.States(c) })
	})
	needed := g.solver.Gist(test, f.known)
	declarations, f := g.allocate(n, stmts, f.knowing(test...))
	code := g.bare(n, stmts, f)
	if len(code) == 0 {
		return nil
	}
	return ir.When(needed.Cond(), append(declarations, code...)...)
}

// running returns the statements of n that have instances in f.
func (g *generator) running(n schedule.Node, f frame) []*poly.Statement {
	return slices.DeleteFunc(schedule.Statements(n), func(s *poly.Statement) bool {
		return g.solver.Empty(f.known.And(f.instances[s].domain...))
	})
}

func (g *generator) bare(n schedule.Node, stmts []*poly.Statement, f frame) []ir.Stmt {
	switch n := n.(type) {
	case schedule.Sequence:
		var code []ir.Stmt
		for _, child := range n {
			code = appendSharingTest(code, g.node(child, f))
		}
		return code
	case *schedule.Leaf:
		return g.leaf(n.Statement, f)
	case *schedule.Loop:
		if n.Stretches != nil {
			return g.stretchesOrSteps(n, stmts, f)
		}
		return g.loop(n, stmts, f)
	case *schedule.Tile:
		return g.tiles(n, stmts, f)
	case *schedule.Split:
		return g.split(n, stmts, f)
	case *schedule.Contraction:
		return g.contraction(n.For(g.version), f)
	case *schedule.Spread:
		if len(n.Targets) > 0 {
			return g.scatter(n, stmts, f)
		}
		return g.spread(n, stmts, f)
	case *schedule.Pipeline:
		return g.pipeline(n, stmts, f)
	case *schedule.Relay:
		return g.relay(n, stmts, f)
	case *schedule.Phase:
		return g.phase(n, stmts, f)
	case *schedule.Kernel:
		return g.kernel(n, stmts, f)
	case *schedule.Serial:
		return g.spread(&schedule.Spread{Body: n.Body}, stmts, f)
	}
	panic(fmt.Sprintf("cpu: unknown node %T", n))
}

// appendSharingTest appends next to code, under one test if both would make the same one of the loops' counters.
func appendSharingTest(code, next []ir.Stmt) []ir.Stmt {
	if len(code) > 0 && len(next) == 1 {
		a, aTests := code[len(code)-1].(*ir.If)
		b, bTests := next[0].(*ir.If)
		if aTests && bTests && a.Span == (ir.Span{}) && len(a.Else.Stmts)+len(b.Else.Stmts) == 0 && b.Span == a.Span && ir.Equal(a.Cond, b.Cond) {
			a.Then.Stmts = append(a.Then.Stmts, b.Then.Stmts...)
			return code
		}
	}
	return append(code, next...)
}

// bounds returns the range of v over images that are known not to be empty.
func (g *generator) bounds(v *poly.Var, images []poly.Image, known poly.Polyhedron) poly.Range {
	r, ok := g.solver.Range(v, images, known)
	if !ok {
		panic("cpu: the loop over " + v.Symbol.Name + " has no bounds")
	}
	return r
}

func (g *generator) loop(n *schedule.Loop, stmts []*poly.Statement, f frame) []ir.Stmt {
	sign := int64(1)
	if n.Row.Descending {
		sign = -1
	}
	counter := g.solver.NewVar(n.Row.Name, poly.Outer)
	r := g.bounds(counter, f.images(n.Row, stmts, sign), f.known)
	if only, ok := r.Single(); ok {
		return g.node(n.Body, f.at(n.Row, stmts, only.Times(sign)))
	}
	inside := f.knowing(r.Holds()...).at(n.Row, stmts, counter.Affine().Times(sign))
	before, after := g.hold(stmts, counter, &inside)
	if n.Lockstep {
		inside.lockstep = counter
	}
	reserved := len(g.scratch)
	body := g.node(n.Body, inside)
	loop := ir.Count(counter.Symbol, r.First(), r.End(), ir.Int(1), body...)
	if n.Row.Descending {
		loop.Start, loop.Test, loop.Limit, loop.Step = r.Last(), ir.Ge, r.First(), ir.Int(-1)
	}
	if trips, fixed := ir.IntValue(r.Extent()); n.Hint != ir.Unrolled || fixed && trips <= ir.MostUnrolled {
		loop.Hint = n.Hint
	}
	code := []ir.Stmt{loop}
	if !g.Reassociates && !n.Lockstep && !f.onDevice {
		code[0] = skippingStrips(loop, n.Row, stmts)
	}
	// Scratch memory holds one iteration's temporaries at a time.
	if n.Lockstep && len(g.scratch) == reserved {
		// Where sums may be regrouped, the host has a vector library of its own.
		code = inLockstep(loop, !g.Reassociates)
	}
	if len(before) == 0 {
		return code
	}
	return ir.When(ir.Bin(ir.Lt, r.First(), r.End()), slices.Concat(before, code, after)...)
}

// tiles generates a loop over the tiles of an axis.
func (g *generator) tiles(n *schedule.Tile, stmts []*poly.Statement, f frame) []ir.Stmt {
	axis, size := n.Axis, n.Axis.Largest
	r := g.bounds(g.solver.NewVar(axis.Row.Name, poly.Outer), f.images(axis.Row, stmts, 1), f.known)
	inside := f.inTile(tile{Axis: axis, strip: f.inStep}, stmts, r)
	body := func() []ir.Stmt {
		packing, unpacking := g.pack(n, &inside)
		return slices.Concat(packing, g.node(n.Body, inside), unpacking)
	}
	if n.Rest == nil {
		return []ir.Stmt{tileLoop(axis, r, ir.Int(size), body()...)}
	}
	// In whole tiles the end is a fixed distance away, which lets their loops be unrolled.
	whole := poly.Values{axis.To: axis.From.Affine().Plus(size)}
	inside.known = inside.known.Substitute(whole)
	inside = inside.changing(stmts, func(_ *poly.Statement, in instances) instances {
		in.domain = in.domain.Substitute(whole)
		return in
	})
	rest := g.solver.NewVar(axis.Row.Name+"_rest", poly.Outer)
	leftOver := ir.Bin(ir.Rem, ir.Bin(ir.Max, r.Extent(), ir.Int(0)), ir.Int(size))
	after := f.confined(stmts, func(s *poly.Statement) poly.Polyhedron {
		return poly.Polyhedron{poly.AtLeast(axis.Row.Time[s], rest.Affine())}
	})
	return slices.Concat(
		[]ir.Stmt{let(rest, ir.Bin(ir.Sub, r.End(), leftOver)), ir.Count(axis.From.Symbol, r.First(), ir.Ref(rest.Symbol), ir.Int(size), body()...)},
		g.node(n.Rest, after))
}

func tileLoop(axis schedule.Axis, r poly.Range, size ir.Expr, body ...ir.Stmt) ir.Stmt {
	to := let(axis.To, ir.Bin(ir.Min, ir.Bin(ir.Add, ir.Ref(axis.From.Symbol), size), r.End()))
	return ir.Count(axis.From.Symbol, r.First(), r.End(), size, append([]ir.Stmt{to}, body...)...)
}

func let(v *poly.Var, value ir.Expr) ir.Stmt {
	v.Symbol.ReadOnly = true
	return &ir.Declare{Symbol: v.Symbol, Init: value}
}

func (g *generator) split(n *schedule.Split, stmts []*poly.Statement, f frame) []ir.Stmt {
	values := f.instances[stmts[0]].values
	op, bounds := ir.Min, make([]ir.Expr, len(n.Bounds))
	if n.Greatest {
		op = ir.Max
	}
	for i, bound := range n.Bounds {
		bounds[i] = bound.Substitute(values).Expr()
	}
	// A plain cut needs no name, and loops around it then simplify.
	cut, code := poly.Values{n.Cut: n.Bounds[0].Substitute(values)}, []ir.Stmt(nil)
	if len(n.Bounds) > 1 {
		cut, code = nil, []ir.Stmt{let(n.Cut, ir.Fold(op, bounds...))}
		f = f.knowing(n.Known().Substitute(values)...)
	}
	for side, body := range []schedule.Node{n.Before, n.After} {
		code = append(code, g.node(body, f.confined(stmts, func(s *poly.Statement) poly.Polyhedron {
			before, after := n.Sides(s)
			return poly.Polyhedron{before, after}[side : side+1].Substitute(cut)
		}))...)
	}
	return code
}
