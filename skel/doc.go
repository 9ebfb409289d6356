// Package skel runs ordinary Go functions over vectors and matrices, on every core or on GPUs, with no cgo.
//
//	//go:generate heddle skel
//	steps := skel.Map(skel.From(numbers), collatz)
//	total, err := skel.Reduce(steps, 0, add)
//
// The command heddle skel translates the functions that a package gives to skeletons into kernels for CUDA
// and OpenCL, and writes loops in which Go can inline them. Until it has run, or with no device, goroutines
// give the same results.
//
// # Vectors
//
// A [Vector] never changes, and is computed when it is first read. A chain of skeletons becomes one loop or
// kernel, and elements stay on a device until the CPU reads them. Any error goes to whatever reads the vector.
//
// # Functions
//
// A function may be called on any goroutine, in any order, and more than once for an element, so it should
// have no side effect. One that captures variables runs at once, on the CPU. To give a function on a device a
// value that is known only at run time, use the skeleton whose name ends in With.
//
// # Devices
//
// Work moves to a GPU once that is estimated to pay. The variable HEDDLE_DEVICE names cpu, cuda or opencl
// instead, and HEDDLE_STATS=1 prints where each chain ran. docs/skel.md has the rest, with the limits.
package skel
