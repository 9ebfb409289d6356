// Package openmp decides which of OpenMP's constructs mean the same to a team of any size, so that a front end's
// lowering of them for one thread may stand. It reads a unit before any other pass does.
package openmp

import (
	"cmp"
	"slices"

	"heddle/internal/ir"
)

// checker holds what is known of one unit.
type checker struct {
	functions map[*ir.Symbol]*ir.Function
	refusals  map[int]string
}

// Check returns why some constructs must stay as they are, by their offsets. If none must, it has marked the functions that are
// part of a team, and withdrawn trust from the loops whose iterations may take turns at memory.
func Check(unit *ir.Unit) map[int]string {
	c := checker{functions: map[*ir.Symbol]*ir.Function{}, refusals: map[int]string{}}
	for _, fn := range unit.Functions {
		c.functions[fn.Symbol] = fn
	}
	c.markTeams(unit)
	for _, fn := range unit.Functions {
		for _, orphan := range outsideTeams(fn.Body, isOrphan) {
			if !fn.InTeam {
				c.refusals[orphan.Pos().Start] = "`" + fn.Symbol.Name + "` may be called by a team on the host, or by none"
			}
		}
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if ir.IsConstruct(ir.Team)(s) {
				if reason := c.repeatedWrite(s, declaredIn(s), nil); reason != "" {
					c.refusals[s.Pos().Start] = reason
				}
			}
			// What a team's own clauses say is not known in the functions that it calls.
			if loop, ok := s.(*ir.Loop); ok && loop.Sharing == ir.Trusted && (fn.InTeam || c.reaches(loop.Body, guardsMemory, map[*ir.Function]bool{})) {
				loop.Sharing = ir.Shared
			}
			return true
		})
	}
	return c.refusals
}

func isOrphan(s ir.Stmt) bool {
	return ir.IsConstruct(ir.Worksharing)(s) || ir.IsConstruct(ir.Exclusive)(s)
}

// outsideTeams returns the outermost statements in s of which test holds, and that no team in s takes in.
func outsideTeams(s ir.Stmt, test func(ir.Stmt) bool) (found []ir.Stmt) {
	ir.Walk(s, func(inner ir.Stmt) bool {
		if test(inner) {
			found = append(found, inner)
		}
		return !test(inner) && !ir.IsConstruct(ir.Team)(inner)
	})
	return found
}

func (c checker) callee(s ir.Stmt) *ir.Function {
	if call, ok := s.(*ir.Call); ok {
		return c.functions[call.Callee]
	}
	return nil
}

// reaches reports whether test holds of a statement in s, or in a function that it calls and that is not among those seen.
func (c checker) reaches(s ir.Stmt, test func(ir.Stmt) bool, seen map[*ir.Function]bool) bool {
	return ir.Find(s, func(inner ir.Stmt) bool {
		fn := c.callee(inner)
		if fn == nil || seen[fn] {
			return test(inner)
		}
		seen[fn] = true
		return c.reaches(fn.Body, test, seen)
	}) != nil
}

// markTeams marks the functions that have constructs which bind to a caller's team, or call those, and that only teams call.
func (c checker) markTeams(unit *ir.Unit) {
	isUnseen := map[*ir.Symbol]bool{}
	for _, fn := range unit.Functions {
		ir.VisitExprs(fn.Body, func(e ir.Expr) { isUnseen[ir.SymbolOf(e)] = true })
	}
	for changed := true; changed; {
		changed = false
		for _, fn := range unit.Functions {
			if !fn.InTeam && len(outsideTeams(fn.Body, func(s ir.Stmt) bool { return isOrphan(s) || c.callee(s) != nil && c.callee(s).InTeam })) > 0 {
				fn.InTeam, changed = true, true
			}
		}
	}
	var release func(fn *ir.Function)
	release = func(fn *ir.Function) {
		fn.InTeam = false
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if callee := c.callee(s); callee != nil && callee.InTeam {
				release(callee)
			}
			return !ir.IsConstruct(ir.Team)(s)
		})
	}
	for _, fn := range unit.Functions {
		if fn.InTeam && (fn.Symbol.Storage != ir.Static || fn.Symbol.Escaped || isUnseen[fn.Symbol] || fn.Symbol.Name == "main") {
			release(fn)
		}
	}
}

