package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/schedule"
)

// team is what the steps of one parallel section need around them.
type team struct {
	scratch []scratch
	// overhead holds the extents of the arrays that every tile clears and merges.
	overhead [][]ir.Expr
	// batches declare the lengths of the relays' tiles.
	batches []ir.Stmt
	// ownState declares what each thread keeps from one step to another.
	ownState []ir.Stmt
}

// lessOverhead returns the part of some work that is left for threads to gain from.
func (t team) lessOverhead(work ir.Expr) ir.Expr {
	for _, extents := range t.overhead {
		const workPerBin = 128
		var cost ir.Expr = ir.Number(ir.Float64, workPerBin)
		for _, extent := range extents {
			cost = ir.Bin(ir.Mul, cost, ir.Cast(ir.Float64, extent))
		}
		work = ir.Bin(ir.Sub, work, cost)
	}
	return work
}

// withTeam returns the code that runs steps on threads, or else declined. terms are heddle_start's first arguments.
func (g *generator) withTeam(steps []ir.Stmt, terms []ir.Expr, work, count ir.Expr, declined ...ir.Stmt) []ir.Stmt {
	team, threads := ir.NewLocal("team", ir.Pointer{Elem: teamType}), readOnly("threads", ir.Int32)
	sizes, carving := g.scratchMemory()
	estimate, stepCount := ir.Let("work", work), ir.Let("step_count", count)
	lesson := &ir.Declare{Symbol: &ir.Symbol{Name: "lesson", Type: ir.Float64, Storage: ir.Static}, Init: ir.Number(ir.Float64, 1)}
	if slices.ContainsFunc(g.region.Model.Statements, schedule.HidesLoop) {
		lesson.Init = ir.Named("HEDDLE_GUESSED", ir.Float64)
	}
	start := ir.Define(team, "heddle_start", append(terms,
		ir.Ref(estimate.Symbol), &ir.Address{Of: ir.Ref(lesson.Symbol)}, ir.Ref(stepCount.Symbol), g.scratchBytes(true), g.scratchBytes(false))...)
	run := g.shared("run", "One thread's way through the steps.", slices.Concat(
		[]ir.Stmt{&ir.Declare{Symbol: g.worker}, &ir.Declare{Symbol: g.from}, &ir.Declare{Symbol: g.to}, ir.CallOf("heddle_join", g.self(), ir.Ref(team))},
		carving, g.ownState, steps, []ir.Stmt{ir.CallOf("heddle_leave", g.self())})...)
	return slices.Concat(g.batches, sizes, []ir.Stmt{lesson, estimate, stepCount, start},
		ir.When(&ir.Binary{Op: ir.Eq, X: ir.Ref(team), Y: &ir.Const{Of: team.Type}}, declined...),
		[]ir.Stmt{
			ir.Define(threads, "heddle_threads", ir.Ref(team)),
			&ir.If{Cond: ir.Bin(ir.Eq, ir.Ref(threads), ir.Number(ir.Int32, 1)), Then: ir.Seq(run), Else: ir.Seq(&ir.Parallel{Threads: ir.Ref(threads), Body: ir.Seq(ir.Clone(run))})},
			ir.CallOf("heddle_finish", ir.Ref(team)),
		})
}
