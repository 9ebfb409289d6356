package schedule

import (
	"cmp"
	"math"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Costs, in elements that are sent from one memory space to another.
const (
	// idleCost is that of an operation which other spaces could have shared, and waveCost of one in a pipeline.
	idleCost, waveCost = 0.03, 0.006
	// turnedCost is that of an element of an array that is cut along another dimension than its leading one.
	turnedCost = 0.5
	// fewestOperations make an instance cost more than moving its operands does.
	fewestOperations = 8
)

// dealing is a group with a way to deal it out to memory spaces. With no cut, it is a task for one.
type dealing struct {
	group
	order      Order
	cuts       []Cut
	reductions []*Reduction
	rank       int64
	// done is set instead for a node that needs no more planning.
	done Node
}

func (d dealing) isSerial() bool {
	return d.done == nil && d.rank != EveryRank && (len(d.cuts) == 0 || d.order == Waves && len(d.cuts) == 1)
}

// deal chooses how the spaces share a group that its dependences or its temporaries hold together.
func (p *planner) deal(g group) []dealing {
	rank, mixed := g.wishedRank()
	d := dealing{group: g, order: Tasks, rank: rank}
	if rank != AnyRank && !mixed {
		return []dealing{d}
	}
	if !mixed {
		if best, found := p.cheapest(g); found {
			return []dealing{best}
		}
	}
	if parts := p.dealApart(g, mixed); parts != nil {
		return parts
	}
	common := g.common()
	if len(common) == 0 {
		return []dealing{d}
	}
	row := g.row(common[0])
	if d.done = p.dealInStretches(g, row); d.done != nil {
		return []dealing{d}
	}
	if !mixed && len(g.wishedLoops()) == 0 {
		if waves, found := p.waveOf(g); found {
			return []dealing{waves}
		}
	}
	if d.done = p.pivot(g, row, func(part group) Node { return p.phases(part) }); d.done != nil {
		return []dealing{d}
	}
	// A phase for each row of a matrix would be all latency.
	if depth := len(g.substantial(g.heaviest())); depth > 2 || depth > 1 && g.isTime(common[0]) || mixed || len(g.wishedLoops()) > 0 {
		if body := p.phases(g.enter(row)); SharedWork(body) > 0.5 || mixed || len(g.wishedLoops()) > 0 && SharedWork(body) > 0 {
			d.done = &Loop{Row: row, Body: body, Stretches: p.stretches(g, row, body)}
			return []dealing{d}
		}
	}
	if cut := p.cutAlong(g, row); rank == AnyRank && common[0].Trips >= fewestTiles && g.traffic(cut) < g.traffic(Cut{}) {
		cut.Cyclic = false
		d.order, d.cuts = Waves, []Cut{cut}
	}
	return []dealing{d}
}

// dealApart deals out the parts that g has once its temporaries are stored, if that frees costly work from a recurrence.
func (p *planner) dealApart(g group, mixed bool) []dealing {
	if !g.mayLoosen() || len(g.substantial(g.heaviest())) == 3 && p.shapeOf(g, g.heaviest()) != nil && len(p.band(g)) == 3 {
		return nil
	}
	g.loose = true
	return p.dealParts(g, mixed)
}

// mayLoosen reports whether temporaries hold g together, and would be no larger than its data if they were stored.
func (g group) mayLoosen() bool {
	return !g.loose && len(g.ties()) > 0 && len(g.common()) > 0 && !g.outgrowsData(g.common()[0]) && (!g.isTime(g.common()[0]) || len(g.substantial(g.heaviest())) <= 1)
}

// dealInStretches is like dealApart for a temporary with a copy for every iteration, such as the terms of a sum.
func (p *planner) dealInStretches(g group, row Row) Node {
	axis, stretch, ok := p.stretchOf(g, row)
	if !ok || p.dealParts(stretch, false) == nil {
		return nil
	}
	return &Tile{Axis: axis, Body: p.phases(stretch)}
}

// stretchOf returns a stretch of row that is short enough for all the copies of its temporaries to be stored.
func (p *planner) stretchOf(g group, row Row) (axis Axis, stretch group, ok bool) {
	depth := len(g.substantial(g.heaviest()))
	if g.loose || len(g.ties()) == 0 || depth == 0 || depth > 2 || row.Descending || depth > 1 && g.isTime(g.common()[0]) &&
		slices.ContainsFunc(g.deps, func(d poly.Dependence) bool { return d.From.Array.Base != nil && g.crosses(row, d) }) {
		return axis, g, false
	}
	const iterations, rows = 1 << 24, 1 << 11
	axis = p.axis(row, 1, 1, pick[int64](depth == 1, iterations, rows))
	stretch = g.confine(axis.Within)
	stretch.loose, stretch.spacious = true, true
	return axis, stretch, true
}

// dealParts deals out the parts of a loose group, or returns nil if too little is gained.
func (p *planner) dealParts(g group, mixed bool) (dealings []dealing) {
	parts := g.components()
	if len(parts) == 1 {
		return nil
	}
	var shared, stages float64
	for _, part := range parts {
		for _, d := range p.deal(part) {
			if dealings = append(dealings, d); !d.isSerial() {
				shared += d.totalWeight()
			} else if d.isCostly() {
				stages++
			}
		}
	}
	if !mixed && stages < 2 && len(g.wishedLoops()) == 0 && shared < max(g.totalWeight()/2, fewestOperations*g.storedCopies()) {
		return nil
	}
	return dealings
}

// storedCopies guesses how many the largest of g's temporaries has, once it is stored whole.
func (g group) storedCopies() (most float64) {
	for _, d := range g.deps {
		if d.From.Array.IsTemporary() {
			most = max(most, g.elements(d.From.Statement, d.From.Access))
		}
	}
	return most
}

// isCostly reports whether g does much with each element that it uses.
func (g group) isCostly() bool {
	return g.totalWeight() >= 2*fewestOperations*max(g.traffic(Cut{})/2, tripsOf(g.common()[:min(1, len(g.common()))]))
}

// rankOf returns where the innermost request for s, or the hidden state of a callee, puts it.
func rankOf(s *poly.Statement) int64 {
	if slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return a.Array.Hidden }) {
		return 0
	}
	if len(s.Requests) == 0 || s.Requests[len(s.Requests)-1].Wish == ir.Spread {
		return AnyRank
	}
	return s.Requests[len(s.Requests)-1].Rank
}

