package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Folding is the way in which a reduction takes in a value.
type Folding uint8

// The foldings.
const (
	// Arithmetic applies Op: Add, Mul, BitAnd, BitOr or BitXor.
	Arithmetic Folding = iota + 1
	// Library applies Func: fmin or fmax.
	Library
	// Taking takes the value if value Op total holds, so that a NaN is passed over.
	Taking
	// Keeping keeps the total if total Op value holds, so that a NaN starts it afresh.
	Keeping
	// Latest keeps the last value stored, as a flag does that some iterations set.
	Latest
	// Counting adds integers to the elements of an array, as a histogram does.
	Counting
)

// Fold is an update that may be regrouped.
type Fold struct {
	Folding
	Op   ir.Op
	Func ir.Intrinsic
}

// Reduction lets each tile of a step accumulate into its own copy of an array.
// The copies are then combined so that the result is the source's.
type Reduction struct {
	poly.Reference
	Fold
	// Companions are set whenever a Taking reduction takes a value, as the position of a minimum is.
	Companions []*poly.Access
}

// IsStrict reports whether a tie leaves a Taking reduction as it is.
func (f Fold) IsStrict() bool { return f.Op == ir.Lt || f.Op == ir.Gt }

// strict returns the plainest fold that is the same as f on integers, whose ties cannot be told apart.
func (f Fold) strict() Fold {
	return Fold{Folding: Taking, Op: pick(f.Op == ir.Lt || f.Op == ir.Le, ir.Lt, ir.Gt)}
}

// Tracked reports whether combining needs to know more of a tile than its result.
func (r *Reduction) Tracked() bool {
	return r.Folding == Keeping || r.Folding == Latest || r.Folding == Taking && (len(r.Companions) > 0 || !r.IsStrict())
}

func (r *Reduction) covers(array *poly.Array) bool {
	return r.Array == array || slices.ContainsFunc(r.Companions, func(a *poly.Access) bool { return a.Array == array })
}

func covered(reductions []*Reduction, array *poly.Array) bool {
	return slices.ContainsFunc(reductions, func(r *Reduction) bool { return r.covers(array) })
}

// besides returns g without the dependences that the reductions take care of.
func (g group) besides(reductions []*Reduction) group {
	g.deps = without(g.deps, func(d poly.Dependence) bool { return covered(reductions, d.From.Array) })
	return g
}

// reductions returns those that account for every dependence along row, or nil.
func (p *planner) reductions(g group, row Row) []*Reduction {
	crossing := without(g.deps, func(d poly.Dependence) bool { return !g.crosses(row, d) })
	var found []*Reduction
	for _, array := range poly.ArraysOf(g.stmts) {
		if slices.ContainsFunc(crossing, func(d poly.Dependence) bool { return d.From.Array == array }) {
			if r := p.reduction(g, row, poly.References(g.stmts, array)); r != nil {
				found = append(found, r)
			}
		}
	}
	for _, d := range crossing {
		references := poly.References(g.stmts, d.From.Array)
		if !covered(found, d.From.Array) && !d.From.Array.Pinned && !slices.ContainsFunc(references, func(r poly.Reference) bool { return r.Read || !g.isCell(r) || !r.SameElement(d.From.Access) }) {
			found = append(found, &Reduction{Reference: d.From, Fold: Fold{Folding: Latest}})
		}
	}
	if slices.ContainsFunc(crossing, func(d poly.Dependence) bool { return !covered(found, d.From.Array) }) ||
		slices.ContainsFunc(found, func(r *Reduction) bool { return r.Folding == Counting && !p.fitsCopies(g, r) }) {
		return nil
	}
	return found
}

// isCell reports whether a is one element of the region's own for as long as g runs.
func (g group) isCell(r poly.Reference) bool {
	return r.Array.Base == nil && r.IsAffine() &&
		!slices.ContainsFunc(g.open(r.Statement), func(loop *poly.Loop) bool { return r.Uses(loop.Iterator) })
}

// reduction recognizes references that only ever fold values into an array, in a way that may be regrouped.
func (p *planner) reduction(g group, row Row, references []poly.Reference) *Reduction {
	r, cell := &Reduction{Reference: references[0]}, true
	for _, ref := range references {
		cell = cell && g.isCell(ref) && ref.SameElement(r.Access)
		if !r.accepts(ref.Statement, ref.Statement.Body, ref.Slot) || ref.Statement.Subscripts(ref.Access) {
			return nil
		}
	}
	isFloat, loop := r.Array.Elem.IsFloat(), row.loops[r.Statement]
	regroups := p.reassociates || loop != nil && loop.Sharing != 0
	switch {
	case r.Folding == 0, r.Array.Pinned, isFloat && r.Folding == Arithmetic && !regroups:
		return nil
	case !cell && (isFloat || len(r.Array.Private) > 0 || r.Fold != Fold{Folding: Arithmetic, Op: ir.Add}):
		return nil
	case !cell:
		r.Folding = Counting
	case r.Tracked() && len(references) > 1:
		return nil
	}
	for _, a := range r.Companions {
		if a.Read || !g.isCell(poly.Reference{Statement: r.Statement, Access: a}) || len(poly.References(g.stmts, a.Array)) > 1 {
			return nil
		}
	}
	return r
}

// fitsCopies reports whether the size of a histogram can be known, and is likely to be small beside the work.
func (p *planner) fitsCopies(g group, r *Reduction) bool {
	const workPerBin = 64
	references, bins := poly.References(g.stmts, r.Array), 1.0
	for _, ref := range references {
		moving := without(g.open(ref.Statement), func(loop *poly.Loop) bool { return !ref.Uses(loop.Iterator) })
		bins = max(bins, tripsOf(moving))
	}
	if bins*workPerBin > g.weight(g.heaviest()) {
		return false
	}
	for d := range r.Subscripts {
		if _, bounded := p.model.SubscriptRange(references, d); !bounded {
			return false
		}
	}
	return true
}

