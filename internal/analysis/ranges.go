package analysis

import (
	"math"

	"heddle/internal/ir"
)

// RangeBefore bounds the value of the integer variable sym when stmt, a
// statement of fn, starts. Where nothing is known, the bounds are the type's.
func (f *Facts) RangeBefore(fn *ir.Function, stmt ir.Stmt, sym *ir.Symbol) Interval {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.rangesOf(fn)
	return r.evaluate(ir.Ref(sym), r.before(stmt))
}

// Constant returns the value that the integer expression e is sure to have when stmt, a statement of fn, starts.
func (f *Facts) Constant(fn *ir.Function, stmt ir.Stmt, e ir.Expr) (value int64, known bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r, t := f.rangesOf(fn), ir.ScalarOf(e.Type())
	bounds := r.evaluate(e, r.before(stmt))
	return bounds.Lo, t.IsInteger() && bounds.Lo == bounds.Hi && !bounds.unbounded(t)
}

// Decide returns the value that cond is sure to have when stmt, a statement of fn, starts.
func (f *Facts) Decide(fn *ir.Function, stmt ir.Stmt, cond ir.Expr) (holds, decided bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.rangesOf(fn)
	return r.decide(cond, r.before(stmt))
}

// DecideAnywhere is like [Facts.Decide], but knows only the variables that never change.
func (f *Facts) DecideAnywhere(cond ir.Expr) (holds, decided bool) {
	return (&ranges{facts: f}).decide(cond, rangeState{reached: true})
}

func (r *ranges) decide(cond ir.Expr, state rangeState) (holds, decided bool) {
	mayHold, mayFail := r.assume(cond, true, state).reached, r.assume(cond, false, state).reached
	return mayHold, mayHold != mayFail
}

// bound is what is known about one variable; the zero bound says nothing.
type bound struct {
	Interval
	known bool
}

// rangeState is what is known at one point; the zero state says that it is never reached.
type rangeState struct {
	reached bool
	bounds  *varMap[bound]
}

// ranges holds the states of one function. It tracks the integer and Bool variables that are not exposed.
type ranges struct {
	facts     *Facts
	cfg       *cfg
	variables numbering
	// statics lists the tracked variables that a callee might change.
	statics []*ir.Symbol
	// states is nil while it is being computed, and for a frozen function.
	states []rangeState
}

func (f *Facts) rangesOf(fn *ir.Function) *ranges {
	flow := f.flowOf(fn)
	if flow.ranges != nil {
		return flow.ranges
	}
	r := &ranges{facts: f, cfg: flow.cfg}
	flow.ranges = r
	if fn.Frozen != "" {
		return r
	}
	for _, sym := range scalarsInOrder(fn.Body) {
		if !sym.IsAutomatic() && r.tracks(sym) {
			r.statics = append(r.statics, sym)
			r.variables.number(sym)
		}
	}
	p := problem[action, rangeState]{
		graph:    &r.cfg.graph,
		transfer: r.transfer,
		join:     joinRanges,
		widen:    func(a, b rangeState) rangeState { return mergeRanges(a, b, widenInterval) },
	}
	states := p.solve(map[point]rangeState{r.cfg.entry: r.entryState(fn)})
	p.narrow(states)
	r.states = states
	return r
}

// entryState bounds the parameters by the arguments of every call, where all are known.
func (r *ranges) entryState(fn *ir.Function) rangeState {
	entry := rangeState{reached: true}
	if r.facts.hasUnseenCallers(fn) {
		return entry
	}
	for i, param := range fn.Params {
		if !r.tracks(param) {
			continue
		}
		var passed rangeState
		for _, arg := range r.facts.calls.arguments(fn, i) {
			caller := r.facts.rangesOf(arg.caller)
			passed = joinRanges(passed, r.set(entry, param, caller.evaluate(arg.value, caller.before(arg.at))))
		}
		if passed.reached {
			entry = passed
		}
	}
	return entry
}

// before returns the state in which to evaluate an expression at stmt.
func (r *ranges) before(stmt ir.Stmt) rangeState {
	if where, ok := r.cfg.extents[stmt]; ok && r.states != nil {
		return r.states[where.before]
	}
	return rangeState{}
}

func joinRanges(a, b rangeState) rangeState { return mergeRanges(a, b, Interval.hull) }

func mergeRanges(a, b rangeState, merge func(a, b Interval) Interval) rangeState {
	if !a.reached {
		return b
	}
	if b.reached {
		a.bounds = a.bounds.merge(b.bounds, func(x, y bound) bound {
			if !x.known || !y.known {
				return bound{}
			}
			return bound{merge(x.Interval, y.Interval), true}
		})
	}
	return a
}

// widenInterval gives up each end that moves. Reading a variable cuts the result down to its type.
func widenInterval(old, next Interval) Interval {
	if next.Lo < old.Lo {
		old.Lo = math.MinInt64
	}
	if next.Hi > old.Hi {
		old.Hi = math.MaxInt64
	}
	return old
}

func (r *ranges) tracks(sym *ir.Symbol) bool {
	return (sym.Type == ir.Bool || ir.ScalarOf(sym.Type).IsInteger()) && !r.facts.Exposed(sym) && !r.facts.isConstant(sym)
}

// isConstant reports whether sym keeps a known initial value for the whole run.
func (f *Facts) isConstant(sym *ir.Symbol) bool {
	return sym.Initial != nil && !sym.IsAutomatic() && (sym.ReadOnly || !f.Exposed(sym) && !f.assigned[sym])
}

