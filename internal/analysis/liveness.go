package analysis

import (
	"slices"

	"heddle/internal/ir"
)

// LiveAfter reports whether the value that sym holds when stmt, a statement of
// fn, completes normally may be read later. That is always so unless sym is an
// automatic scalar or pointer that is not exposed.
func (f *Facts) LiveAfter(fn *ir.Function, stmt ir.Stmt, sym *ir.Symbol) bool {
	return f.liveAt(fn, stmt, sym, func(e extent) point { return e.after })
}

// LiveBefore is like [Facts.LiveAfter] for the value that sym holds when stmt starts.
func (f *Facts) LiveBefore(fn *ir.Function, stmt ir.Stmt, sym *ir.Symbol) bool {
	return f.liveAt(fn, stmt, sym, func(e extent) point { return e.before })
}

func (f *Facts) liveAt(fn *ir.Function, stmt ir.Stmt, sym *ir.Symbol, end func(extent) point) bool {
	// The tree of a frozen function may not show all of its jumps.
	if !sym.IsAutomatic() || !IsScalarVariable(sym) || f.Exposed(sym) || fn.Frozen != "" {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	flow := f.flowOf(fn)
	if flow.live == nil {
		flow.live = newLiveness(flow.cfg)
	}
	where, found := flow.cfg.extents[stmt]
	return !found || flow.live.at(end(where), sym)
}

// liveness holds, by point, the scalar variables that the rest of a graph may read before it assigns them.
type liveness struct {
	variables numbering
	live      []varSet
}

// transferred is the numbers of the variables that an action assigns and uses. The solver crosses
// an edge many times, so they are found once.
type transferred struct{ killed, used []int }

func newLiveness(g *cfg) *liveness {
	l := &liveness{}
	numbered := graph[transferred]{in: g.in, out: g.out, edges: make([]edge[transferred], len(g.edges))}
	for i, e := range g.edges {
		numbered.edges[i] = edge[transferred]{e.from, e.to, l.number(e.action)}
	}
	l.live = problem[transferred, varSet]{graph: &numbered, backward: true, transfer: transferred.apply, join: union}.solve(nil)
	return l
}

func (l *liveness) number(a action) transferred {
	var t transferred
	a.visitUses(func(sym *ir.Symbol) {
		if IsScalarVariable(sym) {
			t.used = append(t.used, l.variables.number(sym))
		}
	})
	if sym := ir.Defined(a.stmt); sym != nil && !slices.Contains(t.used, l.variables.number(sym)) {
		t.killed = []int{l.variables.number(sym)}
	}
	return t
}

func (t transferred) apply(live varSet) varSet {
	for _, number := range t.killed {
		live = live.with(number, false)
	}
	for _, number := range t.used {
		live = live.with(number, true)
	}
	return live
}

// kill removes from a set the variable that the action is sure to assign.
func (l *liveness) kill(a action, set varSet) varSet {
	if sym := ir.Defined(a.stmt); sym != nil {
		return set.with(l.variables.number(sym), false)
	}
	return set
}

func (l *liveness) at(p point, sym *ir.Symbol) bool {
	return l.live[p].get(l.variables.number(sym))
}
