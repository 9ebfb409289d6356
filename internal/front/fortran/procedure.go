package fortran

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// procedure is a function, a subroutine or the main program.
type procedure struct {
	*scope
	unit     *syntax.Unit
	function *ir.Function
	isMain   bool
	// hasEffects is set if it may do more than give a value, without counting what its callees do.
	hasEffects bool
	callees    []*procedure
	commons    []*commonBlock
	// targets holds the labels that are jumped to.
	targets map[int]bool
	// prologue sets up its variables, and blockLocals those of each BLOCK. definitions holds what the prologue makes of the bounds.
	prologue    []ir.Stmt
	blockLocals map[*scope][]ir.Stmt
	definitions map[*ir.Symbol]ir.Expr
	// copies are the scalar dummies that the IR passes by value.
	copies []*ir.Symbol
	// isPrepared is set once it has its parameters, and uncallable then says why a call of it is opaque, if it is.
	isPrepared bool
	uncallable string
}

func (p *Program) newProcedure(s *scope, unit *syntax.Unit) *procedure {
	proc := &procedure{scope: s, unit: unit, targets: map[int]bool{}, blockLocals: map[*scope][]ir.Stmt{}, definitions: map[*ir.Symbol]ir.Expr{}}
	proc.function = &ir.Function{Node: ir.Node{Span: s.span(unit.Range)}, Symbol: p.lasting(unit.Name, ir.FunctionType, ir.External), Result: ir.Void}
	proc.function.Symbol.Span = s.span(unit.Header)
	variable := &ir.Variable{Name: unit.Name}
	if s.parent != nil {
		variable.Module, variable.Private = s.parent.moduleName, s.parent.moduleName == "" || s.parent.isPrivate(unit.Name)
	}
	proc.function.Symbol.Origin = &ir.Origin{Variable: variable}
	p.procedures, p.Functions, p.byFunction[proc.function.Symbol] = append(p.procedures, proc), append(p.Functions, proc.function), proc
	if unit.Kind == syntax.Separate {
		proc.freeze("its arguments are declared elsewhere")
	}
	if s.file.Form.OpenMP && slices.ContainsFunc(s.file.Directives, func(d syntax.Directive) bool {
		return d.Sentinel == "omp" && unit.Start <= d.Start && d.Start < unit.End
	}) {
		proc.freeze("it has OpenMP directives")
	}
	return proc
}

func (p *procedure) freeze(why string) { p.function.Frozen = cmp.Or(p.function.Frozen, why) }

// findFormulas finds the statement functions, which look like assignments to arrays that are not declared.
func (p *procedure) findFormulas() {
	for _, stmt := range p.unit.Body.Stmts {
		if assign, ok := stmt.(*syntax.Assign); ok && !assign.Points {
			if apply, ok := assign.Place.(*syntax.Apply); ok {
				if name, ok := apply.Base.(*syntax.Name); ok && p.isFunction(name, apply.Args) {
					p.own(name.Name, name.Range).formula = assign
				}
			}
		}
		if p.isExecutable(stmt) {
			return
		}
	}
}

func (s *scope) sortedEntities() (entities []*entity) {
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		entities = append(entities, s.names[name])
	}
	return entities
}

// dummyFor returns the one that an argument goes to, or nil.
func (p *procedure) dummyFor(position int, keyword string) *entity {
	if keyword != "" {
		position = slices.Index(p.unit.Dummies, keyword)
	}
	if position < 0 || position >= len(p.unit.Dummies) || p.unit.Dummies[position] == "" {
		return nil
	}
	return p.names[p.unit.Dummies[position]]
}

func (p *procedure) resultEntity() *entity { return p.names[p.unit.Result] }

// prepare gives the function its parameters: the dummies' in order, and then those of a result that is an array.
func (p *procedure) prepare() {
	if p.isPrepared {
		return
	}
	p.isPrepared, p.uncallable = true, "is recursive in its declarations"
	why := p.function.Frozen
	for _, name := range append(slices.Clip(p.unit.Dummies), p.unit.Result) {
		refusal := remark.Catch(func() {
			e := p.names[name]
			if name == "" && e == nil {
				return
			}
			if name == "" || e.has(syntax.Allocatable|syntax.Pointer) && (!p.config.Redeclares || e.result) || e.result && e.typ().derived != nil {
				unsupported("an alternate return, a result of a derived type, or an argument that it can allocate")
			}
			s := e.stored()
			if p.function.Params = append(p.function.Params, s.params...); e.result && e.dims == nil {
				p.function.Result = e.typ().stored()
			}
		})
		if refusal != nil && (name != "" || slices.Contains(p.unit.Dummies, "")) {
			why = cmp.Or(why, "has "+refusal.Reason)
		}
	}
	if p.uncallable = why; p.config.Redeclares {
		if why != "" && p.function.Frozen == "" {
			p.freeze("it " + why)
		}
		signature := &ir.Signature{Result: p.function.Result}
		known := &ir.Declaration{Signature: signature}
		for _, param := range p.function.Params {
			if o := param.Origin; o.Part > ir.Data || o.ByValue {
				p.function.Symbol.Origin.Binding = ir.AssumedShape
			}
			signature.Params, known.Names = append(signature.Params, param.Type), append(known.Names, param.Name)
		}
		p.function.Symbol.Declaration = known
	}
}

