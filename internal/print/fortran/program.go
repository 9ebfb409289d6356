package fortran

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Program is a file of whole procedures. The entries take their arguments as their origins say, and all else is in one module.
//
// Pointers are those of ISO_C_BINDING, and each record is a type of the file's own, with the layout that gfortran gives the user's.
type Program struct {
	Layout
	Comment          string
	Entries, Helpers []*ir.Function
	// Support returns the fixed functions that define the given names, and all that those need.
	Support func(names []string) []*ir.Function
	// Suffix ends the name of the module that takes the derivatives of a module's procedures, and of a COMMON block's variables.
	Suffix string
	// Underscore ends the linker's name of an external procedure.
	Underscore string
	// Integer and Real are the default kinds.
	Integer, Real int64
	// Directions is set if each derivative has one more dimension, which comes first.
	Directions bool
}

// file is a [Program] in the making.
type file struct {
	Program
	names *names
	// functions holds those that the file defines, by their names in the IR.
	functions map[string]*ir.Function
	records   map[*ir.Record]string
	members   map[*ir.Member]string
	// lasting holds the name of each of the file's own variables, and users that of each of the user's.
	lasting map[*ir.Symbol]string
	users   map[*ir.Variable]string
	// signatures holds those of the procedures that it only calls, by their linker's names.
	signatures map[string]*ir.Signature
	// once holds the names of what is declared the first time that it is needed.
	once map[string]string
	// These are the parts of the module.
	uses, types, variables, interfaces, addressers section
	// derivatives are the variables that the caller sets.
	derivatives []*ir.Symbol
}

// section is some statements, each with its indentation.
type section struct {
	Layout
	strings.Builder
	depth int
}

const indentation = 2

func (s *section) line(format string, args ...any) {
	s.WriteString(s.Statement(indentation*s.depth, fmt.Sprintf(format, args...)))
}

// nested writes what work does one level in.
func (s *section) nested(work func()) {
	s.depth++
	work()
	s.depth--
}

// Text returns the file. It bails if Fortran cannot say something in it.
func (p Program) Text() string {
	f := &file{
		Program: p, names: newNames(nil), functions: map[string]*ir.Function{}, records: map[*ir.Record]string{}, members: map[*ir.Member]string{},
		lasting: map[*ir.Symbol]string{}, users: map[*ir.Variable]string{}, once: map[string]string{}, signatures: map[string]*ir.Signature{},
	}
	f.uses, f.types, f.variables, f.addressers = f.section(1), f.section(1), f.section(1), f.section(1)
	f.interfaces = f.section(2)
	var wanted []string
	for _, fn := range slices.Concat(p.Entries, p.Helpers) {
		f.functions[fn.Symbol.Name] = fn
		wanted = append(wanted, calledBy(fn)...)
	}
	support := p.Support(wanted)
	// Each uses only earlier ones.
	for i, fn := range slices.Backward(support) {
		if slices.Contains(wanted, fn.Symbol.Name) && fn.Symbol.Name != unexpected {
			wanted = append(wanted, calledBy(fn)...)
		} else {
			support = slices.Delete(support, i, i+1)
		}
	}
	for _, fn := range support {
		f.functions[fn.Symbol.Name] = fn
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if call, ok := s.(*ir.Call); ok && call.Callee.Name == unexpected {
				call.Args = []ir.Expr{&ir.Text{Value: "out of memory"}}
			}
			return true
		})
	}
	for _, fn := range slices.Concat(p.Entries, p.Helpers, support) {
		f.once["function "+fn.Symbol.Name] = f.names.take(fn.Symbol.Name)
	}
	// The module must leave its users the names of their arguments.
	for _, fn := range p.Entries {
		for _, param := range fn.Params {
			f.names.avoid(param.Name)
		}
	}
	module := f.names.take(p.Entries[0].Symbol.Name + "_support")
	f.reserveLasting(slices.Concat(p.Entries, p.Helpers, support))
	contained := f.section(1)
	for i, fn := range slices.Concat(p.Helpers, support) {
		if contained.WriteString("\n"); i == len(p.Helpers) {
			contained.WriteString(f.Layout.Comment(indentation, "What follows is the same in all of Heddle's derivatives, and is translated from C.") + "\n")
		}
		f.procedure(fn, &contained, "")
	}
	entries := f.entries(module)
	out := f.section(0)
	out.WriteString(f.Layout.Comment(0, p.Comment) + "\n")
	f.module(&out, module, contained.String())
	return out.String() + entries
}

func (f *file) section(depth int) section { return section{Layout: f.Layout, depth: depth} }

func calledBy(fn *ir.Function) (names []string) {
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		if call, ok := s.(*ir.Call); ok {
			names = append(names, call.Callee.Name)
		}
		return true
	})
	ir.VisitExprs(fn.Body, func(e ir.Expr) {
		if apply, ok := e.(*ir.Apply); ok {
			names = append(names, string(apply.Func))
		}
	})
	return names
}

