package poly

import (
	"slices"

	"heddle/internal/ir"
)

// Replay goes through the elements that a reference whose subscripts depend on data touches, and changes nothing.
type Replay struct {
	// Loops returns code that visits them.
	Loops func(visit func(element ir.Expr) ir.Stmt) []ir.Stmt
	// Reads are the arrays that it reads, which the region leaves alone.
	Reads []*Array
}

// ReplayOf returns the replay of some instances of r, in which values have replaced the outer iterators, or nil if it would need what the region computes.
func (m *Model) ReplayOf(r Reference, instances Polyhedron, values Values, known Polyhedron) *Replay {
	s := r.Statement
	p := &replayer{Model: m, Reference: r, Replay: &Replay{}, possible: r.Array.Base != nil && !r.Array.Indirect() && !r.Array.Pinned}
	marker := &ir.Return{Value: p.place(r.Access)}
	body := p.slice(s.Body, marker)
	ir.Walk(body, func(inner ir.Stmt) bool {
		for _, slot := range ir.Slots(inner) {
			*slot = p.restate(*slot)
		}
		return true
	})
	isGiven := func(sym *ir.Symbol) bool {
		return slices.ContainsFunc(m.Inputs, func(input *Input) bool { return input.Symbol == sym }) || slices.ContainsFunc(s.Iterators(), func(v *Var) bool { return v.Symbol == sym })
	}
	if !p.possible || len(body.Stmts) == 0 || slices.ContainsFunc(ir.FreeVariables(body), func(sym *ir.Symbol) bool { return !isGiven(sym) }) {
		return nil
	}
	open := slices.DeleteFunc(s.Iterators(), func(v *Var) bool { _, settled := values[v]; return settled })
	p.Loops = func(visit func(ir.Expr) ir.Stmt) []ir.Stmt {
		return m.Solver.scan(instances, open, values, known, func(at Values, _ Polyhedron) []ir.Stmt {
			code, iterators := ir.Clone(body), map[*ir.Symbol]ir.Expr{}
			for v, value := range at {
				iterators[v.Symbol] = value.Substitute(at).Expr()
			}
			ir.SubstituteIn(code, iterators)
			ir.Walk(code, func(inner ir.Stmt) bool {
				if block, ok := inner.(*ir.Block); ok {
					for i, child := range block.Stmts {
						if marked, ok := child.(*ir.Return); ok {
							block.Stmts[i] = visit(marked.Value)
						}
					}
				}
				return true
			})
			return code.Stmts
		})
	}
	return p.Replay
}

type replayer struct {
	*Model
	Reference
	*Replay
	possible bool
}

// slice returns the control flow in s that leads to the reference, with marker in its place.
func (p *replayer) slice(s ir.Stmt, marker *ir.Return) *ir.Block {
	kept := ir.Seq()
	for _, slot := range ir.Slots(s) {
		if p.needs(*slot) {
			kept.Stmts = []ir.Stmt{ir.Clone(marker)}
			p.possible = p.possible && !ir.Any(*slot, func(e ir.Expr) bool { return ir.IsLazy(e) && slices.ContainsFunc(ir.Operands(e)[1:], p.needs) })
		}
	}
	var inside []*ir.Block
	for _, child := range ir.Children(s) {
		inside = append(inside, p.slice(child, marker))
	}
	if !slices.ContainsFunc(inside, func(b *ir.Block) bool { return len(b.Stmts) > 0 }) {
		return kept
	}
	switch s := s.(type) {
	case *ir.Block:
		kept.Stmts = ir.Flatten(ir.Seq(stmtsOf(inside)...))
	case *ir.If:
		kept.Stmts = append(kept.Stmts, &ir.If{Cond: s.Cond, Then: inside[0], Else: inside[1]})
	case *ir.For:
		loop := *s
		loop.Body, loop.Hint, p.possible = inside[0], ir.NoHint, p.possible && !ir.JumpsOut[*ir.Break](s.Body) && !ir.JumpsOut[*ir.Continue](s.Body)
		kept.Stmts = append(kept.Stmts, &loop)
	default:
		p.possible = false
	}
	return kept
}

func stmtsOf(blocks []*ir.Block) (stmts []ir.Stmt) {
	for _, block := range blocks {
		stmts = append(stmts, block)
	}
	return stmts
}

// needs reports whether evaluating e makes the reference, if only for a subscript.
func (p *replayer) needs(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool {
		if value := p.Statement.Unknowns[ir.SymbolOf(e)]; value != nil {
			return p.needs(value)
		}
		a := p.Statement.AccessAt(e)
		return a == p.Access || a != nil && slices.ContainsFunc(a.Subscripts, func(subscript Affine) bool { return p.needs(subscript.Expr()) })
	})
}

func (p *replayer) place(a *Access) ir.Expr {
	if a.Array.Base == nil {
		p.possible = false
		return ir.Ref(a.Slot)
	}
	subscripts := make([]ir.Expr, len(a.Subscripts))
	for d, subscript := range a.Subscripts {
		subscripts[d] = subscript.Expr()
	}
	return a.Array.Place(subscripts)
}

// restate spells out the unknowns and the accesses in e.
func (p *replayer) restate(e ir.Expr) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		if value := p.Statement.Unknowns[ir.SymbolOf(e)]; value != nil {
			return p.restate(value)
		}
		a := p.Statement.AccessAt(e)
		if p.possible = p.possible && !isLibraryCall(e); a == nil || !p.possible {
			return nil
		}
		if a.Array.Base == nil || a.Array.Indirect() || slices.ContainsFunc(p.overlapping(a.Array), func(other Reference) bool { return other.Write }) {
			p.possible = false
			return e
		}
		p.Reads = append(p.Reads, a.Array)
		return p.restate(p.place(a))
	})
}
