package schedule

import (
	"maps"
	"slices"

	"heddle/internal/poly"
)

// group is some statements at one point of a plan in the making, with the
// dependences that the nodes above have not yet satisfied. It is immutable.
// Every question of legality is answered here.
type group struct {
	solver *poly.Solver
	stmts  []*poly.Statement
	deps   []poly.Dependence
	state  map[*poly.Statement]progress
	// loose lets statements that share a temporary be scheduled apart, at the price of storing all its copies.
	loose bool
	// spacious does that whatever their number, once a tile of the outermost loop bounds it.
	spacious bool
	// asWritten keeps the source's loop order.
	asWritten bool
	// unpacked rules out register tiles, where many short ones would not pay for storing their operands.
	unpacked bool
	// narrow is set inside a narrow strip.
	narrow bool
	// relayed temporaries pass from one stage of a relay to another, laid out in the source's order.
	relayed []*poly.Array
	posted  Ledger
}

// progress is how far the plan has come with one statement.
type progress struct {
	domain poly.Polyhedron
	// skews are the sides of the pipeline tiles around it, which may tie one open loop to another.
	skews poly.Polyhedron
	// open loops are still to be generated; tiled ones among them are confined to
	// a tile of bounded size, and strips to one cut for moving them innermost.
	open, tiled, strips []*poly.Loop
	// packed accesses read a copy that a strip has made.
	packed []*poly.Access
}

func newGroup(model *poly.Model) group {
	g := group{solver: model.Solver, stmts: model.Statements, deps: model.Dependences(), state: map[*poly.Statement]progress{}}
	for _, s := range g.stmts {
		g.state[s] = progress{domain: s.Domain, open: s.Loops}
	}
	return g
}

func (g group) open(s *poly.Statement) []*poly.Loop { return g.state[s].open }

// common returns the open loops that enclose every statement, outermost first.
func (g group) common() []*poly.Loop {
	return without(g.open(g.stmts[0]), func(loop *poly.Loop) bool {
		return slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool { return !slices.Contains(g.open(s), loop) })
	})
}

// without returns a copy of list without the elements of which drop holds.
func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

// pick returns a if first holds, and otherwise b.
func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// only returns the group of the statements of which keep holds.
func (g group) only(keep func(*poly.Statement) bool) group {
	g.stmts = without(g.stmts, func(s *poly.Statement) bool { return !keep(s) })
	g.deps = without(g.deps, func(d poly.Dependence) bool { return !keep(d.From.Statement) || !keep(d.To.Statement) })
	return g
}

// joining returns the part of g that the given parts make up, with the dependences between them.
func (g group) joining(a, b group) group {
	joined := g.only(func(s *poly.Statement) bool { return slices.Contains(a.stmts, s) || slices.Contains(b.stmts, s) })
	joined.loose = a.loose || b.loose
	return joined
}

// row returns the row that follows a loop around all the statements.
func (g group) row(loop *poly.Loop) Row {
	row := Row{Name: loop.Name(), Descending: loop.Descending, Time: map[*poly.Statement]poly.Affine{}, loops: map[*poly.Statement]*poly.Loop{}}
	for _, s := range g.stmts {
		row.Time[s], row.loops[s] = loop.Time(), loop
	}
	return row
}

// merged returns the row that is r for its statements and other for the other's.
func (r Row) merged(other Row) Row {
	r.Time, r.loops = maps.Clone(r.Time), maps.Clone(r.loops)
	maps.Copy(r.Time, other.Time)
	maps.Copy(r.loops, other.loops)
	return r
}

// ends returns the times on r of the two ends of a dependence.
func (r Row) ends(d poly.Dependence) (from, to poly.Affine) {
	return r.Time[d.From.Statement], r.Time[d.To.Statement].Far()
}

// legal reports whether no dependence runs backwards along row.
func (g group) legal(row Row) bool {
	return !slices.ContainsFunc(g.deps, func(d poly.Dependence) bool {
		from, to := row.ends(d)
		return !g.solver.Implies(d.Pairs, poly.AtLeast(to, from))
	})
}

// crosses reports whether d can join two positions of row.
func (g group) crosses(row Row, d poly.Dependence) bool {
	return !g.solver.Implies(d.Pairs, poly.Same(row.ends(d)))
}

// parallel reports whether the positions of row are independent.
func (g group) parallel(row Row) bool {
	return !slices.ContainsFunc(g.deps, func(d poly.Dependence) bool { return g.crosses(row, d) })
}

// forward reports whether every dependence along row follows the text, so that
// running each statement for several positions at once keeps it.
func (g group) forward(row Row) bool {
	return !slices.ContainsFunc(g.deps, func(d poly.Dependence) bool {
		from, to := slices.Index(g.stmts, d.From.Statement), slices.Index(g.stmts, d.To.Statement)
		return (from > to || from == to && (d.From.Write || HidesLoop(d.From.Statement))) && g.crosses(row, d)
	})
}

// narrowed returns g with each dependence confined by more, and without those that vanish.
func (g group) narrowed(more func(poly.Dependence) poly.Polyhedron) group {
	deps := g.deps
	g.deps = nil
	for _, d := range deps {
		before := len(d.Pairs)
		if d.Pairs = d.Pairs.And(more(d)...); len(d.Pairs) == before || !g.solver.Empty(d.Pairs) {
			g.deps = append(g.deps, d)
		}
	}
	return g
}

