// Package bridge lets Fortran call a kernel.
//
// A seam in C says anything that the IR can. In Fortran, the seam tests for enough work and passes its variables to a
// bridge: a function in C that checks what the front end took for granted, and then does what the seam in C would.
package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/print/fortran"
	"heddle/internal/region"
	"heddle/internal/remark"
)

// Site is the place in the user's text where a seam goes.
type Site struct {
	// Name returns what the text calls a variable, or "". If that takes a USE statement, it returns that too.
	// With no name, it may allow the variable's COMMON block to be declared there.
	Name func(*ir.Variable) (name, use string, mayDeclare bool)
	// Hides reports whether an intrinsic's name means something else there.
	Hides func(intrinsic string) bool
	// Integer and Real are the default kinds, and Suffix is what the linker's name of a subroutine ends with.
	Integer, Real int64
	Suffix        string
}

// Bridge is one kernel's. Its texts are statements.
type Bridge struct {
	Function *ir.Function
	// Interface declares the function. Uses and Locals go among the specifications of the seam's procedure.
	Interface, Uses, Locals []string
	// Before and After go around the original statements.
	Before, After []string
}

// The names that seams share.
const (
	ran     = "heddle_ran"
	minWork = "heddle_min_work"
	stop    = "heddle_stop_clock"
)

type builder struct {
	Bridge
	Site
	span    ir.Span
	speller fortran.Speller
	// dummies and actuals are the call's, in Fortran. copiesIn and copiesOut go around it.
	dummies, declarations, actuals []string
	copiesIn, copiesOut            []string
	// steps start the function. Each variable of the source's is a value there, or a place behind a pointer.
	steps    []ir.Stmt
	values   map[*ir.Symbol]*ir.Symbol
	pointers map[*ir.Symbol]*ir.Symbol
	// written holds the variables that the seam in C assigns, and addressed the scalars whose addresses it takes.
	written, addressed map[*ir.Symbol]bool
	// addresses holds where each variable's data is, and pitches those of each array that may have gaps.
	addresses map[*ir.Variable]ir.Expr
	pitches   map[*ir.Variable][]ir.Expr
}

// Build returns the bridge to a kernel. It bails if the text cannot name what that needs.
func Build(kernel *region.Kernel, site Site) *Bridge {
	entry := kernel.Entry().Symbol
	name := entry.Name + "_from_fortran"
	if len(name) > fortran.LongestName {
		name = fmt.Sprintf("%.50s_%d", name, kernel.Span.Start)
	}
	b := &builder{
		Site: site, span: kernel.Span, values: map[*ir.Symbol]*ir.Symbol{}, pointers: map[*ir.Symbol]*ir.Symbol{},
		written: map[*ir.Symbol]bool{}, addressed: map[*ir.Symbol]bool{}, addresses: map[*ir.Variable]ir.Expr{}, pitches: map[*ir.Variable][]ir.Expr{},
	}
	b.speller = fortran.Speller{Special: b.spell, Uses: b.use, Integer: site.Integer, Real: site.Real}
	b.Function = &ir.Function{
		Symbol: &ir.Symbol{Name: name + site.Suffix, Type: ir.FunctionType, Storage: ir.External}, Result: ir.Void,
		Comment: "Takes the variables of " + kernel.Span.Lines() + " from Fortran. It leaves the answer alone if they are not laid out as the kernel needs.",
	}
	answer := b.pass("answer", ir.Pointer{Elem: ir.Int32}, "integer(4), intent(inout)", ran)
	attempt := ir.Clone(ir.Seq(kernel.Attempt...))
	for _, fn := range kernel.Functions {
		b.refuseAssumptionsIn(fn.Body)
	}
	castPointers(attempt)
	b.checkComponents(attempt)
	b.survey(attempt)
	b.evaluateInFortran(attempt)
	ir.RewriteExprs(attempt, b.restate)
	ir.Renaming{Symbol: b.value}.Stmt(attempt)
	b.Function.Body = ir.Seq(slices.Concat(b.steps, attempt.Stmts, []ir.Stmt{&ir.Assign{Place: ir.At(ir.Ref(answer), ir.Int(0)), Value: ir.Ref(kernel.Ran)}})...)
	b.writeSeam(name, kernel.Worthwhile)
	b.Before = append(b.allocations(kernel.Allocations), b.Before...)
	return &b.Bridge
}

