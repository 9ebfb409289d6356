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

// isolateCalls makes each call one statement that passes and receives whole values
// through variables of its own, so that the region's variables can be taken apart.
func (b *builder) isolateCalls(body *ir.Block) {
	done, changed := map[ir.Stmt]bool{}, changesOf(body)
	replace(body, func(s ir.Stmt) []ir.Stmt {
		call, ok := s.(*ir.Call)
		if !ok || done[call] {
			return nil
		}
		done[call] = true
		var before, after []ir.Stmt
		copies := map[*ir.Symbol]ir.Expr{}
		own := func(name string, t ir.Type, init ir.Expr) ir.Expr {
			variable := ir.NewLocal(name, t)
			before = append(before, &ir.Declare{Node: call.Node, Symbol: variable, Init: init})
			return ir.Ref(variable)
		}
		for i, arg := range call.Args {
			if _, byValue := arg.Type().(*ir.Record); byValue {
				call.Args[i] = own("argument", arg.Type(), arg)
				continue
			}
			arg = ir.Uncast(arg)
			address, isAddress := arg.(*ir.Address)
			if !isAddress {
				continue
			}
			if variable, _ := ir.RootOf(address.Of); changed.variables[variable] && variable.IsAutomatic() {
				if copies[variable] == nil {
					copies[variable] = own(variable.Name, variable.Type, ir.Ref(variable))
				}
				call.Args[i] = ir.Substitute(arg, copies)
				if slices.Contains(call.Outputs, i) {
					after = append(after, &ir.Assign{Node: call.Node, Place: ir.Ref(variable), Value: copies[variable]})
				}
			}
		}
		if call.Result != nil {
			result := own("result", call.Result.Type, nil)
			call.Result, after = ir.SymbolOf(result), append(after, &ir.Assign{Node: call.Node, Place: ir.Ref(call.Result), Value: result})
		}
		return []ir.Stmt{once(&ir.Block{Node: call.Node, Stmts: slices.Concat(before, []ir.Stmt{call}, after)})}
	})
}

// call restates a call. The kernel calls the user's own compiled function, through a pointer.
func (b *builder) call(s *ir.Call) ir.Stmt {
	callee := b.source.Unit.Functions[slices.IndexFunc(b.source.Unit.Functions, func(fn *ir.Function) bool { return fn.Symbol == s.Callee })]
	if callee.InlineOnly {
		remark.Bail(s.Span, "it calls `%s`, which is inline but not static, and so may have no address", s.Callee.Name)
	}
	call := &ir.Call{Node: s.Node, Result: b.locals[s.Result]}
	signature := &ir.Signature{Result: untyped(callee.Result)}
	for i, arg := range s.Args {
		call.Args = append(call.Args, b.argument(arg, slices.Contains(s.Outputs, i)))
		signature.Params = append(signature.Params, untyped(arg.Type()))
	}
	for _, t := range slices.Concat(signature.Params, []ir.Type{signature.Result}) {
		if !ir.IsPlain(t) && t != ir.Void {
			remark.Bail(s.Span, "it calls `%s`, which takes or returns a type that kernels cannot spell", s.Callee.Name)
		}
	}
	at := slices.IndexFunc(b.Inputs, func(input *Input) bool { return ir.SymbolOf(input.Source) == s.Callee })
	if at < 0 {
		at, b.Inputs = len(b.Inputs), append(b.Inputs, &Input{Symbol: ir.NewLocal(s.Callee.Name, ir.Pointer{Elem: signature}), Source: ir.Ref(s.Callee)})
	}
	call.Callee, b.calls = b.Inputs[at].Symbol, append(b.calls, s)
	b.statement.CalledWork += max(b.effectsOf(s).Work, 1)
	return call
}

// untyped returns t, or if that is a pointer, one to which any other converts.
func untyped(t ir.Type) ir.Type {
	if ir.IsPointer(t) {
		return ir.Pointer{Elem: ir.Void, Const: true}
	}
	return t
}

func (b *builder) argument(arg ir.Expr, isOutput bool) ir.Expr {
	arg = ir.Uncast(arg)
	if _, isConstant := arg.(*ir.Const); isConstant {
		return arg
	}
	if !ir.IsPointer(arg.Type()) {
		return b.value(arg)
	}
	place := ir.At(arg, ir.Int(0))
	if address, ok := arg.(*ir.Address); ok {
		place = address.Of
	}
	if variable, _ := ir.RootOf(place); b.locals[variable] != nil {
		return &ir.Address{Of: b.localPlace(place, b.locals[variable])}
	}
	if isOutput {
		defer b.restore(b.site)
		b.guess()
		for _, leaf := range leavesOf(place) {
			b.place(leaf, false)
			if a := b.statement.AccessAt(b.place(leaf, true)); a != nil {
				a.Array.Pinned = true
			}
		}
	}
	return &ir.Address{Of: b.inMemory(place)}
}

// inMemory restates a place without accessing it.
func (b *builder) inMemory(place ir.Expr) ir.Expr {
	l := locate(place)
	if variable := l.variable(); b.variables[variable] != nil || b.changes.variables[variable] {
		remark.Bail(place.Pos(), "it passes the address of `%s`, which changes in the loop, to a function", variable.Name)
	}
	var restated ir.Expr = ir.Ref(b.base(l, place.Pos()).Symbol)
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

// checkCalls bails out if a called function may read what the region writes. No guard could cover such reads.
func (b *builder) checkCalls() {
	for _, call := range b.calls {
		for _, array := range ArraysOf(b.Statements) {
			var pointer ir.Expr
			switch {
			case array.IsTemporary() || !slices.ContainsFunc(References(b.Statements, array), func(r Reference) bool { return r.Write }):
				continue
			case array.Base != nil:
				pointer = array.Base.Source
			default:
				pointer = &ir.Address{Of: ir.Ref(array.Variable)}
			}
			if array.Indirect() || b.effectsOf(call).MayRead(pointer) {
				remark.Bail(call.Span, "it calls `%s`, which may read `%s` while the loop writes it", call.Callee.Name, array.Name)
			}
		}
	}
}
