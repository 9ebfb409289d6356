package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// ResolveCalls drops the tests of function pointers that cannot succeed. It reports whether there were
// any calls through pointers, and whether one of those may come from outside the program.
func ResolveCalls(m *memory.Memory) (found, open bool) {
	isOpen := func(pointer ir.Expr) bool {
		return slices.ContainsFunc(m.Targets(pointer), func(c *memory.Cell) bool { return !c.Object.IsVariable() })
	}
	for _, fn := range m.Functions {
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			if call, ok := s.(*ir.Call); ok && call.Pointer != nil {
				if found, open = true, open || isOpen(call.Pointer); !isOpen(call.Pointer) {
					return nil
				}
			}
			choice, test := dispatchOf(s)
			switch {
			case choice == nil || isOpen(test.X):
			case !slices.Contains(m.Targets(test.X), m.Targets(test.Y)[0]):
				return choice.Else.Stmts
			case len(choice.Else.Stmts) == 0:
				return choice.Then.Stmts
			}
			return code.List(s)
		})
	}
	return found, open
}

// dispatchOf returns s and its comparison, if it is one of the tests that stand for a call through a pointer.
func dispatchOf(s ir.Stmt) (*ir.If, *ir.Binary) {
	if choice, ok := s.(*ir.If); ok && choice.Span.Line == 0 {
		if test, ok := choice.Cond.(*ir.Binary); ok && test.Op == ir.Eq {
			if address, ok := ir.Uncast(test.Y).(*ir.Address); ok && ir.SymbolOf(address.Of) != nil && isFunction(ir.SymbolOf(address.Of)) {
				return choice, test
			}
		}
	}
	return nil, nil
}

// RefuseOtherTargets makes the program stop if an active call goes to none of the functions that it was tested against.
func RefuseOtherTargets(a *memory.Activity) {
	for _, fn := range a.Functions {
		for _, s := range code.All[*ir.If](fn.Body) {
			choice, _ := dispatchOf(s)
			if choice == nil {
				continue
			}
			for _, last := range choice.Else.Stmts {
				if call, ok := last.(*ir.Call); ok && call.Pointer != nil && a.Passes(call) {
					choice.Else = ir.Seq(code.Unexpected.Call(nil, &ir.Text{Value: call.Callee.Name + " points to a function that was not among the differentiated sources"}))
				}
			}
		}
	}
}
