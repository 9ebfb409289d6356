// Package compile is the whole compiler: preprocessed source in, source out.
package compile

import (
	"cmp"
	"slices"

	"heddle/internal/back/gpu"

	"heddle/internal/ir"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// Strategy names a transformation.
type Strategy = schedule.Strategy

// Strategies returns those that can be favoured.
func Strategies() []Strategy { return append(schedule.Strategies(), schedule.Direct) }

// Target names what code is generated for.
type Target string

// The targets.
const (
	CPU    Target = "cpu"
	MPI    Target = "mpi"
	CUDA   Target = "cuda"
	OpenCL Target = "opencl"
	// With these, the ranks of a job share the work among all their devices.
	MPIAndCUDA   Target = "mpi,cuda"
	MPIAndOpenCL Target = "mpi,opencl"
)

// Targets returns them all.
func Targets() []Target { return []Target{CPU, MPI, CUDA, OpenCL, MPIAndCUDA, MPIAndOpenCL} }

// Driver returns CUDA or OpenCL if kernels run on devices, and otherwise "".
func (t Target) Driver() Target {
	return map[Target]Target{CUDA: CUDA, MPIAndCUDA: CUDA, OpenCL: OpenCL, MPIAndOpenCL: OpenCL}[t]
}

// HasDevices reports whether kernels run on those.
func (t Target) HasDevices() bool { return t.Driver() != "" }

// HasRanks reports whether the program is a job of MPI's.
func (t Target) HasRanks() bool { return t == MPI || t == MPIAndCUDA || t == MPIAndOpenCL }

// HasSpaces reports whether data may be in other memory spaces, so that a program needs the runtime for those.
func (t Target) HasSpaces() bool { return t.HasRanks() || t.HasDevices() }

// Tuning overrides the shapes of the devices' kernels.
type Tuning = gpu.Tuning

// Shape is how a kernel is laid over a device.
type Shape = gpu.Shape

// Trials is how many of a [Tuning] there are.
const Trials = gpu.Trials

// Options is what the host compiler's command line means for Heddle.
type Options struct {
	Target Target
	// Requests are the pragmas that say where statements should run.
	Requests []*ir.Request
	// Macros are the host's predefined macros under the user's flags.
	Macros map[string]string
	// NamesProcessor is set when the flags say which instructions to use, so that kernels must use no others.
	NamesProcessor bool
	// WrapsSigned is set by -fwrapv and -fno-strict-overflow.
	WrapsSigned bool
	// WholeProgram is set when the unit is the program's only source and is linked with nothing but the C library.
	WholeProgram bool
	// Contracts is set when the host may fuse a multiply and an add.
	Contracts bool
	// Reassociates is set when the user allows floating-point sums to be reordered.
	Reassociates bool
	// Favoured, if not empty, is one of the [Strategies], to be used whatever it costs.
	Favoured Strategy
	Tuning   Tuning
	// Strict makes an internal failure an error instead of a warning.
	Strict bool
	// Unit names the translation unit in generated symbols. Units that are
	// linked without hiding those symbols need different names; otherwise it may be empty.
	Unit string
	// Editable, if not nil, returns why no text can be put around the given statement, or "".
	Editable func(ir.Span) string
	// SwitchedOff, if not nil, returns why the region with this number and name must stay as it is, or "".
	// Regions count from 1 in each unit. Switching one off changes no other, so a fault can be found by bisection.
	SwitchedOff func(number int, name string) string
	// Explains asks for what only a reader needs in the remarks: the work and the generated code.
	Explains bool
	// Loops are the loop statements of the text, outer ones first. Each nest
	// among them gets a remark, even if the front end does not model it.
	Loops []ir.Span
}

// Seam diverts a run of statements to a kernel or, with no Region, asks for the data that one uses: Before goes in front of the
// span and After behind it. With After, they make one statement. Their lines are
// separated by newlines and hold no directive and no // comment, so they may be joined.
type Seam struct {
	Span          ir.Span
	Before, After string
	// Region and Number identify its region, and Kernel names the function that it calls.
	Region, Kernel string
	Number         int
}

// Result is a compiled translation unit. With no Seams, only Remarks and Warnings are set.
type Result struct {
	Remarks []remark.Remark
	// Warnings describe requests that cannot be met, and internal failures after which loops were left as they are.
	Warnings []string
	// Seams are in source order, outer ones first. Those of regions have no others inside.
	Seams []Seam
	// Rewritten is a source in Fortran with all its seams.
	Rewritten []byte
	// Declarations declares, at file scope, all that the seams use.
	Declarations string
	// Kernels is a C11 translation unit that includes only one of the runtime's headers.
	Kernels string
	// Device, if not empty, is the source of the kernels for devices. Kernels then includes the file Image, which
	// must list the bytes of what the driver loads, each followed by a comma.
	Device, Image string
	// Symbols are the external symbols that Kernels defines.
	Symbols []string
}

// Regions returns the seams that call kernels.
func (r *Result) Regions() []Seam {
	return slices.DeleteFunc(slices.Clone(r.Seams), func(s Seam) bool { return s.Region == "" })
}

// Forbid adds an obstacle to those of Editable.
func (o *Options) Forbid(obstacle func(ir.Span) string) {
	earlier := o.Editable
	if o.Editable = obstacle; earlier != nil {
		o.Editable = func(span ir.Span) string { return cmp.Or(earlier(span), obstacle(span)) }
	}
}
