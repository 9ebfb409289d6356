package ir

import (
	"strings"
	"testing"
)

func verifyBody(stmts ...Stmt) error {
	return Verify(&Function{Symbol: &Symbol{Name: "f"}, Result: Void, Body: Seq(stmts...)})
}

func TestVerifyAcceptsGeneratedCode(t *testing.T) {
	i, n := NewLocal("i", Int64), NewLocal("n", Int64)
	lanes := Vector{Elem: Float64, Lanes: 4}
	v, p := Ref(NewLocal("v", lanes)), Ref(NewLocal("p", Pointer{Elem: Float64}))
	loaded := At(Cast(Pointer{Elem: lanes}, &Address{Of: At(p, Ref(i))}), Int(0))
	err := verifyBody(
		&Parallel{Threads: Ref(n), Body: Seq(Count(i, Int(0), Ref(n), Int(4),
			&Assign{Place: v, Value: &Apply{Func: FMA, Args: []Expr{loaded, Cast(lanes, Number(Float64, 2)), v}, Result: lanes}},
			&Assign{Place: At(v, Int(0)), Value: At(p, Int(0))},
			&Continue{},
		))},
		&Assign{Place: Ref(n), Value: Int(0)},
		&Call{Callee: &Symbol{Name: "lock"}, Args: []Expr{&Address{Of: Ref(NewLocal("m", Foreign{Name: "mutex"}))}}},
		&Goto{Label: "end"},
		&Label{Name: "end"},
	)
	if err != nil {
		t.Error(err)
	}
}

func TestVerifyRejects(t *testing.T) {
	i, n, x := NewLocal("i", Int64), NewLocal("n", Int64), Ref(NewLocal("x", Float64))
	uses := func(e Expr) Stmt { return &Call{Callee: &Symbol{Name: "use"}, Args: []Expr{e}} }
	shared := &Comment{}
	for want, s := range map[string]Stmt{
		"a right operand has type Int64": uses(&Binary{Op: Add, X: x, Y: Ref(i)}),
		"does not suit":                  uses(&Binary{Op: Rem, X: x, Y: x}),
		"an operand is nil":              uses(&Unary{Op: Neg}),
		"an index is not into":           uses(At(x, Int(0))),
		"not a member":                   uses(&Field{Base: x, Member: &Member{Type: Int32}}),
		"an address is taken":            uses(&Address{Of: Int(1)}),
		"does not convert":               uses(Cast(Pointer{Elem: Void}, x)),
		"applied to 1 arguments":         uses(&Apply{Func: FMA, Args: []Expr{x}, Result: Float64}),
		"not a value of its type":        uses(&Const{Of: Float32, Float: 0.1}),
		"a condition has type":           &If{Cond: Ref(i), Then: Seq(), Else: Seq()},
		"a block is nil":                 &If{Cond: Truth(true), Then: Seq()},
		"an assigned value has type":     &Assign{Place: x, Value: Int(1)},
		"which is no place":              &Assign{Place: Int(1), Value: Int(1)},
		"a returned value":               &Return{Value: x},
		"a break is outside":             &Break{},
		"a continue is outside":          &Switch{On: Ref(i), Body: Seq(&Continue{})},
		"a case is outside":              &Case{},
		"has no label":                   &Goto{Label: "nowhere"},
		"i is assigned":                  Count(i, Int(0), Ref(n), Int(1), &Assign{Place: Ref(i), Value: Int(0)}),
		"n is assigned":                  Count(i, Int(0), Ref(n), Int(1), &Assign{Place: Ref(n), Value: Int(0)}),
		"appears twice":                  Seq(shared, shared),
	} {
		if err := verifyBody(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
