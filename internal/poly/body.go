package poly

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// inner restates s, which is or is inside the statement being built, in the model's terms.
func (b *builder) inner(s ir.Stmt) ir.Stmt {
	switch s := b.taken(s).(type) {
	case *ir.Block:
		return b.block(s)
	case *ir.Declare:
		return b.local(s)
	case *ir.Assign:
		if b.storesPointerForCall(s) {
			return b.storePointer(s)
		}
		value := b.value(s.Value)
		return &ir.Assign{Node: s.Node, Place: b.place(s.Place, true), Value: value}
	case *ir.If:
		return &ir.If{Node: s.Node, Cond: b.value(s.Cond), Then: b.arm(s.Cond, true, s.Then), Else: b.arm(s.Cond, false, s.Else)}
	case *ir.For:
		return b.innerLoop(s)
	case *ir.Call:
		return b.call(s)
	case *ir.Loop:
		if isOnce(s) && !ir.JumpsOut[*ir.Continue](s.Body) && !ir.JumpsOut[*ir.Break](s.Body) {
			return b.block(s.Body)
		}
		loop := &ir.Loop{Node: s.Node, TestLast: s.TestLast, Init: b.block(s.Init)}
		defer b.restore(b.site)
		b.guess()
		either := b.site
		b.guess()
		loop.Head, loop.Cond = b.block(s.Head), b.value(s.Cond)
		b.restore(either)
		loop.Body, loop.Post = b.block(s.Body), b.block(s.Post)
		return loop
	case *ir.Switch:
		on := b.value(s.On)
		defer b.restore(b.site)
		b.guess()
		return &ir.Switch{Node: s.Node, On: on, Body: b.block(s.Body)}
	}
	return s
}

func (b *builder) block(s *ir.Block) *ir.Block {
	defer b.restore(b.site)
	result := &ir.Block{Node: s.Node}
	for _, child := range s.Stmts {
		if _, isLabel := child.(*ir.Case); isLabel {
			// Nothing before a label is sure to have run.
			b.guessed = &guess{}
		}
		restated := b.inner(child)
		if nested, ok := child.(*ir.Block); ok && nested.Inline {
			result.Stmts = append(result.Stmts, ir.Children(restated)...)
		} else {
			result.Stmts = append(result.Stmts, restated)
		}
		if ir.JumpsOut[*ir.Break](child) || ir.JumpsOut[*ir.Continue](child) {
			b.guess()
		}
	}
	return result
}

func (b *builder) arm(cond ir.Expr, want bool, body *ir.Block) *ir.Block {
	if len(body.Stmts) == 0 {
		return ir.Seq()
	}
	defer b.restore(b.site)
	b.assume(cond, want)
	return b.block(body)
}

// local declares a variable that lives only inside the statement.
func (b *builder) local(s *ir.Declare) ir.Stmt {
	if ir.IsPointer(s.Symbol.Type) || !ir.IsPlain(s.Symbol.Type) {
		bailOnVariable(s.Span, s.Symbol)
	}
	declare := &ir.Declare{Node: s.Node, Symbol: ir.NewLocal(s.Symbol.Name, b.rowType(s.Symbol.Type, s.Span))}
	// Compilers warn if an array is copied for a call before it is filled.
	_, isArray := s.Symbol.Type.(ir.Array)
	declare.Zeroed = isArray && slices.ContainsFunc(b.copied, func(c copiedFor) bool { return c.variable == s.Symbol })
	b.locals[s.Symbol] = declare.Symbol
	if s.Init != nil {
		declare.Init = b.value(s.Init)
	}
	return declare
}

// innerLoop restates a counted loop that the model does not schedule. Affine bounds still limit what it accesses.
func (b *builder) innerLoop(s *ir.For) ir.Stmt {
	if b.counterOutlives(s) {
		return b.inner(ir.Generalized(s))
	}
	loop := &ir.For{Node: s.Node, Test: s.Test, Scoped: true, Counter: ir.NewLocal(s.Counter.Name, s.Counter.Type)}
	loop.Start, loop.Limit = b.value(s.Start), b.value(s.Limit)
	h, affine := b.header(s, Unknown)
	outer, shadows := b.locals[s.Counter]
	defer func(outside site) {
		b.restore(outside)
		if delete(b.locals, s.Counter); shadows {
			b.locals[s.Counter] = outer
		}
	}(b.site)
	b.locals[s.Counter] = loop.Counter
	b.branched = true
	stride, _ := s.Stride()
	count := innerCounter{}
	switch {
	case affine && (h.step == 1 || h.step == -1):
		b.within = b.within.And(h.bounds...)
	case stride == 1 && s.Test == ir.Lt && s.Limit.Type() == s.Counter.Type:
		h.iterator, count = b.Solver.NewVar(s.Counter.Name, Unknown), innerCounter{first: loop.Start, end: loop.Limit}
		b.dataCounters = append(slices.Clip(b.dataCounters), h.iterator)
	default:
		h.iterator = nil
		b.guess()
	}
	if v := h.iterator; v != nil {
		b.statement.Unknowns[v.Symbol], b.statement.counters[v] = ir.Cast(ir.Int64, ir.Ref(loop.Counter)), count
		b.counters = b.counting(s.Counter, v.Affine())
	}
	if ir.JumpsOut[*ir.Break](s.Body) {
		b.guess()
	}
	loop.Step, loop.Body = b.value(s.Step), b.block(s.Body)
	return loop
}

