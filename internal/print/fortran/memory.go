package fortran

import (
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// view is how a procedure names a variable of the IR's.
type view struct {
	name string
	// points is set if the name is what the variable points to: its first element if isScalar is set, and otherwise an array of rows.
	points, isScalar bool
	rows             []ir.Expr
	// follows is set if the variable is no pointer, but the name is one to it.
	follows bool
	// lowers are the bounds of an array of the user's. All others start at 1.
	lowers   []ir.Expr
	isTarget bool
}

// largestOnStack is in bytes.
const largestOnStack = 1 << 15

// isAllocated reports whether a local array is on the heap.
func isAllocated(sym *ir.Symbol) bool {
	size, _, known := ir.Layout(sym.Type)
	return sym.IsAutomatic() && extentsOf(sym.Type) != nil && (!known || size > largestOnStack)
}

// local declares a variable of the procedure's own.
func (p *procedure) local(sym *ir.Symbol) *view {
	v := &view{name: p.names.take(sym.Name), isTarget: true}
	p.views[sym] = v
	pointer, isPointer := sym.Type.(ir.Pointer)
	deferred := func(rank int) string { return parenthesized(slices.Repeat([]string{":"}, rank)) }
	target := map[bool]string{true: ", target"}[p.addressed[sym]]
	switch {
	case isPointer && p.followed[sym] && !p.addressed[sym]:
		v.points, v.rows, v.isScalar = true, extentsOf(pointer.Elem), !p.indexed[sym] && extentsOf(pointer.Elem) == nil
		if v.isScalar {
			p.declarations.line("%s, pointer :: %s", p.typeName(pointer.Elem), v.name)
		} else {
			p.declarations.line("%s, pointer, contiguous :: %s%s", p.typeName(pointer.Elem), v.name, deferred(len(v.rows)+1))
		}
	case !sym.IsAutomatic() && !isPointer && sym.Origin.Part == ir.Whole:
		v.follows, v.rows, v.isScalar = true, extentsOf(sym.Type), extentsOf(sym.Type) == nil
		p.declarations.line("%s, pointer :: %s%s", p.typeName(sym.Type), v.name, deferred(len(v.rows)))
	case isAllocated(sym):
		p.declarations.line("%s, allocatable%s :: %s%s", p.typeName(sym.Type), target, v.name, deferred(len(extentsOf(sym.Type))))
	default:
		p.declarations.line("%s", p.declaration(sym.Type, target, v.name))
	}
	return v
}

// temporary returns a new variable.
func (p *procedure) temporary(name string, t ir.Type) ir.Expr {
	sym := ir.NewLocal(name, t)
	p.local(sym)
	return ir.Ref(sym)
}

// aim sets a pointer to an address.
func (p *procedure) aim(v *view, address string) {
	if !v.points && !v.follows {
		p.body.line("%s = %s", v.name, address)
		return
	}
	var shape []string
	for _, extent := range v.rows {
		shape = append(shape, p.speller.Expr(ir.Cast(ir.Int64, extent)))
	}
	if v.points {
		shape = append(shape, anyLength)
	}
	if v.isScalar {
		p.body.line("call c_f_pointer(%s, %s)", address, v.name)
	} else {
		p.body.line("call c_f_pointer(%s, %s, [%s])", address, v.name, strings.Join(shape, ", "))
	}
}

// direct returns an element without the arithmetic on its pointer, where that only moves along an array.
func direct(e *ir.Index) *ir.Index {
	base := e.Base
	if cast, ok := base.(*ir.Convert); ok && ir.SameType(cast.To, cast.X.Type()) && extentsOf(ir.ElemOf(cast.To)) == nil {
		return direct(&ir.Index{Base: cast.X, At: e.At})
	}
	if address, ok := base.(*ir.Address); ok {
		if inner, ok := address.Of.(*ir.Index); ok {
			return direct(&ir.Index{Base: inner.Base, At: ir.Bin(ir.Add, ir.Cast(ir.Int64, inner.At), ir.Cast(ir.Int64, e.At))})
		}
	}
	return e
}

// designator is a place in the making.
type designator struct {
	text string
	// subscripts count from 0, the slowest first. missing is how many more an element would take.
	subscripts []ir.Expr
	missing    int
	lowers     []ir.Expr
	isTarget   bool
}

// closed returns the text, with the first element of what is still an array.
func (p *procedure) closed(d designator) string {
	var texts []string
	for i, at := range slices.Backward(append(d.subscripts, slices.Repeat([]ir.Expr{ir.Int(0)}, d.missing)...)) {
		first := int64(1)
		if d.lowers != nil {
			first, _ = ir.IntValue(d.lowers[len(d.lowers)-1-i])
		}
		texts = append(texts, p.speller.Subscript(shifted(at, first)))
	}
	return d.text + parenthesized(texts)
}

// shifted adds a constant to an integer, into one that it ends with if it can.
func shifted(e ir.Expr, by int64) ir.Expr {
	e = narrowed(e)
	t := ir.ScalarOf(e.Type())
	if n, isConstant := ir.IntValue(e); isConstant {
		return ir.Int(n + by)
	}
	if sum, ok := e.(*ir.Binary); ok && (sum.Op == ir.Add || sum.Op == ir.Sub) && t.IsSigned() {
		if n, isConstant := ir.IntValue(sum.Y); isConstant {
			return shifted(sum.X, by+map[ir.Op]int64{ir.Add: n, ir.Sub: -n}[sum.Op])
		}
		if inner, ok := narrowed(sum.Y).(*ir.Binary); ok && sum.Op == ir.Add && inner.Op == ir.Sub && ir.Equal(ir.Cast(ir.Int64, inner.Y), ir.Int(by)) {
			return &ir.Binary{Op: ir.Add, X: sum.X, Y: ir.Cast(t, inner.X)}
		}
	}
	switch {
	case by < 0:
		return &ir.Binary{Op: ir.Sub, X: e, Y: ir.Number(t, -by)}
	case by > 0:
		return &ir.Binary{Op: ir.Add, X: e, Y: ir.Number(t, by)}
	}
	return e
}

func (p *procedure) designate(place ir.Expr) designator {
	switch e := place.(type) {
	case *ir.Var:
		v := p.views[e.Symbol]
		return designator{text: v.name, missing: len(extentsOf(e.Type())), lowers: v.lowers, isTarget: v.isTarget}
	case *ir.Field:
		holder := p.designate(e.Base)
		return designator{text: p.closed(holder) + "%" + p.members[e.Member], missing: len(extentsOf(e.Type())), isTarget: holder.isTarget}
	}
	e := direct(place.(*ir.Index))
	if !ir.IsPointer(e.Base.Type()) {
		d := p.designate(e.Base)
		d.subscripts, d.missing = append(slices.Clip(d.subscripts), e.At), d.missing-1
		return d
	}
	if address, ok := e.Base.(*ir.Address); ok && ir.Equal(ir.Cast(ir.Int64, e.At), ir.Int(0)) {
		return p.designate(address.Of)
	}
	v := p.views[ir.SymbolOf(e.Base)]
	if v == nil || !v.points {
		// Fortran can follow only a pointer that has a name.
		own := ir.NewLocal(nameOf(e.Base), e.Base.Type())
		p.followed[own], p.indexed[own] = true, !ir.Equal(ir.Cast(ir.Int64, e.At), ir.Int(0))
		v = p.local(own)
		p.aim(v, p.speller.Expr(e.Base))
	}
	if v.isScalar {
		return designator{text: v.name, isTarget: true}
	}
	return designator{text: v.name, subscripts: []ir.Expr{e.At}, missing: len(v.rows), isTarget: true}
}

func nameOf(e ir.Expr) string {
	if field, ok := e.(*ir.Field); ok {
		return field.Member.Name
	}
	if sym := ir.SymbolOf(e); sym != nil {
		return sym.Name
	}
	if operands := ir.Operands(e); len(operands) > 0 {
		return nameOf(operands[0])
	}
	return "item"
}

// special spells the expressions that have to do with memory, or that call the file's own functions. It may first write statements.
func (p *procedure) special(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Var:
		if v := p.views[e.Symbol]; v.points {
			return "c_loc(" + v.name + ")"
		}
	case *ir.Const:
		if ir.IsPointer(e.Of) {
			return "c_null_ptr"
		}
	case *ir.Address:
		d := p.designate(e.Of)
		if !d.isTarget {
			return p.addresser(p.typeName(e.Of.Type())) + "(" + p.closed(d) + ")"
		}
		return "c_loc(" + p.closed(d) + ")"
	case *ir.Convert:
		return p.conversion(e)
	case *ir.Binary:
		if ir.IsPointer(e.X.Type()) {
			return p.comparison(e)
		}
		return p.chosen(e)
	case *ir.Select:
		return p.chosen(e)
	case *ir.Apply:
		if fn := p.functions[string(e.Func)]; fn != nil {
			return p.converted(e.Result, fn.Result, p.invocation(&ir.Call{Callee: fn.Symbol, Args: e.Args}))
		}
	case *ir.Text:
		remark.Bail(e.Span, "Heddle cannot pass a string in Fortran")
	}
	if ir.IsPlace(e) {
		return p.closed(p.designate(e))
	}
	return ""
}

