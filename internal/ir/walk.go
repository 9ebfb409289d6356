package ir

import (
	"math"
	"slices"
)

// Operands returns the expressions directly inside e, in order of evaluation.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Index:
		return []Expr{e.Base, e.At}
	case *Field:
		return []Expr{e.Base}
	case *Address:
		return []Expr{e.Of}
	case *Unary:
		return []Expr{e.X}
	case *Binary:
		return []Expr{e.X, e.Y}
	case *Convert:
		return []Expr{e.X}
	case *Select:
		return []Expr{e.Cond, e.Then, e.Else}
	case *Apply:
		return e.Args
	}
	return nil
}

// MapOperands returns e with each direct operand replaced by f of it. It returns e itself if none changes.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	old := Operands(e)
	x := make([]Expr, len(old))
	for i, operand := range old {
		x[i] = f(operand)
	}
	if slices.Equal(old, x) {
		return e
	}
	switch e := e.(type) {
	case *Index:
		return &Index{e.Node, x[0], x[1]}
	case *Field:
		return &Field{e.Node, x[0], e.Member}
	case *Address:
		return &Address{e.Node, x[0]}
	case *Unary:
		return &Unary{e.Node, e.Op, x[0]}
	case *Binary:
		return &Binary{e.Node, e.Op, x[0], x[1]}
	case *Convert:
		if _, twice := x[0].(*Convert); twice {
			return Cast(e.To, x[0])
		}
		return &Convert{e.Node, e.To, x[0]}
	case *Select:
		return &Select{e.Node, x[0], x[1], x[2]}
	case *Apply:
		return &Apply{e.Node, e.Func, x, e.Result}
	}
	return e
}

// Rewrite replaces subexpressions of e from the top down: where f returns
// an expression, that is the replacement; where it returns nil, Rewrite descends.
func Rewrite(e Expr, f func(Expr) Expr) Expr {
	if replacement := f(e); replacement != nil {
		return replacement
	}
	return MapOperands(e, func(operand Expr) Expr { return Rewrite(operand, f) })
}

// Substitute replaces the variables of e that have an entry in values.
func Substitute(e Expr, values map[*Symbol]Expr) Expr {
	return Rewrite(e, func(e Expr) Expr { return values[SymbolOf(e)] })
}

// Any reports whether test holds of e or of anything inside it.
func Any(e Expr, test func(Expr) bool) bool {
	return test(e) || slices.ContainsFunc(Operands(e), func(operand Expr) bool { return Any(operand, test) })
}

// Visit calls f on e and everything inside it, parents first.
func Visit(e Expr, f func(Expr)) {
	Any(e, func(e Expr) bool { f(e); return false })
}

// Mentions reports whether e names sym.
func Mentions(e Expr, sym *Symbol) bool {
	return Any(e, func(e Expr) bool { return SymbolOf(e) == sym })
}

// Equal reports whether a and b are the same expression, spans aside.
func Equal(a, b Expr) bool {
	return a == b || sameNode(a, b) && slices.EqualFunc(Operands(a), Operands(b), Equal)
}

func sameNode(a, b Expr) bool {
	switch a := a.(type) {
	case *Const:
		b, ok := b.(*Const)
		return ok && SameType(a.Of, b.Of) && a.Int == b.Int && sameBits(a.Float, b.Float) && sameBits(a.Imag, b.Imag)
	case *Var:
		return SymbolOf(b) == a.Symbol
	case *Index:
		return Is[*Index](b)
	case *Field:
		b, ok := b.(*Field)
		return ok && a.Member == b.Member
	case *Address:
		return Is[*Address](b)
	case *Unary:
		b, ok := b.(*Unary)
		return ok && a.Op == b.Op
	case *Binary:
		b, ok := b.(*Binary)
		return ok && a.Op == b.Op
	case *Convert:
		b, ok := b.(*Convert)
		return ok && SameType(a.To, b.To)
	case *Select:
		return Is[*Select](b)
	case *Apply:
		b, ok := b.(*Apply)
		return ok && a.Func == b.Func
	}
	return false
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

// Is reports whether a statement, an expression or a type is a T.
func Is[T, N any](node N) bool {
	_, ok := any(node).(T)
	return ok
}

// Children returns the statements directly inside s, in order of execution.
func Children(s Stmt) []Stmt {
	switch s := s.(type) {
	case *Block:
		return s.Stmts
	case *If:
		return []Stmt{s.Then, s.Else}
	case *For:
		return []Stmt{s.Body}
	case *Loop:
		return []Stmt{s.Init, s.Head, s.Body, s.Post}
	case *Switch:
		return []Stmt{s.Body}
	case *Parallel:
		return []Stmt{s.Body}
	}
	return nil
}

// Slots returns pointers to the expressions that s itself holds, so that callers can read or replace them.
func Slots(s Stmt) []*Expr {
	var slots []*Expr
	switch s := s.(type) {
	case *Declare:
		slots = []*Expr{&s.Init}
	case *Assign:
		slots = []*Expr{&s.Value, &s.Place}
	case *If:
		slots = []*Expr{&s.Cond}
	case *For:
		slots = []*Expr{&s.Start, &s.Limit, &s.Step}
	case *Loop:
		slots = []*Expr{&s.Cond}
	case *Switch:
		slots = []*Expr{&s.On}
	case *Return:
		slots = []*Expr{&s.Value}
	case *Parallel:
		slots = []*Expr{&s.Threads}
	case *Opaque:
		slots = []*Expr{&s.Unless}
	case *Call:
		for i := range s.Args {
			slots = append(slots, &s.Args[i])
		}
		slots = append(slots, &s.Pointer)
	}
	return slices.DeleteFunc(slots, func(slot *Expr) bool { return *slot == nil })
}

// Walk calls visit on s and, while visit returns true, on the statements inside it.
func Walk(s Stmt, visit func(Stmt) bool) {
	if visit(s) {
		for _, child := range Children(s) {
			Walk(child, visit)
		}
	}
}

// Find returns the first statement in or at s of which test holds, or nil.
func Find(s Stmt, test func(Stmt) bool) Stmt {
	var found Stmt
	Walk(s, func(s Stmt) bool {
		if found == nil && test(s) {
			found = s
		}
		return found == nil
	})
	return found
}

// VisitExprs calls f on every expression in s, at any depth.
func VisitExprs(s Stmt, f func(Expr)) {
	Walk(s, func(s Stmt) bool {
		for _, slot := range Slots(s) {
			Visit(*slot, f)
		}
		return true
	})
}

// RewriteExprs applies [Rewrite] to every expression in s, in place.
func RewriteExprs(s Stmt, f func(Expr) Expr) {
	Walk(s, func(s Stmt) bool {
		for _, slot := range Slots(s) {
			*slot = Rewrite(*slot, f)
		}
		return true
	})
}

// SubstituteIn applies [Substitute] to every expression in s, in place.
func SubstituteIn(s Stmt, values map[*Symbol]Expr) {
	RewriteExprs(s, func(e Expr) Expr { return values[SymbolOf(e)] })
}

// Defined returns the variable that s itself assigns as a whole, or nil.
func Defined(s Stmt) *Symbol {
	switch s := s.(type) {
	case *Declare:
		return s.Symbol
	case *Assign:
		return SymbolOf(s.Place)
	case *For:
		return s.Counter
	case *Call:
		return s.Result
	}
	return nil
}
