package skel

import (
	"heddle/skel/internal/lazy"
	"heddle/skel/kernel"
)

// Reduce combines initial with all the elements, in their order, by an associative op. initial is used once, so it need not be an identity.
//
// The grouping depends only on the length: runs of 16 elements are taken from left to right, and the runs' results in pairs.
// So a floating-point sum has the same bits on any number of cores or devices, and less error than a plain loop's.
func Reduce[T any](v Vector[T], initial T, op func(T, T) T) (T, error) {
	reduction := &lazy.Reduction[T]{Fold: lazy.Fold[T]{Initial: initial, Op: op}}
	result, err := lazy.Result(lazy.Of[T]{}, &lazy.Op{Algorithm: reduction, Kind: kernel.Reduce, Func: kernel.ValueOf(op), Inputs: inputs(v), Loop: reduction.Sum})
	if err != nil {
		return *new(T), err
	}
	return *(*T)(result), nil
}

// Scan returns the vector whose element i combines initial with the elements from 0 to i, by an associative op.
// As in [Reduce], the grouping is the same everywhere.
func Scan[T any](v Vector[T], initial T, op func(T, T) T) Vector[T] {
	scan := &lazy.Scan[T]{Fold: lazy.Fold[T]{Initial: initial, Op: op}}
	return pending[T](&lazy.Op{Algorithm: scan, Kind: kernel.Reduce, Func: kernel.ValueOf(op), Inputs: inputs(v), Loop: scan.Sum})
}
