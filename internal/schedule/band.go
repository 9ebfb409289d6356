package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// skewedSuffix ends the name of a row that follows no single loop.
const skewedSuffix = "_skewed"

// band returns rows that can be tiled together, skewed where that is needed, in the order of the heaviest statement's loops.
func (p *planner) band(g group) []Row {
	heaviest := g.heaviest()
	// Inside a loop of the plan, its iterator is as good as a parameter.
	closed := func(s *poly.Statement, v *poly.Var) bool {
		return !slices.ContainsFunc(g.open(s), func(loop *poly.Loop) bool { return loop.Iterator == v })
	}
	var rows []Row
	found := p.solver.Band(g.stmts, g.deps)
	if len(found) == 0 {
		// The search may have given up where the source's own loops will do.
		for _, loop := range g.common() {
			found = append(found, g.row(loop).Time)
		}
	}
	for _, times := range found {
		row := Row{Time: times, loops: map[*poly.Statement]*poly.Loop{}}
		for _, s := range g.stmts {
			for _, loop := range g.open(s) {
				if times[s].Equal(loop.Time()) {
					row.loops[s] = loop
				}
			}
		}
		if !times[heaviest].Has(func(v *poly.Var) bool { return v.Varies() && !closed(heaviest, v) }) || !g.legal(row) {
			continue
		}
		if row.Name = g.deepestIn(row).Name(); row.loops[heaviest] == nil {
			row.Name += skewedSuffix
		}
		rows = append(rows, row)
	}
	depth := func(row Row) int { return slices.Index(heaviest.Loops, g.deepestIn(row)) }
	slices.SortStableFunc(rows, func(a, b Row) int { return depth(a) - depth(b) })
	return rows
}

// unties reports whether tiles of row would part statements that a temporary glues together.
func (g group) unties(row Row) bool {
	return slices.ContainsFunc(g.ties(), func(tie poly.Dependence) bool { return g.crosses(row, tie) })
}

// deepestIn returns the innermost open loop of the heaviest statement along which row moves.
func (g group) deepestIn(row Row) *poly.Loop {
	heaviest := g.heaviest()
	moving := without(g.open(heaviest), func(loop *poly.Loop) bool { return row.Time[heaviest].Coef(loop.Iterator) == 0 })
	return moving[len(moving)-1]
}

// pipeline tiles a band in which every row carries dependences: time-stepped
// stencils, sweeps and dynamic programs. A tile is reused while it is in the cache.
func (p *planner) pipeline(g group) Node {
	heaviest := g.heaviest()
	rows := without(p.band(g), func(row Row) bool {
		return g.unties(row) || !slices.Contains(g.substantial(heaviest), g.deepestIn(row))
	})
	if len(rows) == 0 {
		return nil
	}
	// Along a short loop, no tile gets far enough ahead for the next to start.
	const shortest = 24
	isShort := func(loop *poly.Loop) bool { return loop.Known && loop.Trips < shortest && loop != g.deepestIn(rows[0]) }
	if rows = without(rows, func(row Row) bool { return isShort(g.deepestIn(row)) }); len(rows) < 2 {
		return nil
	}
	sizes := g.tileSizes(len(rows))
	if len(rows) < len(without(g.substantial(heaviest), isShort)) {
		// Each point is a whole loop. A few rounds of those fill no tile, and the loops inside each round make a better pipeline.
		sizes = append([]int64{32}, slices.Repeat([]int64{64}, len(rows)-1)...)
		if first := rows[0].loops[heaviest]; first != nil && first.Known && first.Trips < float64(sizes[0]) {
			return nil
		}
	}
	axes := make([]Axis, len(rows))
	for i, row := range rows {
		axes[i] = p.axis(row, 1, max(sizes[i]/4, 1), sizes[i])
		g = g.tile(row).updated(func(s *poly.Statement, state *progress) { state.skews = state.skews.And(axes[i].Within(s)...) })
	}
	body := p.aheadOfDiagonal(g, rows)
	if body == nil {
		body = p.nest(g)
	}
	for _, axis := range slices.Backward(axes[2:]) {
		body = &Tile{Axis: axis, Body: body}
	}
	return &Pipeline{Axes: [2]Axis(axes), Body: body}
}

