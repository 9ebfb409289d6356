package test

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	complexValues = "testdata/special/complex_values.c"
	complexLoops  = "testdata/special/complex_loops.c"
	// gcc 12's vectorizer miscompiles complex arithmetic, so the oracle does without. Kernels do not inherit this.
	noVectors = "-fno-tree-vectorize"
)

func TestComplexNumbersMatchGCC(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ source, flags string }{
		{complexValues, "-O2 " + noVectors},
		{complexValues, "-O2 -march=native -fcx-limited-range " + noVectors},
		{complexValues, "-O1 -march=native -fcx-fortran-rules"},
		{complexLoops, "-O2"},
		{complexLoops, "-O3 -march=native -fcx-limited-range " + noVectors},
		{complexLoops, "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"},
	} {
		t.Run(filepath.Base(test.source)+" "+test.flags, func(t *testing.T) {
			t.Parallel()
			flags := strings.Fields(test.flags)
			_, got, err := unbiased.matchesGCC(t.TempDir(), append(flags, test.source), forced(1), forced(5))
			if err != nil {
				t.Fatal(err)
			}
			unbiased.checkExpectations(t, test.source, flags, got)
		})
	}
}

func TestComplexNumbersMatchClang(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ source, flags string }{
		{complexValues, "-march=native"},
		{complexValues, "-fcomplex-arithmetic=basic"},
		{complexLoops, "-march=native"},
		{"../testdata/hazards/complex-folded-constants.c", ""},
	} {
		t.Run(filepath.Base(test.source)+" "+test.flags, func(t *testing.T) {
			t.Parallel()
			dependOnSources()
			run := func(command ...string) output {
				program := filepath.Join(t.TempDir(), "program")
				args := slices.Concat(command[1:], strings.Fields(test.flags), []string{"-O2", "-ffp-contract=off", test.source, "-o", program, "-lm"})
				if _, err := execute(buildTimeout, []string{"HEDDLE_STRICT=1", "HEDDLE_CC=clang-19"}, command[0], args...); err != nil {
					t.Fatal(err)
				}
				printed, err := executable(program).run(forced(3))
				if err != nil {
					t.Fatal(err)
				}
				return printed
			}
			want, got := run("clang-19"), run(heddleBinary, "cc")
			if err := difference(want.stdout, got.stdout); err != nil || len(got.accelerated()) == 0 {
				t.Errorf("regions ran in %v: %v", got.accelerated(), err)
			}
		})
	}
}

func TestComplexNumbersIgnoreThreadCount(t *testing.T) {
	t.Parallel()
	for flags, function := range map[string]string{"-fcx-limited-range": "scale", "-ffast-math": "dot"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			_, got, err := unbiased.ignoresThreadCount(t.TempDir(), []string{complexLoops, "-O2", "-march=native", flags}, forced(2), forced(5), forced(7))
			if err != nil || !slices.Contains(got.accelerated(), function) {
				t.Errorf("regions ran in %v, want %s among them: %v", got.accelerated(), function, err)
			}
		})
	}
}

// Where multiplies and adds may be fused, Fortran's complex products run in vectors.
func TestFortransComplexProductsIgnoreThreadCount(t *testing.T) {
	t.Parallel()
	program, err := build(filepath.Join(t.TempDir(), "program"), append(unbiased.env(), "HEDDLE_FC=gfortran"), heddleBinary,
		[]string{"fc", "-O2", "-march=native", "testdata/special/phases.f90"})
	if err != nil {
		t.Fatal(err)
	}
	var first string
	for _, threads := range []int{1, 3, 7} {
		got, err := program.run(forced(threads))
		first = cmp.Or(first, got.stdout)
		if err != nil || got.stdout != first || !slices.Contains(got.accelerated(), "rotate") {
			t.Errorf("on %d threads: %v\n%s%s\nwant\n%s", threads, err, got.stdout, got.stderr, first)
		}
	}
}

// With -march the plain build fuses, and must be kept. Without, only the kernels' wider versions could.
func TestProductsInRealsKeepTheHostsBits(t *testing.T) {
	t.Parallel()
	const source = "testdata/special/fused_by_host.c"
	if _, _, err := unbiased.matchesGCC(t.TempDir(), []string{source, "-O3", "-march=native"}, forced(2)); err != nil {
		t.Error(err)
	}
	_, got, err := unbiased.matchesGCC(t.TempDir(), []string{source, "-O2"}, forced(2))
	if err != nil || !slices.Contains(got.accelerated(), "products") {
		t.Errorf("the kernel must run and match: %v\n%s", err, got.stderr)
	}
}
