// Package spaces turns a region's phases into IR for several memory spaces: MPI ranks, each of which runs the
// CPU back end's code on its tiles, or a host and its devices.
package spaces

import (
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/back/gpu"
	"heddle/internal/ir"
	"heddle/internal/place"
	"heddle/internal/poly"
	"heddle/internal/region"
	"heddle/internal/schedule"
)

// BackEnd generates the regions of one unit.
type BackEnd struct {
	Options cpu.Options
	Program *place.Program
	// Devices is set if the other spaces are those.
	Devices bool
	Tuning  gpu.Tuning
}

// generator holds the state of one region's code.
type generator struct {
	BackEnd
	region *region.Region
	solver *poly.Solver
	memory
	// phases counts those generated so far, whose tiles arrive in from and to.
	phases   int64
	from, to *ir.Symbol
	traffic  []place.Message
	devices  gpu.Generator
	// phaseCost is how many times longer than usual the runtime may take over a phase.
	phaseCost int64
}

// AreDevices implements [region.Spaces].
func (b BackEnd) AreDevices() bool { return b.Devices }

// MayBeAway implements [region.Spaces].
func (b BackEnd) MayBeAway(pointer ir.Expr) bool { return b.Program.IsTagged(pointer) }

// Fetch implements [region.Spaces].
func (b BackEnd) Fetch(arrays []*poly.Array) []ir.Stmt {
	var classes place.Classes
	for _, array := range arrays {
		classes |= b.Program.Tag(array.Object(), array.Elem) | b.Program.Probe(array.Object())
	}
	return []ir.Stmt{ir.CallOf("heddle_fetch_classes", classes.Expr())}
}

// Prepare implements [region.Spaces].
func (b BackEnd) Prepare(r *region.Region) (lower func(*region.Region) region.Code, whyNot string) {
	edges := ir.Array{Elem: ir.Int64, Extent: ir.Int(mostCuts)}
	g := &generator{BackEnd: b, region: r, solver: r.Model.Solver, phaseCost: 1, from: ir.NewLocal("from", edges), to: ir.NewLocal("to", edges)}
	g.devices = gpu.Generator{Region: r.Name, Memory: g, Tuning: b.Tuning}
	if whyNot = g.survey(); whyNot != "" {
		return func(r *region.Region) region.Code { return cpu.Lower(r, b.Options).Code }, whyNot
	}
	return func(*region.Region) region.Code { return g.lower() }, ""
}

// lower returns an entry point that runs the region on the ranks or else, with its data brought home, as the CPU back end would.
func (g *generator) lower() region.Code {
	r := g.region
	touched, written := g.tag()
	placing := &region.Placing{
		Away:      ir.Bin(ir.Or, anyOf("heddle_away", touched), anyOf("heddle_copied", written)),
		Otherwise: []ir.Stmt{ir.CallOf("heddle_may_write", touched.Expr())},
		Messages:  func(about func(*poly.Statement) bool) []string { return place.Describe(g.traffic, r.Model, about) },
	}
	placing.RoundsOtherwise = g.Devices && (g.Options.Reassociates || r.IsOpenMP && g.Options.RoundsOtherwise(r) || schedule.RegroupsSums(r.Phases) || schedule.CallsLibrary(r.Phases))
	var enough ir.Expr = ir.Truth(true)
	if !schedule.IsRequested(r.Model.Statements) {
		placing.Enough = &ir.Symbol{Name: "enough_work", Type: ir.Bool, ReadOnly: true}
		enough = ir.Ref(placing.Enough)
	}
	var alone cpu.Kernel
	if !r.IsOpenMP && (!r.Idle || g.Options.RoundsOtherwise(r)) {
		alone = cpu.Lower(r, g.Options)
	}
	phased := cpu.LowerPhases(r, g.Options, g.phase)
	ranks, passing := g.ranksFunction(phased)

	state := &ir.Symbol{Name: "region", Type: ir.Foreign{Name: "struct heddle_region"}, Storage: ir.Static}
	opened, spread := ir.NewLocal("opened", ir.Bool), ir.NewLocal("spread", ir.Bool)
	decide, wish := g.wish(alone, enough)
	span := r.Source.Span()
	crossing := schedule.Recrossing
	if g.Devices {
		crossing = schedule.Crossing
	}
	open := ir.Define(opened, "heddle_open", &ir.Address{Of: ir.Ref(state)}, &ir.Text{Value: r.Name}, &ir.Text{Value: span.File}, number(span.Line),
		touched.Expr(), wish, schedule.Seconds(r.Plan), &ir.Const{Of: ir.Float64, Float: schedule.SharedWork(r.Phases)}, g.overhead(), crossing(r.Phases))
	if g.Devices {
		passing = append(passing, gpu.Needs())
	}
	launch := slices.Concat(g.viewNumbers(phased.Kept), g.describe(phased.Kept), passing,
		[]ir.Stmt{ir.Define(spread, "heddle_launch", ir.Ref(ranks.Symbol), g.Program.Fetched, g.Program.Dropped)},
		ir.When(ir.Ref(spread), returning(1)))
	body := slices.Concat([]ir.Stmt{&ir.Declare{Symbol: state}}, decide, []ir.Stmt{open}, ir.When(ir.Ref(opened), launch...))
	if !ir.Equal(r.Safe, ir.Truth(true)) {
		body = []ir.Stmt{&ir.If{Cond: r.Safe, Then: ir.Seq(body...), Else: ir.Seq(ir.CallOf("heddle_reclaim_classes", touched.Expr()))}}
	}
	if alone.Body == nil {
		body = append(body, returning(0))
	} else {
		body = slices.Concat(body, ir.When(ir.Negate(enough), returning(0)), g.atHome(alone.Body))
	}
	return region.Code{Helpers: slices.Concat(g.devices.Kernels, alone.Helpers, phased.Helpers, []*ir.Function{ranks}), Body: body, Placing: placing}
}

