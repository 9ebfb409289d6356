package print

import (
	"slices"

	"heddle/internal/ir"
)

// reportingRoots returns the body of fn with the code that sets errno for its square roots, if it is a kernel that has any.
func (p *printer) reportingRoots(fn *ir.Function) *ir.Block {
	body := fn.Body
	if p.negative = nil; !fn.Kernel {
		return body
	}
	ir.VisitExprs(body, func(e ir.Expr) {
		if ir.IsRoot(e) && p.negative == nil {
			p.negative = ir.NewLocal("negative", ir.Int64)
		}
	})
	if p.negative == nil {
		return body
	}
	return ir.Seq(slices.Concat([]ir.Stmt{&ir.Declare{Symbol: p.negative, Init: ir.Int(0)}}, body.Stmts, []ir.Stmt{ir.CallOf("heddle_report_roots", ir.Ref(p.negative))})...)
}

// hasRootInArm reports whether body takes a square root only under some condition.
func hasRootInArm(body ir.Stmt) (has bool) {
	ir.VisitExprs(body, func(e ir.Expr) { has = has || ir.IsLazy(e) && ir.Any(e, ir.IsRoot) })
	ir.Walk(body, func(s ir.Stmt) bool {
		if branch, ok := s.(*ir.If); ok {
			ir.VisitExprs(ir.Seq(branch.Then, branch.Else), func(e ir.Expr) { has = has || ir.IsRoot(e) })
		}
		return true
	})
	return has
}
