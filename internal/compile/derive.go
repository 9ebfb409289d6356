package compile

import (
	"strings"

	"heddle/internal/ad"
	"heddle/internal/analysis"
	"heddle/internal/front/c"
	"heddle/internal/front/fortran"
	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/link"
	"heddle/internal/normalize"
	heddlert "heddle/runtime"
)

// Source is one preprocessed file.
type Source struct {
	Name string
	Text []byte
	// Fortran is set in place of Text for that language.
	Fortran *FortranSource
}

// derivativePasses run in order over the linked program, before it is differentiated.
func derivativePasses() []pass {
	return []pass{
		{"settle-order", normalize.SettleOrder},
		{"structure-gotos", normalize.StructureGotos},
		{"count-loops", normalize.CountLoops},
		{substituteInductions, normalize.SubstituteInductions},
	}
}

// Derivatives differentiates a program. An error is a *[remark.Refusal], or else a failure of Heddle's own.
func Derivatives(sources []Source, options Options, dialect Dialect, request ad.Request) (result *ad.Result, err error) {
	defer recoverInto(&err, sources[0].Name)
	read := readC
	if sources[0].Fortran != nil {
		read = dialect.read
		request.Fortran.Integer, request.Fortran.Real, request.Fortran.Underscore = int64(dialect.Integer), int64(dialect.Real), dialect.Suffix[:min(len(dialect.Suffix), 1)]
		request.Fortran.Support = func(names []string) []*ir.Function { return translatedSupport(names, options, dialect) }
	}
	units, err := read(sources, options)
	if err != nil {
		return nil, err
	}
	program := link.Join(units)
	runPasses(&program.Unit, derivativePasses(), options)
	request.Char = c.Char(options.Macros)
	return ad.Differentiate(program, request), nil
}

func readC(sources []Source, options Options) (units []*ir.Unit, err error) {
	for _, source := range sources {
		unit, err := c.Parse(source.Name, source.Text, c.Config{Macros: options.Macros, WrapsSigned: options.WrapsSigned, Readers: analysis.Readers, Redeclares: true})
		if err != nil {
			return nil, err
		}
		units = append(units, unit)
	}
	return units, nil
}

// read makes one unit of all the files, since they share modules.
func (d Dialect) read(sources []Source, _ Options) ([]*ir.Unit, error) {
	var names []string
	var files []*syntax.File
	for _, source := range sources {
		file, err := syntax.Parse(source.Fortran)
		if err != nil {
			return nil, err
		}
		names, files = append(names, source.Name), append(files, file)
	}
	d.Redeclares, d.ForSize = true, false
	program, err := fortran.Read(strings.Join(names, ", "), files, d.Meaning)
	if err != nil {
		return nil, err
	}
	return []*ir.Unit{program.Unit}, nil
}

// translatedSupport returns, as IR, the fixed C that defines some names, so that Fortran needs no copy of its own.
func translatedSupport(names []string, options Options, dialect Dialect) []*ir.Function {
	_, text, _ := heddlert.DerivativeSupport(names)
	if text == "" {
		return nil
	}
	preprocessed, err := dialect.Preprocess(heddlert.StandaloneSupport() + text)
	if err != nil {
		panic(err)
	}
	units, err := readC([]Source{{Name: "support", Text: preprocessed}}, options)
	if err != nil {
		panic(err.Error())
	}
	normalize.SettleOrder(units[0])
	return units[0].Functions
}
