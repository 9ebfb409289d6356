package ad

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// The helpers of the test program, which runtime/ad/test.c describes.
const (
	checkHead  code.Helper = "heddle_check"
	strayNames code.Helper = "heddle_strays"
	beginTrial code.Helper = "heddle_begin_trial"
	endTrial   code.Helper = "heddle_end_trial"
	trialMode  code.Helper = "heddle_mode"
	newValues  code.Helper = "heddle_values"
	newTwins   code.Helper = "heddle_twins"
	setting    code.Helper = "heddle_integer"
	someIndex  code.Helper = "heddle_index"
	fillValues code.Helper = "heddle_fill"
)

// What the test takes where neither the loops nor its arguments say.
const (
	usualInteger  = 6
	usualElements = 4096
	usualRows     = 24
)

// testProgram returns a function for each head that builds arguments and calls it or a derivative, and the main that checks them.
func (f *file) testProgram() (functions []*ir.Function) {
	arguments := &ir.Symbol{Name: "argv", Type: ir.Pointer{Elem: ir.Pointer{Elem: f.Char}}, Storage: ir.Parameter}
	failed, body := code.Bind("failed", ir.Number(ir.Int32, 0), ir.Node{})
	count := len(f.procedures) / 2
	for i, tangent := range f.procedures[:count] {
		t := &trial{tangent: tangent, adjoint: f.procedures[count+i], directions: 1, self: &ir.Symbol{Name: "trial", Type: code.Handle("heddle_trial"), Storage: ir.Parameter}}
		if f.Vector {
			t.directions = 3
		}
		fn := t.function()
		single := slices.ContainsFunc(tangent.survey.AllCells, func(c *memory.Cell) bool { return tangent.survey.Active.Has(c) && c.Type == ir.Type(ir.Float32) })
		outcome := checkHead.Apply(ir.Int32, &ir.Text{Value: tangent.head.Function.Symbol.Name}, &ir.Address{Of: ir.Ref(fn.Symbol)}, ir.Ref(arguments), ir.Number(ir.Int32, t.directions), ir.Truth(single))
		functions, body = append(functions, fn), append(body, code.Set(failed, ir.Bin(ir.BitOr, failed, outcome)))
	}
	params := []*ir.Symbol{{Name: "argc", Type: ir.Int32, Storage: ir.Parameter}, arguments}
	status := ir.Bin(ir.BitOr, failed, strayNames.Apply(ir.Int32, ir.Ref(params[0]), ir.Ref(arguments)))
	main := &ir.Symbol{Name: "main", Type: ir.FunctionType, Storage: ir.External}
	return append(functions, &ir.Function{Symbol: main, Params: params, Result: ir.Int32, Body: ir.Seq(append(body, &ir.Return{Value: status})...)})
}

// trial builds the arguments of one head.
type trial struct {
	tangent, adjoint *procedure
	self             *ir.Symbol
	directions       int64
	// values holds the place of each parameter.
	values map[*ir.Symbol]ir.Expr
}

func (t *trial) allocate(helper code.Helper, name string, elem ir.Type, count ir.Expr) (ir.Expr, []ir.Stmt) {
	block := ir.NewLocal(name, ir.Pointer{Elem: elem})
	return ir.Ref(block), code.List(&ir.Declare{Symbol: block}, helper.Call(block, ir.Ref(t.self), ir.Bin(ir.Mul, count, ir.Int(code.SizeOf(elem)))))
}

// plain returns a type without the bounds that name parameters.
func plain(t ir.Type) ir.Type {
	if pointer, ok := t.(ir.Pointer); ok {
		elem := pointer.Elem
		if code.SizeOf(elem) == 0 {
			elem = code.Innermost(elem)
		}
		return ir.Pointer{Elem: plain(elem)}
	}
	return t
}

