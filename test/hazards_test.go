package test

import (
	"path/filepath"
	"testing"
)

func TestHazardsMatchGCC(t *testing.T) {
	t.Parallel()
	accelerated := map[string]string{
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
	checkFolder(t, "../testdata/hazards", accelerated, func(dir, source string) (output, error) {
		settings := everySetting()
		if filepath.Base(source) == "small-loop-called-often.c" {
			// Forcing threads on it would start millions of parallel sections, which takes minutes.
			settings = []setting{unforced(), forced(1)}
		}
		_, got, err := matchesGCC(dir, []string{"-O2", source}, settings...)
		return got, err
	})
}
