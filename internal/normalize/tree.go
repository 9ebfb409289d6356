package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// unpickable returns a node that keeps s's lines, for messages, but covers no text.
func unpickable(s ir.Stmt) ir.Node {
	span := s.Pos()
	span.Start, span.End = 0, 0
	return ir.Node{Span: span}
}

// steps returns one statement, at node, that consists of stmts.
func steps(node ir.Node, stmts ...ir.Stmt) *ir.Block {
	return &ir.Block{Node: node, Stmts: stmts, Inline: true}
}

// gap returns what stands in for s once it is taken out of its block.
func gap(s ir.Stmt) ir.Stmt { return steps(unpickable(s)) }

// flatten returns stmts with each Inline block replaced by its steps.
func flatten(stmts ...ir.Stmt) []ir.Stmt {
	var flat []ir.Stmt
	for _, s := range stmts {
		if block, ok := s.(*ir.Block); ok && block.Inline {
			flat = append(flat, flatten(block.Stmts...)...)
		} else {
			flat = append(flat, s)
		}
	}
	return flat
}

// rewriteBlocks calls f on each block in s, from the inside out.
func rewriteBlocks(s ir.Stmt, f func(*ir.Block)) {
	for _, child := range ir.Children(s) {
		rewriteBlocks(child, f)
	}
	if block, ok := s.(*ir.Block); ok {
		f(block)
	}
}

// replaceStatements replaces each statement of the blocks in s by f of it, from the inside out.
func replaceStatements(s ir.Stmt, f func(ir.Stmt) ir.Stmt) {
	rewriteBlocks(s, func(b *ir.Block) {
		for i, child := range b.Stmts {
			b.Stmts[i] = f(child)
		}
	})
}

// loopingFunctions returns the functions whose loops may be rewritten and, if there are any, the unit's facts.
func loopingFunctions(unit *ir.Unit) ([]*ir.Function, *analysis.Facts) {
	var functions []*ir.Function
	for _, fn := range unit.Functions {
		if fn.Frozen == "" && contains(fn.Body, func(s ir.Stmt) bool { return isHost(unit, s) }) {
			functions = append(functions, fn)
		}
	}
	if len(functions) == 0 {
		return nil, nil
	}
	return functions, analysis.Analyze(unit)
}

// isHost reports whether s is a loop, a team of OpenMP's, or something that the source puts on some rank.
func isHost(unit *ir.Unit, s ir.Stmt) bool {
	return ir.IsLoop(s) || unit.IsTask(s) || ir.IsConstruct(ir.Team)(s)
}

func outermostLoops(s ir.Stmt) []ir.Stmt {
	var nests []ir.Stmt
	ir.Walk(s, func(s ir.Stmt) bool {
		if ir.IsLoop(s) {
			nests = append(nests, s)
		}
		return !ir.IsLoop(s)
	})
	return nests
}

func contains(s ir.Stmt, test func(ir.Stmt) bool) bool { return ir.Find(s, test) != nil }

func containsExpr(s ir.Stmt, test func(ir.Expr) bool) bool {
	found := false
	ir.VisitExprs(s, func(e ir.Expr) { found = found || test(e) })
	return found
}

// runsUnsummarizedCode reports whether s, in fn, holds an Opaque or a call that has no
// [analysis.Effects]. The other calls return, and write only what that says.
func runsUnsummarizedCode(facts *analysis.Facts, fn *ir.Function, s ir.Stmt) bool {
	return contains(s, func(s ir.Stmt) bool {
		if call, ok := s.(*ir.Call); ok {
			effects, _ := facts.EffectsOf(fn, call)
			return effects == nil
		}
		return ir.Is[*ir.Opaque](s) && !ir.IsRare(s)
	})
}

// containsOutside reports whether test holds of a statement in s that no shield encloses.
func containsOutside(s ir.Stmt, test, shield func(ir.Stmt) bool) bool {
	found := false
	ir.Walk(s, func(s ir.Stmt) bool {
		found = found || test(s)
		return !found && !shield(s)
	})
	return found
}

// continuesOut reports whether s holds a Continue of the loop around it.
func continuesOut(s ir.Stmt) bool { return containsOutside(s, ir.Is[*ir.Continue], ir.IsLoop) }

// breaksOut reports whether s holds a Break of the loop or switch around it.
func breaksOut(s ir.Stmt) bool {
	return containsOutside(s, ir.Is[*ir.Break], func(s ir.Stmt) bool { return ir.IsLoop(s) || ir.Is[*ir.Switch](s) })
}

// switchedInto reports whether s holds a Case of a switch around it.
func switchedInto(s ir.Stmt) bool { return containsOutside(s, ir.Is[*ir.Case], ir.Is[*ir.Switch]) }

// touches reports whether s names sym in any way.
func touches(s ir.Stmt, sym *ir.Symbol) bool {
	found := false
	ir.Walk(s, func(s ir.Stmt) bool {
		visitMentions(s, func(other *ir.Symbol) { found = found || other == sym })
		return !found
	})
	return found
}

// visitMentions calls f on each use and each assignment of a variable by s itself.
func visitMentions(s ir.Stmt, f func(*ir.Symbol)) {
	analysis.VisitUses(s, f)
	for _, sym := range analysis.Assigned(s) {
		f(sym)
	}
}
