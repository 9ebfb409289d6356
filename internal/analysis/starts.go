package analysis

import "heddle/internal/ir"

// StartsObject reports whether pointer is always null or the very start of an object.
func (f *Facts) StartsObject(ir.Expr) bool { return false }
