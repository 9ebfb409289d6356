package poly

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// memoryArray remembers which locations an array in memory stands for.
type memoryArray struct {
	location
	array *Array
}

// flatSubscript is the first subscript of an access to memory, which may hold several dimensions.
type flatSubscript struct {
	Reference
	value polynomial
}

// access records a read or write of place in the current statement, and returns the slot that stands for it.
func (b *builder) access(place ir.Expr, write bool) ir.Expr {
	defer b.restore(b.site)
	a := &Access{Read: !write, Write: write, Always: !b.branched, Span: place.Pos()}
	var first polynomial
	if sym := ir.SymbolOf(place); sym != nil {
		a.Array = b.scalar(sym)
		b.within = nil
	} else {
		first = b.element(a, locate(place), ir.ScalarOf(place.Type()))
	}
	a.Subscripts = append(iteratorsOf(a.Array.Private), a.Subscripts...)
	a.Within = b.within
	a.Overwrites = write && a.Always && a.IsAffine() && !slices.ContainsFunc(first.varying(), isUnknown)
	for _, other := range b.statement.Accesses {
		if other.SameElement(a) && b.flatOf(other).equal(first) && (other.Within.Equal(a.Within) || other.Always && other.IsAffine()) {
			other.Read, other.Write = other.Read || a.Read, other.Write || a.Write
			other.Always, other.Overwrites = other.Always || a.Always, other.Overwrites || a.Overwrites
			return ir.Ref(other.Slot)
		}
	}
	a.Slot = ir.NewLocal(a.Array.Name, a.Array.Elem)
	b.statement.Accesses = append(b.statement.Accesses, a)
	if a.Array.Base != nil {
		b.flat = append(b.flat, flatSubscript{Reference{b.statement, a}, first})
	}
	return ir.Ref(a.Slot)
}

func iteratorsOf(loops []*Loop) []Affine {
	iterators := make([]Affine, len(loops))
	for i, loop := range loops {
		iterators[i] = loop.Iterator.Affine()
	}
	return iterators
}

func (b *builder) flatOf(a *Access) polynomial {
	if i := slices.IndexFunc(b.flat, func(f flatSubscript) bool { return f.Access == a }); i >= 0 {
		return b.flat[i].value
	}
	return nil
}

// scalar returns the array for a scalar variable that the region writes.
func (b *builder) scalar(sym *ir.Symbol) *Array {
	if b.variables[sym] == nil {
		cell := ir.NewLocal(sym.Name, ir.Pointer{Elem: sym.Type, Restrict: true})
		b.variables[sym] = &Array{Name: sym.Name, Elem: ir.ScalarOf(sym.Type), Variable: sym, Cell: cell, from: sym}
		if b.source.Facts.Exposed(sym) {
			b.watch(Watched{Place: ir.Ref(sym), Root: locate(ir.Ref(sym)).root, Written: true})
		}
	}
	return b.variables[sym]
}

// element sets the array and subscripts of a. In memory, the first subscript is left out and returned.
func (b *builder) element(a *Access, l location, elem ir.Scalar) (first polynomial) {
	if l.overlaid {
		remark.Bail(a.Span, "it accesses a member of a union")
	}
	if a.Array = b.variables[l.variable()]; a.Array == nil || !a.Array.IsTemporary() {
		a.Array = b.memory(l, elem, a.Span)
		first = b.subscript(l.subscripts[0])
		if a.Write {
			a.Array.Base.Written = true
			a.Array.Base.Symbol.Type = ir.Pointer{Elem: ir.ElemOf(a.Array.Base.Symbol.Type), Restrict: true}
		}
	} else if isValue(l.variable().Type) {
		return nil
	}
	for d, terms := range l.subscripts {
		if d == 0 && a.Array.Base != nil {
			continue
		}
		subscript, extent := b.affineOrUnknown(b.subscript(terms), b.statement), b.extent(l.extents[d], a.Span)
		inside := Polyhedron{AtLeast(subscript, Affine{}), Below(subscript, extent)}
		switch {
		case subscript.Has(isUnknown) && extent.IsConstant() && extent.Const <= 1:
			remark.Bail(a.Span, "`%s` has a member that may be longer than declared", a.Array.Name)
		case subscript.Has(isUnknown):
			// Nothing can be checked ahead, and leaving a declared row is undefined.
			b.within = b.within.And(inside...)
		case !b.require(InRows, b.here(), inside[0], false) || !b.require(InRows, b.here(), inside[1], false):
			remark.Bail(a.Span, "a subscript of `%s` can run past the end of its row", a.Array.Name)
		}
		a.Subscripts = append(a.Subscripts, subscript)
	}
	return first
}

func (b *builder) memory(l location, elem ir.Scalar, at ir.Span) *Array {
	if i := slices.IndexFunc(b.arrays, func(m memoryArray) bool { return m.sameArray(l) }); i >= 0 {
		return b.arrays[i].array
	}
	base := b.base(l, at)
	array := &Array{Name: base.Symbol.Name, Elem: elem, Base: base, path: l.path}
	for _, member := range l.path {
		if member != nil {
			array.Name += "_" + member.Name
		}
	}
	b.arrays = append(b.arrays, memoryArray{l, array})
	return array
}

// affineOrUnknown returns p if it is affine, and otherwise an unknown of s that has its value.
func (b *builder) affineOrUnknown(p polynomial, s *Statement) Affine {
	if !p.scaled() {
		return b.linear(p)
	}
	value := b.linear(p.coefficient(nil)).Expr()
	for _, v := range p.varying() {
		value = ir.Bin(ir.Add, ir.Bin(ir.Mul, ir.Ref(v.Symbol), b.linear(p.coefficient(v)).Expr()), value)
	}
	defer b.restore(b.site)
	b.statement = s
	return b.unknownFor(value).Affine()
}
