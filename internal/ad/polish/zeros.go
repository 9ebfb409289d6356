package polish

import (
	"maps"
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// zeros holds the derivative registers that are known to be zero.
type zeros map[*ir.Symbol]bool

// foldZeros leaves out the arithmetic on derivatives that are still zero.
func foldZeros(fn *ir.Function, isTwin func(*ir.Symbol) bool) {
	isRegister := code.Registers(fn)
	zeros{}.block(fn.Body, func(sym *ir.Symbol) bool { return isRegister(sym) && isTwin(sym) && code.IsFloat(sym.Type) })
}

func (z zeros) block(b *ir.Block, isTracked func(*ir.Symbol) bool) {
	b.Stmts = slices.DeleteFunc(b.Stmts, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			if !code.IsReal(s.Place) {
				break
			}
			sym := ir.SymbolOf(s.Place)
			if s.Value = z.folded(s.Value); ir.Equal(s.Value, s.Place) || z[sym] && code.IsZero(s.Value) {
				return true
			}
			if delete(z, sym); isTracked(sym) && code.IsZero(s.Value) {
				z[sym] = true
			}
		case *ir.If:
			if test, ok := s.Cond.(*ir.Binary); ok && test.Op == ir.Ne && z[ir.SymbolOf(test.X)] && code.IsZero(test.Y) && len(s.Else.Stmts) == 0 {
				return true
			}
			other := maps.Clone(z)
			z.block(s.Then, isTracked)
			other.block(s.Else, isTracked)
			maps.DeleteFunc(z, func(sym *ir.Symbol, _ bool) bool { return !other[sym] })
		default:
			ir.Walk(s, func(s ir.Stmt) bool { delete(z, ir.Defined(s)); return true })
			for _, child := range ir.Children(s) {
				inner, _ := child.(*ir.Block)
				maps.Clone(z).block(inner, isTracked)
			}
		}
		return false
	})
}

func (z zeros) folded(e ir.Expr) ir.Expr {
	if !ir.Any(e, func(e ir.Expr) bool { return z[ir.SymbolOf(e)] }) {
		return e
	}
	zero := code.Zero(e.Type())
	switch e := e.(type) {
	case *ir.Var:
		return zero
	case *ir.Unary, *ir.Convert:
		if code.IsZero(z.folded(ir.Operands(e)[0])) {
			return zero
		}
	case *ir.Select:
		if code.IsZero(z.folded(e.Then)) && code.IsZero(z.folded(e.Else)) {
			return zero
		}
	case *ir.Binary:
		x, y := z.folded(e.X), z.folded(e.Y)
		switch noX, noY := code.IsZero(x) && x != e.X, code.IsZero(y) && y != e.Y; {
		case e.Op == ir.Mul && (noX || noY), e.Op == ir.Div && noX:
			return zero
		case (e.Op == ir.Add || e.Op == ir.Sub) && noY:
			return x
		case e.Op == ir.Add && noX:
			return y
		case e.Op == ir.Sub && noX:
			return calculus.Negated(y)
		}
	}
	return ir.MapOperands(e, z.folded)
}
