package generator

import "fmt"

// indirection writes gathers and scatters through tables of indices, sometimes in a time loop.
func (b *builder) indirection() {
	from, to := b.output(1), b.output(1)
	write := pick(b, b.compressedRows, b.compressedRows, b.edges, b.indirectRows)
	if b.chance(70) {
		write(to, from)
		return
	}
	b.loop(b.whole(sizeSteps), func(counter) {
		write(to, from)
		b.loop(b.whole(sizeN), func(c counter) {
			b.line("%s = %s;", b.at(from, c.index), b.mix(b.read(to, c.index), b.read(from, c.index)))
		})
	})
}

// compressedRows multiplies by a sparse matrix or by its transpose.
func (b *builder) compressedRows(to, from *array) {
	starts, entries := b.table("offsets(%s)"), b.output(1)
	b.loop(b.mostlyWhole(sizeN), func(i counter) {
		entry := index{text: b.fresh("e")}
		entry.end.factors[i.size] = 4 // the most entries in a row
		other := b.indirect(entry, sizeN)
		header := fmt.Sprintf("for (int %[1]s = %[2]s; %[1]s < %[3]s; %[1]s++)", entry, b.at(starts, i.index), b.at(starts, i.plus(1)))
		add := func(target string, source index) {
			b.block(header, func() { b.accumulate(target, b.read(entries, entry)+" * "+b.read(from, source)) })
		}
		switch b.between(0, 3) {
		case 0:
			add(b.at(to, other), i.index)
		case 1:
			add(b.at(to, i.index), other)
		default:
			sum := b.temporary("0")
			add(sum, other)
			b.store(b.at(to, i.index), sum)
		}
	})
}

// edges computes a flux on each edge of a graph, and stores it there or adds it to both ends.
func (b *builder) edges(to, from *array) {
	b.loop(b.mostlyWhole(sizeM), func(e counter) {
		tail, head := b.indirect(e.index, sizeN), b.indirect(e.index, sizeN)
		flux := b.temporary(b.mix(b.read(from, tail), b.read(from, head), b.leaf()))
		if b.chance(50) {
			b.store(b.at(to, e.index), flux)
			return
		}
		b.accumulate(b.at(to, tail), flux)
		b.accumulate(b.at(to, head), flux)
	})
}

// indirectRows moves a matrix through a table that names its rows or its columns.
func (b *builder) indirectRows(to, from *array) {
	b.nest([]size{sizeN, sizeM}, b.mostlyWhole, func(counters []counter) {
		source, target, axis := indices(counters), indices(counters), b.between(0, 1)
		pick(b, source, source, target)[axis] = b.indirect(counters[axis].index, sizeP)
		value := b.mix(b.read(b.input(2), source...), b.read(from, counters[1].index))
		b.store(b.at(b.output(2), target...), value)
		if b.chance(30) {
			b.accumulate(b.at(to, counters[0].index), value)
		}
	})
}

// induction writes a nest that addresses a matrix by something other than its counters.
func (b *builder) induction() {
	a := b.newArray(pick(b, flat, padded), 2, "")
	rowCount, rowLength := sizeN, pick(b, sizeM, sizeM, sizeN)
	// Spans may follow an enclosing counter, so each of the two can be as long as n.
	a.extents[0], a.extents[1] = rowCount.extent(), rowLength.extent().cover(sizeN.extent())
	if b.chance(50) {
		b.rowPointers(a, rowCount, rowLength)
		return
	}
	// The walk advances at most once an iteration, so it stays within the matrix.
	position := b.integer()
	next := fmt.Sprintf("%s[%s++]", a.text, position)
	if b.chance(50) {
		b.line("%s *cursor = %s;", b.element.name, a.text)
		next = "*cursor++"
		defer b.line("%s = cursor - %s;", position, a.text)
	}
	b.nest([]size{rowCount, rowLength}[:pick(b, 1, 2, 2)], b.mostlyWhole, func(counters []counter) {
		b.sometimesIf(15, func() {
			if b.chance(70) {
				b.store(next, b.value())
			} else {
				b.store(b.at(b.output(len(counters)), indices(counters)...), next)
			}
		})
	})
}

// rowPointers takes the address of each row, and walks it in a loop or in a function.
func (b *builder) rowPointers(a *array, rowCount, rowLength size) {
	b.loop(b.mostlyWhole(rowCount), func(i counter) {
		b.line("%s *row = %s + %s * %s;", b.element.name, a.text, i, a.strides[1])
		if b.chance(35) {
			name, source := b.fileScope("axpy"), b.newArray(flat, 1, "const ")
			source.extents[0] = rowLength.extent()
			loop := pick(b, "for (long e = 0; e < count; e++) y[e] += %s * x[e];", "while (count--) *y++ += %s * *x++;",
				"for (const "+b.element.name+" *end = x + count; x != end; x++, y++) *y += %s * *x;")
			b.declare("static void %[1]s(long count, %[2]s *y, %[2]s scale, const %[2]s *x) { %[3]s }",
				name, b.element.name, fmt.Sprintf(loop, b.operand("scale")))
			b.line("%s(%s, row, %s, %s);", name, b.sizeText[rowLength], b.leaf(), source.text)
			return
		}
		b.loop(b.mostlyWhole(rowLength), func(j counter) {
			b.store(fmt.Sprintf(pick(b, "row[%s]", "*(row + %s)", "*row++%.0s"), j), b.value())
		})
	})
}
