package fortran

import (
	"math"
	"slices"
	"strings"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

func converted(v value, t typ) value {
	return elementwise(t, func(x ...ir.Expr) ir.Expr { return convert(x[0], v.typ, t) }, v)
}

func (l *lowerer) mathematical(name string, args arguments) value {
	values, t := l.operands(args)
	s := t.mustBeScalar()
	// A specific name has a prefix for its type.
	for _, prefix := range []string{"d", "cd", "z", "c", "a"} {
		if generic, found := strings.CutPrefix(name, prefix); found && intrinsics[generic] != nil && ir.Intrinsic(name).Arity() == 0 {
			name = generic
		}
	}
	f := ir.Intrinsic(strings.Replace(name, "gamma", "tgamma", 1))
	if s.IsComplex() {
		f = "c" + f
	}
	if params, _ := f.ComplexSignature(s.Part()); !t.isFloat() || f.Arity() == 0 && params == nil {
		unsupported("`%s` of such a number", name)
	}
	if f != ir.Sqrt {
		l.noteLibraryCall(values...)
	}
	return elementwise(t, func(x ...ir.Expr) ir.Expr {
		if c, isConstant := x[0].(*ir.Const); isConstant && f == ir.Sqrt {
			return realConstant(s, math.Sqrt(c.Float), 0)
		}
		return call(f, s, x...)
	}, values...)
}

// noteLibraryCall records one that gfortran may make in vectors.
func (l *lowerer) noteLibraryCall(args ...value) {
	if l.config.InVectors != nil && slices.ContainsFunc(args, func(v value) bool { return !v.constant }) {
		l.callsLibrary = true
	}
}

func absolute(x ir.Expr) ir.Expr {
	c, isConstant := x.(*ir.Const)
	switch s := ir.ScalarOf(x.Type()); {
	case s.IsComplex():
		return call("cabs", s.Part(), x)
	case isConstant:
		return &ir.Const{Of: s, Int: max(c.Int, -c.Int), Float: math.Abs(c.Float)}
	case s.IsReal():
		return call(ir.FAbs, s, x)
	default:
		wide := max(s, ir.Int32)
		return ir.Cast(s, call(ir.Abs, wide, ir.Cast(wide, x)))
	}
}

func (l *lowerer) absolute(_ string, args arguments) value {
	values, t := l.operands(args)
	t.class = min(t.class, syntax.Real)
	return elementwise(t, func(x ...ir.Expr) ir.Expr { return absolute(x[0]) }, values...)
}

func (l *lowerer) complexPart(name string, args arguments) value {
	values, t := l.operands(args)
	if t.class != syntax.Complex {
		unsupported("`%s` of such a number", name)
	}
	f := ir.Conjugate
	if !strings.HasSuffix(name, "conjg") {
		f, t.class = ir.ImagPart, syntax.Real
	}
	return elementwise(t, func(x ...ir.Expr) ir.Expr { return call(f, t.mustBeScalar(), x[0]) }, values...)
}

func (l *lowerer) conversion(name string, args arguments) value {
	v := l.expr(args[0])
	t, rounding := l.defaultOf(syntax.Integer), ir.Intrinsic("")
	switch name {
	case "real", "float", "sngl":
		if t = l.defaultOf(syntax.Real); v.class == syntax.Complex {
			t.kind = v.kind
		}
	case "dble", "dfloat", "dreal":
		t = typ{class: syntax.Real, kind: l.config.Double}
	case "logical":
		t.class = syntax.Boolean
	case "aint", "dint":
		t, rounding = v.typ, "trunc"
	case "anint", "dnint":
		t, rounding = v.typ, "round"
	case "nint", "idnint":
		rounding = "round"
	case "floor":
		rounding = "floor"
	case "ceiling":
		rounding = "ceil"
	}
	if t = l.kindOr(args[1], t); rounding != "" && (v.class != syntax.Real || t.isFloat() && t.kind != v.kind) {
		unsupported("`%s` of such a number", name)
	}
	return elementwise(t, func(x ...ir.Expr) ir.Expr {
		if c, isConstant := x[0].(*ir.Const); isConstant && rounding != "" {
			round := map[ir.Intrinsic]func(float64) float64{"trunc": math.Trunc, "round": math.Round, "floor": math.Floor, "ceil": math.Ceil}[rounding]
			x[0] = realConstant(v.typ.scalar(), round(c.Float), 0)
		} else if rounding != "" {
			x[0] = call(rounding, v.mustBeScalar(), x[0])
		} else if _, isConstant := x[0].(*ir.Const); v.class == syntax.Complex && !isConstant {
			x[0] = call(ir.RealPart, v.mustBeScalar().Part(), x[0])
		}
		return convert(x[0], v.typ, t)
	}, v)
}

func (l *lowerer) complexNumber(name string, args arguments) value {
	t := l.defaultOf(syntax.Complex)
	if name == "dcmplx" {
		t.kind = l.config.Double
	}
	if t = l.kindOr(args[2], t); args[1] == nil {
		return converted(l.expr(args[0]), t)
	}
	l.mustBePresent(args[1])
	part := typ{class: syntax.Real, kind: t.kind}
	return elementwise(t, func(x ...ir.Expr) ir.Expr { return makeComplex(t.mustBeScalar(), x[0], x[1]) }, converted(l.expr(args[0]), part), converted(l.expr(args[1]), part))
}

// beats returns the comparison by which one value takes the place of another, for a name such as max or minloc.
func beats(name string) ir.Op {
	if strings.Contains(name, "max") {
		return ir.Gt
	}
	return ir.Lt
}

// extreme leaves ties and NaNs, on which gfortran promises nothing, to a constant or to the variable that is being assigned.
func (l *lowerer) extreme(name string, args arguments) value {
	l.mustBePresent(args[min(len(args), 2):]...)
	values, t := l.operands(args)
	op := beats(name)
	return elementwise(t, func(x ...ir.Expr) ir.Expr {
		best := x[0]
		for _, next := range x[1:] {
			a, isA := best.(*ir.Const)
			b, isB := next.(*ir.Const)
			switch {
			case t.class == syntax.Integer:
				best = l.arithmetic(map[ir.Op]ir.Op{ir.Gt: ir.Max, ir.Lt: ir.Min}[op], best, next)
				continue
			case isA && isB:
				best = choice(ir.Truth(a.Float > b.Float == (op == ir.Gt)), a, b)
				continue
			case isA || l.target != nil && ir.Equal(best, l.target):
				best, next = next, best
			}
			best, next = l.bind(name, best), l.bind(name, next)
			best = choice(ir.Bin(op, best, next), best, next)
		}
		return best
	}, values...)
}

func (l *lowerer) remainder(name string, args arguments) value {
	values, t := l.operands(args)
	s := t.mustBeScalar()
	zero := ir.Number(s, 0)
	return elementwise(t, func(x ...ir.Expr) ir.Expr {
		if name != "modulo" && s.IsInteger() {
			return l.arithmetic(ir.Rem, x[0], x[1])
		} else if name != "modulo" {
			return call("fmod", s, x...)
		}
		a, p := l.bind("dividend", x[0]), l.bind("period", x[1])
		if s.IsInteger() {
			rest := l.bind("rest", l.arithmetic(ir.Rem, a, p))
			isAcross := choice(ir.Bin(ir.Lt, p, zero), ir.Bin(ir.Gt, rest, zero), ir.Bin(ir.Lt, rest, zero))
			return choice(isAcross, l.arithmetic(ir.Add, rest, p), rest)
		}
		rest := l.temporary("rest", call("fmod", s, a, p))
		isAcross := ir.Bin(ir.Ne, ir.Bin(ir.Lt, a, zero), ir.Bin(ir.Lt, p, zero))
		return choice(ir.Bin(ir.Ne, rest, zero), choice(isAcross, ir.Bin(ir.Add, rest, p), rest), call("copysign", s, zero, p))
	}, values...)
}

func (l *lowerer) signed(_ string, args arguments) value {
	values, t := l.operands(args)
	return elementwise(t, func(x ...ir.Expr) ir.Expr {
		if t.isFloat() {
			return call("copysign", t.mustBeScalar(), x...)
		}
		size := l.bind("size", absolute(x[0]))
		return choice(ir.Bin(ir.Lt, x[1], ir.Number(t.scalar(), 0)), prefixed(ir.Sub, size), size)
	}, values...)
}

func (l *lowerer) difference(name string, args arguments) value {
	values, t := l.operands(args)
	if name == "dprod" {
		t.kind = l.config.Double
		return elementwise(t, func(x ...ir.Expr) ir.Expr { return fold(ir.Mul, x[0], x[1]) }, converted(values[0], t), converted(values[1], t))
	}
	return elementwise(t, func(x ...ir.Expr) ir.Expr {
		excess, zero := l.bind("excess", l.arithmetic(ir.Sub, x[0], x[1])), ir.Number(t.mustBeScalar(), 0)
		return choice(ir.Bin(ir.Le, excess, zero), zero, excess)
	}, values...)
}

// bitsOf returns the type of an integer whose bits C treats as Fortran does.
func bitsOf(v value) ir.Scalar {
	if !isInteger(v) || v.kind < 4 {
		unsupported("an operation on the bits of a small integer")
	}
	return v.mustBeScalar()
}

func (l *lowerer) bitwise(name string, args arguments) value {
	values, t := l.operands(args)
	bitsOf(values[0])
	op := map[string]ir.Op{"iand": ir.BitAnd, "ior": ir.BitOr, "ieor": ir.BitXor}[name]
	return elementwise(t, func(x ...ir.Expr) ir.Expr { return ir.Bin(op, x[0], x[1]) }, values...)
}

// shiftBy moves bits as an unsigned number does. All of them may go.
func shiftBy(op ir.Op, x, by ir.Expr) ir.Expr {
	s, n := ir.ScalarOf(x.Type()), ir.ScalarOf(by.Type())
	moved := ir.Cast(s, ir.Bin(op, ir.Cast(ir.IntegerOfSize(s.Size(), false), x), by))
	return choice(ir.Bin(ir.Lt, by, ir.Number(n, 8*s.Size())), moved, ir.Number(s, 0))
}

func (l *lowerer) shift(name string, args arguments) value {
	v := l.expr(args[0])
	s := bitsOf(v)
	return elementwise(v.typ, func(x ...ir.Expr) ir.Expr {
		bits, by := l.bind("bits", x[0]), l.bind("shift", ir.Cast(ir.Int32, x[1]))
		switch name {
		case "shiftl":
			return shiftBy(ir.Shl, bits, by)
		case "shiftr":
			return shiftBy(ir.Shr, bits, by)
		case "shifta":
			return choice(ir.Bin(ir.Lt, by, ir.Number(ir.Int32, 8*s.Size())), ir.Bin(ir.Shr, bits, by), ir.Bin(ir.Shr, bits, ir.Number(ir.Int32, 8*s.Size()-1)))
		}
		return choice(ir.Bin(ir.Ge, by, ir.Number(ir.Int32, 0)), shiftBy(ir.Shl, bits, by), shiftBy(ir.Shr, bits, prefixed(ir.Sub, by)))
	}, v, converted(l.expr(args[1]), typ{class: syntax.Integer, kind: 4}))
}

func (l *lowerer) bit(name string, args arguments) value {
	var values []value
	for _, arg := range slices.DeleteFunc(args, func(arg syntax.Expr) bool { return arg == nil }) {
		values = append(values, l.expr(arg))
	}
	t := values[0].typ
	s := bitsOf(values[0])
	if name == "btest" {
		t = l.defaultOf(syntax.Boolean)
	}
	if wanted := map[string]int{"not": 1, "ibits": 3}[name]; len(values) != wanted && (wanted != 0 || len(values) != 2) {
		unsupported("`%s` with such arguments", name)
	}
	return elementwise(t, func(x ...ir.Expr) ir.Expr {
		not := func(e ir.Expr) ir.Expr { return &ir.Unary{Op: ir.BitNot, X: e} }
		moved := func(bits int64, by ir.Expr) ir.Expr {
			return shiftBy(ir.Shl, ir.Number(s, bits), ir.Cast(ir.Int32, by))
		}
		switch name {
		case "not":
			return not(x[0])
		case "btest":
			return truth(ir.Bin(ir.BitAnd, x[0], moved(1, x[1])))
		case "ibset":
			return ir.Bin(ir.BitOr, x[0], moved(1, x[1]))
		case "ibclr":
			return ir.Bin(ir.BitAnd, x[0], not(moved(1, x[1])))
		}
		return ir.Bin(ir.BitAnd, shiftBy(ir.Shr, x[0], ir.Cast(ir.Int32, x[1])), not(moved(-1, x[2])))
	}, values...)
}

func (l *lowerer) merge(_ string, args arguments) value {
	then := l.expr(args[0])
	return elementwise(then.typ, func(x ...ir.Expr) ir.Expr { return choice(truth(x[2]), x[0], x[1]) },
		converted(then, then.typ), converted(l.expr(args[1]), then.typ), l.expr(args[2]))
}
