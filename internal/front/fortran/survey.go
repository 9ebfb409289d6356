package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// usage is what the statements may do to a variable or a component, as far as their spelling shows.
type usage struct {
	// passed is set if it is given to code that may change it unseen, and captured if a contained procedure names it.
	assigned, passed, captured bool
	// mentions counts the times that a statement names it, and parked those at which it takes or gives up a whole array.
	mentions, parked int
	// allocations holds the bounds that each ALLOCATE gives it.
	allocations []allocation
}

type allocation struct {
	scope  *scope
	bounds []syntax.Arg
}

// passing is an argument of a call of one of the program's procedures.
type passing struct{ actual, dummy *entity }

type surveyor struct {
	*scope
	passings *[]passing
}

// survey declares the names that have implicit types, and finds each variable's usage.
func (p *Program) survey() {
	var passings []passing
	for _, file := range p.files {
		for _, s := range p.scopes {
			if s.file == file && s.moduleName != "" {
				at := slices.IndexFunc(file.Units, func(u *syntax.Unit) bool { return u.Range == s.Range })
				surveyor{s, &passings}.all(file.Units[at].Body.Stmts)
			}
		}
	}
	for _, proc := range p.procedures {
		proc.findFormulas()
		surveyor{proc.scope, &passings}.all(proc.unit.Body.Stmts)
	}
	for again := true; again; {
		again = false
		for _, pass := range passings {
			if pass.dummy.assigned && !pass.actual.assigned || pass.dummy.passed && !pass.actual.passed {
				pass.actual.assigned, pass.actual.passed, again = pass.actual.assigned || pass.dummy.assigned, pass.actual.passed || pass.dummy.passed, true
			}
		}
	}
}

func (s surveyor) all(stmts []syntax.Stmt) {
	for _, stmt := range stmts {
		s.statement(stmt)
	}
}

func (s surveyor) statement(stmt syntax.Stmt) {
	inner := s
	if s.inner[stmt] != nil {
		inner.scope = s.inner[stmt]
	}
	for _, e := range syntax.Exprs(stmt) {
		s.expr(e, stmt)
	}
	if to, from := s.move(stmt); to != nil {
		for _, end := range []syntax.Expr{to, from} {
			if name, ok := end.(*syntax.Name); ok {
				s.name(name).parked++
			}
		}
	}
	switch stmt := stmt.(type) {
	case *syntax.Use:
		if s.modules[stmt.Module] == nil {
			s.storedModule(stmt)
		}
	case *syntax.Declaration:
		for _, given := range stmt.Entities {
			for _, dim := range given.Dims {
				s.expr(dim.Value, stmt)
			}
		}
	case *syntax.Data:
		s.data(stmt)
	case *syntax.List:
		for _, set := range stmt.Sets {
			for _, member := range set.Members {
				if e := s.name(&syntax.Name{Range: member.Range, Name: member.Name}); stmt.Kind == syntax.Namelist {
					e.listed, e.passed = true, true
				}
			}
		}
	case *syntax.Assign:
		if s.assign(stmt.Place); stmt.Points {
			s.pass(stmt.Value)
		}
	case *syntax.Call:
		s.call(stmt.Callee, stmt.Args, true)
	case *syntax.Action:
		s.action(stmt)
	case *syntax.If:
		s.all(slices.Concat(stmt.Then.Stmts, stmt.Else.Stmts))
	case *syntax.Do:
		for _, c := range stmt.Counters {
			inner.assign(c.Name)
		}
		inner.all(stmt.Body.Stmts)
	case *syntax.Select:
		if stmt.Associate != "" {
			s.pass(stmt.On)
		}
		for _, c := range stmt.Cases {
			inner.all(c.Body.Stmts)
		}
	case *syntax.Block:
		inner.all(stmt.Body.Stmts)
	}
}

// name returns the variable behind a name, and notes that it is used here.
func (s surveyor) name(name *syntax.Name) *entity {
	e := s.variable(name)
	e.captured = e.captured || e.scope.owner != nil && e.scope.owner != s.owner
	if root := syntax.Root(e.selector); root != nil {
		return surveyor{e.scope.parent, s.passings}.name(root)
	}
	return e
}

func (s surveyor) expr(e syntax.Expr, in syntax.Stmt) {
	called := map[syntax.Expr]bool{}
	if call, ok := in.(*syntax.Call); ok {
		called[call.Callee] = true
	}
	syntax.Visit(func(e syntax.Expr) {
		switch e := e.(type) {
		case *syntax.Apply:
			if name, ok := e.Base.(*syntax.Name); ok && s.isFunction(name, e.Args) {
				called[name] = true
				s.call(name, e.Args, false)
			} else if !ok && s.component(e.Base) == nil {
				s.call(e.Base, e.Args, false)
			}
		case *syntax.Name:
			if !called[e] {
				s.name(e).mentions++
			}
		}
	}, e)
}

// isFunction reports whether a name with these arguments is not part of an array or of a string.
func (s *scope) isFunction(name *syntax.Name, args []syntax.Arg) bool {
	e := s.lookup(name.Name)
	if e == nil || e.isProcedure() || e.formula != nil {
		return true
	}
	return e.dims == nil && e.selector == nil && e.bound == nil && !e.has(syntax.Exotic) && !slices.ContainsFunc(args, func(arg syntax.Arg) bool {
		_, isRange := arg.Value.(*syntax.Triplet)
		return isRange
	})
}

