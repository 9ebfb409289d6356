package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// longRun is the objective that tests a gradient's memory. It has one size.
const longRun = "long_run"

// The exit statuses of derivatives/driver.
const (
	statusMismatch   = 3
	statusOverBudget = 4
)

var errNoGradient = errors.New("no gradient to compare")

// measureDerivatives times p and its derivatives under every contender, and checks the results.
func (r runner) measureDerivatives(ctx context.Context, p program) result {
	res, entries := r.timeDerivatives(ctx, p, r.opts.contenders)

	threaded := entries[slices.Index(r.opts.contenders, heddleGradient)]
	err := errNoGradient
	if t := res.timings[heddleGradient]; t.err == nil {
		res.regions, err = r.checkThreadCounts(ctx, threaded.command, *t.first)
	}
	res.exactErr = prefixError("across thread counts", err)

	if r.size != small && exitedWith(res.timings[adolc].err, statusOverBudget) {
		delete(res.timings, adolc)
		r.size = small
		smaller, _ := r.timeDerivatives(ctx, p, []contender{gcc, gradient, adolc})
		res.smaller = &smaller
	}
	return res
}

func (r runner) measureLongRun(ctx context.Context, p program) result {
	res, _ := r.timeDerivatives(ctx, p, []contender{gcc, gradient, heddleGradient})
	return res
}

// timeDerivatives times the contenders and checks what heddle ad wrote. It also returns their entries.
func (r runner) timeDerivatives(ctx context.Context, p program, contenders []contender) (result, []entry) {
	made := r.prepare(ctx, p)
	var entries []entry
	for _, c := range contenders {
		entries = append(entries, r.enter(ctx, c, made))
	}
	res := result{name: p.name, timings: r.alternate(ctx, entries)}

	err := errNoGradient
	if res.timings[gradient].err == nil {
		err = r.checkDerivatives(ctx, made)
	}
	res.checkErr = prefixError("check", err)
	return res, entries
}

// checkDerivatives has the driver compare the gradient, the tangent and a central difference.
func (r runner) checkDerivatives(ctx context.Context, made parts) error {
	command, err := r.buildChecker(ctx, made)
	if err != nil {
		return err
	}
	_, _, err = r.execute(ctx, command, nil)
	if exitedWith(err, statusMismatch) {
		return fmt.Errorf("%w: %w", errMismatch, err)
	}
	return err
}

// checkThreadCounts tests that a gradient's bits do not depend on the number of threads, with every
// region forced to run. Kernels may contract where the loops that they replace do not, so the bits
// need only be close to those of the unforced run.
func (r runner) checkThreadCounts(ctx context.Context, command []string, unforced output) (regions int, err error) {
	var serial output
	for _, threads := range []int{1, 2, 5} {
		setting := "OMP_NUM_THREADS=" + strconv.Itoa(threads)
		out, err := r.run(ctx, command, setting, "HEDDLE_FORCE=1", "HEDDLE_STATS=1")
		if err == nil && threads == 1 {
			serial, err = out, out.checkClose(unforced, r.opts.tolerance)
		} else if err == nil {
			err = out.checkIdentical(serial)
		}
		if err != nil {
			return regions, prefixError(setting, err)
		}
		regions = max(regions, out.regionsRan())
	}
	return regions, nil
}
