package skel

import (
	"heddle/skel/internal/lazy"
	"heddle/skel/kernel"
)

// pending returns the vector that op will make from its inputs. The skeleton that the program has called must be its caller.
func pending[T any](op *lazy.Op) Vector[T] { return Vector[T]{lazy.New(lazy.Of[T]{}, 0, op, 1)} }

func inputs[T any](v Vector[T]) [2]*lazy.Node { return [2]*lazy.Node{v.lazy()} }

func parameter[P any](p P) *lazy.Store { return lazy.Borrow([]P{p}) }

// Generate returns the vector of f(0) to f(n-1).
func Generate[T any](n int, f func(i int) T) Vector[T] {
	return Vector[T]{lazy.New(lazy.Of[T]{}, n, &lazy.Op{Kind: kernel.Generate, Func: kernel.ValueOf(f), Loop: generating(f)}, 0)}
}

// GenerateWith is [Generate] for a function that also takes p.
func GenerateWith[T, P any](n int, p P, f func(i int, p P) T) Vector[T] {
	loop := generating(func(i int) T { return f(i, p) })
	return Vector[T]{lazy.New(lazy.Of[T]{}, n, &lazy.Op{Kind: kernel.Generate, Func: kernel.ValueOf(f), Parameter: parameter(p), Loop: loop}, 0)}
}

func generating[T any](f func(int) T) func(*kernel.Block) {
	return func(b *kernel.Block) {
		out, first := kernel.Out[T](b), b.First
		for i := range out {
			out[i] = f(first + i)
		}
	}
}

// Map returns the vector of f applied to each element.
func Map[T, U any](v Vector[T], f func(T) U) Vector[U] {
	return pending[U](&lazy.Op{Kind: kernel.Map, Func: kernel.ValueOf(f), Inputs: inputs(v), Loop: mapping(f)})
}

// MapWith is [Map] for a function that also takes p. That is how a device gets a value that a closure would capture.
// If p holds a pointer or a slice, the skeleton runs at once, on the CPU.
func MapWith[T, P, U any](v Vector[T], p P, f func(T, P) U) Vector[U] {
	return pending[U](&lazy.Op{Kind: kernel.Map, Func: kernel.ValueOf(f), Inputs: inputs(v), Parameter: parameter(p), Loop: mappingWith(p, f)})
}

func mapping[T, U any](f func(T) U) func(*kernel.Block) {
	return func(b *kernel.Block) {
		out := kernel.Out[U](b)
		for i, x := range kernel.In[T](b, 0) {
			out[i] = f(x)
		}
	}
}

func mappingWith[T, P, U any](p P, f func(T, P) U) func(*kernel.Block) {
	return func(b *kernel.Block) {
		out := kernel.Out[U](b)
		for i, x := range kernel.In[T](b, 0) {
			out[i] = f(x, p)
		}
	}
}

// Zip returns the vector of f applied to the elements of a and b at each index. They must have the same length.
func Zip[A, B, U any](a Vector[A], b Vector[B], f func(A, B) U) Vector[U] {
	return pending[U](&lazy.Op{Kind: kernel.Zip, Func: kernel.ValueOf(f), Inputs: [2]*lazy.Node{a.lazy(), b.lazy()}, Loop: zipping(f)})
}

// ZipWith is [Zip] for a function that also takes p.
func ZipWith[A, B, P, U any](a Vector[A], b Vector[B], p P, f func(A, B, P) U) Vector[U] {
	loop := func(b *kernel.Block) {
		out, others := kernel.Out[U](b), kernel.In[B](b, 1)
		for i, x := range kernel.In[A](b, 0) {
			out[i] = f(x, others[i], p)
		}
	}
	return pending[U](&lazy.Op{Kind: kernel.Zip, Func: kernel.ValueOf(f), Inputs: [2]*lazy.Node{a.lazy(), b.lazy()}, Parameter: parameter(p), Loop: loop})
}

func zipping[A, B, U any](f func(A, B) U) func(*kernel.Block) {
	return func(b *kernel.Block) {
		out, others := kernel.Out[U](b), kernel.In[B](b, 1)
		for i, x := range kernel.In[A](b, 0) {
			out[i] = f(x, others[i])
		}
	}
}

// Gather is [Map] for a function that may also read any element of a second vector. It must not change or keep that slice.
func Gather[T, W, U any](v Vector[T], whole Vector[W], f func(x T, whole []W) U) Vector[U] {
	return pending[U](&lazy.Op{Kind: kernel.Gather, Func: kernel.ValueOf(f), Inputs: inputs(v), Whole: whole.lazy(), Loop: gathering(f)})
}

// GatherWith is [Gather] for a function that also takes p.
func GatherWith[T, W, P, U any](v Vector[T], whole Vector[W], p P, f func(x T, whole []W, p P) U) Vector[U] {
	loop := gathering(func(x T, whole []W) U { return f(x, whole, p) })
	return pending[U](&lazy.Op{Kind: kernel.Gather, Func: kernel.ValueOf(f), Inputs: inputs(v), Whole: whole.lazy(), Parameter: parameter(p), Loop: loop})
}

func gathering[T, W, U any](f func(T, []W) U) func(*kernel.Block) {
	return func(b *kernel.Block) {
		out, whole := kernel.Out[U](b), kernel.Whole[W](b, 1)
		for i, x := range kernel.In[T](b, 0) {
			out[i] = f(x, whole)
		}
	}
}

// Filter returns the elements for which keep gives true, in their order.
func Filter[T any](v Vector[T], keep func(T) bool) Vector[T] {
	return pending[T](&lazy.Op{Algorithm: lazy.Filter{}, Kind: kernel.Map, Func: kernel.ValueOf(keep), Inputs: inputs(v), Loop: mapping(keep)})
}

// FilterWith is [Filter] for a function that also takes p.
func FilterWith[T, P any](v Vector[T], p P, keep func(T, P) bool) Vector[T] {
	return pending[T](&lazy.Op{
		Algorithm: lazy.Filter{}, Kind: kernel.Map, Func: kernel.ValueOf(keep), Inputs: inputs(v), Parameter: parameter(p), Loop: mappingWith(p, keep),
	})
}
