// Package polish makes generated derivatives fast and readable, and takes them from the form of package code back to plain IR.
package polish

import (
	"maps"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/section"
	"heddle/internal/ad/shadow"
	"heddle/internal/ir"
)

// Structured finishes a function that has no jumps. With several directions, it repeats what names one for each.
func Structured(fn *ir.Function, c *shadow.Convention) {
	foldZeros(fn, c.IsTwin)
	tidy(fn)
	if c.Adjoint && c.Directions == nil {
		gatherStencils(fn.Body)
		separateAdditions(fn.Body)
		keepSumsInRegisters(fn)
		sumByRows(fn.Body, false)
	}
	hoistArrays(fn)
	tidy(fn)
	ir.RewriteExprs(fn.Body, func(e ir.Expr) ir.Expr { return section.Tidied(e, 2) })
	for _, loop := range code.All[*ir.For](fn.Body) {
		loop.Hint = ir.NoHint
	}
	borrowArrays(fn, c.Tape)
	if c.Directions != nil {
		widen(fn, c)
	}
}

// Unstructured finishes a function that has kept the source's control flow.
func Unstructured(fn *ir.Function) {
	code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
		d, ok := s.(*ir.Declare)
		if !ok || d.Init == nil {
			return zeroFilled(s)
		}
		stmts := zeroFilled(s)
		d.Symbol.Type, d.Init = ir.Array{Elem: ir.ElemOf(d.Symbol.Type), Extent: d.Init}, nil
		return stmts
	})
	ir.DropUnused(fn.Body)
}

// Spell makes the last changes to functions that are otherwise ready to print.
func Spell(functions []*ir.Function) {
	params := map[*ir.Symbol][]ir.Type{}
	for _, fn := range functions {
		for _, param := range fn.Params {
			params[fn.Symbol] = append(params[fn.Symbol], param.Type)
		}
	}
	for _, fn := range functions {
		for _, block := range code.All[*ir.Block](fn.Body) {
			block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool {
				assign, ok := s.(*ir.Assign)
				return ok && ir.Equal(assign.Place, assign.Value)
			})
			dropIdleComments(block)
			joinDeclarations(block)
		}
		if last := len(fn.Body.Stmts) - 1; last >= 0 && fn.Result == ir.Type(ir.Void) && ir.Is[*ir.Return](fn.Body.Stmts[last]) {
			fn.Body.Stmts = fn.Body.Stmts[:last]
		}
		castAwayConst(fn, params)
		ir.RewriteExprs(fn.Body, calledMaximum)
	}
}

// DropUnusedParameters takes from the helpers the parameters that they never name, and from all the variables that are then unused.
func DropUnusedParameters(entries, helpers []*ir.Function) {
	for _, helper := range slices.Backward(slices.Concat(entries, helpers)) {
		if ir.DropUnused(helper.Body); helper.Symbol.Storage != ir.Static || slices.Contains(entries, helper) {
			continue
		}
		used := code.Mentioned(helper.Body)
		for _, sym := range append(slices.Collect(maps.Keys(used)), helper.Params...) {
			for _, bound := range ir.Bounds(sym.Type) {
				ir.Visit(bound, func(e ir.Expr) { used[ir.SymbolOf(e)] = true })
			}
		}
		for i, param := range slices.Backward(helper.Params) {
			if used[param] {
				continue
			}
			helper.Params = slices.Delete(slices.Clone(helper.Params), i, i+1)
			for _, fn := range slices.Concat(entries, helpers) {
				for _, call := range code.All[*ir.Call](fn.Body) {
					if call.Callee == helper.Symbol {
						call.Args = slices.Delete(slices.Clone(call.Args), i, i+1)
					}
				}
			}
		}
	}
}

// calledMaximum uses a helper where the conditional operator would repeat a long operand.
func calledMaximum(e ir.Expr) ir.Expr {
	const longest = 3
	e = ir.MapOperands(e, calledMaximum)
	if b, ok := e.(*ir.Binary); ok && b.Op == ir.Max && b.Type() == ir.Int64 && max(code.Size(b.X), code.Size(b.Y)) > longest {
		return code.Larger.Apply(ir.Int64, b.X, b.Y)
	}
	return e
}

