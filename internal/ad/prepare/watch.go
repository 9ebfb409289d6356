package prepare

import (
	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// Watch adds a call ahead of each comparison and each other kink, with the value that is zero there.
func Watch(p *code.Program) {
	for _, fn := range p.Functions() {
		code.Replace(fn.Body, func(s ir.Stmt) (watches []ir.Stmt) {
			for _, slot := range ir.Slots(s) {
				watches = append(watches, watchesOf(*slot)...)
			}
			if loop, ok := s.(*ir.Loop); ok {
				loop.Head.Stmts, watches = append(loop.Head.Stmts, watches...), nil
			}
			return append(code.Locate(s.Pos(), watches), s)
		})
	}
}

func watchesOf(e ir.Expr) (watches []ir.Stmt) {
	for i, operand := range ir.Operands(e) {
		inner := watchesOf(operand)
		if i > 0 && ir.IsLazy(e) && len(inner) > 0 {
			reached := ir.Operands(e)[0]
			if binary, ok := e.(*ir.Binary); ok && binary.Op == ir.Or || i == 2 {
				reached = ir.Negate(reached)
			}
			inner = ir.When(reached, inner...)
		}
		watches = append(watches, inner...)
	}
	if kink, ok := calculus.KinkOf(e); ok {
		watches = append(watches, code.Threshold.Call(nil, ir.Truth(kink.Periodic), ir.Cast(ir.Float64, kink.Distance)))
	}
	return watches
}
