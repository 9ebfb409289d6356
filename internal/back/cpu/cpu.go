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
	region *region.Region
	// plan is the one being generated, and name starts the name of each of its functions.
	plan      schedule.Node
	name      string
	solver    *poly.Solver
	functions []*ir.Function
	// version is the one being generated.
	version machine.Model
	// worker is the runtime's record of the running thread, and from and to receive its tiles.
	worker, from, to *ir.Symbol
	team
	// chained statements are sums on one thread, whose pace is set by the latency of the addition.
	chained []*poly.Statement
	// spaces, if not nil, generates what goes around each phase.
	spaces func(Share) []ir.Stmt
	// launch generates the kernels of the phase in hand.
	launch Launcher
	kept   []*Kept
}

// Kernel is a region's code for one memory space.
type Kernel struct {
	region.Code
	// Work and Steps are the estimates by which the runtime may decline to run it.
	Work, Steps ir.Expr
}

// Lower generates the code of a region. It bails out if the solver's budget runs out.
func Lower(r *region.Region, options Options) Kernel {
	g := newGenerator(r, options, r.Plan, r.Name)
	steps := g.node(r.Plan, newFrame(r.Model))
	k := Kernel{Work: g.lessOverhead(schedule.Work(r.Model.Statements)), Steps: schedule.StepCount(r.Plan)}
	span, declined := r.Source.Span(), readOnly("declined", ir.Int32)
	terms := []ir.Expr{&ir.Text{Value: r.Name}, &ir.Text{Value: span.File}, ir.Number(ir.Int32, int64(span.Line)), r.Safe, g.results()}
	k.Body = append(g.withTeam(steps, terms, k.Work, k.Steps, ir.Define(declined, "heddle_declined"), &ir.Return{Value: ir.Ref(declined)}),
		&ir.Return{Value: ir.Number(ir.Int32, 1)})
	k.Helpers = g.functions
	return k
}

func newGenerator(r *region.Region, options Options, plan schedule.Node, name string) *generator {
	edges := ir.Array{Elem: ir.Int64, Extent: ir.Int(mostAxes)}
	g := &generator{
		Options: options, region: r, plan: plan, name: name, solver: r.Model.Solver, version: options.Versions[len(options.Versions)-1],
		worker: ir.NewLocal("worker", workerType), from: ir.NewLocal("from", edges), to: ir.NewLocal("to", edges),
	}
	// Whatever the plan, the one for threads decides what is fused, so that all give the same bits.
	for _, step := range schedule.All[*schedule.Serial](r.Plan) {
		g.chained = append(g.chained, schedule.Statements(step)...)
	}
	for _, turn := range schedule.All[*schedule.Turn](r.Plan) {
		g.chained = append(g.chained, schedule.Statements(turn)...)
	}
	return g
}

// RoundsOtherwise reports whether a region's kernels may fuse other operations than the host does in the original loops.
func (o Options) RoundsOtherwise(r *region.Region) bool {
	return o.Fuses && slices.ContainsFunc(r.Model.Statements, schedule.ComputesWithFloats)
}

// results returns the runtime's name for how the kernel's results may differ from those of the original loops.
func (g *generator) results() ir.Expr {
	name := "HEDDLE_IDENTICAL"
	switch {
	case g.Reassociates:
		name = "HEDDLE_REGROUPED"
	case g.RoundsOtherwise(g.region), len(schedule.All[*schedule.Contraction](g.plan)) > 0:
		name = "HEDDLE_OWN"
	}
	return ir.Named(name, ir.Int32)
}

// shared outlines code that waits for other threads. Its pointers are not restrict, since those write through them meanwhile.
func (g *generator) shared(role, comment string, body ...ir.Stmt) *ir.Call {
	call := g.outline(role, comment, body...)
	fn := g.functions[len(g.functions)-1]
	ir.Unrestrict(fn.Params, fn.Body)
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
	name := g.name + "_" + role
	for n := 2; slices.ContainsFunc(g.functions, func(fn *ir.Function) bool { return fn.Symbol.Name == name }); n++ {
		name = fmt.Sprintf("%s_%s_%d", g.name, role, n)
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

// LinesOf names the source lines of the statements.
func LinesOf(stmts []*poly.Statement) string {
	span := stmts[0].Span
	for _, s := range stmts {
		span.Line, span.EndLine = min(span.Line, s.Span.Line), max(span.EndLine, s.Span.EndLine)
	}
	return span.Lines()
}
