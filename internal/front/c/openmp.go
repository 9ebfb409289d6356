package c

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// construct lowers a statement with OpenMP's directives in front as a team of one thread would run it, or says why not.
func (l *lowerer) construct(s *cc.Statement, first int) (lowered ir.Stmt, last int, whyNot string) {
	var directives []*directive
	whyNot = l.kept[int(l.tokens[first].start)]
	for _, at := range l.attributeTokens(stretch{first, l.visible(first) - 1}) {
		if l.tokens[at-1].kind != pragmaStart || !l.is(at, "omp") {
			whyNot = cmp.Or(whyNot, "it is not written as a pragma of OpenMP's alone")
			continue
		}
		directives = append(directives, l.directiveAt(at))
		whyNot = cmp.Or(whyNot, directives[len(directives)-1].obstacle)
	}
	if whyNot != "" {
		lowered, last = l.unlabelled(s, first)
		return lowered, last, whyNot
	}
	e := &elision{lowerer: l, statement: s, first: first}
	block := e.lower(directives)
	ir.Walk(block, func(s ir.Stmt) bool {
		if inner, ok := s.(*ir.Block); ok {
			inner.Inline = true
		}
		return true
	})
	return block, e.last, e.whyNot
}

// elision is the lowering of one statement's directives.
type elision struct {
	*lowerer
	statement   *cc.Statement
	first, last int
	whyNot      string
}

// lower returns the block of the first directive, around those of the others.
func (e *elision) lower(directives []*directive) *ir.Block {
	d := directives[0]
	defer e.enterScope(e.scope.last)()
	for _, name := range d.read {
		e.mentionsOutside(name)
	}
	copies, merges, inPlace := e.privatize(d, len(directives) == 1)
	var body ir.Stmt
	if len(directives) > 1 {
		body = e.lower(directives[1:])
	} else {
		body, e.last = e.unlabelled(e.statement, e.first)
	}
	e.endScopeAt(e.last)
	node := e.node(stretch{e.first, e.last})
	wrap := func(kind ir.Construct, stmts ...ir.Stmt) *ir.Block {
		return &ir.Block{Node: node, Stmts: stmts, Construct: kind}
	}
	if d.has("for", "simd") {
		// Lanes, unlike threads, keep dependences that follow the text.
		shareLoops(body, d.collapse, d.has("for"))
	}
	ir.Walk(body, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok && (len(inPlace) > 0 || d.maybeAlone) {
			loop.Sharing = min(loop.Sharing, ir.Shared)
		}
		return true
	})
	for _, r := range inPlace {
		if array := e.scope.lookup(e.spelling(r.name)); array == nil || !onlyFolds(body, array.symbol, operatorOf(r.operator)) {
			e.whyNot = "it does more than fold values into its copy of `" + e.spelling(r.name) + "`"
		}
	}
	for _, name := range d.firstprivate {
		if original := e.scope.lookup(e.spelling(name)); original != nil && !original.typ.isSimple() && mayChange(body, original.symbol) {
			e.whyNot = "it may change its copy of `" + e.spelling(name) + "`"
		}
	}
	if len(merges) > 0 {
		merges = []ir.Stmt{wrap(ir.Exclusive, merges...)}
	}
	stmts := slices.Concat(copies, []ir.Stmt{body}, merges)
	switch sharesWork := d.has("for", "sections", "section", "single", "master"); {
	case d.has("parallel") && sharesWork:
		return wrap(ir.Team, wrap(ir.Worksharing, stmts...))
	case d.has("parallel"):
		return wrap(ir.Team, stmts...)
	case sharesWork:
		return wrap(ir.Worksharing, stmts...)
	case d.has("critical", "atomic"):
		return wrap(ir.Exclusive, stmts...)
	case d.has("simd"):
		// It needs no team, but like one it is moved whole or not at all.
		return wrap(ir.Team, wrap(ir.Worksharing, stmts...))
	}
	return wrap(0, stmts...)
}

// mentionsOutside notes that the host's own code may read a name, where the IR does not show it.
func (e *elision) mentionsOutside(name int) {
	if named := e.scope.lookup(e.spelling(name)); named != nil && named.symbol != nil && named.typ.signature == nil && !named.symbol.ReadOnly {
		named.symbol.Escaped = true
	}
}

