// Heddle is a compiler for C and Fortran that runs the loops of unmodified programs in parallel.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	switch {
	case len(args) == 0 || args[0] == "help":
		args = append(args[min(len(args), 1):], "--help")
	case args[0] == "--version":
		args[0] = "version"
	}
	own, rest := splitArgs(args)
	parser, err := kong.New(&commands{},
		kong.Name("heddle"),
		kong.Description("Heddle compiles unmodified C and Fortran into a program that uses every core and vector unit, with the same results."),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(rest),
		kong.BindSingletonProvider(givenLineOf),
		kong.BindSingletonProvider(newSession),
		kong.BindSingletonProvider(lineOf),
		kong.BindSingletonProvider(hostArgsOf))
	if err != nil {
		return err
	}
	command, err := parser.Parse(own)
	if err == nil {
		err = command.Run()
	} else if start, _, _ := strings.Cut(err.Error(), ", did you mean"); strings.HasPrefix(start, "unknown flag -") && !strings.HasPrefix(start, "unknown flag --") {
		err = fmt.Errorf("%s: the compiler's flags go last, after --", start)
	} else {
		err = fmt.Errorf("%w (see heddle --help)", err)
	}
	if cause, ok := errors.AsType[bareError](err); ok {
		return cause.error
	}
	return err
}
