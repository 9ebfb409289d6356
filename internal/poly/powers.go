package poly

import (
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// A compiler that knows an exponent to be 2 or -1 multiplies or divides, which rounds
// unlike pow now and then. A kernel must not know more of an exponent than the host does, or less.

// exponentOf returns the exponent if e is a real power whose exponent is not a literal, and otherwise nil.
func exponentOf(e ir.Expr) ir.Expr {
	power, ok := e.(*ir.Apply)
	if !ok || power.Func != "pow" || !ir.Any(power.Args[1], ir.IsPlace) {
		return nil
	}
	return power.Args[1]
}

// withLiteralExponent returns e with a literal for an exponent that every compiler can work out.
func (f *forwarder) withLiteralExponent(e ir.Expr) ir.Expr {
	if power, ok := e.(*ir.Apply); ok && exponentOf(e) != nil {
		if value, known := f.source.literalOf(ir.Substitute(power.Args[1], f.entry)); known {
			return &ir.Apply{Node: power.Node, Func: power.Func, Result: power.Result, Args: []ir.Expr{power.Args[0], &ir.Const{Of: power.Result, Float: value}}}
		}
	}
	return e
}

// checkExponent bails out if the exponent of e is a constant only where a compiler unrolls a loop.
func (f *forwarder) checkExponent(e ir.Expr) {
	exponent := exponentOf(e)
	if exponent == nil || f.region.spares(exponent, noSymbol) || !f.isForeseeable(exponent) || ir.Any(exponent, func(e ir.Expr) bool {
		table, _ := ir.RootOf(e)
		return isLoad(e) && (table == nil || !table.ReadOnly)
	}) {
		return
	}
	remark.Bail(e.Pos(), "an exponent is one of a few constants, which the compiler may or may not turn into products")
}

// watchExponent leaves to the original loops the runs in which the host knows the exponent of e to be one that it treats specially.
func (b *builder) watchExponent(e ir.Expr) {
	exponent := exponentOf(e)
	if exponent == nil || !b.isInvariant(exponent) {
		return
	}
	input := b.input(exponent)
	if input == nil {
		return
	}
	value := ir.Cast(ir.Float64, input.Source)
	is := func(v int64) ir.Expr { return ir.Bin(ir.Eq, value, ir.Number(ir.Float64, v)) }
	known := ir.Cast(ir.Bool, &ir.Apply{Func: ir.IsConstant, Args: []ir.Expr{value}, Result: ir.Int32})
	b.addPrecondition(ir.Negate(ir.Bin(ir.And, known, ir.Bin(ir.Or, is(2), is(-1)))))
}
