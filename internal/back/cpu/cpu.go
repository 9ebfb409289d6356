// Package cpu turns a plan into IR for OpenMP threads and vector units.
package cpu

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/machine"
	"heddle/internal/poly"
	"heddle/internal/region"
	"heddle/internal/schedule"
)

// Options says what instructions and what arithmetic the user allows.
type Options struct {
	// Versions are the processors to generate code for, widest first. The last needs no test at run time.
	Versions []machine.Model
	// Fuses is set when a multiply and an add may, and can, be one instruction.
	Fuses bool
	// Reassociates is set when the underlying compiler may reorder sums, so that tile sizes show in the results.
	Reassociates bool
}

// generator holds the state of one region's code.
type generator struct {
	Options
	region    *region.Region
	solver    *poly.Solver
	functions []*ir.Function
	// version is the one being generated.
	version machine.Model
	// worker is the runtime's record of the running thread, and from and to receive its tiles.
	worker, from, to *ir.Symbol
	scratch          []scratch
	// overhead holds the extents of the arrays that every tile clears and merges.
	overhead [][]ir.Expr
	// batches declare the lengths of the relays' tiles.
	batches []ir.Stmt
	// ownState declares what each thread keeps from one step to another.
	ownState []ir.Stmt
	// chained statements are sums on one thread, whose pace is set by the latency of the addition.
	chained []*poly.Statement
}

// Lower generates the code of a region. It bails out if the solver's budget runs out.
func Lower(r *region.Region, options Options) region.Code {
	edges := ir.Array{Elem: ir.Int64, Extent: ir.Int(mostAxes)}
	g := &generator{
		Options: options, region: r, solver: r.Model.Solver, version: options.Versions[len(options.Versions)-1],
		worker: ir.NewLocal("worker", workerType), from: ir.NewLocal("from", edges), to: ir.NewLocal("to", edges),
	}
	for _, step := range schedule.All[*schedule.Serial](r.Plan) {
		g.chained = append(g.chained, schedule.Statements(step)...)
	}
	for _, turn := range schedule.All[*schedule.Turn](r.Plan) {
		g.chained = append(g.chained, schedule.Statements(turn)...)
	}
	steps := g.node(r.Plan, newFrame(r.Model))

	team, threads := ir.NewLocal("team", ir.Pointer{Elem: teamType}), readOnly("threads", ir.Int32)
	declined := readOnly("declined", ir.Int32)
	sizes, carving := g.scratchMemory()
	span := r.Source.Span()
	work := schedule.Work(r.Model.Statements)
	for _, extents := range g.overhead {
		const workPerBin = 128
		var cost ir.Expr = ir.Number(ir.Float64, workPerBin)
		for _, extent := range extents {
			cost = ir.Bin(ir.Mul, cost, ir.Cast(ir.Float64, extent))
		}
		work = ir.Bin(ir.Sub, work, cost)
	}
	estimate, stepCount := ir.Let("work", work), ir.Let("step_count", schedule.StepCount(r.Plan))
	kept, untaught := &ir.Symbol{Name: "lesson", Type: ir.Float64, Storage: ir.Static}, ir.Expr(ir.Number(ir.Float64, 1))
	if slices.ContainsFunc(r.Model.Statements, schedule.HidesLoop) {
		untaught = ir.Ref(&ir.Symbol{Name: "HEDDLE_GUESSED", Type: ir.Float64, Storage: ir.External})
	}
	lesson := &ir.Address{Of: ir.Ref(kept)}
	sizes = append(sizes, &ir.Declare{Symbol: kept, Init: untaught})
	start := ir.Define(team, "heddle_start", &ir.Text{Value: r.Name}, &ir.Text{Value: span.File},
		ir.Number(ir.Int32, int64(span.Line)), r.Safe, g.results(), ir.Ref(estimate.Symbol), lesson, ir.Ref(stepCount.Symbol), g.scratchBytes(true), g.scratchBytes(false))
	body := slices.Concat(g.batches, sizes, []ir.Stmt{estimate, stepCount, start}, ir.When(&ir.Binary{Op: ir.Eq, X: ir.Ref(team), Y: &ir.Const{Of: team.Type}}, ir.Define(declined, "heddle_declined"), &ir.Return{Value: ir.Ref(declined)}))
	section := slices.Concat(
		[]ir.Stmt{&ir.Declare{Symbol: g.worker}, &ir.Declare{Symbol: g.from}, &ir.Declare{Symbol: g.to}, ir.CallOf("heddle_join", g.self(), ir.Ref(team))},
		carving, g.ownState, steps, []ir.Stmt{ir.CallOf("heddle_leave", g.self())})
	run := g.shared("run", "One thread's way through the steps.", section...)
	body = append(body, ir.Define(threads, "heddle_threads", ir.Ref(team)),
		&ir.If{Cond: ir.Bin(ir.Eq, ir.Ref(threads), ir.Number(ir.Int32, 1)), Then: ir.Seq(run), Else: ir.Seq(&ir.Parallel{Threads: ir.Ref(threads), Body: ir.Seq(ir.Clone(run))})},
		ir.CallOf("heddle_finish", ir.Ref(team)), &ir.Return{Value: ir.Number(ir.Int32, 1)})
	return region.Code{Helpers: g.functions, Body: body}
}