func (f *file) module(out *section, name, contained string) {
	f.declareCommonDerivatives()
	out.line("module %s", name)
	out.nested(func() {
		out.line("use, intrinsic :: iso_c_binding, only: %s", strings.Join(bindingNames, ", "))
		out.WriteString(f.uses.String())
		out.line("implicit none")
		out.WriteString(f.Layout.Comment(indentation, "The length of an array that is known only by its address."))
		out.line("integer(8), parameter :: %s = 2_8**40", anyLength)
		out.WriteString(f.types.String() + f.variables.String())
		if f.interfaces.Len() > 0 {
			out.line("interface")
			out.WriteString(f.interfaces.String())
			out.line("end interface")
		}
	})
	if contained += f.addressers.String(); contained != "" {
		out.line("contains")
		out.WriteString(contained)
	}
	out.line("end module %s", name)
}

// entries returns the derivatives themselves: external ones as such, and those of a module m in a module that passes on all of m.
func (f *file) entries(support string) string {
	var homes []string
	for _, fn := range f.Entries {
		if home := fn.Symbol.Origin.Module; !slices.Contains(homes, home) {
			homes = append(homes, home)
		}
	}
	out := f.section(0)
	for _, home := range homes {
		body := f.section(min(len(home), 1))
		for _, fn := range f.Entries {
			if fn.Symbol.Origin.Module == home {
				body.WriteString("\n")
				f.procedure(fn, &body, support)
			}
		}
		if home == "" {
			out.WriteString(body.String())
			continue
		}
		out.WriteString("\n")
		out.line("module %s", home+f.Suffix)
		out.nested(func() {
			out.line("use %s", home)
			for _, sym := range f.derivatives {
				out.line("use %s, only: %s", support, f.lasting[sym])
			}
			out.line("implicit none")
		})
		out.line("contains")
		out.WriteString(body.String())
		out.line("end module %s", home+f.Suffix)
		out.WriteString("\n" + f.Layout.Comment(0, "Tapenade's name for it."))
		out.line("module %s_diff", home)
		out.nested(func() { out.line("use %s", home+f.Suffix) })
		out.line("end module %s_diff", home)
	}
	return out.String()
}

// reserveLasting declares the lasting variables ahead of any local one, which must not take their names.
func (f *file) reserveLasting(functions []*ir.Function) {
	for _, fn := range functions {
		for _, sym := range symbolsIn(fn) {
			switch f.noteRecords(sym.Type); {
			case sym.IsAutomatic() || f.lasting[sym] != "":
			case isUsers(sym):
				f.reachVariable(sym)
			default:
				f.define(sym, !slices.Contains(f.Entries, fn) && !slices.Contains(f.Helpers, fn))
			}
		}
		ir.VisitExprs(fn.Body, func(e ir.Expr) { f.noteRecords(e.Type()) })
	}
}

// symbolsIn returns the variables that a function names, in order.
func symbolsIn(fn *ir.Function) []*ir.Symbol {
	symbols, seen := []*ir.Symbol(nil), map[*ir.Symbol]bool{nil: true}
	note := func(sym *ir.Symbol) {
		if !seen[sym] {
			seen[sym], symbols = true, append(symbols, sym)
		}
	}
	for _, param := range fn.Params {
		note(param)
	}
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		if note(ir.Defined(s)); ir.Declared(s) != nil {
			for _, bound := range ir.Bounds(ir.Declared(s).Type) {
				ir.Visit(bound, func(e ir.Expr) { note(ir.SymbolOf(e)) })
			}
		}
		for _, slot := range ir.Slots(s) {
			ir.Visit(*slot, func(e ir.Expr) { note(ir.SymbolOf(e)) })
		}
		return true
	})
	return symbols
}

// isUsers reports whether a lasting variable is in the user's module or COMMON block, or is the derivative of one that the caller sets.
func isUsers(sym *ir.Symbol) bool { return sym.Storage == ir.External && sym.Origin != nil }

func (f *file) noteRecords(t ir.Type) {
	for ir.ElemOf(t) != nil {
		t = ir.ElemOf(t)
	}
	record, ok := t.(*ir.Record)
	if !ok || f.records[record] != "" {
		return
	}
	name := cmp.Or(record.Name, "record")
	if slices.ContainsFunc(record.Members, func(m *ir.Member) bool { return m.Origin != nil }) {
		name += "_layout"
	}
	f.records[record] = f.names.take(name)
	var lines []string
	own, end := newNames(nil), int64(0)
	pad := func(to int64) {
		if to > end {
			lines = append(lines, fmt.Sprintf("integer(1) :: %s(%d)", own.take("unused"), to-end))
		}
	}
	for _, member := range record.Members {
		size, _, _ := ir.Layout(member.Type)
		if !ir.IsPointer(elementOf(member.Type)) {
			f.noteRecords(member.Type)
		}
		pad(member.Offset)
		f.members[member], end = own.take(member.Name), member.Offset+size
		lines = append(lines, f.declaration(member.Type, "", f.members[member]))
	}
	pad(record.Size)
	f.types.line("type, bind(c) :: %s", f.records[record])
	f.types.nested(func() {
		for _, line := range lines {
			f.types.line("%s", line)
		}
	})
	f.types.line("end type")
	for _, member := range record.Members {
		f.noteRecords(member.Type)
	}
}

