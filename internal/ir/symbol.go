package ir

import "strconv"

// Storage says how long a symbol lives and who can name it.
type Storage uint8

// The kinds of storage.
const (
	// Local lives for one activation of its function.
	Local Storage = iota
	// Parameter is a Local that the caller initializes.
	Parameter
	// Static lives for the whole run, and only this unit can name it.
	Static
	// External lives for the whole run, and other units can name it.
	External
)

// Symbol is a variable or a function. Symbols are compared by identity; names may repeat.
type Symbol struct {
	Name    string
	Type    Type
	Storage Storage
	// Span is the first declaration.
	Span Span
	// Scope is the stretch of text in which the source can name the symbol,
	// unless an inner declaration hides it. Symbols that Heddle invents have none.
	Scope Span
	// ReadOnly symbols never change after they are initialized.
	ReadOnly bool
	// Escaped is set when the address is taken where the IR does not show it,
	// such as in a static initializer or an [Opaque] statement.
	Escaped bool
	// Initial is the value that a Static or External scalar starts with, if known.
	Initial *Const
	// InitialNames are the variables and functions that the initializer of a Static or External variable names.
	InitialNames []*Symbol
	// Declaration is set on functions and lasting variables, if the front end was asked for it.
	Declaration *Declaration
	// Origin is set on what stands for a variable of Fortran's, or for a part of one.
	Origin *Origin
}

// NewLocal returns a fresh local variable.
func NewLocal(name string, t Type) *Symbol { return &Symbol{Name: name, Type: t} }

// IsAutomatic reports whether s belongs to one activation of a function.
func (s *Symbol) IsAutomatic() bool { return s.Storage == Local || s.Storage == Parameter }

// InstructionSet names an extension of a processor, as the runtime's header does.
type InstructionSet string

// The instruction sets that kernels have versions for.
const (
	AVX2   InstructionSet = "AVX2"
	AVX512 InstructionSet = "AVX512"
)

// Function is a procedure with its body.
type Function struct {
	Node
	Symbol *Symbol
	Params []*Symbol
	Result Type
	Body   *Block
	// Comment is printed above generated functions.
	Comment string
	// Kernel is set on generated functions that do a region's arithmetic. They return only at their end.
	Kernel bool
	// OnDevice is set on a kernel that every thread of a device runs.
	OnDevice bool
	// Block, if not 0, is the number of threads that it needs in each block.
	Block int
	// Instructions, if not empty, are more than the processor that the unit is compiled for has.
	Instructions InstructionSet
	// Inlined is set on generated functions that must vanish into their callers, and Apart on those that must not.
	Inlined, Apart bool
	// Replaceable is set when the linker may choose another body, as for a weak symbol.
	Replaceable bool
	// InlineOnly is set when the unit may hold no code for the function, as for one that is inline but not static.
	InlineOnly bool
	// HasHiddenCalls is set when the source makes calls of the function of which inlining has left no trace.
	HasHiddenCalls bool
	// InTeam is set if it is part of the OpenMP constructs that call it, and means nothing apart from them.
	InTeam bool
	// Frozen, if not empty, says why no loop of the function may be transformed.
	Frozen string
}

// Unit is one translation unit.
type Unit struct {
	Name string
	// Symbols holds every variable and function that the functions mention or
	// declare, in order of declaration.
	Symbols   []*Symbol
	Functions []*Function
	// WrapsSigned is set when signed overflow wraps instead of being undefined.
	WrapsSigned bool
	Directives  []Directive
	Requests    []*Request
}

// Visible reports whether the source can name sym at the given offset.
func (u *Unit) Visible(sym *Symbol, offset int) bool {
	inScope := func(s *Symbol) bool { return s.Scope.Start <= offset && offset < s.Scope.End }
	if !inScope(sym) {
		return false
	}
	for _, other := range u.Symbols {
		if other.Name == sym.Name && other.Scope.Start > sym.Scope.Start && inScope(other) {
			return false
		}
	}
	return true
}

// Distinct returns the first of name, name_2, name_3 and so on that is not taken.
func Distinct(name string, taken func(string) bool) string {
	candidate := name
	for i := 2; taken(candidate); i++ {
		candidate = name + "_" + strconv.Itoa(i)
	}
	return candidate
}
