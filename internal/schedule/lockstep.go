package schedule

import (
	"math"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/poly"
)

// mix divides the work of one iteration by what it would become in lockstep.
type mix struct {
	// arithmetic runs in vectors. Both arms of a condition then do, which idle counts again.
	arithmetic, idle float64
	// scalar work stays as it is, at some cost for each of its crossings to and from the vectors.
	scalar, crossings float64
	// waiting is what the iterations of an inner loop spend waiting for one another.
	waiting float64
	// saved is the part of scalar that the runtime's own vectors do away with.
	saved float64
}

func (m mix) plus(other mix, times float64) mix {
	return mix{m.arithmetic + times*other.arithmetic, m.idle + times*other.idle, m.scalar + times*other.scalar, m.crossings + times*other.crossings, m.waiting + times*other.waiting, m.saved + times*other.saved}
}

// runsInLockstep reports whether the move's loop may, and should, run so.
func (p *planner) runsInLockstep(m move) bool {
	s := m.heaviest()
	if !m.isInnermost() || m.row.Descending || m.narrow || !slices.Contains(m.substantial(s), m.row.loops[s]) || m.inLanes() && m.gathers() == 0 && p.favoured != Locksteps || !m.postsOnce() {
		return false
	}
	return m.carriesOnlyUpdates(m.row) && p.lockstepShare(m.group, func(s *poly.Statement) *poly.Loop { return m.row.loops[s] }) < 1
}

// carriesOnlyUpdates reports whether all that orders row is updates of places which nothing else uses. Those can stay in order in a phase of their own.
func (g group) carriesOnlyUpdates(row Row) bool {
	return !slices.ContainsFunc(g.deps, func(d poly.Dependence) bool {
		update, loop := d.From.Statement, row.loops[d.From.Statement]
		return !slices.Contains(g.posted, d.From.Array) && g.crosses(row, d) &&
			(update != d.To.Statement || len(g.open(update)) > 1 || !isPlainUpdate(update.Body) || worksOn(update, d.From.Access) || strideOf(update, d.From.Access, loop) != still)
	})
}

// runsInBatches reports whether n runs loop in lockstep.
func runsInBatches(n Node, loop *poly.Loop) bool {
	return slices.ContainsFunc(All[*Loop](n), func(l *Loop) bool { return l.Lockstep && l.Row.loops[Statements(l)[0]] == loop })
}

// CallsOneByOne reports whether the heaviest statement of a plan makes calls that could run in vectors, and do not.
func CallsOneByOne(plan Node) bool {
	if len(Statements(plan)) == 0 {
		return false
	}
	s := heaviestOf(Statements(plan))
	return hasExpr(s.Body, HasLanes) && !slices.ContainsFunc(All[*Loop](plan), func(l *Loop) bool { return l.Lockstep && slices.Contains(Statements(l), s) })
}

// worksOn reports whether s does anything costly with what a accesses.
func worksOn(s *poly.Statement, a *poly.Access) bool {
	return hasExpr(s.Body, func(e ir.Expr) bool { return (IsCall(e) || isDivision(e)) && ir.Mentions(e, a.Slot) })
}

// isPlainUpdate reports whether s is an assignment, or one or two under a test, with nothing costly in them.
func isPlainUpdate(s ir.Stmt) bool {
	const cheap = 8
	_, assigns := s.(*ir.Assign)
	return assigns || operationsIn(s) <= cheap
}

// lockstepShare returns the part of their time that the statements take if batches of loop's iterations
// run in lockstep, with the calls and the scattered accesses apart from the arithmetic. It is at most 1.
func (p *planner) lockstepShare(g group, loopOf func(*poly.Statement) *poly.Loop) float64 {
	const crossingCost, setUpCost, worthwhile = 3, 4, 0.8
	var total mix
	for _, s := range g.stmts {
		if s.CalledWork > 0 || ir.Find(s.Body, ir.Is[*ir.Switch]) != nil || p.favoured != Locksteps && streams(s) {
			return 1
		}
		total = total.plus(g.mixOf(s, loopOf(s), s.Body), tripsOf(g.open(s)[len(g.substantial(s)):]))
	}
	lanes := float64(p.machine.VectorBytes) / float64(ir.Float64.Size()) / 2
	share := ((total.arithmetic+total.idle)/lanes + total.scalar - total.saved + crossingCost*total.crossings + setUpCost) / (total.arithmetic + total.scalar + total.waiting)
	if p.favoured == Locksteps {
		return min(share, 1/lanes/2)
	}
	return pick(share < worthwhile, share, 1)
}

// streams reports whether s hides a loop that stores element after element and carries no sum, which is better in vectors of its own.
func streams(s *poly.Statement) bool {
	return ir.Find(s.Body, func(inner ir.Stmt) bool {
		loop, counted := inner.(*ir.For)
		return counted && !IsUnrolled(loop) && ir.Find(loop.Body, ir.IsLoop) == nil && !carriesReals(s, loop) && slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
			return a.Write && a.Array.Base != nil && a.Subscripts[len(a.Subscripts)-1].Has(func(v *poly.Var) bool {
				return poly.IsUnknown(v) && ir.Equal(s.Unknowns[v.Symbol], ir.Cast(ir.Int64, ir.Ref(loop.Counter)))
			})
		})
	}) != nil
}

