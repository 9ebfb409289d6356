package main

import "strconv"

// contender is one way to build a program.
type contender string

const (
	gcc      contender = "gcc"
	graphite contender = "graphite"
	polly    contender = "polly"
	openBLAS contender = "openblas"
	heddle   contender = "heddle"

	// The two builds by Heddle that -portable compares.
	native   contender = "native"
	portable contender = "portable"

	// The derivatives that -derivatives compares with the function as gcc and Heddle build it.
	tangent        contender = "tangent"         // written by heddle ad, built by gcc
	gradient       contender = "gradient"        // the same
	heddleGradient contender = "heddle-gradient" // written by heddle ad, built by heddle cc
	adolc          contender = "adolc"

	// The builds that -ranks compares. The last three run on two ranks.
	oneRank     contender = "1-rank"
	twoRanks    contender = "2-ranks"
	byHand      contender = "by-hand"       // MPI written by hand, whose loops heddle cc compiles
	byHandPlain contender = "by-hand-plain" // the same, built by gcc

	// The builds that -fortran compares with Heddle's of the C, and with the gradient of that.
	gfortran        contender = "gfortran"
	heddleFortran   contender = "heddle-fc"
	fortranGradient contender = "fortran-gradient"

	// The builds that -gpu compares.
	direct contender = "direct" // a thread for each independent iteration, and no more
	onGPU  contender = "cuda"
)

// isPeer reports whether c is only there for comparison, so that the benchmark can do without it.
func (c contender) isPeer() bool {
	return c == graphite || c == polly || c == openBLAS || c == adolc
}

// toolchain says how to invoke a contender.
type toolchain struct {
	command []string
	libs    []string
	env     []string
	remedy  string // what to do if it is missing
}

func (c contender) toolchain(opts options) toolchain {
	t := toolchain{command: []string{"gcc"}, remedy: "install the Debian package gcc"}
	switch c {
	case gcc, tangent, gradient:
	case graphite:
		t.command = append(t.command, "-floop-nest-optimize", "-floop-parallelize-all",
			"-ftree-parallelize-loops="+strconv.Itoa(opts.threads))
	case polly:
		t.command = []string{"clang-19", "-mllvm", "-polly", "-mllvm", "-polly-parallel"}
		t.libs = []string{"-lgomp"}
		t.remedy = "install the Debian packages clang-19 and libpolly-19-dev"
	case openBLAS:
		t.libs = []string{"-lopenblas"}
		t.remedy = "install the Debian package libopenblas-dev"
	case adolc:
		t.command = []string{"g++"}
		t.libs = []string{"-ladolc"}
		t.remedy = "install the Debian packages g++ and libadolc-dev"
	case heddle, native, portable, heddleGradient:
		t.command = []string{opts.heddle, "cc"}
		// Otherwise an internal failure would pass for a correct program that is merely slow.
		t.env = []string{"HEDDLE_STRICT=1"}
		t.remedy = "build it with make, or set -heddle"
	case oneRank, twoRanks, byHand:
		// A program that calls MPI itself gets the CPU back end.
		t.command, t.env = []string{opts.heddle, "cc", "--target=mpi", "-w"}, []string{"HEDDLE_STRICT=1"}
		t.remedy = "build it with make, and install the Debian packages openmpi-bin and libopenmpi-dev"
	case direct, onGPU:
		t.command, t.env = []string{opts.heddle, "cc", "--target=cuda"}, []string{"HEDDLE_STRICT=1"}
		if t.remedy = "build it with make, and put nvcc on the path"; c == direct {
			t.env = append(t.env, "HEDDLE_STRATEGY=direct")
		}
	case gfortran, fortranGradient:
		t.command, t.remedy = []string{"gfortran"}, "install the Debian package gfortran"
	case heddleFortran:
		t.command, t.env, t.remedy = []string{opts.heddle, "fc"}, []string{"HEDDLE_STRICT=1"}, "build it with make, and install the Debian package gfortran"
	case byHandPlain:
		t.command = []string{"mpicc"}
	}
	if c == native {
		// A portable build never contracts, so only the choice of instructions is left to differ.
		t.command = append(t.command, "-march=native", "-ffp-contract=off")
	}
	return t
}
