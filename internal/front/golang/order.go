package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"heddle/internal/ir"
)

// settle gives operands the order that they have under Go's compiler, if a call among them may write to a variable.
// That works out calls, slices and conditions from left to right, and only then reads what lies between them.
func (f *function) settle(operands ...ast.Expr) {
	var ordered []ast.Expr
	writes := false
	for _, operand := range operands {
		f.visit(operand, func(e ast.Expr) bool {
			call, isCall := e.(*ast.CallExpr)
			writes = writes || isCall && f.mayWrite(call)
			return true
		})
		f.visit(operand, func(e ast.Expr) bool {
			if f.isOrdered(e) {
				ordered = append(ordered, e)
			}
			return !f.isOrdered(e)
		})
	}
	if !writes {
		return
	}
	for _, e := range ordered {
		value := f.expr(e)
		if !f.isOwnCall(e) {
			value = f.copied(value)
		}
		f.settled[e] = value
	}
}

// visit walks what is still to be worked out of an operand, which may be nil.
func (f *function) visit(operand ast.Expr, enter func(ast.Expr) bool) {
	if operand == nil {
		return
	}
	ast.Inspect(operand, func(node ast.Node) bool {
		e, isExpr := node.(ast.Expr)
		_, isLiteral := node.(*ast.FuncLit)
		return isExpr && !isLiteral && f.settled[e] == nil && f.in.TypesInfo.Types[e].Value == nil && enter(e)
	})
}

func (f *function) isOrdered(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CallExpr:
		return !f.in.TypesInfo.Types[e.Fun].IsType()
	case *ast.BinaryExpr:
		return e.Op == token.LAND || e.Op == token.LOR
	case *ast.SliceExpr:
		return true
	}
	return false
}

// isOwnCall reports whether e surely leaves its value in a variable of its own.
func (f *function) isOwnCall(e ast.Expr) bool {
	call, isCall := e.(*ast.CallExpr)
	return isCall && f.mayWrite(call)
}

// mayWrite reports whether a call is given the address of a variable, or may have captured one.
func (f *function) mayWrite(call *ast.CallExpr) bool {
	info := f.in.TypesInfo
	if info.Types[call.Fun].IsType() || info.Types[call.Fun].IsBuiltin() {
		return false
	}
	isAddress := func(t types.Type) bool {
		switch f.concrete(t).Underlying().(type) {
		case *types.Pointer, *types.Slice, *types.Interface:
			return true
		}
		return false
	}
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && info.Selections[selector] != nil {
		if method, ok := info.Selections[selector].Obj().(*types.Func); ok && isAddress(method.Signature().Recv().Type()) {
			return true
		}
	}
	callee, _ := f.callee(call.Fun)
	return callee.Literal != nil || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isAddress(info.TypeOf(arg)) })
}

// settledValue returns what settle has left for e, once.
func (f *function) settledValue(e ast.Expr) ir.Expr {
	value := f.settled[e]
	delete(f.settled, e)
	return value
}
