package code

import (
	"slices"

	"heddle/internal/ir"
)

// DeclareMissing declares the automatic variables that fn uses without a declaration.
func DeclareMissing(fn *ir.Function) {
	missing := slices.DeleteFunc(ir.FreeVariables(fn.Body), func(sym *ir.Symbol) bool { return slices.Contains(fn.Params, sym) })
	declare(fn.Body, missing, nil, nil)
}

// declare declares each variable in the innermost block that holds all its uses, just ahead of the first. A loop counts
// as a use of the variables that it carries. Those that may be read while unset start as zero, so that they can be stored.
func declare(body *ir.Block, variables []*ir.Symbol, carried map[ir.Stmt][]*ir.Symbol, unset map[*ir.Symbol]bool) {
	// A path alternates blocks and the statements in them.
	paths := map[*ir.Symbol][]ir.Stmt{}
	for _, sym := range variables {
		paths[sym] = nil
	}
	var visit func(b *ir.Block, path []ir.Stmt)
	visit = func(b *ir.Block, path []ir.Stmt) {
		for _, s := range b.Stmts {
			path := append(slices.Clip(path), b, s)
			occurs := func(sym *ir.Symbol) {
				if first, wanted := paths[sym]; wanted {
					paths[sym] = sharedPath(first, path)
				}
			}
			for _, sym := range append(slices.Clip(carried[s]), ir.Defined(s)) {
				occurs(sym)
			}
			for _, slot := range ir.Slots(s) {
				ir.Visit(*slot, func(e ir.Expr) { occurs(ir.SymbolOf(e)) })
			}
			if inner, ok := s.(*ir.Block); ok {
				visit(inner, path)
				continue
			}
			for _, child := range ir.Children(s) {
				inner, _ := child.(*ir.Block)
				visit(inner, path)
			}
		}
	}
	visit(body, nil)
	ahead := map[ir.Stmt][]ir.Stmt{}
	for _, sym := range variables {
		if path := paths[sym]; path != nil {
			first := path[len(path)-1]
			if ahead[first] = append(ahead[first], &ir.Declare{Symbol: sym}); unset[sym] {
				ahead[first] = append(ahead[first], Set(ir.Ref(sym), Zero(sym.Type)))
			}
		}
	}
	Replace(body, func(s ir.Stmt) []ir.Stmt { return append(ahead[s], s) })
}

// sharedPath cuts first after the last block that it has in common with next, and keeps its own statement there.
func sharedPath(first, next []ir.Stmt) []ir.Stmt {
	if first == nil {
		return next
	}
	depth := 2
	for depth < min(len(first), len(next)) && first[depth] == next[depth] {
		depth += 2
	}
	return first[:depth]
}
