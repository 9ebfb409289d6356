package remark

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Measurement is what a run under HEDDLE_STATS counted for a region.
type Measurement struct {
	Calls         int64   `json:"calls"`
	Ran           int64   `json:"ran"`
	GuardFailures int64   `json:"guardFailures"`
	Seconds       float64 `json:"seconds"`
}

func (m *Measurement) String() string {
	text := fmt.Sprintf("%.3g s; the kernel ran in %d of %d calls", m.Seconds, m.Ran, m.Calls)
	if m.GuardFailures > 0 {
		text += fmt.Sprintf(", and %d failed a run-time check", m.GuardFailures)
	}
	return text
}

// Stat is one line that HEDDLE_STATS printed.
type Stat struct {
	Region, File string
	Measurement
}

// ParseStats picks the lines of HEDDLE_STATS out of a program's standard error.
func ParseStats(stderr []byte) []Stat {
	var stats []Stat
	for _, line := range regexp.MustCompile(`heddle: region (\S+) \((.*):\d+\) target=\S+ (.*)`).FindAllSubmatch(stderr, -1) {
		s := Stat{Region: string(line[1]), File: string(line[2])}
		_, err := fmt.Sscanf(string(line[3]), "calls=%d ran=%d guard_failures=%d seconds=%f", &s.Calls, &s.Ran, &s.GuardFailures, &s.Seconds)
		if err == nil {
			stats = append(stats, s)
		}
	}
	return stats
}

// Measure adds each stat to the nests of its region, and reports whether any has some.
// The build may have named a file from another directory, so its base name is the second choice.
func Measure(remarks []Remark, stats []Stat) (matched bool) {
	for _, s := range stats {
		spelling := filepath.Base
		if slices.ContainsFunc(remarks, func(r Remark) bool { return filepath.Clean(r.File) == filepath.Clean(s.File) }) {
			spelling = filepath.Clean
		}
		for i := range remarks {
			if r := &remarks[i]; r.Region == s.Region && spelling(r.File) == spelling(s.File) {
				sum := cmp.Or(r.Measured, &Measurement{})
				r.Measured = &Measurement{sum.Calls + s.Calls, sum.Ran + s.Ran, sum.GuardFailures + s.GuardFailures, sum.Seconds + s.Seconds}
				matched = true
			}
		}
	}
	return matched
}

// Rank puts the measured nests first, the slowest in front, and then the others by estimated work.
func Rank(remarks []Remark) {
	seconds := func(r Remark) float64 {
		if r.Measured == nil {
			return -1
		}
		return r.Measured.Seconds
	}
	slices.SortStableFunc(remarks, func(a, b Remark) int {
		return cmp.Or(cmp.Compare(seconds(b), seconds(a)), cmp.Compare(b.Work, a.Work))
	})
}

// KernelTime is what a program says of one of its devices' kernels under HEDDLE_TIME_KERNELS=1.
type KernelTime struct {
	Name    string
	Shape   [3]int
	Seconds float64
}

// ParseKernelTimes reads those lines of a program's standard error, and skips all others.
func ParseKernelTimes(stderr []byte) (times []KernelTime) {
	for line := range strings.Lines(string(stderr)) {
		var t KernelTime
		var nanoseconds int64
		if _, err := fmt.Sscanf(line, "heddle: kernel %s shape=%d,%d,%d nanoseconds=%d", &t.Name, &t.Shape[0], &t.Shape[1], &t.Shape[2], &nanoseconds); err == nil {
			t.Seconds = float64(nanoseconds) / 1e9
			times = append(times, t)
		}
	}
	return times
}
