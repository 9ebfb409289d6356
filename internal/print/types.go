package print

import (
	"cmp"
	"fmt"
	"strings"

	"heddle/internal/ir"
)

// typeTable defines each vector and record type when it is first named.
type typeTable struct {
	definitions strings.Builder
	names       map[ir.Type]string
}

func newTypeTable() *typeTable { return &typeTable{names: map[ir.Type]string{}} }

func scalarName(s ir.Scalar) string {
	return [...]string{
		ir.Bool: "_Bool", ir.Float32: "float", ir.Float64: "double",
		ir.Complex64: "float _Complex", ir.Complex128: "double _Complex",
		ir.Int8: "signed char", ir.Int16: "short", ir.Int32: "int", ir.Int64: "long",
		ir.Uint8: "unsigned char", ir.Uint16: "unsigned short", ir.Uint32: "unsigned", ir.Uint64: "unsigned long",
	}[s]
}

// declarator declares name as a t. With an empty name it spells the type.
func (p *printer) declarator(t ir.Type, name string) string { return p.qualified(t, name, false) }

func (p *printer) qualified(t ir.Type, name string, constant bool) string {
	qualifier := ""
	if constant {
		qualifier = "const "
	}
	switch t := t.(type) {
	case ir.Pointer:
		if t.Restrict {
			qualifier += "restrict "
		}
		name = strings.TrimSpace("*" + qualifier + name)
		switch t.Elem.(type) {
		case ir.Array, *ir.Signature:
			name = "(" + name + ")"
		}
		if t.Global {
			return "GLOBAL " + p.qualified(t.Elem, name, t.Const)
		}
		return p.qualified(t.Elem, name, t.Const)
	case *ir.Signature:
		params := make([]string, len(t.Params))
		for i, param := range t.Params {
			params[i] = p.declarator(param, "")
		}
		return p.declarator(t.Result, name+parameterList(params))
	case ir.Array:
		extent := ""
		if t.Extent != nil {
			extent = p.expr(t.Extent, anyLevel)
		}
		return p.qualified(t.Elem, name+"["+extent+"]", constant)
	}
	return strings.TrimSpace(qualifier + p.typeName(t) + " " + name)
}

func (p *printer) typeName(t ir.Type) string {
	switch t := t.(type) {
	case ir.Scalar:
		if p.whole != nil && t == p.whole.Char {
			return "char"
		}
		if p.dialect != 0 && t == ir.Bool {
			return "bool"
		}
		if p.dialect != 0 && t.IsComplex() {
			return p.complexName(t, "complex")
		}
		return scalarName(t)
	case ir.Foreign:
		return t.Name
	case ir.Vector:
		return p.vectorName(t)
	case *ir.Record:
		if p.whole != nil {
			return p.whole.recordNames[t]
		}
		return p.recordName(t)
	}
	panic(fmt.Sprintf("print: no name for type %T", t))
}

func (p *printer) vectorName(t ir.Vector) string {
	if name, ok := p.types.names[t]; ok {
		return name
	}
	elem := scalarName(t.Elem)
	name := fmt.Sprintf("heddle_%s%d", strings.NewReplacer("unsigned ", "u", "signed ", "").Replace(elem), t.Lanes)
	p.types.names[t] = name
	fmt.Fprintf(&p.types.definitions, "typedef %s %s __attribute__((vector_size(%d)));\n\n",
		elem, name, int64(t.Lanes)*t.Elem.Size())
	return name
}

// recordName defines t with the offsets that the user's compiler gave it.
// Members that kernels cannot reach become padding.
func (p *printer) recordName(t *ir.Record) string {
	if name, ok := p.types.names[t]; ok {
		return name
	}
	tag := unreserved(cmp.Or(t.Name, "record"))
	if p.dialect != 0 {
		// In C++ a tag names a type, which CUDA's headers may have too.
		tag += "_record"
	}
	name := distinctAmong("struct "+tag, p.types.names)
	p.types.names[t] = name
	body := p.recordBody(t)
	fmt.Fprintf(&p.types.definitions, "%s %s;\n", name, body)
	if !t.Partial || t.Size > 0 {
		fmt.Fprintf(&p.types.definitions, "_Static_assert(sizeof(%s) == %d, \"as in the source\");\n", name, t.Size)
	}
	p.types.definitions.WriteString("\n")
	return name
}

func (p *printer) recordBody(t *ir.Record) string {
	var lines []string
	end, align := int64(0), int64(1)
	padTo := func(offset, naturalAlign int64) {
		if ir.RoundUp(end, naturalAlign) != offset {
			lines = append(lines, fmt.Sprintf("char heddle_gap_%d[%d];", end, offset-end))
		}
	}
	for _, member := range t.Members {
		size, memberAlign, known := ir.Layout(member.Type)
		declared := member.Type
		// In the library's functions, no record has an address from the host.
		if p.whole == nil && !p.amongMacros {
			declared = withoutPointees(declared)
		}
		if p.dialect != 0 && !p.amongMacros && !suitsDevices(declared) {
			continue
		}
		if p.whole == nil && (!known || t.Union || member.Offset < end) {
			continue
		}
		if !t.Union {
			padTo(member.Offset, memberAlign)
		}
		lines = append(lines, p.declarator(declared, p.memberName(member))+";")
		end, align = max(end, member.Offset+size), max(align, memberAlign)
	}
	if t.Union && p.whole != nil && ir.RoundUp(end, align) != t.Size {
		end = 0
	}
	// Of some, only the start is known.
	if t.Size >= end {
		padTo(t.Size, align)
	}
	aligned := ""
	if t.Align > align {
		aligned = fmt.Sprintf(" __attribute__((aligned(%d)))", t.Align)
	}
	return "{\n" + indentation + strings.Join(lines, "\n"+indentation) + "\n}" + aligned
}

func (p *printer) memberName(m *ir.Member) string {
	if p.hosted {
		return m.Name
	}
	if p.isDeviceWord(m.Name) {
		return "heddle_" + m.Name
	}
	return unreserved(cmp.Or(m.Name, fmt.Sprintf("heddle_part_%d", m.Offset)))
}

// withoutPointees makes pointers to anything but scalars untyped, so that a definition needs no others.
func withoutPointees(t ir.Type) ir.Type {
	switch t := t.(type) {
	case ir.Pointer:
		if ir.ScalarOf(t.Elem) == 0 && !t.Global {
			return ir.Pointer{Elem: ir.Void}
		}
	case ir.Array:
		t.Elem = withoutPointees(t.Elem)
		return t
	}
	return t
}
