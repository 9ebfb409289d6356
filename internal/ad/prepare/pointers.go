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

// PassByPointer makes the active functions return numbers and pointers through a parameter, and with arguments, take active numbers so.
func PassByPointer(a *memory.Activity, arguments bool) {
	changed := map[*ir.Symbol]bool{}
	for fn := range a.ActiveFunctions() {
		if fn == a.Program.Entry {
			continue
		}
		changed[fn.Symbol] = true
		for i, param := range fn.Params {
			if arguments && a.IsActive(ir.Ref(param)) {
				takeByPointer(fn, i)
			}
		}
		if a.Shadowed[a.Value(fn).Object] {
			returnThroughPointer(fn)
		}
	}
	for _, fn := range a.Functions {
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			if call, ok := s.(*ir.Call); ok && changed[call.Callee] {
				return passByPointer(call, a.Program.Bodies[call.Callee])
			}
			return code.List(s)
		})
	}
}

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
				return code.Is[*ir.Index](e) || slices.ContainsFunc(used, func(other ir.Expr) bool { return ir.Equal(e, other) })
			}) {
				p.Fresh = append(p.Fresh, assign.Place)
			}
		}
		if ir.Find(s, func(s ir.Stmt) bool { return code.Is[*ir.Goto](s) }) != nil {
			return
		}
		use(s)
		for _, fn := range p.Reached(&ir.Function{Body: ir.Seq(s)})[1:] {
			use(fn.Body)
		}
	}
}
