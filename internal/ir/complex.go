package ir

// The intrinsics that put a complex number together and take it apart. They are exact.
const (
	// MakeComplex takes the real and the imaginary part.
	MakeComplex Intrinsic = "complex"
	RealPart    Intrinsic = "creal"
	ImagPart    Intrinsic = "cimag"
	Conjugate   Intrinsic = "conj"
	// FusedProduct has one fused multiply-add for each part, and makes no infinity out of NaNs. Only kernels for the CPU have it.
	FusedProduct Intrinsic = "cmul"
)

// IsComplex reports whether s is a complex type.
func (s Scalar) IsComplex() bool { return s == Complex64 || s == Complex128 }

// IsReal reports whether s is a floating-point type that is not complex.
func (s Scalar) IsReal() bool { return s == Float32 || s == Float64 }

// Part returns the type of each half of a complex type, and any other type as it is.
func (s Scalar) Part() Scalar {
	if s.IsComplex() {
		return s - Complex64 + Float32
	}
	return s
}

// ComplexOf returns the complex type whose parts have the given real type.
func ComplexOf(part Scalar) Scalar { return part - Float32 + Complex64 }

// IsComplex reports whether the value of e is a complex number.
func IsComplex(e Expr) bool { return ScalarOf(e.Type()).IsComplex() }

// MixesParts reports whether e is a product or quotient that is not worked out part by part. C has a library call for those.
func MixesParts(e Expr) bool {
	op, ok := e.(*Binary)
	return ok && (op.Op == Mul || op.Op == Div) && IsComplex(op.Y) && (op.Op == Div || IsComplex(op.X))
}

// ComplexSignature returns the types that f takes and gives in the precision of part.
// There are no params unless f is a function of complex numbers.
func (f Intrinsic) ComplexSignature(part Scalar) (params []Scalar, result Scalar) {
	whole := ComplexOf(part)
	switch f {
	case MakeComplex:
		return []Scalar{part, part}, whole
	case RealPart, ImagPart, "cabs", "carg":
		return []Scalar{whole}, part
	case Conjugate, "cproj", "csqrt", "cexp", "clog", "csin", "ccos", "ctan", "casin", "cacos", "catan",
		"csinh", "ccosh", "ctanh", "casinh", "cacosh", "catanh":
		return []Scalar{whole}, whole
	case "cpow", FusedProduct:
		return []Scalar{whole, whole}, whole
	}
	return nil, 0
}
