package prepare

import (
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// mathFunction returns the double version of a function of math.h that depends only on its arguments, or "".
func mathFunction(name string) ir.Intrinsic {
	const others = "lgamma exp10 ldexp scalbn scalbln logb ilogb llround llrint nextafter j0 j1 jn y0 y1 yn heddle_polygamma heddle_exponent heddle_larger"
	for _, f := range []string{name, strings.TrimSuffix(name, "f")} {
		if ir.Intrinsic(f).Arity() > 0 || slices.Contains(strings.Fields(others), f) {
			return ir.Intrinsic(f)
		}
	}
	return ""
}

func isMathematical(sym *ir.Symbol) bool {
	return mathFunction(sym.Name) != "" || mathFunction(strings.TrimSuffix(sym.Name, "l")) != ""
}

// asOperations returns a call of the math library as assignments.
func asOperations(call *ir.Call) (stmts []ir.Stmt, known bool) {
	name, args := call.Callee.Name, call.Args
	if !isFunction(call.Callee) || len(args) == 0 || len(args) != len(call.Callee.Declaration.Signature.Params) {
		return nil, false
	}
	result := func(value ir.Expr) []ir.Stmt {
		if call.Result == nil {
			return stmts
		}
		return append(stmts, code.Set(ir.Ref(call.Result), value))
	}
	if f := mathFunction(name); f != "" && !slices.ContainsFunc(args, func(arg ir.Expr) bool { return ir.ScalarOf(arg.Type()) == 0 }) {
		return result(&ir.Apply{Node: call.Node, Func: f, Args: args, Result: call.Callee.Declaration.Signature.Result}), true
	}
	if name == "posix_memalign" && len(args) == 3 {
		const outOfMemory = 12
		block, size := ir.NewLocal(code.NameOf(args[0]), ir.Pointer{Elem: ir.Void}), ir.Bin(ir.Div, code.Plus(ir.Bin(ir.Add, args[2], args[1]), -1), args[1])
		stmts = code.List(&ir.Declare{Symbol: block}, code.Library("stdlib.h", "aligned_alloc", block, args[1], ir.Bin(ir.Mul, size, args[1])), code.Set(code.Deref(ir.Uncast(args[0])), ir.Ref(block)))
		return result(&ir.Select{Cond: code.NotZero(ir.Ref(block)), Then: ir.Number(ir.Int32, 0), Else: ir.Number(ir.Int32, outOfMemory)}), true
	}
	if !code.IsReal(args[0]) || !ir.IsPointer(args[len(args)-1].Type()) {
		return nil, false
	}
	x, stmts := code.Bind("x", args[0], call.Node)
	apply := func(f ir.Intrinsic, args ...ir.Expr) ir.Expr {
		return &ir.Apply{Node: call.Node, Func: f, Args: args, Result: x.Type()}
	}
	store := func(position int, value ir.Expr) { stmts = append(stmts, code.Set(code.Deref(args[position]), value)) }
	switch strings.TrimSuffix(strings.Replace(name, "modf", "mod_", 1), "f") {
	case "sincos":
		store(1, apply("sin", x))
		store(2, apply("cos", x))
		return stmts, true
	case "mod_":
		store(1, apply("trunc", x))
		return result(&ir.Binary{Op: ir.Sub, X: x, Y: apply("trunc", x)}), true
	case "frexp":
		exponent := code.Exponent.Apply(ir.Int32, ir.Cast(ir.Float64, x))
		store(1, exponent)
		return result(apply("ldexp", x, &ir.Unary{Op: ir.Neg, X: exponent})), true
	case "remquo":
		y, bind := code.Bind("y", args[1], call.Node)
		stmts = append(stmts, bind...)
		store(2, apply("round", &ir.Binary{Op: ir.Div, X: &ir.Binary{Op: ir.Sub, X: x, Y: apply("remainder", x, y)}, Y: y}))
		return result(apply("remainder", x, y)), true
	}
	return nil, false
}
