package fortran

import (
	"fmt"
	"maps"
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// entity is whatever a name stands for, or a component.
type entity struct {
	name  string
	at    syntax.Range
	scope *scope
	// declared is nil for the implicit type. definition is what it names if it came from a .mod file.
	declared     *syntax.Type
	definition   *derivedType
	attributes   syntax.Attributes
	dims         []syntax.Arg
	length, init syntax.Expr
	// data holds the parts of DATA statements that name it.
	data []syntax.DataSet
	// module is where it was declared, if in one.
	module        string
	dummy, result bool
	// overlaid is set if other names may share its storage, and listed if it is in a NAMELIST.
	overlaid, listed bool
	common           *commonUse

	// One of these is set on what is no variable.
	procedure *procedure
	specifics []string
	formula   *syntax.Assign
	derived   *derivedType
	// selector is the designator, in the scope around, for which an associate name stands, and bound the value of any other stand-in.
	selector syntax.Expr
	bound    *value

	usage
	// These are worked out when they are first needed.
	storage  *storage
	constant *value
	busy     bool
}

func (e *entity) has(some syntax.Attributes) bool { return e.attributes.Has(some) }

func (e *entity) isProcedure() bool {
	return e.procedure != nil || e.specifics != nil || e.has(syntax.External|syntax.Intrinsic) || e.declared != nil && e.declared.Class == syntax.Procedure
}

// typePrefix keeps the names of derived types apart, since a generic interface may have the same.
const typePrefix = "type "

// scope is that of a program unit or of a construct.
type scope struct {
	*Program
	file *syntax.File
	syntax.Range
	parent *scope
	// owner is nil outside procedures, and moduleName empty outside a module's own specifications.
	owner      *procedure
	moduleName string
	names      map[string]*entity
	uses       []*syntax.Use
	implicit   map[byte]*syntax.Type
	// private says which names the module keeps to itself, and under "" what holds of the rest.
	private  map[string]bool
	savesAll bool
	// found remembers what lookups among the uses gave.
	found map[string]*entity
}

func (p *Program) newScope(file *syntax.File, at syntax.Range, parent *scope) *scope {
	s := &scope{
		Program: p, file: file, Range: at, parent: parent,
		names: map[string]*entity{}, implicit: map[byte]*syntax.Type{}, private: map[string]bool{}, found: map[string]*entity{},
	}
	if parent != nil {
		s.owner = parent.owner
	}
	return s
}

// with returns a scope in which some names stand for values.
func (s *scope) with(values map[string]value) *scope {
	inner := s.newScope(s.file, s.Range, s)
	for name, v := range values {
		inner.own(name, s.Range).bound = &v
	}
	return inner
}

// own returns the scope's own entity of that name, which it makes if need be.
func (s *scope) own(name string, at syntax.Range) *entity {
	if s.names[name] == nil {
		s.names[name] = &entity{name: name, at: at, scope: s, module: s.moduleName}
	}
	return s.names[name]
}

// lookup returns nil for a name that is not declared.
func (s *scope) lookup(name string) *entity {
	for ; s != nil; s = s.parent {
		if e := s.local(name); e != nil {
			return e
		}
	}
	return nil
}

func (s *scope) local(name string) *entity {
	if e := s.names[name]; e != nil || len(s.uses) == 0 {
		return e
	}
	if _, asked := s.found[name]; !asked {
		s.found[name] = nil
		for _, use := range s.uses {
			if s.found[name] == nil {
				s.found[name] = s.through(use, name)
			}
		}
	}
	return s.found[name]
}

// variable returns the entity of a name that is used as one, which may declare it.
func (s *scope) variable(name *syntax.Name) *entity {
	if e := s.lookup(name.Name); e != nil {
		return e
	}
	if s.owner != nil {
		s = s.owner.scope
	}
	return s.own(name.Name, name.Range)
}

func (s *scope) isPrivate(name string) bool {
	if private, said := s.private[name]; said {
		return private
	}
	return s.private[""]
}

func (s *scope) span(r syntax.Range) ir.Span { return s.file.Span(r) }

// scopeAt returns the innermost one around an offset in the first file.
func (p *Program) scopeAt(offset int) *scope {
	for _, s := range slices.Backward(p.scopes) {
		if s.Start <= offset && offset < s.End {
			return s
		}
	}
	return nil
}

// NameAt returns what a statement at the given offset calls a variable, or "" if it cannot name it.
// If its procedure needs another USE statement for that, it returns that too. Declare is set if it needs the variable's COMMON block.
func (p *Program) NameAt(v *ir.Variable, offset int) (name, use string, declare bool) {
	at := p.scopeAt(offset)
	for _, e := range p.entities[v] {
		names := []string{e.name}
		if at.lookup(e.name) != e {
			for _, s := range p.scopes {
				names = append(names, slices.Sorted(maps.Keys(s.found))...)
			}
		}
		for _, name := range names {
			if at.lookup(name) == e {
				return name, "", false
			}
		}
	}
	if module := p.modules[v.Module]; module != nil && module.End <= offset && !v.Private {
		name = fmt.Sprintf("heddle_%.20s_%.24s_%d", v.Module, v.Name, p.entities[v][0].at.Start)
		return name, "use " + v.Module + ", only: " + name + " => " + v.Name, false
	}
	return "", "", v.Common != nil && !slices.Contains(at.owner.commons, p.commons[v.Common.Name]) && !at.owner.unit.Attributes.Has(syntax.Pure|syntax.Elemental)
}

// Hides reports whether the name of an intrinsic means something else at the given offset.
func (p *Program) Hides(name string, offset int) bool {
	e := p.scopeAt(offset).lookup(name)
	return e != nil && !e.has(syntax.Intrinsic)
}
