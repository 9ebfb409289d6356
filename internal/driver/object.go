package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"heddle/internal/cache"
	"heddle/internal/compile"
	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
	heddlert "heddle/runtime"
)

// buildObject compiles a translated source, its kernels and a private copy of
// the runtime into one object. No temporary name reaches its debug information.
func (s *Session) buildObject(ctx context.Context, source *Source, result *compile.Result, object string) error {
	line := source.line
	rewritten, err := writeRewritten(source, result, object)
	if err != nil {
		return err
	}
	kernels, err := s.withImage(ctx, result, object)
	if err != nil {
		return err
	}
	piped := []string{"-x", gccargs.LanguageC, gccargs.Stdin}
	parts := []struct {
		name  string
		args  []string
		stdin []byte
		// reused parts are the same for every source.
		reused bool
	}{
		// ld -r silently drops code when only some of its inputs hold LTO bytecode.
		{"rewritten source", append(rewritten, "-fno-lto"), nil, false},
		{"kernels", append(KernelFlags(line, s.Target, source.Input.IsFortran()), piped...), withRuntimeHeaders(source.Input.Stem()+"_kernels.c", kernels), false},
		{"runtime", append(RuntimeFlags(line), piped...), withRuntimeHeaders(heddlert.Source().Name, heddlert.Source().Text), true},
	}
	join := append(targetFlags(line), "-w", "-r", "-nostdlib", "-Wl,--build-id=none", "-o", object)
	group, groupCtx := errgroup.WithContext(ctx)
	for i, part := range parts {
		path := fmt.Sprintf("%s.%d.o", object, i)
		join = append(join, path)
		build := func() error {
			if _, err := s.Host.Output(groupCtx, part.stdin, slices.Concat(part.args, []string{"-w", "-c", "-o", path})...); err != nil {
				return fmt.Errorf("compiling the %s: %w", part.name, err)
			}
			return nil
		}
		group.Go(func() error {
			if !part.reused {
				return build()
			}
			return s.cachedObject(source.macros, append([]string{string(part.stdin)}, part.args...), path, build)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if _, err := s.Host.Output(ctx, nil, join...); err != nil {
		return fmt.Errorf("joining the objects: %w", err)
	}
	return s.Host.Localize(ctx, targetFlags(line), object, slices.Concat(result.Symbols, heddlert.Symbols()))
}

// cachedObject has build write an object to path, unless this host has built it from the same inputs before.
// The macros tell the compiler's version, and what -march=native means here.
func (s *Session) cachedObject(macros host.Macros, inputs []string, path string, build func() error) error {
	return cache.File(append([]string{fmt.Sprint(s.Host.Name, macros)}, inputs...), path, build)
}

// writeRewritten writes a source with its seams beside its object, and returns the arguments that compile it.
func writeRewritten(source *Source, result *compile.Result, object string) ([]string, error) {
	if source.Input.IsFortran() {
		modules, path := object+".modules", object+".fortran"
		err := errors.Join(os.Mkdir(modules, 0o700), os.WriteFile(path, result.Rewritten, 0o600))
		line := withModulesIn(source.line, modules)
		return slices.Concat(line.SourceFlags(), fortranFlags(line, source.Input), SeamFlags(line), []string{"-nocpp", "-x", gccargs.LanguageFortran, path}), err
	}
	// clang takes the unit's name from the first line marker only in a file named *.i, and expands its predefined macros even there.
	text := declare(source.Input.Value, Stitch(source.Text, result.Seams), result.Declarations)
	return append(source.line.CompileFlags(), "-undef", object+".i"), os.WriteFile(object+".i", text, 0o600)
}

// withRuntimeHeaders names a generated file and pastes the runtime's headers in place of their #include.
func withRuntimeHeaders(name, text string) []byte {
	lineDirective := func(line int, file string) string { return fmt.Sprintf("#line %d %s\n", line, ctext.Quote(file)) }
	for _, header := range []heddlert.File{heddlert.RanksHeader(), heddlert.Header()} {
		if before, after, found := strings.Cut(text, "#include "+ctext.Quote(header.Name)); found {
			text = before + string(withRuntimeHeaders(header.Name, header.Text)) + "\n" + lineDirective(strings.Count(before, "\n")+1, name) + after
		}
	}
	return []byte(lineDirective(1, name) + text)
}
