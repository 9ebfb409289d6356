package analysis

// A point is a node of a graph: a place in a function, or a function in the call graph.
type point int

type edge[A any] struct {
	from, to point
	action   A
}

// graph is a directed graph whose edges carry actions. The solver is fastest
// when most edges lead from lower points to higher ones.
type graph[A any] struct {
	edges []edge[A]
	// in and out index edges by point.
	in, out [][]int
}

func (g *graph[A]) newPoint() point {
	g.in, g.out = append(g.in, nil), append(g.out, nil)
	return point(len(g.in) - 1)
}

func (g *graph[A]) connect(from, to point, action A) {
	g.out[from] = append(g.out[from], len(g.edges))
	g.in[to] = append(g.in[to], len(g.edges))
	g.edges = append(g.edges, edge[A]{from, to, action})
}

// problem is a data-flow problem whose states S are immutable and start at their zero value.
type problem[A any, S comparable] struct {
	graph    *graph[A]
	backward bool
	// transfer carries a state across an edge.
	transfer func(A, S) S
	// join returns its first argument itself if the second adds nothing to it.
	join func(S, S) S
	// widen, if not nil, replaces join on the edges that close cycles.
	widen func(S, S) S
}

// solve returns a fixed point, by point, that includes the given states.
func (p problem[A, S]) solve(given map[point]S) []S {
	count := len(p.graph.in)
	states, settled := make([]S, count), make([]bool, count)
	for at, state := range given {
		states[at] = state
	}
	// A sweep goes back as soon as a cycle changes, so that each loop settles before what follows it is visited.
	for turn := 0; turn < count; turn++ {
		if at := point(p.turnOf(point(turn))); !settled[at] {
			settled[at] = true
			turn = min(turn, p.propagate(at, states, settled)-1)
		}
	}
	return states
}

// turnOf returns a point's place in the sweep. It is its own inverse.
func (p problem[A, S]) turnOf(at point) int {
	if p.backward {
		return len(p.graph.in) - 1 - int(at)
	}
	return int(at)
}

// propagate sends the state at a point to its neighbours, and returns the earliest turn of one that changed.
func (p problem[A, S]) propagate(at point, states []S, settled []bool) (earliest int) {
	earliest = len(states)
	leaving := p.graph.out[at]
	if p.backward {
		leaving = p.graph.in[at]
	}
	for _, index := range leaving {
		e := p.graph.edges[index]
		target, closesCycle := e.to, e.to <= e.from
		if p.backward {
			target = e.from
		}
		combine := p.join
		if closesCycle && p.widen != nil {
			combine = p.widen
		}
		if state := combine(states[target], p.transfer(e.action, states[at])); state != states[target] {
			states[target], settled[target] = state, false
			earliest = min(earliest, p.turnOf(target))
		}
	}
	return earliest
}

// narrow recomputes each state of a solved forward problem from its
// predecessors, which takes back some of what widening gave away.
func (p problem[A, S]) narrow(states []S) {
	for at, arriving := range p.graph.in {
		if len(arriving) == 0 {
			continue
		}
		var state S
		for _, index := range arriving {
			e := p.graph.edges[index]
			state = p.join(state, p.transfer(e.action, states[e.from]))
		}
		states[at] = state
	}
}
