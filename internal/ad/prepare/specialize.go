package prepare

import (
	"maps"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Head is a function to differentiate: its Outputs with respect to its Inputs.
type Head struct {
	Function        *ir.Function
	Inputs, Outputs []Name
}

// Name is a parameter, a lasting variable or the function's own symbol, which stands for its value, and then some members.
type Name struct {
	Variable *ir.Symbol
	Members  []*ir.Member
}

// After mostCopied statements all further calls of a function share one copy, and past mostStatements a head is refused.
const (
	mostCopied     = 10_000
	mostStatements = 100_000
)

type specializer struct {
	*Sources
	program *code.Program
	// chain holds the copies that are being made, and latest the last of each function.
	chain, latest map[*ir.Function]*ir.Function
	copied        int
}

// Specialize returns the program of one head.
func (s *Sources) Specialize(head Head) *code.Program {
	if refusal := s.obstacle(head.Function); refusal != nil {
		panic(refusal.Helped("move that into a function that handles no active value"))
	}
	p := &code.Program{Bodies: map[*ir.Symbol]*ir.Function{}, Rules: map[*ir.Symbol]*code.Rule{}, Kept: s.kept, Notes: &s.Notes}
	z := &specializer{Sources: s, program: p, chain: map[*ir.Function]*ir.Function{}, latest: map[*ir.Function]*ir.Function{}}
	c := &copier{Sources: s}
	p.Entry = c.function(head.Function, &ir.Symbol{Name: head.Function.Symbol.Name, Type: ir.FunctionType, Storage: ir.External, Origin: head.Function.Symbol.Origin})
	z.count(p.Entry)
	params := z.shieldParameters(head.Function, c)
	if p.Entry.Result != ir.Type(ir.Void) {
		p.Result = returnThroughPointer(p.Entry)
	}
	places := func(names []Name) (places []ir.Expr) {
		for _, name := range names {
			var place ir.Expr
			switch {
			case name.Variable == head.Function.Symbol:
				place = code.Deref(ir.Ref(p.Result))
			case name.Variable.IsAutomatic():
				place = ir.Ref(params[name.Variable])
			default:
				place = ir.Ref(s.Outer(name.Variable))
			}
			for _, member := range name.Members {
				for ir.ElemOf(place.Type()) != nil {
					place = code.Deref(place)
				}
				place = &ir.Field{Base: place, Member: member}
			}
			places = append(places, place)
		}
		return places
	}
	p.Inputs, p.Outputs = places(head.Inputs), places(head.Outputs)
	z.lower(p.Entry)
	p.Requests = maps.Clone(s.requests)
	findFresh(p)
	return p
}

// shieldParameters gives the entry parameters of the user's own types, which it only reads. It returns them by the user's symbols.
func (z *specializer) shieldParameters(original *ir.Function, c *copier) map[*ir.Symbol]*ir.Symbol {
	entry, params := z.program.Entry, map[*ir.Symbol]*ir.Symbol{}
	isRegister, assigned := code.Registers(entry), map[*ir.Symbol]bool{}
	ir.Walk(entry.Body, func(s ir.Stmt) bool { assigned[ir.Defined(s)] = true; return true })
	var copies []ir.Stmt
	for i, param := range original.Params {
		own := entry.Params[i]
		// Fortran's callers do not see the lengths of rows.
		keepsType := len(ir.Bounds(param.Type)) == len(ir.Bounds(own.Type)) || param.Origin != nil
		if params[param] = own; isRegister(own) && !assigned[own] && !code.IsFloat(own.Type) && keepsType {
			continue
		}
		passed := *own
		passed.Type = ir.Renaming{Symbol: func(sym *ir.Symbol) *ir.Symbol {
			if sym.IsAutomatic() {
				return params[sym]
			}
			return c.symbol(sym)
		}}.Type(param.Type)
		own.Storage, params[param], entry.Params[i] = ir.Local, &passed, &passed
		copies = append(copies, &ir.Declare{Symbol: own}, code.Set(ir.Ref(own), ir.Ref(&passed)))
	}
	entry.Body.Stmts = append(code.Locate(original.Span, copies), entry.Body.Stmts...)
	return params
}

// ShareParameters gives the entry the parameters of another program of the same head, so that code for one suits the other.
func ShareParameters(p *code.Program, params []*ir.Symbol) {
	own := p.Entry.Params
	renaming := ir.Renaming{Symbol: func(sym *ir.Symbol) *ir.Symbol {
		if at := slices.Index(own, sym); at >= 0 {
			return params[at]
		}
		return sym
	}}
	renaming.Stmt(p.Entry.Body)
	for _, places := range [][]ir.Expr{p.Inputs, p.Outputs} {
		for i, place := range places {
			places[i] = renaming.Expr(place)
		}
	}
	p.Entry.Params, p.Result = slices.Clone(params), renaming.Symbol(p.Result)
}

func (z *specializer) count(fn *ir.Function) {
	if z.copied += len(code.All[ir.Stmt](fn.Body)); z.copied > mostStatements {
		panic(remark.Refuse(fn.Span, "with `%s`, the head has over %d statements, which is the limit", fn.Symbol.Name, mostStatements).
			Helped("differentiate some of its functions on their own, and declare those derivatives as rules"))
	}
}

// copyOf returns the copy of fn for one more call.
func (z *specializer) copyOf(fn *ir.Function) *ir.Function {
	if z.chain[fn] != nil {
		return z.chain[fn]
	}
	if z.copied > mostCopied && z.latest[fn] != nil {
		return z.latest[fn]
	}
	copied := (&copier{Sources: z.Sources}).function(fn, &ir.Symbol{Name: fn.Symbol.Name, Type: ir.FunctionType, Storage: ir.Static})
	z.program.Bodies[copied.Symbol], z.chain[fn], z.latest[fn] = copied, copied, copied
	z.count(copied)
	for i, param := range copied.Params {
		if ir.Is[*ir.Record](param.Type) && z.Rules[fn.Symbol] == nil {
			takeByPointer(copied, i)
		}
	}
	if ir.Is[*ir.Record](copied.Result) {
		returnThroughPointer(copied)
	}
	z.lower(copied)
	delete(z.chain, fn)
	return copied
}

// assignResults makes each call whose temporary is only copied to a register assign that itself.
func (z *specializer) assignResults(fn *ir.Function) {
	isRegister, uses := code.Registers(fn), map[*ir.Symbol]int{}
	ir.VisitExprs(fn.Body, func(e ir.Expr) { uses[ir.SymbolOf(e)]++ })
	for _, block := range code.All[*ir.Block](fn.Body) {
		for i := 0; i < len(block.Stmts); i++ {
			call, ok := block.Stmts[i].(*ir.Call)
			next := i + 1 + slices.IndexFunc(block.Stmts[i+1:], func(s ir.Stmt) bool { return !ir.Is[*ir.Declare](s) || len(ir.Slots(s)) > 0 })
			copied, _ := block.Stmts[next].(*ir.Assign)
			if !ok || copied == nil {
				continue
			}
			value := copied.Value
			if role := code.RoleOf(call); (role == code.Allocates || role == code.Reallocates) && z.Bodies[call.Callee] == nil {
				value = ir.Uncast(value)
			}
			if isRegister(call.Result) && uses[call.Result] == 1 && ir.SymbolOf(value) == call.Result && isRegister(ir.SymbolOf(copied.Place)) {
				call.Result, block.Stmts[next] = ir.SymbolOf(copied.Place), call
				block.Stmts = slices.Delete(block.Stmts, i, i+1)
			}
		}
	}
}

func (z *specializer) lower(fn *ir.Function) {
	z.assignResults(fn)
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		if call, ok := s.(*ir.Call); ok && call.Pointer != nil {
			return z.dispatch(call)
		}
		return code.List(s)
	})
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		if call, ok := s.(*ir.Call); ok && call.Pointer == nil {
			return z.call(call)
		}
		return code.List(s)
	})
	// The front end's temporaries take the names of what they are copied to.
	for _, assign := range code.All[*ir.Assign](fn.Body) {
		if sym := ir.SymbolOf(ir.Uncast(assign.Value)); sym != nil && sym.Name == "tmp" && sym.Storage == ir.Local && ir.IsPointer(sym.Type) {
			sym.Name = code.NameOf(assign.Place)
		}
	}
	isRegister := code.Registers(fn)
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		if call, ok := s.(*ir.Call); ok && call.Result != nil && code.IsSimple(call.Result.Type) && !isRegister(call.Result) {
			place := ir.Ref(call.Result)
			call.Result = ir.NewLocal(call.Result.Name, call.Result.Type)
			return code.List(&ir.Declare{Symbol: call.Result}, call, &ir.Assign{Node: call.Node, Place: place, Value: ir.Ref(call.Result)})
		}
		return byMembers(s)
	})
}

