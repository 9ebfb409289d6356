package skel

import (
	"heddle/skel/internal/lazy"
	"heddle/skel/kernel"
)

// Border says what a stencil sees beyond the ends.
type Border = lazy.Border

// The borders, and what each puts around a b c.
const (
	Zero   Border = lazy.Zero   // 0 0 a b c 0 0
	Clamp  Border = lazy.Clamp  // a a a b c c c
	Wrap   Border = lazy.Wrap   // b c a b c a b
	Mirror Border = lazy.Mirror // c b a b c b a
)

// Window is the square of a matrix around one cell. w.At(down, right) is the cell at those offsets from
// the centre, which may be from -w.Radius() to w.Radius(). A function must not keep it.
type Window[T any] = kernel.Window[T]

// Stencil returns the vector of f applied to the 2*radius+1 elements around each. f must not change or keep that slice.
func Stencil[T, U any](v Vector[T], radius int, border Border, f func(window []T) U) Vector[U] {
	grid := lazy.Grid{Radius: radius, Border: border}
	return pending[U](&lazy.Op{Kind: kernel.Stencil, Func: kernel.ValueOf(f), Whole: v.lazy(), Grid: grid, Loop: sliding(f)})
}

// StencilWith is [Stencil] for a function that also takes p.
func StencilWith[T, P, U any](v Vector[T], radius int, border Border, p P, f func(window []T, p P) U) Vector[U] {
	grid, loop := lazy.Grid{Radius: radius, Border: border}, sliding(func(window []T) U { return f(window, p) })
	return pending[U](&lazy.Op{Kind: kernel.Stencil, Func: kernel.ValueOf(f), Whole: v.lazy(), Grid: grid, Parameter: parameter(p), Loop: loop})
}

func sliding[T, U any](f func([]T) U) func(*kernel.Block) {
	return func(b *kernel.Block) {
		out := kernel.Out[U](b)
		cells, width := kernel.Cells[T](b)
		for i := range out {
			out[i] = f(cells[i : i+width : i+width])
		}
	}
}

// Stencil2D returns the matrix of f applied to the window around each cell.
func Stencil2D[T, U any](m Matrix[T], radius int, border Border, f func(Window[T]) U) Matrix[U] {
	grid := lazy.Grid{Columns: m.columns, Radius: radius, Border: border}
	return like(m, pending[U](&lazy.Op{Kind: kernel.Stencil2D, Func: kernel.ValueOf(f), Whole: m.cells.lazy(), Grid: grid, Loop: sliding2D(f)}))
}

// Stencil2DWith is [Stencil2D] for a function that also takes p.
func Stencil2DWith[T, P, U any](m Matrix[T], radius int, border Border, p P, f func(Window[T], P) U) Matrix[U] {
	grid, loop := lazy.Grid{Columns: m.columns, Radius: radius, Border: border}, sliding2D(func(w Window[T]) U { return f(w, p) })
	return like(m, pending[U](&lazy.Op{Kind: kernel.Stencil2D, Func: kernel.ValueOf(f), Whole: m.cells.lazy(), Grid: grid, Parameter: parameter(p), Loop: loop}))
}

func sliding2D[T, U any](f func(Window[T]) U) func(*kernel.Block) {
	return func(b *kernel.Block) {
		out := kernel.Out[U](b)
		centres, first := kernel.Centres[T](b)
		for i := range centres {
			out[i] = f(kernel.Around(&centres[i], first))
		}
	}
}
