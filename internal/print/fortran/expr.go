package fortran

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Speller prints expressions. Fortran may evaluate all their operands, so none may fault.
type Speller struct {
	// Special returns the text of a place, an address or anything else that it knows better, or "".
	Special func(ir.Expr) string
	// Uses is told of each intrinsic function that is named.
	Uses func(name string)
	// Integer and Real are the kinds that need no suffix.
	Integer, Real int64
}

// level is a precedence; higher binds tighter.
type level int

const (
	anyLevel level = iota
	orLevel
	andLevel
	notLevel
	compareLevel
	sumLevel
	productLevel
	powerLevel
	primaryLevel
)

// TypeName spells a scalar type. An unsigned one has the bits of a signed one.
func TypeName(t ir.Scalar) string {
	switch {
	case t == ir.Bool:
		return "logical(1)"
	case t.IsComplex():
		return fmt.Sprintf("complex(%d)", t.Part().Size())
	case t.IsReal():
		return fmt.Sprintf("real(%d)", t.Size())
	}
	return fmt.Sprintf("integer(%d)", t.Size())
}

// TypeOf is like [TypeName] for the elements of a variable, which may be logical.
func TypeOf(v *ir.Variable, t ir.Scalar) string {
	if v.Logical {
		return fmt.Sprintf("logical(%d)", t.Size())
	}
	return TypeName(t)
}

// Expr prints one. It bails if Fortran has no way to say it.
func (s Speller) Expr(e ir.Expr) string {
	text, depth := s.at(e, anyLevel), 0
	for i := range len(text) - 1 {
		if depth += map[byte]int{'(': 1, ')': -1}[text[i]]; depth == 0 {
			return text
		}
	}
	return strings.TrimSuffix(strings.TrimPrefix(text, "("), ")")
}

// Call spells a call of an intrinsic function.
func (s Speller) Call(name string, args ...string) string {
	s.Uses(name)
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (s Speller) call(name string, args ...ir.Expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = s.Expr(arg)
	}
	return s.Call(name, texts...)
}

func (s Speller) at(e ir.Expr, least level) string {
	text, own := s.bare(e)
	if own < least {
		return "(" + text + ")"
	}
	return text
}

func (s Speller) bare(e ir.Expr) (string, level) {
	if text := s.Special(e); text != "" {
		return text, primaryLevel
	}
	switch e := e.(type) {
	case *ir.Const:
		return s.constant(e)
	case *ir.Unary:
		switch {
		case e.Op == ir.Not:
			return ".not. " + s.at(e.X, compareLevel), notLevel
		case e.Op == ir.Neg:
			return "-" + s.at(e.X, powerLevel), sumLevel
		case ir.IsComplex(e):
			return s.call("conjg", e.X), primaryLevel
		}
		return s.call("not", e.X), primaryLevel
	case *ir.Binary:
		return s.binary(e)
	case *ir.Convert:
		return s.convert(e)
	case *ir.Select:
		return s.call("merge", e.Then, e.Else, e.Cond), primaryLevel
	case *ir.Apply:
		return s.apply(e)
	}
	remark.Bail(e.Pos(), "Heddle cannot say one of its values in Fortran")
	return "", 0
}

func (s Speller) constant(c *ir.Const) (string, level) {
	var text string
	switch t := ir.ScalarOf(c.Of); {
	case t == ir.Bool:
		return map[bool]string{true: ".true.", false: ".false."}[c.Int != 0], primaryLevel
	case t.IsComplex():
		return s.Call("cmplx", s.Expr(&ir.Const{Of: t.Part(), Float: c.Float}), s.Expr(&ir.Const{Of: t.Part(), Float: c.Imag}), kindOf(t)), primaryLevel
	case t.IsReal() && (math.IsNaN(c.Float) || math.IsInf(c.Float, 0)):
		bits := ir.Number(ir.Int64, int64(math.Float64bits(c.Float)))
		if t == ir.Float32 {
			bits = ir.Number(ir.Int32, int64(math.Float32bits(float32(c.Float))))
		}
		return s.call("transfer", bits, ir.Number(t, 1)), primaryLevel
	case t.IsReal():
		if text = strconv.FormatFloat(c.Float, 'g', -1, int(8*t.Size())); !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if t.Size() != s.Real {
			text += "_" + kindOf(t)
		}
	default:
		signed := ir.IntegerOfSize(t.Size(), true)
		least, _ := signed.Limits()
		if signed.Wrap(c.Int) == least {
			// Its magnitude is out of range.
			return s.binary(&ir.Binary{Op: ir.Sub, X: ir.Number(signed, least+1), Y: ir.Number(signed, 1)})
		}
		if text = strconv.FormatInt(signed.Wrap(c.Int), 10); t.Size() != s.Integer {
			text += "_" + kindOf(t)
		}
	}
	if text[0] == '-' {
		return text, sumLevel
	}
	return text, primaryLevel
}

func kindOf(t ir.Scalar) string { return strconv.FormatInt(t.Part().Size(), 10) }

