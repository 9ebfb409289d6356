package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

func (f *function) call(e *ast.CallExpr) ir.Expr {
	info := f.in.TypesInfo
	if info.Types[e.Fun].IsType() {
		if value := info.Types[e.Args[0]].Value; value != nil && infoOf(f.goType(e))&types.IsComplex != 0 {
			return f.constant(value, f.typeAt(e))
		}
		return f.convert(e)
	} else if info.Types[e.Fun].IsBuiltin() {
		return f.builtin(e)
	}
	f.settle(append([]ast.Expr{e.Fun}, e.Args...)...)
	var args []ir.Expr
	callee, known := f.callee(e.Fun)
	if selector, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok && info.Selections[selector] != nil && info.Selections[selector].Kind() == types.MethodVal {
		callee, args = f.method(selector)
	} else if !known {
		f.bail(e.Pos(), "calls a function that is not known until run time")
	}
	callee.TypeArgs = f.concreteAll(callee.TypeArgs)
	if callee.Func != nil && isIntrinsic(callee.Func) {
		return f.intrinsic(callee.Func, append(args, f.values(e.Args)...))
	}
	// What is wrong with the function says more than what is wrong with its arguments.
	ofArguments := remark.Catch(func() { args = append(args, f.packed(e, f.values(e.Args))...) })
	var lowered *Function
	if refusal := remark.Catch(func() { lowered = f.lower(callee, args) }); refusal != nil {
		// The reader wants the line of their own that leads there.
		if callee.Func != nil && callee.Func.Pkg() != f.in.Types {
			f.bail(e.Pos(), "calls %s.%s, which %s", callee.Func.Pkg().Name(), callee.Func.Name(), refusal.Reason)
		}
		panic(refusal)
	} else if ofArguments != nil {
		panic(ofArguments)
	}
	return f.invoke(lowered, args, e.Pos())
}

// callee returns the function that e stands for. A package's variable does not count, since a test or another package may set it.
func (f *function) callee(e ast.Expr) (Callee, bool) {
	facts := *f.FactsOf(f.in)
	facts.onlyLocals = true
	return facts.Callee(e)
}

// method returns the one that a selector names, and its receiver.
func (f *function) method(e *ast.SelectorExpr) (Callee, []ir.Expr) {
	object, path, _ := types.LookupFieldOrMethod(f.goType(e.X), true, f.in.Types, e.Sel.Name)
	method, _ := object.(*types.Func)
	if method == nil || types.IsInterface(method.Signature().Recv().Type()) {
		f.bail(e.Pos(), "calls a method of an interface")
	}
	receiver := pointee(fieldAt(f.expr(e.X), path[:len(path)-1]))
	if _, byAddress := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer); byAddress {
		receiver = f.addressOf(receiver, e.Pos())
	}
	return methodOf(method), []ir.Expr{receiver}
}

// values returns those of a list, which may be one call with several results.
func (f *function) values(list []ast.Expr) (values []ir.Expr) {
	f.settle(list...)
	for _, e := range list {
		value := f.expr(e)
		if tuple, several := f.in.TypesInfo.TypeOf(e).(*types.Tuple); several {
			for i := range tuple.Len() {
				values = append(values, member(value, i))
			}
		} else {
			values = append(values, value)
		}
	}
	return values
}

func (f *function) builtin(e *ast.CallExpr) ir.Expr {
	switch name := types.ExprString(ast.Unparen(e.Fun)); name {
	case "len", "cap":
		elements, count := f.elements(e.Args[0])
		if field, ok := elements.(*ir.Field); ok && name == "cap" && ir.IsPointer(elements.Type()) {
			return member(field.Base, capacity)
		}
		return count
	case "min", "max":
		values := f.values(e.Args)
		for _, next := range values[1:] {
			values[0] = f.extreme(name == "min", values[0], next)
		}
		return values[0]
	case "real":
		return member(f.expr(e.Args[0]), realPart)
	case "imag":
		return member(f.expr(e.Args[0]), imaginaryPart)
	case "complex":
		return f.build(f.typeAt(e), f.values(e.Args)...)
	case "panic":
		// The CPU will panic again, with the value.
		f.panicIf(ir.Truth(true))
	default:
		f.bail(e.Pos(), "calls %s", name)
	}
	return nil
}