// castPointers spells out the conversions to and from untyped pointers that a seam leaves to C.
func castPointers(attempt ir.Stmt) {
	ir.Walk(attempt, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Declare:
			if s.Init != nil && ir.IsPointer(s.Symbol.Type) {
				s.Init = ir.Cast(s.Symbol.Type, s.Init)
			}
		case *ir.Assign:
			if ir.IsPointer(s.Place.Type()) {
				s.Value = ir.Cast(s.Place.Type(), s.Value)
			}
		}
		return true
	})
}

// pass adds a parameter.
func (b *builder) pass(name string, t ir.Type, declaration, actual string) *ir.Symbol {
	const longestDummy = 40
	dummy := ir.Distinct(name[:min(len(name), longestDummy)], func(name string) bool { return slices.Contains(b.dummies, name) })
	param := ir.NewLocal(dummy, t)
	b.Function.Params, b.dummies, b.actuals = append(b.Function.Params, param), append(b.dummies, dummy), append(b.actuals, actual)
	b.declarations = append(b.declarations, declaration+" :: "+dummy)
	return param
}

func (b *builder) passValue(name string, t ir.Scalar, actual string) *ir.Symbol {
	return b.pass(name, t, fortran.TypeName(t)+", value", actual)
}

// passAddress returns that of a scalar or of an element. With TARGET, gfortran takes the call to change it, though even a PURE procedure may make that.
func (b *builder) passAddress(name string, elem ir.Type, actual string) ir.Expr {
	untyped := ir.Pointer{Elem: ir.Void}
	if _, isRecord := innermost(elem).(*ir.Record); !isRecord {
		return ir.Ref(b.pass(name+"_at", untyped, "type(*), target, intent(in)", actual))
	}
	// An assumed type would not take one with bound procedures. A class is the address, and then a table of those.
	return ir.At(ir.Ref(b.pass(name+"_at", ir.Pointer{Elem: untyped}, "class(*), target, intent(in)", actual)), ir.Int(0))
}

// passFirst is like passAddress, for the first element of a variable.
func (b *builder) passFirst(sym *ir.Symbol, elem ir.Type, actual string) ir.Expr {
	if v := sym.Origin.Variable; !v.Unshared || v.Rank() == 0 || ir.ScalarOf(innermost(elem)) == 0 {
		return b.passAddress(sym.Name, elem, actual)
	}
	// With TARGET, gfortran would have to test whether it overlaps other arrays in each of the procedure's own loops.
	return ir.Ref(b.pass(sym.Name+"_at", ir.Pointer{Elem: ir.Void}, "type(*), dimension(*), intent(inout)", actual))
}

func innermost(t ir.Type) ir.Type {
	for rows, ok := t.(ir.Array); ok; rows, ok = t.(ir.Array) {
		t = rows.Elem
	}
	return t
}

func (b *builder) nameOf(v *ir.Variable) string {
	name, use, mayDeclare := b.Name(v)
	if mayDeclare {
		name = b.declareCommon(v)
	}
	if name == "" {
		remark.Bail(b.span, "it uses `%s`, which cannot be named where the loop starts", v.Name)
	}
	if use != "" {
		b.Uses = append(b.Uses, use)
	}
	return name
}

