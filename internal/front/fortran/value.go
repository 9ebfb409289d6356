package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// value is a scalar, or an array whose elements can be asked for.
type value struct {
	typ
	// shape holds Int64 extents, which may be negative for none. The last of an assumed size is nil.
	shape []ir.Expr
	// at returns the element at subscripts that count from 0. For an array, it may add steps. A logical is a Bool or an integer.
	at       func(index []ir.Expr) ir.Expr
	constant bool
	// isPlace is set on a variable or a part of one, and whole if it is all of a variable or a component.
	isPlace bool
	whole   *storage
	// inRows is set if its first dimension is unbroken, and each other one passes as many of the one before as pitch says.
	inRows bool
	pitch  []ir.Expr
	// mayOverlap is set if other names may lead to its storage.
	mayOverlap bool
}

func scalarValue(t typ, e ir.Expr) value {
	return value{typ: t, at: func([]ir.Expr) ir.Expr { return e }}
}

func constantValue(t typ, e ir.Expr) value {
	v := scalarValue(t, e)
	v.constant = true
	return v
}

// scalar returns the value of one.
func (v value) scalar() ir.Expr {
	if v.mustBeScalar(); v.shape != nil {
		unsupported("an array in place of a scalar")
	}
	return v.at(nil)
}

// sized returns the shape of an array that is used as a whole.
func (v value) sized() []ir.Expr {
	if slices.Contains(v.shape, nil) {
		unsupported("an array of assumed size as a whole")
	}
	return v.shape
}

// elementwise applies f to scalars, or to the elements of arrays.
func elementwise(t typ, f func(x ...ir.Expr) ir.Expr, operands ...value) value {
	result := value{typ: t, constant: true}
	for _, v := range operands {
		result.constant, result.shape = result.constant && v.constant, conform(result.shape, v.sized())
	}
	result.at = func(index []ir.Expr) ir.Expr {
		elements := make([]ir.Expr, len(operands))
		for i, v := range operands {
			elements[i] = v.at(index)
		}
		return f(elements...)
	}
	if result.shape == nil {
		result.at = scalarValue(t, result.at(nil)).at
	}
	return result
}

// conform returns the shape of two arrays that have the same, with each extent a constant if either's is.
func conform(a, b []ir.Expr) []ir.Expr {
	switch {
	case a == nil:
		return b
	case b != nil && len(a) != len(b):
		unsupported("an operation on arrays of different ranks")
	}
	a = slices.Clone(a)
	for d, extent := range b {
		if _, isConstant := ir.IntValue(extent); isConstant {
			a[d] = extent
		}
	}
	return a
}

// convert returns x as it is stored in the type to.
func convert(x ir.Expr, from, to typ) ir.Expr {
	if from.isNumeric() != to.isNumeric() {
		unsupported("a conversion between a number and another type")
	}
	return cast(to.mustBeScalar(), x)
}

// truth returns a logical as a Bool.
func truth(x ir.Expr) ir.Expr {
	if stored, ok := x.(*ir.Convert); ok && stored.X.Type() == ir.Bool {
		return stored.X
	}
	if x.Type() == ir.Bool {
		return x
	}
	return ir.Bin(ir.Ne, x, ir.Number(ir.ScalarOf(x.Type()), 0))
}

// splitConstant returns an Int64 as the sum of a constant and of a rest, which may be nil.
func splitConstant(e ir.Expr) (rest ir.Expr, constant int64) {
	if n, isConstant := ir.IntValue(e); isConstant {
		return nil, n
	}
	if sum, ok := e.(*ir.Binary); ok && (sum.Op == ir.Add || sum.Op == ir.Sub) {
		if n, isConstant := ir.IntValue(sum.Y); isConstant {
			if rest, constant = splitConstant(sum.X); sum.Op == ir.Sub {
				n = -n
			}
			return rest, constant + n
		}
	}
	return ir.Cast(ir.Int64, e), 0
}

// combine returns a op b, for Add or Sub, as an Int64 with its constants gathered at the end.
func combine(op ir.Op, a, b ir.Expr) ir.Expr {
	x, c := splitConstant(a)
	y, d := splitConstant(b)
	if op == ir.Sub {
		d = -d
	}
	switch c += d; {
	case y == nil:
	case op == ir.Sub && x != nil && ir.Equal(x, y):
		x = nil
	case x != nil:
		x = ir.Bin(op, x, y)
	case op == ir.Sub:
		return ir.Bin(op, ir.Int(c), y)
	default:
		x = y
	}
	switch {
	case x == nil:
		return ir.Int(c)
	case c < 0:
		return ir.Bin(ir.Sub, x, ir.Int(-c))
	}
	return ir.Bin(ir.Add, x, ir.Int(c))
}

func plus(a, b ir.Expr) ir.Expr  { return combine(ir.Add, a, b) }
func minus(a, b ir.Expr) ir.Expr { return combine(ir.Sub, a, b) }

// count returns the number of integers from first to last, which is negative if there are none to spare.
func count(first, last ir.Expr) ir.Expr { return plus(minus(last, first), ir.Int(1)) }

// trips is like count, for every step-th.
func trips(first, last, step ir.Expr) ir.Expr {
	switch n, isConstant := ir.IntValue(step); {
	case isConstant && n < 0:
		return ir.Bin(ir.Div, plus(minus(first, last), ir.Int(-n)), ir.Int(-n))
	default:
		return ir.Bin(ir.Div, plus(minus(last, first), step), step)
	}
}

// stepped returns the value of a counter after some steps.
func stepped(first, step, steps ir.Expr) ir.Expr {
	if ir.Equal(step, ir.Int(-1)) {
		return minus(first, steps)
	}
	return plus(first, ir.Bin(ir.Mul, step, steps))
}

func atLeastZero(extent ir.Expr) ir.Expr {
	if sym := ir.SymbolOf(extent); sym != nil && sym.Origin != nil && sym.Origin.Part == ir.Extent && sym.Origin.Binding != ir.Fixed && !sym.Origin.Unclamped {
		return extent
	}
	return ir.Bin(ir.Max, extent, ir.Int(0))
}

// product returns the number of elements in a shape.
func product(shape []ir.Expr) ir.Expr {
	var size ir.Expr = ir.Int(1)
	for _, extent := range shape {
		size = ir.Bin(ir.Mul, size, atLeastZero(extent))
	}
	return size
}

// ravel returns the position of an element in storage order, and unravel the reverse.
func ravel(index, shape []ir.Expr) ir.Expr {
	var position ir.Expr = ir.Int(0)
	for d := range slices.Backward(shape) {
		position = plus(ir.Bin(ir.Mul, position, shape[d]), index[d])
	}
	return position
}

func unravel(position ir.Expr, shape []ir.Expr) (index []ir.Expr) {
	for _, extent := range shape {
		index, position = append(index, ir.Bin(ir.Rem, position, extent)), ir.Bin(ir.Div, position, extent)
	}
	return index
}

// element returns a place in an array, or behind a pointer to rows.
func element(rows ir.Expr, index []ir.Expr) ir.Expr {
	for _, at := range slices.Backward(index) {
		rows = &ir.Index{Base: rows, At: at}
	}
	return rows
}

func zeros(n int) []ir.Expr { return slices.Repeat([]ir.Expr{ir.Int(0)}, n) }

func isInteger(v value) bool { return v.class == syntax.Integer }
