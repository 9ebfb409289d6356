package poly

import (
	"maps"
	"slices"

	"heddle/internal/ir"
)

// location is a place in memory, taken apart: the element of root at the sum of
// subscripts[0], and from there along path, which takes the further subscripts.
type location struct {
	root       ir.Expr
	subscripts [][]ir.Expr
	path       []step
	// extents, as declared, bound each subscript; nil means unknown.
	extents []ir.Expr
	// overlaid is set when the path goes through a union.
	overlaid bool
}

// step leads to a member, or with none to an element: of an array, or of what a pointer points to.
type step struct {
	member *ir.Member
	// pointer is the type of the pointer that is followed, if one is.
	pointer ir.Type
}

func (s step) same(other step) bool {
	return s.member == other.member && (s.pointer == nil) == (other.pointer == nil)
}

// locate takes a place apart, looking through pointer arithmetic.
func locate(place ir.Expr) location {
	switch e := place.(type) {
	case *ir.Field:
		l := locate(e.Base)
		record, _ := e.Base.Type().(*ir.Record)
		l.path, l.overlaid = append(l.path, step{member: e.Member}), l.overlaid || record == nil || record.Union
		return l
	case *ir.Index:
		array, isArray := e.Base.Type().(ir.Array)
		switch {
		case !isArray:
			return offsetFrom(e.Base, e.At)
		case ir.SymbolOf(e.Base) != nil:
			return pointedTo(&ir.Address{Of: ir.At(e.Base, ir.Int(0))}, e.At, array.Extent)
		}
		l := locate(e.Base)
		l.path, l.subscripts, l.extents = append(l.path, step{}), append(l.subscripts, []ir.Expr{e.At}), append(l.extents, array.Extent)
		return l
	}
	return pointedTo(&ir.Address{Of: place}, ir.Int(0), ir.Int(1))
}

func pointedTo(root, at, extent ir.Expr) location {
	return location{root: root, subscripts: [][]ir.Expr{{at}}, extents: []ir.Expr{extent}}
}

// offsetFrom locates pointer[at].
func offsetFrom(pointer, at ir.Expr) location {
	switch e := pointer.(type) {
	case *ir.Convert:
		if ir.SameType(e.To, e.X.Type()) && ir.ScalarOf(ir.ElemOf(e.To)) != 0 {
			return offsetFrom(e.X, at)
		}
	case *ir.Address:
		if zero, ok := ir.IntValue(at); ok && zero == 0 {
			return locate(e.Of)
		}
		if _, isElement := e.Of.(*ir.Index); isElement {
			l := locate(e.Of)
			last := len(l.subscripts) - 1
			l.subscripts[last] = append(l.subscripts[last], at)
			return l
		}
	}
	return pointedTo(pointer, at, ir.LengthOf(pointer))
}

// sameArray reports whether two locations differ at most in their subscripts.
func (l location) sameArray(other location) bool {
	return l.sameRoot(other.root) && slices.EqualFunc(l.path, other.path, step.same)
}

// throughTable extends l backwards, if its root is read from a table of pointers, as the rows of a double ** are.
func (l location) throughTable() location {
	if !isMemory(l.root) {
		return l
	}
	table := locate(l.root).throughTable()
	if _, isMember := l.root.(*ir.Field); isMember && table.isFirst() {
		return l
	}
	return location{
		root: table.root, overlaid: table.overlaid || l.overlaid,
		path:       slices.Concat(table.path, []step{{pointer: l.root.Type()}}, l.path),
		subscripts: slices.Concat(table.subscripts, l.subscripts), extents: slices.Concat(table.extents, l.extents),
	}
}

// isFirst reports whether every subscript of l is plainly zero.
func (l location) isFirst() bool {
	return !slices.ContainsFunc(l.subscripts, func(terms []ir.Expr) bool { return !isZero(terms) })
}

func isZero(terms []ir.Expr) bool {
	v, ok := ir.IntValue(terms[0])
	return ok && v == 0 && len(terms) == 1
}

// lastPointer returns the index of the subscript that is applied to the last pointer on the way.
func (l location) lastPointer() (at int) {
	subscripts := 0
	for _, s := range l.path {
		if s.member == nil {
			subscripts++
		}
		if s.pointer != nil {
			at = subscripts
		}
	}
	return at
}

func (l location) sameRoot(root ir.Expr) bool { return sameView(l.root, root) }