// declareCommon gives the procedure a block that only its callees have, and returns its name for one member, or "".
func (b *builder) declareCommon(wanted *ir.Variable) (name string) {
	var names, declarations []string
	for i, member := range wanted.Common.Members {
		if member == nil || member.Origin.Part != ir.Whole || ir.ScalarOf(innermost(member.Type)) == 0 {
			return ""
		}
		v := member.Origin.Variable
		if names = append(names, fmt.Sprintf("heddle_%.20s_%.20s_%d", wanted.Common.Name, v.Name, i+1)); v == wanted {
			name = names[i]
		}
		declarations = append(declarations, fortran.TypeOf(v, ir.ScalarOf(innermost(member.Type)))+" :: "+names[i]+b.speller.Bounds(v))
	}
	b.Locals = slices.Concat(b.Locals, declarations, []string{"common /" + wanted.Common.Name + "/ " + strings.Join(names, ", ")})
	return name
}

func (b *builder) use(intrinsic string) {
	if b.Hides(intrinsic) {
		remark.Bail(b.span, "the call of its kernel needs the intrinsic `%s`, and that name means something else here", intrinsic)
	}
}

func (b *builder) survey(attempt ir.Stmt) {
	ir.Walk(attempt, func(s ir.Stmt) bool {
		if sym := ir.Defined(s); sym != nil && sym.Origin != nil {
			b.written[sym] = true
		}
		return true
	})
	ir.VisitExprs(attempt, func(e ir.Expr) {
		if address, ok := e.(*ir.Address); ok && ir.SymbolOf(address.Of) != nil && ir.SymbolOf(address.Of).Origin != nil {
			b.addressed[ir.SymbolOf(address.Of)] = true
		}
	})
}

// evaluateInFortran leaves to the seam the complex arguments that gfortran may work out exactly, as it would in the original loops.
func (b *builder) evaluateInFortran(attempt ir.Stmt) {
	ir.RewriteExprs(attempt, func(e ir.Expr) ir.Expr {
		apply, isApply := e.(*ir.Apply)
		if isApply && apply.Func == ir.IsConstant {
			return ir.Number(ir.Int32, 1)
		}
		var text string
		if (ir.MixesParts(e) || isApply && ir.IsComplex(apply.Args[0]) && !apply.Func.IsInstruction()) && remark.Catch(func() { text = b.speller.Expr(e) }) == nil {
			return ir.Ref(b.passValue("number", ir.ScalarOf(e.Type()), text))
		}
		return nil
	})
}

// restate puts the variables that are passed by address behind their pointers.
func (b *builder) restate(e ir.Expr) ir.Expr {
	sym := ir.SymbolOf(e)
	if sym == nil || sym.Origin == nil {
		return nil
	}
	isAggregate := ir.ScalarOf(sym.Type) == 0 && !ir.IsPointer(sym.Type)
	if !isAggregate && !b.written[sym] && !b.addressed[sym] || sym.Origin.Elements != nil {
		return e
	}
	return ir.At(ir.Ref(b.pointer(sym)), ir.Int(0))
}

func (b *builder) declare(name string, value ir.Expr) *ir.Symbol {
	sym := ir.NewLocal(name, value.Type())
	b.steps = append(b.steps, &ir.Declare{Symbol: sym, Init: value})
	return sym
}

func (b *builder) require(holds ir.Expr) {
	b.steps = append(b.steps, ir.When(ir.Negate(holds), &ir.Return{})...)
}

func (b *builder) typed(t ir.Type) ir.Type { return ir.Renaming{Symbol: b.value}.Type(t) }

// descriptor returns the address of an array's, which starts with the address of its data. Only buffers of one shape are swapped there.
func (b *builder) descriptor(data *ir.Symbol, name string) ir.Expr {
	v, elem := data.Origin.Variable, ir.ScalarOf(innermost(ir.ElemOf(data.Type)))
	if b.address(v); elem == 0 {
		remark.Bail(b.span, "it swaps `%s`, an array of a derived type", v.Name)
	}
	attribute := map[ir.Binding]string{ir.Allocatable: "allocatable, target", ir.Associated: "pointer"}[v.Binding]
	declaration := fmt.Sprintf("%s, %s, dimension(:%s), intent(inout)", fortran.TypeOf(v, elem), attribute, strings.Repeat(",:", v.Rank()-1))
	return ir.Ref(b.pass(data.Name+"_descriptor", ir.Pointer{Elem: ir.Void}, declaration, name))
}