func (p *procedure) lower() {
	p.prepare()
	syntax.Walk(func(s syntax.Stmt) {
		for _, label := range syntax.Targets(s) {
			p.targets[label] = true
		}
	}, p.unit.Body.Stmts...)
	if p.config.Redeclares {
		// Each return frees what the procedure has allocated.
		for _, e := range p.sortedEntities() {
			if e.has(syntax.Allocatable) {
				e.mentioned()
			}
		}
	}
	l := p.lowerer()
	p.function.Body = l.body(p.unit.Body)
	p.function.Body.Stmts = append(p.function.Body.Stmts, l.capture(l.finish)...)
}

// finish adds the steps of a return.
func (l *lowerer) finish() {
	exit := &ir.Return{Node: l.here}
	if l.owner.function.Result != ir.Type(ir.Void) {
		exit.Value = l.owner.resultEntity().stored().place
	}
	for _, e := range l.owner.sortedEntities() {
		switch {
		case e.storage == nil:
		case e.storage.isOwned():
			l.deallocate(e.storage)
		case e.result && exit.Value == nil && e.dims == nil:
			l.add(&ir.Opaque{What: "a result that Heddle does not model", Mentions: e.storage.symbols})
		}
	}
	l.add(exit)
}

// assemble completes the function, once no other procedure can add to its variables.
func (p *procedure) assemble() {
	body, jumps := p.function.Body, map[string]bool{}
	ir.Walk(body, func(s ir.Stmt) bool {
		if jump, ok := s.(*ir.Goto); ok {
			jumps[jump.Label] = true
		}
		return true
	})
	ir.Walk(body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool {
				label, isLabel := s.(*ir.Label)
				if isLabel && jumps[label.Name] {
					delete(jumps, label.Name)
					return false
				}
				return isLabel
			})
		}
		return true
	})
	for _, missing := range slices.Sorted(maps.Keys(jumps)) {
		p.freeze("it jumps to a label that Heddle cannot place")
		body.Stmts = append(body.Stmts, &ir.Label{Name: missing})
	}
	body.Stmts = append(p.prologue, body.Stmts...)
}

// leaks reports whether the procedure may change a dummy that the IR passes by value.
func (p *procedure) leaks() bool {
	changed := map[*ir.Symbol]bool{}
	ir.Walk(p.function.Body, func(s ir.Stmt) bool {
		if opaque, ok := s.(*ir.Opaque); ok && !ir.IsRare(s) {
			for _, sym := range opaque.Mentions {
				changed[sym] = true
			}
		}
		return true
	})
	return p.function.Frozen != "" || slices.ContainsFunc(p.copies, func(sym *ir.Symbol) bool {
		return (changed[sym] || !sym.IsAutomatic()) && p.entities[sym.Origin.Variable][0].mayChange()
	})
}

// hindrance says why a call of the procedure is not part of a kernel.
func (p *procedure) hindrance() string {
	opaque, _ := ir.Find(p.function.Body, func(s ir.Stmt) bool { return ir.Is[*ir.Opaque](s) && !ir.IsRare(s) }).(*ir.Opaque)
	switch {
	case p.function.Frozen != "":
		return "is left alone, because " + p.function.Frozen
	case opaque != nil && opaque.Span.Line > 0:
		what, _, _ := strings.Cut(opaque.What, ", which")
		return "contains " + what + " on " + opaque.Span.Lines()
	case slices.ContainsFunc(p.commons, func(c *commonBlock) bool { return c.varies }):
		return "lays out a COMMON block in its own way"
	}
	return "is not inlined here"
}

// reached returns the procedure and those that it may call.
func (p *procedure) reached() []*procedure {
	all := []*procedure{p}
	for i := 0; i < len(all); i++ {
		for _, callee := range all[i].callees {
			if !slices.Contains(all, callee) {
				all = append(all, callee)
			}
		}
	}
	return all
}

func (p *procedure) mayHaveEffects() bool {
	return !p.unit.Attributes.Has(syntax.Pure|syntax.Elemental) && slices.ContainsFunc(p.reached(), func(r *procedure) bool { return r.hasEffects })
}

// doesMoreThanPrint reports whether a call of the procedure matters to a derivative, which prints nothing.
func (p *procedure) doesMoreThanPrint() bool {
	p.prepare()
	return p.uncallable == "" || p.hasEffects || slices.ContainsFunc(p.sortedEntities(), func(e *entity) bool { return e.passed && e.typ().class != syntax.Character }) ||
		slices.ContainsFunc(p.callees, (*procedure).mayHaveEffects)
}

// mayName reports whether a call of the procedure, which may be nil, may use a lasting variable.
func (p *procedure) mayName(sym *ir.Symbol) (found bool) {
	if p == nil {
		return true
	}
	for _, r := range p.reached() {
		syntax.Walk(func(s syntax.Stmt) { found = found || slices.Contains(r.mentions(syntax.Exprs(s)...), sym) }, r.unit.Body.Stmts...)
	}
	return found
}