func (r *ranges) set(state rangeState, sym *ir.Symbol, value Interval) rangeState {
	if r.tracks(sym) {
		var b bound
		if value != limitsOf(ir.ScalarOf(sym.Type)) {
			b = bound{value, true}
		}
		state.bounds = state.bounds.with(r.variables.number(sym), b)
	}
	return state
}

func (r *ranges) forget(state rangeState, sym *ir.Symbol) rangeState {
	return r.set(state, sym, limitsOf(ir.ScalarOf(sym.Type)))
}

func (r *ranges) transfer(a action, state rangeState) rangeState {
	if !state.reached {
		return state
	}
	if a.cond != nil {
		return r.assume(a.cond, true, state)
	}
	if a.stmt == nil {
		return state
	}
	if sym, value := Definition(a.stmt); value != nil && r.tracks(sym) {
		return r.set(state, sym, r.evaluate(value, state))
	}
	for _, sym := range Assigned(a.stmt) {
		state = r.forget(state, sym)
	}
	if RunsOtherCode(a.stmt) {
		for _, sym := range r.statics {
			if r.facts.calleeAccess(a.stmt, sym)&writes != 0 {
				state = r.forget(state, sym)
			}
		}
	}
	return state
}

// assume returns state refined by the knowledge that cond has the given value.
func (r *ranges) assume(cond ir.Expr, holds bool, state rangeState) rangeState {
	if not, ok := cond.(*ir.Unary); ok {
		return r.assume(not.X, !holds, state)
	}
	e, ok := cond.(*ir.Binary)
	switch {
	case !state.reached:
		return state
	case !ok:
		if value := r.evaluate(cond, state); value.Lo == value.Hi && (value.Lo != 0) != holds {
			return rangeState{}
		}
		return state
	case e.Op == ir.And && holds, e.Op == ir.Or && !holds:
		return r.assume(e.Y, holds, r.assume(e.X, holds, state))
	case e.Op == ir.And, e.Op == ir.Or:
		return joinRanges(r.assume(e.X, holds, state), r.assume(e.Y, holds, state))
	case !e.Op.IsComparison() || !ir.ScalarOf(e.X.Type()).IsInteger():
		return state
	}
	op, t := e.Op, ir.ScalarOf(e.X.Type())
	if !holds {
		op = op.Negated()
	}
	x, y := r.evaluate(e.X, state), r.evaluate(e.Y, state)
	x, y = x.satisfying(op, t, y), y.satisfying(op.Swapped(), t, x)
	if x.empty() || y.empty() {
		return rangeState{}
	}
	return r.restrict(e.Y, y, r.restrict(e.X, x, state))
}

// restrict records that e lies in value, if e is a variable or keeps the value of one.
func (r *ranges) restrict(e ir.Expr, value Interval, state rangeState) rangeState {
	switch e := e.(type) {
	case *ir.Var:
		return r.set(state, e.Symbol, value)
	case *ir.Convert:
		if _, kept := r.converted(e, state); kept {
			return r.restrict(e.X, value, state)
		}
	}
	return state
}

// converted bounds a conversion to an integer, and reports whether it keeps its operand's value.
func (r *ranges) converted(e *ir.Convert, state rangeState) (value Interval, kept bool) {
	from, to := ir.ScalarOf(e.X.Type()), ir.ScalarOf(e.To)
	if from.IsInteger() || from == ir.Bool {
		if value := r.evaluate(e.X, state); value.survives(from, to) {
			return value, true
		}
	}
	return limitsOf(to), false
}

// evaluate bounds an integer expression.
func (r *ranges) evaluate(e ir.Expr, state rangeState) Interval {
	t := ir.ScalarOf(e.Type())
	if _, constant := e.(*ir.Const); t == ir.Bool && !constant && ir.SymbolOf(e) == nil {
		return limitsOf(t)
	}
	if !t.IsInteger() && t != ir.Bool {
		return limitsOf(ir.Int64)
	}
	wraps := Wraps(r.facts.unit, t)
	switch e := e.(type) {
	case *ir.Const:
		return constantInterval(t, e.Int)
	case *ir.Var:
		if r.facts.isConstant(e.Symbol) {
			return constantInterval(t, e.Symbol.Initial.Int)
		}
		if b := state.bounds.get(r.variables.number(e.Symbol)); b.known {
			return b.intersect(limitsOf(t))
		}
	case *ir.Convert:
		value, _ := r.converted(e, state)
		return value
	case *ir.Select:
		return r.evaluate(e.Then, r.assume(e.Cond, true, state)).hull(r.evaluate(e.Else, r.assume(e.Cond, false, state)))
	case *ir.Unary:
		if e.Op == ir.Neg {
			return combine(ir.Sub, t, Interval{}, r.evaluate(e.X, state), wraps)
		}
	case *ir.Binary:
		op, y := e.Op, r.evaluate(e.Y, state)
		if v, ok := ir.IntValue(e.Y); ok && op == ir.Add && t.IsUnsigned() {
			// An unsigned counter goes down by adding a large step.
			if step := ir.IntegerOfSize(t.Size(), true).Wrap(v); step < 0 {
				op, y = ir.Sub, constantInterval(t, -step)
			}
		}
		return combine(op, t, r.evaluate(e.X, state), y, wraps)
	}
	return limitsOf(t)
}

// Wraps reports whether overflow in the integer type t is defined. It is in the
// narrow types, whose arithmetic is done in a wider one and converted back.
func Wraps(unit *ir.Unit, t ir.Scalar) bool {
	return unit.WrapsSigned || t != ir.Int32 && t != ir.Int64
}
