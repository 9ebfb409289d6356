// Skel times the library's skeletons beside plain Go, and checks that their results agree.
// With -gpu it times them on a CUDA device, beside a copy and CUB's sort.
//
// Usage:
//
//	go run ./bench/skel [-gpu] [NAME...]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"heddle/internal/terminal"
)

//go:generate go run heddle/cmd/heddle skel

// contest is one job, done in several ways. The first is the library's.
type contest struct {
	name string
	// calls are timed together, if one is too short.
	calls int
	ways  func() []way
}

// way is one of doing a job. Its run returns a checksum.
type way struct {
	name string
	run  func() float64
}

func main() {
	log.SetFlags(0)
	gpu := flag.Bool("gpu", false, "time the skeletons on the first CUDA device")
	probe := flag.String("probe", "bench/probe/device.cu", "the source of the program that measures that device")
	repeat := flag.Int("repeat", 9, "the number of runs of each")
	flag.Parse()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	if *gpu {
		timeOnGPU(table, *probe, *repeat)
		return
	}
	check(os.Setenv("HEDDLE_DEVICE", "cpu"))
	for _, c := range contests {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), c.name) {
			continue
		}
		ways := c.ways()
		times := medians(c, ways, *repeat)
		fmt.Fprintf(table, "%s\t%v", c.name, rounded(times[0]))
		for i, other := range ways[1:] {
			fmt.Fprintf(table, "\t%s\t%v\t%.2fx", other.name, rounded(times[i+1]), times[i+1].Seconds()/times[0].Seconds())
		}
		fmt.Fprintln(table)
	}
}

func rounded(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprintf("%.2f µs", d.Seconds()*1e6)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
}

// medians runs the ways in turn, so that drift in the machine's speed hits all alike.
func medians(c contest, ways []way, repeat int) (middle []time.Duration) {
	defer terminal.Progress(os.Stderr, "timing %s", c.name)()
	times, want, calls := make([][]time.Duration, len(ways)), ways[0].run(), max(c.calls, 1)
	for range repeat {
		for i, w := range ways {
			runtime.GC()
			started := time.Now()
			for range calls {
				if got := w.run(); got != want {
					check(fmt.Errorf("%s: %s gives %v, and skel %v", c.name, w.name, got, want))
				}
			}
			times[i] = append(times[i], time.Since(started)/time.Duration(calls))
		}
	}
	for _, all := range times {
		middle = append(middle, slices.Sorted(slices.Values(all))[repeat/2])
	}
	return middle
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