// privatize binds the names that a directive gives each thread a copy of, and returns the steps before and after its statement.
// With one thread, a lastprivate variable can be its own copy. So can the arrays of a reduction, which are inPlace.
func (e *elision) privatize(d *directive, governsLoops bool) (copies, merges []ir.Stmt, inPlace []reductionClause) {
	done := map[string]bool{}
	copyOf := func(name int, start func(original ir.Expr) ir.Expr) (own, original ir.Expr) {
		outer := e.scope.lookup(e.spelling(name))
		if done[e.spelling(name)] || outer == nil || outer.symbol == nil {
			return nil, nil
		}
		if done[e.spelling(name)] = true; outer.obstacle != "" || outer.typ.obstacle != "" {
			e.whyNot = "it copies " + cmp.Or(outer.obstacle, outer.typ.obstacle)
			return nil, nil
		}
		copied := &entity{typ: outer.typ, symbol: e.newSymbol(name, e.first, outer.typ, ir.Local)}
		put(&e.scope.names, e.spelling(name), copied)
		original = e.variable(outer, name).expr
		copies = append(copies, &ir.Declare{Node: e.node(stretch{name, name}), Symbol: copied.symbol, Init: start(original)})
		return e.variable(copied, name).expr, original
	}
	typeOf := func(name int) *ctype {
		return cmp.Or(e.scope.lookup(e.spelling(name)), &entity{typ: foreignType("")}).typ
	}
	for _, name := range d.lastprivate {
		if done[e.spelling(name)] = true; !typeOf(name).isSimple() {
			e.whyNot = "it has a lastprivate array or structure"
		}
	}
	for _, r := range d.reductions {
		t := typeOf(r.name).scalar()
		if r.section || t == 0 {
			inPlace = append(inPlace, r)
			continue
		}
		own, original := copyOf(r.name, func(ir.Expr) ir.Expr { return identityOf(r.operator, t) })
		if own != nil {
			merges = append(merges, &ir.Assign{Node: e.node(stretch{r.name, r.name}), Place: original, Value: merged(r.operator, original, own)})
		}
	}
	for _, name := range d.firstprivate {
		if typeOf(name).isSimple() {
			copyOf(name, func(original ir.Expr) ir.Expr { return original })
		}
	}
	private := slices.Clone(d.private)
	if governsLoops && d.has("for", "simd") {
		private = append(private, e.counters(d)...)
	}
	for _, name := range private {
		copyOf(name, func(ir.Expr) ir.Expr { return nil })
	}
	return copies, merges, inPlace
}

// counters returns those of a directive's loops that are declared outside them. Under simd alone they keep their last values.
func (e *elision) counters(d *directive) (names []int) {
	for at, depth := e.visible(e.first), 0; depth < d.collapse && e.is(at, "for") && !d.has("simd"); depth++ {
		clauses := e.bracketsAfter(at)
		if name := e.next(clauses.first); e.is(e.next(name), "=") {
			names = append(names, name)
		}
		for at = e.next(clauses.last); e.is(at, "{"); {
			at = e.next(at)
		}
	}
	return names
}

// shareLoops marks so many loops, each the first in the one before.
func shareLoops(s ir.Stmt, count int, trusted bool) {
	for range count {
		loop, ok := ir.Find(s, ir.IsLoop).(*ir.Loop)
		if !ok {
			return
		}
		if loop.Sharing, s = ir.Trusted, loop.Body; !trusted {
			loop.Sharing = ir.Shared
		}
	}
}

// mayChange reports whether s may write to an array or a structure.
func mayChange(s ir.Stmt, variable *ir.Symbol) bool {
	isIn := func(place ir.Expr) bool { root, _ := ir.RootOf(place); return root == variable }
	addressed := false
	ir.VisitExprs(s, func(e ir.Expr) { address, ok := e.(*ir.Address); addressed = addressed || ok && isIn(address.Of) })
	return addressed || ir.Find(s, func(inner ir.Stmt) bool { assign, ok := inner.(*ir.Assign); return ok && isIn(assign.Place) }) != nil
}

// onlyFolds reports whether s uses an array only to combine its elements with other values by op.
func onlyFolds(s ir.Stmt, array *ir.Symbol, op ir.Op) bool {
	bare := func(e ir.Expr) ir.Expr {
		if cast, ok := e.(*ir.Convert); ok {
			return cast.X
		}
		return e
	}
	return ir.Find(s, func(inner ir.Stmt) bool {
		if assign, ok := inner.(*ir.Assign); ok {
			fold, ok := bare(assign.Value).(*ir.Binary)
			if ok && (fold.Op == op || fold.Op == ir.Sub && op == ir.Add) && ir.Equal(bare(fold.X), assign.Place) && !ir.Mentions(fold.Y, array) {
				return false
			}
		}
		return slices.ContainsFunc(ir.Slots(inner), func(e *ir.Expr) bool { return ir.Mentions(*e, array) })
	}) == nil
}

// operatorOf returns 0 for those of a reduction that choose a value.
func operatorOf(operator string) ir.Op {
	return map[string]ir.Op{"+": ir.Add, "-": ir.Add, "*": ir.Mul, "&": ir.BitAnd, "|": ir.BitOr, "^": ir.BitXor}[operator]
}

// identityOf returns what a thread's part of a reduction starts from.
func identityOf(operator string, t ir.Scalar) ir.Expr {
	switch operator {
	case "*", "&&":
		return ir.Number(t, 1)
	case "&":
		return ir.Number(t, -1)
	case "min":
		return t.Extreme(1)
	case "max":
		return t.Extreme(-1)
	}
	return ir.Number(t, 0)
}

// merged returns the total of a reduction once it has taken in a thread's part.
func merged(operator string, total, part ir.Expr) ir.Expr {
	t := ir.ScalarOf(total.Type())
	switch operator {
	case "min", "max":
		return &ir.Select{Cond: ir.Bin(map[string]ir.Op{"min": ir.Lt, "max": ir.Gt}[operator], part, total), Then: part, Else: total}
	case "&&", "||":
		return ir.Cast(t, ir.Bin(map[string]ir.Op{"&&": ir.And, "||": ir.Or}[operator], ir.Cast(ir.Bool, total), ir.Cast(ir.Bool, part)))
	}
	op := operatorOf(operator)
	if t.Size() < ir.Int32.Size() {
		return ir.Cast(t, ir.Bin(op, ir.Cast(ir.Int32, total), ir.Cast(ir.Int32, part)))
	}
	return ir.Bin(op, total, part)
}
