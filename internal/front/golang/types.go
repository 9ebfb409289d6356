package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"heddle/internal/ir"
)

// KernelPackage is the path of the one that defines a stencil's window.
const KernelPackage = "heddle/skel/kernel"

// truth is how a bool is stored. Devices do not promise the size of their own.
const truth = ir.Uint8

// The members of the records that stand for Go's own types.
const (
	realPart, imaginaryPart = 0, 1
	first, length, capacity = 0, 1, 2
	centre, stride, radius  = 0, 1, 2
)

// concrete returns t with the function's type arguments for its type parameters.
func (f *function) concrete(t types.Type) types.Type {
	if len(f.typeArgs) == 0 {
		return types.Unalias(t)
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if argument := f.typeArgs[t]; argument != nil {
			return argument
		}
	case *types.Array:
		return types.NewArray(f.concrete(t.Elem()), t.Len())
	case *types.Slice:
		return types.NewSlice(f.concrete(t.Elem()))
	case *types.Pointer:
		return types.NewPointer(f.concrete(t.Elem()))
	case *types.Struct:
		var fields []*types.Var
		for field := range t.Fields() {
			fields = append(fields, types.NewField(field.Pos(), field.Pkg(), field.Name(), f.concrete(field.Type()), field.Embedded()))
		}
		return types.NewStruct(fields, nil)
	case *types.Named:
		if t.TypeArgs().Len() > 0 {
			instance, _ := types.Instantiate(nil, t.Origin(), f.concreteAll(slices.Collect(t.TypeArgs().Types())), false) // It fails only if it validates.
			return instance
		}
	}
	return types.Unalias(t)
}

func (f *function) concreteAll(list []types.Type) (all []types.Type) {
	for _, t := range list {
		all = append(all, f.concrete(t))
	}
	return all
}

func (f *function) goType(e ast.Expr) types.Type {
	return f.concrete(types.Default(f.in.TypesInfo.TypeOf(e)))
}

func (f *function) typeAt(e ast.Expr) ir.Type { return f.typeOf(f.goType(e), e.Pos()) }

func infoOf(t types.Type) types.BasicInfo {
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return basic.Info()
	}
	return 0
}

func isWindow(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && named.Obj().Name() == "Window" && named.Obj().Pkg().Path() == KernelPackage
}

func (f *function) typeOf(t types.Type, at token.Pos) ir.Type { return f.nested(t, at, 0) }

func (f *function) nested(t types.Type, at token.Pos, depth int) ir.Type {
	const deepest = 32
	t = f.concrete(t)
	held := func(t types.Type) ir.Type {
		lowered := f.nested(t, at, depth+1)
		if ir.IsPointer(lowered) {
			f.bail(at, "keeps a pointer inside another value")
		}
		return lowered
	}
	inDevice := func(t types.Type) ir.Type { return ir.Pointer{Elem: held(t), Const: true, Global: true} }
	name := "anonymous"
	if _, isOpen := t.(*types.TypeParam); isOpen {
		f.bail(at, "depends on the type parameter %s, and kernels are made only where the types are known", f.nameOf(t))
	} else if depth > deepest {
		f.bail(at, "uses the type %s, which holds itself", f.nameOf(t))
	} else if named, ok := t.(*types.Named); ok && isWindow(t) {
		return f.record("window", []string{"centre", "stride", "radius"}, inDevice(named.TypeArgs().At(0)), ir.Int64, ir.Int64)
	} else if ok {
		name = named.Obj().Name()
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if scalar := scalarOf(u); scalar.IsComplex() {
			return f.record(u.Name(), []string{"re", "im"}, scalar.Part(), scalar.Part())
		} else if scalar != 0 {
			return scalar
		}
	case *types.Pointer:
		return ir.Pointer{Elem: held(u.Elem())}
	case *types.Slice:
		return f.record("slice", []string{"first", "len", "cap"}, inDevice(u.Elem()), ir.Int64, ir.Int64)
	case *types.Array:
		if u.Len() > 0 {
			return f.record("array", []string{"at"}, ir.Array{Elem: held(u.Elem()), Extent: ir.Int(u.Len())})
		}
	case *types.Struct:
		var names []string
		var members []ir.Type
		for field := range u.Fields() {
			names = append(names, ir.Distinct(spelled(field.Name()), func(name string) bool { return slices.Contains(names, name) }))
			members = append(members, held(field.Type()))
		}
		if len(members) > 0 {
			return f.record(spelled(name), names, members...)
		}
	}
	f.bail(at, "uses a value of type %s", f.nameOf(t))
	return nil
}

