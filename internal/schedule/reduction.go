package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Reduction lets each tile of a step accumulate into its own copy of one
// element. The copies are then combined in the order of the tiles.
type Reduction struct {
	poly.Reference
	// Op is Add, Mul, BitAnd, BitOr or BitXor, or Lt or Gt to keep the least or greatest value.
	Op ir.Op
}

// Identity is what a tile's copy starts from. It is nil where the value before the step serves.
func (r *Reduction) Identity() ir.Expr {
	switch t := r.Array.Elem; {
	case r.Op == ir.Add && t.IsFloat():
		return &ir.Unary{Op: ir.Neg, X: ir.Number(t, 0)}
	case r.Op == ir.Add || r.Op == ir.BitXor:
		return ir.Number(t, 0)
	case r.Op == ir.Mul:
		return ir.Number(t, 1)
	}
	return nil
}

// Combine returns the total after one more tile.
func (r *Reduction) Combine(total, part ir.Expr) ir.Expr {
	if r.Op.IsComparison() {
		return &ir.Select{Cond: ir.Bin(r.Op, part, total), Then: part, Else: total}
	}
	return ir.Bin(r.Op, total, part)
}

// besides returns g without the dependences that the reductions take care of.
func (g group) besides(reductions []*Reduction) group {
	g.deps = without(g.deps, func(d poly.Dependence) bool {
		return slices.ContainsFunc(reductions, func(r *Reduction) bool { return r.Array == d.From.Array })
	})
	return g
}

// reductions returns those that account for every dependence along row, or nil.
func (p *planner) reductions(g group, row Row) []*Reduction {
	var found []*Reduction
	for _, d := range g.deps {
		if slices.ContainsFunc(found, func(r *Reduction) bool { return r.Array == d.From.Array }) || !g.crosses(row, d) {
			continue
		}
		r := p.reduction(g, poly.References(g.stmts, d.From.Array))
		if r == nil {
			return nil
		}
		found = append(found, r)
	}
	return found
}

// reduction recognizes references that only ever fold values into one element, in a way that may be regrouped.
func (p *planner) reduction(g group, references []poly.Reference) *Reduction {
	r := &Reduction{Reference: references[0]}
	if r.Array.Elem.Size() < ir.Int32.Size() || r.Array.Base != nil {
		return nil
	}
	for _, ref := range references {
		moves := slices.ContainsFunc(g.open(ref.Statement), func(loop *poly.Loop) bool { return ref.Uses(loop.Iterator) })
		if moves || !ref.IsAffine() || !ref.SameElement(r.Access) || !r.accepts(ref.Statement.Body, ref.Slot) {
			return nil
		}
		for _, value := range ref.Statement.Unknowns {
			if ir.Mentions(value, ref.Slot) {
				return nil
			}
		}
	}
	if r.Op == 0 || r.Array.Elem.IsFloat() && !r.Op.IsComparison() && !p.reassociates {
		return nil
	}
	return r
}

// accepts reports whether s uses slot only in updates with r's operator, which the first update sets.
func (r *Reduction) accepts(s ir.Stmt, slot *ir.Symbol) bool {
	if op := foldOf(s, slot); op != 0 {
		if r.Op == 0 {
			r.Op = op
		}
		return r.Op == op
	}
	return !slices.ContainsFunc(ir.Slots(s), func(e *ir.Expr) bool { return ir.Mentions(*e, slot) }) &&
		!slices.ContainsFunc(ir.Children(s), func(child ir.Stmt) bool { return !r.accepts(child, slot) })
}

// foldOf returns the operator with which s folds a value into slot, or 0.
func foldOf(s ir.Stmt, slot *ir.Symbol) ir.Op {
	place, value := assignmentOf(s)
	if ir.SymbolOf(place) != slot {
		return 0
	}
	if choice, ok := value.(*ir.Select); ok {
		return extremumOf(choice, slot)
	}
	for _, op := range []ir.Op{ir.Add, ir.Mul, ir.BitAnd, ir.BitOr, ir.BitXor} {
		if ir.SymbolOf(value) != slot && occursOnceUnder(value, slot, op) {
			return op
		}
	}
	return 0
}

// occursOnceUnder reports whether e is slot combined by op with values that do not depend on it.
func occursOnceUnder(e ir.Expr, slot *ir.Symbol, op ir.Op) bool {
	b, ok := e.(*ir.Binary)
	switch {
	case !ok:
		return ir.SymbolOf(e) == slot
	case b.Op != op && (b.Op != ir.Sub || op != ir.Add):
		return false
	case !ir.Mentions(b.Y, slot):
		return occursOnceUnder(b.X, slot, op)
	}
	return b.Op == op && !ir.Mentions(b.X, slot) && occursOnceUnder(b.Y, slot, op)
}

// extremumOf returns Lt or Gt if choice keeps the lesser or greater of slot and another value.
// Floating-point ones must keep slot on a tie and on a NaN, or the grouping would show.
func extremumOf(choice *ir.Select, slot *ir.Symbol) ir.Op {
	test, ok := choice.Cond.(*ir.Binary)
	if !ok || test.Op < ir.Lt || test.Op > ir.Ge {
		return 0
	}
	op, candidate, kept := test.Op, choice.Then, choice.Else
	isFloat := ir.ScalarOf(slot.Type).IsFloat()
	if ir.SymbolOf(candidate) == slot && !isFloat {
		op, candidate, kept = op.Negated(), kept, candidate
	}
	x, y := test.X, test.Y
	if ir.SymbolOf(x) == slot {
		op, x, y = op.Swapped(), y, x
	}
	switch {
	case ir.SymbolOf(kept) != slot || ir.SymbolOf(y) != slot || !ir.Equal(x, candidate) || ir.Mentions(candidate, slot):
		return 0
	case op == ir.Lt || op == ir.Le && !isFloat:
		return ir.Lt
	case op == ir.Gt || op == ir.Ge && !isFloat:
		return ir.Gt
	}
	return 0
}
