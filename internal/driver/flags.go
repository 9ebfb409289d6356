package driver

import (
	"slices"

	"heddle/internal/driver/gccargs"
)

// KernelFlags returns the flags that kernels are compiled with, given the user's.
// Contraction is off because the compiler has already chosen each fused multiply-add.
// No kernel runs with traps enabled, and saying so lets loops with conditions be vectorized.
func KernelFlags(line gccargs.Line) []string {
	return slices.Concat(
		[]string{"-std=gnu11", "-O3", "-fopenmp"},
		line.Only(gccargs.Target, gccargs.Codegen).Words(),
		mathFlags(line),
		[]string{"-ffp-contract=off", "-fno-trapping-math", "-fno-lto"},
	)
}

// RuntimeFlags returns the flags that the runtime is compiled with, given the user's.
func RuntimeFlags(line gccargs.Line) []string {
	return slices.Concat(
		[]string{"-std=gnu11", "-O2", "-fopenmp"},
		line.Only(gccargs.Target, gccargs.Codegen).Words(),
		// Debug information would name the working directory, and the object is reused in others.
		[]string{"-fno-lto", "-g0"},
	)
}

func targetFlags(line gccargs.Line) []string { return line.Only(gccargs.Target).Words() }
