package bridge

import (
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/region"
	"heddle/internal/remark"
)

// Indent starts a statement for each construct around it.
const Indent = "  "

// Locals are the specifications that a procedure needs if it has any seam.
func Locals() []string { return []string{"integer(4) :: " + ran} }

// Module returns the statements of the one that declares some bridges to their seams.
func Module(name string, bridges []*Bridge) []string {
	lines := []string{"module " + name, Indent + "real(8), bind(c) :: " + minWork, Indent + "interface"}
	declarations := []string{"pure subroutine " + stop + "() bind(c)", "end subroutine"}
	for _, b := range bridges {
		declarations = append(declarations, b.Interface...)
	}
	return slices.Concat(lines, indented(indented(declarations)), []string{Indent + "end interface", "end module"})
}

func indented(lines []string) []string {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i] = Indent + lines[i]
	}
	return lines
}

func (b *builder) writeSeam(name string, worthwhile ir.Expr) {
	list := func(items []string) string { return name + "(" + strings.Join(items, ", ") + ")" }
	b.Interface = slices.Concat([]string{"pure subroutine " + list(b.dummies)}, indented(b.declarations), []string{"end subroutine"})
	call := slices.Concat(b.copiesIn, []string{"call " + list(b.actuals)}, b.copiesOut)
	// The bridge tests again, so this test only saves the call.
	var test string
	if worthwhile != nil && !ir.Equal(worthwhile, ir.Truth(true)) && remark.Catch(func() { test = b.speller.Expr(withSafeDivisors(worthwhile)) }) == nil {
		call = slices.Concat([]string{"if (" + test + ") then"}, indented(call), []string{"end if"})
	}
	b.Before = slices.Concat([]string{ran + " = 0"}, call, []string{"if (" + ran + " <= 0) then"})
	b.After = []string{Indent + "if (" + ran + " < 0) call " + stop + "()", "end if"}
}

// withSafeDivisors returns e with 1 for each integer divisor that is 0 where the loops would not run.
func withSafeDivisors(e ir.Expr) ir.Expr {
	e = ir.MapOperands(e, withSafeDivisors)
	quotient, ok := e.(*ir.Binary)
	if t := ir.ScalarOf(e.Type()); ok && (quotient.Op == ir.Div || quotient.Op == ir.Rem) && t.IsInteger() && ir.Any(quotient.Y, ir.IsPlace) {
		isZero := ir.Bin(ir.Eq, quotient.Y, ir.Number(t, 0))
		return &ir.Binary{Op: quotient.Op, X: quotient.X, Y: &ir.Select{Cond: isZero, Then: ir.Number(t, 1), Else: quotient.Y}}
	}
	return e
}

// spell returns the text of a scalar that is safe to read wherever the seam is. It bails for any other place.
func (b *builder) spell(e ir.Expr) string {
	if !ir.IsPlace(e) {
		return ""
	}
	if sym := ir.SymbolOf(e); sym != nil && sym.Origin == nil && sym.Name == region.MinWork().Name {
		return minWork
	}
	designator, o := b.designator(e)
	if ir.ScalarOf(e.Type()) == 0 || o.Part <= ir.Data && o.Rank() > 0 {
		remark.Bail(b.span, "Fortran cannot name it")
	}
	if text := b.speller.Part(designator, o); !o.Logical || o.Part > ir.Data {
		return text
	}
	t := ir.ScalarOf(e.Type())
	return b.speller.Call("merge", b.speller.Expr(ir.Number(t, 1)), b.speller.Expr(ir.Number(t, 0)), designator)
}

func (b *builder) designator(e ir.Expr) (string, *ir.Origin) {
	switch e := e.(type) {
	case *ir.Var:
		if o := e.Symbol.Origin; o != nil {
			return b.nameOf(o.Variable), o
		}
	case *ir.Index:
		if text, o := b.designator(e.Base); o.Rank() == 0 && o.Binding == ir.Fixed && !o.Optional {
			return text, o
		}
	case *ir.Field:
		// A parent needs no name. Any other component may be private.
		if text, o := b.designator(e.Base); e.Member.Origin == nil {
			return text, o
		} else if own := e.Member.Origin; !own.Private {
			return text + "%" + own.Name, own
		}
	}
	remark.Bail(b.span, "Fortran cannot name it")
	return "", nil
}