func tidy(fn *ir.Function) {
	const mostRounds = 4
	for range mostRounds {
		code.SplitWebs(fn)
		code.Prune(fn.Body)
		changed := code.Propagate(fn, func(_ *ir.Symbol, value ir.Expr) bool { return ir.Is[*ir.Const](value) || ir.SymbolOf(value) != nil })
		code.SimplifyIn(fn.Body)
		if !inlineSingleUses(fn) && !changed {
			break
		}
	}
	code.Prune(fn.Body)
	for _, choice := range code.All[*ir.If](fn.Body) {
		if !slices.ContainsFunc(choice.Then.Stmts, func(s ir.Stmt) bool { return !ir.Is[*ir.Comment](s) }) {
			choice.Cond, choice.Then, choice.Else = ir.Negate(choice.Cond), choice.Else, ir.Seq()
		}
		choice.Else.Stmts = slices.DeleteFunc(choice.Else.Stmts, isEmptyComment)
	}
}

func isEmptyComment(s ir.Stmt) bool {
	comment, ok := s.(*ir.Comment)
	return ok && comment.Text == ""
}

// inlineSingleUses removes the variables of Heddle's own that only the next statement reads, once.
func inlineSingleUses(fn *ir.Function) (changed bool) {
	const largest = 40
	uses, sole := map[*ir.Symbol]int{}, code.Definitions(fn)
	ir.VisitExprs(fn.Body, func(e ir.Expr) { uses[ir.SymbolOf(e)]++ })
	for _, block := range code.All[*ir.Block](fn.Body) {
		var next ir.Stmt
		gone := map[*ir.Symbol]bool{}
		for _, s := range slices.Backward(block.Stmts) {
			sym := ir.Defined(s)
			if ir.Is[*ir.Declare](s) && len(ir.Slots(s)) == 0 || isEmptyComment(s) {
				continue
			}
			if def := sole[sym]; def != nil && ir.Stmt(def) == s && uses[sym] == 2 && sym.Span.Line == 0 && next != nil && !ir.IsLoop(next) {
				for _, slot := range ir.Slots(next) {
					if ir.Mentions(*slot, sym) && code.Size(*slot)+code.Size(def.Value) <= largest && !ir.Is[*ir.Declare](next) {
						*slot, gone[sym], changed = code.Substitute(*slot, map[*ir.Symbol]ir.Expr{sym: def.Value}), true, true
					}
				}
			}
			if !gone[sym] {
				next = s
			}
		}
		block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool { return gone[ir.Defined(s)] })
	}
	return changed
}

func dropIdleComments(block *ir.Block) {
	var kept []ir.Stmt
	heads := false
	for _, s := range slices.Backward(block.Stmts) {
		if !ir.Is[*ir.Comment](s) {
			kept, heads = append(kept, s), heads || !ir.Is[*ir.Declare](s)
		} else if heads && !isEmptyComment(s) {
			kept, heads = append(kept, s), false
		}
	}
	slices.Reverse(kept)
	block.Stmts = kept
}

// joinDeclarations moves each declaration of a scalar or a pointer down to its first use, if that assigns it.
func joinDeclarations(block *ir.Block) {
	waiting := map[*ir.Symbol]int{}
	for i, s := range block.Stmts {
		sym := ir.Defined(s)
		at, isWaiting := waiting[sym]
		switch s := s.(type) {
		case *ir.Declare:
			if s.Init == nil && code.IsSimple(sym.Type) {
				waiting[sym] = i
			}
		case *ir.Assign:
			if isWaiting && !ir.Mentions(s.Value, sym) {
				block.Stmts[at], block.Stmts[i] = nil, &ir.Declare{Node: s.Node, Symbol: sym, Init: s.Value}
			}
		case *ir.Call:
			if isWaiting && !slices.ContainsFunc(s.Args, func(arg ir.Expr) bool { return ir.Mentions(arg, sym) }) {
				block.Stmts[at], s.Declares = nil, true
			}
		}
		ir.Walk(s, func(inner ir.Stmt) bool {
			if ir.Is[*ir.Label](inner) || ir.Is[*ir.Case](inner) {
				clear(waiting)
			} else if !ir.Is[*ir.Declare](inner) {
				delete(waiting, ir.Defined(inner))
			}
			return true
		})
		for sym := range code.Mentioned(s) {
			delete(waiting, sym)
		}
		if d, ok := s.(*ir.Declare); ok {
			for _, bound := range ir.Bounds(d.Symbol.Type) {
				delete(waiting, ir.SymbolOf(bound))
			}
		}
	}
	block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool { return s == nil })
}
