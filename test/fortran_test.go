package test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"heddle/internal/compile"
)

// In testdata/fortran, a comment may say that the region which starts on its line "runs", that it runs but a guard
// "sometimes declines", or that the line "stays" with the original code. A program's first lines may give it flags.
var (
	fortranMark  = regexp.MustCompile(`! (runs|sometimes declines|stays)$`)
	fortranFlags = regexp.MustCompile(`(?m)^! flags: (.*)`)
)

func TestFortranMatchesGfortran(t *testing.T) {
	t.Parallel()
	sources, err := filepath.Glob("testdata/fortran/*.[fF]*")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			unbiased.checkFortran(t, []string{source}, forced(1), forced(3))
		})
	}
}

func TestFortranModulesAcrossFiles(t *testing.T) {
	t.Parallel()
	unbiased.checkFortran(t, []string{"testdata/fortran/modules/kinds.f90", "testdata/fortran/modules/state.f90", "testdata/fortran/modules/main.f90"}, forced(1), forced(3))
}

func TestFortranInOtherSpaces(t *testing.T) {
	t.Parallel()
	for _, source := range []string{"testdata/fortran/solver.f90", "testdata/fortran/solver77.f"} {
		t.Run("mpi/"+filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			heddle{mpi: openMPI}.checkFortran(t, []string{source}, forced(1).on(openMPI, 3))
		})
		t.Run("opencl/"+filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			heddle{device: compile.OpenCL}.checkFortran(t, []string{source}, forced(1).onDevices(compile.OpenCL, 2))
		})
	}
}

// checkFortran compares a program with gfortran's build of it, and checks its marks. The last source is the main one.
func (h heddle) checkFortran(t *testing.T, sources []string, settings ...setting) {
	t.Helper()
	dependOnSources()
	texts := make([]string, len(sources))
	for i, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		texts[i] = string(text)
	}
	// With -march, each kernel is compiled only once.
	flags := []string{"-O2", "-march=native"}
	if own := fortranFlags.FindStringSubmatch(texts[len(texts)-1]); own != nil {
		flags = strings.Fields(own[1])
	}
	buildWith := func(env []string, command ...string) (executable, error) {
		dir := t.TempDir()
		return build(filepath.Join(dir, "program"), env, command[0], slices.Concat(command[1:], []string{"-ffp-contract=off", "-w", "-J", dir}, flags, sources))
	}
	plain, plainErr := buildWith(nil, "gfortran")
	transformed, err := buildWith(append(h.env(), "HEDDLE_FC=gfortran"), heddleBinary, "fc", h.target())
	if err = errors.Join(plainErr, err); err != nil {
		t.Fatal(err)
	}
	want, err := plain.run(unforced())
	if err != nil {
		t.Fatalf("without Heddle: %v", err)
	}
	got, err := transformed.expect(want, settings...)
	if err != nil {
		t.Fatal(err)
	}
	for i, source := range sources {
		checkMarks(t, source, texts[i], got)
	}
}

func checkMarks(t *testing.T, source, text string, got output) {
	t.Helper()
	for i, line := range strings.Split(text, "\n") {
		mark := fortranMark.FindStringSubmatch(line)
		if mark == nil {
			continue
		}
		place := source + ":" + strconv.Itoa(i+1)
		stats := regexp.QuoteMeta(place) + `\) target=` + got.target + ` .* ran=[1-9]\d* guard_failures=`
		if mark[1] == "sometimes declines" {
			stats += "[1-9]"
		}
		if ran := regexp.MustCompile(stats).MatchString(got.stderr); ran == (mark[1] == "stays") {
			t.Errorf("%s: the statistics do not show that it %s:\n%s", place, mark[1], regexp.MustCompile(regexp.QuoteMeta(place)+`\).*`).FindString(got.stderr))
		}
	}
}
