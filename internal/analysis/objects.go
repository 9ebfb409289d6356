package analysis

import (
	"slices"

	"heddle/internal/ir"
)

// Object is a variable, or all the blocks of one allocation, that a pointer may point into.
type Object struct {
	// ID is the same for the same object, in one [Facts].
	ID       int
	Variable *ir.Symbol
	// Escaped objects can be reached by code outside the unit. Foreign stands for any of those, and Any for any object at all.
	Escaped, Foreign, Any bool
	// HoldsPointers is set unless nothing but numbers is ever stored in it.
	HoldsPointers bool
}

// ObjectsOf returns what pointer, an expression in any function of the unit, may point into.
func (f *Facts) ObjectsOf(pointer ir.Expr) (objects []Object) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.pointsTo()
	for _, c := range p.objectsAt(ir.At(pointer, ir.Int(0))) {
		state := p.cells[c]
		objects = append(objects, Object{
			ID: int(c), Variable: p.owners[c], Escaped: state.escaped, Foreign: c == unknown || c == literals, Any: c == anywhere,
			HoldsPointers: len(state.targets) > 0 || slices.ContainsFunc(state.parts, func(part part) bool { return len(p.cells[part.cell].targets) > 0 }),
		})
	}
	return objects
}

// ExtentBehind returns how many bytes are sure to follow a pointer that is not null, or whether it is the start of a block from malloc.
func (f *Facts) ExtentBehind(pointer ir.Expr) (bytes int64, onHeap bool) {
	if !f.StartsObject(pointer) {
		return 0, false
	}
	objects := f.ObjectsOf(pointer)
	onHeap = !slices.ContainsFunc(f.unit.Symbols, func(sym *ir.Symbol) bool { return sym.Name == "alloca" || sym.Name == "__builtin_alloca" })
	for i, object := range objects {
		var size int64
		if onHeap = onHeap && object.Variable == nil && !object.Foreign && !object.Any; object.Variable != nil {
			if whole, _, known := ir.Layout(object.Variable.Type); known {
				size = whole
			}
		}
		// Of objects of different sizes, the pointer may be at the largest.
		if i > 0 && size != bytes {
			return 0, false
		}
		bytes = size
	}
	return bytes, onHeap
}

// LibraryUse says what a call of the C library does with the memory that its arguments point to.
type LibraryUse uint8

// The uses. A function that is known calls nothing of the program's, and keeps no pointer.
const (
	UnknownUse LibraryUse = iota
	// NoUse touches none of that memory, or only frees or moves it.
	NoUse
	// TextUse reads what its arguments point to, and takes long about it.
	TextUse
	// ReadingUse only reads it, and WritingUse may also write through its first argument.
	ReadingUse
	WritingUse
)

// UseOf returns what a call does, unless it is the unit's own.
func (f *Facts) UseOf(call *ir.Call) LibraryUse {
	switch f.libraryBehaviour(call) {
	case computes, draws, releases, allocates, reallocates:
		return NoUse
	case inspects:
		return TextUse
	case scans:
		return ReadingUse
	case fills, copies, allocatesInto:
		return WritingUse
	}
	switch f.LibraryName(call) {
	case "abort", "__assert_fail", "clock", "omp_get_wtime", "fflush", "srand", "srand48", "srandom", "expect", "unreachable", "trap":
		return NoUse
	case "fwrite", "putc":
		return TextUse
	case "time", "gettimeofday", "timespec_get":
		return WritingUse
	case "clock_gettime":
		if variable := VariableBehind(call.Args[len(call.Args)-1]); variable != nil && variable.IsAutomatic() {
			return NoUse
		}
	}
	return UnknownUse
}
