package section

import (
	"cmp"
	"slices"

	"heddle/internal/algebra"
	"heddle/internal/ir"
)

// atom numbers an integer expression that is not taken apart.
type atom int

func (x atom) Compare(y atom) int { return cmp.Compare(x, y) }

type term = algebra.Term[atom]

// sum is distinct terms, the highest degree first.
type sum []term

func number(c int64) sum { return sum{}.plus(sum{{Coef: c}}) }

func (p sum) plus(q sum) sum     { return algebra.Add(p, q) }
func (p sum) times(q sum) sum    { return algebra.Multiply(p, q) }
func (p sum) scaled(c int64) sum { return p.times(number(c)) }
func (p sum) minus(q sum) sum    { return p.plus(q.scaled(-1)) }
func (p sum) add(c int64) sum    { return p.plus(number(c)) }

func (p sum) constant() (int64, bool) {
	if len(p) == 0 {
		return 0, true
	}
	return p[0].Coef, len(p[0].Factors) == 0
}

func (p sum) has(x atom) bool {
	return slices.ContainsFunc(p, func(t term) bool { return slices.Contains(t.Factors, x) })
}

// divide returns q and r with p = q*divisor + r, where the divisor divides no term of r.
func (p sum) divide(divisor term) (q, r sum) {
	for _, t := range p {
		if quotient, divides := t.Over(divisor); divides {
			q = q.plus(sum{quotient})
		} else {
			r = append(r, t)
		}
	}
	return q, r
}

// split returns a and b with p = a*x + b.
func (p sum) split(x atom) (a, b sum) { return p.divide(term{Coef: 1, Factors: []atom{x}}) }

// with returns p with a value for x.
func (p sum) with(x atom, value sum) sum {
	a, b := p.split(x)
	if len(a) == 0 {
		return p
	}
	return a.with(x, value).times(value).plus(b)
}

// atoms holds the expressions by number.
type atoms struct {
	exprs     []ir.Expr
	variables map[*ir.Symbol]atom
}

func (a *atoms) of(e ir.Expr) atom {
	sym := ir.SymbolOf(e)
	if x, ok := a.variables[sym]; ok {
		return x
	}
	if sym == nil {
		if at := slices.IndexFunc(a.exprs, func(other ir.Expr) bool { return ir.Equal(e, other) }); at >= 0 {
			return atom(at)
		}
	} else {
		if a.variables == nil {
			a.variables = map[*ir.Symbol]atom{}
		}
		a.variables[sym] = atom(len(a.exprs))
	}
	a.exprs = append(a.exprs, e)
	return atom(len(a.exprs) - 1)
}

// sumOf takes an integer expression apart. Arithmetic in 32 bits or more is taken not to wrap, since it yields an address.
func (a *atoms) sumOf(e ir.Expr) sum {
	const mostTerms, largest = 24, 1 << 40
	if v, constant := ir.IntValue(e); constant && e.Type() == ir.Uint32 {
		return number(ir.Int32.Wrap(v))
	} else if constant && max(v, -v) < largest {
		return number(v)
	}
	var p sum
	switch e := e.(type) {
	case *ir.Convert:
		if from, to := ir.ScalarOf(e.X.Type()), ir.ScalarOf(e.To); from.IsInteger() && to.Size() >= ir.Int32.Size() {
			return a.sumOf(e.X)
		}
	case *ir.Unary:
		if e.Op == ir.Neg {
			return a.sumOf(e.X).scaled(-1)
		}
	case *ir.Binary:
		shift, _ := ir.IntValue(e.Y)
		switch {
		case e.Op == ir.Add:
			p = a.sumOf(e.X).plus(a.sumOf(e.Y))
		case e.Op == ir.Sub:
			p = a.sumOf(e.X).minus(a.sumOf(e.Y))
		case e.Op == ir.Mul:
			p = a.sumOf(e.X).times(a.sumOf(e.Y))
		case e.Op == ir.Shl && shift > 0 && shift < 20:
			p = a.sumOf(e.X).scaled(1 << shift)
		default:
			return sum{{Coef: 1, Factors: []atom{a.of(e)}}}
		}
		if len(p) <= mostTerms && !slices.ContainsFunc(p, func(t term) bool { return max(t.Coef, -t.Coef) >= largest>>10 }) {
			return p
		}
	}
	return sum{{Coef: 1, Factors: []atom{a.of(e)}}}
}

// expr spells p in the integer type t.
func (a *atoms) expr(p sum, t ir.Scalar) ir.Expr {
	var total ir.Expr
	p = slices.Clone(p)
	slices.SortStableFunc(p, func(x, y term) int {
		rank := func(t term) int { return cmp.Compare(0, t.Coef) + 3*(1-min(1, len(t.Factors))) }
		return rank(x) - rank(y)
	})
	for _, part := range p {
		product := ir.Expr(ir.Number(t, max(part.Coef, -part.Coef)))
		for _, x := range part.Factors {
			product = ir.Bin(ir.Mul, product, ir.Cast(t, a.exprs[x]))
		}
		switch {
		case part.Coef < 0:
			total = ir.Bin(ir.Sub, cmp.Or(total, ir.Expr(ir.Number(t, 0))), product)
		case total == nil:
			total = product
		default:
			total = ir.Bin(ir.Add, total, product)
		}
	}
	return cmp.Or(total, ir.Expr(ir.Number(t, 0)))
}
