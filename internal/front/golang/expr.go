package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"heddle/internal/ir"
)

// expr emits what e does, and returns its value. That of a record is a place.
func (f *function) expr(e ast.Expr) ir.Expr {
	if value := f.in.TypesInfo.Types[e].Value; value != nil {
		return f.constant(value, f.typeAt(e))
	} else if value := f.settledValue(e); value != nil {
		return value
	} else if !f.isOrdered(e) {
		f.settle(e)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.Ident:
		if v, ok := f.in.TypesInfo.Uses[e].(*types.Var); ok {
			return f.variable(v, e.Pos())
		}
		f.bail(e.Pos(), "uses %s as a value", e.Name)
	case *ast.SelectorExpr:
		selection := f.in.TypesInfo.Selections[e]
		if selection == nil {
			return f.expr(e.Sel)
		} else if selection.Kind() == types.FieldVal {
			return fieldAt(f.expr(e.X), selection.Index())
		}
	case *ast.StarExpr:
		return pointee(f.expr(e.X))
	case *ast.IndexExpr:
		elements, count := f.elements(e.X)
		f.spend(2)
		return ir.At(elements, f.below(f.expr(e.Index), count, ir.Ge))
	case *ast.SliceExpr:
		return f.slice(e)
	case *ast.CompositeLit:
		return f.composite(e)
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return f.lazily(operatorOf(e.Op), f.condition(e.X), func() ir.Expr { return f.condition(e.Y) })
		}
		return f.binary(e.Op, f.expr(e.X), f.expr(e.Y), f.goType(e.X), e.OpPos)
	case *ast.CallExpr:
		return f.call(e)
	case *ast.TypeAssertExpr:
		f.bail(e.Pos(), "uses an interface")
	}
	f.bail(e.Pos(), "uses a function as a value")
	return nil
}

func (f *function) condition(e ast.Expr) ir.Expr { return asCondition(f.expr(e)) }

func (f *function) constant(value constant.Value, t ir.Type) ir.Expr {
	switch scalar := ir.ScalarOf(t); {
	case value.Kind() == constant.Bool:
		return ir.Truth(constant.BoolVal(value))
	case scalar == 0:
		part := membersOf(t)[realPart].Type
		return f.build(t, f.constant(constant.Real(value), part), f.constant(constant.Imag(value), part))
	case scalar == ir.Float32:
		rounded, _ := constant.Float32Val(constant.ToFloat(value))
		return &ir.Const{Of: t, Float: float64(rounded)}
	case scalar == ir.Float64:
		rounded, _ := constant.Float64Val(constant.ToFloat(value))
		return &ir.Const{Of: t, Float: rounded}
	case scalar.IsSigned():
		whole, _ := constant.Int64Val(constant.ToInt(value))
		return ir.Number(scalar, whole)
	default:
		whole, _ := constant.Uint64Val(constant.ToInt(value))
		return ir.Number(scalar, int64(whole))
	}
}

// pointee follows e if it is a pointer.
func pointee(e ir.Expr) ir.Expr {
	if address, ok := e.(*ir.Address); ok {
		return address.Of
	} else if ir.IsPointer(e.Type()) {
		return ir.At(e, ir.Int(0))
	}
	return e
}

func fieldAt(e ir.Expr, path []int) ir.Expr {
	for _, number := range path {
		e = member(pointee(e), number)
	}
	return e
}

// elements returns those of an array or a slice, and their number.
func (f *function) elements(e ast.Expr) (elements, count ir.Expr) {
	return elementsOf(pointee(f.expr(e)))
}

func elementsOf(of ir.Expr) (elements, count ir.Expr) {
	if array, ok := member(of, first).Type().(ir.Array); ok {
		return member(of, first), array.Extent
	}
	return member(of, first), member(of, length)
}

// below returns an index, after a panic if it is negative or compares so with a limit.
func (f *function) below(index, limit ir.Expr, beyond ir.Op) ir.Expr {
	index = f.copied(ir.Cast(ir.Int64, index))
	f.panicIf(ir.Bin(beyond, ir.Cast(ir.Uint64, index), ir.Cast(ir.Uint64, limit)))
	return index
}

func (f *function) composite(e *ast.CompositeLit) ir.Expr {
	t := f.goType(e).Underlying()
	fields, isStruct := t.(*types.Struct)
	numbers, values, next, count := make([]int, len(e.Elts)), slices.Clone(e.Elts), 0, 0
	for i, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && isStruct {
			name, _ := pair.Key.(*ast.Ident)
			for next = 0; fields.Field(next).Name() != name.Name; {
				next++
			}
			values[i] = pair.Value
		} else if ok {
			index, _ := constant.Int64Val(constant.ToInt(f.in.TypesInfo.Types[pair.Key].Value))
			next, values[i] = int(index), pair.Value
		}
		numbers[i], next, count = next, next+1, max(count, next+1)
	}
	var whole, elements ir.Expr
	if slice, isSlice := t.(*types.Slice); isSlice {
		whole, elements = f.newSlice(slice.Elem(), count, e.Pos())
	} else if whole = f.local("t", f.typeAt(e), nil); !isStruct {
		elements = member(whole, first)
	}
	for i, value := range values {
		if isStruct {
			f.set(member(whole, numbers[i]), f.expr(value))
		} else {
			f.set(ir.At(elements, ir.Int(int64(numbers[i]))), f.expr(value))
		}
	}
	return whole
}

// lazily applies And or Or, and takes the steps of the second operand only if the first does not decide.
func (f *function) lazily(op ir.Op, x ir.Expr, second func() ir.Expr) ir.Expr {
	var y ir.Expr
	steps := f.block(func() { y = second() })
	if len(steps.Stmts) == 0 {
		return ir.Bin(op, x, y)
	}
	holds := f.local("holds", ir.Bool, x)
	undecided := holds
	if op == ir.Or {
		undecided = ir.Negate(holds)
	}
	f.emit(ir.When(undecided, append(steps.Stmts, &ir.Assign{Place: holds, Value: y})...)...)
	return holds
}
