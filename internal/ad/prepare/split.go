package prepare

import (
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// splitter names the parts of active expressions that their derivatives would otherwise compute again.
type splitter struct {
	*memory.Activity
	// reverse is set for an adjoint, which needs each choice as a branch, and decides for each name whether to store it.
	reverse bool
	// isApart reports whether an assignment leaves all that its value reads as it is.
	isApart func(place, value ir.Expr) bool
	at      ir.Node
	stmts   []ir.Stmt
}

// Split leaves each active assignment with at most one costly operation, at its top.
// The active numbers that calls pass become variables.
func Split(a *memory.Activity, reverse, mayOverlap bool) {
	for fn := range a.ActiveFunctions() {
		isApart := func(place, value ir.Expr) bool { return a.IsApart(place, value, mayOverlap) }
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			x := &splitter{Activity: a, reverse: reverse, isApart: isApart, at: ir.Node{Span: s.Pos()}}
			switch s := s.(type) {
			case *ir.Assign:
				if a.IsActive(s.Place) && a.Varies(s.Value) {
					x.assign(s.Place, s.Value)
					return x.stmts
				}
			case *ir.Call:
				for i, arg := range s.Args {
					if code.IsReal(arg) && (a.Program.Rules[s.Callee] != nil || ir.SymbolOf(arg) == nil && a.Varies(arg) && !ir.Is[*ir.Index](arg)) &&
						code.RoleOf(s) != code.Prints {
						s.Args[i] = x.named(arg)
					}
				}
			}
			return append(x.stmts, s)
		})
	}
}

func (x *splitter) assign(place, value ir.Expr) {
	if choice, ok := value.(*ir.Select); ok && x.branches(choice) {
		then, otherwise := *x, *x
		then.stmts, otherwise.stmts = nil, nil
		then.assign(place, choice.Then)
		otherwise.assign(place, choice.Else)
		x.stmts = append(x.stmts, code.Branch(choice.Cond, then.stmts, otherwise.stmts))
		return
	}
	// The derivative may use the value, and so needs it apart from the operands.
	if x.isCostly(value) && !x.isApart(place, value) {
		value = x.named(value)
	} else {
		value = x.inside(value)
	}
	x.stmts = append(x.stmts, &ir.Assign{Node: x.at, Place: place, Value: value})
}

func (x *splitter) branches(choice *ir.Select) bool {
	return x.reverse || slices.ContainsFunc([]ir.Expr{choice.Then, choice.Else}, func(e ir.Expr) bool { return ir.Any(e, x.isCostly) })
}

func (x *splitter) isCostly(e ir.Expr) bool {
	binary, _ := e.(*ir.Binary)
	return calculus.IsCall(e) || calculus.Picks(e) && ir.Is[*ir.Apply](e) || binary != nil && binary.Op == ir.Div && x.Varies(binary.Y)
}

func (x *splitter) named(e ir.Expr) ir.Expr {
	name := "part"
	switch e := e.(type) {
	case *ir.Apply:
		name = string(e.Func) + "_value"
	case *ir.Select:
		name = "choice"
	case *ir.Binary:
		if e.Op == ir.Div {
			name = "quotient"
		}
	}
	v := ir.Ref(ir.NewLocal(name, e.Type()))
	if x.stmts = append(x.stmts, &ir.Declare{Symbol: v.Symbol}); x.Varies(e) {
		x.Active.Add(x.Cells(v)...)
		x.Varied.Add(x.Cells(v)...)
		x.assign(v, e)
	} else {
		x.stmts = append(x.stmts, &ir.Assign{Node: x.at, Place: v, Value: e})
	}
	return v
}

// inside splits the operands of e.
func (x *splitter) inside(e ir.Expr) ir.Expr {
	if ir.IsPlace(e) || ir.Is[*ir.Select](e) {
		return e
	}
	binary, _ := e.(*ir.Binary)
	// The derivative of a sum does not use its operands, nor does that of a multiple use what is multiplied.
	usesOperands := ir.Is[*ir.Apply](e) || binary != nil && (binary.Op == ir.Mul || binary.Op == ir.Div)
	if binary != nil && ir.Equal(binary.X, binary.Y) && !ir.IsPlace(binary.X) && x.Varies(e) {
		operand := x.named(binary.X)
		return &ir.Binary{Node: binary.Node, Op: binary.Op, X: operand, Y: operand}
	}
	return ir.MapOperands(e, func(operand ir.Expr) ir.Expr {
		isUsed := usesOperands && (binary == nil || operand == binary.X && x.Varies(binary.Y) && binary.Op == ir.Mul || operand == binary.Y && x.Varies(binary.X) || operand == binary.Y && binary.Op == ir.Div)
		choice, _ := operand.(*ir.Select)
		switch {
		case !code.IsReal(operand) || ir.IsPlace(operand):
			return operand
		case !x.Varies(operand):
			if isUsed && ir.Any(operand, calculus.IsCall) {
				return x.named(operand)
			}
			return operand
		case x.isCostly(operand), choice != nil && x.branches(choice), isUsed && calculus.Cost(operand) > 1.5:
			return x.named(operand)
		}
		return x.inside(operand)
	})
}
