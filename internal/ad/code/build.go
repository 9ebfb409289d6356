package code

import (
	"slices"

	"heddle/internal/ir"
)

// All returns the statements of one type in s, in the order of the text.
func All[T ir.Stmt](s ir.Stmt) (found []T) {
	ir.Walk(s, func(s ir.Stmt) bool {
		if t, ok := s.(T); ok {
			found = append(found, t)
		}
		return true
	})
	return found
}

// Replace puts f of each statement in its place, from the inside out.
func Replace(s ir.Stmt, f func(ir.Stmt) []ir.Stmt) {
	for _, child := range ir.Children(s) {
		Replace(child, f)
	}
	if block, ok := s.(*ir.Block); ok {
		var stmts []ir.Stmt
		for _, child := range block.Stmts {
			stmts = append(stmts, f(child)...)
		}
		block.Stmts = stmts
	}
}

// List returns its arguments.
func List(stmts ...ir.Stmt) []ir.Stmt { return stmts }

// Copies returns deep copies of stmts.
func Copies(stmts []ir.Stmt) []ir.Stmt { return ir.Clone(ir.Seq(stmts...)).Stmts }

// Set returns an assignment, with the value converted if need be.
func Set(place, value ir.Expr) *ir.Assign {
	if !ir.SameType(place.Type(), value.Type()) {
		value = ir.Cast(place.Type(), value)
	}
	return &ir.Assign{Place: place, Value: value}
}

// Bind returns a new variable, and the statements that declare it with the given value.
func Bind(name string, value ir.Expr, at ir.Node) (*ir.Var, []ir.Stmt) {
	v := ir.Ref(ir.NewLocal(name, value.Type()))
	return v, List(&ir.Declare{Symbol: v.Symbol}, &ir.Assign{Node: at, Place: v, Value: value})
}

// Branch returns an If.
func Branch(cond ir.Expr, then, otherwise []ir.Stmt) *ir.If {
	return &ir.If{Cond: cond, Then: ir.Seq(then...), Else: ir.Seq(otherwise...)}
}

// While returns a loop that tests first.
func While(cond ir.Expr, body ...ir.Stmt) *ir.Loop {
	return &ir.Loop{Init: ir.Seq(), Head: ir.Seq(), Post: ir.Seq(), Cond: cond, Body: ir.Seq(body...)}
}

// Each returns a loop from 0 to below count.
func Each(name string, count ir.Expr, body func(counter ir.Expr) []ir.Stmt) *ir.For {
	t := ir.ScalarOf(count.Type())
	counter := ir.NewLocal(name, t)
	return ir.Count(counter, ir.Number(t, 0), count, ir.Number(t, 1), body(ir.Ref(counter))...)
}

// Zero returns the zero of a scalar or pointer type.
func Zero(t ir.Type) *ir.Const { return &ir.Const{Of: t} }

// IsZero reports whether e is a constant zero or null.
func IsZero(e ir.Expr) bool {
	c, ok := e.(*ir.Const)
	return ok && c.Int == 0 && c.Float == 0 && c.Imag == 0
}

// NotZero tests a scalar or a pointer.
func NotZero(e ir.Expr) ir.Expr { return &ir.Binary{Op: ir.Ne, X: e, Y: Zero(e.Type())} }

// Long returns an integer as an Int64.
func Long(e ir.Expr) ir.Expr { return ir.Cast(ir.Int64, e) }

// Plus returns an integer plus a constant, which joins any that it ends with.
func Plus(e ir.Expr, amount int64) ir.Expr {
	if sum, ok := e.(*ir.Binary); ok && (sum.Op == ir.Add || sum.Op == ir.Sub) {
		if last, constant := ir.IntValue(sum.Y); constant && last == ir.Int16.Wrap(last) {
			return Plus(sum.X, amount+map[ir.Op]int64{ir.Add: last, ir.Sub: -last}[sum.Op])
		}
	}
	t := ir.ScalarOf(e.Type())
	if amount < 0 {
		return ir.Bin(ir.Sub, e, ir.Number(t, -amount))
	}
	return ir.Bin(ir.Add, e, ir.Number(t, amount))
}

// Deref returns what a pointer points to.
func Deref(pointer ir.Expr) ir.Expr { return Element(pointer, ir.Number(ir.Int32, 0)) }

// AddressOf returns a pointer to a place.
func AddressOf(place ir.Expr) ir.Expr { return simplified(&ir.Address{Of: place}) }

// Element returns base[at].
func Element(base, at ir.Expr) ir.Expr { return simplified(&ir.Index{Base: base, At: at}) }

// PointerTo returns a pointer as one to elem.
func PointerTo(elem ir.Type, pointer ir.Expr) ir.Expr {
	return simplified(&ir.Convert{To: ir.Pointer{Elem: elem}, X: pointer})
}

// IsReal reports whether e is a float or a double.
func IsReal(e ir.Expr) bool { return ir.ScalarOf(e.Type()).IsReal() }

// IsSimple reports whether t is a scalar or a pointer.
func IsSimple(t ir.Type) bool { return ir.ScalarOf(t) != 0 || ir.IsPointer(t) }

