package poly

import (
	"heddle/internal/ir"
)

// affine returns the value of the integer e as an affine expression in iterators and parameters.
func (b *builder) affine(e ir.Expr) (Affine, bool) {
	required := b.required
	p, ok := indexer{builder: b}.exact(e)
	if !ok || p.scaled() {
		b.required = required
		return Affine{}, false
	}
	return b.linear(p), true
}

// subscript returns the sum of terms as a polynomial, with unknowns for whatever is not one.
func (b *builder) subscript(terms []ir.Expr) polynomial {
	var sum polynomial
	x := indexer{builder: b, lenient: true}
	for _, term := range terms {
		// Addresses wrap as 64-bit integers do.
		p, _, _ := x.modular(ir.Cast(ir.Int64, term))
		sum = sum.add(p)
	}
	return sum
}

// indexer turns integer expressions into polynomials. It fails on what is not one, unless it is lenient.
type indexer struct {
	*builder
	lenient bool
}

// exact returns a polynomial whose value is e's.
func (x indexer) exact(e ir.Expr) (polynomial, bool) {
	required := x.required
	p, isExact, ok := x.modular(e)
	if ok && (isExact || x.requirePolynomialFit(p, ir.ScalarOf(e.Type()))) {
		return p, true
	}
	x.required = required
	return x.leaf(e)
}

// modular returns a polynomial that equals e modulo the size of e's type, and says whether it simply equals e.
func (x indexer) modular(e ir.Expr) (p polynomial, isExact, ok bool) {
	required := x.required
	if p, isExact, ok = x.arithmetic(e); ok && p.manageable() {
		return p, isExact, true
	}
	x.required = required
	p, ok = x.leaf(e)
	return p, true, ok
}

func (x indexer) arithmetic(e ir.Expr) (p polynomial, isExact, ok bool) {
	t := ir.ScalarOf(e.Type())
	if !t.IsInteger() {
		return nil, false, false
	}
	switch e := e.(type) {
	case *ir.Const:
		signed := ir.IntegerOfSize(t.Size(), true).Wrap(e.Int)
		return constantPolynomial(signed), t.IsSigned() || signed >= 0, true
	case *ir.Var:
		value, isCounter := x.counterValue(e.Symbol)
		return polynomialOf(value), true, isCounter
	case *ir.Convert:
		from := ir.ScalarOf(e.X.Type())
		if !from.IsInteger() {
			break
		}
		if from.Size() < t.Size() {
			p, ok = x.exact(e.X)
			return p, holdsAll(t, from), ok
		}
		p, _, ok = x.modular(e.X)
		return p, false, ok
	case *ir.Unary:
		if e.Op == ir.Neg {
			return x.arithmetic(&ir.Binary{Op: ir.Sub, X: ir.Number(t, 0), Y: e.X})
		}
	case *ir.Select:
		arm := x.chosen(e)
		if _, open := arm.(*ir.Select); !open {
			return x.modular(arm)
		}
	case *ir.Binary:
		return x.binary(e, t)
	}
	return nil, false, false
}

func (x indexer) binary(e *ir.Binary, t ir.Scalar) (p polynomial, isExact, ok bool) {
	const longestShift = 30
	if shift, ok := ir.IntValue(e.Y); ok && e.Op == ir.Shl && shift >= 0 && shift <= longestShift {
		// gcc defines a shift into the sign bit, so the result may have wrapped.
		p, _, ok = x.modular(e.X)
		return p.times(constantPolynomial(1 << shift)), false, ok
	}
	if (e.Op == ir.Rem || e.Op == ir.BitAnd) && !x.isInvariant(e) {
		value, ok := x.unwrapped(e)
		return polynomialOf(value), true, ok
	}
	if e.Op != ir.Add && e.Op != ir.Sub && e.Op != ir.Mul {
		return nil, false, false
	}
	isExact = !x.mayWrap(t)
	operand := func(e ir.Expr) (polynomial, bool) {
		if isExact {
			return x.exact(e)
		}
		p, _, ok := x.modular(e)
		return p, ok
	}
	left, leftOK := operand(e.X)
	if !leftOK {
		return nil, false, false
	}
	right, ok := operand(e.Y)
	switch e.Op {
	case ir.Mul:
		return left.times(right), isExact, ok
	case ir.Sub:
		right = right.negated()
	default:
	}
	return left.add(right), isExact, ok
}

// leaf stands a variable in for e: a parameter if e is invariant, and otherwise, if lenient, an unknown.
func (x indexer) leaf(e ir.Expr) (polynomial, bool) {
	if v := x.param(e); v != nil {
		return polynomialOf(v.Affine()), true
	}
	if !x.lenient {
		return nil, false
	}
	return polynomialOf(x.unknown(e).Affine()), true
}

// mayWrap reports whether arithmetic in t can wrap around in a valid program.
func (b *builder) mayWrap(t ir.Scalar) bool {
	return t.IsUnsigned() || t.Size() < ir.Int32.Size() || b.source.Unit.WrapsSigned
}

// holdsAll reports whether every value of type narrow is one of type wide.
func holdsAll(wide, narrow ir.Scalar) bool {
	return wide == narrow || wide.Size() > narrow.Size() && (wide.IsSigned() || !narrow.IsSigned())
}

// linear returns p, which is not scaled, with a derived parameter for each product of parameters.
func (b *builder) linear(p polynomial) Affine {
	var a Affine
	for _, m := range p {
		switch len(m.Factors) {
		case 0:
			a = a.Plus(m.Coef)
		case 1:
			a = a.Add(m.Factors[0].Affine().Times(m.Coef))
		default:
			a = a.Add(b.product(m.Factors).Affine().Times(m.Coef))
		}
	}
	return a
}
