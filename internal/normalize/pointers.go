package normalize

import (
	"slices"

	"heddle/internal/ir"
)

// pointerGap returns how far it is from one pointer to another, as an Int64, and how much of
// that one element takes. It counts elements if both are offsets from one base, since the
// model can follow that from one iteration of an outer loop to the next, and otherwise bytes.
func pointerGap(from, to ir.Expr) (gap ir.Expr, element int64, ok bool) {
	size, _, ok := ir.Layout(ir.ElemOf(from.Type()))
	if !ok || size == 0 {
		return nil, 0, false
	}
	fromBase, behind := splitPointer(from)
	toBase, ahead := splitPointer(to)
	if !ir.Equal(fromBase, toBase) || !ir.SameType(from.Type(), to.Type()) {
		return ir.Bin(ir.Sub, ir.Cast(ir.Int64, to), ir.Cast(ir.Int64, from)), size, true
	}
	behind = slices.DeleteFunc(behind, func(term ir.Expr) bool {
		i := slices.IndexFunc(ahead, func(other ir.Expr) bool { return ir.Equal(term, other) })
		if i >= 0 {
			ahead = slices.Delete(ahead, i, i+1)
		}
		return i >= 0
	})
	sum := func(terms []ir.Expr) ir.Expr { return ir.Fold(ir.Add, append([]ir.Expr{ir.Int(0)}, terms...)...) }
	return ir.Bin(ir.Sub, sum(ahead), sum(behind)), 1, true
}

// splitPointer returns the pointer or array from which e is reached, and the Int64 offsets that lead there.
func splitPointer(e ir.Expr) (base ir.Expr, offsets []ir.Expr) {
	e = withoutQualifiers(e)
	if address, ok := e.(*ir.Address); ok {
		if index, ok := address.Of.(*ir.Index); ok {
			base, offsets = splitPointer(index.Base)
			return base, append(offsets, ir.Cast(ir.Int64, index.At))
		}
	}
	return e, nil
}

// withoutQualifiers strips the conversions of a pointer that leave the size of its elements alone.
func withoutQualifiers(e ir.Expr) ir.Expr {
	convert, ok := e.(*ir.Convert)
	if ok && ir.IsPointer(convert.To) && ir.SameType(convert.To, convert.X.Type()) && len(ir.Bounds(convert.To)) == 0 {
		return withoutQualifiers(convert.X)
	}
	return e
}
