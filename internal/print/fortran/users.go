package fortran

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// The words of gfortran's array descriptors: the address comes first, and each dimension has a stride and two bounds.
const descriptorHead, descriptorDim = 5, 3

// heldType returns the type of the whole variable, or of each of its elements, that a symbol is or points to.
func heldType(sym *ir.Symbol) ir.Type {
	if pointer, ok := sym.Type.(ir.Pointer); ok {
		return pointer.Elem
	}
	return sym.Type
}

// reachVariable lets the module name a lasting variable of the user's, or declares the derivative of one.
func (f *file) reachVariable(sym *ir.Symbol) {
	v := sym.Origin.Variable
	switch {
	case sym.Origin.Derivative:
		f.lasting[sym], f.derivatives = f.names.take(sym.Name), append(f.derivatives, sym)
		attributes, bounds := ", target", f.speller().Bounds(v)
		if v.Binding >= ir.Allocatable || f.Directions {
			attributes, bounds = ", allocatable, target", parenthesized(slices.Repeat([]string{":"}, f.rankOf(sym)))
		}
		f.variables.line("%s%s :: %s%s", f.userType(v, heldType(sym), sym.Span), attributes, f.lasting[sym], bounds)
	case f.users[v] != "":
	case v.Common != nil:
		f.declareCommon(v.Common, sym.Span)
	case !v.Private:
		f.users[v] = f.use(v.Module, v.Name)
	default:
		// The linker knows it, though no USE can give it.
		f.users[v] = f.names.take(v.Name)
		bytes, _, _ := ir.Layout(sym.Type)
		if v.Binding >= ir.Allocatable {
			bytes = 8 * int64(max(min(v.Rank(), 1)*descriptorHead+descriptorDim*v.Rank(), 1))
		}
		text := fmt.Sprintf("integer(8), target, bind(c, name='%s') :: %s(%d)", linkerName(v), f.users[v], (bytes+7)/8)
		if f.isPlain(sym) {
			text = fmt.Sprintf("%s, target, bind(c, name='%s') :: %s%s", f.typeName(sym.Type), linkerName(v), f.users[v], f.speller().Bounds(v))
		}
		f.variables.line("%s", text)
	}
}

func linkerName(v *ir.Variable) string { return "__" + v.Module + "_MOD_" + v.Name }

// rankOf returns the rank that the caller gives a variable or its derivative.
func (f *file) rankOf(sym *ir.Symbol) int {
	if _, isRecord := elementOf(heldType(sym)).(*ir.Record); f.Directions && sym.Origin.Derivative && !isRecord {
		return sym.Origin.Rank() + 1
	}
	return sym.Origin.Rank()
}

// isPlain reports whether the IR sees a variable of the user's just as Fortran does.
func (f *file) isPlain(sym *ir.Symbol) bool {
	return sym.Origin.Part == ir.Whole && !sym.Origin.Logical && ir.ScalarOf(elementOf(sym.Type)) != 0
}

func (f *file) declareCommon(block *ir.Common, at ir.Span) {
	var names []string
	for _, member := range block.Members {
		if member == nil || member.Origin.Part != ir.Whole {
			remark.Bail(at, "the COMMON block /%s/ has a member that Heddle does not model", block.Name)
		}
		v := member.Origin.Variable
		f.users[v] = f.names.take(v.Name)
		f.variables.line("%s, target :: %s%s", f.userType(v, member.Type, at), f.users[v], f.speller().Bounds(v))
		names = append(names, f.users[v])
	}
	f.variables.line("common /%s/ %s", block.Name, strings.Join(names, ", "))
}

