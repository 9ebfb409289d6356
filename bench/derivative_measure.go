package main

import (
	"context"
	"errors"
	"fmt"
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
	res := r.timeDerivatives(ctx, p, r.opts.contenders)
	regions, err := r.checkThreadCounts(ctx, p)
	res.regions, res.exactErr = regions, prefixError("across thread counts", err)

	if r.size != small && exitedWith(res.timings[adolc].err, statusOverBudget) {
		delete(res.timings, adolc)
		r.size = small
		smaller := r.timeDerivatives(ctx, p, []contender{gcc, gradient, adolc})
		res.smaller = &smaller
	}
	return res
}

func (r runner) measureLongRun(ctx context.Context, p program) result {
	return r.timeDerivatives(ctx, p, []contender{gcc, gradient, heddleGradient})
}

// timeDerivatives times the contenders and checks what heddle ad wrote.
func (r runner) timeDerivatives(ctx context.Context, p program, contenders []contender) result {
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
	return res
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
// need only be close to those of the unforced run. It uses the small size, since forcing threads on
// millions of tiny calls takes minutes.
func (r runner) checkThreadCounts(ctx context.Context, p program) (regions int, err error) {
	r.size = small
	threaded := r.enter(ctx, heddleGradient, r.prepare(ctx, p))
	if threaded.err != nil {
		return 0, threaded.err
	}
	return r.compareThreadCounts(ctx, threaded.command)
}

func (r runner) compareThreadCounts(ctx context.Context, command []string) (regions int, err error) {
	unforced, err := r.run(ctx, command)
	if err != nil {
		return 0, err
	}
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
