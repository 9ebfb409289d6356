package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

// CC is the drop-in compiler. If there is nothing to transform, the host may replace this process.
func (s *Session) CC(ctx context.Context, args []string) error { return s.build(ctx, args, true) }

// Build is CC for a caller that has more to do afterwards.
func (s *Session) Build(ctx context.Context, args []string) error { return s.build(ctx, args, false) }

// BuildPlain runs the host alone on a command line that it might reject only for its requests.
func (s *Session) BuildPlain(ctx context.Context, args []string) error {
	return s.toleratingRequests(ctx, gccargs.Parse(args), func(flags []string) error { return s.Host.Run(ctx, s.Streams, slices.Concat(args, flags)) })
}

func (s *Session) build(ctx context.Context, args []string, mayExec bool) error {
	given := gccargs.Parse(args)
	if host.Nested() {
		return s.leaveToHost(ctx, args, mayExec)
	}
	line, err := s.withTargetFlags(ctx, given)
	if err != nil {
		return err
	}
	if s.Target.Driver() == compile.CUDA && mayTransform(line) {
		if err := host.FindNVCC(); err != nil {
			return err
		}
	}
	for _, source := range line.Sources() {
		if output := line.OutputOf(source); line.MakesCode() && host.SameFile(source.Value, output) {
			return fmt.Errorf("the output %s would overwrite the source %s", output, source.Value)
		}
	}
	return s.toleratingRequests(ctx, line, func(flags []string) error {
		// Flags go first, since the user's last may lack its value.
		args := slices.Concat(flags, line[len(given):].Words(), args)
		switch {
		case !line.MakesCode():
			return s.leaveToHost(ctx, args, mayExec && flags == nil)
		case !s.Target.HasSpaces() || !line.Links() || line.Has("-r"):
			return s.buildBeside(ctx, line, args, mayExec && flags == nil)
		}
		if err := s.readStdin(line); err != nil {
			return err
		}
		return s.linkWithSpaces(ctx, line, func(s *Session) error { return s.buildBeside(ctx, line, args, false) })
	})
}

func (s *Session) leaveToHost(ctx context.Context, args []string, mayExec bool) error {
	if mayExec {
		return s.Host.Exec(args)
	}
	streams := s.Streams
	if s.stdin != nil {
		streams.In = bytes.NewReader(s.stdin)
	}
	return s.Host.Run(ctx, streams, args)
}

// buildBeside runs the user's command as it stands, which gives the diagnostics, the
// exit status, the side files and outputs to fall back on. Meanwhile it makes
// transformed outputs, and renames them over the plain ones.
func (s *Session) buildBeside(ctx context.Context, line gccargs.Line, args []string, mayExec bool) error {
	if mayLinkKernels(line) || s.spacesLibraries != nil {
		// Without the libraries the link still succeeds, unless it really has kernels.
		libraries, err := s.kernelLibraries(ctx, line)
		if err != nil && s.spacesLibraries != nil {
			return err
		}
		args = slices.Concat(args, libraries)
	}
	// clang would hand Fortran to another compiler.
	if !mayTransform(line) || !s.IsFortran && slices.ContainsFunc(line, gccargs.Arg.IsFortran) {
		return s.leaveToHost(ctx, args, mayExec)
	}
	if err := s.readStdin(line); err != nil {
		return err
	}
	workCtx, stopWork := context.WithCancel(ctx)
	defer stopWork()
	plain := start(func() (struct{}, error) {
		err := s.leaveToHost(ctx, args, false)
		if err != nil {
			stopWork()
		}
		return struct{}{}, err
	})
	b := &build{Session: *s, line: line, plain: plain}
	failure := WithTempDir(func(dir string) error {
		b.Host.TempDir = dir
		return b.transform(workCtx)
	})
	<-plain.done
	if plain.err != nil {
		return plain.err
	}
	return b.conclude(ctx, failure)
}

// mayTransform reports whether the command compiles sources that Heddle can read twice into files that it can replace.
func mayTransform(line gccargs.Line) bool {
	isSpecial := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.Mode().IsRegular()
	}
	sources := line.Sources()
	return len(sources) > 0 && line.Obstacle() == "" && !slices.ContainsFunc(sources, func(source gccargs.Arg) bool {
		output := line.OutputOf(source)
		return isSpecial(source.Value) || output == "-" || isSpecial(output)
	})
}

// build is Heddle's side of one cc command.
type build struct {
	Session
	line gccargs.Line
	// plain is the user's own command.
	plain *future[struct{}]
	units []unit
}

// unit is what became of one C source.
type unit struct {
	// object is the path of its object file, if Heddle made one.
	object   string
	warnings []string
	mayFuse  bool
	// fortran is the source, if it is in that language.
	fortran *Source
}

