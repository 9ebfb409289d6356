package golang

import (
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"heddle/internal/ir"
)

// largestLocal limits a variable's bytes, which every thread of a device needs.
const largestLocal = 16 << 10

func (f *function) emit(stmts ...ir.Stmt) { *f.out = append(*f.out, stmts...) }

// block returns what work emits.
func (f *function) block(work func()) *ir.Block {
	block, outer := ir.Seq(), f.out
	f.out = &block.Stmts
	work()
	f.out = outer
	return block
}

func (f *function) spend(operations int) {
	const most = 1 << 20
	f.Work = min(f.Work+operations*f.repeats, most)
}

// as makes a comparison's result a value that can be stored.
func as(t ir.Type, e ir.Expr) ir.Expr {
	if e.Type() == ir.Bool {
		return ir.Cast(t, e)
	}
	return e
}

func asCondition(e ir.Expr) ir.Expr {
	if cast, ok := e.(*ir.Convert); ok && cast.X.Type() == ir.Bool {
		return cast.X
	} else if e.Type() == ir.Bool {
		return e
	}
	return ir.Bin(ir.Ne, e, ir.Number(truth, 0))
}

// local declares a variable that starts as value, or as zero.
func (f *function) local(name string, t ir.Type, value ir.Expr) ir.Expr {
	declare := &ir.Declare{Symbol: ir.NewLocal(name, t)}
	switch {
	case value != nil:
		declare.Init = as(t, value)
	case ir.ScalarOf(t) != 0:
		declare.Init = ir.Number(ir.ScalarOf(t), 0)
	default:
		declare.Zeroed = true
	}
	f.emit(declare)
	return ir.Ref(declare.Symbol)
}

func (f *function) variableType(t types.Type, at token.Pos) ir.Type {
	lowered := f.typeOf(t, at)
	if size, _, _ := ir.Layout(lowered); size > largestLocal {
		f.bail(at, "has a variable of %d bytes, and the limit is %d", size, largestLocal)
	}
	return lowered
}

func (f *function) declare(v *types.Var, value ir.Expr) {
	t := f.variableType(v.Type(), v.Pos())
	if ir.IsPointer(t) && value == nil {
		f.bail(v.Pos(), "has a nil pointer")
	} else if value != nil && isOwnSlice(value.Type()) {
		t = value.Type()
	}
	f.places[v] = f.local(spelled(v.Name()), t, value)
}

// copied returns the value that e has now.
func (f *function) copied(e ir.Expr) ir.Expr {
	if _, fixed := e.(*ir.Const); fixed {
		return e
	}
	return f.local("t", e.Type(), e)
}

// named returns e in a form that is cheap to repeat.
func (f *function) named(e ir.Expr) ir.Expr {
	if ir.SymbolOf(e) != nil {
		return e
	}
	return f.copied(e)
}

// build returns a record with these members.
func (f *function) build(t ir.Type, members ...ir.Expr) ir.Expr {
	record := f.local("t", t, nil)
	for i, value := range members {
		f.set(member(record, i), value)
	}
	return record
}

func (f *function) set(place, value ir.Expr) {
	if isOwnSlice(place.Type()) != isOwnSlice(value.Type()) {
		f.bailAtKeptSlice(f.at)
	}
	f.emit(&ir.Assign{Place: place, Value: as(place.Type(), value)})
}

func (f *function) panicFlag() ir.Expr {
	if f.panicked == nil {
		f.panicked = &ir.Symbol{Name: "panicked", Type: ir.Pointer{Elem: ir.Int32}, Storage: ir.Parameter}
	}
	return ir.Ref(f.panicked)
}

// giveUp returns from a function that has panicked.
func (f *function) giveUp() ir.Stmt {
	switch t := f.Result; {
	case t == ir.Void:
		return &ir.Return{}
	case ir.ScalarOf(t) != 0:
		return &ir.Return{Value: ir.Number(ir.ScalarOf(t), 0)}
	case f.none == nil:
		f.none = ir.NewLocal("none", t)
	}
	return &ir.Return{Value: ir.Ref(f.none)}
}

func (f *function) panicIf(cond ir.Expr) {
	if !ir.Equal(cond, ir.Truth(false)) {
		f.emit(ir.When(cond, &ir.Assign{Place: ir.At(f.panicFlag(), ir.Int(0)), Value: ir.Number(ir.Int32, 1)}, f.giveUp())...)
	}
}

