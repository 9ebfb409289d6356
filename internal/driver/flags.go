package driver

import (
	"cmp"
	"slices"
	"strings"

	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
)

// KernelFlags returns the flags that kernels are compiled with, given the user's.
// Contraction is off because the compiler has already chosen each fused multiply-add.
// No kernel runs with traps enabled, and saying so lets loops with conditions be vectorized.
func KernelFlags(line gccargs.Line, target compile.Target, forFortran bool) []string {
	math := mathFlags(line)
	if target == compile.MPI && len(math) > 0 {
		// A rank's loops start anywhere, so their vectors and remainders must compute alike.
		math = append(math, "-fno-unsafe-math-optimizations", "-fno-associative-math")
	}
	if forFortran && len(math) > 0 && line.Last("-O*") != "-Ofast" && !line.Has("-fno-protect-parens") {
		// The kernels do not show which parentheses are the source's.
		math = append(math, "-fno-associative-math")
	}
	if forFortran {
		math = append(math, "-fcx-fortran-rules")
	}
	return slices.Concat(
		[]string{"-std=gnu11", "-O3", "-fopenmp"},
		line.Only(gccargs.Target, gccargs.Codegen).Words(),
		math,
		[]string{"-ffp-contract=off", "-fno-trapping-math", "-fno-lto"},
		// gcc 12 can form an address from a null base, mistake that for a fault, and drop the call of the whole function.
		[]string{"-fno-delete-null-pointer-checks"},
		// It also reorders sums when it interchanges loops, and misses dependences when it jams them. clang rejects the plain flags against those.
		[]string{"--param=loop-interchange-max-num-stmts=0", "--param=unroll-jam-max-unroll=0", "-Wno-unused-command-line-argument"},
	)
}

// RuntimeFlags returns the flags that the runtime is compiled with, given the user's.
func RuntimeFlags(line gccargs.Line) []string {
	return slices.Concat(
		[]string{"-std=gnu11", "-O2", "-fopenmp", "-ffp-contract=off", "-fno-trapping-math"},
		line.Only(gccargs.Target, gccargs.Codegen).Words(),
		// Debug information would name the working directory, and the object is reused in others.
		[]string{"-fno-lto", "-g0"},
	)
}

// gccMayVectorize reports whether gcc may run either of its vectorizers on the user's code.
func gccMayVectorize(line gccargs.Line) bool {
	isOn := func(kind string) bool {
		own := line.Last("-ftree-" + kind + "-vectorize -fno-tree-" + kind + "-vectorize")
		if flag := cmp.Or(own, line.Last("-ftree-vectorize -fno-tree-vectorize")); flag != "" {
			return !strings.HasPrefix(flag, "-fno-")
		}
		return !slices.Contains([]string{"-O", "-O1", "-Os", "-Oz"}, line.Last("-O*"))
	}
	return isOn("loop") || isOn("slp") || line.Has("-fopenmp -fopenmp-simd")
}

func targetFlags(line gccargs.Line) []string { return line.Only(gccargs.Target).Words() }
