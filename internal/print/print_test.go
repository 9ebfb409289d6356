package print

import (
	"math"
	"strings"
	"testing"

	"heddle/internal/ir"
)

func TestExpr(t *testing.T) {
	i, j := ir.Ref(ir.NewLocal("i", ir.Int32)), ir.Ref(ir.NewLocal("j", ir.Int32))
	n, x := ir.Ref(ir.NewLocal("n", ir.Int64)), ir.Ref(ir.NewLocal("x", ir.Float32))
	negated := func(e ir.Expr) ir.Expr { return &ir.Unary{Op: ir.Neg, X: e} }
	for want, e := range map[string]ir.Expr{
		"i - (j - i)":                ir.Bin(ir.Sub, i, ir.Bin(ir.Sub, j, i)),
		"(i + j) & i":                ir.Bin(ir.BitAnd, ir.Bin(ir.Add, i, j), i),
		"(i < j && j < i) || i == j": ir.Bin(ir.Or, ir.Bin(ir.And, ir.Bin(ir.Lt, i, j), ir.Bin(ir.Lt, j, i)), ir.Bin(ir.Eq, i, j)),
		"-(-x)":                      negated(negated(x)),
		"!(x < x)":                   ir.Negate(ir.Bin(ir.Lt, x, x)),
		"1L << i":                    &ir.Binary{Op: ir.Shl, X: ir.Int(1), Y: i},
		"n < 4 ? n : 4":              ir.Bin(ir.Min, n, ir.Int(4)),
		"i * (-2147483647 - 1)":      ir.Bin(ir.Mul, i, ir.Number(ir.Int32, math.MinInt32)),
		"x * 0.1f":                   ir.Bin(ir.Mul, x, &ir.Const{Of: ir.Float32, Float: float64(float32(0.1))}),
		"-0.0":                       &ir.Const{Of: ir.Float64, Float: math.Copysign(0, -1)},
		"__builtin_sqrtf(x)":         &ir.Apply{Func: ir.Sqrt, Args: []ir.Expr{x}, Result: ir.Float32},
		`"a\042\012\077"`:            &ir.Text{Value: "a\"\n?"},
	} {
		if got := Expr(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNamesDoNotCollide(t *testing.T) {
	outer, inner, keyword := ir.Let("t", ir.Int(1)), ir.NewLocal("t", ir.Int64), ir.Let("inline", ir.Int(2))
	got := Hosted(outer, keyword, ir.Count(inner, ir.Int(0), ir.Ref(outer.Symbol), ir.Int(1)))
	for _, want := range []string{"const long inline_2 = 2;", "for (long t_2 = 0; t_2 < t; t_2++)"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestCommentsStayComments(t *testing.T) {
	got := Hosted(&ir.Comment{Text: "odd*/name/*??/\\"})
	if strings.Count(got, "*/") != 1 || strings.Count(got, "/*") != 1 || strings.Contains(got, `\`) || strings.Contains(got, "??") {
		t.Errorf("the text escapes from %s", got)
	}
}
