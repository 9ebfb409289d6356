// Package kernel is what the files that heddle skel writes have in common with package skel.
// Programs use nothing of it but [Window], which package skel names too.
package kernel

import (
	"path/filepath"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// Kind is the way in which a skeleton calls its function.
type Kind uint8

// The kinds. A filter's test is a Map, and a scan also uses the loops of a Reduce.
const (
	Generate Kind = iota + 1
	GenerateMatrix
	Map
	Zip
	Gather
	Stencil
	Stencil2D
	Reduce
	Scan
	SortFunc
)

// Inputs returns the number of vectors of which the function takes one element at a time.
func (k Kind) Inputs() int {
	switch k {
	case Generate, GenerateMatrix, Stencil, Stencil2D:
		return 0
	case Zip:
		return 2
	}
	return 1
}

// ByRows reports whether the kind's loop takes a part of one row at a time, and so is fused with no other.
func (k Kind) ByRows() bool { return k == GenerateMatrix || k == Stencil || k == Stencil2D }

// Code is the address of a function's first instruction.
type Code uintptr

// Value is a function value, of any type.
type Value struct {
	closure *Code
	of      reflect.Type
}

// ValueOf returns the value of f, which must be a function.
func ValueOf[F any](f F) Value { return Value{*(**Code)(unsafe.Pointer(&f)), reflect.TypeFor[F]()} }

// IsNil reports whether there is no function.
func (v Value) IsNil() bool { return v.closure == nil }

// Code returns what all the closures of one function have in common.
func (v Value) Code() Code { return *v.closure }

var inDataSegment int

// Captures reports whether the function has variables of its own. One that has none is a constant,
// which the linker puts between the program's code and its variables.
func (v Value) Captures() bool {
	at := uintptr(unsafe.Pointer(v.closure))
	return at < uintptr(CodeOf(Kind.Inputs)) || at > uintptr(unsafe.Pointer(&inDataSegment))
}

// CodeOf returns the code of f, which must be a function.
func CodeOf[F any](f F) Code { return ValueOf(f).Code() }

// Package is all that heddle skel has found in one.
type Package struct {
	// Source defines the Functions for devices.
	Source    string
	Functions []Function
	Loops     []Loop
	Copies    []Copy
	Sites     []Site
	Origins   []Origin

	dir    string
	edited func() string
}

// Function is one that a device can run.
type Function struct {
	// Code is 0 for one that the generated file cannot name, such as a literal, which is known by its Lines.
	Code  Code
	Lines Lines
	// Name is what the package's Source calls it.
	Name string
	// Types are those of its parameters, and then of its result.
	Types []Type
	// Variables are those of packages that it reads. Their addresses follow its parameters.
	Variables []Variable
	// MayPanic is set if it last takes a pointer to an int, which it sets where Go would panic.
	MayPanic bool
	// Inexact is set if it calls a part of the device's math library that may round otherwise than Go's.
	Inexact bool
	// Work estimates its operations.
	Work int

	in *Package
}

// Package returns the one whose Source defines f.
func (f *Function) Package() *Package { return f.in }

// Lines are where a function is written, in a file beside the generated one.
type Lines struct {
	File        string
	First, Last int
	// Symbol, if not empty, is the linker's name for it after the package's, which tells it from others on those lines.
	Symbol string
}

// Type is one of a package's Source, and its size in Go. View, if not empty, is the slice or window through which such elements come.
type Type struct {
	Name string
	Size int
	View string
}

// Variable is one of a package.
type Variable struct {
	Type Type
	Reader
}

// Reader gives the bytes of a variable, or for a slice those of its elements. Size is that of one, as the program was built.
type Reader struct {
	Size int
	Read func() []byte
}

// BytesOf returns a variable's Reader.
func BytesOf[T any](variable *T) Reader {
	return Reader{int(unsafe.Sizeof(*variable)), func() []byte { return bytes(unsafe.Slice(variable, 1)) }}
}

// ElementsOf returns the Reader of a variable that is a slice.
func ElementsOf[S ~[]T, T any](variable *S) Reader {
	return Reader{int(unsafe.Sizeof((*variable)[0])), func() []byte { return bytes(*variable) }}
}

func bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// Loop runs a chain of skeletons on the CPU.
type Loop struct {
	Chain *Chain
	Run   func(*Block)
}

// Chain is a skeleton with those that are fused into it. An input that is nil is an operand of the loop.
type Chain struct {
	Kind   Kind
	Code   Code
	Inputs []*Chain
}

// Of returns the chain that ends in a call of f.
func Of[F any](kind Kind, f F, inputs ...*Chain) *Chain { return &Chain{kind, CodeOf(f), inputs} }

// Site is a line that calls skeletons, with how often the vectors that they return are used.
type Site struct {
	File string
	Line int
	Use  Use
	// Code, if not 0, limits it to the skeletons that are given that function.
	Code Code
}

// Use is how often a vector is used.
type Use uint8

// The uses.
const (
	Unknown Use = iota
	Once
	Again
)

// Register makes p known to package skel. Its caller must be in p's directory.
func Register(p *Package) {
	_, file, _, _ := runtime.Caller(1)
	p.dir, p.edited = filepath.Dir(file), sync.OnceValue(p.findEdited)
	registry.add(p)
}
