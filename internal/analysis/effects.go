package analysis

import "heddle/internal/ir"

// CallsMayTouch reports whether the code that a Call or Opaque statement in
// stmt runs may read or write the variable sym.
func (f *Facts) CallsMayTouch(stmt ir.Stmt, sym *ir.Symbol) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return ir.Find(stmt, func(s ir.Stmt) bool { return f.calleeAccess(s, sym) != 0 }) != nil
}

// access is a set of ways to use a variable.
type access uint8

const (
	reads access = 1 << iota
	writes
)

// summary says how a function and its callees use the variables that are
// static and not exposed. Every call is assumed to use the exposed ones.
type summary = *varMap[access]

// effects holds the summary of each function, and that of the world outside
// the unit, which may call any function that is exposed.
type effects struct {
	variables numbering
	points    map[*ir.Function]point
	outside   point
	summaries []summary
}

// calleeAccess returns how the code that s calls, if any, may use sym.
func (f *Facts) calleeAccess(s ir.Stmt, sym *ir.Symbol) access {
	if !RunsOtherCode(s) {
		return 0
	}
	if f.Exposed(sym) {
		return reads | writes
	}
	if sym.IsAutomatic() {
		return 0
	}
	if f.effects == nil {
		f.effects = newEffects(f)
	}
	var result access
	for _, callee := range f.effects.callees(f, s) {
		result |= f.effects.summaries[callee].get(f.effects.variables.number(sym))
	}
	return result
}

func newEffects(f *Facts) *effects {
	e := &effects{points: map[*ir.Function]point{}}
	var g graph[struct{}] // edges lead from callees to their callers
	for _, fn := range f.unit.Functions {
		e.points[fn] = g.newPoint()
	}
	e.outside = g.newPoint()

	own := map[point]summary{}
	for _, fn := range f.unit.Functions {
		caller, connected := e.points[fn], map[point]bool{}
		if f.Exposed(fn.Symbol) {
			g.connect(caller, e.outside, struct{}{})
		}
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			own[caller] = e.addAccesses(f, own[caller], s)
			for _, callee := range e.callees(f, s) {
				if !connected[callee] {
					connected[callee] = true
					g.connect(callee, caller, struct{}{})
				}
			}
			return true
		})
	}
	e.summaries = problem[struct{}, summary]{
		graph:    &g,
		transfer: func(_ struct{}, s summary) summary { return s },
		join:     func(a, b summary) summary { return a.merge(b, func(x, y access) access { return x | y }) },
	}.solve(own)
	return e
}

// callees returns the points of the code that s itself may run.
func (e *effects) callees(f *Facts, s ir.Stmt) []point {
	switch s := s.(type) {
	case *ir.Opaque:
		return []point{e.outside}
	case *ir.Call:
		if fn := f.Callee(s); fn != nil {
			return []point{e.points[fn]}
		}
		if fn := f.calls.bodies[s.Callee]; fn != nil {
			return []point{e.points[fn], e.outside}
		}
		if f.libraryBehaviour(s) == unknownBehaviour {
			return []point{e.outside}
		}
	}
	return nil
}

// addAccesses returns sum with what s itself does added.
func (e *effects) addAccesses(f *Facts, sum summary, s ir.Stmt) summary {
	add := func(sym *ir.Symbol, how access) {
		if sym != nil && !sym.IsAutomatic() && !f.Exposed(sym) {
			number := e.variables.number(sym)
			sum = sum.with(number, sum.get(number)|how)
		}
	}
	VisitUses(s, func(sym *ir.Symbol) { add(sym, reads) })
	for _, sym := range Assigned(s) {
		add(sym, writes)
	}
	if assign, ok := s.(*ir.Assign); ok {
		variable, _ := ir.RootOf(assign.Place)
		add(variable, writes)
	}
	return sum
}
