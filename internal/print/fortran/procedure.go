package fortran

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// procedure is one function in the making.
type procedure struct {
	*file
	fn           *ir.Function
	names        *names
	speller      Speller
	declarations declarations
	body         section
	views        map[*ir.Symbol]*view
	// used holds the variables that the body names, and addressed those whose own addresses it takes.
	// followed holds the pointers through which it reaches memory, and indexed those that it follows past their first elements.
	used, addressed, followed, indexed map[*ir.Symbol]bool
	result                             string
	labels                             map[string]int
	// continues holds, for each loop around the statement in hand, the label of its next iteration, or "" if CYCLE does.
	continues []string
	// mixed is set in a loop that has several statements.
	mixed bool
}

// declarations gathers the names that have one type and the same attributes.
type declarations struct {
	kinds []string
	names map[string][]string
}

func (d *declarations) line(format string, args ...any) {
	kind, name, _ := strings.Cut(fmt.Sprintf(format, args...), " :: ")
	if d.names[kind] == nil {
		d.kinds = append(d.kinds, kind)
	}
	d.names[kind] = append(d.names[kind], name)
}

func (d *declarations) write(out *section) {
	// A statement may have only so many lines.
	const longestList = 100
	for _, kind := range d.kinds {
		for some := range slices.Chunk(d.names[kind], longestList) {
			out.line("%s :: %s", kind, strings.Join(some, ", "))
		}
	}
}

// procedure writes one. An entry is outside the support's module, and so is given its name.
func (f *file) procedure(fn *ir.Function, out *section, support string) {
	p := &procedure{
		file: f, fn: fn, names: newNames(f.names), declarations: declarations{names: map[string][]string{}}, body: f.section(out.depth + 1), views: map[*ir.Symbol]*view{},
		used: map[*ir.Symbol]bool{}, addressed: map[*ir.Symbol]bool{}, followed: map[*ir.Symbol]bool{}, indexed: map[*ir.Symbol]bool{}, labels: map[string]int{},
	}
	p.speller = Speller{Special: p.special, Uses: func(string) {}, Integer: f.Integer, Real: f.Real}
	p.survey()
	var dummies []string
	if support != "" {
		dummies = p.takeArguments()
	} else {
		dummies = p.takeValues()
	}
	kind, ending := "subroutine", ""
	if fn.Result != ir.Type(ir.Void) {
		p.result = p.names.take("answer")
		kind, ending = "function", " result("+p.result+")"
		p.declarations.line("%s", p.declaration(fn.Result, "", p.result))
	}
	for _, sym := range symbolsIn(fn) {
		if p.views[sym] == nil && sym.IsAutomatic() {
			p.local(sym)
		} else if p.views[sym] == nil {
			p.reachLasting(sym)
		}
	}
	p.statement(fn.Body)
	name := f.once["function "+fn.Symbol.Name]
	if fn.Comment != "" {
		out.WriteString(f.Layout.Comment(indentation*out.depth, fn.Comment))
	}
	// Its variables are then never static.
	out.line("recursive %s %s(%s)%s", kind, name, strings.Join(dummies, ", "), ending)
	if support != "" {
		out.nested(func() {
			out.line("use %s", support)
			out.line("implicit none")
		})
	}
	out.nested(func() { p.declarations.write(out) })
	out.WriteString(p.body.String())
	out.line("end %s %s", kind, name)
}

func (p *procedure) survey() {
	ir.VisitExprs(p.fn.Body, func(e ir.Expr) {
		p.used[ir.SymbolOf(e)] = true
		switch e := e.(type) {
		case *ir.Index:
			e = direct(e)
			if sym := ir.SymbolOf(e.Base); sym != nil && ir.IsPointer(sym.Type) {
				p.followed[sym], p.indexed[sym] = true, p.indexed[sym] || !ir.Equal(ir.Cast(ir.Int64, e.At), ir.Int(0))
			}
		case *ir.Address:
			variable, _ := ir.RootOf(e.Of)
			p.addressed[variable] = true
		}
	})
	ir.Walk(p.fn.Body, func(s ir.Stmt) bool {
		if d, ok := s.(*ir.Declare); ok && d.Zeroed && ir.ScalarOf(elementOf(d.Symbol.Type)) == 0 {
			p.addressed[d.Symbol] = true
		}
		return true
	})
}

// takeValues declares the dummies of a procedure that only the file calls, and returns them.
func (p *procedure) takeValues() (dummies []string) {
	for _, param := range p.fn.Params {
		if p.followed[param] || p.addressed[param] {
			dummies = append(dummies, p.names.take(param.Name+"_given"))
			p.declarations.line("%s", p.declaration(param.Type, ", value", dummies[len(dummies)-1]))
			p.aim(p.local(param), dummies[len(dummies)-1])
			continue
		}
		p.views[param] = &view{name: p.names.take(param.Name)}
		dummies = append(dummies, p.views[param].name)
		p.declarations.line("%s", p.declaration(param.Type, ", value", p.views[param].name))
	}
	return dummies
}

