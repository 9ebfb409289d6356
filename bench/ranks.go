package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const ranksLegend = `Times are median seconds, ± half the range, with one thread to a rank and MPI's start-up left out.
"vs" is the speedup of Heddle on two ranks. "by-hand" is MPI written by hand with its loops compiled by Heddle,
and "plain" the same built by gcc. "bytes" is what Heddle's build sends over what "by-hand" does, by Open MPI's
monitoring. "memory" is the most that either rank has resident, less what it has at the smallest size, over gcc's.
`

// findRankPrograms is findPrograms for the benchmarks, the cluster examples and the simulation.
func findRankPrograms(dir string, names []string) ([]program, error) {
	programs, err := findIn(names, filepath.Join(dir, "programs"), filepath.Join(dir, "..", "examples", "cluster"), filepath.Join(dir, "simulated"))
	for i, p := range programs {
		if twin := filepath.Join(dir, "by_hand", p.name+".c"); exists(twin) {
			programs[i].twin = twin
		}
	}
	return slices.DeleteFunc(programs, func(p program) bool { return p.name == simulationModel }), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// rankSuites plans a table for the programs of each folder.
func (r runner) rankSuites(_ context.Context, programs []program) ([]suite, error) {
	columns := []column{ratioColumn("vs gcc", asFactor, speedupOf(twoRanks, gcc)), ratioColumn("vs 1 rank", asFactor, speedupOf(twoRanks, oneRank))}
	share := func(amounts func(result) map[contender]float64, of contender) func(result) (float64, bool) {
		return func(r result) (float64, bool) {
			return amounts(r)[twoRanks] / amounts(r)[of], r.passed() && amounts(r)[of] > 0
		}
	}
	return slices.DeleteFunc([]suite{
		{programs: inFolder(programs, "programs"), sizes: r.opts.sizes, measure: runner.measureOnRanks, timed: r.opts.contenders, columns: columns},
		{
			programs: inFolder(programs, "cluster"), sizes: r.opts.sizes[:1], measure: runner.measureOnRanks, timed: r.opts.contenders, legend: ranksLegend,
			columns: append(columns, ratioColumn("vs by-hand", asFactor, speedupOf(twoRanks, byHand)), ratioColumn("vs plain", asFactor, speedupOf(twoRanks, byHandPlain)),
				ratioColumn("bytes", asFactor, share(func(r result) map[contender]float64 { return r.sent }, byHand)),
				ratioColumn("memory", asPercent, share(func(r result) map[contender]float64 { return r.resident }, gcc))),
		},
		{
			programs: inFolder(programs, "simulated"), sizes: r.opts.sizes[:1], measure: runner.simulate, timed: []contender{oneRank, manyRanks}, legend: simulationLegend,
			columns: []column{ratioColumn("efficiency", asPercent, speedupOf(manyRanks, oneRank))},
		},
	}, func(s suite) bool { return len(s.programs) == 0 }), nil
}

// launched returns the command that runs a contender's program, under the given options of the launcher.
func launched(c contender, options []string, program ...string) []string {
	if c == gcc || c == oneRank {
		return program
	}
	return slices.Concat([]string{"mpirun.openmpi", "-np", "2"}, options, program)
}

func (r runner) measureOnRanks(ctx context.Context, p program) result {
	contenders, binaries := r.opts.contenders, map[contender]string{}
	if p.twin != "" {
		contenders = append(slices.Clip(contenders), byHand, byHandPlain)
	}
	var entries []entry
	for _, c := range contenders {
		source := p.source
		if c == byHand || c == byHandPlain {
			source = p.twin
		}
		binary, err := r.build(ctx, c, source)
		binaries[c], entries = binary, append(entries, entry{contender: c, reference: gcc, command: launched(c, nil, binary), err: err})
	}
	res := result{name: p.name, timings: r.alternate(ctx, entries), sent: map[contender]float64{}, resident: map[contender]float64{}}
	for _, c := range []contender{gcc, twoRanks, byHand} {
		if p.twin != "" && res.passed() {
			res.sent[c], res.resident[c], res.checkErr = r.monitor(ctx, c, binaries[c])
		}
	}
	return res
}

var (
	monitoredBytes = regexp.MustCompile(`(?m)^[EI]\t\d+\t\d+\t(\d+) bytes`)
	residentSize   = regexp.MustCompile(`resident (\d+)`)
)

// monitor returns the bytes that a program sends, and the kilobytes that its size adds to its largest rank.
func (r runner) monitor(ctx context.Context, c contender, binary string) (sent, resident float64, err error) {
	profile := filepath.Join(r.scratch, string(c)+"-profile")
	options := []string{"--mca", "pml", "ob1,monitoring", "--mca", "pml_monitoring_enable", "2", "--mca", "pml_monitoring_enable_output", "3", "--mca", "pml_monitoring_filename", profile}
	for _, args := range [][]string{{"5"}, nil} {
		_, stderr, err := r.execute(ctx, launched(c, options, slices.Concat([]string{"time", "-f", "resident %M", binary}, args)...), r.runEnv())
		if err != nil {
			return 0, 0, err
		}
		resident = slices.Max(append(numbersIn(residentSize, stderr), 0)) - resident
	}
	files, err := filepath.Glob(profile + ".*.prof")
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = cmp.Or(err, readErr)
		for _, bytes := range numbersIn(monitoredBytes, string(text)) {
			sent += bytes
		}
	}
	return sent, resident, err
}

func numbersIn(pattern *regexp.Regexp, text string) (numbers []float64) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.ParseFloat(match[1], 64) // The patterns admit only digits.
		numbers = append(numbers, number)
	}
	return numbers
}
