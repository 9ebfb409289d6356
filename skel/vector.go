package skel

import (
	"context"
	"fmt"
	"unsafe"

	"heddle/internal/device"
	"heddle/skel/internal/lazy"
	"heddle/skel/internal/parallel"
)

// The kinds of error, for [errors.Is].
var (
	// ErrLength is for lengths or shapes that are negative or do not match.
	ErrLength = lazy.ErrLength
	// ErrArgument is for any other argument that makes no sense, such as a nil function.
	ErrArgument = lazy.ErrArgument
	// ErrReleased is for a vector that is read after [Vector.Release].
	ErrReleased = device.ErrReleased
	// ErrDevice is for a device that has failed.
	ErrDevice = device.ErrFailed
	// ErrStale is for a kernel that disagrees with its Go function. It is returned only under HEDDLE_STRICT=1; otherwise the CPU does the work.
	ErrStale = lazy.ErrStale
)

// PanicError is a panic in a function that was given to a skeleton, such as an index out of range or a division by zero.
// Its fields are the Value that recover gave, and the File and Line of the panic. It is the same on any device.
type PanicError = parallel.PanicError

// Vector is a sequence of elements that never changes, and that may not have been computed yet.
// An error in computing it goes to whatever reads it, or a vector made from it. It is safe for concurrent use.
type Vector[T any] struct{ node *lazy.Node }

// From returns a vector that holds a copy of the elements.
func From[T any](elements []T) Vector[T] { return Vector[T]{lazy.Holding(lazy.Copy(elements))} }

// Borrow is [From] without the copy. The elements must not change while the vector, or one made from it, may still be read.
func Borrow[T any](elements []T) Vector[T] { return Vector[T]{lazy.Holding(lazy.Borrow(elements))} }

func failed[T any](kind error, format string, args ...any) Vector[T] {
	return Vector[T]{lazy.Failed(lazy.Of[T]{}, fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...)))}
}

// The zero Vector is empty.
func (v Vector[T]) lazy() *lazy.Node {
	if v.node == nil {
		return Borrow[T](nil).node
	}
	return v.node
}

// Slice returns the elements, in a slice that is the caller's own.
func (v Vector[T]) Slice() ([]T, error) { return sliceOf[T](v.lazy().Take()) }

// View is [Vector.Slice] without a copy. The caller must not change the elements.
func (v Vector[T]) View() ([]T, error) { return sliceOf[T](v.lazy().View()) }

func sliceOf[T any](first unsafe.Pointer, n int, err error) ([]T, error) {
	return unsafe.Slice((*T)(first), n), err
}

// Len returns the number of elements. It computes them only if they come from a filter.
func (v Vector[T]) Len() (int, error) { return v.lazy().Len() }

// Compute works out the elements now, and keeps them wherever that was done. If ctx ends first, a later read starts again.
func (v Vector[T]) Compute(ctx context.Context) error { return v.lazy().Compute(ctx) }

// Release frees the vector's memory on devices at once, which the garbage collector would do later.
// Reading it then gives [ErrReleased], and so does reading a vector that is still to be computed from it.
func (v Vector[T]) Release() { v.lazy().Release() }

// Usage is what the process has asked of devices.
type Usage struct {
	// Compiled counts the programs that were not in the cache, and Launches the kernels started.
	Compiled, Launches int64
	// Sent and Received are the bytes copied to and from devices, and Held those allocated on them now.
	Sent, Received, Held int64
}

// DeviceUsage returns the totals so far.
func DeviceUsage() Usage {
	t := &device.Totals
	return Usage{t.Compiled.Load(), t.Launches.Load(), t.Sent.Load(), t.Received.Load(), t.Held.Load()}
}
