package ad

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"heddle/internal/ad/adjoint"
	"heddle/internal/ad/code"
	"heddle/internal/ad/polish"
	"heddle/internal/ad/prepare"
	"heddle/internal/ir"
	"heddle/internal/print"
	"heddle/internal/remark"
	heddlert "heddle/runtime"
)

// file is the output in the making.
type file struct {
	Request
	*prepare.Sources
	procedures []*procedure
}

func (f *file) write() *Result {
	var entries, helpers []*ir.Function
	for _, p := range f.procedures {
		if other := f.Externals[p.function.Symbol.Name]; f.Bodies[other] != nil {
			panic(remark.Refuse(f.Bodies[other].Span, "`%s` is defined already, and would be the derivative's name", other.Name).Helped("leave that file out, or rename the function"))
		}
		entries, helpers = append(entries, p.function), append(helpers, p.helpers...)
	}
	if f.Test {
		entries = append(entries, f.testProgram()...)
	}
	helpers = calledFrom(entries, helpers)
	polish.DropUnusedParameters(entries, helpers)
	spare := f.Spare(slices.Concat(entries, helpers))
	for _, fn := range spare {
		polish.Unstructured(fn)
	}
	polish.Spell(slices.Concat(entries, helpers, spare))
	helpers = f.merge(entries, helpers)
	result := &Result{Replaces: slices.Sorted(maps.Keys(f.Included))}
	if f.Fortran != nil {
		f.writeFortran(result, entries, slices.Concat(helpers, spare))
	} else {
		f.writeC(result, entries, helpers, spare)
	}
	compare := func(a, b remark.Remark) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Reason, b.Reason))
	}
	result.Notes = slices.CompactFunc(slices.SortedFunc(slices.Values(f.Notes), compare), func(a, b remark.Remark) bool { return compare(a, b) == 0 })
	return result
}

func (f *file) writeFortran(result *Result, entries, helpers []*ir.Function) {
	program := *f.Fortran
	program.Comment = headingStart + f.Name + ". Compile them after those files, with the same gfortran, and link them all."
	program.Entries, program.Helpers, program.Suffix, program.Directions = entries, helpers, f.procedures[0].Suffix(), f.Vector
	for _, p := range f.procedures {
		for _, param := range p.function.Params {
			if record, ok := code.Innermost(ir.ElemOf(param.Type)).(*ir.Record); ok && p.Wide[record] {
				panic(remark.Refuse(p.function.Span, "`%s` holds an active number, so with --vector its derivative would need a type of its own", record.Name).
					Helped("pass that number as an argument, or keep it in an allocatable component"))
			}
		}
	}
	result.Text = program.Text()
	for _, p := range f.procedures {
		if f.Views {
			program.Entries, program.Helpers = []*ir.Function{p.function}, calledFrom([]*ir.Function{p.function}, helpers)
			result.Derivatives = append(result.Derivatives, p.view(p.function.Symbol.Name, program.Text()))
		}
	}
}

func (f *file) writeC(result *Result, entries, helpers, spare []*ir.Function) {
	program := print.Program{
		Comment: f.heading(result.Replaces), Functions: slices.Concat(entries, helpers, spare), Support: heddlert.DerivativeSupport, Char: f.Char, Included: f.IsIncluded,
		HasRecord: func(t *ir.Record) bool {
			return slices.ContainsFunc(f.Spelling[t], func(unit string) bool { return f.Included[unit] != nil })
		},
	}
	if slices.ContainsFunc(f.procedures, func(p *procedure) bool { return p.Adjoint }) && slices.ContainsFunc(program.Functions, hasLoop) {
		program.Settings = undistributed
	}
	for _, source := range result.Replaces {
		needed := f.Included[source]
		program.Sources = append(program.Sources, f.IncludeAs(source))
		f.Notes = append(f.Notes, remark.Remark{Place: remark.PlaceOf(needed.Span), Severity: remark.Warning, Reason: fmt.Sprintf(
			"`%s` is private to %s, so the output includes that file and replaces its object: do not link both", needed.Name, source)})
	}
	result.Text = program.Text()
	for _, p := range f.procedures {
		if f.Views {
			text := print.Definition(p.function, f.Char)
			for _, helper := range calledFrom([]*ir.Function{p.function}, helpers) {
				text += "\n" + print.Definition(helper, f.Char)
			}
			result.Derivatives = append(result.Derivatives, p.view(p.prototype(), text))
		}
	}
}

