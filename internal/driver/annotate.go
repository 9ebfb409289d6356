package driver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"heddle/internal/compile"
	"heddle/internal/ir"
)

// dormant matches what -fopenmp would bring to life.
var dormant = regexp.MustCompile(`(?im)^([ \t]*!|[c*])\$(omp|[ \t])|^#.*\b_OPENMP\b`)

// Annotate marks the independent loops of a program's sources in Fortran, whose files hold the given texts.
// It also returns the flags that the results need.
func (s *Session) Annotate(ctx context.Context, sources []*Source, texts []string, style compile.Style) ([]compile.Annotated, []string, error) {
	line := sources[0].line
	macros, err := s.Host.Macros(ctx, line.CompileFlags())
	if err != nil {
		return nil, nil, err
	}
	opts, hasOpenMP := optionsFor(line, macros), line.Last("-fopenmp -fno-openmp") == "-fopenmp"
	opts.Strict = s.Strict
	manuscripts := make([]compile.Manuscript, len(sources))
	for i, source := range sources {
		if style == compile.OpenMP && !hasOpenMP && (dormant.MatchString(texts[i]) || dormant.Match(source.Fortran.Text)) {
			return nil, nil, fmt.Errorf("%s has lines for OpenMP already, which the build would switch on: add -fopenmp after --", source.Input.Value)
		}
		manuscripts[i] = compile.Manuscript{Name: source.Input.Value, Source: source.Fortran, Text: texts[i], Obstacle: cmp.Or(line.Obstacle(), targetObstacle(macros))}
	}
	dialect, shuns := s.dialectOf(ctx, sources[0]), map[string]bool{}
	checksVectors := gccMayVectorize(line) && line.Has("-O*") && (!opts.Contracts || !macros.Defines("__FMA__")) && !opts.Reassociates
	if checksVectors {
		dialect.InVectors = s.inVectors(ctx, sources, shuns)
	}
	// Each round gives up more of a source that the host takes otherwise than the original.
	for {
		results, err := start(func() ([]compile.Annotated, error) { return compile.Annotate(manuscripts, style, dialect, opts) }).wait(ctx)
		if err != nil {
			return nil, nil, err
		}
		var flags []string
		if style == compile.OpenMP && !hasOpenMP {
			flags = []string{"-fopenmp"}
			if results[0].HasLargeLocals && !line.Has("-frecursive -fno-automatic -fmax-stack-var-size=*") {
				// Large arrays stay static, as they were. No marked loop calls a procedure that has one.
				flags = append(flags, "-fmax-stack-var-size=65536")
			}
		}
		settled := true
		for i, source := range sources {
			if results[i].Text == texts[i] {
				continue
			}
			after, err := s.vectorCalls(ctx, source, results[i].Text, flags)
			if err != nil {
				if s.Strict || ctx.Err() != nil {
					return nil, nil, fmt.Errorf("compiling the marked %s: %w", source.Input.Value, err)
				}
				settled, manuscripts[i].Obstacle = false, "the compiler rejects the file with its loops marked, which is a fault of Heddle's"
				continue
			}
			if !checksVectors {
				continue
			}
			if before, err := s.vectorCalls(ctx, source, texts[i], nil); err != nil {
				return nil, nil, err
			} else if before == after {
				continue
			}
			if settled = false; shuns[source.Input.Value] {
				manuscripts[i].Obstacle = "marking the file's loops would change where gfortran calls its vector math library, which rounds in its own way"
			}
			shuns[source.Input.Value] = true
		}
		if settled {
			return results, flags, nil
		}
	}
}

// inVectors returns a test for the lines on which gfortran calls its vector math library. All those of a shunned file count.
func (s *Session) inVectors(ctx context.Context, sources []*Source, shuns map[string]bool) func(ir.Span) bool {
	tests := map[string][]func() func(ir.Span) bool{}
	for _, source := range sources {
		test := sync.OnceValue(func() func(ir.Span) bool { return s.linesInVectors(ctx, source) })
		for _, file := range source.Fortran.Files() {
			tests[file] = append(tests[file], test)
		}
	}
	return func(span ir.Span) bool {
		return shuns[span.File] || slices.ContainsFunc(tests[span.File], func(test func() func(ir.Span) bool) bool { return test()(span) })
	}
}

// vectorCalls compiles a text in place of a source, and counts its calls of the vector math library.
func (s *Session) vectorCalls(ctx context.Context, source *Source, text string, flags []string) (calls int, err error) {
	err = WithTempDir(func(dir string) error {
		input := source.Input
		input.Value = filepath.Join(dir, filepath.Base(input.Value))
		if err := os.WriteFile(input.Value, []byte(text), 0o600); err != nil {
			return err
		}
		step := slices.Concat(flags, []string{"-I", filepath.Dir(source.Input.Value), "-w", "-fno-lto", "-S", "-o", "-"})
		assembly, err := s.Host.Output(ctx, nil, sourceArgs(withModulesIn(source.line, dir), input, step...)...)
		calls = bytes.Count(assembly, []byte("_ZGV"))
		return err
	})
	return calls, err
}
