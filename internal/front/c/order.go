package c

import "heddle/internal/ir"

// effects says what some code does to storage that a called function could also reach.
type effects uint8

const (
	reads effects = 1 << iota
	writes
	// outlivingWrites are those writes that the function's caller could see.
	outlivingWrites
	callReads
	callWrites
	// callState is a call that changes only what the C library keeps to itself, as rand does.
	callState

	everything = reads | writes | outlivingWrites | callReads | callWrites | callState
)

// disturbs reports whether running a first or last could change the outcome of b. Direct
// accesses never count against each other, since C leaves that undefined if they overlap.
func (a effects) disturbs(b effects) bool {
	return a&callWrites != 0 && b != 0 || a&writes != 0 && b&callReads != 0 || a&b&callState != 0
}

// asCall returns the effects of calling a function whose body has these.
func (a effects) asCall() effects {
	call := a & (callReads | callWrites | callState)
	if a&reads != 0 {
		call |= callReads
	}
	if a&outlivingWrites != 0 {
		call |= callWrites
	}
	return call
}

// unordered lowers one of several operands whose order C leaves open; others holds the
// effects of those before it. If the order could matter, only the host knows which it takes.
func (l *lowerer) unordered(others *effects, lower func() value) value {
	before := l.effects
	l.effects = 0
	v := lower()
	if own := l.effects; own.disturbs(*others) || others.disturbs(own) {
		panic(unmodelled("an expression that may depend on the order in which its calls are made"))
	}
	*others |= l.effects
	l.effects |= before
	return v
}

func (l *lowerer) noteRead(place ir.Expr) {
	if root, _ := ir.RootOf(place); root == nil || !root.ReadOnly && l.isReachable(root) {
		l.effects |= reads
	}
}

func (l *lowerer) noteWrite(place ir.Expr) {
	if root, _ := ir.RootOf(place); root == nil || !root.IsAutomatic() {
		l.effects |= writes | outlivingWrites
	} else if l.isReachable(root) {
		l.effects |= writes
	}
}

// isReachable reports whether a called function might get at sym.
func (l *lowerer) isReachable(sym *ir.Symbol) bool {
	if sym.Scope.End == 0 {
		return false
	}
	simple := ir.ScalarOf(sym.Type) != 0 || ir.IsPointer(sym.Type)
	return !sym.IsAutomatic() || !simple || l.uses().isAddressed(sym)
}

// effectsOfCall returns what a call of callee with these arguments may do.
func (l *lowerer) effectsOfCall(callee *entity, args []ir.Expr) effects {
	const unknown = callReads | callWrites | callState
	if callee.definition != nil {
		if l.waiting < maxCalleeDepth {
			l.unit.lower(callee.definition, l.waiting+1)
		}
		if !callee.definition.done || callee.definition.function.Replaceable {
			return unknown
		}
		return callee.definition.effects.asCall()
	}
	switch {
	case !callee.system:
		return unknown
	case callee.attributes.has("const"):
		return 0
	case callee.attributes.has("pure"):
		return callReads
	}
	for _, arg := range args {
		if ir.ScalarOf(arg.Type()) == 0 {
			return unknown
		}
	}
	if callee.attributes.has("leaf") {
		return callState
	}
	return unknown
}