func (p *procedure) conversion(e *ir.Convert) string {
	switch from, to := ir.IsPointer(e.X.Type()), ir.IsPointer(e.To); {
	case from && to:
		return p.speller.Expr(e.X)
	case to:
		return "transfer(" + p.speller.Expr(ir.Cast(ir.Int64, e.X)) + ", c_null_ptr)"
	case from && e.To == ir.Bool:
		return "c_associated(" + p.speller.Expr(e.X) + ")"
	case from:
		return p.converted(e.To, ir.Int64, "transfer("+p.speller.Expr(e.X)+", 0_8)")
	}
	return ""
}

func (p *procedure) comparison(e *ir.Binary) string {
	if null, ok := ir.Uncast(e.Y).(*ir.Const); ok && null.Int == 0 && e.Op == ir.Ne {
		return p.speller.Expr(&ir.Convert{To: ir.Bool, X: e.X})
	}
	return "(" + p.speller.Expr(&ir.Binary{Op: e.Op, X: &ir.Convert{To: ir.Int64, X: e.X}, Y: &ir.Convert{To: ir.Int64, X: e.Y}}) + ")"
}

// converted returns the text of a value of one type as another.
func (p *procedure) converted(to, from ir.Type, text string) string {
	if ir.IsPointer(to) || ir.SameType(to, from) {
		return text
	}
	stand := ir.NewLocal("", from)
	p.views[stand] = &view{name: text}
	return p.speller.at(ir.Cast(to, ir.Ref(stand)), primaryLevel)
}

