// Package ad writes the derivatives of functions, in their own language. This file holds the order of its steps.
package ad

import (
	"maps"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/prepare"
	"heddle/internal/ad/shadow"
	"heddle/internal/ir"
	"heddle/internal/link"
	"heddle/internal/print/fortran"
	"heddle/internal/remark"
)

// Request says what to differentiate, and how.
type Request struct {
	Heads           []HeadText
	Adjoint, Vector bool
	// Rules names the functions whose declared derivatives are used although their source is there.
	Rules []string
	// Budget is the bytes for the tape of time loops, or 0 for the default.
	Budget int64
	// Validity makes a tangent report how far its input may move before a branch changes.
	Validity bool
	// Test asks for a program that checks the derivatives, in their place.
	Test bool
	// Views asks for what a page shows of each derivative.
	Views bool
	// Char is the type that the host calls char.
	Char ir.Scalar
	// Fortran, if not nil, is the file to fill in, in place of one in C.
	Fortran *fortran.Program
	// IncludeAs returns the name by which the output can include a source.
	IncludeAs func(source string) string
}

// Result is a file of derivatives.
type Result struct {
	Text  string
	Notes []remark.Remark
	// Replaces lists the sources that the file includes, and whose objects it therefore replaces.
	Replaces    []string
	Derivatives []remark.Derivative
}

// Differentiate returns the derivatives. It bails if there are none.
func Differentiate(linked *link.Program, request Request) *Result {
	if result := attempt(linked, request, false); result != nil {
		return result
	}
	return attempt(linked, request, true)
}

// attempt returns nil if function pointers must be taken to be open, and are not.
func attempt(linked *link.Program, request Request, open bool) *Result {
	modes := []bool{request.Adjoint}
	if request.Test {
		modes = []bool{false, true}
	}
	var heads []prepare.Head
	for _, text := range request.Heads {
		heads = append(heads, resolveHead(linked, text, slices.Contains(modes, true)))
	}
	rules := map[bool]map[*ir.Symbol]*code.Rule{}
	var derivatives []*ir.Symbol
	for _, adjoint := range modes {
		rules[adjoint] = findRules(linked, request, shadow.NewConvention(adjoint, request.Vector, nil))
		for rule := range maps.Values(rules[adjoint]) {
			derivatives = append(derivatives, rule.Derivative)
		}
	}
	f := &file{Request: request, Sources: prepare.NewSources(linked, heads, derivatives, open)}
	for _, adjoint := range modes {
		lasting := map[*ir.Symbol]*ir.Symbol{}
		for _, head := range heads {
			f.Sources.Rules = rules[adjoint]
			p := &procedure{file: f, head: head, Convention: shadow.NewConvention(adjoint, request.Vector, lasting)}
			if !p.derive() {
				return nil
			}
			f.procedures = append(f.procedures, p)
		}
		f.Renew()
		for _, twin := range lasting {
			twin.Declaration.Defined = true
		}
	}
	return f.write()
}