// dispatch tests a pointer against each function that it could be. The call itself stays as the last resort.
func (z *specializer) dispatch(call *ir.Call) []ir.Stmt {
	stmts := code.List(call)
	for _, target := range slices.Backward(z.targetsOf(call)) {
		direct := &ir.Call{Node: call.Node, Result: call.Result, Callee: target, Args: slices.Clone(call.Args)}
		address := &ir.Convert{To: call.Pointer.Type(), X: &ir.Address{Of: ir.Ref(z.Outer(target))}}
		stmts = code.List(code.Branch(&ir.Binary{Op: ir.Eq, X: call.Pointer, Y: address}, code.List(direct), stmts))
	}
	return stmts
}

func (z *specializer) call(call *ir.Call) []ir.Stmt {
	original, fn := call.Callee, z.Bodies[call.Callee]
	rule := z.Rules[original]
	if stmts, known := asOperations(call); known && rule == nil && (fn == nil || code.IsHelper(original.Name)) {
		return code.Locate(call.Span, stmts)
	}
	if fn == nil || code.IsHelper(original.Name) || z.obstacle(fn) != nil {
		if call.Callee = z.Outer(original); fn != nil && !code.IsHelper(original.Name) {
			z.keep(fn)
		}
	} else {
		if !slices.EqualFunc(fn.Params, call.Args, func(param *ir.Symbol, arg ir.Expr) bool {
			return ir.IsPointer(param.Type) && ir.IsPointer(arg.Type()) || ir.SameType(param.Type, arg.Type())
		}) || call.Result != nil && !ir.SameType(flatType(fn.Result), call.Result.Type) {
			remark.Bail(call.Span, "this call does not match the definition of `%s` at %s", original.Name, remark.PlaceOf(fn.Span))
		}
		call.Callee = z.copyOf(fn).Symbol
	}
	if rule != nil {
		z.program.Rules[call.Callee] = &code.Rule{Name: rule.Name, Derivative: z.Outer(rule.Derivative), Differentiates: rule.Differentiates, Returns: rule.Returns}
	}
	if callee := z.program.Bodies[call.Callee]; callee != nil {
		return passByPointer(call, callee)
	}
	return code.List(call)
}

