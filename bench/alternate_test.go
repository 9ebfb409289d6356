package main

import (
	"errors"
	"testing"
	"time"
)

func shellRunner() runner {
	return runner{opts: options{repeat: 2, threads: 2, timeout: time.Minute, tolerance: 1e-6}}
}

// printing returns a command that stands in for a program. The shell expands the arguments.
func printing(hash, checksum string) []string {
	return []string{"sh", "-c",
		"echo hash " + hash + "; echo checksum " + checksum + "; echo seconds 1 >&2; echo roof latency 0 >&2"}
}

func TestAlternateChecksEachEntryAgainstItsOwnReference(t *testing.T) {
	errBuild := errors.New("did not build")
	timings := shellRunner().alternate(t.Context(), []entry{
		{contender: gcc, reference: gcc, command: printing("0", "1")},
		{contender: tangent, reference: tangent, err: errBuild},
		{contender: gradient, reference: gradient, command: printing("0", "2")},
		{contender: heddleGradient, reference: gradient, command: printing("0", "2")},
		{contender: adolc, reference: gradient, command: printing("0", "1")},
	})
	for c, want := range map[contender]error{
		gcc: nil, tangent: errBuild, gradient: nil, heddleGradient: nil, adolc: errMismatch,
	} {
		if got := timings[c]; !errors.Is(got.err, want) || want == nil && len(got.seconds) != 2 {
			t.Errorf("%s: got %+v, want error %v", c, got, want)
		}
	}
}
