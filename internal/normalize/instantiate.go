package normalize

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// instance is the copy of a helper for one call.
type instance struct {
	*helper
	call      *ir.Call
	invariant invariance
	// values holds what stands for each automatic variable of the helper.
	values map[*ir.Symbol]ir.Expr
	// bindings declare the parameters that are not replaced by their arguments.
	bindings []ir.Stmt
	symbols  []*ir.Symbol
}

// instantiate returns a statement with the effect of call, and the variables invented for it.
func (h *helper) instantiate(facts *analysis.Facts, call *ir.Call) (*ir.Block, []*ir.Symbol) {
	c := &instance{helper: h, call: call, invariant: invarianceOf(facts, h.body), values: map[*ir.Symbol]ir.Expr{}}
	body := ir.Clone(h.body)
	ir.Walk(body, c.rename)
	// The text evaluates even an argument that is not used, so what that needs to be safe must stay live.
	for i, param := range h.fn.Params {
		if arg := call.Args[i]; c.values[param] == nil && (!c.invariant.holds(arg) || ir.Any(arg, ir.DivisionMayTrap)) {
			c.copyOf(param, c.typeOf(param.Type), arg)
		}
	}
	stmts := []ir.Stmt{body}
	if call.Result != nil || c.values[h.result] != nil {
		result := c.variable(h.result)
		c.bindings = slices.Insert(c.bindings, 0, ir.Stmt(&ir.Declare{Node: unpickable(call), Symbol: result}))
		switch {
		case call.Declares:
			stmts = append(stmts, &ir.Declare{Node: call.Node, Symbol: call.Result, Init: ir.Ref(result)})
		case call.Result != nil:
			stmts = append(stmts, &ir.Assign{Node: call.Node, Place: ir.Ref(call.Result), Value: ir.Ref(result)})
		}
	}
	return steps(call.Node, append(c.bindings, stmts...)...), c.symbols
}

func (c *instance) rename(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Declare:
		s.Symbol = c.variable(s.Symbol)
	case *ir.For:
		s.Counter = c.variable(s.Counter)
	case *ir.Call:
		if s.Result != nil {
			s.Result = c.variable(s.Result)
		}
	}
	for _, slot := range ir.Slots(s) {
		*slot = cancelAddresses(c.expr(*slot))
	}
	return true
}

func (c *instance) expr(e ir.Expr) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		switch e := e.(type) {
		case *ir.Var:
			return c.value(e.Symbol)
		case *ir.Convert:
			return &ir.Convert{Node: e.Node, To: c.typeOf(e.To), X: c.expr(e.X)}
		}
		return nil
	})
}

// typeOf returns t with the helper's variables replaced in its array bounds.
func (c *instance) typeOf(t ir.Type) ir.Type {
	switch t := t.(type) {
	case ir.Pointer:
		// What restrict promises of one call need not hold of the loop around it.
		return ir.Pointer{Elem: c.typeOf(t.Elem), Const: t.Const}
	case ir.Array:
		for _, bound := range []*ir.Expr{&t.Lower, &t.Extent, &t.Stride} {
			if *bound != nil {
				*bound = c.expr(*bound)
			}
		}
		t.Elem = c.typeOf(t.Elem)
		return t
	}
	return t
}

// variable returns the copy of a variable that the helper assigns.
func (c *instance) variable(sym *ir.Symbol) *ir.Symbol {
	if !sym.IsAutomatic() {
		return sym
	}
	return ir.SymbolOf(c.value(sym))
}

// value returns what stands for sym, or nil if it stands for itself.
func (c *instance) value(sym *ir.Symbol) ir.Expr {
	if value := c.values[sym]; value != nil || !sym.IsAutomatic() {
		return value
	}
	t := c.typeOf(sym.Type)
	arg := c.argument(sym, t)
	if arg != nil && c.canReplace(sym, arg) {
		c.values[sym] = arg
	} else {
		c.values[sym] = ir.Ref(c.copyOf(sym, t, arg))
	}
	return c.values[sym]
}

// copyOf invents a variable like sym, of type t, which starts as arg unless that is nil.
func (c *instance) copyOf(sym *ir.Symbol, t ir.Type, arg ir.Expr) *ir.Symbol {
	fresh := &ir.Symbol{Name: sym.Name, Type: t, ReadOnly: sym.ReadOnly, Escaped: sym.Escaped}
	c.symbols = append(c.symbols, fresh)
	if arg != nil {
		c.bindings = append(c.bindings, &ir.Declare{Node: unpickable(c.call), Symbol: fresh, Init: arg})
	}
	return fresh
}

// argument returns what the call passes for sym, as type t, or nil if sym is not a parameter.
func (c *instance) argument(sym *ir.Symbol, t ir.Type) ir.Expr {
	i := slices.Index(c.fn.Params, sym)
	if i < 0 {
		return nil
	}
	arg := c.call.Args[i]
	// The callee may see rows of another length.
	if !slices.EqualFunc(ir.Bounds(t), ir.Bounds(arg.Type()), ir.Equal) {
		return ir.Cast(t, arg)
	}
	return arg
}

// canReplace reports whether the parameter equals arg throughout the helper, and needs no storage.
func (c *instance) canReplace(param *ir.Symbol, arg ir.Expr) bool {
	return analysis.IsScalarVariable(param) && c.invariant.holds(ir.Ref(param)) && !c.invariant.facts.Exposed(param) &&
		c.invariant.holds(arg) && isCheap(arg)
}
