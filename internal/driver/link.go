package driver

import (
	"context"
	"slices"

	"heddle/internal/driver/gccargs"
)

// kernelLibraries returns the arguments that let a link resolve the calls that
// kernels make. A program with no kernel does not come to depend on them.
func (s *Session) kernelLibraries(ctx context.Context, line gccargs.Line) ([]string, error) {
	if line.Has("-r") {
		return nil, nil
	}
	// -fopenmp would do the same, but would also wake the pragmas in the user's sources.
	openMP, err := s.Host.OpenMPLibrary(ctx, targetFlags(line), line.Has("-static -static-pie"))
	if err != nil {
		return nil, err
	}
	return slices.Concat(s.spacesLibraries, []string{"-Wl,--push-state,--as-needed", "-Xlinker", openMP, "-lm", "-lpthread", "-Wl,--pop-state"}), nil
}

// mayLinkKernels reports whether the command links code that an earlier command
// may have transformed. A link of sources alone, as most configure probes are,
// cannot, and neither can one without the C library.
func mayLinkKernels(line gccargs.Line) bool {
	if !line.Links() || line.Has("-nostdlib -nodefaultlibs -nolibc") && !line.Has("-lc") {
		return false
	}
	return len(line.Only(gccargs.Input)) > len(line.Sources()) || line.Has("-l* -Wl,* -Xlinker")
}

// linksAlone reports whether the command makes a program of one source and the C library, so that no other code can name its symbols.
func linksAlone(line gccargs.Line) bool {
	const ordinary = "-lm -lc -lrt -lpthread -static -pie -no-pie -s -L*"
	return line.Links() && len(line.Sources()) == 1 && len(line.Only(gccargs.Input)) == 1 &&
		!slices.ContainsFunc(line.Only(gccargs.Link), func(arg gccargs.Arg) bool { return !gccargs.Line{arg}.Has(ordinary) })
}

// relink repeats the user's link with objects in place of the C sources.
func (s *Session) relink(ctx context.Context, line gccargs.Line, objects []string, output string) error {
	libraries, err := s.kernelLibraries(ctx, line)
	if err != nil {
		return err
	}
	var args []string
	for _, arg := range line.Without(gccargs.Output, gccargs.Language, gccargs.Report) {
		switch {
		case arg.SourceLanguage() != "":
			args, objects = append(args, objects[0]), objects[1:]
		case arg.Language != "":
			args = append(args, "-x", arg.Language, arg.Value, "-x", "none")
		default:
			args = append(args, arg.Words...)
		}
	}
	_, err = s.Host.Output(ctx, s.stdin, slices.Concat(args, libraries, []string{"-w", "-o", output})...)
	return err
}
