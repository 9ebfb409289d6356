package driver

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
	"heddle/internal/ir"
)

// gfortran calls glibc's vector functions even without -ffast-math, and they round unlike the scalar ones. So no kernel
// takes such a line, and no seam may change which of its elements go to which function.

const seamsMoveVectors = "a kernel here would change how gfortran calls its vector math library, which rounds in its own way"

var (
	// mayCallLibrary matches code that names a function of that library, or a power that may be one.
	mayCallLibrary = regexp.MustCompile(`(?im)^[^!\n]*(sin|cos|tan|exp|log|erf|hypot|\*\*)`)
	hasVectorForm  = regexp.MustCompile(`^(a?(sin|cos|tan)[h2]?|sincos|exp|log(10)?|erfc?|hypot|pow|cbrt)f?$`)
	fixedComment   = regexp.MustCompile(`(?m)^[cC*].*`)
	assemblyNote   = regexp.MustCompile(`\t\.loc \d+ (\d+)|\t(?:call|jmp|bl?)\s+\*?([A-Za-z_]\w*)|\t(\.cfi_startproc|\.type\s.*function)`)
)

// listing is what some assembly shows of the source's lines.
type listing struct {
	// calls holds the library's functions that each line calls, sorted.
	calls map[int][]string
	// functions holds the lines that each has code for.
	functions []map[int]bool
}

func readListing(assembly []byte) listing {
	l, line := listing{calls: map[int][]string{}, functions: []map[int]bool{{}}}, 0
	for _, note := range assemblyNote.FindAllSubmatch(assembly, -1) {
		switch callee := string(note[2]); {
		case note[1] != nil:
			line, _ = strconv.Atoi(string(note[1]))
			l.functions[len(l.functions)-1][line] = true
		case note[3] != nil:
			l.functions = append(l.functions, map[int]bool{})
		case isVectorFunction(callee) || hasVectorForm.MatchString(callee):
			l.calls[line] = append(l.calls[line], callee)
			slices.Sort(l.calls[line])
		}
	}
	return l
}

func isVectorFunction(name string) bool { return strings.HasPrefix(name, "_ZGV") }

func (l listing) inVectors() (lines []int) {
	for line, callees := range l.calls {
		if slices.ContainsFunc(callees, isVectorFunction) {
			lines = append(lines, line)
		}
	}
	return lines
}

// linesAroundChanges returns all those of the functions in which two listings use vectors differently.
func linesAroundChanges(a, b listing) (lines []int) {
	changed := slices.DeleteFunc(append(a.inVectors(), b.inVectors()...), func(line int) bool { return slices.Equal(a.calls[line], b.calls[line]) })
	for _, function := range slices.Concat(a.functions, b.functions) {
		if slices.ContainsFunc(changed, func(line int) bool { return function[line] }) {
			lines = slices.AppendSeq(lines, maps.Keys(function))
		}
	}
	return append(lines, changed...)
}

func hasLine(span ir.Span, lines []int) bool {
	return slices.ContainsFunc(lines, func(line int) bool { return span.Line <= line && line <= span.EndLine })
}

// list compiles to assembly, with the arguments that args makes for a temporary directory.
func (s *Session) list(ctx context.Context, args func(dir string) ([]string, error)) (l listing, err error) {
	err = WithTempDir(func(dir string) error {
		args, err := args(dir)
		if err != nil {
			return err
		}
		assembly, err := s.Host.Output(ctx, s.stdin, append(args, "-w", "-fno-lto", "-g1", "-S", "-o", "-")...)
		l = readListing(assembly)
		return err
	})
	return l, err
}

// translateAroundVectors gives up the regions of the functions whose vector calls the seams change, and then, if need be, all.
func (s *Session) translateAroundVectors(ctx context.Context, source *Source, dialect compile.Dialect, opts compile.Options) (*compile.Result, error) {
	plain := sync.OnceValues(func() (listing, error) {
		return s.list(ctx, func(dir string) ([]string, error) {
			return sourceArgs(withModulesIn(source.line, dir), source.Input), nil
		})
	})
	dialect.InVectors = func(span ir.Span) bool {
		l, err := plain()
		return err != nil || hasLine(span, l.inVectors())
	}
	translate := func(unit string, refuses func(ir.Span) bool) (*compile.Result, error) {
		own := opts
		own.Unit, own.Editable = unit, func(span ir.Span) string {
			if refuses(span) {
				return seamsMoveVectors
			}
			return opts.Editable(span)
		}
		return compile.Fortran(source.Input.Value, source.Fortran, dialect, own)
	}
	var avoided []int
	isAvoided := func(span ir.Span) bool { return hasLine(span, avoided) }
	code := source.Fortran.Text
	if source.Fortran.Form.Fixed {
		code = fixedComment.ReplaceAll(code, nil)
	}
	if !mayCallLibrary.Match(code) {
		return translate(opts.Unit, isAvoided)
	}
	for range 2 {
		// Only a text with no unit's name keeps the source's line numbers.
		result, err := translate("", isAvoided)
		if err != nil || result.Rewritten == nil {
			return result, err
		}
		before, err := plain()
		if err != nil {
			return nil, err
		}
		if len(before.calls) == 0 && opts.Unit == "" {
			return result, nil
		}
		after, err := s.list(ctx, func(dir string) ([]string, error) {
			return writeRewritten(source, result, filepath.Join(dir, "listed"))
		})
		if err != nil {
			return nil, err
		}
		switch lines := linesAroundChanges(before, after); {
		case lines != nil:
			avoided = append(avoided, lines...)
		case opts.Unit == "":
			return result, nil
		default:
			return translate(opts.Unit, isAvoided)
		}
	}
	return translate(opts.Unit, func(ir.Span) bool { return true })
}

// keepsVectorCalls reports whether gfortran may call its vector math library, and the bits of that matter. Where multiplies and adds are fused, none are promised.
func keepsVectorCalls(line gccargs.Line, macros host.Macros, opts compile.Options) bool {
	return gccMayVectorize(line) && line.Has("-O*") && (!opts.Contracts || !macros.Defines("__FMA__"))
}
