package normalize

import (
	"heddle/internal/ir"
)

// substitute replaces, in what s itself holds, the variables that have an entry in values.
func substitute(s ir.Stmt, values map[*ir.Symbol]ir.Expr) {
	for _, slot := range ir.Slots(s) {
		*slot = cancelAddresses(ir.Substitute(*slot, values))
	}
}

// cancelAddresses rewrites *&place as place. A variable that other functions
// can name keeps its Address, and so stays exposed: the text still passes it.
func cancelAddresses(e ir.Expr) ir.Expr {
	e = ir.MapOperands(e, cancelAddresses)
	index, ok := e.(*ir.Index)
	if !ok {
		return e
	}
	address, isAddress := index.Base.(*ir.Address)
	if at, constant := ir.IntValue(index.At); !isAddress || !constant || at != 0 {
		return e
	}
	if variable, _ := ir.RootOf(address.Of); variable != nil && !variable.IsAutomatic() {
		return e
	}
	return address.Of
}

// isCheap reports whether e may be evaluated many times in place of once.
func isCheap(e ir.Expr) bool {
	const mostNodes = 16
	nodes := 0
	return !ir.Any(e, func(e ir.Expr) bool {
		nodes++
		call, isCall := e.(*ir.Apply)
		return nodes > mostNodes || isCall && !call.Func.IsInstruction()
	})
}