// variable returns the place of one, which comes through a parameter if it is from outside the function.
func (f *function) variable(v *types.Var, at token.Pos) ir.Expr {
	if f.places[v] != nil {
		return f.places[v]
	}
	param := &ir.Symbol{Name: spelled(v.Name()), Storage: ir.Parameter}
	if v.Parent() == v.Pkg().Scope() {
		f.checkReadable(v, at)
		t := f.boundary(v.Type(), at)
		f.Variables, param.Type = append(f.Variables, Variable{v, t}), t.View
		if t.View == nil {
			param.Type = ir.Pointer{Elem: t.Elem, Const: true, Global: true}
		}
	} else {
		f.captured, param.Type = append(f.captured, v), f.typeOf(types.NewPointer(v.Type()), at)
	}
	if f.hidden[v], f.places[v] = param, ir.Ref(param); ir.IsPointer(param.Type) {
		f.places[v] = ir.At(ir.Ref(param), ir.Int(0))
	}
	return f.places[v]
}

// checkReadable refuses a package's variable that the generated file cannot name, or that the program changes as it goes.
func (f *function) checkReadable(v *types.Var, at token.Pos) {
	if v.Pkg() != f.home.Types && (!v.Exported() || f.home.Imports[v.Pkg().Path()] == nil) {
		f.bail(at, "reads %s.%s, which this package cannot name", v.Pkg().Name(), v.Name())
	}
	for _, facts := range []*Facts{f.FactsOf(f.home), f.FactsOf(f.packages[v.Pkg()])} {
		if changed := f.span(facts.changedLate[v]); changed.Start != 0 {
			f.bail(at, "uses %s, which %s:%d may change before the vector is computed; a skeleton whose name ends in With can pass it that value",
				v.Name(), filepath.Base(changed.File), changed.Line)
		}
	}
}

// isShared reports whether a place is in the device's memory, which functions only read.
func isShared(place ir.Expr) bool {
	_, pointer := ir.RootOf(place)
	if pointer == nil {
		return false
	}
	t, _ := pointer.Type().(ir.Pointer)
	return t.Global
}

func (f *function) addressOf(place ir.Expr, at token.Pos) ir.Expr {
	if isShared(place) {
		f.bail(at, "takes the address of an element of a slice, or of a package's variable; a copy of it would do")
	} else if isOwnSlice(place.Type()) {
		f.bailAtKeptSlice(at)
	}
	return &ir.Address{Of: place}
}

// invoke calls a lowered function, and returns its result.
func (f *function) invoke(callee *Function, args []ir.Expr, at token.Pos) ir.Expr {
	for i, arg := range args {
		args[i] = as(callee.Params[i].Type, arg)
	}
	for _, v := range callee.captured {
		args = append(args, f.addressOf(f.variable(v, at), at))
	}
	for _, v := range callee.Variables {
		f.variable(v.Var, at)
		args = append(args, ir.Ref(f.hidden[v.Var]))
	}
	if callee.MayPanic {
		args = append(args, f.panicFlag())
	}
	if !slices.Contains(f.callees, callee) {
		f.callees = append(f.callees, callee)
	}
	f.Inexact = f.Inexact || callee.Inexact
	f.spend(callee.Work)
	result := f.callOf(callee.Symbol, callee.Result, args...)
	if callee.MayPanic {
		f.emit(ir.When(ir.Bin(ir.Ne, ir.At(f.panicFlag(), ir.Int(0)), ir.Number(ir.Int32, 0)), f.giveUp())...)
	}
	return result
}

func (f *function) callOf(callee *ir.Symbol, result ir.Type, args ...ir.Expr) ir.Expr {
	call := &ir.Call{Callee: callee, Args: args}
	if f.emit(call); result == ir.Void {
		return nil
	}
	call.Result, call.Declares = ir.NewLocal("t", result), true
	return ir.Ref(call.Result)
}

// support calls a function of the library's go.h.
func (f *function) support(name string, result ir.Type, args ...ir.Expr) ir.Expr {
	f.spend(2)
	return f.callOf(ir.CallOf("heddle_"+name).Callee, result, args...)
}
