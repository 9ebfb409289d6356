package test

import (
	"flag"
	"hash/crc32"
	"slices"

	"heddle/internal/compile"
)

// Every program in every setting takes longer than CI has, so by default the programs take turns at the settings.
var everything = flag.Bool("all", false, "run every program in every setting, and not a sample of them")

// sample returns the first of the choices and one other, which key decides, unless all are asked for.
func sample[T any](key string, choices []T) []T {
	if *everything {
		return choices
	}
	return []T{choices[0], choices[1+int(crc32.ChecksumIEEE([]byte(key)))%(len(choices)-1)]}
}

// hasTurn reports whether h builds the program at an index of a folder. Each is built for the CPU, and for one MPI or kind of device.
func (h heddle) hasTurn(index int) bool {
	others := []heddle{{mpi: openMPI}, {mpi: mpich}, {device: compile.OpenCL}, {device: compile.CUDA}}
	return *everything || *realGPU || !slices.Contains(others, h) || others[index%len(others)] == h
}