// declaredIn returns a test for the variables of which each thread of a team has its own.
func declaredIn(team ir.Stmt) func(*ir.Symbol) bool {
	span := team.Pos()
	return func(v *ir.Symbol) bool {
		return v.IsAutomatic() && (v.Scope.End == 0 || span.Start <= v.Scope.Start && v.Scope.Start < span.End)
	}
}

// replicas checks the code that every thread of a team runs. It may write only what is a thread's own, or in turn merge the thread's results.
type replicas struct {
	checker
	isOwn func(*ir.Symbol) bool
	// results are the thread's own variables that its share of the work writes.
	results map[*ir.Symbol]bool
	// callers are the functions on the way here.
	callers []*ir.Function
}

// repeatedWrite returns why what the threads do in s depends on how many there are, or "".
func (c checker) repeatedWrite(s ir.Stmt, isOwn func(*ir.Symbol) bool, callers []*ir.Function) string {
	r := replicas{c, isOwn, map[*ir.Symbol]bool{}, callers}
	r.findResults(s, false)
	return r.check(s, false, false)
}

func (r replicas) findResults(s ir.Stmt, shared bool) {
	switch s := s.(type) {
	case *ir.Assign:
		if variable, _ := ir.RootOf(s.Place); shared && variable != nil && r.isOwn(variable) && variable.Scope.End > 0 {
			r.results[variable] = true
		}
	case *ir.Loop:
		// A counter is no result.
		r.findResults(s.Body, shared)
	default:
		for _, child := range ir.Children(s) {
			r.findResults(child, shared || ir.IsConstruct(ir.Worksharing)(s))
		}
	}
}

func (r replicas) usesResult(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool { return r.results[ir.SymbolOf(e)] })
}

// check is given whether the threads take turns at s, and whether a test of a result leads to it.
func (r replicas) check(s ir.Stmt, inTurn, chosen bool) (reason string) {
	const outside = ", outside the work that they share"
	switch s := s.(type) {
	case *ir.Block:
		if inTurn = inTurn || s.Construct == ir.Exclusive; s.Construct == ir.Worksharing {
			return ""
		}
	case *ir.If:
		chosen = chosen || r.usesResult(s.Cond)
	case *ir.Call:
		if callee := r.callee(s); callee != nil && !slices.Contains(r.callers, callee) {
			return r.repeatedWrite(callee.Body, (*ir.Symbol).IsAutomatic, append(slices.Clip(r.callers), callee))
		}
	case *ir.Assign:
		switch variable, _ := ir.RootOf(s.Place); {
		case r.results[variable] && ir.Mentions(s.Value, variable):
			return "every thread of its team changes its part of `" + variable.Name + "`" + outside
		case variable != nil && r.isOwn(variable), inTurn && (chosen || r.usesResult(s.Value)):
		case variable == nil:
			return "every thread of its team writes through a pointer" + outside
		default:
			return "every thread of its team writes `" + variable.Name + "`" + outside
		}
	}
	for _, child := range ir.Children(s) {
		reason = cmp.Or(reason, r.check(child, inTurn, chosen))
	}
	return reason
}

// guardsMemory reports whether s lets threads take turns at more than scalar variables.
func guardsMemory(s ir.Stmt) bool {
	return ir.IsConstruct(ir.Exclusive)(s) && ir.Find(s, func(inner ir.Stmt) bool {
		assign, assigns := inner.(*ir.Assign)
		_, calls := inner.(*ir.Call)
		return calls || assigns && ir.SymbolOf(assign.Place) == nil
	}) != nil
}
