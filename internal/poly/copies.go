package poly

import (
	"slices"

	"heddle/internal/ir"
)

// copies removes the temporaries through which values only pass, as inlining and taking structures
// apart leave in numbers. Each would be a statement of the model, and they hide updates.
type copies struct {
	// assignments counts those to each temporary that the region declares and never takes the address of.
	assignments map[*ir.Symbol]int
}

func dropCopies(body *ir.Block) {
	c := copies{assignments: map[*ir.Symbol]int{}}
	ir.Walk(body, func(s ir.Stmt) bool {
		if declare, ok := s.(*ir.Declare); ok && ir.ScalarOf(declare.Symbol.Type).IsReal() {
			c.assignments[declare.Symbol] = 0
		}
		return true
	})
	constants := map[*ir.Symbol]ir.Expr{}
	ir.Walk(body, func(s ir.Stmt) bool {
		// An unrolled loop declares its constants again.
		if _, value := assignment(s); ir.Is[*ir.Declare](s) && ir.Is[*ir.Const](value) {
			if first := constants[ir.Defined(s)]; first != nil && ir.Equal(first, value) {
				return true
			}
			constants[ir.Defined(s)] = value
		}
		if _, isTemporary := c.assignments[ir.Defined(s)]; isTemporary && (len(ir.Slots(s)) > 0 || !ir.Is[*ir.Declare](s)) {
			c.assignments[ir.Defined(s)]++
		}
		return true
	})
	ir.VisitExprs(body, func(e ir.Expr) {
		if address, ok := e.(*ir.Address); ok {
			delete(c.assignments, ir.SymbolOf(address.Of))
		}
	})
	ir.Walk(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.For:
			c.dropFrom(s.Body)
		case *ir.If:
			c.dropFrom(s.Then)
			c.dropFrom(s.Else)
		}
		return true
	})
}

func (c copies) dropFrom(block *ir.Block) {
	stmts := ir.Flatten(block)
	// The copies of variables go first, which leaves loads and results with one use each.
	for _, passesOn := range []func(copied *ir.Symbol, value ir.Expr, later []ir.Stmt) bool{c.isCopy, isPartOfUpdate} {
		for i, s := range slices.Backward(stmts) {
			place, value := assignment(s)
			copied := ir.SymbolOf(place)
			isOwn := func(s ir.Stmt) bool { return ir.Declared(s) == copied }
			if value != nil && c.assignments[copied] == 1 && slices.ContainsFunc(stmts[:i+1], isOwn) && passesOn(copied, value, stmts[i+1:]) {
				ir.SubstituteIn(ir.Seq(stmts[i+1:]...), map[*ir.Symbol]ir.Expr{copied: value})
				stmts[i], block.Stmts = ir.Seq(), stmts
			}
		}
	}
}

// isCopy reports whether value is a constant, or another temporary that keeps its value.
func (c copies) isCopy(_ *ir.Symbol, value ir.Expr, later []ir.Stmt) bool {
	if ir.Is[*ir.Const](value) {
		return true
	}
	_, isTemporary := c.assignments[ir.SymbolOf(value)]
	return isTemporary && !changesOf(ir.Seq(later...)).variables[ir.SymbolOf(value)]
}

// isPartOfUpdate reports whether the one use of copied stores it, or computes a new value for the place that it was read from.
func isPartOfUpdate(copied *ir.Symbol, value ir.Expr, later []ir.Stmt) bool {
	at := slices.IndexFunc(later, func(s ir.Stmt) bool { return readCounts(s)[copied] > 0 })
	if at < 0 || readCounts(ir.Seq(later[at:]...))[copied] > 1 {
		return false
	}
	use, ok := later[at].(*ir.Assign)
	return ok && (ir.SymbolOf(use.Value) == copied || ir.Equal(use.Place, value) && !ir.Any(use.Value, ir.IsLazy)) &&
		changesOf(ir.Seq(later[:at]...)).spares(value, noSymbol)
}
