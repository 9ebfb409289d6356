package compile

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"

	"heddle/internal/front/golang"
	"heddle/internal/ir"
	"heddle/internal/print"
	"heddle/internal/remark"
)

// GoCallee is a Go function that is known at compile time.
type GoCallee = golang.Callee

// GoPackage compiles for devices the functions that one package gives to skeletons.
type GoPackage struct {
	lowerer *golang.Lowerer
	facts   *golang.Facts
	entries []*golang.Function
}

// GoFunction is one that devices can run.
type GoFunction = golang.Function

// GoVariable is one of a package that a [GoFunction] reads.
type GoVariable = golang.Variable

// GoType is a type of a [GoFunction].
type GoType = golang.Type

// NewGoPackage needs the syntax and types of p and of all that it imports.
func NewGoPackage(p *packages.Package) *GoPackage {
	lowerer := golang.NewLowerer(p)
	return &GoPackage{lowerer: lowerer, facts: lowerer.FactsOf(p)}
}

// Callee returns the function that e stands for, if that is known.
func (p *GoPackage) Callee(e ast.Expr) (GoCallee, bool) { return p.facts.Callee(e) }

// Value returns what e stands for: if it names a variable that keeps its first value, that value.
func (p *GoPackage) Value(e ast.Expr) ast.Expr { return p.facts.Value(e) }

// Changes reports whether a variable may get another value than its first.
func (p *GoPackage) Changes(v *types.Var) bool { return p.facts.Changes(v) }

// Add compiles a function. The error is a *[remark.Refusal], whose span starts at a [token.Pos], unless Heddle is at fault.
func (p *GoPackage) Add(callee GoCallee, at token.Position) (function *GoFunction, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = remark.Fault(ir.Span{File: at.Filename, Line: at.Line}, thrown)
		}
	}()
	entry, refusal := p.lowerer.Entry(callee)
	if refusal != nil {
		return nil, refusal
	}
	for _, fn := range golang.Closure([]*golang.Function{entry}) {
		if err := ir.Verify(fn); err != nil {
			return nil, err
		}
	}
	p.entries = append(p.entries, entry)
	return entry, nil
}

// Starts returns where those functions are, and all that they call.
func (p *GoPackage) Starts() (starts []token.Pos) {
	for _, fn := range golang.Closure(p.entries) {
		starts = append(starts, token.Pos(fn.Span.Start))
	}
	return starts
}

// Source returns the text of all that was added, and what it calls their types.
func (p *GoPackage) Source() (text string, typeNames map[ir.Type]string) {
	var all []ir.Type
	for _, entry := range p.entries {
		boundary := slices.Clone(entry.Types)
		for _, variable := range entry.Variables {
			boundary = append(boundary, variable.Type)
		}
		for _, t := range boundary {
			if all = append(all, t.Elem); t.View != nil {
				all = append(all, t.View)
			}
		}
	}
	return print.DeviceFunctions(golang.Closure(p.entries), all)
}