// value restates an expression in the model's terms.
func (b *builder) value(e ir.Expr) ir.Expr {
	if e = b.chosen(e); ir.IsPlace(e) {
		return b.place(e, false)
	}
	if b.watchExponent(e); roundsByFolding(e) && b.isInvariant(e) {
		return b.foreseen(e)
	}
	if ir.ScalarOf(e.Type()) == 0 || slices.ContainsFunc(ir.Operands(e), func(x ir.Expr) bool { return ir.IsPointer(x.Type()) }) {
		if input := b.input(e); input != nil && ir.ScalarOf(e.Type()) != 0 {
			return ir.Cast(e.Type(), ir.Ref(input.Symbol))
		}
		return b.value(withAddresses(e))
	}
	under := func(cond ir.Expr, want bool, operand ir.Expr) ir.Expr {
		defer b.restore(b.site)
		if b.branched = true; ir.Any(operand, isMemory) {
			b.assume(cond, want)
		}
		return b.value(operand)
	}
	switch e := e.(type) {
	case *ir.Select:
		return &ir.Select{Node: e.Node, Cond: b.value(e.Cond), Then: under(e.Cond, true, e.Then), Else: under(e.Cond, false, e.Else)}
	case *ir.Binary:
		if b.source.FusesProducts && e.Op == ir.Mul && ir.MixesParts(e) {
			return &ir.Apply{Node: e.Node, Func: ir.FusedProduct, Args: []ir.Expr{b.value(e.X), b.value(e.Y)}, Result: e.Type()}
		}
		if ir.IsLazy(e) {
			return &ir.Binary{Node: e.Node, Op: e.Op, X: b.value(e.X), Y: under(e.X, e.Op == ir.And, e.Y)}
		}
	}
	return ir.MapOperands(e, b.value)
}

// withAddresses restates a comparison of pointers, or a conversion of one to an integer, as arithmetic on addresses.
func withAddresses(e ir.Expr) ir.Expr {
	moves := false
	restated := ir.MapOperands(e, func(operand ir.Expr) ir.Expr {
		if !ir.IsPointer(operand.Type()) {
			return operand
		}
		address, offset := asAddress(operand)
		if !offset {
			return &ir.Convert{To: ir.Int64, X: operand}
		}
		moves = true
		return address
	})
	if !moves || ir.ScalarOf(e.Type()) == 0 {
		remark.Bail(e.Pos(), "it computes with pointers as values")
	}
	return restated
}

// place restates a place that is read or written.
func (b *builder) place(e ir.Expr, write bool) ir.Expr {
	if value, isCounter := b.counterValue(ir.SymbolOf(e)); isCounter {
		return ir.Cast(e.Type(), value.Expr())
	}
	variable, _ := ir.RootOf(e)
	if local := b.locals[variable]; local != nil {
		return b.localPlace(e, local)
	}
	if ir.ScalarOf(e.Type()) == 0 {
		if sym := ir.SymbolOf(e); sym != nil {
			bailOnVariable(e.Pos(), sym)
		}
		remark.Bail(e.Pos(), "it copies or stores a pointer or a whole structure")
	}
	// Under a condition, reading ahead could make the guards turn down runs that never get here.
	if !write && (!b.branched || !isMemory(e) || b.isAccessible(locate(e))) && b.locate(e).lastPointer() == 0 {
		if input := b.input(e); input != nil {
			return ir.Cast(e.Type(), ir.Ref(input.Symbol))
		}
	}
	return b.access(e, write)
}

func (b *builder) localPlace(e ir.Expr, local *ir.Symbol) ir.Expr {
	switch e := e.(type) {
	case *ir.Index:
		return &ir.Index{Node: e.Node, Base: b.localPlace(e.Base, local), At: b.value(e.At)}
	case *ir.Field:
		return &ir.Field{Node: e.Node, Base: b.localPlace(e.Base, local), Member: e.Member}
	}
	return ir.Ref(local)
}
