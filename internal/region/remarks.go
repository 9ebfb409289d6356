package region

import (
	"cmp"
	"math"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

const (
	// guessedTrips stands for the iterations of a loop whose bounds are not known, as in the model.
	guessedTrips = 1000
	// widestRange is the most values that a counter may take for its range to say more than its type does.
	widestRange = 1 << 30
	// deepestGuess keeps the estimate for an unmodelled nest finite.
	deepestGuess = 32
)

// kept returns the remark on a nest that stays as it is.
func kept(nest ir.Span, refusal *remark.Refusal) remark.Remark {
	r := remark.Remark{Place: remark.PlaceOf(nest), Dependence: refusal.Dependence}
	r.Keep(refusal.Reason)
	if at := refusal.At; at.Line > 0 && (at.Line != nest.Line || at.Start != nest.Start) {
		r.Cause = new(remark.PlaceOf(at))
		if at.File == nest.File && at.Line != nest.Line {
			r.CauseLine = at.Line
		}
	}
	if refusal.Help != "" {
		r.Notes = []string{refusal.Help}
	}
	return r
}

func (f *finder) remark(nest ir.Stmt, r remark.Remark) {
	r.Function, r.Work = f.function.Symbol.Name, f.work[nest]
	f.Remarks = append(f.Remarks, r)
}

// trips guesses the iterations of a loop of the current function, from the values that its counter can take.
func (f *finder) trips(s ir.Stmt) float64 {
	if loop, counted := s.(*ir.For); counted {
		values := f.facts.RangeBefore(f.function, loop.Body, loop.Counter)
		stride, constant := loop.Stride()
		if width := float64(values.Hi) - float64(values.Lo) + 1; width < widestRange && constant && stride != 0 {
			return max(math.Ceil(width/math.Abs(float64(stride))), 1)
		}
	}
	return guessedTrips
}

func encloses(outer ir.Span, offset int) bool { return outer.Start <= offset && offset < outer.End }

// remarkOnJumps reports the gotos that lead backwards in the current function, outside its loops.
func (f *finder) remarkOnJumps() {
	labels := map[string]*ir.Label{}
	ir.Walk(f.function.Body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Label:
			labels[s.Name] = s
		case *ir.Goto:
			if label := labels[s.Label]; label != nil {
				delete(labels, s.Label)
				refusal := remark.Refuse(s.Span, "its gotos do not make a loop that Heddle can follow").Helped("write it with for or while")
				f.remark(label, kept(label.Span.Through(s.Span), refusal))
			}
		}
		return !ir.IsLoop(s)
	})
}

// outermost returns a remark on each nest among loops for which why has a refusal.
// Nothing is known of such a nest but its depth.
func outermost(loops []ir.Span, why func(loop ir.Span) *remark.Refusal) []remark.Remark {
	var remarks []remark.Remark
	var open []ir.Span
	for _, loop := range loops {
		if open = slices.DeleteFunc(open, func(outer ir.Span) bool { return !encloses(outer, loop.Start) }); len(open) == 0 {
			refusal := why(loop)
			if refusal == nil {
				continue
			}
			remarks = append(remarks, kept(loop, refusal))
		}
		open = append(open, loop)
		remarks[len(remarks)-1].Work += math.Pow(guessedTrips, float64(min(len(open), deepestGuess)))
	}
	return remarks
}

// Unread is the outcome for a unit that the front end refused, whose text has the given loops.
func Unread(loops []ir.Span, refusal *remark.Refusal) Found {
	if len(loops) == 0 {
		loops = []ir.Span{refusal.At}
	}
	whole := remark.Refuse(refusal.At, "the whole file is left alone: %s", refusal.Reason)
	return Found{Remarks: outermost(loops, func(ir.Span) *remark.Refusal { return whole })}
}

// remarkOnHiddenLoops reports the loops of the text that the search cannot have met, and puts all remarks in the text's order.
func (f *finder) remarkOnHiddenLoops() {
	functions := map[int]string{}
	hidden := outermost(f.Loops, func(loop ir.Span) *remark.Refusal {
		if i := slices.IndexFunc(f.unit.Functions, func(fn *ir.Function) bool { return encloses(fn.Span, loop.Start) }); i >= 0 {
			functions[loop.Start] = f.unit.Functions[i].Symbol.Name
			if opaque := opaqueAround(f.unit.Functions[i], loop); opaque != nil {
				return remark.Refuse(loop, "it is part of %s, which Heddle leaves to the host compiler", opaque.What)
			}
		}
		if slices.ContainsFunc(f.Remarks, func(r remark.Remark) bool { return encloses(ir.Span{Start: r.Start, End: r.End}, loop.Start) }) {
			return nil
		}
		return remark.Refuse(loop, "it is in code that never runs, or that Heddle does not model")
	})
	for _, r := range hidden {
		r.Function = functions[r.Start]
		f.Remarks = append(f.Remarks, r)
	}
	slices.SortStableFunc(f.Remarks, func(a, b remark.Remark) int { return cmp.Compare(a.Start, b.Start) })
}

func opaqueAround(fn *ir.Function, loop ir.Span) *ir.Opaque {
	opaque, _ := ir.Find(fn.Body, func(s ir.Stmt) bool {
		_, isOpaque := s.(*ir.Opaque)
		return isOpaque && encloses(s.Pos(), loop.Start)
	}).(*ir.Opaque)
	return opaque
}

// SwitchOff drops each kernel for whose number and name whyNot has a reason, and gives its nests that reason.
func (f *Found) SwitchOff(whyNot func(number int, name string) string) {
	reasons := map[string]string{}
	for _, kernel := range f.Kernels {
		reasons[kernel.Name] = whyNot(kernel.Number, kernel.Name)
	}
	f.Kernels = slices.DeleteFunc(f.Kernels, func(k *Kernel) bool { return reasons[k.Name] != "" })
	for i, r := range f.Remarks {
		if reason := reasons[r.Region]; reason != "" {
			f.Remarks[i] = remark.Remark{Place: r.Place, Function: r.Function, Work: r.Work}
			f.Remarks[i].Keep(reason)
		}
	}
}
