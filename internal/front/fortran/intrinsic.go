package fortran

import (
	"slices"
	"strings"

	"heddle/internal/front/fortran/syntax"
)

// intrinsic is one of gfortran's functions that Heddle models.
type intrinsic struct {
	// keywords name its arguments.
	keywords []string
	// since is the year of the first standard that has it.
	since int
	apply func(l *lowerer, name string, args arguments) value
}

// extension stands for the year of what no standard has.
const extension = 9999

// arguments are those of an intrinsic, in order. One that is left out is nil.
type arguments []syntax.Expr

// intrinsics is filled in by init, because its functions refer to it.
var intrinsics = map[string]*intrinsic{}

func init() {
	for _, family := range []struct {
		names, keywords string
		apply           func(*lowerer, string, arguments) value
	}{
		{`sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh dsqrt dexp alog dlog alog10 dlog10 dsin dcos dtan dasin dacos datan dsinh dcosh dtanh
			csqrt cexp clog csin ccos +asinh +acosh +atanh +erf +erfc +gamma *derf *derfc *dgamma *zsqrt *zexp *zlog *zsin *zcos
			*cdsqrt *cdexp *cdlog *cdsin *cdcos`, "x", (*lowerer).mathematical},
		{"atan2 datan2", "y x", (*lowerer).mathematical},
		{"+hypot", "x y", (*lowerer).mathematical},
		{"abs iabs dabs cabs *zabs *cdabs", "a", (*lowerer).absolute},
		{"aimag conjg *imag *dimag *dconjg", "z", (*lowerer).complexPart},
		{"int ifix idint nint idnint floor ceiling aint dint anint dnint real float sngl dble logical *dfloat *dreal", "a kind", (*lowerer).conversion},
		{"cmplx *dcmplx", "x y kind", (*lowerer).complexNumber},
		{"max max0 amax1 dmax1 min min0 amin1 dmin1", "", (*lowerer).extreme},
		{"mod amod dmod modulo", "a p", (*lowerer).remainder},
		{"sign isign dsign", "a b", (*lowerer).signed},
		{"dim idim ddim dprod", "x y", (*lowerer).difference},
		{"iand ior ieor", "i j", (*lowerer).bitwise},
		{"ishft +shiftl +shiftr +shifta", "i shift", (*lowerer).shift},
		{"not btest ibset ibclr ibits", "i pos len", (*lowerer).bit},
		{"merge", "tsource fsource mask", (*lowerer).merge},
		{"kind huge tiny epsilon digits radix precision range minexponent maxexponent bit_size", "x", (*lowerer).numberModel},
		{"selected_real_kind", "p r", (*lowerer).selectedKind},
		{"selected_int_kind", "r", (*lowerer).selectedKind},
		{"size lbound ubound", "array dim kind", (*lowerer).bounds},
		{"shape", "source kind", (*lowerer).shapeOf},
		{"present allocated", "a", (*lowerer).exists},
		{"sum product maxval minval", "array dim mask", (*lowerer).reduction},
		{"any all count", "mask dim kind", (*lowerer).reduction},
		{"maxloc minloc", "array dim mask", (*lowerer).location},
		{"dot_product", "vector_a vector_b", (*lowerer).dotProduct},
		{"matmul", "matrix_a matrix_b", (*lowerer).matrixProduct},
		{"+norm2", "x", (*lowerer).norm},
		{"transpose", "matrix", (*lowerer).transpose},
		{"spread", "source dim ncopies", (*lowerer).spread},
		{"reshape", "source shape", (*lowerer).reshape},
		{"cshift", "array shift dim", (*lowerer).shifted},
		{"eoshift", "array shift boundary dim", (*lowerer).shifted},
	} {
		for name := range strings.FieldsSeq(family.names) {
			since := map[byte]int{'+': 2008, '*': extension}[name[0]]
			intrinsics[strings.TrimLeft(name, "+*")] = &intrinsic{strings.Fields(family.keywords), since, family.apply}
		}
	}
}

