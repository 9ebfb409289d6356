package region

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/isl"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// Judge says whether the iterations of a loop may run in any order as they are written, with no guards.
// Its unit must still have the source's induction variables.
type Judge struct {
	Unit   *ir.Unit
	Facts  *analysis.Facts
	Solver *isl.Library
	// Reassociates is set if floating-point sums may be reordered.
	Reassociates bool
	// MayOverlap reports whether the language lets two places, or what two pointers lead to, share storage.
	MayOverlap func(a, b ir.Expr) bool
}

// Independence is what makes a loop's iterations independent.
type Independence struct {
	Loop *ir.For
	// Private are the variables of which each iteration needs a copy, other than Loop's counter.
	// The Kept ones need that too, but their copies start as they are, and the last iteration's goes back.
	Private, Kept []*ir.Symbol
	Totals        []Total
	// Conditions, in the source's terms, must hold too.
	Conditions []ir.Expr
	// Work estimates the operations, in the source's terms.
	Work ir.Expr
	// Trips is the number of iterations, or 0 if only the running program knows it.
	Trips float64
	// Uneven is set if the bounds of an inner loop follow the counter.
	Uneven bool
	// CounterLives is set if the counter's last value may be read.
	CounterLives bool
}

// Total is a scalar into which all iterations fold values.
type Total struct {
	Symbol *ir.Symbol
	Op     ir.Op
}

// hearing is the judging of one loop.
type hearing struct {
	*Judge
	*Independence
	source poly.Source
	model  *poly.Model
	own    *poly.Loop
}

// Screen bails out on the first thing in a statement of fn that no model can hold.
func (j *Judge) Screen(fn *ir.Function, s ir.Stmt) {
	if fn.Frozen != "" {
		remark.Bail(s.Pos(), "all of `%s` is left alone, because %s", fn.Symbol.Name, fn.Frozen)
	}
	if refusal := (&finder{facts: j.Facts, function: fn}).unmodelled(s, false); refusal != nil {
		panic(refusal)
	}
}

// Independence bails out unless the loop has it.
func (j *Judge) Independence(fn *ir.Function, loop *ir.For) *Independence {
	j.Screen(fn, loop)
	if ir.JumpsOut[*ir.Break](loop.Body) {
		remark.Bail(loop.Span, "a test can end the loop early")
	}
	if rare, ok := ir.Find(loop, ir.IsRare).(*ir.Opaque); ok {
		remark.Bail(rare.Span, "it contains %s", rare.What)
	}
	h := &hearing{
		Judge: j, Independence: &Independence{Loop: loop, CounterLives: j.Facts.LiveAfter(fn, loop, loop.Counter)},
		source: poly.Source{Unit: j.Unit, Function: fn, Facts: j.Facts, Stmts: []ir.Stmt{loop}, KeepsLoads: true},
	}
	unsure := h.judgeScalars()
	solvers := &solvers{library: j.Solver, budget: solverBudget}
	defer solvers.close()
	h.build(solvers)
	h.checkOverlaps()
	h.measure()
	arrays := poly.ArraysOf(h.model.Statements)
	guessesRows := slices.ContainsFunc(arrays, func(a *poly.Array) bool { return a.GuessesRows() && a.Base.Written })
	h.judgeMemory()
	for _, sym := range unsure {
		at := slices.IndexFunc(arrays, func(a *poly.Array) bool { return a.Variable == sym })
		if at < 0 || !h.give(arrays[at]) {
			remark.Bail(loop.Span, "only some iterations set `%s`, whose last value may be used afterwards", nameOf(sym))
		}
	}
	for _, guard := range h.model.Guards {
		// The language itself forbids overflow, and subscripts that leave a declared row.
		if guard.Concern == poly.WrittenFirst || guard.Concern == poly.InRows && guessesRows {
			h.Conditions = append(h.Conditions, h.model.InSource(guard.Holds))
		}
	}
	return h.Independence
}

func nameOf(sym *ir.Symbol) string {
	if sym.Origin != nil {
		return sym.Origin.Name
	}
	return sym.Name
}

