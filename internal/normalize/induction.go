package normalize

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// SubstituteInductions finds the integers and pointers that each iteration of a
// For moves by the same amount. It leaves them at their entry value, rewrites
// their uses in terms of the counter, and moves them once after the loop.
// The statements inside the loop that named them can no longer be picked.
func SubstituteInductions(unit *ir.Unit) {
	functions, facts := loopingFunctions(unit)
	p := inductionPass{unit: unit, facts: facts, totals: map[ir.Stmt]update{}}
	for _, fn := range functions {
		replaceStatements(fn.Body, func(s ir.Stmt) ir.Stmt {
			if loop, ok := s.(*ir.For); ok && runsWholeIterations(facts, fn, loop.Body) {
				return p.rewrite(loop)
			}
			return s
		})
	}
}

type inductionPass struct {
	unit  *ir.Unit
	facts *analysis.Facts
	// totals holds the assignments that follow rewritten loops, which are updates to the loop around them.
	totals map[ir.Stmt]update
}

// induction is an update with the statement that makes it.
type induction struct {
	update
	stmt ir.Stmt
}

// runsWholeIterations reports whether each iteration goes from the top of the
// body to its end. A call with no summary might not return, and keeps the loop sequential anyway.
func runsWholeIterations(facts *analysis.Facts, fn *ir.Function, body *ir.Block) bool {
	return !breaksOut(body) && !continuesOut(body) && !switchedInto(body) &&
		!contains(body, func(s ir.Stmt) bool { return ir.Is[*ir.Goto](s) || ir.Is[*ir.Label](s) || ir.Is[*ir.Return](s) }) &&
		!runsUnsummarizedCode(facts, fn, body)
}

func (p inductionPass) rewrite(loop *ir.For) ir.Stmt {
	invariant := invarianceOf(p.facts, loop)
	inductions := findInductions(p.unit, loop.Body, invariant, p.totals)
	if len(inductions) == 0 {
		return loop
	}
	n, ok := numberIterations(p.unit, loop, invariant)
	if !ok {
		return loop
	}
	p.replaceUses(loop.Body, inductions, n.iteration)

	stmts := slices.Concat(n.before, []ir.Stmt{loop}, n.after)
	for _, v := range inductions {
		variable := ir.Ref(v.variable)
		total := &ir.Assign{Node: unpickable(v.stmt), Place: variable, Value: v.advance(p.unit, variable, n.trips)}
		p.totals[total] = v.repeated(p.unit, n.trips)
		stmts = append(stmts, total)
	}
	return steps(loop.Node, stmts...)
}

// visitUnconditional calls f on the statements of b, looking into nested blocks, and lets it replace them.
func visitUnconditional(b *ir.Block, f func(*ir.Stmt)) {
	for i, s := range b.Stmts {
		if inner, ok := s.(*ir.Block); ok {
			visitUnconditional(inner, f)
		} else {
			f(&b.Stmts[i])
		}
	}
}

func assignmentCounts(s ir.Stmt) map[*ir.Symbol]int {
	counts := map[*ir.Symbol]int{}
	ir.Walk(s, func(s ir.Stmt) bool {
		counts[ir.Defined(s)]++
		return true
	})
	return counts
}

// findInductions returns the variables that body moves once by an invariant amount. totals adds to what counts as an update.
func findInductions(unit *ir.Unit, body *ir.Block, invariant invariance, totals map[ir.Stmt]update) []induction {
	assignments := assignmentCounts(body)
	var found []induction
	visitUnconditional(body, func(s *ir.Stmt) {
		u, ok := totals[*s]
		if !ok {
			u, ok = updateOf(unit, *s)
		}
		// The amount will be evaluated even if the loop does not run.
		if ok && assignments[u.variable] == 1 && isPrivate(invariant.facts, body, u.variable) &&
			invariant.holds(u.amount) && !ir.Any(u.amount, ir.DivisionMayTrap) && !boundsArrays(body, u.variable) {
			found = append(found, induction{u, *s})
		}
	})
	return found
}

// boundsArrays reports whether a type that s declares or converts to depends on sym.
func boundsArrays(s ir.Stmt, sym *ir.Symbol) bool {
	depends := func(t ir.Type) bool {
		return slices.ContainsFunc(ir.Bounds(t), func(bound ir.Expr) bool { return ir.Mentions(bound, sym) })
	}
	return contains(s, func(s ir.Stmt) bool { return ir.Is[*ir.Declare](s) && depends(ir.Defined(s).Type) }) ||
		containsExpr(s, func(e ir.Expr) bool {
			convert, ok := e.(*ir.Convert)
			return ok && depends(convert.To)
		})
}

// replaceUses takes the updates out of body, and gives each use the value that it had in that iteration.
func (p inductionPass) replaceUses(body *ir.Block, inductions []induction, iteration ir.Expr) {
	values := map[*ir.Symbol]ir.Expr{}
	for _, v := range inductions {
		values[v.variable] = v.advance(p.unit, ir.Ref(v.variable), iteration)
	}
	withdrawUsers(body, values)
	visitUnconditional(body, func(s *ir.Stmt) {
		if i := slices.IndexFunc(inductions, func(v induction) bool { return v.stmt == *s }); i >= 0 {
			v := inductions[i]
			values[v.variable] = v.advance(p.unit, ir.Ref(v.variable), ir.Bin(ir.Add, iteration, ir.Int(1)))
			*s = gap(*s)
			return
		}
		ir.Walk(*s, func(s ir.Stmt) bool {
			substitute(s, values)
			return true
		})
	})
}

// withdrawUsers keeps the statements inside s that name one of the variables
// from being picked, and reports whether s names one.
func withdrawUsers(s ir.Stmt, variables map[*ir.Symbol]ir.Expr) bool {
	names := false
	visitMentions(s, func(sym *ir.Symbol) { names = names || variables[sym] != nil })
	block, isBlock := s.(*ir.Block)
	for i, child := range ir.Children(s) {
		if withdrawUsers(child, variables) {
			names = true
			if isBlock && !block.Inline && child.Pos().End != 0 {
				block.Stmts[i] = steps(unpickable(child), child)
			}
		}
	}
	return names
}
