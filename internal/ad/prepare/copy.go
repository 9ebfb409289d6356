package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// copier copies one function into the form that package code describes. It flattens the arrays whose rows have a variable length.
type copier struct {
	*Sources
	locals map[*ir.Symbol]*ir.Symbol
}

func isVariable(t ir.Type) bool {
	array, ok := t.(ir.Array)
	if !ok {
		return false
	}
	_, fixed := ir.IntValue(array.Extent)
	return array.Extent != nil && !fixed || isVariable(array.Elem)
}

func flatType(t ir.Type) ir.Type {
	switch outer := t.(type) {
	case ir.Pointer:
		outer.Elem = flatElement(outer.Elem)
		return outer
	case ir.Array:
		if isVariable(t) {
			return ir.Array{Elem: flatElement(t)}
		}
		outer.Elem = flatType(outer.Elem)
		return outer
	}
	return t
}

func flatElement(t ir.Type) ir.Type {
	for isVariable(t) {
		t = ir.ElemOf(t)
	}
	return flatType(t)
}

// count returns how many flat elements a value of type t is.
func (c *copier) count(t ir.Type) ir.Expr {
	if array, _ := t.(ir.Array); isVariable(t) {
		return ir.Bin(ir.Mul, code.Long(c.expr(array.Extent)), c.count(array.Elem))
	}
	return ir.Int(1)
}

func (c *copier) symbol(sym *ir.Symbol) *ir.Symbol {
	if !sym.IsAutomatic() {
		return c.Outer(sym)
	}
	if c.locals[sym] == nil {
		t := flatType(sym.Type)
		if pointer, ok := t.(ir.Pointer); ok {
			t = ir.Pointer{Elem: pointer.Elem, Const: pointer.Const}
		}
		c.locals[sym] = &ir.Symbol{Name: sym.Name, Type: t, Storage: sym.Storage, Span: sym.Span, Origin: sym.Origin}
	}
	return c.locals[sym]
}

// start returns a pointer to the first flat element that an array place or a pointer leads to.
func (c *copier) start(e ir.Expr) ir.Expr {
	index, isIndex := e.(*ir.Index)
	switch {
	case ir.IsPointer(e.Type()):
		return c.expr(e)
	case isIndex && isVariable(e.Type()):
		return code.AddressOf(code.Element(c.start(index.Base), ir.Bin(ir.Mul, code.Long(c.expr(index.At)), c.count(e.Type()))))
	}
	return &ir.Address{Of: code.Deref(c.expr(e))}
}

func (c *copier) expr(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Var:
		return &ir.Var{Node: e.Node, Symbol: c.symbol(e.Symbol)}
	case *ir.Const:
		if ir.IsPointer(e.Of) {
			return code.Zero(flatType(e.Of))
		}
	case *ir.Convert:
		return &ir.Convert{Node: e.Node, To: flatType(e.To), X: c.expr(e.X)}
	case *ir.Address:
		if text := textOf(e.Of); text != nil {
			return text
		}
		if isVariable(e.Of.Type()) {
			return c.start(e.Of)
		}
	case *ir.Index:
		if isVariable(e.Base.Type()) {
			element := code.Element(c.start(e.Base), c.expr(e.At))
			if index, ok := element.(*ir.Index); ok {
				return &ir.Index{Node: e.Node, Base: index.Base, At: index.At}
			}
			return element
		}
	}
	return ir.MapOperands(e, c.expr)
}

// textOf returns the string constant that starts at a place, or nil.
func textOf(place ir.Expr) ir.Expr {
	if index, ok := place.(*ir.Index); ok && code.IsZero(index.At) {
		if sym := ir.SymbolOf(index.Base); sym != nil && sym.Scope.End == 0 && sym.Declaration != nil {
			return sym.Declaration.Initializer.Value
		}
	}
	return nil
}

// function returns a copy of fn under the given symbol. Its calls still name the user's functions.
func (c *copier) function(fn *ir.Function, symbol *ir.Symbol) *ir.Function {
	c.locals = map[*ir.Symbol]*ir.Symbol{}
	copied := &ir.Function{Node: fn.Node, Symbol: symbol, Result: flatType(fn.Result), Body: ir.Clone(fn.Body)}
	for _, param := range fn.Params {
		copied.Params = append(copied.Params, c.symbol(param))
	}
	c.applyDirectives(fn, copied.Body)
	code.Replace(copied.Body, c.statement)
	code.DeclareMissing(copied)
	return copied
}

func (c *copier) statement(s ir.Stmt) []ir.Stmt {
	for _, slot := range ir.Slots(s) {
		*slot = c.expr(*slot)
	}
	switch s := s.(type) {
	case *ir.Block:
		if s.Inline || len(s.Stmts) == 0 {
			return s.Stmts
		}
	case *ir.Opaque:
		c.Notes = append(c.Notes, note(s.Span, "C leaves the order of the calls here open, and the derivative makes them from left to right"))
		return nil
	case *ir.For:
		s.Counter = c.symbol(s.Counter)
	case *ir.Loop:
		if init := s.Init.Stmts; len(init) > 0 {
			s.Init = ir.Seq()
			return code.List(&ir.Block{Stmts: append(init, s), Inline: !slices.ContainsFunc(init, func(s ir.Stmt) bool { return ir.Is[*ir.Declare](s) })})
		}
	case *ir.Call:
		if s.Result != nil {
			s.Result = c.symbol(s.Result)
		}
	case *ir.Declare:
		declare := &ir.Declare{Node: s.Node, Symbol: c.symbol(s.Symbol)}
		if isVariable(s.Symbol.Type) {
			count, bind := code.Bind(s.Symbol.Name+"_count", c.count(s.Symbol.Type), s.Node)
			declare.Init = count
			return append(bind, declare)
		}
		if s.Init != nil {
			return code.List(declare, &ir.Assign{Node: s.Node, Place: ir.Ref(declare.Symbol), Value: s.Init})
		}
		return code.List(declare)
	}
	return code.List(s)
}

// copyVerbatim copies a function that is not differentiated, for whoever has its address.
func (s *Sources) copyVerbatim(fn *ir.Function, symbol *ir.Symbol) *ir.Function {
	copied := (&copier{Sources: s}).function(fn, symbol)
	for _, call := range code.All[*ir.Call](copied.Body) {
		if call.Pointer == nil {
			call.Callee = s.Outer(call.Callee)
		}
	}
	return copied
}
