package poly

import (
	"cmp"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Limits on what is modelled, which keep the solver's problems small.
const (
	MostStatements = 96
	MostDepth      = 10
)

// Source is a run of consecutive statements with no opaque statement, no jump into or out of it, and only calls whose effects are known.
type Source struct {
	Unit     *ir.Unit
	Function *ir.Function
	Facts    *analysis.Facts
	Stmts    []ir.Stmt
	// SplitsBorders asks that the ends of a loop, where its subscripts wrap or its tests for a boundary hold, be loops of their own.
	SplitsBorders bool
	// Unswitches asks that each mode of a nest, such as the direction of a sweep, be a nest of its own. Without any, there is no model.
	Unswitches bool
	// KeepsLoads asks that no read of memory be moved, unless a subscript needs it.
	KeepsLoads bool
	// FusesProducts asks that each product of two complex numbers be an [ir.FusedProduct].
	FusesProducts bool
	// Coarse asks that the body of each outermost nest be one statement, however much is in it.
	Coarse bool
	// DefersTallies asks that updates such as sums be parted from their terms. Without any, there is no model, unless
	// CopiesScratch asks for private scratch arrays in an outermost loop that stays ordered for other reasons.
	DefersTallies, CopiesScratch bool
}

// Span covers the whole run.
func (s Source) Span() ir.Span { return s.Stmts[0].Pos().Through(s.Stmts[len(s.Stmts)-1].Pos()) }

// LiveIn reports whether the value of sym before the run may be read.
func (s Source) LiveIn(sym *ir.Symbol) bool { return s.Facts.LiveBefore(s.Function, s.Stmts[0], sym) }

// LiveOut reports whether the value of sym after the run may be read.
func (s Source) LiveOut(sym *ir.Symbol) bool {
	return s.Facts.LiveAfter(s.Function, s.Stmts[len(s.Stmts)-1], sym)
}

// builder turns statements into a model. Whatever it cannot model makes it bail out.
type builder struct {
	*Model
	source Source
	// original maps each statement of the working copy to the source's own, of which the facts speak.
	original map[ir.Stmt]ir.Stmt
	entry    map[*ir.Symbol]ir.Expr
	changes  changes
	origin   int
	// variables holds the arrays that stand for variables: written scalars, and arrays declared in the region.
	variables map[*ir.Symbol]*Array
	arrays    []memoryArray
	tables    []location
	// hidden stands for all the state that only calls can see.
	hidden *Array
	// flat holds pointers' subscripts until all are known, since each array's are delinearized together.
	flat     []flatSubscript
	required []requirement
	// stored holds the writes so far in the statement being built.
	stored []store
	callState
	// inPiece is set inside a loop that has been split.
	inPiece bool
	// reached is what the preconditions test.
	reached Polyhedron
	// obstacle is the first loop that had to be swallowed whole, and why.
	obstacle *remark.Refusal
	site
}

// site is where in the region the builder is. It is saved and restored by copying.
type site struct {
	loops  []*Loop
	domain Polyhedron
	// counters holds the values of the enclosing loops' counters.
	counters []counter
	// interiors are those of the enclosing loops that may yet be split.
	interiors []*interior
	// branched is set under any condition. guessed is the innermost one that domain and within leave out.
	branched bool
	guessed  *guess
	// dataCounters count the enclosing loops whose bounds depend on data.
	dataCounters []*Var
	requests     []Request
	// statement is being built; within is what else is known at this point of it.
	statement *Statement
	within    Polyhedron
	// locals are the variables that live and die inside statement.
	locals map[*ir.Symbol]*ir.Symbol
}

type counter struct {
	symbol *ir.Symbol
	value  Affine
}

// Build fills in an empty model of the source's statements, and reports whether there is one.
// obstacle, if not nil, says why the first loop that is not affine is not.
func (m *Model) Build(source Source) (built bool, obstacle *remark.Refusal) {
	// Each statement keeps a block of its own, even if it turns out to be dead.
	original := ir.Seq()
	for _, s := range source.Stmts {
		original.Stmts = append(original.Stmts, ir.Seq(s))
	}
	body := ir.Clone(original)
	b := &builder{Model: m, source: source, original: map[ir.Stmt]ir.Stmt{}, variables: map[*ir.Symbol]*Array{}}
	b.pair(body, original)
	first, _ := body.Stmts[0].(*ir.Block)
	b.expectUsual(body)
	b.countAhead(first)
	nestSkips(body)
	b.unrollComponents(body, false)
	closeForms(body, source.Facts)
	rounds := &forwarding{source: source, entry: map[*ir.Symbol]ir.Expr{}}
	b.entry = rounds.entry
	rounds.forward(body)
	if b.isolateCalls(body); scalarize(body) {
		rounds.forward(body)
	}
	if b.unrollRing(body) {
		rounds.forward(body)
	}
	if asOffsets(source, body, b.entry) {
		rounds.forward(body)
	}
	rounds.confirm(m)
	dropCopies(body)
	if source.Unswitches && !b.unswitch(body, mostUnswitched) {
		return false, nil
	}
	if source.Coarse {
		coarsen(body)
	}
	if source.DefersTallies && !deferTallies(body, source.Facts) && !source.CopiesScratch {
		return false, nil
	}
	snapshot(body)
	b.changes = changesOf(body)
	b.findTables(body)
	for b.origin = range body.Stmts {
		b.stmt(body.Stmts[b.origin])
	}
	b.checkCalls()
	b.delinearize()
	for _, s := range b.Statements {
		s.markCertain()
	}
	b.markReadable()
	b.guard()
	return true, b.obstacle
}

// expectUsual takes the rare statements out of body, and leaves to the original loops the runs in which they would do something.
func (b *builder) expectUsual(body *ir.Block) {
	changed := changesOf(body)
	ir.Walk(body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool {
				if !ir.IsRare(s) {
					return false
				}
				rare, _ := s.(*ir.Opaque)
				if !changed.spares(rare.Unless, noSymbol) {
					remark.Bail(rare.Span, "it contains %s", rare.What)
				}
				b.addPrecondition(rare.Unless)
				return true
			})
		}
		return true
	})
}

