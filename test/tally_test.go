package test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"heddle/test/generator"
)

// leastTransformedPercent of the kernels must run as regions, or the comparisons prove little.
const leastTransformedPercent = 30

type counts struct {
	kernels, transformed, failed int
}

func (c counts) String() string {
	return fmt.Sprintf("%d kernels, %d transformed, %d failed", c.kernels, c.transformed, c.failed)
}

// A tally counts random kernels by family, across parallel tests.
type tally struct {
	mutex    sync.Mutex
	total    counts
	families map[string]*counts
}

func (t *tally) add(program generator.Program, printed output, failed bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.families == nil {
		t.families = map[string]*counts{}
	}
	accelerated := printed.accelerated()
	for _, k := range program {
		if t.families[k.Family] == nil {
			t.families[k.Family] = &counts{}
		}
		for _, c := range []*counts{&t.total, t.families[k.Family]} {
			c.kernels++
			if slices.Contains(accelerated, k.Name) {
				c.transformed++
			}
			if failed {
				c.failed++
			}
		}
	}
}

// report logs the counts, and fails the test if too few kernels were transformed.
func (t *tally) report(test *testing.T) {
	for _, family := range slices.Sorted(maps.Keys(t.families)) {
		test.Logf("%s: %v", family, t.families[family])
	}
	test.Logf("in all: %v", t.total)
	if t.total.transformed*100 < t.total.kernels*leastTransformedPercent {
		test.Errorf("fewer than %d%% of the kernels ran as regions", leastTransformedPercent)
	}
}
