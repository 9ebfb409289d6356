package section

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// Touch is the memory that an access uses while one statement runs, in a form that can be worked out before that starts:
// at each point of some loops at which the conditions hold, the elements from First to Last.
type Touch struct {
	Before      ir.Stmt
	First, Last ir.Expr
	// steps are Ifs and Fors with empty bodies, outermost first.
	steps []ir.Stmt
	// exact is set if what lies in between, such as other members, must be left out.
	exact bool
}

// Around returns body within the touch's loops and conditions.
func (t Touch) Around(body []ir.Stmt) []ir.Stmt {
	for _, step := range slices.Backward(t.steps) {
		switch step := step.(type) {
		case *ir.If:
			if inner, ok := body[0].(*ir.If); ok && len(body) == 1 {
				body = ir.When(ir.Bin(ir.And, step.Cond, inner.Cond), inner.Then.Stmts...)
			} else {
				body = ir.When(step.Cond, body...)
			}
		case *ir.For:
			own := ir.NewLocal(step.Counter.Name, step.Counter.Type)
			loop := ir.Count(own, step.Start, step.Limit, step.Step, body...)
			ir.SubstituteIn(loop.Body, map[*ir.Symbol]ir.Expr{step.Counter: ir.Ref(own)})
			body = code.List(loop)
		}
		if len(body) == 0 {
			break
		}
	}
	return body
}

func (t Touch) exprs() []ir.Expr {
	exprs := []ir.Expr{&ir.Address{Of: t.First}, &ir.Address{Of: t.Last}}
	for _, step := range t.steps {
		for _, slot := range ir.Slots(step) {
			exprs = append(exprs, *slot)
		}
	}
	return exprs
}

func (t Touch) mapped(f func(ir.Expr) ir.Expr) Touch {
	place := func(e ir.Expr) ir.Expr {
		if ir.SymbolOf(e) != nil {
			return e
		}
		return f(e)
	}
	t.First, t.Last, t.steps = place(t.First), place(t.Last), code.Copies(t.steps)
	for _, step := range t.steps {
		for _, slot := range ir.Slots(step) {
			*slot = f(*slot)
		}
	}
	return t
}

// Touches returns what the accesses use, each worked out as early within scope as it can be, without repeats.
// With atStart, it tries to put each before the first statement of scope. With exact, none takes in what is not used.
func (m *Map) Touches(accesses []memory.Access, scope *ir.Block, atStart, exact bool) (touches []Touch) {
	for _, a := range accesses {
		t := Touch{Before: a.At, First: a.Place, Last: a.Place, exact: exact}
		for moved := true; moved && m.Parent[t.Before] != ir.Stmt(scope); {
			t, moved = m.hoisted(t)
		}
		if atStart && m.Parent[t.Before] == ir.Stmt(scope) {
			t, _ = m.moved(t, scope.Stmts[0], span{m.Position(scope), m.Position(t.Before) - 1})
		}
		if !slices.ContainsFunc(touches, func(other Touch) bool {
			return other.Before == t.Before && slices.EqualFunc(other.exprs(), t.exprs(), ir.Equal)
		}) {
			touches = append(touches, t)
		}
	}
	return touches
}

// moved returns t as it is before an earlier statement, if nothing that it needs changes in between.
func (m *Map) moved(t Touch, before ir.Stmt, between span) (Touch, bool) {
	next := t.mapped(func(e ir.Expr) ir.Expr { return m.expand(e, t.Before, between, false) })
	// Its own counters are no obstacle.
	free := map[*ir.Symbol]ir.Expr{}
	for _, step := range append(slices.Clip(next.steps), before) {
		if loop, ok := step.(*ir.For); ok && (step != before || m.Encloses(before, t.Before) && before != t.Before) {
			free[loop.Counter] = ir.Number(ir.ScalarOf(loop.Counter.Type), 1)
		}
	}
	if slices.ContainsFunc(next.exprs(), func(e ir.Expr) bool { return m.changes(ir.Substitute(e, free), between) }) {
		return t, false
	}
	next.Before = before
	return next, true
}

