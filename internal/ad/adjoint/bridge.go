package adjoint

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// crossing brings the variables of one block from its forward sweep to its reverse.
type crossing struct {
	*function
	at store
	// scope is set if the two sweeps share one.
	scope                *root
	inForward, inReverse map[*ir.Symbol]bool
	// stores end the forward sweep, and entry starts the reverse.
	stores, entry []ir.Stmt
	moved         map[*ir.Symbol]ir.Expr
}

// bridge completes the sweeps of a block. forward still holds the block's own declarations.
func (f *function) bridge(b *ir.Block, in *instance, at store, forward, reverse []ir.Stmt) ([]ir.Stmt, []ir.Stmt) {
	var again []ir.Stmt
	for _, s := range b.Stmts {
		if ir.Is[*ir.Assign](s) && f.recomputed[ir.Defined(s)] {
			again = append(again, ir.Clone(s))
		}
	}
	x := &crossing{function: f, at: at, inForward: code.Mentioned(forward...), inReverse: code.Mentioned(slices.Concat(again, reverse)...), moved: map[*ir.Symbol]ir.Expr{}}
	x.scope, _ = at.(*root)
	var stmts []ir.Stmt
	for _, sym := range f.variablesOf(b) {
		if f.IsRegister(sym) {
			x.register(sym, b)
		}
	}
	for _, s := range forward {
		d, ok := s.(*ir.Declare)
		switch {
		case !ok || f.Parent[s] != ir.Stmt(b):
			stmts = append(stmts, s)
		case f.IsRegister(d.Symbol) && x.scope != nil && !x.scope.direct:
			x.scope.declare(ir.Clone(d))
		case f.IsRegister(d.Symbol):
			stmts = append(stmts, ir.Clone(d))
		case !x.inForward[d.Symbol] && (f.shadows.IsTwin(d.Symbol) || !in.live[d]):
			if !x.inReverse[d.Symbol] {
				break
			}
			// Its length may be among the values that are worked out again, and so may a pointer into it.
			needed := slices.IndexFunc(again, func(s ir.Stmt) bool { return code.Mentioned(s)[d.Symbol] })
			if needed < 0 {
				needed = len(again)
			}
			again = slices.Insert(again, needed, ir.Stmt(ir.Clone(d)))
		default:
			stmts = append(stmts, x.aggregate(d)...)
		}
	}
	return x.relocated(append(stmts, x.stores...)), x.relocated(slices.Concat(x.entry, again, reverse))
}

func (x *crossing) register(sym *ir.Symbol, b *ir.Block) {
	v := ir.Ref(sym)
	switch isDerivative := x.shadows.IsTwin(sym) && code.IsFloat(sym.Type); {
	case isDerivative:
		x.entry = append(x.entry, &ir.Declare{Symbol: sym}, code.Set(v, code.Zero(sym.Type)))
	case x.scope != nil:
	case x.stored[sym]:
		slot := x.at.slot(sym.Name+"_kept", sym.Type)
		x.stores, x.entry = append(x.stores, code.Set(slot, v)), append(x.entry, &ir.Declare{Symbol: sym}, code.Set(v, slot))
		at := b.Span
		if def := ir.Find(b, func(s ir.Stmt) bool { return ir.Defined(s) == sym && s.Pos().Line != 0 && !ir.Is[*ir.Declare](s) }); def != nil {
			at = def.Pos()
		}
		x.report(at, sym.Name, "stored")
	default:
		x.entry = append(x.entry, &ir.Declare{Symbol: sym})
	}
}

// aggregate returns what stands for the declaration of an array, a record, or a scalar whose address is taken.
// If the reverse sweep may use it, each run of the block gets one that lasts until then.
func (x *crossing) aggregate(d *ir.Declare) []ir.Stmt {
	sym, o := d.Symbol, x.Variable(d.Symbol)
	isPointedTo := slices.ContainsFunc(x.AllCells, func(c *memory.Cell) bool {
		return slices.ContainsFunc(c.Targets, func(target *memory.Cell) bool { return target.Object == o })
	})
	switch {
	case x.scope != nil && x.scope.direct, !x.inReverse[sym] && !isPointedTo && !x.wanted.HasAny(o.Cells):
		return code.List(ir.Clone(d))
	case x.scope != nil && d.Init == nil:
		x.scope.declare(ir.Clone(d))
		return nil
	}
	if !x.shadows.IsTwin(sym) {
		x.report(d.Span, sym.Name, "given new memory each time, which is kept")
	}
	if d.Init == nil {
		x.moved[sym] = x.at.slot(sym.Name, sym.Type)
		if d.Zeroed {
			return code.Cleared(x.moved[sym])
		}
		return nil
	}
	elem := ir.ElemOf(sym.Type)
	pointer := ir.NewLocal(sym.Name, ir.Pointer{Elem: elem})
	x.moved[sym] = ir.Ref(pointer)
	stmts := code.List(&ir.Declare{Symbol: pointer})
	var start ir.Expr
	if outer, ok := x.at.(*ladder); ok && outer.descend(d.Init, ir.Int(0), d) != nil {
		start = code.AddressOf(outer.descend(d.Init, ir.Int(0), d).slot(sym.Name+"_each", elem))
		stmts = append(stmts, code.Set(ir.Ref(pointer), start))
	} else {
		start = x.at.slot(sym.Name, pointer.Type)
		stmts = append(stmts, code.Push.Call(pointer, ir.Ref(x.shadows.Tape), ir.Bin(ir.Mul, d.Init, ir.Int(code.SizeOf(elem)))), code.Set(start, ir.Ref(pointer)))
	}
	if x.entry = append(x.entry, &ir.Declare{Symbol: pointer}, code.Set(ir.Ref(pointer), start)); d.Zeroed {
		stmts = append(stmts, code.ClearedElements(ir.Ref(pointer), d.Init))
	}
	return stmts
}

func (x *crossing) relocated(stmts []ir.Stmt) []ir.Stmt {
	if len(x.moved) == 0 {
		return stmts
	}
	block := ir.Seq(stmts...)
	code.Replace(block, func(s ir.Stmt) []ir.Stmt {
		if call, ok := s.(*ir.Call); ok && x.moved[call.Result] != nil {
			place := x.moved[call.Result]
			call.Result = ir.NewLocal(call.Result.Name, call.Result.Type)
			return code.List(&ir.Declare{Symbol: call.Result}, call, code.Set(place, ir.Ref(call.Result)))
		}
		return code.List(s)
	})
	code.Relocate(block, x.moved)
	return block.Stmts
}
