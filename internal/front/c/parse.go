// Package c turns a preprocessed C translation unit into IR.
//
// The text is first cut into tokens, which carry the user's positions. What
// the grammar need not see (attributes, assembly, unused declarations of
// headers) is hidden, and modernc.org/cc/v4 parses the rest. Names, types and
// constants are worked out here and not by that package's checker, which drops
// qualifiers, guesses at builtins and gives up on a whole unit for one error.
// Here, whatever is not known exactly makes its own statement an [ir.Opaque].
//
// A declaration is an [ir.Declare] or an Inline block, which is empty if it has
// nothing to run. A statement with nothing to run is an empty block that is not
// Inline. The span of a loop starts with # if a pragma has to stay in front of it.
package c

import (
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Config describes how the host compiler reads the unit.
type Config struct {
	// Macros are the host's predefined macros, as -dM -E lists them.
	Macros map[string]string
	// WrapsSigned is set when signed overflow wraps, as under -fwrapv.
	WrapsSigned bool
	// WholeProgram is set when the unit is the program's only source and is linked with nothing but the C library.
	// What it defines is then [ir.Static], unless something outside the unit's C code may name it. That
	// holds of main too, which counts as called from outside because the unit shows no call of it.
	WholeProgram bool
	// Readers, if not nil, returns a test for the functions of a unit that write nothing their callers
	// could notice. The order of their calls within an expression then does not make it opaque.
	Readers func(*ir.Unit) func(*ir.Function) bool
	// Redeclares is set when whole functions will be printed again. Symbols then get an [ir.Declaration].
	Redeclares bool
	// Elides is set to have OpenMP's constructs lowered as a team of one thread would run them, and not as opaque.
	// Those that start at the offsets in Kept stay opaque, for the reason given.
	Elides bool
	Kept   map[int]string
}

// Parse reads the host compiler's -E output, with its line markers and pragmas.
// The offsets in spans count bytes of that text. Any error is a *[remark.Refusal].
func Parse(name string, preprocessed []byte, cfg Config) (*ir.Unit, error) {
	unit, refusal := parse(name, preprocessed, cfg)
	if refusal != nil {
		return nil, refusal
	}
	return unit, nil
}

func parse(name string, preprocessed []byte, cfg Config) (*ir.Unit, *remark.Refusal) {
	host := host{cfg.Macros}
	if reason := host.unsupported(); reason != "" {
		return nil, remark.Refuse(ir.Span{File: name, Line: 1}, "%s", reason)
	}
	src, refusal := scan(name, preprocessed, host)
	if refusal != nil {
		return nil, refusal
	}
	src.hideExtensions(host)
	src.pruneHeaders(cfg.Redeclares)
	src.indexAttributes()
	if refusal := src.checkChains(); refusal != nil {
		return nil, refusal
	}
	tree, refusal := parseSyntax(src, host)
	if refusal != nil {
		return nil, refusal
	}
	unit := lowerUnit(tree, host, cfg, nil)
	unit.Name, unit.WrapsSigned, unit.Directives = name, cfg.WrapsSigned, src.directives
	return unit, nil
}
