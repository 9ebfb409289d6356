package schedule

import (
	"slices"

	"heddle/internal/poly"
)

// deepenHalos marks the phases of those loops in which the spaces wait for nothing but halos.
func deepenHalos(plan Node) {
	for _, loop := range All[*Loop](plan) {
		phases := All[*Phase](loop)
		if slices.ContainsFunc(phases, func(n *Phase) bool { return n.Order != Together && n.Order != Tasks }) ||
			!slices.ContainsFunc(phases, func(n *Phase) bool { return n.Cuts[0].Reach > 0 }) {
			continue
		}
		for _, n := range phases {
			n.Deepens = n.Order == Together && !n.Cuts[0].Cyclic && n.writesByPosition()
		}
	}
}

// writesByPosition reports whether an element's subscripts say which tile may write it, however the tiles are cut.
func (n *Phase) writesByPosition() bool {
	stmts := Statements(n)
	for _, array := range poly.ArraysOf(stmts) {
		writes := without(poly.References(stmts, array), func(r poly.Reference) bool { return !r.Write })
		if len(writes) == 0 || array.IsTemporary() {
			continue
		}
		for _, cut := range n.Cuts {
			gap := func(r poly.Reference, d int) poly.Affine { return r.Subscripts[d].Sub(cut.Row.Time[r.Statement]) }
			d := slices.IndexFunc(writes[0].Subscripts, func(subscript poly.Affine) bool {
				return !subscript.Sub(cut.Row.Time[writes[0].Statement]).Has((*poly.Var).Varies)
			})
			if d < 0 || slices.ContainsFunc(writes, func(r poly.Reference) bool { return !r.IsAffine() || !gap(r, d).Equal(gap(writes[0], d)) }) {
				return false
			}
		}
	}
	return true
}