func (p *procedure) statement(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Block:
		for _, inner := range s.Stmts {
			p.statement(inner)
		}
	case *ir.Declare:
		p.declare(s)
	case *ir.Assign:
		p.assign(s.Place, p.speller.Expr(p.withoutKnownZero(s)))
	case *ir.Call:
		p.call(s)
	case *ir.If:
		p.choice(s)
	case *ir.For:
		p.counted(s)
	case *ir.Loop:
		p.loop(s)
	case *ir.Break, *ir.Continue, *ir.Goto:
		p.body.line("%s", p.jump(s))
	case *ir.Label:
		p.body.WriteString(p.Labelled(p.label(s.Name), indentation*p.body.depth, "continue"))
	case *ir.Return:
		if s.Value != nil {
			p.body.line("%s = %s", p.result, p.speller.Expr(s.Value))
		}
		if last := len(p.fn.Body.Stmts) - 1; p.fn.Body.Stmts[last] != ir.Stmt(s) {
			p.body.line("return")
		}
	case *ir.Comment:
		if s.Text != "" {
			p.body.WriteString(p.Layout.Comment(indentation*p.body.depth, s.Text))
		}
	case *ir.Opaque:
		// The support is written to mean the same in any order.
		if s.Unordered == nil {
			remark.Bail(s.Span, "Heddle cannot say %s in Fortran", s.What)
		}
	default:
		panic(fmt.Sprintf("print: no Fortran for %T", s))
	}
}

// withoutKnownZero returns the value of an assignment. gcc 12 can clear an array before that is read if it splits a loop to call memset, so it is not shown the zero.
func (p *procedure) withoutKnownZero(s *ir.Assign) ir.Expr {
	t := ir.ScalarOf(s.Value.Type())
	if _, isElement := s.Place.(*ir.Index); !isElement || !p.mixed || !t.IsReal() || !ir.Equal(s.Value, ir.Number(t, 0)) {
		return s.Value
	}
	if p.once["zero"] == "" {
		p.once["zero"] = p.file.names.take("heddle_zero")
		p.variables.WriteString(p.Layout.Comment(indentation, "If it knows this value, gcc 12 can split a loop and clear an array before that is read."))
		p.variables.line("integer(4) :: %s = 0", p.once["zero"])
	}
	zero := ir.NewLocal("", ir.Int32)
	p.views[zero] = &view{name: p.once["zero"]}
	return ir.Cast(t, ir.Ref(zero))
}

// jump returns "" for any other statement.
func (p *procedure) jump(s ir.Stmt) string {
	switch s := s.(type) {
	case *ir.Break:
		return "exit"
	case *ir.Goto:
		return "go to " + p.label(s.Label)
	case *ir.Continue:
		if next := p.continues[len(p.continues)-1]; next != "" {
			return "go to " + p.label(next)
		}
		return "cycle"
	}
	return ""
}

func (p *procedure) label(name string) string {
	if p.labels[name] == 0 {
		p.labels[name] = 10 * (len(p.labels) + 1)
	}
	return strconv.Itoa(p.labels[name])
}

func (p *procedure) assign(place ir.Expr, value string) {
	if v := p.views[ir.SymbolOf(place)]; v != nil && v.points {
		p.aim(v, value)
		return
	}
	if sym := ir.SymbolOf(place); sym != nil && isUsers(sym) && sym.Origin.Part != ir.Whole {
		remark.Bail(p.fn.Span, "the derivative would have to allocate `%s`", sym.Origin.Name)
	}
	p.body.line("%s = %s", p.speller.Expr(place), value)
}

func (p *procedure) declare(s *ir.Declare) {
	sym := s.Symbol
	if !sym.IsAutomatic() {
		return
	}
	name, elem := p.views[sym].name, elementOf(sym.Type)
	if isAllocated(sym) {
		var extents []string
		for _, extent := range extentsOf(sym.Type) {
			extents = append(extents, p.speller.Subscript(extent))
		}
		p.body.line("if (allocated(%s)) deallocate(%[1]s)", name)
		p.body.line("allocate(%s%s)", name, parenthesized(extents))
	}
	switch {
	case s.Init != nil:
		p.assign(ir.Ref(sym), p.speller.Expr(s.Init))
	case s.Zeroed && ir.ScalarOf(elem) != 0:
		p.body.line("%s = %s", name, p.speller.Expr(ir.Number(ir.ScalarOf(elem), 0)))
	case s.Zeroed:
		p.call(ir.CallOf("memset", &ir.Address{Of: ir.Ref(sym)}, ir.Number(ir.Int32, 0), ir.Cast(ir.Uint64, ir.Bytes(sym.Type))))
	}
}

