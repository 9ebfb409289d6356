package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// leaf generates the one instance of s that is left in f.
func (g *generator) leaf(s *poly.Statement, f frame) []ir.Stmt {
	body := ir.Seq(ir.Clone(s.Body))
	if other := f.bodies[s]; other != nil {
		body.Stmts = ir.Flatten(ir.Seq(ir.Clone(other)))
	}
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
	if schedule.Vectorizable(s) {
		storeAlways(s, body, f)
	}
	if !g.Reassociates {
		keepSumsScalar(s, body)
	}
	ir.RewriteExprs(body, func(e ir.Expr) ir.Expr { return g.concrete(g.arithmetic(e, s), s, f) })
	return body.Stmts
}

// readAhead moves to the top of body the conditional reads that are safe anywhere. Compilers cannot know that, and would not vectorize.
func (g *generator) readAhead(s *poly.Statement, body *ir.Block) {
	for _, a := range s.Accesses {
		if !a.Always && a.Array.Base != nil && s.Harmless(a, g.region.Model.Statements) {
			early := ir.Let(a.Array.Name+"_value", ir.Ref(a.Slot))
			ir.SubstituteIn(body, map[*ir.Symbol]ir.Expr{a.Slot: ir.Ref(early.Symbol)})
			body.Stmts = slices.Insert(body.Stmts, 0, ir.Stmt(early))
		}
	}
}

// storeAlways lets body work on a variable in place of each lane's copy of a scalar that it sets under a condition. Not every processor can store only some lanes.
func storeAlways(s *poly.Statement, body *ir.Block, f frame) {
	for _, a := range s.Accesses {
		isShared := f.lockstep != nil && !slices.ContainsFunc(f.subscripts(poly.Reference{Statement: s, Access: a}), func(at poly.Affine) bool { return at.Coef(f.lockstep) != 0 })
		if _, plain := s.Body.(*ir.Assign); !plain && !isShared && a.Write && a.Array.IsTemporary() && !slices.Contains(f.posted, a.Array) && len(a.Subscripts) == len(a.Array.Private) && len(f.storage[a.Array].dims) > 0 && !s.Subscripts(a) {
			value := ir.NewLocal(a.Array.Name+"_value", a.Array.Elem)
			ir.SubstituteIn(body, map[*ir.Symbol]ir.Expr{a.Slot: ir.Ref(value)})
			body.Stmts = slices.Concat([]ir.Stmt{&ir.Declare{Symbol: value, Init: ir.Ref(a.Slot)}}, body.Stmts, []ir.Stmt{&ir.Assign{Place: ir.Ref(a.Slot), Value: ir.Ref(value)}})
		}
	}
}

// keepSumsScalar marks the loops in body that add gathered values in order, as a sparse row does.
// gcc would gather them into vectors only to take those apart again, which is slower.
func keepSumsScalar(s *poly.Statement, body *ir.Block) {
	gathers := func(e ir.Expr) bool { a := s.AccessAt(e); return a != nil && !a.IsAffine() }
	ir.Walk(body, func(inner ir.Stmt) bool {
		if loop, ok := inner.(*ir.For); ok && slices.ContainsFunc(loop.Body.Stmts, func(child ir.Stmt) bool {
			sum, ok := child.(*ir.Assign)
			return ok && ir.Defined(sum) != nil && ir.ScalarOf(sum.Value.Type()).IsFloat() && !gathers(sum.Place) &&
				ir.Mentions(sum.Value, ir.Defined(sum)) && ir.Any(sum.Value, gathers)
		}) {
			loop.Hint = ir.OneByOne
		}
		return true
	})
}

// concrete restates an expression of s with the loops and storage of f.
func (g *generator) concrete(e ir.Expr, s *poly.Statement, f frame) ir.Expr {
	values := f.instances[s].values
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		// Compilers warn of n == n, which a loop of one iteration can leave.
		if test, ok := e.(*ir.Binary); ok && (test.Op == ir.Eq || test.Op == ir.Ne) && ir.ScalarOf(test.X.Type()).IsInteger() {
			x, y := g.concrete(test.X, s, f), g.concrete(test.Y, s, f)
			if ir.Equal(x, y) {
				return ir.Truth(test.Op == ir.Eq)
			}
			return &ir.Binary{Node: test.Node, Op: test.Op, X: x, Y: y}
		}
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
	if variable := f.held[a]; variable != nil {
		return ir.Ref(variable)
	}
	if p, ok := f.packed[a]; ok {
		return p.at(f.time(p.Row, s))
	}
	return elementAt(a, s, f, func(subscript poly.Affine) ir.Expr { return g.concrete(subscript.Expr(), s, f) })
}

// elementAt returns the place in memory that a accesses, given how to evaluate a subscript.
func elementAt(a *poly.Access, s *poly.Statement, f frame, index func(poly.Affine) ir.Expr) ir.Expr {
	subscripts := f.subscripts(poly.Reference{Statement: s, Access: a})
	if stored, ok := f.storage[a.Array]; ok {
		return stored.element(subscripts, index)
	}
	exprs := make([]ir.Expr, len(subscripts))
	for d, subscript := range subscripts {
		exprs[d] = index(subscript)
	}
	return a.Array.Place(exprs)
}
