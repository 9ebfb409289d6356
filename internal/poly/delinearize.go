package poly

import (
	"cmp"
	"math"
	"slices"

	"heddle/internal/ir"
)

// leastRow is the smallest constant stride that is taken for the length of a row.
// Smaller ones, as in xyz[3*i+c], are exact as they stand.
const leastRow = 16

// delinearize gives each access to memory the subscripts of its pointer, recovering
// dimensions from a flat subscript such as i*n+j.
func (b *builder) delinearize() {
	for _, m := range b.arrays {
		b.delinearizeView(m.array, slices.DeleteFunc(slices.Clone(b.flat), func(f flatSubscript) bool { return f.Array != m.array }))
	}
}

// delinearizeView splits the accesses into rows. Those that run across rows, as a loop over
// a whole matrix does, become another view of the same memory, with dimensions of its own.
func (b *builder) delinearizeView(array *Array, flats []flatSubscript) {
	strides := stridesOf(flats)
	leading, isAffine := b.rowsAndRests(flats, strides)
	if len(strides) > 0 && isAffine {
		var inRows, across []flatSubscript
		for i, f := range flats {
			if b.staysInRows(i, flats, leading) {
				inRows = append(inRows, f)
			} else {
				across = append(across, f)
			}
		}
		if len(across) > 0 && len(inRows) > 0 {
			array.viewOf, array.Pinned = cmp.Or(array.viewOf, array), true
			view := *array
			for _, f := range across {
				f.Array = &view
			}
			b.delinearizeView(array, inRows)
			b.delinearizeView(&view, across)
			return
		}
		if b.split(array, flats, append(strides, constantPolynomial(1)), leading) {
			return
		}
	}
	for _, f := range flats {
		f.Subscripts = slices.Insert(f.Subscripts, array.flatAt, b.affineOrUnknown(f.value, f.Statement))
	}
}

// staysInRows guesses whether access i keeps to one row. If it ignores the first
// dimensions, it must go no further along the next than some access that does not.
func (b *builder) staysInRows(i int, flats []flatSubscript, leading [][]Affine) bool {
	const slack = 8
	firstMoving := func(i int) int {
		return slices.IndexFunc(leading[i], func(a Affine) bool { return a.Has((*Var).Varies) })
	}
	d := firstMoving(i)
	if last := len(leading[i]) - 1; d < 0 && !leading[i][last].IsConstant() && !slices.ContainsFunc(leading[i][:last], func(a Affine) bool { return !a.Equal(Affine{}) }) {
		// A position that was worked out before the region may be anywhere.
		d = last
	}
	if d <= 0 {
		return true
	}
	for other, f := range flats {
		if moving := firstMoving(other); moving < 0 || moving >= d {
			continue
		}
		r, bounded := b.Solver.Range(b.Solver.NewVar("column", Outer), []Image{{f.Domain(f.Statement), leading[other][d]}}, nil)
		if bounded && slices.ContainsFunc(r.Upper[0], func(c Constraint) bool {
			return b.Solver.Implies(flats[i].Domain(flats[i].Statement), Constraint{Affine: c.Substitute(Values{r.Var: leading[i][d].Plus(-slack)})})
		}) {
			return true
		}
	}
	return false
}

// rowsAndRests divides each access by the strides, and reports whether all the parts are affine.
func (b *builder) rowsAndRests(flats []flatSubscript, strides []polynomial) (leading [][]Affine, isAffine bool) {
	leading = make([][]Affine, len(flats))
	for i, f := range flats {
		rest := f.value
		for _, stride := range strides {
			var row polynomial
			if row, rest = rowOf(rest, stride); row.scaled() {
				return nil, false
			}
			leading[i] = append(leading[i], b.linear(row))
		}
		if rest.scaled() {
			return nil, false
		}
		leading[i] = append(leading[i], b.linear(rest))
	}
	return leading, true
}

// stridesOf guesses the strides of all but the last dimension, longest first.
// Any guess is safe, because the guards check that it gives each element one name.
func stridesOf(flats []flatSubscript) []polynomial {
	var strides []polynomial
	for _, f := range flats {
		for _, v := range f.value.varying() {
			stride := f.value.coefficient(v)
			if stride[0].Coef < 0 {
				stride = stride.negated()
			}
			if len(stride[0].Factors) > 0 || stride[0].Coef >= leastRow {
				strides = append(strides, stride)
			}
		}
	}
	// Of i*n, 2*i*n and i*(n+1), the simplest names the rows.
	slices.SortStableFunc(strides, func(a, b polynomial) int {
		if order := cmp.Compare(len(b[0].Factors), len(a[0].Factors)); order != 0 || len(a[0].Factors) == 0 {
			return cmp.Or(order, cmp.Compare(b[0].Coef, a[0].Coef))
		}
		if !slices.Equal(a[0].Factors, b[0].Factors) {
			return 0
		}
		return cmp.Or(cmp.Compare(a[0].Coef, b[0].Coef), cmp.Compare(len(a), len(b)))
	})
	var distinct []polynomial
	for _, stride := range strides {
		last := len(distinct) - 1
		switch {
		case len(stride[0].Factors) == 0 && last >= 0 && len(distinct[last][0].Factors) == 0 && distinct[last][0].Coef < 3*stride[0].Coef:
			distinct[last] = stride
		case len(stride[0].Factors) == 0 || !slices.ContainsFunc(distinct, func(p polynomial) bool { return slices.Equal(p[0].Factors, stride[0].Factors) }):
			distinct = append(distinct, stride)
		}
	}
	return distinct
}

