package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Widths of the strips in which a loop is moved innermost.
const (
	// narrowStrip is enough independent chains to hide the latency of one.
	narrowStrip = 8
	// Batch is the most iterations that run in lockstep.
	Batch = 64
	// wideStrip keeps a few arrays' worth of one strip in the first-level cache.
	wideStrip = 1024
	// contractionStrip spreads the cost of packing thinly.
	contractionStrip = 256
)

// move is the next node of a nest: a loop over row or, if width is not 0, tiles of that width.
type move struct {
	group
	row   Row
	width int64
	// done is set instead for a node that needs no more planning.
	done Node
}

// nest plans a group for one thread: it splits the group as far as it can, lets
// each part choose its next loop, and fuses neighbours that chose alike.
func (p *planner) nest(g group) Node {
	var moves []move
	for _, part := range g.components() {
		next := p.nextMove(part)
		if last := len(moves) - 1; last >= 0 {
			if fused, ok := p.fuseMoves(g, moves[last], next); ok {
				moves[last] = fused
				continue
			}
		}
		moves = append(moves, next)
	}
	var nodes Sequence
	for _, m := range moves {
		nodes = append(nodes, p.play(m))
	}
	return nodes
}

func (p *planner) nextMove(g group) move {
	common := g.common()
	if len(common) == 0 {
		return move{group: g, done: &Leaf{g.stmts[0]}}
	}
	if c, batch := p.contraction(g); c != nil {
		if len(batch) == 0 {
			thin := g
			thin.asWritten = true
			c.Thin = p.nest(thin)
			return move{group: g, done: c}
		}
		return move{group: g, row: g.row(batch[0])}
	}
	if c := p.gluedContraction(g); c != nil && slices.Contains(slices.Concat(c.Rows, c.Columns), common[0]) {
		g.loose = true
		return move{group: g, row: g.row(common[0]), width: contractionStrip}
	}
	if !g.asWritten && len(g.open(g.heaviest())) == 1 {
		if split := p.pivot(g, g.row(common[0]), p.nest); split != nil {
			return move{group: g, done: split}
		}
	}
	if ahead := p.aheadInVectors(g); ahead != nil {
		return move{group: g, done: ahead}
	}
	inner := p.chooseInnermost(g)
	if width := g.stripWidth(inner, common); width > 0 {
		return move{group: g, row: g.row(inner.loop), width: width}
	}
	substantial := g.substantial(g.heaviest())
	if !inner.independent && !inner.inLockstep && len(substantial) == 2 && len(common) == 2 && !g.asWritten {
		if waves := p.waves(g, common[0], common[1]); waves != nil {
			return move{group: g, done: waves}
		}
	}
	for _, loop := range common {
		if loop != inner.loop && slices.Contains(substantial, loop) && g.legal(g.row(loop)) {
			return move{group: g, row: g.row(loop)}
		}
	}
	// The source's own order is always legal.
	return move{group: g, row: g.row(common[0])}
}

// gluedContraction returns the contraction that only the temporaries around it keep from being taken out of g.
func (p *planner) gluedContraction(g group) *Contraction {
	if g.loose || g.asWritten || g.unpacked || len(g.ties()) == 0 || p.shapeOf(g, g.heaviest()) == nil {
		return nil
	}
	return p.contractionIn(g, g.heaviest())
}

// stripWidth returns the width of the tiles into which the innermost loop should be cut now, or 0.
func (g group) stripWidth(inner innermost, common []*poly.Loop) int64 {
	heaviest := g.heaviest()
	loops := g.substantial(heaviest)
	if len(loops) < 2 || !slices.Contains(common, inner.loop) || g.isTiled(heaviest, inner.loop) && !inner.narrow ||
		g.stripped(heaviest, inner.loop) && (g.narrow || !inner.narrow) || g.asWritten || !g.legal(g.row(inner.loop)) {
		return 0
	}
	sinks := inner.loop == common[0]
	if inner.narrow && sinks && !g.stripped(heaviest, inner.loop) && slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool { return len(g.substantial(s)) == 1 && hasExpr(s.Body, HasLanes) }) {
		return Batch
	}
	if inner.narrow {
		if sinks || len(loops) == 2 && g.parallel(g.row(inner.loop)) {
			return narrowStrip
		}
		return 0
	}
	if inner.batched && sinks {
		return Batch
	}
	// A strip that the outer loop writes again and again should stay in the cache.
	rewritten := slices.ContainsFunc(heaviest.Accesses, func(a *poly.Access) bool {
		return a.Write && a.Uses(inner.loop.Iterator) && !a.Uses(common[0].Iterator)
	})
	if sinks && len(g.ties()) > 0 || (sinks || rewritten) && g.parallel(g.row(inner.loop)) && (!inner.loop.Constant || inner.loop.Trips > wideStrip) {
		return g.widthThatFits(inner.loop)
	}
	return 0
}

