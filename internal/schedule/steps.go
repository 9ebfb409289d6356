package schedule

import (
	"slices"

	"heddle/internal/machine"
	"heddle/internal/poly"
)

// Options is what the plan may assume.
type Options struct {
	Machine machine.Model
	// Reassociates lets floating-point sums and products be reordered.
	Reassociates bool
	// Favoured, if not empty, is used whatever it costs.
	Favoured Strategy
}

type planner struct {
	model        *poly.Model
	solver       *poly.Solver
	machine      machine.Model
	reassociates bool
	favoured     Strategy
}

// Plan schedules a model for a team of threads.
func Plan(model *poly.Model, options Options) Node {
	return newPlanner(model, options).steps(newGroup(model))
}

func newPlanner(model *poly.Model, options Options) *planner {
	return &planner{model: model, solver: model.Solver, machine: options.Machine, reassociates: options.Reassociates, favoured: options.Favoured}
}

// fewestTiles is the shortest loop that can occupy the threads; in a shorter one, they are used further in.
const fewestTiles = 4

// sharing is a group with a way to share it among threads; it has no axes if there is none.
type sharing struct {
	group
	axes       []Axis
	reductions []*Reduction
	// contracts is set if the axes were chosen for a contraction.
	contracts bool
}

// steps plans a group for all threads.
func (p *planner) steps(g group) Sequence {
	var sharings []sharing
	for _, part := range g.components() {
		for _, next := range p.share(part) {
			if last := len(sharings) - 1; last >= 0 {
				if fused, ok := fuseSharings(g, sharings[last], next); ok {
					sharings[last] = fused
					continue
				}
			}
			sharings = append(sharings, next)
		}
	}
	var nodes Sequence
	for _, s := range sharings {
		node := p.step(s)
		if serial, ok := node.(*Serial); ok && len(nodes) > 0 {
			if previous, ok := nodes[len(nodes)-1].(*Serial); ok {
				previous.Body = Sequence{previous.Body, serial.Body}
				continue
			}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// share finds independent tiles in g or, failing that, in the parts that it has once its temporaries are stored.
func (p *planner) share(g group) []sharing {
	if s := p.shareWhole(g); len(s.axes) > 0 || g.loose {
		return []sharing{s}
	}
	if p.scatter(g) != nil || len(g.ties()) > 0 && len(g.common()) > 0 && p.blockedUpdate(g) != nil {
		return []sharing{{group: g}}
	}
	loose := g
	loose.loose = true
	parts := loose.components()
	if len(parts) == 1 {
		return []sharing{{group: g}}
	}
	var sharings []sharing
	worthwhile, complete := false, true
	for _, part := range parts {
		s := p.shareWhole(part)
		sharings, complete = append(sharings, s), complete && (len(s.axes) > 0 || !g.hasDeepest(part.stmts))
		worthwhile = worthwhile || slices.Contains(part.stmts, g.heaviest()) && (len(s.axes) > 0 || p.shapeOf(part, g.heaviest()) != nil || len(part.common()) > 0 && p.pipeline(part) != nil)
	}
	if !worthwhile {
		return []sharing{{group: g}}
	}
	// A relay stores only a tile's temporaries at a time.
	if common := g.common(); len(common) > 0 && (p.shapeOf(g, g.heaviest()) == nil || g.outgrowsData(common[0])) {
		relay := p.relay(g, g.row(common[0]))
		if relay != nil && (!complete || g.outgrowsData(common[0]) || !g.ordersDeepest(relay)) {
			return []sharing{{group: g}}
		}
	}
	return sharings
}

// ordersDeepest reports whether a relay has its tiles take turns at work in the deepest loops.
func (g group) ordersDeepest(relay Node) bool {
	posted := All[*Relay](relay)[0].Posted
	return slices.ContainsFunc(All[*Turn](relay), func(turn *Turn) bool { return g.hasDeepest(Statements(turn)) }) ||
		g.hasDeepest(without(g.stmts, func(s *poly.Statement) bool { return !posted.isUsedBy(s) }))
}

// outgrowsData reports whether the copies of a scratch array of some inner loop have more dimensions than any of the program's arrays that move with loop.
func (g group) outgrowsData(loop *poly.Loop) bool {
	var stored, given int
	for _, s := range g.stmts {
		for _, a := range s.Accesses {
			dimensions := len(without(g.substantial(s), func(other *poly.Loop) bool { return !a.Uses(other.Iterator) }))
			switch {
			case !a.Uses(loop.Iterator):
			case !a.Array.IsTemporary():
				given = max(given, dimensions)
			case len(a.Subscripts) > len(a.Array.Private) && slices.ContainsFunc(a.Array.Private, func(other *poly.Loop) bool { return other != loop }):
				stored = max(stored, dimensions)
			}
		}
	}
	return stored > max(given, 2)
}

// hasDeepest reports whether any of stmts is in as many loops as the heaviest of g.
func (g group) hasDeepest(stmts []*poly.Statement) bool {
	return slices.ContainsFunc(stmts, func(s *poly.Statement) bool { return len(g.substantial(s)) >= len(g.substantial(g.heaviest())) })
}

func (p *planner) shareWhole(g group) sharing {
	common := g.common()
	parallel := without(common, func(loop *poly.Loop) bool { return !g.parallel(g.row(loop)) || g.runsOnce(loop) })
	if s, ok := p.shareContraction(g, parallel); ok {
		return s
	}
	s := sharing{group: g}
	if len(parallel) == 0 && len(common) > 0 && common[0].Trips >= fewestTiles {
		if s.reductions = p.reductions(g, g.row(common[0])); s.reductions != nil {
			s.axes = []Axis{p.axis(g.row(common[0]), 1, 1, 0)}
		}
		return s
	}
	// Outer loops make the largest tiles, and the innermost is best left whole.
	inner := p.chooseInnermost(g)
	if !inner.narrow && slices.Contains(parallel, inner.loop) {
		substantial := g.substantial(g.heaviest())
		parallel = append(without(parallel, func(loop *poly.Loop) bool { return loop == inner.loop || !slices.Contains(substantial, loop) }), inner.loop)
	}
	const enoughTiles, lineElements = 100, 16
	tiles := 1.0
	for _, loop := range parallel {
		axis := p.axis(g.row(loop), 1, 1, 0)
		switch {
		case loop != inner.loop, !Vectorizable(g.heaviest()) && !inner.narrow:
		case inner.narrow:
			axis.Multiple, axis.Grain = narrowStrip, narrowStrip
		case len(g.substantial(g.heaviest())) > len(parallel):
			// Each iteration is a whole loop, so even one vector of them is worth a thread.
			axis.Multiple, axis.Grain = narrowStrip, wideStrip/2
		default:
			axis.Multiple, axis.Grain = lineElements, wideStrip/2
		}
		s.axes = append(s.axes, axis)
		if tiles *= loop.Trips; tiles >= enoughTiles || len(s.axes) == 2 {
			break
		}
	}
	if tiles < fewestTiles {
		s.axes = nil
	}
	return s
}

// runsOnce reports whether tests leave a short loop only one iteration in g.
func (g group) runsOnce(loop *poly.Loop) bool {
	s := g.heaviest()
	if !loop.Constant || len(testsOf(s)) == 0 {
		return false
	}
	r, bounded := g.solver.Range(g.solver.NewVar(loop.Name(), poly.Outer), []poly.Image{{Domain: s.Domain, Value: loop.Time()}}, nil)
	_, single := r.Single()
	return bounded && single
}

func (p *planner) axis(row Row, multiple, grain, largest int64) Axis {
	return Axis{
		Row: row, Multiple: multiple, Grain: grain, Largest: largest,
		From: p.solver.NewVar(row.Name+"_from", poly.Outer), To: p.solver.NewVar(row.Name+"_to", poly.Outer),
	}
}

// fuseSharings makes one step of two, so that each tile passes over their common data once.
func fuseSharings(g group, a, b sharing) (sharing, bool) {
	if len(a.axes) == 0 || len(a.axes) != len(b.axes) || a.contracts || b.contracts || a.loose || b.loose {
		return sharing{}, false
	}
	fused := sharing{group: g.joining(a.group, b.group), reductions: slices.Concat(a.reductions, b.reductions)}
	for _, array := range poly.ArraysOf(a.stmts) {
		if covered(fused.reductions, array) && len(poly.References(b.stmts, array)) > 0 {
			return sharing{}, false
		}
	}
	for i, axis := range a.axes {
		other := b.axes[i]
		if !related(a.group, axis.Row, b.group, other.Row) {
			return sharing{}, false
		}
		axis.Row, axis.Multiple = axis.Row.merged(other.Row), max(axis.Multiple, other.Multiple)
		if b.weight(b.heaviest()) > a.weight(a.heaviest()) {
			axis.Grain = other.Grain
		}
		if !fused.besides(fused.reductions).parallel(axis.Row) {
			return sharing{}, false
		}
		fused.axes = append(fused.axes, axis)
	}
	return fused, true
}

func (p *planner) step(s sharing) Node {
	g := s.group
	if !s.contracts && len(g.common()) > 0 {
		if blocked := p.blockedUpdate(g); blocked != nil {
			return blocked
		}
	}
	if p.favoured == Pipelines && len(s.reductions) == 0 && len(g.substantial(g.heaviest())) > 1 {
		if pipeline := p.pipeline(g); pipeline != nil {
			return pipeline
		}
	}
	if len(s.axes) > 0 {
		spread := &Spread{Axes: s.axes, Reductions: s.reductions, Body: p.nest(g)}
		for i, axis := range spread.Axes {
			if runsInBatches(spread.Body, axis.Row.loops[g.heaviest()]) {
				spread.Axes[i].Multiple, spread.Axes[i].Grain = max(axis.Multiple, narrowStrip), max(axis.Grain, Batch)
			}
		}
		return spread
	}
	common := g.common()
	if len(common) == 0 {
		return &Serial{Body: p.nest(g)}
	}
	row := g.row(common[0])
	if split := p.pivot(g, row, func(part group) Node { return p.steps(part) }); split != nil {
		return split
	}
	if scatter := p.scatter(g); scatter != nil && p.favoured == Scatters {
		return scatter
	}
	if relay := p.relay(g, row); relay != nil {
		return relay
	}
	if scatter := p.scatter(g); scatter != nil {
		return scatter
	}
	if len(g.substantial(g.heaviest())) > 1 {
		if pipeline := p.pipeline(g); pipeline != nil {
			return pipeline
		}
		if body := p.steps(g.enter(row)); len(Threaded(body)) > 0 {
			return &Loop{Row: row, Body: body}
		}
	}
	return &Serial{Body: p.nest(g)}
}
