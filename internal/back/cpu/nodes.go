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
		return g.loop(n, stmts, f)
	case *schedule.Tile:
		return g.tiles(n, stmts, f)
	case *schedule.Split:
		return g.split(n, stmts, f)
	case *schedule.Contraction:
		return g.contraction(n, f)
	case *schedule.Spread:
		return g.spread(n, stmts, f)
	case *schedule.Pipeline:
		return g.pipeline(n, stmts, f)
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
		if aTests && bTests && a.Span == (ir.Span{}) && b.Span == a.Span && ir.Equal(a.Cond, b.Cond) {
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
	body := g.node(n.Body, f.knowing(r.Holds()...).at(n.Row, stmts, counter.Affine().Times(sign)))
	loop := ir.Count(counter.Symbol, r.First(), r.End(), ir.Int(1), body...)
	if n.Row.Descending {
		loop.Start, loop.Test, loop.Limit, loop.Step = r.Last(), ir.Ge, r.First(), ir.Int(-1)
	}
	if trips, fixed := ir.IntValue(r.Extent()); n.Hint != ir.Unrolled || fixed && trips <= ir.MostUnrolled {
		loop.Hint = n.Hint
	}
	return []ir.Stmt{loop}
}

// tiles generates a loop over the tiles of an axis.
func (g *generator) tiles(n *schedule.Tile, stmts []*poly.Statement, f frame) []ir.Stmt {
	axis, size := n.Axis, n.Axis.Largest
	r := g.bounds(g.solver.NewVar(axis.Row.Name, poly.Outer), f.images(axis.Row, stmts, 1), f.known)
	inside := f.inTile(tile{axis, f.inStep}, stmts, r)
	if n.Rest == nil {
		return []ir.Stmt{tileLoop(axis, r, ir.Int(size), g.node(n.Body, inside)...)}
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
		[]ir.Stmt{let(rest, ir.Bin(ir.Sub, r.End(), leftOver)), ir.Count(axis.From.Symbol, r.First(), ir.Ref(rest.Symbol), ir.Int(size), g.node(n.Body, inside)...)},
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
	f = f.knowing(n.Known().Substitute(values)...)
	code := []ir.Stmt{let(n.Cut, ir.Fold(op, bounds...))}
	for side, body := range []schedule.Node{n.Before, n.After} {
		code = append(code, g.node(body, f.confined(stmts, func(s *poly.Statement) poly.Polyhedron {
			before, after := n.Sides(s)
			return poly.Polyhedron{before, after}[side : side+1]
		}))...)
	}
	return code
}

// leaf generates the one instance of s that is left in f.
func (g *generator) leaf(s *poly.Statement, f frame) []ir.Stmt {
	body := ir.Seq(ir.Clone(s.Body))
	ir.Walk(body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			for at, child := range slices.Backward(block.Stmts) {
				if tracking := f.tracking[ir.Defined(child)]; tracking != nil {
					block.Stmts = slices.Insert(block.Stmts, at+1, ir.Clone(tracking))
				}
			}
		}
		return true
	})
	g.readAhead(s, body)
	ir.RewriteExprs(body, func(e ir.Expr) ir.Expr { return g.concrete(g.arithmetic(e, s), s, f) })
	return body.Stmts
}

// readAhead moves to the top of body the conditional reads that are safe anywhere. Compilers cannot know that, and would not vectorize.
func (g *generator) readAhead(s *poly.Statement, body *ir.Block) {
	for _, a := range s.Accesses {
		if !a.Always && a.Array.Base != nil && s.Harmless(a, g.region.Model.Statements) {
			early := ir.Let(a.Array.Name+"_value", ir.Ref(a.Slot))
			ir.RewriteExprs(body, func(e ir.Expr) ir.Expr { return map[*ir.Symbol]ir.Expr{a.Slot: ir.Ref(early.Symbol)}[ir.SymbolOf(e)] })
			body.Stmts = slices.Insert(body.Stmts, 0, ir.Stmt(early))
		}
	}
}

// concrete restates an expression of s with the loops and storage of f.
func (g *generator) concrete(e ir.Expr, s *poly.Statement, f frame) ir.Expr {
	values := f.instances[s].values
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		sym := ir.SymbolOf(e)
		if sym == nil {
			return nil
		}
		if a := s.AccessAt(e); a != nil {
			return g.element(a, s, f)
		}
		if value := s.Unknowns[sym]; value != nil {
			return g.concrete(value, s, f)
		}
		for _, iterator := range s.Iterators() {
			if value, ok := values[iterator]; ok && iterator.Symbol == sym {
				return value.Expr()
			}
		}
		return e
	})
}

// element returns the place that a accesses.
func (g *generator) element(a *poly.Access, s *poly.Statement, f frame) ir.Expr {
	subscripts := make([]poly.Affine, len(a.Subscripts))
	for d, subscript := range a.Subscripts {
		subscripts[d] = subscript.Substitute(f.instances[s].values)
	}
	index := func(subscript poly.Affine) ir.Expr { return g.concrete(subscript.Expr(), s, f) }
	if stored, ok := f.storage[a.Array]; ok {
		return stored.element(subscripts, index)
	}
	exprs := make([]ir.Expr, len(subscripts))
	for d, subscript := range subscripts {
		exprs[d] = index(subscript)
	}
	return a.Array.Place(exprs)
}
