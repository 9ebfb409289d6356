package prepare

import (
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/analysis"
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

// ExpandMoves replaces memcpy, memmove and memset by loops over the elements that they handle. It reports whether there were any.
func ExpandMoves(m *memory.Memory) (expanded bool) {
	for _, fn := range m.Functions {
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			call, ok := s.(*ir.Call)
			if !ok || m.Program.Bodies[call.Callee] != nil || code.RoleOf(call) != code.Moves {
				return code.List(s)
			}
			expanded = true
			return code.Locate(call.Span, expandMove(m, call))
		})
	}
	return expanded
}

// movedType returns the type of what a pointer leads to, or nil if it is not known.
func movedType(m *memory.Memory, pointer ir.Expr) ir.Type {
	t := code.Innermost(ir.ElemOf(ir.Uncast(pointer).Type()))
	if code.SizeOf(t) > 1 {
		return t
	}
	t = nil
	for _, c := range m.Targets(pointer) {
		if c.Object.Flat || t != nil && c.Type != nil && !ir.SameType(t, c.Type) {
			return ir.Uint8
		} else if c.Type != nil {
			t = c.Type
		}
	}
	return t
}

// uniformType returns the one scalar type of which t is made, or else t.
func uniformType(t ir.Type) ir.Type {
	var first ir.Type
	if !ir.IsPlain(t) || code.Holds(t, func(leaf ir.Type) bool {
		if first == nil {
			first = leaf
		}
		return !ir.SameType(leaf, first)
	}) {
		return t
	}
	return first
}

func expandMove(m *memory.Memory, call *ir.Call) []ir.Stmt {
	sets, t := strings.HasSuffix(call.Callee.Name, "memset"), movedType(m, call.Args[0])
	var source ir.Type
	if !sets {
		source = movedType(m, call.Args[1])
	}
	if t == nil {
		t = source
	} else if source != nil && !ir.SameType(t, source) {
		if t = uniformType(t); !ir.SameType(t, uniformType(source)) {
			t = nil
		}
	}
	bytes, constant := ir.IntValue(code.Simplify(call.Args[2]))
	if t != nil && constant && code.SizeOf(t) > 0 && bytes%code.SizeOf(t) != 0 {
		t = uniformType(t)
	}
	record, _ := t.(*ir.Record)
	if t == nil || code.SizeOf(t) == 0 || constant && bytes%code.SizeOf(t) != 0 || record != nil && (record.Partial || hasOpenEnd(t) && bytes != record.Size) ||
		sets && !code.IsZero(code.Simplify(call.Args[1])) {
		t = ir.Uint8
	}
	return moveElements(call, t)
}

// hasOpenEnd reports whether t is a record whose last member may be an array that runs on past it.
func hasOpenEnd(t ir.Type) bool {
	record, ok := t.(*ir.Record)
	if !ok || len(record.Members) == 0 {
		return false
	}
	array, ok := record.Members[len(record.Members)-1].Type.(ir.Array)
	length, _ := ir.IntValue(array.Extent)
	return ok && length <= 1
}

// moveElements returns a call of memcpy, memmove or memset as a loop over elements of type t.
func moveElements(call *ir.Call, t ir.Type) []ir.Stmt {
	sets := strings.HasSuffix(call.Callee.Name, "memset")
	to, stmts := code.Bind(code.NameOf(call.Args[0]), code.PointerTo(t, call.Args[0]), call.Node)
	count, bind := code.Bind("count", Elements(call.Args[2], code.SizeOf(t)), call.Node)
	second := call.Args[1]
	if !sets {
		second = code.PointerTo(t, second)
	}
	from, bindSecond := code.Bind(code.NameOf(second), second, call.Node)
	stmts = slices.Concat(stmts, bind, bindSecond)
	move := func(i ir.Expr) []ir.Stmt {
		switch {
		case !sets:
			return byMembers(code.Set(code.Element(to, i), code.Element(from, i)))
		case t == ir.Type(ir.Uint8):
			return code.List(code.Set(code.Element(to, i), from))
		}
		return code.Cleared(code.Element(to, i))
	}
	var loop ir.Stmt = code.Each("element", count, move)
	if strings.HasSuffix(call.Callee.Name, "memmove") {
		backwards := code.Each("element", count, func(i ir.Expr) []ir.Stmt { return move(ir.Bin(ir.Sub, code.Plus(count, -1), i)) })
		loop = code.Branch(&ir.Binary{Op: ir.Le, X: to, Y: from}, code.List(loop), code.List(backwards))
	}
	if stmts = append(stmts, loop); call.Result != nil {
		stmts = append(stmts, code.Set(ir.Ref(call.Result), to))
	}
	return stmts
}

// Elements returns how many elements of a size there are in some bytes.
func Elements(bytes ir.Expr, size int64) ir.Expr {
	if exact := analysis.DividedBy(code.Simplify(bytes), size); exact != nil {
		return exact
	}
	return ir.Bin(ir.Div, code.Long(bytes), ir.Int(size))
}
