package test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"heddle/test/adgenerator"
)

// leastConfirmedPercent of the heads must have a nonzero derivative that finite differences settle on.
const leastConfirmedPercent = 90

// givenOr returns the value of a flag if the command line sets it.
func givenOr(name string, value *int, otherwise int) int {
	flag.Visit(func(f *flag.Flag) {
		if f.Name == name {
			otherwise = *value
		}
	})
	return otherwise
}

func eachHeadProgram(visit func(seed uint64, generate func() adgenerator.Program)) {
	for i := range givenOr("programs", programCount, 3) {
		seed := *firstSeed + uint64(i)
		visit(seed, func() adgenerator.Program { return adgenerator.Generate(seed, *kernelCount) })
	}
}

// TestRandomDerivatives checks the tangents and adjoints of generated functions. Each failing head is
// saved with a driver of its own. For 5,000 heads:
//
//	go test ./test -v -timeout 0 -run RandomDerivatives -programs 250 -kernels 20 -failures DIR
func TestRandomDerivatives(t *testing.T) {
	t.Parallel()
	dependOnSources()
	total := newHeadTally(t)
	eachHeadProgram(func(seed uint64, generate func() adgenerator.Program) {
		// The periods are coprime, so that a long run meets every combination.
		recipe := derivativeRecipe{levels: []string{"-O0", "-O3"}, vector: seed%3 == 2, checkpoints: seed%2 == 1}
		start := func(name string, recipe derivativeRecipe, total *headTally) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				headTrial{t, name, recipe, total}.run(generate())
			})
		}
		start(fmt.Sprint("plain-", seed), recipe, total)
		if seed%5 == 3 {
			// These heads are counted above.
			recipe.levels, recipe.flags = []string{"-O0"}, append(sanitizerFlags(), "-g")
			start(fmt.Sprint("sanitized-", seed), recipe, &headTally{})
		}
	})
}

// TestGeneratedFunctionsAreDefined checks the generator itself: its functions compile without warnings,
// are clean under the sanitizers, and have finite results and stable finite differences.
func TestGeneratedFunctionsAreDefined(t *testing.T) {
	t.Parallel()
	total := newHeadTally(t)
	// Dead variables are there on purpose.
	recipe := derivativeRecipe{flags: append(sanitizerFlags(), "-Werror", "-Wno-unused-variable", "-Wno-unused-but-set-variable", "-Wno-unused-but-set-parameter")}
	eachHeadProgram(func(seed uint64, generate func() adgenerator.Program) {
		name := fmt.Sprint("original-", seed)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := generate()
			if generate().Source() != program.Source() {
				t.Error("one seed gave two programs")
			}
			headTrial{t, name, recipe, total}.run(program)
		})
	})
}

// A derivativeRecipe says how to differentiate, build and run a program.
type derivativeRecipe struct {
	// levels are the optimization levels of the derivatives. With none, only the functions are checked.
	levels              []string
	flags               []string // for every call of gcc
	vector, checkpoints bool
}

// commands lists the steps for the files stem.c and stem_driver.c. The last one prints the verdicts.
func (r derivativeRecipe) commands(heddlePath, stem string, program adgenerator.Program) (steps [][]string) {
	var derivatives []string
	differentiate := func(suffix string, options ...string) {
		derivatives = append(derivatives, stem+suffix)
		steps = append(steps, slices.Concat([]string{heddlePath, "ad"}, options, []string{"--head", program.HeadOption(), "-o", stem + suffix, stem + ".c"}))
	}
	gcc := func(args ...string) {
		steps = append(steps, slices.Concat([]string{"gcc", "-Wall", "-Werror=implicit-function-declaration"}, r.flags, args))
	}
	adjoint := []string{"--mode=adjoint"}
	if r.checkpoints {
		adjoint = append(adjoint, "--memory", "1K")
	}
	if len(r.levels) > 0 {
		differentiate("_d.c", "--mode=tangent")
		differentiate("_b.c", adjoint...)
	}
	if r.vector {
		differentiate("_dv.c", "--mode=tangent", "--vector")
		differentiate("_bv.c", append(adjoint, "--vector")...)
	}
	gcc("-c", stem+".c", "-o", stem+".o")
	levels := r.levels
	if len(levels) == 0 {
		levels = []string{"-O0"}
	}
	for _, level := range levels {
		gcc("-c", fmt.Sprint("-DDERIVATIVES=", len(derivatives)/2), stem+"_driver.c", "-o", stem+"_driver.o")
		gcc(slices.Concat([]string{level}, derivatives, []string{stem + ".o", stem + "_driver.o", "-o", stem + level, "-lm"})...)
		// The vector modes are checked at the first level only.
		steps, derivatives = append(steps, []string{stem + level}), derivatives[:min(len(derivatives), 2)]
	}
	return steps
}

