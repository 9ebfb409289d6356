package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
)

// roofKind is what bounds a program, as bench.h prints it.
type roofKind string

const (
	doubleFlops roofKind = "double-flops"
	floatFlops  roofKind = "float-flops"
	bytesMoved  roofKind = "bytes"
	latency     roofKind = "latency"
)

// roof is a program's own statement of its bound. The zero value means that it never ran.
type roof struct {
	kind   roofKind
	amount float64 // operations or bytes in one timed run
}

func parseRoof(stderr string) (roof, error) {
	for _, kind := range []roofKind{doubleFlops, floatFlops, bytesMoved, latency} {
		if label := "roof " + string(kind); strings.Contains(stderr, label) {
			amount, err := labelledNumber(stderr, label)
			return roof{kind, amount}, err
		}
	}
	return roof{}, errors.New("the program printed no roof: call one of bench.h's bench_roof functions")
}

func (r roof) boundBy() string {
	switch r.kind {
	case doubleFlops, floatFlops:
		return "flops"
	case bytesMoved:
		return "bandwidth"
	case latency:
		return "latency"
	default:
		return absent
	}
}

// leastSeconds returns how long the run would take at the machine's peak, if one bounds it.
func (r roof) leastSeconds(machine peaks) (seconds float64, ok bool) {
	switch r.kind {
	case doubleFlops:
		return r.amount / machine.flops, true
	case floatFlops:
		return r.amount / (2 * machine.flops), true
	case bytesMoved:
		return r.amount / machine.bandwidth, true
	default:
		return 0, false
	}
}

// peaks is the most that the machine did on the benchmark's threads.
type peaks struct {
	flops     float64 // double-precision operations a second
	bandwidth float64 // bytes a second
}

// measurePeaks builds and runs the probe. It ignores -flags, since the peaks are the machine's.
func (r runner) measurePeaks(ctx context.Context) (peaks, error) {
	source, binary := filepath.Join(r.opts.dir, "probe", "peaks.c"), filepath.Join(r.scratch, "peaks")
	build := []string{"gcc", "-O3", "-march=native", "-fopenmp", source, "-o", binary, "-lm"}
	if _, _, err := r.execute(ctx, build, nil); err != nil {
		return peaks{}, err
	}
	return r.runProbe(ctx, binary)
}

func (r runner) runProbe(ctx context.Context, binary string) (peaks, error) {
	// Unbound threads can spend a run this short on one processor, which would halve the peaks.
	stdout, _, err := r.execute(ctx, []string{binary}, append(r.runEnv(), "OMP_PROC_BIND=spread"))
	if err != nil {
		return peaks{}, err
	}
	flops, flopsErr := labelledNumber(stdout, "flops")
	bandwidth, bandwidthErr := labelledNumber(stdout, "bandwidth")
	return peaks{flops, bandwidth}, errors.Join(flopsErr, bandwidthErr)
}
