package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// A variable of a derived type gets its components' default values whenever it comes to life. No statement says so,
// and a kernel that takes in the procedure or the BLOCK must do it too.

// defaults returns the steps that do that for the variables of a declaration.
func (l *lowerer) defaults(d *syntax.Declaration) []ir.Stmt {
	if d.Type == nil || d.Type.Class != syntax.Derived || l.owner.isMain && l.scope == l.owner.scope {
		return nil
	}
	return l.capture(func() {
		for _, given := range d.Entities {
			e := l.scope.names[given.Name]
			isFresh := e.dummy && e.attributes&(syntax.In|syntax.Out) == syntax.Out || !e.dummy && e.init == nil && !e.has(syntax.Save)
			if !isFresh || e.has(syntax.Pointer|syntax.Allocatable) || e.isProcedure() || e.common != nil {
				continue
			}
			var isNeeded bool
			if remark.Catch(func() { isNeeded = e.typ().derived.hasDefaults(e.dummy, 0) }) == nil && !isNeeded {
				continue
			}
			l.try([]syntax.Expr{&syntax.Name{Range: given.Range, Name: given.Name}}, func() {
				if e.dims != nil || e.has(syntax.Optional) || e.typ().polymorphic || e.scope.savesAll || !e.dummy && e.isSaved() {
					unsupported("the default values of `%s`", e.name)
				}
				l.setDefaults(e.typ().derived, e.stored().place, e.dummy)
			})
		}
	})
}

func (t *derivedType) allComponents() []*entity {
	return slices.DeleteFunc(slices.Concat([]*entity{t.parentComponent()}, t.components), func(c *entity) bool { return c == nil })
}

// hasDefaults reports whether a new variable has any values. One that held some before also frees its allocatable components.
func (t *derivedType) hasDefaults(wasUsed bool, depth int) bool {
	const deepestType = 100
	if t == nil || depth > deepestType {
		unsupported("a type that Heddle does not know")
	}
	return slices.ContainsFunc(t.allComponents(), func(c *entity) bool {
		if c.has(syntax.Pointer|syntax.Allocatable) || c.isProcedure() {
			return wasUsed && (c.init != nil || c.has(syntax.Allocatable))
		}
		return c.init != nil || c.typ().class == syntax.Derived && c.typ().derived.hasDefaults(wasUsed, depth+1)
	})
}

func (l *lowerer) setDefaults(t *derivedType, place ir.Expr, wasUsed bool) {
	const mostValues = 64
	if !t.hasDefaults(wasUsed, 0) {
		return
	}
	if t.layout().Partial {
		unsupported("the default values of the type `%s`", t.name)
	}
	for _, c := range t.allComponents() {
		part, inner := t.member(place, c), c.typ().derived
		switch size, _ := ir.IntValue(product(part.extent)); {
		case c.has(syntax.Pointer|syntax.Allocatable) || size > mostValues || inner != nil && (c.init != nil || c.dims != nil):
			unsupported("the default values of the type `%s`", t.name)
		case inner != nil:
			l.setDefaults(inner, part.place, wasUsed)
		case c.init != nil:
			for i, value := range c.initialElements(part.extent) {
				l.set(element(part.place, unravel(ir.Int(int64(i)), part.extent)), value)
			}
		}
	}
}
