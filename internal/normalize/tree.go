package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// unpickable returns a node that keeps s's lines, for messages, but covers no text.
func unpickable(s ir.Stmt) ir.Node {
	span := s.Pos()
	span.Start, span.End = 0, 0
	return ir.Node{Span: span}
}

// steps returns one statement, at node, that consists of stmts.
func steps(node ir.Node, stmts ...ir.Stmt) *ir.Block {
	return &ir.Block{Node: node, Stmts: stmts, Inline: true}
}

// gap returns what stands in for s once it is taken out of its block.
func gap(s ir.Stmt) ir.Stmt { return steps(unpickable(s)) }

// flatten returns stmts with each Inline block replaced by its steps.
func flatten(stmts ...ir.Stmt) []ir.Stmt {
	var flat []ir.Stmt
	for _, s := range stmts {
		if block, ok := s.(*ir.Block); ok && block.Inline {
			flat = append(flat, flatten(block.Stmts...)...)
		} else {
			flat = append(flat, s)
		}
	}
	return flat
}

// replaceStatements replaces each statement of the blocks in s by f of it, from the inside out.
func replaceStatements(s ir.Stmt, f func(ir.Stmt) ir.Stmt) {
	block, isBlock := s.(*ir.Block)
	for i, child := range ir.Children(s) {
		replaceStatements(child, f)
		if isBlock {
			block.Stmts[i] = f(child)
		}
	}
}

func is[T ir.Stmt](s ir.Stmt) bool {
	_, ok := s.(T)
	return ok
}

func contains(s ir.Stmt, test func(ir.Stmt) bool) bool { return ir.Find(s, test) != nil }

// containsOutside reports whether test holds of a statement in s that no shield encloses.
func containsOutside(s ir.Stmt, test, shield func(ir.Stmt) bool) bool {
	found := false
	ir.Walk(s, func(s ir.Stmt) bool {
		found = found || test(s)
		return !found && !shield(s)
	})
	return found
}

// continuesOut reports whether s holds a Continue of the loop around it.
func continuesOut(s ir.Stmt) bool { return containsOutside(s, is[*ir.Continue], ir.IsLoop) }

// breaksOut reports whether s holds a Break of the loop or switch around it.
func breaksOut(s ir.Stmt) bool {
	return containsOutside(s, is[*ir.Break], func(s ir.Stmt) bool { return ir.IsLoop(s) || is[*ir.Switch](s) })
}

// switchedInto reports whether s holds a Case of a switch around it.
func switchedInto(s ir.Stmt) bool { return containsOutside(s, is[*ir.Case], is[*ir.Switch]) }

// touches reports whether s names sym in any way.
func touches(s ir.Stmt, sym *ir.Symbol) bool {
	found := false
	ir.Walk(s, func(s ir.Stmt) bool {
		visitMentions(s, func(other *ir.Symbol) { found = found || other == sym })
		return !found
	})
	return found
}

// visitMentions calls f on each use and each assignment of a variable by s itself.
func visitMentions(s ir.Stmt, f func(*ir.Symbol)) {
	analysis.VisitUses(s, f)
	for _, sym := range analysis.Assigned(s) {
		f(sym)
	}
}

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
