package normalize

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// These limits count statements and expressions.
const (
	largestHelper   = 600
	growthPerCaller = 20000
)

// InlineHelpers replaces the calls inside loops by the bodies of their callees,
// where those are small, structured and, after their own inlining, call nothing.
//
// The text still makes those calls. A callee with loops of its own is therefore
// marked Escaped, so that no analysis believes that it sees all its arguments.
func InlineHelpers(unit *ir.Unit) {
	in := inliner{facts: analysis.Analyze(unit), helpers: map[*ir.Function]*helper{}}
	for _, fn := range unit.Functions {
		if fn.Frozen == "" {
			in.inlineInLoops(unit, fn)
		}
	}
}

type inliner struct {
	facts *analysis.Facts
	// helpers holds nil for the functions that cannot be inlined.
	helpers map[*ir.Function]*helper
}

// helper is a function in the form in which it is copied into its callers.
type helper struct {
	fn *ir.Function
	// body has no Call and no Return, and nothing in it can be picked. It ends by assigning result.
	body    *ir.Block
	result  *ir.Symbol
	size    int
	hasLoop bool
}

func (in inliner) inlineInLoops(unit *ir.Unit, fn *ir.Function) {
	var changed []ir.Stmt
	budget := growthPerCaller
	ir.Walk(fn.Body, func(nest ir.Stmt) bool {
		if !ir.IsLoop(nest) {
			return true
		}
		before := budget
		replaceStatements(nest, func(s ir.Stmt) ir.Stmt {
			call, h := in.inlinable(s)
			if h == nil || h.size > budget {
				return s
			}
			budget -= h.size
			h.fn.Symbol.Escaped = h.fn.Symbol.Escaped || h.hasLoop
			copied, symbols := h.instantiate(in.facts, call)
			unit.Symbols = append(unit.Symbols, symbols...)
			return copied
		})
		if budget < before {
			changed = append(changed, nest)
		}
		return false
	})
	if len(changed) > 0 {
		forwarder := newForwarder(fn)
		for _, nest := range changed {
			forwarder.tidy(nest)
		}
	}
}

// inlinable returns s as a call, with its callee, if that can take its place.
func (in inliner) inlinable(s ir.Stmt) (*ir.Call, *helper) {
	call, ok := s.(*ir.Call)
	if !ok {
		return nil, nil
	}
	fn := in.facts.Callee(call)
	if fn == nil || call.Result != nil && !ir.SameType(call.Result.Type, fn.Result) ||
		!slices.EqualFunc(fn.Params, call.Args, func(p *ir.Symbol, arg ir.Expr) bool { return ir.SameType(p.Type, arg.Type()) }) {
		return nil, nil
	}
	if _, seen := in.helpers[fn]; !seen {
		in.helpers[fn] = nil // which is what a recursive call finds
		in.helpers[fn] = in.prepare(fn)
	}
	return call, in.helpers[fn]
}

func (in inliner) prepare(fn *ir.Function) *helper {
	if fn.Frozen != "" || sizeOf(fn.Body) > largestHelper || hasStaticLocal(fn) {
		return nil
	}
	h := &helper{fn: fn, result: ir.NewLocal(fn.Symbol.Name+"_result", fn.Result)}
	if h.body = withoutReturns(ir.Clone(fn.Body), h.result); h.body == nil {
		return nil
	}
	replaceStatements(h.body, func(s ir.Stmt) ir.Stmt {
		call, inner := in.inlinable(s)
		if inner == nil {
			return s
		}
		copied, _ := inner.instantiate(in.facts, call)
		return copied
	})
	h.size, h.hasLoop = sizeOf(h.body), contains(h.body, ir.IsLoop)
	if h.size > largestHelper || contains(h.body, cannotBeCopied) || h.hasLoop && lendsLocals(fn) {
		return nil
	}
	ir.Walk(h.body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			block.Inline = true
		}
		return true
	})
	return h
}

func cannotBeCopied(s ir.Stmt) bool {
	return analysis.RunsOtherCode(s) || is[*ir.Goto](s) || is[*ir.Label](s) || is[*ir.Parallel](s)
}

func sizeOf(s ir.Stmt) int {
	size := 0
	ir.Walk(s, func(ir.Stmt) bool { size++; return true })
	ir.VisitExprs(s, func(ir.Expr) { size++ })
	return size
}

// hasStaticLocal reports whether fn uses a lasting variable that it declares, which no caller can name.
func hasStaticLocal(fn *ir.Function) bool {
	return containsExpr(fn.Body, func(e ir.Expr) bool {
		sym := ir.SymbolOf(e)
		return sym != nil && !sym.IsAutomatic() && fn.Span.Start < sym.Scope.Start && sym.Scope.End <= fn.Span.End
	})
}

// lendsLocals reports whether fn takes the address of a variable of its own.
// Once its calls are hidden, points-to could not tell where that address goes.
func lendsLocals(fn *ir.Function) bool {
	return containsExpr(fn.Body, func(e ir.Expr) bool {
		sym := analysis.AddressedVariable(e)
		return sym != nil && sym.IsAutomatic()
	})
}
