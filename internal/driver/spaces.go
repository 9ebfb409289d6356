package driver

import (
	"context"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	heddlert "heddle/runtime"

	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

// SpacesSource returns the runtime for a target that has other memory spaces.
func SpacesSource(target compile.Target) heddlert.File {
	return heddlert.SpacesSource(string(target), string(target.Driver()), target.HasRanks())
}

// SpacesFlags returns the flags that the runtime for other memory spaces is compiled with, besides MPI's own.
// If it is alone, it starts no job, and every region runs on the process's own threads.
func SpacesFlags(line gccargs.Line, alone bool) []string {
	// SimGrid would otherwise put its own allocator in place of the one that the program uses.
	flags := append(RuntimeFlags(line), "-fPIC", "-DSMPI_NO_OVERRIDE_MALLOC")
	if alone {
		flags = append(flags, "-DHEDDLE_ALONE", "-fvisibility=hidden")
	}
	return flags
}

// linkWithSpaces runs a build that links, with the runtime for other memory spaces and what that needs.
func (s *Session) linkWithSpaces(ctx context.Context, line gccargs.Line, build func(*Session) error) error {
	link := func(alone bool, hidden ...string) error {
		return WithTempDir(func(dir string) (err error) {
			with := *s
			if with.spacesLibraries, err = s.buildSpaces(ctx, line, alone, filepath.Join(dir, "ranks.o")); err != nil {
				return err
			}
			if script := filepath.Join(dir, "hidden.map"); len(hidden) > 0 {
				if err := os.WriteFile(script, []byte("{ local: "+strings.Join(hidden, "; ")+"; };\n"), 0o600); err != nil {
					return err
				}
				with.spacesLibraries = append(with.spacesLibraries, "-Xlinker", "--version-script="+script)
			}
			return build(&with)
		})
	}
	output := line.OutputOf(gccargs.Arg{})
	if line.Has("-shared") {
		s.Warn(output + " is a shared library, so its loops run only on this process's threads")
		return link(true)
	}
	if err := link(false); err != nil {
		return err
	}
	imported := dynamicNames(output, func(symbol elf.Symbol) bool { return symbol.Section == elf.SHN_UNDEF })
	// A sanitizer's stand-ins are weak.
	defined := dynamicNames(output, func(symbol elf.Symbol) bool {
		return symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL
	})
	switch {
	case s.Target.HasRanks() && slices.ContainsFunc(imported, startsMPI):
		s.Warn(output + callsMPIWarning)
		return link(true)
	case slices.Contains(defined, "malloc") && !slices.Contains(defined, "malloc_usable_size"):
		s.Warn(output + " has its own malloc but no malloc_usable_size, so its loops run only on this process's threads")
		return link(true)
	}
	// MPI's libraries would call the program's own connect, say, in place of the C library's.
	library, err := s.Host.CLibrary(ctx, targetFlags(line))
	taken := dynamicNames(library, func(symbol elf.Symbol) bool {
		return symbol.Section != elf.SHN_UNDEF && elf.ST_TYPE(symbol.Info) != elf.STT_OBJECT
	})
	if hidden := slices.DeleteFunc(defined, func(name string) bool { return !slices.Contains(taken, name) || allocatorName.MatchString(name) }); len(hidden) > 0 {
		return link(false, hidden...)
	}
	return err
}

// allocatorName matches what a program may replace for all its libraries, by glibc's manual.
var allocatorName = regexp.MustCompile(`^((m|c|re|v|pv|aligned_)alloc|c?free|(posix_)?memalign|malloc_usable_size)$`)

// buildSpaces compiles the runtime for other memory spaces into object, and returns the arguments that link it.
func (s *Session) buildSpaces(ctx context.Context, line gccargs.Line, alone bool, object string) ([]string, error) {
	var mpi gccargs.Line
	if s.Target.HasRanks() {
		flags, err := host.MPIFlags(ctx)
		if err != nil {
			return nil, err
		}
		mpi = slices.Concat(flags, gccargs.Parse(s.METISFlags(ctx, line)))
	}
	macros, err := s.Host.Macros(ctx, line.CompileFlags())
	if err != nil {
		return nil, err
	}
	source := SpacesSource(s.Target)
	text, args := withRuntimeHeaders(source.Name, source.Text), slices.Concat(SpacesFlags(line, alone), mpi.SourceFlags(), []string{"-w", "-x", gccargs.LanguageC})
	var header []byte
	if s.Target.HasRanks() {
		// The cache must not outlive an upgrade of MPI.
		header, err = s.Host.Output(ctx, []byte("#include <mpi.h>\n"), append(slices.Clip(args), "-E", "-dD", gccargs.Stdin)...)
	}
	if err == nil {
		err = s.cachedObject(macros, append([]string{string(text), string(header)}, args...), object, func() error {
			_, err := s.Host.Output(ctx, text, append(args, gccargs.Stdin, "-c", "-o", object)...)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("compiling the runtime for other memory spaces: %w", err)
	}
	return slices.Concat([]string{"-Xlinker", object}, mpi.Only(gccargs.Link).Words(), []string{"-ldl"}), nil
}

// dynamicNames returns the names of some of the symbols that a linked file shares with others.
func dynamicNames(path string, wanted func(elf.Symbol) bool) (names []string) {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	symbols, _ := file.DynamicSymbols() // A static program has none.
	for _, symbol := range symbols {
		if wanted(symbol) {
			names = append(names, symbol.Name)
		}
	}
	return names
}
