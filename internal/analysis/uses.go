package analysis

import "heddle/internal/ir"

// Use says how a statement uses a scalar or pointer variable by name.
type Use struct {
	Symbol *ir.Symbol
	// ReadsEntryValue is set if the statement may read the variable before writing it.
	ReadsEntryValue bool
	// MayWrite is set if the statement assigns or declares the variable, or takes its address.
	MayWrite bool
	// MustWrite is set if the variable is written on every way out of the
	// statement, a Break or Continue of the enclosing loop included.
	MustWrite bool
}

// ScalarUses summarizes the scalar and pointer variables of stmt, in order of
// first appearance. Accesses through pointers and by callees are not counted.
func ScalarUses(stmt ir.Stmt) []Use {
	g := newCFG(stmt)
	l := newLiveness(g)
	written := mayWrite(stmt)

	// A variable must be written if no path carries its entry value to the exit.
	var all varSet
	order := scalarsInOrder(stmt)
	for _, sym := range order {
		all = all.with(l.variables.number(sym), true)
	}
	survival := problem[action, varSet]{graph: &g.graph, backward: true, transfer: l.kill, join: union}
	surviving := survival.solve(map[point]varSet{g.exit: all})[g.entry]

	uses := make([]Use, len(order))
	for i, sym := range order {
		uses[i] = Use{
			Symbol:          sym,
			ReadsEntryValue: l.at(g.entry, sym),
			MayWrite:        written[sym],
			MustWrite:       written[sym] && !surviving.get(l.variables.number(sym)),
		}
	}
	return uses
}

func scalarsInOrder(stmt ir.Stmt) []*ir.Symbol {
	var order numbering
	note := func(sym *ir.Symbol) {
		if IsScalarVariable(sym) {
			order.number(sym)
		}
	}
	ir.Walk(stmt, func(s ir.Stmt) bool {
		for _, sym := range Assigned(s) {
			note(sym)
		}
		VisitUses(s, note)
		return true
	})
	return order.symbols
}

func mayWrite(stmt ir.Stmt) map[*ir.Symbol]bool {
	written := AssignedIn(stmt)
	ir.VisitExprs(stmt, func(e ir.Expr) {
		if sym := AddressedVariable(e); sym != nil {
			written[sym] = true
		}
	})
	return written
}
