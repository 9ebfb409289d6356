// Heddle is a compiler for C and Fortran that runs the loops of unmodified programs in parallel.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"heddle/internal/driver"
	"heddle/internal/driver/host"
)

func main() {
	paceCollector()
	err := driver.Interruptible(func(ctx context.Context) error { return run(ctx, os.Args[0], os.Args[1:]) })
	if exit, ok := errors.AsType[*host.ExitError](err); ok {
		os.Exit(exit.Status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "heddle: error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, program string, args []string) error {
	if command := map[string]string{"heddle-cc": "cc", "cc": "cc", "heddle-fc": "fc", "gfortran": "fc"}[filepath.Base(program)]; command != "" {
		args = slices.Insert(args, 0, command)
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	own, rest := splitArgs(args)
	if at := slices.Index(rest, "-module"); at >= 0 && own[0] == "fc" {
		// fpm says this to a compiler whose name it does not know.
		rest[at] = "-J"
	}
	parser, err := kong.New(&commands{},
		kong.Name("heddle"),
		kong.Description("Heddle compiles unmodified C and Fortran into a program that uses every core and vector unit, with the same results."),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(rest),
		kong.BindSingletonProvider(lineOf),
		kong.BindSingletonProvider(newSession))
	if err != nil {
		return err
	}
	command, err := parser.Parse(own)
	if err != nil {
		return fmt.Errorf("%w (see heddle --help)", err)
	}
	return command.Run()
}
