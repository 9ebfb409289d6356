package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/machine"
	"heddle/internal/poly"
)

// Contraction runs an update with reuse in two dimensions,
//
//	result[Rows, Columns] = f(result[Rows, Columns], a[Rows, Depth]..., b[Depth, Columns]...)
//
// from packed copies of its operands, on a tile of the result held in vector
// registers. Lanes run across Columns, so each element sees Depth in the source's order.
type Contraction struct {
	Statement            *poly.Statement
	Result               *poly.Access
	Rows, Columns, Depth []*poly.Loop
	// Value is the new value of the result.
	Value ir.Expr
	// The tile is TileRows by TileVectors registers of Lanes.
	TileRows, TileVectors, Lanes int
	// BlockDepth by BlockColumns of the column operands are packed at a time.
	BlockDepth, BlockColumns int64
	// Thin runs the statement in the source's order instead, when there turn out to be too few rows, columns or depths.
	Thin Node
}

// TileColumns is the width of the register tile in elements.
func (c *Contraction) TileColumns() int64 { return int64(c.TileVectors * c.Lanes) }

// Side is the packed buffer that a part of a contraction's value comes from.
type Side uint8

// The sides. Unpacked expressions are computed in the register tile.
const (
	Unpacked Side = iota
	RowSide
	ColumnSide
)

// SideOf says where e, a part of the value, is computed. An expression that needs no
// column is computed once, while the rows are packed, and likewise the other way.
func (c *Contraction) SideOf(e ir.Expr) Side {
	readsMemory := ir.Any(e, func(e ir.Expr) bool { return c.Statement.AccessAt(e) != nil })
	rows, columns := c.varies(e, c.Rows), c.varies(e, c.Columns)
	switch {
	case ir.Mentions(e, c.Result.Slot), rows && columns, e.Type() == ir.Bool:
		return Unpacked
	case columns:
		return ColumnSide
	case rows || readsMemory || c.varies(e, c.Depth):
		return RowSide
	}
	return Unpacked
}

// Operands returns the distinct largest parts of value that lie on the given side.
func (c *Contraction) Operands(value ir.Expr, side Side) []ir.Expr {
	var operands []ir.Expr
	ir.Rewrite(value, func(e ir.Expr) ir.Expr {
		own := c.SideOf(e)
		if own == side && side != Unpacked && !slices.ContainsFunc(operands, func(other ir.Expr) bool { return ir.Equal(other, e) }) {
			operands = append(operands, e)
		}
		if own == Unpacked {
			return nil
		}
		return e
	})
	return operands
}

func (c *Contraction) varies(e ir.Expr, loops []*poly.Loop) bool {
	return ir.Any(e, func(e ir.Expr) bool {
		a := c.Statement.AccessAt(e)
		return slices.ContainsFunc(loops, func(loop *poly.Loop) bool {
			return ir.SymbolOf(e) == loop.Iterator.Symbol || a != nil && a.Uses(loop.Iterator)
		})
	})
}

// assignmentOf returns the one place that s assigns, and its new value. A store
// under a test that reads the place counts, as a choice. The place is nil otherwise.
func assignmentOf(s ir.Stmt) (place, value ir.Expr) {
	switch s := s.(type) {
	case *ir.Assign:
		return s.Place, s.Value
	case *ir.If:
		if len(s.Then.Stmts) != 1 || len(s.Else.Stmts) != 0 {
			break
		}
		if assign, ok := s.Then.Stmts[0].(*ir.Assign); ok && ir.Mentions(s.Cond, ir.SymbolOf(assign.Place)) {
			return assign.Place, &ir.Select{Cond: s.Cond, Then: assign.Value, Else: assign.Place}
		}
	}
	return nil, nil
}

// contractions returns the ways to see s as one, dependences aside, the likeliest first.
func (g group) contractions(s *poly.Statement) (all []*Contraction) {
	place, value := assignmentOf(s.Body)
	result := s.AccessAt(place)
	if result == nil || !result.Read || result.Array.Elem == ir.Bool || slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return !a.Always || !a.IsAffine() }) {
		return nil
	}
	outputs := without(g.open(s), func(loop *poly.Loop) bool { return !result.Uses(loop.Iterator) })
	depth := without(g.open(s), func(loop *poly.Loop) bool { return result.Uses(loop.Iterator) })
	// Columns should run along the result's rows, and be the loop that is last in them.
	candidates := slices.Clone(outputs)
	slices.Reverse(candidates)
	slices.SortStableFunc(candidates, func(a, b *poly.Loop) int { return int(g.strideOf(s, result, a)) - int(g.strideOf(s, result, b)) })
	for _, column := range candidates {
		c := &Contraction{Statement: s, Result: result, Value: value, Depth: depth}
		c.divide(outputs, column)
		all = append(all, c)
	}
	return all
}

