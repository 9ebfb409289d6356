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
		switch len(m.vars) {
		case 0:
			a = a.Plus(m.coef)
		case 1:
			a = a.Add(m.vars[0].Affine().Times(m.coef))
		default:
			a = a.Add(b.product(m.vars).Affine().Times(m.coef))
		}
	}
	return a
}

// unknown returns the variable for e in the current statement, and notes what bounds it here.
func (b *builder) unknown(e ir.Expr) *Var {
	value := ir.Cast(ir.Int64, b.value(e))
	v := b.unknownFor(value)
	b.within = b.within.And(b.boundsOf(v.Affine(), e)...)
	return v
}

func (b *builder) unknownFor(value ir.Expr) *Var {
	for _, v := range b.statement.unknowns {
		if ir.Equal(b.statement.Unknowns[v.Symbol], value) {
			return v
		}
	}
	v := b.Solver.NewVar("unknown", Unknown)
	v.Typical = typicalSize / 2
	b.statement.unknowns, b.statement.Unknowns[v.Symbol] = append(b.statement.unknowns, v), value
	return v
}

// boundsOf returns what the form of e alone says about its value v.
func (b *builder) boundsOf(v Affine, e ir.Expr) Polyhedron {
	var bounds Polyhedron
	t := ir.ScalarOf(e.Type())
	if least, greatest := t.Limits(); t.Size() < ir.Int32.Size() {
		bounds = Polyhedron{AtLeast(v, Constant(least)), AtLeast(Constant(greatest), v)}
	}
	op, isBinary := e.(*ir.Binary)
	if !isBinary {
		return bounds
	}
	constant, isConstant := ir.IntValue(op.Y)
	isConstant = isConstant && constant > 0 && constant < 1<<30
	switch {
	case op.Op == ir.BitAnd && isConstant:
		return bounds.And(AtLeast(v, Affine{}), AtLeast(Constant(constant), v))
	case op.Op == ir.Rem:
		divisor, ok := b.affine(op.Y)
		if !ok || !b.require(NoWrap, b.here(), Below(Affine{}, divisor), true) {
			break
		}
		if _, natural := b.natural(op.X); natural || t.IsUnsigned() {
			return bounds.And(Below(v, divisor), AtLeast(v, Affine{}))
		}
		return bounds.And(Below(v, divisor), Below(divisor.Times(-1), v))
	case op.Op == ir.Div && isConstant, op.Op == ir.Shr && isConstant && constant < 30:
		if op.Op == ir.Shr {
			constant = 1 << constant
		}
		if dividend, natural := b.natural(op.X); natural {
			return bounds.And(AtLeast(dividend, v.Times(constant)), Below(dividend, v.Plus(1).Times(constant)))
		}
	}
	return bounds
}

// natural returns e as an affine expression if it can be required not to be negative.
func (b *builder) natural(e ir.Expr) (Affine, bool) {
	a, ok := b.affine(e)
	return a, ok && b.require(NoWrap, b.here(), AtLeast(a, Affine{}), true)
}

// implied returns affine constraints that hold when cond has the value want, and says whether the converse is true too.
func (b *builder) implied(cond ir.Expr, want bool) (constraints Polyhedron, exact bool) {
	switch e := cond.(type) {
	case *ir.Const:
		if (e.Int != 0) == want {
			return nil, true
		}
		return Polyhedron{{Affine: Constant(-1)}}, true
	case *ir.Unary:
		return b.implied(e.X, !want)
	case *ir.Binary:
		if e.Op == ir.And && want || e.Op == ir.Or && !want {
			defer b.restore(b.site)
			first, firstExact := b.assume(e.X, want)
			second, secondExact := b.implied(e.Y, want)
			return first.And(second...), firstExact && secondExact
		}
		if c, ok := b.comparison(e, want); ok {
			return Polyhedron{c}, true
		}
	}
	if v := b.param(cond); v != nil {
		if want {
			return Polyhedron{Below(Affine{}, v.Affine())}, true
		}
		return Polyhedron{AtLeast(Affine{}, v.Affine())}, true
	}
	return nil, false
}

// assume moves the site to where cond has the value want.
func (b *builder) assume(cond ir.Expr, want bool) (constraints Polyhedron, exact bool) {
	constraints, exact = b.implied(cond, want)
	b.within, b.branched, b.guessed = b.within.And(constraints...), true, b.guessed || !exact
	return constraints, exact
}

func (b *builder) comparison(e *ir.Binary, want bool) (Constraint, bool) {
	if !e.Op.IsComparison() || !ir.ScalarOf(e.X.Type()).IsInteger() {
		return Constraint{}, false
	}
	required := b.required
	x, xOK := b.affine(e.X)
	y, yOK := b.affine(e.Y)
	op := e.Op
	if !want {
		op = op.Negated()
	}
	// Away from one end of a range is still a range.
	switch {
	case !xOK || !yOK:
	case op == ir.Eq:
		return Same(x, y), true
	case op == ir.Le:
		return AtLeast(y, x), true
	case op == ir.Ge:
		return AtLeast(x, y), true
	case op == ir.Lt, op == ir.Ne && b.Solver.Implies(b.here(), AtLeast(y, x)):
		return Below(x, y), true
	case op == ir.Gt, op == ir.Ne && b.Solver.Implies(b.here(), AtLeast(x, y)):
		return Below(y, x), true
	}
	b.required = required
	return Constraint{}, false
}
