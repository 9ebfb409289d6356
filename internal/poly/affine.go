package poly

import (
	"cmp"
	"slices"

	"heddle/internal/ir"
)

// Kind says how a [Var] varies.
type Kind uint8

// The kinds of variable.
const (
	// Param has one value for a whole run of the region.
	Param Kind = iota
	// Outer has one value at the place being considered: the counter of an
	// enclosing generated loop, or an edge of an enclosing tile.
	Outer
	// Iterator numbers the iterations of a source loop.
	Iterator
	// Unknown stands for a value that is not affine; at most its bounds are known.
	Unknown
)

// Var is an integer variable of the model.
type Var struct {
	Kind Kind
	// Symbol holds the value, as an Int64, in generated code.
	Symbol *ir.Symbol
	// Typical is a guess at the value, for cost models only. Known is set when it is no guess.
	Typical float64
	Known   bool
	// twin is the same variable at the far end of a dependence.
	twin *Var
	id   int
}

// Varies reports whether v differs between the instances of a statement.
func (v *Var) Varies() bool { return v.Kind >= Iterator }

// Affine returns v as an expression.
func (v *Var) Affine() Affine { return Affine{Terms: []Term{{v, 1}}} }

// Compare orders variables as they were made.
func (v *Var) Compare(other *Var) int { return cmp.Compare(v.id, other.id) }

// Term is Coef times Var.
type Term struct {
	Var  *Var
	Coef int64
}

// Affine is a constant plus terms, which are sorted and not zero. It is immutable.
type Affine struct {
	Terms []Term
	Const int64
}

// Constant returns the expression c.
func Constant(c int64) Affine { return Affine{Const: c} }

// Add returns a + b.
func (a Affine) Add(b Affine) Affine {
	terms := slices.Clone(a.Terms)
	for _, term := range b.Terms {
		at, found := slices.BinarySearchFunc(terms, term, func(x, y Term) int { return x.Var.Compare(y.Var) })
		switch {
		case !found:
			terms = slices.Insert(terms, at, term)
		case terms[at].Coef == -term.Coef:
			terms = slices.Delete(terms, at, at+1)
		default:
			terms[at].Coef += term.Coef
		}
	}
	return Affine{terms, a.Const + b.Const}
}

// Sub returns a - b.
func (a Affine) Sub(b Affine) Affine { return a.Add(b.Times(-1)) }

// Plus returns a + c.
func (a Affine) Plus(c int64) Affine { return Affine{a.Terms, a.Const + c} }

// Times returns c * a.
func (a Affine) Times(c int64) Affine {
	if c == 0 {
		return Affine{}
	}
	terms := slices.Clone(a.Terms)
	for i := range terms {
		terms[i].Coef *= c
	}
	return Affine{terms, a.Const * c}
}

// Coef returns the coefficient of v.
func (a Affine) Coef(v *Var) int64 {
	for _, term := range a.Terms {
		if term.Var == v {
			return term.Coef
		}
	}
	return 0
}

// Without returns a with its term in v dropped.
func (a Affine) Without(v *Var) Affine { return a.Sub(v.Affine().Times(a.Coef(v))) }

// IsConstant reports whether a has no variable.
func (a Affine) IsConstant() bool { return len(a.Terms) == 0 }

// Equal reports whether a and b are the same expression.
func (a Affine) Equal(b Affine) bool { return a.Const == b.Const && slices.Equal(a.Terms, b.Terms) }

// Has reports whether test holds of some variable of a.
func (a Affine) Has(test func(*Var) bool) bool {
	return slices.ContainsFunc(a.Terms, func(term Term) bool { return test(term.Var) })
}

// Values gives some variables a value in terms of others.
type Values map[*Var]Affine

// Substitute replaces the variables that have a value.
func (a Affine) Substitute(values Values) Affine {
	result := Constant(a.Const)
	for _, term := range a.Terms {
		value, ok := values[term.Var]
		if !ok {
			value = term.Var.Affine()
		}
		result = result.Add(value.Times(term.Coef))
	}
	return result
}

// Far returns a as evaluated at the far end of a dependence.
func (a Affine) Far() Affine {
	values := Values{}
	for _, term := range a.Terms {
		if term.Var.twin != nil {
			values[term.Var] = term.Var.twin.Affine()
		}
	}
	return a.Substitute(values)
}

// Typical evaluates a at the typical value of each variable.
func (a Affine) Typical() float64 {
	value := float64(a.Const)
	for _, term := range a.Terms {
		value += float64(term.Coef) * term.Var.Typical
	}
	return value
}

// Expr returns a as an Int64 expression, with what is added before what is subtracted.
func (a Affine) Expr() ir.Expr {
	var sum ir.Expr
	add := func(op ir.Op, operand ir.Expr) {
		switch {
		case sum != nil:
			sum = ir.Bin(op, sum, operand)
		case op == ir.Add:
			sum = operand
		default:
			sum = &ir.Unary{Op: ir.Neg, X: operand}
		}
	}
	for _, term := range a.Terms {
		if term.Coef > 0 {
			add(ir.Add, ir.Bin(ir.Mul, ir.Int(term.Coef), ir.Ref(term.Var.Symbol)))
		}
	}
	constant := a.Const
	if sum == nil && (constant > 0 || a.IsConstant()) {
		sum, constant = ir.Int(constant), 0
	}
	for _, term := range a.Terms {
		if term.Coef < 0 {
			add(ir.Sub, ir.Bin(ir.Mul, ir.Int(-term.Coef), ir.Ref(term.Var.Symbol)))
		}
	}
	if constant < 0 {
		return ir.Bin(ir.Sub, sum, ir.Int(-constant))
	}
	return ir.Bin(ir.Add, sum, ir.Int(constant))
}
