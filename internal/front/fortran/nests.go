package fortran

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Nest is a DO loop of the text, for those who edit it. What cannot be done makes its methods bail out.
type Nest struct {
	*syntax.Do
	Span     ir.Span
	Function *ir.Function
	Outer    *Nest
	Inner    []*Nest
	// at is the scope around it.
	at *scope
}

// Nests returns the outermost loops of a file.
func (p *Program) Nests(file *syntax.File) (nests []*Nest) {
	for _, proc := range p.procedures {
		if proc.file != file {
			continue
		}
		var outer *Nest
		proc.eachStatement(proc.unit.Body.Stmts, func(at *scope, s syntax.Stmt) {
			loop, ok := s.(*syntax.Do)
			if !ok || loop.Forall {
				return
			}
			for outer != nil && outer.End <= loop.Start {
				outer = outer.Outer
			}
			n := &Nest{Do: loop, Span: file.Span(loop.Range), Function: proc.function, Outer: outer, at: at}
			if outer == nil {
				nests = append(nests, n)
			} else {
				outer.Inner = append(outer.Inner, n)
			}
			outer = n
		})
	}
	return nests
}

// eachStatement calls f on statements at any depth, with the scope around each.
func (s *scope) eachStatement(stmts []syntax.Stmt, f func(at *scope, stmt syntax.Stmt)) {
	open := []*scope{s}
	syntax.Walk(func(stmt syntax.Stmt) {
		for len(open) > 1 && open[len(open)-1].End <= stmt.Header().Start {
			open = open[:len(open)-1]
		}
		if f(open[len(open)-1], stmt); s.inner[stmt] != nil {
			open = append(open, s.inner[stmt])
		}
	}, stmts...)
}

// eachCall calls f on each CALL and each reference to a function that is not intrinsic, even those in statement functions.
func (s *scope) eachCall(stmts []syntax.Stmt, f func(at *scope, callee syntax.Expr, args []syntax.Arg)) {
	followed := map[*entity]bool{}
	var visit func(at *scope, exprs ...syntax.Expr)
	visit = func(at *scope, exprs ...syntax.Expr) {
		syntax.Visit(func(e syntax.Expr) {
			apply, ok := e.(*syntax.Apply)
			if !ok {
				return
			}
			switch name, isNamed := apply.Base.(*syntax.Name); {
			case !isNamed && at.component(apply.Base) == nil:
				f(at, apply.Base, apply.Args)
			case !isNamed || !at.isFunction(name, apply.Args):
			case at.lookup(name.Name) != nil && at.lookup(name.Name).formula != nil:
				if formula := at.lookup(name.Name); !followed[formula] {
					followed[formula] = true
					visit(formula.scope, formula.formula.Value)
				}
			case at.intrinsic(name.Name) == nil:
				f(at, name, apply.Args)
			}
		}, exprs...)
	}
	s.eachStatement(stmts, func(at *scope, stmt syntax.Stmt) {
		if call, ok := stmt.(*syntax.Call); ok {
			f(at, call.Callee, call.Args)
		}
		visit(at, syntax.Exprs(stmt)...)
	})
}

// callees returns the procedures that the loop itself calls.
func (n *Nest) callees() (callees []*procedure) {
	n.at.eachCall([]syntax.Stmt{n.Do}, func(at *scope, callee syntax.Expr, _ []syntax.Arg) {
		if name, ok := callee.(*syntax.Name); ok {
			callees = append(callees, at.targets(name.Name)...)
		}
	})
	return callees
}

func (n *Nest) reached() (all []*procedure) {
	for _, callee := range n.callees() {
		all = append(all, callee.reached()...)
	}
	return all
}

func (p *procedure) isPure() bool {
	header := strings.ToLower(string(p.file.Text[p.unit.Header.Start:p.unit.Header.End]))
	return p.unit.Attributes.Has(syntax.Pure) || p.unit.Attributes.Has(syntax.Elemental) && !strings.Contains(header, "impure")
}

// IsPure reports whether the loop is where Fortran allows no side effects.
func (n *Nest) IsPure() bool {
	return n.at.owner.isPure() || n.Outer != nil && (n.Outer.Concurrent || n.Outer.IsPure())
}

// RequirePureCalls bails out unless the compiler can see that all which the loop calls is pure.
func (n *Nest) RequirePureCalls() {
	for _, callee := range n.callees() {
		if !callee.isPure() || callee.parent == nil {
			remark.Bail(n.Span, "it calls `%s`, which is not declared PURE in a module or a host", callee.unit.Name)
		}
	}
}

