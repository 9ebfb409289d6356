package schedule

import (
	"math"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Rough costs, in operations of about half a cycle.
const (
	divisionCost = 8
	callCost     = 40
	// hiddenTrips is the guess at how often a loop inside a statement runs.
	hiddenTrips = 16
	// latencyCost is what an iteration waits for the floating-point result of the one before.
	latencyCost = 8
	// missCost is an access to a new cache line, and revisitCost one to a line that a nearby iteration also uses.
	missCost    = 8
	revisitCost = 1.5
	startupCost = 20
)

// longestUnrolled is the most iterations of a loop that is better written out than run in vectors.
const longestUnrolled = 7

// Operations estimates the work in one instance of s.
func Operations(s *poly.Statement) float64 {
	operations := operationsIn(s.Body) + s.CalledWork
	for _, a := range s.Accesses {
		if !a.Array.IsTemporary() {
			operations++
		}
	}
	for _, value := range s.Unknowns {
		operations += operationsOf(value)
	}
	return max(operations, 1)
}

func operationsIn(s ir.Stmt) float64 {
	var operations float64
	for _, slot := range ir.Slots(s) {
		operations += operationsOf(*slot)
	}
	for _, child := range ir.Children(s) {
		operations += operationsIn(child)
	}
	if ir.Repeats(s) {
		operations *= analysis.Repeats(s, hiddenTrips)
	}
	return operations
}

func operationsOf(e ir.Expr) float64 {
	var operations float64
	ir.Visit(e, func(e ir.Expr) {
		switch {
		case IsCall(e):
			operations += callCost
		case isDivision(e), ir.MixesParts(e):
			operations += divisionCost
		case len(ir.Operands(e)) > 0:
			operations++
		}
	})
	return operations
}

// IsCall reports whether e calls the math library. Square roots, squares and reciprocals do not, and nor does a constant such as atan(1).
func IsCall(e ir.Expr) bool {
	apply, ok := e.(*ir.Apply)
	ok = ok && ir.Any(e, ir.IsPlace)
	if ok && apply.Func == "pow" {
		return !isPower(e, 2) && !isPower(e, -1)
	}
	return ok && !apply.Func.IsInstruction() && apply.Func != ir.Sqrt
}

func isDivision(e ir.Expr) bool {
	op, ok := e.(*ir.Binary)
	return (ok && (op.Op == ir.Div || op.Op == ir.Rem) || ir.IsRoot(e) || isPower(e, -1)) && ir.Any(e, ir.IsPlace)
}

func isPower(e ir.Expr, exponent int64) bool {
	power, ok := e.(*ir.Apply)
	return ok && power.Func == "pow" && ir.Equal(power.Args[1], ir.Number(ir.ScalarOf(power.Result), exponent))
}

func hasExpr(s ir.Stmt, test func(ir.Expr) bool) bool {
	found := false
	ir.VisitExprs(s, func(e ir.Expr) { found = found || test(e) })
	return found
}

// HidesLoop reports whether s has a loop inside that the model does not schedule.
func HidesLoop(s *poly.Statement) bool { return s.CalledWork > 0 || ir.Find(s.Body, ir.Repeats) != nil }

// Vectorizable reports whether a compiler can run instances of s in lanes, dependences aside.
func Vectorizable(s *poly.Statement) bool {
	return !HidesLoop(s) && !hasExpr(s.Body, IsCall) && !hasExpr(s.Body, ir.MixesParts)
}

// ComputesWithFloats reports whether s has any value that is not an integer.
func ComputesWithFloats(s *poly.Statement) bool {
	return hasExpr(s.Body, func(e ir.Expr) bool { return ir.ScalarOf(e.Type()).IsFloat() })
}

// HasComplex reports whether s computes with complex numbers.
func HasComplex(s *poly.Statement) bool { return hasExpr(s.Body, ir.IsComplex) }

func writesFloats(s *poly.Statement) bool {
	return slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return a.Write && a.Array.Elem.IsFloat() })
}

