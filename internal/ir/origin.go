package ir

import "slices"

// Origin says which part of one of Fortran's variables or components a symbol or a member is.
type Origin struct {
	*Variable
	Part Part
	// Dim counts from 0, the fastest.
	Dim int
	// Derivative is set on what holds those of that part, and has its shape.
	Derivative bool
}

// Part is a variable itself, or something that Fortran knows about it.
type Part uint8

// The parts.
const (
	Whole Part = iota
	// Data is the address of the first element.
	Data
	Lower
	Upper
	Extent
	// Pitch is how many elements of a dimension are passed on the way along the next.
	Pitch
	// Stride counts elements between neighbours.
	Stride
	// Exists is 1 if the variable is present, allocated or associated, and otherwise 0.
	Exists
)

// Binding says how a variable comes by its storage.
type Binding uint8

// The bindings.
const (
	// Fixed variables have the shape that their declarations give.
	Fixed Binding = iota
	AssumedShape
	Allocatable
	Associated
)

// Variable is one of Fortran's, or a component.
type Variable struct {
	Name    string
	Binding Binding
	// Lowers has an entry for each dimension. Those that are not nil are constants which the IR takes for granted, and so are Extents.
	// They are only guesses if the variable is Allocatable or Associated.
	Lowers, Extents []Expr
	// Strided is set if its elements need not be side by side, which the IR also takes for granted.
	Strided               bool
	Logical, ByValue      bool
	Polymorphic, Optional bool
	// Unclamped is set if its extents may be negative, as an ALLOCATE gives them.
	Unclamped bool
	// Unshared is set on a local variable that no other name, and no other procedure, can reach.
	Unshared bool
	// Data is the symbol of that part, if it has one.
	Data *Symbol
	// Length, if not nil, is the true extent of the last dimension of what Data points to.
	Length Expr
	// Elements are the values of a named constant.
	Elements []Expr
	// Module is the one that declares it, if any, and Private is set if no other unit can name it.
	Module  string
	Private bool
	Common  *Common
}

// Common is a COMMON block.
type Common struct {
	Name    string
	Members []*Symbol
}

// Rank is the number of dimensions.
func (v *Variable) Rank() int { return len(v.Lowers) }

// LengthOf returns how many elements a pointer leads to, if it is the data of a descriptor that says, and otherwise nil.
func LengthOf(pointer Expr) Expr {
	if sym := SymbolOf(pointer); sym != nil && sym.Origin != nil && sym.Origin.Data == sym {
		return sym.Origin.Length
	}
	field, ok := pointer.(*Field)
	if !ok || field.Member.Origin == nil || field.Member.Origin.Part != Data || field.Member.Origin.Rank() != 1 {
		return nil
	}
	return Bin(Add, Bin(Sub, field.Beside(Upper, 0), field.Beside(Lower, 0)), Int(1))
}

// Beside returns another part of the component that a field is part of.
func (e *Field) Beside(part Part, dim int) Expr {
	record, _ := e.Base.Type().(*Record)
	wanted := Origin{Variable: e.Member.Origin.Variable, Part: part, Dim: dim}
	at := slices.IndexFunc(record.Members, func(m *Member) bool { return m.Origin != nil && *m.Origin == wanted })
	return &Field{Base: e.Base, Member: record.Members[at]}
}
