// Package sorting sorts on all the cores: numbers by their digits, and anything else by merging.
package sorting

import (
	"math/bits"
	"slices"

	"heddle/skel/internal/parallel"
)

// Key is the bits of a number.
type Key interface {
	uint8 | uint16 | uint32 | uint64
}

// Order maps the bits of numbers one to one onto keys that rise with them.
type Order struct {
	// Flip is the bits that are always inverted, and Negative those that are if the highest is set. Offset is added last.
	Flip, Negative, Offset uint64
}

// Signed returns the order of signed integers of a size in bytes. That of unsigned ones is the zero Order.
func Signed(size int) Order { return Order{Flip: 1 << (8*size - 1)} }

// Floats returns the order of floating-point numbers of a size in bytes. Its offset carries the positive NaNs round to the front.
func Floats(size int) Order {
	order := Signed(size)
	order.Negative, order.Offset = order.Flip-1, 1<<23-1
	if size == 8 {
		order.Offset = 1<<52 - 1
	}
	return order
}

type order[K Key] struct{ flip, negative, offset K }

func (o order[K]) key(x K) K {
	if x&o.flip != 0 {
		x ^= o.negative
	}
	return x ^ o.flip + o.offset
}

func (o order[K]) restore(keys []K) {
	if o.flip == 0 {
		return
	}
	for i, key := range keys {
		x := (key - o.offset) ^ o.flip
		if x&o.flip != 0 {
			x ^= o.negative
		}
		keys[i] = x
	}
}

const (
	// digitBits is the widest digit: its counts stay in the first cache, and the lines being filled in the second.
	digitBits = 11
	digits    = 1 << digitBits
	// inCache is the most keys that one core sorts by itself.
	inCache = 1 << 17
	// fewKeys are sorted by insertion.
	fewKeys = 32
)

// Numbers writes those of from, in order, into to.
func Numbers[K Key](to, from []K, by Order) {
	o := order[K]{K(by.Flip), K(by.Negative), K(by.Offset)}
	spread(to, from, o, o)
}

// spread deals the keys of from into buckets by their highest digit, and sorts each. It leaves them as numbers in the order `as`.
func spread[K Key](to, from []K, by, as order[K]) {
	if len(from) <= inCache {
		for i, x := range from {
			to[i] = by.key(x)
		}
		new(sorter[K]).sort(to)
		as.restore(to)
		return
	}
	parts := min(4*parallel.Cores(), len(from)/(inCache/2))
	part := func(p int) []K { return from[p*len(from)/parts : (p+1)*len(from)/parts] }
	lows, highs := make([]K, parts), make([]K, parts)
	parallel.Each(parts, func(p int) { lows[p], highs[p] = bounds(part(p), by) })
	least := slices.Min(lows)
	shift := max(0, bits.Len64(uint64(slices.Max(highs)-least))-digitBits)

	places := make([][digits]int, parts)
	parallel.Each(parts, func(p int) { count(&places[p], part(p), by, least, shift) })
	var starts [digits + 1]int
	for d := range digits {
		at := starts[d]
		for p := range places {
			places[p][d], at = at, at+places[p][d]
		}
		starts[d+1] = at
	}
	parallel.Each(parts, func(p int) { deal(to, &places[p], part(p), by, least, shift) })

	isLarge := func(bucket []K) bool { return shift > 0 && len(bucket) > max(inCache, len(from)/parts) }
	const together = 8
	parallel.Each(digits/together, func(group int) {
		var s sorter[K]
		for d := group * together; d < (group+1)*together; d++ {
			if bucket := to[starts[d]:starts[d+1]]; !isLarge(bucket) {
				s.sortWithin(bucket, least+K(d)<<shift, shift)
				as.restore(bucket)
			}
		}
	})
	for d := range digits {
		if bucket := to[starts[d]:starts[d+1]]; isLarge(bucket) {
			spread(bucket, slices.Clone(bucket), order[K]{}, as)
		}
	}
}

func bounds[K Key](numbers []K, by order[K]) (least, greatest K) {
	least = ^least
	for _, x := range numbers {
		least, greatest = min(least, by.key(x)), max(greatest, by.key(x))
	}
	return least, greatest
}

func count[K Key](counts *[digits]int, numbers []K, by order[K], least K, shift int) {
	for _, x := range numbers {
		counts[uint64(by.key(x)-least)>>(shift&63)%digits]++
	}
}

func deal[K Key](to []K, places *[digits]int, numbers []K, by order[K], least K, shift int) {
	for _, x := range numbers {
		key := by.key(x)
		place := &places[uint64(key-least)>>(shift&63)%digits]
		to[*place] = key
		*place++
	}
}

// sorter sorts keys on one core.
type sorter[K Key] struct{ scratch []K }

func (s *sorter[K]) sort(keys []K) {
	least, greatest := bounds(keys, order[K]{})
	s.sortWithin(keys, least, bits.Len64(uint64(greatest-least)))
}

// sortWithin sorts keys that exceed least by numbers of so many bits.
func (s *sorter[K]) sortWithin(keys []K, least K, width int) {
	switch {
	case width == 0:
		return
	case len(keys) <= fewKeys:
		insert(keys)
		return
	case len(s.scratch) < len(keys):
		s.scratch = make([]K, len(keys)+len(keys)/4)
	}
	// Counts cost as much as keys, so there are no more of them.
	scratch, digit := s.scratch[:len(keys)], min(digitBits, bits.Len(uint(len(keys)))-1)
	if width <= 2*digit {
		low := width / 2
		pass(scratch, keys, least, 0, low)
		pass(keys, scratch, least, low, width-low)
		return
	}
	pass(scratch, keys, least, width-2*digit, digit)
	pass(keys, scratch, least, width-digit, digit)
	// What is left is mostly in order.
	shift, start := width-2*digit, 0
	for i := 1; i <= len(keys); i++ {
		if i == len(keys) || ((keys[i]-least)^(keys[start]-least))>>(shift&63) != 0 {
			if i-start > 1 {
				s.sort(keys[start:i])
			}
			start = i
		}
	}
}

// pass deals keys by one digit, and keeps the order of those that have the same.
func pass[K Key](to, from []K, least K, shift, width int) {
	var places [digits]int
	mask := uint64(1)<<width - 1
	for _, key := range from {
		places[uint64(key-least)>>(shift&63)&mask%digits]++
	}
	at := 0
	for d, n := range places[:mask+1] {
		places[d], at = at, at+n
	}
	for _, key := range from {
		place := &places[uint64(key-least)>>(shift&63)&mask%digits]
		to[*place] = key
		*place++
	}
}

func insert[K Key](keys []K) {
	for i, key := range keys {
		for ; i > 0 && keys[i-1] > key; i-- {
			keys[i] = keys[i-1]
		}
		keys[i] = key
	}
}
