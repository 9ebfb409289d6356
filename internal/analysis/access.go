package analysis

import "heddle/internal/ir"

// IsScalarVariable reports whether sym is a scalar or a pointer, and so is only ever written whole.
func IsScalarVariable(sym *ir.Symbol) bool {
	return ir.ScalarOf(sym.Type) != 0 || ir.IsPointer(sym.Type)
}

// AddressedVariable returns the variable that e takes the address of, or of a part of, or nil.
func AddressedVariable(e ir.Expr) *ir.Symbol {
	address, ok := e.(*ir.Address)
	if !ok {
		return nil
	}
	variable, _ := ir.RootOf(address.Of)
	return variable
}

// isZero reports whether e is the integer zero or the null pointer.
func isZero(e ir.Expr) bool {
	c, ok := ir.Uncast(e).(*ir.Const)
	return ok && c.Int == 0 && !ir.ScalarOf(c.Of).IsFloat()
}

// RunsOtherCode reports whether s is a Call or is Opaque.
func RunsOtherCode(s ir.Stmt) bool {
	switch s.(type) {
	case *ir.Call, *ir.Opaque:
		return true
	}
	return false
}

// Definition returns the variable that s sets to an expression, and that expression, or two nils.
func Definition(s ir.Stmt) (*ir.Symbol, ir.Expr) {
	switch s := s.(type) {
	case *ir.Declare:
		if s.Init != nil {
			return s.Symbol, s.Init
		}
	case *ir.Assign:
		if sym := ir.SymbolOf(s.Place); sym != nil {
			return sym, s.Value
		}
	}
	return nil, nil
}

// Assigned returns the variables that s itself may assign as a whole, by name.
func Assigned(s ir.Stmt) []*ir.Symbol {
	if opaque, ok := s.(*ir.Opaque); ok {
		return opaque.Mentions
	}
	if sym := ir.Defined(s); sym != nil {
		return []*ir.Symbol{sym}
	}
	return nil
}

// AssignedIn returns the variables that are [Assigned] anywhere in stmts.
func AssignedIn(stmts ...ir.Stmt) map[*ir.Symbol]bool {
	assigned := map[*ir.Symbol]bool{}
	ir.Walk(ir.Seq(stmts...), func(s ir.Stmt) bool {
		for _, sym := range Assigned(s) {
			assigned[sym] = true
		}
		return true
	})
	return assigned
}

// VisitUses calls use on each variable whose value or address s itself needs,
// those in the bounds of its arrays included.
func VisitUses(s ir.Stmt, use func(*ir.Symbol)) {
	switch s := s.(type) {
	case *ir.Declare:
		visitBoundUses(s.Symbol.Type, use)
	case *ir.Opaque:
		for _, sym := range s.Mentions {
			use(sym)
			visitBoundUses(sym.Type, use)
		}
	case *ir.Assign:
		if ir.Defined(s) != nil {
			visitExprUses(s.Value, use)
			return
		}
	}
	for _, slot := range ir.Slots(s) {
		visitExprUses(*slot, use)
	}
}

func visitExprUses(e ir.Expr, use func(*ir.Symbol)) {
	ir.Visit(e, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Var:
			use(e.Symbol)
			visitBoundUses(e.Type(), use)
		case *ir.Convert:
			visitBoundUses(e.To, use)
		}
	})
}

func visitBoundUses(t ir.Type, use func(*ir.Symbol)) {
	for _, bound := range ir.Bounds(t) {
		visitExprUses(bound, use)
	}
}

// VariableBehind returns the variable that a pointer plainly points into, or nil.
func VariableBehind(pointer ir.Expr) *ir.Symbol {
	address, ok := ir.Uncast(pointer).(*ir.Address)
	if !ok {
		return nil
	}
	variable, through := ir.RootOf(address.Of)
	if variable == nil {
		return VariableBehind(through)
	}
	return variable
}