// widthThatFits returns the widest strip of loop whose temporaries stay in the second-level cache.
func (g group) widthThatFits(loop *poly.Loop) int64 {
	const room, unit = 256 << 10, 32
	bytes := 1.0
	for _, array := range poly.ArraysOf(g.stmts) {
		if r := poly.References(g.stmts, array)[0]; slices.Contains(array.Private, loop) {
			bytes += float64(array.Elem.Size()) * tripsOf(without(g.open(r.Statement), func(other *poly.Loop) bool {
				return slices.Contains(array.Private, other) || !r.Uses(other.Iterator)
			}))
		}
	}
	return min(max(int64(room/bytes)/unit, 1)*unit, wideStrip)
}

// stripped reports whether loop has been cut into strips, as opposed to the larger tiles of a step.
func (g group) stripped(s *poly.Statement, loop *poly.Loop) bool {
	return slices.Contains(g.state[s].strips, loop)
}

func (p *planner) fuseMoves(g group, a, b move) (move, bool) {
	if a.done != nil || b.done != nil || a.width != b.width || a.loose != b.loose || !related(a.group, a.row, b.group, b.row) {
		return move{}, false
	}
	fused := move{group: g.joining(a.group, b.group), row: a.row.merged(b.row), width: a.width}
	lastA, lastB := a.isInnermost(), b.isInnermost()
	switch {
	case a.width > 0 || !lastA && !lastB:
		// An outer loop must not take the order that an inner one wants.
		return fused, fused.legal(fused.row)
	case lastA != lastB:
		return fused, a.row.loops[a.stmts[0]] == b.row.loops[b.stmts[0]] && fused.legal(fused.row)
	case !g.sameRange(a, b):
		return move{}, false
	case a.hint() == ir.Independent || b.hint() == ir.Independent:
		return fused, fused.inLanes()
	}
	return fused, fused.legal(fused.row)
}

// isInnermost reports whether only short loops, if any, lie inside the move's own.
func (m move) isInnermost() bool {
	return !slices.ContainsFunc(m.stmts, func(s *poly.Statement) bool {
		return slices.ContainsFunc(m.substantial(s), func(loop *poly.Loop) bool { return loop != m.row.loops[s] })
	})
}

// inLanes reports whether the move's loop can be vectorized.
func (m move) inLanes() bool {
	return m.isInnermost() && !slices.ContainsFunc(m.stmts, func(s *poly.Statement) bool { return !Vectorizable(s) }) && m.isParallel()
}

// isParallel reports whether the iterations of the move's loop can run in any order. Entries are posted one after another.
func (m move) isParallel() bool {
	return !slices.ContainsFunc(m.stmts, m.posted.isUsedBy) && m.parallel(m.row)
}

// sameRange reports whether two innermost loops have the same bounds, so that one loop for both needs no test inside.
func (g group) sameRange(a, b move) bool {
	boundsOf := func(m move, as *poly.Var) poly.Polyhedron {
		s := m.stmts[0]
		iterator := m.row.loops[s].Iterator
		return g.state[s].domain.Only(func(c poly.Constraint) bool { return c.Coef(iterator) != 0 }).Substitute(poly.Values{iterator: as.Affine()})
	}
	iterator := a.row.loops[a.stmts[0]].Iterator
	return boundsOf(a, iterator).Equal(boundsOf(b, iterator)) && testsOf(a.stmts[0]).Equal(testsOf(b.stmts[0]))
}

// testsOf returns what the domain of s demands beyond the bounds of its loops.
func testsOf(s *poly.Statement) poly.Polyhedron {
	return s.Domain.Only(func(c poly.Constraint) bool {
		return !slices.ContainsFunc(s.Loops, func(loop *poly.Loop) bool { return loop.Bounds.States(c) })
	})
}

func (p *planner) play(m move) Node {
	switch {
	case m.done != nil:
		return m.done
	case m.width > 0:
		tile := &Tile{Axis: p.axis(m.row, m.width, m.width, m.width)}
		if m.width != narrowStrip {
			tile.Body = p.nest(m.packing(tile).strip(m.row))
			return tile
		}
		strip := m.strip(m.row)
		strip.narrow = true
		tile.Body = p.squared(strip, tile.Axis)
		m.asWritten = true
		tile.Rest = p.nest(m.group)
		return tile
	}
	loop := &Loop{Row: m.row, Hint: m.hint(), Parallel: m.isInnermost() && m.isParallel(), Body: p.nest(m.enter(m.row))}
	loop.Lockstep = loop.Hint != ir.OneByOne && p.runsInLockstep(m)
	loop.Quickened = loop.Lockstep || loop.Hint == ir.Independent && (p.machine.Instructions != "" || m.isBeyondHost())
	return loop
}

// isBeyondHost reports whether a compiler would leave the move's work scalar: it has a square root, or is not in the source's innermost loop.
func (m move) isBeyondHost() bool {
	s := m.heaviest()
	inner := s.Loops[slices.Index(s.Loops, m.row.loops[s])+1:]
	return slices.ContainsFunc(inner, func(loop *poly.Loop) bool { return !slices.Contains(m.open(s), loop) }) ||
		slices.ContainsFunc(m.stmts, func(s *poly.Statement) bool { return hasExpr(s.Body, ir.IsRoot) })
}

