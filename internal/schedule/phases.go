package schedule

import (
	"slices"

	"heddle/internal/poly"
)

// stageName is that of a row that counts groups of statements.
const stageName = "stage"

// Distribute schedules a model for several memory spaces. The plan is a [Sequence] of [Phase] nodes,
// perhaps inside [Loop] and [Split] nodes that all the spaces follow together.
func Distribute(model *poly.Model, options Options) Node {
	plan := newPlanner(model, options).phases(newGroup(model))
	deepenHalos(plan)
	return plan
}

func (p *planner) phases(g group) Sequence {
	var parts, dealings []dealing
	for _, part := range g.components() {
		parts = append(parts, p.deal(part)...)
	}
	for _, next := range g.repeating(parts) {
		if last := len(dealings) - 1; last >= 0 {
			if fused, ok := fuseDealings(g, dealings[last], next); ok {
				dealings[last] = fused
				continue
			}
		}
		dealings = append(dealings, next)
	}
	var nodes Sequence
	for len(dealings) > 0 {
		stages := countLeading(dealings, func(d dealing) bool { return d.isStageOf(dealings[0]) })
		tasks := countLeading(dealings, dealing.isTask)
		switch d := dealings[0]; {
		case stages > 1 && g.passesAlong(dealings[:stages]):
			nodes, dealings = append(nodes, p.stagePipeline(g, dealings[:stages])), dealings[stages:]
		case tasks > 1 || tasks == 1 && len(d.cuts) == 0:
			nodes, dealings = append(nodes, p.taskLevels(g, dealings[:tasks])...), dealings[tasks:]
		case d.rank == EveryRank:
			nodes, dealings = append(nodes, p.repeated(g, d.group)), dealings[1:]
		case d.done != nil:
			nodes, dealings = append(nodes, d.done), dealings[1:]
		default:
			nodes, dealings = append(nodes, p.phase(d)), dealings[1:]
		}
	}
	return nodes
}

// repeating has every space do a loop's cheap work on scalars, and on vectors that they all read whole anyway, which saves sending the results.
func (g group) repeating(dealings []dealing) []dealing {
	isWhole := func(array *poly.Array) bool {
		return slices.ContainsFunc(dealings, func(d dealing) bool {
			return len(d.cuts) > 0 && d.order <= Gathered && slices.ContainsFunc(poly.References(d.stmts, array), func(r poly.Reference) bool {
				return r.IsAffine() && !d.cuts[0].Moves(r) && len(d.substantial(r.Statement)) > 1 && d.elements(r.Statement, r.Access) > 1
			})
		})
	}
	changes := func(array *poly.Array) bool {
		return slices.ContainsFunc(poly.References(g.stmts, array), poly.Reference.IsWrite)
	}
	for i, d := range dealings {
		if d.done != nil || len(g.open(d.stmts[0])) == len(d.stmts[0].Loops) || d.rank > AnyRank && d.order == Tasks || IsRequested(d.stmts) {
			continue
		}
		arrays := poly.ArraysOf(d.stmts)
		onVectors := len(d.cuts) == 1 && d.order == Together && len(d.substantial(d.heaviest())) == 1 && !d.isCostly() &&
			!slices.ContainsFunc(arrays, func(array *poly.Array) bool { return array.IsTemporary() || changes(array) && !isWhole(array) })
		onScalars := len(d.cuts) == 0 && d.isScalarWork() && !slices.ContainsFunc(arrays, func(array *poly.Array) bool { return array.Base != nil && changes(array) })
		if onVectors || onScalars {
			dealings[i].cuts, dealings[i].order, dealings[i].rank = nil, Tasks, EveryRank
		}
	}
	return dealings
}

// repeated returns a phase in which every space runs all of a part of g.
func (p *planner) repeated(g, part group) Node {
	_, cut := p.staged(g, []group{part})
	return p.phaseOf(&Phase{Order: Tasks, Cuts: []Cut{cut}, Ranks: []int64{EveryRank}}, part, []group{part})
}

func countLeading[T any](list []T, test func(T) bool) int {
	if at := slices.IndexFunc(list, func(item T) bool { return !test(item) }); at >= 0 {
		return at
	}
	return len(list)
}

// isTask reports whether d is better run whole on one space than by all of them in turn.
func (d dealing) isTask() bool { return d.isSerial() && (len(d.cuts) == 0 || d.isCostly()) }

// isStageOf reports whether d is a recurrence, or cheap work, along the same outermost loop as the recurrence first.
func (d dealing) isStageOf(first dealing) bool {
	return (d.isSerial() || d.done == nil && !d.isCostly()) && first.isSerial() && len(d.common()) > 0 && len(first.common()) > 0 && d.common()[0] == first.common()[0] &&
		!slices.ContainsFunc(d.stmts, func(s *poly.Statement) bool { return rankOf(s) != AnyRank })
}

