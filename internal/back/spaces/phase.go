package spaces

import (
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/back/gpu"
	"heddle/internal/ir"
	"heddle/internal/place"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// mostCuts mirrors the runtime's header.
const mostCuts = 2

// phase returns the code with which every rank takes part in a phase.
func (g *generator) phase(share cpu.Share) []ir.Stmt {
	if g.region.Mesh != nil {
		return g.sweep(share)
	}
	g.phases++
	uses, inspected := g.tileUses(share)
	digests, key := g.keyOf(ir.Seq(uses...))
	key = slices.Insert(key, 0, ir.Expr(ir.Int(g.phases)))
	// The runtime plans anew for each key, and a triangle has a box for each row.
	const unplanned, triangular = 8, 100
	for _, row := range share.Outer {
		if slices.ContainsFunc(ir.FreeVariables(ir.Seq(uses...)), func(v *ir.Symbol) bool { return v.Name == row.Name }) {
			g.phaseCost = max(g.phaseCost, unplanned)
			if share.Cuts[0].Cyclic {
				g.phaseCost = triangular
			}
		}
	}
	order := [...]string{
		schedule.Together: "TOGETHER", schedule.Grid: "GRID", schedule.Gathered: "GATHERED", schedule.Waves: "WAVES", schedule.Tasks: "TOGETHER",
		schedule.Stretched: "STRETCHED",
	}[share.Order]
	if share.Deepens && !inspected && len(share.Kept) == 0 {
		order = "DEEPENED"
	}
	running := gpu.Phase{Run: []ir.Stmt{ir.Define(share.Portion, "heddle_portion"), share.Run}}
	if share.Launch != nil {
		running = g.devices.Phase(share)
	}
	code := slices.Concat(
		[]ir.Stmt{&ir.Comment{Text: cpu.Sentence(cpu.LinesOf(share.Site.Statements), share.Describe())}}, g.cuts(share), running.Before, digests,
		[]ir.Stmt{ir.CallOf("HEDDLE_PHASE", append([]ir.Expr{ir.Named("HEDDLE_"+order, ir.Int32), ir.Truth(inspected), schedule.StepWork(share.Phase, share.Outer)}, key...)...)})

	edges := []ir.Expr{ir.Decayed(g.from), ir.Decayed(g.to)}
	round := []ir.Stmt{ir.While("unknown", "heddle_unknown", edges, uses...)}
	run := g.inTile(share, running.Run...)
	if len(share.Accumulators) == 0 {
		round = append(round, ir.While("mine", "heddle_mine", edges, run...))
		return append(code, ir.While("more", "heddle_round", nil, append(round, running.After...)...))
	}
	// A rank has one tile or none, and starts its accumulators either way once the totals so far have come.
	mine, ranks := ir.NewLocal("mine", ir.Bool), ir.NewLocal("ranks", ir.Int32)
	round = slices.Concat(round, []ir.Stmt{ir.Define(mine, "heddle_mine", edges...)}, share.Start, ir.When(ir.Ref(mine), append(run, ir.CallOf("heddle_mine", edges...))...))
	for _, a := range share.Accumulators {
		round = append(round, ir.Define(a.All, "heddle_gather", ir.Ref(a.Own), ir.Bytes(ir.ElemOf(a.Own.Type))))
	}
	round = append(round, ir.Define(ranks, "heddle_ranks"), ir.Count(share.Each, ir.Int(0), ir.Cast(ir.Int64, ir.Ref(ranks)), ir.Int(1), share.Combine...))
	return append(code, ir.While("more", "heddle_round", nil, round...))
}

// keyOf returns the numbers that code depends on, after the declarations that those need.
func (g *generator) keyOf(code ir.Stmt) (digests []ir.Stmt, key []ir.Expr) {
	for _, variable := range ir.FreeVariables(code) {
		switch scalar := ir.ScalarOf(variable.Type); {
		case scalar == 0, g.numbersView(variable):
		case scalar.IsReal(), scalar.IsComplex():
			digest := ir.NewLocal(variable.Name+"_digest", ir.Int64)
			digests, key = append(digests, ir.Define(digest, "heddle_digest", ir.Ref(variable))), append(key, ir.Ref(digest))
		default:
			key = append(key, ir.Cast(ir.Int64, ir.Ref(variable)))
		}
	}
	return digests, key
}

// Inspected implements [gpu.Memory].
func (g *generator) Inspected(code ir.Stmt) (digests []ir.Stmt, key []ir.Expr) {
	for _, variable := range ir.FreeVariables(code) {
		if at := g.Base(variable, nil); at >= 0 {
			g.bases[at].steers = true
		}
	}
	return g.keyOf(code)
}

// inTile returns body after the declarations of the edges that it needs of the tile in hand.
func (g *generator) inTile(share cpu.Share, body ...ir.Stmt) (code []ir.Stmt) {
	used := ir.FreeVariables(ir.Seq(body...))
	for i, cut := range share.Cuts {
		for side, edge := range []*poly.Var{cut.From, cut.To} {
			if slices.Contains(used, edge.Symbol) {
				edge.Symbol.ReadOnly = true
				code = append(code, &ir.Declare{Symbol: edge.Symbol, Init: ir.At(ir.Ref([]*ir.Symbol{g.from, g.to}[side]), ir.Int(int64(i)))})
			}
		}
	}
	return append(code, body...)
}

// cuts returns the code that tells the runtime of a phase's axes or tasks.
func (g *generator) cuts(share cpu.Share) (code []ir.Stmt) {
	for i, rank := range share.Ranks {
		var where ir.Expr = ir.Int(rank)
		if name := map[int64]string{schedule.AnyRank: "HEDDLE_ANY_RANK", schedule.EveryRank: "HEDDLE_EVERY_RANK"}[rank]; name != "" {
			where = ir.Named(name, ir.Int64)
		}
		var task schedule.Sequence
		for _, s := range share.Task(i) {
			task = append(task, &schedule.Leaf{Statement: s})
		}
		var work ir.Expr = ir.Number(ir.Float64, 0)
		if len(task) > 0 {
			work = schedule.StepWork(task, share.Outer)
		}
		code = append(code, ir.CallOf("heddle_task", where, work))
	}
	for i, r := range share.Ranges {
		cut := share.Cuts[i]
		var period ir.Expr = ir.Int(0)
		if cut.Cyclic && i == 0 && share.Order != schedule.Gathered {
			period = ir.Bin(ir.Max, share.Periods[i], ir.Int(1))
		}
		code = append(code, ir.CallOf("heddle_cut", r.First(), r.End(), share.Site.Settle(cut.Shift).Expr(), ir.Truth(cut.Backwards), period, ir.Int(cut.Reach)))
	}
	return code
}

// tileUses returns the code that notes what the tile in hand uses, and whether that includes an inspection.
func (g *generator) tileUses(share cpu.Share) (uses []ir.Stmt, inspected bool) {
	var code, agreed, replays []ir.Stmt
	for _, array := range poly.ArraysOf(share.Site.Statements) {
		view, subscripts := g.byArray[array], slices.Clone[[]poly.Affine]
		if kept := share.Kept[array]; kept != nil {
			if view, subscripts = g.keptView(kept), kept.Subscripts; len(kept.Firsts) > place.MostDimensions {
				remark.Bail(share.Site.Statements[0].Span, "the copies of `%s` have too many dimensions to be spread over the ranks", array.Name)
			}
		}
		if view == nil {
			continue
		}
		if share.Reduces(array) {
			args := []ir.Expr{ir.Ref(view), ir.Named("HEDDLE_AGREES", ir.Int32)}
			if g.Devices {
				args[1] = ir.Named("HEDDLE_COMBINES", ir.Int32)
			}
			for _, subscript := range subscripts(poly.References(share.Site.Statements, array)[0].Subscripts) {
				at := share.Site.Settle(subscript)
				args = append(args, at.Expr(), at.Plus(1).Expr())
			}
			agreed = append(agreed, ir.CallOf("HEDDLE_USE", args...))
			continue
		}
		uses := share.Site.Uses(g.region.Model, array, subscripts)
		var marking []ir.Stmt
		marks := ir.NewLocal(array.Name+"_marks", ir.Pointer{Elem: ir.Uint8})
		for _, use := range uses {
			if mode := modeOf(use.Mode, false); use.Replay == nil {
				if share.IsRepeated() && use.Mode != place.Reads {
					mode = ir.Named("HEDDLE_AGREES", ir.Int32)
				}
				code = append(code, g.use(view, use, mode, share.Site.Known)...)
				continue
			}
			for _, read := range use.Replay.Reads {
				g.baseOf(read.Base).steers = true
			}
			marking = append(marking, use.Replay.Loops(func(element ir.Expr) ir.Stmt {
				return ir.CallOf("heddle_mark", ir.Ref(marks), &ir.Address{Of: element})
			})...)
		}
		if len(marking) > 0 {
			replays = slices.Concat(replays, []ir.Stmt{ir.Define(marks, "heddle_marks", ir.Ref(view))}, marking, []ir.Stmt{ir.CallOf("heddle_marked", ir.Ref(view))})
		}
		if share.Order != schedule.Stretched && !g.Devices {
			g.traffic = append(g.traffic, share.Site.Messages(g.solver, share.Phase, uses)...)
		}
	}
	if inspects := ir.NewLocal("inspects", ir.Bool); len(replays) > 0 {
		code = slices.Concat(code, []ir.Stmt{ir.Define(inspects, "heddle_inspects")}, ir.When(ir.Ref(inspects), replays...))
	}
	if !g.Devices {
		g.traffic = append(g.traffic, place.Gathers(share.Phase)...)
	}
	if code = append(code, g.peeks(share.Site)...); share.Order == schedule.Gathered {
		// Every rank has a tile, which may be empty.
		code = ir.When(poly.Below(share.Cuts[0].From.Affine(), share.Cuts[0].To.Affine()).Cond(), code...)
	}
	return g.inTile(share, append(agreed, code...)...), len(replays) > 0
}
