// Package host finds and runs the user's own compiler and its tools.
package host

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"heddle/internal/driver/gccargs"
)

// callersVariable lists the compilers that the Heddle processes above this one
// have started. One that leads back here is a wrapper around Heddle.
const callersVariable = "HEDDLE_CALLERS"

// KillDelay is how long a cancelled tool gets to clean up.
const KillDelay = 2 * time.Second

// Compiler is the host compiler.
type Compiler struct {
	// Name is the command as the user would type it.
	Name []string
	// Flags are the options that followed it. They belong at the start of the user's command line.
	Flags gccargs.Line
	path  string
	// Dir, if not empty, is where the compiler runs.
	Dir string
	// TempDir, if not empty, is where the steps that Output runs keep their temporary files.
	TempDir string
}

// Streams are a command's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// ExitError is the failure of a tool that has already said why.
type ExitError struct{ Status int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Status) }

// ToolError is the failure of a tool whose messages were captured.
type ToolError struct {
	Tool, Messages string
	Status         int
}

func (e *ToolError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s exited with status %d:\n%s", e.Tool, e.Status, e.Messages))
}

// Find returns the C compiler that HEDDLE_CC names, or else cc. It passes over Heddle itself.
func Find() (Compiler, error) {
	return find("C", "HEDDLE_CC", "gcc", "gcc or clang", "cc", "gcc", "clang")
}

// FindFortran returns the compiler that HEDDLE_FC names, or else gfortran. It compiles the kernels' C too.
func FindFortran() (Compiler, error) {
	return find("Fortran", "HEDDLE_FC", "gfortran", "gfortran", "gfortran")
}

func find(language, variable, debianPackage, choices string, names ...string) (Compiler, error) {
	if name := gccargs.Split(os.Getenv(variable)); len(name) > 0 {
		path, sawHeddle := search(name[0])
		if path != "" {
			command, flags := gccargs.SplitCommand(name)
			return Compiler{Name: command, Flags: flags, path: path}, nil
		}
		if !sawHeddle {
			return Compiler{}, fmt.Errorf("%s names %s, which was not found: install it, or name %s", variable, name[0], choices)
		}
	}
	for _, name := range names {
		if path, _ := search(name); path != "" {
			return Compiler{Name: []string{name}, path: path}, nil
		}
	}
	return Compiler{}, fmt.Errorf("no %s compiler was found: install %s (apt-get install %[2]s), or set %s", language, debianPackage, variable)
}

// commandIn returns the words of a variable, or the default's if it has none.
func commandIn(variable, byDefault string) []string {
	return gccargs.Split(cmp.Or(strings.TrimSpace(os.Getenv(variable)), byDefault))
}

// search returns the first program of that name that is not Heddle.
func search(name string) (path string, sawHeddle bool) {
	candidates := []string{name}
	if !strings.ContainsRune(name, filepath.Separator) {
		candidates = nil
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	self, _ := os.Executable() // Without it, callersVariable still ends the recursion.
	callers := filepath.SplitList(os.Getenv(callersVariable))
	for _, candidate := range candidates {
		path, err := filepath.Abs(candidate)
		if err == nil {
			_, err = exec.LookPath(path)
		}
		if err != nil {
			continue
		}
		if !SameFile(path, self) && !slices.Contains(callers, path) {
			return path, sawHeddle
		}
		sawHeddle = true
	}
	return "", sawHeddle
}

// SameFile reports whether two paths name one regular file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// Nested reports whether this process was started, through a wrapper, as another Heddle's host compiler.
func Nested() bool { return os.Getenv(callersVariable) != "" }

// argv keeps the compiler's short name, which starts its messages, unless PATH
// leads elsewhere: gcc looks itself up there to find its own parts.
func (c Compiler) argv(args []string) []string {
	argv := slices.Concat(c.Name, args)
	if first, err := exec.LookPath(argv[0]); err != nil || first != c.path {
		argv[0] = c.path
	}
	return argv
}

func (c Compiler) environ() []string {
	callers := append(filepath.SplitList(os.Getenv(callersVariable)), c.path)
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, callersVariable+"=") })
	return append(env, callersVariable+"="+strings.Join(callers, string(filepath.ListSeparator)))
}

// Exec replaces this process by the compiler. It returns only if that fails.
func (c Compiler) Exec(args []string) error {
	return fmt.Errorf("cannot run %s: %w", c.path, syscall.Exec(c.path, c.argv(args), c.environ()))
}

func (c Compiler) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.path)
	cmd.Args, cmd.Env, cmd.Dir = c.argv(args), c.environ(), c.Dir
	cmd.WaitDelay = KillDelay
	return cmd
}

// Run runs the compiler in the user's sight. If it fails, the error is an *ExitError.
func (c Compiler) Run(ctx context.Context, streams Streams, args []string) error {
	cmd := c.command(ctx, args)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.In, streams.Out, streams.Err
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	status, err := Status(cmd.Run())
	if err == nil && status != 0 {
		return &ExitError{status}
	}
	return err
}

// Output runs the compiler out of sight and returns its standard output. If it fails, the error is a *ToolError.
func (c Compiler) Output(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := c.command(ctx, args)
	// These two would make the step append to the user's dependency file.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool {
		return strings.HasPrefix(entry, "DEPENDENCIES_OUTPUT=") || strings.HasPrefix(entry, "SUNPRO_DEPENDENCIES=")
	})
	cmd.Env = append(cmd.Env, "TMPDIR="+cmp.Or(c.TempDir, os.TempDir()))
	cmd.Stdin = bytes.NewReader(stdin)
	return capture(cmd)
}

// capture runs a tool in a process group of its own, so that cancelling it also stops cc1 and as.
func capture(cmd *exec.Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	status, err := Status(cmd.Run())
	if err == nil && status != 0 {
		err = &ToolError{Tool: filepath.Base(cmd.Args[0]), Messages: stderr.String(), Status: status}
	}
	return stdout.Bytes(), err
}

// Status turns the result of running a command into the status that a shell
// would report. The error is not nil if the command could not run at all.
func Status(result error) (int, error) {
	exit, ok := errors.AsType[*exec.ExitError](result)
	if !ok {
		return 0, result
	}
	if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return exit.ExitCode(), nil
}