// LargestAutomatic is the bytes past which gfortran may make a local array static.
const LargestAutomatic = 32768

// LargeLocal returns a variable that some statements declare and gfortran may make static, or nil.
func LargeLocal(body ir.Stmt) *ir.Symbol {
	return ir.Declared(ir.Find(body, func(s ir.Stmt) bool {
		sym := ir.Declared(s)
		if sym == nil || sym.Origin == nil {
			return false
		}
		size, _, known := ir.Layout(sym.Type)
		return known && size > LargestAutomatic
	}))
}

// RequireReentrant bails out if threads that run the loop, which is loop in the IR, might share a local array.
func (n *Nest) RequireReentrant(loop *ir.For) {
	bodies := []ir.Stmt{loop}
	for _, callee := range n.reached() {
		bodies = append(bodies, callee.function.Body)
	}
	if sym := LargeLocal(ir.Seq(bodies...)); sym != nil {
		remark.Bail(n.Span, "it needs the local array `%s`, which is so large that gfortran may make it static", sym.Origin.Name)
	}
}

// RequirePlainControl bails out unless the loop has integer bounds, and jumps reach its labels only from inside.
func (n *Nest) RequirePlainControl() {
	c := n.Counters[0]
	for _, bound := range []syntax.Expr{c.Lower, c.Upper, c.Step} {
		if bound != nil && !isInteger(n.at.lowerer().expr(bound)) {
			remark.Bail(n.Span, "a bound of it is not an integer")
		}
	}
	last := n
	for len(last.Inner) > 0 && last.Inner[len(last.Inner)-1].End == n.End {
		last = last.Inner[len(last.Inner)-1]
	}
	syntax.Walk(func(s syntax.Stmt) {
		if at := s.Header().Start; slices.Contains(syntax.Targets(s), n.Terminal) && (at < last.Start || at >= last.End) {
			remark.Bail(n.Span, "a jump to label %d enters a loop from outside", n.Terminal)
		}
	}, n.at.owner.unit.Body.Stmts...)
}

// IsTarget reports whether the loop's procedure jumps to a label.
func (n *Nest) IsTarget(label int) bool { return n.at.owner.targets[label] }

// Hides reports whether the name of an intrinsic means something else at the loop.
func (n *Nest) Hides(name string) bool {
	e := n.at.lookup(name)
	return e != nil && !e.has(syntax.Intrinsic)
}

// NameOf returns what the loop calls a variable.
func (n *Nest) NameOf(v *ir.Variable) string {
	name, _ := n.entityOf(v)
	return name
}

func (n *Nest) entityOf(v *ir.Variable) (name string, found *entity) {
	for _, e := range n.at.entities[v] {
		if n.at.lookup(e.name) == e {
			return e.name, e
		}
	}
	// A USE may have renamed it.
	n.at.eachStatement([]syntax.Stmt{n.Do}, func(_ *scope, s syntax.Stmt) {
		syntax.Visit(func(e syntax.Expr) {
			if used, ok := e.(*syntax.Name); ok && slices.Contains(n.at.entities[v], n.at.lookup(used.Name)) {
				name, found = used.Name, n.at.lookup(used.Name)
			}
		}, syntax.Exprs(s)...)
	})
	if found == nil {
		remark.Bail(n.Span, "it changes `%s`, which has no name there", v.Name)
	}
	return name, found
}

// Owns reports whether a variable belongs to a construct inside the loop.
func (n *Nest) Owns(sym *ir.Symbol) bool {
	return sym.IsAutomatic() && slices.ContainsFunc(n.at.entities[sym.Origin.Variable], func(e *entity) bool {
		return e.scope.owner == n.at.owner && n.Start < e.scope.Start && e.scope.End <= n.End
	})
}

