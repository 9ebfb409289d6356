package kernel

import (
	"errors"
	"unsafe"
)

// Run is the number of elements that a reduction or a scan takes from left to right. Runs are then combined in pairs.
const Run = 16

// Block is the work of one call of a loop: Len elements, of which the first has the index First, or is in that column of Row.
type Block struct {
	Row, First, Len int
	Out             unsafe.Pointer
	// Operands are, for each skeleton of the chain in turn: its inputs, the vector that it reads whole or through windows, and its parameter.
	Operands []Operand
}

// Run returns the indices in the block of one of its runs.
func (b *Block) Run(number int) (first, end int) { return number * Run, min((number+1)*Run, b.Len) }

// Operand is some elements. For a stencil, Data is the first cell of the first window, whose rows are Stride apart.
type Operand struct {
	Data                unsafe.Pointer
	Len, Stride, Radius int
}

// Out returns the place for the block's elements.
func Out[T any](b *Block) []T { return unsafe.Slice((*T)(b.Out), b.Len) }

// In returns the block's elements of an input.
func In[T any](b *Block, operand int) []T { return unsafe.Slice((*T)(b.Operands[operand].Data), b.Len) }

// Whole returns all the elements of an operand.
func Whole[T any](b *Block, operand int) []T {
	return unsafe.Slice((*T)(b.Operands[operand].Data), b.Operands[operand].Len)
}

// Parameter returns an operand that is one value.
func Parameter[T any](b *Block, operand int) T { return *(*T)(b.Operands[operand].Data) }

// Cells returns the elements that the block's windows cover in a vector, and the width of a window.
func Cells[T any](b *Block) (cells []T, width int) {
	width = 2*b.Operands[0].Radius + 1
	return unsafe.Slice((*T)(b.Operands[0].Data), b.Len+width-1), width
}

// Window is the square of a matrix around one cell.
type Window[T any] struct {
	centre         *T
	stride, radius int
}

var errOutsideWindow = errors.New("an offset is beyond the radius of the window")

// At returns the cell so many rows down and columns to the right of the centre. It panics if either is beyond the radius.
func (w Window[T]) At(down, right int) T {
	// For constant offsets this is one comparison, which calls share.
	if max(uint(max(down, -down)), uint(max(right, -right))) > uint(w.radius) {
		panic(errOutsideWindow)
	}
	return *(*T)(unsafe.Add(unsafe.Pointer(w.centre), (down*w.stride+right)*int(unsafe.Sizeof(*w.centre))))
}

// Radius returns the greatest distance from the centre that At accepts.
func (w Window[T]) Radius() int { return w.radius }

// Centres returns those of the block's windows in a matrix, and the first window.
func Centres[T any](b *Block) ([]T, Window[T]) {
	cells := b.Operands[0]
	first := (*T)(unsafe.Add(cells.Data, cells.Radius*(cells.Stride+1)*int(unsafe.Sizeof(*new(T)))))
	return unsafe.Slice(first, b.Len), Window[T]{first, cells.Stride, cells.Radius}
}

// Around returns a window like w, around another of [Centres].
func Around[T any](centre *T, w Window[T]) Window[T] { return Window[T]{centre, w.stride, w.radius} }

// Sums returns the place for the result of each run of the block, in a Reduce.
func Sums[T any](b *Block) []T { return unsafe.Slice((*T)(b.Out), (b.Len+Run-1)/Run) }

// Climb turns sums into a Fenwick tree: the one before index i takes in as many as the lowest bit of i says, in pairs.
func Climb[T any](sums []T, op func(T, T) T) {
	for half := 1; half < len(sums); half *= 2 {
		for i := 2*half - 1; i < len(sums); i += 2 * half {
			sums[i] = op(sums[i-half], sums[i])
		}
	}
}

// Descend sets each of before, from the second, to the first combined with the sums that come before it in a tree from [Climb].
func Descend[T any](before, tree []T, op func(T, T) T) {
	for i := 1; i < len(before); i++ {
		before[i] = op(before[i&(i-1)], tree[i-1])
	}
}

// ScanRun sets each of out to sum combined with the elements of in up to its own.
func ScanRun[T any](out, in []T, sum T, op func(T, T) T) {
	for i, x := range in {
		sum = op(sum, x)
		out[i] = sum
	}
}
