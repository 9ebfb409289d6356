package cpu

import (
	"maps"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/place"
	"heddle/internal/poly"
	"heddle/internal/region"
	"heddle/internal/schedule"
)

// Share is the code for one tile of a phase, which a memory space runs on its threads.
type Share struct {
	*schedule.Phase
	// Site holds the instances in the tile in hand.
	Site place.Site
	// Ranges are the positions on each cut, and Periods how many there are in a whole run of the region.
	Ranges  []poly.Range
	Periods []ir.Expr
	// Outer are the rows of the loops around the phase.
	Outer []schedule.Row
	// Run runs the tile whose edges are in the cuts' variables, and which has the part Portion of the work.
	Run     ir.Stmt
	Portion *ir.Symbol
	// Launch takes the place of Run in a phase for devices. Around is the scope outside its tiles.
	Launch func(Launcher) []ir.Stmt
	Around Scope
	// Start declares the Accumulators of the phase's reductions. Combine takes in those of space number Each.
	Start, Combine []ir.Stmt
	Accumulators   []Accumulator
	Each           *ir.Symbol
	// Kept holds the temporaries that outlive the tile.
	Kept map[*poly.Array]*Kept
}

// Accumulator points to a space's Own part of a reduction, and to All the spaces' parts, which Combine needs declared.
type Accumulator struct{ Own, All *ir.Symbol }

// Kept is a temporary that passes between tiles, and so lies in the memory that the spaces divide.
type Kept struct {
	// Number counts the region's kept temporaries from 0.
	Number int
	// Pointer is to an array of the given Extents, which Lengths declare.
	Pointer *ir.Symbol
	Extents []ir.Expr
	Lengths []ir.Stmt
	// Firsts are the least values of what [Kept.Subscripts] returns.
	Firsts []ir.Expr
	Bytes  ir.Expr
	dims   []dimension
}

// Subscripts returns the subscripts of its memory for those of the temporary.
func (k *Kept) Subscripts(all []poly.Affine) (own []poly.Affine) {
	for _, d := range k.dims {
		if own = append(own, all[d.subscript].Times(d.sign)); d.origin != nil {
			own[len(own)-1] = own[len(own)-1].Sub(d.origin.Affine())
		}
	}
	return own
}

// Phased is a region's code for each of several memory spaces.
type Phased struct {
	Helpers []*ir.Function
	Body    []ir.Stmt
	Kept    []*Kept
}

// LowerPhases generates the code of a region's phases. around returns what takes the place of each.
func LowerPhases(r *region.Region, options Options, around func(Share) []ir.Stmt) Phased {
	g := newGenerator(r, options, r.Phases, r.Name+"_rank")
	g.spaces = around
	f := newFrame(r.Model)
	f.amongSpaces = true
	body := g.node(r.Phases, f)
	return Phased{g.functions, body, g.kept}
}

// keep turns the latest piece of scratch memory into a kept temporary.
func (g *generator) keep(dims []dimension) *Kept {
	piece := g.scratch[len(g.scratch)-1]
	kept := &Kept{Number: len(g.kept), Pointer: piece.pointer, Extents: piece.extents, Lengths: piece.lengths, Bytes: piece.bytes(ir.Float64, 0), dims: dims}
	for _, d := range dims {
		if d.origin != nil {
			d.first = ir.Int(0)
		}
		kept.Firsts = append(kept.Firsts, d.first)
	}
	g.kept = append(g.kept, kept)
	return kept
}

func (g *generator) phase(n *schedule.Phase, stmts []*poly.Statement, f frame) []ir.Stmt {
	share := Share{Phase: n, Outer: f.loops, Portion: readOnly("portion", ir.Float64), Kept: map[*poly.Array]*Kept{}}
	inside := g.enterShare(&share, stmts, f)
	share.Site = place.Site{Statements: stmts, Flows: n.Flows, Known: inside.known, Instances: map[*poly.Statement]place.Instances{}}
	for _, s := range stmts {
		share.Site.Instances[s] = place.Instances{Domain: inside.instances[s].domain, Values: inside.instances[s].values}
	}
	for array, stored := range f.storage {
		share.Kept[array] = stored.kept
	}
	if g.team = (team{}); n.Place >= schedule.OnFirstDevice {
		// What outlives a thread is kept, in a size that depends on no tile.
		inside.amongSpaces, inside.tiles = true, f.tiles
		share.Around, share.Launch = Scope{g, f, stmts}, func(launch Launcher) []ir.Stmt {
			g.launch = launch
			return g.node(n.Body, inside)
		}
		return g.spaces(share)
	}
	g.accumulate(&share, stmts, f, &inside)
	steps := g.node(n.Body, inside)
	null := &ir.Const{Of: ir.Pointer{Elem: ir.Int8}}
	terms := []ir.Expr{null, null, ir.Number(ir.Int32, 0), ir.Truth(true), ir.Named("HEDDLE_OWN", ir.Int32)}
	work := ir.Bin(ir.Mul, ir.Ref(share.Portion), schedule.StepWork(n, f.loops))
	share.Run = g.shared("share", Sentence(LinesOf(stmts)+", for one tile of a phase, on this rank's threads", ""),
		g.withTeam(steps, terms, g.lessOverhead(work), schedule.StepCount(n.Body), ir.CallOf("heddle_exhausted"))...)
	return g.spaces(share)
}

