package code

import (
	"slices"
	"strings"

	"heddle/internal/ir"
)

// Definitions returns the assignment of each register that has only one, and no other value.
func Definitions(fn *ir.Function) map[*ir.Symbol]*ir.Assign {
	isRegister, counts, sole := Registers(fn), map[*ir.Symbol]int{}, map[*ir.Symbol]*ir.Assign{}
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		if sym := ir.Defined(s); isRegister(sym) && !ir.Is[*ir.Declare](s) {
			counts[sym]++
			if assign, ok := s.(*ir.Assign); ok && counts[sym] == 1 && sym.Storage == ir.Local {
				sole[sym] = assign
			} else {
				delete(sole, sym)
			}
		}
		return true
	})
	return sole
}

// Propagate replaces the registers that are assigned once by their values, where wanted says so and the value
// reads nothing but registers that keep theirs. It reports whether it replaced any. Webs must have been split.
func Propagate(fn *ir.Function, wanted func(sym *ir.Symbol, value ir.Expr) bool) (changed bool) {
	isRegister, sole := Registers(fn), Definitions(fn)
	// Statements are numbered in order, and a use in a loop counts as one at its end.
	assignedAt, lastUse, ends := map[*ir.Symbol][]int{}, map[*ir.Symbol]int{}, map[ir.Stmt]int{}
	definedAt, count := map[*ir.Symbol]int{}, 0
	var number func(s ir.Stmt)
	number = func(s ir.Stmt) {
		count++
		if sym := ir.Defined(s); sym != nil {
			assignedAt[sym], definedAt[sym] = append(assignedAt[sym], count), count
		}
		start := count
		for _, child := range ir.Children(s) {
			number(child)
		}
		if ends[s] = count; !ir.IsLoop(s) {
			for _, slot := range ir.Slots(s) {
				ir.Visit(*slot, func(e ir.Expr) { lastUse[ir.SymbolOf(e)] = max(lastUse[ir.SymbolOf(e)], start) })
			}
			return
		}
		for sym := range Mentioned(s) {
			if definedAt[sym] < start {
				lastUse[sym] = count + 1
			}
		}
	}
	number(fn.Body)
	values := map[*ir.Symbol]ir.Expr{}
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		sym := ir.Defined(s)
		for _, slot := range ir.Slots(s) {
			*slot = Substitute(*slot, values)
		}
		if assign := sole[sym]; assign != nil && ir.Stmt(assign) == s && wanted(sym, assign.Value) && ReadsOnly(assign.Value, func(operand *ir.Symbol) bool {
			return isRegister(operand) && !slices.ContainsFunc(assignedAt[operand], func(at int) bool { return at >= ends[s] && at < lastUse[sym] })
		}) {
			values[sym], changed = assign.Value, true
			inheritName(sym, assign.Value)
		}
		return true
	})
	Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		if values[ir.Defined(s)] != nil {
			return nil
		}
		return List(s)
	})
	return changed
}

// inheritName lets the result of a call take the name of the variable that it is copied to.
func inheritName(sym *ir.Symbol, value ir.Expr) {
	if source := ir.SymbolOf(ir.Uncast(value)); source != nil && source.Storage == ir.Local && sym.Name != "tmp" &&
		(source.Name == "tmp" || strings.HasSuffix(source.Name, "_result")) {
		source.Name = sym.Name
	}
}