// PrivateName returns the name of a variable, provided that a copy under that name would take all the loop's uses of it.
func (n *Nest) PrivateName(sym *ir.Symbol) string {
	name, e := n.entityOf(sym.Origin.Variable)
	refuse := func(why string) { remark.Bail(n.Span, "each iteration needs its own `%s`, which %s", name, why) }
	switch v := sym.Origin.Variable; {
	case sym.Origin.Part > ir.Data || e.has(syntax.Pointer|syntax.Optional) || e.selector != nil || v.Polymorphic || e.typ().derived != nil:
		refuse("is a pointer, optional, or of a derived type")
	case e.overlaid || e.listed || e.common != nil && v.Data != nil:
		refuse("is in an EQUIVALENCE, a NAMELIST or a COMMON block of no one layout")
	case e.dummy && v.Binding == ir.Fixed && v.Rank() > 0 && (e.storage.extent[v.Rank()-1] == nil || ir.Equal(e.storage.extent[v.Rank()-1], ir.Int(1))):
		refuse("has no known size")
	}
	for _, callee := range n.reached() {
		named := ir.Find(callee.function.Body, func(s ir.Stmt) bool { return ir.Defined(s) == sym }) != nil
		if ir.VisitExprs(callee.function.Body, func(e ir.Expr) { named = named || ir.SymbolOf(e) == sym }); named {
			refuse("`" + callee.unit.Name + "` names too")
		}
	}
	n.at.eachStatement([]syntax.Stmt{n.Do}, func(at *scope, s syntax.Stmt) {
		syntax.Visit(func(part syntax.Expr) {
			used, ok := part.(*syntax.Name)
			if !ok {
				return
			}
			other := at.lookup(used.Name)
			switch {
			case other == nil:
			case other == e && used.Name != name, other.selector != nil && other.scope.Start < n.Start && slices.Contains(at.mentions(used), sym):
				refuse("`" + used.Name + "` stands for too")
			case other.formula != nil && slices.Contains(at.mentions(used), sym) && !other.hasDummy(name):
				refuse("the statement function `" + used.Name + "` names too")
			}
		}, syntax.Exprs(s)...)
	})
	return name
}

// hasDummy reports whether a statement function has one of that name, and calls no other that might not.
func (e *entity) hasDummy(name string) (has bool) {
	syntax.Visit(func(part syntax.Expr) {
		used, ok := part.(*syntax.Name)
		has = has || ok && used.Name == name
	}, e.formula.Place)
	syntax.Visit(func(part syntax.Expr) {
		if used, ok := part.(*syntax.Name); ok && e.scope.lookup(used.Name) != nil && e.scope.lookup(used.Name).formula != nil {
			has = false
		}
	}, e.formula.Value)
	return has
}

// Redeclared returns the type and the entity with which a BLOCK in the loop declares a variable of its own like the given one.
func (n *Nest) Redeclared(sym *ir.Symbol, spelling *syntax.Spelling) (typeName, declarator string) {
	declarator = n.PrivateName(sym)
	_, e := n.entityOf(sym.Origin.Variable)
	t, v := e.typ(), sym.Origin.Variable
	typeName = map[syntax.Class]string{syntax.Integer: "integer", syntax.Real: "real", syntax.Complex: "complex", syntax.Boolean: "logical"}[t.class]
	// The source's own words follow its flags and its constants, if they mean the same here.
	isSame := func(spelled syntax.Expr) bool {
		same := e.scope.file == n.at.file && !strings.ContainsAny(spelling.Of(spelled.Pos()), `'"`) && spelling.Of(spelled.Pos()) != ""
		syntax.Visit(func(part syntax.Expr) {
			if used, ok := part.(*syntax.Name); ok {
				meant := e.scope.lookup(used.Name)
				same = same && n.at.lookup(used.Name) == meant && (meant == nil || meant.has(syntax.Parameter))
			}
		}, spelled)
		return same
	}
	switch declared := e.declared; {
	case typeName == "":
		remark.Bail(n.Span, "each iteration needs its own `%s`, whose type Heddle cannot declare", declarator)
	case declared != nil && declared.Kind != nil && isSame(declared.Kind):
		typeName += "(" + spelling.Of(declared.Kind.Pos()) + ")"
	case declared != nil && declared.Double && t.class == syntax.Real:
		typeName = "double precision"
	case t.kind != map[bool]int{true: n.at.config.Real, false: n.at.config.Integer}[t.isFloat()]:
		typeName += fmt.Sprintf("(%d)", t.kind)
	}
	var dims []string
	for d, dim := range e.dims {
		if v.Binding != ir.Fixed || v.Extents[d] == nil {
			remark.Bail(n.Span, "each iteration needs its own `%s`, whose size is not constant", declarator)
		}
		lower, _ := ir.IntValue(v.Lowers[d])
		extent, _ := ir.IntValue(v.Extents[d])
		if dims = append(dims, fmt.Sprintf("%d:%d", lower, lower+extent-1)); isSame(dim.Value) {
			dims[d] = spelling.Of(dim.Value.Pos())
		}
	}
	if dims != nil {
		declarator += "(" + strings.Join(dims, ", ") + ")"
	}
	return typeName, declarator
}