func (g group) updated(change func(*poly.Statement, *progress)) group {
	g.state = maps.Clone(g.state)
	for _, s := range g.stmts {
		state := g.state[s]
		change(s, &state)
		g.state[s] = state
	}
	return g
}

// enter returns the group inside one iteration of a loop over row.
func (g group) enter(row Row) group {
	return g.narrowed(func(d poly.Dependence) poly.Polyhedron { return poly.Polyhedron{poly.Same(row.ends(d))} }).
		updated(func(s *poly.Statement, state *progress) {
			state.open = without(state.open, func(loop *poly.Loop) bool { return loop == row.loops[s] })
		})
}

// tile returns the group inside one tile of row.
func (g group) tile(row Row) group {
	return g.updated(func(s *poly.Statement, state *progress) { state.tiled = append(slices.Clip(state.tiled), row.loops[s]) })
}

// strip returns the group inside one strip of row.
func (g group) strip(row Row) group {
	return g.tile(row).updated(func(s *poly.Statement, state *progress) {
		state.strips = append(slices.Clip(state.strips), row.loops[s])
	})
}

func (g group) isTiled(s *poly.Statement, loop *poly.Loop) bool {
	return slices.Contains(g.state[s].tiled, loop)
}

// confine returns the group of the instances that satisfy constraints.
func (g group) confine(constraints func(*poly.Statement) poly.Polyhedron) group {
	g = g.updated(func(s *poly.Statement, state *progress) { state.domain = state.domain.And(constraints(s)...) })
	return g.only(func(s *poly.Statement) bool { return !g.solver.Empty(g.state[s].domain) }).
		narrowed(func(d poly.Dependence) poly.Polyhedron {
			return constraints(d.From.Statement).And(constraints(d.To.Statement).Map(poly.Affine.Far)...)
		})
}

// glued reports whether the statements that share a temporary must stay together so that few of its copies are alive.
func (g group) glued(temporary *poly.Array, s *poly.Statement) bool {
	unbounded := without(temporary.Private, func(loop *poly.Loop) bool { return !slices.Contains(g.open(s), loop) || g.isTiled(s, loop) })
	if len(unbounded) == 0 || g.spacious {
		return false
	}
	// Stored whole, it must be no larger than the data: not a copy of an array for every time step.
	return !g.loose || len(temporary.Private) >= len(g.heaviest().Loops) || len(unbounded) > 1 && slices.ContainsFunc(unbounded, g.isTime)
}

// isTime reports whether loop goes over the same memory again and again.
func (g group) isTime(loop *poly.Loop) bool {
	return !slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool {
		return slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return a.Array.Base != nil && a.Uses(loop.Iterator) && g.sweeps(s, a, loop) })
	})
}

// sweeps reports whether a, which moves with loop, is more than one value for each of its iterations.
func (g group) sweeps(s *poly.Statement, a *poly.Access, loop *poly.Loop) bool {
	return slices.ContainsFunc(g.open(s), func(other *poly.Loop) bool { return other != loop && a.Uses(other.Iterator) })
}

// ties returns the dependences that glue statements together.
func (g group) ties() []poly.Dependence {
	return without(g.deps, func(d poly.Dependence) bool { return !g.glued(d.From.Array, d.From.Statement) })
}

// components splits g as finely as the dependences allow, in an order that
// respects them and otherwise follows the source.
func (g group) components() []group { return g.componentsTiedBy(g.ties()) }

func (g group) componentsTiedBy(ties []poly.Dependence) []group {
	n := len(g.stmts)
	reaches := make([][]bool, n)
	for i := range reaches {
		reaches[i] = make([]bool, n)
		reaches[i][i] = true
	}
	index := func(r poly.Reference) int { return slices.Index(g.stmts, r.Statement) }
	for _, d := range g.deps {
		reaches[index(d.From)][index(d.To)] = true
	}
	for _, d := range ties {
		reaches[index(d.To)][index(d.From)] = true
	}
	for via := range n {
		for from := range n {
			for to := range n {
				reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
			}
		}
	}
	var parts []group
	placed := make([]bool, n)
	ready := func(i int) bool {
		for earlier := range n {
			if !placed[earlier] && reaches[earlier][i] && !reaches[i][earlier] {
				return false
			}
		}
		return !placed[i]
	}
	for i := 0; i < n; i++ {
		if !ready(i) {
			continue
		}
		first := i
		part := g.only(func(s *poly.Statement) bool {
			other := slices.Index(g.stmts, s)
			return reaches[first][other] && reaches[other][first]
		})
		for _, s := range part.stmts {
			placed[slices.Index(g.stmts, s)] = true
		}
		parts, i = append(parts, part), -1
	}
	return parts
}

// related reports whether two rows walk the same data, so that one loop for both would reuse it.
func related(a group, rowA Row, b group, rowB Row) bool {
	for _, s := range a.stmts {
		for _, t := range b.stmts {
			if rowA.loops[s] == rowB.loops[t] || sharesDimension(s, rowA.loops[s], t, rowB.loops[t]) {
				return rowA.Descending == rowB.Descending
			}
		}
	}
	return false
}

func sharesDimension(s *poly.Statement, loopS *poly.Loop, t *poly.Statement, loopT *poly.Loop) bool {
	for _, x := range s.Accesses {
		for _, y := range poly.References([]*poly.Statement{t}, x.Array) {
			for d, subscript := range x.Subscripts {
				if coef := subscript.Coef(loopS.Iterator); coef != 0 && coef == y.Subscripts[d].Coef(loopT.Iterator) {
					return true
				}
			}
		}
	}
	return false
}
