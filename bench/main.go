// Bench times the C programs in bench/programs under Heddle, gcc, Graphite, Polly and OpenBLAS,
// and checks that their results agree.
//
// Usage:
//
//	go run ./bench [flags] [NAME...]
//
// The exit status is non-zero if Heddle or the gcc reference fails, or if their results differ.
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
	"strings"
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

	programs, err := findPrograms(opts.dir, opts.names)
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

	var results []result
	var failed []string
	for i, p := range programs {
		fmt.Fprintf(os.Stderr, "[%d/%d] %s\n", i+1, len(programs), p.name)
		res := r.measure(ctx, p)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		for _, problem := range res.problems() {
			fmt.Fprintf(os.Stderr, "%s: %v\n", p.name, problem)
		}
		if !res.passed() {
			failed = append(failed, p.name)
		}
		results = append(results, res)
	}

	fmt.Print(formatSettings(opts, r.coreType), "\n", formatTable(opts.contenders, results), "\n", legend)
	if len(failed) > 0 {
		return fmt.Errorf("could not confirm that Heddle matches gcc on %s", strings.Join(failed, ", "))
	}
	return nil
}
