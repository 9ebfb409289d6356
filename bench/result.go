package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// timing holds one contender's runs of one program. The times count only if err is nil.
type timing struct {
	seconds []float64
	first   *output // of the first run, or nil if that failed
	err     error
}

// result is everything measured for one program.
type result struct {
	name     string
	roof     roof
	timings  map[contender]timing // no entry for a contender that did not take part
	exactErr error                // from the bit-for-bit comparison of Heddle with gcc, or across thread counts

	// Only for ranks: the bytes that a contender sends, and the most memory that any of its ranks takes.
	sent, resident map[contender]float64

	// Only for derivatives.
	checkErr error   // from the comparison with each other and with a central difference
	regions  int     // how many ran in Heddle's build of the gradient
	smaller  *result // ADOL-C's run at the small size, if this size was over its budget
}

// prefixError says what err is about, and passes nil through.
func prefixError(subject string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", subject, err)
}

// passed reports whether Heddle is known to be right. Peers have no say in that.
func (r result) passed() bool {
	for c, t := range r.timings {
		if t.err != nil && !c.isPeer() {
			return false
		}
	}
	return r.exactErr == nil && r.checkErr == nil && (r.smaller == nil || r.smaller.passed())
}

// problems lists every failure, those of peers too.
func (r result) problems() []error {
	var problems []error
	for _, c := range slices.Sorted(maps.Keys(r.timings)) {
		problems = append(problems, prefixError(string(c), r.timings[c].err))
	}
	problems = append(problems, r.exactErr, r.checkErr)
	if r.smaller != nil {
		problems = append(problems, prefixError("at the small size", errors.Join(r.smaller.problems()...)))
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

// speedup returns how many times faster subject is than the fastest of rivals. A wrong result has
// no speed, so ok is false unless Heddle and at least one rival were right.
func (r result) speedup(subject contender, rivals ...contender) (ratio float64, ok bool) {
	var medians []float64
	for _, c := range rivals {
		if t, entered := r.timings[c]; entered && t.err == nil {
			medians = append(medians, median(t.seconds))
		}
	}
	if !r.passed() || len(medians) == 0 {
		return 0, false
	}
	return slices.Min(medians) / median(r.timings[subject].seconds), true
}

// ofRoof returns the fraction of the program's roof that Heddle reached, if it has one and Heddle
// was right.
func (r result) ofRoof(machine peaks) (fraction float64, ok bool) {
	least, ok := r.roof.leastSeconds(machine)
	if !ok || !r.passed() {
		return 0, false
	}
	return least / median(r.timings[heddle].seconds), true
}