// mayFault reports whether evaluating e could do harm where it is not asked for.
func (p *procedure) mayFault(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Index:
			return true
		case *ir.Binary:
			_, isConstant := e.Y.(*ir.Const)
			return (e.Op == ir.Div || e.Op == ir.Rem) && !isConstant
		case *ir.Apply:
			return !e.Func.IsInstruction()
		}
		return false
	})
}

// chosen writes an IF for an operation that may leave out an operand, where that matters, and returns the variable with its value.
func (p *procedure) chosen(e ir.Expr) string {
	operands := ir.Operands(e)
	if !ir.IsLazy(e) || !ir.IsPointer(e.Type()) && (e.Type() != ir.Bool || len(operands) == 2) && !slices.ContainsFunc(operands[1:], p.mayFault) {
		return ""
	}
	result := p.temporary("chosen", e.Type())
	set := func(value ir.Expr) *ir.Block { return ir.Seq(&ir.Assign{Place: result, Value: value}) }
	if both, ok := e.(*ir.Binary); ok {
		p.statement(set(both.X))
		p.statement(&ir.If{Cond: map[ir.Op]ir.Expr{ir.And: result, ir.Or: ir.Negate(result)}[both.Op], Then: set(both.Y), Else: ir.Seq()})
	} else {
		p.statement(&ir.If{Cond: operands[0], Then: set(operands[1]), Else: set(operands[2])})
	}
	return p.views[ir.SymbolOf(result)].name
}