// byMembers replaces the assignment of a record by those of its scalars and pointers.
func byMembers(s ir.Stmt) []ir.Stmt {
	assign, ok := s.(*ir.Assign)
	if !ok || code.IsSimple(assign.Place.Type()) {
		return code.List(s)
	}
	if choice, ok := assign.Value.(*ir.Select); ok {
		part := func(value ir.Expr) []ir.Stmt {
			return byMembers(&ir.Assign{Node: assign.Node, Place: assign.Place, Value: value})
		}
		return code.List(code.Branch(choice.Cond, part(choice.Then), part(choice.Else)))
	}
	// The first members may change where the others are.
	var stmts []ir.Stmt
	places := []ir.Expr{assign.Place, assign.Value}
	for i, place := range places {
		if !code.ReadsOnly(&ir.Address{Of: place}, func(*ir.Symbol) bool { return true }) {
			pointer, bind := code.Bind(code.NameOf(place), code.AddressOf(place), assign.Node)
			places[i], stmts = code.Deref(pointer), append(stmts, bind...)
		}
	}
	copyLeaf := func(leaf ...ir.Expr) []ir.Stmt { return code.List(code.Set(leaf[0], leaf[1])) }
	return append(stmts, code.Locate(assign.Span, code.Leaves(copyLeaf, places...))...)
}
