package main

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"heddle/internal/driver"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

// givenArgs are the arguments that belong to the host compiler, and hostArgs are those after any in HEDDLE_CC or HEDDLE_FC.
type (
	givenArgs []string
	hostArgs  []string
)

// givenLine holds the sources and flags of a command that reads some.
type givenLine gccargs.Line

// splitArgs separates Heddle's own arguments from the host compiler's, which
// follow "--", or in cc and fc follow Heddle's options.
func splitArgs(args []string) ([]string, givenArgs) {
	if args[0] != "cc" && args[0] != "fc" {
		if i := slices.Index(args, "--"); i >= 0 {
			return args[:i], args[i+1:]
		}
		return args, nil
	}
	own := 1
	for ; own < len(args); own++ {
		// gcc would take a --target that stands alone for --target-help.
		if own+1 < len(args) && gccargs.IsHeddles(args[own]+"="+args[own+1]) && !strings.Contains(args[own], "=") {
			own++
		} else if !gccargs.IsHeddles(args[own]) {
			break
		}
	}
	if slices.Equal(args[own:], []string{"--help"}) || slices.Equal(args[own:], []string{"-h"}) {
		own++
	}
	return args[:own], args[own:]
}

// reader is a command that reads sources.
type reader interface {
	files() []string
}

// givenLineOf puts the flags first, so that a -x among them applies to the files.
func givenLineOf(command *kong.Context, flags givenArgs) (givenLine, error) {
	reads, ok := reflect.TypeAssert[reader](command.Selected().Target)
	if !ok {
		return nil, nil
	}
	if option := gccargs.Parse(flags).Incomplete(); option != "" {
		return nil, bare(fmt.Errorf("the flag %s lacks its value", option))
	}
	line, err := gccargs.Parse(slices.Concat(flags, reads.files())).WithDatabase()
	return givenLine(line), bare(err)
}

func lineOf(session *driver.Session, line givenLine) gccargs.Line {
	return gccargs.Line(line).After(session.Host.Flags)
}

func hostArgsOf(session *driver.Session, args givenArgs) hostArgs {
	return append(session.Host.Flags.Words(), args...)
}

// newSession gives a command gfortran as its host if it needs that.
func newSession(command *kong.Context, line givenLine) (*driver.Session, error) {
	isFortran := command.Selected().Name == "fc" || slices.ContainsFunc(line, gccargs.Arg.IsFortran)
	session, err := driver.NewSession(host.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, isFortran)
	return session, bare(err)
}

// bareError is shown without the names of types that kong puts before a provider's error.
type bareError struct{ error }

func bare(err error) error {
	if err == nil {
		return nil
	}
	return bareError{err}
}
