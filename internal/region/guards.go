package region

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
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
		{poly.WrittenFirst, "written_first", "that each iteration fills its temporaries before it reads them"},
	} {
		var conds []ir.Expr
		for _, guard := range r.Model.Guards {
			if guard.Concern == concern.Concern {
				conds = append(conds, guard.Holds)
			}
		}
		r.check(concern.variable, concern.note, conds)
	}
	trusted, modelChecks := r.Safe, len(r.checks)
	spans := r.spans()
	var apart []ir.Expr
	for i, a := range spans {
		for _, b := range spans[:i] {
			switch {
			case !r.mayCollide(a, b):
			case a.base != nil && b.base != nil && r.Source.Facts.StartsObject(a.pointer) && r.Source.Facts.StartsObject(b.pointer):
				// Whatever their subscripts, two objects do not overlap.
				apart = append(apart, ir.Bin(ir.Ne, ir.Cast(ir.Int64, ir.Ref(b.base.Symbol)), ir.Cast(ir.Int64, ir.Ref(a.base.Symbol))))
			default:
				r.measure(b)
				r.measure(a)
				apart = append(apart, ir.Bin(ir.Or, ir.Bin(ir.Le, b.end, a.first), ir.Bin(ir.Le, a.end, b.first)))
			}
		}
	}
	r.check("no_overlap", "that what is written overlaps nothing else that is used", apart)
	r.checkRows(spans)
	inspector := r.inspector(trusted)
	r.checks = slices.Insert(r.checks, modelChecks, inspector...)
}

// inspector returns the code that reads index arrays, which is safe only where the model is trusted.
func (r *Region) inspector(trusted ir.Expr) []ir.Stmt {
	threads := &ir.Symbol{Name: "inspectors", Type: ir.Int32, ReadOnly: true}
	inspector := r.Model.Inspector(ir.Ref(threads))
	if len(inspector.Scans) == 0 {
		return nil
	}
	r.check("indices_fit", "the range of the values in its index arrays", []ir.Expr{inspector.Fit})
	start := ir.Define(threads, "heddle_threads_for", schedule.Work(r.Model.Statements))
	var fetch []ir.Stmt
	if r.fetch != nil {
		fetch = r.fetch(inspector.Reads)
	}
	return append(inspector.Declarations, ir.When(trusted, slices.Concat(fetch, []ir.Stmt{start}, inspector.Scans)...)...)
}

// checkRows guards the rows that are reached through tables of pointers, against each other and the other spans.
func (r *Region) checkRows(others []*span) {
	list := ir.NewLocal("spans", ir.Foreign{Name: "struct heddle_spans"})
	note := func(first, end ir.Expr, written, row bool) ir.Stmt {
		return ir.CallOf("heddle_note", &ir.Address{Of: ir.Ref(list)}, first, end, ir.Truth(written), ir.Truth(row))
	}
	loops := r.Model.EachRow(r.Source.Facts, func(f poly.Footprint) ir.Stmt {
		return note(addressOf(f, f.First), addressOf(f, f.End), f.Written, true)
	})
	if len(loops) == 0 {
		return
	}
	for _, s := range others {
		r.measure(s)
		loops = append(loops, note(s.first, s.end, s.written, false))
	}
	apart := &ir.Symbol{Name: "rows_apart", Type: ir.Bool, ReadOnly: true}
	r.checks = slices.Concat(r.checks, []ir.Stmt{&ir.Declare{Symbol: list, Zeroed: true}}, ir.When(r.Safe, loops...),
		[]ir.Stmt{ir.Define(apart, "heddle_apart", &ir.Address{Of: ir.Ref(list)})})
	r.Safe, r.notes = ir.Bin(ir.And, r.Safe, ir.Ref(apart)), append(r.notes, "checked at run time: that the rows behind its pointers are disjoint")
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
		if r.Model.Reaches(base) {
			spans = append(spans, &span{name: base.Symbol.Name, pointer: base.Source, written: base.Written, base: base})
		}
	}
	for _, w := range r.Model.Watched {
		spans = append(spans, &span{name: w.Name(), pointer: w.Root, written: w.Written || w.Swapped, watched: &w})
	}
	return spans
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
	var f poly.Footprint
	if s.base != nil {
		f = r.Model.FootprintOf(s.base)
	} else {
		pointer := ir.NewLocal(s.name+"_address", ir.Pointer{Elem: s.watched.Place.Type(), Const: true})
		r.addresses = append(r.addresses, &poly.Input{Symbol: pointer, Source: &ir.Address{Of: s.watched.Place}})
		f = poly.Footprint{Pointer: ir.Ref(pointer), First: ir.Int(0), End: ir.Int(1)}
	}
	first, end := ir.Let(s.name+"_first", addressOf(f, f.First)), ir.Let(s.name+"_end", addressOf(f, f.End))
	r.checks, s.first, s.end = append(r.checks, first, end), ir.Ref(first.Symbol), ir.Ref(end.Symbol)
}

// addressOf returns the address of an element as a number, which is defined even if there is no such element.
func addressOf(f poly.Footprint, element ir.Expr) ir.Expr {
	return ir.Bin(ir.Add, ir.Cast(ir.Int64, f.Pointer), ir.Bin(ir.Mul, element, ir.Bytes(ir.ElemOf(f.Pointer.Type()))))
}
