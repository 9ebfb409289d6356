package compile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"heddle/internal/bridge"
	"heddle/internal/front/fortran"
	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/machine"
	"heddle/internal/place"
	printfortran "heddle/internal/print/fortran"
	"heddle/internal/region"
	"heddle/internal/remark"
)

// Form says how lines of Fortran make statements.
type Form = syntax.Form

// Meaning is how gfortran reads those statements.
type Meaning = fortran.Config

// FortranSource is a file with the text of its INCLUDE lines.
type FortranSource = syntax.Source

// Dialect is what gfortran's command line says about Fortran.
type Dialect struct {
	Meaning
	// Suffix is what the linker's name of a subroutine ends with, if that has an underscore in it.
	Suffix string
	// Preprocess runs the host's preprocessor on some C. Only derivatives need it.
	Preprocess func(text string) ([]byte, error)
}

// LoadFortran reads a file that may have been preprocessed. An error is a *[remark.Refusal].
func LoadFortran(name string, text []byte, form Form, include func(name string) (path string, text []byte, err error)) (*FortranSource, error) {
	return syntax.Load(name, text, form, include)
}

// Fortran is like [C], for a source that gfortran has accepted. The result's seams have no text, since it has all of that in Rewritten.
func Fortran(name string, source *FortranSource, dialect Dialect, options Options) (*Result, error) {
	return concluding(name, options, func() (*Result, []error, error) {
		dialect.HasSpaces, dialect.Fuses = options.Target.HasSpaces(), options.Contracts && machine.Versions(options.Macros, options.NamesProcessor)[0].FMA
		file, program, err := readFortran(name, source, dialect)
		if file != nil {
			options.Loops = fortran.Loops(file)
		}
		if refusal, ok := errors.AsType[*remark.Refusal](err); ok {
			return &Result{Remarks: region.Unread(options.Loops, refusal).Remarks}, nil, nil
		}
		r := &rewriter{Program: program, source: source, dialect: dialect, bridges: map[*region.Kernel]*bridge.Bridge{}}
		options.Forbid(program.Editable())
		found, places, err := outline(program.Unit, options, language{finish: program.Finish, adapt: r.adapt})
		if err != nil {
			return nil, nil, err
		}
		if places != nil {
			// Fortran's own statements do not ask for data.
			*places.Dropped = *place.Everything.Expr()
		}
		result := newResult(name, found, places != nil, options)
		if len(found.Kernels) > 0 {
			result.Rewritten = r.rewrite(name, found.Kernels, options)
		}
		return result, found.Faults, nil
	})
}

// Unread is the result for a source whose text could not be put together.
func Unread(why *remark.Refusal) *Result { return &Result{Remarks: region.Unread(nil, why).Remarks} }

func readFortran(name string, source *FortranSource, dialect Dialect) (*syntax.File, *fortran.Program, error) {
	file, err := syntax.Parse(source)
	if err != nil {
		return nil, nil, err
	}
	program, err := fortran.Read(name, []*syntax.File{file}, dialect.Meaning)
	return file, program, err
}

// rewriter puts seams into Fortran.
type rewriter struct {
	*fortran.Program
	source  *FortranSource
	dialect Dialect
	bridges map[*region.Kernel]*bridge.Bridge
}

// adapt makes a bridge the kernel's entry point.
func (r *rewriter) adapt(kernel *region.Kernel) {
	at := kernel.Span.Start
	b := bridge.Build(kernel, bridge.Site{
		Name:    func(v *ir.Variable) (string, string, bool) { return r.NameAt(v, at) },
		Hides:   func(intrinsic string) bool { return r.Hides(intrinsic, at) },
		Integer: int64(r.dialect.Integer), Real: int64(r.dialect.Real), Suffix: r.dialect.Suffix,
	})
	kernel.Entry().Symbol.Storage = ir.Static
	r.bridges[kernel], kernel.Functions, kernel.Seam = b, append(kernel.Functions, b.Function), nil
}

// text lays out statements, which may be indented, to go where the one at an offset does.
func text(source *FortranSource, at int, statements []string) string {
	layout, indent := printfortran.Layout{Fixed: source.Form.Fixed}, source.Indent(at)
	var out strings.Builder
	for _, statement := range statements {
		bare := strings.TrimLeft(statement, " ")
		out.WriteString(layout.Statement(indent+len(statement)-len(bare), bare))
	}
	return out.String()
}

func (r *rewriter) rewrite(name string, kernels []*region.Kernel, options Options) []byte {
	// No module that the file uses may have the name, in case it is ever kept.
	modules := bridge.Modules{Stem: fmt.Sprintf("heddle_%.40s_kernels", cmp.Or(options.Unit, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name)))))}
	type specifications struct {
		first        syntax.Range
		uses, locals []string
		bridges      []*bridge.Bridge
	}
	var headers []syntax.Range
	var seams []syntax.Insertion
	needs := map[syntax.Range]*specifications{}
	for _, kernel := range slices.SortedFunc(slices.Values(kernels), func(a, b *region.Kernel) int { return a.Span.Start - b.Span.Start }) {
		b, span := r.bridges[kernel], kernel.Span
		header, first := r.Openings(span.Start)
		if needs[header] == nil {
			headers, needs[header] = append(headers, header), &specifications{first: first, locals: bridge.Locals()}
		}
		need := needs[header]
		need.bridges, need.uses, need.locals = append(need.bridges, b), append(need.uses, b.Uses...), append(need.locals, b.Locals...)
		seams = append(seams, syntax.Insertion{At: span.Start, Lines: text(r.source, span.Start, b.Before)},
			syntax.Insertion{At: span.End, Follows: true, Lines: text(r.source, span.Start, b.After)})
	}
	for _, header := range headers {
		needs[header].uses = append(needs[header].uses, "use "+modules.Declare(needs[header].bridges))
	}
	insertions := []syntax.Insertion{{At: r.source.Start(), Lines: text(r.source, 0, modules.Statements())}}
	for _, header := range headers {
		need := needs[header]
		insertions = append(insertions,
			syntax.Insertion{At: header.End, Follows: header.Start < header.End, Lines: text(r.source, need.first.Start, slices.Compact(slices.Sorted(slices.Values(need.uses))))},
			syntax.Insertion{At: need.first.Start, Lines: text(r.source, need.first.Start, slices.Compact(slices.Sorted(slices.Values(need.locals))))})
	}
	return r.source.Insert(append(insertions, seams...), options.Unit == "")
}
