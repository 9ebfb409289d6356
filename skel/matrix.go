package skel

import (
	"math"

	"heddle/skel/internal/lazy"
	"heddle/skel/kernel"
)

// Matrix is a [Vector] that is taken row by row.
type Matrix[T any] struct {
	cells         Vector[T]
	rows, columns int
}

// Reshape returns the matrix whose cells are the elements of v, which must be rows times columns long.
func Reshape[T any](v Vector[T], rows, columns int) Matrix[T] {
	if n, err := v.Len(); err == nil && n != cellsOf(rows, columns) {
		v = failed[T](ErrLength, "%d elements are not %d rows of %d", n, rows, columns)
	}
	return Matrix[T]{v, rows, columns}
}

// cellsOf returns -1 for a shape that cannot be.
func cellsOf(rows, columns int) int {
	if rows < 0 || columns < 0 || columns > 0 && rows > math.MaxInt/columns {
		return -1
	}
	return rows * columns
}

func like[T, U any](m Matrix[T], cells Vector[U]) Matrix[U] {
	return Matrix[U]{cells, m.rows, m.columns}
}

// Shape returns the numbers of rows and columns.
func (m Matrix[T]) Shape() (rows, columns int) { return m.rows, m.columns }

// Vector returns the cells, row by row. It is the way to read, reduce or release them.
func (m Matrix[T]) Vector() Vector[T] { return m.cells }

// GenerateMatrix returns the matrix of f applied to each cell's row and column.
func GenerateMatrix[T any](rows, columns int, f func(row, column int) T) Matrix[T] {
	return generateMatrix(rows, columns, &lazy.Op{Func: kernel.ValueOf(f)}, f)
}

// GenerateMatrixWith is [GenerateMatrix] for a function that also takes p.
func GenerateMatrixWith[T, P any](rows, columns int, p P, f func(row, column int, p P) T) Matrix[T] {
	return generateMatrix(rows, columns, &lazy.Op{Func: kernel.ValueOf(f), Parameter: parameter(p)}, func(row, column int) T { return f(row, column, p) })
}

func generateMatrix[T any](rows, columns int, op *lazy.Op, f func(row, column int) T) Matrix[T] {
	if cellsOf(rows, columns) < 0 {
		return Matrix[T]{failed[T](ErrLength, "%d rows of %d", rows, columns), rows, columns}
	}
	op.Kind, op.Columns, op.Loop = kernel.GenerateMatrix, columns, func(b *kernel.Block) {
		out, row, first := kernel.Out[T](b), b.Row, b.First
		for i := range out {
			out[i] = f(row, first+i)
		}
	}
	return Matrix[T]{Vector[T]{lazy.New(lazy.Of[T]{}, rows*columns, op, 1)}, rows, columns}
}

// MapMatrix is [Map] for a matrix.
func MapMatrix[T, U any](m Matrix[T], f func(T) U) Matrix[U] {
	return like(m, pending[U](&lazy.Op{Kind: kernel.Map, Func: kernel.ValueOf(f), Inputs: inputs(m.cells), Loop: mapping(f)}))
}

// ZipMatrix is [Zip] for matrices, which must have the same shape.
func ZipMatrix[A, B, U any](a Matrix[A], b Matrix[B], f func(A, B) U) Matrix[U] {
	if a.rows != b.rows || a.columns != b.columns {
		return like(a, failed[U](ErrLength, "%d rows of %d cannot be zipped with %d of %d", a.rows, a.columns, b.rows, b.columns))
	}
	return like(a, pending[U](&lazy.Op{Kind: kernel.Zip, Func: kernel.ValueOf(f), Inputs: [2]*lazy.Node{a.cells.lazy(), b.cells.lazy()}, Loop: zipping(f)}))
}
