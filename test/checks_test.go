package test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A check builds the sources and flags in args into dir, and tests one promise in each setting.
// It returns what was expected, and what the last run printed.
type check func(h heddle, dir string, args []string, settings ...setting) (want, got output, err error)

// matchesGCC checks that, without contraction, Heddle's build prints what gcc's does.
func (h heddle) matchesGCC(dir string, args []string, settings ...setting) (want, got output, err error) {
	args = append([]string{"-ffp-contract=off"}, args...)
	plain, err := buildWithGCC(dir, args...)
	if err == nil {
		want, err = plain.run(unforced())
	}
	if err != nil {
		return want, got, fmt.Errorf("without Heddle: %w", err)
	}
	// The settings take turns with the versions of the kernels.
	settings = slices.Clone(settings)
	for i := range settings {
		settings[i].vectorBytes = []int{64, 32, 16}[i%3]
	}
	transformed, err := h.build(dir, args...)
	if err == nil {
		got, err = transformed.expect(want, settings...)
	}
	return want, got, err
}

// ignoresThreadCount checks that Heddle's build prints what it does on one thread.
func (h heddle) ignoresThreadCount(dir string, args []string, settings ...setting) (want, got output, err error) {
	transformed, err := h.build(dir, args...)
	if err == nil {
		want, err = transformed.run(forced(1))
	}
	for _, s := range settings {
		if err != nil {
			break
		}
		// MPI moves the program's blocks, and so changes which overlap checks fail needlessly. The original loops round otherwise.
		got, err = transformed.expect(want, s)
		if s.ranks > 0 && errors.Is(err, errDiffers) && got.total("guard_failures") != want.total("guard_failures") {
			err = nil
		}
	}
	return want, got, err
}

// everySetting ends with a forced one, so that the last output shows which regions can run.
func everySetting() []setting {
	return []setting{unforced(), forced(1), forced(2), forced(5)}
}

// checkFolder runs a parallel subtest for each C file in dir at which h has its turn. So that none passes by falling back,
// accelerated names, by program, a function in which a region must have run.
func (h heddle) checkFolder(t *testing.T, dir string, accelerated map[string]string, test func(dir, source string) (output, error)) {
	sources, err := filepath.Glob(filepath.Join(dir, "*.c"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs in %s: %v", dir, err)
	}
	for name := range accelerated {
		if !slices.Contains(sources, filepath.Join(dir, name+".c")) {
			t.Errorf("%s has no program %s", dir, name)
		}
	}
	for i, source := range sources {
		if !h.hasTurn(i) {
			continue
		}
		name := strings.TrimSuffix(filepath.Base(source), ".c")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := test(t.TempDir(), source)
			if err != nil {
				t.Fatal(err)
			}
			t.Log("regions ran in", got.accelerated())
			if function, listed := accelerated[name]; listed && !slices.Contains(got.accelerated(), function) {
				t.Errorf("no region ran in %s", function)
			}
		})
	}
}
