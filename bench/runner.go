package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"heddle/internal/remark"
	"heddle/internal/testenv"
)

var errTimeout = errors.New("timed out")

// runner starts the compilers and the programs they build.
type runner struct {
	opts     options
	scratch  string // folder for binaries
	coreType string // OPENBLAS_CORETYPE, or empty
	size     size
}

// checkTools builds an empty program with each contender, so that a missing tool is reported
// once and up front.
func (r runner) checkTools(ctx context.Context) error {
	source := filepath.Join(r.scratch, "empty.c")
	if err := os.WriteFile(source, []byte("int main(void) { return 0; }\n"), 0o600); err != nil {
		return err
	}
	for _, c := range r.opts.contenders {
		if _, err := r.build(ctx, c, source); err != nil {
			remedy := c.toolchain(r.opts).remedy
			if c.isPeer() {
				remedy += ", or leave it out of -peers"
			}
			return fmt.Errorf("%s cannot build an empty program; if it is missing, %s\n%w", c, remedy, err)
		}
	}
	return nil
}

// build compiles source and returns the binary, which lasts until c's next build.
func (r runner) build(ctx context.Context, c contender, source string, extraArgs ...string) (string, error) {
	binary := filepath.Join(r.scratch, string(c))
	return binary, r.compile(ctx, c, source, binary, extraArgs...)
}

// compile runs c's compiler on source. extraArgs are flags, or more inputs.
func (r runner) compile(ctx context.Context, c contender, source, out string, extraArgs ...string) error {
	t := c.toolchain(r.opts)
	argv := slices.Concat(t.command, r.opts.flags, extraArgs,
		[]string{r.size.flag(), source, "-o", out}, t.libs, []string{"-lm"})
	return r.runTool(ctx, argv, t.env)
}

// runTool runs a command for the file that it writes. An error shows the command.
func (r runner) runTool(ctx context.Context, argv, env []string) error {
	if _, _, err := r.execute(ctx, argv, env); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return nil
}

// run runs a benchmark binary once. env overrides the usual settings.
func (r runner) run(ctx context.Context, command []string, env ...string) (output, error) {
	stdout, stderr, err := r.execute(ctx, command, append(r.runEnv(), env...))
	if err != nil {
		return output{}, err
	}
	if r.opts.mode == ranksMode {
		stderr += "\nroof latency 0\n" // No roof is shown, and the examples print none.
	}
	out, err := parseOutput(stdout, stderr)
	if times := remark.ParseKernelTimes([]byte(stderr)); len(times) > 0 {
		out.seconds = 0
		for _, t := range times {
			out.seconds += t.Seconds
		}
	}
	return out, err
}

// exitedWith reports whether err comes from a program that ended with the given status.
func exitedWith(err error, status int) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == status
}

func (r runner) runEnv() []string {
	threads := strconv.Itoa(r.opts.threads)
	env := []string{"OMP_NUM_THREADS=" + threads, "OPENBLAS_NUM_THREADS=" + threads}
	if r.opts.mode == ranksMode {
		env = append(env, testenv.OpenMPI()...)
	}
	if r.opts.mode == gpuMode {
		env = append(env, "HEDDLE_FORCE=1", "HEDDLE_TIME_KERNELS=1")
	}
	if r.coreType != "" {
		env = append(env, "OPENBLAS_CORETYPE="+r.coreType)
	}
	return env
}

func (r runner) execute(ctx context.Context, argv, env []string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(ctx, r.opts.timeout)
	defer cancel()

	var outBuf, errBuf bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &outBuf, &errBuf
	// Kill the whole group: a compiler's surviving child would disturb later timings.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	switch err := cmd.Run(); {
	case err == nil:
		return outBuf.String(), errBuf.String(), nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", "", fmt.Errorf("%w after %v", errTimeout, r.opts.timeout)
	case errBuf.Len() > 0:
		return "", "", fmt.Errorf("%w\n%s", err, bytes.TrimSpace(errBuf.Bytes()))
	default:
		return "", "", err
	}
}
