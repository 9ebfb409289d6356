package compile

import (
	"cmp"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/place"
	"heddle/internal/print"
	"heddle/internal/region"
)

func (r *Result) addHooks(hooks []place.Hook) {
	for _, hook := range hooks {
		seam := Seam{Span: hook.Span, Before: strings.TrimSpace(print.Hosted(hook.Before...))}
		if hook.Braced {
			seam.Before, seam.After = strings.TrimSpace("{\n"+seam.Before), print.Hosted(hook.After...)+"}"
		}
		r.Seams = append(r.Seams, seam)
	}
}

// print fills in the text of the kernels and of the seams that call them.
func (r *Result) print(name, header string, kernels []*region.Kernel) {
	var functions, entries []*ir.Function
	for _, kernel := range kernels {
		entry := kernel.Functions[len(kernel.Functions)-1]
		functions, entries = append(functions, kernel.Functions...), append(entries, entry)
		before, after, _ := strings.Cut(print.Hosted(kernel.Seam), print.Hosted(&ir.Comment{Text: region.Original}))
		r.Seams = append(r.Seams, Seam{
			Span: kernel.Span, Before: strings.TrimSpace(before), After: strings.TrimRight(after, "\n"),
			Region: kernel.Name, Number: kernel.Number, Kernel: entry.Symbol.Name,
		})
		r.Symbols = append(r.Symbols, entry.Symbol.Name)
	}
	slices.SortStableFunc(r.Seams, func(a, b Seam) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	r.Declarations += print.Prototypes([]*ir.Symbol{region.MinWork()}, append(entries, region.StopClock()))
	r.Kernels = print.File("The parallel kernels that Heddle made from the loops of "+name+".", header, functions)
}

// attachCode gives the remark on each transformed nest the text of its kernel.
func (r *Result) attachCode(header string, kernels []*region.Kernel) {
	code := map[string]string{}
	for _, kernel := range kernels {
		code[kernel.Name] = print.File("The kernel of the region "+kernel.Name+".", header, kernel.Functions)
	}
	for i := range r.Remarks {
		r.Remarks[i].Code = code[r.Remarks[i].Region]
	}
}