func (t *trial) function() *ir.Function {
	p := t.tangent
	var stmts, later []ir.Stmt
	t.values = map[*ir.Symbol]ir.Expr{}
	twins := map[*ir.Symbol]ir.Expr{}
	for i, param := range p.params {
		value, allocation := t.allocate(newValues, param.Name, plain(param.Type), ir.Int(1))
		if t.values[param], stmts = code.Deref(value), append(stmts, allocation...); p.Paired[i] {
			twin, allocation := t.allocate(newTwins, param.Name+"_twin", plain(param.Type), ir.Int(1))
			twins[param], stmts = code.Deref(twin), append(stmts, allocation...)
		}
	}
	// Sizes come first.
	for _, o := range p.survey.Objects {
		if sym := o.Variable; o.IsVariable() && sym.Declaration != nil && !sym.Declaration.Defined && sym.Declaration.Header == "" && !sym.ReadOnly && ir.ScalarOf(sym.Type).IsInteger() {
			usual := &ir.Select{Cond: code.NotZero(ir.Ref(sym)), Then: code.Long(ir.Ref(sym)), Else: ir.Int(usualInteger)}
			stmts = append(stmts, code.Set(ir.Ref(sym), setting.Apply(ir.Int64, ir.Ref(t.self), &ir.Text{Value: sym.Name}, usual)))
		}
	}
	for _, param := range p.params {
		if built := t.build(t.values[param], twins[param], p.survey.Variable(param).Whole, 0); ir.IsPointer(param.Type) && !ir.Is[*ir.Record](ir.ElemOf(param.Type)) {
			later = append(later, built...)
		} else {
			stmts = append(stmts, built...)
		}
	}
	mode := trialMode.Apply(ir.Int32, ir.Ref(t.self))
	is := func(n int64) ir.Expr { return ir.Bin(ir.Eq, mode, ir.Number(ir.Int32, n)) }
	for _, o := range p.survey.Objects {
		if o.IsVariable() && !o.Variable.IsAutomatic() && p.survey.IsInHead(o.Variable) {
			later = append(later, code.Branch(is(2), t.buildLasting(o, t.adjoint), t.buildLasting(o, t.tangent)))
		}
	}
	calls := code.Branch(is(0), t.callOriginal(), code.List(code.Branch(is(1), t.call(t.tangent, twins), t.call(t.adjoint, twins))))
	return &ir.Function{
		Symbol: &ir.Symbol{Name: "try_" + p.head.Function.Symbol.Name, Type: ir.FunctionType, Storage: ir.Static}, Params: []*ir.Symbol{t.self}, Result: ir.Void,
		Comment: "Builds the arguments, and calls the function or one of its derivatives. Edit this if they need more structure.",
		Body:    ir.Seq(slices.Concat(stmts, later, code.List(beginTrial.Call(nil, ir.Ref(t.self)), calls, endTrial.Call(nil, ir.Ref(t.self))))...),
	}
}

func (t *trial) buildLasting(o *memory.Object, p *procedure) (stmts []ir.Stmt) {
	twin := p.survey.Twin(o.Variable)
	if !ir.SameType(twin.Type, o.Variable.Type) {
		block, allocation := t.allocate(newTwins, twin.Name+"_block", o.Variable.Type, ir.Int(1))
		stmts = slices.Concat(allocation, code.List(code.Set(ir.Ref(twin), block)))
	}
	return append(stmts, t.build(ir.Ref(o.Variable), p.survey.Start(ir.Ref(o.Variable)), o.Whole, 0)...)
}

// build gives a place values. twin is nil unless it has derivatives, and so is cell if the program never uses it.
func (t *trial) build(place, twin ir.Expr, cell *memory.Cell, depth int) (stmts []ir.Stmt) {
	if cell == nil {
		return nil
	}
	switch typ := place.Type().(type) {
	case *ir.Record:
		for _, member := range typ.Members {
			field := func(base ir.Expr) ir.Expr {
				if base == nil {
					return nil
				}
				return &ir.Field{Base: base, Member: member}
			}
			derivative := field(twin)
			if twin != nil && t.tangent.Wide[typ] {
				start := code.Element(code.PointerTo(ir.Uint8, code.AddressOf(twin)), ir.Int(t.directions*member.Offset))
				derivative = code.Deref(code.PointerTo(member.Type, code.AddressOf(start)))
			}
			if built := t.build(field(place), derivative, cell.Part(member), depth); ir.IsPointer(member.Type) {
				stmts = append(stmts, built...)
			} else {
				stmts = append(built, stmts...)
			}
		}
		return stmts
	case ir.Array:
		return t.buildElements(place, twin, code.Long(typ.Extent), cell, depth)
	case ir.Pointer:
		return t.buildTarget(place, twin, cell, depth)
	}
	if code.IsReal(place) {
		return t.fill(place, twin, ir.Int(1), cell)
	}
	value := setting.Apply(ir.Int64, ir.Ref(t.self), &ir.Text{Value: shortName(cell)}, ir.Int(usualInteger))
	if ir.Is[*ir.Index](place) && !code.IsZero(ir.Operands(place)[1]) {
		value = someIndex.Apply(ir.Int64, ir.Ref(t.self), value)
	}
	return code.List(code.Set(place, value))
}

func shortName(c *memory.Cell) string {
	switch {
	case c.Member != nil:
		return c.Member.Name
	case c.Object.Holder != nil:
		return shortName(c.Object.Holder)
	}
	return c.Name()
}

func (t *trial) fill(first, twin, count ir.Expr, cell *memory.Cell) []ir.Stmt {
	a := t.tangent.survey
	var twins ir.Expr = code.Zero(ir.Pointer{Elem: ir.Void})
	if twin != nil && a.Active.Has(cell) {
		twins = code.AddressOf(twin)
	}
	return code.List(fillValues.Call(nil, ir.Ref(t.self), &ir.Text{Value: shortName(cell)}, code.AddressOf(first), twins, count,
		ir.Truth(first.Type() == ir.Float32), ir.Truth(a.Inputs.Has(cell)), ir.Truth(a.Outputs.Has(cell))))
}