// otherIntrinsics are the rest of gfortran's. It takes them in place of a procedure of the same name that is not declared external.
var otherIntrinsics = strings.Fields(`abort access achar acosd adjustl adjustr alarm algama amax0 amin0 and asind associated atan2d atand backtrace
	besj0 besj1 besjn bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn besy0 besy1 besyn bge bgt ble blt ccotan char chdir chmod complex cosd
	cotan cotand cpu_time ctime dacosd dacosh dasind dasinh datan2d datand datanh date_and_time dbesj0 dbesj1 dbesjn dbesy0 dbesy1 dbesyn dcosd dcotan
	dcotand dlgama dshiftl dshiftr dsind dtand dtime erfc_scaled etime exit exponent fdate fget fgetc findloc flush fnum fput fputc fraction free fseek
	fstat ftell gerror getarg getcwd getenv getgid getlog getpid getuid gmtime hostnm iachar iall iany iargc ichar idate ierrno imagpart index int2 int8
	iparity irand isatty ishftc isnan itime kill leadz len len_trim lgamma lge lgt link lle llt lnblnk loc log_gamma long lshift lstat ltime malloc maskl
	maskr max1 mclock mclock8 merge_bits min1 move_alloc mvbits nearest new_line null num_images or pack parity perror popcnt poppar ran rand random_init
	random_number random_seed rank realpart rename repeat rrspacing rshift scale scan secnds second set_exponent short signal sind sizeof sleep spacing
	srand stat storage_size symlnk system system_clock tand this_image time time8 trailz transfer trim ttynam umask unlink unpack verify xor zcotan`)

// intrinsic returns the one that a name means, or nil.
func (s *scope) intrinsic(name string) *intrinsic {
	known, e := intrinsics[name], s.lookup(name)
	switch {
	case e != nil && e.has(syntax.Intrinsic):
		return intrinsics[e.name]
	case known == nil, e != nil && (e.isProcedure() || e.dummy || e.result || e.formula != nil):
		return nil
	case s.config.Standard != 0 && known.since > s.config.Standard:
		return nil
	}
	return known
}

// arrange puts a call's arguments in order.
func (f *intrinsic) arrange(name string, given []syntax.Arg) arguments {
	args := make(arguments, len(f.keywords))
	for i, arg := range given {
		if arg.Keyword != "" {
			i = slices.Index(f.keywords, arg.Keyword)
		}
		switch {
		case len(f.keywords) == 0:
			args = append(args, arg.Value)
		case i < 0 || i >= len(args):
			unsupported("`%s` with an argument that Heddle does not model", name)
		default:
			args[i] = arg.Value
		}
	}
	if len(args) == 0 || len(given) == 0 {
		unsupported("`%s` with no argument", name)
	}
	return args
}

// mustBePresent refuses the optional arguments of an intrinsic that are optional dummies themselves.
func (l *lowerer) mustBePresent(args ...syntax.Expr) {
	for _, arg := range args {
		if name, ok := arg.(*syntax.Name); ok && l.variable(name).has(syntax.Optional) {
			unsupported("an intrinsic whose argument `%s` may be absent", name.Name)
		}
	}
}

// kindOr returns t with the kind that an argument gives, if there is one.
func (l *lowerer) kindOr(kind syntax.Expr, t typ) typ {
	t.kind = int(l.integerOr(kind, int64(t.kind)))
	return t
}

// operands returns the values of some arguments, converted to the type that they have in common.
func (l *lowerer) operands(args arguments) (values []value, t typ) {
	for i, arg := range args {
		if values = append(values, l.expr(arg)); i == 0 {
			t = values[0].typ
		}
		t = promote(t, values[i].typ)
	}
	for i, v := range values {
		values[i] = converted(v, t)
	}
	return values, t
}
