package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"heddle/internal/remark"
)

// In testdata, a loop may carry a comment with a pattern that its verdict must match.
// If it is transformed, its region must run, and "sometimes declines" says that a guard must fail too.
var expectation = regexp.MustCompile(`/\* expect: (.*?)(; sometimes declines)? \*/`)

func eachCase(t *testing.T, dir string, test func(t *testing.T, source string)) {
	t.Helper()
	sources, err := filepath.Glob(dir + "/*.c")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			test(t, source)
		})
	}
}

func TestTransformationsHappenAndKeepResults(t *testing.T) {
	t.Parallel()
	eachCase(t, "testdata", func(t *testing.T, source string) {
		for _, flags := range sample(source, [][]string{{"-O3", "-march=native"}, {"-O2"}, append(sanitizerFlags(), "-O1")}) {
			_, got, err := unbiased.matchesGCC(t.TempDir(), append([]string{source}, flags...), forced(1), forced(2), forced(5))
			if err != nil {
				t.Fatalf("%v: %v", flags, err)
			}
			unbiased.checkExpectations(t, source, flags, got)
		}
	})
}

func (h heddle) checkExpectations(t *testing.T, source string, flags []string, ran output) {
	t.Helper()
	explained, err := execute(buildTimeout, h.env(), heddleBinary, append([]string{"explain", h.target(), "--json", source, "--"}, flags...)...)
	if err != nil {
		t.Fatal(err)
	}
	var remarks []remark.Remark
	if err := json.Unmarshal([]byte(explained.stdout), &remarks); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		want := expectation.FindStringSubmatch(line)
		if want == nil {
			continue
		}
		at := slices.IndexFunc(remarks, func(r remark.Remark) bool { return r.File == source && r.Line == i+1 })
		if at < 0 {
			t.Errorf("%s:%d: no verdict", source, i+1)
			continue
		}
		verdict := remarks[at]
		if !regexp.MustCompile(want[1]).MatchString(verdict.Reason) {
			t.Errorf("%s:%d: the verdict is %q, want %q", source, i+1, verdict.Reason, want[1])
		}
		stats := `region ` + verdict.Region + ` .* ran=[1-9]\d* guard_failures=`
		if want[2] != "" {
			stats += "[1-9]"
		}
		if verdict.Transformed && !regexp.MustCompile(stats).MatchString(ran.stderr) {
			t.Errorf("%s:%d: nothing matches %q in\n%s", source, i+1, stats, ran.stderr)
		}
	}
}

func TestEmittedCodeHasNoWarnings(t *testing.T) {
	t.Parallel()
	eachCase(t, "testdata", func(t *testing.T, source string) {
		kernels, err := unbiased.emit(t.TempDir(), source, "-O2", "-march=native")
		if err != nil || kernels == "" {
			t.Fatalf("no kernels: %v", err)
		}
		for _, compiler := range []string{"gcc", "clang-19"} {
			args := []string{"-std=gnu11", "-O3", "-march=native", "-fopenmp", "-Wall", "-Wextra", "-Werror", "-c", "-o", os.DevNull}
			if _, err := execute(buildTimeout, nil, compiler, append(args, kernels)...); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestOutOfMemoryFallsBack(t *testing.T) {
	t.Parallel()
	_, got, err := unbiased.matchesGCC(t.TempDir(), []string{"testdata/special/out_of_memory.c", "-O2"}, forced(1))
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`region multiply_\d+ .* calls=1 ran=0 guard_failures=0`).MatchString(got.stderr) {
		t.Errorf("the kernel did not decline for want of memory:\n%s", got.stderr)
	}
}

func TestKernelInsideUsersOpenMP(t *testing.T) {
	t.Parallel()
	_, got, err := unbiased.matchesGCC(t.TempDir(), []string{"testdata/special/own_openmp.c", "-O2", "-fopenmp"}, forced(2))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(got.accelerated(), "ramp") {
		t.Errorf("the kernel did not run:\n%s", got.stderr)
	}
}
