package fortran

import (
	"math"
	"slices"
	"strings"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// array returns an argument that must be one.
func (l *lowerer) array(arg syntax.Expr) value {
	v := l.expr(arg)
	if v.mustBeScalar(); v.sized() == nil {
		unsupported("a scalar in place of an array")
	}
	return v
}

// reduced returns the operands of a reduction. The dimension is -1 for all, and the mask is nil if there is none.
func (l *lowerer) reduced(name string, args arguments) (array value, dim int, mask *value) {
	// The bounds of an integer that is worked out from a guess could mislead another region.
	defer func(exact bool) { l.exact = exact }(l.exact)
	l.exact = l.exact || name == "count" || strings.HasSuffix(name, "loc")
	if array, dim = l.array(args[0]), -1; isInteger(array) && !l.exact {
		l.exact = true
		array = l.array(args[0])
	}
	l.mustBePresent(args[1:]...)
	for i, arg := range args[1:] {
		if arg == nil || array.class == syntax.Boolean && i == 1 {
			continue
		}
		if v := l.expr(arg); v.class == syntax.Boolean {
			mask, array.shape = &v, conform(array.shape, v.sized())
		} else {
			dim = l.dimension(arg, len(array.shape))
		}
	}
	return array, dim, mask
}

// reducer is a way to reduce. start adds the steps that come first, and returns what takes in an element and what gives the result.
type reducer func(count ir.Expr) (take func(x ir.Expr, index []ir.Expr), result func() ir.Expr)

// reduce runs over a whole array at once, or over one dimension for each element that is asked for.
func (l *lowerer) reduce(t typ, array value, dim int, mask *value, start reducer) value {
	over := func(shape []ir.Expr, whole func(index []ir.Expr) []ir.Expr) ir.Expr {
		take, result := start(product(shape))
		l.each(shape, func(index []ir.Expr) {
			var wanted ir.Expr = ir.Truth(true)
			if mask != nil {
				wanted = truth(mask.at(whole(index)))
			}
			l.when(wanted, func() { take(array.at(whole(index)), index) })
		})
		return result()
	}
	if dim < 0 || len(array.shape) == 1 {
		return scalarValue(t, over(array.shape, func(index []ir.Expr) []ir.Expr { return index }))
	}
	return value{typ: t, shape: slices.Delete(slices.Clone(array.shape), dim, dim+1), at: func(outer []ir.Expr) ir.Expr {
		return over(array.shape[dim:dim+1], func(index []ir.Expr) []ir.Expr { return slices.Insert(slices.Clone(outer), dim, index[0]) })
	}}
}

// folding combines the elements in order.
func (l *lowerer) folding(name string, op ir.Op, first ir.Expr) reducer {
	return func(ir.Expr) (func(ir.Expr, []ir.Expr), func() ir.Expr) {
		total := l.temporary(name, first)
		return func(x ir.Expr, _ []ir.Expr) {
			l.set(total, l.arithmetic(op, total, cast(ir.ScalarOf(first.Type()), x)))
		}, func() ir.Expr { return total }
	}
}

func (l *lowerer) reduction(name string, args arguments) value {
	array, dim, mask := l.reduced(name, args)
	t, s := array.typ, array.typ.scalar()
	var how reducer
	switch name {
	case "sum":
		how = l.folding(name, ir.Add, ir.Number(s, 0))
	case "product":
		how = l.folding(name, ir.Mul, ir.Number(s, 1))
	case "count":
		t = l.kindOr(args[2], l.defaultOf(syntax.Integer))
		how = l.folding(name, ir.Add, ir.Number(t.mustBeScalar(), 0))
	case "any":
		how = l.folding(name, ir.BitOr, ir.Number(ir.Int32, 0))
	case "all":
		how = l.folding(name, ir.BitAnd, ir.Number(ir.Int32, 1))
	default:
		how = l.extremeOf(name, s, mask != nil)
	}
	if t.class == syntax.Boolean && s != ir.Int32 {
		t.kind = 4
	}
	return l.reduce(t, array, dim, mask, how)
}

// extremeOf passes over NaNs. It gives one only if there is nothing else, and a huge number if there is nothing at all.
func (l *lowerer) extremeOf(name string, s ir.Scalar, isMasked bool) reducer {
	op, sign := beats(name), 1
	if op == ir.Gt {
		sign = -1
	}
	if s.IsInteger() {
		return l.folding(name, map[ir.Op]ir.Op{ir.Gt: ir.Max, ir.Lt: ir.Min}[op], s.Extreme(sign))
	}
	huge := realConstant(s, float64(sign)*map[ir.Scalar]float64{ir.Float32: math.MaxFloat32, ir.Float64: math.MaxFloat64}[s], 0)
	return func(count ir.Expr) (func(ir.Expr, []ir.Expr), func() ir.Expr) {
		number := func(n int64) ir.Expr { return ir.Number(ir.Int32, n) }
		// seen has a bit for any element, and one for any number.
		best, seen := l.temporary(name, s.Extreme(sign)), l.temporary("seen", number(0))
		take := func(x ir.Expr, _ []ir.Expr) {
			x = l.bind("candidate", x)
			l.set(best, choice(ir.Bin(op, x, best), x, best))
			l.set(seen, ir.Bin(ir.BitOr, seen, choice(ir.Bin(ir.Eq, x, x), number(3), number(1))))
		}
		return take, func() ir.Expr {
			isEmpty := ir.Bin(ir.Eq, count, ir.Int(0))
			if isMasked {
				isEmpty = ir.Bin(ir.Eq, seen, number(0))
			}
			return choice(ir.Bin(ir.Eq, seen, number(3)), best, choice(isEmpty, huge, realConstant(s, math.NaN(), 0)))
		}
	}
}

// location finds the first of the best elements, or the first of all if they are NaNs.
func (l *lowerer) location(name string, args arguments) value {
	array, dim, mask := l.reduced(name, args)
	t, s, op := l.defaultOf(syntax.Integer), array.typ.scalar(), beats(name)
	var found []ir.Expr
	v := l.reduce(t, array, dim, mask, func(ir.Expr) (func(ir.Expr, []ir.Expr), func() ir.Expr) {
		best, isSet := l.temporary("best", ir.Number(s, 0)), l.temporary("is_set", ir.Number(ir.Int32, 0))
		found = nil
		for len(found) == 0 || dim < 0 && len(found) < len(array.shape) {
			found = append(found, l.temporary(name, ir.Number(t.mustBeScalar(), 0)))
		}
		take := func(x ir.Expr, index []ir.Expr) {
			x = l.bind("candidate", x)
			isFirstNumber := ir.Bin(ir.And, ir.Bin(ir.Ne, best, best), ir.Bin(ir.Eq, x, x))
			l.when(ir.Fold(ir.Or, ir.Negate(truth(isSet)), ir.Bin(op, x, best), isFirstNumber), func() {
				l.set(best, x)
				l.set(isSet, ir.Number(ir.Int32, 1))
				for d, at := range index {
					l.set(found[d], ir.Cast(t.scalar(), plus(at, ir.Int(1))))
				}
			})
		}
		return take, func() ir.Expr { return found[0] }
	})
	if dim < 0 {
		return l.table(t, found)
	}
	return v
}

func (l *lowerer) sumOf(terms value, dim int) value {
	return l.reduce(terms.typ, terms, dim, nil, l.folding("sum", ir.Add, ir.Number(terms.mustBeScalar(), 0)))
}

func (l *lowerer) dotProduct(_ string, args arguments) value {
	values, t := l.operands(args)
	if values[0].sized() == nil {
		unsupported("a scalar in place of an array")
	}
	return l.sumOf(elementwise(t, func(x ...ir.Expr) ir.Expr {
		if t.class == syntax.Complex {
			x[0] = call(ir.Conjugate, t.mustBeScalar(), x[0])
		}
		return l.arithmetic(ir.Mul, x[0], x[1])
	}, values...), -1)
}

// byDefinition refuses a function whose rounding is libgfortran's own, unless only its meaning matters.
func (l *lowerer) byDefinition(name string) {
	if !l.config.Redeclares && !l.config.Fuses {
		unsupported("`%s`, which gfortran's library rounds in its own way", name)
	}
}

func (l *lowerer) matrixProduct(name string, args arguments) value {
	l.byDefinition(name)
	values, t := l.operands(args)
	a, b := l.forReuse(values[0]), l.forReuse(values[1])
	// The terms have the dimensions of a, and then the last of b.
	shared := len(a.sized()) - 1
	terms := value{typ: t, shape: slices.Concat(a.shape, b.sized()[1:]), at: func(index []ir.Expr) ir.Expr {
		return l.arithmetic(ir.Mul, a.at(index[:shared+1]), b.at(index[shared:]))
	}}
	return l.sumOf(terms, shared)
}

func (l *lowerer) norm(name string, args arguments) value {
	if !l.config.Redeclares {
		unsupported("`%s`, which gfortran scales against overflow", name)
	}
	v := l.array(args[0])
	squares := l.sumOf(elementwise(v.typ, func(x ...ir.Expr) ir.Expr { return fold(ir.Mul, x[0], x[0]) }, v), -1)
	return scalarValue(v.typ, call(ir.Sqrt, v.typ.scalar(), squares.scalar()))
}

// forReuse returns an array whose elements will each be asked for many times, in a temporary if they take work.
func (l *lowerer) forReuse(v value) value {
	if v.shape == nil || l.inConstant {
		return v
	}
	anywhere := slices.Repeat([]ir.Expr{ir.Ref(ir.NewLocal("i", ir.Int64))}, len(v.shape))
	if len(l.capture(func() { l.bind("element", v.at(anywhere)) })) == 0 {
		return v
	}
	own := l.temporaryArray("operand", v.typ, v.sized())
	l.assignArray(own, v, nil)
	return own
}

// rearranged returns an array whose elements are those of another.
func rearranged(source value, shape []ir.Expr, from func(index []ir.Expr) []ir.Expr) value {
	return value{typ: source.typ, shape: shape, constant: source.constant, at: func(index []ir.Expr) ir.Expr { return source.at(from(slices.Clone(index))) }}
}

func (l *lowerer) transpose(_ string, args arguments) value {
	v := l.array(args[0])
	swapped := func(pair []ir.Expr) []ir.Expr { return []ir.Expr{pair[len(pair)-1], pair[0]} }
	return rearranged(v, swapped(v.shape), swapped)
}

func (l *lowerer) spread(_ string, args arguments) value {
	v := l.forReuse(l.expr(args[0]))
	dim := l.dimension(args[1], len(v.shape)+1)
	return rearranged(v, slices.Insert(slices.Clone(v.sized()), dim, l.index(args[2])), func(index []ir.Expr) []ir.Expr { return slices.Delete(index, dim, dim+1) })
}

func (l *lowerer) reshape(_ string, args arguments) value {
	v, extents := l.array(args[0]), l.array(args[1])
	var shape []ir.Expr
	rank, isKnown := ir.IntValue(extents.shape[0])
	if !isKnown || len(v.shape) > 1 && !l.inConstant && !l.config.Redeclares {
		unsupported("`reshape` of a matrix")
	}
	for d := range rank {
		shape = append(shape, plus(extents.at([]ir.Expr{ir.Int(d)}), ir.Int(0)))
	}
	return rearranged(v, shape, func(index []ir.Expr) []ir.Expr {
		if len(v.shape) == 1 {
			return []ir.Expr{ravel(index, shape)}
		}
		return unravel(ravel(index, shape), v.shape)
	})
}

// shifted moves an array along one dimension, around its ends or off them.
func (l *lowerer) shifted(name string, args arguments) value {
	v, shift := l.array(args[0]), l.index(args[1])
	dim := l.dimension(args[len(args)-1], len(v.shape))
	extent := v.shape[dim]
	if name == "cshift" {
		// The remainder is then of a number that is not negative.
		if n, isKnown := ir.IntValue(shift); isKnown && n < 0 {
			shift = ir.Bin(ir.Mul, ir.Int(-n), minus(extent, ir.Int(1)))
		} else if !isKnown {
			shift = plus(ir.Bin(ir.Rem, shift, ir.Bin(ir.Max, extent, ir.Int(1))), extent)
		}
		return rearranged(v, v.shape, func(index []ir.Expr) []ir.Expr {
			index[dim] = ir.Bin(ir.Rem, plus(index[dim], shift), extent)
			return index
		})
	}
	var boundary ir.Expr = ir.Number(v.typ.scalar(), 0)
	if l.mustBePresent(args[2]); args[2] != nil {
		boundary = converted(l.expr(args[2]), v.typ).scalar()
	}
	return value{typ: v.typ, shape: v.shape, at: func(index []ir.Expr) ir.Expr {
		index = slices.Clone(index)
		index[dim] = plus(index[dim], shift)
		isInside := ir.Bin(ir.And, ir.Bin(ir.Ge, index[dim], ir.Int(0)), ir.Bin(ir.Lt, index[dim], extent))
		var inside ir.Expr
		steps := l.capture(func() { inside = convert(v.at(index), v.typ, v.typ) })
		if len(steps) == 0 {
			return choice(isInside, inside, boundary)
		}
		result := l.temporary(name, boundary)
		l.when(isInside, func() { l.steps = steps; l.set(result, inside) })
		return result
	}}
}
