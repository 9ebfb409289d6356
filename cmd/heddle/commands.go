package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"heddle/internal/annotate"
	"heddle/internal/check"
	"heddle/internal/compile"
	"heddle/internal/doctor"
	"heddle/internal/driver"
	"heddle/internal/driver/gccargs"
	"heddle/internal/emit"
	"heddle/internal/remark"
	"heddle/internal/skelgen"
	"heddle/internal/tune"
)

type commands struct {
	CC      ccCommand      `cmd:"" name:"cc" help:"Compile and link, as a drop-in for gcc or clang."`
	FC      fcCommand      `cmd:"" name:"fc" help:"Compile and link, as a drop-in for gfortran."`
	Explain explainCommand `cmd:"" help:"Say what is done to each loop nest, or what prevents it."`
	Emit    emitCommand    `cmd:"" help:"Write readable sources and a Makefile that build without Heddle."`
	Check   checkCommand   `cmd:"" help:"Build with and without Heddle, run both, and compare output and time."`
	Tune    tuneCommand    `cmd:"" help:"Measure the shapes of the kernels on this machine's device, into a file for later builds."`
	AD      adCommand      `cmd:"" name:"ad" help:"Write the derivatives of procedures in C or Fortran, in the same language."`
	Skel    skelCommand    `cmd:"" help:"For go generate: compile the Go functions that a package gives to the skel library."`
	Doctor  doctorCommand  `cmd:"" help:"List the compilers, MPI and devices that are found, and how to get the others."`
	Version versionCommand `cmd:"" help:"Print the version."`

	Manual   manualCommand   `cmd:"" hidden:""`
	Complete completeCommand `cmd:"" hidden:""`
}

type targetOption struct {
	Target compile.Target `default:"cpu" help:"What to generate code for: cpu, mpi, cuda, opencl, mpi,cuda or mpi,opencl."`
	Tuning string         `placeholder:"FILE" help:"Give the devices' kernels the shapes that heddle tune has written to FILE."`
}

// AfterApply gives the session its target and its tuning.
func (o targetOption) AfterApply(session *driver.Session) (err error) {
	if session.Target = o.Target; !slices.Contains(compile.Targets(), o.Target) {
		return fmt.Errorf("target %q is not available: this version generates code for %v", o.Target, compile.Targets())
	}
	if o.Tuning != "" {
		session.Tuning.Shapes, err = tune.Read(o.Tuning)
	}
	return err
}

type sourceArgs struct {
	Files []string `arg:"" name:"file" help:"Sources in C or Fortran, or a compile_commands.json, or both. The compiler's flags follow them, after --."`
}

func (a sourceArgs) files() []string { return a.Files }

type ccCommand struct{ targetOption }

func (ccCommand) Help() string {
	return `Heddle's own options come first. All the remaining options are the host compiler's: HEDDLE_CC names it, and the default is cc. A link named heddle-cc runs this command too.

Examples:

	heddle cc -O2 -march=native solver.c -o solver -lm
	make CC="heddle cc"`
}

func (ccCommand) Run(ctx context.Context, session *driver.Session, args hostArgs) error {
	for _, target := range compile.Targets() {
		if option := "--target=" + string(target); slices.Contains(args, option) {
			return fmt.Errorf("%s must come first, before the compiler's own flags", option)
		}
	}
	return session.CC(ctx, args)
}

type fcCommand struct{ ccCommand }

func (fcCommand) Help() string {
	return `Heddle's own options come first. All the remaining options are the host compiler's: HEDDLE_FC names it, and the default is gfortran. A link named heddle-fc runs this command too.

Examples:

	heddle fc -O2 -march=native grid.f90 solver.f90 -o solver
	make FC="heddle fc"`
}

func (c fcCommand) Run(ctx context.Context, session *driver.Session, args hostArgs) error {
	if at := slices.Index(args, "-module"); at >= 0 {
		// fpm says this to a compiler whose name it does not know.
		args[at] = "-J"
	}
	return c.ccCommand.Run(ctx, session, args)
}

type explainCommand struct {
	targetOption
	sourceArgs
	JSON  bool   `xor:"format" help:"Print a JSON array with one object per loop nest."`
	HTML  string `xor:"format" placeholder:"FILE" help:"Write one self-contained page, with the tilings and the generated code."`
	Stats string `placeholder:"FILE" help:"Rank the nests by the times in FILE, the standard error of a run under HEDDLE_STATS=1."`
}