// shapeOf returns s as a contraction for vector registers, dependences aside, or nil. Open loops that it leaves out must go around it.
func (p *planner) shapeOf(g group, s *poly.Statement) *Contraction {
	for _, c := range g.contractions(s) {
		for _, loops := range []*[]*poly.Loop{&c.Rows, &c.Columns, &c.Depth} {
			if len(*loops) > 1 && slices.ContainsFunc(*loops, func(loop *poly.Loop) bool { return g.coupled(s, loop) }) {
				*loops = (*loops)[len(*loops)-1:]
			}
		}
		const fewestRows, fewestColumns, leastDepth = 4, 8, 8
		large := tripsOf(c.Rows) >= fewestRows && tripsOf(c.Columns) >= fewestColumns && tripsOf(c.Depth) >= leastDepth
		if (large || p.favoured == RegisterTiles && len(c.Rows) > 0 && len(c.Depth) > 0) && c.fitsRegisters() && g.hasExactShadows(s) && c.hasOperands() {
			return c.For(p.machine)
		}
	}
	return nil
}

// divide sorts the outputs into rows and columns so that no operand varies with both, and column is a column.
func (c *Contraction) divide(outputs []*poly.Loop, column *poly.Loop) {
	var leaves []ir.Expr
	ir.Visit(c.Value, func(e ir.Expr) {
		if sym := ir.SymbolOf(e); sym != nil && sym != c.Result.Slot {
			leaves = append(leaves, e)
		}
	})
	apartFrom := func(loops []*poly.Loop) []*poly.Loop {
		return without(outputs, func(output *poly.Loop) bool {
			return slices.ContainsFunc(leaves, func(leaf ir.Expr) bool { return c.varies(leaf, loops) && c.varies(leaf, []*poly.Loop{output}) })
		})
	}
	c.Rows = without(apartFrom([]*poly.Loop{column}), func(loop *poly.Loop) bool { return loop == column })
	c.Columns = without(apartFrom(c.Rows), func(loop *poly.Loop) bool { return slices.Contains(c.Rows, loop) || loop == column })
	c.Columns = append(c.Columns, column)
}

func (g group) bounds(s *poly.Statement) poly.Polyhedron {
	return g.state[s].domain.And(g.state[s].skews...)
}

// coupled reports whether the bounds of loop involve another open loop, or the other way round.
func (g group) coupled(s *poly.Statement, loop *poly.Loop) bool {
	return slices.ContainsFunc(g.bounds(s), func(c poly.Constraint) bool { return c.Coef(loop.Iterator) != 0 && g.openIn(s, c) > 1 })
}

func (g group) openIn(s *poly.Statement, c poly.Constraint) int {
	return len(without(g.open(s), func(loop *poly.Loop) bool { return c.Coef(loop.Iterator) == 0 }))
}

// hasExactShadows reports whether projecting the domain of s leaves no holes, so that packing reads only what the source reads.
func (g group) hasExactShadows(s *poly.Statement) bool {
	return !slices.ContainsFunc(g.bounds(s), func(c poly.Constraint) bool {
		return g.openIn(s, c) > 1 && slices.ContainsFunc(g.open(s), func(loop *poly.Loop) bool {
			coef := c.Coef(loop.Iterator)
			return coef*coef > 1
		})
	})
}

// fitsRegisters reports whether the value can be computed in every lane, padding included. No lane holds a complex number.
func (c *Contraction) fitsRegisters() bool {
	lazy := ir.Any(c.Value, func(e ir.Expr) bool { _, selects := e.(*ir.Select); return selects || e.Type() == ir.Bool })
	fits := true
	ir.Rewrite(c.Value, func(e ir.Expr) ir.Expr {
		fits = fits && !ir.IsComplex(e)
		if c.SideOf(e) != Unpacked {
			fits = fits && (!lazy || !ir.Any(e, poly.MayTrap))
			return e
		}
		a := c.Statement.AccessAt(e)
		fits = fits && !poly.MayTrap(e) && (a == nil || a == c.Result)
		return nil
	})
	return fits
}

// hasOperands reports whether each side has some, and not too many.
func (c *Contraction) hasOperands() bool {
	const mostOperands = 4
	rows, columns := len(c.Operands(c.Value, RowSide)), len(c.Operands(c.Value, ColumnSide))
	return min(rows, columns) > 0 && max(rows, columns) <= mostOperands
}

