package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// findFresh looks among the entry's first statements for global pointers that are set before any use, as those to work arrays often are.
func findFresh(p *code.Program) {
	used := slices.Concat(p.Inputs, p.Outputs)
	use := func(s ir.Stmt) {
		ir.VisitExprs(s, func(e ir.Expr) {
			if address, ok := e.(*ir.Address); ok {
				used = append(used, address.Of)
			} else if ir.IsPlace(e) && ir.IsPointer(e.Type()) {
				used = append(used, e)
			}
		})
	}
	p.Fresh = nil
	for _, s := range ir.Flatten(p.Entry.Body) {
		if assign, ok := s.(*ir.Assign); ok && ir.IsPointer(assign.Place.Type()) {
			use(&ir.Return{Value: assign.Value})
			if root, _ := ir.RootOf(assign.Place); root != nil && !root.IsAutomatic() && !ir.Any(assign.Place, func(e ir.Expr) bool {
				return ir.Is[*ir.Index](e) || slices.ContainsFunc(used, func(other ir.Expr) bool { return ir.Equal(e, other) })
			}) {
				p.Fresh = append(p.Fresh, assign.Place)
			}
		}
		if ir.Find(s, func(s ir.Stmt) bool { return ir.Is[*ir.Goto](s) }) != nil {
			return
		}
		use(s)
		for _, fn := range p.Reached(&ir.Function{Body: ir.Seq(s)})[1:] {
			use(fn.Body)
		}
	}
}
