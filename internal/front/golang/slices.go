package golang

import (
	"go/ast"
	"go/token"
	"go/types"

	"heddle/internal/ir"
)

// A slice of a function's own array is in another address space than one of the device's memory, so it has another type.
// It can be named, cut and passed on, and that is all, so it never outlives its array.
const ownFirst = "own"

func (l *Lowerer) ownSliceOf(elem ir.Type) ir.Type {
	return l.record("own_slice", []string{ownFirst, "len", "cap"}, ir.Pointer{Elem: elem}, ir.Int64, ir.Int64)
}

func isOwnSlice(t ir.Type) bool {
	members := membersOf(t)
	return len(members) > 0 && members[first].Name == ownFirst && ir.IsPointer(members[first].Type)
}

func (f *function) bailAtKeptSlice(at token.Pos) {
	f.bail(at, "keeps a slice of an array of its own, which it may only name once, cut and pass to functions")
}

func (f *function) slice(e *ast.SliceExpr) ir.Expr {
	f.settle(e.X, e.Low, e.High, e.Max)
	t, of := f.typeAt(e), pointee(f.expr(e.X))
	elements, count := elementsOf(of)
	room := count
	if !isShared(ir.At(elements, ir.Int(0))) {
		t = f.ownSliceOf(ir.ElemOf(elements.Type()))
	}
	if ir.IsPointer(elements.Type()) {
		room = member(of, capacity)
	}
	bounds := []ir.Expr{ir.Int(0), count, room}
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			bounds[i] = f.expr(bound)
		}
	}
	for i := 2; i >= 0; i-- {
		bounds[i] = f.below(bounds[i], room, ir.Gt)
		room = bounds[i]
	}
	return f.build(t, &ir.Address{Of: ir.At(elements, bounds[0])}, ir.Bin(ir.Sub, bounds[1], bounds[0]), ir.Bin(ir.Sub, bounds[2], bounds[0]))
}

// newSlice returns one of n zeros, and its elements.
func (f *function) newSlice(elem types.Type, n int, at token.Pos) (slice, elements ir.Expr) {
	elements = member(f.local("t", f.variableType(types.NewArray(elem, int64(max(n, 1))), at), nil), first)
	count := ir.Int(int64(n))
	return f.build(f.ownSliceOf(ir.ElemOf(elements.Type())), &ir.Address{Of: ir.At(elements, ir.Int(0))}, count, count), elements
}

// packed puts the last arguments of a call into a slice, if its function takes any number.
func (f *function) packed(e *ast.CallExpr, args []ir.Expr) []ir.Expr {
	signature, _ := f.in.TypesInfo.TypeOf(e.Fun).Underlying().(*types.Signature)
	if signature == nil || !signature.Variadic() || e.Ellipsis.IsValid() {
		return args
	}
	fixed := signature.Params().Len() - 1
	rest, _ := signature.Params().At(fixed).Type().(*types.Slice)
	slice, elements := f.newSlice(rest.Elem(), len(args)-fixed, e.Pos())
	for i, arg := range args[fixed:] {
		f.set(ir.At(elements, ir.Int(int64(i))), arg)
	}
	return append(args[:fixed], slice)
}

// cutsItself reports whether an assignment has the form s = s[i:j].
func cutsItself(left, right ast.Expr) bool {
	cut, ok := ast.Unparen(right).(*ast.SliceExpr)
	return ok && types.ExprString(cut.X) == types.ExprString(left)
}