// split gives the accesses their leading subscripts, one for each stride, if guards can keep the rows apart.
func (b *builder) split(array *Array, flats []flatSubscript, strides []polynomial, leading [][]Affine) bool {
	references := make([]Reference, len(flats))
	for i, f := range flats {
		references[i] = Reference{f.Statement, &Access{Subscripts: leading[i], Within: f.Within}}
	}
	written := slices.ContainsFunc(flats, func(f flatSubscript) bool { return f.Write })
	if required := b.required; !b.requireRowsApart(references, strides, written) {
		b.required = required
		return false
	}
	for d, stride := range strides {
		array.strides = append(array.strides, b.linear(stride))
		if d > 0 {
			if length, rest := strides[d-1].divide(stride); len(rest) == 0 {
				array.lengths = append(array.lengths, b.linear(length))
			}
		}
	}
	for i, f := range flats {
		f.Subscripts = slices.Insert(f.Subscripts, array.flatAt, leading[i]...)
	}
	return true
}

// rowOf divides an offset by a stride so that the rest typically lies inside a row.
func rowOf(offset, stride polynomial) (row, rest polynomial) {
	if len(stride[0].Factors) == 0 {
		// Constants split too: the nearest row first, since a[i*100+j+99] is the one after.
		for _, m := range offset {
			if whole := m.Coef / stride[0].Coef; len(m.Factors) > 0 {
				row = row.add(polynomial{{Coef: whole, Factors: m.Factors}})
			} else {
				row = row.add(constantPolynomial(int64(math.Round(float64(m.Coef) / float64(stride[0].Coef)))))
			}
		}
		rest = offset.add(row.times(stride).negated())
	} else {
		row, rest = offset.divide(stride)
	}
	// The last element of a row, i*n+n-1, is not element -1 of the next.
	if rest.typical() < 0 && !slices.ContainsFunc(rest.varying(), func(v *Var) bool { return rest.coefficient(v).typical() > 0 && v.Typical < leastRow }) {
		return row.add(constantPolynomial(-1)), rest.add(stride)
	}
	return row, rest
}

// requireRowsApart guards that the strides are positive and, if the array is
// written, that each is longer than the stretch that the later subscripts cover.
func (b *builder) requireRowsApart(references []Reference, strides []polynomial, written bool) bool {
	if !written {
		return !slices.ContainsFunc(references, func(r Reference) bool {
			return slices.ContainsFunc(strides, func(stride polynomial) bool { return !b.requirePositive(r.Domain(r.Statement), stride) })
		})
	}
	// The stretch is kept as a polynomial too, as long as it is one, to see when the guard goes without saying.
	var stretch ir.Expr = ir.Int(0)
	sum, isPolynomial := polynomial{}, true
	for d := len(strides) - 1; d > 0; d-- {
		r, bounded := b.subscriptRange(references, d, nil)
		if !bounded {
			return false
		}
		spread, isAffine := r.affineSpread()
		stretch = addTo(stretch, ir.Bin(ir.Mul, r.Spread(), b.linear(strides[d]).Expr()))
		sum, isPolynomial = sum.add(polynomialOf(spread).times(strides[d])), isPolynomial && isAffine
		switch room := strides[d-1].add(sum.negated()); {
		case !isPolynomial || len(room) > 0 && len(room[0].Factors) > 1:
			apart := ir.Bin(ir.Lt, stretch, b.linear(strides[d-1]).Expr())
			b.required = append(slices.Clip(b.required), requirement{Guard: Guard{InRows, apart}})
		case !b.require(InRows, nil, Below(Affine{}, b.linear(room)), false):
			return false
		}
	}
	return true
}

// requirePositive arranges that p, a polynomial in the parameters, is above zero wherever domain is not empty.
func (b *builder) requirePositive(domain Polyhedron, p polynomial) bool {
	plainlyPositive := !slices.ContainsFunc(p, func(m monomial) bool {
		return m.Coef < 0 || slices.ContainsFunc(m.Factors, func(v *Var) bool { return !b.Solver.Implies(domain, Below(Affine{}, v.Affine())) })
	})
	return plainlyPositive || b.require(InRows, domain, Below(Affine{}, b.linear(p)), false)
}
