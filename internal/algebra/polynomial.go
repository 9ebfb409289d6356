// Package algebra adds and multiplies polynomials with integer coefficients, in variables of any type.
package algebra

import (
	"cmp"
	"slices"
)

// Variable is a type whose values have an order.
type Variable[V any] interface {
	comparable
	Compare(V) int
}

// Term is Coef times the product of Factors, which are sorted. A polynomial is a slice of distinct terms, the highest degree first.
type Term[V Variable[V]] struct {
	Coef    int64
	Factors []V
}

// Order compares the places of two terms in a polynomial.
func Order[V Variable[V]](a, b Term[V]) int {
	return cmp.Or(len(b.Factors)-len(a.Factors), slices.CompareFunc(a.Factors, b.Factors, V.Compare))
}

// Add returns p + q.
func Add[P ~[]Term[V], V Variable[V]](p, q P) P {
	sum := slices.Clone(p)
	for _, t := range q {
		if at, found := slices.BinarySearchFunc(sum, t, Order); found {
			sum[at].Coef += t.Coef
		} else {
			sum = slices.Insert(sum, at, t)
		}
	}
	return slices.DeleteFunc(sum, func(t Term[V]) bool { return t.Coef == 0 })
}

// Multiply returns p * q.
func Multiply[P ~[]Term[V], V Variable[V]](p, q P) (product P) {
	for _, a := range p {
		for _, b := range q {
			factors := slices.Concat(a.Factors, b.Factors)
			slices.SortFunc(factors, V.Compare)
			product = Add(product, P{{a.Coef * b.Coef, factors}})
		}
	}
	return product
}

// Over returns t / divisor, if that leaves no remainder.
func (t Term[V]) Over(divisor Term[V]) (Term[V], bool) {
	rest := slices.Clone(t.Factors)
	for _, factor := range divisor.Factors {
		at := slices.Index(rest, factor)
		if at < 0 {
			return Term[V]{}, false
		}
		rest = slices.Delete(rest, at, at+1)
	}
	return Term[V]{t.Coef / divisor.Coef, rest}, t.Coef%divisor.Coef == 0
}
