package generator

import (
	"fmt"
	"slices"
)

// freeform writes imperfect nests whose statements read and write a few arrays and scalars at
// will, so that the dependences are whatever they happen to be.
func (b *builder) freeform() {
	depth := pick(b, 1, 2, 2, 2, 3, 3, 4)
	var arrays []*array
	for range b.between(2, 4) {
		arrays = append(arrays, b.output(min(pick(b, depth, depth, b.between(1, depth)), 3)))
	}
	b.inputs = append(b.inputs, arrays[b.between(0, 1):]...)
	var carried []string
	for range pick(b, 0, 0, 0, 1, 2) {
		carried = append(carried, b.scalar())
	}
	b.scalars = slices.Clone(carried)
	target := func() string {
		if len(carried) > 0 && b.chance(25) {
			return pick(b, carried...)
		}
		a := pick(b, arrays...)
		return b.at(a, b.subscripts(a.rank())...)
	}

	loops := 7
	var level func()
	level = func() {
		loops--
		b.loop(b.anySpan(b.anySize(), 40), func(counter) {
			items := b.between(1, 3)
			nested := b.between(0, items-1)
			for item := range items {
				if len(b.counters) < depth && loops > 0 && (item == nested || b.chance(30)) {
					b.sometimesIf(8, level)
				} else {
					b.statement(target)
				}
			}
		})
	}
	for range pick(b, 1, 1, 2) {
		level()
	}
}

// statement writes to a target, with or without temporaries and control flow.
func (b *builder) statement(target func() string) {
	assign := func() { b.store(target(), b.value()) }
	switch b.between(0, 24) {
	case 0, 1, 2, 3:
		b.scalars = append(b.scalars, b.temporary(b.value()))
	case 4, 5:
		b.block("if ("+b.condition()+")", assign)
		b.block("else", assign)
		return
	case 6:
		b.line("if (%s) %s;", b.condition(), pick(b, "continue", "continue", "break"))
	case 7:
		b.scalars = append(b.scalars, b.iterate())
	case 8:
		// The variable keeps an earlier iteration's value where the test fails.
		held := b.scalar()
		b.line("if (%s) %s = %s;", b.condition(), held, b.value())
		b.scalars = append(b.scalars, held)
	}
	b.sometimesIf(10, assign)
}

// iterate refines a temporary in a while loop whose length depends on the data.
func (b *builder) iterate() string {
	x, rounds := b.temporary(b.value()), b.fresh("round")
	b.line("int %s = 0;", rounds)
	b.block(fmt.Sprintf("while (%s < 5 && %s < %s)", rounds, x, b.leaf()), func() {
		b.line("%s = %s;", x, b.mix(b.operand(x), b.leaf()))
		b.line("%s++;", rounds)
	})
	return x
}

// pipeline writes a series of independent nests, each of which may read what the earlier ones wrote.
func (b *builder) pipeline() {
	shape := b.anyShape(pick(b, 1, 2, 2, 2, 3, 3, 4))
	var previous *array
	for range b.between(1, 4) {
		result := b.output(len(shape))
		if previous != nil && b.chance(20) {
			result = previous
		}
		b.nest(shape, b.mostlyWhole, func(counters []counter) {
			at := indices(counters)
			if b.chance(15) {
				at = shuffled(b, at)
			}
			b.statement(func() string { return b.at(result, at...) })
			if previous != nil && b.chance(60) {
				b.accumulate(b.at(result, at...), b.read(previous, b.subscripts(len(shape))...))
			}
		})
		b.inputs, previous = append(b.inputs, result), result
		if b.chance(15) {
			b.scalars = append(b.scalars, b.temporary(b.value()))
		}
	}
}

// scratch fills a row of temporaries and then reads it, in each iteration of an outer nest.
func (b *builder) scratch() {
	shape, length := b.anyShape(pick(b, 1, 1, 2)), pick(b, sizeP, sizeP, sizeN)
	result, fill := b.output(len(shape)+1), b.whole(length)
	var element func(index) string
	var declaration string
	if b.chance(50) {
		// A local array starts undefined, so all of it must be written.
		name := b.fresh("row")
		declaration = fmt.Sprintf("%s %s[%s];", b.element.name, name, pick(b, "300", b.sizeText[length]+" + 1"))
		element, fill.dense = func(x index) string { return name + brackets([]string{x.text}) }, true
		if b.chance(50) {
			b.locals, declaration = append(b.locals, declaration), ""
		}
	} else {
		shared := b.output(1)
		element, fill = func(x index) string { return b.at(shared, x) }, b.anySpan(length, 20)
	}
	b.nest(shape, b.mostlyWhole, func(outer []counter) {
		if declaration != "" {
			b.line("%s", declaration)
		}
		b.loop(fill, func(c counter) {
			assign := func() { b.line("%s = %s;", element(c.index), b.value()) }
			if fill.dense {
				assign()
			} else {
				b.sometimesIf(20, assign)
			}
		})
		if b.chance(40) {
			b.loop(b.inset(length, 1, 0), func(c counter) {
				b.line("%s = %s;", element(c.index), b.mix(b.operand(element(c.plus(-1))), b.operand(element(c.index))))
			})
		}
		b.loop(b.whole(length), func(c counter) {
			other := b.neighbor(c, b.between(-1, 1), pick(b, periodic, clamped))
			b.store(b.at(result, append(indices(outer), c.index)...), b.mix(b.operand(element(other)), b.leaf()))
		})
	})
}
