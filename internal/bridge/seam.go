package bridge

import (
	"fmt"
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

// Modules declare bridges to their seams. gfortran copies all of a module into each procedure that uses it, so a long file gets several.
type Modules struct {
	// Stem starts their names.
	Stem   string
	groups [][]*Bridge
}

// Declare adds the bridges of one procedure, and returns the name of their module.
func (m *Modules) Declare(bridges []*Bridge) string {
	const full = 16
	if len(m.groups) == 0 || len(m.groups[len(m.groups)-1]) >= full {
		m.groups = append(m.groups, nil)
	}
	last := len(m.groups) - 1
	m.groups[last] = append(m.groups[last], bridges...)
	return m.name(last)
}

func (m *Modules) name(number int) string {
	if number == 0 {
		return m.Stem
	}
	return fmt.Sprint(m.Stem, "_", number+1)
}

// Statements returns those of all the modules.
func (m *Modules) Statements() (lines []string) {
	for number, bridges := range m.groups {
		shared, declarations := "use "+m.Stem+", only: "+minWork+", "+stop, []string(nil)
		if number == 0 {
			shared, declarations = "real(8), bind(c) :: "+minWork, []string{"pure subroutine " + stop + "() bind(c)", "end subroutine"}
		}
		for _, b := range bridges {
			declarations = append(declarations, b.Interface...)
		}
		lines = slices.Concat(lines, []string{"module " + m.name(number), Indent + shared, Indent + "interface"},
			indented(indented(declarations)), []string{Indent + "end interface", "end module"})
	}
	return lines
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

// allocations returns the statements for as many as Fortran can spell. No kernel could run on an array that its own assignment allocates.
func (b *builder) allocations(all []*ir.Allocation) (statements []string) {
	_ = remark.Catch(func() {
		for _, a := range all {
			var extents []string
			for _, extent := range a.Extents {
				extents = append(extents, b.speller.Expr(extent))
			}
			name := b.nameOf(a.Variable)
			statements = append(statements, fmt.Sprintf("if (.not. %s) allocate (%s(%s))", b.speller.Call("allocated", name), name, strings.Join(extents, ", ")))
		}
	})
	return statements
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
