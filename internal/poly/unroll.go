package poly

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// unrollComponents writes out the loops over a few components that lie under a test on real numbers, or one for inequality.
// Such a loop would be hidden inside one statement, where its subscripts are unknowns.
func (b *builder) unrollComponents(s ir.Stmt, hidden bool) {
	if branch, ok := s.(*ir.If); ok && (ir.Any(branch.Cond, func(e ir.Expr) bool { return ir.ScalarOf(e.Type()).IsReal() }) || skipsOneCounter(branch)) {
		hidden = true
	}
	block, _ := s.(*ir.Block)
	for i, child := range ir.Children(s) {
		if loop, ok := child.(*ir.For); ok && hidden && b.isOverComponents(loop) {
			block.Stmts[i] = b.unrolled(loop)
		} else {
			b.unrollComponents(child, hidden)
		}
	}
}

// skipsOneCounter reports whether s does something where two variables differ, as for all pairs of particles.
func skipsOneCounter(s *ir.If) bool {
	test, ok := s.Cond.(*ir.Binary)
	return ok && ir.Any(test.X, ir.IsPlace) && ir.Any(test.Y, ir.IsPlace) && (test.Op == ir.Ne && len(s.Then.Stmts) > 0 || test.Op == ir.Eq && len(s.Else.Stmts) > 0)
}

func (b *builder) isOverComponents(loop *ir.For) bool {
	const mostComponents, mostStatements = 4, 4
	start, _ := ir.IntValue(loop.Start)
	limit, _ := ir.IntValue(loop.Limit)
	stride, _ := loop.Stride()
	return stride == 1 && loop.Test == ir.Lt && start == 0 && limit > 0 && analysis.Repeats(loop, mostComponents+1) <= mostComponents &&
		len(ir.Flatten(loop.Body)) <= mostStatements && !b.counterOutlives(loop) && ir.Find(loop.Body, func(s ir.Stmt) bool {
		_, assigns := s.(*ir.Assign)
		_, isBlock := s.(*ir.Block)
		return !assigns && !isBlock
	}) == nil
}

func (b *builder) unrolled(loop *ir.For) *ir.Block {
	trips, _ := ir.IntValue(loop.Limit)
	all := &ir.Block{Node: loop.Node, Inline: true}
	for k := range trips {
		body := ir.Seq(b.copyOf(loop.Body))
		ir.SubstituteIn(body, map[*ir.Symbol]ir.Expr{loop.Counter: ir.Number(ir.ScalarOf(loop.Counter.Type), k)})
		all.Stmts = append(all.Stmts, ir.Flatten(body)...)
	}
	return all
}
