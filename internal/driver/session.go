// Package driver runs the compiler proper between the steps of the host's toolchain.
package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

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
	// stdin holds standard input, if it is a source, since several steps read it.
	stdin []byte
	// spacesLibraries link the runtime for other memory spaces.
	spacesLibraries []string
}

// NewSession finds the host compiler and reads the environment.
func NewSession(streams host.Streams) (*Session, error) {
	compiler, err := host.Find()
	if err != nil {
		return nil, err
	}
	s := &Session{Host: compiler, Streams: streams, Target: compile.CPU, Strict: os.Getenv("HEDDLE_STRICT") == "1"}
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

// Load preprocesses the C sources on a command line, for the commands that
// build nothing. If the host rejects one, its message is printed and its status returned.
func (s *Session) Load(ctx context.Context, line gccargs.Line) ([]*Source, error) {
	if err := s.readStdin(line); err != nil {
		return nil, err
	}
	line, err := s.withTargetFlags(ctx, line)
	if err != nil {
		return nil, err
	}
	var sources []*Source
	for _, input := range line.Only(gccargs.Input) {
		if input.SourceLanguage() == "" {
			return nil, fmt.Errorf("%s is not a C source (.c or .i)", input.Value)
		}
		err := s.toleratingRequests(ctx, line, func(flags []string) error {
			_, err := s.Host.Output(ctx, s.stdin, sourceArgs(line, input, append(flags, "-fsyntax-only")...)...)
			return err
		})
		if rejected, ok := errors.AsType[*host.ToolError](err); ok {
			fmt.Fprint(s.Streams.Err, rejected.Messages)
			return nil, &host.ExitError{Status: rejected.Status}
		} else if err != nil {
			return nil, err
		}
		source, err := s.preprocess(ctx, line, input)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// sourceArgs returns the arguments that take one source through a step, under the user's flags.
func sourceArgs(line gccargs.Line, input gccargs.Arg, step ...string) []string {
	return slices.Concat(line.SourceFlags(), step, []string{"-x", input.SourceLanguage(), input.Value})
}