// wishedRank returns the lowest rank that a statement of g is put on, and whether others are put elsewhere.
func (g group) wishedRank() (rank int64, mixed bool) {
	rank = AnyRank
	for _, s := range g.stmts {
		if own := rankOf(s); own != AnyRank && (rank == AnyRank || own < rank) {
			rank = own
		}
		mixed = mixed || rankOf(s) != rankOf(g.stmts[0])
	}
	return rank, mixed
}

// wishedLoops returns the open loops that the source asks to have spread.
func (g group) wishedLoops() (loops []*poly.Loop) {
	for _, s := range g.stmts {
		for _, r := range s.Requests {
			if r.Wish == ir.Spread && r.Depth < len(s.Loops) && slices.Contains(g.open(s), s.Loops[r.Depth]) && !slices.Contains(loops, s.Loops[r.Depth]) {
				loops = append(loops, s.Loops[r.Depth])
			}
		}
	}
	return loops
}

// cheapest returns the way to deal out g that moves the least data, if it has independent iterations.
func (p *planner) cheapest(g group) (best dealing, found bool) {
	common, wished := g.common(), g.wishedLoops()
	parallel := without(common, func(loop *poly.Loop) bool { return !g.parallel(g.row(loop)) })
	if asked := without(parallel, func(loop *poly.Loop) bool { return !slices.Contains(wished, loop) }); len(asked) > 0 {
		best = dealing{group: g, cuts: []Cut{p.cutAlong(g, g.row(asked[0]))}}
		if len(asked) > 1 {
			best.order, best.cuts = Grid, append(best.cuts, p.cutAlong(g, g.row(asked[1])))
			best.cuts[0].Cyclic, best.cuts[1].Cyclic = false, false
		}
		return best, true
	}
	if len(wished) > 0 && !slices.ContainsFunc(wished, func(loop *poly.Loop) bool { return slices.Contains(common, loop) }) {
		return best, false
	}
	// The tiles of a loop over bands are whole.
	if at := slices.IndexFunc(common, func(loop *poly.Loop) bool { return loop.Tiles }); at >= 0 {
		parallel = without(parallel, func(loop *poly.Loop) bool { return slices.Index(common, loop) > at })
	}
	parallel = without(parallel, func(loop *poly.Loop) bool { return loop.Trips < fewestTiles || g.runsOnce(loop) })
	work := g.totalWeight()
	best = dealing{group: g, order: Tasks, rank: AnyRank}
	least := g.traffic(Cut{}) + idleCost*work
	consider := func(d dealing, loop *poly.Loop, idle float64) {
		if cost := g.traffic(d.cuts[0]) + (idle+idleCost/loop.Trips)*work; cost < least {
			best, least = d, cost
		}
	}
	for i, loop := range parallel {
		d := dealing{group: g, cuts: []Cut{p.cutAlong(g, g.row(loop))}}
		const fewestColumns = 32
		if rest := parallel[i+1:]; len(rest) > 0 && rest[0].Trips >= fewestColumns && !d.cuts[0].Cyclic {
			if second := p.cutAlong(g, g.row(rest[0])); !second.Cyclic {
				d.cuts = append(d.cuts, second)
			}
		}
		consider(d, loop, 0)
	}
	for _, loop := range common {
		if slices.Contains(parallel, loop) || loop.Trips < fewestTiles || !g.legal(g.row(loop)) {
			continue
		}
		cut := p.cutAlong(g, g.row(loop))
		cut.Cyclic = false
		if reductions := p.gatherable(g, loop); reductions != nil {
			consider(dealing{group: g, order: Gathered, cuts: []Cut{cut}, reductions: reductions}, loop, 0)
			found = true
		} else if len(parallel) > 0 && !g.unties(cut.Row) && !g.isTime(loop) {
			consider(dealing{group: g, order: Waves, cuts: []Cut{cut, p.cutAlong(g, g.row(parallel[len(parallel)-1]))}}, loop, waveCost)
		}
	}
	return best, found || len(parallel) > 0
}

