package normalize

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// recounter gives a loop a new counter that numbers its iterations. The loop
// may be controlled by a pointer, and may update and test in any order.
type recounter struct {
	loopCounter
	loop *ir.Loop
	// head is the steps of the test, and iteration all that runs from one successful test to the next.
	head      []ir.Stmt
	iteration *ir.Block
	invariant invariance
	known     knownValues
	// snapshots save the values that variables have before the loop changes them.
	snapshots []*ir.Declare
}

// recount returns loop as a For over a new counter, or nil. The updates stay in
// the body, for [SubstituteInductions]. known holds before the first test.
func (c loopCounter) recount(loop *ir.Loop, test *ir.Binary, known knownValues) ir.Stmt {
	r := &recounter{loopCounter: c, loop: loop, head: flatten(loop.Head.Stmts...), known: known}
	head, post := steps(unpickable(loop.Head), r.head...), steps(unpickable(loop.Post), loop.Post.Stmts...)
	r.iteration = &ir.Block{Node: loop.Body.Node, Inline: loop.Body.Inline}
	if loop.TestLast {
		r.iteration.Stmts = slices.Concat(loop.Body.Stmts, []ir.Stmt{post, head})
	} else {
		r.iteration.Stmts = slices.Concat([]ir.Stmt{head}, loop.Body.Stmts, []ir.Stmt{post})
	}
	if !runsWholeIterations(c.facts, c.function, r.iteration) || slices.ContainsFunc(r.head, r.isMoreThanBookkeeping) {
		return nil
	}
	r.invariant = invarianceOf(c.facts, r.iteration)
	for _, test := range bothWays(test) {
		if p, ok := r.progression(test); ok {
			if counted := r.rebuild(p); counted != nil {
				return counted
			}
		}
	}
	return nil
}

// isMoreThanBookkeeping reports whether a step of the test could change what the limit reads.
func (r *recounter) isMoreThanBookkeeping(s ir.Stmt) bool {
	return !ir.Is[*ir.Assign](s) || ir.Defined(s) == nil || r.facts.Exposed(ir.Defined(s))
}

// progression describes the left side of test, if that moves in step with a variable.
func (r *recounter) progression(test *ir.Binary) (progression, bool) {
	// Going back through the head finds the variable that a temporary copies, as in n--.
	tested, later := test.X, []ir.Stmt(nil)
	for i, s := range slices.Backward(r.head) {
		if sym, value := analysis.Definition(s); isInvented(sym) && ir.SymbolOf(value) != nil && ir.Mentions(tested, sym) &&
			assignmentCounts(r.iteration)[sym] == 1 {
			tested, later = ir.Substitute(tested, knownValues{sym: value}), r.head[i:]
			break
		}
	}
	for _, v := range findInductions(r.unit, r.iteration, r.invariant, nil) {
		if !r.movesWith(tested, v.variable) || r.invariant.namesAssigned(test.Y) {
			continue
		}
		first := ir.Substitute(ir.Ref(v.variable), r.known)
		if (r.loop.TestLast || slices.Contains(r.head, v.stmt)) && !slices.Contains(later, v.stmt) {
			first = v.advance(r.unit, first, ir.Int(1))
		}
		if !isWidened(tested, v.variable) {
			first = ir.Substitute(tested, knownValues{v.variable: first})
		}
		return progression{update: v.update, first: first, limit: test.Y, test: test.Op}, true
	}
	return progression{}, false
}

// movesWith reports whether e is sym, or lies at a fixed distance from it without wrapping.
func (r *recounter) movesWith(e ir.Expr, sym *ir.Symbol) bool {
	if !ir.IsPointer(sym.Type) {
		offset := addend(e, sym)
		return isWidened(e, sym) ||
			offset != nil && e.Type() == sym.Type && !analysis.Wraps(r.unit, ir.ScalarOf(sym.Type)) && r.isFixed(offset)
	}
	base, offsets := splitPointer(e)
	return ir.SymbolOf(base) == sym && !slices.ContainsFunc(offsets, func(e ir.Expr) bool { return !r.isFixed(e) })
}

func (r *recounter) isFixed(e ir.Expr) bool {
	return r.invariant.holds(e) && !ir.Any(e, ir.DivisionMayTrap)
}