// carriesReals reports whether a loop inside s updates a real variable from outside it.
func carriesReals(s *poly.Statement, loop *ir.For) bool {
	return ir.Find(loop.Body, func(inner ir.Stmt) bool {
		assign, ok := inner.(*ir.Assign)
		if !ok || !ir.ScalarOf(assign.Place.Type()).IsReal() {
			return false
		}
		if a := s.AccessAt(assign.Place); a != nil {
			return a.Array.Base == nil
		}
		return slices.Contains(ir.FreeVariables(loop), ir.Defined(assign))
	}) != nil
}

func (g group) mixOf(s *poly.Statement, loop *poly.Loop, part ir.Stmt) (m mix) {
	var counted []*poly.Access
	for _, slot := range ir.Slots(part) {
		all, scalar := operationsOf(*slot), 0.0
		ir.Visit(*slot, func(e ir.Expr) {
			switch a := s.AccessAt(e); {
			case HasLanes(e):
				m.crossings, m.saved = m.crossings+1, m.saved+callCost*2/3
				if ir.IsComplex(e) {
					m.saved += callCost
					all, scalar = all+callCost, scalar+callCost
				}
				scalar += callCost
			case IsCall(e):
				scalar, m.crossings = scalar+callCost, m.crossings+1
			case ir.MixesParts(e):
				scalar, m.crossings = scalar+divisionCost, m.crossings+1
			case isDivision(e) && ir.ScalarOf(e.Type()).IsInteger():
				// It keeps its whole phase out of vectors.
				m.crossings += divisionCost
			case a != nil && slices.Contains(g.posted, a.Array):
				scalar++
			case a != nil && (!a.Array.IsTemporary() || slices.Contains(g.relayed, a.Array)) && g.strideOf(s, a, loop) > unit:
				if !slices.Contains(counted, a) {
					m.scalar, m.crossings, counted = m.scalar+1, m.crossings+1, append(counted, a)
				}
			}
		})
		if ir.Any(*slot, func(e ir.Expr) bool { _, chooses := e.(*ir.Select); return !chooses && HidesScalarWork(e) }) {
			scalar = all
		}
		m.arithmetic, m.scalar = m.arithmetic+all-scalar, m.scalar+scalar
	}
	var inside mix
	for _, child := range ir.Children(part) {
		inside = inside.plus(g.mixOf(s, loop, child), 1)
	}
	if _, branches := part.(*ir.If); branches {
		// Either arm runs about half the time.
		inside = mix{idle: inside.arithmetic / 2}.plus(inside, 0.5).plus(mix{idle: inside.idle}, 0.5)
	}
	if m = m.plus(inside, 1); !ir.Repeats(part) {
		return m
	}
	if !IsUnrolled(part) {
		const maskCost = 8
		m = m.plus(mix{idle: maskCost + m.arithmetic/2, waiting: pick(writesReals(part), max(latencyCost, m.arithmetic), 0)}, 1)
	}
	return mix{}.plus(m, analysis.Repeats(part, hiddenTrips))
}

// IsUnrolled reports whether s is a loop so short and plain that compilers write out its iterations.
func IsUnrolled(s ir.Stmt) bool {
	loop, counted := s.(*ir.For)
	return counted && (loop.Hint == ir.Unrolled || analysis.Repeats(s, math.Inf(1)) <= longestUnrolled && !ir.JumpsOut[*ir.Break](loop.Body))
}

// HasLanes reports whether e is a call whose results the runtime can work out in vectors.
func HasLanes(e ir.Expr) bool {
	call, ok := e.(*ir.Apply)
	if !ok || ir.ScalarOf(call.Result).Part() != ir.Float64 || !slices.Contains([]ir.Intrinsic{"cexp", "exp", "log", "sin", "cos", "pow"}, call.Func) || !ir.Any(e, ir.IsPlace) {
		return false
	}
	if call.Func != "pow" {
		return true
	}
	// Compilers put other operations in the place of these, which may round differently.
	if exponent, literal := call.Args[1].(*ir.Const); literal && slices.Contains([]float64{-1, -0.5, 0, 0.5, 1, 2}, exponent.Float) || !literal && !ir.Any(call.Args[1], ir.IsPlace) {
		return false
	}
	base, ok := call.Args[0].(*ir.Const)
	if !ok {
		return true
	}
	fraction, _ := math.Frexp(base.Float)
	return fraction != 0.5 && base.Float != 10
}

// HidesScalarWork reports whether e makes a call only under a condition.
func HidesScalarWork(e ir.Expr) bool {
	return ir.IsLazy(e) && slices.ContainsFunc(ir.Operands(e)[1:], func(arm ir.Expr) bool { return ir.Any(arm, IsCall) })
}

func writesReals(s ir.Stmt) bool {
	return ir.Find(s, func(s ir.Stmt) bool { return ir.Defined(s) != nil && ir.ScalarOf(ir.Defined(s).Type).IsReal() }) != nil
}