// narrowed returns an integer without a widening that its context would make anyway.
func narrowed(e ir.Expr) ir.Expr {
	t := ir.ScalarOf(e.Type())
	if n, isConstant := ir.IntValue(e); isConstant && t.Size() == 8 && n == ir.Int32.Wrap(n) {
		return ir.Number(ir.Int32, n)
	}
	if cast, ok := e.(*ir.Convert); ok && t.IsInteger() && ir.ScalarOf(cast.X.Type()).IsSigned() && ir.ScalarOf(cast.X.Type()).Size() <= t.Size() {
		return narrowed(cast.X)
	}
	return e
}

// Subscript prints an integer whose kind does not matter.
func (s Speller) Subscript(e ir.Expr) string {
	text, _ := s.subscript(e)
	return text
}

func (s Speller) subscript(e ir.Expr) (string, level) {
	sum, ok := e.(*ir.Binary)
	if !ok || sum.Op != ir.Add && sum.Op != ir.Sub {
		return s.bare(narrowed(e))
	}
	x, _ := s.subscript(sum.X)
	y, own := s.subscript(sum.Y)
	if own <= sumLevel {
		y = "(" + y + ")"
	}
	return x + map[ir.Op]string{ir.Add: " + ", ir.Sub: " - "}[sum.Op] + y, sumLevel
}

func (s Speller) binary(e *ir.Binary) (string, level) {
	t, x, y := ir.ScalarOf(e.X.Type()), e.X, e.Y
	if t == 0 {
		remark.Bail(e.Pos(), "Heddle cannot compare these pointers in Fortran")
	}
	functions := map[ir.Op]string{
		ir.Rem: "mod", ir.Min: "min", ir.Max: "max", ir.BitAnd: "iand", ir.BitOr: "ior", ir.BitXor: "ieor", ir.Shl: "shiftl", ir.Shr: "shifta",
	}
	if t.IsUnsigned() {
		functions[ir.Shr], functions[ir.Lt], functions[ir.Le], functions[ir.Gt], functions[ir.Ge] = "shiftr", "blt", "ble", "bgt", "bge"
	}
	switch {
	case e.Op == ir.FloorDiv:
		return "(" + s.Expr(x) + " - " + s.call("modulo", x, y) + ") / " + s.at(y, powerLevel), productLevel
	case t == ir.Bool && e.Op != ir.And && e.Op != ir.Or:
		word := map[ir.Op]string{ir.BitAnd: " .and. ", ir.BitOr: " .or. ", ir.Eq: " .eqv. ", ir.Ne: " .neqv. ", ir.BitXor: " .neqv. "}[e.Op]
		return s.at(x, notLevel) + word + s.at(y, notLevel), anyLevel
	case functions[e.Op] != "":
		return s.call(functions[e.Op], x, y), primaryLevel
	case narrowed(x) == x || e.Op.IsComparison():
		if y = narrowed(y); e.Op.IsComparison() {
			x = narrowed(x)
		}
	case narrowed(y) == y:
		x = narrowed(x)
	default:
		y = narrowed(y)
	}
	op := map[ir.Op]struct {
		text string
		level
	}{
		ir.Add: {"+", sumLevel}, ir.Sub: {"-", sumLevel}, ir.Mul: {"*", productLevel}, ir.Div: {"/", productLevel}, ir.And: {".and.", andLevel}, ir.Or: {".or.", orLevel},
		ir.Eq: {"==", compareLevel}, ir.Ne: {"/=", compareLevel}, ir.Lt: {"<", compareLevel}, ir.Le: {"<=", compareLevel}, ir.Gt: {">", compareLevel}, ir.Ge: {">=", compareLevel},
	}[e.Op]
	return s.at(x, op.level) + " " + op.text + " " + s.at(y, op.level+1), op.level
}

func (s Speller) convert(e *ir.Convert) (string, level) {
	from, to := ir.ScalarOf(e.X.Type()), ir.ScalarOf(e.To)
	switch {
	case from == 0 || to == 0:
		remark.Bail(e.Pos(), "Heddle cannot convert this pointer in Fortran")
	case from == to || from.IsInteger() && to.IsInteger() && from.Size() == to.Size():
		return s.bare(e.X)
	case to == ir.Bool:
		return s.binary(&ir.Binary{Op: ir.Ne, X: e.X, Y: ir.Number(from, 0)})
	case from == ir.Bool:
		return s.call("merge", ir.Number(to, 1), ir.Number(to, 0), e.X), primaryLevel
	case to.IsComplex():
		return s.Call("cmplx", s.Expr(e.X), "kind="+kindOf(to)), primaryLevel
	case to.IsReal():
		return s.Call("real", s.Expr(narrowed(e.X)), kindOf(to)), primaryLevel
	case from.IsUnsigned() && from.Size() < to.Size():
		return s.Call("iand", s.Call("int", s.Expr(e.X), kindOf(to)), s.Expr(ir.Number(to, 1<<(8*from.Size())-1))), primaryLevel
	}
	return s.Call("int", s.Expr(e.X), kindOf(to)), primaryLevel
}