// A headTrial checks one program with one recipe.
type headTrial struct {
	*testing.T
	name   string
	recipe derivativeRecipe
	total  *headTally
}

// run checks the program. If it fails, the heads with no verdict are tried alone, and the others are
// tried again together, since a later step may find more.
func (t headTrial) run(program adgenerator.Program) {
	printed, failure := t.try(program)
	if failure == nil {
		t.total.add(t.name, program, printed)
		return
	}
	var passed, suspects adgenerator.Program
	for _, h := range program {
		if _, ok := h.Verdict(printed); ok {
			passed = append(passed, h)
		} else {
			suspects = append(suspects, h)
		}
	}
	if len(suspects) == 0 {
		// A leak shows only at exit.
		passed, suspects = nil, program
	}
	found := false
	for _, h := range suspects {
		alone := adgenerator.Program{h}
		printed, err := t.try(alone)
		if err != nil {
			found, printed = true, ""
			t.save(t.name+"-"+h.Name, alone, err)
		}
		t.total.add(t.name, alone, printed)
	}
	if !found {
		t.save(t.name, program, failure)
	}
	if len(passed) > 0 {
		t.run(passed)
	}
}

// try returns what the last step that ran printed.
func (t headTrial) try(program adgenerator.Program) (printed string, err error) {
	stem := filepath.Join(t.TempDir(), "random")
	if err := writeHeads(stem, "", program); err != nil {
		t.Fatal(err)
	}
	var got output
	for _, step := range t.recipe.commands(heddleBinary, stem, program) {
		if got, err = execute(buildTimeout, unbiased.env(), step[0], step[1:]...); err != nil {
			break
		}
	}
	return got.stdout, err
}

// save reports a failure, and keeps the program and its driver, with the symptom and the commands at the top.
func (t headTrial) save(name string, program adgenerator.Program, failure error) {
	dir, err := *failureDir, error(nil)
	if dir == "" {
		dir, err = os.MkdirTemp("", "heddle-failure")
	}
	symptom := strings.Join(strings.Fields(failure.Error()), " ")
	comment := fmt.Sprintf("// Failure: %.300s.\n// To repeat it, in this folder:\n", symptom)
	for _, step := range t.recipe.commands("heddle", "./"+name, program) {
		comment += "//   " + strings.Replace(strings.Join(step, " "), program.HeadOption(), "'"+program.HeadOption()+"'", 1) + "\n"
	}
	stem := filepath.Join(dir, name)
	if err = cmp.Or(err, os.MkdirAll(dir, 0o755), writeHeads(stem, comment, program)); err != nil {
		t.Error(err)
	}
	t.Errorf("%s.c: %v", stem, failure)
}

func writeHeads(stem, comment string, program adgenerator.Program) error {
	return cmp.Or(
		os.WriteFile(stem+".c", []byte(comment+program.Source()), 0o644),
		os.WriteFile(stem+"_driver.c", []byte(program.Driver()), 0o644))
}

// A headTally counts random heads by verdict, across parallel tests.
type headTally struct {
	mutex                    sync.Mutex
	heads, confirmed, failed int
	disputed                 []string
}

// newHeadTally returns a tally that reports when the test and its subtests end.
func newHeadTally(test *testing.T) *headTally {
	t := &headTally{}
	test.Cleanup(func() {
		test.Logf("in all: %d heads, %d failed, %d confirmed by finite differences, %d disputed at a few points %v",
			t.heads, t.failed, t.confirmed, len(t.disputed), t.disputed)
		if t.confirmed*100 < (t.heads-t.failed)*leastConfirmedPercent {
			test.Errorf("finite differences confirmed a nonzero derivative for fewer than %d%% of the heads", leastConfirmedPercent)
		}
	})
	return t
}

func (t *headTally) add(trialName string, program adgenerator.Program, printed string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, h := range program {
		t.heads++
		switch verdict, passed := h.Verdict(printed); {
		case !passed:
			t.failed++
		case verdict == adgenerator.Confirmed:
			t.confirmed++
		case verdict == adgenerator.Disputed:
			t.disputed = append(t.disputed, trialName+"-"+h.Name)
		}
	}
}
