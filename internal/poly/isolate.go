package poly

import (
	"cmp"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// workPerCopy is the operations that a call must take for each element of a large array that is copied for it.
const workPerCopy = 16

// copiedFor says that a call is given a copy of a variable, and so must not reach the variable itself.
type copiedFor struct {
	call     *ir.Call
	variable *ir.Symbol
}

// isolateCalls makes each call one statement that passes and receives whole values
// through variables of its own, so that the region's variables can be taken apart.
// A variable that is too large for that, or that another points to, instead lives inside one statement.
func (b *builder) isolateCalls(body *ir.Block) {
	done, changed, lent := map[ir.Stmt]bool{}, changesOf(body), lentThroughMembers(body)
	replace(body, func(s ir.Stmt) []ir.Stmt {
		call, ok := s.(*ir.Call)
		if !ok || done[call] {
			return nil
		}
		done[call] = true
		var before, after []ir.Stmt
		copies, effects, args := map[*ir.Symbol]ir.Expr{}, b.effectsOf(call), slices.Clone(call.Args)
		own := func(name string, t ir.Type, init ir.Expr) ir.Expr {
			variable := ir.NewLocal(name, t)
			before = append(before, &ir.Declare{Node: call.Node, Symbol: variable, Init: init})
			return ir.Ref(variable)
		}
		for i, arg := range args {
			if _, byValue := arg.Type().(*ir.Record); byValue {
				call.Args[i] = own("argument", arg.Type(), arg)
				continue
			}
			variable := analysis.VariableBehind(arg)
			if variable == nil || copies[variable] != nil || !changed.variables[variable] && !changed.reuses(variable, effects, i, args) {
				continue
			}
			if lent[variable] || !isWorthCopying(variable.Type, effects.Work) {
				lent[variable] = true
				continue
			}
			b.copied = append(b.copied, copiedFor{call, variable})
			copies[variable] = own(variable.Name, variable.Type, nil)
			before = append(before, copyingIn(call, effects, args, i, copies[variable]))
		}
		written := map[*ir.Symbol]bool{}
		for i, arg := range args {
			if variable := analysis.VariableBehind(arg); copies[variable] != nil {
				call.Args[i] = ir.Substitute(arg, copies)
				if slices.Contains(call.Outputs, i) && !written[variable] {
					written[variable], after = true, append(after, copying(call.Node, ir.Ref(variable), copies[variable]))
				}
			}
		}
		if call.Result != nil {
			result := own("result", call.Result.Type, nil)
			call.Result, after = ir.SymbolOf(result), append(after, &ir.Assign{Node: call.Node, Place: ir.Ref(call.Result), Value: result})
		}
		return []ir.Stmt{once(&ir.Block{Node: call.Node, Stmts: slices.Concat(before, []ir.Stmt{call}, after)})}
	})
	if len(lent) > 0 {
		enclose(body, lent)
	}
}

// lentThroughMembers returns the variables that body declares and that calls reach through pointers in its other variables, with those others.
func lentThroughMembers(body *ir.Block) map[*ir.Symbol]bool {
	var passed []*ir.Symbol
	declared, pointees := map[*ir.Symbol]bool{}, map[*ir.Symbol][]*ir.Symbol{}
	ir.Walk(body, func(s ir.Stmt) bool {
		declared[ir.Declared(s)] = true
		switch s := s.(type) {
		case *ir.Call:
			for _, arg := range s.Args {
				passed = append(passed, cmp.Or(analysis.VariableBehind(arg), ir.SymbolOf(arg)))
			}
		case *ir.Assign:
			if holder, _ := ir.RootOf(s.Place); holder != nil && isMemory(s.Place) {
				pointees[holder] = append(pointees[holder], analysis.VariableBehind(s.Value))
			}
		}
		return true
	})
	lent := map[*ir.Symbol]bool{}
	for ; len(passed) > 0; passed = passed[1:] {
		for _, pointee := range pointees[passed[0]] {
			if pointee == nil || !declared[pointee] {
				continue
			}
			if !lent[pointee] {
				passed = append(passed, pointee)
			}
			lent[pointee], lent[passed[0]] = true, declared[passed[0]]
		}
	}
	return lent
}

// reuses reports whether variable is scratch that changes, of which each call may use the same parts through the argument at position.
func (c changes) reuses(variable *ir.Symbol, effects *analysis.Effects, position int, args []ir.Expr) bool {
	stays := func(e ir.Expr) bool { return c.spares(e, noSymbol) }
	touches, _ := effects.Touches(position, args)
	return slices.ContainsFunc(c.stores, func(l location) bool { return l.variable() == variable }) && stays(args[position]) &&
		!slices.ContainsFunc(touches, func(t analysis.Touch) bool {
			return !stays(&ir.Address{Of: t.Place}) || slices.ContainsFunc(t.Loops, func(loop *ir.For) bool { return !stays(loop.Start) || !stays(loop.Limit) })
		})
}

// isWorthCopying reports whether the model can copy a variable of type t, and for little next to the given work.
func isWorthCopying(t ir.Type, work float64) bool {
	elem := t
	for _, isArray := elem.(ir.Array); isArray; _, isArray = elem.(ir.Array) {
		elem = ir.ElemOf(elem)
	}
	if _, isArray := t.(ir.Array); isArray && ir.ScalarOf(elem) == 0 {
		return false
	}
	size, _, fixed := ir.Layout(t)
	return fixed && (isSmall(t) || ir.ScalarOf(elem) != 0 && float64(size/ir.ScalarOf(elem).Size())*workPerCopy <= work)
}

// isSmall reports whether values of type t are copied member by member.
func isSmall(t ir.Type) bool {
	sample := ir.Ref(ir.NewLocal("sample", t))
	_, ok := memberwise(ir.Span{}, sample, sample)
	return ok
}

// copyingIn returns the statement that fills the copy for the argument at position. It
// leaves out what the callee only writes, which need not come from the iteration before.
func copyingIn(call *ir.Call, effects *analysis.Effects, args []ir.Expr, position int, to ir.Expr) ir.Stmt {
	variable := analysis.VariableBehind(args[position])
	copies, small := memberwise(call.Span, to, ir.Ref(variable))
	passedAgain := slices.ContainsFunc(slices.Delete(slices.Clone(args), position, position+1), func(arg ir.Expr) bool { return analysis.VariableBehind(arg) == variable })
	if !small || passedAgain || !slices.Contains(call.Outputs, position) {
		return copying(call.Node, to, ir.Ref(variable))
	}
	isFilled := effects.Fills(position, args)
	for _, s := range copies {
		if assign, _ := s.(*ir.Assign); isFilled(assign.Value) {
			assign.Value = ir.Number(ir.ScalarOf(assign.Value.Type()), 0)
		}
	}
	return ir.Seq(copies...)
}

// copying returns the statement that copies one variable, or one row, to another.
func copying(at ir.Node, to, from ir.Expr) ir.Stmt {
	array, isArray := to.Type().(ir.Array)
	if !isArray || isSmall(array) {
		return &ir.Assign{Node: at, Place: to, Value: from}
	}
	counter := ir.Ref(ir.NewLocal("element", ir.Int64))
	loop := ir.Count(counter.Symbol, ir.Int(0), ir.Cast(ir.Int64, array.Extent), ir.Int(1), copying(at, ir.At(to, counter), ir.At(from, counter)))
	loop.Node = at
	return loop
}

// enclose makes one statement of the life of each lent variable that body declares.
func enclose(body *ir.Block, lent map[*ir.Symbol]bool) {
	var blocks []*ir.Block
	ir.Walk(body, func(s ir.Stmt) bool {
		_, inBlock := s.(*ir.Block)
		for _, child := range ir.Children(s) {
			if block, ok := child.(*ir.Block); ok && (!block.Inline || !inBlock) {
				blocks = append(blocks, block)
			}
		}
		return true
	})
	for _, block := range blocks {
		stmts := withoutSteps(block.Stmts)
		for first := 0; first < len(stmts); first++ {
			if lent[ir.Declared(stmts[first])] {
				stmts = enclosedFrom(stmts, first, lent)
				block.Stmts = stmts
			}
		}
	}
}

// withoutSteps returns stmts with the steps of each in its place, so that all the declarations of a scope are side by side.
func withoutSteps(stmts []ir.Stmt) (flat []ir.Stmt) {
	for _, s := range stmts {
		if block, ok := s.(*ir.Block); ok && block.Inline {
			flat = append(flat, withoutSteps(block.Stmts)...)
		} else {
			flat = append(flat, s)
		}
	}
	return flat
}

// enclosedFrom joins stmts from the declaration at first to the last that needs a lent variable. Other declarations stay outside.
func enclosedFrom(stmts []ir.Stmt, first int, lent map[*ir.Symbol]bool) []ir.Stmt {
	var outside, inside []ir.Stmt
	var own []*ir.Symbol
	isNeeded := func(rest []ir.Stmt) bool {
		return slices.ContainsFunc(ir.FreeVariables(ir.Seq(rest...)), func(sym *ir.Symbol) bool { return slices.Contains(own, sym) })
	}
	end := first
	for ; end == first || isNeeded(stmts[end:]); end++ {
		switch declare, _ := stmts[end].(*ir.Declare); {
		case declare != nil && !lent[declare.Symbol] && slices.Contains(ir.FreeVariables(ir.Seq(stmts[end+1:]...)), declare.Symbol) && ir.ScalarOf(declare.Symbol.Type) != 0:
			outside = append(outside, &ir.Declare{Node: declare.Node, Symbol: declare.Symbol})
			if declare.Init != nil {
				inside = append(inside, &ir.Assign{Node: declare.Node, Place: ir.Ref(declare.Symbol), Value: declare.Init})
			}
		case declare != nil:
			own, inside = append(own, declare.Symbol), append(inside, declare)
		default:
			inside = append(inside, stmts[end])
		}
	}
	joined := &ir.Block{Node: ir.Node{Span: stmts[first].Pos()}, Stmts: inside}
	if ir.JumpsOut[*ir.Break](joined) || ir.JumpsOut[*ir.Continue](joined) || slices.ContainsFunc(inside, ir.Is[*ir.Case]) {
		// The code around is one statement already.
		return stmts
	}
	return slices.Concat(stmts[:first], outside, []ir.Stmt{once(joined)}, stmts[end:])
}
