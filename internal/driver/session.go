// Package driver runs the compiler proper between the steps of the host's toolchain.
package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

// Session is what the steps of one command share.
type Session struct {
	Host    host.Compiler
	Streams host.Streams
	Target  compile.Target
	// Strict makes a failure of Heddle's own an error instead of a warning.
	Strict bool
	// Favoured, if not empty, is the strategy to use wherever it is legal.
	Favoured compile.Strategy
	Tuning   compile.Tuning
	// Selects, if not nil, reports whether a region is to be transformed.
	Selects func(RegionID) bool
	// IsFortran is set if the host compiles that.
	IsFortran bool
	// stdin holds standard input, if it is a source, since several steps read it.
	stdin []byte
	// spacesLibraries link the runtime for other memory spaces.
	spacesLibraries []string
}

// NewSession finds the host compiler, for C or for Fortran, and reads the environment.
func NewSession(streams host.Streams, isFortran bool) (*Session, error) {
	find := host.Find
	if isFortran {
		find = host.FindFortran
	}
	compiler, err := find()
	if err != nil {
		return nil, err
	}
	s := &Session{Host: compiler, IsFortran: isFortran, Streams: streams, Target: compile.CPU, Strict: os.Getenv("HEDDLE_STRICT") == "1"}
	if s.Favoured = compile.Strategy(os.Getenv("HEDDLE_STRATEGY")); s.Favoured != "" && !slices.Contains(compile.Strategies(), s.Favoured) {
		return nil, fmt.Errorf("HEDDLE_STRATEGY is %q, which is not one of %v", s.Favoured, compile.Strategies())
	}
	if list := os.Getenv(SelectionVariable); list != "" {
		chosen, err := parseSelection(list)
		if err != nil {
			return nil, err
		}
		s.Selects = chosen.has
	}
	return s, nil
}

// Warn prints a warning of Heddle's own.
func (s *Session) Warn(message string) {
	fmt.Fprintln(s.Streams.Err, "heddle: warning:", message)
}

// WithTempDir calls work with a directory that is removed afterwards.
func WithTempDir(work func(dir string) error) error {
	dir, err := os.MkdirTemp("", "heddle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return work(dir)
}

func (s *Session) readStdin(line gccargs.Line) (err error) {
	if s.stdin == nil && slices.Contains(line.Only(gccargs.Input).Words(), gccargs.Stdin) {
		s.stdin, err = io.ReadAll(s.Streams.In)
	}
	return err
}

// read returns the contents of an input.
func (s *Session) read(path string) ([]byte, error) {
	if path == gccargs.Stdin {
		return s.stdin, nil
	}
	return os.ReadFile(path)
}

// Load preprocesses the sources on a command line, for the commands that build nothing, and calls work on them.
// If the host rejects one, its message is printed and its status returned.
func (s *Session) Load(ctx context.Context, line gccargs.Line, work func([]*Source) error) error {
	return WithTempDir(func(modules string) error {
		sources, err := s.load(ctx, withModulesIn(line, modules))
		if err != nil {
			return err
		}
		return work(sources)
	})
}

func (s *Session) load(ctx context.Context, line gccargs.Line) ([]*Source, error) {
	if err := s.readStdin(line); err != nil {
		return nil, err
	}
	line, err := s.withTargetFlags(ctx, line)
	if err != nil {
		return nil, err
	}
	inputs := line.Only(gccargs.Input)
	for _, input := range inputs {
		if input.SourceLanguage() == "" {
			return nil, fmt.Errorf("%s is not a source in C (.c or .i) or in Fortran (.f, .f90 and the like)", input.Value)
		}
	}
	if err := s.checkSyntax(ctx, line, inputs); err != nil {
		return nil, err
	}
	var sources []*Source
	for _, input := range inputs {
		source, err := s.preprocess(ctx, line.For(input), input)
		if err != nil {
			return nil, err
		}
		source.freshModules = line.Values("-J")
		sources = append(sources, source)
	}
	return sources, checkModules(sources)
}

// checkSyntax has the host read some inputs. Fortran that it rejects is tried again after the others, which may have its modules.
func (s *Session) checkSyntax(ctx context.Context, line, inputs gccargs.Line) error {
	var waiting gccargs.Line
	var failure *host.ToolError
	for _, input := range inputs {
		line := line.For(input)
		err := s.toleratingRequests(ctx, line, func(flags []string) error {
			if input.IsFortran() {
				return s.checkFortran(ctx, line, sourceArgs(line, input, "-fsyntax-only"))
			}
			_, err := s.Host.Output(ctx, s.stdin, sourceArgs(line, input, append(flags, "-fsyntax-only")...)...)
			return err
		})
		rejected, isRejected := errors.AsType[*host.ToolError](err)
		if !isRejected && err != nil {
			return err
		}
		if isRejected && input.IsFortran() && strings.Contains(rejected.Messages, ".mod") {
			waiting, failure = append(waiting, input), cmp.Or(failure, rejected)
		} else if isRejected {
			waiting, failure = inputs, rejected
			break
		}
	}
	switch len(waiting) {
	case 0:
		return nil
	case len(inputs):
		fmt.Fprint(s.Streams.Err, failure.Messages)
		return &host.ExitError{Status: failure.Status}
	}
	return s.checkSyntax(ctx, line, waiting)
}

// checkFortran runs gfortran where its modules go. It looks in its working directory first, and the user's may hold older ones.
func (s *Session) checkFortran(ctx context.Context, line gccargs.Line, args []string) error {
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	compiler, prefix := s.Host, workDir+string(filepath.Separator)
	compiler.Dir = line.Values("-J")[0]
	words := []string{"-I", workDir}
	for _, arg := range gccargs.Parse(args) {
		if isPath := arg.Role == gccargs.Input && arg.Value != gccargs.Stdin || arg.Name == "-I" || arg.Name == "-isystem"; isPath && !filepath.IsAbs(arg.Value) {
			arg.Words = []string{arg.Name + prefix + arg.Value}
		}
		words = append(words, arg.Words...)
	}
	_, err = compiler.Output(ctx, s.stdin, words...)
	if rejected, ok := errors.AsType[*host.ToolError](err); ok {
		rejected.Messages = strings.ReplaceAll(rejected.Messages, prefix, "")
	}
	return err
}

// sourceArgs returns the arguments that take one source through a step, under the user's flags.
func sourceArgs(line gccargs.Line, input gccargs.Arg, step ...string) []string {
	if input.IsFortran() {
		step = slices.Concat(fortranFlags(line, input), step)
	}
	return slices.Concat(line.SourceFlags(), step, []string{"-x", input.SourceLanguage(), input.Value})
}
