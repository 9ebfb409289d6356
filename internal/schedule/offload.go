package schedule

import (
	"slices"

	"heddle/internal/poly"
)

// Offload schedules a model for a host and its devices, in the form that [Distribute] has.
func Offload(model *poly.Model, options Options) Node {
	return newPlanner(model, options).offload(newGroup(model))
}

func (p *planner) offload(g group) (nodes Sequence) {
	var launches []launch
	for _, part := range g.components() {
		for _, next := range p.launchesOf(part) {
			if last := len(launches) - 1; last >= 0 {
				if fused, ok := p.fuseLaunches(g, launches[last], next); ok {
					launches[last] = fused
					continue
				}
			}
			launches = append(launches, next)
		}
	}
	for _, l := range launches {
		switch {
		case l.done != nil:
			nodes = append(nodes, l.done)
		case len(l.targets) > 0:
			nodes = append(nodes, p.onFirstDevice(l.group, p.kernel(l)))
		case len(l.axes) > 0:
			nodes = append(nodes, p.onEveryDevice(l))
		default:
			l.loose, l.spacious = false, false
			_, cut := p.staged(g, []group{l.group})
			nodes = append(nodes, p.phaseOf(&Phase{Order: Tasks, Place: OnHost, Cuts: []Cut{cut}, Ranks: []int64{0}}, l.group, []group{l.group}))
		}
	}
	return nodes
}

// launchesOf plans a group that its dependences or its temporaries hold together.
func (p *planner) launchesOf(g group) []launch {
	whole, common := p.mapping(g), g.common()
	if len(common) == 0 {
		return []launch{whole}
	}
	if parts := p.launchesApart(whole); parts != nil {
		return parts
	}
	if len(whole.axes) > 0 {
		return []launch{whole}
	}
	row := g.row(common[0])
	if axis, stretch, ok := p.stretchOf(g, row); ok && p.freesWork(stretch) {
		return []launch{{done: &Tile{Axis: axis, Body: p.offload(stretch)}}}
	}
	if len(g.substantial(g.heaviest())) > 1 {
		if body := p.offload(g.enter(row)); SharedWork(body) > 0.5 {
			if whole.done = (&Loop{Row: row, Body: body}); !launchesOften(body) {
				return []launch{whole}
			}
		}
	}
	if waves := p.wavefronts(g); waves != nil {
		whole.done = waves
	}
	return []launch{whole}
}

// launchesOften reports whether the body of a loop has wavefronts, or a loop of its own that waits for a reduction again and again.
func launchesOften(body Node) (often bool) {
	eachPhase(body, nil, func(phase *Phase, outer []Row) {
		often = often || phase.hasWavefronts() || len(outer) > 0 && len(phase.Reductions) > 0
	})
	return often
}

// launchesApart plans the parts that a group has once its temporaries are stored, if that gives its main work more threads or a register tile.
func (p *planner) launchesApart(whole launch) (launches []launch) {
	g := whole.group
	if p.favoured == Direct || whole.product != nil || !g.mayLoosen() {
		return nil
	}
	g.loose = true
	parts, heaviest := g.components(), g.heaviest()
	main := p.mapping(parts[slices.IndexFunc(parts, func(part group) bool { return slices.Contains(part.stmts, heaviest) })])
	if len(parts) == 1 || main.product == nil && (len(main.axes) <= len(whole.axes) || len(whole.axes) > 1) {
		return nil
	}
	for _, part := range parts {
		launches = append(launches, p.launchesOf(part)...)
	}
	return launches
}

// freesWork reports whether the kernels among the parts of g have work enough to pay for sending their results to the others.
func (p *planner) freesWork(g group) bool {
	var freed float64
	for _, part := range g.components() {
		if len(p.mapping(part).axes) > 0 {
			freed += part.totalWeight()
		}
	}
	return freed >= max(g.totalWeight()/2, fewestOperations*g.storedCopies())
}

// wavefronts plans a nest in which every loop carries dependences as a kernel for each diagonal, or returns nil.
func (p *planner) wavefronts(g group) Node {
	heaviest := g.heaviest()
	if len(g.substantial(heaviest)) < 2 || !g.suitsDevices() || len(p.largerThan(g, mostPrivate)) > 0 {
		return nil
	}
	rows := without(p.band(g), func(row Row) bool { return g.unties(row) || g.deepestIn(row).Trips < fewestTiles })
	if len(rows) < 2 {
		return nil
	}
	rows = rows[:min(len(rows), GridAxes+1)]
	wave := Row{Name: "wave", Time: map[*poly.Statement]poly.Affine{}}
	for _, row := range rows {
		for s, time := range row.Time {
			wave.Time[s] = wave.Time[s].Add(time)
		}
	}
	return p.onFirstDevice(g, &Loop{Row: wave, Body: &Kernel{Axes: rows[:len(rows)-1], Body: inSourceOrder(g)}})
}

func (p *planner) onFirstDevice(g group, body Node) Node {
	_, cut := p.staged(g, []group{g})
	return &Phase{Order: Tasks, Place: OnFirstDevice, Cuts: []Cut{cut}, Ranks: []int64{1}, Flows: g.deps, Body: body}
}

// onEveryDevice returns the phase of a launch. The devices divide its outermost loop.
func (p *planner) onEveryDevice(l launch) Node {
	s := l.heaviest()
	row := slices.MinFunc(l.axes, func(a, b Row) int { return slices.Index(s.Loops, a.loops[s]) - slices.Index(s.Loops, b.loops[s]) })
	cut := p.cutAlong(l.group, row)
	if cut.Cyclic = false; cut.Backwards && len(l.reductions) > 0 {
		// The devices' parts are combined in the order of their blocks.
		cut = Cut{Axis: p.axis(row, 1, 1, 0)}
	}
	phase := &Phase{Order: Together, Place: OnEveryDevice, Cuts: []Cut{cut}, Reductions: l.reductions}
	l.group = l.confine(phase.Within)
	if phase.Flows = l.deps; len(l.stmts) == 0 {
		return Sequence{}
	}
	phase.Body = p.kernel(l)
	return phase
}

// inSourceOrder plans what is left for one thread of a device.
func inSourceOrder(g group) (nodes Sequence) {
	for rest := g.stmts; len(rest) > 0; {
		if len(g.open(rest[0])) == 0 {
			nodes, rest = append(nodes, &Leaf{rest[0]}), rest[1:]
			continue
		}
		loop := g.open(rest[0])[0]
		part := g.only(func(s *poly.Statement) bool { return s.In(loop) })
		row := part.row(loop)
		nodes, rest = append(nodes, &Loop{Row: row, Body: inSourceOrder(part.enter(row))}), without(rest, func(s *poly.Statement) bool { return s.In(loop) })
	}
	return nodes
}
