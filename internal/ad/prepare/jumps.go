package prepare

import (
	"fmt"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// exits are the labels that break and continue lead to, and the cases of the innermost switch.
type exits struct {
	leave, next string
	cases       map[*ir.Case]string
}

// flattener turns every jump into a goto, and leaves only branches, counted loops and loops that test first.
type flattener struct {
	labels int
	result ir.Expr
}

// The labels made here have a space in them, so that none is the user's. The word before it names the flag.
const endLabel = "returned 0"

func (f *flattener) label(name string) string {
	f.labels++
	return fmt.Sprintf("%s %d", name, f.labels)
}

// structure leaves fn with no nested block and no jump, but a return at its end if it has a value.
func structure(fn *ir.Function) {
	f := &flattener{}
	var first, last []ir.Stmt
	if fn.Result != ir.Type(ir.Void) {
		f.result = ir.Ref(ir.NewLocal(fn.Symbol.Name+"_result", fn.Result))
		first, last = code.List(&ir.Declare{Symbol: ir.SymbolOf(f.result)}), code.List(&ir.Return{Value: f.result})
	}
	body := append(f.block(fn.Body, exits{}), &ir.Label{Name: endLabel})
	fn.Body.Stmts = slices.Concat(first, withoutGotos(body), last)
}

func (f *flattener) block(b *ir.Block, x exits) (stmts []ir.Stmt) {
	for _, s := range b.Stmts {
		stmts = append(stmts, f.stmt(s, x)...)
	}
	// An array of variable length cannot move, so its scope stays one statement, which no flag can cut in two.
	at := slices.IndexFunc(stmts, func(s ir.Stmt) bool {
		d, ok := s.(*ir.Declare)
		return ok && d.Init != nil && !analysis.IsScalarVariable(d.Symbol)
	})
	if !b.Inline && at >= 0 && ir.Find(ir.Seq(stmts[at:]...), leavesOrEnters) != nil {
		return append(stmts[:at:at], code.Branch(ir.Truth(true), stmts[at:], nil))
	}
	return stmts
}

func (f *flattener) stmt(s ir.Stmt, x exits) []ir.Stmt {
	switch s := s.(type) {
	case *ir.Block:
		return f.block(s, x)
	case *ir.If:
		s.Then.Stmts, s.Else.Stmts = f.block(s.Then, x), f.block(s.Else, x)
	case *ir.For:
		if ir.JumpsOut[*ir.Break](s.Body) || ir.Find(s.Body, leavesOrEnters) != nil {
			general := ir.Generalized(s)
			if s.Scoped {
				general.Init = ir.Seq(&ir.Declare{Symbol: s.Counter}, code.Set(ir.Ref(s.Counter), s.Start))
			}
			return append(general.Init.Stmts, f.loop(general, x)...)
		}
		x.next = f.label("skipped")
		s.Body.Stmts = append(f.block(s.Body, x), &ir.Label{Name: x.next})
	case *ir.Loop:
		return f.loop(s, x)
	case *ir.Switch:
		return f.choice(s, x)
	case *ir.Case:
		return code.List(&ir.Label{Name: x.cases[s]})
	case *ir.Break:
		return code.List(&ir.Goto{Label: x.leave})
	case *ir.Continue:
		return code.List(&ir.Goto{Label: x.next})
	case *ir.Return:
		if s.Value == nil {
			return code.List(&ir.Goto{Label: endLabel})
		}
		return code.List(&ir.Assign{Node: s.Node, Place: f.result, Value: s.Value}, &ir.Goto{Label: endLabel})
	}
	return code.List(s)
}

func leavesOrEnters(s ir.Stmt) bool {
	return ir.Is[*ir.Goto](s) || ir.Is[*ir.Label](s) || ir.Is[*ir.Return](s)
}

func (f *flattener) loop(s *ir.Loop, x exits) []ir.Stmt {
	x.leave, x.next = f.label("stopped"), f.label("skipped")
	body := slices.Concat(f.block(s.Body, x), code.List(&ir.Label{Name: x.next}), f.block(s.Post, x))
	head, end := f.block(s.Head, x), &ir.Label{Name: x.leave}
	loop := code.While(s.Cond, body...)
	if loop.Node = s.Node; len(head) == 0 && !s.TestLast {
		return code.List(loop, end)
	}
	again, start := code.Bind("again", ir.Truth(true), ir.Node{})
	test := slices.Concat(head, code.List(code.Set(again, s.Cond)))
	if loop.Cond, loop.Body.Stmts = again, slices.Concat(body, test); !s.TestLast {
		// A jump into the body has passed no test.
		loop.Body.Stmts = slices.Concat(test, code.List(code.Branch(again, append(body, code.Set(again, ir.Truth(true))), nil)))
	}
	return append(start, loop, end)
}

// choice turns a switch into tests that jump to its cases.
func (f *flattener) choice(s *ir.Switch, x exits) []ir.Stmt {
	x.leave, x.cases = f.label("chosen"), map[*ir.Case]string{}
	on, stmts := code.Bind("choice", s.On, s.Node)
	otherwise := x.leave
	ir.Walk(s.Body, func(inner ir.Stmt) bool {
		if c, ok := inner.(*ir.Case); ok {
			if x.cases[c] = f.label("matched"); c.Value == nil {
				otherwise = x.cases[c]
			} else {
				stmts = append(stmts, code.Branch(ir.Bin(ir.Eq, on, c.Value), code.List(&ir.Goto{Label: x.cases[c]}), nil))
			}
		}
		return !ir.Is[*ir.Switch](inner)
	})
	return slices.Concat(stmts, code.List(&ir.Goto{Label: otherwise}), f.block(s.Body, x), code.List(&ir.Label{Name: x.leave}))
}
