package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"heddle/internal/remark"
	"heddle/internal/testenv"
)

const (
	// simulationModel is the source that is linked into the simulated programs.
	simulationModel = "model"

	manyRanks       contender = "1024-ranks"
	simulatedSide             = 128
	simulatedSteps            = 10
	simulationLimit           = 15 * time.Minute

	simulationLegend = `Times are simulated seconds for the start and 10 steps, with 128 x 128 x 128 points to a rank.
Computation is modelled, and no send is buffered.
`
)

// simulate runs a program, whose arguments are the side of a cube and its steps, under SimGrid.
func (r runner) simulate(ctx context.Context, p program) result {
	r.opts.timeout = max(r.opts.timeout, simulationLimit)
	folder, model, library := filepath.Dir(p.source), filepath.Join(r.scratch, "model.o"), filepath.Join(r.scratch, "simulated.so")
	err := cmp.Or(
		r.runTool(ctx, []string{"smpicc", "-DSMPI_NO_OVERRIDE_MALLOC", "-c", filepath.Join(folder, simulationModel+".c"), "-o", model}, nil),
		r.runTool(ctx, slices.Concat([]string{r.opts.heddle, "cc", "--target=mpi", "-O2", p.source, model, "-o", library}, testenv.SimulatedBuild(),
			[]string{"-Wl,--wrap=heddle_phase,--wrap=heddle_mine,--wrap=malloc,--wrap=free,--wrap=malloc_usable_size,--wrap=mmap,--wrap=munmap"}), []string{"HEDDLE_STRICT=1", "HEDDLE_MPICC=smpicc"}))
	res := result{name: p.name, timings: map[contender]timing{}}
	for c, ranks := range map[contender]int{oneRank: 1, manyRanks: 1024} {
		t := timing{err: err}
		if err == nil {
			side := int(math.Round(simulatedSide * math.Cbrt(float64(ranks))))
			command := append(testenv.Simulator(filepath.Join(folder, "cluster.xml"), ranks), library, strconv.Itoa(side), strconv.Itoa(simulatedSteps))
			t = r.simulatedTime(ctx, command)
		}
		res.timings[c] = t
	}
	return res
}

func (r runner) simulatedTime(ctx context.Context, command []string) timing {
	_, stderr, err := r.execute(ctx, command, append(r.runEnv(), "HEDDLE_STATS=1", "HEDDLE_FORCE=1"))
	// After a deadlock the simulator still exits with 0, but the region has no time.
	if stats := remark.ParseStats([]byte(stderr)); err == nil && len(stats) == 1 && stats[0].Ran == 1 {
		return timing{seconds: []float64{stats[0].Seconds}}
	}
	return timing{err: cmp.Or(err, fmt.Errorf("the region did not finish:\n%s", stderr))}
}
