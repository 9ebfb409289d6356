package poly

import (
	"math"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// typicalSize is the guess at a size that only the running program knows.
const typicalSize = 1000

// stepSuffix ends the name of an iterator that counts the steps of a longer stride.
const stepSuffix = "_step"

// header is the affine description of a counted loop.
type header struct {
	iterator *Var
	// value is the counter's, in terms of iterator.
	value  Affine
	bounds Polyhedron
	step   int64
	// starts and limits are inclusive; the tightest of each applies.
	starts, limits []Affine
}

// loop models s and its body if its bounds are affine.
func (b *builder) loop(s *ir.For) bool {
	required := b.required
	h, ok := b.header(s, Iterator)
	body := s.Body
	if ok {
		h, body = b.shortened(s, h)
	}
	if ir.JumpsOut[*ir.Break](body) {
		b.required = required
		b.hinder(s.Span, "a test on data can end the loop early")
		return false
	}
	if !ok {
		b.hinder(s.Span, "the loop's bounds or step depend on data, or may wrap around")
		return false
	}
	if len(b.loops) == MostDepth {
		remark.Bail(s.Span, "it is more than %d loops deep", MostDepth)
	}
	h, body = b.filtered(s, h, body)
	loop := &Loop{Iterator: h.iterator, Descending: h.step == -1, Bounds: h.bounds, Span: s.Span, source: b.original[s], Sharing: s.Sharing}
	loop.Trips, loop.Constant = h.trips()
	loop.Known = !slices.ContainsFunc(varsOf(h.bounds), func(v *Var) bool { return v != h.iterator && !v.Known })
	h.iterator.Known = loop.Known
	enter := func(loop *Loop, in *interior) {
		defer b.restore(b.site)
		b.loops, b.domain = append(slices.Clip(b.loops), loop), b.domain.And(loop.Bounds...)
		b.counters = b.counting(s.Counter, h.value.Substitute(Values{h.iterator: loop.Iterator.Affine()}))
		if b.interiors = append(slices.Clip(b.interiors), in); in == nil {
			b.interiors = nil
		}
		if ir.JumpsOut[*ir.Continue](body) {
			b.whole(once(body))
		} else {
			b.stmt(body)
		}
	}
	before, in := *b, &interior{loop: loop}
	statements := len(b.Statements)
	if !b.source.SplitsBorders || b.inPiece {
		in = nil
	}
	if enter(loop, in); in != nil && in.pieces() != nil {
		b.Statements, b.flat, b.callState, b.Bordered = b.Statements[:statements], before.flat, before.callState, true
		for _, outer := range b.interiors {
			outer.nested = true
		}
		b.inPiece = true
		for _, piece := range in.pieces() {
			enter(b.pieceOf(loop, piece), nil)
		}
		b.inPiece = false
	}
	if b.counterOutlives(s) {
		b.settleCounter(s, h)
	}
	return true
}

// shortened takes the breaks that start the body of s, while they are only further limits, into its header. It returns the rest of the body.
func (b *builder) shortened(s *ir.For, h header) (header, *ir.Block) {
	stmts := ir.Flatten(s.Body)
	if len(stmts) == 0 || exitOf(stmts[0]) == nil || h.step*h.step != 1 {
		return h, s.Body
	}
	defer b.restore(b.site)
	b.domain, b.counters = b.domain.And(h.bounds...), b.counting(s.Counter, h.value)
	for ; len(stmts) > 0 && exitOf(stmts[0]) != nil; stmts = stmts[1:] {
		limits, exact := b.assume(exitOf(stmts[0]), false)
		if !exact || slices.ContainsFunc(limits, func(c Constraint) bool { return c.Exactly || c.Coef(h.iterator) != -h.step }) {
			break
		}
		for _, c := range limits {
			h.bounds, h.limits = h.bounds.And(c), append(h.limits, c.Without(h.iterator).Times(h.step))
		}
	}
	h.guessIterator()
	return h, &ir.Block{Node: s.Body.Node, Stmts: stmts}
}

// exitOf returns c if s is `if (c) break;`, and otherwise nil.
func exitOf(s ir.Stmt) ir.Expr {
	exit, ok := s.(*ir.If)
	if !ok || len(exit.Else.Stmts) > 0 || len(exit.Then.Stmts) != 1 || !ir.JumpsOut[*ir.Break](exit.Then) || len(ir.Children(exit.Then.Stmts[0])) > 0 {
		return nil
	}
	return exit.Cond
}

// pieceOf returns a loop of its own for the iterations of loop that satisfy piece.
func (b *builder) pieceOf(loop *Loop, piece Polyhedron) *Loop {
	part := *loop
	part.Bounds, part.isPiece = b.Solver.Gist(loop.Bounds.And(piece...), nil), true
	if !piece.typicallyHolds() {
		part.Trips, part.Constant = 1, true
	}
	return b.twinOf(&part, Values{})
}

// counting returns the enclosing loops' counters with one more.
func (b *builder) counting(sym *ir.Symbol, value Affine) []counter {
	return append(slices.Clip(b.counters), counter{sym, value})
}

func (b *builder) counterOutlives(s *ir.For) bool {
	return !s.Scoped && b.source.Facts.LiveAfter(b.source.Function, b.original[s], s.Counter)
}

// settleCounter adds the statement that gives the counter its value after the loop.
func (b *builder) settleCounter(s *ir.For, h header) {
	first, last := tightest(h.starts, h.step > 0), tightest(h.limits, h.step < 0)
	distance, stride := ir.Bin(ir.Sub, last, first), ir.Int(max(h.step, -h.step))
	if h.step < 0 {
		distance = ir.Bin(ir.Sub, first, last)
	}
	trips := ir.Bin(ir.Max, ir.Bin(ir.Add, ir.Bin(ir.FloorDiv, distance, stride), ir.Int(1)), ir.Int(0))
	exit := ir.Bin(ir.Add, first, ir.Bin(ir.Mul, ir.Int(h.step), trips))
	assign := &ir.Assign{Node: s.Node, Place: ir.Ref(s.Counter), Value: ir.Cast(s.Counter.Type, exit)}
	b.add(assign, func() ir.Stmt {
		return &ir.Assign{Node: s.Node, Place: b.place(assign.Place, true), Value: assign.Value}
	})
}

// tightest returns the greatest or the least of the bounds.
func tightest(bounds []Affine, greatest bool) ir.Expr {
	exprs := make([]ir.Expr, len(bounds))
	for i, bound := range bounds {
		exprs[i] = bound.Expr()
	}
	if greatest {
		return ir.Fold(ir.Max, exprs...)
	}
	return ir.Fold(ir.Min, exprs...)
}

// header describes s with a new variable of the given kind, and requires that its counter does not wrap.
func (b *builder) header(s *ir.For, kind Kind) (h header, ok bool) {
	required := b.required
	defer func() {
		if !ok {
			b.required = required
		}
	}()
	const largestStep = 1 << 24
	if h.step, ok = s.Stride(); !ok || h.step == 0 || max(h.step, -h.step) > largestStep {
		return h, false
	}
	up, unit := h.step > 0, h.step == 1 || h.step == -1
	direction := int64(1)
	if !up {
		direction = -1
	}
	if approaches := up == (s.Test == ir.Lt || s.Test == ir.Le); s.Test == ir.Eq || s.Test == ir.Ne && !unit || s.Test != ir.Ne && !approaches {
		return h, false
	}
	h.starts, h.limits = b.bounds(s.Start, up, unit), b.bounds(s.Limit, !up, s.Test != ir.Ne)
	// A start that takes turns, as 1 + i % 2 does, is the first value of the right residue from a fixed place on.
	var anchor Affine
	staggered := false
	if h.starts != nil {
		anchor = h.starts[0]
	} else if r, ok := b.residueIn(s.Start); ok && r.modulus == h.step*direction && !b.counterOutlives(s) {
		anchor, staggered, h.starts = r.congruent(), true, []Affine{r.least()}
		if !up {
			h.starts[0] = r.greatest()
		}
	}
	if h.starts == nil || h.limits == nil {
		return h, false
	}
	h.iterator = b.Solver.NewVar(s.Counter.Name, kind)
	h.value = h.iterator.Affine()
	if !unit {
		h.iterator.Symbol.Name += stepSuffix
		h.value = anchor.Add(h.iterator.Affine().Times(h.step))
	}
	for _, start := range h.starts {
		h.bounds = h.bounds.And(Constraint{Affine: h.value.Sub(start).Times(direction)})
		if s.Test == ir.Ne && !b.require(NoWrap, b.here(), Constraint{Affine: h.limits[0].Sub(start).Times(direction)}, false) {
			return h, false
		}
	}
	if !unit && !staggered {
		h.bounds = Polyhedron{{Affine: h.iterator.Affine()}}
	}
	for i := range h.limits {
		if s.Test != ir.Le && s.Test != ir.Ge {
			h.limits[i] = h.limits[i].Plus(-direction)
		}
		h.bounds = h.bounds.And(Constraint{Affine: h.limits[i].Sub(h.value).Times(direction)})
	}
	h.guessIterator()
	return h, b.requireNoWrap(s, h)
}

// guessIterator takes the middle iteration for the typical one.
func (h header) guessIterator() {
	trips, _ := h.trips()
	middle := h.starts[0].Typical() + float64(h.step)*math.Floor(trips/2)
	h.iterator.Typical = math.Ceil((middle - h.value.Without(h.iterator).Typical()) / float64(h.value.Coef(h.iterator)))
}

// requireNoWrap requires that every value of the counter, the one that ends the loop
// included, means the same in its own type and in the one that the test compares in.
func (b *builder) requireNoWrap(s *ir.For, h header) bool {
	own, compared := ir.ScalarOf(s.Counter.Type), ir.ScalarOf(s.Limit.Type())
	inside, next := b.here().And(h.bounds...), h.value.Plus(h.step)
	if b.mayWrap(own) && !b.requireFit(inside, next, own, false) {
		return false
	}
	if holdsAll(compared, own) {
		return true
	}
	return b.requireFit(inside, next, compared, false) &&
		!slices.ContainsFunc(h.starts, func(start Affine) bool { return !b.requireFit(b.here(), start, compared, false) })
}

// bounds returns affine expressions whose greatest, or least, is e. Unless several, there is one. It returns nil if there are none.
func (b *builder) bounds(e ir.Expr, greatest, several bool) []Affine {
	if x, y, isGreater, ok := extremum(e); ok && several && isGreater == greatest && !b.isInvariant(e) {
		if xs, ys := b.bounds(x, greatest, true), b.bounds(y, greatest, true); xs != nil && ys != nil {
			return append(xs, ys...)
		}
	}
	if a, ok := b.affine(e); ok {
		return []Affine{a}
	}
	return nil
}

// extremum recognizes the greater or the lesser of two integers.
func extremum(e ir.Expr) (x, y ir.Expr, greater, ok bool) {
	switch e := e.(type) {
	case *ir.Binary:
		return e.X, e.Y, e.Op == ir.Max, e.Op == ir.Max || e.Op == ir.Min
	case *ir.Select:
		test, isTest := e.Cond.(*ir.Binary)
		if !isTest || test.Op < ir.Lt || test.Op > ir.Ge {
			break
		}
		picksGreater := test.Op == ir.Gt || test.Op == ir.Ge
		if ir.Equal(test.X, e.Then) && ir.Equal(test.Y, e.Else) {
			return test.X, test.Y, picksGreater, true
		}
		if ir.Equal(test.X, e.Else) && ir.Equal(test.Y, e.Then) {
			return test.X, test.Y, !picksGreater, true
		}
	}
	return nil, nil, false, false
}

// trips guesses the number of iterations, and says whether the source fixes it.
func (h header) trips() (trips float64, constant bool) {
	trips = math.Inf(1)
	for _, start := range h.starts {
		for _, limit := range h.limits {
			distance := limit.Sub(start)
			guess := math.Floor(distance.Typical()/float64(h.step)) + 1
			if guess < 2 && distance.Has(func(v *Var) bool { return !v.Known }) {
				guess = typicalSize / 2
			}
			trips, constant = min(trips, max(guess, 0)), distance.IsConstant()
		}
	}
	return trips, constant && len(h.starts)+len(h.limits) == 2
}