// accepts reports whether body, a part of s, uses slot only in updates with r's fold, which the first update sets.
func (r *Reduction) accepts(s *poly.Statement, body ir.Stmt, slot *ir.Symbol) bool {
	fold, companions := foldOf(body, slot)
	if fold.Folding == 0 {
		return !slices.ContainsFunc(ir.Slots(body), func(e *ir.Expr) bool { return ir.Mentions(*e, slot) }) &&
			!slices.ContainsFunc(ir.Children(body), func(child ir.Stmt) bool { return !r.accepts(s, child, slot) })
	}
	if r.Folding != 0 {
		return r.Fold == fold && !r.Tracked() && len(companions) == 0
	}
	r.Fold = fold
	for _, companion := range companions {
		// A tile takes values that the source passes over.
		place, uses := companion.Place, 0
		ir.VisitExprs(s.Body, func(e ir.Expr) { uses += pick(ir.Equal(e, place), 1, 0) })
		if s.AccessAt(place) == nil || uses > 1 || !s.Speculable(companion.Value) {
			return false
		}
		r.Companions = append(r.Companions, s.AccessAt(place))
	}
	return true
}

// foldOf returns the way in which s folds a value into slot, if it does, and the other assignments that it then makes.
func foldOf(s ir.Stmt, slot *ir.Symbol) (fold Fold, companions []*ir.Assign) {
	if branch, ok := s.(*ir.If); ok && len(branch.Else.Stmts) == 0 && ir.Mentions(branch.Cond, slot) {
		for _, child := range branch.Then.Stmts {
			assign, ok := child.(*ir.Assign)
			switch {
			case !ok || ir.Mentions(assign.Value, slot) || ir.SymbolOf(assign.Place) == slot && fold.Folding != 0:
				return Fold{}, nil
			case ir.SymbolOf(assign.Place) != slot:
				companions = append(companions, assign)
			default:
				if fold = choiceOf(&ir.Select{Cond: branch.Cond, Then: assign.Value, Else: assign.Place}, slot); fold.Folding == 0 {
					return fold, nil
				}
			}
		}
		return fold, companions
	}
	assign, ok := s.(*ir.Assign)
	if !ok || ir.SymbolOf(assign.Place) != slot || ir.SymbolOf(assign.Value) == slot {
		return Fold{}, nil
	}
	switch value := assign.Value.(type) {
	case *ir.Select:
		if fold = choiceOf(value, slot); fold.Folding != Taking || fold.IsStrict() {
			return fold, nil
		}
		if !ir.ScalarOf(slot.Type).IsFloat() {
			return fold.strict(), nil
		}
	case *ir.Apply:
		isSlot := func(e ir.Expr) bool { return ir.SymbolOf(e) == slot }
		if rest := without(value.Args, isSlot); (value.Func == ir.FMin || value.Func == ir.FMax) && len(rest) == 1 && !ir.Mentions(rest[0], slot) {
			return Fold{Folding: Library, Func: value.Func}, nil
		}
	}
	for _, op := range []ir.Op{ir.Add, ir.Mul, ir.BitAnd, ir.BitOr, ir.BitXor} {
		if slot.Type != ir.Bool && occursOnceUnder(assign.Value, slot, op) {
			return Fold{Folding: Arithmetic, Op: op}, nil
		}
	}
	return Fold{}, nil
}

// occursOnceUnder reports whether e is slot combined by op with values that do not depend on it.
func occursOnceUnder(e ir.Expr, slot *ir.Symbol, op ir.Op) bool {
	switch e := e.(type) {
	case *ir.Convert:
		// Integer arithmetic in a wider type is the same in the slot's own bits.
		own, to := ir.ScalarOf(slot.Type), ir.ScalarOf(e.To)
		return own.IsInteger() && to.IsInteger() && to.Size() >= own.Size() && occursOnceUnder(e.X, slot, op)
	case *ir.Binary:
		if e.Op != op && (e.Op != ir.Sub || op != ir.Add) {
			return false
		}
		if !ir.Mentions(e.Y, slot) {
			return occursOnceUnder(e.X, slot, op)
		}
		return e.Op == op && !ir.Mentions(e.X, slot) && occursOnceUnder(e.Y, slot, op)
	}
	return ir.SymbolOf(e) == slot
}

// choiceOf recognizes a choice of the lesser or greater of slot and another value.
func choiceOf(choice *ir.Select, slot *ir.Symbol) Fold {
	test, ok := choice.Cond.(*ir.Binary)
	if !ok || test.Op < ir.Lt || test.Op > ir.Ge {
		return Fold{}
	}
	fold := Fold{Folding: Taking, Op: test.Op}
	switch {
	case ir.Equal(test.X, choice.Else) && ir.Equal(test.Y, choice.Then):
		fold.Op = test.Op.Swapped()
	case !ir.Equal(test.X, choice.Then) || !ir.Equal(test.Y, choice.Else):
		return Fold{}
	}
	total, value := choice.Else, choice.Then
	if ir.SymbolOf(value) == slot {
		fold.Folding, total, value = Keeping, value, total
	}
	if ir.SymbolOf(total) != slot || ir.Mentions(value, slot) {
		return Fold{}
	}
	if fold.Folding == Keeping && !ir.ScalarOf(slot.Type).IsFloat() {
		return fold.strict()
	}
	return fold
}