// packing returns the group once tile has packed what it can.
func (g group) packing(tile *Tile) group {
	return g.updated(func(s *poly.Statement, state *progress) {
		for _, a := range s.Accesses {
			if r := (poly.Reference{Statement: s, Access: a}); g.packable(r, tile.Axis.Row.loops[s]) {
				tile.Packed, state.packed = append(tile.Packed, r), append(slices.Clip(state.packed), a)
			}
		}
	})
}

// squared plans a whole narrow strip. Where the bounds of the loop inside move with the
// strip's own, as in a triangle, it splits off the ends in which only some iterations take part.
func (p *planner) squared(g group, strip Axis) Node {
	common, s := g.common(), g.heaviest()
	if len(common) != 2 || len(g.substantial(s)) != 2 || common[0] != strip.Row.loops[s] || !g.legal(g.row(common[1])) {
		return p.nest(g)
	}
	own, inner := common[0], common[1]
	row := g.row(inner)
	var starts, ends []poly.Affine
	for _, c := range inner.Bounds {
		// In terms of the two loops' times, the bound is sign*inner + slope*own + rest >= 0.
		sign, slope := c.Coef(inner.Iterator)*inner.Time().Coef(inner.Iterator), c.Coef(own.Iterator)*own.Time().Coef(own.Iterator)
		if slope == 0 || sign*sign != 1 {
			continue
		}
		worst := strip.From.Affine().Plus(pick[int64](slope > 0, 0, narrowStrip-1))
		if rest := c.Without(inner.Iterator).Without(own.Iterator).Add(worst.Times(slope)); sign > 0 {
			starts = append(starts, rest.Times(-1))
		} else {
			ends = append(ends, rest.Plus(1))
		}
	}
	ragged := func(part group) Node {
		part.asWritten = true
		return p.nest(part)
	}
	split := func(g group, suffix string, bounds []poly.Affine, greatest bool, before, after func(group) Node) Node {
		if len(bounds) == 0 {
			return pick(greatest, after, before)(g)
		}
		node := &Split{Row: row, Cut: p.solver.NewVar(row.Name+suffix, poly.Outer), Bounds: bounds, Greatest: greatest}
		earlier, later := g.split(node)
		node.Before, node.After = before(earlier), after(later)
		return node
	}
	return split(g, "_whole", starts, true, ragged, func(g group) Node { return split(g, "_partial", ends, false, p.nest, ragged) })
}

func (m move) hint() ir.Hint {
	s := m.heaviest()
	loop := m.row.loops[s]
	if !slices.Contains(m.substantial(s), loop) {
		return pick(tripsOf(m.open(s)) <= ir.MostUnrolled, ir.Unrolled, ir.NoHint)
	}
	// gcc can take minutes over vectors of bytes that it must gather one by one.
	if !ComputesWithFloats(s) && slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
		return a.Array.Elem.Size() < ir.Int32.Size() && m.strideOf(s, a, loop) == long
	}) && (m.isInnermost() || m.narrow) {
		return ir.OneByOne
	}
	// Vectors would leave much of a short triangle to remainder loops, and then stall on loading what those stored.
	const shortestInLanes = 12
	if m.isInnermost() && loop.Known && !loop.Constant && loop.Trips < shortestInLanes && !m.stripped(s, loop) {
		return ir.OneByOne
	}
	if !m.inLanes() {
		return ir.NoHint
	}
	switch {
	case m.gathers() == 0:
		return ir.Independent
	case m.stripped(s, loop):
		return ir.Unrolled
	}
	// The compiler's own cost model knows best whether gathering lanes pays.
	return ir.NoHint
}

// gathers counts the accesses that are scattered along the move's loop.
func (m move) gathers() (count int) {
	for _, s := range m.stmts {
		count += len(without(s.Accesses, func(a *poly.Access) bool { return m.strideOf(s, a, m.row.loops[s]) <= unit }))
	}
	return count
}

// waves plans two loops that both carry a recurrence, as in a sweep
// in place: a strip of rows advances together, each lagging behind the one above.
func (p *planner) waves(g group, outer, inner *poly.Loop) Node {
	if slices.ContainsFunc(g.stmts, HidesLoop) ||
		slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool { return len(g.open(s)) != 2 }) {
		return nil
	}
	rows := g.row(outer)
	for lag := range int64(3) {
		wave := g.row(inner)
		wave.Name, wave.Descending = "wave", false
		for _, s := range g.stmts {
			wave.Time[s] = inner.Time().Add(outer.Time().Times(lag))
		}
		if inside := g.enter(wave); g.legal(wave) && inside.parallel(rows) {
			inside.asWritten = true
			body := &Loop{Row: wave, Quickened: true, Body: &Loop{Row: rows, Body: p.nest(inside.enter(rows))}}
			return &Tile{Axis: p.axis(rows, narrowStrip, narrowStrip, narrowStrip), Body: body}
		}
	}
	return nil
}
