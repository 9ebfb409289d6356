// Package openmp decides which of OpenMP's constructs mean the same to a team of any size, so that a front end's
// lowering of them for one thread may stand. It reads a unit before any other pass does.
package openmp

import (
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
			if loop, ok := s.(*ir.Loop); ok && loop.Sharing == ir.Trusted && c.reaches(loop.Body, guardsMemory, map[*ir.Function]bool{}) {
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

// writtenBy returns the variable that s itself writes, which is nil for memory behind a pointer, and whether it writes any.
func writtenBy(s ir.Stmt) (variable *ir.Symbol, writes bool) {
	if assign, ok := s.(*ir.Assign); ok {
		variable, _ = ir.RootOf(assign.Place)
		return variable, true
	}
	return nil, false
}

// repeatedWrite returns why the code in s that every thread runs depends on how many there are, or "". Such code may write only
// what is a thread's own, or in turn merge the results of its share of the work. callers are the functions on the way here.
func (c checker) repeatedWrite(s ir.Stmt, isOwn func(*ir.Symbol) bool, callers []*ir.Function) (reason string) {
	results := map[*ir.Symbol]bool{}
	ir.Walk(s, func(inner ir.Stmt) bool {
		shares := ir.IsConstruct(ir.Worksharing)(inner)
		ir.Walk(inner, func(step ir.Stmt) bool {
			if variable, _ := writtenBy(step); shares && variable != nil && isOwn(variable) && variable.Scope.End > 0 {
				results[variable] = true
			}
			return shares
		})
		return !shares
	})
	ir.Walk(s, func(inner ir.Stmt) bool {
		variable, writes := writtenBy(inner)
		switch callee := c.callee(inner); {
		case reason != "", ir.IsConstruct(ir.Worksharing)(inner):
			return false
		case ir.IsConstruct(ir.Exclusive)(inner) && slices.ContainsFunc(ir.FreeVariables(inner), func(v *ir.Symbol) bool { return results[v] }):
			return false
		case writes && variable == nil:
			reason = "every thread of its team writes through a pointer, outside the work that they share"
		case writes && !isOwn(variable):
			reason = "every thread of its team writes `" + variable.Name + "`, outside the work that they share"
		case callee != nil && !slices.Contains(callers, callee):
			reason = c.repeatedWrite(callee.Body, (*ir.Symbol).IsAutomatic, append(slices.Clip(callers), callee))
		}
		return true
	})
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
