package poly

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// effectsOf returns what a call of the working copy does.
func (b *builder) effectsOf(call *ir.Call) *analysis.Effects {
	original, _ := b.original[call].(*ir.Call)
	effects, _ := b.source.Facts.EffectsOf(b.source.Function, original)
	return effects
}

// call restates a call. The kernel calls the user's own compiled function, through a pointer.
func (b *builder) call(s *ir.Call) ir.Stmt {
	effects := b.effectsOf(s)
	call := &ir.Call{Node: s.Node, Result: b.locals[s.Result]}
	signature := &ir.Signature{Result: untyped(effects.Result)}
	for _, arg := range s.Args {
		call.Args, signature.Params = append(call.Args, b.argument(arg)), append(signature.Params, untyped(arg.Type()))
	}
	for _, t := range slices.Concat(signature.Params, []ir.Type{signature.Result}) {
		if !ir.IsPlain(t) && t != ir.Void {
			remark.Bail(s.Span, "it calls `%s`, which takes or returns a type that kernels cannot spell", s.Callee.Name)
		}
	}
	b.statement.CalledWork += max(effects.Work, 1)
	b.follow(s, effects)
	if effects.Draws {
		b.draw(s)
	}
	pointer := ir.Pointer{Elem: signature}
	if s.Pointer != nil {
		callee := ir.Let("callee", &ir.Convert{To: pointer, X: b.pointer(s.Pointer)})
		call.Callee = callee.Symbol
		return &ir.Block{Node: s.Node, Stmts: []ir.Stmt{callee, call}}
	}
	at := slices.IndexFunc(b.Inputs, func(input *Input) bool { return ir.SymbolOf(input.Source) == s.Callee })
	if at < 0 {
		at, b.Inputs = len(b.Inputs), append(b.Inputs, &Input{Symbol: ir.NewLocal(s.Callee.Name, pointer), Source: ir.Ref(s.Callee)})
	}
	call.Callee = b.Inputs[at].Symbol
	return call
}

// draw keeps a call in order with all others that have hidden state.
func (b *builder) draw(s *ir.Call) {
	if b.hidden == nil {
		b.hidden = &Array{Name: s.Callee.Name, Elem: ir.Int64, Pinned: true, Hidden: true}
	}
	if !b.statement.Touches(b.hidden) {
		b.statement.Accesses = append(b.statement.Accesses, &Access{Array: b.hidden, Slot: ir.NewLocal("state", ir.Int64), Read: true, Write: true, readsOld: true, Span: s.Span})
	}
}

// untyped returns t, or if that is a pointer, one to which any other converts.
func untyped(t ir.Type) ir.Type {
	if ir.IsPointer(t) {
		return ir.Pointer{Elem: ir.Void, Const: true}
	}
	return t
}

func (b *builder) argument(arg ir.Expr) ir.Expr {
	if ir.IsPointer(arg.Type()) {
		return b.pointer(arg)
	}
	return b.value(arg)
}

// pointer restates a pointer for a callee, without accessing what it points to. Its type may change.
func (b *builder) pointer(e ir.Expr) ir.Expr {
	e = ir.Uncast(e)
	if isFunction(e) {
		input := b.input(e)
		input.Symbol.Type = untyped(e.Type())
		return ir.Ref(input.Symbol)
	}
	switch e := e.(type) {
	case *ir.Const:
		return e
	case *ir.Address:
		return &ir.Address{Of: b.unaccessed(e.Of)}
	case *ir.Select:
		if isChoiceOfFunctions(e) {
			cond := b.value(e.Cond)
			defer b.restore(b.site)
			b.guess()
			return &ir.Select{Node: e.Node, Cond: cond, Then: b.pointer(e.Then), Else: b.pointer(e.Else)}
		}
	}
	if b.isLoadedLate(e) {
		return b.unaccessed(e)
	}
	if ir.ElemOf(e.Type()) == ir.Void {
		return ir.Ref(b.base(locate(ir.At(e, ir.Int(0))), e.Pos()).Symbol)
	}
	return &ir.Address{Of: b.unaccessed(ir.At(e, ir.Int(0)))}
}

func isFunction(pointer ir.Expr) bool {
	sym := analysis.AddressedVariable(ir.Uncast(pointer))
	return sym != nil && sym.Type == ir.FunctionType
}

