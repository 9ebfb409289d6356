package ir

// Int returns an Int64 constant.
func Int(v int64) *Const { return &Const{Of: Int64, Int: v} }

// Number returns the constant of type t nearest to v, wrapped if t is an integer.
func Number(t Scalar, v int64) *Const {
	switch t {
	case Float32, Complex64:
		return &Const{Of: t, Float: float64(float32(v))}
	case Float64, Complex128:
		return &Const{Of: t, Float: float64(v)}
	case Bool:
		return Truth(v != 0)
	default:
		return &Const{Of: t, Int: t.Wrap(v)}
	}
}

// Truth returns a Bool constant.
func Truth(v bool) *Const {
	if v {
		return &Const{Of: Bool, Int: 1}
	}
	return &Const{Of: Bool}
}

// Ref returns an expression that names sym.
func Ref(sym *Symbol) *Var { return &Var{Symbol: sym} }

// At returns base[subscripts[0]][subscripts[1]]...
func At(base Expr, subscripts ...Expr) Expr {
	for _, subscript := range subscripts {
		base = &Index{Base: base, At: subscript}
	}
	return base
}

// Cast returns x as type to. It folds integer constants where no rounding is involved.
func Cast(to Type, x Expr) Expr {
	if !IsPointer(to) && SameType(to, x.Type()) {
		return x
	}
	if widened, ok := x.(*Convert); ok && widened.To == Int64 && ScalarOf(to).IsInteger() && ScalarOf(widened.X.Type()).IsInteger() {
		return Cast(to, widened.X)
	}
	const exactInFloat32 = 1 << 24
	if v, ok := IntValue(x); ok && ScalarOf(to) != 0 {
		small := v < exactInFloat32 && (v >= 0 || v > -exactInFloat32 && x.Type() != Uint64)
		if small || !ScalarOf(to).IsFloat() {
			c := Number(ScalarOf(to), v)
			c.Span = x.Pos()
			return c
		}
	}
	return &Convert{Node: Node{x.Pos()}, To: to, X: x}
}

// Bin returns x op y, simplified where both are integers or Bools and a constant decides.
func Bin(op Op, x, y Expr) Expr {
	a, xConst := IntValue(x)
	b, yConst := IntValue(y)
	if xConst && yConst {
		if folded := fold(op, ScalarOf(x.Type()), a, b); folded != nil {
			return folded
		}
	}
	switch {
	case yConst && isIdentity(op, b), yConst && b == 1 && (op == Div || op == FloorDiv), yConst && b == 0 && op == Sub:
		return x
	case xConst && isIdentity(op, a):
		return y
	case xConst && (op == And || op == Or || op == Mul && a == 0):
		return x
	case (op == Min || op == Max) && Equal(x, y):
		return x
	}
	return &Binary{Op: op, X: x, Y: y}
}

func isIdentity(op Op, v int64) bool {
	return v == 0 && (op == Add || op == Or) || v == 1 && (op == Mul || op == And)
}

// fold evaluates a op b, or returns nil where that needs more than 64 signed bits or could trap.
func fold(op Op, t Scalar, a, b int64) *Const {
	switch op {
	case Add:
		return Number(t, a+b)
	case Sub:
		return Number(t, a-b)
	case Mul:
		return Number(t, a*b)
	}
	if t == Uint64 && (a < 0 || b < 0) {
		return nil
	}
	switch {
	case op.IsComparison():
		return Truth([...]bool{Eq: a == b, Ne: a != b, Lt: a < b, Le: a <= b, Gt: a > b, Ge: a >= b}[op])
	case op == Min:
		return Number(t, min(a, b))
	case op == Max:
		return Number(t, max(a, b))
	case op == Div && b > 0:
		return Number(t, a/b)
	case op == Rem && b > 0:
		return Number(t, a%b)
	case op == FloorDiv && b > 0:
		return Number(t, (a-(a%b+b)%b)/b)
	}
	return nil
}

// Fold combines operands from left to right with op. There must be at least one.
func Fold(op Op, operands ...Expr) Expr {
	result := operands[0]
	for _, operand := range operands[1:] {
		result = Bin(op, result, operand)
	}
	return result
}

// Negate returns the Bool that holds when cond does not.
func Negate(cond Expr) Expr {
	switch e := cond.(type) {
	case *Const:
		return Truth(e.Int == 0)
	case *Unary:
		return e.X
	case *Binary:
		switch {
		case e.Op == And:
			return Bin(Or, Negate(e.X), Negate(e.Y))
		case e.Op == Or:
			return Bin(And, Negate(e.X), Negate(e.Y))
		case e.Op.IsComparison() && !ScalarOf(e.X.Type()).IsFloat():
			return &Binary{Node: e.Node, Op: e.Op.Negated(), X: e.X, Y: e.Y}
		}
	}
	return &Unary{Node: Node{cond.Pos()}, Op: Not, X: cond}
}

// Seq returns a block of the given statements.
func Seq(stmts ...Stmt) *Block { return &Block{Stmts: stmts} }

// When returns the statements that run body if cond holds.
func When(cond Expr, body ...Stmt) []Stmt {
	if v, ok := IntValue(cond); ok {
		if v == 0 {
			return nil
		}
		return body
	}
	return []Stmt{&If{Cond: cond, Then: Seq(body...), Else: Seq()}}
}

// Count returns a loop that declares counter and steps it from start to below end.
func Count(counter *Symbol, start, end, step Expr, body ...Stmt) *For {
	return &For{Counter: counter, Start: start, Limit: end, Step: step, Test: Lt, Body: Seq(body...), Scoped: true}
}

// Let returns the declaration of a new read-only variable that holds value.
func Let(name string, value Expr) *Declare {
	return &Declare{Symbol: &Symbol{Name: name, Type: value.Type(), ReadOnly: true}, Init: value}
}

// FunctionType is the type of a function's symbol.
var FunctionType = Foreign{Name: "function"}

// CallOf returns a call of a function from outside the unit.
func CallOf(name string, args ...Expr) *Call {
	return &Call{Callee: &Symbol{Name: name, Type: FunctionType, Storage: External}, Args: args}
}

// Define returns the declaration of result as the value of a function from outside the unit.
func Define(result *Symbol, name string, args ...Expr) *Call {
	call := CallOf(name, args...)
	call.Result, call.Declares = result, true
	return call
}

// Named returns a variable or a constant from outside the unit.
func Named(name string, t Type) *Var { return Ref(&Symbol{Name: name, Type: t, Storage: External}) }

// While returns a loop that runs body for as long as a function from outside the unit says so, in a variable of the given name.
func While(variable, function string, args []Expr, body ...Stmt) *Loop {
	holds := NewLocal(variable, Bool)
	return &Loop{Init: Seq(), Post: Seq(), Body: Seq(body...), Head: Seq(Define(holds, function, args...)), Cond: Ref(holds)}
}

// Decayed returns the address of an array's first element.
func Decayed(array *Symbol) Expr { return &Address{Of: At(Ref(array), Int(0))} }
