// Bench times the C programs in bench/programs under Heddle, gcc, Graphite, Polly and OpenBLAS,
// and checks that their results agree. With -portable it compares Heddle's builds with and without
// -march=native instead. With -derivatives it times the derivatives that heddle ad writes for the
// objectives in bench/derivatives, beside ADOL-C's. With -ranks it times the MPI target,
// with -gpu the CUDA target, and with -fortran the twins in bench/fortran.
//
// Usage:
//
//	go run ./bench [flags] [NAME...]
//
// The exit status is non-zero if Heddle or the reference fails, or if their results differ.
// A peer's failure is only marked in the table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

func main() {
	opts, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err == nil {
		err = run(opts)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(opts options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	find, plan := findPrograms, runner.programSuites
	switch opts.mode {
	case derivativesMode:
		find, plan = findObjectives, runner.derivativeSuites
	case ranksMode:
		find, plan = findRankPrograms, runner.rankSuites
	case gpuMode:
		find, plan = findGPUPrograms, runner.gpuSuites
	case fortranMode:
		find, plan = findTwins, runner.fortranSuites
	}
	programs, err := find(opts.dir, opts.names)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "heddle-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	coreType, warning := chooseCoreType(os.Getenv("OPENBLAS_CORETYPE"), detectCoreType())
	if warning != "" && slices.Contains(opts.contenders, openBLAS) {
		fmt.Fprintln(os.Stderr, "bench: warning:", warning)
	}
	r := runner{opts: opts, scratch: scratch, coreType: coreType}
	if err := r.checkTools(ctx); err != nil {
		return err
	}

	suites, err := plan(r, ctx, programs)
	if err != nil {
		return err
	}
	return r.report(ctx, suites)
}
