package analysis

import "heddle/internal/ir"

// action is what happens along an edge of a [cfg]: at most one of these.
type action struct {
	// stmt is executed, without the statements inside it.
	stmt ir.Stmt
	// cond is evaluated, and the edge is taken only if it holds.
	cond ir.Expr
}

// visitUses calls use on each variable that the action needs.
func (a action) visitUses(use func(*ir.Symbol)) {
	if a.cond != nil {
		visitExprUses(a.cond, use)
	} else if a.stmt != nil {
		VisitUses(a.stmt, use)
	}
}

// cfg is the control-flow graph of a statement. Points are numbered in the order of the text.
type cfg struct {
	graph[action]
	// Every way out of the statement leads to exit, and no edge to entry.
	entry, exit point
	extents     map[ir.Stmt]extent
}

// extent holds the points at which a statement starts and completes normally.
type extent struct{ before, after point }

type cfgBuilder struct {
	*cfg
	// These hold the points whose jumps still wait for their target.
	breaks, continues, leaves []point
	gotos                     []pendingGoto
	labels                    map[string]point
	// dispatch is where the innermost switch chooses its case.
	dispatch   point
	hasDefault bool
}

type pendingGoto struct {
	from  point
	label string
}

func newCFG(s ir.Stmt) *cfg {
	b := &cfgBuilder{cfg: &cfg{extents: map[ir.Stmt]extent{}}, labels: map[string]point{}}
	b.entry = b.newPoint()
	b.dispatch = b.entry
	end := b.statement(s, b.entry)
	for _, jump := range b.gotos {
		if target, ok := b.labels[jump.label]; ok {
			b.connect(jump.from, target, action{})
		} else {
			b.leaves = append(b.leaves, jump.from)
		}
	}
	b.exit = b.meet(end, append(append(b.leaves, b.breaks...), b.continues...)...)
	return b.cfg
}

// statement adds s, starting at the given point, and returns the point after it.
func (b *cfgBuilder) statement(s ir.Stmt, before point) point {
	after := before
	switch s := s.(type) {
	case *ir.Block:
		for _, child := range s.Stmts {
			after = b.statement(child, after)
		}
	case *ir.If:
		then := b.statement(s.Then, b.assume(before, s.Cond, true))
		after = b.meet(then, b.statement(s.Else, b.assume(before, s.Cond, false)))
	case *ir.For:
		after = b.countedLoop(s, before)
	case *ir.Loop:
		after = b.loop(s, before)
	case *ir.Switch:
		after = b.switchOn(s, before)
	case *ir.Parallel:
		after = b.statement(s.Body, b.execute(before, s))
	case *ir.Case:
		after = b.meet(before, b.dispatch)
		before, b.hasDefault = after, b.hasDefault || s.Value == nil
	case *ir.Label:
		after = b.meet(before)
		before, b.labels[s.Name] = after, after
	case *ir.Goto:
		b.gotos, after = append(b.gotos, pendingGoto{before, s.Label}), b.newPoint()
	case *ir.Break:
		b.breaks, after = append(b.breaks, before), b.newPoint()
	case *ir.Continue:
		b.continues, after = append(b.continues, before), b.newPoint()
	case *ir.Return:
		b.leaves = append(b.leaves, b.execute(before, s))
		after = b.newPoint()
	default:
		after = b.execute(before, s)
	}
	b.extents[s] = extent{before, after}
	return after
}

func (b *cfgBuilder) countedLoop(s *ir.For, before point) point {
	counter := ir.Ref(s.Counter)
	cond := &ir.Binary{Op: s.Test, X: ir.Cast(s.Limit.Type(), counter), Y: s.Limit}
	step := &ir.Assign{Place: counter, Value: &ir.Binary{Op: ir.Add, X: counter, Y: s.Step}}
	test := b.execute(before, &ir.Assign{Place: counter, Value: s.Start})
	next, breaks := b.loopBody(s.Body, b.assume(test, cond, true))
	b.connect(next, test, action{stmt: step})
	return b.meet(b.assume(test, cond, false), breaks...)
}

func (b *cfgBuilder) loop(s *ir.Loop, before point) point {
	top := b.meet(b.statement(s.Init, before))
	if s.TestLast {
		next, breaks := b.loopBody(s.Body, top)
		test := b.statement(s.Head, b.statement(s.Post, next))
		b.connect(b.assume(test, s.Cond, true), top, action{})
		return b.meet(b.assume(test, s.Cond, false), breaks...)
	}
	test := b.statement(s.Head, top)
	next, breaks := b.loopBody(s.Body, b.assume(test, s.Cond, true))
	b.connect(b.statement(s.Post, next), top, action{})
	return b.meet(b.assume(test, s.Cond, false), breaks...)
}

// loopBody returns the point at which an iteration ends, and those that break out of the loop.
func (b *cfgBuilder) loopBody(body *ir.Block, before point) (next point, breaks []point) {
	outerBreaks, outerContinues := b.breaks, b.continues
	b.breaks, b.continues = nil, nil
	end := b.statement(body, before)
	next, breaks = b.meet(end, b.continues...), b.breaks
	b.breaks, b.continues = outerBreaks, outerContinues
	return next, breaks
}

func (b *cfgBuilder) switchOn(s *ir.Switch, before point) point {
	outerBreaks, outerDispatch, outerHasDefault := b.breaks, b.dispatch, b.hasDefault
	b.breaks, b.dispatch, b.hasDefault = nil, b.execute(before, s), false
	end := b.statement(s.Body, b.newPoint())
	if !b.hasDefault {
		b.breaks = append(b.breaks, b.dispatch)
	}
	after := b.meet(end, b.breaks...)
	b.breaks, b.dispatch, b.hasDefault = outerBreaks, outerDispatch, outerHasDefault
	return after
}

func (b *cfgBuilder) execute(from point, s ir.Stmt) point {
	to := b.newPoint()
	b.connect(from, to, action{stmt: s})
	return to
}

// assume returns the point reached when cond has the given value.
func (b *cfgBuilder) assume(from point, cond ir.Expr, holds bool) point {
	to := b.newPoint()
	if v, constant := ir.IntValue(cond); constant && (v != 0) != holds {
		return to
	}
	if !holds {
		cond = &ir.Unary{Op: ir.Not, X: cond}
	}
	b.connect(from, to, action{cond: cond})
	return to
}

// meet returns a new point to which all the given ones lead.
func (b *cfgBuilder) meet(first point, others ...point) point {
	to := b.newPoint()
	b.connect(first, to, action{})
	for _, from := range others {
		b.connect(from, to, action{})
	}
	return to
}