func (s Speller) apply(e *ir.Apply) (string, level) {
	x, t := e.Args[0], ir.ScalarOf(e.Result)
	one := ir.Number(t, 1)
	again := func(f ir.Intrinsic, args ...ir.Expr) ir.Expr { return &ir.Apply{Func: f, Args: args, Result: x.Type()} }
	switch e.Func {
	case "pow", "cpow":
		exponent := e.Args[1]
		// A real exponent would not take a negative base.
		if c, ok := exponent.(*ir.Const); ok && c.Imag == 0 && c.Float == math.Trunc(c.Float) && math.Abs(c.Float) < math.MaxInt32 {
			exponent = ir.Number(ir.Int32, int64(c.Float))
		} else if cast, ok := exponent.(*ir.Convert); ok && ir.ScalarOf(cast.X.Type()).IsSigned() {
			exponent = cast.X
		}
		return s.at(x, primaryLevel) + "**" + s.at(exponent, primaryLevel), powerLevel
	case ir.MakeComplex:
		return s.Call("cmplx", s.Expr(x), s.Expr(e.Args[1]), kindOf(t)), primaryLevel
	case "floor", "ceil":
		whole := again("trunc", x)
		op, step := ir.Gt, ir.Sub
		if e.Func == "ceil" {
			op, step = ir.Lt, ir.Add
		}
		return s.bare(&ir.Binary{Op: step, X: whole, Y: &ir.Select{Cond: ir.Bin(op, whole, x), Then: one, Else: ir.Number(t, 0)}})
	case ir.FMA:
		return s.bare(&ir.Binary{Op: ir.Add, X: &ir.Binary{Op: ir.Mul, X: x, Y: e.Args[1]}, Y: e.Args[2]})
	}
	name := map[ir.Intrinsic]string{
		ir.FAbs: "abs", "cabs": "abs", ir.FMin: "min", ir.FMax: "max", "copysign": "sign", "fmod": "mod", "fdim": "dim", "trunc": "aint", "round": "anint",
		"tgamma": "gamma", ir.RealPart: "real", ir.ImagPart: "aimag", ir.Conjugate: "conjg",
	}[e.Func]
	const same = " abs sqrt exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc hypot "
	if plain := string(e.Func); name == "" {
		if ir.IsComplex(x) {
			plain = plain[1:]
		}
		if name = plain; !strings.Contains(same, " "+plain+" ") {
			remark.Bail(e.Pos(), "Fortran has no function like C's `%s`", e.Func)
		}
	}
	return s.call(name, e.Args...), primaryLevel
}

// Part spells what an origin stands for, given the designator of its variable. That of Data is the first element.
func (s Speller) Part(designator string, o *ir.Origin) string {
	bound := func(function string) string { return s.Call(function, designator, strconv.Itoa(o.Dim+1), "8") }
	switch o.Part {
	case ir.Lower:
		return bound("lbound")
	case ir.Upper:
		return bound("ubound")
	case ir.Extent:
		return bound("size")
	case ir.Exists:
		test := map[ir.Binding]string{ir.Allocatable: "allocated", ir.Associated: "associated"}[o.Binding]
		if o.Optional {
			test = "present"
		}
		return s.Call("merge", s.Expr(ir.Number(ir.Int32, 1)), s.Expr(ir.Number(ir.Int32, 0)), s.Call(test, designator))
	case ir.Whole, ir.Data:
		return s.Element(designator, o.Variable, -1)
	}
	remark.Bail(ir.Span{}, "Fortran cannot ask how the elements of `%s` are spaced", o.Name)
	return ""
}

// Element spells the first of a variable or, unless dim is negative, its neighbour along that.
func (s Speller) Element(designator string, v *ir.Variable, dim int) string {
	if v.Rank() == 0 {
		return designator
	}
	subscripts := make([]string, v.Rank())
	for d, lower := range v.Lowers {
		if lower != nil && v.Binding <= ir.AssumedShape {
			subscripts[d] = s.Subscript(lower)
		} else {
			subscripts[d] = s.Call("lbound", designator, strconv.Itoa(d+1))
		}
		if d == dim {
			subscripts[d] += " + 1"
		}
	}
	return designator + "(" + strings.Join(subscripts, ", ") + ")"
}

// Bounds spells those of a lasting array of fixed shape, and is empty for any other variable.
func (s Speller) Bounds(v *ir.Variable) string {
	var bounds []string
	for d := 0; d < v.Rank() && v.Binding == ir.Fixed; d++ {
		text := s.Subscript(ir.Bin(ir.Sub, ir.Bin(ir.Add, v.Lowers[d], v.Extents[d]), ir.Int(1)))
		if !ir.Equal(v.Lowers[d], ir.Int(1)) {
			text = s.Subscript(v.Lowers[d]) + ":" + text
		}
		bounds = append(bounds, text)
	}
	return parenthesized(bounds)
}
