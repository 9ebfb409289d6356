package c

import (
	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// unmodelled is the panic with which the lowering of an expression is abandoned.
// It describes the construct to the user, and never gets past [lowerer.attempt].
type unmodelled string

// require abandons the current expression if there is an obstacle.
func require(obstacle string) {
	if obstacle != "" {
		panic(unmodelled(obstacle))
	}
}

// attempt runs lower. If that meets an obstacle, its steps are dropped and the obstacle returned.
func (l *lowerer) attempt(lower func()) (obstacle string) {
	steps, temporaries, effects, depth := l.steps, l.temporaries, l.effects, l.depth
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case unmodelled:
			obstacle = string(fault)
			l.steps, l.temporaries, l.effects, l.depth = steps, temporaries, effects, depth
		default:
			panic(fault)
		}
	}()
	lower()
	return ""
}

// unevaluated is attempt for an operand that is never run.
func (l *lowerer) unevaluated(lower func()) (obstacle string) {
	steps, temporaries, effects := l.steps, l.temporaries, l.effects
	obstacle = l.attempt(lower)
	l.steps, l.temporaries, l.effects = steps, temporaries, effects
	return obstacle
}

// pureValue returns what lower makes of e, or nil if that has side effects or is not modelled.
func (l *lowerer) pureValue(e cc.ExpressionNode, lower func(cc.ExpressionNode) ir.Expr) (result ir.Expr) {
	l.unevaluated(func() {
		var x ir.Expr
		if steps := l.collect(func() { x = lower(e) }); len(steps) == 0 {
			result = x
		}
	})
	return result
}

func (l *lowerer) constantInteger(e cc.ExpressionNode) (int64, bool) {
	x := l.pureValue(e, l.integerValue)
	v, ok := ir.IntValue(x)
	return v, ok && (v >= 0 || x.Type() != ir.Type(ir.Uint64))
}

// run lowers the code in r for its effects, as one opaque step if need be.
func (l *lowerer) run(r stretch, lower func()) {
	if obstacle := l.attempt(lower); obstacle != "" {
		l.opaque(obstacle, r)
	}
}

// compute lowers the code in r for its value. If that is opaque, a temporary of type t stands for it.
func (l *lowerer) compute(r stretch, t *ctype, lower func() ir.Expr) (result ir.Expr) {
	obstacle := l.attempt(func() { result = lower() })
	if obstacle == "" {
		return result
	}
	stand := l.temporary(t, r)
	step := l.opaque(obstacle, r)
	step.Mentions = append(step.Mentions, stand.Symbol)
	return stand
}

// opaque emits a step for the code in r, which must fall through or freeze the function.
func (l *lowerer) opaque(what string, r stretch) *ir.Opaque {
	if l.canJumpOut(r) {
		l.freeze("it may jump out of " + what)
	}
	step := l.newOpaque(what, r)
	l.emit(step)
	return step
}

func (l *lowerer) newOpaque(what string, r stretch) *ir.Opaque {
	l.noteUnknown()
	return &ir.Opaque{Node: l.node(r), What: what, Mentions: l.mentions(r)}
}

// mentions returns the symbols named in r, and marks those whose address may be taken there.
func (l *lowerer) mentions(r stretch) []*ir.Symbol {
	var symbols []*ir.Symbol
	seen := map[*ir.Symbol]bool{}
	selects := false
	for i := r.first; i <= r.last; i++ {
		if !l.isIdentifier(i) {
			continue
		}
		// These yield one of their operands as a place, so an & may apply to any of them.
		selects = selects || l.is(i, "_Generic", "__builtin_choose_expr") && l.isAddressedAt(i)
		e := l.scope.lookup(l.spelling(i))
		if e == nil || e.symbol == nil {
			continue
		}
		if selects || !e.typ.isSimple() || l.isAddressedAt(i) {
			e.symbol.Escaped = true
		}
		if !seen[e.symbol] {
			seen[e.symbol] = true
			symbols = append(symbols, e.symbol)
		}
	}
	return symbols
}
