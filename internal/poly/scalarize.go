package poly

import (
	"slices"

	"heddle/internal/ir"
)

// scalarize copies structures member by member, and replaces each structure
// that body declares by a variable for each member. It reports whether it changed anything.
func scalarize(body *ir.Block) bool {
	changed := false
	replace(body, func(s ir.Stmt) []ir.Stmt {
		var before []ir.Stmt
		place, value := ir.Expr(nil), ir.Expr(nil)
		switch s := s.(type) {
		case *ir.Assign:
			place, value = s.Place, s.Value
		case *ir.Declare:
			before, place, value = []ir.Stmt{&ir.Declare{Node: s.Node, Symbol: s.Symbol}}, ir.Ref(s.Symbol), s.Init
		}
		if value == nil || isValue(place.Type()) || movesDuringCopy(place) || movesDuringCopy(value) {
			return nil
		}
		copies, ok := memberwise(s.Pos(), place, value)
		if !ok {
			return nil
		}
		changed = true
		return append(before, copies...)
	})
	// A member that is a structure is split on the next round.
	for splitRecords(body) {
		changed = true
	}
	return changed
}

func isRecord(t ir.Type) bool {
	record, ok := t.(*ir.Record)
	return ok && !record.Union && !record.Partial
}

// replace puts in place of each statement in body what f returns for it, unless that is nil.
func replace(body *ir.Block, f func(ir.Stmt) []ir.Stmt) {
	ir.Walk(body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			var stmts []ir.Stmt
			for _, child := range block.Stmts {
				if replacement := f(child); replacement != nil {
					stmts = append(stmts, replacement...)
				} else {
					stmts = append(stmts, child)
				}
			}
			block.Stmts = stmts
		}
		return true
	})
}

// movesDuringCopy reports whether the way to an aggregate reads the kind of member that a copy of one writes, as in x = *x.next.
func movesDuringCopy(place ir.Expr) bool {
	copied, moves := leavesOf(place), false
	for _, operand := range ir.Operands(place) {
		visitReads(operand, false, func(read ir.Expr, _ bool) {
			moves = moves || slices.ContainsFunc(copied, func(leaf ir.Expr) bool { return lastMember(read) != nil && lastMember(read) == lastMember(leaf) })
		})
	}
	return moves
}

func lastMember(place ir.Expr) *ir.Member {
	switch e := place.(type) {
	case *ir.Field:
		return e.Member
	case *ir.Index:
		if !ir.IsPointer(e.Base.Type()) {
			return lastMember(e.Base)
		}
	}
	return nil
}

// memberwise returns the assignments of scalars and pointers that copy value to place.
func memberwise(at ir.Span, place, value ir.Expr) (copies []ir.Stmt, ok bool) {
	const mostCopies = 32
	var parts []func(ir.Expr) ir.Expr
	switch t := place.Type().(type) {
	case *ir.Record:
		for _, member := range t.Members {
			parts = append(parts, func(e ir.Expr) ir.Expr { return &ir.Field{Node: ir.Node{Span: at}, Base: e, Member: member} })
		}
	case ir.Array:
		extent, _ := ir.IntValue(t.Extent)
		for i := range min(extent, mostCopies+1) {
			parts = append(parts, func(e ir.Expr) ir.Expr { return &ir.Index{Node: ir.Node{Span: at}, Base: e, At: ir.Int(i)} })
		}
	default:
		return []ir.Stmt{&ir.Assign{Node: ir.Node{Span: at}, Place: place, Value: value}}, isValue(t)
	}
	if _, isArray := place.Type().(ir.Array); !ir.IsPlace(value) || !isArray && !isRecord(place.Type()) {
		return nil, false
	}
	for _, part := range parts {
		more, ok := memberwise(at, part(place), part(value))
		if copies = append(copies, more...); !ok || len(copies) > mostCopies {
			return nil, false
		}
	}
	return copies, true
}

// splitRecords replaces the structures that body declares and uses only member by member.
func splitRecords(body *ir.Block) bool {
	wholeUses := map[*ir.Symbol]int{}
	ir.VisitExprs(body, func(e ir.Expr) {
		if field, ok := e.(*ir.Field); ok {
			wholeUses[ir.SymbolOf(field.Base)]--
		}
		wholeUses[ir.SymbolOf(e)]++
	})
	ir.Walk(body, func(s ir.Stmt) bool {
		if call, ok := s.(*ir.Call); ok {
			wholeUses[call.Result]++
		}
		return true
	})
	parts := map[*ir.Symbol][]*ir.Symbol{}
	replace(body, func(s ir.Stmt) []ir.Stmt {
		declare, ok := s.(*ir.Declare)
		if !ok || declare.Init != nil || !isRecord(declare.Symbol.Type) || wholeUses[declare.Symbol] > 0 {
			return nil
		}
		declarations := []ir.Stmt{}
		record, _ := declare.Symbol.Type.(*ir.Record)
		for _, member := range record.Members {
			part := ir.NewLocal(declare.Symbol.Name+"_"+member.Name, member.Type)
			parts[declare.Symbol], declarations = append(parts[declare.Symbol], part), append(declarations, &ir.Declare{Node: declare.Node, Symbol: part})
		}
		return declarations
	})
	ir.RewriteExprs(body, func(e ir.Expr) ir.Expr {
		if field, ok := e.(*ir.Field); ok && parts[ir.SymbolOf(field.Base)] != nil {
			record, _ := field.Base.Type().(*ir.Record)
			return &ir.Var{Node: field.Node, Symbol: parts[ir.SymbolOf(field.Base)][slices.Index(record.Members, field.Member)]}
		}
		return nil
	})
	return len(parts) > 0
}