func (explainCommand) Help() string {
	return `The nests with the most work come first.

Examples:

	heddle explain solver.c -- -O2 -Iinclude
	heddle explain build/compile_commands.json
	HEDDLE_STATS=1 ./solver 2>stats.txt
	heddle explain --html solver.html --stats stats.txt solver.c`
}

func (c explainCommand) Run(ctx context.Context, session *driver.Session, line gccargs.Line) error {
	explanation, err := session.Explain(ctx, line, c.Stats)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return remark.WriteJSON(os.Stdout, explanation.Remarks)
	case c.HTML != "":
		return explanation.WritePage(c.HTML)
	}
	return remark.WriteText(os.Stdout, explanation.Remarks, explanation.Sources)
}

type emitCommand struct {
	targetOption
	sourceArgs
	Output  string         `short:"o" required:"" placeholder:"DIR" help:"The directory to write."`
	Fortran annotate.Style `placeholder:"STYLE" help:"Keep Fortran in Fortran, with its independent loops marked: openmp, concurrent or hpf."`
}

func (emitCommand) Help() string {
	return `Examples:

	heddle emit -o fast main.c solver.c -- -O2 -Iinclude
	make -C fast
	heddle emit --fortran=openmp -o marked grid.f90 solver.f90 -- -O2`
}

func (c emitCommand) Run(ctx context.Context, session *driver.Session, line gccargs.Line) error {
	if c.Fortran != "" {
		return emit.Annotate(ctx, session, line, c.Fortran, c.Output)
	}
	return emit.Run(ctx, session, line, c.Output)
}

// programArgs say how to build a program and run it.
type programArgs struct {
	targetOption
	Files []string `arg:"" name:"file" help:"Sources in C or Fortran. The compiler's flags follow them, after --."`
	Arg   []string `sep:"none" placeholder:"WORD" help:"An argument for the program. Repeat it for each one."`
	Input string   `placeholder:"FILE" help:"The program's standard input."`
}

func (a programArgs) files() []string { return a.Files }

type checkCommand struct {
	programArgs
	Bisect bool `help:"If the builds differ, find the regions at fault."`
}

func (checkCommand) Help() string {
	return `The exit status is not zero if the two differ in standard output or exit status.

Example:

	heddle check --arg=-n --arg=1000 --input=mesh.txt solver.c -- -O2 -march=native`
}

func (c checkCommand) Run(ctx context.Context, session *driver.Session, flags hostArgs) error {
	return check.Run(ctx, session, check.Program{Files: c.Files, Flags: flags, Args: c.Arg, Input: c.Input, Bisect: c.Bisect})
}

type tuneCommand struct {
	programArgs
	Output string `short:"o" required:"" placeholder:"FILE" help:"The file to write."`
}

func (tuneCommand) Help() string {
	return `The program is built and run seven times, so give it a short run of the usual size. No shape changes a result.

Example:

	heddle tune --target=cuda -o solver.tuning --arg=4096 solver.c -- -O2 -march=native
	heddle cc --target=cuda --tuning=solver.tuning -O2 -march=native solver.c -lm`
}

func (c tuneCommand) Run(ctx context.Context, session *driver.Session, flags hostArgs) error {
	return tune.Run(ctx, session, check.Program{Files: c.Files, Flags: flags, Args: c.Arg, Input: c.Input}, c.Output)
}

type skelCommand struct {
	Packages []string `arg:"" optional:"" name:"package" help:"Packages, as the go command names them. The default is the one in this directory."`
	Check    bool     `help:"Write nothing, and fail if a file is out of date."`
}

func (skelCommand) Help() string {
	return `It writes heddle_skel.go beside the package's own files. A function that no device can run is reported, and runs on the CPU.

Examples:

	//go:generate heddle skel
	heddle skel --check ./...`
}

func (c skelCommand) Run(ctx context.Context) error {
	return skelgen.Run(ctx, c.Packages, c.Check, os.Stderr)
}

type doctorCommand struct{}

func (doctorCommand) Help() string {
	return `The exit status is not zero if heddle cc lacks anything.

Example:

	HEDDLE_CC=clang heddle doctor`
}

func (doctorCommand) Run(ctx context.Context) error { return doctor.Run(ctx, os.Stdout) }

type versionCommand struct{}

func (versionCommand) Help() string {
	return `Example:

	heddle version`
}

func (versionCommand) Run() error {
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	_, err := fmt.Println("heddle", version)
	return err
}
