package schedule

import (
	"heddle/internal/ir"
	"heddle/internal/poly"
)

// OperatorOn returns the operator with which the source's own statements fold values into a scalar place,
// if they use it in no other way. A choice of the lesser or the greater is [ir.Min] or [ir.Max].
func OperatorOn(place ir.Expr, body *ir.Block) (op ir.Op, ok bool) {
	slot := ir.NewLocal("total", place.Type())
	body = ir.Clone(body)
	ir.RewriteExprs(body, func(e ir.Expr) ir.Expr {
		if ir.Equal(e, place) {
			return ir.Ref(slot)
		}
		return nil
	})
	ir.Walk(body, func(s ir.Stmt) bool {
		if assign, isAssign := s.(*ir.Assign); isAssign && ir.SymbolOf(assign.Place) == slot {
			if value, isBinary := assign.Value.(*ir.Binary); isBinary && (value.Op == ir.Max || value.Op == ir.Min) && occursOnceUnder(value, slot, value.Op) {
				term := ir.Ref(ir.NewLocal("term", slot.Type))
				assign.Value = &ir.Select{Cond: &ir.Binary{Op: pick(value.Op == ir.Max, ir.Gt, ir.Lt), X: term, Y: assign.Place}, Then: term, Else: assign.Place}
			}
		}
		return true
	})
	root, r := ir.SymbolOf(place), &Reduction{}
	if root == nil {
		root = ir.SymbolOf(ir.Operands(place)[0])
	}
	usedOtherwise := ir.Find(body, func(s ir.Stmt) bool { return ir.Defined(s) == root }) != nil
	ir.VisitExprs(body, func(e ir.Expr) { usedOtherwise = usedOtherwise || ir.SymbolOf(e) == root })
	if usedOtherwise || !r.accepts(&poly.Statement{Body: body}, body, slot) {
		return 0, false
	}
	if r.Folding == Taking || r.Folding == Keeping {
		return pick(r.Op == ir.Gt || r.Op == ir.Ge, ir.Max, ir.Min), true
	}
	return r.Op, r.Folding == Arithmetic
}