// overhead estimates the runtime's work for a whole run, in plain phases.
func (g *generator) overhead() ir.Expr {
	phases := schedule.StepCount(g.region.Phases)
	if g.phaseCost > 1 {
		phases = ir.Bin(ir.Mul, ir.Number(ir.Float64, g.phaseCost), phases)
	}
	if waves := schedule.Wavefronts(g.region.Phases); !ir.Equal(waves, ir.Number(ir.Float64, 0)) {
		phases = ir.Bin(ir.Add, phases, waves)
	}
	// Each round of a wavefront over a triangle costs by its rows.
	for _, phase := range schedule.All[*schedule.Phase](g.region.Phases) {
		if phase.Order == schedule.Waves && phase.Cuts[0].Cyclic {
			const perRow = 12
			phases = ir.Bin(ir.Add, phases, phase.Positions(perRow))
		}
	}
	return phases
}

func returning(value int64) ir.Stmt { return &ir.Return{Value: ir.Number(ir.Int32, value)} }

func anyOf(variable string, classes place.Classes) ir.Expr {
	if classes == 0 {
		return ir.Truth(false)
	}
	return ir.Bin(ir.Ne, ir.Bin(ir.BitAnd, ir.Named(variable, ir.Uint64), classes.Expr()), ir.Number(ir.Uint64, 0))
}

// wish returns how keen the region is to be spread. Where the original loops round otherwise, it is
// spread only if one rank would not run those, so that no result depends on the number of ranks.
func (g *generator) wish(alone cpu.Kernel, enough ir.Expr) (decide []ir.Stmt, wish ir.Expr) {
	named := func(name string) ir.Expr { return ir.Named(name, ir.Int32) }
	switch {
	case schedule.IsRequested(g.region.Model.Statements):
		return nil, named("HEDDLE_ALWAYS")
	case !g.Options.RoundsOtherwise(g.region), g.region.IsOpenMP:
		return nil, named("HEDDLE_IF_FASTER")
	}
	pays := ir.NewLocal("pays", ir.Bool)
	return []ir.Stmt{ir.Define(pays, "heddle_pays", alone.Work, alone.Steps)},
		&ir.Select{Cond: ir.Bin(ir.And, enough, ir.Ref(pays)), Then: named("HEDDLE_IF_FASTER"), Else: named("HEDDLE_NEVER")}
}

// atHome adapts the CPU back end's code, which ends by returning, to run on rank 0 alone.
func (g *generator) atHome(code []ir.Stmt) []ir.Stmt {
	if slices.ContainsFunc(g.region.Model.Statements, func(s *poly.Statement) bool { return s.CalledWork > 0 }) {
		at := slices.IndexFunc(code, func(s ir.Stmt) bool {
			return ir.Find(s, func(inner ir.Stmt) bool { _, runs := inner.(*ir.Parallel); return runs }) != nil && ir.Find(s, ir.IsLoop) == nil
		})
		code = slices.Replace(code, at, at+1, place.AtHome(code[at])...)
	}
	return slices.Insert(code, len(code)-1, ir.Stmt(ir.CallOf("heddle_ran_alone")))
}

// ranksFunction returns the function that every rank runs, and the code that passes it its inputs.
func (g *generator) ranksFunction(phased cpu.Phased) (ranks *ir.Function, passing []ir.Stmt) {
	body := ir.Seq(slices.Concat(g.viewNumbers(phased.Kept), []ir.Stmt{&ir.Declare{Symbol: g.from}, &ir.Declare{Symbol: g.to}}, phased.Body)...)
	ir.DropUnused(body)
	inputs := ir.FreeVariables(body)
	own := slices.Clone(inputs)
	ir.Unrestrict(own, body)
	var taking []ir.Stmt
	for i, input := range inputs {
		if at := g.Base(input, phased.Kept); at >= 0 {
			taking = append(taking, ir.Define(own[i], "heddle_local", number(at)))
			continue
		}
		kind := kindOf(input.Type)
		passing, taking = append(passing, ir.CallOf("heddle_pass_"+kind, ir.Ref(input))), append(taking, ir.Define(own[i], "heddle_take_"+kind))
	}
	body.Stmts = append(taking, body.Stmts...)
	return &ir.Function{
		Symbol: &ir.Symbol{Name: g.region.Name + "_ranks", Type: ir.FunctionType, Storage: ir.Static}, Result: ir.Void, Body: body,
		Comment: "Every rank's way through the phases of " + g.region.Source.Span().Lines() + ".",
	}, passing
}

// kindOf returns the runtime's word for an input that is not a base.
func kindOf(t ir.Type) string {
	switch scalar := ir.ScalarOf(t); {
	case scalar == 0:
		return "code"
	case scalar.IsComplex():
		return "complex"
	case scalar.IsReal():
		return "real"
	}
	return "integer"
}
