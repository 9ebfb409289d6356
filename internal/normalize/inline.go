package normalize

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// These limits count statements and expressions.
const (
	largestHelper   = 600
	largestEagerly  = 4000
	growthPerCaller = 20000
)

// InlineHelpers replaces the calls inside loops by the bodies of their callees,
// where those are small, structured and, after their own inlining, make only calls that have
// a summary. A call that has one itself stays if its body would keep the loop from being modelled.
//
// The text still makes those calls, and so runs the callee's own loops. For the analyses of
// those, the copy starts by assigning the arguments to the callee's parameters, which it never reads.
func InlineHelpers(unit *ir.Unit) { inline(unit, false) }

// InlineEagerly is like [InlineHelpers] for kernels that can make no calls. It takes larger bodies, and intricate ones.
func InlineEagerly(unit *ir.Unit) { inline(unit, true) }

func inline(unit *ir.Unit, eager bool) {
	functions, facts := loopingFunctions(unit)
	in := inliner{eager: eager, unit: unit, facts: facts, candidates: map[*ir.Function]bool{}, helpers: map[*ir.Function]*helper{}}
	for _, fn := range functions {
		in.inlineInLoops(fn)
	}
}

type inliner struct {
	unit  *ir.Unit
	facts *analysis.Facts
	eager bool
	// candidates says of each function considered whether it is small enough, and helpers holds those that qualify.
	candidates map[*ir.Function]bool
	helpers    map[*ir.Function]*helper
}

// helper is a function in the form in which it is copied into its callers.
type helper struct {
	fn *ir.Function
	// body has no Return, and nothing in it can be picked. It ends by assigning result.
	body    *ir.Block
	result  *ir.Symbol
	size    int
	hasLoop bool
	// defeatsModel is set if a loop is better off with the call than with the body, and isIntricate if it may well be.
	defeatsModel, isIntricate bool
}

func (in inliner) inlineInLoops(fn *ir.Function) {
	var changed []ir.Stmt
	budget := growthPerCaller
	for _, nest := range in.hosts(fn) {
		before := budget
		replaceStatements(nest, func(s ir.Stmt) ir.Stmt {
			call, callee := in.resolve(s)
			if callee == nil {
				return s
			}
			h := in.helperFor(call, callee)
			if h == nil || h.size > budget || in.prefersCall(fn, nest, call, h) {
				return s
			}
			budget -= h.size
			copied, symbols := h.instantiate(in.facts, call)
			in.unit.Symbols = append(in.unit.Symbols, symbols...)
			if h.hasLoop {
				copied.Stmts = append(showArguments(call, callee), copied.Stmts...)
			}
			return copied
		})
		if budget < before {
			changed = append(changed, nest)
		}
	}
	if len(changed) > 0 {
		forwarder := newForwarder(fn)
		for _, nest := range changed {
			forwarder.tidy(nest)
		}
	}
}

// hosts returns the statements of fn whose calls are inlined: the outermost ones of which [isHost] holds.
func (in inliner) hosts(fn *ir.Function) (hosts []ir.Stmt) {
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		if isHost(in.unit, s) {
			hosts = append(hosts, s)
			return false
		}
		if block, ok := s.(*ir.Block); ok {
			for i, child := range block.Stmts {
				if _, isCall := child.(*ir.Call); isCall && in.unit.IsTask(child) {
					block.Stmts[i] = &ir.Block{Node: ir.Node{Span: child.Pos()}, Stmts: []ir.Stmt{child}, Inline: true}
				}
			}
		}
		return true
	})
	return hosts
}

// showArguments returns the assignments that tell the analyses what call passes.
func showArguments(call *ir.Call, callee *ir.Function) []ir.Stmt {
	var shown []ir.Stmt
	for i, param := range callee.Params {
		if isAggregate(param) {
			// No kernel could drop the copy of a record.
			callee.HasHiddenCalls = true
			return nil
		}
		shown = append(shown, &ir.Assign{Node: unpickable(call), Place: ir.Ref(param), Value: call.Args[i]})
	}
	return shown
}

// resolve returns s as a call, with its callee, if that is known and suits it.
func (in inliner) resolve(s ir.Stmt) (*ir.Call, *ir.Function) {
	call, ok := s.(*ir.Call)
	if !ok {
		return nil, nil
	}
	fn := in.facts.Callee(call)
	if fn == nil || !analysis.Suits(call, fn) {
		return nil, nil
	}
	return call, fn
}

