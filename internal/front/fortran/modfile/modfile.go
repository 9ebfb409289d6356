// Package modfile reads the .mod files that gfortran writes, as the declarations that would give the same module.
//
// The format is that of gfortran's module.cc: nested lists of words and quoted strings, compressed with gzip.
package modfile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/front/fortran/syntax"
)

const (
	largestModule  = 256 << 20
	deepestNesting = 2000
)

var header = regexp.MustCompile(`^GFORTRAN module version '(15|16)'.*\n`)

// Module is what a USE can give.
type Module struct {
	// Names holds the public ones. Those of derived types start with a capital.
	Names map[string]*Symbol
	// Assigns is set if it defines an assignment.
	Assigns bool
}

// Symbol is an entity or a component. Module and Name say where it was declared.
type Symbol struct {
	Module, Name string
	Type         syntax.Type
	// Derived is the definition of Type, if that is one.
	Derived    *Symbol
	Attributes syntax.Attributes
	Dims       []syntax.Arg
	// Value is set on a constant, if it is a number or an array of them, and on a component that has a default.
	Value      syntax.Expr
	Components []*Symbol
	// Overlaid is set if it is in COMMON or in an EQUIVALENCE, and Extends if its first component is its parent.
	Overlaid, Extends, HasProcedures bool
}

// item is a word or a list.
type item struct {
	word string
	list []*item
}

// at returns an empty item for one that is missing.
func (i *item) at(n int) *item {
	if n >= len(i.list) {
		return &item{}
	}
	return i.list[n]
}

func (i *item) has(word string) bool {
	return slices.ContainsFunc(i.list, func(inner *item) bool { return inner.word == word })
}

func (i *item) number() int {
	n, _ := strconv.Atoi(i.word)
	return n
}

func parse(text []byte) (*item, error) {
	open := []*item{{}}
	for len(text) > 0 && len(open) > 0 && len(open) < deepestNesting {
		top, size := open[len(open)-1], 1
		switch text[0] {
		case ' ', '\n':
		case '(':
			open = append(open, &item{})
			top.list = append(top.list, open[len(open)-1])
		case ')':
			open = open[:len(open)-1]
		case '\'':
			// A quote inside a string is doubled.
			for size = 0; size < len(text) && text[size] == '\''; {
				end := bytes.IndexByte(text[size+1:], '\'')
				if end < 0 {
					return nil, errors.New("a string has no end")
				}
				size += end + 2
			}
			top.list = append(top.list, &item{word: string(text[1 : size-1])})
		default:
			if size = bytes.IndexAny(text, " \n()"); size < 0 {
				size = len(text)
			}
			top.list = append(top.list, &item{word: string(text[:size])})
		}
		text = text[size:]
	}
	if len(open) != 1 || len(open[0].list) < 4 {
		return nil, errors.New("its lists are not balanced")
	}
	return open[0], nil
}

// Read returns the module in a file's contents.
func Read(contents []byte) (*Module, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(contents))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(unzipped, largestModule))
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Parse is [Read] for the text inside.
func Parse(text []byte) (*Module, error) {
	first := header.Find(text)
	if first == nil {
		return nil, errors.New("its format is not that of gfortran 8 to 15")
	}
	file, err := parse(text[len(first):])
	if err != nil {
		return nil, err
	}
	const assignment, wordsPerSymbol, wordsPerName = 25, 6, 3
	r := &reader{symbols: map[string]*Symbol{}}
	sections := len(file.list)
	table := slices.Collect(slices.Chunk(file.at(sections-2).list, wordsPerSymbol))
	for _, row := range table {
		entry := &item{list: row}
		r.symbols[entry.at(0).word] = &Symbol{Name: entry.at(1).word, Module: entry.at(2).word}
	}
	for _, row := range table {
		entry := &item{list: row}
		r.define(r.symbols[entry.at(0).word], entry.at(wordsPerSymbol-1))
	}
	for _, set := range file.at(4).list {
		for _, member := range set.list {
			r.symbol(member.at(3)).Overlaid = true
		}
	}
	m := &Module{Names: map[string]*Symbol{}, Assigns: len(file.at(0).at(assignment).list) > 0}
	for _, generic := range file.at(2).list {
		m.Names[generic.at(0).word] = &Symbol{Attributes: syntax.External}
	}
	for row := range slices.Chunk(file.at(sections-1).list, wordsPerName) {
		m.Names[row[0].word] = r.symbol(row[len(row)-1])
	}
	return m, nil
}

type reader struct{ symbols map[string]*Symbol }

func (r *reader) symbol(id *item) *Symbol {
	if s := r.symbols[id.word]; s != nil {
		return s
	}
	return &Symbol{Attributes: syntax.Exotic}
}