// For returns c with its register tile and cache blocks sized for a machine.
func (c *Contraction) For(m machine.Model) *Contraction {
	const mostTileRows, spareRegisters = 8, 2
	c, columns := new(*c), c.Operands(c.Value, ColumnSide)
	widest, columnBytes := c.Result.Array.Elem.Size(), int64(0)
	for _, operand := range columns {
		size := ir.ScalarOf(operand.Type()).Size()
		widest, columnBytes = max(widest, size), columnBytes+size
	}
	c.Lanes, c.TileVectors = m.VectorBytes/int(widest), 2
	if m.VectorRegisters >= 32 && len(columns) == 1 && tripsOf(c.Columns) > float64(3*c.Lanes) {
		c.TileVectors = 4
	}
	c.TileRows = min(mostTileRows, (m.VectorRegisters-spareRegisters-c.TileVectors*len(columns))/c.TileVectors)
	// A tile's rows stay in the first-level cache while the packed columns stream from the second.
	c.BlockDepth = m.L1 / 2 / (mostTileRows * ir.Float64.Size())
	c.BlockColumns = max(m.L2/2/(c.BlockDepth*columnBytes)/c.TileColumns(), 1) * c.TileColumns()
	return c
}

// contraction returns g as a contraction, with the loops that must go around it, if its dependences allow.
func (p *planner) contraction(g group) (c *Contraction, batch []*poly.Loop) {
	if len(g.stmts) != 1 || g.asWritten || g.unpacked {
		return nil, nil
	}
	s := g.stmts[0]
	if c = p.shapeOf(g, s); c == nil ||
		slices.ContainsFunc(g.deps, func(d poly.Dependence) bool { return d.From.Access != c.Result || d.To.Access != c.Result }) ||
		slices.ContainsFunc(g.open(s), func(loop *poly.Loop) bool { return c.Result.Uses(loop.Iterator) && !g.parallel(g.row(loop)) }) {
		return nil, nil
	}
	inside := slices.Concat(c.Rows, c.Columns, c.Depth)
	return c, without(g.open(s), func(loop *poly.Loop) bool { return slices.Contains(inside, loop) })
}

// contractionIn returns s as a contraction if it is one when taken apart from the rest of g.
func (p *planner) contractionIn(g group, s *poly.Statement) *Contraction {
	g.loose = true
	for _, part := range g.components() {
		if slices.Contains(part.stmts, s) {
			c, _ := p.contraction(part)
			return c
		}
	}
	return nil
}

// shareContraction cuts a group around a contraction into blocks of the result, along those of its loops that are parallel.
func (p *planner) shareContraction(g group, parallel []*poly.Loop) (sharing, bool) {
	if p.shapeOf(g, g.heaviest()) == nil {
		return sharing{}, false
	}
	c := p.contractionIn(g, g.heaviest())
	if c == nil {
		return sharing{}, false
	}
	s := sharing{group: g, contracts: true}
	s.loose = true
	// Blocks this large spread the cost of packing thinly, and still bound what a temporary needs.
	const grain, largestRows = 128, 1024
	side := func(loops []*poly.Loop, multiple, largest int64) {
		if !slices.Contains(parallel, loops[0]) {
			return
		}
		inner := int64(1)
		if len(loops) > 1 {
			const unknownTrips = 32
			multiple, largest = 1, largestRows
			for _, loop := range loops[1:] {
				inner *= int64(min(loop.Trips, pick[float64](loop.Known, largestRows, unknownTrips)))
			}
		}
		s.axes = append(s.axes, p.axis(g.row(loops[0]), multiple, max(grain/inner, 1), max(largest/inner, 1)))
	}
	if batch := without(parallel, func(loop *poly.Loop) bool { return slices.Contains(c.Rows, loop) || slices.Contains(c.Columns, loop) }); len(batch) > 0 {
		s.axes = append(s.axes, p.axis(g.row(batch[0]), 1, 1, 1))
	}
	if side(c.Rows, int64(c.TileRows), largestRows); len(c.Rows) == 1 && slices.Contains(parallel, c.Rows[0]) && len(g.stmts) > 1 {
		// With little depth, the statements around the update matter as much, and should find its block in the cache.
		const shallow, fewRows = 128, 192
		rows := func(count int64) ir.Expr { return ir.Int(ir.RoundUp(count, int64(c.TileRows))) }
		depth := sum([]product{iterations(c.Statement.Loops, c.Depth, 1)})
		s.axes[len(s.axes)-1].Longest = &ir.Select{Cond: ir.Bin(ir.Le, depth, ir.Number(ir.Float64, shallow)), Then: rows(fewRows), Else: rows(largestRows)}
	}
	side(c.Columns, c.TileColumns(), c.BlockColumns)
	return s, len(s.axes) > 0
}