func (b *builder) pair(copied, original ir.Stmt) {
	b.original[copied] = original
	if call, ok := copied.(*ir.Call); ok {
		effects := b.effectsOf(call)
		call.Outputs, call.Stores = effects.Outputs, effects.SharedStores
	}
	for i, child := range ir.Children(copied) {
		b.pair(child, ir.Children(original)[i])
	}
}

func (b *builder) restore(saved site) { b.site = saved }

func (b *builder) stmt(s ir.Stmt) {
	defer func(outer []Request) { b.requests = outer }(b.requests)
	for _, r := range b.source.Unit.Requests {
		applies := r.Covers(s.Pos()) && (r.Wish != ir.Spread || r.Is(s.Pos()) && ir.IsLoop(s))
		if applies && !slices.ContainsFunc(b.requests, func(other Request) bool { return other.Request == r }) {
			b.requests = append(slices.Clip(b.requests), Request{r, len(b.loops)})
		}
	}
	switch s := b.taken(s).(type) {
	case *ir.Block:
		for _, child := range s.Stmts {
			b.stmt(child)
		}
	case *ir.Declare:
		b.declare(s)
	case *ir.For:
		if !b.loop(s) {
			b.whole(s)
		}
	case *ir.If:
		if !b.branch(s) {
			b.whole(s)
		}
	case *ir.Loop:
		if !isOnce(s) {
			b.hinder(s.Span, "the loop has no counter with a fixed limit")
		}
		b.whole(s)
	default:
		b.whole(s)
	}
}

func (b *builder) hinder(at ir.Span, reason string) {
	b.obstacle = cmp.Or(b.obstacle, &remark.Refusal{At: at, Reason: reason})
}

// declare gives each iteration of the enclosing loops its own copy of the variable.
func (b *builder) declare(s *ir.Declare) {
	elem := s.Symbol.Type
	for _, isArray := elem.(ir.Array); isArray; _, isArray = elem.(ir.Array) {
		elem = ir.ElemOf(elem)
	}
	if ir.ScalarOf(elem) == 0 {
		bailOnVariable(s.Span, s.Symbol)
	}
	b.variables[s.Symbol] = &Array{Name: s.Symbol.Name, Elem: ir.ScalarOf(elem), Private: b.loops, from: s.Symbol, declared: true}
	if s.Init != nil {
		b.whole(&ir.Assign{Node: s.Node, Place: ir.Ref(s.Symbol), Value: s.Init})
	}
}

func bailOnVariable(at ir.Span, sym *ir.Symbol) {
	if ir.IsPointer(sym.Type) {
		remark.Bail(at, "the pointer `%s` changes in a way that Heddle cannot follow", sym.Name)
	}
	remark.Bail(at, "`%s` is a structure or union that Heddle cannot take apart", sym.Name)
}

