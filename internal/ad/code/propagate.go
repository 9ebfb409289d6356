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
		if sym := ir.Defined(s); isRegister(sym) && !Is[*ir.Declare](s) {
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

// ReadsOnly reports whether all that e loads is variables of which test holds.
func ReadsOnly(e ir.Expr, test func(*ir.Symbol) bool) bool {
	only := true
	Loads(e, func(place ir.Expr) { only = only && ir.SymbolOf(place) != nil && test(ir.SymbolOf(place)) })
	return only
}

// Loads calls f on each place whose value e needs, those in subscripts included.
func Loads(e ir.Expr, f func(place ir.Expr)) {
	if address, ok := e.(*ir.Address); ok {
		AddressLoads(address.Of, f)
		return
	}
	if ir.IsPlace(e) {
		f(e)
		AddressLoads(e, f)
		return
	}
	for _, operand := range ir.Operands(e) {
		Loads(operand, f)
	}
}

// AddressLoads calls f on each place whose value is needed to find the given one.
func AddressLoads(place ir.Expr, f func(place ir.Expr)) {
	switch e := place.(type) {
	case *ir.Field:
		AddressLoads(e.Base, f)
	case *ir.Index:
		if Loads(e.At, f); ir.IsPointer(e.Base.Type()) {
			Loads(e.Base, f)
		} else {
			AddressLoads(e.Base, f)
		}
	}
}

// Prune removes the assignments to automatic variables that nothing needs, and the loops and branches that are
// left empty. It keeps those to the variables that body does not declare. body must be structured.
func Prune(body *ir.Block) {
	declared, needed := map[*ir.Symbol]bool{}, map[*ir.Symbol]bool{}
	assignments, parent, kept := map[*ir.Symbol][]ir.Stmt{}, map[ir.Stmt]ir.Stmt{}, map[ir.Stmt]bool{}
	var work []ir.Stmt
	ir.Walk(body, func(s ir.Stmt) bool {
		for _, child := range ir.Children(s) {
			parent[child] = s
		}
		var target *ir.Symbol
		switch s := s.(type) {
		case *ir.Declare:
			target, declared[s.Symbol] = s.Symbol, true
		case *ir.Assign:
			target, _ = ir.RootOf(s.Place)
		case *ir.Block, *ir.If, *ir.For, *ir.Loop, *ir.Comment:
			return true
		}
		if declared[target] {
			assignments[target] = append(assignments[target], s)
		} else {
			work = append(work, s)
		}
		return true
	})
	need := func(sym *ir.Symbol) {
		if !needed[sym] {
			needed[sym], work = true, append(work, assignments[sym]...)
		}
	}
	for len(work) > 0 {
		s := work[len(work)-1]
		for work = work[:len(work)-1]; s != nil && !kept[s]; s = parent[s] {
			kept[s] = true
			for _, slot := range ir.Slots(s) {
				ir.Visit(*slot, func(e ir.Expr) { need(ir.SymbolOf(e)) })
			}
		}
	}
	ir.Walk(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Call:
			if declared[s.Result] && !needed[s.Result] {
				s.Result = nil
			}
		case *ir.Block:
			s.Stmts = slices.DeleteFunc(s.Stmts, func(s ir.Stmt) bool { return !kept[s] && !Is[*ir.Comment](s) })
		}
		return true
	})
}

// inheritName lets the result of a call take the name of the variable that it is copied to.
func inheritName(sym *ir.Symbol, value ir.Expr) {
	if source := ir.SymbolOf(ir.Uncast(value)); source != nil && source.Storage == ir.Local && sym.Name != "tmp" &&
		(source.Name == "tmp" || strings.HasSuffix(source.Name, "_result")) {
		source.Name = sym.Name
	}
}
