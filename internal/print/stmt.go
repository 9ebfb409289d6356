package print

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/ir"
)

func (p *printer) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Block:
		if s.Inline {
			p.statements(s)
		} else {
			p.braced("", s)
		}
	case *ir.Declare, *ir.Assign, *ir.Call:
		p.line(p.simple(s) + ";")
	case *ir.If:
		p.conditional("if", s)
	case *ir.For:
		p.counted(s)
	case *ir.Loop:
		p.loop(s)
	case *ir.Switch:
		p.braced("switch ("+p.expr(s.On, anyLevel)+") ", s.Body)
	case *ir.Case:
		if s.Value == nil {
			p.line("default:;")
		} else {
			p.line("case " + p.expr(s.Value, anyLevel) + ":;")
		}
	case *ir.Break:
		p.line("break;")
	case *ir.Continue:
		p.line("continue;")
	case *ir.Label:
		p.line(s.Name + ":;")
	case *ir.Goto:
		p.line("goto " + s.Label + ";")
	case *ir.Return:
		if s.Value == nil {
			p.line("return;")
		} else {
			p.line("return " + p.expr(s.Value, anyLevel) + ";")
		}
	case *ir.Parallel:
		p.parallel(s)
	case *ir.Comment:
		p.comment(s.Text)
	case *ir.Opaque:
		p.comment(s.What)
	default:
		panic(fmt.Sprintf("print: unknown statement %T", s))
	}
}

// pragma writes a directive, which no line break may split.
func (p *printer) pragma(text string) {
	p.out.WriteString(strings.Repeat(indentation, p.indent) + "#pragma " + text + "\n")
}

func (p *printer) parallel(s *ir.Parallel) {
	threads := "num_threads(" + p.expr(s.Threads, anyLevel) + ")"
	if s.Least == nil {
		p.pragma("omp parallel " + threads)
		p.braced("", s.Body)
		return
	}
	p.sharing = fmt.Sprintf("omp parallel for %s reduction(min: %s) reduction(max: %s)", threads, p.names.lookup(s.Least), p.names.lookup(s.Greatest))
	p.statements(s.Body)
	p.sharing = ""
}

func (p *printer) statements(b *ir.Block) {
	for _, s := range b.Stmts {
		p.stmt(s)
	}
}

func (p *printer) indented(b *ir.Block) {
	p.names.open()
	p.indent++
	p.statements(b)
	p.indent--
	p.names.close()
}

func (p *printer) braced(head string, b *ir.Block) {
	p.line(head + "{")
	p.indented(b)
	p.line("}")
}

// governed prints the body of a loop or an if, without braces where it is one plain statement.
func (p *printer) governed(head string, b *ir.Block) {
	if len(b.Stmts) == 1 {
		switch b.Stmts[0].(type) {
		case *ir.Assign, *ir.Call, *ir.Return, *ir.Break, *ir.Continue:
			p.line(head)
			p.indented(b)
			return
		}
	}
	p.braced(head+" ", b)
}

// simple prints a declaration, assignment or call without its semicolon.
func (p *printer) simple(s ir.Stmt) string {
	switch s := s.(type) {
	case *ir.Declare:
		return p.declaration(s)
	case *ir.Assign:
		place := p.expr(s.Place, anyLevel)
		if b, ok := s.Value.(*ir.Binary); ok && ir.Equal(b.X, s.Place) && (b.Op != ir.Mul || !p.fencesProducts) && !p.isInexact(b) && !p.isDeviceComplex(b) {
			if op := operatorOf(b.Op); op.level == sumLevel || op.level == productLevel || op.level == bitLevel {
				return place + " " + op.text + "= " + p.expr(b.Y, anyLevel)
			}
		}
		return place + " = " + p.expr(s.Value, anyLevel)
	case *ir.Call:
		return p.result(s) + p.callee(s) + p.arguments(s.Args)
	}
	return ""
}

// callee prints what a call calls. A pointer has lost its type, which the arguments give back.
func (p *printer) callee(s *ir.Call) string {
	if s.Pointer == nil || p.whole == nil {
		return p.names.lookup(s.Callee)
	}
	signature := &ir.Signature{Result: ir.Void}
	if s.Result != nil {
		signature.Result = s.Result.Type
	}
	for _, arg := range s.Args {
		signature.Params = append(signature.Params, arg.Type())
	}
	return p.expr(&ir.Convert{To: ir.Pointer{Elem: signature}, X: s.Pointer}, postfixLevel)
}

func (p *printer) result(s *ir.Call) string {
	switch {
	case s.Result == nil:
		return ""
	case s.Declares:
		return p.declaration(&ir.Declare{Symbol: s.Result}) + " = "
	}
	return p.names.lookup(s.Result) + " = "
}

func (p *printer) declaration(s *ir.Declare) string {
	init := ""
	if s.Init != nil {
		init = " = " + p.expr(s.Init, anyLevel)
	} else if s.Zeroed {
		init = " = {0}"
	}
	text := p.qualified(s.Symbol.Type, p.names.declare(s.Symbol), s.Symbol.ReadOnly && !ir.IsPointer(s.Symbol.Type))
	if s.Symbol.Storage == ir.Static {
		text = "static " + text
	}
	if s.Shared {
		text = "SHARED " + text
	}
	return text + init
}

