package test

import "testing"

// everyRankCount ends with more ranks than many loops have iterations. Three ranks have threads too.
func everyRankCount(mpi implementation) []setting {
	return []setting{forced(1).on(mpi, 1), forced(1).on(mpi, 2), forced(2).on(mpi, 3), forced(1).on(mpi, 4), forced(1).on(mpi, 7)}
}

func TestBenchmarksMatchGCCOnRanks(t *testing.T) {
	t.Parallel()
	for _, mpi := range []implementation{openMPI, mpich} {
		t.Run(string(mpi), func(t *testing.T) {
			t.Parallel()
			checkBenchmarks(t, heddle{mpi: mpi}, heddle.matchesGCC, []string{"-O2", "-march=native"}, everyRankCount(mpi)...)
		})
	}
}

func TestHazardsMatchGCCOnRanks(t *testing.T) {
	t.Parallel()
	checkFolder(t, "../testdata/hazards", acceleratedHazards(), func(dir, source string) (output, error) {
		_, got, err := heddle{mpi: openMPI}.matchesGCC(dir, []string{"-O2", source}, append([]setting{unforced().on(openMPI, 2)}, everyRankCount(openMPI)...)...)
		return got, err
	})
}
