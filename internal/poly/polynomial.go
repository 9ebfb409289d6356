package poly

import (
	"cmp"
	"slices"
)

// monomial is coef times the product of vars, which are sorted.
type monomial struct {
	coef int64
	vars []*Var
}

// polynomial is a sum of distinct monomials, highest degree first. Flat subscripts such as i*n+j start out as one.
type polynomial []monomial

func compareMonomials(a, b monomial) int {
	return cmp.Or(cmp.Compare(len(b.vars), len(a.vars)), slices.CompareFunc(a.vars, b.vars, compareVars))
}

func constantPolynomial(c int64) polynomial { return polynomial{}.add(polynomial{{coef: c}}) }

func polynomialOf(a Affine) polynomial {
	p := constantPolynomial(a.Const)
	for _, term := range a.Terms {
		p = p.add(polynomial{{term.Coef, []*Var{term.Var}}})
	}
	return p
}

func (p polynomial) add(q polynomial) polynomial {
	sum := slices.Clone(p)
	for _, m := range q {
		if at, found := slices.BinarySearchFunc(sum, m, compareMonomials); found {
			sum[at].coef += m.coef
		} else {
			sum = slices.Insert(sum, at, m)
		}
	}
	return slices.DeleteFunc(sum, func(m monomial) bool { return m.coef == 0 })
}

func (p polynomial) times(q polynomial) polynomial {
	var product polynomial
	for _, a := range p {
		for _, b := range q {
			product = product.add(polynomial{{a.coef * b.coef, slices.SortedFunc(slices.Values(slices.Concat(a.vars, b.vars)), compareVars)}})
		}
	}
	return product
}

func (p polynomial) negated() polynomial { return p.times(constantPolynomial(-1)) }

func (p polynomial) equal(q polynomial) bool { return len(p.add(q.negated())) == 0 }

// manageable reports whether p is linear in what varies, and small enough
// that no product of two such polynomials overflows.
func (p polynomial) manageable() bool {
	const mostTerms, mostDegree, largestCoef = 64, 6, 1 << 31
	return len(p) <= mostTerms && !slices.ContainsFunc(p, func(m monomial) bool {
		params, _ := m.split()
		return len(m.vars) > min(mostDegree, len(params)+1) || m.coef >= largestCoef || m.coef <= -largestCoef
	})
}

// split separates the parameters of m from its one variable that varies, if any.
func (m monomial) split() (params []*Var, varying *Var) {
	if i := slices.IndexFunc(m.vars, (*Var).Varies); i >= 0 {
		varying = m.vars[i]
	}
	return slices.DeleteFunc(slices.Clone(m.vars), (*Var).Varies), varying
}

// scaled reports whether a parameter multiplies something that varies.
func (p polynomial) scaled() bool {
	return slices.ContainsFunc(p, func(m monomial) bool {
		params, varying := m.split()
		return varying != nil && len(params) > 0
	})
}

// coefficient returns the polynomial in the parameters that multiplies v.
func (p polynomial) coefficient(v *Var) polynomial {
	var c polynomial
	for _, m := range p {
		if params, varying := m.split(); varying == v {
			c = c.add(polynomial{{m.coef, params}})
		}
	}
	return c
}

// varying returns the variables of p that vary, sorted.
func (p polynomial) varying() []*Var {
	var vars []*Var
	for _, m := range p {
		if _, varying := m.split(); varying != nil {
			vars = append(vars, varying)
		}
	}
	slices.SortFunc(vars, compareVars)
	return slices.Compact(vars)
}

// divide returns q and r with p = q*divisor + r, where the divisor's leading monomial divides none of r's.
func (p polynomial) divide(divisor polynomial) (q, r polynomial) {
	for len(p) > 0 {
		part := p[:1]
		if factor, ok := p[0].over(divisor[0]); ok {
			q, part = q.add(polynomial{factor}), divisor.times(polynomial{factor})
		} else {
			r = r.add(part)
		}
		p = p.add(part.negated())
	}
	return q, r
}

func (m monomial) over(divisor monomial) (monomial, bool) {
	vars := slices.Clone(m.vars)
	for _, v := range divisor.vars {
		at := slices.Index(vars, v)
		if at < 0 {
			return monomial{}, false
		}
		vars = slices.Delete(vars, at, at+1)
	}
	return monomial{m.coef / divisor.coef, vars}, m.coef%divisor.coef == 0
}

func (p polynomial) typical() float64 {
	var sum float64
	for _, m := range p {
		product := float64(m.coef)
		for _, v := range m.vars {
			product *= v.Typical
		}
		sum += product
	}
	return sum
}