func isChoiceOfFunctions(pointer ir.Expr) bool {
	choice, ok := ir.Uncast(pointer).(*ir.Select)
	return isFunction(pointer) || ok && isChoiceOfFunctions(choice.Then) && isChoiceOfFunctions(choice.Else)
}

// isLoadedLate reports whether a pointer is read from memory by the kernel itself, since the seam cannot read it.
func (b *builder) isLoadedLate(pointer ir.Expr) bool {
	return isMemory(pointer) && b.input(pointer) == nil
}

// tablesBehind returns, in the source's terms, pointers to the memory from which the kernel reads e, if that is a pointer.
func (b *builder) tablesBehind(e ir.Expr) []ir.Expr {
	if !ir.IsPointer(e.Type()) {
		return nil
	}
	if e = locate(ir.At(ir.Uncast(e), ir.Int(0))).root; !b.isLoadedLate(ir.Uncast(e)) {
		return nil
	}
	table := locate(ir.Uncast(e)).root
	return append(b.tablesBehind(table), ir.Substitute(table, b.entry))
}

// unaccessed restates a place without accessing it.
func (b *builder) unaccessed(place ir.Expr) ir.Expr {
	if variable, _ := ir.RootOf(place); b.locals[variable] != nil {
		return b.localPlace(place, b.locals[variable])
	}
	l := locate(place)
	var restated ir.Expr
	switch variable := l.variable(); {
	case b.locals[analysis.VariableBehind(l.root)] != nil || b.isLoadedLate(ir.Uncast(l.root)):
		restated = &ir.Convert{To: ir.Pointer{Elem: b.rowType(ir.ElemOf(l.root.Type()), place.Pos()), Const: true}, X: b.pointer(l.root)}
	case b.variables[variable] != nil || b.changes.variables[variable]:
		remark.Bail(place.Pos(), "it passes the address of `%s`, which changes in the loop, to a function", variable.Name)
	default:
		restated = ir.Ref(b.base(l, place.Pos()).Symbol)
	}
	subscripts := l.subscripts
	for _, s := range slices.Concat([]step{{}}, l.path) {
		if s.member != nil {
			restated = &ir.Field{Base: restated, Member: s.member}
			continue
		}
		var at ir.Expr = ir.Int(0)
		for _, term := range subscripts[0] {
			at = ir.Bin(ir.Add, at, ir.Cast(ir.Int64, b.value(term)))
		}
		restated, subscripts = ir.At(restated, at), subscripts[1:]
	}
	return restated
}

// storesPointerForCall reports whether s sets a pointer within a variable of the statement's own, which only a callee can use.
func (b *builder) storesPointerForCall(s *ir.Assign) bool {
	variable, _ := ir.RootOf(s.Place)
	return ir.IsPointer(s.Place.Type()) && b.locals[variable] != nil
}

// storePointer restates such a store.
func (b *builder) storePointer(s *ir.Assign) ir.Stmt {
	// The callee would not see the variable where the kernel keeps it.
	variable := analysis.VariableBehind(s.Value)
	isCopied := slices.ContainsFunc(b.copied, func(c copiedFor) bool { return c.variable == variable })
	if b.changes.variables[variable] && (b.locals[variable] == nil || isCopied) {
		remark.Bail(s.Span, "it stores the address of `%s`, which changes in the loop", variable.Name)
	}
	b.Unplaced = "a function that is given a pointer in a structure"
	b.readUnseen(s.Span, "copies a pointer", b.tablesBehind(s.Value))
	to := ir.Pointer{Elem: ir.ElemOf(s.Place.Type())}
	return &ir.Assign{Node: s.Node, Place: b.place(s.Place, true), Value: &ir.Convert{To: to, X: b.pointer(s.Value)}}
}

// leavesOf returns the scalars that make up a place, or the place itself if it cannot be taken apart.
func leavesOf(place ir.Expr) []ir.Expr {
	copies, ok := memberwise(place.Pos(), place, place)
	if !ok {
		return []ir.Expr{place}
	}
	leaves := make([]ir.Expr, len(copies))
	for i, copied := range copies {
		leaves[i] = *ir.Slots(copied)[0]
	}
	return leaves
}
