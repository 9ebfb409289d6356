package print

import (
	"cmp"
	"slices"
	"strings"

	"heddle/internal/ir"
)

// Program is a file of standard C that holds whole functions, with all that they need declared.
type Program struct {
	// Settings are lines for the compiler, which follow the headers.
	Comment, Settings string
	Functions         []*ir.Function
	// Support returns the fixed C that declares and that defines the given names of Heddle's own, and the headers that it needs.
	Support func(names []string) (declarations, definitions string, headers []string)
	// Sources are the user's files that the program includes. Included reports whether those declare a symbol,
	// and HasRecord a record.
	Sources   []string
	Included  func(*ir.Symbol) bool
	HasRecord func(*ir.Record) bool
	// Char is the type that the host calls char.
	Char ir.Scalar

	recordNames map[*ir.Record]string
	records     []*ir.Record
	// globals are the functions and lasting variables that are named, each after those that its initializer names.
	globals []*ir.Symbol
	seen    map[*ir.Symbol]bool
	headers []string
	// library holds the names that the functions take from headers and from the support.
	library []string
}

// SupportPrefix starts the names of the functions and records that [Program.Support] defines.
const SupportPrefix = "heddle_"

func isStandard(f ir.Intrinsic) bool { return !f.CountsBits() && f != ir.MakeComplex }

func mathName(e *ir.Apply) string {
	if e.Func != ir.MakeComplex && !strings.HasPrefix(string(e.Func), SupportPrefix) &&
		slices.ContainsFunc(e.Args, func(arg ir.Expr) bool { return ir.ScalarOf(arg.Type()).Part() == ir.Float32 }) {
		return string(e.Func) + "f"
	}
	return string(e.Func)
}

// Text returns the file.
func (w Program) Text() string {
	p := w.printer()
	declarations, definitions, headers := w.Support(w.library)
	p.comment(w.Comment)
	for _, source := range w.Sources {
		p.out.WriteString(`#include "` + source + "\"\n")
	}
	if len(w.Sources) == 0 && w.mayUseExtensions() {
		p.out.WriteString("#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n")
	}
	for _, header := range slices.Compact(slices.Sorted(slices.Values(append(headers, w.headers...)))) {
		p.out.WriteString("#include <" + header + ">\n")
	}
	p.out.WriteString("\n" + w.Settings + declarations)
	p.defineRecords()
	p.declareGlobals()
	for _, fn := range w.Functions {
		p.function(fn)
		p.out.WriteByte('\n')
	}
	return strings.TrimSuffix(p.out.String()+definitions, "\n")
}

// Definition returns the text of one function, as it would be in a file of its own.
func Definition(fn *ir.Function, char ir.Scalar) string {
	p := (&Program{Functions: []*ir.Function{fn}, Char: char}).printer()
	p.function(fn)
	return p.out.String()
}

// Prototype returns the declaration of a function, without its semicolon.
func Prototype(fn *ir.Function, char ir.Scalar) string {
	return (&Program{Functions: []*ir.Function{fn}, Char: char}).printer().prototype(fn)
}

func (p *printer) prototype(fn *ir.Function) string {
	p.names.open()
	defer p.names.close()
	return p.signature(fn, p.names.declare)
}

// mayUseExtensions reports whether the functions take anything from headers that a strict standard could hide.
func (w *Program) mayUseExtensions() bool {
	return slices.ContainsFunc(w.library, func(name string) bool {
		isCommon := slices.Contains(strings.Fields("malloc calloc realloc free exit abort printf fprintf stderr stdout labs"), name)
		isMath := ir.Intrinsic(name).Arity() > 0 || ir.Intrinsic(strings.TrimSuffix(name, "f")).Arity() > 0
		return !isCommon && !isMath && !strings.HasPrefix(name, SupportPrefix)
	})
}

// printer surveys the functions, and returns a printer that keeps their variables from hiding what they use.
func (w *Program) printer() *printer {
	w.recordNames, w.seen, w.headers = map[*ir.Record]string{}, map[*ir.Symbol]bool{}, []string{"math.h"}
	p := newPrinter(false)
	p.whole = w
	for _, fn := range w.Functions {
		p.names.pin(fn.Symbol)
		w.noteType(fn.Result)
		for _, param := range fn.Params {
			w.noteType(param.Type)
		}
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if call, ok := s.(*ir.Call); ok && call.Pointer == nil {
				w.noteSymbol(call.Callee)
			}
			w.noteSymbol(ir.Defined(s))
			return true
		})
		ir.VisitExprs(fn.Body, w.noteExpr)
	}
	for _, sym := range w.globals {
		p.names.pin(sym)
	}
	for _, name := range w.library {
		p.names.pin(&ir.Symbol{Name: name})
	}
	for _, record := range w.records {
		p.names.pin(&ir.Symbol{Name: w.recordNames[record]})
	}
	return p
}

func (w *Program) noteExpr(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Var:
		w.noteSymbol(e.Symbol)
	case *ir.Convert:
		w.noteType(e.To)
	case *ir.Apply:
		w.library = append(w.library, mathName(e))
		if params, _ := e.Func.ComplexSignature(ir.Float64); params != nil {
			w.headers = append(w.headers, "complex.h")
		} else if e.Func == ir.Abs {
			w.headers, w.library = append(w.headers, "stdlib.h"), append(w.library, "labs")
		}
	}
}

