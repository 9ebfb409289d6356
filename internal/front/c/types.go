package c

import (
	"cmp"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

type qualifiers uint8

const (
	constant qualifiers = 1 << iota
	restricted
	volatile
	atomic
)

// ctype is a C type: an IR type, with what C knows about it besides. It is never changed once made.
type ctype struct {
	// ir is Foreign whenever obstacle is set.
	ir ir.Type
	// obstacle describes a use of such a value to the user, if the IR cannot model that.
	obstacle string
	// elem is what a pointer or an array holds.
	elem      *ctype
	record    *record
	signature *signature
	// size and align are 0 if unknown. Arrays and records work theirs out.
	size, align int64
	qualifiers  qualifiers
	// lostExtent is set if the type involves an array extent that the IR does not compute.
	lostExtent bool
}

// signature is the type of a function.
type signature struct {
	result *ctype
	params []*ctype
	names  []string
	// open is set if arguments may follow those of params.
	open bool
	// list and parenthesis lead to the parameters' declarations, for the function's definition.
	list        *cc.ParameterTypeList
	parenthesis int
}

const pointerSize = 8

func scalarType(s ir.Scalar) *ctype { return &ctype{ir: s, size: s.Size(), align: s.Part().Size()} }

func voidType() *ctype { return &ctype{ir: ir.Void} }

// foreignType returns a type whose every use is opaque.
func foreignType(obstacle string) *ctype {
	return &ctype{ir: ir.Foreign{Name: "unmodelled"}, obstacle: obstacle}
}

func functionType(sig *signature) *ctype {
	return &ctype{ir: ir.Foreign{Name: "function"}, signature: sig}
}

// pointerTo returns a pointer to elem. In the IR, a pointer to what it cannot model is untyped.
func pointerTo(elem *ctype) *ctype {
	pointer := ir.Pointer{Elem: elem.ir, Const: elem.qualifiers&constant != 0}
	if _, foreign := elem.ir.(ir.Foreign); foreign {
		pointer.Elem = ir.Void
	}
	return &ctype{ir: pointer, elem: elem, size: pointerSize, align: pointerSize, lostExtent: elem.lostExtent}
}

// arrayOf returns an array, whose extent may be nil. It shares the qualifiers of its elements.
func arrayOf(elem *ctype, extent ir.Expr) *ctype {
	t := &ctype{ir: ir.Array{Elem: elem.ir, Extent: extent}, elem: elem, qualifiers: elem.qualifiers, lostExtent: elem.lostExtent}
	if elem.obstacle != "" {
		t.ir, t.obstacle = elem.ir, elem.obstacle
	}
	if size, align, ok := elem.layout(); ok {
		t.align = align
		const largest = 1 << 59
		if length, ok := ir.IntValue(extent); ok && length >= 0 && length <= largest/max(size, 1) {
			t.size = length * size
		} else {
			t.size = -1
		}
	}
	return t
}

func (t *ctype) scalar() ir.Scalar { return ir.ScalarOf(t.ir) }

func (t *ctype) isVoid() bool { return t.ir == ir.Type(ir.Void) }

func (t *ctype) isPointer() bool { return ir.IsPointer(t.ir) }

func (t *ctype) isArray() bool { return t.elem != nil && !t.isPointer() }

func (t *ctype) isIntegral() bool { return t.scalar().IsInteger() || t.scalar() == ir.Bool }

// isSimple reports whether t is a scalar or a pointer.
func (t *ctype) isSimple() bool { return t.scalar() != 0 || t.isPointer() }

// extent returns the number of elements of an array, or nil.
func (t *ctype) extent() ir.Expr {
	array, _ := t.ir.(ir.Array)
	return array.Extent
}

// layout returns the size and alignment, if they are known constants.
func (t *ctype) layout() (size, align int64, ok bool) {
	if t.record != nil {
		return t.record.ir.Size, t.record.ir.Align, t.record.obstacle == ""
	}
	return t.size, t.align, t.align > 0 && t.size >= 0
}

// obstructed returns a type of the same layout whose every use is opaque.
func (t *ctype) obstructed(obstacle string) *ctype {
	if t.isArray() {
		array := *t
		array.elem = t.elem.obstructed(obstacle)
		array.ir, array.obstacle = array.elem.ir, array.elem.obstacle
		return &array
	}
	result := foreignType(cmp.Or(t.obstacle, obstacle))
	if size, align, ok := t.layout(); ok {
		result.size, result.align = size, align
	}
	return result
}

func (t *ctype) qualified(q qualifiers) *ctype {
	switch {
	case q&atomic != 0 && (!t.isSimple() || t.scalar().IsComplex()):
		// These may be aligned more strictly than the plain type.
		return foreignType("an atomic access")
	case q&atomic != 0:
		return t.obstructed("an atomic access")
	case q&volatile != 0:
		return t.obstructed("a volatile access")
	case q == 0:
		return t
	}
	return t.withQualifiers(t.qualifiers | q)
}

func (t *ctype) withQualifiers(q qualifiers) *ctype {
	if q == t.qualifiers {
		return t
	}
	result := *t
	result.qualifiers = q
	if pointer, ok := t.ir.(ir.Pointer); ok {
		pointer.Restrict = q&restricted != 0
		result.ir = pointer
	} else if t.isArray() {
		result.elem = t.elem.withQualifiers(q)
	}
	return &result
}

func (t *ctype) unqualified() *ctype { return t.withQualifiers(0) }

// promoted applies the integer promotions.
func promoted(s ir.Scalar) ir.Scalar {
	if s.Size() < ir.Int32.Size() {
		return ir.Int32
	}
	return s
}

// commonScalar applies the usual arithmetic conversions.
func commonScalar(a, b ir.Scalar) ir.Scalar {
	if a.IsComplex() || b.IsComplex() {
		return ir.ComplexOf(commonScalar(a.Part(), b.Part()))
	}
	a, b = promoted(a), promoted(b)
	if a.IsFloat() || b.IsFloat() || a.Size() == b.Size() {
		// The scalars are listed signed, then unsigned, then floating.
		return max(a, b)
	}
	if a.Size() > b.Size() {
		return a
	}
	return b
}
