package print

import "heddle/internal/ir"

// No device has C's complex types, so their arithmetic is printed as calls of the dialects' functions.

// isDeviceComplex reports whether e makes or takes apart such a number.
func (p *printer) isDeviceComplex(e ir.Expr) bool {
	if _, selects := e.(*ir.Select); p.dialect == 0 || selects || ir.IsPlace(e) {
		return false
	}
	if _, isAddress := e.(*ir.Address); isAddress {
		return false
	}
	operands := ir.Operands(e)
	// The type of a sum is found without going down its left side.
	return ir.IsComplex(e) || len(operands) > 0 && ir.IsComplex(operands[len(operands)-1])
}

func (p *printer) complexName(t ir.Scalar, word string) string {
	if p.usesComplex = true; t.Part() == ir.Float32 {
		word += "f"
	}
	return "heddle_" + word
}

func (p *printer) deviceComplex(e ir.Expr) (string, level) {
	operands, t := ir.Operands(e), ir.ScalarOf(e.Type())
	if !t.IsComplex() {
		t = ir.ScalarOf(operands[0].Type())
	}
	call := func(word string, args ...ir.Expr) (string, level) {
		return p.complexName(t, word) + p.arguments(args), postfixLevel
	}
	switch e := e.(type) {
	case *ir.Const:
		return call("cmake", &ir.Const{Of: t.Part(), Float: e.Float}, &ir.Const{Of: t.Part(), Float: e.Imag})
	case *ir.Unary:
		return call(map[ir.Op]string{ir.Neg: "cneg", ir.BitNot: "conj"}[e.Op], e.X)
	case *ir.Apply:
		if e.Func == ir.MakeComplex {
			return call("cmake", e.Args...)
		}
		return call(string(e.Func), e.Args...)
	case *ir.Convert:
		switch to := ir.ScalarOf(e.To); {
		case !ir.IsComplex(e.X):
			return call("cmake", ir.Cast(t.Part(), e.X), ir.Number(t.Part(), 0))
		case to.IsComplex():
			return call("cconvert", e.X)
		case to == ir.Bool:
			return call("cne", e.X, ir.Number(t, 0))
		}
		return p.bare(ir.Cast(e.To, &ir.Apply{Func: ir.RealPart, Args: operands, Result: t.Part()}))
	}
	op := e.(*ir.Binary)
	word := map[ir.Op]string{ir.Add: "cadd", ir.Sub: "csub", ir.Mul: "cmul", ir.Div: "cdiv", ir.Eq: "ceq", ir.Ne: "cne"}[op.Op]
	switch {
	case !ir.IsComplex(op.Y):
		return call(word+"_real", op.X, op.Y)
	case ir.IsComplex(op.X):
		return call(word, op.X, op.Y)
	case op.Op == ir.Sub:
		return call("cadd_real", &ir.Unary{Op: ir.Neg, X: op.Y}, op.X)
	}
	return call(word+"_real", op.Y, op.X)
}
