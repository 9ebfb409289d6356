package generator

import (
	"fmt"
	"slices"
)

// A role is the part that a loop plays in a contraction.
type role int

const (
	row    role = iota // indexes the result and the left factor
	column             // indexes the result and the right factor
	summed             // indexes both factors
	batch              // indexes all three
)

// contraction writes one or two products of tensors.
func (b *builder) contraction() {
	for range pick(b, 1, 1, 1, 2) {
		roles := pick(b,
			[]role{row, column, summed}, []role{row, column, summed}, []role{row, column, summed},
			[]role{row, column, summed}, []role{row, summed}, []role{batch, row, column, summed},
			[]role{row, row, column, summed}, []role{row, column, summed, summed})
		b.product(roles)
	}
}

// product writes a contraction with a loop for each role. The summed ones come last.
func (b *builder) product(roles []role) {
	free := slices.Index(roles, summed)
	shape, result := b.anyShape(len(roles)), b.output(free)
	counters := make([]counter, len(roles))
	var descend func(order []int, body func())
	descend = func(order []int, body func()) {
		if len(order) == 0 {
			body()
			return
		}
		b.loop(b.anySpan(shape[order[0]], 12), func(c counter) {
			counters[order[0]] = c
			descend(order[1:], body)
		})
	}
	target := func() string { return b.at(result, indices(counters[:free])...) }
	prepare := func() {
		b.line(pick(b, "%[1]s = %[3]s;", "%[1]s = %[2]s * %[3]s;"), target(), b.operand(target()), b.coefficient())
	}
	all := []int{0, 1, 2, 3}[:len(roles)]
	outer, inner := all[:free], all[free:]

	switch b.between(0, 4) {
	case 0:
		descend(shuffled(b, outer), func() {
			sum := b.temporary(pick(b, "0", target()))
			descend(inner, func() { b.multiplyInto(sum, roles, counters) })
			b.line(pick(b, "%[1]s = %[2]s;", "%[1]s = %[2]s + %[3]s;"), target(), b.operand(sum), b.leaf())
		})
	case 1:
		descend(outer, func() {
			prepare()
			descend(inner, func() { b.multiplyInto(target(), roles, counters) })
		})
	case 2:
		descend(outer[:1], func() {
			descend(outer[1:], prepare)
			descend(shuffled(b, all[1:]), func() { b.multiplyInto(target(), roles, counters) })
		})
	default:
		if b.chance(40) {
			descend(outer, prepare)
		}
		descend(shuffled(b, all), func() { b.multiplyInto(target(), roles, counters) })
	}
	// A product of products could overflow, where signed arithmetic is trusted to stay small.
	if b.element.real || b.element.safe != "" {
		b.inputs = append(b.inputs, result)
	}
}

// multiplyInto writes the innermost statement of a contraction.
func (b *builder) multiplyInto(target string, roles []role, counters []counter) {
	factor := func(without role) string {
		var at []index
		for i, r := range roles {
			if r != without {
				at = append(at, counters[i].plus(pick(b, 0, 0, 0, 0, 0, 0, 0, 1)))
			}
		}
		if len(at) > 1 && b.chance(8) { // a convolution
			at = append(at[1:len(at)-1:len(at)-1], at[0].add(at[len(at)-1]))
		}
		return b.read(b.input(len(at)), shuffled(b, at)...)
	}
	left, right := factor(column), factor(row)
	b.sometimesIf(5, func() {
		switch b.between(0, 9) {
		case 0:
			b.keepExtreme(target, fmt.Sprintf("(%s + %s)", left, right))
		case 1:
			b.accumulate(target, fmt.Sprintf("(%s * %s + %s * %s)", left, right, factor(column), factor(row)))
		case 2:
			b.accumulate(target, fmt.Sprintf("%s * %s * %s", b.coefficient(), left, right))
		case 3:
			b.accumulate(target, fmt.Sprintf("(%[1]s - %[2]s) * (%[1]s - %[2]s)", left, right))
		default:
			b.accumulate(target, left+" * "+right)
		}
	})
}

// factorization writes updates of a matrix that read what they write.
func (b *builder) factorization() {
	b.contents = smallValues
	a := b.output(2)
	update := func(to, left, right *array, i, j, k counter) {
		b.accumulate(b.at(to, i.index, j.index), b.read(left, i.index, k.index)+" * "+b.read(right, k.index, j.index))
	}
	divide := func(to *array, i, j, pivot counter) {
		b.line("%s /= %s;", b.at(to, i.index, j.index), b.divisor(b.read(a, pivot.index, pivot.index)))
	}
	b.loop(b.whole(sizeN), func(i counter) {
		switch b.between(0, 4) {
		case 0: // elimination
			b.loop(b.after(i), func(r counter) {
				divide(a, r, i, i)
				b.loop(b.after(i), func(c counter) { update(a, a, a, r, c, i) })
			})
		case 1: // LU, a row at a time
			b.loop(b.before(i), func(j counter) {
				b.loop(b.before(j), func(k counter) { update(a, a, a, i, j, k) })
				divide(a, i, j, j)
			})
			b.loop(span{size: sizeN, first: i.index, limit: b.sizeText[sizeN]}, func(j counter) {
				b.loop(b.before(i), func(k counter) { update(a, a, a, i, j, k) })
			})
		case 2: // Cholesky
			b.loop(span{size: sizeN, first: fixed(0), limit: i.plus(1).text}, func(j counter) {
				b.loop(b.before(j), func(k counter) {
					b.accumulate(b.at(a, i.index, j.index), b.read(a, i.index, k.index)+" * "+b.read(a, j.index, k.index))
				})
				divide(a, i, j, j)
			})
		case 3: // a triangular solve or product, with many right-hand sides
			x := b.output(2)
			b.loop(b.whole(sizeM), func(j counter) {
				b.loop(pick(b, b.before, b.after)(i), func(k counter) { update(x, a, x, i, j, k) })
				divide(x, i, j, i)
			})
		default: // shortest paths
			b.nest([]size{sizeN, sizeN}, b.mostlyWhole, func(c []counter) {
				through := b.mix(b.read(a, c[0].index, i.index), b.read(a, i.index, c[1].index))
				b.keepExtreme(b.at(a, indices(c)...), through)
			})
		}
	})
}