func (r *reader) define(s *Symbol, body *item) {
	attributes, rest := body.at(0), &item{list: body.list[min(2, len(body.list)):]}
	r.describe(s, attributes, rest.at(0))
	switch attributes.at(0).word {
	case "DERIVED":
		const extension = 6
		s.Extends = attributes.at(extension).number() > 0
		// Its final, bound and operator procedures follow the access of its components, and six other fields.
		s.HasProcedures = slices.ContainsFunc(rest.at(7).list, func(procedures *item) bool { return len(procedures.list) > 0 })
		for _, part := range body.at(1).list {
			component := &Symbol{Name: part.at(1).word, Dims: dimensions(part.at(3))}
			r.describe(component, part.at(6), part.at(2))
			if given := part.at(8); len(given.list) > 0 {
				component.Value = cmp.Or[syntax.Expr](constant(given), &syntax.Other{})
			}
			if part.at(7).word == "PRIVATE" || part.at(7).word != "PUBLIC" && rest.at(0).word == "PRIVATE" {
				component.Attributes |= syntax.Private
			}
			s.Components = append(s.Components, component)
		}
	case "PARAMETER":
		s.Attributes, s.Value, s.Dims = s.Attributes|syntax.Parameter, constant(rest.at(4)), dimensions(rest.at(5))
	case "VARIABLE":
		s.Dims, s.Overlaid = dimensions(rest.at(4)), attributes.has("IN_COMMON")
	default:
		s.Attributes |= syntax.External
	}
}

func (r *reader) describe(s *Symbol, attributes, t *item) {
	for word, attribute := range map[string]syntax.Attributes{
		"ALLOCATABLE": syntax.Allocatable, "POINTER": syntax.Pointer, "TARGET": syntax.Target, "CONTIGUOUS": syntax.Contiguous,
		"VOLATILE": syntax.Volatile, "ASYNCHRONOUS": syntax.Volatile, "INTRINSIC": syntax.Intrinsic, "PROC_POINTER": syntax.External | syntax.Pointer,
		"CODIMENSION": syntax.Exotic, "CRAY_POINTER": syntax.Exotic, "CRAY_POINTEE": syntax.Exotic, "PDT_TYPE": syntax.Exotic, "PDT_TEMPLATE": syntax.Exotic,
	} {
		if attributes.has(word) {
			s.Attributes |= attribute
		}
	}
	switch s.Type = typeOf(t); t.at(0).word {
	case "DERIVED":
		s.Derived = r.symbol(t.at(1))
	case "CHARACTER":
		if s.Type.Kind = constant(t.at(6).at(0)); s.Type.Kind == nil || t.at(1).number() != 1 {
			s.Type.Kind = &syntax.Other{}
		}
	}
}

func typeOf(t *item) syntax.Type {
	class := map[string]syntax.Class{
		"INTEGER": syntax.Integer, "REAL": syntax.Real, "COMPLEX": syntax.Complex, "LOGICAL": syntax.Boolean, "CHARACTER": syntax.Character, "DERIVED": syntax.Derived,
	}[t.at(0).word]
	return syntax.Type{Class: class, Kind: &syntax.Number{Digits: t.at(1).word}}
}

func dimensions(spec *item) (dims []syntax.Arg) {
	const mostDimensions = 15
	for d := range min(spec.at(0).number(), mostDimensions) {
		dims = append(dims, syntax.Arg{Value: &syntax.Triplet{Lower: constant(spec.at(3 + 2*d)), Upper: constant(spec.at(4 + 2*d))}})
	}
	return dims
}

// constant returns nil for anything but a number, a truth value or an array of those.
func constant(e *item) syntax.Expr {
	t, value := typeOf(e.at(1)), e.at(3)
	number := func(text string) syntax.Expr {
		// A real is in hexadecimal, with a power of 16.
		if digits, power, isReal := strings.Cut(text, "@"); isReal {
			exponent, _ := strconv.Atoi(power)
			text = fmt.Sprintf("%sp%d", strings.Replace(digits, "0.", "0x0.", 1), 4*exponent)
		}
		return &syntax.Number{Digits: text, Kind: t.Kind}
	}
	switch kind := e.at(0).word; {
	case kind == "ARRAY":
		all := &syntax.Constructor{}
		for _, element := range value.list {
			if all.Items = append(all.Items, syntax.Arg{Value: constant(element.at(0))}); all.Items[len(all.Items)-1].Value == nil {
				return nil
			}
		}
		return all
	case kind != "CONSTANT":
	case t.Class == syntax.Integer, t.Class == syntax.Real:
		return number(value.word)
	case t.Class == syntax.Complex:
		return &syntax.Group{Items: []syntax.Arg{{Value: number(value.word)}, {Value: number(e.at(4).word)}}}
	case t.Class == syntax.Boolean:
		return &syntax.Logical{Value: value.number() != 0}
	}
	return nil
}
