// Package print turns IR into C that a person can read.
package print

import (
	"cmp"
	"strings"

	"heddle/internal/ir"
)

// printer holds the state of one piece of output.
type printer struct {
	out    strings.Builder
	indent int
	names  *names
	types  *typeTable
	// hosted is set for text that goes among the user's own, where neither
	// the runtime's header nor Heddle's type definitions are in scope.
	hosted bool
	// sharing is the directive that goes before the next counted loop.
	sharing string
	// inKernel is set in a function that may use the runtime's arithmetic, and fencesProducts in one where gcc could fuse it.
	inKernel, fencesProducts bool
	// inlined holds the bodies of the functions that vanish into their callers.
	inlined map[*ir.Symbol]ir.Stmt
	// negative is the current function's record of square roots of negative numbers.
	negative *ir.Symbol
	// whole is set in a file that stands without the runtime's header, and so is in standard C.
	whole *Program
	// dialect is set in a file for devices.
	dialect     Dialect
	usesComplex bool
	// amongMacros is set for text that cannot undefine the macros which its names might be.
	amongMacros bool
}

func newPrinter(hosted bool) *printer {
	return &printer{names: newNames(), types: newTypeTable(), hosted: hosted, inlined: map[*ir.Symbol]ir.Stmt{}}
}

// File prints a translation unit that starts with comment, includes header, and then has each block of declarations.
func File(comment, header string, functions []*ir.Function, declarations ...string) string {
	p := newPrinter(false)
	for _, fn := range functions {
		p.names.pin(fn.Symbol)
	}
	for i, fn := range functions {
		if i > 0 {
			p.out.WriteByte('\n')
		}
		p.function(fn)
	}
	top := newPrinter(false)
	top.comment(comment)
	top.line("#include " + quote(header))
	for _, block := range declarations {
		top.out.WriteString("\n" + block)
	}
	top.out.WriteByte('\n')
	return top.out.String() + p.types.definitions.String() + p.out.String()
}

// Prototypes declares the variables and functions for use in the user's own text.
func Prototypes(variables []*ir.Symbol, functions []*ir.Function) string {
	p := newPrinter(true)
	for _, variable := range variables {
		p.line("extern " + p.declarator(variable.Type, variable.Name) + ";")
	}
	for _, fn := range functions {
		// The user's macros could capture the names of parameters.
		// Small runs never make the call, and are the ones that would notice registers being saved for it.
		p.line("__attribute__((__cold__)) " + p.signature(fn, func(*ir.Symbol) string { return "" }) + ";")
	}
	return p.out.String()
}

// Hosted prints statements for use in the user's own text. Names that the
// statements do not declare are printed as they are.
func Hosted(stmts ...ir.Stmt) string {
	p := newPrinter(true)
	for _, s := range stmts {
		p.stmt(s)
	}
	return p.out.String()
}

// Expr prints an expression in the user's own terms, on one line.
func Expr(e ir.Expr) string { return newPrinter(true).expr(e, anyLevel) }

func (p *printer) function(fn *ir.Function) {
	p.comment(fn.Comment)
	p.inKernel, p.fencesProducts = fn.Kernel, fn.Kernel && mayAlternate(fn.Body)
	p.names.open()
	defer p.names.close()
	p.line(p.attributes(fn) + p.signature(fn, p.names.declare))
	p.line("{")
	p.indented(p.reportingRoots(fn))
	p.line("}")
}

// attributes returns the runtime's macros that go before the definition of fn.
func (p *printer) attributes(fn *ir.Function) (text string) {
	if fn.Instructions != "" {
		text = "HEDDLE_" + string(fn.Instructions) + " "
	}
	if fn.Inlined {
		p.inlined[fn.Symbol] = fn.Body
		return text
	}
	if !fn.Kernel {
		return text
	}
	bodies := []ir.Stmt{fn.Body}
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		if call, ok := s.(*ir.Call); ok && p.inlined[call.Callee] != nil {
			bodies = append(bodies, p.inlined[call.Callee])
		}
		return true
	})
	return text + workarounds(bodies...)
}

func (p *printer) signature(fn *ir.Function, name func(*ir.Symbol) string) string {
	params := make([]string, len(fn.Params))
	for i, param := range fn.Params {
		params[i] = p.declarator(param.Type, name(param))
	}
	text := p.declarator(fn.Result, fn.Symbol.Name+parameterList(params))
	switch {
	case fn.Inlined && p.whole != nil:
		return "static inline " + text
	case fn.Inlined:
		return "HEDDLE_INLINE " + text
	case fn.Apart:
		return "HEDDLE_APART " + text
	case ir.Find(fn.Body, callsThroughPointer) != nil && !p.hosted && p.whole == nil:
		return "HEDDLE_CALLS_BACK " + text
	case fn.Symbol.Storage == ir.Static:
		return "static " + text
	}
	return text
}

func parameterList(params []string) string {
	return "(" + cmp.Or(strings.Join(params, ", "), "void") + ")"
}

func callsThroughPointer(s ir.Stmt) bool {
	call, ok := s.(*ir.Call)
	return ok && ir.IsPointer(call.Callee.Type)
}
