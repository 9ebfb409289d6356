package region

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// Original is the text of the comment that stands, in a seam, for the user's own statements.
const Original = "the original statements"

// MinWork is the runtime's variable that holds the least work for which a kernel is called.
func MinWork() *ir.Symbol {
	return &ir.Symbol{Name: "heddle_min_work", Type: ir.Float64, Storage: ir.External}
}

// StopClock is the runtime's function that follows the original loops when a kernel has asked to time them.
func StopClock() *ir.Function {
	return &ir.Function{Symbol: &ir.Symbol{Name: "heddle_stop_clock", Type: ir.FunctionType, Storage: ir.External}, Result: ir.Void, Body: ir.Seq()}
}

// signature is the entry point's parameters, with what the seam does to pass them.
type signature struct {
	params []*ir.Symbol
	args   []ir.Expr
	// before and after copy variables in and out around the call.
	before, after []ir.Stmt
}

func (s *signature) add(param *ir.Symbol, arg ir.Expr) {
	s.params, s.args = append(s.params, param), append(s.args, arg)
}

// outline wraps a back end's code in the entry point, and writes the seam that calls it.
func (r *Region) outline(code Code, symbol string) *Kernel {
	var sig signature
	var prologue []ir.Stmt
	for _, input := range r.Model.Inputs {
		if input.Derived != nil {
			input.Symbol.ReadOnly = true
			prologue = append(prologue, &ir.Declare{Symbol: input.Symbol, Init: input.Derived})
		}
	}
	body := ir.Seq(slices.Concat(prologue, r.checks, code.Body)...)
	ir.DropUnused(body)
	// What the entry point calls each of the model's pointers. Its own are not restrict, since they may overlap.
	renamed := map[*ir.Symbol]ir.Expr{}
	used, derived := ir.FreeVariables(body), 0
	for derived < len(body.Stmts) && slices.Contains(prologue, body.Stmts[derived]) {
		derived++
	}
	var followed []*ir.Symbol
	ir.VisitExprs(ir.Seq(r.checks...), func(e ir.Expr) {
		if index, ok := e.(*ir.Index); ok {
			followed = append(followed, ir.SymbolOf(index.Base))
		}
	})
	for _, input := range slices.Concat(r.Model.Inputs, r.addresses) {
		switch pointer, isPointer := input.Symbol.Type.(ir.Pointer); {
		case !slices.Contains(used, input.Symbol):
		case isPointer:
			param := ir.NewLocal(input.Symbol.Name, portable(pointer))
			if renamed[input.Symbol] = ir.Ref(param); (isFunction(pointer) || slices.Contains(followed, input.Symbol)) && !ir.SameType(param.Type, pointer) {
				// C would not convert this one by itself, or the guards read through it.
				pointer.Restrict = false
				typed := ir.NewLocal(param.Name, pointer)
				param.Name, renamed[input.Symbol] = param.Name+"_untyped", ir.Ref(typed)
				body.Stmts = slices.Insert(body.Stmts, derived, ir.Stmt(&ir.Declare{Symbol: typed, Init: &ir.Convert{To: pointer, X: ir.Ref(param)}}))
			}
			sig.add(param, passed(input.Source, param.Type))
		default:
			sig.add(input.Symbol, widened(input.Source, input.Symbol.Type))
		}
	}
	for _, array := range poly.ArraysOf(r.Model.Statements) {
		if slices.Contains(used, array.Cell) {
			var locals []ir.Stmt
			renamed[array.Cell], locals = r.passVariable(array.Variable, &sig)
			body.Stmts = append(locals, body.Stmts...)
		}
	}
	ir.SubstituteIn(body, renamed)
	if code.Placing != nil && slices.Contains(used, code.Placing.Enough) {
		sig.add(code.Placing.Enough, r.worthwhile())
	}
	span := r.Source.Span()
	entry := &ir.Function{
		Symbol: &ir.Symbol{Name: symbol, Type: ir.FunctionType, Storage: ir.External},
		Params: sig.params, Result: ir.Int32, Body: body,
		Comment: fmt.Sprintf("%s, %s, in %s: %s.\nReturns 0 or, to time them, -1 if the original loops must run instead. It has then changed nothing.",
			span.File, span.Lines(), r.Source.Function.Symbol.Name, schedule.Describe(r.shownPlan(), func(*poly.Statement) bool { return true })),
	}
	kernel := &Kernel{Name: r.Name, Span: span, Functions: append(code.Helpers, entry), Placed: code.Placing != nil,
		RoundsOtherwise: code.Placing != nil && code.Placing.RoundsOtherwise}
	r.addSeam(kernel, entry.Symbol, sig, code.Placing)
	kernel.Allocations = allocationsIn(r.Source.Stmts)
	return kernel
}