func tripsOf(loops []*poly.Loop) float64 {
	trips := 1.0
	for _, loop := range loops {
		trips *= loop.Trips
	}
	return trips
}

// TypicalWork guesses the operations in all instances of the statements.
func TypicalWork(stmts []*poly.Statement) float64 {
	var work float64
	for _, s := range stmts {
		work += Operations(s) * tripsOf(s.Loops)
	}
	return work
}

// PossibleWork is like [TypicalWork], but allows for the loops that statements hide being as long as any others.
func PossibleWork(stmts []*poly.Statement) float64 {
	const longer = 64
	var work float64
	for _, s := range stmts {
		work += TypicalWork([]*poly.Statement{s}) * pick[float64](ir.Find(s.Body, isOpenEnded) != nil, longer, 1)
	}
	return work
}

// isOpenEnded reports whether s is a counted loop whose length the source does not fix.
func isOpenEnded(s ir.Stmt) bool {
	loop, ok := s.(*ir.For)
	if !ok {
		return false
	}
	_, fixed := ir.IntValue(loop.Limit)
	return !fixed
}

func (g group) weight(s *poly.Statement) float64 { return Operations(s) * tripsOf(g.open(s)) }

// heaviest returns the statement whose needs decide the group's schedule.
func (g group) heaviest() *poly.Statement {
	heaviest := g.stmts[0]
	for _, s := range g.stmts {
		if g.weight(s) > g.weight(heaviest) {
			heaviest = s
		}
	}
	return heaviest
}

// substantial returns the open loops of s but for the short inner ones, which are unrolled.
func (g group) substantial(s *poly.Statement) []*poly.Loop {
	const mostIterations = 128
	open := g.open(s)
	for n := len(open); ; n-- {
		if n == 0 || !open[n-1].Constant || open[n-1].Trips > longestUnrolled || tripsOf(open[n-1:]) > mostIterations {
			return open[:n]
		}
	}
}

// stride is how an access moves through memory along a loop.
type stride uint8

const (
	still stride = iota
	unit
	// short strides stay within a cache line or two.
	short
	long
	irregular
)

// strideOf is like the function, but knows that a temporary is laid out along the loop that is cut into strips.
func (g group) strideOf(s *poly.Statement, a *poly.Access, loop *poly.Loop) stride {
	inStrips := func(loop *poly.Loop) bool { return g.stripped(s, loop) && slices.Contains(g.open(s), loop) }
	switch own := strideOf(s, a, loop); {
	case own == still || own == irregular || slices.Contains(g.relayed, a.Array):
		return own
	case g.packable(poly.Reference{Statement: s, Access: a}, loop) || slices.Contains(g.state[s].packed, a):
		return unit
	case slices.Contains(a.Array.Private, loop) && (inStrips(loop) || g.glued(a.Array, s)):
		return unit
	case slices.ContainsFunc(a.Array.Private, inStrips):
		return long
	default:
		return own
	}
}

// packable reports whether a strip of loop may work on a copy of r's elements. If their array is written, it needs copies of all that is used there.
func (g group) packable(r poly.Reference, loop *poly.Loop) bool {
	if !g.isRevisited(r, loop) {
		return false
	}
	references := poly.References(g.stmts, r.Array)
	return !slices.ContainsFunc(references, poly.Reference.IsWrite) || !slices.Contains(g.posted, r.Array) &&
		!slices.ContainsFunc(references, func(a poly.Reference) bool {
			return !g.isRevisited(a, loop) || slices.ContainsFunc(references, func(b poly.Reference) bool {
				return !areComponents(a, b, loop) && (a.Statement != b.Statement || !a.SameElement(b.Access))
			})
		})
}

// areComponents reports whether a subscript that loop leaves alone keeps two references apart.
func areComponents(a, b poly.Reference, loop *poly.Loop) bool {
	for d, subscript := range a.Subscripts {
		if gap := subscript.Sub(b.Subscripts[d]); gap.IsConstant() && gap.Const != 0 && subscript.Coef(loop.Iterator) == 0 {
			return true
		}
	}
	return false
}

