package lazy

import (
	"math"
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// Element is the type of a vector's elements. They may hold pointers, so only it makes and copies them.
type Element interface {
	size() int
	reflected() reflect.Type
	// make returns room for elements, which need not be zero.
	make(n int) unsafe.Pointer
	copy(to, from unsafe.Pointer, n int)
	clear(at unsafe.Pointer, n int)
	// compact copies the elements that keep marks, and returns their number. to has room for all.
	compact(to, from unsafe.Pointer, keep []bool) int
}

// Of is the [Element] T.
type Of[T any] struct{}

func (Of[T]) size() int               { return int(unsafe.Sizeof(*new(T))) }
func (Of[T]) reflected() reflect.Type { return reflect.TypeFor[T]() }

func (e Of[T]) make(n int) unsafe.Pointer {
	const severalHugePages = 4 << 20
	if size := e.size(); size == 0 || n > math.MaxInt/size || n*size < severalHugePages || !isPlain(e) {
		return unsafe.Pointer(unsafe.SliceData(make([]T, n)))
	}
	// A builder's room is the only memory that Go gives without first clearing it, on one core.
	var room strings.Builder
	room.Grow(n * e.size())
	room.WriteByte(0)
	first := unsafe.Pointer(unsafe.StringData(room.String()))
	preferHugePages(first, n*e.size())
	return first
}

func (Of[T]) copy(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*T)(to), n), unsafe.Slice((*T)(from), n))
}

func (Of[T]) clear(at unsafe.Pointer, n int) { clear(unsafe.Slice((*T)(at), n)) }

func (Of[T]) compact(to, from unsafe.Pointer, keep []bool) (n int) {
	out := unsafe.Slice((*T)(to), len(keep))
	for i, x := range unsafe.Slice((*T)(from), len(keep)) {
		// Every element is written, so that no branch depends on the data.
		out[n] = x
		step := 0
		if keep[i] {
			step = 1
		}
		n += step
	}
	return n
}

// at returns the address of an element, which must exist.
func at(elem Element, first unsafe.Pointer, index int) unsafe.Pointer {
	return unsafe.Add(first, index*elem.size())
}

func bytesAt(elem Element, first unsafe.Pointer, n int) []byte {
	return unsafe.Slice((*byte)(first), n*elem.size())
}

// numbers visits the numbers and truth values that make up a type, and reports whether it has nothing else.
func numbers(t reflect.Type, offset int, visit func(kind reflect.Kind, offset, size int)) bool {
	size := int(t.Size())
	switch kind := t.Kind(); {
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		part := kind - reflect.Complex64 + reflect.Float32
		visit(part, offset, size/2)
		visit(part, offset+size/2, size/2)
	case kind <= reflect.Float64:
		visit(kind, offset, size)
	case kind == reflect.Array:
		for i := range t.Len() {
			if !numbers(t.Elem(), offset+i*int(t.Elem().Size()), visit) {
				return false
			}
		}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if !numbers(field.Type, offset+int(field.Offset), visit) {
				return false
			}
		}
	default:
		return false
	}
	return true
}

var plainTypes sync.Map

// isPlain reports whether the elements mean the same on a device.
func isPlain(elem Element) bool {
	plain, known := plainTypes.Load(elem)
	if !known {
		plain = numbers(elem.reflected(), 0, func(reflect.Kind, int, int) {})
		plainTypes.Store(elem, plain)
	}
	return plain == true
}