// allocationsIn stops at the first that may not happen, or that the statements would notice if it came sooner, since later extents may depend on it.
func allocationsIn(stmts []ir.Stmt) (allocations []*ir.Allocation) {
	isNoticed := func(a *ir.Allocation) bool {
		return ir.Find(ir.Seq(stmts...), func(s ir.Stmt) bool {
			return !ir.IsRare(s) && slices.ContainsFunc(ir.Slots(s), func(e *ir.Expr) bool {
				return ir.Any(*e, func(e ir.Expr) bool {
					sym := ir.SymbolOf(e)
					return sym != nil && sym.Origin != nil && sym.Origin.Variable == a.Variable && sym.Origin.Part == ir.Exists
				})
			})
		}) != nil
	}
	for _, whole := range stmts {
		for _, s := range ir.Flatten(ir.Seq(whole)) {
			// That of a procedure which was inlined speaks of its variables.
			if rare, ok := s.(*ir.Opaque); ok && rare.Allocates != nil && rare.Span.Line == whole.Pos().Line && !isNoticed(rare.Allocates) {
				allocations = append(allocations, rare.Allocates)
			} else if ir.Find(s, ir.IsRare) != nil {
				return allocations
			}
		}
	}
	return allocations
}

// portable returns a pointer type that means the same in the user's text, whatever that calls the elements.
func portable(t ir.Pointer) ir.Pointer {
	if isFunction(t) {
		return ir.Pointer{Elem: &ir.Signature{Result: ir.Void}}
	}
	if !ir.ScalarOf(t.Elem).IsFloat() {
		t.Elem = ir.Void
	}
	t.Restrict = false
	return t
}

func isFunction(t ir.Pointer) bool {
	_, ok := t.Elem.(*ir.Signature)
	return ok
}

// passed returns a pointer argument without the casts that the user's text could not spell, or does not need.
func passed(pointer ir.Expr, to ir.Type) ir.Expr {
	pointer = ir.Uncast(pointer)
	from, isPointer := pointer.Type().(ir.Pointer)
	target, _ := to.(ir.Pointer)
	if _, isCast := pointer.(*ir.Convert); isCast {
		return &ir.Convert{To: to, X: ir.Operands(pointer)[0]}
	}
	if isPointer && (target.Elem == ir.Void || ir.SameType(from, to)) && (target.Const || !from.Const) {
		return pointer
	}
	return &ir.Convert{To: to, X: pointer}
}

// widened returns an argument for a parameter of type to, with a cast only where C would warn without one.
func widened(value ir.Expr, to ir.Type) ir.Expr {
	if value.Type() == ir.Uint64 {
		return ir.Cast(to, value)
	}
	return value
}

// passVariable arranges for the entry point to have a scalar that the region writes. It returns its address there.
func (r *Region) passVariable(variable *ir.Symbol, sig *signature) (cell ir.Expr, locals []ir.Stmt) {
	var initial ir.Expr = ir.Number(ir.ScalarOf(variable.Type), 0)
	if r.Source.LiveIn(variable) {
		initial = ir.Ref(variable)
	}
	if !r.Source.LiveOut(variable) {
		own := ir.NewLocal(variable.Name, variable.Type)
		if ir.SymbolOf(initial) != nil {
			sig.add(own, initial)
			return &ir.Address{Of: ir.Ref(own)}, nil
		}
		return &ir.Address{Of: ir.Ref(own)}, []ir.Stmt{&ir.Declare{Symbol: own, Init: initial}}
	}
	param := ir.NewLocal(variable.Name, portable(ir.Pointer{Elem: variable.Type}))
	home := variable
	if !r.Source.Facts.Exposed(variable) {
		// Taking the variable's own address would keep it out of registers in the original loops.
		home = ir.NewLocal("heddle_"+variable.Name, variable.Type)
		sig.before = append(sig.before, &ir.Declare{Symbol: home, Init: initial})
		sig.after = append(sig.after, &ir.Assign{Place: ir.Ref(variable), Value: ir.Ref(home)})
	}
	sig.add(param, &ir.Address{Of: ir.Ref(home)})
	return ir.Ref(param), nil
}

