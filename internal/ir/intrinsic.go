package ir

// Intrinsic names a mathematical function. Floating-point ones carry the name
// of C's double version and take their precision from their arguments.
type Intrinsic string

// The intrinsics that passes single out.
const (
	FMA  Intrinsic = "fma"
	Sqrt Intrinsic = "sqrt"
	FAbs Intrinsic = "fabs"
	FMin Intrinsic = "fmin"
	FMax Intrinsic = "fmax"
	// Abs is the absolute value of an Int32 or Int64.
	Abs Intrinsic = "abs"
	// IsConstant asks the host compiler, of a Float64, whether it knows the value. It gives an Int32.
	IsConstant Intrinsic = "constant_p"
)

// Arity returns the number of arguments of f, which all have one type, or 0 if f is unknown or
// has an [Intrinsic.ComplexSignature]. The result has that type too, but for lround and lrint, which give an Int64.
func (f Intrinsic) Arity() int {
	switch f {
	case Abs, FAbs, Sqrt, "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p",
		"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
		"erf", "erfc", "tgamma", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "lround", "lrint":
		return 1
	case "pow", "atan2", "hypot", "fmod", "remainder", FMin, FMax, "fdim", "copysign":
		return 2
	case FMA:
		return 3
	}
	return 0
}

// IsInstruction reports whether f is a few instructions that never set errno, rather than a library call.
func (f Intrinsic) IsInstruction() bool {
	switch f {
	case Abs, FAbs, FMA, FMin, FMax, "copysign", "floor", "ceil", "trunc", "round", "rint", "nearbyint", MakeComplex, RealPart, ImagPart, Conjugate, FusedProduct:
		return true
	}
	return f.CountsBits()
}

// CountsBits reports whether f takes a Uint32 or a Uint64, and gives an Int32 that counts or finds some of its bits.
func (f Intrinsic) CountsBits() bool {
	return f == "popcount" || f == "parity" || f == "clz" || f == "ctz"
}

// IsRoot reports whether e is a square root.
func IsRoot(e Expr) bool {
	root, ok := e.(*Apply)
	return ok && root.Func == Sqrt
}
