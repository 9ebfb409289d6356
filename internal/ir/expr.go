package ir

// Expr is a pure expression. A [Var], [Index] or [Field] is also a place:
// it can be assigned to and have its address taken.
type Expr interface {
	Pos() Span
	Type() Type
	isExpr()
}

// Const is a scalar constant, or the null pointer. Integers hold their wrapped
// value in Int, and floats their rounded value in Float, with any imaginary part in Imag.
type Const struct {
	Node
	Of    Type
	Int   int64
	Float float64
	Imag  float64
}

// Text is a string constant.
type Text struct {
	Node
	Value string
}

// Var names a variable.
type Var struct {
	Node
	Symbol *Symbol
}

// Index is Base[At], for a pointer value, an array place or a vector.
// A dereference is an Index at 0, and At may have any integer type.
type Index struct {
	Node
	Base, At Expr
}

// Field selects a member of a record place.
type Field struct {
	Node
	Base   Expr
	Member *Member
}

// Address is a pointer to a place. Pointer arithmetic and the decay of an
// array are both the Address of an [Index].
type Address struct {
	Node
	Of Expr
}

// Unary applies Neg, BitNot or Not to X.
type Unary struct {
	Node
	Op Op
	X  Expr
}

// Binary applies Op to operands of one type. Only a shift count may differ, or in arithmetic
// a real beside a complex number of its precision, which is then not made complex first.
// And and Or evaluate Y only when X does not decide. Pointers may be compared.
type Binary struct {
	Node
	Op   Op
	X, Y Expr
}

// Convert is X as another scalar or pointer type, with C's meaning.
// A scalar converts to a [Vector] of its own type by filling every lane.
type Convert struct {
	Node
	To Type
	X  Expr
}

// Select is Then if Cond holds and otherwise Else; only the chosen one is evaluated.
type Select struct {
	Node
	Cond, Then, Else Expr
}

// Apply calls a function that depends only on its arguments.
type Apply struct {
	Node
	Func   Intrinsic
	Args   []Expr
	Result Type
}

// Op is a unary or binary operator.
type Op uint8

// The operators. Div and Rem truncate; FloorDiv rounds down and needs a positive divisor.
// Min, Max and FloorDiv take integers only.
const (
	Add Op = iota + 1
	Sub
	Mul
	Div
	Rem
	FloorDiv
	Min
	Max
	BitAnd
	BitOr
	BitXor
	Shl
	Shr
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	And
	Or
	Neg
	BitNot
	Not
)

// IsComparison reports whether op compares its operands.
func (op Op) IsComparison() bool { return op >= Eq && op <= Ge }

// Swapped returns the comparison that holds with the operands exchanged.
func (op Op) Swapped() Op {
	return [...]Op{Eq: Eq, Ne: Ne, Lt: Gt, Le: Ge, Gt: Lt, Ge: Le}[op]
}

// Negated returns the comparison that holds of integers exactly when op does not.
func (op Op) Negated() Op {
	return [...]Op{Eq: Ne, Ne: Eq, Lt: Ge, Le: Gt, Gt: Le, Ge: Lt}[op]
}

// Type returns the constant's type.
func (e *Const) Type() Type { return e.Of }

// Type returns a pointer to constant characters.
func (*Text) Type() Type { return Pointer{Elem: Int8, Const: true} }

// Type returns the variable's type.
func (e *Var) Type() Type { return e.Symbol.Type }

// Type returns the element's type.
func (e *Index) Type() Type { return ElemOf(e.Base.Type()) }

// Type returns the member's type.
func (e *Field) Type() Type { return e.Member.Type }

// Type returns a pointer to the place's type.
func (e *Address) Type() Type { return Pointer{Elem: e.Of.Type()} }

// Type returns the operand's type.
func (e *Unary) Type() Type { return e.X.Type() }

// Type returns Bool for a comparison, and otherwise the operands' type, which is complex if either is.
func (e *Binary) Type() Type {
	if e.Op.IsComparison() {
		return Bool
	}
	if e.Op == Shl || e.Op == Shr {
		return e.X.Type()
	}
	// Long sums lean left, so Y is the cheaper to ask.
	t := e.Y.Type()
	if ScalarOf(t).IsReal() {
		return e.X.Type()
	}
	return t
}

// Type returns the type converted to.
func (e *Convert) Type() Type { return e.To }

// Type returns the type of both branches.
func (e *Select) Type() Type { return e.Then.Type() }

// Type returns the function's result type.
func (e *Apply) Type() Type { return e.Result }

func (*Const) isExpr()   {}
func (*Text) isExpr()    {}
func (*Var) isExpr()     {}
func (*Index) isExpr()   {}
func (*Field) isExpr()   {}
func (*Address) isExpr() {}
func (*Unary) isExpr()   {}
func (*Binary) isExpr()  {}
func (*Convert) isExpr() {}
func (*Select) isExpr()  {}
func (*Apply) isExpr()   {}

// IsPlace reports whether e designates storage.
func IsPlace(e Expr) bool {
	switch e.(type) {
	case *Var, *Index, *Field:
		return true
	}
	return false
}

// SymbolOf returns the variable that e names, or nil if e is anything else.
func SymbolOf(e Expr) *Symbol {
	if v, ok := e.(*Var); ok {
		return v.Symbol
	}
	return nil
}

// IntValue returns the value of an integer or Bool constant.
func IntValue(e Expr) (int64, bool) {
	c, ok := e.(*Const)
	if !ok || !ScalarOf(c.Of).IsInteger() && c.Of != Bool {
		return 0, false
	}
	return c.Int, true
}

// RootOf follows a place down to what holds it: a variable, or the pointer
// value through which it is reached. Exactly one result is not nil.
func RootOf(place Expr) (variable *Symbol, pointer Expr) {
	for {
		switch e := place.(type) {
		case *Var:
			return e.Symbol, nil
		case *Field:
			place = e.Base
		case *Index:
			if IsPointer(e.Base.Type()) {
				return nil, e.Base
			}
			place = e.Base
		default:
			return nil, place
		}
	}
}

// Uncast returns e without the conversions from one pointer type to another around it.
func Uncast(e Expr) Expr {
	if cast, ok := e.(*Convert); ok && IsPointer(cast.To) && IsPointer(cast.X.Type()) {
		return Uncast(cast.X)
	}
	return e
}

// DivisionMayTrap reports whether e itself divides integers by something other than a positive constant.
func DivisionMayTrap(e Expr) bool {
	division, ok := e.(*Binary)
	if !ok || division.Op != Div && division.Op != Rem && division.Op != FloorDiv || !ScalarOf(e.Type()).IsInteger() {
		return false
	}
	divisor, _ := IntValue(division.Y)
	return divisor <= 0
}
