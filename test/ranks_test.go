package test

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heddle/internal/testenv"
)

// everyRankCount ends with more ranks than many loops have iterations. Three ranks have threads too.
func everyRankCount(mpi implementation) []setting {
	return []setting{forced(1).on(mpi, 1), forced(1).on(mpi, 2), forced(2).on(mpi, 3), forced(1).on(mpi, 4), forced(1).on(mpi, 7)}
}

// matchesGCCOnSomeRanks is matchesGCC in a sample of the settings.
func (h heddle) matchesGCCOnSomeRanks(dir string, args []string, settings ...setting) (want, got output, err error) {
	return h.matchesGCC(dir, args, sample(strings.Join(args, " "), settings)...)
}

func eachMPI(t *testing.T, test func(*testing.T, heddle)) {
	t.Parallel()
	for _, mpi := range []implementation{openMPI, mpich} {
		t.Run(string(mpi), func(t *testing.T) {
			t.Parallel()
			test(t, heddle{mpi: mpi})
		})
	}
}

func TestBenchmarksMatchGCCOnRanks(t *testing.T) {
	eachMPI(t, func(t *testing.T, h heddle) {
		checkBenchmarks(t, h, heddle.matchesGCCOnSomeRanks, []string{"-O2", "-march=native"}, everyRankCount(h.mpi)...)
	})
}

func TestHazardsMatchGCCOnRanks(t *testing.T) {
	eachMPI(t, func(t *testing.T, h heddle) {
		h.checkFolder(t, "../testdata/hazards", acceleratedHazards(), func(dir, source string) (output, error) {
			_, got, err := h.matchesGCCOnSomeRanks(dir, []string{"-O2", source}, append([]setting{unforced().on(h.mpi, 2)}, everyRankCount(h.mpi)...)...)
			return got, err
		})
	})
}

func TestDistributionsHappenAndKeepResults(t *testing.T) {
	t.Parallel()
	h := heddle{mpi: openMPI}
	eachCase(t, "testdata/ranks", func(t *testing.T, source string) {
		for _, flags := range [][]string{{"-O2", "-march=native"}, append(sanitizerFlags(), "-O1", "-march=native")} {
			settings := append([]setting{unforced().on(openMPI, 2), forced(1).on(openMPI, 6)}, everyRankCount(openMPI)...)
			if len(flags) > 2 {
				settings = settings[4:5]
			}
			_, got, err := h.matchesGCC(t.TempDir(), append([]string{source, "-Wno-unknown-pragmas"}, flags...), settings...)
			if err != nil {
				t.Fatalf("%v: %v", flags, err)
			}
			h.checkExpectations(t, source, flags, got)
		}
	})
}

// The limits on bytes are for two ranks, and a little above what the algorithm needs.
func TestClusterExamples(t *testing.T) {
	t.Parallel()
	for name, example := range map[string]struct {
		args      []string
		mostBytes int
	}{
		"two_products":   {[]string{"100"}, 161000},
		"three_products": {[]string{"100"}, 241000},
		"gemver":         {[]string{"200", "5"}, 22000},
		"gesummv":        {[]string{"200", "5"}, 8500},
		"heat_2d":        {[]string{"20", "31", "5000", "1e-3"}, 62000},
		"heat_3d":        {[]string{"40", "30", "20", "6"}, 49000},
		"harris_tasks":   {[]string{"120"}, 166000},
		"mesh_solver":    {[]string{"60", "50"}, 470000},
		"neural_network": {[]string{"40", "2", "32", "20", "24", "5"}, 180000},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, args := t.TempDir(), []string{"../examples/cluster/" + name + ".c", "-O2", "-ffp-contract=off"}
			plain, plainErr := buildWithGCC(dir, args...)
			transformed, err := heddle{mpi: openMPI}.build(dir, args...)
			if err = errors.Join(plainErr, err); err != nil {
				t.Fatal(err)
			}
			want, err := plain.run(unforced(), example.args...)
			if err != nil {
				t.Fatal(err)
			}
			// The sample must have two ranks in it.
			settings := everyRankCount(openMPI)
			settings[0], settings[1] = settings[1], settings[0]
			for _, s := range sample(name, settings) {
				got, err := transformed.run(s, example.args...)
				if err = cmp.Or(err, difference(want.stdout, got.stdout)); err != nil {
					t.Fatalf("%v: %v", s, err)
				}
				if moved := got.bytesMoved(); s.ranks == 2 && (moved == 0 || moved > example.mostBytes) {
					t.Errorf("%d bytes moved, want some and at most %d", moved, example.mostBytes)
				}
			}
		})
	}
}

// The simulator buffers no send, and so finds the deadlocks that a real MPI hides. Its ranks are many, and it does their work.
func TestSimulatedRanksMatchGCC(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"heat_3d": {"40", "40", "5", "3"}, "gemver": {"90", "2"}, "mesh_solver": {"30", "3"}} {
		dir, source := t.TempDir(), "../examples/cluster/"+name+".c"
		flags := []string{source, "-O2", "-ffp-contract=off"}
		plain, plainErr := buildWithGCC(dir, flags...)
		library, err := build(filepath.Join(dir, "simulated"), append(unbiased.env(), "HEDDLE_MPICC=smpicc"), heddleBinary, slices.Concat([]string{"cc", "--target=mpi"}, flags, testenv.SimulatedBuild()))
		if err = errors.Join(plainErr, err); err != nil {
			t.Fatal(err)
		}
		want, plainErr := plain.run(unforced(), args...)
		command := slices.Concat(testenv.Simulator("../bench/simulated/cluster.xml", 36), []string{string(library)}, args)
		got, err := execute(runTimeout, []string{"HEDDLE_FORCE=1", "HEDDLE_STATS=1", "OMP_NUM_THREADS=1"}, command[0], command[1:]...)
		if err = cmp.Or(plainErr, err, difference(want.stdout, got.stdout)); err != nil || got.bytesMoved() == 0 {
			t.Errorf("%s: %v\n%s", name, err, got.stderr)
		}
	}
}
