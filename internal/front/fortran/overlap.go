package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// path takes a place apart into its variable and the components on the way. Descriptors and their data are different components.
func path(place ir.Expr) (root *ir.Symbol, members []*ir.Member) {
	for ir.SymbolOf(place) == nil && len(ir.Operands(place)) > 0 {
		if field, ok := place.(*ir.Field); ok {
			members = append(members, field.Member)
		}
		place = ir.Operands(place)[0]
	}
	return ir.SymbolOf(place), members
}

func subscriptsOf(place ir.Expr) (subscripts []ir.Expr) {
	for ; len(ir.Operands(place)) > 0; place = ir.Operands(place)[0] {
		if index, ok := place.(*ir.Index); ok {
			subscripts = append(subscripts, index.At)
		}
	}
	return subscripts
}

// overlap is what some loops store in the source's variables.
type overlap struct {
	*Program
	stores     []ir.Expr
	mayOverlap bool
	// own holds the variables that the loops declare.
	own map[*ir.Symbol]bool
}

func (l *lowerer) overlapIn(nest ir.Stmt, mayOverlap bool) overlap {
	o := overlap{Program: l.Program, mayOverlap: mayOverlap, own: map[*ir.Symbol]bool{}}
	ir.Walk(nest, func(s ir.Stmt) bool {
		o.own[ir.Declared(s)] = true
		if assign, ok := s.(*ir.Assign); ok {
			if root, _ := path(assign.Place); !o.own[root] {
				o.stores = append(o.stores, assign.Place)
			}
		}
		return true
	})
	delete(o.own, nil)
	return o
}

func (o overlap) varies(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool { return o.own[ir.SymbolOf(e)] })
}

// isShared reports whether a place is reached through a name that Fortran lets others overlap.
func (p *Program) isShared(root *ir.Symbol, members []*ir.Member) bool {
	if slices.ContainsFunc(members, func(m *ir.Member) bool { return m.Origin != nil && m.Origin.Binding == ir.Associated }) {
		return true
	}
	return root.Origin != nil && slices.ContainsFunc(p.entities[root.Origin.Variable], func(e *entity) bool {
		return e.has(syntax.Pointer|syntax.Target) || e.overlaid || e.selector != nil || e.common != nil && e.common.varies
	})
}

// clobbers reports whether one iteration may store in what another reads of e, a place.
func (o overlap) clobbers(e ir.Expr) bool {
	root, members := path(e)
	if !ir.IsPlace(e) || root == nil || o.own[root] || ir.IsPointer(e.Type()) || root.Origin != nil && root.Origin.Part > ir.Data ||
		len(members) > 0 && members[0].Origin != nil && members[0].Origin.Part > ir.Data {
		return false
	}
	return slices.ContainsFunc(o.stores, func(store ir.Expr) bool {
		written, way := path(store)
		if written != root || !slices.Equal(way, members) {
			isPart := written == root && ir.ScalarOf(e.Type()) == 0
			return isPart || o.mayOverlap && o.isShared(root, members) && ir.SameType(e.Type(), store.Type()) || o.mayOverlap && o.isOverlaid(root)
		}
		return !slices.EqualFunc(subscriptsOf(store), subscriptsOf(e), func(a, b ir.Expr) bool { return ir.Equal(a, b) || !o.varies(a) && !o.varies(b) }) || !o.varies(e)
	})
}

func (p *Program) isOverlaid(root *ir.Symbol) bool {
	return root.Origin != nil && slices.ContainsFunc(p.entities[root.Origin.Variable], func(e *entity) bool { return e.overlaid })
}

// eachRead offers f the places that a nest reads or passes on, and replaces each by what f returns unless that is nil.
func eachRead(nest ir.Stmt, f func(place ir.Expr) ir.Expr) {
	var read, inside func(e ir.Expr) ir.Expr
	inside = func(place ir.Expr) ir.Expr {
		if len(ir.Operands(place)) == 0 {
			return place
		}
		base := ir.Operands(place)[0]
		return ir.MapOperands(place, func(operand ir.Expr) ir.Expr {
			if operand == base {
				return inside(base)
			}
			return read(operand)
		})
	}
	read = func(e ir.Expr) ir.Expr {
		if !ir.IsPlace(e) {
			return ir.MapOperands(e, read)
		}
		if replacement := f(e); replacement != nil {
			return replacement
		}
		return inside(e)
	}
	ir.Walk(nest, func(s ir.Stmt) bool {
		for _, slot := range ir.Slots(s) {
			if assign, ok := s.(*ir.Assign); ok && slot == &assign.Place {
				*slot = inside(*slot)
			} else {
				*slot = read(*slot)
			}
		}
		return true
	})
}

// hoistScalars reads ahead of some loops the single elements that those may overwrite.
func (l *lowerer) hoistScalars(nest ir.Stmt, mayOverlap bool) {
	o := l.overlapIn(nest, mayOverlap)
	if ir.Find(nest, func(s ir.Stmt) bool { _, calls := s.(*ir.Call); return calls }) != nil {
		return
	}
	eachRead(nest, func(place ir.Expr) ir.Expr {
		if ir.ScalarOf(place.Type()) != 0 && !o.varies(place) && o.clobbers(place) {
			return l.temporary("scalar", place)
		}
		return nil
	})
}

// conflicts reports whether the order of some loops' iterations could show.
func (l *lowerer) conflicts(nest ir.Stmt, mayOverlap bool) (found bool) {
	o := l.overlapIn(nest, mayOverlap)
	eachRead(nest, func(place ir.Expr) ir.Expr {
		found = found || o.clobbers(place)
		return nil
	})
	// A function may also read a whole array that it is passed, or that it names itself.
	return found || ir.Find(nest, func(s ir.Stmt) bool {
		call, ok := s.(*ir.Call)
		return ok && slices.ContainsFunc(o.stores, func(store ir.Expr) bool {
			root, _ := path(store)
			isNamed := !root.IsAutomatic() && l.byFunction[call.Callee].mayName(root)
			if isNamed && !l.config.Redeclares {
				unsupported("an assignment of an array that a function in it reads, which gfortran does not copy")
			}
			return isNamed ||
				slices.ContainsFunc(call.Args, func(arg ir.Expr) bool { return ir.IsPointer(arg.Type()) && (mayOverlap || ir.Mentions(arg, root)) })
		})
	}) != nil
}