// rebuild returns the counted loop, between what must run before and after it, or nil.
func (r *recounter) rebuild(p progression) ir.Stmt {
	fixed := r.invariant.holds(p.limit)
	// The counted loop evaluates its limit before the first iteration, which a do loop does not.
	isSafeEarly := !ir.Any(p.limit, ir.DivisionMayTrap) && readsOnly(p.limit, func(place ir.Expr) bool { return ir.SymbolOf(place) != nil })
	if !fixed && !p.followsLimit(r.unit) || r.loop.TestLast && (!isSafeEarly || !fixed && p.test == ir.Ne) {
		return nil
	}
	if ir.IsPointer(p.variable.Type) {
		p.limit = ir.Substitute(p.limit, r.known)
	}
	trips := p.passes(r.unit)
	if trips == nil {
		return nil
	}
	if r.loop.TestLast {
		trips = ir.Bin(ir.Add, ir.Bin(ir.Max, trips, ir.Int(0)), ir.Int(1))
	}
	number := r.invent(ir.NewLocal(p.variable.Name+"_step", ir.Int64))
	counted := ir.Count(number, ir.Int(0), r.onEntry(trips), ir.Int(1))
	counted.Node, counted.Body = r.loop.Node, r.iteration
	if !fixed && p.test == ir.Ne {
		counted.Test = ir.Ne
	}
	after := r.deriveForInnerLoops(counted, p.update, fixed)
	if !r.loop.TestLast {
		after = append(after, ir.Clone(steps(unpickable(r.loop.Head), r.head...)))
	}
	stmts := flatten(r.loop.Init.Stmts...)
	for _, snapshot := range r.snapshots {
		stmts = append(stmts, snapshot)
	}
	return steps(r.loop.Node, slices.Concat(stmts, []ir.Stmt{counted}, flatten(after...))...)
}

// deriveForInnerLoops computes the variable from the counter at the top of each
// iteration if inner loops use it, since substituting it there would keep them
// from being picked. It returns what must follow the loop.
func (r *recounter) deriveForInnerLoops(loop *ir.For, u update, fixed bool) []ir.Stmt {
	if !contains(loop.Body, func(s ir.Stmt) bool { return ir.IsLoop(s) && touches(s, u.variable) }) {
		return nil
	}
	first := r.onEntry(ir.Substitute(ir.Ref(u.variable), r.known))
	after := func(times ir.Expr) []ir.Stmt {
		return []ir.Stmt{&ir.Assign{Node: unpickable(loop), Place: ir.Ref(u.variable), Value: u.advance(r.unit, first, times)}}
	}
	loop.Body.Stmts = append(after(ir.Ref(loop.Counter)), loop.Body.Stmts...)
	if !fixed {
		return nil
	}
	return after(tripCount(loop, 1))
}

// onEntry returns e with snapshots in place of the variables that the loop assigns.
func (r *recounter) onEntry(e ir.Expr) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		sym := ir.SymbolOf(e)
		if !r.invariant.assigned[sym] {
			return nil
		}
		i := slices.IndexFunc(r.snapshots, func(d *ir.Declare) bool { return ir.SymbolOf(d.Init) == sym })
		if i < 0 {
			i, r.snapshots = len(r.snapshots), append(r.snapshots, ir.Let(sym.Name+"_first", e))
			r.invent(r.snapshots[i].Symbol)
		}
		return ir.Ref(r.snapshots[i].Symbol)
	})
}

// countByTwin handles a signed counter that is stepped in another type, as by
// i += 4u. That wraps where i += 4 would overflow, so an unsigned twin does the counting.
func (c loopCounter) countByTwin(loop *ir.Loop, test *ir.Binary) ir.Stmt {
	counter, post := ir.SymbolOf(test.X), flatten(loop.Post.Stmts...)
	if counter == nil || len(post) != 1 || ir.Defined(post[0]) != counter {
		return nil
	}
	_, value := analysis.Definition(post[0])
	convert, ok := value.(*ir.Convert)
	if !ok || addend(convert.X, counter) == nil || !invarianceOf(c.facts, loop.Body).holds(test.X) || ir.Mentions(test.Y, counter) {
		return nil
	}
	t := ir.IntegerOfSize(ir.ScalarOf(counter.Type).Size(), false)
	twin, at := ir.NewLocal(counter.Name+"_bits", t), unpickable(loop)
	step, constant := ir.IntValue(addend(convert.X, counter))
	if !constant {
		return nil
	}
	follow := func() ir.Stmt { return &ir.Assign{Node: at, Place: test.X, Value: ir.Cast(counter.Type, ir.Ref(twin))} }
	body := *loop.Body
	body.Stmts = append([]ir.Stmt{follow()}, body.Stmts...)
	counted := &ir.For{
		Node: loop.Node, Counter: twin, Start: ir.Cast(t, test.X), Limit: test.Y, Step: ir.Number(t, step), Test: test.Op, Body: &body,
	}
	if !c.keepsContract(counted) {
		return nil
	}
	declare := &ir.Declare{Node: at, Symbol: c.invent(twin)}
	return steps(loop.Node, append(flatten(loop.Init.Stmts...), declare, counted, follow())...)
}
