package poly

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"heddle/internal/ir"
	"heddle/internal/isl"
)

func newSolver(t *testing.T) *Solver {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	library, err := isl.Load()
	if err != nil {
		t.Fatal(err)
	}
	ctx := library.NewContext(1 << 30)
	t.Cleanup(ctx.Close)
	return NewSolver(ctx)
}

func drawAffine(t *rapid.T, vars ...*Var) Affine {
	a := Constant(rapid.Int64Range(-6, 6).Draw(t, "constant"))
	for _, v := range vars {
		a = a.Add(v.Affine().Times(rapid.Int64Range(-2, 2).Draw(t, v.Symbol.Name)))
	}
	return a
}

// evaluate folds an expression in which the variables have the given constant values.
func evaluate(t *rapid.T, e ir.Expr, at Values) int64 {
	if value, ok := ir.IntValue(e); ok {
		return value
	}
	switch e := e.(type) {
	case *ir.Unary:
		return -evaluate(t, e.X, at)
	case *ir.Binary:
		x, y := evaluate(t, e.X, at), evaluate(t, e.Y, at)
		if e.Op == ir.And {
			return x & y
		}
		return evaluate(t, ir.Bin(e.Op, ir.Int(x), ir.Int(y)), at)
	}
	for v, value := range at {
		if v.Symbol == ir.SymbolOf(e) {
			return value.Const
		}
	}
	t.Fatalf("cannot evaluate %#v", e)
	return 0
}

func TestRangeTakesInEveryPoint(t *testing.T) {
	s := newSolver(t)
	n, i, j := s.NewVar("n", Param), s.NewVar("i", Iterator), s.NewVar("j", Iterator)
	const side = 6
	rapid.Check(t, func(t *rapid.T) {
		var images []Image
		for range rapid.IntRange(1, 3).Draw(t, "images") {
			var domain Polyhedron
			for _, v := range []*Var{i, j} {
				domain = domain.And(AtLeast(v.Affine(), Affine{}), Below(v.Affine(), Constant(side)))
			}
			domain = domain.And(Constraint{Affine: drawAffine(t, n, i, j)}, Constraint{drawAffine(t, n, i, j), rapid.IntRange(0, 5).Draw(t, "equality") == 0})
			images = append(images, Image{domain, drawAffine(t, n, i, j)})
		}
		r, some := s.Range(s.NewVar("v", Outer), images, nil)
		size := rapid.Int64Range(-3, 8).Draw(t, "size")
		for _, image := range images {
			for point := range int64(side * side) {
				at := Values{n: Constant(size), i: Constant(point / side), j: Constant(point % side)}
				inside := len(image.Domain.Substitute(at)) == 0
				if tested := evaluate(t, image.Domain.Cond(), at) == 1; tested != inside {
					t.Fatalf("the test for point %d gives %v, want %v", point, tested, inside)
				}
				if value := evaluate(t, image.Value.Expr(), at); inside && (!some || value < evaluate(t, r.First(), at) || value >= evaluate(t, r.End(), at)) {
					t.Fatalf("the value %d is not in range", value)
				}
			}
		}
	})
}

func TestRowOfLosesNothing(t *testing.T) {
	s := newSolver(t)
	n, m, i, j := s.NewVar("n", Param), s.NewVar("m", Param), s.NewVar("i", Iterator), s.NewVar("j", Iterator)
	n.Typical, m.Typical, i.Typical, j.Typical = 1000, 1000, 500, 500
	rapid.Check(t, func(t *rapid.T) {
		stride := polynomialOf(drawAffine(t, n, m).Plus(20))
		offset := polynomialOf(drawAffine(t, i, n)).times(stride).add(polynomialOf(drawAffine(t, j, n, m)))
		if row, rest := rowOf(offset, stride); !row.times(stride).add(rest).equal(offset) {
			t.Fatalf("%v * %v + %v is not %v", row, stride, rest, offset)
		}
	})
}

func TestLastElementStaysInItsRow(t *testing.T) {
	s := newSolver(t)
	n, i := s.NewVar("n", Param), s.NewVar("i", Iterator)
	n.Typical = 1000
	stride, last := polynomialOf(n.Affine()), polynomialOf(n.Affine().Plus(-1))
	if row, rest := rowOf(polynomialOf(i.Affine()).times(stride).add(last), stride); !row.equal(polynomialOf(i.Affine())) || !rest.equal(last) {
		t.Errorf("i*n + n - 1 is row %v, element %v", row, rest)
	}
}