func (w *Program) noteSymbol(sym *ir.Symbol) {
	if sym == nil || w.seen[sym] {
		return
	}
	w.seen[sym] = true
	known := cmp.Or(sym.Declaration, &ir.Declaration{})
	switch {
	case sym.IsAutomatic():
	case known.Header != "" || sym.Declaration == nil && sym.Storage == ir.External:
		if w.library = append(w.library, sym.Name); known.Header != "" {
			w.headers = append(w.headers, known.Header)
		}
	default:
		for _, slot := range known.Initializer.Slots() {
			if known.Defined {
				ir.Visit(*slot, w.noteExpr)
			}
		}
		if w.globals = append(w.globals, sym); known.Signature != nil {
			w.noteType(known.Signature)
		}
	}
	w.noteType(sym.Type)
}

func (w *Program) noteType(t ir.Type) {
	switch t := t.(type) {
	case ir.Pointer, ir.Array:
		w.noteType(ir.ElemOf(t))
	case ir.Foreign:
		if tag, ok := strings.CutPrefix(t.Name, "struct "); ok {
			w.library = append(w.library, tag)
		}
	case *ir.Signature:
		for _, part := range append([]ir.Type{t.Result}, t.Params...) {
			w.noteType(part)
		}
	case *ir.Record:
		if w.recordNames[t] != "" {
			return
		}
		name := cmp.Or(t.Name, "record")
		if t.Tagged || t.Name == "" {
			name = keywordOf(t) + " " + name
		}
		if w.isGiven(t) {
			w.recordNames[t], w.library = name, append(w.library, t.Name)
			if t.Header != "" {
				w.headers = append(w.headers, t.Header)
			}
			return
		}
		if len(w.Sources) > 0 {
			name += "_copy"
		}
		w.recordNames[t], w.records = distinctAmong(name, w.recordNames), append(w.records, t)
		for _, member := range t.Members {
			w.noteType(member.Type)
		}
	}
}

func (w *Program) isGiven(t *ir.Record) bool {
	return t.Name != "" && (t.Header != "" || strings.HasPrefix(t.Name, SupportPrefix) || w.HasRecord != nil && w.HasRecord(t))
}

func keywordOf(t *ir.Record) string {
	if t.Union {
		return "union"
	}
	return "struct"
}

// defineRecords defines each record after those that it holds, or can name only once they are defined.
func (p *printer) defineRecords() {
	names, pending := p.whole.recordNames, map[*ir.Record]bool{}
	isTagged := func(t *ir.Record) bool { return strings.Contains(names[t], " ") }
	for _, t := range p.whole.records {
		pending[t] = true
	}
	var define func(t ir.Type, behindPointer bool)
	define = func(t ir.Type, behindPointer bool) {
		switch t := t.(type) {
		case ir.Pointer, ir.Array:
			define(ir.ElemOf(t), ir.IsPointer(t))
		case *ir.Record:
			if !pending[t] || behindPointer && isTagged(t) {
				return
			}
			pending[t] = false
			for _, member := range t.Members {
				define(member.Type, false)
			}
			switch {
			case t.Size == 0 && isTagged(t):
				p.out.WriteString(names[t] + ";\n\n")
			case t.Size == 0:
				p.out.WriteString("typedef struct " + names[t] + " " + names[t] + ";\n\n")
			case isTagged(t):
				p.out.WriteString(names[t] + " " + p.recordBody(t) + ";\n\n")
			default:
				p.out.WriteString("typedef " + keywordOf(t) + " " + p.recordBody(t) + " " + names[t] + ";\n\n")
			}
		}
	}
	for _, t := range p.whole.records {
		define(t, false)
	}
}

// declareGlobals declares the functions, and then the variables, whose initializers may name them.
func (p *printer) declareGlobals() {
	w, start := p.whole, p.out.Len()
	own := map[*ir.Symbol]bool{}
	for _, fn := range w.Functions {
		if own[fn.Symbol] = true; w.seen[fn.Symbol] {
			p.line(p.prototype(fn) + ";")
		}
	}
	for _, sym := range w.globals {
		known := sym.Declaration
		switch {
		case own[sym] || w.Included != nil && w.Included(sym):
		case known.Signature != nil:
			var params []string
			for _, param := range known.Signature.Params {
				params = append(params, p.declarator(withoutVariableBounds(param), ""))
			}
			list := parameterList(params)
			if known.Variadic {
				list = strings.Replace(parameterList(append(params, "...")), "(...)", "()", 1)
			}
			p.line(p.declarator(known.Signature.Result, sym.Name+list) + ";")
		case !known.Defined:
			p.line("extern " + p.qualified(sym.Type, sym.Name, sym.ReadOnly) + ";")
		default:
			text := p.qualified(sym.Type, sym.Name, sym.ReadOnly)
			if sym.Storage == ir.Static {
				text = "static " + text
			}
			if known.Initializer != nil {
				text += " = " + p.initializer(sym.Type, known.Initializer)
			}
			p.line(text + ";")
		}
	}
	if p.out.Len() > start {
		p.out.WriteByte('\n')
	}
}

// withoutVariableBounds makes a pointer untyped if its type names another parameter.
func withoutVariableBounds(t ir.Type) ir.Type {
	if slices.ContainsFunc(ir.Bounds(t), func(bound ir.Expr) bool { _, fixed := ir.IntValue(bound); return !fixed }) {
		return ir.Pointer{Elem: ir.Void, Const: true}
	}
	return t
}

func (p *printer) initializer(t ir.Type, init *ir.Initializer) string {
	record, _ := t.(*ir.Record)
	switch {
	case init != nil && init.Value != nil:
		return p.expr(init.Value, selectLevel)
	case ir.ScalarOf(t) != 0 || ir.IsPointer(t):
		return "0"
	case init == nil || len(init.Parts) == 0:
		return "{0}"
	}
	parts := make([]string, len(init.Parts))
	for i, part := range init.Parts {
		if record != nil {
			parts[i] = p.initializer(record.Members[i].Type, part)
		} else {
			parts[i] = p.initializer(ir.ElemOf(t), part)
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
