package polish

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// separateAdditions takes an addition out of a marked nest if deeper loops add to the same array, as where weights and
// biases share one. No compiler could tell that the two may be reordered, and so the deeper one would keep its loops' order.
func separateAdditions(b *ir.Block) {
	code.Replace(b, func(s ir.Stmt) (stmts []ir.Stmt) {
		top, ok := s.(*ir.For)
		if !ok || len(code.All[*ir.Call](s)) > 0 {
			return code.List(s)
		}
		for addition := shallowAddition(top); addition != nil; addition = shallowAddition(top) {
			chosen := []int64{0}
			whole := &stencil{body: top.Body, shifts: map[*ir.Assign][]int64{addition: chosen}, centres: map[*ir.Assign]ir.Expr{}, offsets: [][]int64{chosen}}
			alone := whole.part(chosen)
			if !whole.canPart() || depthOf(alone) >= depthOf(top.Body) {
				break
			}
			own := ir.Count(top.Counter, top.Start, top.Limit, top.Step, alone.Stmts...)
			own.Hint, top.Body, stmts = top.Hint, whole.part(nil), append(stmts, own)
		}
		return append(stmts, top)
	})
}

func depthOf(s ir.Stmt) (depth int) {
	for _, child := range ir.Children(s) {
		depth = max(depth, depthOf(child))
	}
	if ir.IsLoop(s) {
		depth++
	}
	return depth
}

// shallowAddition returns one that lies two loops deep, beside a loop that adds to the same array.
func shallowAddition(top *ir.For) *ir.Assign {
	additions := additionsIn(top.Body)
	for _, s := range top.Body.Stmts {
		middle, ok := s.(*ir.For)
		if !ok || top.Hint == ir.NoHint || middle.Hint == ir.NoHint {
			continue
		}
		for _, a := range additions {
			if slices.Contains(middle.Body.Stmts, ir.Stmt(a)) && slices.ContainsFunc(code.All[*ir.For](middle.Body), func(inner *ir.For) bool {
				return slices.ContainsFunc(additionsIn(inner.Body), func(other *ir.Assign) bool { return ir.Equal(section.Root(other.Place), section.Root(a.Place)) })
			}) {
				return a
			}
		}
	}
	return nil
}