// isRevisited reports whether r is scattered along loop, and is used again in each iteration of the loops inside that.
func (g group) isRevisited(r poly.Reference, loop *poly.Loop) bool {
	loops := g.substantial(r.Statement)
	at := slices.Index(loops, loop)
	return at >= 0 && at < len(loops)-1 && !g.stripped(r.Statement, loop) && r.Array.Base != nil && !r.Array.Pinned && r.IsAffine() && r.Exists() &&
		strideOf(r.Statement, r.Access, loop) > unit &&
		!slices.ContainsFunc(g.open(r.Statement), func(other *poly.Loop) bool { return other != loop && r.Uses(other.Iterator) })
}

func strideOf(s *poly.Statement, a *poly.Access, loop *poly.Loop) stride {
	const longestShort = 128
	switch {
	case s.Wanders(a, loop.Iterator):
		return irregular
	case !a.Uses(loop.Iterator):
		return still
	}
	differences := make([]int64, len(a.Subscripts))
	for d, subscript := range a.Subscripts {
		differences[d] = subscript.Coef(loop.Iterator)
	}
	switch bytes, known := a.Array.Distance(differences); {
	case !known || max(bytes, -bytes) > longestShort:
		return long
	case max(bytes, -bytes) == a.Array.Elem.Size():
		return unit
	}
	return short
}

// Contiguous reports whether a, an access of s, moves to a neighbouring element with each iteration of loop.
func Contiguous(s *poly.Statement, a *poly.Access, loop *poly.Loop) bool {
	return strideOf(s, a, loop) == unit
}

// innermost is a choice of the loop that a group's heaviest statement runs in last.
type innermost struct {
	loop *poly.Loop
	// independent is set if no iteration then waits for another, and narrow if it crosses
	// rows, so that only a few iterations should run before the next loop advances.
	independent, narrow bool
	// batched is set instead of narrow if the iterations make library calls, which pay only for a whole batch.
	batched bool
	// inLockstep is set if that is how the cost was reached.
	inLockstep bool
	cost       float64
}

// chooseInnermost returns the cheapest innermost loop. Its loop is nil if there is no substantial one.
func (p *planner) chooseInnermost(g group) innermost {
	heaviest := g.heaviest()
	loops := g.substantial(heaviest)
	if len(loops) == 0 {
		return innermost{}
	}
	last := loops[len(loops)-1]
	body := g.only(func(s *poly.Statement) bool { return s.In(last) && len(g.open(s)) >= len(loops) })
	candidates := loops[min(slices.IndexFunc(loops, func(loop *poly.Loop) bool { return loop.Tiles })+1, len(loops)-1):]
	if g.asWritten || slices.ContainsFunc(body.stmts, HidesLoop) {
		candidates = loops[len(loops)-1:]
	}
	best := innermost{loop: last, cost: math.Inf(1)}
	for _, loop := range slices.Backward(candidates) {
		// A later loop must win clearly, since the source's order is what its author expects.
		const margin = 0.85
		if choice, ok := p.tryInnermost(body, loops, loop); ok && choice.cost < margin*best.cost && (len(body.stmts) == len(g.stmts) || g.canSink(loop)) {
			best = choice
		}
	}
	return best
}

// canSink reports whether g comes apart once the other loops around it all are entered, so that loop can move into the parts.
func (g group) canSink(loop *poly.Loop) bool {
	common := g.common()
	for _, other := range common {
		if other != loop && g.legal(g.row(other)) {
			g = g.enter(g.row(other))
		}
	}
	return !slices.Contains(common, loop) || len(g.substantial(g.heaviest())) <= 1 || g.parallel(g.row(loop))
}

