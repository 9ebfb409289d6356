package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// These limits count statements.
const (
	largestInlined = 2000
	largestCaller  = 8000
)

// Canonicalize structures the functions, inlines what it can, and makes every counted loop count up by one.
// The bounds of such a loop then read only registers.
func Canonicalize(p *code.Program) {
	callers := map[*ir.Symbol]int{}
	for _, fn := range p.Functions() {
		structure(fn)
		for _, call := range code.All[*ir.Call](fn.Body) {
			callers[call.Callee]++
		}
	}
	for _, fn := range slices.Backward(p.Functions()) {
		size := len(code.All[ir.Stmt](fn.Body))
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			call, ok := s.(*ir.Call)
			if !ok || p.Bodies[call.Callee] == nil || callers[call.Callee] > 1 || p.Rules[call.Callee] != nil {
				return code.List(s)
			}
			added := len(code.All[ir.Stmt](p.Bodies[call.Callee].Body))
			if added > largestInlined || size+added > largestCaller {
				return code.List(s)
			}
			size += added
			return inlined(call, p.Bodies[call.Callee])
		})
	}
	findFresh(p)
	m := memory.Analyze(p)
	for _, fn := range m.Functions {
		places := section.New(m, fn, true)
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			if loop, ok := s.(*ir.For); ok {
				return countUp(loop, places)
			}
			return code.List(s)
		})
	}
}

// inlined returns the statements of a callee that has no other call.
func inlined(call *ir.Call, callee *ir.Function) (stmts []ir.Stmt) {
	for i, param := range callee.Params {
		param.Storage = ir.Local
		stmts = append(stmts, &ir.Declare{Symbol: param}, code.Set(ir.Ref(param), call.Args[i]))
	}
	for _, s := range callee.Body.Stmts {
		if exit, ok := s.(*ir.Return); !ok {
			stmts = append(stmts, s)
		} else if call.Result != nil {
			stmts = append(stmts, code.Set(ir.Ref(call.Result), exit.Value))
		}
	}
	return code.Locate(call.Span, stmts)
}

// isSteady reports whether a loop's counter moves towards its limit without wrapping, and compares as its value says.
func isSteady(loop *ir.For) bool {
	counter, limit := ir.ScalarOf(loop.Counter.Type), ir.ScalarOf(loop.Limit.Type())
	stride, constant := loop.Stride()
	start, fixed := ir.IntValue(loop.Start)
	rises := loop.Test == ir.Lt || loop.Test == ir.Le || loop.Test == ir.Ne && stride == 1
	switch {
	case counter.Size() < ir.Int32.Size() || !limit.IsInteger() || loop.Test == ir.Eq:
		return false
	case limit.IsUnsigned() && counter.IsSigned():
		return rises && fixed && start >= 0 && stride > 0
	case loop.Test == ir.Ne:
		return constant && (stride == 1 || stride == -1) && (counter.IsSigned() || code.IsZero(loop.Start) && rises || code.IsZero(loop.Limit) && !rises)
	case rises:
		return !constant && counter.IsSigned() || stride > 0
	}
	return stride < 0 && (counter.IsSigned() || stride == -1 && loop.Test == ir.Gt)
}

func countUp(loop *ir.For, places *section.Map) (stmts []ir.Stmt) {
	user := ir.Ref(loop.Counter)
	if loop.Scoped {
		stmts = code.List(&ir.Declare{Symbol: loop.Counter})
	}
	if !isSteady(loop) || places.Changes(loop.Limit, loop.Body) || !places.IsRegister(loop.Counter) {
		general := ir.Generalized(loop)
		plain := code.While(general.Cond, slices.Concat(loop.Body.Stmts, general.Post.Stmts)...)
		plain.Node = loop.Node
		return code.Locate(loop.Span, append(stmts, code.Set(user, loop.Start), plain))
	}
	const longestBound = 8
	t := ir.ScalarOf(user.Type())
	bind := func(name string, value ir.Expr) ir.Expr {
		if value = code.Simplify(value); code.Size(value) <= longestBound && code.ReadsOnly(value, func(sym *ir.Symbol) bool { return places.IsRegister(sym) && sym != loop.Counter }) {
			return value
		}
		v, binding := code.Bind(loop.Counter.Name+name, value, loop.Node)
		stmts = append(stmts, binding...)
		return v
	}
	stride, constant := loop.Stride()
	start := bind("_start", loop.Start)
	end := bind("_end", code.Plus(ir.Cast(t, loop.Limit), map[ir.Op]int64{ir.Le: 1, ir.Ge: -1}[loop.Test]))
	counter := ir.NewLocal(loop.Counter.Name, t)
	var current, final ir.Expr = ir.Ref(counter), ir.Bin(ir.Max, end, start)
	if stride != 1 {
		length, forwards := code.Long(bind("_step", loop.Step)), ir.Add
		if constant {
			length = ir.Int(max(stride, -stride))
		}
		low, high := start, end
		if stride < 0 {
			low, high, forwards = end, start, ir.Sub
		}
		distance := ir.Bin(ir.Sub, code.Long(high), code.Long(low))
		trips := ir.Bin(ir.Div, ir.Bin(ir.Add, distance, code.Plus(length, -1)), length)
		if !constant {
			trips = &ir.Select{Cond: ir.Bin(ir.Lt, low, high), Then: trips, Else: ir.Int(0)}
		}
		first := start
		at := func(trip ir.Expr) ir.Expr { return ir.Bin(forwards, first, ir.Cast(t, ir.Bin(ir.Mul, trip, length))) }
		counter = ir.NewLocal(loop.Counter.Name+"_trip", ir.Int64)
		count, binding := code.Bind(loop.Counter.Name+"_trips", trips, loop.Node)
		stmts, start, end = append(stmts, binding...), ir.Int(0), count
		current, final = at(ir.Ref(counter)), at(ir.Bin(ir.Max, count, start))
	}
	up := ir.Count(counter, start, end, ir.Number(ir.ScalarOf(counter.Type), 1), append(code.List(code.Set(user, current)), loop.Body.Stmts...)...)
	up.Node = loop.Node
	return code.Locate(loop.Span, append(stmts, up, code.Set(user, final)))
}
