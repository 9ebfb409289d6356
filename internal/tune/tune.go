// Package tune measures the alternative shapes of a program's kernels on the user's device.
package tune

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"heddle/internal/check"
	"heddle/internal/compile"
	"heddle/internal/driver"
	"heddle/internal/remark"
)

// leastGain keeps the model's choice against what may be noise.
const leastGain = 1.03

// Run builds and runs the program once for the model's shapes and once for each alternative, and writes the faster ones to output.
func Run(ctx context.Context, session *driver.Session, program check.Program, output string) error {
	if !session.Target.HasDevices() {
		return errors.New("only the kernels of devices have shapes to tune: give --target=cuda or --target=opencl")
	}
	if err := mayWrite(output); err != nil {
		return err
	}
	// The kernels are timed with the fused operations that a build would have.
	program.Flags = slices.Insert(slices.Clone(program.Flags), 0, "-ffp-contract=fast")
	modelled, best := map[string]remark.KernelTime{}, map[string]remark.KernelTime{}
	for trial := 0; trial <= compile.Trials; trial++ {
		stage := fmt.Sprintf("run %d of %d: ", trial+1, compile.Trials+1)
		trying := *session
		trying.Tuning = compile.Tuning{Trial: trial}
		stderr, err := check.Observe(ctx, &trying, program, stage, "HEDDLE_FORCE=1", "HEDDLE_STATS=0", "HEDDLE_TIME_KERNELS=1")
		if err != nil {
			return err
		}
		for _, t := range remark.ParseKernelTimes(stderr) {
			if trial == 0 {
				modelled[t.Name] = t
			}
			if trial == 0 || t.Seconds < best[t.Name].Seconds && t.Seconds*leastGain < modelled[t.Name].Seconds {
				best[t.Name] = t
			}
		}
		if len(modelled) == 0 {
			return errors.New(strings.TrimSpace("no kernel ran on a device: heddle explain says why\n" + string(stderr)))
		}
	}
	shapes, table := map[string]compile.Shape{}, tabwriter.NewWriter(session.Streams.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kernel\tmodel's seconds\tbest seconds\tshape")
	for _, name := range slices.Sorted(maps.Keys(best)) {
		shape := "the model's"
		if best[name].Shape != modelled[name].Shape {
			shapes[name], shape = best[name].Shape, fmt.Sprint(best[name].Shape)
		}
		fmt.Fprintf(table, "%s\t%.6f\t%.6f\t%s\n", name, modelled[name].Seconds, best[name].Seconds, shape)
	}
	return errors.Join(table.Flush(), write(output, shapes))
}