// gatherable returns the reductions into scalars that account for all that the outermost loop carries, or nil.
func (p *planner) gatherable(g group, loop *poly.Loop) []*Reduction {
	if loop != g.common()[0] || slices.ContainsFunc(g.deps, func(d poly.Dependence) bool { return !g.isCell(d.From) && g.crosses(g.row(loop), d) }) {
		return nil
	}
	return p.reductions(g, g.row(loop))
}

// waveOf returns a wavefront for a nest in which every loop carries dependences, with its rows dealt out as its arrays' are.
// Where the statements' own loops together make an independent one, it cuts that instead.
func (p *planner) waveOf(g group) (d dealing, found bool) {
	heaviest := g.heaviest()
	if len(g.substantial(heaviest)) < 2 {
		return d, false
	}
	isWritten := func(row Row) func(*poly.Access) bool {
		return func(a *poly.Access) bool {
			return a.Write && (Cut{Axis: Axis{Row: row}}).Offsets(poly.Reference{Statement: heaviest, Access: a}) != nil
		}
	}
	rows := without(p.band(g), func(row Row) bool { return g.unties(row) || g.deepestIn(row).Trips < fewestTiles })
	if free := slices.IndexFunc(rows, func(row Row) bool { return row.loops[heaviest] != nil && g.parallel(row) }); free >= 0 && len(g.substantial(heaviest)) > 2 {
		return dealing{group: g, cuts: []Cut{p.cutAlong(g, rows[free])}}, true
	}
	first := slices.IndexFunc(rows, func(row Row) bool { return slices.ContainsFunc(heaviest.Accesses, isWritten(row)) })
	if first < 0 || len(rows) < 2 || g.isTime(g.common()[0]) {
		return d, false
	}
	across, others := rows[first], slices.Delete(slices.Clone(rows), first, first+1)
	// Of a factorization's other loops, the columns of the result make tiles that are computed once.
	along := others[max(0, slices.IndexFunc(others, func(row Row) bool {
		return slices.ContainsFunc(heaviest.Accesses, func(a *poly.Access) bool { return a.Write && a.Uses(g.deepestIn(row).Iterator) })
	}))]
	d = dealing{group: g, order: Waves, cuts: []Cut{p.cutAlong(g, across), p.cutAlong(g, along)}}
	d.cuts[0].Cyclic = len(g.substantial(heaviest)) > 2 && (d.cuts[0].Cyclic || p.shapeOf(g, heaviest) != nil)
	return d, true
}

// cutAlong returns a cut of row, lined up with the largest array that follows it.
func (p *planner) cutAlong(g group, row Row) Cut {
	heaviest := g.heaviest()
	loop := row.loops[heaviest]
	var cut Cut
	if cut.Backwards = loop != nil && loop.Descending; cut.Backwards {
		row = row.reversed()
		row.Descending = false
	}
	cut.Axis = p.axis(row, 1, 1, 0)
	cut.From.Symbol.Name, cut.To.Symbol.Name = row.Name+"_first", row.Name+"_limit"
	if loop == nil {
		return cut
	}
	cut.Cyclic = g.isUneven(heaviest, loop)
	var offsets []poly.Affine
	largest := math.Inf(-1)
	for _, s := range g.stmts {
		for _, a := range s.Accesses {
			d := slices.IndexFunc(a.Subscripts, func(subscript poly.Affine) bool { return subscript.Coef(cut.iterator(s)) == 1 })
			if d < 0 || a.Array.Base == nil {
				continue
			}
			offset := a.Subscripts[d].Without(cut.iterator(s))
			if offset.Has(func(v *poly.Var) bool { return v.Varies() && !g.isSettled(v) }) {
				continue
			}
			if size := g.elements(s, a) * pick(a.Write, 2.0, 1); size > largest {
				cut.Shift, largest = offset, size
			}
			offsets = append(offsets, offset)
		}
	}
	const longestReach = 8
	for _, offset := range offsets {
		if gap := offset.Sub(cut.Shift); gap.IsConstant() && max(gap.Const, -gap.Const) <= longestReach {
			cut.Reach = max(cut.Reach, gap.Const, -gap.Const)
		}
	}
	return cut
}