// declareCommonDerivatives puts those of each block's variables in a block of their own, in the same order.
func (f *file) declareCommonDerivatives() {
	var blocks []*ir.Common
	for _, sym := range f.derivatives {
		if block := sym.Origin.Common; block != nil && !f.Directions && !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	for _, block := range blocks {
		var names []string
		for _, member := range block.Members {
			for _, sym := range f.derivatives {
				if member != nil && sym.Origin.Variable == member.Origin.Variable {
					names = append(names, f.lasting[sym])
				}
			}
		}
		f.variables.line("common /%s/ %s", map[bool]string{true: "blank"}[block.Name == ""]+block.Name+f.Suffix, strings.Join(names, ", "))
	}
}

// addresser returns a function that gives the address of a scalar that is no TARGET, or that is polymorphic.
func (f *file) addresser(typeName string) string {
	key := "address " + typeName
	if f.once[key] == "" {
		f.once[key] = f.names.take("heddle_address")
		out := &f.addressers
		out.WriteString("\n")
		out.line("type(c_ptr) function %s(x)", f.once[key])
		out.nested(func() {
			out.line("%s, target, intent(in) :: x", typeName)
			out.line("%s = c_loc(x)", f.once[key])
		})
		out.line("end function")
	}
	return f.once[key]
}

// outside declares a procedure that the file does not define, and returns its name and its type.
func (f *file) outside(call *ir.Call) (string, *ir.Signature) {
	callee, signature := call.Callee, &ir.Signature{Result: ir.Void}
	label, passes := callee.Name, ", value"
	if known := callee.Declaration; known != nil && known.Signature != nil {
		signature = known.Signature
	} else {
		if slices.Contains([]string{"malloc", "calloc", "realloc", "memset", "memcpy", "memmove"}, label) {
			signature.Result = ir.Pointer{Elem: ir.Void}
		}
		for _, arg := range call.Args {
			signature.Params = append(signature.Params, arg.Type())
		}
	}
	if o := callee.Origin; o != nil {
		if label, passes = o.Name+f.Underscore, ", intent(in)"; o.Module != "" {
			label = linkerName(o.Variable)
		}
		if o.Binding != ir.Fixed || o.Private && o.Module == "" {
			remark.Bail(call.Span, "the derivative must call `%s` as it is, and can do that only if it is not internal and has no assumed shapes", o.Name)
		}
	}
	key := "outside " + label
	if f.once[key] != "" {
		return f.once[key], f.signatures[label]
	}
	f.once[key], f.signatures[label] = f.names.take("heddle_calls_"+callee.Name), signature
	kind := "subroutine"
	if signature.Result != ir.Type(ir.Void) {
		kind = "function"
	}
	var dummies []string
	for i := range signature.Params {
		dummies = append(dummies, fmt.Sprint("a", i+1))
	}
	out := &f.interfaces
	out.line("%s %s(%s) bind(c, name='%s')", kind, f.once[key], strings.Join(dummies, ", "), label)
	out.nested(func() {
		out.line("import")
		for i, t := range signature.Params {
			out.line("%s", f.declaration(t, map[bool]string{true: ", value", false: passes}[ir.IsPointer(t)], dummies[i]))
		}
		if kind == "function" {
			out.line("%s", f.declaration(signature.Result, "", f.once[key]))
		}
	})
	out.line("end %s", kind)
	return f.once[key], signature
}

// reachLasting gives the procedure its view of a lasting variable.
func (p *procedure) reachLasting(sym *ir.Symbol) {
	if !isUsers(sym) {
		p.views[sym] = &view{name: p.lasting[sym], isTarget: true}
		return
	}
	o, name := sym.Origin, p.users[sym.Origin.Variable]
	if o.Derivative {
		name = p.lasting[sym]
	}
	isBound := o.Private && !o.Derivative
	isTarget := isBound || o.Derivative || o.Common != nil
	word := func(offset int) string {
		return fmt.Sprintf("%s(%d)", name, descriptorHead+descriptorDim*o.Dim+offset+1)
	}
	switch {
	case p.isPlain(sym):
		p.views[sym] = &view{name: name, lowers: o.Lowers, isTarget: isTarget}
	case isBound && o.Part == ir.Data:
		p.aim(p.local(sym), "transfer("+name+"(1), c_null_ptr)")
	case isBound && o.Part != ir.Whole:
		p.body.line("%s = %s", p.local(sym).name, map[ir.Part]string{
			ir.Lower: word(1), ir.Extent: "max(" + word(2) + " - " + word(1) + " + 1, 0_8)", ir.Exists: "merge(1, 0, " + name + "(1) /= 0)",
		}[o.Part])
	case o.Part > ir.Data:
		p.body.line("%s = %s", p.local(sym).name, p.speller.Part(name, o))
	case isTarget:
		p.aim(p.local(sym), "c_loc("+name+")")
	default:
		address := p.addresser(p.userType(o.Variable, heldType(sym), sym.Span)) + "(" + p.speller.Element(name, o.Variable, -1) + ")"
		if o.Binding < ir.Allocatable {
			p.aim(p.local(sym), address)
			return
		}
		p.aim(p.local(sym), "c_null_ptr")
		p.body.line("if (%s /= 0) then", p.speller.Part(name, &ir.Origin{Variable: o.Variable, Part: ir.Exists}))
		p.body.nested(func() { p.aim(p.views[sym], address) })
		p.body.line("end if")
	}
}

// takeArguments declares an entry's dummies as the original's are, and returns them.
func (p *procedure) takeArguments() (dummies []string) {
	named := map[*ir.Variable]string{}
	for _, param := range p.fn.Params {
		if param.Origin == nil || param.Origin.Part <= ir.Data {
			dummies = append(dummies, p.names.take(param.Name))
			if p.views[param] = (&view{name: dummies[len(dummies)-1]}); param.Origin != nil && !param.Origin.Derivative {
				named[param.Origin.Variable] = p.views[param].name
			}
		}
	}
	for _, param := range p.fn.Params {
		if o := param.Origin; o == nil {
			// Only a function's value is a scalar behind a pointer.
			p.takeArgument(param, &ir.Variable{}, map[bool]int{true: 1}[ir.IsPointer(param.Type) && param.Name != "result"])
		} else if o.Part > ir.Data {
			if p.local(param); o.Optional && o.Part != ir.Exists {
				p.body.line("%s = 0", p.views[param].name)
				p.body.line("if (present(%s)) %s = %s", named[o.Variable], p.views[param].name, p.speller.Part(named[o.Variable], o))
			} else {
				p.body.line("%s = %s", p.views[param].name, p.speller.Part(named[o.Variable], o))
			}
		} else {
			p.takeArgument(param, o.Variable, p.rankOf(param))
		}
	}
	return dummies
}

func (p *procedure) takeArgument(param *ir.Symbol, v *ir.Variable, rank int) {
	own, held := p.views[param], heldType(param)
	name, t := own.name, p.userType(v, held, p.fn.Span)
	address := "c_loc(" + name + ")"
	if v.Polymorphic {
		address, t = p.addresser(t)+"("+name+")", "class"+t[len("type"):]
	}
	for attribute, holds := range []bool{v.Optional, v.ByValue && !ir.IsPointer(param.Type), v.Binding == ir.AssumedShape, v.Binding == ir.Allocatable, v.Binding == ir.Associated,
		v.Binding != ir.Associated && (ir.IsPointer(param.Type) || p.addressed[param])} {
		if holds {
			t += ", " + []string{"optional", "value", "contiguous", "allocatable", "pointer", "target"}[attribute]
		}
	}
	bounds, rows := slices.Repeat([]string{":"}, rank), extentsOf(held)
	isConstant := !slices.ContainsFunc(rows, func(extent ir.Expr) bool { _, known := ir.IntValue(extent); return !known })
	if v.Binding == ir.Fixed && rank > 0 {
		if bounds = []string{"*"}; isConstant {
			bounds = append(p.constants(rows), "*")
		}
	}
	p.declarations.line("%s :: %s%s", t, name, parenthesized(bounds))
	own.isTarget, own.points = true, ir.IsPointer(param.Type)
	own.isScalar, own.rows = rank == 0, rows
	switch isSeenAlike := !v.Logical && !v.Optional && ir.ScalarOf(elementOf(held)) != 0 && isConstant && (len(bounds) == len(rows)+1 || rank == 0 && !p.indexed[param]); {
	case !own.points && v.Logical:
		p.body.line("%s = merge(1, 0, %s)", p.local(param).name, name)
	case !own.points, isSeenAlike && v.Binding <= ir.AssumedShape, !p.used[param]:
	case v.Optional:
		p.aim(p.local(param), "c_null_ptr")
		p.body.line("if (present(%s)) then", name)
		p.body.nested(func() { p.aim(p.views[param], address) })
		p.body.line("end if")
	default:
		p.aim(p.local(param), address)
	}
}