// pointer returns the address of a whole variable.
func (b *builder) pointer(sym *ir.Symbol) *ir.Symbol {
	if b.pointers[sym] != nil {
		return b.pointers[sym]
	}
	o, name := sym.Origin, b.nameOf(sym.Origin.Variable)
	var address ir.Expr
	switch {
	case o.Part == ir.Data && o.Binding >= ir.Allocatable && o.Rank() > 0 && !o.Optional:
		address = b.descriptor(sym, name)
	case o.Part != ir.Whole:
		remark.Bail(b.span, "it changes where `%s` is, or its shape", o.Name)
	case sym.ReadOnly && o.Rank() > 0:
		// One element of a constant is a constant of its own.
		address = ir.Ref(b.pass(sym.Name+"_at", ir.Pointer{Elem: ir.Void}, "type(*), dimension(*), intent(in)", name))
	case b.written[sym] && !b.addressed[sym]:
		// Its own address would keep it out of registers in the original loops.
		own, t := fmt.Sprintf("heddle_%.40s_%d", name, b.span.Start), fortran.TypeOf(o.Variable, ir.ScalarOf(sym.Type))
		b.Locals, b.copiesIn, b.copiesOut = append(b.Locals, t+" :: "+own), append(b.copiesIn, own+" = "+name), append(b.copiesOut, name+" = "+own)
		address = b.passAddress(sym.Name, sym.Type, own)
	default:
		address = b.passFirst(sym, sym.Type, b.speller.Part(name, o))
	}
	b.pointers[sym] = b.declare(sym.Name, &ir.Convert{To: ir.Pointer{Elem: b.typed(sym.Type)}, X: address})
	return b.pointers[sym]
}

// value returns the bridge's own variable for one that it only reads.
func (b *builder) value(sym *ir.Symbol) *ir.Symbol {
	if sym.Origin == nil || b.values[sym] != nil {
		return cmp.Or(b.values[sym], sym)
	}
	switch o, t := sym.Origin, ir.ScalarOf(sym.Type); {
	case o.Elements != nil:
		b.values[sym] = b.table(sym)
	case o.Part == ir.Data:
		b.values[sym] = b.declare(sym.Name, &ir.Convert{To: b.typed(sym.Type), X: b.address(o.Variable)})
	case o.Part == ir.Pitch:
		b.address(o.Variable)
		b.values[sym] = b.declare(sym.Name, b.pitches[o.Variable][o.Dim])
	case b.written[sym] || b.addressed[sym]:
		b.values[sym] = b.declare(sym.Name, ir.At(ir.Ref(b.pointer(sym)), ir.Int(0)))
	default:
		b.values[sym] = b.passValue(sym.Name, t, b.speller.Expr(ir.Ref(sym)))
	}
	return b.values[sym]
}

// table returns a copy of a named constant, which the seam may be unable to name.
func (b *builder) table(sym *ir.Symbol) *ir.Symbol {
	own := ir.NewLocal(sym.Name, sym.Type)
	b.steps = append(b.steps, &ir.Declare{Symbol: own})
	for i, value := range sym.Origin.Elements {
		var index []ir.Expr
		for _, extent := range sym.Origin.Extents {
			n, _ := ir.IntValue(extent)
			index, i = slices.Insert(index, 0, ir.Expr(ir.Int(int64(i)%n))), i/int(n)
		}
		b.steps = append(b.steps, &ir.Assign{Place: ir.At(ir.Ref(own), index...), Value: value})
	}
	return own
}