// elementOf returns what an array holds in the end, or any other type as it is.
func elementOf(t ir.Type) ir.Type {
	for rows, ok := t.(ir.Array); ok; rows, ok = t.(ir.Array) {
		t = rows.Elem
	}
	return t
}

// extentsOf returns those of an array, the fastest first.
func extentsOf(t ir.Type) (extents []ir.Expr) {
	for rows, ok := t.(ir.Array); ok; rows, ok = rows.Elem.(ir.Array) {
		extents = slices.Insert(extents, 0, rows.Extent)
	}
	return extents
}

func (f *file) typeName(t ir.Type) string {
	switch t := elementOf(t).(type) {
	case ir.Scalar:
		return TypeName(t)
	case *ir.Record:
		f.noteRecords(t)
		return "type(" + f.records[t] + ")"
	}
	return "type(c_ptr)"
}

// declaration declares a name as a type of constant shape.
func (f *file) declaration(t ir.Type, attributes, name string) string {
	return f.typeName(t) + attributes + " :: " + name + parenthesized(f.constants(extentsOf(t)))
}

func (f *file) speller() Speller {
	return Speller{Special: func(ir.Expr) string { return "" }, Uses: func(string) {}, Integer: f.Integer, Real: f.Real}
}

func (f *file) constants(values []ir.Expr) (texts []string) {
	for _, v := range values {
		texts = append(texts, f.speller().Subscript(v))
	}
	return texts
}

// parenthesized returns nothing for no items.
func parenthesized(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "(" + strings.Join(items, ", ") + ")"
}

// define declares a variable of the file's own. Those of the support belong to each thread.
func (f *file) define(sym *ir.Symbol, isSupport bool) {
	name, elem := f.names.take(sym.Name), elementOf(sym.Type)
	f.lasting[sym] = name
	text := f.declaration(sym.Type, ", target, save", name)
	var values []string
	var add func(t ir.Type, init *ir.Initializer)
	add = func(t ir.Type, init *ir.Initializer) {
		rows, isArray := t.(ir.Array)
		switch n, _ := ir.IntValue(rows.Extent); {
		case isArray:
			for i := range int(n) {
				add(rows.Elem, append(slices.Clip(cmp.Or(init, &ir.Initializer{}).Parts), make([]*ir.Initializer, i+1)...)[i])
			}
		case init == nil:
			values = append(values, f.speller().Expr(ir.Number(ir.ScalarOf(elem), 0)))
		default:
			values = append(values, f.speller().Expr(ir.Cast(elem, init.Value)))
		}
	}
	switch extents := f.constants(extentsOf(sym.Type)); {
	case ir.IsPointer(elem):
		text += " = c_null_ptr"
	case sym.Declaration == nil || sym.Declaration.Initializer == nil || ir.ScalarOf(elem) == 0:
		// What is saved starts as zeros under gfortran.
	case len(extents) == 0:
		add(sym.Type, sym.Declaration.Initializer)
		text += " = " + values[0]
	default:
		add(sym.Type, sym.Declaration.Initializer)
		text += " = reshape([" + strings.Join(values, ", ") + "], [" + strings.Join(extents, ", ") + "])"
	}
	if f.variables.line("%s", text); isSupport && !sym.ReadOnly {
		f.variables.WriteString(f.Directive("!$omp", indentation, "threadprivate("+name+")"))
	}
}

// userType spells the type of a variable of the user's as its own declaration does.
func (f *file) userType(v *ir.Variable, t ir.Type, at ir.Span) string {
	record, isRecord := elementOf(t).(*ir.Record)
	switch {
	case !isRecord:
		return TypeOf(v, ir.ScalarOf(elementOf(t)))
	case record.Unit == "":
		remark.Bail(at, "the type of `%s` is not public in a module, so the derivative cannot declare it", v.Name)
	}
	return "type(" + f.use(record.Unit, record.Name) + ")"
}

// use returns the file's name for something in one of the user's modules.
func (f *file) use(module, name string) string {
	key := "use " + module + " " + name
	if f.once[key] == "" {
		renamed := name
		if f.once[key] = f.names.take(name); f.once[key] != name {
			renamed = f.once[key] + " => " + name
		}
		f.uses.line("use %s, only: %s", module, renamed)
	}
	return f.once[key]
}
