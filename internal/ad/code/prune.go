package code

import (
	"slices"

	"heddle/internal/ir"
)

// Prune removes the assignments to automatic variables that nothing needs, and the loops and branches that are
// left empty. It keeps those to the variables that body does not declare. body must be structured.
func Prune(body *ir.Block) {
	declared, needed := map[*ir.Symbol]bool{}, map[*ir.Symbol]bool{}
	assignments, parent, kept := map[*ir.Symbol][]ir.Stmt{}, map[ir.Stmt]ir.Stmt{}, map[ir.Stmt]bool{}
	var work []ir.Stmt
	ir.Walk(body, func(s ir.Stmt) bool {
		for _, child := range ir.Children(s) {
			parent[child] = s
		}
		var target *ir.Symbol
		switch s := s.(type) {
		case *ir.Declare:
			target, declared[s.Symbol] = s.Symbol, true
		case *ir.Assign:
			target, _ = ir.RootOf(s.Place)
		case *ir.Block, *ir.If, *ir.For, *ir.Loop, *ir.Comment:
			return true
		}
		if declared[target] {
			assignments[target] = append(assignments[target], s)
		} else {
			work = append(work, s)
		}
		return true
	})
	need := func(sym *ir.Symbol) {
		if !needed[sym] {
			needed[sym], work = true, append(work, assignments[sym]...)
		}
	}
	for len(work) > 0 {
		s := work[len(work)-1]
		for work = work[:len(work)-1]; s != nil && !kept[s]; s = parent[s] {
			kept[s] = true
			for _, slot := range ir.Slots(s) {
				ir.Visit(*slot, func(e ir.Expr) { need(ir.SymbolOf(e)) })
			}
		}
	}
	ir.Walk(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Call:
			if declared[s.Result] && !needed[s.Result] {
				s.Result = nil
			}
		case *ir.Block:
			s.Stmts = slices.DeleteFunc(s.Stmts, func(s ir.Stmt) bool { return !kept[s] && !ir.Is[*ir.Comment](s) })
		}
		return true
	})
}
