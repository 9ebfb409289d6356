// Package prepare turns the user's functions into the program that is differentiated, and simplifies it.
package prepare

import (
	"maps"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
	"heddle/internal/link"
	"heddle/internal/remark"
)

// Sources decides how the output file reaches the user's functions and variables: through the linker,
// as copies of its own, or by including the file that keeps them private.
type Sources struct {
	*link.Program
	// Included names the units that the output takes the place of, each with a name that it needs from there.
	Included map[string]*ir.Symbol
	Notes    []remark.Remark
	// Open is set when function pointers may come from outside the heads, and so be any whose address is taken.
	Open bool
	// Rules holds the user's derivatives for the mode in hand, by the user's symbols.
	Rules map[*ir.Symbol]*code.Rule

	requests map[code.Line]code.Request
	heads    []*ir.Function
	// reached holds the functions and lasting variables that the heads may use, and targets those that may be called through pointers.
	reached map[*ir.Symbol]bool
	targets []*ir.Symbol
	// outer holds the output's symbol for each of the user's, and original the reverse.
	outer, original map[*ir.Symbol]*ir.Symbol
	verbatim        map[*ir.Symbol]*ir.Function
	lends           map[*ir.Function]*ir.Symbol
	kept            map[*ir.Symbol]*code.Kept
}

// NewSources surveys what the heads use. rules are the derivatives that the user has declared.
func NewSources(linked *link.Program, heads []Head, rules []*ir.Symbol, open bool) *Sources {
	s := &Sources{
		Program: linked, Open: open, Included: map[string]*ir.Symbol{}, requests: map[code.Line]code.Request{},
		reached: map[*ir.Symbol]bool{}, outer: map[*ir.Symbol]*ir.Symbol{}, original: map[*ir.Symbol]*ir.Symbol{},
		verbatim: map[*ir.Symbol]*ir.Function{}, kept: map[*ir.Symbol]*code.Kept{}, lends: map[*ir.Function]*ir.Symbol{},
	}
	for _, head := range heads {
		s.heads = append(s.heads, head.Function)
		s.reach(head.Function.Symbol)
		for _, name := range slices.Concat(head.Inputs, head.Outputs) {
			if s.reach(name.Variable); name.Variable.Storage == ir.Static && name.Variable != head.Function.Symbol {
				s.include(name.Variable)
			}
		}
	}
	for _, sym := range s.Symbols {
		if isFunction(sym) && sym.Escaped && (open || s.reached[sym]) {
			s.targets = append(s.targets, sym)
		}
	}
	for _, fn := range s.Functions {
		if open && s.reached[fn.Symbol] {
			s.reachTargets(fn)
		}
	}
	for _, rule := range rules {
		s.reach(rule)
	}
	s.chooseIncluded()
	return s
}

func isFunction(sym *ir.Symbol) bool {
	return sym.Declaration != nil && sym.Declaration.Signature != nil
}

// named returns the functions and lasting variables that a function or an initializer names.
func (s *Sources) named(sym *ir.Symbol) (names []*ir.Symbol) {
	fn := s.Bodies[sym]
	if fn == nil {
		return sym.InitialNames
	}
	ir.Walk(fn.Body, func(stmt ir.Stmt) bool {
		switch stmt := stmt.(type) {
		case *ir.Opaque:
			names = append(names, stmt.Mentions...)
		case *ir.Call:
			names = append(names, stmt.Callee)
		}
		return true
	})
	ir.VisitExprs(fn.Body, func(e ir.Expr) { names = append(names, ir.SymbolOf(e)) })
	return slices.DeleteFunc(names, func(name *ir.Symbol) bool { return name == nil || name.IsAutomatic() })
}

func (s *Sources) reach(sym *ir.Symbol) {
	if s.reached[sym] || sym.IsAutomatic() {
		return
	}
	if s.reached[sym] = true; !code.IsHelper(sym.Name) {
		for _, name := range s.named(sym) {
			s.reach(name)
		}
	}
}

func (s *Sources) reachTargets(fn *ir.Function) {
	for _, call := range code.All[*ir.Call](fn.Body) {
		for _, target := range s.targetsOf(call) {
			s.reach(target)
		}
	}
}

