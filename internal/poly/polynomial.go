package poly

import (
	"slices"

	"heddle/internal/algebra"
)

type monomial = algebra.Term[*Var]

// polynomial is a sum of distinct monomials, highest degree first. Flat subscripts such as i*n+j start out as one.
type polynomial []monomial

func constantPolynomial(c int64) polynomial { return polynomial{}.add(polynomial{{Coef: c}}) }

func polynomialOf(a Affine) polynomial {
	p := constantPolynomial(a.Const)
	for _, term := range a.Terms {
		p = p.add(polynomial{{Coef: term.Coef, Factors: []*Var{term.Var}}})
	}
	return p
}

func (p polynomial) add(q polynomial) polynomial   { return algebra.Add(p, q) }
func (p polynomial) times(q polynomial) polynomial { return algebra.Multiply(p, q) }

func (p polynomial) negated() polynomial { return p.times(constantPolynomial(-1)) }

func (p polynomial) equal(q polynomial) bool { return len(p.add(q.negated())) == 0 }

// manageable reports whether p is linear in what varies, and small enough
// that no product of two such polynomials overflows.
func (p polynomial) manageable() bool {
	const mostTerms, mostDegree, largestCoef = 64, 6, 1 << 31
	return len(p) <= mostTerms && !slices.ContainsFunc(p, func(m monomial) bool {
		params, _ := splitMonomial(m)
		return len(m.Factors) > min(mostDegree, len(params)+1) || m.Coef >= largestCoef || m.Coef <= -largestCoef
	})
}

// splitMonomial separates the parameters of m from its one variable that varies, if any.
func splitMonomial(m monomial) (params []*Var, varying *Var) {
	if i := slices.IndexFunc(m.Factors, (*Var).Varies); i >= 0 {
		varying = m.Factors[i]
	}
	return slices.DeleteFunc(slices.Clone(m.Factors), (*Var).Varies), varying
}

// scaled reports whether a parameter multiplies something that varies.
func (p polynomial) scaled() bool {
	return slices.ContainsFunc(p, func(m monomial) bool {
		params, varying := splitMonomial(m)
		return varying != nil && len(params) > 0
	})
}

// coefficient returns the polynomial in the parameters that multiplies v.
func (p polynomial) coefficient(v *Var) polynomial {
	var c polynomial
	for _, m := range p {
		if params, varying := splitMonomial(m); varying == v {
			c = c.add(polynomial{{Coef: m.Coef, Factors: params}})
		}
	}
	return c
}

// varying returns the variables of p that vary, sorted.
func (p polynomial) varying() []*Var {
	var vars []*Var
	for _, m := range p {
		if _, varying := splitMonomial(m); varying != nil {
			vars = append(vars, varying)
		}
	}
	slices.SortFunc(vars, (*Var).Compare)
	return slices.Compact(vars)
}

// divide returns q and r with p = q*divisor + r, where the divisor's leading monomial divides none of r's.
func (p polynomial) divide(divisor polynomial) (q, r polynomial) {
	for len(p) > 0 {
		part := p[:1]
		if factor, ok := p[0].Over(divisor[0]); ok {
			q, part = q.add(polynomial{factor}), divisor.times(polynomial{factor})
		} else {
			r = r.add(part)
		}
		p = p.add(part.negated())
	}
	return q, r
}

func (p polynomial) typical() float64 {
	var sum float64
	for _, m := range p {
		product := float64(m.Coef)
		for _, v := range m.Factors {
			product *= v.Typical
		}
		sum += product
	}
	return sum
}
