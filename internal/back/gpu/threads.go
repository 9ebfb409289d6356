package gpu

import (
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// longestStrip spreads thinly the cost of filling a window.
const longestStrip = 16

// threads generates a kernel whose threads never meet. Its loops stride over the grid, so any grid gives the same results.
func (k *kernel) threads() []ir.Stmt {
	// Only a product has more, and then none of it runs.
	inner := max(0, len(k.Axes)-schedule.GridAxes)
	axes, streams := k.Axes[inner:], len(k.Windows) > 0
	for _, row := range slices.Backward(axes) {
		k.grid = append(k.grid, k.scope.Range(row).Extent())
	}
	k.chooseBlock(streams)
	var nest func(at cpu.Scope, i int) []ir.Stmt
	nest = func(at cpu.Scope, i int) []ir.Stmt {
		switch {
		case i == len(axes) && streams:
			return k.stream(at, schedule.GridAxis(0, len(axes)))
		case i == len(axes):
			var body schedule.Node = k.Body
			for _, row := range k.Axes[:inner] {
				body = &schedule.Loop{Row: row, Body: body}
			}
			return at.Node(body)
		case i == 0 && streams:
			return nest(at, 1)
		}
		r := at.Range(axes[i])
		return []ir.Stmt{overThreads(schedule.GridAxis(i, len(axes)), r.Var.Symbol, r.First(), r.End(), nest(at.Enter(axes[i], r), i+1)...)}
	}
	return nest(k.scope, 0)
}

// stream gives each thread a strip of the first axis. The elements of a window stay in variables from one step to the next.
func (k *kernel) stream(at cpu.Scope, axis string) []ir.Stmt {
	row := k.Axes[0]
	r := at.Range(row)
	inside := at.Enter(row, r)
	strip := ir.Let("strip", ceilDiv(ir.Bin(ir.Max, r.Extent(), ir.Int(0)), along("THREADS", axis)))
	first, from := at.Let(row.Name+"_from", ir.Bin(ir.Add, r.First(), ir.Bin(ir.Mul, along("THREAD", axis), ir.Ref(strip.Symbol))))
	to := ir.Let(row.Name+"_to", ir.Bin(ir.Min, ir.Bin(ir.Add, first.Expr(), ir.Ref(strip.Symbol)), r.End()))
	var filling, loading, moving []ir.Stmt
	held := map[*poly.Access]*ir.Symbol{}
	for _, window := range k.Windows {
		if slices.ContainsFunc(window, func(r poly.Reference) bool {
			return !slices.Contains(at.Statements, r.Statement) || !ir.Equal(inside.Runs(r.Statement), ir.Truth(true))
		}) {
			continue
		}
		var behind *ir.Symbol
		for i, read := range window {
			variable := ir.NewLocal(read.Array.Name+"_"+string(rune('0'+i%10)), read.Array.Elem)
			if i < len(window)-1 {
				filling = append(filling, &ir.Declare{Symbol: variable, Init: at.At(row, first).Value(ir.Ref(read.Slot), read.Statement)})
			} else {
				loading = append(loading, &ir.Declare{Symbol: variable, Init: inside.Value(ir.Ref(read.Slot), read.Statement)})
			}
			if behind != nil {
				moving = append(moving, &ir.Assign{Place: ir.Ref(behind), Value: ir.Ref(variable)})
			}
			for _, same := range poly.References(at.Statements, read.Array) {
				if same.SameElement(read.Access) {
					held[same.Access] = variable
				}
			}
			behind = variable
		}
	}
	loop := ir.Count(r.Var.Symbol, first.Expr(), ir.Ref(to.Symbol), ir.Int(1), slices.Concat(loading, inside.Holding(held).Node(k.Body), moving)...)
	return append([]ir.Stmt{strip, from, to}, ir.When(ir.Bin(ir.Lt, first.Expr(), ir.Ref(to.Symbol)), append(filling, loop)...)...)
}
