package c

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// record is a structure or union.
type record struct {
	ir *ir.Record
	// obstacle is set while the layout is not known.
	obstacle string
	fields   map[string]field
}

// field is a named member. If its type has an obstacle, the IR's record leaves it out.
type field struct {
	typ    *ctype
	member *ir.Member
}

// recordMember is a member as declared. Its width is -1 unless it is a bit-field.
type recordMember struct {
	name  string
	typ   *ctype
	width int64
}

func (l *lowerer) recordType(spec *cc.StructOrUnionSpecifier) *ctype {
	keyword := l.index(spec.StructOrUnion.Token)
	tag, after := l.tagAfter(keyword)
	defines := l.is(after, "{")
	t := l.scope.lookupTag(tag, defines || l.is(after, ";"))
	if t == nil || t.record == nil {
		r := &record{
			ir:       &ir.Record{Name: tag, Align: 1, Union: l.is(keyword, "union"), Tagged: tag != "", Header: l.headerOf(keyword)},
			obstacle: "a value of an incomplete type",
		}
		if l.atFileScope() {
			r.ir.Unit = l.origins[0].file
		}
		t = &ctype{ir: r.ir, record: r}
		l.scope.bindTag(tag, t)
	}
	if defines && t.record.fields == nil {
		t.record.fields = map[string]field{}
		members := l.members(spec.StructDeclarationList)
		if l.hasOwnLayout(l.definitionAt(keyword, after)) {
			t.record.obstacle = "a packed or specially aligned structure"
		} else {
			t.record.layOut(members, l.host)
		}
	}
	return t
}

// tagAfter returns the tag, if any, that follows struct, union or enum, and the token after that.
func (l *lowerer) tagAfter(keyword int) (tag string, after int) {
	after = l.next(keyword)
	if l.tokens[after].kind == word {
		return l.spelling(after), l.next(after)
	}
	return "", after
}

// definitionAt returns the definition of a tagged type, with the attributes that follow its brace.
func (l *lowerer) definitionAt(keyword, brace int) stretch {
	return stretch{keyword, l.next(l.closer(brace)) - 1}
}

func (l *lowerer) hasOwnLayout(definition stretch) bool {
	span := l.span(definition)
	return l.attributesIn(definition).changeLayout() ||
		slices.ContainsFunc(l.pragmas.during(span.Start, span.End), func(m mode) bool { return m.packed || m.reordered })
}

func (l *lowerer) members(list *cc.StructDeclarationList) []recordMember {
	var members []recordMember
	for ; list != nil; list = list.StructDeclarationList {
		d := list.StructDeclaration
		if d == nil || d.SpecifierQualifierList == nil {
			continue
		}
		base := l.specifiedType(d.SpecifierQualifierList)
		if d.StructDeclaratorList == nil {
			members = append(members, l.anonymousMember(d.SpecifierQualifierList, base)...)
		}
		for item := d.StructDeclaratorList; item != nil; item = item.StructDeclaratorList {
			members = append(members, l.member(item.StructDeclarator, base))
		}
	}
	return members
}

// anonymousMember returns what a member declaration with no declarator adds to its record.
func (l *lowerer) anonymousMember(list *cc.SpecifierQualifierList, t *ctype) []recordMember {
	for ; list != nil; list = list.SpecifierQualifierList {
		if list.TypeSpecifier == nil || list.TypeSpecifier.StructOrUnionSpecifier == nil {
			continue
		}
		if tag, _ := l.tagAfter(l.index(list.TypeSpecifier.StructOrUnionSpecifier.StructOrUnion.Token)); tag == "" {
			return []recordMember{{typ: t, width: -1}}
		}
	}
	if t.scalar() != 0 {
		return nil
	}
	// Whether a named record is embedded here depends on -fms-extensions.
	return []recordMember{{typ: foreignType("an embedded structure"), width: -1}}
}

func (l *lowerer) member(d *cc.StructDeclarator, base *ctype) recordMember {
	m := recordMember{typ: base, width: -1}
	if d.Declarator != nil {
		named := l.declarator(d.Declarator, base)
		m.name, m.typ = l.spelling(named.name), named.typ
	}
	if d.Case == cc.StructDeclaratorBitField {
		width, ok := l.constantInteger(d.ConstantExpression)
		if !ok || width < 0 {
			return recordMember{typ: foreignType("a bit-field"), width: -1}
		}
		m.typ, m.width = m.typ.obstructed("a bit-field"), width
	}
	return m
}

// layOut places the members by the System V rules.
func (r *record) layOut(members []recordMember, host host) {
	var end, largest int64 // in bits
	recordAlign := int64(1)
	offsets := make([]int64, len(members))
	for i, m := range members {
		size, align, ok := m.typ.layout()
		if flexible := m.typ.isArray() && m.typ.size < 0 && align > 0 && !m.typ.lostExtent && m.typ.extent() == nil; flexible {
			size, ok = 0, true
		}
		if !ok {
			r.obstacle = "a structure whose layout is not known"
			return
		}
		if r.ir.Union {
			end = 0
		}
		if m.width <= 0 || end%(8*align)+m.width > 8*size {
			end = ir.RoundUp(end, 8*align)
		}
		offsets[i] = end / 8
		if m.width < 0 {
			end += 8 * size
		} else {
			end += m.width
		}
		largest = max(largest, end)
		if m.width < 0 || m.name != "" || host.unnamedBitFieldsAlign() {
			recordAlign = max(recordAlign, align)
		}
	}
	r.obstacle, r.ir.Size, r.ir.Align = "", ir.RoundUp(largest, 8*recordAlign)/8, recordAlign
	for i, m := range members {
		if m.name == "" && m.typ.record != nil {
			r.embed(m.typ.record, offsets[i])
		} else {
			r.addField(m.name, m.typ, offsets[i])
		}
	}
}

func (r *record) addField(name string, t *ctype, offset int64) {
	f := field{t, &ir.Member{Name: name, Type: t.ir, Offset: offset}}
	r.fields[name] = f
	if t.obstacle == "" {
		r.ir.Members = append(r.ir.Members, f.member)
	}
	for t.isArray() {
		t = t.elem
	}
	r.ir.Partial = r.ir.Partial || t.obstacle != "" || t.record != nil && t.record.ir.Partial
}

// embed adopts the members of an anonymous record. Where a union is involved they are left to the source.
func (r *record) embed(inner *record, offset int64) {
	r.ir.Partial = true
	if r.ir.Union || inner.ir.Union {
		return
	}
	for _, m := range inner.ir.Members {
		r.addField(m.Name, inner.fields[m.Name].typ, offset+m.Offset)
	}
}

// copyObstacle says why a value of type t cannot be copied as a whole, or returns "".
func (t *ctype) copyObstacle() string {
	switch {
	case t.record == nil:
		return t.obstacle
	case t.record.ir.Partial:
		return "a copy of a structure with bit-fields or other special members"
	default:
		return cmp.Or(t.obstacle, t.record.obstacle)
	}
}
