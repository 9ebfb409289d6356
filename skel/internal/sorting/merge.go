package sorting

import (
	"math/bits"
	"sort"

	"heddle/skel/internal/parallel"
)

// alone is the most elements that are not worth sharing among cores.
const alone = 1 << 11

// Stable writes the elements of from, in order, into to. Whatever compare does, to holds each of them once.
func Stable[T any](to, from []T, compare func(a, b T) int) {
	merger[T](compare).sort(to, make([]T, len(from)), from, bits.Len(uint(parallel.Cores()))+1)
}

type merger[T any] func(a, b T) int

// sort may change scratch. It shares its work among cores for so many levels.
func (compare merger[T]) sort(to, scratch, from []T, levels int) {
	const fewElements = 6
	half := len(from) / 2
	switch {
	case len(from) <= fewElements:
		for i, x := range from {
			for ; i > 0 && compare(to[i-1], x) > 0; i-- {
				to[i] = to[i-1]
			}
			to[i] = x
		}
		return
	case levels > 0 && len(from) > alone:
		compare.sortHalves(to, scratch, from, levels)
	default:
		compare.sort(scratch[:half], to[:half], from[:half], 0)
		compare.sort(scratch[half:], to[half:], from[half:], 0)
	}
	compare.merge(to, scratch[:half], scratch[half:], levels)
}

// sortHalves leaves them in scratch.
func (compare merger[T]) sortHalves(to, scratch, from []T, levels int) {
	parallel.Each(2, func(i int) {
		first, end := i*len(from)/2, (i+1)*len(from)/2
		compare.sort(scratch[first:end], to[first:end], from[first:end], levels-1)
	})
}

func (compare merger[T]) merge(to, left, right []T, levels int) {
	if len(left) == 0 || len(right) == 0 || compare(left[len(left)-1], right[0]) <= 0 {
		copy(to[copy(to, left):], right)
		return
	}
	if levels > 0 && len(to) > alone {
		compare.mergeHalves(to, left, right, levels)
		return
	}
	i, j := 0, 0
	for i < len(left) && j < len(right) {
		// Indices choose, since a branch would be mispredicted half the time.
		pair, later := [2]*T{&left[i], &right[j]}, 0
		if compare(left[i], right[j]) > 0 {
			later = 1
		}
		to[i+j] = *pair[later]
		i, j = i+1-later, j+later
	}
	copy(to[i+j:], left[i:])
	copy(to[len(left)+j:], right[j:])
}

func (compare merger[T]) mergeHalves(to, left, right []T, levels int) {
	i := len(left) / 2
	j := sort.Search(len(right), func(j int) bool { return compare(left[i], right[j]) <= 0 })
	parallel.Each(2, func(half int) {
		if half == 0 {
			compare.merge(to[:i+j], left[:i], right[:j], levels-1)
		} else {
			compare.merge(to[i+j:], left[i:], right[j:], levels-1)
		}
	})
}