func (r *Region) addSeam(kernel *Kernel, entry *ir.Symbol, sig signature, placing *Placing) {
	worthwhile, otherwise := r.worthwhile(), ir.Seq()
	if placing != nil {
		if worthwhile = ir.Bin(ir.Or, worthwhile, placing.Away); placing.Enough == nil {
			worthwhile = ir.Truth(true)
		}
		if len(r.Model.Preconditions) > 0 {
			otherwise.Stmts = placing.Otherwise
		}
	}
	var conds []ir.Expr
	for _, cond := range r.Model.Preconditions {
		conds = append(conds, ir.Rewrite(cond, withoutDetour))
	}
	ran := ir.NewLocal("heddle_ran", ir.Int32)
	attempt := slices.Concat(sig.before, []ir.Stmt{&ir.Call{Result: ran, Callee: entry, Args: sig.args}})
	if after := slices.Concat(sig.after, r.Model.Postlude); len(after) > 0 {
		attempt = append(attempt, ir.When(comparedWithZero(ran, ir.Gt), after...)...)
	}
	if cond := ir.Fold(ir.And, append(conds, worthwhile)...); len(otherwise.Stmts) > 0 {
		attempt = []ir.Stmt{&ir.If{Cond: cond, Then: ir.Seq(attempt...), Else: otherwise}}
	} else {
		attempt = ir.When(cond, attempt...)
	}
	kernel.Attempt, kernel.Ran = slices.Concat(r.Model.Prelude, []ir.Stmt{&ir.Declare{Symbol: ran, Init: ir.Number(ir.Int32, 0)}}, attempt), ran
	if placing == nil || placing.Enough != nil {
		kernel.Worthwhile = r.worthwhile()
	}
	seam := ir.Seq(slices.Concat(
		kernel.Attempt,
		ir.When(comparedWithZero(ran, ir.Le), &ir.Comment{Text: Original}),
		ir.When(comparedWithZero(ran, ir.Lt), &ir.Call{Callee: StopClock().Symbol}))...)
	ir.VisitExprs(seam, func(e ir.Expr) {
		sym := ir.SymbolOf(e)
		own := sym == nil || sym.Storage == ir.External && sym.Span.Line == 0 && strings.HasPrefix(sym.Name, "heddle_") || ir.Find(seam, func(s ir.Stmt) bool { return ir.Declared(s) == sym }) != nil
		if !own && !r.Source.Unit.Visible(sym, r.Source.Span().Start) {
			remark.Bail(r.Source.Span(), "it uses `%s`, which cannot be named where the loop starts", sym.Name)
		}
	})
	kernel.Seam = seam
}

// worthwhile returns the test for enough work, in the source's terms. It must cost little beside a loop that fails it.
func (r *Region) worthwhile() ir.Expr {
	enough := func(factor float64) ir.Expr {
		work := ir.Rewrite(r.Model.InSource(schedule.ScaledWork(r.Model.Statements, factor)), withoutDetour)
		return ir.Bin(ir.Ge, ir.Rewrite(work, inIntegers), ir.Ref(MinWork()))
	}
	// Far less work pays for a kernel that is faster on one thread too.
	const gain = 8
	switch quickens := r.Model.InSource(schedule.Quickens(r.Plan)); {
	case ir.Equal(quickens, ir.Truth(false)):
		return enough(1)
	case ir.Equal(quickens, ir.Truth(true)):
		return enough(gain)
	default:
		return ir.Bin(ir.And, enough(gain), ir.Bin(ir.Or, quickens, enough(1)))
	}
}

// inIntegers multiplies the last two sizes of a product before it converts them, if that cannot overflow.
func inIntegers(e ir.Expr) ir.Expr {
	size := func(e ir.Expr) (rest, last ir.Expr) {
		if product, ok := e.(*ir.Binary); ok && product.Op == ir.Mul {
			if cast, ok := product.Y.(*ir.Convert); ok && cast.To == ir.Float64 && cast.X.Type() == ir.Int32 {
				return product.X, ir.Cast(ir.Int64, cast.X)
			}
		}
		return nil, nil
	}
	rest, y := size(e)
	if rest, x := size(rest); x != nil {
		return ir.Bin(ir.Mul, rest, ir.Cast(ir.Float64, ir.Bin(ir.Mul, x, y)))
	}
	return nil
}

func comparedWithZero(sym *ir.Symbol, op ir.Op) ir.Expr {
	return ir.Bin(op, ir.Ref(sym), ir.Number(ir.Int32, 0))
}

// withoutDetour converts an integer straight to floating point, where the model went through Int64.
func withoutDetour(e ir.Expr) ir.Expr {
	if outer, ok := e.(*ir.Convert); ok && outer.To == ir.Float64 {
		if inner, ok := outer.X.(*ir.Convert); ok && inner.To == ir.Int64 && ir.ScalarOf(inner.X.Type()).IsInteger() {
			return ir.Cast(ir.Float64, inner.X)
		}
	}
	return nil
}