// tryInnermost estimates the cost of an iteration of body with loop moved inside the rest of loops.
func (p *planner) tryInnermost(body group, loops []*poly.Loop, loop *poly.Loop) (choice innermost, legal bool) {
	others := without(loops, func(other *poly.Loop) bool { return other == loop })
	inside := body
	for _, other := range others {
		if !inside.legal(inside.row(other)) {
			return choice, false
		}
		inside = inside.enter(inside.row(other))
	}
	_, pivoted := inside.pivotOf(inside.row(loop))
	choice = innermost{loop: loop, independent: pivoted || inside.forward(inside.row(loop)), cost: startupCost / max(loop.Trips, 1)}
	lanes := 1.0
	// Compilers vectorize by themselves the reductions that may be regrouped.
	onlySums := !slices.ContainsFunc(inside.deps, func(d poly.Dependence) bool {
		fold, _ := foldOf(d.From.Statement.Body, d.From.Slot)
		return (fold.Folding == 0 || d.From.Array.Elem.IsFloat() && !p.reassociates || d.From.Access != d.To.Access) && inside.crosses(inside.row(loop), d)
	})
	if (choice.independent || onlySums) && !slices.ContainsFunc(body.stmts, func(s *poly.Statement) bool { return !Vectorizable(s) }) {
		lanes = min(float64(p.machine.VectorBytes)/float64(ir.Float64.Size()), max(loop.Trips/2, 1))
	}
	share := 1 / lanes
	isOnlyLong := !slices.ContainsFunc(others, func(other *poly.Loop) bool { return other.Trips >= fewestLanes })
	if lanes == 1 && loop.Trips >= fewestLanes && (choice.independent || isOnlyLong && inside.carriesOnlyUpdates(inside.row(loop))) {
		share = p.lockstepShare(body, func(*poly.Statement) *poly.Loop { return loop })
		choice.inLockstep = share < 1
	}
	for _, s := range body.stmts {
		choice.cost += operationsIn(s.Body) * share
		for _, a := range s.Accesses {
			revisited := choice.independent && slices.ContainsFunc(others, func(other *poly.Loop) bool {
				return body.strideOf(s, a, other) == unit || body.strideOf(s, a, other) == short
			})
			switch body.strideOf(s, a, loop) {
			case still:
			case unit:
				choice.cost += 1 / lanes
			case short:
				choice.cost++
			case irregular:
				choice.cost += missCost
			case long:
				if revisited {
					choice.cost, choice.narrow = choice.cost+revisitCost, true
				} else {
					choice.cost += missCost
				}
			}
		}
	}
	if choice.narrow && p.favoured == Interleaving {
		choice.cost = 0
	} else if choice.narrow && share < 1 && slices.ContainsFunc(body.stmts, func(s *poly.Statement) bool { return hasExpr(s.Body, HasLanes) }) {
		choice.narrow, choice.batched = false, true
	}
	if !choice.independent && !onlySums && slices.ContainsFunc(body.stmts, writesFloats) {
		choice.cost += latencyCost
		if slices.ContainsFunc(body.stmts, func(s *poly.Statement) bool { return hasExpr(s.Body, IsCall) && inside.feedsBack(s, loop) }) {
			choice.cost += callCost
		}
	}
	return choice, true
}

// feedsBack reports whether s is part of a recurrence along loop.
func (g group) feedsBack(s *poly.Statement, loop *poly.Loop) bool {
	return slices.ContainsFunc(g.componentsTiedBy(nil), func(part group) bool {
		return slices.Contains(part.stmts, s) && len(part.stmts) > 1 && !part.parallel(part.row(loop))
	})
}

// GainsFromWidth reports whether n computes enough in vectors to run faster with wider ones.
func GainsFromWidth(n Node) bool {
	const copying = 3
	gains := func(s *poly.Statement) bool { return Vectorizable(s) && Operations(s) > copying }
	stmts := Statements(n)
	lanes := slices.ContainsFunc(All[*Loop](n), func(loop *Loop) bool {
		return loop.Hint == ir.Independent || loop.Hint == ir.Unrolled || loop.Parallel && loop.Hint == ir.NoHint
	})
	return len(All[*Contraction](n)) > 0 || slices.ContainsFunc(All[*Loop](n), func(loop *Loop) bool { return loop.Lockstep }) || lanes && slices.ContainsFunc(stmts, gains) &&
		!slices.ContainsFunc(stmts, func(s *poly.Statement) bool { return s.CalledWork > 0 })
}
