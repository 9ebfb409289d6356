package test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heddle/internal/compile"
	"heddle/test/generator"
)

var (
	programCount = flag.Int("programs", 2, "random programs in each mode")
	kernelCount  = flag.Int("kernels", 5, "kernels in each random program")
	firstSeed    = flag.Uint64("seed", 1, "seed of the first random program")
	familyNames  = flag.String("families", "", "comma-separated families of kernels (default: all)")
	failureDir   = flag.String("failures", "", "folder for failing kernels (default: a new temporary one)")
)

func chosenFamilies(t *testing.T) []string {
	names := strings.FieldsFunc(*familyNames, func(r rune) bool { return r == ',' })
	for _, name := range names {
		if !slices.Contains(generator.Families(), name) {
			t.Fatalf("-families has %q, which is not one of %v", name, generator.Families())
		}
	}
	return names
}

// A mode is a check on random programs, and the flags that it is made with.
type mode struct {
	name  string
	check check
	// One set of flags is taken from here, and one from the optimization levels.
	flags [][]string
	// target says where the program runs.
	target heddle
}

func sanitizerFlags() []string {
	return []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}
}

func optimizationLevels() [][]string {
	levels := [][]string{{"-O2"}, {"-O3", "-march=native"}}
	// Where this file is missing, the level is left out.
	cpu, _ := os.ReadFile("/proc/cpuinfo")
	if features := strings.Fields(string(cpu)); slices.Contains(features, "avx2") && slices.Contains(features, "fma") {
		levels = append(levels, []string{"-O2", "-mavx2", "-mfma"})
	}
	return levels
}

// TestRandomKernels checks generated programs. Each failing kernel is saved as a program of its own.
// For a long run:
//
//	go test ./test -v -timeout 0 -run RandomKernels -programs 500 -kernels 10 -seed 1000 -failures DIR
func TestRandomKernels(t *testing.T) {
	t.Parallel()
	modes := []mode{
		{"exact", heddle.matchesGCC, [][]string{{"-ffp-contract=off"}}, unbiased},
		{"relaxed", heddle.ignoresThreadCount, [][]string{{"-ffp-contract=fast"}, {"-ffast-math"}}, unbiased},
		{"sanitized", heddle.matchesGCC, [][]string{append(sanitizerFlags(), "-ffp-contract=off")}, unbiased},
		{"ranks", heddle.matchesGCC, [][]string{{"-ffp-contract=off"}}, heddle{mpi: openMPI}},
		{"contracted-on-ranks", heddle.ignoresThreadCount, [][]string{{"-ffp-contract=fast"}, {"-ffast-math"}}, heddle{mpi: openMPI}},
		{"opencl", heddle.matchesGCC, [][]string{exactMath()}, heddle{device: compile.OpenCL}},
		{"cuda", heddle.matchesGCC, [][]string{exactMath()}, heddle{device: compile.CUDA}},
	}
	families, compilers := chosenFamilies(t), everyHeddle()
	var total tally
	t.Cleanup(func() { total.report(t) })
	for stream, m := range modes {
		for i := range *programCount {
			seed := *firstSeed + uint64(i)
			name := fmt.Sprintf("%s-%d", m.name, seed)
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(seed, uint64(stream)))
				options := generator.Options{Seed: random.Uint64(), Kernels: *kernelCount, Families: families, Wrapv: random.IntN(5) == 0}
				levels := optimizationLevels()
				// Taking turns lets two programs cover both sets of flags.
				flags := slices.Concat(levels[random.IntN(len(levels))], m.flags[seed%uint64(len(m.flags))])
				if options.Wrapv {
					flags = append(flags, "-fwrapv")
				}
				// The strategies take turns too, and each mode starts at another, so that a short run meets most.
				compiler := compilers[(seed+uint64(stream*len(compilers)/len(modes)))%uint64(len(compilers))]
				compiler.mpi, compiler.device = m.target.mpi, m.target.device
				trial{t, name, compiler, m.check, flags}.run(generator.Generate(options), &total)
			})
		}
	}
}

// A trial checks one program with one strategy and one set of flags.
type trial struct {
	*testing.T
	name     string
	compiler heddle
	check    check
	flags    []string
}

// run checks the program. If it fails, the kernels whose lines are wrong or missing are tried alone,
// and the others are tried again together, since a later setting may find more.
func (t trial) run(program generator.Program, total *tally) {
	want, got, err := t.try(program)
	if err == nil {
		total.add(program, got, false)
		return
	}
	var others generator.Program
	found := false
	for _, k := range program {
		if lines := k.Lines(got.stdout); lines != "" && lines == k.Lines(want.stdout) {
			others = append(others, k)
			continue
		}
		alone := generator.Program{k}
		_, printed, err := t.try(alone)
		total.add(alone, printed, err != nil)
		if err != nil {
			found = true
			t.save(t.name+"-"+k.Name, alone, err)
		}
	}
	if !found {
		t.save(t.name, program, err)
		total.add(others, got, false)
	} else if len(others) > 0 {
		t.run(others, total)
	}
}

func (t trial) try(program generator.Program) (want, got output, err error) {
	dir := t.TempDir()
	source := writeProgram(t.T, dir, program)
	settings := []setting{forced(1), forced(2), forced(5)}
	if t.compiler.mpi != "" {
		settings = everyRankCount(t.compiler.mpi)
	}
	if t.compiler.device != "" {
		settings = everyDeviceCount(t.compiler.device)
	}
	return t.check(t.compiler, dir, append([]string{source}, t.flags...), settings...)
}

// save reports a failure, and keeps the program with its flags, strategy and symptom at the top.
func (t trial) save(name string, program generator.Program, failure error) {
	dir, err := *failureDir, error(nil)
	if dir == "" {
		dir, err = os.MkdirTemp("", "heddle-failure")
	}
	symptom, _, _ := strings.Cut(failure.Error(), "\n")
	text := fmt.Sprintf("// Flags: %s\n// Environment: %v\n// Failure: %s\n%s", strings.Join(t.flags, " "), t.compiler, symptom, program.Source())
	path := filepath.Join(dir, name+".c")
	if err = cmp.Or(err, os.MkdirAll(dir, 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Error(err)
	}
	t.Errorf("%s, with %v %v: %v", path, t.compiler, t.flags, failure)
}

func writeProgram(t *testing.T, dir string, program generator.Program) string {
	path := filepath.Join(dir, "random.c")
	if err := os.WriteFile(path, []byte(program.Source()), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
