// Package test drives the real heddle binary, with gcc as the oracle.
package test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"heddle/internal/compile"
	"heddle/internal/schedule"
	"heddle/internal/testenv"
)

const (
	goTimeout    = 10 * time.Minute
	buildTimeout = 2 * time.Minute
	runTimeout   = 3 * time.Minute
)

// These are set once, by TestMain. sharedDir lasts as long as the tests.
var heddleBinary, sharedDir string

func TestMain(m *testing.M) {
	if err := withHeddle(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// withHeddle runs the tests on the binary that HEDDLE_TEST_BINARY names, or else on a new one.
func withHeddle(m *testing.M) error {
	dir, err := os.MkdirTemp("", "heddle-test")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if heddleBinary, sharedDir = os.Getenv("HEDDLE_TEST_BINARY"), dir; heddleBinary == "" {
		heddleBinary = filepath.Join(dir, "heddle")
		if _, err := execute(goTimeout, nil, "go", "build", "-o", heddleBinary, "heddle/cmd/heddle"); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}

// dependOnSources makes go test drop its cached results when the compiler changes. It sees only
// the files that this process looks at while tests run, and not those that go build read.
var dependOnSources = sync.OnceFunc(func() {
	for _, root := range []string{"../cmd", "../internal", "../runtime", "../skel"} {
		_ = filepath.WalkDir(root, func(string, fs.DirEntry, error) error { return nil })
	}
})

// An executable is the path of a built program.
type executable string

// buildWithGCC compiles and links the sources and flags in args, into dir.
func buildWithGCC(dir string, args ...string) (executable, error) {
	return build(filepath.Join(dir, "plain"), nil, "gcc", args)
}

// A heddle is the compiler under test, with the strategy that it favours and the MPI or the kind of device that it builds for, if any.
type heddle struct {
	strategy schedule.Strategy
	mpi      implementation
	device   compile.Target
}

// An implementation of MPI is named by the suffix of Debian's mpicc and mpirun.
type implementation string

const (
	openMPI implementation = "openmpi"
	mpich   implementation = "mpich"
)

// unbiased leaves every choice to the cost model.
var unbiased = heddle{}

// everyHeddle returns the unbiased one, and then one for each strategy.
func everyHeddle() []heddle {
	all := []heddle{unbiased}
	for _, strategy := range schedule.Strategies() {
		all = append(all, heddle{strategy: strategy})
	}
	return all
}

func (h heddle) String() string { return "HEDDLE_STRATEGY=" + string(h.strategy) }

// env makes an internal failure an error, not a fallback.
func (h heddle) env() []string {
	env := []string{"HEDDLE_STRICT=1", "HEDDLE_CC=gcc", "HEDDLE_MPICC=mpicc." + string(h.mpi), h.String()}
	if h.device == compile.CUDA {
		return append(env, emulatorEnv()...)
	}
	return env
}

func (h heddle) target() string {
	return "--target=" + targetOf(h.mpi, h.device)
}

func targetOf(mpi implementation, device compile.Target) string {
	if mpi != "" {
		return strings.TrimSuffix("mpi,"+string(device), ",")
	}
	return string(cmp.Or(device, compile.CPU))
}

// build is like buildWithGCC.
func (h heddle) build(dir string, args ...string) (executable, error) {
	dependOnSources()
	return build(filepath.Join(dir, "transformed"+string(h.mpi)), h.env(), heddleBinary, append([]string{"cc", h.target()}, args...))
}

// emit writes the code for source into a new folder in dir, and returns the path of the kernels, or "" if there are none.
func (h heddle) emit(dir, source string, flags ...string) (string, error) {
	dir = filepath.Join(dir, "emitted"+string(h.strategy))
	_, err := execute(buildTimeout, h.env(), heddleBinary, append([]string{"emit", h.target(), "-o", dir, source, "--"}, flags...)...)
	if kernels, _ := filepath.Glob(filepath.Join(dir, "*_kernels.c")); len(kernels) == 1 {
		return kernels[0], err
	}
	return "", err
}

func build(path string, env []string, compiler string, args []string) (executable, error) {
	_, err := execute(buildTimeout, env, compiler, slices.Concat(args, []string{"-o", path, "-lm"})...)
	return executable(path), err
}

// A setting says how to run a program. The zero value runs it as a user would.
type setting struct {
	forcedThreads int
	// vectorBytes, if not 0, limits the version of the kernels that a build without -march chooses.
	vectorBytes int
	// ranks, if not 0, are started by the launcher of mpi.
	ranks int
	mpi   implementation
	// devices, if not 0, are of the given kind: PoCL's, or emulated ones.
	devices int
	device  compile.Target
}

// forced takes the fast path however little work there is.
func forced(threads int) setting { return setting{forcedThreads: threads} }

func unforced() setting { return setting{} }

func (s setting) on(mpi implementation, ranks int) setting {
	s.mpi, s.ranks = mpi, ranks
	return s
}

func (s setting) onDevices(kind compile.Target, count int) setting {
	s.device, s.devices = kind, count
	return s
}

func (s setting) String() string {
	text := "unforced"
	if s.forcedThreads > 0 {
		text = fmt.Sprintf("forced with OMP_NUM_THREADS=%d HEDDLE_VECTOR_BYTES=%s", s.forcedThreads, s.vectorLimit())
	}
	if s.ranks > 0 {
		text += fmt.Sprintf(" on %d ranks of %s", s.ranks, s.mpi)
	}
	if s.devices > 0 {
		text += fmt.Sprintf(" on %d devices of %s", s.devices, s.device)
	}
	return text
}

func (s setting) vectorLimit() string {
	if s.vectorBytes == 0 {
		return ""
	}
	return strconv.Itoa(s.vectorBytes)
}

// run fails if the program exits with an error or takes too long.
func (e executable) run(s setting, args ...string) (output, error) {
	env := []string{"HEDDLE_STATS=1", "HEDDLE_FORCE=0", "HEDDLE_VECTOR_BYTES=" + s.vectorLimit()}
	if s.forcedThreads > 0 {
		env = append(env, "HEDDLE_FORCE=1", "OMP_NUM_THREADS="+strconv.Itoa(s.forcedThreads))
	}
	command := append([]string{string(e)}, args...)
	if s.ranks > 0 {
		// MPI has leaks of its own. The ranks' threads outnumber the cores, and would spin away whole time slices.
		env = slices.Concat(env, []string{"ASAN_OPTIONS=detect_leaks=0", "OMP_WAIT_POLICY=passive"}, testenv.OpenMPI())
		command = append([]string{"mpirun." + string(s.mpi), "-np", strconv.Itoa(s.ranks)}, command...)
	}
	if s.devices > 0 {
		devices, err := deviceEnv(s.device, s.devices)
		if err != nil {
			return output{}, err
		}
		env = append(env, devices...)
	}
	got, err := execute(runTimeout, env, command[0], command[1:]...)
	if got.target = targetOf(s.mpi, s.device); err == nil && s.devices > 0 && strings.Contains(got.stderr, "runs on the CPU") {
		err = errors.New(got.stderr)
	}
	return got, err
}

// expect runs the program in each setting, and fails at the first that does not print want.
// It returns the last output, even then.
func (e executable) expect(want output, settings ...setting) (got output, err error) {
	for _, s := range settings {
		if got, err = e.run(s); err == nil {
			err = difference(want.stdout, got.stdout)
		}
		if err != nil {
			return got, fmt.Errorf("%v: %w", s, err)
		}
	}
	return got, nil
}

var errDiffers = errors.New("the output differs")

// difference describes the first line that differs, if any does.
func difference(want, got string) error {
	const end = "(end of output)"
	wantLines, gotLines := strings.Split(want+end, "\n"), strings.Split(got+end, "\n")
	for i := range min(len(wantLines), len(gotLines)) {
		if wantLines[i] != gotLines[i] {
			return fmt.Errorf("%w: line %d is %q, want %q", errDiffers, i+1, gotLines[i], wantLines[i])
		}
	}
	return nil
}

type output struct {
	stdout, stderr string
	// target is the one that the run was meant for.
	target string
}

var regionThatRan = regexp.MustCompile(`(?m)^heddle: region (\w+)_\d+ \(.* target=(\S+) .* ran=[1-9]`)

// accelerated returns the functions in which some region took its fast path on the target, sorted.
func (o output) accelerated() []string {
	functions := map[string][]string{}
	for _, match := range regionThatRan.FindAllStringSubmatch(o.stderr, -1) {
		functions[match[2]] = append(functions[match[2]], match[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(functions[o.target])))
}

// total adds up one of the statistics over all regions.
func (o output) total(statistic string) (sum int) {
	for _, match := range regexp.MustCompile(statistic+`=(\d+)`).FindAllStringSubmatch(o.stderr, -1) {
		count, _ := strconv.Atoi(match[1])
		sum += count
	}
	return sum
}

func (o output) bytesMoved() int { return o.total("bytes_moved") }

func execute(timeout time.Duration, env []string, name string, args ...string) (output, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // A launcher then ends its ranks.
	cmd.WaitDelay = time.Second                                              // A killed compiler's children may hold its pipes open.
	err := cmd.Run()
	if ctx.Err() != nil {
		err = fmt.Errorf("no result after %v", timeout)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%.3000s", filepath.Base(name), err, &stderr)
	}
	return output{stdout.String(), stderr.String(), "cpu"}, err
}
