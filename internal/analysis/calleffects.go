package analysis

import "heddle/internal/ir"

// Effects says what a call that may run beside others does.
type Effects struct {
	// Outputs holds the positions of the arguments through which the call may write.
	Outputs []int
	// Work is a rough count of the operations in one call.
	Work float64
}

// EffectsOf summarizes a call, or says what prevents that.
func (f *Facts) EffectsOf(*ir.Function, *ir.Call) (effects *Effects, obstacle string) {
	return nil, "may have side effects"
}

// MayRead reports whether the call may read an object that pointer may point into.
func (e *Effects) MayRead(ir.Expr) bool { return true }
