package skel

import (
	"heddle/skel/internal/lazy"
	"heddle/skel/kernel"
)

// Number is any integer or real type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// Sort returns the elements in rising order, by a radix sort. NaNs come first, as in [slices.Sort], and -0 before 0.
func Sort[T Number](v Vector[T]) Vector[T] {
	return pending[T](&lazy.Op{Algorithm: lazy.SortNumbers{}, Inputs: inputs(v)})
}

// SortFunc returns the elements in the order of compare, by a merge sort. As in [slices.SortStableFunc], compare is
// negative if a comes first and positive if b does, and equal elements keep their order.
func SortFunc[T any](v Vector[T], compare func(a, b T) int) Vector[T] {
	return pending[T](&lazy.Op{Algorithm: lazy.SortBy[T]{Compare: compare}, Kind: kernel.SortFunc, Func: kernel.ValueOf(compare), Inputs: inputs(v)})
}
