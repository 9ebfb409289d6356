package analysis

import "heddle/internal/ir"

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

func newLiveness(g *cfg) *liveness {
	l := &liveness{}
	l.live = problem[action, varSet]{graph: &g.graph, backward: true, transfer: l.transfer, join: union}.solve(nil)
	return l
}

func (l *liveness) transfer(a action, live varSet) varSet {
	live = l.kill(a, live)
	a.visitUses(func(sym *ir.Symbol) {
		if IsScalarVariable(sym) {
			live = live.with(l.variables.number(sym), true)
		}
	})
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
