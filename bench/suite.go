package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// suite is a set of programs that are measured alike and share a table for each size.
type suite struct {
	programs []program
	sizes    []size
	measure  func(runner, context.Context, program) result
	timed    []contender // those whose times open the table
	columns  []column
	legend   string
}

// programSuites plans the comparison of compilers.
func (r runner) programSuites(ctx context.Context, programs []program) ([]suite, error) {
	s := suite{programs: programs, sizes: r.opts.sizes, measure: runner.measure, timed: r.opts.contenders}
	if r.opts.mode == portableMode {
		s.columns, s.legend = portableColumns(), portableLegend
		return []suite{s}, nil
	}
	machine, err := r.measurePeaks(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot measure the machine's peaks: %w", err)
	}
	s.columns, s.legend = peerColumns(machine), peerLegend+formatPeaks(machine)
	return []suite{s}, nil
}

// derivativeSuites plans the comparison of derivatives, with the long run apart from the rest.
func (r runner) derivativeSuites(_ context.Context, programs []program) ([]suite, error) {
	usual := suite{sizes: r.opts.sizes, measure: runner.measureDerivatives, timed: []contender{gcc, heddle},
		columns: derivativeColumns(r.opts.contenders), legend: derivativeLegend}
	long := suite{sizes: r.opts.sizes[:1], measure: runner.measureLongRun, timed: []contender{gcc},
		columns: longRunColumns(), legend: longRunLegend}
	for _, p := range programs {
		if p.name == longRun {
			long.programs = append(long.programs, p)
		} else {
			usual.programs = append(usual.programs, p)
		}
	}
	return slices.DeleteFunc([]suite{usual, long}, func(s suite) bool { return len(s.programs) == 0 }), nil
}

// report measures the suites and prints their tables. It fails unless Heddle was right throughout.
func (r runner) report(ctx context.Context, suites []suite) error {
	var failed []string
	for i, s := range suites {
		if i > 0 {
			fmt.Println()
		}
		for _, r.size = range s.sizes {
			results, err := r.measureAll(ctx, s)
			if err != nil {
				return err
			}
			for _, res := range results {
				if !res.passed() {
					failed = append(failed, fmt.Sprintf("%s (%s)", res.name, r.size))
				}
			}
			fmt.Print(formatSettings(r.opts, r.size, r.coreType), "\n", formatTable(s.timed, s.columns, results), "\n")
		}
		fmt.Print(s.legend)
	}
	if len(failed) > 0 {
		return fmt.Errorf("could not confirm Heddle's results on %s", strings.Join(failed, ", "))
	}
	return nil
}

// measureAll measures the programs at r's size, reporting progress and problems as it goes.
func (r runner) measureAll(ctx context.Context, s suite) ([]result, error) {
	var results []result
	for i, p := range s.programs {
		fmt.Fprintf(os.Stderr, "[%d/%d] %s (%s)\n", i+1, len(s.programs), p.name, r.size)
		res := s.measure(r, ctx, p)
		if ctx.Err() != nil {
			return nil, errors.New("interrupted")
		}
		for _, problem := range res.problems() {
			fmt.Fprintf(os.Stderr, "%s: %v\n", p.name, problem)
		}
		results = append(results, res)
	}
	return results, nil
}
