package fortran

import (
	"strconv"
	"strings"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

func (l *lowerer) expr(e syntax.Expr) value {
	switch e := e.(type) {
	case *syntax.Number:
		return l.number(e)
	case *syntax.Logical:
		return constantValue(l.defaultOf(syntax.Boolean), ir.Truth(e.Value))
	case *syntax.Name, *syntax.Apply, *syntax.Component:
		return l.designator(e)
	case *syntax.Operation:
		return l.operation(e)
	case *syntax.Group:
		return l.group(e)
	case *syntax.Constructor:
		return l.constructor(e)
	}
	unsupported("a string, or a constant of bits")
	return value{}
}

func (l *lowerer) number(e *syntax.Number) value {
	t, digits := l.defaultOf(syntax.Integer), e.Digits
	if strings.ContainsAny(digits, ".edq") {
		t = l.defaultOf(syntax.Real)
	}
	switch {
	case e.Kind != nil:
		t.kind = int(l.integer(e.Kind))
	case strings.Contains(digits, "d"):
		t.kind, digits = l.config.Double, strings.Replace(digits, "d", "e", 1)
	case strings.Contains(digits, "q"):
		t.kind = 16
	}
	// Its kind may be all that is asked for.
	return value{typ: t, constant: true, at: func([]ir.Expr) ir.Expr {
		if t.mustBeScalar(); t.class == syntax.Integer {
			n, _ := strconv.ParseInt(digits, 10, 64)
			return ir.Number(t.scalar(), n)
		}
		v, _ := strconv.ParseFloat(digits, 8*t.kind)
		return realConstant(t.scalar(), v, 0)
	}}
}

func (l *lowerer) group(e *syntax.Group) value {
	if len(e.Items) == 1 {
		inner := l.expr(e.Items[0].Value)
		return value{typ: inner.typ, shape: inner.shape, at: inner.at, constant: inner.constant}
	}
	if _, counter, _ := impliedDo(e); len(e.Items) != 2 || counter != "" {
		unsupported("an implied DO")
	}
	re, im := l.expr(e.Items[0].Value), l.expr(e.Items[1].Value)
	t := promote(re.typ, im.typ)
	if t.class == syntax.Integer {
		t.kind = l.config.Real
	}
	t.class = syntax.Complex
	return elementwise(t, func(x ...ir.Expr) ir.Expr { return makeComplex(t.mustBeScalar(), x[0], x[1]) }, re, im)
}

func makeComplex(t ir.Scalar, re, im ir.Expr) ir.Expr {
	re, im = cast(t.Part(), re), cast(t.Part(), im)
	a, isA := re.(*ir.Const)
	if b, isB := im.(*ir.Const); isA && isB {
		return realConstant(t, a.Float, b.Float)
	}
	return &ir.Apply{Func: ir.MakeComplex, Args: []ir.Expr{re, im}, Result: t}
}

// promote returns the type in which an operation on two numbers is done.
func promote(a, b typ) typ {
	switch {
	case !a.isNumeric() || !b.isNumeric():
		unsupported("an operation on strings or derived types")
	case a.isFloat() && !b.isFloat():
		return a
	case b.isFloat() && !a.isFloat():
		return b
	}
	return typ{class: max(a.class, b.class), kind: max(a.kind, b.kind)}
}

var operators = map[syntax.Operator]ir.Op{
	"+": ir.Add, "-": ir.Sub, "*": ir.Mul, "/": ir.Div, "==": ir.Eq, "/=": ir.Ne, "<": ir.Lt, "<=": ir.Le, ">": ir.Gt, ">=": ir.Ge,
	".and.": ir.And, ".or.": ir.Or, ".eqv.": ir.Eq, ".neqv.": ir.Ne, ".not.": ir.Not,
}

func (l *lowerer) operation(e *syntax.Operation) value {
	op, isLogical := operators[e.Op], e.Op[0] == '.'
	if op == 0 && e.Op != "**" {
		unsupported("the operator %s", e.Op)
	}
	operand := func(spelled syntax.Expr) value {
		v := l.expr(spelled)
		if v.mustBeScalar(); isLogical != (v.class == syntax.Boolean) {
			unsupported("an operator that the program defines")
		}
		return v
	}
	if e.X == nil {
		y := operand(e.Y)
		return elementwise(y.typ, func(x ...ir.Expr) ir.Expr { return prefixed(op, x[0]) }, y)
	}
	x := operand(e.X)
	var y value
	steps := l.capture(func() { y = operand(e.Y) })
	if (op == ir.And || op == ir.Or) && x.shape == nil && y.shape == nil && len(steps) > 0 {
		// gfortran leaves out the second operand when it can, and programs rely on that.
		holds := l.temporary("holds", truth(x.scalar()))
		decides := map[ir.Op]ir.Expr{ir.And: holds, ir.Or: ir.Negate(holds)}[op]
		l.when(decides, func() { l.steps = steps; l.set(holds, truth(y.scalar())) })
		return scalarValue(x.typ, holds)
	}
	l.steps = append(l.steps, steps...)
	switch {
	case isLogical:
		return elementwise(x.typ, func(x ...ir.Expr) ir.Expr { return ir.Bin(op, truth(x[0]), truth(x[1])) }, x, y)
	case op == 0:
		return l.power(x, y)
	}
	t := promote(x.typ, y.typ)
	result := t
	if op.IsComparison() {
		result = l.defaultOf(syntax.Boolean)
	}
	return elementwise(result, func(both ...ir.Expr) ir.Expr {
		return l.arithmetic(op, convert(both[0], x.typ, t), convert(both[1], y.typ, t))
	}, x, y)
}

func prefixed(op ir.Op, x ir.Expr) ir.Expr {
	c, isConstant := x.(*ir.Const)
	switch t := ir.ScalarOf(x.Type()); {
	case op == ir.Add:
		return x
	case op == ir.Not:
		return ir.Negate(truth(x))
	case isConstant && t.IsComplex():
		return realConstant(t, -c.Float, -c.Imag)
	case isConstant && t.IsReal():
		return realConstant(t, -c.Float, 0)
	case isConstant:
		return ir.Number(t, -c.Int)
	}
	return &ir.Unary{Op: ir.Neg, X: x}
}

// arithmetic returns x op y, for operands of one type.
func (l *lowerer) arithmetic(op ir.Op, x, y ir.Expr) ir.Expr {
	t := ir.ScalarOf(x.Type())
	switch {
	case op == ir.Div && t.IsComplex() && (ir.Any(x, ir.IsPlace) || ir.Any(y, ir.IsPlace)):
		return l.quotient(x, y)
	case t.IsInteger() && t.Size() < ir.Int32.Size() && !op.IsComparison():
		// C would widen these.
		return ir.Cast(t, fold(op, ir.Cast(ir.Int32, x), ir.Cast(ir.Int32, y)))
	}
	return fold(op, x, y)
}

// quotient divides complex numbers by Smith's method, as gcc does under Fortran's rules.
func (l *lowerer) quotient(x, y ir.Expr) ir.Expr {
	t := ir.ScalarOf(x.Type())
	parts := func(z ir.Expr) (re, im ir.Expr) {
		z = l.bind("part", z)
		return call(ir.RealPart, t.Part(), z), call(ir.ImagPart, t.Part(), z)
	}
	a, b := parts(x)
	c, d := parts(y)
	isSteep := l.temporary("is_steep", ir.Bin(ir.Lt, call(ir.FAbs, t.Part(), c), call(ir.FAbs, t.Part(), d)))
	small, large := l.temporary("small", choice(isSteep, c, d)), l.temporary("large", choice(isSteep, d, c))
	ratio := l.temporary("ratio", ir.Bin(ir.Div, small, large))
	scaled := func(e ir.Expr) ir.Expr { return ir.Bin(ir.Mul, e, ratio) }
	divisor := l.temporary("divisor", ir.Bin(ir.Add, scaled(small), large))
	re := choice(isSteep, ir.Bin(ir.Add, scaled(a), b), ir.Bin(ir.Add, scaled(b), a))
	im := choice(isSteep, ir.Bin(ir.Sub, scaled(b), a), ir.Bin(ir.Sub, b, scaled(a)))
	return makeComplex(t, ir.Bin(ir.Div, re, divisor), ir.Bin(ir.Div, im, divisor))
}

func call(f ir.Intrinsic, result ir.Scalar, args ...ir.Expr) ir.Expr {
	return &ir.Apply{Func: f, Args: args, Result: result}
}

func choice(cond, then, otherwise ir.Expr) ir.Expr {
	switch holds, decided := ir.IntValue(cond); {
	case ir.Equal(then, otherwise), decided && holds != 0:
		return then
	case decided:
		return otherwise
	}
	return &ir.Select{Cond: cond, Then: then, Else: otherwise}
}

// firstFactors holds, for each power, the smaller of the two whose product gcc takes for it.
var firstFactors = [...]int64{2: 1, 1, 2, 2, 3, 3, 4, 3, 5, 5, 6, 3, 7, 6, 8, 1, 9, 3, 10, 9, 11, 10, 12, 8, 13, 9, 14, 5, 15, 5, 16}

func (l *lowerer) power(base, exponent value) value {
	t := promote(base.typ, exponent.typ)
	s := t.mustBeScalar()
	pow := map[bool]ir.Intrinsic{false: "pow", true: "cpow"}[s.IsComplex()]
	if !isInteger(exponent) {
		l.noteLibraryCall(base, exponent)
	}
	return elementwise(t, func(both ...ir.Expr) ir.Expr {
		x, y := convert(both[0], base.typ, t), both[1]
		n, isKnown := ir.IntValue(y)
		one := ir.Number(s, 1)
		switch {
		case !isInteger(exponent), base.constant && isKnown && t.isFloat() && n != 2, !isKnown && s.IsReal() && l.config.Redeclares:
			// gfortran rounds the power of a constant only once, and so does gcc.
			return call(pow, s, x, cast(s, y))
		case ir.Equal(x, ir.Number(s, -1)) && !s.IsComplex():
			return choice(truth(ir.Bin(ir.BitAnd, y, ir.Number(exponent.typ.scalar(), 1))), x, one)
		case ir.Equal(x, ir.Number(s, 2)) && s.IsInteger() && s.Size() >= 4:
			y = l.bind("exponent", ir.Cast(s, y))
			if isKnown && 0 <= n && n < 8*s.Size() {
				return ir.Number(s, 1<<n)
			}
			return choice(ir.Bin(ir.And, ir.Bin(ir.Ge, y, ir.Number(s, 0)), ir.Bin(ir.Lt, y, ir.Number(s, 8*s.Size()))), ir.Bin(ir.Shl, one, y), ir.Number(s, 0))
		case !isKnown && s.IsReal() && l.config.Fuses:
			return l.repeatedSquares(x, y)
		case !isKnown:
			unsupported("a power with a variable integer exponent, which gfortran rounds by what it knows of that")
		case max(n, -n) >= int64(len(firstFactors)) || n < 0 && s.IsInteger() || (n > 2 || n < -1) && (s.IsComplex() || s.IsReal() && (l.config.ForSize || (exponent.kind > 4 || !exponent.constant) && !l.config.Redeclares)):
			unsupported("a power that gfortran leaves to its library")
		}
		powers := map[int64]ir.Expr{0: one, 1: l.bind("base", x)}
		var raise func(n int64) ir.Expr
		raise = func(n int64) ir.Expr {
			if powers[n] == nil {
				powers[n] = l.bind("power", l.arithmetic(ir.Mul, raise(firstFactors[n]), raise(n-firstFactors[n])))
			}
			return powers[n]
		}
		if n < 0 {
			return l.arithmetic(ir.Div, one, raise(-n))
		}
		if n < 2 {
			return powers[n]
		}
		return l.arithmetic(ir.Mul, raise(firstFactors[n]), raise(n-firstFactors[n]))
	}, base, exponent)
}

// repeatedSquares returns a real to the power of an integer, as libgcc works it out.
func (l *lowerer) repeatedSquares(x, n ir.Expr) ir.Expr {
	n = l.temporary("exponent", ir.Cast(ir.Int64, n))
	one := ir.Number(ir.ScalarOf(x.Type()), 1)
	square, power, bits := l.temporary("square", x), l.temporary("power", one), l.temporary("bits", absolute(n))
	none := func() *ir.Block { return l.inline(func() {}) }
	l.add(&ir.Loop{Node: l.here, Init: none(), Head: none(), Post: none(), Cond: truth(bits), Body: l.inline(func() {
		l.set(power, choice(truth(ir.Bin(ir.BitAnd, bits, ir.Int(1))), ir.Bin(ir.Mul, power, square), power))
		l.set(square, ir.Bin(ir.Mul, square, square))
		l.set(bits, ir.Bin(ir.Shr, bits, ir.Int(1)))
	})})
	return choice(ir.Bin(ir.Lt, n, ir.Int(0)), ir.Bin(ir.Div, one, power), power)
}

func (l *lowerer) constructor(e *syntax.Constructor) value {
	if len(e.Items) == 0 {
		unsupported("an empty array constructor")
	}
	if loop, ok := e.Items[0].Value.(*syntax.Group); ok && len(e.Items) == 1 && !l.inConstant && e.Type == nil {
		if items, counter, bounds := impliedDo(loop); len(items) == 1 {
			return l.generated(items[0], counter, bounds)
		}
	}
	var items []value
	var add func(item syntax.Expr)
	add = func(item syntax.Expr) {
		if loop, ok := item.(*syntax.Group); ok && len(loop.Items) > 2 {
			l.eachIteration(loop, func(inner *scope, items []syntax.Expr) {
				l.within(inner, func() {
					for _, item := range items {
						add(item)
					}
				})
			})
		} else if items = append(items, l.expr(item)); len(items) > largestTable {
			unsupported("a large array constructor")
		}
	}
	for _, item := range e.Items {
		add(item.Value)
	}
	if len(items) == 0 {
		unsupported("an empty array constructor")
	}
	t := items[0].typ
	if e.Type != nil {
		t = l.resolve(e.Type)
	}
	var elements []ir.Expr
	isConstant := true
	for _, item := range items {
		size, known := ir.IntValue(product(item.sized()))
		if isConstant = isConstant && item.constant; !known || size+int64(len(elements)) > largestTable {
			unsupported("an array constructor of varying length")
		}
		for i := range size {
			elements = append(elements, convert(item.at(unravel(ir.Int(i), item.shape)), item.typ, t))
		}
	}
	v := l.table(t, elements)
	v.constant = isConstant
	return v
}

// table returns an array of the given elements.
func (l *lowerer) table(t typ, elements []ir.Expr) value {
	const longestTable = 64
	shape := []ir.Expr{ir.Int(int64(len(elements)))}
	var stored value
	if !l.inConstant {
		if len(elements) > longestTable {
			unsupported("a large array constructor")
		}
		stored = l.temporaryArray("items", t, shape)
		for i, e := range elements {
			l.set(stored.at([]ir.Expr{ir.Int(int64(i))}), e)
		}
	}
	return value{typ: t, shape: shape, at: func(index []ir.Expr) ir.Expr {
		i, known := ir.IntValue(index[0])
		if known && 0 <= i && i < int64(len(elements)) && (l.inConstant || !ir.Any(elements[i], ir.IsPlace)) {
			return elements[i]
		}
		if l.inConstant {
			unsupported("a constant that Heddle cannot work out")
		}
		return stored.at(index)
	}}
}

// generated returns the array of an implied DO with one scalar in it.
func (l *lowerer) generated(item syntax.Expr, counter string, bounds syntax.Triplet) value {
	first, step, t, outer := l.index(bounds.Lower), l.indexOr(bounds.Step, ir.Int(1)), l.counterType(counter), l.scope
	at := func(index []ir.Expr) (v value) {
		l.within(outer.with(map[string]value{counter: scalarValue(t, ir.Cast(t.mustBeScalar(), stepped(first, step, index[0])))}), func() { v = l.expr(item) })
		return v
	}
	var sample value
	l.capture(func() { sample = at([]ir.Expr{ir.Ref(ir.NewLocal(counter, ir.Int64))}) })
	return value{typ: sample.typ, shape: []ir.Expr{trips(first, l.index(bounds.Upper), step)}, at: func(index []ir.Expr) ir.Expr { return at(index).scalar() }}
}
