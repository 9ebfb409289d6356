package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// relay plans a loop in which cheap recurrences, such as an ordered sum or a random generator,
// tie together work that is otherwise independent, or that has a faster order of its own. It returns nil if there is too little such work.
func (p *planner) relay(g group, row Row) Node {
	plain := p.relayOf(g, row)
	if plain != nil && p.favoured != Ledgers {
		return plain
	}
	if g.posted = g.ledger(row, p.favoured == Ledgers); len(g.posted) == 0 {
		return plain
	}
	return p.relayOf(g, row)
}

func (p *planner) relayOf(g group, row Row) Node {
	const fewestTrips = 16
	loop := row.loops[g.stmts[0]]
	if len(g.ties())+len(g.posted) == 0 || g.isTiled(g.stmts[0], loop) || loop.Known && loop.Trips < fewestTrips {
		return nil
	}
	g = g.tile(row)
	relay := &Relay{Axis: p.axis(row, 1, 1, 0), Posted: g.posted}
	stages := g.stages(row)
	if len(stages)+len(g.posted) < 2 || g.isTime(loop) && slices.ContainsFunc(stages, func(s stage) bool { return s.ordered && !s.bulk && s.advancesState(loop) }) {
		return nil
	}
	var shared, serial, stored float64
	for _, stage := range stages {
		stage.relayed = without(poly.ArraysOf(stage.stmts), func(array *poly.Array) bool {
			return !array.IsTemporary() || len(poly.References(stage.stmts, array)) == len(poly.References(g.stmts, array))
		})
		stage.asWritten, stage.unpacked = slices.ContainsFunc(stage.stmts, g.posted.isUsedBy), g.outgrowsData(loop)
		if stored += stage.storing(loop); !stage.storesLittle(loop) {
			return nil
		}
		node := p.nest(stage.group)
		interleaved := slices.ContainsFunc(All[*Tile](node), func(t *Tile) bool {
			return t.Axis.Multiple == narrowStrip && t.Axis.Row.loops[Statements(t)[0]] == loop
		})
		if _, plain := stage.heaviest().Body.(*ir.Assign); !plain && stage.ordered {
			// Branches, not a chain of arithmetic, set its pace.
			interleaved = false
		}
		inLanes := slices.ContainsFunc(All[*Loop](node), func(l *Loop) bool { return l.Parallel && l.Row.loops[stage.heaviest()] == loop })
		if interleaved || inLanes {
			relay.Axis.Multiple, relay.Axis.Grain = narrowStrip, max(relay.Axis.Grain, narrowStrip)
		}
		// Each turn moves what it updates to another core's cache.
		if runsInBatches(node, loop) || stage.unpacked && stage.ordered && g.hasDeepest(stage.stmts) {
			relay.Axis.Multiple, relay.Axis.Grain = narrowStrip, Batch
		}
		for _, s := range stage.stmts {
			if stage.ordered && (!interleaved || !stage.bulk) {
				serial += g.weight(s) * PossibleWork([]*poly.Statement{s}) / TypicalWork([]*poly.Statement{s})
			} else {
				shared += g.weight(s)
			}
		}
		if stage.bulk && (interleaved || !stage.ordered) && stage.waits() {
			shared += latencyCost * tripsOf(g.open(stage.heaviest()))
		}
		if stage.ordered {
			node = &Turn{Body: node}
		}
		relay.Stages = append(relay.Stages, node)
	}
	// A recurrence hides behind the rest until it is taken out, and then runs at the pace of its latency.
	least := pick(g.outgrowsData(loop), 0, 3*latencyCost*tripsOf(g.open(g.heaviest())))
	if shared < max(serial+stored, least) && p.favoured != Relays && p.favoured != Ledgers {
		return nil
	}
	for _, d := range g.deps {
		if g.crosses(row, d) && !slices.Contains(relay.Carried, d.From.Array) {
			relay.Carried = append(relay.Carried, d.From.Array)
		}
	}
	return relay
}

// Burden returns the work of one iteration, inside the outer loops of the plan, by which the length of a tile is chosen.
func (n *Relay) Burden(outer []Row) ir.Expr {
	work := StepWork(n, append(slices.Clip(outer), n.Axis.Row))
	if len(n.Posted) == 0 || slices.ContainsFunc(Statements(n), HidesLoop) {
		return work
	}
	// A ledger is compact, and each turn moves the arrays to another core's cache.
	const longer = 16
	return ir.Bin(ir.Div, work, ir.Number(ir.Float64, longer))
}

// storing returns what it costs a stage to hand on, or take over, its temporaries.
func (g group) storing(along *poly.Loop) (cost float64) {
	const mostCached = 1 << 13
	for _, array := range g.relayed {
		copies := tripsOf(without(array.Private, func(loop *poly.Loop) bool {
			return !slices.Contains(g.open(poly.References(g.stmts, array)[0].Statement), loop)
		}))
		cost += copies * pick[float64](copies > mostCached*along.Trips, missCost, 2)
	}
	return cost
}

