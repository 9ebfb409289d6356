package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// PassByPointer makes the active functions return numbers and pointers through a parameter, and with arguments, take active numbers so.
func PassByPointer(a *memory.Activity, arguments bool) {
	changed := map[*ir.Symbol]bool{}
	for fn := range a.ActiveFunctions() {
		if fn == a.Program.Entry {
			continue
		}
		changed[fn.Symbol] = true
		for i, param := range fn.Params {
			if arguments && a.IsActive(ir.Ref(param)) {
				takeByPointer(fn, i)
			}
		}
		if a.Shadowed[a.Value(fn).Object] {
			returnThroughPointer(fn)
		}
	}
	for _, fn := range a.Functions {
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			if call, ok := s.(*ir.Call); ok && changed[call.Callee] {
				return passByPointer(call, a.Program.Bodies[call.Callee])
			}
			return code.List(s)
		})
	}
}

// returnThroughPointer makes fn store its value through a new last parameter, which it returns.
func returnThroughPointer(fn *ir.Function) *ir.Symbol {
	result := &ir.Symbol{Name: "result", Type: ir.Pointer{Elem: fn.Result}, Storage: ir.Parameter}
	fn.Params, fn.Result = append(fn.Params, result), ir.Void
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		if exit, ok := s.(*ir.Return); ok && exit.Value != nil {
			return code.List(&ir.Assign{Node: exit.Node, Place: code.Deref(ir.Ref(result)), Value: exit.Value}, &ir.Return{Node: exit.Node})
		}
		return code.List(s)
	})
	return result
}

// takeByPointer replaces a parameter by a pointer to its value.
func takeByPointer(fn *ir.Function, position int) {
	own := fn.Params[position]
	pointer := &ir.Symbol{Name: own.Name + "_in", Type: ir.Pointer{Elem: own.Type}, Storage: ir.Parameter}
	own.Storage, fn.Params[position] = ir.Local, pointer
	fn.Body.Stmts = slices.Insert(fn.Body.Stmts, 0, code.Locate(fn.Span, code.List(&ir.Declare{Symbol: own}, code.Set(ir.Ref(own), code.Deref(ir.Ref(pointer)))))...)
}

// passByPointer adapts a call to the parameters and the result that its callee now has behind pointers.
func passByPointer(call *ir.Call, callee *ir.Function) []ir.Stmt {
	var before, after []ir.Stmt
	for i, arg := range call.Args {
		if ir.IsPointer(callee.Params[i].Type) && !ir.IsPointer(arg.Type()) {
			if !ir.IsPlace(arg) || code.IsSimple(arg.Type()) {
				copied, bind := code.Bind(code.NameOf(arg), arg, call.Node)
				arg, before = copied, append(before, bind...)
			}
			call.Args[i] = code.AddressOf(arg)
		}
	}
	if len(call.Args) < len(callee.Params) {
		result := ir.NewLocal(callee.Symbol.Name+"_result", ir.ElemOf(callee.Params[len(call.Args)].Type))
		before, call.Args = append(before, &ir.Declare{Symbol: result}), append(call.Args, &ir.Address{Of: ir.Ref(result)})
		if call.Result != nil {
			after, call.Result = code.List(&ir.Assign{Node: call.Node, Place: ir.Ref(call.Result), Value: ir.Ref(result)}), nil
		}
	}
	return slices.Concat(before, code.List(call), after)
}
