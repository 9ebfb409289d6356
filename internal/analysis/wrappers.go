package analysis

import (
	"slices"

	"heddle/internal/ir"
)

// holders is the variables through which an allocation wrapper passes its block on the way to returning it.
type holders map[*ir.Symbol]bool

// holdersOf returns nil unless fn returns only null or a fresh block, of which it keeps no copy.
func (f *Facts) holdersOf(fn *ir.Function) holders {
	if found, seen := f.wrappers[fn]; seen || fn == nil {
		return found
	}
	// A recursive call finds no wrapper.
	f.wrappers[fn] = nil
	if fn.Frozen != "" || fn.Replaceable || !ir.IsPointer(fn.Result) {
		return nil
	}
	h := returnedVariables(fn)
	for sym := range h {
		if sym.Storage != ir.Local || sym.Escaped || !ir.IsPointer(sym.Type) {
			return nil
		}
	}
	if len(h) == 0 || ir.Find(fn.Body, func(s ir.Stmt) bool { return !h.keptFreshBy(f, s) }) != nil {
		return nil
	}
	f.wrappers[fn] = h
	return h
}

// returnedVariables returns the variables whose values, perhaps moved or converted, fn may return.
func returnedVariables(fn *ir.Function) holders {
	h := holders{}
	for before := -1; before < len(h); {
		before = len(h)
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if sym := pointerOrigin(h.passedOn(s)); sym != nil {
				h[sym] = true
			}
			return true
		})
	}
	return h
}

// passedOn returns the value that s returns or gives to a holder, or nil.
func (h holders) passedOn(s ir.Stmt) ir.Expr {
	if returned, ok := s.(*ir.Return); ok {
		return returned.Value
	}
	if sym, value := Definition(s); h[sym] {
		return value
	}
	return nil
}

// pointerOrigin returns the variable that e gets by conversions and pointer arithmetic, or nil.
func pointerOrigin(e ir.Expr) *ir.Symbol {
	e = ir.Uncast(e)
	if address, ok := e.(*ir.Address); ok {
		_, pointer := ir.RootOf(address.Of)
		return pointerOrigin(pointer)
	}
	return ir.SymbolOf(e)
}

// keptFreshBy reports whether s gives the holders only new blocks, and gives those to nothing else.
func (h holders) keptFreshBy(f *Facts, s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Opaque:
		return !slices.ContainsFunc(s.Mentions, func(sym *ir.Symbol) bool { return h[sym] })
	case *ir.Call:
		return h.keptFreshByCall(f, s)
	}
	if value := h.passedOn(s); value != nil {
		return isZero(value) || h.isHeld(value)
	}
	return !slices.ContainsFunc(ir.Slots(s), func(slot *ir.Expr) bool { return h.leaks(*slot) })
}

func (h holders) keptFreshByCall(f *Facts, call *ir.Call) bool {
	behaviour, args := f.libraryBehaviour(call), call.Args
	if h[call.Result] && behaviour != allocates && f.holdersOf(f.Callee(call)) == nil {
		return false
	}
	switch {
	case behaviour == allocatesInto && h[AddressedVariable(ir.Uncast(args[0]))],
		(behaviour == fills || behaviour == releases) && call.Result == nil && h.isHeld(args[0]):
		args = args[1:]
	}
	return !slices.ContainsFunc(args, h.leaks)
}

// isHeld reports whether e points into the block, and uses it for nothing else.
func (h holders) isHeld(e ir.Expr) bool {
	e = ir.Uncast(e)
	if address, ok := e.(*ir.Address); ok {
		return h[pointerOrigin(e)] && !h.leaks(address.Of)
	}
	return h[ir.SymbolOf(e)]
}

// leaks reports whether e does more with the block's address than compare it or reach an element.
func (h holders) leaks(e ir.Expr) bool {
	if h[pointerOrigin(e)] {
		return true
	}
	operands := ir.Operands(e)
	switch e := e.(type) {
	case *ir.Index:
		operands = slices.DeleteFunc(operands, h.isHeld)
	case *ir.Binary:
		if e.Op.IsComparison() {
			operands = slices.DeleteFunc(operands, h.isHeld)
		}
	}
	return slices.ContainsFunc(operands, h.leaks)
}