// targetsOf returns the functions that a call through a pointer could be a call of.
func (s *Sources) targetsOf(call *ir.Call) []*ir.Symbol {
	return slices.DeleteFunc(slices.Clone(s.targets), func(sym *ir.Symbol) bool {
		signature := sym.Declaration.Signature
		return call.Pointer == nil || call.Result != nil && !ir.SameType(signature.Result, call.Result.Type) ||
			!slices.EqualFunc(signature.Params, call.Args, func(t ir.Type, arg ir.Expr) bool { return ir.SameType(t, arg.Type()) })
	})
}

// obstacle returns why a function cannot be printed again, or nil.
func (s *Sources) obstacle(fn *ir.Function) *remark.Refusal {
	if opaque, ok := ir.Find(fn.Body, func(s ir.Stmt) bool {
		opaque, ok := s.(*ir.Opaque)
		return ok && opaque.Unordered == nil
	}).(*ir.Opaque); ok {
		return remark.Refuse(opaque.Span, "`%s` cannot be differentiated: it has %s", fn.Symbol.Name, opaque.What)
	}
	if sym := s.lends[fn]; sym != nil {
		return remark.Refuse(sym.Span, "`%s` cannot be differentiated: it may hand out its static `%s`", fn.Symbol.Name, sym.Name)
	}
	if fn.Frozen != "" {
		return remark.Refuse(fn.Span, "`%s` cannot be differentiated: %s", fn.Symbol.Name, fn.Frozen)
	}
	for _, sym := range s.named(fn.Symbol) {
		if known := sym.Declaration; known != nil && known.Hidden && known.Unread {
			return remark.Refuse(sym.Span, "`%s` cannot be differentiated: the initializer of `%s` is too intricate to copy", fn.Symbol.Name, sym.Name)
		}
	}
	if fn.Symbol.Declaration.Variadic {
		return remark.Refuse(fn.Span, "`%s` cannot be differentiated: it takes any number of arguments", fn.Symbol.Name)
	}
	return nil
}

// IsIncluded reports whether a file that the output includes declares one of the output's symbols.
func (s *Sources) IsIncluded(sym *ir.Symbol) bool {
	if sym.Declaration != nil && sym.Declaration.Defined || s.verbatim[sym] != nil {
		return false
	}
	return slices.ContainsFunc(s.Declaring[s.original[sym]], func(unit string) bool { return s.Included[unit] != nil })
}

// Outer returns the output's symbol for one of the user's functions or lasting variables.
func (s *Sources) Outer(sym *ir.Symbol) *ir.Symbol {
	if s.outer[sym] != nil {
		return s.outer[sym]
	}
	if sym.Declaration == nil || code.IsHelper(sym.Name) {
		return &ir.Symbol{Name: sym.Name, Type: sym.Type, Storage: ir.External}
	}
	outer, known := *sym, *sym.Declaration
	outer.Declaration, s.outer[sym], s.original[&outer] = &known, &outer, sym
	if sym.Origin != nil {
		// Only in Fortran can the rows of a lasting array vary in length.
		outer.Type = flatType(sym.Type)
	}
	fn := s.Bodies[sym]
	if fn != nil && sym.Escaped {
		// Code with no source may call it back.
		defer s.keep(fn)
	}
	if !known.Hidden && (sym.Storage == ir.External && (fn == nil || !fn.InlineOnly || s.obstacle(fn) != nil) || s.Included[s.Home[sym]] != nil) {
		// What its pointers start with is a hint, which is worth having only if it takes no copy of anything.
		if known.Defined = false; len(sym.InitialNames) == 0 || slices.ContainsFunc(sym.InitialNames, func(name *ir.Symbol) bool {
			return isFunction(name) || name.Storage != ir.External && s.Included[s.Home[name]] == nil
		}) {
			known.Initializer = nil
		}
		known.Initializer = s.copyInitializer(known.Initializer)
		return &outer
	}
	known.CopyOf = sym.Name
	if outer.Name, outer.Storage = s.freeName(sym.Name+"_copy"), ir.Static; fn != nil {
		s.verbatim[&outer] = fn
		s.verbatim[&outer] = s.copyVerbatim(fn, &outer)
	} else {
		known.Initializer = s.copyInitializer(known.Initializer)
	}
	return &outer
}

