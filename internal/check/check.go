// Package check builds a program with and without Heddle, runs both and compares them.
package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"heddle/internal/driver"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
	"heddle/internal/terminal"
)

// ErrDiffer means that the two builds did not behave the same.
var ErrDiffer = errors.New("the two builds differ")

// Program is what to build, and how to run it.
type Program struct {
	Files, Flags []string
	Args         []string
	// Input names the file that is the program's standard input, if it has one.
	Input string
	// Bisect asks for the regions at fault, if the builds differ.
	Bisect bool
}

// outcome is what one run of the program did.
type outcome struct {
	stdout, stderr []byte
	status         int
	elapsed        time.Duration
}

func (o outcome) agrees(other outcome) bool {
	return o.status == other.status && bytes.Equal(o.stdout, other.stdout)
}

// trial is a program that can be built and run again and again, in dir.
type trial struct {
	session                driver.Session
	args, programArgs, env []string
	input                  []byte
	dir                    string
	// stage starts each report of progress.
	stage string
	// plain is what the host compiler's build did.
	plain outcome
}

// withTrial calls work with a trial of the program, and notes on what was added to its flags.
func withTrial(session *driver.Session, program Program, work func(t *trial, notes []string) error) error {
	args, notes, err := buildArgs(program)
	var input []byte
	if err == nil && program.Input != "" {
		input, err = os.ReadFile(program.Input)
	}
	if err != nil {
		return err
	}
	return driver.WithTempDir(func(dir string) error {
		return work(&trial{session: *session, args: driver.WithModulesIn(args, dir), programArgs: program.Args, input: input, dir: dir}, notes)
	})
}

// Run checks the program, and prints a report.
func Run(ctx context.Context, session *driver.Session, program Program) error {
	out := session.Streams.Out
	return withTrial(session, program, func(t *trial, notes []string) error {
		for _, note := range notes {
			fmt.Fprintln(out, "note:", note)
		}
		if err := t.buildPlain(ctx); err != nil {
			return err
		}
		heddle, err := t.runWith(ctx, session.Selects)
		if err != nil {
			return err
		}
		if t.plain, err = t.runPlain(ctx); err != nil {
			return err
		}
		verdict := report(out, t.plain, heddle)
		if verdict != nil && program.Bisect {
			if err := t.bisect(ctx, out); err != nil {
				return err
			}
		}
		return verdict
	})
}

// Observe builds the program with Heddle, runs it with more variables in its environment, and returns its standard error.
// Its progress is shown after the words in stage.
func Observe(ctx context.Context, session *driver.Session, program Program, stage string, env ...string) (stderr []byte, err error) {
	var ran outcome
	err = withTrial(session, program, func(t *trial, _ []string) (err error) {
		t.env, t.stage = env, stage
		ran, err = t.runWith(ctx, session.Selects)
		return err
	})
	if err == nil && ran.status != 0 {
		err = fmt.Errorf("the program ended with status %d\n%s", ran.status, ran.stderr)
	}
	return ran.stderr, err
}

func (t *trial) plainPath() string { return filepath.Join(t.dir, "plain") }

func (t *trial) show(doing string) (done func()) {
	return terminal.Progress(t.session.Streams.Err, "%s%s", t.stage, doing)
}

func (t *trial) buildPlain(ctx context.Context) error {
	defer t.show("building")()
	return t.session.BuildPlain(ctx, slices.Concat(t.args, []string{"-o", t.plainPath()}))
}

func (t *trial) runPlain(ctx context.Context) (outcome, error) {
	defer t.show("running the plain build")()
	return t.execute(ctx, t.plainPath())
}

// runWith builds the program with the selected regions, and runs it.
func (t *trial) runWith(ctx context.Context, selects func(driver.RegionID) bool) (outcome, error) {
	session, path := t.session, filepath.Join(t.dir, "heddle")
	session.Selects = selects
	defer t.show("building with Heddle")()
	// The plain build has shown the warnings.
	if err := session.Build(ctx, slices.Concat(t.args, []string{"-w", "-o", path})); err != nil {
		return outcome{}, err
	}
	t.show("running Heddle's build")
	if session.Target.HasRanks() {
		result, err := t.execute(ctx, append(host.MPILauncher(), path)...)
		if errors.Is(err, exec.ErrNotFound) {
			err = fmt.Errorf("%w: name MPI's launcher in HEDDLE_MPIRUN", err)
		}
		return result, err
	}
	return t.execute(ctx, path)
}

// buildArgs returns the command line that both builds share, and notes on what was added to it.
func buildArgs(program Program) (args, notes []string, err error) {
	if at := slices.IndexFunc(program.Files, gccargs.IsDatabase); at >= 0 {
		return nil, nil, fmt.Errorf("%s does not say how to link a program: name the sources, and give their flags after --", program.Files[at])
	}
	flags := gccargs.Parse(program.Flags)
	if misplaced := flags.Only(gccargs.Output, gccargs.NoLink, gccargs.NoObject); len(misplaced) > 0 {
		return nil, nil, fmt.Errorf("check builds a whole program in a place of its own, so it takes no %s", misplaced[0].Words[0])
	}
	if !flags.Has("-O*") {
		args = append(args, "-O2")
	}
	if !flags.Has("-ffp-contract=*") {
		args = append(args, "-ffp-contract=off")
		notes = append(notes, "both builds get -ffp-contract=off, since only then are identical bits promised")
	}
	if obstacle := flags.Obstacle(); obstacle != "" {
		notes = append(notes, "nothing is transformed: "+obstacle)
	}
	// Libraries must follow the files, and a -x must precede them.
	before, after := flags.Only(gccargs.Language).Words(), flags.Without(gccargs.Language).Words()
	return slices.Concat(before, program.Files, after, args, []string{"-lm"}), notes, nil
}

func (t *trial) execute(ctx context.Context, command ...string) (outcome, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], t.programArgs)...)
	if len(command) == 1 {
		cmd.Args[0] = "a.out" // The program may print its own name.
	}
	cmd.Env = slices.Concat(os.Environ(), []string{"HEDDLE_STATS=1"}, t.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(t.input), &stdout, &stderr
	cmd.WaitDelay = host.KillDelay
	started := time.Now()
	status, err := host.Status(cmd.Run())
	return outcome{stdout.Bytes(), stderr.Bytes(), status, time.Since(started)}, errors.Join(err, ctx.Err())
}
