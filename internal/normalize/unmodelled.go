package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// defeatsModel reports whether a helper's body, even once its loops are normalized, has
// pointers that move or are chosen in ways that no subscript expresses.
func defeatsModel(unit *ir.Unit, h *helper) bool {
	trial := *h.fn
	trial.Body = ir.Clone(h.body)
	alone := &ir.Unit{Functions: []*ir.Function{&trial}, WrapsSigned: unit.WrapsSigned}
	CountLoops(alone)
	SubstituteInductions(alone)
	return contains(trial.Body, func(s ir.Stmt) bool {
		return relatesPointers(s) || (ir.Is[*ir.If](s) || ir.IsLoop(s)) && steersPointer(s)
	})
}

// steersPointer reports whether a branch or loop gives a value to a pointer variable from outside it.
// A counted loop may set one afresh in each iteration.
func steersPointer(s ir.Stmt) bool {
	own := map[*ir.Symbol]bool{}
	ir.Walk(s, func(s ir.Stmt) bool {
		own[ir.Declared(s)] = true
		return true
	})
	for _, use := range analysis.ScalarUses(s) {
		sym := use.Symbol
		isCarried := !ir.Is[*ir.For](s) || use.ReadsEntryValue
		if ir.IsPointer(sym.Type) && use.MayWrite && !own[sym] && isCarried && sym.IsAutomatic() {
			return true
		}
	}
	return false
}

// relatesPointers reports whether s itself compares, subtracts or chooses between
// pointers, other than to count iterations.
func relatesPointers(s ir.Stmt) bool {
	if ir.Is[*ir.For](s) || s.Pos().End == 0 && ir.Defined(s) != nil {
		return false
	}
	for _, slot := range ir.Slots(s) {
		if ir.Any(*slot, usesPointerAsValue) {
			return true
		}
	}
	return false
}

func usesPointerAsValue(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Binary:
		return ir.IsPointer(e.X.Type())
	case *ir.Convert:
		return ir.IsPointer(e.X.Type()) != ir.IsPointer(e.To)
	case *ir.Select:
		return ir.IsPointer(e.Type())
	}
	return false
}