// passesAlong reports whether two of the stages are costly, and some feed others.
func (g group) passesAlong(stages []dealing) bool {
	return len(without(stages, func(d dealing) bool { return !d.isCostly() })) > 1 && slices.ContainsFunc(stages[1:], func(d dealing) bool {
		return slices.ContainsFunc(stages, func(earlier dealing) bool { return g.feeds(earlier, d) })
	})
}

func (g group) feeds(a, b dealing) bool {
	return a.stmts[0] != b.stmts[0] && slices.ContainsFunc(g.deps, func(d poly.Dependence) bool {
		return slices.Contains(a.stmts, d.From.Statement) && slices.Contains(b.stmts, d.To.Statement)
	})
}

// staged returns the union of some groups, with a cut that counts them.
func (p *planner) staged(g group, parts []group) (group, Cut) {
	row, all := Row{Name: stageName, Time: map[*poly.Statement]poly.Affine{}}, parts[0]
	for i, part := range parts {
		all = g.joining(all, part)
		for _, s := range part.stmts {
			row.Time[s] = poly.Constant(int64(i))
		}
	}
	return all, Cut{Axis: p.axis(row, 1, 1, 0)}
}

// stagePipeline gives each space some stages of a loop, and passes stretches of its iterations down them.
func (p *planner) stagePipeline(g group, stages []dealing) Node {
	// A cheap stage goes with the costly one before it.
	var parts []group
	costly := false
	for _, d := range stages {
		if len(parts) == 0 || costly && d.isCostly() {
			parts = append(parts, d.group)
		} else {
			parts[len(parts)-1] = g.joining(parts[len(parts)-1], d.group)
		}
		costly = costly || d.isCostly()
	}
	all, across := p.staged(g, parts)
	return p.phaseOf(&Phase{Order: Waves, Cuts: []Cut{across, p.cutAlong(all, all.row(all.common()[0]))}}, all, parts)
}

// taskLevels returns phases of independent tasks, each as early as it can be. Those that are put on one rank become one.
func (p *planner) taskLevels(g group, tasks []dealing) (nodes Sequence) {
	levels := make([]int, len(tasks))
	for i, task := range tasks {
		for j, earlier := range tasks[:i] {
			if g.feeds(earlier, task) {
				levels[i] = max(levels[i], levels[j]+pick(task.rank == earlier.rank && (task.rank != AnyRank || task.isScalarWork() && earlier.isScalarWork()), 0, 1))
			}
		}
	}
	for level := range slices.Max(levels) + 1 {
		var parts []group
		var ranks []int64
		places := map[int64]int{}
		for i, task := range tasks {
			at, joins := places[task.rank]
			switch shares := task.rank != AnyRank || task.isScalarWork(); {
			case levels[i] != level:
			case joins && shares:
				parts[at] = g.joining(parts[at], task.group)
			default:
				if shares {
					places[task.rank] = len(parts)
				}
				parts, ranks = append(parts, task.group), append(ranks, task.rank)
			}
		}
		all, cut := p.staged(g, parts)
		nodes = append(nodes, p.phaseOf(&Phase{Order: Tasks, Cuts: []Cut{cut}, Ranks: ranks}, all, parts))
	}
	return nodes
}

// isScalarWork reports whether d has no loop and writes no array, so that it matters little where it runs.
func (d dealing) isScalarWork() bool {
	return !slices.ContainsFunc(d.stmts, func(s *poly.Statement) bool {
		return len(d.open(s)) > 0 || HidesLoop(s) || slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return a.Write && a.Array.Base != nil })
	})
}

func (p *planner) phase(d dealing) Node {
	return p.phaseOf(&Phase{Order: d.order, Cuts: d.cuts, Reductions: d.reductions}, d.group, []group{d.group})
}

// phaseOf completes a phase of the statements of g, which run part by part within a tile.
func (p *planner) phaseOf(phase *Phase, g group, parts []group) Node {
	phase.Flows = g.confine(phase.Within).deps
	var body Sequence
	for _, part := range parts {
		if part = part.confine(phase.Within); len(part.stmts) == 0 {
			continue
		}
		if phase.Order == Gathered {
			row := phase.Cuts[0].Row
			if phase.Cuts[0].Backwards {
				row = row.reversed()
			}
			body = append(body, &Spread{Axes: []Axis{p.axis(row, 1, 1, 0)}, Reductions: phase.Reductions, Body: p.nest(part)})
		} else {
			body = append(body, p.steps(part)...)
		}
	}
	phase.Body = body
	return phase
}

// reversed returns a row that runs the other way.
func (r Row) reversed() Row {
	times := r.Time
	r.Time, r.Descending = map[*poly.Statement]poly.Affine{}, !r.Descending
	for s, time := range times {
		r.Time[s] = time.Times(-1)
	}
	return r
}