// IsSized reports whether sym is an automatic array whose declaration computes its length.
func IsSized(sym *ir.Symbol) bool {
	array, ok := sym.Type.(ir.Array)
	return ok && array.Extent == nil && sym.IsAutomatic()
}

// Innermost returns what an array of any rank holds, and any other type as it is.
func Innermost(t ir.Type) ir.Type {
	for ir.Is[ir.Array](t) {
		t = ir.ElemOf(t)
	}
	return t
}

// SizeOf returns the size of a type in bytes, or 0 if it has none.
func SizeOf(t ir.Type) int64 {
	size, _, _ := ir.Layout(t)
	return size
}

// Holds reports whether a value of type t has a scalar or a pointer in it of which test holds.
func Holds(t ir.Type, test func(ir.Type) bool) bool {
	if record, ok := Innermost(t).(*ir.Record); ok {
		return slices.ContainsFunc(record.Members, func(m *ir.Member) bool { return Holds(m.Type, test) })
	}
	return test(Innermost(t))
}

// IsFloat reports whether t is a floating-point type.
func IsFloat(t ir.Type) bool { return ir.ScalarOf(t).IsFloat() }

// Leaves returns statements that apply f to the corresponding scalars and pointers of some places of one type.
func Leaves(f func(leaves ...ir.Expr) []ir.Stmt, places ...ir.Expr) (stmts []ir.Stmt) {
	parts := func(part func(ir.Expr) ir.Expr) []ir.Stmt {
		inner := make([]ir.Expr, len(places))
		for i, place := range places {
			inner[i] = part(place)
		}
		return Leaves(f, inner...)
	}
	switch t := places[0].Type().(type) {
	case *ir.Record:
		for _, member := range t.Members {
			stmts = append(stmts, parts(func(place ir.Expr) ir.Expr {
				return &ir.Field{Node: ir.Node{Span: place.Pos()}, Base: place, Member: member}
			})...)
		}
		return stmts
	case ir.Array:
		if t.Extent == nil {
			return nil
		}
		return List(Each("element", t.Extent, func(i ir.Expr) []ir.Stmt {
			return parts(func(place ir.Expr) ir.Expr { return Element(place, i) })
		}))
	}
	return f(places...)
}

// Cleared returns the statements that set a place to zeros.
func Cleared(place ir.Expr) []ir.Stmt {
	return Leaves(func(leaf ...ir.Expr) []ir.Stmt { return List(Set(leaf[0], Zero(leaf[0].Type()))) }, place)
}

// Locate gives the assignments, calls and loops in stmts that have no position the given one.
func Locate(at ir.Span, stmts []ir.Stmt) []ir.Stmt {
	ir.Walk(ir.Seq(stmts...), func(s ir.Stmt) bool {
		if s.Pos().Line != 0 {
			return true
		}
		switch s := s.(type) {
		case *ir.Assign:
			s.Span = at
		case *ir.Call:
			s.Span = at
		case *ir.For:
			s.Span = at
		}
		return true
	})
	return stmts
}

// Update returns what s adds to or takes from its own place, or nil if it is no such assignment.
func Update(s ir.Stmt) ir.Expr {
	if assign, ok := s.(*ir.Assign); ok {
		if sum, ok := assign.Value.(*ir.Binary); ok && (sum.Op == ir.Add || sum.Op == ir.Sub) && ir.Equal(sum.X, assign.Place) {
			return sum.Y
		}
	}
	return nil
}

// Size counts the nodes of an expression.
func Size(e ir.Expr) (nodes int) {
	ir.Visit(e, func(ir.Expr) { nodes++ })
	return nodes
}

// NameOf returns the name of the variable or member that a place or pointer is reached through.
func NameOf(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Var:
		return e.Symbol.Name
	case *ir.Field:
		return e.Member.Name
	case *ir.Index, *ir.Address, *ir.Convert:
		return NameOf(ir.Operands(e)[0])
	}
	return "value"
}

// Mentioned returns the symbols that stmts use, assign or call.
func Mentioned(stmts ...ir.Stmt) map[*ir.Symbol]bool {
	mentioned := map[*ir.Symbol]bool{}
	ir.Walk(ir.Seq(stmts...), func(s ir.Stmt) bool {
		if call, ok := s.(*ir.Call); ok {
			mentioned[call.Callee], mentioned[call.Result] = true, true
		}
		for _, slot := range ir.Slots(s) {
			ir.Visit(*slot, func(e ir.Expr) { mentioned[ir.SymbolOf(e)] = true })
		}
		return true
	})
	delete(mentioned, nil)
	return mentioned
}

// ClearedElements returns a statement that sets the first elements of an array to zeros.
func ClearedElements(array, count ir.Expr) ir.Stmt {
	// With several directions, numbers may lie where a record has padding.
	if ir.Is[*ir.Record](Innermost(ir.ElemOf(array.Type()))) {
		return Clear.Call(nil, AddressOf(Deref(array)), AddressOf(Element(array, count)))
	}
	return Each("element", count, func(i ir.Expr) []ir.Stmt { return Cleared(Element(array, i)) })
}
