// Package sorting sorts on all the cores: numbers by their digits, and anything else by merging.
package sorting

import (
	"math/bits"
	"slices"

	"heddle/skel/internal/parallel"
)

const (
	// digitBits is the widest digit: its counts stay in the first cache, and the lines being filled in the second.
	digitBits = 11
	digits    = 1 << digitBits
	// inCache is the most keys that one core sorts by itself.
	inCache = 1 << 16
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
		by.keys(to, from)
		new(sorter[K]).sort(to)
		as.restore(to)
		return
	}
	parts := min(4*parallel.Cores(), len(from)/(inCache/2))
	eachStretch := func(do func(part int, keys []K)) {
		parallel.Each(parts, func(p int) {
			var keys [1024]K
			for numbers := range slices.Chunk(from[p*len(from)/parts:(p+1)*len(from)/parts], len(keys)) {
				do(p, by.keys(keys[:], numbers))
			}
		})
	}
	least, greatest := K(0), ^K(0)
	// If the first few keys span half of all that there are, exact bounds would gain nothing.
	if low, high := bounds(by.keys(to, from[:fewKeys])); high-low <= greatest/2 {
		lows, highs := slices.Repeat([]K{low}, parts), slices.Repeat([]K{high}, parts)
		eachStretch(func(p int, keys []K) {
			low, high := bounds(keys)
			lows[p], highs[p] = min(lows[p], low), max(highs[p], high)
		})
		least, greatest = slices.Min(lows), slices.Max(highs)
	}
	width := bits.Len64(uint64(greatest - least))
	top := digit[K]{least: least, width: min(width, digitBits-1, bits.Len(uint(len(from)/(inCache/16))))}
	top.shift = width - top.width

	places := make([][digits]int, parts)
	eachStretch(func(p int, keys []K) { top.count(&places[p], keys) })
	starts := make([]int, 1<<top.width+1)
	for d := range 1 << top.width {
		at := starts[d]
		for p := range places {
			places[p][d], at = at, at+places[p][d]
		}
		starts[d+1] = at
	}
	eachStretch(func(p int, keys []K) { top.deal(to, &places[p], keys) })

	isLarge := func(bucket []K) bool { return top.shift > 0 && len(bucket) > max(inCache, len(from)/parts) }
	parallel.EachWith(1<<top.width, func() func(int) {
		var s sorter[K]
		return func(d int) {
			if bucket := to[starts[d]:starts[d+1]]; !isLarge(bucket) {
				s.sortWithin(bucket, least+K(d)<<top.shift, top.shift)
				as.restore(bucket)
			}
		}
	})
	for d := range 1 << top.width {
		if bucket := to[starts[d]:starts[d+1]]; isLarge(bucket) {
			spread(bucket, slices.Clone(bucket), order[K]{}, as)
		}
	}
}

func bounds[K Key](keys []K) (least, greatest K) {
	least = ^least
	for _, key := range keys {
		least, greatest = min(least, key), max(greatest, key)
	}
	return least, greatest
}

// digit is so many bits of what a key exceeds least by.
type digit[K Key] struct {
	least        K
	shift, width int
}

func (d digit[K]) of(key K) uint64 {
	return uint64(key-d.least) >> (d.shift & 63) & ((1<<(d.width&63) - 1) % digits)
}

// count and deal read four keys before they write, since a processor may hold a load until it knows where earlier stores go.
func (d digit[K]) count(counts *[digits]int, keys []K) {
	for ; len(keys) >= 4; keys = keys[4:] {
		a, b, c, e := d.of(keys[0]), d.of(keys[1]), d.of(keys[2]), d.of(keys[3])
		counts[a]++
		counts[b]++
		counts[c]++
		counts[e]++
	}
	for _, key := range keys {
		counts[d.of(key)]++
	}
}

// deal moves each key to the next place for its digit.
func (d digit[K]) deal(to []K, places *[digits]int, keys []K) {
	next := func(key K) int {
		place := &places[d.of(key)]
		*place++
		return *place - 1
	}
	for ; len(keys) >= 4; keys = keys[4:] {
		a, b, c, e := keys[0], keys[1], keys[2], keys[3]
		i, j, k, l := next(a), next(b), next(c), next(e)
		to[i], to[j], to[k], to[l] = a, b, c, e
	}
	for _, key := range keys {
		to[next(key)] = key
	}
}

// sorter sorts keys on one core.
type sorter[K Key] struct {
	scratch []K
	places  [digits]int
}

func (s *sorter[K]) sort(keys []K) {
	least, greatest := bounds(keys)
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
	scratch, sorted := s.scratch[:len(keys)], min(width, 2*min(digitBits, bits.Len(uint(len(keys)))-1))
	shift := width - sorted
	s.pass(scratch, keys, digit[K]{least, shift, sorted / 2})
	s.pass(keys, scratch, digit[K]{least, shift + sorted/2, sorted - sorted/2})
	// What is left is mostly in order.
	for start, i := 0, 1; shift > 0 && i <= len(keys); i++ {
		if i == len(keys) || ((keys[i]-least)^(keys[start]-least))>>(shift&63) != 0 {
			if i-start > 1 {
				s.sort(keys[start:i])
			}
			start = i
		}
	}
}

// pass deals keys by one digit, and keeps the order of those that have the same.
func (s *sorter[K]) pass(to, from []K, by digit[K]) {
	places := s.places[:1<<by.width]
	clear(places)
	by.count(&s.places, from)
	at := 0
	for d, n := range places {
		places[d], at = at, at+n
	}
	by.deal(to, &s.places, from)
}

func insert[K Key](keys []K) {
	for i, key := range keys {
		for ; i > 0 && keys[i-1] > key; i-- {
			keys[i] = keys[i-1]
		}
		keys[i] = key
	}
}