// stretchesOrSteps generates both forms of a time loop around phases. The runtime chooses, by the size of the blocks.
func (g *generator) stretchesOrSteps(n *schedule.Loop, stmts []*poly.Statement, f frame) []ir.Stmt {
	cut, stretches := n.Stretches.Body.(*schedule.Phase).Cuts[0], ir.NewLocal("stretches", ir.Bool)
	extent := func(row schedule.Row) ir.Expr {
		return g.bounds(g.solver.NewVar(row.Name, poly.Outer), f.images(row, stmts, 1), f.known).Extent()
	}
	return []ir.Stmt{ir.Seq(
		ir.Define(stretches, "heddle_stretches", extent(cut.Row), ir.Int(cut.Reach), extent(n.Row), ir.Int(n.Stretches.Axis.Largest),
			schedule.StepWork(n.Body, append(slices.Clip(f.loops), n.Row))),
		&ir.If{Cond: ir.Ref(stretches), Then: ir.Seq(g.tiles(n.Stretches, stmts, f)...), Else: ir.Seq(g.loop(n, stmts, f)...)})}
}

// enterShare sets the ranges of a phase's cuts, and returns the frame inside one of its tiles.
func (g *generator) enterShare(share *Share, stmts []*poly.Statement, outside frame) frame {
	inside := outside
	inside.amongSpaces = false
	if share.Order == schedule.Tasks {
		cut := share.Cuts[0]
		return inside.knowing(poly.Same(cut.To.Affine(), cut.From.Affine().Plus(1))).confined(stmts, cut.Within)
	}
	for _, cut := range share.Cuts {
		r := g.bounds(g.solver.NewVar(cut.Row.Name, poly.Outer), outside.images(cut.Row, stmts, 1), outside.known)
		whole := g.bounds(g.solver.NewVar(cut.Row.Name, poly.Outer), newFrame(g.region.Model).images(cut.Row, stmts, 1), nil)
		share.Ranges, share.Periods = append(share.Ranges, r), append(share.Periods, whole.Extent())
		cut.Longest = cut.To.Affine().Sub(cut.From.Affine()).Expr()
		inside = inside.inTile(tile{Axis: cut.Axis}, stmts, r)
	}
	return inside
}

// accumulate gives a space its own accumulators, by changing the storage of inside.
func (g *generator) accumulate(share *Share, stmts []*poly.Statement, outside frame, inside *frame) {
	share.Each = ir.NewLocal("rank", ir.Int64)
	code := &reduction{met: map[*schedule.Reduction]ir.Expr{}}
	code.own = func(name string, start ir.Expr) (own, result ir.Expr) {
		variable, pointer := ir.NewLocal(name+"_own", start.Type()), ir.Pointer{Elem: start.Type()}
		a := Accumulator{Own: ir.NewLocal(name+"_rank", pointer), All: ir.NewLocal(name+"_ranks", pointer)}
		share.Start = append(share.Start, &ir.Declare{Symbol: variable, Init: start}, &ir.Declare{Symbol: a.Own, Init: &ir.Address{Of: ir.Ref(variable)}})
		share.Accumulators = append(share.Accumulators, a)
		return ir.At(ir.Ref(a.Own), ir.Int(0)), ir.At(ir.Ref(a.All), ir.Ref(share.Each))
	}
	inside.storage, inside.tracking = maps.Clone(inside.storage), map[*ir.Symbol]ir.Stmt{}
	for _, r := range share.Reductions {
		if slices.ContainsFunc(stmts, func(s *poly.Statement) bool { return s.Touches(r.Array) }) {
			g.fold(r, nil, code, outside, inside)
		}
	}
	inside.met, share.Combine = code.met, code.combine
}