const undistributed = `/* When it splits a loop, gcc 12 can clear an adjoint before that is read. */
#if defined __GNUC__ && !defined __clang__
#pragma GCC optimize("no-tree-loop-distribution")
#endif

`

func hasLoop(fn *ir.Function) bool { return ir.Find(fn.Body, ir.IsLoop) != nil }

const headingStart = "Derivatives that Heddle made from "

// IsDerivative reports whether a text starts as the files of derivatives do.
func IsDerivative(text []byte) bool {
	const longestOpening = 8
	at := bytes.Index(text, []byte(headingStart[:len(headingStart)-1]))
	return at >= 0 && at <= longestOpening
}

func (f *file) heading(replaced []string) string {
	text := headingStart + f.Name + ". They link beside the original, with the math library."
	if f.Test {
		text = "A test that Heddle made of the derivatives of " + f.Name + ". It links beside the original, with the math library.\n" +
			"Its arguments set sizes and typical values by name, as in n=100 dt=0.01 seed=2."
	}
	if len(replaced) > 0 {
		text += "\nThis file takes the place of " + strings.Join(replaced, " and ") + ", whose private names it needs. Compile it with the same flags."
	}
	return text
}

// calledFrom returns the helpers that the entries may call, callers first.
func calledFrom(entries, helpers []*ir.Function) []*ir.Function {
	bodies := map[*ir.Symbol]*ir.Function{}
	for _, fn := range helpers {
		bodies[fn.Symbol] = fn
	}
	reached := slices.Clone(entries)
	for i := 0; i < len(reached); i++ {
		for _, call := range code.All[*ir.Call](reached[i].Body) {
			if fn := bodies[call.Callee]; fn != nil {
				reached, bodies[call.Callee] = append(reached, fn), nil
			}
		}
	}
	return reached[len(entries):]
}

// merge keeps one of the helpers that came out the same, and gives each a name of its own.
func (f *file) merge(entries, helpers []*ir.Function) []*ir.Function {
	names := map[*ir.Symbol]string{}
	for i, fn := range helpers {
		names[fn.Symbol], fn.Symbol.Name = fn.Symbol.Name, fmt.Sprint("helper", i)
	}
	for merged := true; merged; {
		first, same := map[string]*ir.Symbol{}, map[*ir.Symbol]*ir.Symbol{}
		for _, fn := range helpers {
			if own := fn.Symbol.Name; !slices.ContainsFunc(fn.Params, adjoint.IsFrame) {
				fn.Symbol.Name = names[fn.Symbol]
				text := print.Definition(fn, f.Char)
				if fn.Symbol.Name, first[text] = own, cmp.Or(first[text], fn.Symbol); first[text] != fn.Symbol {
					same[fn.Symbol] = first[text]
				}
			}
		}
		for _, fn := range slices.Concat(entries, helpers) {
			for _, call := range code.All[*ir.Call](fn.Body) {
				call.Callee = cmp.Or(same[call.Callee], call.Callee)
			}
		}
		helpers, merged = calledFrom(entries, helpers), len(same) > 0
	}
	taken := map[string]bool{}
	for _, sym := range f.Symbols {
		taken[sym.Name] = taken[sym.Name] || !sym.IsAutomatic()
	}
	for _, fn := range entries {
		taken[fn.Symbol.Name] = true
	}
	for _, fn := range helpers {
		fn.Symbol.Name = ir.Distinct(names[fn.Symbol], func(name string) bool { return taken[name] })
		taken[fn.Symbol.Name] = true
	}
	return helpers
}