// aheadOfDiagonal plans a tile of a triangular recurrence, such as a substitution, in which each row is one ordered
// sum. A strip of rows takes in the terms from before its first row side by side. It returns nil for other tiles.
func (p *planner) aheadOfDiagonal(g group, rows []Row) Node {
	heaviest := g.heaviest()
	if len(rows) != 2 || len(g.open(heaviest)) != 2 || rows[0].loops[heaviest] == nil || rows[1].loops[heaviest] == nil || p.chooseInnermost(g).independent {
		return nil
	}
	strip := p.axis(rows[0], narrowStrip, narrowStrip, narrowStrip)
	split := &Split{Row: rows[1], Cut: p.solver.NewVar(rows[1].Name+"_cut", poly.Outer), Bounds: []poly.Affine{strip.From.Affine()}}
	before, after := g.confine(strip.Within).strip(rows[0]).split(split)
	if len(before.stmts) != 1 || before.stmts[0] != heaviest || !before.parallel(rows[0]) {
		return nil
	}
	before.narrow, after.asWritten, g.asWritten = true, true, true
	split.Before, split.After = p.nest(before), p.nest(after)
	return &Tile{Axis: strip, Body: split, Rest: p.nest(g)}
}

// tileSizes chooses a long innermost side for the vector loop, and others with which a tile's data fits the second-level cache.
func (g group) tileSizes(rows int) []int64 {
	widest := int64(1)
	for _, array := range poly.ArraysOf(g.stmts) {
		if array.Base != nil {
			widest = max(widest, array.Elem.Size())
		}
	}
	long := wideStrip * ir.Float64.Size() / widest
	switch rows {
	case 2:
		return []int64{64, long}
	case 3:
		return []int64{32, 32, long / 2}
	}
	return slices.Concat([]int64{8}, slices.Repeat([]int64{16}, rows-2), []int64{long})
}

// blockedUpdate plans an update with the shape of a contraction that also reads
// what it writes, as factorizations and triangular solves do. For each tile of
// the result, the terms that come from outside the tile are a true contraction.
func (p *planner) blockedUpdate(g group) Node {
	heaviest := g.heaviest()
	shape := p.shapeOf(g, heaviest)
	if shape == nil || len(g.open(heaviest)) != 3 {
		return nil
	}
	band := p.band(g)
	rowOf := func(loops []*poly.Loop) int {
		return slices.IndexFunc(band, func(row Row) bool { return row.loops[heaviest] == loops[0] })
	}
	rows, columns, depth := rowOf(shape.Rows), rowOf(shape.Columns), rowOf(shape.Depth)
	if min(rows, columns, depth) < 0 || g.unties(band[rows]) || g.unties(band[columns]) {
		return nil
	}
	const side = 96
	axes := [2]Axis{p.axis(band[rows], int64(shape.TileRows), side/2, side), p.axis(band[columns], 1, side/2, side)}
	g = g.confine(func(s *poly.Statement) poly.Polyhedron { return axes[0].Within(s).And(axes[1].Within(s)...) }).tile(band[rows]).tile(band[columns])
	var best *Split
	var bestWeight float64
	for _, greatest := range []bool{false, true} {
		for _, edges := range [][]Axis{axes[:1], axes[1:], axes[:]} {
			split := &Split{Row: band[depth], Cut: p.solver.NewVar(band[depth].Name+"_cut", poly.Outer), Greatest: greatest}
			for _, axis := range edges {
				split.Bounds = append(split.Bounds, pick(greatest, axis.To, axis.From).Affine())
			}
			before, after := g.split(split)
			if weight := p.contractedWeight(pick(greatest, after, before)); weight > bestWeight {
				best, bestWeight = split, weight
			}
		}
	}
	if best == nil {
		return nil
	}
	before, after := g.split(best)
	best.Before, best.After = p.nest(before), p.nest(after)
	return &Pipeline{Axes: axes, Body: best}
}

// contractedWeight returns the work of the statements of g that are contractions.
func (p *planner) contractedWeight(g group) (weight float64) {
	for _, s := range g.stmts {
		if p.contractionIn(g, s) != nil {
			weight += g.weight(s)
		}
	}
	return weight
}

// split returns the instances before and after the cut.
func (g group) split(n *Split) (before, after group) {
	side := func(first bool) group {
		return g.confine(func(s *poly.Statement) poly.Polyhedron {
			earlier, later := n.Sides(s)
			if first {
				return n.Known().And(earlier)
			}
			return n.Known().And(later)
		})
	}
	return side(true), side(false)
}
