package poly

import (
	"slices"

	"heddle/internal/ir"
)

// Array is storage that statements share: part of an object in memory, a
// scalar variable, or with neither Base nor Variable a temporary of the region's own.
type Array struct {
	Name string
	Elem ir.Scalar
	Base *Base
	// Variable is the source's scalar, which has no subscripts.
	Variable *ir.Symbol
	// Cell points to where the region keeps Variable.
	Cell *ir.Symbol
	// Private are the loops whose iterators lead a temporary's subscripts: each iteration has its own copy.
	Private []*Loop
	// Pinned is set when the elements are also reached in another way, by a called
	// function or through another view, so that no copy can stand in for them.
	Pinned bool
	// Hidden is set if it stands for the state of the function that it is named for, and so has no storage.
	Hidden bool
	// viewOf, if not nil, is shared by the arrays that divide the same memory into rows differently.
	viewOf *Array
	// path leads from an element of Base to the array's own.
	path []step
	// flatAt is the first of the subscripts that the source applies to the last
	// pointer on the way. If it combines several into one, strides says how.
	flatAt  int
	strides []Affine
	// lengths are the ratios of successive strides, as far as they divide.
	lengths []Affine
	// from is the variable that a temporary stands in for. If the region declares that, liveness facts may not know it.
	from     *ir.Symbol
	declared bool
}

// Base is a pointer through which the region reaches memory.
type Base struct {
	*Input
	// Extent, if not nil, is the declared number of elements from the pointer on.
	Extent  ir.Expr
	Written bool
}

// IsTemporary reports whether the array exists only inside the region.
func (a *Array) IsTemporary() bool { return a.Base == nil && a.Variable == nil && !a.Hidden }

// width is the number of subscripts that make up the source's one at index d.
func (a *Array) width(d int) int {
	if d == a.flatAt {
		return max(1, len(a.strides))
	}
	return 1
}

// offset combines the subscripts that make up the source's one at index d, which come first in the list.
func (a *Array) offset(d int, subscripts []ir.Expr) ir.Expr {
	if a.width(d) == 1 {
		return subscripts[0]
	}
	offset := subscripts[0]
	if len(a.lengths) == len(a.strides)-1 {
		for i, length := range a.lengths {
			offset = addTo(ir.Bin(ir.Mul, offset, length.Expr()), subscripts[i+1])
		}
		return offset
	}
	offset = ir.Int(0)
	for i, stride := range a.strides {
		offset = addTo(offset, ir.Bin(ir.Mul, subscripts[i], stride.Expr()))
	}
	return offset
}

// addTo returns sum + e, without the parentheses that a sum e would need.
func addTo(sum, e ir.Expr) ir.Expr {
	if b, ok := e.(*ir.Binary); ok && (b.Op == ir.Add || b.Op == ir.Sub) && !ir.Equal(sum, ir.Int(0)) {
		return ir.Bin(b.Op, addTo(sum, b.X), b.Y)
	}
	if v, ok := ir.IntValue(e); ok && v < 0 && !ir.Equal(sum, ir.Int(0)) {
		return ir.Bin(ir.Sub, sum, ir.Int(-v))
	}
	return ir.Bin(ir.Add, sum, e)
}

// Place returns an element of an array that is not a temporary. Given only
// the subscripts that come before a pointer on the way, it returns that pointer.
func (a *Array) Place(subscripts []ir.Expr) ir.Expr {
	if a.Cell != nil {
		return ir.At(ir.Ref(a.Cell), ir.Int(0))
	}
	var place ir.Expr = ir.Ref(a.Base.Symbol)
	d := 0
	for _, s := range slices.Concat([]step{{}}, a.path) {
		if s.member != nil {
			place = &ir.Field{Base: place, Member: s.member}
			continue
		}
		if variable, _ := ir.RootOf(place); s.pointer != nil && variable == nil && ir.ScalarOf(ir.ElemOf(s.pointer)) == 0 && a.hasMembers() {
			// The kernels' own definition of a structure leaves its pointers untyped.
			place = &ir.Convert{To: s.pointer, X: place}
		}
		if d == len(subscripts) {
			break
		}
		place, d = ir.At(place, a.offset(d, subscripts[d:])), d+a.width(d)
	}
	return place
}

func (a *Array) hasMembers() bool {
	return slices.ContainsFunc(a.path, func(s step) bool { return s.member != nil })
}

// Distance returns the bytes between two elements whose subscripts differ by the given amounts, if the types fix that.
// Of a temporary, only the last dimension is known.
func (a *Array) Distance(differences []int64) (bytes int64, known bool) {
	units := make([]int64, len(differences))
	if a.Base != nil {
		units = a.units()
	} else if len(units) > 0 {
		units[len(units)-1] = a.Elem.Size()
	}
	for d, difference := range differences {
		if difference != 0 && units[d] == 0 {
			return 0, false
		}
		bytes += difference * units[d]
	}
	return bytes, true
}

// units returns the bytes that each subscript of an array in memory counts, or 0 where only the running program knows.
func (a *Array) units() (units []int64) {
	t := a.Base.Symbol.Type
	for _, s := range slices.Concat([]step{{}}, a.path) {
		if s.member != nil {
			t = s.member.Type
			continue
		}
		if s.pointer != nil {
			clear(units)
			t = s.pointer
		}
		t = ir.ElemOf(t)
		size, _, known := ir.Layout(t)
		strides := []Affine{Constant(1)}
		if len(units) == a.flatAt && len(a.strides) > 0 {
			strides = a.strides
		}
		for _, stride := range strides {
			if units = append(units, 0); known && stride.IsConstant() {
				units[len(units)-1] = size * stride.Const
			}
		}
	}
	return units
}

// Indirect reports whether the array's rows are reached through a table of pointers.
func (a *Array) Indirect() bool { return a.flatAt > 0 }

// overlaps reports whether a and other may have elements in common.
func (a *Array) overlaps(other *Array) bool {
	return a == other || a.viewOf != nil && a.viewOf == other.viewOf
}

// Layout says where the elements of an array in memory lie.
type Layout struct {
	// Depth is the number of subscripts that go through tables of pointers to a row.
	Depth int
	// Offset counts the bytes from the start of the row, or from the base, to the element whose other subscripts are 0.
	Offset int64
	// Strides are in bytes, one for each subscript. Those of tables are 0.
	Strides []ir.Expr
}

// Layout fails if the pointers to the rows are in anything but plain tables.
func (a *Array) Layout() (l Layout, ok bool) {
	if a.Base == nil {
		return l, true
	}
	l.Depth = a.flatAt
	t := a.Base.Symbol.Type
	for i, s := range slices.Concat([]step{{}}, a.path) {
		if i > 0 && (s.pointer != nil) != (i <= l.Depth) {
			return l, false
		}
		if s.member != nil {
			t, l.Offset = s.member.Type, l.Offset+s.member.Offset
			continue
		}
		if s.pointer != nil {
			t = s.pointer
		}
		switch t = ir.ElemOf(t); {
		case i < l.Depth:
			l.Strides = append(l.Strides, ir.Int(0))
		case i == l.Depth && len(a.strides) > 0:
			for _, stride := range a.strides {
				l.Strides = append(l.Strides, ir.Bin(ir.Mul, ir.Bytes(t), stride.Expr()))
			}
		default:
			l.Strides = append(l.Strides, ir.Bytes(t))
		}
	}
	return l, true
}