// judgeScalars looks at the source's own statements, since the model has rewritten its scalars away.
// It returns those for which the model must say which iteration sets them last.
func (h *hearing) judgeScalars() (unsure []*ir.Symbol) {
	loop, declared := h.Loop, map[*ir.Symbol]bool{}
	ir.Walk(loop.Body, func(s ir.Stmt) bool {
		declared[ir.Declared(s)] = true
		return true
	})
	for _, use := range append(analysis.ScalarUses(loop.Body), analysis.Use{Symbol: loop.Counter, MayWrite: true}) {
		switch sym := use.Symbol; {
		case !use.MayWrite || declared[sym]:
		case ir.Mentions(loop.Start, sym):
			remark.Bail(loop.Span, "it changes `%s`, which is in its own bounds", nameOf(sym))
		case sym == loop.Counter:
		case use.ReadsEntryValue:
			if !h.fold(sym, ir.Ref(sym)) {
				remark.Bail(loop.Span, "each iteration may read the `%s` that an earlier one wrote", nameOf(sym))
			}
		case sym.Origin == nil:
		case !h.Facts.LiveAfter(h.source.Function, loop, sym):
			h.Private = append(h.Private, sym)
		case use.MustWrite:
			h.Kept = append(h.Kept, sym)
		default:
			unsure = append(unsure, sym)
		}
	}
	return unsure
}

// fold reports whether a variable, whose value is at place, is a total.
func (h *hearing) fold(sym *ir.Symbol, place ir.Expr) bool {
	t := ir.ScalarOf(place.Type())
	if t == 0 || sym.Origin == nil || sym.Origin.Logical {
		return false
	}
	op, ok := schedule.OperatorOn(place, h.Loop.Body)
	if ok && t.IsFloat() && op != ir.Min && op != ir.Max && !h.Reassociates {
		remark.Bail(h.Loop.Span, "the order of the floating-point operations on `%s` decides its value, and the flags do not allow another", nameOf(sym))
	}
	if ok {
		h.Totals = append(h.Totals, Total{sym, op})
	}
	return ok
}

func (h *hearing) build(solvers *solvers) {
	var obstacle *remark.Refusal
	attempt := func() {
		h.model = &poly.Model{Solver: solvers.fresh()}
		_, obstacle = h.model.Build(h.source)
	}
	if refusal := remark.Catch(attempt); h.model.Crowded {
		h.source.Coarse = true
		attempt()
	} else if refusal != nil {
		panic(refusal)
	}
	switch h.own = h.model.LoopFor(h.Loop); {
	case h.own == nil && obstacle != nil:
		panic(obstacle)
	case h.own == nil:
		remark.Bail(h.Loop.Span, "it does nothing that lasts")
	case len(h.model.Prelude)+len(h.model.Postlude) > 0:
		remark.Bail(h.Loop.Span, "it swaps its arrays")
	}
}

func (h *hearing) checkOverlaps() {
	// No assignment of an element changes an address.
	spans := slices.DeleteFunc((&Region{Model: h.model}).spans(), func(s *span) bool { return s.watched != nil && ir.IsPointer(s.watched.Place.Type()) })
	place := func(s *span) ir.Expr {
		if s.watched != nil {
			return s.watched.Place
		}
		return s.pointer
	}
	for i, a := range spans {
		for _, b := range spans[:i] {
			if (a.written || b.written) && (a.watched == nil || b.base == nil || !a.watched.Beside(b.base)) && h.MayOverlap(place(a), place(b)) {
				remark.Bail(h.Loop.Span, "`%s` and `%s` may share their storage", b.name, a.name)
			}
		}
	}
}

func (h *hearing) measure() {
	h.Work = h.model.InSource(schedule.Work(h.model.Statements))
	if h.own.Known {
		h.Trips = h.own.Trips
	}
	for _, s := range h.model.Statements {
		for _, inner := range s.Loops[min(1, len(s.Loops)):] {
			var slope int64
			for _, bound := range inner.Bounds {
				slope += bound.Coef(h.own.Iterator)
			}
			h.Uneven = h.Uneven || slope != 0
		}
	}
}

func (h *hearing) judgeMemory() {
	carried := h.model.CarriedInMemory(h.own)
	for len(carried) > 0 {
		// A value that flows makes the better reason.
		d := carried[max(0, slices.IndexFunc(carried, func(d poly.Dependence) bool { return d.From.Write && d.To.Read }))]
		array, refusal := d.From.Array, blockedBy(d, h.Loop)
		carried = slices.DeleteFunc(carried, func(other poly.Dependence) bool { return other.From.Array == array })
		sym := array.Whole()
		if sym == nil || sym.Origin == nil {
			panic(refusal)
		}
		isTotal := sym.Origin.Rank() == 0 && ir.IsPointer(sym.Type) && h.fold(sym, ir.At(ir.Ref(sym), ir.Int(0)))
		if !isTotal && !h.give(array) {
			panic(refusal)
		}
	}
}

func (h *hearing) give(array *poly.Array) bool {
	kept, ok := h.model.GiveToThreads(array, h.own, h.source)
	if kept {
		h.Kept = append(h.Kept, array.Whole())
	} else {
		h.Private = append(h.Private, array.Whole())
	}
	return ok
}
