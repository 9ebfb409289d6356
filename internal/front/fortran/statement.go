package fortran

import (
	"slices"
	"strconv"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// body returns a block of the text.
func (l *lowerer) body(b syntax.Body) *ir.Block {
	block := &ir.Block{Inline: b.Inline}
	for i := 0; i < len(b.Stmts); i++ {
		s := b.Stmts[i]
		head := s.Header()
		if l.owner.targets[head.Label] {
			at := head.LabelAt
			if at.Start == at.End {
				at = syntax.Range{Start: head.Start, End: head.Start}
			}
			block.Stmts = append(block.Stmts, &ir.Label{Node: ir.Node{Span: l.span(at)}, Name: labelName(head.Label)})
		}
		if swap, length := l.rotation(b.Stmts[i:]); swap != nil {
			block.Stmts, i = append(block.Stmts, swap), i+length-1
			continue
		}
		next := 0
		if i+1 < len(b.Stmts) {
			next = b.Stmts[i+1].Header().Label
		}
		if lowered := l.statement(s, next); lowered != nil {
			block.Stmts = append(block.Stmts, lowered)
		}
	}
	if len(block.Stmts) > 0 {
		block.Span = l.span(syntax.Range{Start: b.Stmts[0].Header().Start, End: b.Stmts[len(b.Stmts)-1].Header().End})
	}
	return block
}

func labelName(label int) string { return "l" + strconv.Itoa(label) }

// isExecutable reports whether s is no specification. CONTINUE and FORMAT count as those.
func (s *scope) isExecutable(stmt syntax.Stmt) bool {
	switch stmt := stmt.(type) {
	case *syntax.Use, *syntax.Implicit, *syntax.Declaration, *syntax.List, *syntax.Data, *syntax.Definition, *syntax.Interface, *syntax.Enumeration, *syntax.Nothing:
		return false
	case *syntax.Assign:
		e := s.lookup(syntax.Root(stmt.Place).Name)
		return e == nil || e.formula != stmt
	}
	return true
}

// statement returns one statement for one of the text, or nil if that does nothing. next is the label that follows it, or 0.
func (l *lowerer) statement(s syntax.Stmt, next int) ir.Stmt {
	declaration, _ := s.(*syntax.Declaration)
	if declaration == nil && !l.isExecutable(s) {
		return nil
	}
	node := ir.Node{Span: l.span(s.Header().Range)}
	defer func(outer ir.Node) { l.here = outer }(l.here)
	l.here = ir.Node{Span: ir.Span{File: node.Span.File, Line: node.Span.Line, EndLine: node.Span.EndLine}}
	if declaration != nil {
		if steps := l.defaults(declaration); len(steps) > 0 {
			return &ir.Block{Node: l.here, Stmts: steps, Inline: true}
		}
		return nil
	}
	steps := l.capture(func() {
		switch s := s.(type) {
		case *syntax.If:
			if s.Masks {
				l.attempt(s, func() { l.where(s, nil) })
				return
			}
			cond := l.condition(s.Cond)
			l.add(&ir.If{Node: l.here, Cond: cond})
			choice, _ := l.steps[len(l.steps)-1].(*ir.If)
			l.inConstruct(&construct{name: s.Name}, func() { choice.Then, choice.Else = l.body(s.Then), l.body(s.Else) })
		case *syntax.Do:
			if s.Forall {
				l.attempt(s, func() { l.forall(s) })
			} else {
				l.loop(s, next)
			}
		case *syntax.Select:
			l.inConstruct(&construct{name: s.Name}, func() { l.selection(s) })
		case *syntax.Block:
			l.inConstruct(&construct{name: s.Name}, func() { l.block(s) })
		case *syntax.Goto:
			l.jump(s)
		case *syntax.Leave:
			l.leave(s)
		case *syntax.Return:
			if s.Choice != nil {
				l.opaque("an alternate return", s.Choice)
			}
			l.finish()
		default:
			l.simple(s)
		}
	})
	if len(steps) == 1 && withNode(steps[0], node) {
		return steps[0]
	}
	return &ir.Block{Node: node, Stmts: steps, Inline: true}
}

// withNode gives a step the span of its whole statement, if it can be one.
func withNode(step ir.Stmt, node ir.Node) bool {
	switch step := step.(type) {
	case *ir.Assign:
		step.Node = node
	case *ir.If:
		step.Node = node
	case *ir.For:
		step.Node = node
	case *ir.Loop:
		step.Node = node
	case *ir.Goto:
		step.Node = node
	case *ir.Opaque:
		step.Node = node
	case *ir.Call:
		step.Node = node
	case *ir.Return:
		step.Node = node
	default:
		return false
	}
	return true
}

func (l *lowerer) opaque(what string, exprs ...syntax.Expr) *ir.Opaque {
	opaque := &ir.Opaque{Node: l.here, What: what, Mentions: l.mentions(exprs...)}
	l.add(opaque)
	return opaque
}

// try adds the steps of work. If it cannot, it adds an opaque statement for the expressions, and returns that.
func (l *lowerer) try(exprs []syntax.Expr, work func()) *ir.Opaque {
	l.target, l.functions, l.callsLibrary = nil, nil, false
	var steps []ir.Stmt
	refusal := remark.Catch(func() {
		steps = l.capture(work)
		if len(l.functions) > 1 && !l.config.Redeclares && slices.ContainsFunc(l.functions, (*procedure).mayHaveEffects) {
			unsupported("several calls of functions with side effects, whose order is gfortran's to choose")
		}
		at := l.span(syntax.Range{Start: exprs[0].Pos().Start, End: exprs[0].Pos().End})
		if at.EndLine = max(at.EndLine, l.here.Span.EndLine); l.callsLibrary && l.config.InVectors(at) {
			unsupported("a call that gfortran makes to its vector math library, which rounds in its own way")
		}
	})
	if refusal != nil {
		return l.opaque(refusal.Reason, exprs...)
	}
	l.add(steps...)
	return nil
}

// attempt is try for a statement with all that is in it.
func (l *lowerer) attempt(s syntax.Stmt, work func()) {
	exprs := []syntax.Expr{&syntax.Other{Range: s.Header().Range}}
	syntax.Walk(func(inner syntax.Stmt) { exprs = append(exprs, syntax.Exprs(inner)...) }, s)
	l.try(exprs, work)
}

// guarded returns what evaluate makes of the heading of a construct, or else a value that an opaque statement sets.
func (l *lowerer) guarded(t ir.Type, spelled syntax.Expr, evaluate func(value) ir.Expr) (result ir.Expr) {
	defer func(whole ir.Node) { l.here = whole }(l.here)
	l.here.Span.EndLine = l.span(spelled.Pos()).EndLine
	if opaque := l.try([]syntax.Expr{spelled}, func() { result = evaluate(l.expr(spelled)) }); opaque != nil {
		sym := l.invent("outcome", t)
		opaque.Mentions, result = append(opaque.Mentions, sym), ir.Ref(sym)
	}
	return result
}

func (l *lowerer) condition(spelled syntax.Expr) ir.Expr {
	return l.guarded(ir.Bool, spelled, func(v value) ir.Expr {
		if v.class != syntax.Boolean {
			unsupported("a condition that is not logical")
		}
		return truth(v.scalar())
	})
}

// simple lowers an assignment, a call or an action.
func (l *lowerer) simple(s syntax.Stmt) {
	l.attempt(s, func() {
		switch s := s.(type) {
		case *syntax.Assign:
			l.assignment(s)
		case *syntax.Call:
			l.subroutine(s)
		case *syntax.Action:
			l.action(s)
		}
	})
	for _, label := range syntax.Targets(s) {
		outcome := l.invent("outcome", ir.Bool)
		l.add(&ir.Opaque{Node: l.here, What: "a jump after input, output or a call", Mentions: []*ir.Symbol{outcome}})
		l.when(ir.Ref(outcome), func() { l.add(&ir.Goto{Node: l.here, Label: labelName(label)}) })
	}
}

func (l *lowerer) jump(s *syntax.Goto) {
	if s.On == nil {
		l.goTo(s.Labels[0])
		return
	}
	on := l.guarded(ir.Int32, s.On, func(v value) ir.Expr {
		if v.class != syntax.Integer && v.class != syntax.Real {
			unsupported("a jump on such a value")
		}
		return l.bind("choice", v.scalar())
	})
	test := func(op ir.Op, n int) ir.Expr { return ir.Bin(op, on, ir.Number(ir.ScalarOf(on.Type()), int64(n))) }
	if !s.Arithmetic {
		for i, label := range s.Labels {
			l.when(test(ir.Eq, i+1), func() { l.goTo(label) })
		}
		return
	}
	// As in gfortran, a NaN takes the last label unless that is also the second.
	below, zero, above := s.Labels[0], s.Labels[1], s.Labels[2]
	if below != zero {
		l.when(test(ir.Lt, 0), func() { l.goTo(below) })
	}
	if zero != above {
		l.when(test(ir.Le, 0), func() { l.goTo(zero) })
	}
	l.goTo(above)
}

func (l *lowerer) selection(s *syntax.Select) {
	var on ir.Expr
	if s.Associate != "" {
		l.opaque("a SELECT TYPE or SELECT RANK", s.On)
	} else {
		on = l.guarded(ir.Void, s.On, func(v value) ir.Expr { return l.bind("choice", convert(v.scalar(), v.typ, v.typ)) })
	}
	if inner := l.inner[s]; inner != nil {
		defer func(outer *scope) { l.scope = outer }(l.scope)
		l.scope = inner
	}
	rest := l.inline(func() {})
	l.add(rest)
	var otherwise *ir.Block
	for _, c := range s.Cases {
		if on != nil && c.Values == nil {
			otherwise = l.body(c.Body)
			continue
		}
		var cond ir.Expr = ir.Truth(false)
		if on == nil || ir.ScalarOf(on.Type()) == 0 || remark.Catch(func() { cond = l.matches(on, c.Values) }) != nil {
			outcome := l.invent("outcome", ir.Bool)
			rest.Stmts, cond = append(rest.Stmts, &ir.Opaque{Node: l.here, What: "a CASE that Heddle cannot work out", Mentions: []*ir.Symbol{outcome}}), ir.Ref(outcome)
		}
		arm := &ir.If{Node: l.here, Cond: cond, Then: l.body(c.Body), Else: l.inline(func() {})}
		rest.Stmts, rest = append(rest.Stmts, arm), arm.Else
	}
	if otherwise != nil {
		*rest = *otherwise
	}
}

func (l *lowerer) matches(on ir.Expr, values []syntax.Arg) ir.Expr {
	var some ir.Expr = ir.Truth(false)
	test := func(op ir.Op, bound syntax.Expr) ir.Expr {
		if bound == nil {
			return ir.Truth(true)
		}
		return ir.Bin(op, on, cast(ir.ScalarOf(on.Type()), l.evaluate(bound).scalar()))
	}
	for _, v := range values {
		if both, ok := v.Value.(*syntax.Triplet); ok {
			some = ir.Bin(ir.Or, some, ir.Bin(ir.And, test(ir.Ge, both.Lower), test(ir.Le, both.Upper)))
		} else {
			some = ir.Bin(ir.Or, some, test(ir.Eq, v.Value))
		}
	}
	return some
}
