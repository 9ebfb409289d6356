package polish

import (
	"cmp"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// zeroFilled spells out the zeros that a declaration starts with, where C has no initializer for that.
func zeroFilled(s ir.Stmt) []ir.Stmt {
	d, ok := s.(*ir.Declare)
	if !ok || !d.Zeroed || d.Init == nil && !code.IsSimple(d.Symbol.Type) {
		return code.List(s)
	}
	if d.Zeroed = false; d.Init == nil {
		return append(code.List(d), code.Cleared(ir.Ref(d.Symbol))...)
	}
	return code.List(d, code.ClearedElements(ir.Ref(d.Symbol), d.Init))
}

// hoistArrays moves the arrays that will be allocated out of the loops in which their length stays the same.
func hoistArrays(fn *ir.Function) {
	isRegister, sole := code.Registers(fn), code.Definitions(fn)
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		if d, ok := s.(*ir.Declare); ok && d.Init == nil && code.SizeOf(d.Symbol.Type) > code.LargestOnStack {
			if array, ok := d.Symbol.Type.(ir.Array); ok {
				d.Init = array.Extent
			}
		}
		if !ir.IsLoop(s) {
			return zeroFilled(s)
		}
		changes := map[*ir.Symbol]bool{}
		ir.Walk(s, func(s ir.Stmt) bool { changes[ir.Defined(s)] = true; return true })
		var expand func(e ir.Expr) ir.Expr
		expand = func(e ir.Expr) ir.Expr {
			if sym := ir.SymbolOf(e); changes[sym] && sole[sym] != nil && ir.ScalarOf(sym.Type).IsInteger() && code.Size(sole[sym].Value) < 30 {
				return ir.Rewrite(sole[sym].Value, expand)
			}
			return nil
		}
		var hoisted []ir.Stmt
		for _, child := range ir.Children(s) {
			body, _ := child.(*ir.Block)
			for i, stmt := range body.Stmts {
				d, ok := stmt.(*ir.Declare)
				if !ok || d.Init == nil {
					continue
				}
				if length := ir.Rewrite(d.Init, expand); code.IsHarmless(length, func(sym *ir.Symbol) bool { return isRegister(sym) && !changes[sym] }) {
					own := *d.Symbol
					ir.SubstituteIn(body, map[*ir.Symbol]ir.Expr{d.Symbol: ir.Ref(&own)})
					hoisted, body.Stmts[i] = append(hoisted, &ir.Declare{Symbol: &own, Init: length}), &ir.Comment{}
				}
			}
		}
		return append(hoisted, s)
	})
}

// borrowArrays takes the arrays whose length is computed from the tape, until their block ends.
func borrowArrays(fn *ir.Function, tape *ir.Symbol) {
	for _, block := range slices.Backward(code.All[*ir.Block](fn.Body)) {
		var stmts []ir.Stmt
		var first ir.Expr
		pointers := map[*ir.Symbol]ir.Expr{}
		for _, s := range block.Stmts {
			if len(pointers) > 0 {
				code.Relocate(s, pointers)
			}
			if d, ok := s.(*ir.Declare); ok && d.Init != nil {
				elem := ir.ElemOf(d.Symbol.Type)
				pointer := ir.NewLocal(d.Symbol.Name, ir.Pointer{Elem: elem})
				pointers[d.Symbol], first = ir.Ref(pointer), cmp.Or(first, ir.Expr(ir.Ref(pointer)))
				stmts, s = append(stmts, &ir.Declare{Symbol: pointer}), code.Borrow.Call(pointer, ir.Ref(tape), ir.Bin(ir.Mul, code.Long(d.Init), ir.Int(code.SizeOf(elem))))
			}
			stmts = append(stmts, s)
		}
		// The entry's own go back with the tape.
		if first != nil && (block != fn.Body || fn.Symbol.Storage == ir.Static) {
			stmts = BeforeReturn(stmts, code.GiveBack.Call(nil, ir.Ref(tape), first))
		}
		block.Stmts = stmts
	}
}

// BeforeReturn adds to the end of some statements, ahead of any return there.
func BeforeReturn(stmts []ir.Stmt, last ...ir.Stmt) []ir.Stmt {
	at := len(stmts)
	if at == 0 || !ir.Is[*ir.Return](stmts[at-1]) {
		return append(stmts, last...)
	}
	if exit, _ := stmts[at-1].(*ir.Return); exit.Value != nil && ir.SymbolOf(exit.Value) == nil {
		var bind []ir.Stmt
		exit.Value, bind = code.Bind("value", exit.Value, exit.Node)
		last = append(bind, last...)
	}
	return slices.Insert(stmts, at-1, last...)
}