func (t *trial) buildElements(array, twin, count ir.Expr, cell *memory.Cell, depth int) []ir.Stmt {
	elem := ir.ElemOf(array.Type())
	at := func(base, i ir.Expr) ir.Expr {
		if base == nil {
			return nil
		}
		return code.Element(base, i)
	}
	if leaf := code.Innermost(elem); ir.ScalarOf(leaf).IsReal() {
		first := func(base ir.Expr) ir.Expr {
			if base == nil {
				return nil
			}
			return code.Deref(code.PointerTo(leaf, code.AddressOf(code.Deref(base))))
		}
		return t.fill(first(array), first(twin), ir.Bin(ir.Mul, count, ir.Int(code.SizeOf(elem)/code.SizeOf(leaf))), cell)
	}
	if ir.Equal(count, ir.Int(1)) {
		return t.build(at(array, ir.Int(0)), at(twin, ir.Int(0)), cell, depth)
	}
	width := ir.Int(1)
	if record, _ := code.Innermost(elem).(*ir.Record); t.tangent.Wide[record] {
		width = ir.Int(t.directions)
	}
	if twin != nil {
		twin = code.AddressOf(code.Deref(twin))
	}
	return code.List(code.Each("i", count, func(i ir.Expr) []ir.Stmt {
		return t.build(at(array, i), at(twin, ir.Bin(ir.Mul, i, width)), cell, depth)
	}))
}

func (t *trial) buildTarget(pointer, twin ir.Expr, cell *memory.Cell, depth int) []ir.Stmt {
	const deepest = 3
	a := t.tangent.survey
	at := slices.IndexFunc(cell.Targets, func(c *memory.Cell) bool { return c.Object.Holder == cell })
	elem := ir.ElemOf(pointer.Type())
	if at < 0 && code.SizeOf(elem) > 0 && depth == 0 {
		block, stmts := t.allocate(newValues, "unused", elem, ir.Int(1))
		return append(stmts, code.Set(pointer, block))
	}
	if at < 0 || depth > deepest {
		return nil
	}
	target := cell.Targets[at]
	if code.SizeOf(elem) == 0 {
		if elem = target.Type; code.SizeOf(elem) == 0 {
			return nil
		}
	}
	count := setting.Apply(ir.Int64, ir.Ref(t.self), &ir.Text{Value: "elements"}, ir.Int(usualElements))
	if code.Holds(elem, ir.IsPointer) {
		count = setting.Apply(ir.Int64, ir.Ref(t.self), &ir.Text{Value: "rows"}, ir.Int(usualRows))
	}
	if extent := a.Extent(target.Object); target.IsUnique() {
		count = ir.Int(1)
	} else if extent.Complete {
		count = ir.Bin(ir.Div, code.Plus(code.Substitute(extent.After, t.values), code.SizeOf(elem)-1), ir.Int(code.SizeOf(elem)))
	}
	block, stmts := t.allocate(newValues, shortName(cell)+"_block", elem, count)
	var twins ir.Expr
	if stmts = append(stmts, code.Set(pointer, block)); twin != nil && a.Shadowed[target.Object] {
		var allocation []ir.Stmt
		twins, allocation = t.allocate(newTwins, shortName(cell)+"_twins", elem, count)
		stmts = append(append(stmts, allocation...), code.Set(twin, twins))
	}
	return append(stmts, t.buildElements(block, twins, count, target, depth+1)...)
}

func (t *trial) callOriginal() []ir.Stmt {
	p := t.tangent
	call := &ir.Call{Callee: p.Outer(p.head.Function.Symbol)}
	for _, param := range p.params[:len(p.head.Function.Params)] {
		call.Args = append(call.Args, t.values[param])
	}
	if p.result == nil {
		return code.List(call)
	}
	return storing(call, code.Deref(t.values[p.result]))
}

func storing(call *ir.Call, place ir.Expr) []ir.Stmt {
	call.Result = ir.NewLocal("value", place.Type())
	return code.List(&ir.Declare{Symbol: call.Result}, call, code.Set(place, ir.Ref(call.Result)))
}

func (t *trial) call(p *procedure, twins map[*ir.Symbol]ir.Expr) []ir.Stmt {
	call := &ir.Call{Callee: p.function.Symbol}
	var returned ir.Expr
	for i, param := range t.tangent.params {
		value, twin := t.values[param], twins[param]
		if twin != nil && !ir.IsPointer(param.Type) && (p.Adjoint || p.Vector) {
			twin = code.AddressOf(twin)
		}
		args := []ir.Expr{value, twin}
		switch {
		case param != t.tangent.result:
		case p.Adjoint && p.Paired[i] && !p.Vector:
			args = []ir.Expr{code.Deref(twin)}
		case p.Adjoint:
			args = args[1:]
		case !p.Paired[i]:
			args, returned = nil, code.Deref(value)
		case !p.Vector:
			args, returned = args[:1], code.Deref(twin)
		}
		call.Args = append(call.Args, slices.DeleteFunc(args, func(arg ir.Expr) bool { return arg == nil })...)
	}
	if p.Vector {
		call.Args = append(call.Args, ir.Number(ir.Int32, t.directions))
	}
	if returned == nil {
		return code.List(call)
	}
	return storing(call, returned)
}
