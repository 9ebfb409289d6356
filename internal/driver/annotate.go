package driver

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"heddle/internal/annotate"
	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
	"heddle/internal/ir"
)

// dormant matches what -fopenmp would bring to life.
var dormant = regexp.MustCompile(`(?im)^([ \t]*!|[c*])\$(omp|[ \t])|^#.*\b_OPENMP\b`)

// arithmetic spells the flags that the sources of one program must share, since calls are followed from one to another.
func arithmetic(line gccargs.Line) string {
	return fmt.Sprint(line.Only(gccargs.Target, gccargs.Math).Words(), line.Last("-O*"), line.Last("-ffp-contract=*"), line.HasOpenMP())
}

// Annotate marks the independent loops of a program's sources in Fortran, whose files hold the given texts.
// It also returns the flags that the results need.
func (s *Session) Annotate(ctx context.Context, sources []*Source, texts []string, style annotate.Style) ([]annotate.Result, []string, error) {
	line := sources[0].line
	macros, err := s.Host.Macros(ctx, line.CompileFlags())
	if err != nil {
		return nil, nil, err
	}
	opts, hasOpenMP := optionsFor(line, macros), line.HasOpenMP()
	opts.Strict = s.Strict
	manuscripts := make([]annotate.Manuscript, len(sources))
	for i, source := range sources {
		if arithmetic(source.line) != arithmetic(line) {
			return nil, nil, fmt.Errorf("%s and %s differ in their flags for optimization, arithmetic or OpenMP: mark them in separate runs", sources[0].Input.Value, source.Input.Value)
		}
		if style == annotate.OpenMP && !hasOpenMP && (dormant.MatchString(texts[i]) || dormant.Match(source.Fortran.Text)) {
			return nil, nil, fmt.Errorf("%s has lines for OpenMP already, which the build would switch on: add -fopenmp after --", source.Input.Value)
		}
		manuscripts[i] = annotate.Manuscript{Name: source.Input.Value, Source: source.Fortran, Text: texts[i], Pinned: source.countsLines(), Obstacle: cmp.Or(source.line.Obstacle(), targetObstacle(macros))}
	}
	dialect := s.dialectOf(ctx, sources[0])
	proofs := make([]*proof, len(sources))
	for i, source := range sources {
		proofs[i] = &proof{Session: s, source: source, manuscript: &manuscripts[i], files: source.Fortran.Files()}
		if keepsVectorCalls(line, macros, opts) && !opts.Reassociates {
			if proofs[i].plain, err = proofs[i].listed(ctx, texts[i], nil); err != nil {
				return nil, nil, err
			}
			proofs[i].avoided = proofs[i].plain.inVectors()
			dialect.InVectors = func(span ir.Span) bool {
				return slices.ContainsFunc(proofs, func(p *proof) bool { return slices.Contains(p.files, span.File) && hasLine(span, p.avoided) })
			}
		}
	}
	for {
		results, err := start(func() ([]annotate.Result, error) { return compile.Annotate(manuscripts, style, dialect, opts) }).wait(ctx)
		if err != nil {
			return nil, nil, err
		}
		var flags []string
		if style == annotate.OpenMP && !hasOpenMP {
			flags = []string{"-fopenmp"}
			if results[0].HasLargeLocals && !line.Has("-frecursive -fno-automatic -fmax-stack-var-size=*") {
				// Large arrays stay static, as they were. No marked loop calls a procedure that has one.
				flags = append(flags, "-fmax-stack-var-size=65536")
			}
		}
		settled := true
		for i, p := range proofs {
			passes, err := p.passes(ctx, results[i], flags)
			if err != nil {
				return nil, nil, err
			}
			settled = settled && passes
		}
		if settled {
			return results, flags, nil
		}
	}
}

// countsLines reports whether the preprocessor may put the number of a line into a source in Fortran.
func (s *Source) countsLines() bool {
	if !s.line.Preprocesses(s.Input) {
		return false
	}
	return slices.ContainsFunc(compile.OutlineFortran(s.Fortran).Files, func(name string) bool {
		text, err := os.ReadFile(name)
		return err == nil && strings.Contains(string(text), "__LINE__")
	})
}

// proof has the host try what is made of one source.
type proof struct {
	*Session
	source     *Source
	manuscript *annotate.Manuscript
	files      []string
	// plain is the original's listing, if its vector calls must be kept. No loop is marked that calls the math library on the avoided lines.
	plain    listing
	avoided  []int
	failures int
}

// passes reports whether the host takes a result as it does the original. If not, the next attempt will do less.
func (p *proof) passes(ctx context.Context, result annotate.Result, flags []string) (bool, error) {
	const mostFailures = 3
	if result.Text == p.manuscript.Text {
		return true, nil
	}
	marked, err := p.listed(ctx, result.Text, flags)
	switch {
	case err != nil && (p.Strict || ctx.Err() != nil):
		return false, fmt.Errorf("compiling the marked %s: %w", p.manuscript.Name, err)
	case err != nil:
		p.Warn(fmt.Sprintf("%s is left as it is, after a fault of Heddle's: %v", p.manuscript.Name, err))
		p.manuscript.Obstacle = "the compiler rejects the file with its loops marked"
		return false, nil
	case p.plain.calls == nil:
		return true, nil
	}
	lines := linesAroundChanges(p.plain, marked.renumbered(result.Origins))
	if p.avoided, p.failures = append(p.avoided, lines...), p.failures+min(len(lines), 1); p.failures == mostFailures {
		p.manuscript.Obstacle = "marks in this file would change how gfortran calls its vector math library, which rounds in its own way"
	}
	return lines == nil, nil
}

// listed compiles a text in place of the source.
func (p *proof) listed(ctx context.Context, text string, flags []string) (listing, error) {
	return p.list(ctx, func(dir string) ([]string, error) {
		input := p.source.Input
		input.Value = filepath.Join(dir, filepath.Base(input.Value))
		args := slices.Concat([]string{"-I", filepath.Dir(p.source.Input.Value)}, sourceArgs(withModulesIn(p.source.line, dir), input, flags...))
		return args, os.WriteFile(input.Value, []byte(text), 0o600)
	})
}

// renumbered returns a listing in terms of the lines that its own come from.
func (l listing) renumbered(origins []int) listing {
	if origins == nil {
		return l
	}
	origin := func(line int) int { return origins[min(max(line, 1), len(origins))-1] }
	moved := listing{calls: map[int][]string{}}
	for line, callees := range l.calls {
		moved.calls[origin(line)] = slices.Sorted(slices.Values(append(moved.calls[origin(line)], callees...)))
	}
	for _, function := range l.functions {
		lines := map[int]bool{}
		for line := range function {
			lines[origin(line)] = true
		}
		moved.functions = append(moved.functions, lines)
	}
	return moved
}