func (s surveyor) assign(place syntax.Expr) {
	if root := syntax.Root(place); root != nil {
		e := s.name(root)
		if e.assigned = true; s.owner != nil && e.formula == nil && (e.dummy || !e.isAutomatic()) {
			s.owner.hasEffects = true
		}
	}
}

func (s surveyor) pass(arg syntax.Expr) {
	if root := syntax.Root(arg); root != nil && s.lookup(root.Name) != nil {
		s.name(root).passed = true
	}
}

func (s surveyor) call(callee syntax.Expr, args []syntax.Arg, isSubroutine bool) {
	name, _ := callee.(*syntax.Name)
	var targets []*procedure
	if name == nil {
		s.pass(callee)
	} else if e := s.lookup(name.Name); e != nil && e.formula != nil || !isSubroutine && s.intrinsic(name.Name) != nil {
		return
	} else {
		targets = s.targets(name.Name)
	}
	if s.owner != nil {
		s.owner.callees, s.owner.hasEffects = append(s.owner.callees, targets...), s.owner.hasEffects || targets == nil || isSubroutine
	}
	for i, arg := range args {
		root := syntax.Root(arg.Value)
		if root == nil {
			continue
		}
		if _, isApplied := arg.Value.(*syntax.Apply); isApplied && s.isFunction(root, nil) {
			continue
		}
		actual := s.name(root)
		actual.passed = actual.passed || targets == nil
		for _, target := range targets {
			if dummy := target.dummyFor(i, arg.Keyword); dummy != nil && !dummy.isReadOnly() && !dummy.has(syntax.Value) {
				*s.passings = append(*s.passings, passing{actual, dummy})
			}
		}
	}
}

func (s surveyor) action(stmt *syntax.Action) {
	for _, arg := range stmt.Args {
		switch object, isApplied := arg.Value.(*syntax.Apply); {
		case stmt.Keyword == "allocate" && arg.Keyword == "" && isApplied:
			if e := s.component(object.Base); e != nil {
				e.allocations = append(e.allocations, allocation{s.scope, object.Args})
			}
		case !isOutput(stmt) || arg.Keyword != "":
			syntax.Visit(s.pass, arg.Value)
		}
	}
	if stmt.Keyword == "entry" || stmt.Keyword == "assigned goto" {
		s.owner.freeze("it has an " + map[bool]string{true: "ENTRY", false: "assigned GOTO"}[stmt.Keyword == "entry"])
	}
}

func isOutput(stmt *syntax.Action) bool { return stmt.Keyword == "print" || stmt.Keyword == "write" }

// component returns the variable or the component that a designator ends with, or nil if that is not known.
func (s *scope) component(designator syntax.Expr) (found *entity) {
	asFarAsPossible(func() {
		switch e := designator.(type) {
		case *syntax.Name:
			if found = s.variable(e); found.selector != nil {
				found = found.scope.parent.component(found.selector)
			}
		case *syntax.Apply:
			found = s.component(e.Base)
		case *syntax.Component:
			if holder := s.component(e.Base); holder != nil && holder.typ().derived != nil {
				if path := holder.typ().derived.pathTo(e.Name); path != nil {
					found = path[len(path)-1]
				}
			}
		}
	})
	return found
}

func (s surveyor) data(stmt *syntax.Data) {
	for _, set := range stmt.Sets {
		var add func(object syntax.Expr)
		add = func(object syntax.Expr) {
			if root := syntax.Root(object); root != nil {
				e := s.name(root)
				e.data = append(e.data, set)
			} else if loop, ok := object.(*syntax.Group); ok {
				for i := 0; i < len(loop.Items) && loop.Items[i].Keyword == ""; i++ {
					add(loop.Items[i].Value)
				}
			}
		}
		for _, object := range set.Objects {
			add(object)
		}
	}
}

// guess returns the constant lower bounds and extents on which all of a variable's allocations agree.
func (e *entity) guess() (lowers, extents []ir.Expr) {
	lowers, extents = make([]ir.Expr, len(e.dims)), make([]ir.Expr, len(e.dims))
	for i, a := range e.allocations {
		for d := range min(len(a.bounds), len(e.dims)) {
			var lower, extent ir.Expr
			asFarAsPossible(func() {
				first, last := boundsOf(a.bounds[d].Value)
				lower = ir.Int(a.scope.integerOr(first, 1))
				extent = ir.Bin(ir.Max, count(lower, ir.Int(a.scope.integer(last))), ir.Int(0))
			})
			agree := func(guessed *ir.Expr, here ir.Expr) {
				if i == 0 {
					*guessed = here
				} else if *guessed != nil && (here == nil || !ir.Equal(*guessed, here)) {
					*guessed = nil
				}
			}
			agree(&lowers[d], lower)
			agree(&extents[d], extent)
		}
	}
	return lowers, extents
}

// boundsOf takes apart a dimension of a declaration or an allocation. Either may be nil.
func boundsOf(dim syntax.Expr) (lower, upper syntax.Expr) {
	if both, ok := dim.(*syntax.Triplet); ok {
		return both.Lower, both.Upper
	}
	return nil, dim
}