// helperFor returns fn as a helper, if need be without what the call's constant arguments rule out, or nil.
func (in inliner) helperFor(call *ir.Call, fn *ir.Function) *helper {
	if h := in.helperOf(fn); h != nil || !in.candidates[fn] {
		return h
	}
	if special := specialized(in.facts, fn, call); special != nil {
		return in.prepare(special)
	}
	return nil
}

func (in inliner) helperOf(fn *ir.Function) *helper {
	if _, seen := in.candidates[fn]; !seen {
		// A recursive call finds no helper yet.
		if in.candidates[fn] = isCopiable(fn, in.largestHelper()); in.candidates[fn] {
			in.helpers[fn] = in.prepare(fn)
		}
	}
	return in.helpers[fn]
}

func mightBeHelper(fn *ir.Function) bool { return isCopiable(fn, largestHelper) }

func isCopiable(fn *ir.Function, largest int) bool {
	return fn.Frozen == "" && sizeOf(fn.Body) <= largest
}

func (in inliner) largestHelper() int {
	if in.eager {
		return largestEagerly
	}
	return largestHelper
}

func (in inliner) prepare(fn *ir.Function) *helper {
	if hasStaticLocal(fn) {
		return nil
	}
	h := &helper{fn: fn, result: ir.NewLocal(fn.Symbol.Name+"_result", fn.Result)}
	if h.body = withoutReturns(ir.Clone(fn.Body), h.result); h.body == nil {
		return nil
	}
	expandBlockCalls(in.facts, h.body)
	replaceStatements(h.body, func(s ir.Stmt) ir.Stmt {
		call, callee := in.resolve(s)
		if callee == nil || in.helperOf(callee) == nil || in.prefersCall(fn, h.body, call, in.helperOf(callee)) {
			return s
		}
		copied, _ := in.helperOf(callee).instantiate(in.facts, call)
		return copied
	})
	h.size, h.hasLoop = sizeOf(h.body), contains(h.body, ir.IsLoop)
	if h.size > in.largestHelper() || contains(h.body, cannotBeCopied) || runsUnsummarizedCode(in.facts, fn, h.body) ||
		h.hasLoop && lendsLocals(fn) && slices.ContainsFunc(fn.Params, isAggregate) {
		return nil
	}
	ir.Walk(h.body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			block.Inline = true
		}
		return true
	})
	h.defeatsModel, h.isIntricate = defeatsModel(in.unit, h), contains(h.body, ir.Is[*ir.Call]) || h.hasLoop && lendsLocals(fn)
	return h
}

// prefersCall reports whether the statement around a call is likelier to be modelled with the call than with the body.
func (in inliner) prefersCall(caller *ir.Function, around ir.Stmt, call *ir.Call, h *helper) bool {
	if !h.defeatsModel && (!h.isIntricate || in.eager) {
		return false
	}
	effects, _ := in.facts.EffectsOf(caller, call)
	if effects == nil || (effects.WritesShared || effects.Draws) && !h.defeatsModel {
		return false
	}
	return !slices.ContainsFunc(effects.Outputs, func(position int) bool {
		arg := call.Args[position]
		variable := analysis.VariableBehind(arg)
		if variable != nil && contains(around, func(s ir.Stmt) bool { return ir.Declared(s) == variable }) {
			return false
		}
		if _, obstacle := effects.Touches(position, call.Args); obstacle != "" {
			return true
		}
		// Only the body shows whether scratch is written before it is read.
		return !h.defeatsModel && !invarianceOf(in.facts, around).namesAssigned(arg)
	})
}

func isAggregate(sym *ir.Symbol) bool { return !analysis.IsScalarVariable(sym) }

func cannotBeCopied(s ir.Stmt) bool {
	return ir.Is[*ir.Goto](s) || ir.Is[*ir.Label](s) || ir.Is[*ir.Parallel](s)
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
// If its calls are hidden, points-to could not tell where that address goes.
func lendsLocals(fn *ir.Function) bool {
	return containsExpr(fn.Body, func(e ir.Expr) bool {
		sym := analysis.AddressedVariable(e)
		return sym != nil && sym.IsAutomatic()
	})
}