// isUneven reports whether loop limits another loop of s, or the other way round, as in a triangle.
func (g group) isUneven(s *poly.Statement, loop *poly.Loop) bool {
	return !loop.Tiles && slices.ContainsFunc(s.Loops, func(limited *poly.Loop) bool {
		_, narrow := mostTrips(limited)
		return !narrow && !limited.Constant && slices.ContainsFunc(limited.Bounds, func(c poly.Constraint) bool {
			return c.Coef(loop.Iterator) != 0 && c.Without(loop.Iterator).Has((*poly.Var).Varies)
		})
	})
}

// elements guesses how many an access touches in one run of g.
func (g group) elements(s *poly.Statement, a *poly.Access) float64 {
	return tripsOf(without(g.open(s), func(loop *poly.Loop) bool { return a.IsAffine() && !a.Uses(loop.Iterator) }))
}

// traffic guesses how many elements must move for g to run under a cut, or on one space if that has no row.
// It takes every array to be divided along its leading dimension.
func (g group) traffic(cut Cut) (moved float64) {
	for _, array := range poly.ArraysOf(g.stmts) {
		var most float64
		for _, r := range poly.References(g.stmts, array) {
			size, d := g.elements(r.Statement, r.Access), leadingDimension(r)
			switch {
			case d < 0, cut.Offsets(r) != nil:
			case array.IsTemporary() && !g.loose:
			case cut.From == nil && !slices.ContainsFunc(g.open(r.Statement), func(loop *poly.Loop) bool { return r.Subscripts[d].Coef(loop.Iterator) != 0 }) && r.IsAffine():
			case cut.From != nil && r.Uses(cut.iterator(r.Statement)):
				most = max(most, turnedCost*size)
			default:
				most = max(most, size)
			}
		}
		moved += most
	}
	return moved
}

// fuseDealings makes one phase of two, which saves a message or a pass over their data.
func fuseDealings(g group, a, b dealing) (dealing, bool) {
	if a.done != nil || b.done != nil || len(a.cuts) == 0 || len(b.cuts) == 0 || (a.order == Waves) != (b.order == Waves) || (a.order == Grid) != (b.order == Grid) ||
		a.order == Waves && (len(a.cuts) != len(b.cuts) || a.isCostly() || b.isCostly()) || a.loose != b.loose && a.order == Waves {
		return a, false
	}
	fused := dealing{group: g.joining(a.group, b.group), order: max(a.order, b.order), reductions: slices.Concat(a.reductions, b.reductions), rank: AnyRank}
	fused.loose = a.loose && b.loose
	if slices.ContainsFunc(poly.ArraysOf(a.stmts), func(array *poly.Array) bool {
		return covered(fused.reductions, array) && len(poly.References(b.stmts, array)) > 0
	}) {
		return a, false
	}
	for i, cut := range a.cuts[:min(len(a.cuts), len(b.cuts), pick(fused.order == Gathered, 1, 2))] {
		other := b.cuts[i]
		sameLoop := cut.Row.loops[a.heaviest()] != nil && cut.Row.loops[a.heaviest()] == other.Row.loops[b.heaviest()]
		alike := sameLoop || cut.Row.loops[a.heaviest()] != nil && other.Row.loops[b.heaviest()] != nil && cut.Shift.Equal(other.Shift) && cut.Cyclic == other.Cyclic &&
			cut.Backwards == other.Backwards && !slices.ContainsFunc(fused.stmts, func(s *poly.Statement) bool { return cmp.Or(cut.iterator(s), other.iterator(s)) == nil }) &&
			related(a.group, cut.Row, b.group, other.Row)
		if b.totalWeight() > a.totalWeight() {
			cut, other = other, cut
		}
		if !alike {
			if i == 0 || fused.order >= Grid {
				return a, false
			}
			break
		}
		cut.Row, cut.Reach = cut.Row.merged(other.Row), max(cut.Reach, other.Reach)
		if fused.order == Waves && (cut.Backwards || !fused.legal(cut.Row)) || fused.order != Waves && !fused.besides(fused.reductions).parallel(cut.Row) {
			// To give up the second axis would move blocks that other phases have laid out along both.
			return a, false
		}
		fused.cuts = append(fused.cuts, cut)
	}
	return fused, true
}
