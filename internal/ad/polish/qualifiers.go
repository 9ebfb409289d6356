package polish

import (
	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// isConstant reports whether C takes a place for read-only.
func isConstant(place ir.Expr) bool {
	variable, pointer := ir.RootOf(place)
	if variable != nil {
		return variable.ReadOnly
	}
	return pointsToConstant(pointer)
}

func pointsToConstant(pointer ir.Expr) bool {
	switch e := pointer.(type) {
	case *ir.Address:
		return isConstant(e.Of)
	case *ir.Select:
		return pointsToConstant(e.Then) || pointsToConstant(e.Else)
	case *ir.Text, *ir.Const:
		return false
	}
	t, _ := pointer.Type().(ir.Pointer)
	return t.Const
}

// agreeBelow reports whether what two pointers point to has the same qualifiers.
func agreeBelow(a, b ir.Type) bool {
	p, isPointer := ir.ElemOf(a).(ir.Pointer)
	q, alsoPointer := ir.ElemOf(b).(ir.Pointer)
	return !isPointer || !alsoPointer || p.Const == q.Const && p.Restrict == q.Restrict && agreeBelow(p, q)
}

// converted returns e with the cast that C wants before it takes it for a t.
func converted(t ir.Type, e ir.Expr) ir.Expr {
	pointer, ok := t.(ir.Pointer)
	if !ok || !ir.IsPointer(e.Type()) || code.IsZero(e) || ir.Is[*ir.Text](e) {
		return e
	}
	isUntyped := pointer.Elem == ir.Type(ir.Void) || ir.ElemOf(e.Type()) == ir.Type(ir.Void)
	if (pointer.Const || !pointsToConstant(e)) && agreeBelow(t, e.Type()) && (isUntyped || ir.SameType(t, e.Type())) {
		return e
	}
	if len(ir.Bounds(t)) > 0 && code.SizeOf(pointer.Elem) == 0 {
		pointer.Elem = ir.Void
	}
	return &ir.Convert{To: ir.Pointer{Elem: pointer.Elem, Const: pointer.Const}, X: ir.Uncast(e)}
}

func writable(place ir.Expr) ir.Expr {
	switch e := place.(type) {
	case *ir.Field:
		return &ir.Field{Base: writable(e.Base), Member: e.Member}
	case *ir.Index:
		if pointer, ok := e.Base.Type().(ir.Pointer); ok {
			return &ir.Index{Base: converted(ir.Pointer{Elem: pointer.Elem}, e.Base), At: e.At}
		}
		return &ir.Index{Base: writable(e.Base), At: e.At}
	}
	return place
}

// castAwayConst puts back the casts that were dropped with the qualifiers. params gives those of the output's own functions.
func castAwayConst(fn *ir.Function, params map[*ir.Symbol][]ir.Type) {
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Declare:
			if s.Init != nil {
				s.Init = converted(s.Symbol.Type, s.Init)
			}
		case *ir.Assign:
			if s.Value = converted(s.Place.Type(), s.Value); isConstant(s.Place) {
				if code.Update(s) != nil {
					s.Value = ir.MapOperands(s.Value, func(e ir.Expr) ir.Expr {
						if ir.Equal(e, s.Place) {
							return writable(e)
						}
						return e
					})
				}
				s.Place = writable(s.Place)
			}
		case *ir.Return:
			if s.Value != nil {
				s.Value = converted(fn.Result, s.Value)
			}
		case *ir.Call:
			types := params[s.Callee]
			if known := s.Callee.Declaration; types == nil && known != nil && known.Signature != nil {
				types = known.Signature.Params
			}
			for i, arg := range s.Args {
				if i < len(types) {
					s.Args[i] = converted(types[i], arg)
				} else if code.IsHelper(s.Callee.Name) && pointsToConstant(arg) {
					s.Args[i] = converted(ir.Pointer{Elem: ir.Void}, arg)
				}
			}
		}
		return true
	})
}