// calleeOf returns the name and the type of what a call calls.
func (p *procedure) calleeOf(call *ir.Call) (string, *ir.Signature) {
	fn := p.functions[call.Callee.Name]
	if fn == nil {
		return p.outside(call)
	}
	signature := &ir.Signature{Result: fn.Result}
	for _, param := range fn.Params {
		signature.Params = append(signature.Params, param.Type)
	}
	return p.once["function "+fn.Symbol.Name], signature
}

func (p *procedure) invocation(call *ir.Call) string {
	name, signature := p.calleeOf(call)
	if len(call.Args) != len(signature.Params) {
		remark.Bail(call.Span, "`%s` is called with different numbers of arguments", call.Callee.Name)
	}
	var args []string
	for i, arg := range call.Args {
		if ir.ScalarOf(signature.Params[i]) != 0 {
			arg = ir.Cast(signature.Params[i], arg)
		}
		if args = append(args, p.speller.Expr(arg)); arg.Type() == ir.Bool && !ir.IsPlace(arg) {
			args[i] = "logical(" + args[i] + ", 1)"
		}
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (p *procedure) call(call *ir.Call) {
	switch call.Callee.Name {
	case "exit":
		p.body.line("error stop 'the original stops here'")
		return
	case unexpected:
		what, _ := ir.Uncast(call.Args[0]).(*ir.Text)
		var pieces []string
		for piece := range slices.Chunk(strings.Fields("derivative made by Heddle: "+strings.ReplaceAll(what.Value, "'", "`")), 4) {
			pieces = append(pieces, "'"+strings.Join(piece, " ")+" '")
		}
		p.body.line("error stop %s", strings.Join(pieces, " // "))
		return
	}
	_, signature := p.calleeOf(call)
	switch text := p.invocation(call); {
	case signature.Result == ir.Type(ir.Void):
		p.body.line("call %s", text)
	case call.Result == nil:
		p.assign(p.temporary("unused", signature.Result), text)
	default:
		p.assign(ir.Ref(call.Result), p.converted(call.Result.Type, signature.Result, text))
	}
}

func (p *procedure) choice(s *ir.If) {
	cond := p.speller.Expr(s.Cond)
	if only := ir.Flatten(s.Then); len(only) == 1 && len(s.Else.Stmts) == 0 {
		if jump := p.jump(only[0]); jump != "" {
			p.body.line("if (%s) %s", cond, jump)
			return
		}
	}
	p.body.line("if (%s) then", cond)
	p.body.nested(func() { p.statement(s.Then) })
	if len(s.Else.Stmts) > 0 {
		p.body.line("else")
		p.body.nested(func() { p.statement(s.Else) })
	}
	p.body.line("end if")
}

// repeat writes a loop's heading and its body.
func (p *procedure) repeat(heading, next string, body ...ir.Stmt) {
	defer func(mixed bool) { p.mixed, p.continues = mixed, p.continues[:len(p.continues)-1] }(p.mixed)
	p.mixed, p.continues = p.mixed || len(ir.Flatten(ir.Seq(body...))) > 1, append(p.continues, next)
	p.body.line("%s", heading)
	p.body.nested(func() { p.statement(ir.Seq(body...)) })
	p.body.line("end do")
}

func (p *procedure) counted(s *ir.For) {
	stride, isConstant := s.Stride()
	adjustment, isRegular := map[ir.Op]int64{ir.Lt: -1, ir.Le: 0, ir.Gt: 1, ir.Ge: 0}[s.Test]
	if v := p.views[s.Counter]; !isConstant || !isRegular || stride > 0 != (s.Test == ir.Lt || s.Test == ir.Le) || v.follows || !s.Counter.IsAutomatic() {
		p.loop(ir.Generalized(s))
		return
	}
	bounds := []string{p.speller.Subscript(s.Start), p.speller.Subscript(shifted(s.Limit, adjustment))}
	if stride != 1 {
		bounds = append(bounds, strconv.FormatInt(stride, 10))
	}
	p.repeat("do "+p.views[s.Counter].name+" = "+strings.Join(bounds, ", "), "", s.Body)
}

func (p *procedure) loop(s *ir.Loop) {
	p.statement(s.Init)
	test := slices.Concat([]ir.Stmt{s.Head}, ir.When(ir.Negate(s.Cond), &ir.Break{}))
	body, next := []ir.Stmt{s.Body}, ""
	if ir.JumpsOut[*ir.Continue](s.Body) {
		next = fmt.Sprintf("%p", s)
		body = append(body, &ir.Label{Name: next})
	}
	if body = append(body, s.Post); s.TestLast {
		p.repeat("do", next, append(body, test...)...)
	} else {
		p.repeat("do", next, append(test, body...)...)
	}
}
