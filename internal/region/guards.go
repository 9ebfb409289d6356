package region

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/remark"
)

// span is the bytes that the region may touch through one pointer.
type span struct {
	name string
	// pointer is in the source's terms.
	pointer ir.Expr
	written bool
	base    *poly.Base
	watched *poly.Watched
	// first and end hold addresses, once a guard needs them.
	first, end ir.Expr
}

// guard sets Safe, with the checks that compute it.
func (r *Region) guard() {
	r.Safe = ir.Truth(true)
	for _, concern := range []struct {
		poly.Concern
		variable, note string
	}{
		{poly.NoWrap, "no_wrap", "that no counter or subscript wraps around"},
		{poly.InRows, "in_rows", "that subscripts stay within their rows"},
	} {
		var conds []ir.Expr
		for _, guard := range r.Model.Guards {
			if guard.Concern == concern.Concern {
				conds = append(conds, guard.Holds)
			}
		}
		r.check(concern.variable, concern.note, conds)
	}
	spans := r.spans()
	var apart []ir.Expr
	for i, a := range spans {
		for _, b := range spans[:i] {
			if r.mayCollide(a, b) {
				r.measure(b)
				r.measure(a)
				apart = append(apart, ir.Bin(ir.Or, ir.Bin(ir.Le, b.end, a.first), ir.Bin(ir.Le, a.end, b.first)))
			}
		}
	}
	r.check("no_overlap", "that what is written overlaps nothing else that is used", apart)
}

func (r *Region) check(variable, note string, conds []ir.Expr) {
	if len(conds) == 0 {
		return
	}
	holds := ir.Let(variable, ir.Fold(ir.And, conds...))
	r.checks, r.notes = append(r.checks, holds), append(r.notes, "checked at run time: "+note)
	r.Safe = ir.Bin(ir.And, r.Safe, ir.Ref(holds.Symbol))
}

func (r *Region) spans() []*span {
	var spans []*span
	for _, base := range r.Model.Bases {
		if len(r.arraysOf(base)) > 0 {
			spans = append(spans, &span{name: base.Symbol.Name, pointer: base.Source, written: base.Written, base: base})
		}
	}
	for _, w := range r.Model.Watched {
		spans = append(spans, &span{name: w.Name(), pointer: w.Root, written: w.Written, watched: &w})
	}
	return spans
}

func (r *Region) arraysOf(base *poly.Base) []*poly.Array {
	return slices.DeleteFunc(poly.ArraysOf(r.Model.Statements), func(a *poly.Array) bool { return a.Base != base })
}

// mayCollide reports whether only a guard can rule out that a write through one span is seen through the other.
func (r *Region) mayCollide(a, b *span) bool {
	if !a.written && !b.written || a.watched != nil && b.base != nil && a.watched.Beside(b.base) {
		return false
	}
	return r.Source.Facts.MayAlias(a.pointer, b.pointer)
}

// measure declares the addresses at which s starts and ends.
func (r *Region) measure(s *span) {
	if s.first != nil {
		return
	}
	var pointer *ir.Symbol
	var elem ir.Type
	var first, end ir.Expr = ir.Int(0), ir.Int(1)
	if s.base != nil {
		pointer, elem = s.base.Symbol, ir.ElemOf(s.base.Symbol.Type)
		first, end = r.elements(s.base)
	} else {
		pointer, elem = ir.NewLocal(s.name+"_address", ir.Pointer{Elem: ir.Void, Const: true}), s.watched.Place.Type()
		r.addresses = append(r.addresses, &poly.Input{Symbol: pointer, Source: &ir.Address{Of: s.watched.Place}})
	}
	address := func(suffix string, offset ir.Expr) ir.Expr {
		value := ir.Cast(ir.Int64, ir.Ref(pointer))
		if zero, ok := ir.IntValue(offset); !ok || zero != 0 {
			value = ir.Bin(ir.Add, value, ir.Bin(ir.Mul, offset, bytesIn(elem)))
		}
		declare := ir.Let(s.name+suffix, value)
		r.checks = append(r.checks, declare)
		return ir.Ref(declare.Symbol)
	}
	s.first, s.end = address("_first", first), address("_end", end)
}

func bytesIn(t ir.Type) ir.Expr {
	if row, ok := t.(ir.Array); ok {
		return ir.Bin(ir.Mul, row.Extent, bytesIn(row.Elem))
	}
	size, _, _ := ir.Layout(t)
	return ir.Int(size)
}

// elements returns the range of base's elements that the region may touch.
func (r *Region) elements(base *poly.Base) (first, end ir.Expr) {
	var firsts, ends []ir.Expr
	for _, array := range r.arraysOf(base) {
		references := poly.References(r.Model.Statements, array)
		var least, beyond []ir.Expr
		for d := range array.Leading() {
			subscripts, bounded := r.Model.SubscriptRange(references, d)
			switch {
			case !bounded && base.Extent != nil:
				return ir.Int(0), base.Extent
			case !bounded:
				remark.Bail(references[0].Span, "a subscript of `%s` depends on data, so it cannot be checked for overlap with other arrays", array.Name)
			case d == array.Leading()-1:
				least, beyond = append(least, subscripts.First()), append(beyond, subscripts.End())
			default:
				least, beyond = append(least, subscripts.First()), append(beyond, subscripts.Last())
			}
		}
		firsts, ends = appendDistinct(firsts, array.Offset(least)), appendDistinct(ends, array.Offset(beyond))
	}
	return ir.Fold(ir.Min, firsts...), ir.Fold(ir.Max, ends...)
}

func appendDistinct(list []ir.Expr, e ir.Expr) []ir.Expr {
	if slices.ContainsFunc(list, func(other ir.Expr) bool { return ir.Equal(other, e) }) {
		return list
	}
	return append(list, e)
}