// branch models an if whose condition is affine, as long as each arm's domain stays convex.
func (b *builder) branch(s *ir.If) bool {
	required := b.required
	holds, thenExact := b.implied(s.Cond, true)
	fails, elseExact := b.implied(s.Cond, false)
	// Two arms that test different parameters could seem to run both, or neither.
	if test, ok := s.Cond.(*ir.Binary); ok && (test.Op == ir.Eq || test.Op == ir.Ne) && len(s.Then.Stmts) > 0 && len(s.Else.Stmts) > 0 {
		if v := b.param(test); v != nil {
			holds, fails, thenExact, elseExact = truthOf(v, true), truthOf(v, false), true, true
		}
	}
	if !thenExact && len(s.Then.Stmts) > 0 || !elseExact && len(s.Else.Stmts) > 0 {
		b.required = required
		return false
	}
	arm := func(body *ir.Block, constraints Polyhedron) {
		defer b.restore(b.site)
		b.domain, b.branched = b.domain.And(constraints...), true
		b.stmt(body)
	}
	arm(s.Then, holds)
	arm(s.Else, fails)
	return true
}

// whole makes s one statement of the model.
func (b *builder) whole(s ir.Stmt) {
	b.add(s, func() ir.Stmt { return b.inner(s) })
}

// add adds a statement that uses variables as s does, with the body that restate returns.
func (b *builder) add(s ir.Stmt, restate func() ir.Stmt) {
	if b.Solver.Empty(b.domain) {
		return
	}
	if b.Crowded = len(b.Statements) == MostStatements; b.Crowded {
		remark.Bail(s.Pos(), "it has more than %d statements", MostStatements)
	}
	defer b.restore(b.site)
	b.statement = &Statement{Loops: b.loops, Domain: b.domain, Unknowns: map[*ir.Symbol]ir.Expr{}, counters: map[*Var]innerCounter{}, Span: b.spanOf(s), Origin: b.origin, Requests: b.requests}
	b.locals, b.stored = map[*ir.Symbol]*ir.Symbol{}, nil
	b.statement.Body = restate()
	for _, use := range analysis.ScalarUses(s) {
		for _, r := range References([]*Statement{b.statement}, b.variables[use.Symbol]) {
			r.Read, r.Write, r.Overwrites = use.ReadsEntryValue, use.MayWrite, use.MustWrite
		}
	}
	b.Statements = append(b.Statements, b.statement)
}

// spanOf returns the place of s or, if Heddle made it up, of the innermost loop or the region around it.
func (b *builder) spanOf(s ir.Stmt) ir.Span {
	switch {
	case s.Pos().Line > 0:
		return s.Pos()
	case len(b.loops) > 0:
		return b.loops[len(b.loops)-1].Span
	}
	return b.source.Span()
}

// coarsen makes one statement of the body of each outermost perfect nest in s.
func coarsen(s ir.Stmt) {
	loop, ok := s.(*ir.For)
	if !ok {
		for _, child := range ir.Children(s) {
			coarsen(child)
		}
		return
	}
	if stmts := ir.Flatten(loop.Body); len(stmts) == 1 && ir.IsLoop(stmts[0]) {
		coarsen(stmts[0])
	} else if !ir.JumpsOut[*ir.Break](loop.Body) {
		loop.Body = ir.Seq(once(loop.Body))
	}
}

// once returns a loop that runs body one time, which makes it one statement and gives continue somewhere to go.
func once(body *ir.Block) *ir.Loop {
	return &ir.Loop{Node: body.Node, Init: ir.Seq(), Head: ir.Seq(), Post: ir.Seq(), Body: body, Cond: ir.Truth(false), TestLast: true}
}

func isOnce(s *ir.Loop) bool {
	return s.TestLast && ir.Equal(s.Cond, ir.Truth(false)) && len(s.Init.Stmts)+len(s.Head.Stmts)+len(s.Post.Stmts) == 0
}

// counterValue returns the value of an enclosing loop's counter.
func (b *builder) counterValue(sym *ir.Symbol) (Affine, bool) {
	if i := slices.IndexFunc(b.counters, func(c counter) bool { return c.symbol == sym }); i >= 0 {
		return b.counters[i].value, true
	}
	return Affine{}, false
}

// here returns all that is known of the current point.
func (b *builder) here() Polyhedron { return b.domain.And(b.within...) }
