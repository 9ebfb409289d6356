package ir

import "math"

// Type is a [Scalar], [Pointer], [Array], *[Record], [Vector], *[Signature] or [Foreign].
type Type interface{ isType() }

// Scalar is an arithmetic type.
type Scalar uint8

// The scalar types. Comparisons yield Bool. A complex number is its real part followed by
// its imaginary part, and as in Go its name counts the bits of both.
const (
	Bool Scalar = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Complex64
	Complex128
)

// Pointer is the address of an Elem, or of one in a run of them.
// The qualifiers matter only to printing.
type Pointer struct {
	Elem            Type
	Const, Restrict bool
	// Global is set in a device's functions on one into its main memory.
	Global bool
}

// Array is one dimension of an array; the slowest-varying is outermost, so a
// Fortran a(i, j) is indexed by j first. Lower, Extent and Stride are integer
// expressions whose values hold for the array's whole life.
type Array struct {
	Elem Type
	// Lower is the first subscript; nil means 0.
	Lower Expr
	// Extent is the number of elements; nil means unknown.
	Extent Expr
	// Stride counts Elems between neighbours; nil means 1.
	Stride Expr
}

// Record is a structure or union. Records are compared by identity.
type Record struct {
	Name    string
	Members []*Member
	Size    int64
	Align   int64
	// Union is set when members may share storage.
	Union bool
	// Partial is set when Members, here or in a record inside, leaves out
	// something that the source declares, such as a bit-field or an anonymous member.
	Partial bool
	// Tagged is set if Name is a tag, and not the name of a type. Header is as in a [Declaration].
	Tagged bool
	Header string
	// Unit names the unit that can spell the record at file scope, or the module of Fortran's, if one can.
	Unit string
}

// Member is a field of a [Record], at Offset bytes from its start.
type Member struct {
	Name   string
	Type   Type
	Offset int64
	// Origin is as in a [Symbol].
	Origin *Origin
}

// Vector is a SIMD register of Lanes elements, which are not complex. Operators work lane by lane.
type Vector struct {
	Elem  Scalar
	Lanes int
}

// Signature is the type of a function that is called through a pointer. Signatures are compared by identity.
type Signature struct {
	Result Type
	Params []Type
}

// Foreign is a type that the IR can name and point to but not compute with.
type Foreign struct{ Name string }

// Void is the type of no value, and what an untyped pointer points to.
var Void = Foreign{Name: "void"}

func (Scalar) isType()     {}
func (Pointer) isType()    {}
func (Array) isType()      {}
func (*Record) isType()    {}
func (Vector) isType()     {}
func (Foreign) isType()    {}
func (*Signature) isType() {}

// IsFloat reports whether s is a floating-point type, real or complex.
func (s Scalar) IsFloat() bool { return s.IsReal() || s.IsComplex() }

// IsSigned reports whether s is a signed integer type.
func (s Scalar) IsSigned() bool { return s >= Int8 && s <= Int64 }

// IsUnsigned reports whether s is an unsigned integer type.
func (s Scalar) IsUnsigned() bool { return s >= Uint8 && s <= Uint64 }

// IsInteger reports whether s is an integer type; Bool is not.
func (s Scalar) IsInteger() bool { return s.IsSigned() || s.IsUnsigned() }

// Size is the width of s in bytes.
func (s Scalar) Size() int64 {
	switch s {
	case Int16, Uint16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64, Complex64:
		return 8
	case Complex128:
		return 16
	default:
		return 1
	}
}

// Limits returns the least and greatest value of s, capped at those of Int64.
func (s Scalar) Limits() (least, greatest int64) {
	unused := 64 - 8*s.Size()
	switch {
	case s == Bool:
		return 0, 1
	case s.IsFloat():
		return math.MinInt64, math.MaxInt64
	case s.IsSigned():
		return math.MinInt64 >> unused, math.MaxInt64 >> unused
	case s == Uint64:
		return 0, math.MaxInt64
	default:
		return 0, math.MaxInt64 >> (unused - 1)
	}
}

// Extreme returns the greatest value of s, or with a negative sign the least. Those of a real type are infinite.
func (s Scalar) Extreme(sign int) *Const {
	least, greatest := s.Limits()
	switch {
	case s.IsFloat():
		return &Const{Of: s, Float: math.Inf(sign)}
	case sign < 0:
		return Number(s, least)
	case s.IsUnsigned():
		return Number(s, -1)
	}
	return Number(s, greatest)
}

// Wrap reduces v to the integer type s. A Uint64 keeps its bits.
func (s Scalar) Wrap(v int64) int64 {
	unused := 64 - 8*s.Size()
	if s.IsSigned() {
		return v << unused >> unused
	}
	return int64(uint64(v) << unused >> unused)
}

// IntegerOfSize returns the signed or unsigned integer type of the given width in bytes.
func IntegerOfSize(size int64, signed bool) Scalar {
	s := Uint8
	if signed {
		s = Int8
	}
	for s.Size() < size {
		s++
	}
	return s
}

// ScalarOf returns t if it is a scalar, and otherwise zero, of which no predicate holds.
func ScalarOf(t Type) Scalar {
	s, _ := t.(Scalar)
	return s
}

// IsPointer reports whether t is a [Pointer].
func IsPointer(t Type) bool {
	_, ok := t.(Pointer)
	return ok
}

// ElemOf returns what a pointer, array or vector holds, and otherwise nil.
func ElemOf(t Type) Type {
	switch t := t.(type) {
	case Pointer:
		return t.Elem
	case Array:
		return t.Elem
	case Vector:
		return t.Elem
	}
	return nil
}

// Layout returns the size and alignment of t in bytes, if they are constants.
func Layout(t Type) (size, align int64, known bool) {
	switch t := t.(type) {
	case Scalar:
		return t.Size(), t.Part().Size(), true
	case Pointer:
		return Int64.Size(), Int64.Size(), true
	case *Record:
		return t.Size, t.Align, t.Size > 0
	case Array:
		extent, constant := IntValue(t.Extent)
		size, align, known = Layout(t.Elem)
		return size * extent, align, known && constant
	}
	return 0, 0, false
}

// IsPlain reports whether t is fully described by its members' types: it holds
// no union, nothing that the IR leaves out, and no padding but what they need.
func IsPlain(t Type) bool {
	switch t := t.(type) {
	case Array:
		return IsPlain(t.Elem)
	case *Record:
		end, widest := int64(0), int64(1)
		for _, member := range t.Members {
			size, align, known := Layout(member.Type)
			if !known || !IsPlain(member.Type) || member.Offset != RoundUp(end, align) {
				return false
			}
			end, widest = member.Offset+size, max(widest, align)
		}
		return !t.Union && !t.Partial && t.Align == widest && t.Size == RoundUp(end, widest)
	}
	return ScalarOf(t) != 0 || IsPointer(t)
}

// RoundUp returns the least multiple of unit that is not below n.
func RoundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// SameType reports whether a and b are one type, qualifiers and array bounds aside.
func SameType(a, b Type) bool {
	switch a := a.(type) {
	case Pointer:
		b, ok := b.(Pointer)
		return ok && SameType(a.Elem, b.Elem)
	case Array:
		b, ok := b.(Array)
		return ok && SameType(a.Elem, b.Elem)
	}
	return a == b
}

// Bytes returns the size of t as an Int64, which for an array of variable length is no constant.
func Bytes(t Type) Expr {
	if row, ok := t.(Array); ok {
		return Bin(Mul, Cast(Int64, row.Extent), Bytes(row.Elem))
	}
	size, _, _ := Layout(t)
	return Int(size)
}