// advancesState reports whether g sweeps over an array that it both sets and reads, as a time step does. Its inner loops are then the ones to share.
func (g group) advancesState(time *poly.Loop) bool {
	return slices.ContainsFunc(g.deps, func(d poly.Dependence) bool {
		return d.From.Array.Base != nil && d.From.Write && d.From.IsAffine() && d.From.Statement != d.To.Statement && !d.To.Write &&
			len(without(g.substantial(d.From.Statement), func(loop *poly.Loop) bool { return loop == time || !d.From.Uses(loop.Iterator) })) > 0
	})
}

// waits reports whether, in the source's order, each iteration of the innermost loop waits for the one before.
func (g group) waits() bool {
	loops := g.open(g.heaviest())
	inner := loops[len(loops)-1]
	g = g.only(func(s *poly.Statement) bool { return s.In(inner) })
	for _, outer := range loops[:len(loops)-1] {
		g = g.enter(g.row(outer))
	}
	return !g.forward(g.row(inner))
}

// storesLittle reports whether what a stage relays or posts for one iteration of loop is likely to be smaller than the program's data.
// Unless it is unpacked, its own plan may store a value for each instance.
func (g group) storesLittle(loop *poly.Loop) bool {
	const mostCopies = 1 << 20
	return !slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool {
		return slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
			stored := without(g.open(s), func(other *poly.Loop) bool {
				return g.unpacked && !slices.Contains(g.posted, a.Array) && (!slices.Contains(g.relayed, a.Array) || !a.Uses(other.Iterator))
			})
			return tripsOf(stored) > mostCopies*loop.Trips
		})
	})
}

// stage is a part of a relay. The bulk of the work alternates with the recurrences around it.
type stage struct {
	group
	bulk bool
	// ordered is set if later tiles depend on it.
	ordered bool
}

// stages splits g into as few stages as keep the recurrences along row apart from the rest.
func (g group) stages(row Row) []stage {
	isPosted := func(d poly.Dependence) bool { return slices.Contains(g.posted, d.From.Array) }
	// The entries for one array must be posted in one stage.
	parts := g.componentsTiedBy(without(g.deps, func(d poly.Dependence) bool { return !isPosted(d) }))
	partOf := func(r poly.Reference) int {
		return slices.IndexFunc(parts, func(part group) bool { return slices.Contains(part.stmts, r.Statement) })
	}
	heaviest := 0
	for i, part := range parts {
		if part.totalWeight() > parts[heaviest].totalWeight() {
			heaviest = i
		}
	}
	ordered := make([]bool, len(parts))
	for _, d := range g.deps {
		// Between two parts, it is enough that the tiles take turns at the first.
		ordered[partOf(d.From)] = ordered[partOf(d.From)] || !isPosted(d) && g.crosses(row, d)
	}
	var free float64
	for i, part := range parts {
		free += pick(ordered[i], 0, part.totalWeight())
	}
	// The bulk has the odd levels.
	levels := make([]int, len(parts))
	for i := range parts {
		for _, d := range g.deps {
			if from := partOf(d.From); partOf(d.To) == i && from != i {
				levels[i] = max(levels[i], levels[from])
			}
		}
		if bulk := !ordered[i] || i == heaviest && parts[i].totalWeight() > free; bulk != (levels[i]%2 == 1) {
			levels[i]++
		}
	}
	var stages []stage
	for level := range slices.Max(levels) + 1 {
		s := stage{bulk: level%2 == 1}
		s.group = g.only(func(stmt *poly.Statement) bool { return levels[partOf(poly.Reference{Statement: stmt})] == level })
		for i := range parts {
			s.ordered = s.ordered || ordered[i] && levels[i] == level
		}
		if len(s.stmts) > 0 {
			stages = append(stages, s)
		}
	}
	return stages
}

func (g group) totalWeight() (weight float64) {
	for _, s := range g.stmts {
		weight += g.weight(s)
	}
	return weight
}

// Stalls reports whether a plan leaves much to one thread, or has all of them wait for it again and again.
func Stalls(plan Node) bool {
	var serial Sequence
	for _, step := range All[*Serial](plan) {
		serial = append(serial, step)
	}
	const share = 8
	return share*TypicalWork(Statements(serial)) > TypicalWork(Statements(plan))
}

// WaitsOften reports whether threads keep in step along some loop, in a pipeline or from one iteration to the next.
func WaitsOften(plan Node) bool {
	return len(All[*Pipeline](plan)) > 0 || slices.ContainsFunc(All[*Loop](plan), func(loop *Loop) bool { return len(Threaded(loop.Body)) > 0 })
}