// hoisted moves t out of the loop or branch that it is directly in.
func (m *Map) hoisted(t Touch) (Touch, bool) {
	block := m.Parent[t.Before]
	holder := m.Parent[block]
	between := m.spans[holder]
	if ir.Is[*ir.If](holder) {
		between = span{m.Position(block), m.Position(t.Before) - 1}
	}
	next, moved := m.moved(t, holder, between)
	if !moved {
		return t, false
	}
	var cond ir.Expr
	switch holder := holder.(type) {
	case *ir.If:
		if cond = holder.Cond; block == ir.Stmt(holder.Else) {
			cond = ir.Negate(cond)
		}
		if len(next.steps) == 0 && m.alwaysUses(holder, next.First) {
			return next, true
		}
	case *ir.Loop:
		cond = holder.Cond
	case *ir.For:
		if !m.collapse(&next, holder) {
			next.steps = slices.Insert(next.steps, 0, ir.Stmt(ir.Count(holder.Counter, holder.Start, holder.Limit, holder.Step)))
			return next, true
		}
		cond = ir.Bin(ir.Lt, holder.Start, holder.Limit)
	}
	if !ir.Equal(cond, ir.Truth(true)) && !slices.ContainsFunc(next.steps, func(step ir.Stmt) bool {
		choice, ok := step.(*ir.If)
		return ok && ir.Equal(choice.Cond, cond) && step == next.steps[0]
	}) {
		next.steps = slices.Insert(next.steps, 0, ir.Stmt(code.Branch(cond, nil, nil)))
	}
	return next, true
}

// alwaysUses reports whether a place is used whichever way a branch goes, by it or by the statements beside it.
func (m *Map) alwaysUses(choice *ir.If, place ir.Expr) bool {
	block, _ := m.Parent[choice].(*ir.Block)
	if m.changesAfterStart(place, block) {
		return false
	}
	var uses func(s ir.Stmt) bool
	uses = func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			return usesSurely(s.Place, place) || usesSurely(s.Value, place)
		case *ir.If:
			return usesSurely(s.Cond, place) || slices.ContainsFunc(s.Then.Stmts, uses) && slices.ContainsFunc(s.Else.Stmts, uses)
		}
		return false
	}
	return slices.ContainsFunc(block.Stmts, uses)
}

func (m *Map) changesAfterStart(place ir.Expr, block *ir.Block) bool {
	v := m.viewOf(m.spans[block])
	v.settled = block
	return !v.isFixed(&ir.Address{Of: place})
}

func usesSurely(e, place ir.Expr) bool {
	operands := ir.Operands(e)
	if ir.IsLazy(e) {
		operands = operands[:1]
	}
	return ir.Equal(e, place) || !ir.Is[*ir.Address](e) && slices.ContainsFunc(operands, func(operand ir.Expr) bool { return usesSurely(operand, place) })
}

// collapse widens t to all the iterations of a loop, if it moves steadily with them.
func (m *Map) collapse(t *Touch, loop *ir.For) bool {
	counts := func(e ir.Expr) bool { return ir.Mentions(e, loop.Counter) }
	exprs := t.exprs()
	if slices.ContainsFunc(exprs[2:], counts) || counts(Root(t.First)) {
		return false
	}
	if !counts(t.First) && !counts(t.Last) {
		return true
	}
	// The conditions that inner loops left are facts.
	c := context{atoms: &m.atoms}
	for _, step := range t.steps {
		choice, ok := step.(*ir.If)
		if !ok {
			return false
		}
		if test, ok := choice.Cond.(*ir.Binary); ok && test.Op == ir.Lt && ir.ScalarOf(test.X.Type()).IsInteger() {
			c.facts = append(c.facts, m.atoms.sumOf(test.Y).minus(m.atoms.sumOf(test.X)).add(-1))
		}
	}
	x := m.atoms.of(ir.Ref(loop.Counter))
	ends := [2]ir.Expr{t.First, t.Last}
	for i, place := range ends {
		offset := m.atoms.offsetOf(place)
		slope, _ := offset.split(x)
		rises := c.proves(slope)
		if slope.has(x) || !rises && !c.proves(slope.scaled(-1)) || slices.ContainsFunc(offset, func(t term) bool {
			return slices.ContainsFunc(t.Factors, func(other atom) bool { return other != x && counts(m.atoms.exprs[other]) })
		}) {
			return false
		}
		// An exact touch takes in no gaps.
		if width := m.atoms.offsetOf(t.Last).minus(m.atoms.offsetOf(t.First)).add(code.SizeOf(place.Type())); t.exact && (!c.proves(width.minus(slope)) || !c.proves(width.plus(slope))) {
			return false
		}
		value := loop.Start
		if rises == (i == 1) {
			value = code.Plus(loop.Limit, -1)
		}
		ends[i] = code.Substitute(place, map[*ir.Symbol]ir.Expr{loop.Counter: value})
	}
	t.First, t.Last = ends[0], ends[1]
	return true
}

// IsSteady reports whether the touch can be worked out anywhere in the function.
func (t Touch) IsSteady(m *Map) bool {
	t.Before = m.Function.Body
	_, steady := m.moved(t, m.Function.Body, m.spans[m.Function.Body])
	return steady
}
