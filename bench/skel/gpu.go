package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"heddle/skel"
)

// peaks are in bytes read and written, and in keys sorted, each second.
type peaks struct{ bandwidth, sorting float64 }

func measureDevice(source string) (device peaks) {
	dir := must(os.MkdirTemp("", "heddle-bench-"))
	defer os.RemoveAll(dir)
	run := func(name string, args ...string) string {
		command := exec.Command(name, args...)
		command.Stderr = os.Stderr
		return string(must(command.Output()))
	}
	run("nvcc", "-O2", "-arch=native", source, "-o", filepath.Join(dir, "device"), "-lcublas")
	must(fmt.Sscanf(run(filepath.Join(dir, "device")), "flops %g\nbandwidth %g\nsorting %g", new(float64), &device.bandwidth, &device.sorting))
	return device
}

func hashed(i int) int32         { return int32(uint64(i) * 0x9e3779b97f4a7c15 >> 32) }
func stretch(x int32) int32      { return 3*x + 1 }
func addNarrow(a, b int32) int32 { return a + b }

// timeOnGPU times whole calls, on data that is on the device and stays there.
func timeOnGPU(table io.Writer, probe string, repeat int) {
	const n, bytes = 1 << 28, 4 << 28
	device := measureDevice(probe)
	for name, value := range map[string]string{"HEDDLE_DEVICE": "cuda:0", "HEDDLE_FORCE": "1", "HEDDLE_STRICT": "1"} {
		check(os.Setenv(name, value))
	}
	keys := skel.Generate(n, hashed)
	check(keys.Compute(context.Background()))
	computed := func(v skel.Vector[int32]) float64 { return must(0.0, v.Compute(context.Background())) }
	for _, c := range []struct {
		way
		peer        string
		peerSeconds float64
	}{
		{way{"map", func() float64 { return computed(skel.Map(keys, stretch)) }}, "a copy", 2 * bytes / device.bandwidth},
		{way{"reduce", func() float64 { return float64(must(skel.Reduce(keys, 0, addNarrow))) }}, "a copy", bytes / device.bandwidth},
		{way{"scan", func() float64 { return computed(skel.Scan(keys, 0, addNarrow)) }}, "a copy", 2 * bytes / device.bandwidth},
		{way{"sort", func() float64 { return computed(skel.Sort(keys)) }}, "CUB", n / device.sorting},
	} {
		took := medians(contest{name: c.name}, []way{c.way}, repeat)[0]
		fmt.Fprintf(table, "%s\t%s\t%.0f%% of the speed of %s\n", c.name, rounded(took), 100*c.peerSeconds/took.Seconds(), c.peer)
	}
}
