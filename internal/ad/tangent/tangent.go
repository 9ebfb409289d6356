// Package tangent differentiates a program forwards.
package tangent

import (
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/shadow"
	"heddle/internal/ir"
)

type generator struct{ *shadow.Shadows }

// Differentiate puts the derivative of each statement beside it. The program's expressions must have been split.
func Differentiate(s *shadow.Shadows) {
	g := generator{s}
	s.Mirror(g.statement, func(e ir.Expr) ir.Expr { return g.orZero(e, e) })
}

func (g generator) statement(s ir.Stmt) []ir.Stmt {
	switch s := s.(type) {
	case *ir.Assign:
		if g.IsActive(s.Place) {
			return g.assignment(s)
		}
	case *ir.Call:
		if s.Callee.Name == string(code.Threshold) {
			if distance := s.Args[1]; g.Varies(distance) {
				return code.List(code.Threshold.Call(nil, ir.Ref(g.Tape), s.Args[0], distance, g.orZero(distance, distance)))
			}
			return []ir.Stmt{}
		}
		if g.Program.Rules[s.Callee] != nil && (g.Passes(s) || g.Overwrites(s)) {
			return g.rule(s)
		}
		if s.Result != nil && g.IsActive(ir.Ref(s.Result)) {
			return code.List(s, code.Set(g.Derivative(ir.Ref(s.Result)), code.Zero(s.Result.Type)))
		}
	}
	return nil
}

func (g generator) assignment(s *ir.Assign) []ir.Stmt {
	// The derivative comes first, while the operands are as they were, unless it can use the new value.
	result := s.Value
	if g.IsApart(s.Place, s.Value, true) {
		result = s.Place
	}
	derivative, target := g.orZero(s.Value, result), g.Derivative(s.Place)
	if ir.Equal(derivative, target) {
		return code.List(s)
	}
	stmts := g.Guarded(s.Place, code.Set(target, derivative))
	if ir.Any(derivative, func(e ir.Expr) bool { return e == s.Place }) && result == s.Place {
		return slices.Insert(stmts, 0, ir.Stmt(s))
	}
	return append(stmts, s)
}

func (g generator) orZero(e, result ir.Expr) ir.Expr {
	if derivative := g.derivative(e, result); derivative != nil {
		return derivative
	}
	return code.Zero(e.Type())
}

// derivative returns that of e, whose value is result, or nil if it is zero.
func (g generator) derivative(e, result ir.Expr) (sum ir.Expr) {
	if !g.Varies(e) {
		return nil
	}
	if choice, ok := e.(*ir.Select); ok {
		return &ir.Select{Cond: choice.Cond, Then: g.orZero(choice.Then, choice.Then), Else: g.orZero(choice.Else, choice.Else)}
	}
	if ir.IsPlace(e) {
		if exists := g.Exists(e); exists != nil {
			return &ir.Select{Cond: exists, Then: g.Derivative(e), Else: code.Zero(e.Type())}
		}
		return g.Derivative(e)
	}
	if quotient, ok := e.(*ir.Binary); ok && quotient.Op == ir.Div && g.Varies(quotient.X) && g.Varies(quotient.Y) {
		// One division serves both.
		change := &ir.Binary{Op: ir.Mul, X: result, Y: g.orZero(quotient.Y, quotient.Y)}
		return &ir.Binary{Op: ir.Div, X: calculus.Sum(g.derivative(quotient.X, quotient.X), calculus.Negated(change)), Y: quotient.Y}
	}
	for _, partial := range calculus.Partials(e, result) {
		d := g.derivative(partial.Operand, partial.Operand)
		if d == nil {
			continue
		}
		term := partial.Times(ir.Cast(e.Type(), d))
		if calculus.IsSteep(e) {
			term = &ir.Select{Cond: code.NotZero(d), Then: term, Else: code.Zero(e.Type())}
		}
		sum = calculus.Sum(sum, term)
	}
	return sum
}

// rule calls the user's tangent, which computes the function too.
func (g generator) rule(s *ir.Call) (stmts []ir.Stmt) {
	call := g.RuleCall(s, func(arg ir.Expr) ir.Expr {
		if g.Directions == nil {
			return g.orZero(arg, arg)
		}
		declaration, value, pointer := g.Cell(code.NameOf(arg), arg.Type())
		stmts = append(stmts, declaration, code.Set(value, g.orZero(arg, arg)))
		return pointer
	})
	after := []ir.Stmt{}
	if t := call.Callee.Declaration.Signature.Result; !g.Program.Rules[s.Callee].Returns {
		call.Result = s.Result
	} else {
		if g.Directions != nil {
			t = ir.ElemOf(call.Callee.Declaration.Signature.Params[len(call.Args)])
		}
		value := ir.NewLocal("value", t)
		declaration, derivative, pointer := g.Cell("value", t)
		stmts, call.Args = append(stmts, &ir.Declare{Symbol: value}, declaration), append(call.Args, &ir.Address{Of: ir.Ref(value)})
		if call.Result = ir.SymbolOf(derivative); g.Directions != nil {
			call.Args = append(call.Args, pointer)
		}
		if s.Result != nil {
			if after = code.List(code.Set(ir.Ref(s.Result), ir.Ref(value))); g.IsActive(ir.Ref(s.Result)) {
				after = append(after, code.Set(g.Derivative(ir.Ref(s.Result)), derivative))
			}
		}
	}
	for _, shared := range g.Shared() {
		call.Args = append(call.Args, ir.Ref(shared))
	}
	return slices.Concat(stmts, code.List(call), after)
}
