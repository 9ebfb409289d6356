package normalize

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// ExpandBlockCalls replaces, inside loops, the calls of memset that clear whole
// numbers and those of memcpy that copy them by counted loops, which cannot be picked.
func ExpandBlockCalls(unit *ir.Unit) {
	functions, facts := loopingFunctions(unit)
	for _, fn := range functions {
		for _, nest := range outermostLoops(fn.Body) {
			unit.Symbols = append(unit.Symbols, expandBlockCalls(facts, nest)...)
		}
	}
}

// expandBlockCalls rewrites the calls in s, and returns the variables that it invents.
func expandBlockCalls(facts *analysis.Facts, s ir.Stmt) (invented []*ir.Symbol) {
	replaceStatements(s, func(s ir.Stmt) ir.Stmt {
		call, ok := s.(*ir.Call)
		if !ok || call.Result != nil || len(call.Args) != 3 {
			return s
		}
		b := &blockCall{call: call, invariant: invarianceOf(facts, ir.Seq())}
		expanded := b.expand(facts.LibraryName(call))
		if expanded == nil {
			return s
		}
		invented = append(invented, b.symbols...)
		return steps(call.Node, append(b.snapshots, expanded)...)
	})
	return invented
}

type blockCall struct {
	call      *ir.Call
	invariant invariance
	// snapshots hold the arguments that the stores might change.
	snapshots []ir.Stmt
	symbols   []*ir.Symbol
}

// run is elements that follow one another: those of base, a pointer or an array, from the subscript first.
type run struct{ base, first ir.Expr }

func (r run) at(offset ir.Expr) ir.Expr { return ir.At(r.base, ir.Bin(ir.Add, r.first, offset)) }

// expand returns a loop with the effect of the call, or nil.
func (b *blockCall) expand(name string) ir.Stmt {
	to, second := ir.Uncast(b.call.Args[0]), ir.Uncast(b.call.Args[1])
	fill, constant := ir.IntValue(second)
	clears := name == "memset" && constant && fill == 0
	if !clears && (name != "memcpy" || !ir.SameType(to.Type(), second.Type())) {
		return nil
	}
	element := ir.ElemOf(to.Type())
	size, _, fixed := ir.Layout(element)
	if !fixed || size == 0 || !holdsNumbers(element) {
		return nil
	}
	count := analysis.DividedBy(b.call.Args[2], size)
	if count == nil {
		return nil
	}
	runs := []run{b.runAt(to, count)}
	if !clears {
		if other, _, _ := ir.Layout(ir.ElemOf(second.Type())); other != size || len(ir.Bounds(element)) > 1 {
			return nil
		}
		runs = append(runs, b.runAt(second, count))
	}
	if slices.Contains(runs, run{}) {
		return nil
	}
	return b.loopOver(runs, b.snapshot(count))
}

func holdsNumbers(t ir.Type) bool {
	if array, ok := t.(ir.Array); ok {
		return holdsNumbers(array.Elem)
	}
	return ir.ScalarOf(t) != 0 && t != ir.Bool
}

// runAt returns the count elements that start at pointer, or the zero run if they may
// leave a row or a member, which the library allows but a subscript does not.
func (b *blockCall) runAt(pointer, count ir.Expr) run {
	address, isAddress := pointer.(*ir.Address)
	if !isAddress {
		return run{b.snapshot(pointer), ir.Int(0)}
	}
	index, ok := address.Of.(*ir.Index)
	if !ok {
		// A whole array is a run of one, which is only ever subscripted by zero.
		if _, isArray := address.Of.Type().(ir.Array); isArray && ir.Equal(count, ir.Int(1)) {
			return run{b.snapshot(pointer), ir.Int(0)}
		}
		return run{}
	}
	first := ir.Cast(ir.Int64, index.At)
	array, inArray := index.Base.Type().(ir.Array)
	if inArray && ir.SymbolOf(index.Base) == nil && !fitsIn(array, first, count) {
		return run{}
	}
	return run{b.located(index.Base), b.snapshot(first)}
}

func fitsIn(array ir.Array, first, count ir.Expr) bool {
	if array.Extent == nil {
		return false
	}
	end, extent := ir.Bin(ir.Add, first, count), ir.Cast(ir.Int64, array.Extent)
	return ir.Equal(end, extent) || ir.Equal(ir.Bin(ir.Le, end, extent), ir.Truth(true))
}

// located returns a pointer or an array place in a form that no store can move.
func (b *blockCall) located(base ir.Expr) ir.Expr {
	if !ir.IsPlace(base) || ir.IsPointer(base.Type()) || ir.ScalarOf(base.Type()) != 0 {
		return b.snapshot(base)
	}
	return ir.MapOperands(base, b.located)
}

func (b *blockCall) snapshot(e ir.Expr) ir.Expr {
	if b.invariant.holds(e) {
		return e
	}
	let := ir.Let("argument", e)
	let.Node = unpickable(b.call)
	b.snapshots, b.symbols = append(b.snapshots, let), append(b.symbols, let.Symbol)
	return ir.Ref(let.Symbol)
}

// loopOver returns the loops that clear the one run, or copy the second to the first.
func (b *blockCall) loopOver(runs []run, count ir.Expr) ir.Stmt {
	if ir.Equal(count, ir.Int(1)) {
		return b.transfer(runs, ir.Int(0))
	}
	counter := ir.NewLocal("element", ir.Int64)
	b.symbols = append(b.symbols, counter)
	loop := ir.Count(counter, ir.Int(0), count, ir.Int(1), b.transfer(runs, ir.Ref(counter)))
	loop.Node, loop.Body.Inline = unpickable(b.call), true
	return loop
}

// transfer returns the statement that handles the elements at one offset.
func (b *blockCall) transfer(runs []run, offset ir.Expr) ir.Stmt {
	var elements []ir.Expr
	var rows []run
	for _, r := range runs {
		element := cancelAddresses(r.at(offset))
		elements, rows = append(elements, element), append(rows, run{element, ir.Int(0)})
	}
	t := elements[0].Type()
	if row, ok := t.(ir.Array); ok {
		return b.loopOver(rows, ir.Cast(ir.Int64, row.Extent))
	}
	var value ir.Expr = ir.Number(ir.ScalarOf(t), 0)
	if len(elements) > 1 {
		value = elements[1]
	}
	return &ir.Assign{Node: unpickable(b.call), Place: elements[0], Value: value}
}
