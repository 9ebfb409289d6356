package compile

import (
	"cmp"
	"slices"
	"strings"

	"heddle/internal/back/gpu"
	"heddle/internal/ir"
	"heddle/internal/place"
	"heddle/internal/print"
	"heddle/internal/region"
	heddlert "heddle/runtime"
	"heddle/runtime/dialect"
)

// newResult returns one with the text of the kernels, and with seams that have none yet.
func newResult(name string, found region.Found, hasSpaces bool, options Options) *Result {
	r := &Result{Remarks: found.Remarks, Warnings: found.Warnings}
	if len(found.Kernels) == 0 {
		return r
	}
	header := heddlert.Header().Name
	if hasSpaces {
		header = heddlert.RanksHeader().Name
	}
	if options.Explains {
		r.attachCode(header, found.Kernels, options.Target)
	}
	r.print(name, header, found.Kernels, options)
	return r
}

// addSeams gives the kernels' seams their text in C, and adds those of the hooks.
func (r *Result) addSeams(kernels []*region.Kernel, hooks []place.Hook, hasSpaces bool) {
	if len(kernels) == 0 {
		return
	}
	var entries []*ir.Function
	for i, kernel := range kernels {
		before, after, _ := strings.Cut(print.Hosted(kernel.Seam), print.Hosted(&ir.Comment{Text: region.Original}))
		r.Seams[i].Before, r.Seams[i].After = strings.TrimSpace(before), strings.TrimRight(after, "\n")
		entries = append(entries, kernel.Entry())
	}
	var asking []Seam
	for _, hook := range hooks {
		seam := Seam{Span: hook.Span, Before: strings.TrimSpace(print.Hosted(hook.Before...))}
		if hook.Braced {
			seam.Before, seam.After = strings.TrimSpace("{\n"+seam.Before), print.Hosted(hook.After...)+"}"
		}
		asking = append(asking, seam)
	}
	r.Seams = append(asking, r.Seams...)
	slices.SortStableFunc(r.Seams, func(a, b Seam) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	if r.Declarations = print.Prototypes([]*ir.Symbol{region.MinWork()}, append(entries, region.StopClock())); hasSpaces {
		r.Declarations = heddlert.HostDeclarations() + "\n" + r.Declarations
	}
}

// print fills in the text of the kernels.
func (r *Result) print(name, header string, kernels []*region.Kernel, options Options) {
	var functions []*ir.Function
	for _, kernel := range kernels {
		entry := kernel.Entry().Symbol.Name
		functions, r.Symbols = append(functions, kernel.Functions...), append(r.Symbols, entry)
		r.Seams = append(r.Seams, Seam{Span: kernel.Span, Region: kernel.Name, Number: kernel.Number, Kernel: entry})
	}
	var declarations []string
	if slices.ContainsFunc(functions, isOnDevice) {
		r.Image = cmp.Or(options.Unit, "device") + "_kernels.bytes"
		module := "static const char heddle_code[] = {\n#include \"" + r.Image + "\"\n    0};\nstatic struct heddle_module " + gpu.Module + " = {.code = heddle_code};\n"
		if slices.ContainsFunc(kernels, func(k *region.Kernel) bool { return k.RoundsOtherwise }) {
			module += "const _Bool heddle_rounds_otherwise = 1;\n"
		}
		declarations = append(declarations, module)
	}
	if kernels[0].Seam == nil && options.Target.HasSpaces() {
		// Bridges ask about other spaces, as seams in C do.
		declarations = append(declarations, heddlert.HostDeclarations())
	}
	r.Kernels, r.Device = printBoth("The parallel kernels that Heddle made from the loops of "+name+".", header, functions, options.Target, declarations...)
}

func isOnDevice(fn *ir.Function) bool { return fn.OnDevice }

// printBoth returns the text of the host's functions, and that of the devices' if there are any.
func printBoth(comment, header string, functions []*ir.Function, target Target, declarations ...string) (host, device string) {
	host = print.File(comment, header, slices.DeleteFunc(slices.Clone(functions), isOnDevice), declarations...)
	if kernels := slices.DeleteFunc(slices.Clone(functions), func(fn *ir.Function) bool { return !fn.OnDevice }); len(kernels) > 0 {
		device = print.Device(map[Target]print.Dialect{CUDA: print.CUDA, OpenCL: print.OpenCL}[target.Driver()], comment, dialect.For(string(target.Driver())), dialect.Complex(), kernels)
	}
	return host, device
}

// attachCode gives the remark on each transformed nest the text of its kernel.
func (r *Result) attachCode(header string, kernels []*region.Kernel, target Target) {
	code := map[string]string{}
	for _, kernel := range kernels {
		host, device := printBoth("The kernel of the region "+kernel.Name+".", header, kernel.Functions, target)
		code[kernel.Name] = device + host
	}
	for i := range r.Remarks {
		r.Remarks[i].Code = code[r.Remarks[i].Region]
	}
}
