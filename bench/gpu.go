package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heddle/internal/driver/host"
	"heddle/internal/remark"
)

const gpuLegend = `Times are median seconds, ± half the range. "heddle" is the CPU target, against which the results are checked. The others
are the sums of their kernels' times, each from its launch until the device is idle, without transfers or the host's tasks.
A program with no kernel has no figure. "of peak" is against cuBLAS's product in float without tensor cores, at
%.1f TFLOP/s, or against a copy within the device, at %.0f GB/s read and written.
`

// findGPUPrograms is findPrograms with those in gpu, which are large enough to reach a device's peaks.
func findGPUPrograms(dir string, names []string) ([]program, error) {
	return findIn(names, filepath.Join(dir, "programs"), filepath.Join(dir, "gpu"))
}

func (r runner) gpuSuites(ctx context.Context, programs []program) ([]suite, error) {
	device, err := r.measureDevice(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot measure the device's peaks: %w", err)
	}
	gain, timed := ratioColumn("vs direct", asFactor, speedupOf(onGPU, direct)), r.opts.contenders
	ofPeak := ratioColumn("of peak", asPercent, func(res result) (float64, bool) {
		least, bounded := res.roof.leastSeconds(device)
		if t := res.timings[onGPU]; bounded && t.err == nil && len(t.seconds) > 0 {
			return least / median(t.seconds), true
		}
		return 0, false
	})
	return slices.DeleteFunc([]suite{
		{programs: inFolder(programs, "programs"), sizes: r.opts.sizes, measure: runner.measureOnGPU, timed: timed, columns: []column{gain}},
		{
			programs: inFolder(programs, "gpu"), sizes: r.opts.sizes, measure: runner.measureOnGPU, timed: timed, columns: []column{gain, ofPeak},
			legend: fmt.Sprintf(gpuLegend, 2*device.flops/1e12, device.bandwidth/1e9),
		},
	}, func(s suite) bool { return len(s.programs) == 0 }), nil
}

// measureDevice builds and runs the probe.
func (r runner) measureDevice(ctx context.Context) (peaks, error) {
	binary := filepath.Join(r.scratch, "device")
	if err := r.runTool(ctx, append(host.NVCC(), filepath.Join(r.opts.dir, "probe", "device.cu"), "-o", binary, "-lcublas"), nil); err != nil {
		return peaks{}, err
	}
	return r.runProbe(ctx, binary)
}

func (r runner) measureOnGPU(ctx context.Context, p program) result {
	var entries []entry
	for _, c := range r.opts.contenders {
		binary, err := r.build(ctx, c, p.source)
		entries = append(entries, entry{contender: c, reference: heddle, command: []string{binary}, err: err})
	}
	res := result{name: p.name, timings: r.alternate(ctx, entries)}
	for _, c := range []contender{direct, onGPU} {
		switch first := res.timings[c].first; {
		case first == nil:
		case strings.Contains(first.stderr, "runs on the CPU"):
			res.checkErr = errors.New(first.stderr)
		case len(remark.ParseKernelTimes([]byte(first.stderr))) == 0:
			delete(res.timings, c)
		default:
			res.roof = first.roof
		}
	}
	return res
}
