package normalize

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// FoldConstants removes the branches that are never taken, and writes steps
// whose value is known as constants. It does so only where that can unlock a
// region: in loops, and in the small functions that they call.
func FoldConstants(unit *ir.Unit) {
	functions, facts := loopingFunctions(unit)
	f := folder{unit: unit, facts: facts, replacements: map[ir.Stmt]func() ir.Stmt{}, surveyed: map[*ir.Function]bool{}}
	for _, fn := range functions {
		nests := outermostLoops(fn.Body)
		looped := analysis.AssignedIn(nests...)
		for _, nest := range nests {
			f.findBranches(fn, nest)
			f.findSteps(fn, nest, looped)
		}
	}
	if len(f.replacements) == 0 {
		return
	}
	// The facts describe the tree as it was, so nothing changes until all is decided.
	for _, fn := range unit.Functions {
		replaceStatements(fn.Body, func(s ir.Stmt) ir.Stmt {
			if replacement := f.replacements[s]; replacement != nil {
				return replacement()
			}
			return s
		})
	}
}

type folder struct {
	unit         *ir.Unit
	facts        *analysis.Facts
	replacements map[ir.Stmt]func() ir.Stmt
	// surveyed holds the callees that have been considered.
	surveyed map[*ir.Function]bool
}

func (f folder) findBranches(fn *ir.Function, within ir.Stmt) {
	ir.Walk(within, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.If:
			if contains(s, hindersLoop) && canFold(s) {
				if holds, decided := f.facts.Decide(fn, s, s.Cond); decided {
					f.replacements[s] = func() ir.Stmt { return folded(s, holds) }
				}
			}
		case *ir.Call:
			if callee := f.facts.Callee(s); callee != nil && !f.surveyed[callee] {
				if f.surveyed[callee] = true; mightBeHelper(callee) {
					f.findBranches(callee, callee.Body)
				}
			}
		}
		return true
	})
}

// hindersLoop reports whether s can keep a loop around it from being modelled.
func hindersLoop(s ir.Stmt) bool {
	return analysis.RunsOtherCode(s) || ir.Is[*ir.Return](s) || ir.Is[*ir.Break](s) || ir.Is[*ir.Goto](s) || ir.IsLoop(s)
}

// canFold reports whether the branches of s are entered only through its condition.
func canFold(s *ir.If) bool { return !contains(s, ir.Is[*ir.Label]) && !switchedInto(s) }

// folded returns s without the branch that is not taken.
func folded(s *ir.If, holds bool) ir.Stmt {
	taken := s.Else
	if holds {
		taken = s.Then
	}
	// The text still tests the condition, so the variables in it must stay live.
	if ir.Any(s.Cond, func(e ir.Expr) bool { return ir.SymbolOf(e) != nil && ir.SymbolOf(e).IsAutomatic() }) {
		return steps(s.Node, &ir.If{Node: unpickable(s), Cond: s.Cond, Then: ir.Seq(), Else: ir.Seq()}, taken)
	}
	return steps(s.Node, taken)
}

// findSteps finds the updates whose amounts are known. The text still reads the variables in an
// amount, so none may be among those assigned in a loop: a kernel would think them dead.
func (f folder) findSteps(fn *ir.Function, nest ir.Stmt, looped map[*ir.Symbol]bool) {
	isSettled := func(place ir.Expr) bool { return ir.SymbolOf(place) != nil && !looped[ir.SymbolOf(place)] }
	ir.Walk(nest, func(s ir.Stmt) bool {
		assign, isAssign := s.(*ir.Assign)
		u, isUpdate := updateOf(f.unit, s)
		if !isAssign || !isUpdate || !readsOnly(u.amount, isSettled) {
			return true
		}
		value := ir.Rewrite(assign.Value, func(e ir.Expr) ir.Expr {
			if _, constant := ir.IntValue(e); constant || ir.Mentions(e, u.variable) {
				return nil
			}
			if v, known := f.facts.Constant(fn, s, e); known {
				return ir.Number(ir.ScalarOf(e.Type()), v)
			}
			return e
		})
		if value != assign.Value {
			f.replacements[s] = func() ir.Stmt { return &ir.Assign{Node: assign.Node, Place: assign.Place, Value: value} }
		}
		return true
	})
}

// specialized returns a copy of fn without the branches that the call's constant arguments rule out, or nil if there are none.
func specialized(facts *analysis.Facts, fn *ir.Function, call *ir.Call) *ir.Function {
	constants, invariant := knownValues{}, invarianceOf(facts, fn.Body)
	for i, param := range fn.Params {
		if _, constant := ir.IntValue(call.Args[i]); constant && invariant.holds(ir.Ref(param)) {
			constants[param] = call.Args[i]
		}
	}
	if len(constants) == 0 {
		return nil
	}
	copied, changed := *fn, false
	copied.Body = ir.Clone(fn.Body)
	replaceStatements(copied.Body, func(s ir.Stmt) ir.Stmt {
		if choice, ok := s.(*ir.If); ok && canFold(choice) {
			choice.Cond = ir.Substitute(choice.Cond, constants)
			if holds, decided := facts.DecideAnywhere(choice.Cond); decided {
				changed = true
				return folded(choice, holds)
			}
		}
		return s
	})
	if !changed {
		return nil
	}
	return &copied
}