// sameView reports whether two pointers have one value and divide memory alike.
func sameView(a, b ir.Expr) bool {
	if !ir.Equal(a, b) {
		return false
	}
	for x, y := ir.ElemOf(a.Type()), ir.ElemOf(b.Type()); ; x, y = ir.ElemOf(x), ir.ElemOf(y) {
		rowX, isArray := x.(ir.Array)
		rowY, _ := y.(ir.Array)
		if !isArray {
			return true
		}
		if rowX.Extent == nil || rowY.Extent == nil || !ir.Equal(rowX.Extent, rowY.Extent) {
			return a == b || ir.SymbolOf(a) != nil
		}
	}
}

// variable returns the variable that the location is part of, or nil if it is reached through a pointer.
func (l location) variable() *ir.Symbol {
	if address, ok := l.root.(*ir.Address); ok {
		variable, _ := ir.RootOf(address.Of)
		return variable
	}
	return nil
}

// isMemory reports whether e is a place other than a whole variable.
func isMemory(e ir.Expr) bool { return ir.IsPlace(e) && ir.SymbolOf(e) == nil }

// changes records what some statements write.
type changes struct {
	variables map[*ir.Symbol]bool
	stores    []location
}

func changesOf(s ir.Stmt) changes {
	c := changes{variables: map[*ir.Symbol]bool{}}
	pointers := map[*ir.Symbol][]ir.Expr{}
	var places []ir.Expr
	ir.Walk(s, func(s ir.Stmt) bool {
		if call, ok := s.(*ir.Call); ok {
			places = append(places, writtenBy(call)...)
		}
		if sym := ir.Defined(s); sym != nil {
			c.variables[sym] = true
			if slots := ir.Slots(s); ir.IsPointer(sym.Type) && len(slots) > 0 {
				pointers[sym] = append(pointers[sym], *slots[0])
			}
		} else if assign, ok := s.(*ir.Assign); ok {
			places = append(places, assign.Place)
		}
		return true
	})
	for _, place := range places {
		c.store(place, pointers)
	}
	return c
}

// store records a store to place and, if it goes through one of the pointers, to all that this is set to.
func (c *changes) store(place ir.Expr, pointers map[*ir.Symbol][]ir.Expr) {
	l := locate(place).throughTable()
	if slices.ContainsFunc(c.stores, l.sameArray) {
		return
	}
	c.stores = append(c.stores, l)
	if variable := l.variable(); variable != nil && isValue(variable.Type) {
		c.variables[variable] = true
	}
	pointer := ir.SymbolOf(ir.Uncast(l.root))
	others := maps.Clone(pointers)
	delete(others, pointer)
	for _, value := range pointers[pointer] {
		c.store(ir.Substitute(place, map[*ir.Symbol]ir.Expr{pointer: value}), others)
	}
}

// spares reports whether e keeps its value through the changes, as long as the
// guards hold and the variables accepted by except keep theirs.
func (c changes) spares(e ir.Expr, except func(*ir.Symbol) bool) bool {
	operandsSpared := func(e ir.Expr) bool {
		return !slices.ContainsFunc(ir.Operands(e), func(operand ir.Expr) bool { return !c.spares(operand, except) })
	}
	if sym := ir.SymbolOf(e); sym != nil {
		return !c.variables[sym] || except(sym)
	}
	if address, ok := e.(*ir.Address); ok {
		return operandsSpared(address.Of)
	}
	return (!isLoad(e) || !c.overwrites(e)) && operandsSpared(e)
}

// overwrites reports whether one of the changes is to the variable, or the array in memory, that place is in.
func (c changes) overwrites(place ir.Expr) bool {
	l := locate(place).throughTable()
	return l.overlaid || c.variables[l.variable()] || slices.ContainsFunc(c.stores, l.sameArray)
}

// isLoad reports whether evaluating e reads memory, as opposed to naming an aggregate.
func isLoad(e ir.Expr) bool {
	return isMemory(e) && (ir.ScalarOf(e.Type()) != 0 || ir.IsPointer(e.Type()))
}

// visitReads calls f on each variable and load that evaluating e may read,
// saying whether that depends on a condition inside e.
func visitReads(e ir.Expr, lazy bool, f func(e ir.Expr, lazy bool)) {
	if address, ok := e.(*ir.Address); ok {
		e = address.Of
	} else if isLoad(e) || ir.SymbolOf(e) != nil {
		defer f(e, lazy)
	}
	for i, operand := range ir.Operands(e) {
		visitReads(operand, lazy || i > 0 && ir.IsLazy(e), f)
	}
}

func sizeOf(e ir.Expr) int {
	nodes := 0
	ir.Visit(e, func(ir.Expr) { nodes++ })
	return nodes
}
