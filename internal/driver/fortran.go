package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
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
	"heddle/internal/remark"
)

// fortranFlags returns what a step needs to read an input as the user's own command does, wherever its text is.
func fortranFlags(line gccargs.Line, input gccargs.Arg) []string {
	form := "-ffree-form"
	if line.IsFixedForm(input) {
		form = "-ffixed-form"
	}
	return slices.Concat(line.Only(gccargs.Modules).Words(), []string{form, "-I", input.Dir()})
}

// SeamFlags returns those under which seams compile, whatever standard the user holds the source to.
func SeamFlags(line gccargs.Line) (flags []string) {
	if line.Has("-std=f*") {
		if flags = []string{"-std=gnu"}; !reallocates(line) {
			flags = append(flags, "-fno-realloc-lhs")
		}
	}
	if line.Has("-std=f95 -fmax-identifier-length=*") {
		flags = append(flags, "-fmax-identifier-length=63")
	}
	return flags
}

// reallocates reports whether an assignment may allocate its variable.
func reallocates(line gccargs.Line) bool {
	flag := line.Last("-frealloc-lhs -fno-realloc-lhs")
	return flag == "-frealloc-lhs" || flag == "" && line.Last("-std=*") != "-std=f95"
}

// seamObstacle returns why no seam would compile as the rest of a source does, or "".
func (s *Session) seamObstacle(ctx context.Context, source *Source) string {
	const widestFixedSeam, widestFreeSeam = 72, 100
	line, form := source.line, source.Fortran.Form
	if form.Width > 0 && form.Width < map[bool]int{true: widestFixedSeam, false: widestFreeSeam}[form.Fixed] {
		return "its lines are too short for the call of a kernel"
	}
	loud := slices.DeleteFunc(slices.Clone(line), func(a gccargs.Arg) bool { return a.Words[0] == "-w" })
	// Seams compile under -std=gnu, where such a name would mean gfortran's procedure.
	if line.Has("-std=f*") && WithTempDir(func(modules string) error {
		_, err := s.Host.Output(ctx, s.stdin, sourceArgs(withModulesIn(loud, modules), source.Input, "-fsyntax-only", "-Wno-error", "-Werror=intrinsics-std")...)
		return err
	}) != nil {
		return "the file calls a procedure that has the name of one of gfortran's extensions, and does not declare it EXTERNAL"
	}
	return ""
}

func formOf(line gccargs.Line, input gccargs.Arg, macros host.Macros) compile.Form {
	form := compile.Form{
		Fixed: line.IsFixedForm(input), Width: 72, DebugLines: line.Last("-fd-lines-as-*") == "-fd-lines-as-code",
		OpenMP: line.HasOpenMP() || line.Has("-fopenmp-simd"),
	}
	option := "-ffixed-line-length-"
	if !form.Fixed {
		if option, form.Width = "-ffree-line-length-", 132; macros.Version() >= 14 {
			form.Width = 0
		}
	}
	if flag := line.Last(option + "*"); flag != "" {
		form.Width, _ = strconv.Atoi(flag[len(option):]) // It is "none" otherwise, as 0 is.
	}
	return form
}

var firstMarker = regexp.MustCompile(`\A# 1 (".*")`)

// readFortran preprocesses a source if gfortran would, and follows its INCLUDE lines.
func (s *Session) readFortran(ctx context.Context, source *Source) error {
	line, input := source.line, source.Input
	macros, err := s.Host.Macros(ctx, line.CompileFlags())
	if err != nil {
		return err
	}
	var text []byte
	if line.Preprocesses(input) {
		text, err = s.Host.Output(ctx, s.stdin, sourceArgs(line, input, "-cpp", "-w", "-E")...)
	} else {
		text, err = s.read(input.Value)
	}
	if err != nil {
		return err
	}
	if line.Has("-fpreprocessed") {
		if marker := firstMarker.FindSubmatch(text); marker != nil {
			input.Original, _ = strconv.Unquote(string(marker[1]))
		}
		// gfortran would misread the first lines of the text that has the seams.
		source.Input, source.line = input, slices.DeleteFunc(slices.Clone(line), func(a gccargs.Arg) bool { return a.Name == "-fpreprocessed" })
	}
	source.Fortran, err = compile.LoadFortran(source.markedName(), text, formOf(line, input, macros), func(name string) (string, []byte, error) {
		return s.findBeside(ctx, source, name, input.Dir())
	})
	if refusal, ok := errors.AsType[*remark.Refusal](err); ok {
		source.unread, err = refusal, nil
	}
	return err
}

// findBeside reads a file from where gfortran looks for INCLUDE files and modules, after the given directories.
func (s *Session) findBeside(ctx context.Context, source *Source, name string, dirs ...string) (path string, text []byte, err error) {
	line := source.line
	find := func(dirs []string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool {
			if path = name; !filepath.IsAbs(name) {
				path = filepath.Join(dir, name)
			}
			text, err = os.ReadFile(path)
			return err == nil
		})
	}
	if find(slices.Concat(dirs, line.Values("-I"), line.Values("-J"), line.Values("-fintrinsic-modules-path"), line.Values("-fintrinsic-modules-path="))) {
		return path, text, nil
	}
	if own, _ := s.Host.IntrinsicModules(ctx, targetFlags(line)); find([]string{own}) {
		return path, text, nil
	}
	return "", nil, fmt.Errorf("%s was not found", name)
}

// dialectOf says what gfortran makes of the user's flags.
func (s *Session) dialectOf(ctx context.Context, source *Source) compile.Dialect {
	line := source.line
	isOn := func(name string, byDefault bool) bool {
		flag := line.Last("-f" + name + " -fno-" + name)
		return flag == "-f"+name || flag == "" && byDefault
	}
	d := compile.Dialect{Meaning: compile.Meaning{
		Integer: 4, Real: 4, Double: 8,
		SavesLocals: !isOn("automatic", true), FillsLocals: line.Has("-finit-*"), ForSize: slices.Contains([]string{"", "-Os", "-Oz"}, line.Last("-O*")),
		KeepsShapes: !reallocates(line), WrapsSigned: isOn("wrapv", false),
		Module: func(name string) ([]byte, error) {
			_, contents, err := s.findBeside(ctx, source, name+".mod", slices.Concat(source.freshModules, []string{".", source.Input.Dir()})...)
			return contents, err
		},
	}}
	if isOn("default-integer-8", false) {
		d.Integer = 8
	}
	if isOn("default-real-8", false) {
		if d.Real = 8; !isOn("default-double-8", false) {
			d.Double = 16
		}
	}
	if year, isStrict := strings.CutPrefix(line.Last("-std=*"), "-std=f"); isStrict && !isOn("all-intrinsics", false) {
		d.Standard, _ = strconv.Atoi(strings.TrimSuffix(year, "ts"))
	}
	if isOn("underscoring", true) {
		if d.Suffix = "_"; isOn("second-underscore", false) {
			d.Suffix = "__"
		}
	}
	return d
}

func (s *Session) translateFortran(ctx context.Context, source *Source, opts compile.Options) (*compile.Result, error) {
	if source.Fortran == nil {
		return compile.Unread(source.unread), nil
	}
	dialect := s.dialectOf(ctx, source)
	obstacle := sync.OnceValue(func() string { return s.seamObstacle(ctx, source) })
	opts.Forbid(func(ir.Span) string { return obstacle() })
	if keepsVectorCalls(source.line, source.macros, opts) {
		return s.translateAroundVectors(ctx, source, dialect, opts)
	}
	return compile.Fortran(source.Input.Value, source.Fortran, dialect, opts)
}
