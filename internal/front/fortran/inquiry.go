package fortran

import (
	"math"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// inspect returns an argument of which only the type and the true shape matter.
func (l *lowerer) inspect(arg syntax.Expr) (v value) {
	defer func(exact, inConstant bool) { l.exact, l.inConstant = exact, inConstant }(l.exact, l.inConstant)
	_, isList := arg.(*syntax.Constructor)
	l.exact, l.inConstant = true, l.inConstant && isList
	if steps := l.capture(func() { v = l.expr(arg) }); v.shape != nil && ir.Any(plus(ir.Int(0), product(v.shape[:len(v.shape)-1])), isTemporary) ||
		v.shape != nil && v.shape[len(v.shape)-1] != nil && ir.Any(v.shape[len(v.shape)-1], isTemporary) {
		l.steps = append(l.steps, steps...)
	}
	return v
}

func isTemporary(e ir.Expr) bool { return ir.SymbolOf(e) != nil && ir.SymbolOf(e).Origin == nil }

// integerResult returns a number that an inquiry gives.
func (l *lowerer) integerResult(n ir.Expr, kind syntax.Expr) value {
	t := l.kindOr(kind, l.defaultOf(syntax.Integer))
	v := scalarValue(t, ir.Cast(t.mustBeScalar(), n))
	_, v.constant = ir.IntValue(n)
	return v
}

func (l *lowerer) numberModel(name string, args arguments) value {
	var t typ
	if spelled, ok := args[0].(*syntax.Name); ok && l.variable(spelled).selector == nil && l.variable(spelled).bound == nil {
		t = l.variable(spelled).typ()
	} else {
		t = l.inspect(args[0]).typ
	}
	if name == "kind" {
		return l.integerResult(ir.Int(int64(t.kind)), nil)
	}
	s := t.mustBeScalar().Part()
	_, greatest := s.Limits()
	numbers := map[string]int64{"radix": 2, "bit_size": 8 * s.Size(), "digits": 8*s.Size() - 1, "range": int64(math.Log10(float64(greatest)))}
	if s.IsReal() {
		digits, limit := 53, 1024
		if s == ir.Float32 {
			digits, limit = 24, 128
		}
		epsilon, tiny := math.Ldexp(1, 1-digits), math.Ldexp(1, 2-limit)
		if v, isReal := map[string]float64{"epsilon": epsilon, "tiny": tiny, "huge": math.Ldexp(2-epsilon, limit-1)}[name]; isReal {
			return constantValue(t, realConstant(s, v, 0))
		}
		numbers["digits"], numbers["maxexponent"], numbers["minexponent"] = int64(digits), int64(limit), int64(3-limit)
		numbers["precision"], numbers["range"] = int64(-math.Log10(epsilon)), int64(-math.Log10(tiny))
	}
	switch name {
	case "huge":
		return constantValue(t, ir.Number(s, greatest))
	case "bit_size":
		return constantValue(t, ir.Number(s, numbers[name]))
	}
	return l.integerResult(ir.Int(numbers[name]), nil)
}

func (l *lowerer) selectedKind(name string, args arguments) value {
	type model struct{ kind, precision, decades int64 }
	models, precision := []model{{1, 0, 2}, {2, 0, 4}, {4, 0, 9}, {8, 0, 18}}, int64(0)
	if name == "selected_real_kind" {
		models, precision = []model{{4, 6, 37}, {8, 15, 307}}, l.integerOr(args[0], 0)
	}
	for _, m := range models {
		if precision <= m.precision && l.integerOr(args[len(args)-1], 0) <= m.decades {
			return l.integerResult(ir.Int(m.kind), nil)
		}
	}
	unsupported("a number of more than 64 bits")
	return value{}
}

// dimension returns the one that an argument names, counting from 0.
func (l *lowerer) dimension(dim syntax.Expr, rank int) int {
	d := l.integerOr(dim, 1)
	if d < 1 || d > int64(rank) {
		unsupported("a dimension that is out of range")
	}
	return int(d - 1)
}

func (l *lowerer) bounds(name string, args arguments) value {
	array := l.inspect(args[0])
	of := func(d int) ir.Expr {
		var lower ir.Expr = ir.Int(1)
		if array.whole != nil {
			lower = array.whole.lower[d]
		}
		if name == "lbound" && array.shape[d] == nil {
			return lower
		}
		extent := value{shape: array.shape[d : d+1]}.sized()[0]
		// A dimension with no elements goes from 1 to 0.
		switch isEmpty := ir.Bin(ir.Le, extent, ir.Int(0)); {
		case name == "lbound":
			return choice(isEmpty, ir.Int(1), lower)
		case name == "ubound" && !ir.Equal(lower, ir.Int(1)):
			return choice(isEmpty, ir.Int(0), plus(lower, minus(extent, ir.Int(1))))
		}
		return atLeastZero(extent)
	}
	switch {
	case args[1] != nil:
		return l.integerResult(of(l.dimension(args[1], len(array.shape))), args[2])
	case name == "size":
		return l.integerResult(product(array.sized()), args[2])
	}
	return l.perDimension(len(array.shape), of, args[2])
}

func (l *lowerer) shapeOf(_ string, args arguments) value {
	shape := l.inspect(args[0]).sized()
	return l.perDimension(len(shape), func(d int) ir.Expr { return atLeastZero(shape[d]) }, args[1])
}

// perDimension returns an array with one integer for each.
func (l *lowerer) perDimension(rank int, of func(d int) ir.Expr, kind syntax.Expr) value {
	var elements []ir.Expr
	isConstant := true
	for d := range rank {
		v := l.integerResult(of(d), kind)
		elements, isConstant = append(elements, v.scalar()), isConstant && v.constant
	}
	v := l.table(l.kindOr(kind, l.defaultOf(syntax.Integer)), elements)
	v.constant = isConstant
	return v
}

func (l *lowerer) exists(name string, args arguments) value {
	s := l.inspect(args[0]).whole
	if s == nil || s.exists == nil || s.variable.Optional && s.variable.Binding >= ir.Allocatable {
		unsupported("`%s` of such a variable", name)
	}
	return scalarValue(l.defaultOf(syntax.Boolean), s.exists)
}
