package analysis

import (
	"math"

	"heddle/internal/ir"
)

const (
	// guessedRepeats stands for an unknown number of iterations or of recursive calls.
	guessedRepeats = 16
	mostWork       = 1e9
)

// workCounter estimates the operations that calls take.
type workCounter struct {
	facts *Facts
	// known holds zero for a function that is still being counted, which recursive marks if it is met again.
	known     map[*ir.Function]float64
	recursive map[*ir.Function]bool
}

func workOf(f *Facts, fn *ir.Function) float64 {
	return workCounter{f, map[*ir.Function]float64{}, map[*ir.Function]bool{}}.function(fn)
}

func (w workCounter) function(fn *ir.Function) float64 {
	if work, seen := w.known[fn]; seen {
		w.recursive[fn] = true
		return work
	}
	w.known[fn] = 0
	work := w.statement(fn.Body)
	if w.recursive[fn] {
		work *= guessedRepeats
	}
	w.known[fn] = min(work, mostWork)
	return w.known[fn]
}

func (w workCounter) statement(s ir.Stmt) float64 {
	work := 0.0
	for _, slot := range ir.Slots(s) {
		ir.Visit(*slot, func(ir.Expr) { work++ })
	}
	for _, child := range ir.Children(s) {
		work += w.statement(child)
	}
	switch s := s.(type) {
	case *ir.Call:
		if callee := w.facts.Callee(s); callee != nil {
			return work + w.function(callee)
		}
		work += guessedRepeats
	case *ir.For:
		work *= repeatsOf(s)
	case *ir.Loop:
		work *= guessedRepeats
	}
	return min(work, mostWork)
}

func repeatsOf(loop *ir.For) float64 {
	start, knownStart := ir.IntValue(loop.Start)
	limit, knownLimit := ir.IntValue(loop.Limit)
	stride, knownStride := loop.Stride()
	if !knownStart || !knownLimit || !knownStride || stride == 0 {
		return guessedRepeats
	}
	return max(1, math.Ceil((float64(limit)-float64(start))/float64(stride)))
}