func (f *function) extreme(least bool, x, y ir.Expr) ir.Expr {
	name, op := "greatest", ir.Gt
	if least {
		name, op = "least", ir.Lt
	}
	switch x.Type() {
	case ir.Float32:
		return f.support(name+"_float", ir.Float32, x, y)
	case ir.Float64:
		return f.support(name, ir.Float64, x, y)
	}
	f.spend(1)
	x, y = f.named(x), f.named(y)
	return choose(ir.Bin(op, x, y), x, y)
}

// mathFunction returns the device's own for one of package math, and whether that always gives Go's result.
func mathFunction(name string) (function ir.Intrinsic, exact bool) {
	if function := map[string]ir.Intrinsic{
		"Abs": ir.FAbs, "Sqrt": ir.Sqrt, "FMA": ir.FMA, "Floor": "floor", "Ceil": "ceil", "Trunc": "trunc", "Round": "round", "RoundToEven": "rint",
		"Mod": "fmod", "Remainder": "remainder", "Copysign": "copysign",
	}[name]; function != "" {
		return function, true
	}
	if function = ir.Intrinsic(strings.Replace(strings.ToLower(name), "gamma", "tgamma", 1)); function.Arity() == 0 || !token.IsExported(name) {
		return "", false
	}
	return function, false
}

// supportFor returns the function of go.h for one that Go writes with unsafe pointers or with tables.
func supportFor(function *types.Func) string {
	return map[string]string{
		"math.Float64bits": "float64_bits", "math.Float64frombits": "float64_from", "math.Float32bits": "float32_bits", "math.Float32frombits": "float32_from",
		"math/bits.OnesCount": "ones", "math/bits.Len": "bit_length", "math/bits.TrailingZeros": "trailing_zeros",
	}[strings.TrimRight(function.FullName(), "0123456789")]
}

// isIntrinsic reports whether devices have something of their own for a function. Any other is lowered from its source.
func isIntrinsic(function *types.Func) bool {
	if receiver := function.Signature().Recv(); receiver != nil {
		return isWindow(receiver.Type())
	}
	own, _ := mathFunction(function.Name())
	return function.Pkg().Path() == "math" && (own != "" || function.Name() == "Sincos") || supportFor(function) != ""
}

func (f *function) intrinsic(function *types.Func, args []ir.Expr) ir.Expr {
	if function.Signature().Recv() != nil {
		return f.window(args[0], args[1:])
	}
	result := f.resultOf(function.Signature(), function.Pos())
	switch name := supportFor(function); {
	case name == "trailing_zeros":
		return f.support(name, result, ir.Cast(ir.Uint64, args[0]), ir.Int(8*ir.ScalarOf(args[0].Type()).Size()))
	case name != "":
		return f.support(name, result, args...)
	case function.Name() == "Sincos":
		args[0] = f.named(args[0])
		return f.build(result, f.applyMath("Sin", args), f.applyMath("Cos", args))
	}
	return f.applyMath(function.Name(), args)
}

func (f *function) applyMath(name string, args []ir.Expr) ir.Expr {
	const libraryCall = 40
	function, exact := mathFunction(name)
	if f.spend(2); !exact {
		f.Inexact = true
		f.spend(libraryCall)
	}
	return &ir.Apply{Func: function, Args: args, Result: ir.Float64}
}

// window is a window's At, or with no offsets its Radius.
func (f *function) window(w ir.Expr, offsets []ir.Expr) ir.Expr {
	reach := member(w, radius)
	if len(offsets) == 0 {
		return reach
	}
	for i, offset := range offsets {
		offsets[i] = f.named(offset)
		f.panicIf(ir.Bin(ir.Or, ir.Bin(ir.Lt, offsets[i], &ir.Unary{Op: ir.Neg, X: reach}), ir.Bin(ir.Gt, offsets[i], reach)))
	}
	f.spend(3)
	return f.copied(ir.At(member(w, centre), ir.Bin(ir.Add, ir.Bin(ir.Mul, offsets[0], member(w, stride)), offsets[1])))
}

// wrapped returns a function that only calls an intrinsic.
func (f *function) wrapped(intrinsic *types.Func) *Function {
	f.Function = &Function{}
	f.define(intrinsic.Name(), intrinsic.Pos(), intrinsic.Signature(), nil, func() {
		var args []ir.Expr
		for _, param := range f.Params {
			args = append(args, ir.Ref(param))
		}
		f.emit(&ir.Return{Value: f.intrinsic(intrinsic, args)})
	})
	return f.Function
}
