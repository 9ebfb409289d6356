package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"heddle/internal/remark"
)

var errMismatch = errors.New("result differs from the reference's")

// output is what one run printed through bench.h.
type output struct {
	stdout   string
	stderr   string
	checksum float64
	seconds  float64
	roof     roof
}

func parseOutput(stdout, stderr string) (output, error) {
	checksum, err := labelledNumber(stdout, "checksum")
	if err != nil {
		return output{}, err
	}
	seconds, err := labelledNumber(stderr, "seconds")
	if err != nil {
		return output{}, err
	}
	roof, err := parseRoof(stderr)
	if err != nil {
		return output{}, err
	}
	return output{stdout: stdout, stderr: stderr, checksum: checksum, seconds: seconds, roof: roof}, nil
}

// labelledNumber reads the line "label NUMBER". It skips other lines, as runtimes print to stderr too.
func labelledNumber(text, label string) (float64, error) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, label+" "); ok {
			value, err := strconv.ParseFloat(strings.TrimSpace(rest), 64)
			if err != nil {
				return 0, fmt.Errorf("bad %s line: %w", label, err)
			}
			return value, nil
		}
	}
	return 0, fmt.Errorf("the program printed no %s line", label)
}

// peakBytes returns the peak resident memory, if the program printed it.
func (o output) peakBytes() (bytes float64, ok bool) {
	bytes, err := labelledNumber(o.stderr, "resident")
	return bytes, err == nil
}

// regionsRan counts the regions whose kernels ran, in a run under HEDDLE_STATS.
func (o output) regionsRan() int {
	ran := 0
	for _, stat := range remark.ParseStats([]byte(o.stderr)) {
		if stat.Ran > 0 {
			ran++
		}
	}
	return ran
}

// checkClose compares checksums within a relative tolerance, because compilers differ in which
// multiplications and additions they contract. NaNs and infinities never match.
func (o output) checkClose(want output, tolerance float64) error {
	if !math.IsInf(want.checksum, 0) && math.Abs(o.checksum-want.checksum) <= tolerance*math.Abs(want.checksum) {
		return nil
	}
	return fmt.Errorf("%w: checksum %.17g, want %.17g", errMismatch, o.checksum, want.checksum)
}

// checkIdentical compares all of stdout, which includes a hash of the result's bytes.
func (o output) checkIdentical(want output) error {
	if o.stdout == want.stdout {
		return nil
	}
	return fmt.Errorf("%w: printed %q, want %q", errMismatch, o.stdout, want.stdout)
}
