package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// readsOnly reports whether ok holds of every place whose value e reads.
func readsOnly(e ir.Expr, ok func(place ir.Expr) bool) bool {
	if address, isAddress := e.(*ir.Address); isAddress {
		return locatedByOnly(address.Of, ok)
	}
	if ir.IsPlace(e) {
		return ok(e) && locatedByOnly(e, ok)
	}
	for _, operand := range ir.Operands(e) {
		if !readsOnly(operand, ok) {
			return false
		}
	}
	return true
}

// locatedByOnly reports whether ok holds of every place that is read to find the given one.
func locatedByOnly(place ir.Expr, ok func(ir.Expr) bool) bool {
	switch e := place.(type) {
	case *ir.Var:
		return true
	case *ir.Field:
		return locatedByOnly(e.Base, ok)
	case *ir.Index:
		if !ir.IsPointer(e.Base.Type()) {
			return readsOnly(e.At, ok) && locatedByOnly(e.Base, ok)
		}
		return readsOnly(e.At, ok) && readsOnly(e.Base, ok)
	}
	return readsOnly(place, ok)
}

// invariance decides which expressions keep their value while a statement runs.
type invariance struct {
	facts    *analysis.Facts
	during   ir.Stmt
	assigned map[*ir.Symbol]bool
}

func invarianceOf(facts *analysis.Facts, during ir.Stmt) invariance {
	return invariance{facts, during, analysis.AssignedIn(during)}
}

// holds reports whether e reads no memory, and no variable that might change.
func (v invariance) holds(e ir.Expr) bool {
	return readsOnly(e, func(place ir.Expr) bool {
		sym := ir.SymbolOf(place)
		return sym != nil && analysis.IsScalarVariable(sym) && (sym.ReadOnly || isPrivate(v.facts, v.during, sym))
	}) && !v.namesAssigned(e)
}

// namesAssigned reports whether e names a variable that the statement assigns or declares.
func (v invariance) namesAssigned(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool { return v.assigned[ir.SymbolOf(e)] })
}

// isPrivate reports whether, while s runs, sym is used only where s names it.
func isPrivate(facts *analysis.Facts, s ir.Stmt, sym *ir.Symbol) bool {
	return !facts.Exposed(sym) && (sym.IsAutomatic() || !facts.CallsMayTouch(s, sym))
}