// results returns the runtime's name for how the kernel's results may differ from those of the original loops.
func (g *generator) results() ir.Expr {
	name := "HEDDLE_IDENTICAL"
	switch {
	case g.Reassociates:
		name = "HEDDLE_REGROUPED"
	case g.Fuses && slices.ContainsFunc(g.region.Model.Statements, schedule.ComputesWithFloats), len(schedule.All[*schedule.Contraction](g.region.Plan)) > 0:
		name = "HEDDLE_OWN"
	}
	return ir.Ref(&ir.Symbol{Name: name, Type: ir.Int32, Storage: ir.External})
}

// shared outlines code that waits for other threads. Its pointers are not restrict, since those write through them meanwhile.
func (g *generator) shared(role, comment string, body ...ir.Stmt) *ir.Call {
	call := g.outline(role, comment, body...)
	fn := g.functions[len(g.functions)-1]
	plain := map[*ir.Symbol]ir.Expr{}
	for i, param := range fn.Params {
		if pointer, ok := param.Type.(ir.Pointer); ok && pointer.Restrict {
			pointer.Restrict = false
			fn.Params[i] = ir.NewLocal(param.Name, pointer)
			plain[param] = ir.Ref(fn.Params[i])
		}
	}
	ir.SubstituteIn(fn.Body, plain)
	return call
}

// outline moves body into a new function whose parameters are the variables
// that it needs, and returns the call. Compilers honour restrict only on parameters.
func (g *generator) outline(role, comment string, body ...ir.Stmt) *ir.Call {
	block := tidy(ir.Seq(body...))
	params := ir.FreeVariables(block)
	scalars := len(slices.DeleteFunc(slices.Clone(params), func(sym *ir.Symbol) bool { return ir.ScalarOf(sym.Type) == 0 }))
	// By name, so that the two edges of a tile come together.
	slices.SortStableFunc(params[:scalars], func(a, b *ir.Symbol) int { return strings.Compare(a.Name, b.Name) })
	fn := g.function(role, comment, params, block)
	args := make([]ir.Expr, len(fn.Params))
	for i, param := range fn.Params {
		args[i] = ir.Ref(param)
	}
	return &ir.Call{Callee: fn.Symbol, Args: args}
}

// function adds a function named for the region and its role.
func (g *generator) function(role, comment string, params []*ir.Symbol, body *ir.Block) *ir.Function {
	if g.version.Instructions != "" {
		role += "_" + strings.ToLower(string(g.version.Instructions))
	}
	name := g.region.Name + "_" + role
	for n := 2; slices.ContainsFunc(g.functions, func(fn *ir.Function) bool { return fn.Symbol.Name == name }); n++ {
		name = fmt.Sprintf("%s_%s_%d", g.region.Name, role, n)
	}
	fn := &ir.Function{
		Symbol: &ir.Symbol{Name: name, Type: ir.FunctionType, Storage: ir.Static},
		Params: params, Result: ir.Void, Body: body, Comment: comment, Kernel: true, Instructions: g.version.Instructions,
	}
	g.functions = append(g.functions, fn)
	return fn
}

// withArguments returns c with the given variables' arguments replaced.
func withArguments(c ir.Stmt, values map[*ir.Symbol]ir.Expr) ir.Stmt {
	ir.SubstituteIn(c, values)
	return c
}

// linesOf names the source lines of the statements.
func linesOf(stmts []*poly.Statement) string {
	span := stmts[0].Span
	for _, s := range stmts {
		span.Line, span.EndLine = min(span.Line, s.Span.Line), max(span.EndLine, s.Span.EndLine)
	}
	return span.Lines()
}