func (f *function) nameOf(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == f.home.Types {
			return ""
		}
		return p.Name()
	})
}

func scalarOf(t *types.Basic) ir.Scalar {
	return map[types.BasicKind]ir.Scalar{
		types.Bool: truth, types.Int: ir.Int64, types.Int8: ir.Int8, types.Int16: ir.Int16, types.Int32: ir.Int32, types.Int64: ir.Int64,
		types.Uint: ir.Uint64, types.Uint8: ir.Uint8, types.Uint16: ir.Uint16, types.Uint32: ir.Uint32, types.Uint64: ir.Uint64, types.Uintptr: ir.Uint64,
		types.Float32: ir.Float32, types.Float64: ir.Float64, types.Complex64: ir.Complex64, types.Complex128: ir.Complex128,
	}[t.Kind()]
}

// record returns the one with these members, so that types which Go converts between are the same.
func (l *Lowerer) record(name string, names []string, members ...ir.Type) *ir.Record {
	record := &ir.Record{Name: name, Align: 1}
	var key strings.Builder
	for i, member := range members {
		size, align, _ := ir.Layout(member)
		record.Members = append(record.Members, &ir.Member{Name: names[i], Type: member, Offset: ir.RoundUp(record.Size, align)})
		record.Size, record.Align = record.Members[i].Offset+size, max(record.Align, align)
		fmt.Fprintf(&key, "%s %d %T ", names[i], size, member)
		if elem := ir.ElemOf(member); elem != nil {
			member = elem
		}
		if inner, ok := member.(*ir.Record); ok {
			fmt.Fprintf(&key, "%p;", inner)
		} else {
			fmt.Fprintf(&key, "%v;", member)
		}
	}
	record.Size = ir.RoundUp(record.Size, record.Align)
	if l.records[key.String()] == nil {
		l.records[key.String()] = record
	}
	return l.records[key.String()]
}

// resultOf returns a record for several results.
func (f *function) resultOf(signature *types.Signature, at token.Pos) ir.Type {
	var names []string
	var members []ir.Type
	for v := range signature.Results().Variables() {
		names, members = append(names, fmt.Sprint("result_", len(names))), append(members, f.typeOf(v.Type(), at))
	}
	switch {
	case slices.ContainsFunc(members, ir.IsPointer):
		f.bail(at, "returns a pointer")
	case len(members) == 0:
		return ir.Void
	case len(members) == 1:
		return members[0]
	}
	return f.record("results", names, members...)
}

// boundary returns a type whose values the host gives to a device, or takes from it.
func (f *function) boundary(t types.Type, at token.Pos) Type {
	t = f.concrete(t)
	lowered := Type{Elem: f.typeOf(t, at)}
	if _, isSlice := t.Underlying().(*types.Slice); isSlice || isWindow(t) {
		lowered = Type{Elem: ir.ElemOf(membersOf(lowered.Elem)[first].Type), View: lowered.Elem}
	}
	if holdsAddress(lowered.Elem) {
		f.bail(at, "needs values of type %s from the host, and they hold addresses", f.nameOf(t))
	}
	return lowered
}

func holdsAddress(t ir.Type) bool {
	if array, ok := t.(ir.Array); ok {
		return holdsAddress(array.Elem)
	}
	return ir.IsPointer(t) || slices.ContainsFunc(membersOf(t), func(m *ir.Member) bool { return holdsAddress(m.Type) })
}

func membersOf(t ir.Type) []*ir.Member {
	if record, ok := t.(*ir.Record); ok {
		return record.Members
	}
	return nil
}

func member(of ir.Expr, number int) ir.Expr {
	return &ir.Field{Base: of, Member: membersOf(of.Type())[number]}
}