// Renew gives the derivatives that follow their own copies of private variables and functions, since their twins will differ.
func (s *Sources) Renew() {
	maps.DeleteFunc(s.outer, func(sym, outer *ir.Symbol) bool { return outer.Name != sym.Name })
}

func (s *Sources) freeName(name string) string {
	return ir.Distinct(name, func(name string) bool {
		for outer := range s.original {
			if outer.Name == name {
				return true
			}
		}
		return s.Externals[name] != nil
	})
}

func (s *Sources) copyInitializer(init *ir.Initializer) *ir.Initializer {
	if init == nil {
		return nil
	}
	copied := &ir.Initializer{}
	if init.Value != nil {
		copied.Value = (&copier{Sources: s}).expr(init.Value)
	}
	for _, part := range init.Parts {
		copied.Parts = append(copied.Parts, s.copyInitializer(part))
	}
	return copied
}

// Spare returns the unchanged copies that some functions name, directly or not.
func (s *Sources) Spare(functions []*ir.Function) (spare []*ir.Function) {
	seen := map[*ir.Symbol]bool{}
	var visit func(sym *ir.Symbol)
	visitAll := func(fn *ir.Function) {
		for _, call := range code.All[*ir.Call](fn.Body) {
			visit(call.Callee)
		}
		ir.VisitExprs(fn.Body, func(e ir.Expr) { visit(ir.SymbolOf(e)) })
	}
	visit = func(sym *ir.Symbol) {
		if sym == nil || sym.Declaration == nil || seen[sym] {
			return
		}
		seen[sym] = true
		for _, slot := range sym.Declaration.Initializer.Slots() {
			ir.Visit(*slot, func(e ir.Expr) { visit(ir.SymbolOf(e)) })
		}
		if fn := s.verbatim[sym]; fn != nil {
			visitAll(fn)
			spare = append(spare, fn)
		}
	}
	for _, fn := range functions {
		visitAll(fn)
	}
	return spare
}

// keep describes a function that is called as it is.
func (s *Sources) keep(fn *ir.Function) {
	outer := s.Outer(fn.Symbol)
	if s.kept[outer] != nil {
		return
	}
	kept := &code.Kept{Obstacle: s.obstacle(fn)}
	s.kept[outer] = kept
	if steps := ir.Flatten(fn.Body); len(steps) > 0 && ir.Find(fn.Body, func(s ir.Stmt) bool { return ir.Is[*ir.Return](s) }) == nil {
		last, ok := steps[len(steps)-1].(*ir.Call)
		kept.Halts = ok && code.RoleOf(last) == code.Halts
	}
	isShared := func(sym *ir.Symbol) bool {
		return sym.Declaration != nil && !sym.Declaration.Hidden && sym.Declaration.Header == ""
	}
	for work, seen := []*ir.Symbol{fn.Symbol}, map[*ir.Symbol]bool{}; len(work) > 0; work = work[1:] {
		sym := work[0]
		if seen[sym] {
			continue
		}
		seen[sym], work = true, append(work, s.named(sym)...)
		switch body := s.Bodies[sym]; {
		case body != nil:
			for _, written := range writtenBy(body) {
				if kept.CallsOut = kept.CallsOut || !isShared(written); isShared(written) {
					kept.Writes = append(kept.Writes, s.Outer(written))
				}
			}
		case isFunction(sym):
			kept.CallsOut = kept.CallsOut || !isMathematical(sym) && code.RoleOf(&ir.Call{Callee: sym}) == code.Unknown
		case isShared(sym):
			kept.Reads = append(kept.Reads, s.Outer(sym))
		}
	}
}

// Reached returns a function and those that it names, directly or not.
func (s *Sources) Reached(fn *ir.Function) []*ir.Function {
	reached := []*ir.Function{fn}
	for i := 0; i < len(reached); i++ {
		for _, name := range s.named(reached[i].Symbol) {
			if callee := s.Bodies[name]; callee != nil && !code.IsHelper(name.Name) && !slices.Contains(reached, callee) {
				reached = append(reached, callee)
			}
		}
	}
	return reached
}