func (p *printer) conditional(keyword string, s *ir.If) {
	head := keyword + " (" + p.expr(s.Cond, anyLevel) + ")"
	if len(s.Else.Stmts) == 0 && keyword == "if" {
		p.governed(head, s.Then)
		return
	}
	p.line(head + " {")
	p.indented(s.Then)
	switch {
	case len(s.Else.Stmts) == 0:
		p.line("}")
	case len(s.Else.Stmts) == 1 && ir.Is[*ir.If](s.Else.Stmts[0]):
		chained, _ := s.Else.Stmts[0].(*ir.If)
		p.conditional("} else if", chained)
	default:
		p.braced("} else ", s.Else)
	}
}

func (p *printer) counted(s *ir.For) {
	if p.sharing != "" {
		p.pragma(p.sharing)
		p.sharing = ""
	}
	body, hint := s.Body, s.Hint
	if p.dialect != 0 {
		if hint == ir.Unrolled && p.dialect == CUDA {
			p.pragma("unroll")
		} else if hint == ir.Unrolled {
			p.line("UNROLL")
		}
		hint = ir.NoHint
	}
	switch hint {
	case ir.Independent:
		p.pragma("omp simd")
		if outer := p.negative; outer != nil && hasRootInArm(body) && !ir.JumpsOut[*ir.Continue](body) {
			// gcc vectorizes no loop that updates one variable for all lanes more than once under a condition.
			p.negative = ir.NewLocal("negative_here", ir.Int64)
			defer func() { p.negative = outer }()
			gather := &ir.Assign{Place: ir.Ref(outer), Value: ir.Bin(ir.BitOr, ir.Ref(outer), ir.Ref(p.negative))}
			body = ir.Seq(slices.Concat([]ir.Stmt{&ir.Declare{Symbol: p.negative, Init: ir.Int(0)}}, body.Stmts, []ir.Stmt{gather})...)
		}
	case ir.Lanes:
		// Without the length, gcc uses the width that it prefers for the processor, which may be half.
		p.pragma("omp simd simdlen(" + p.expr(s.Limit, anyLevel) + ")")
	case ir.Unrolled:
		p.pragma("GCC unroll " + strconv.Itoa(ir.MostUnrolled))
	case ir.OneByOne:
		body = ir.Seq(append(slices.Clip(body.Stmts), ir.CallOf("HEDDLE_NO_VECTORS"))...)
	case ir.NoHint:
	}
	p.names.open()
	defer p.names.close()
	counter := ir.Ref(s.Counter)
	var init ir.Stmt = &ir.Assign{Place: counter, Value: s.Start}
	if s.Scoped {
		init = &ir.Declare{Symbol: s.Counter, Init: s.Start}
	}
	head := "for (" + p.simple(init) + "; "
	head += p.expr(&ir.Binary{Op: s.Test, X: ir.Cast(s.Limit.Type(), counter), Y: s.Limit}, anyLevel) + "; "
	head += p.names.lookup(s.Counter)
	switch stride, isConstant := s.Stride(); {
	case isConstant && stride == 1:
		head += "++"
	case isConstant && stride == -1:
		head += "--"
	default:
		head += " += " + p.expr(s.Step, anyLevel)
	}
	p.governed(head+")", body)
}

// clause prints the steps of a loop's header as one expression, if they are all assignments.
func (p *printer) clause(steps *ir.Block) (string, bool) {
	var texts []string
	for _, s := range ir.Flatten(steps) {
		if _, isAssign := s.(*ir.Assign); !isAssign {
			return "", false
		}
		texts = append(texts, p.simple(s))
	}
	return strings.Join(texts, ", "), true
}

func (p *printer) loop(s *ir.Loop) {
	if len(s.Init.Stmts) > 0 {
		rest := *s
		rest.Init = ir.Seq()
		p.braced("", ir.Seq(&ir.Block{Stmts: s.Init.Stmts, Inline: true}, &rest))
		return
	}
	cond, head := p.expr(s.Cond, anyLevel), s.Head.Stmts
	if len(head) == 1 {
		if call, ok := head[0].(*ir.Call); ok && call.Declares && call.Result == ir.SymbolOf(s.Cond) {
			cond, head = call.Callee.Name+p.arguments(call.Args), nil
		}
	}
	plain := len(head) == 0 && len(s.Post.Stmts) == 0
	post, fitsHeader := p.clause(s.Post)
	switch {
	case !plain && len(head) == 0 && fitsHeader && !s.TestLast:
		p.governed("for (; "+cond+"; "+post+")", s.Body)
	case plain && s.TestLast:
		p.line("do {")
		p.indented(s.Body)
		p.line("} while (" + cond + ");")
	case plain:
		p.governed("while ("+cond+")", s.Body)
	default:
		p.rotated(s)
	}
}

// rotated prints a loop whose steps between iterations are statements. They go
// at the top, skipped the first time, so that continue reaches them.
func (p *printer) rotated(s *ir.Loop) {
	p.names.open()
	defer p.names.close()
	again := ir.NewLocal("again", ir.Bool)
	test := append([]ir.Stmt{&ir.Block{Stmts: s.Head.Stmts, Inline: true}}, ir.When(ir.Negate(s.Cond), &ir.Break{})...)
	between := s.Post.Stmts
	if s.TestLast {
		between, test = append(between[:len(between):len(between)], test...), nil
	}
	body := append(append(ir.When(ir.Ref(again), between...), test...), s.Body.Stmts...)
	name := p.names.declare(again)
	p.braced("for ("+p.declarator(ir.Bool, name)+" = 0;; "+name+" = 1) ", ir.Seq(body...))
}
