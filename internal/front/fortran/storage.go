package fortran

import (
	"fmt"
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// storage is a variable or a component in the IR's terms.
type storage struct {
	variable *ir.Variable
	// place is a scalar's, and otherwise an array or a pointer to its rows.
	place ir.Expr
	// lower and extent are the true ones. The last extent of an assumed size is nil, and any may be negative.
	lower, extent []ir.Expr
	// pitch holds the lengths of the rows.
	pitch  []ir.Expr
	exists ir.Expr
	// symbols are those that a statement may change if it names the variable.
	symbols []*ir.Symbol
	// params are those that a call passes for it.
	params []*ir.Symbol
}

func (e *entity) isReadOnly() bool {
	return e.attributes&(syntax.In|syntax.Out|syntax.Pointer) == syntax.In
}

func (e *entity) mayChange() bool { return (e.assigned || e.passed) && !e.isReadOnly() }

func (e *entity) isSaved() bool {
	owner := e.scope.owner
	if owner == nil || e.common != nil || e.has(syntax.Parameter) {
		return true
	}
	// A main program runs once.
	if e.dummy || e.result || owner.isMain {
		return false
	}
	return e.has(syntax.Save) || e.init != nil || e.data != nil || e.scope.savesAll || e.scope.config.SavesLocals && !owner.unit.Attributes.Has(syntax.Recursive)
}

func (e *entity) isAutomatic() bool { return !e.isSaved() && !e.captured }

// newVariable describes an entity by its declaration alone.
func (e *entity) newVariable() *ir.Variable {
	t := e.typ()
	v := &ir.Variable{
		Name: e.name, Module: e.module, Logical: t.class == syntax.Boolean, Polymorphic: t.polymorphic,
		ByValue: e.has(syntax.Value), Optional: e.has(syntax.Optional),
		Lowers: make([]ir.Expr, len(e.dims)), Extents: make([]ir.Expr, len(e.dims)),
	}
	if e.module != "" {
		v.Private = e.scope.isPrivate(e.name)
	} else if e.scope != nil && e.scope.owner != nil && !e.dummy && e.common == nil && e.selector == nil && e.bound == nil {
		v.Unshared = !e.overlaid && !e.has(syntax.Target|syntax.Pointer|syntax.Parameter) && e.isAutomatic()
	}
	if e.has(syntax.Allocatable | syntax.Pointer) {
		if v.Binding = ir.Allocatable; e.has(syntax.Pointer) {
			v.Binding, v.Strided = ir.Associated, e.dims != nil && !e.has(syntax.Contiguous)
		}
		if !e.scope.config.Redeclares {
			v.Lowers, v.Extents = e.guess()
		}
		return v
	}
	for d, dim := range e.dims {
		lower, upper := boundsOf(dim.Value)
		if upper == nil {
			v.Binding, v.Strided = ir.AssumedShape, !e.has(syntax.Contiguous) && !e.scope.config.Redeclares
		}
		asFarAsPossible(func() {
			v.Lowers[d] = ir.Int(e.scope.integerOr(lower, 1))
			v.Extents[d] = ir.Bin(ir.Max, count(v.Lowers[d], ir.Int(e.scope.integer(upper))), ir.Int(0))
		})
	}
	return v
}

// stored returns the storage of a variable.
func (e *entity) stored() *storage {
	switch {
	case e.storage != nil:
		return e.storage
	case e.has(syntax.Volatile | syntax.Exotic):
		unsupported("`%s`, which is volatile or of a kind that Heddle does not model", e.name)
	case e.isProcedure() || e.derived != nil || e.formula != nil:
		unsupported("the procedure `%s` as a value", e.name)
	case e.overlaid && e.scope.config.Redeclares:
		unsupported("`%s`, which shares its storage through EQUIVALENCE or a module's COMMON", e.name)
	case e.common != nil:
		e.storage = e.common.storageOf(e)
	default:
		e.storage = e.newStorage(e.overlaid)
	}
	e.scope.entities[e.storage.variable] = append(e.scope.entities[e.storage.variable], e)
	return e.storage
}

// maker makes the symbols of one variable.
type maker struct {
	*entity
	*storage
	elem ir.Type
	// isDerived is set if each activation works out the variable's bounds and address for itself, and isPassed if the caller does.
	isDerived, isPassed bool
}

// newStorage makes that of an entity. If it is overlaid, the IR does not know where that is.
func (e *entity) newStorage(overlaid bool) *storage {
	m := maker{entity: e, storage: &storage{variable: e.newVariable()}, elem: e.typ().stored()}
	v := m.variable
	_, _, isSized := ir.Layout(m.elem)
	if v.Rank() > 0 && (v.Polymorphic || !isSized) || v.Polymorphic && v.Optional || v.ByValue && v.Optional {
		unsupported("`%s`, whose layout Heddle does not know", e.name)
	}
	isLocal := !e.isSaved() || e.scope.owner != nil && e.common == nil && slices.Contains(v.Extents, nil) && v.Binding == ir.Fixed
	m.isPassed = e.dummy || e.result && v.Rank() > 0
	m.isDerived = isLocal && !overlaid && (v.Binding <= ir.AssumedShape || e.scope.config.Redeclares && v.Binding == ir.Allocatable && !m.isPassed)
	switch v.Unclamped = m.isDerived && v.Binding == ir.Allocatable; {
	case v.Binding >= ir.Allocatable:
		m.describeByDescriptor()
	case v.Rank() > 0:
		m.describeByDeclaration()
	}
	m.locate(overlaid)
	// The last row of a section may end where its array does, and all of a row is moved to another space.
	if v.Binding != ir.Fixed && v.Rank() > 0 && (!v.Strided || v.Rank() == 1 || !e.scope.config.HasSpaces) {
		v.Length = m.extent[v.Rank()-1]
	}
	if v.Optional || v.Binding >= ir.Allocatable {
		m.exists = ir.Cast(ir.Bool, ir.Ref(m.part("_exists", ir.Int32, ir.Exists, 0, nil)))
	}
	return m.storage
}

// locate gives the variable its place.
func (m maker) locate(overlaid bool) {
	e, v := m.entity, m.variable
	isCopied := v.Rank() == 0 && ir.ScalarOf(m.elem) != 0 && !v.Optional && (v.ByValue || !e.has(syntax.Target) && !e.needsAddress())
	switch {
	case overlaid || v.Binding >= ir.Allocatable || m.isPassed && !isCopied:
		m.pointTo(m.part("", m.pointerType(), ir.Data, 0, nil))
	case m.isPassed:
		whole := m.part("", m.elem, ir.Whole, 0, nil)
		if m.place, m.symbols = ir.Ref(whole), []*ir.Symbol{whole}; !v.ByValue {
			e.scope.owner.copies = append(e.scope.owner.copies, whole)
		}
		whole.Escaped = e.has(syntax.Target) || e.listed
	default:
		m.declareWhole()
	}
}

// needsAddress reports whether a scalar dummy must be passed by reference in the IR too.
func (e *entity) needsAddress() bool {
	return !e.isReadOnly() && (e.assigned || e.has(syntax.Out) || e.passed && e.scope.config.Redeclares)
}

func (m maker) pointerType() ir.Type {
	return ir.Pointer{Elem: rowsOf(m.elem, m.pitch), Const: !m.mayChange()}
}

func (m maker) pointTo(pointer *ir.Symbol) {
	m.variable.Data = pointer
	if m.place, m.symbols = ir.Ref(pointer), slices.Insert(m.symbols, 0, pointer); m.variable.Rank() == 0 {
		m.place = ir.At(m.place, ir.Int(0))
	}
}

// part makes a symbol that has the given value at the procedure's start. Without one, it is passed, or set in ways that the IR does not show.
func (m maker) part(suffix string, t ir.Type, part ir.Part, dim int, initial ir.Expr) *ir.Symbol {
	owner, name, origin := m.scope.owner, m.name+suffix, &ir.Origin{Variable: m.variable, Part: part, Dim: dim}
	isIndirect := m.variable.Binding >= ir.Allocatable
	var sym *ir.Symbol
	switch {
	case initial == nil && m.isPassed && (m.isDerived || m.scope.config.Redeclares):
		sym = m.scope.automatic(name, t, ir.Parameter)
		sym.Span, sym.Origin, m.params = m.scope.span(m.at), origin, append(m.params, sym)
		if initial = ir.Ref(sym); !m.captured {
			return sym
		}
	case initial == nil && m.isDerived && isIndirect:
		initial = &ir.Const{Of: t}
	}
	if !m.isDerived && !m.isPassed || m.captured || initial == nil {
		sym = m.scope.lasting(name, t, ir.Static)
	} else {
		sym = m.scope.automatic(name, t, ir.Local)
	}
	switch sym.Span, sym.Origin = m.scope.span(m.at), origin; {
	case initial == nil:
		m.scope.hidden = append(m.scope.hidden, sym)
		if m.module != "" && m.scope.config.Redeclares {
			sym.Storage = ir.External
		}
	case sym.IsAutomatic():
		owner.prologue = append(owner.prologue, &ir.Declare{Symbol: sym, Init: initial})
	default:
		owner.prologue = append(owner.prologue, &ir.Assign{Place: ir.Ref(sym), Value: initial})
		if sym.Declaration != nil {
			sym.Declaration.Defined, sym.Declaration.Hidden = true, true
		}
	}
	if isIndirect && part != ir.Data {
		m.symbols = append(m.symbols, sym)
	}
	return sym
}

func (p *Program) automatic(name string, t ir.Type, storage ir.Storage) *ir.Symbol {
	sym := &ir.Symbol{Name: name, Type: t, Storage: storage, Scope: everywhere}
	p.Symbols = append(p.Symbols, sym)
	return sym
}

func (m maker) bound(word string, part ir.Part, dim int, initial ir.Expr) ir.Expr {
	return ir.Ref(m.part(fmt.Sprint("_", word, dim+1), ir.Int64, part, dim, initial))
}

func (m maker) describeByDescriptor() {
	for d := range m.dims {
		m.lower, m.extent = append(m.lower, m.bound("lower", ir.Lower, d, nil)), append(m.extent, m.bound("size", ir.Extent, d, nil))
	}
	m.addPitches()
}

func (m maker) addPitches() {
	for d := range max(len(m.dims)-1, 0) {
		switch {
		case m.variable.Strided && !m.scope.config.Redeclares:
			m.pitch = append(m.pitch, m.bound("pitch", ir.Pitch, d, nil))
		case m.variable.Extents[d] != nil:
			m.pitch = append(m.pitch, m.variable.Extents[d])
		default:
			m.pitch = append(m.pitch, m.extent[d])
		}
	}
}

func (m maker) describeByDeclaration() {
	for d, dim := range m.dims {
		first, last := boundsOf(dim.Value)
		lower, extent := m.variable.Lowers[d], m.variable.Extents[d]
		if lower == nil {
			lower = m.onEntry("lower", ir.Lower, d, first, func(l *lowerer) ir.Expr { return l.index(first) })
		}
		switch _, isAssumed := last.(*syntax.Other); {
		case isAssumed && len(m.dims) == 1 && m.scope.file.Text[last.Pos().Start] == '.':
			unsupported("`%s`, whose rank is assumed", m.name)
		case last == nil:
			extent = m.bound("size", ir.Extent, d, nil)
		case extent == nil && !isAssumed:
			extent = m.onEntry("size", ir.Extent, d, last, func(l *lowerer) ir.Expr { return count(lower, l.index(last)) })
		}
		m.lower, m.extent = append(m.lower, lower), append(m.extent, extent)
	}
	m.addPitches()
}

// onEntry returns an expression for the value that a bound had when its procedure or its block started.
func (m maker) onEntry(word string, part ir.Part, dim int, spelled syntax.Expr, evaluate func(*lowerer) ir.Expr) ir.Expr {
	defer m.visit()()
	l, owner := m.scope.lowerer(), m.scope.owner
	var value ir.Expr
	isKnown := m.isDerived && remark.Catch(func() { value = evaluate(l) }) == nil && len(l.steps) == 0
	isSteady := isKnown && !m.captured && !ir.Any(value, func(e ir.Expr) bool {
		sym := ir.SymbolOf(e)
		return ir.IsPlace(e) && (sym == nil || !sym.IsAutomatic() || sym.Origin.Binding >= ir.Allocatable ||
			sym.Origin.Part == ir.Whole && m.scope.entities[sym.Origin.Variable][0].mayChange())
	})
	switch {
	case isSteady:
		return value
	case !isKnown || m.scope != owner.scope:
		m.isDerived, m.isPassed = false, false
		if m.scope.config.Redeclares {
			unsupported("`%s`, whose bounds Heddle cannot work out", m.name)
		}
		if owner != nil {
			owner.prologue = append(owner.prologue, &ir.Opaque{What: "the bounds of `" + m.name + "`", Mentions: m.scope.mentions(spelled)})
		}
		return m.bound(word, part, dim, nil)
	}
	sym := m.bound(word, part, dim, value)
	owner.definitions[ir.SymbolOf(sym)] = ir.Substitute(value, owner.definitions)
	return sym
}

// declareWhole makes a variable that has storage of its own.
func (m maker) declareWhole() {
	t, owner := rowsOf(m.elem, m.extent), m.scope.owner
	isVariable := slices.Contains(m.variable.Extents, nil)
	var sym *ir.Symbol
	switch {
	case isVariable && (owner == nil || m.has(syntax.Save|syntax.Parameter) || m.init != nil || m.data != nil):
		unsupported("`%s`, whose bounds Heddle cannot work out", m.name)
	case m.isAutomatic() || isVariable:
		sym = m.scope.automatic(m.name, t, ir.Local)
		if m.scope == owner.scope {
			owner.prologue = append(owner.prologue, &ir.Declare{Symbol: sym})
		} else {
			owner.blockLocals[m.scope] = append(owner.blockLocals[m.scope], &ir.Declare{Symbol: sym})
		}
	case (m.module != "" || m.common != nil) && !m.has(syntax.Parameter):
		sym = m.scope.lasting(m.name, t, ir.External)
	default:
		sym = m.scope.lasting(m.name, t, ir.Static)
	}
	sym.Span, sym.Origin = m.scope.span(m.at), &ir.Origin{Variable: m.variable}
	sym.ReadOnly, sym.Escaped = m.has(syntax.Parameter), m.has(syntax.Target) || m.listed
	if m.place, m.symbols = ir.Ref(sym), []*ir.Symbol{sym}; m.captured && isVariable {
		m.symbols = nil
		m.pointTo(m.part("", m.pointerType(), ir.Data, 0, ir.Decayed(sym)))
	}
	if sym.Storage == ir.Static {
		m.initialize(sym)
	}
}

// member returns the storage of a component of a place.
func (t *derivedType) member(base ir.Expr, c *entity) *storage {
	m := t.members[c]
	if m == nil {
		unsupported("the component `%s`, whose place Heddle does not know", c.name)
	}
	field := func(member *ir.Member) ir.Expr { return &ir.Field{Base: base, Member: member} }
	s := &storage{variable: &ir.Variable{}, place: field(m.whole)}
	if m.whole.Origin != nil {
		s.variable = m.whole.Origin.Variable
	}
	v := s.variable
	if v.Binding == ir.Fixed {
		s.lower, s.extent, s.pitch = v.Lowers, v.Extents, v.Extents[:max(v.Rank()-1, 0)]
		return s
	}
	s.exists = &ir.Binary{Op: ir.Ne, X: s.place, Y: &ir.Const{Of: m.whole.Type}}
	for d := range v.Rank() {
		s.lower, s.extent = append(s.lower, field(m.lower[d])), append(s.extent, count(field(m.lower[d]), field(m.upper[d])))
		if s.pitch = append(s.pitch, s.extent[d]); v.Extents[d] != nil {
			s.pitch[d] = v.Extents[d]
		}
	}
	if v.Rank() == 0 {
		s.place = ir.At(s.place, ir.Int(0))
	} else if s.pitch = s.pitch[:v.Rank()-1]; v.Rank() > 1 {
		s.place = &ir.Convert{To: ir.Pointer{Elem: rowsOf(ir.ElemOf(m.whole.Type), s.pitch)}, X: s.place}
	}
	return s
}

// mentioned returns the symbols of a variable, or none if the IR does not have it.
func (e *entity) mentioned() (symbols []*ir.Symbol) {
	asFarAsPossible(func() {
		if e.storage != nil || e.bound == nil && e.selector == nil && !e.has(syntax.Parameter) && e.fixedValue() == nil {
			symbols = e.stored().symbols
		}
	})
	return symbols
}