// transform builds the sources that have regions, and replaces the plain outputs.
func (b *build) transform(ctx context.Context) error {
	sources := b.line.Sources()
	b.units = make([]unit, len(sources))
	err := b.forEachSource(ctx, b.transformSource)
	if err != nil || !slices.ContainsFunc(b.units, func(u unit) bool { return u.object != "" }) {
		return err
	}
	var fortran []*Source
	for _, u := range b.units {
		fortran = append(fortran, u.fortran)
	}
	if err := checkModules(fortran); err != nil {
		return err
	}
	if b.line.Links() {
		return b.replaceProgram(ctx)
	}
	if _, err := b.plain.wait(ctx); err != nil {
		return err
	}
	// Of two sources with one base name, the host leaves the later one's object.
	objects := map[string]string{}
	for i, source := range sources {
		objects[b.line.OutputOf(source)] = b.units[i].object
	}
	for output, object := range objects {
		if object != "" {
			err = errors.Join(err, b.replace(ctx, output, object))
		}
	}
	return err
}

// forEachSource runs a step on every source, giving it a path for the source's object.
func (b *build) forEachSource(ctx context.Context, step func(context.Context, gccargs.Arg, *unit, string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, input := range b.line.Sources() {
		object := filepath.Join(b.Host.TempDir, fmt.Sprintf("%d.o", i))
		group.Go(func() error { return step(ctx, input, &b.units[i], object) })
	}
	return group.Wait()
}

// hugeSource is the size of preprocessed text from which translating takes hundreds of megabytes.
const hugeSource = 1 << 20

// transformSource makes a source's object if it has regions. Unless Strict, a failure costs only this source.
func (b *build) transformSource(ctx context.Context, input gccargs.Arg, u *unit, object string) (err error) {
	defer func() {
		if err != nil && !b.Strict {
			u.warnings, err = append(u.warnings, fallbackWarning(err)), nil
		}
	}()
	if input.IsFortran() {
		// Heddle reads only what gfortran has accepted, and needs the modules that it writes.
		if _, err := b.plain.wait(ctx); err != nil {
			return err
		}
	}
	source, err := b.preprocess(ctx, withModulesIn(b.line, b.Host.TempDir), input)
	if err != nil {
		return fmt.Errorf("%s: %w", input.Value, err)
	}
	if input.IsFortran() {
		u.fortran = source
	}
	result, err := b.Translate(ctx, source)
	if err != nil {
		return err
	}
	if len(source.Text) > hugeSource {
		// The host needs the memory more, and is far from done.
		debug.FreeOSMemory()
	}
	if u.warnings = result.Warnings; len(result.Seams) == 0 {
		return nil
	}
	if err := b.buildObject(ctx, source, result, object); err != nil {
		return fmt.Errorf("%s: %w", input.Value, err)
	}
	u.object, u.mayFuse = object, source.mayFuse
	return nil
}

// replaceProgram links again, with the transformed objects.
func (b *build) replaceProgram(ctx context.Context) error {
	err := b.forEachSource(ctx, func(ctx context.Context, input gccargs.Arg, u *unit, object string) (err error) {
		if u.object == "" {
			u.object = object
			if err := os.Mkdir(object+".own", 0o700); err != nil {
				return err
			}
			err = b.toleratingRequests(ctx, b.line, func(flags []string) error {
				_, err := b.Host.Output(ctx, b.stdin, sourceArgs(withModulesIn(b.line, object+".own"), input, append(flags, "-w", "-c", "-o", object)...)...)
				return err
			})
		}
		return err
	})
	if err != nil {
		return err
	}
	// The two links must not race for side files such as a map.
	if _, err := b.plain.wait(ctx); err != nil {
		return err
	}
	var objects []string
	for _, u := range b.units {
		objects = append(objects, u.object)
	}
	linked := filepath.Join(b.Host.TempDir, "linked")
	if err := b.relink(ctx, b.line, objects, linked); err != nil {
		return fmt.Errorf("linking: %w", err)
	}
	return b.replace(ctx, b.line.OutputOf(b.line.Sources()[0]), linked)
}

// conclude reports on a build whose plain outputs are in place. If it fails they
// are removed, or make would take them to be up to date.
func (b *build) conclude(ctx context.Context, failure error) error {
	// No package supplies a static libomp, and gcc 12 and the sources are as they are: none is a fault of Heddle's.
	fatal := failure != nil && b.Strict && !errors.Is(failure, host.ErrNoOpenMP) && !errors.Is(failure, errFused) && !errors.Is(failure, errSharedModule)
	if fatal || ctx.Err() != nil {
		for _, source := range b.line.Sources() {
			_ = os.Remove(b.line.OutputOf(source))
		}
		return errors.Join(failure, ctx.Err())
	}
	for _, u := range b.units {
		for _, warning := range u.warnings {
			b.Warn(warning)
		}
	}
	if failure != nil {
		b.Warn(fallbackWarning(failure))
	}
	return nil
}

func fallbackWarning(failure error) string { return "compiled unchanged: " + failure.Error() }
