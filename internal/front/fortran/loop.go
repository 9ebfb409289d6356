package fortran

import (
	"fmt"
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// construct is one that an EXIT or a CYCLE can name.
type construct struct {
	name   string
	isLoop bool
	// last is the label of a CONTINUE that ends a loop's body, and next that of the statement after the loop. Either may be 0.
	last, next int
	// exit is made when a construct that is no loop is first left.
	exit *ir.Label
	// escapes are the jumps that pass through a loop, on their way to one around it.
	escapes []escape
}

// escape is a jump out of several loops. Each ends, and tests the flag.
type escape struct {
	flag   *ir.Symbol
	target *construct
	cycles bool
}

// inConstruct calls work inside one, and then adds its exit.
func (l *lowerer) inConstruct(c *construct, work func()) {
	l.constructs = append(l.constructs, c)
	work()
	if l.constructs = l.constructs[:len(l.constructs)-1]; c.exit != nil {
		l.add(c.exit)
	}
}

func (l *lowerer) innermostLoop() *construct {
	for _, c := range slices.Backward(l.constructs) {
		if c.isLoop {
			return c
		}
	}
	return &construct{}
}

func (l *lowerer) goTo(label int) {
	for _, c := range slices.Backward(l.constructs) {
		if c.isLoop && (label == c.last || label == c.next) {
			l.escape(escape{target: c, cycles: label == c.last})
			return
		}
	}
	l.add(&ir.Goto{Node: l.here, Label: labelName(label)})
}

// escape adds the part of a jump that is in the innermost loop.
func (l *lowerer) escape(e escape) {
	loop := l.innermostLoop()
	if loop != e.target {
		if e.flag == nil {
			e.flag = l.invent("leaves", ir.Bool)
			l.set(ir.Ref(e.flag), ir.Truth(true))
		}
		loop.escapes = append(loop.escapes, e)
	}
	if loop == e.target && e.cycles {
		l.add(&ir.Continue{Node: l.here})
	} else {
		l.add(&ir.Break{Node: l.here})
	}
}

func (l *lowerer) leave(s *syntax.Leave) {
	c := l.innermostLoop()
	for _, outer := range l.constructs {
		if s.Name != "" && outer.name == s.Name {
			c = outer
		}
	}
	switch {
	case c.isLoop:
		l.escape(escape{target: c, cycles: s.Cycles})
	case !slices.Contains(l.constructs, c):
		l.owner.freeze("it leaves a construct that Heddle does not know")
	default:
		if c.exit == nil {
			c.exit = &ir.Label{Name: fmt.Sprint(s.Name, "_", s.Start)}
		}
		l.add(&ir.Goto{Node: l.here, Label: c.exit.Name})
	}
}

func (l *lowerer) loop(s *syntax.Do, next int) {
	c := &construct{name: s.Name, isLoop: true, next: next}
	if len(s.Body.Stmts) > 0 {
		if last, ok := s.Body.Stmts[len(s.Body.Stmts)-1].(*syntax.Nothing); ok {
			c.last = last.Label
		}
	}
	body := func() *ir.Block {
		block := l.body(s.Body)
		if branchesManyWays(s.Body) && !l.config.Redeclares {
			return l.withoutJumps(block)
		}
		return block
	}
	l.inConstruct(c, func() {
		switch {
		case s.Concurrent:
			l.concurrent(s, len(s.Counters)-1, body)
		case s.Counters != nil:
			l.counted(s.Counters[0], l.scope, body)
		default:
			loop := &ir.Loop{Node: l.here, Init: l.inline(func() {}), Post: l.inline(func() {}), Cond: ir.Truth(true)}
			loop.Head = l.inline(func() {
				if s.While != nil {
					loop.Cond = l.condition(s.While)
				}
			})
			loop.Body = body()
			l.add(loop)
		}
	})
	for _, e := range c.escapes {
		if l.innermostLoop() == e.target {
			l.steps = slices.Insert(l.steps, 0, ir.Stmt(&ir.Declare{Node: l.here, Symbol: e.flag, Init: ir.Truth(false)}))
		}
		l.when(ir.Ref(e.flag), func() { l.escape(e) })
	}
}

// concurrent nests the loops as gfortran does, the first innermost.
func (l *lowerer) concurrent(s *syntax.Do, at int, body func() *ir.Block) {
	inner, c := l.inner[s], s.Counters[at]
	if e := inner.names[c.Name.Name]; e.declared == nil && e.storage == nil {
		if outer := inner.parent.lookup(e.name); outer != nil {
			e.declared = outer.declared
		}
	}
	l.counted(c, inner, func() (block *ir.Block) {
		if at > 0 {
			return l.inline(func() { l.concurrent(s, at-1, body) })
		}
		l.within(inner, func() {
			if block = l.inline(func() {}); s.While == nil {
				block = body()
				return
			}
			block.Stmts = l.capture(func() {
				cond := l.condition(s.While)
				l.add(&ir.If{Node: l.here, Cond: cond, Then: body(), Else: l.inline(func() {})})
			})
		})
		return block
	})
}

// counted lowers a loop whose counter belongs to the given scope.
func (l *lowerer) counted(c syntax.Counter, home *scope, body func() *ir.Block) {
	var counter, first, last, step ir.Expr
	whole := l.here
	l.here.Span.EndLine = l.span(c.Upper.Pos()).EndLine
	opaque := l.try([]syntax.Expr{c.Name, &c.Triplet}, func() {
		var v value
		l.within(home, func() { v = l.expr(c.Name) })
		if counter = v.scalar(); !isInteger(v) || !v.isPlace {
			unsupported("a DO with a real counter")
		}
		bound := func(e syntax.Expr) ir.Expr { return converted(l.expr(e), v.typ).scalar() }
		if first, last, step = bound(c.Lower), bound(c.Upper), ir.Number(v.typ.scalar(), 1); c.Step != nil {
			step = bound(c.Step)
		}
	})
	if l.here = whole; opaque != nil {
		goesOn := l.invent("outcome", ir.Bool)
		head := &ir.Opaque{Node: l.here, What: opaque.What, Mentions: slices.Concat(opaque.Mentions, home.mentions(c.Name), []*ir.Symbol{goesOn})}
		l.add(&ir.Loop{Node: l.here, Init: l.inline(func() {}), Head: l.inline(func() { l.add(head) }), Cond: ir.Ref(goesOn), Body: body(), Post: l.inline(func() {})})
		return
	}
	block, t := body(), ir.ScalarOf(counter.Type())
	// Fortran works out the bounds once.
	steady := func(name string, e ir.Expr) ir.Expr {
		if root, _ := path(counter); ir.Mentions(e, root) || l.mayChangeIn(block, e) {
			return l.temporary(name, e)
		}
		return e
	}
	stride, isConstant := ir.IntValue(step)
	if sym := ir.SymbolOf(counter); sym != nil && isConstant && stride != 0 && !assigns(block, sym) {
		test := map[bool]ir.Op{true: ir.Le, false: ir.Ge}[stride > 0]
		l.add(&ir.For{Node: l.here, Counter: sym, Start: first, Limit: steady("last", last), Step: step, Test: test, Body: block})
		return
	}
	first, step = plus(steady("first", first), ir.Int(0)), plus(steady("step", step), ir.Int(0))
	count := steady("trips", trips(first, last, step))
	after := func(steps ir.Expr) ir.Stmt {
		return &ir.Assign{Node: l.here, Place: counter, Value: ir.Cast(t, stepped(first, step, steps))}
	}
	trip := l.invent(c.Name.Name+"_trip", ir.Int64)
	loop := ir.Count(trip, ir.Int(0), count, ir.Int(1))
	loop.Node, loop.Body, block.Stmts = l.here, block, slices.Insert(block.Stmts, 0, after(ir.Ref(trip)))
	if !ir.JumpsOut[*ir.Break](block) {
		l.add(loop, after(ir.Bin(ir.Max, count, ir.Int(0))))
		return
	}
	// An EXIT leaves the counter as it is.
	general := ir.Generalized(loop)
	general.Head = l.inline(func() { l.add(block.Stmts[0]) })
	block.Stmts = block.Stmts[1:]
	l.add(general)
}

func assigns(body ir.Stmt, sym *ir.Symbol) bool {
	return ir.Find(body, func(s ir.Stmt) bool { return ir.Defined(s) == sym }) != nil
}

// mayChangeIn reports whether some statements may change the value of e, other than through a name that overlaps it.
func (p *Program) mayChangeIn(body ir.Stmt, e ir.Expr) bool {
	return ir.Any(e, func(place ir.Expr) bool {
		if !ir.IsPlace(place) || ir.ScalarOf(place.Type()) == 0 {
			return false
		}
		root, members := path(place)
		if root.Origin != nil && root.Origin.Part > ir.Data && root.Origin.Binding <= ir.AssumedShape {
			return false
		}
		isExposed := !root.IsAutomatic() || root.Escaped || ir.SymbolOf(place) == nil
		return ir.Find(body, func(s ir.Stmt) bool {
			switch s := s.(type) {
			case *ir.Assign:
				written, way := path(s.Place)
				return written == root && slices.Equal(way, members)
			case *ir.Opaque:
				return !ir.IsRare(s) && (isExposed || slices.Contains(s.Mentions, root))
			case *ir.Call:
				return isExposed || slices.ContainsFunc(s.Args, func(arg ir.Expr) bool {
					return ir.Mentions(arg, root) && (ir.IsPointer(arg.Type()) || p.isPassedOn(root))
				})
			}
			return ir.Defined(s) == root
		}) != nil
	})
}

// isPassedOn reports whether a variable may reach code that changes it unseen.
func (p *Program) isPassedOn(sym *ir.Symbol) bool {
	return sym.Origin != nil && slices.ContainsFunc(p.entities[sym.Origin.Variable], func(e *entity) bool { return e.passed })
}
