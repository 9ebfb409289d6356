package ir

import "slices"

// FreeVariables returns the automatic variables that s uses but does not declare: scalars
// first, so that they precede the arrays whose types name them, and otherwise in order of use.
func FreeVariables(s Stmt) []*Symbol {
	var scalars, others []*Symbol
	seen := map[*Symbol]bool{}
	Walk(s, func(s Stmt) bool {
		seen[Declared(s)] = true
		return true
	})
	var use func(sym *Symbol)
	useAll := func(e Expr) { Visit(e, func(e Expr) { use(SymbolOf(e)) }) }
	use = func(sym *Symbol) {
		if sym == nil || seen[sym] || !sym.IsAutomatic() {
			return
		}
		seen[sym] = true
		visitBounds(sym.Type, useAll)
		if ScalarOf(sym.Type) != 0 {
			scalars = append(scalars, sym)
		} else {
			others = append(others, sym)
		}
	}
	Walk(s, func(s Stmt) bool {
		use(Defined(s))
		if call, ok := s.(*Call); ok {
			use(call.Callee)
		}
		if sym := Declared(s); sym != nil {
			visitBounds(sym.Type, useAll)
		}
		for _, slot := range Slots(s) {
			useAll(*slot)
		}
		return true
	})
	return append(scalars, others...)
}

// Bounds returns the expressions in the array dimensions of t, behind pointers too.
func Bounds(t Type) []Expr {
	var bounds []Expr
	for ; t != nil; t = ElemOf(t) {
		array, _ := t.(Array)
		for _, bound := range [...]Expr{array.Lower, array.Extent, array.Stride} {
			if bound != nil {
				bounds = append(bounds, bound)
			}
		}
	}
	return bounds
}

func visitBounds(t Type, f func(Expr)) {
	for _, bound := range Bounds(t) {
		f(bound)
	}
}

// Declared returns the variable that s itself declares, or nil.
func Declared(s Stmt) *Symbol {
	switch s := s.(type) {
	case *Declare:
		return s.Symbol
	case *For:
		if s.Scoped {
			return s.Counter
		}
	case *Call:
		if s.Declares {
			return s.Result
		}
	}
	return nil
}

// DropUnused deletes from body the declared variables that nothing reads, with the assignments to them.
func DropUnused(body *Block) {
	for dropped := true; dropped; {
		declared, uses := map[*Symbol]bool{}, map[*Symbol]int{}
		count := func(e Expr) { Visit(e, func(e Expr) { uses[SymbolOf(e)]++ }) }
		target := func(s Stmt) (sym *Symbol) {
			switch s := s.(type) {
			case *Declare:
				sym = s.Symbol
			case *Assign:
				sym, _ = RootOf(s.Place)
			}
			return sym
		}
		Walk(body, func(s Stmt) bool {
			if sym := Declared(s); sym != nil {
				_, declared[sym] = s.(*Declare)
				visitBounds(sym.Type, count)
			}
			switch s := s.(type) {
			case *Assign:
				uses[target(s)]--
			case *For:
				uses[s.Counter]++
			case *Call:
				uses[s.Result]++
				uses[s.Callee]++
			}
			for _, slot := range Slots(s) {
				count(*slot)
			}
			return true
		})
		dropped = false
		Walk(body, func(s Stmt) bool {
			if block, ok := s.(*Block); ok {
				before := len(block.Stmts)
				block.Stmts = slices.DeleteFunc(block.Stmts, func(s Stmt) bool { return declared[target(s)] && uses[target(s)] == 0 })
				dropped = dropped || len(block.Stmts) < before
			}
			return true
		})
	}
}

// Unrestrict replaces each restrict pointer among variables, there and in body, by one that is not.
func Unrestrict(variables []*Symbol, body Stmt) {
	plain := map[*Symbol]Expr{}
	for i, variable := range variables {
		if pointer, ok := variable.Type.(Pointer); ok && pointer.Restrict {
			pointer.Restrict = false
			variables[i] = NewLocal(variable.Name, pointer)
			plain[variable] = Ref(variables[i])
		}
	}
	SubstituteIn(body, plain)
}
