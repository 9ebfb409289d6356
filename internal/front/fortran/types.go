package fortran

import (
	"cmp"
	"fmt"
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// typ is a type with its kind, which for a complex one is that of its parts.
type typ struct {
	class       syntax.Class
	kind        int
	derived     *derivedType
	polymorphic bool
}

// unsupported abandons the statement. what completes "it contains".
func unsupported(what string, args ...any) { remark.Bail(ir.Span{}, what, args...) }

func (t typ) isNumeric() bool { return t.class >= syntax.Integer && t.class <= syntax.Complex }

func (t typ) isFloat() bool { return t.class == syntax.Real || t.class == syntax.Complex }

// scalar returns how the type is stored, or 0. A logical is an integer.
func (t typ) scalar() ir.Scalar {
	part := map[int]ir.Scalar{4: ir.Float32, 8: ir.Float64}[t.kind]
	switch {
	case (t.class == syntax.Integer || t.class == syntax.Boolean) && slices.Contains([]int{1, 2, 4, 8}, t.kind):
		return ir.IntegerOfSize(int64(t.kind), true)
	case t.class == syntax.Real:
		return part
	case t.class == syntax.Complex && part != 0:
		return ir.ComplexOf(part)
	}
	return 0
}

func (t typ) stored() ir.Type {
	switch {
	case t.scalar() != 0:
		return t.scalar()
	case t.derived != nil && !t.derived.exotic:
		return t.derived.layout()
	case t.class == syntax.Character:
		unsupported("a character value")
	case t.isNumeric():
		unsupported("a number of kind %d", t.kind)
	}
	unsupported("a value of a type that Heddle does not model")
	return nil
}

// mustBeScalar returns the type of an operand.
func (t typ) mustBeScalar() ir.Scalar {
	if ir.ScalarOf(t.stored()) == 0 {
		unsupported("an operation on a derived type")
	}
	return t.scalar()
}

func (p *Program) defaultOf(class syntax.Class) typ {
	if class == syntax.Real || class == syntax.Complex {
		return typ{class: class, kind: p.config.Real}
	}
	return typ{class: class, kind: p.config.Integer}
}

func (s *scope) resolve(spelled *syntax.Type) typ {
	t := s.defaultOf(spelled.Class)
	switch {
	case spelled.Class == syntax.Derived:
		if e := s.lookup(typePrefix + spelled.Name); e != nil && spelled.Name != "" {
			t.derived = e.derived
		}
		t.kind, t.polymorphic = 0, spelled.Polymorphic
	case spelled.Class == syntax.Character:
		t.kind = 1
	case spelled.Kind != nil:
		t.kind = int(s.integer(spelled.Kind))
	case spelled.Double:
		t.kind = s.config.Double
	case spelled.Bytes > 0 && spelled.Class == syntax.Complex:
		t.kind = spelled.Bytes / 2
	case spelled.Bytes > 0:
		t.kind = spelled.Bytes
	}
	return t
}

func (e *entity) typ() typ {
	switch {
	case e.definition != nil:
		return typ{class: syntax.Derived, derived: e.definition}
	case e.declared != nil && (e.length == nil || e.declared.Class == syntax.Character):
		defer e.visit()()
		return e.scope.resolve(e.declared)
	case e.declared != nil:
		unsupported("`%s`, whose size follows its name", e.name)
	}
	return e.scope.implicitType(e.name)
}

// visit guards against an entity that is defined in terms of itself, until the function that it returns is called.
func (e *entity) visit() func() {
	if e.busy {
		unsupported("`%s`, which depends on itself", e.name)
	}
	e.busy = true
	return func() { e.busy = false }
}

func (s *scope) implicitType(name string) typ {
	for at := s; at != nil; at = at.parent {
		if spelled := at.implicit[name[0]]; spelled != nil {
			return at.resolve(spelled)
		}
	}
	if 'i' <= name[0] && name[0] <= 'n' {
		return s.defaultOf(syntax.Integer)
	}
	return s.defaultOf(syntax.Real)
}

// derivedType is a definition. Its scope is nil if it came from a .mod file.
type derivedType struct {
	name, module, parentName string
	scope                    *scope
	parent                   *derivedType
	components               []*entity
	hasProcedures, exotic    bool
	record                   *ir.Record
	// inherited stands for the parent, as the first component.
	inherited *entity
	members   map[*entity]*members
}

// members are those of one component. Only whole is set unless it has a descriptor.
type members struct {
	whole        *ir.Member
	lower, upper []*ir.Member
}

func (t *derivedType) parentComponent() *entity {
	if t.parentName != "" {
		t.parent, t.parentName = t.scope.resolve(&syntax.Type{Class: syntax.Derived, Name: t.parentName}).derived, ""
		t.exotic = t.exotic || t.parent == nil || t.parent == t
	}
	if t.inherited == nil && t.parent != nil && !t.exotic {
		t.inherited = &entity{name: t.parent.name, definition: t.parent}
	}
	return t.inherited
}

// pathTo returns the parent components that lead to a component, and then that, or nil.
func (t *derivedType) pathTo(name string) []*entity {
	const deepestInheritance = 100
	var path []*entity
	for ; t != nil && len(path) < deepestInheritance; t = t.parent {
		if i := slices.IndexFunc(t.components, func(c *entity) bool { return c.name == name }); i >= 0 {
			return append(path, t.components[i])
		}
		if t.parentComponent() == nil {
			break
		}
		if path = append(path, t.inherited); t.inherited.name == name {
			return path
		}
	}
	return nil
}

// The sizes in gfortran's array descriptors, which libgfortran.h declares.
const (
	word           = 8
	descriptorHead = 5 * word
	descriptorDim  = 3 * word
)

// layout places the components as gfortran does. It stops at the first whose size it does not know, and the record then has none.
func (t *derivedType) layout() *ir.Record {
	if t.record != nil {
		return t.record
	}
	r := &ir.Record{Name: t.name, Tagged: true, Align: 1, Unit: t.module}
	if t.scope != nil && t.scope.isPrivate(t.name) {
		r.Unit = ""
	}
	t.record, t.members = r, map[*entity]*members{}
	end, lengths := int64(0), int64(0)
	stopped := remark.Catch(func() {
		for _, c := range slices.Concat([]*entity{t.parentComponent()}, t.components) {
			if c == nil {
				continue
			}
			size, align := c.footprint()
			r.Align, end = max(r.Align, align), ir.RoundUp(end, align)
			if remark.Catch(func() { t.addMembers(c, end) }) != nil {
				r.Partial = true
			}
			if end += size; size == 0 {
				unsupported("a component of unknown size")
			}
			if c.has(syntax.Allocatable|syntax.Pointer) && c.declared.Class == syntax.Character && c.characters() < 0 {
				lengths++
			}
		}
	})
	if r.Partial = r.Partial || stopped != nil || lengths > 0; stopped == nil {
		r.Size = ir.RoundUp(end, r.Align) + lengths*word
	}
	return r
}

// characters returns the length of a string, or -1 if that is no constant.
func (e *entity) characters() (length int64) {
	if remark.Catch(func() { length = e.scope.integerOr(cmp.Or(e.length, e.declared.Kind), int64(max(e.declared.Bytes, 1))) }) != nil {
		return -1
	}
	return length
}

// footprint returns the bytes that a component or a member of COMMON takes, or 0 if only its start is known, and its alignment.
func (e *entity) footprint() (size, align int64) {
	if e.isProcedure() {
		return word, word
	}
	t, isIndirect := e.typ(), e.has(syntax.Allocatable|syntax.Pointer)
	switch {
	case e.has(syntax.Exotic) || t.class == syntax.Unknown || t.polymorphic && (t.derived == nil || e.dims != nil):
		unsupported("`%s`, whose size Heddle does not know", e.name)
	case t.polymorphic:
		return 2 * word, word
	case isIndirect && e.dims != nil:
		return descriptorHead + descriptorDim*int64(len(e.dims)), word
	case isIndirect:
		return word, word
	case t.class == syntax.Character:
		size, align = max(e.characters(), 0), 1
	default:
		var known bool
		if size, align, known = ir.Layout(t.stored()); !known {
			unsupported("`%s`, whose size Heddle does not know", e.name)
		}
	}
	for _, dim := range e.dims {
		lower, upper := boundsOf(dim.Value)
		size *= max(e.scope.integer(upper)-e.scope.integerOr(lower, 1)+1, 0)
	}
	return size, align
}

func (t *derivedType) addMembers(c *entity, offset int64) {
	if c.isProcedure() || c.typ().polymorphic || c.has(syntax.Volatile) {
		unsupported("such a component")
	}
	v, elem := c.newVariable(), c.typ().stored()
	v.Module, v.Private = "", c.has(syntax.Private)
	add := func(suffix string, of ir.Type, at int64, part ir.Part, dim int) *ir.Member {
		name := ir.Distinct(c.name+suffix, func(name string) bool {
			return suffix != "" && slices.ContainsFunc(t.components, func(other *entity) bool { return other.name == name })
		})
		member := &ir.Member{Name: name, Type: of, Offset: offset + at, Origin: &ir.Origin{Variable: v, Part: part, Dim: dim}}
		t.record.Members = append(t.record.Members, member)
		return member
	}
	m := &members{}
	if v.Binding == ir.Fixed {
		if m.whole = add("", rowsOf(elem, v.Extents), 0, ir.Whole, 0); c == t.inherited {
			m.whole.Origin = nil
		}
	} else if m.whole = add("", ir.Pointer{Elem: elem}, 0, ir.Data, 0); c.dims != nil {
		t.record.Partial = true
		add("_span", ir.Int64, descriptorHead-word, ir.Pitch, 0)
		for d := range c.dims {
			at := descriptorHead + descriptorDim*int64(d)
			add(fmt.Sprint("_stride", d+1), ir.Int64, at, ir.Stride, d)
			m.lower = append(m.lower, add(fmt.Sprint("_lower", d+1), ir.Int64, at+word, ir.Lower, d))
			m.upper = append(m.upper, add(fmt.Sprint("_upper", d+1), ir.Int64, at+2*word, ir.Upper, d))
		}
	}
	t.members[c] = m
}

// rowsOf returns an array of the given extents, the fastest first.
func rowsOf(elem ir.Type, extents []ir.Expr) ir.Type {
	for _, extent := range extents {
		elem = ir.Array{Elem: elem, Extent: extent}
	}
	return elem
}
