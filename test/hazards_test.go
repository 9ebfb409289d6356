package test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// acceleratedHazards names, by program, a function in which a region must run.
func acceleratedHazards() map[string]string {
	return map[string]string{
		"aliased-row-pointers":         "multiply",
		"argmin-ties-zeros-nan":        "lowest",
		"callback-with-side-effect":    "main",
		"callee-reaches-past-its-row":  "main",
		"operands-in-host-order":       "main",
		"complex-folded-constants":     "rotate",
		"complex-seen-as-reals":        "smear",
		"swaps-seen-elsewhere":         "smooth",
		"long-loop-never-entered":      "main",
		"scratch-read-on-failure":      "run",
		"two-strides-one-array":        "mix",
		"dormant-openmp":               "main",
		"scatter-duplicate-indices":    "scatter",
		"store-changes-loop-bound":     "fill",
		"flat-index-past-row-end":      "decay",
		"float-sum-order":              "totals",
		"gauss-seidel-in-place":        "relax",
		"generated-name-collisions":    "product",
		"guarded-load-would-fault":     "adjust",
		"live-out-after-zero-trip":     "stamp",
		"macro-loops-line-func-assert": "paint",
		"negative-division-modulo":     "gather",
		"overlapping-pointers":         "blend",
		"small-loop-called-often":      "advance",
		"unsigned-wrap-narrow-counter": "fold",
	}
}

func TestHazardsMatchGCC(t *testing.T) {
	t.Parallel()
	unbiased.checkFolder(t, "../testdata/hazards", acceleratedHazards(), func(dir, source string) (output, error) {
		want, got, err := unbiased.matchesGCC(dir, []string{"-O2", source}, everySetting()...)
		if err == nil {
			err = matchesWithEachStrategy(dir, source, want)
		}
		return got, err
	})
}

// matchesWithEachStrategy checks that source prints want whichever strategy is favoured.
// Most change nothing in a given program, so it builds only those that give new kernels.
func matchesWithEachStrategy(dir, source string, want output) (failures error) {
	flags := []string{"-O2", "-ffp-contract=off"}
	seen := map[string]bool{"": true}
	for _, h := range everyHeddle() {
		var kernels []byte
		path, err := h.emit(dir, source, flags...)
		if err == nil && path != "" {
			kernels, err = os.ReadFile(path)
		}
		if err == nil && h != unbiased && !seen[string(kernels)] {
			var built executable
			if built, err = h.build(dir, append(flags, source)...); err == nil {
				_, err = built.expect(want, forced(3))
			}
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%v: %w", h, err))
		}
		seen[string(kernels)] = true
	}
	return failures
}

func TestUnknownStrategyIsRefused(t *testing.T) {
	t.Parallel()
	_, err := heddle{strategy: "fastest"}.build(t.TempDir(), "testdata/scatters.c")
	if err == nil || !strings.Contains(err.Error(), `HEDDLE_STRATEGY is "fastest", which is not one of`) {
		t.Fatalf("the error is %v, want one that names the variable and its value", err)
	}
	for _, h := range everyHeddle() {
		if !strings.Contains(err.Error(), string(h.strategy)) {
			t.Errorf("%q does not offer %s", err, h)
		}
	}
}
