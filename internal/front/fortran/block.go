package fortran

import (
	"slices"
	"strconv"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// block lowers a BLOCK or an ASSOCIATE.
func (l *lowerer) block(s *syntax.Block) {
	inner := l.inner[s]
	steps := l.capture(func() {
		for _, association := range s.Associations {
			l.associate(inner.names[association.Keyword], s.Body)
		}
	})
	var body *ir.Block
	l.within(inner, func() {
		for _, e := range inner.sortedEntities() {
			e.mentioned()
		}
		body = l.body(s.Body)
	})
	l.add(slices.Concat(l.owner.blockLocals[inner], steps, []ir.Stmt{body})...)
}

// associate lets a name stand for its selector if that means the same throughout the body, and otherwise gives it storage.
func (l *lowerer) associate(e *entity, body syntax.Body) {
	var v value
	var steps []ir.Stmt
	if remark.Catch(func() { steps = l.capture(func() { v = l.inspect(e.selector) }) }) != nil {
		l.opaque("an ASSOCIATE of something that Heddle does not model", e.selector)
		for _, sym := range l.mentions(e.selector) {
			sym.Escaped = sym.Escaped || sym.Origin.Part == ir.Whole
		}
		e.attributes, e.selector = syntax.Exotic, nil
		return
	}
	isSteady := v.isPlace && len(steps) == 0
	syntax.Visit(func(part syntax.Expr) {
		isSteady = isSteady && !l.mayMoveIn(part, body)
		if apply, ok := part.(*syntax.Apply); ok {
			for _, arg := range apply.Args {
				isSteady = isSteady && l.isUnchangedIn(arg.Value, body)
			}
		}
	}, e.selector)
	if isSteady {
		return
	}
	// It becomes a variable of its own, or a pointer.
	selector := e.selector
	e.declared, e.definition = &syntax.Type{Class: v.class, Kind: &syntax.Number{Digits: strconv.Itoa(v.kind)}}, v.derived
	if e.dims = slices.Repeat([]syntax.Arg{{Value: &syntax.Triplet{}}}, len(v.shape)); len(v.shape) == 0 && !v.isPlace {
		e.dims = nil
		l.try([]syntax.Expr{selector, &syntax.Name{Name: e.name}}, func() { l.set(e.stored().place, converted(l.expr(selector), v.typ).scalar()) })
		return
	}
	if e.attributes = syntax.Pointer; len(v.shape) == 0 {
		e.dims = nil
	}
	opaque := l.opaque("an ASSOCIATE of an array expression, or of a section that may move", selector)
	for _, sym := range opaque.Mentions {
		sym.Escaped = sym.Escaped || sym.Origin.Part == ir.Whole
	}
	if remark.Catch(func() { e.stored() }) != nil {
		e.attributes, e.selector = syntax.Exotic, nil
	}
}

// mayMoveIn reports whether some statements may make a pointer or an allocatable stand for other storage.
func (l *lowerer) mayMoveIn(designator syntax.Expr, body syntax.Body) (moves bool) {
	if name, ok := designator.(*syntax.Name); ok && l.lookup(name.Name) == nil {
		return false
	}
	e := l.component(designator)
	if e == nil || !e.has(syntax.Pointer|syntax.Allocatable) {
		return false
	}
	syntax.Walk(func(s syntax.Stmt) {
		_, isCall := s.(*syntax.Call)
		action, _ := s.(*syntax.Action)
		if to, from := l.move(s); to != nil {
			moves = moves || l.component(to) == e || isCall && l.component(from) == e
		} else if e.has(syntax.Pointer) {
			moves = moves || isCall || action != nil && !isOutput(action)
		}
	}, body.Stmts...)
	return moves
}

// isUnchangedIn reports whether a subscript is made of constants, and of local scalars that some statements only read.
func (l *lowerer) isUnchangedIn(subscript syntax.Expr, body syntax.Body) bool {
	unchanged := true
	syntax.Visit(func(part syntax.Expr) {
		name, ok := part.(*syntax.Name)
		if !ok {
			return
		}
		e := l.lookup(name.Name)
		if e == nil || e.has(syntax.Parameter) {
			unchanged = unchanged && e != nil
			return
		}
		unchanged = unchanged && e.isAutomatic() && e.dims == nil && e.selector == nil && !e.passed && !e.has(syntax.Target|syntax.Pointer)
		syntax.Walk(func(s syntax.Stmt) {
			for i, used := range syntax.Exprs(s) {
				_, isAssignment := s.(*syntax.Assign)
				_, isLoop := s.(*syntax.Do)
				_, isCall := s.(*syntax.Call)
				if root := syntax.Root(used); root != nil && root.Name == name.Name && (isAssignment && i == 0 || isLoop || isCall) {
					unchanged = false
				}
			}
		}, body.Stmts...)
	}, subscript)
	return unchanged
}
