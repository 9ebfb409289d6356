package bridge

import (
	"fmt"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// The front end guesses some bounds from the file's ALLOCATE statements, and takes the first dimension of every array to be unbroken.

func isGuessed(v *ir.Variable) bool {
	return v.Binding >= ir.Allocatable && slices.ContainsFunc(slices.Concat(v.Lowers, v.Extents), func(guess ir.Expr) bool { return guess != nil })
}

// data returns the address of a variable's first element, once its layout has been checked.
func (b *builder) data(sym *ir.Symbol) ir.Expr {
	v, name, elem := sym.Origin.Variable, b.nameOf(sym.Origin.Variable), innermost(ir.ElemOf(sym.Type))
	for d := 0; isGuessed(v) && d < v.Rank(); d++ {
		for i, guess := range []ir.Expr{v.Lowers[d], v.Extents[d]} {
			if part := []ir.Part{ir.Lower, ir.Extent}[i]; guess != nil {
				actual := b.passValue(fmt.Sprint(sym.Name, []string{"_lower", "_size"}[i], d+1), ir.Int64, b.speller.Part(name, &ir.Origin{Variable: v, Part: part, Dim: d}))
				b.require(ir.Bin(ir.Eq, ir.Ref(actual), guess))
			}
		}
	}
	first := b.passFirst(sym, elem, b.speller.Element(name, v, -1))
	if !v.Strided {
		return first
	}
	size, previous := ir.Bytes(elem), ir.Expr(nil)
	for d := range v.Rank() {
		neighbour := b.passAddress(fmt.Sprint(sym.Name, "_next", d+1), elem, b.speller.Element(name, v, d))
		gap := ir.Ref(b.declare(fmt.Sprint(sym.Name, "_gap", d+1), ir.Bin(ir.Sub, ir.Cast(ir.Int64, neighbour), ir.Cast(ir.Int64, first))))
		if d == 0 {
			b.require(ir.Bin(ir.Eq, gap, size))
		} else {
			b.require(ir.Bin(ir.And, ir.Bin(ir.Gt, gap, ir.Int(0)), ir.Bin(ir.Eq, ir.Bin(ir.Rem, gap, previous), ir.Int(0))))
			b.pitches[v] = append(b.pitches[v], ir.Bin(ir.Div, gap, previous))
		}
		previous = gap
	}
	return first
}

// address is like data, and does its work once.
func (b *builder) address(v *ir.Variable) ir.Expr {
	if b.addresses[v] == nil {
		b.addresses[v] = b.data(v.Data)
	}
	return b.addresses[v]
}

// assumptions returns the test of what is taken for granted about the components whose data e reads.
func assumptions(e ir.Expr) ir.Expr {
	var holds ir.Expr = ir.Truth(true)
	ir.Visit(e, func(e ir.Expr) {
		field, ok := e.(*ir.Field)
		if !ok || field.Member.Origin == nil || field.Member.Origin.Part != ir.Data || field.Member.Origin.Rank() == 0 {
			return
		}
		v, part := field.Member.Origin.Variable, field.Beside
		var own ir.Expr = ir.Truth(true)
		equal := func(actual, expected ir.Expr) {
			if expected != nil {
				own = ir.Bin(ir.And, own, ir.Bin(ir.Eq, actual, expected))
			}
		}
		var stride ir.Expr = ir.Int(1)
		for d := range v.Rank() {
			extent := ir.Bin(ir.Add, ir.Bin(ir.Sub, part(ir.Upper, d), part(ir.Lower, d)), ir.Int(1))
			equal(part(ir.Lower, d), v.Lowers[d])
			if equal(extent, v.Extents[d]); v.Strided {
				equal(part(ir.Stride, d), stride)
			}
			stride = ir.Bin(ir.Mul, part(ir.Stride, d), extent)
		}
		if v.Strided {
			equal(part(ir.Pitch, 0), ir.Bytes(ir.ElemOf(field.Type())))
		}
		// What holds this component is checked first.
		if !ir.Any(holds, func(known ir.Expr) bool { return ir.Equal(known, own) }) {
			holds = ir.Bin(ir.And, own, holds)
		}
	})
	return holds
}

// refuseAssumptionsIn bails out if code finds a component's data for itself, and so takes for granted what no one can check.
func (b *builder) refuseAssumptionsIn(body ir.Stmt) {
	ir.VisitExprs(body, func(e ir.Expr) {
		if field, ok := e.(*ir.Field); ok && !ir.Equal(assumptions(field), ir.Truth(true)) {
			remark.Bail(b.span, "it reaches `%s` in more than one object", field.Member.Name)
		}
	})
}

// checkComponents makes each part of an attempt check the components that it reads, just before it does.
func (b *builder) checkComponents(block *ir.Block) {
	var checked func(cond ir.Expr) ir.Expr
	checked = func(cond ir.Expr) ir.Expr {
		if both, ok := cond.(*ir.Binary); ok && both.Op == ir.And {
			return ir.Bin(ir.And, checked(both.X), checked(both.Y))
		}
		return ir.Bin(ir.And, assumptions(cond), cond)
	}
	for i, s := range block.Stmts {
		switch s := s.(type) {
		case *ir.If:
			s.Cond = checked(s.Cond)
			b.checkComponents(s.Then)
		case *ir.Call:
			holds := assumptions(&ir.Apply{Args: s.Args})
			block.Stmts[i] = &ir.Block{Stmts: ir.When(holds, s), Inline: true}
		default:
			if !swapsBuffers(s) {
				b.refuseAssumptionsIn(s)
			}
		}
	}
}

// swapsBuffers reports whether s is the loop that leaves a kernel's buffers where the source would. It reads none of their elements.
func swapsBuffers(s ir.Stmt) bool {
	loop, ok := s.(*ir.For)
	return ok && !slices.ContainsFunc(loop.Body.Stmts, func(s ir.Stmt) bool {
		if assign, ok := s.(*ir.Assign); ok {
			return !ir.IsPointer(assign.Place.Type())
		}
		return ir.Declared(s) == nil || !ir.IsPointer(ir.Declared(s).Type)
	})
}
