package compile

import (
	"heddle/internal/ad"
	"heddle/internal/analysis"
	"heddle/internal/front/c"
	"heddle/internal/ir"
	"heddle/internal/link"
	"heddle/internal/normalize"
	"heddle/internal/remark"
)

// Source is one preprocessed file.
type Source struct {
	Name string
	Text []byte
}

// derivativePasses run in order over the linked program, before it is differentiated.
func derivativePasses() []pass {
	return []pass{
		{"settle-order", normalize.SettleOrder},
		{"structure-gotos", normalize.StructureGotos},
		{"count-loops", normalize.CountLoops},
		{"substitute-inductions", normalize.SubstituteInductions},
	}
}

// Derivatives differentiates a program. An error is a *[remark.Refusal], or else a failure of Heddle's own.
func Derivatives(sources []Source, options Options, request ad.Request) (result *ad.Result, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *remark.Refusal:
			err = fault
		default:
			err = remark.Fault(ir.Span{File: sources[0].Name, Line: 1}, fault)
		}
	}()
	var units []*ir.Unit
	for _, source := range sources {
		unit, err := c.Parse(source.Name, source.Text, c.Config{Macros: options.Macros, WrapsSigned: options.WrapsSigned, Readers: analysis.Readers, Redeclares: true})
		if err != nil {
			return nil, err
		}
		units = append(units, unit)
	}
	program := link.Join(units)
	for _, pass := range derivativePasses() {
		if pass.run(&program.Unit); options.Strict {
			verify(&program.Unit, pass.name)
		}
	}
	request.Char = c.Char(options.Macros)
	return ad.Differentiate(program, request), nil
}
