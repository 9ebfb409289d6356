package schedule

import (
	"cmp"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// GridAxis is an axis of a device's threads. Neighbours along X should touch neighbouring elements.
type GridAxis uint8

// The axes.
const (
	X GridAxis = iota + 1
	Y
	Z
)

func (a GridAxis) String() string { return [...]string{X: "x", Y: "y", Z: "z"}[a] }

// mostPrivate is the most elements that a temporary may have in one thread of a device.
const mostPrivate = 128

// Offload schedules a model for a host and its devices, in the form that [Distribute] has.
func Offload(model *poly.Model, options Options) Node {
	return newPlanner(model, options).offload(newGroup(model))
}

// launch is a group whose threads on a device share some loops, or with no loops one for the host.
type launch struct {
	group
	loops []*poly.Loop
	// done is set instead for a node that needs no more planning.
	done Node
}

func (p *planner) offload(g group) (nodes Sequence) {
	var launches []launch
	for _, part := range g.components() {
		for _, next := range p.launchesOf(part) {
			if last := len(launches) - 1; last >= 0 && launches[last].done == nil && next.done == nil && slices.Equal(launches[last].loops, next.loops) {
				joined := g.joining(launches[last].group, next.group)
				if !slices.ContainsFunc(next.loops, func(loop *poly.Loop) bool { return !joined.parallel(joined.row(loop)) }) && (len(next.loops) == 0 || p.fitsThreads(joined)) {
					launches[last].group = joined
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
		case len(l.loops) > 0:
			nodes = append(nodes, p.kernel(l))
		default:
			l.loose = false
			_, cut := p.staged(g, []group{l.group})
			nodes = append(nodes, p.phaseOf(&Phase{Order: Tasks, OnHost: true, Cuts: []Cut{cut}, Ranks: []int64{0}}, l.group, []group{l.group}))
		}
	}
	return nodes
}

// launchesOf plans a group that its dependences or its temporaries hold together.
func (p *planner) launchesOf(g group) []launch {
	common := g.common()
	if len(common) == 0 {
		return []launch{{group: g}}
	}
	if loops := p.threadLoops(g); len(loops) > 0 {
		return []launch{{group: g, loops: loops}}
	}
	// A launch for each row of a matrix would be all latency.
	if depth := len(g.substantial(g.heaviest())); depth > 2 || depth > 1 && g.isTime(common[0]) {
		row := g.row(common[0])
		if body := p.offload(g.enter(row)); SharedWork(body) > 0.5 {
			return []launch{{done: &Loop{Row: row, Body: body}}}
		}
	}
	return []launch{{group: g}}
}

// threadLoops returns up to three loops for the threads of a device, the one along X last. It returns none if g cannot run there.
func (p *planner) threadLoops(g group) []*poly.Loop {
	if slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool { return WhyOnHost(s) != "" }) || !p.fitsThreads(g) {
		return nil
	}
	loops := without(g.common(), func(loop *poly.Loop) bool {
		return loop.Trips < fewestTiles || !g.parallel(g.row(loop)) || g.runsOnce(loop)
	})
	if len(loops) == 0 {
		return nil
	}
	// Of the loops that make the most accesses neighbours, the innermost.
	neighbours := func(loop *poly.Loop) (work float64) {
		for _, s := range g.stmts {
			for _, a := range s.Accesses {
				if last := len(a.Subscripts) - 1; a.Array.Base != nil && a.Uses(loop.Iterator) {
					work += g.weight(s) * pick(a.Subscripts[last].Coef(loop.Iterator) != 0, 1.0, -1)
				}
			}
		}
		return work
	}
	slices.SortStableFunc(loops, func(a, b *poly.Loop) int { return cmp.Compare(neighbours(a), neighbours(b)) })
	return loops[max(0, len(loops)-int(Z)):]
}

// fitsThreads reports whether the scratch arrays that live in one iteration of g are small, and of a known size.
func (p *planner) fitsThreads(g group) bool {
	return !slices.ContainsFunc(poly.ArraysOf(g.stmts), func(array *poly.Array) bool {
		references := poly.References(p.model.Statements, array)
		if !array.IsTemporary() || !slices.ContainsFunc(array.Private, func(loop *poly.Loop) bool { return slices.Contains(g.common(), loop) }) {
			return false
		}
		elements := int64(1)
		for d := len(array.Private); d < len(references[0].Subscripts) && elements <= mostPrivate; d++ {
			r, bounded := p.model.SubscriptRange(references, d)
			if !bounded {
				return true
			}
			extent, fixed := ir.IntValue(r.Extent())
			elements *= pick(fixed, min(extent, mostPrivate+1), mostPrivate+1)
		}
		return elements > mostPrivate
	})
}

// WhyOnHost returns why no device can run s, or "".
func WhyOnHost(s *poly.Statement) string {
	switch {
	case ir.Find(s.Body, func(inner ir.Stmt) bool { _, calls := inner.(*ir.Call); return calls }) != nil:
		return "it calls a function that is not inlined"
	case ir.Find(s.Body, func(inner ir.Stmt) bool {
		switch inner.(type) {
		case *ir.Goto, *ir.Switch:
			return true
		}
		return false
	}) != nil:
		return "it has a goto or a switch"
	case HasComplex(s) || slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return a.Array.Elem.IsComplex() }):
		return "it computes with complex numbers"
	case hasExpr(s.Body, func(e ir.Expr) bool { return ir.IsPointer(e.Type()) }):
		return "it computes with pointers"
	case slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
		return a.Array.Base != nil && a.Array.Indirect() && ir.ElemOf(ir.ElemOf(a.Array.Base.Symbol.Type)) != a.Array.Elem
	}):
		return "it reaches elements through pointers other than a plain table of rows"
	case slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return a.Array.Hidden || a.Array.Elem == ir.Bool && !a.Array.IsTemporary() }):
		return "it keeps a `_Bool` in memory"
	case hasExpr(s.Body, func(e ir.Expr) bool {
		call, ok := e.(*ir.Apply)
		return ok && (call.Func.Arity() == 0 || call.Result != call.Args[0].Type() || call.Func == "nearbyint")
	}):
		return "it calls a function that devices lack"
	}
	return ""
}

// kernel returns the phase of a launch. The devices divide its outermost loop.
func (p *planner) kernel(l launch) Node {
	cut := p.cutAlong(l.group, l.row(l.common()[slices.IndexFunc(l.common(), func(loop *poly.Loop) bool { return slices.Contains(l.loops, loop) })]))
	cut.Cyclic = false
	phase := &Phase{Order: Offloaded, Cuts: []Cut{cut}}
	g := l.confine(phase.Within)
	if phase.Flows = g.deps; len(g.stmts) == 0 {
		return Sequence{}
	}
	body := &phase.Body
	for i, loop := range l.loops {
		row := g.row(loop)
		if row.Descending {
			row = row.reversed()
		}
		threads := &Loop{Row: row, Along: GridAxis(len(l.loops) - i)}
		g, *body, body = g.enter(row), threads, &threads.Body
	}
	*body = inSourceOrder(g)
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

// CallsLibrary reports whether any of a plan's kernels needs a device's math library.
func CallsLibrary(plan Node) bool {
	return slices.ContainsFunc(All[*Phase](plan), func(n *Phase) bool {
		return n.Order == Offloaded && slices.ContainsFunc(Statements(n), func(s *poly.Statement) bool {
			return hasExpr(s.Body, func(e ir.Expr) bool { call, ok := e.(*ir.Apply); return ok && !call.Func.IsInstruction() })
		})
	})
}
