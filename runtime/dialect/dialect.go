// Package dialect holds the macros through which one text of a kernel serves both CUDA and OpenCL.
package dialect

import _ "embed" // for the macros

var (
	//go:embed dialect.cuda
	cuda string
	//go:embed dialect.opencl
	openCL string
	//go:embed dialect.h
	common string
	//go:embed complex.h
	complexNumbers string
)

// For returns the text that starts the kernels of a driver, "cuda" or "opencl".
func For(driver string) string {
	return map[string]string{"cuda": cuda, "opencl": openCL}[driver] + "\n" + common
}

// Complex returns the text that follows that, for kernels with C's complex numbers.
func Complex() string { return complexNumbers }
