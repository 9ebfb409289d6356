package schedule

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Describe says in one line what a plan does with the statements of which about holds.
func Describe(plan Node, about func(*poly.Statement) bool) string {
	var phrases []string
	for _, node := range All[Node](plan) {
		if stmts := statementsAbout(node, about); len(stmts) > 0 {
			for _, phrase := range phrasesOf(node, heaviestOf(stmts)) {
				if !slices.Contains(phrases, phrase) {
					phrases = append(phrases, phrase)
				}
			}
		}
	}
	if slices.ContainsFunc(All[*Loop](plan), func(n *Loop) bool { return n.Stretches != nil && len(statementsAbout(n, about)) > 0 }) {
		phrases = append(phrases, "several steps at once if blocks are large")
	}
	return strings.Join(without(phrases, func(phrase string) bool { return slices.Contains(phrases, phrase+inLockstep) }), "; ")
}

const inLockstep = ", in lockstep"

func statementsAbout(node Node, about func(*poly.Statement) bool) []*poly.Statement {
	return without(Statements(node), func(s *poly.Statement) bool { return !about(s) })
}

func phrasesOf(node Node, s *poly.Statement) []string {
	var names []string
	for _, row := range Rows(node) {
		names = append(names, row.nameFor(s))
	}
	switch n := node.(type) {
	case *Phase:
		return n.phrases(names, s)
	case *Kernel:
		return n.phrases(names, s)
	case *Spread:
		if len(n.Targets) > 0 {
			return []string{"threads over the elements of " + list(targetNames(n.Targets)) + ", for which an inspector finds the iterations of " + names[0]}
		}
		phrases := []string{"threads over " + list(names)}
		for _, r := range n.Reductions {
			phrases = append(phrases, fmt.Sprintf("`%s` reduced tile by tile", r.Array.Name))
		}
		return phrases
	case *Pipeline:
		for _, axis := range n.tiledAxes()[len(names):] {
			names = append(names, axis.Row.nameFor(s))
		}
		return []string{"threads in a pipeline of tiles over " + list(names)}
	case *Relay:
		return []string{"threads over " + names[0] + ", taking turns at " + list(quotedNames(n.Carried))}
	case *Split:
		return []string{"the loop over " + names[0] + " split where its dependences change"}
	case *Tile:
		if n.Axis.Multiple == narrowStrip {
			return []string{fmt.Sprintf("%d iterations of %s interleaved", narrowStrip, names[0])}
		}
	case *Loop:
		if n.Lockstep {
			return []string{"vectors along " + names[0] + inLockstep}
		}
		if n.Hint == ir.Independent {
			return []string{"vectors along " + names[0]}
		}
	case *Contraction:
		return []string{
			fmt.Sprintf("a %dx%d register tile on packed panels updates `%s`", n.TileRows, n.TileColumns(), n.Result.Array.Name),
			"order over " + list(loopNames(n.Depth)) + " kept",
		}
	}
	return nil
}

// Describe says how the ranks share a phase.
func (n *Phase) Describe() string { return phrasesOf(n, heaviestOf(Statements(n)))[0] }

func (n *Phase) phrases(names []string, s *poly.Statement) []string {
	dealt := pick(n.Cuts[0].Cyclic, "blocks of "+names[0]+" dealt round the ranks", "a block of "+names[0]+" for each rank")
	switch {
	case n.Place == OnEveryDevice:
		return []string{"a kernel, with a block of " + names[0] + " for each device"}
	case n.hasWavefronts():
		return []string{"a kernel for each wavefront, on one device"}
	case n.Place == OnFirstDevice:
		return []string{"a kernel, on one device"}
	case n.Place == OnHost:
		return []string{"on the host"}
	case n.Order == Stretched:
		return []string{dealt + ", for several steps"}
	case n.Order == Swept:
		return []string{names[0] + " over each rank's part of a mesh"}
	case n.IsRepeated():
		return []string{"repeated on every rank"}
	case n.Order == Tasks && n.Ranks[n.Cuts[0].Row.Time[s].Const] != AnyRank:
		return []string{fmt.Sprintf("a task on rank %d", n.Ranks[n.Cuts[0].Row.Time[s].Const])}
	case n.Order == Tasks:
		return []string{pick(len(n.Ranks) > 1, fmt.Sprintf("one of %d tasks for the ranks", len(n.Ranks)), "a task for the rank that has its data")}
	case n.IsStaged():
		return []string{"ranks in a pipeline of stages, along " + names[1]}
	case n.Order == Waves && len(names) == 1:
		return []string{dealt + ", in turn"}
	case n.Order == Waves:
		return []string{dealt + ", in a wavefront along " + names[1]}
	case n.Order == Grid:
		return []string{"a grid of ranks over " + list(names)}
	case len(names) > 1:
		dealt += ", cut along " + names[1] + " too if ranks are many"
	}
	phrases := []string{dealt}
	if n.Deepens && n.Cuts[0].Reach > 0 {
		phrases = append(phrases, "deeper halos if blocks are small")
	}
	for _, r := range n.Reductions {
		phrases = append(phrases, fmt.Sprintf("`%s` reduced rank by rank", r.Array.Name))
	}
	return phrases
}

func (r Row) nameFor(s *poly.Statement) string {
	if loop := r.loops[s]; loop != nil {
		return loop.Name()
	}
	if name, skewed := strings.CutSuffix(r.Name, skewedSuffix); skewed {
		return name + " (skewed)"
	}
	return r.Name
}

func loopNames(loops []*poly.Loop) []string {
	names := make([]string, len(loops))
	for i, loop := range loops {
		names[i] = loop.Name()
	}
	return names
}

func quotedNames(arrays []*poly.Array) []string {
	var names []string
	for _, array := range arrays {
		if name := "`" + array.Name + "`"; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func list(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// Obstacle returns a dependence that keeps the outermost loop around stmts in order, if there is one.
func Obstacle(model *poly.Model, stmts []*poly.Statement) (poly.Dependence, bool) {
	g := newGroup(model).only(func(s *poly.Statement) bool { return slices.Contains(stmts, s) && len(s.Loops) > 0 })
	if len(g.stmts) == 0 {
		return poly.Dependence{}, false
	}
	loop := g.heaviest().Loops[0]
	g = g.only(func(s *poly.Statement) bool { return s.In(loop) })
	return mostTelling(without(g.deps, func(d poly.Dependence) bool { return !g.crosses(g.row(loop), d) }))
}

// mostTelling prefers a value that flows, which says more than storage that is reused.
func mostTelling(deps []poly.Dependence) (poly.Dependence, bool) {
	if len(deps) == 0 {
		return poly.Dependence{}, false
	}
	return deps[max(0, slices.IndexFunc(deps, func(d poly.Dependence) bool { return d.From.Write && d.To.Read }))], true
}

// IsFloatSum reports whether only the order of a floating-point sum or product is behind d.
func IsFloatSum(d poly.Dependence) bool {
	r := &Reduction{}
	return d.From.Access == d.To.Access && d.From.Array.Base == nil && d.From.Array.Elem.IsFloat() &&
		r.accepts(d.From.Statement, d.From.Statement.Body, d.From.Slot) && r.Folding == Arithmetic
}
