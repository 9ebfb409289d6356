package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// fewestPacked is the rows, columns or depths below which packing costs more than it saves.
const fewestPacked = 3

// product generates one contraction. For each block of columns and of depth it
// packs the column operands; then for each few rows it packs the row operands and
// the result, and sweeps the register tile across. Packing is what makes any
// layout, rank or shape of domain look the same to the tile.
type product struct {
	*schedule.Contraction
	rows, columns, depth packedAxis
	// value is the update, with its arithmetic fixed.
	value                       ir.Expr
	rowOperands, columnOperands []operand
	// strip holds the rows of the result that are in hand.
	strip *ir.Symbol
	// depthFirst is set when packed rows are stored by depth and then by row.
	depthFirst bool
	// ragged is set when the domain is not a box.
	ragged bool
	// The blocks in hand.
	rowBlock, columnBlock, depthBlock block
}

// operand is a part of the update that is computed while packing.
type operand struct {
	value  ir.Expr
	buffer *ir.Symbol
}

func (g *generator) contraction(n *schedule.Contraction, f frame) []ir.Stmt {
	s := n.Statement
	sp := space{generator: g, statement: s, frame: f, domain: f.instances[s].domain, known: f.known}
	p := &product{Contraction: n, value: g.arithmetic(n.Value, s)}
	var rowCode, columnCode, depthCode []ir.Stmt
	p.rows, rowCode = sp.newAxis(n.Rows, "row")
	p.columns, columnCode = sp.newAxis(n.Columns, "column")
	p.depth, depthCode = sp.newAxis(n.Depth, "depth")
	p.ragged = slices.ContainsFunc(sp.domain, func(c poly.Constraint) bool {
		return len(slices.DeleteFunc(slices.Clone(c.Terms), func(t poly.Term) bool { return !t.Var.Varies() })) > 1
	})
	p.reserveBuffers(g)
	code := sp.blocks(p.columns, n.BlockColumns, func(sp space, columns block) []ir.Stmt {
		return sp.blocks(p.depth, n.BlockDepth, func(sp space, depth block) []ir.Stmt {
			p.columnBlock, p.depthBlock = columns, depth
			whole := sp
			return append(p.packColumns(sp), sp.blocks(p.rows, int64(n.TileRows), func(sp space, rows block) []ir.Stmt {
				p.rowBlock = rows
				return slices.Concat(p.packRows(sp), p.copyResult(sp, true), p.sweep(sp, whole), p.copyResult(sp, false))
			})...)
		})
	})
	var thick ir.Expr = ir.Truth(true)
	for _, a := range []packedAxis{p.rows, p.columns, p.depth} {
		if r, some := sp.extentOf(a, g.solver.NewVar("position", poly.Outer)); some {
			thick = ir.Bin(ir.And, thick, ir.Bin(ir.Ge, r.Extent(), ir.Int(fewestPacked)))
		}
	}
	if !ir.Equal(thick, ir.Truth(true)) {
		code = []ir.Stmt{&ir.If{Cond: thick, Then: ir.Seq(code...), Else: ir.Seq(g.node(n.Thin, f)...)}}
	}
	return slices.Concat(rowCode, columnCode, depthCode, code)
}

func (p *product) reserveBuffers(g *generator) {
	rows, depth := ir.Int(int64(p.TileRows)), ir.Int(p.BlockDepth)
	reserve := func(side schedule.Side, suffix string, extents ...ir.Expr) []operand {
		var operands []operand
		for _, value := range p.Operands(p.value, side) {
			operands = append(operands, operand{value, g.reserve(p.nameOf(value)+suffix, ir.ScalarOf(value.Type()), extents, false)})
		}
		return operands
	}
	p.depthFirst = !p.contiguous(p.Operands(p.value, schedule.RowSide), p.depth)
	if p.depthFirst {
		p.rowOperands = reserve(schedule.RowSide, "_rows", depth, rows)
	} else {
		p.rowOperands = reserve(schedule.RowSide, "_rows", rows, depth)
	}
	p.columnOperands = reserve(schedule.ColumnSide, "_columns", ir.Int(p.BlockColumns/p.TileColumns()), depth, ir.Int(p.TileColumns()))
	p.strip = g.reserve(p.Result.Array.Name+"_strip", p.Result.Array.Elem, []ir.Expr{rows, ir.Int(p.BlockColumns)}, false)
}

// accessesIn returns the accesses that e makes.
func (p *product) accessesIn(exprs ...ir.Expr) []*poly.Access {
	return slices.DeleteFunc(slices.Clone(p.Statement.Accesses), func(a *poly.Access) bool {
		return !slices.ContainsFunc(exprs, func(e ir.Expr) bool { return ir.Mentions(e, a.Slot) })
	})
}

func (p *product) nameOf(value ir.Expr) string {
	if accesses := p.accessesIn(value); len(accesses) > 0 {
		return accesses[len(accesses)-1].Array.Name
	}
	return "term"
}

// contiguous reports whether the values read along a's innermost loop.
func (p *product) contiguous(values []ir.Expr, a packedAxis) bool {
	return slices.ContainsFunc(p.accessesIn(values...), func(access *poly.Access) bool { return schedule.Contiguous(p.Statement, access, a.innermost()) })
}

// panels returns a loop over the panels of the column block, each as wide as the register tile, that the space reaches.
func (p *product) panels(sp space, body func(sp space, panel ir.Expr, columns block) []ir.Stmt) []ir.Stmt {
	r, some := sp.extentOf(p.columns, sp.solver.NewVar("column", poly.Outer))
	if !some {
		return nil
	}
	origin, width := p.columnBlock.from.Affine(), p.TileColumns()
	panel, columns := ir.NewLocal("panel", ir.Int64), block{from: sp.solver.NewVar(p.columns.name()+"_panel", poly.Outer)}
	var first ir.Expr = ir.Int(0)
	if !ir.Equal(r.First(), origin.Expr()) {
		first = ir.Bin(ir.Max, first, ir.Bin(ir.Div, ir.Bin(ir.Sub, r.First(), origin.Expr()), ir.Int(width)))
	}
	end := ir.Bin(ir.Div, ir.Bin(ir.Add, ir.Bin(ir.Sub, ir.Bin(ir.Min, r.End(), ir.Ref(p.columnBlock.to.Symbol)), origin.Expr()), ir.Int(width-1)), ir.Int(width))
	from := columns.from.Affine()
	sp.known = sp.known.And(poly.AtLeast(from, origin), poly.Below(from, p.columnBlock.to.Affine()))
	start := let(columns.from, ir.Bin(ir.Add, origin.Expr(), ir.Bin(ir.Mul, ir.Ref(panel), ir.Int(width))))
	return []ir.Stmt{ir.Count(panel, first, end, ir.Int(1), append([]ir.Stmt{start}, body(sp.between(p.columns, from, from.Plus(width)), ir.Ref(panel), columns)...)...)}
}

// isShort tests whether a block is not a whole number of units.
func isShort(b block, unit int64) ir.Expr {
	return ir.Bin(ir.Ne, ir.Bin(ir.Rem, lengthOf(b), ir.Int(unit)), ir.Int(0))
}

func lengthOf(b block) ir.Expr { return b.to.Affine().Sub(b.from.Affine()).Expr() }

// padding clears the given elements of the buffers if short holds. Lanes outside the
// domain are computed and dropped; stale values there could be slow, as subnormals are.
func (p *product) padding(short ir.Expr, places []ir.Expr, bytes ir.Expr) []ir.Stmt {
	if p.ragged {
		short = ir.Truth(true)
	}
	var clearing []ir.Stmt
	for _, place := range places {
		size, _, _ := ir.Layout(place.Type())
		clearing = append(clearing, ir.CallOf("__builtin_memset", &ir.Address{Of: place}, ir.Number(ir.Int32, 0), ir.Cast(ir.Uint64, ir.Bin(ir.Mul, bytes, ir.Int(size)))))
	}
	return ir.When(short, clearing...)
}

func (p *product) packColumns(sp space) []ir.Stmt {
	store := func(panel ir.Expr, columns block) func(space) []ir.Stmt {
		return func(sp space) []ir.Stmt {
			var code []ir.Stmt
			for _, o := range p.columnOperands {
				code = append(code, &ir.Assign{Place: ir.At(ir.Ref(o.buffer), panel, sp.offset(p.depth, p.depthBlock), sp.offset(p.columns, columns)), Value: sp.value(o.value)})
			}
			return code
		}
	}
	sp = sp.shadow(p.depth, p.columns)
	var values, lastPanels []ir.Expr
	last := ir.Bin(ir.Div, p.columnBlock.to.Affine().Sub(p.columnBlock.from.Affine()).Plus(-1).Expr(), ir.Int(p.TileColumns()))
	panel := ir.NewLocal("panel", ir.Int64)
	for _, o := range p.columnOperands {
		values, lastPanels = append(values, o.value), append(lastPanels, ir.At(ir.Ref(o.buffer), ir.Ref(panel), ir.Int(0)))
	}
	clearing := p.padding(isShort(p.columnBlock, p.TileColumns()), lastPanels, lengthOf(p.depthBlock))
	if p.ragged {
		clearing = []ir.Stmt{ir.Count(panel, ir.Int(0), ir.Bin(ir.Add, last, ir.Int(1)), ir.Int(1), clearing...)}
	} else {
		ir.SubstituteIn(clearing[0], map[*ir.Symbol]ir.Expr{panel: last})
	}
	var packing []ir.Stmt
	if p.contiguous(values, p.columns) && len(p.columns.loops) == 1 {
		packing = sp.each(p.depth, ir.NoHint, func(sp space) []ir.Stmt {
			return p.panels(sp, func(sp space, panel ir.Expr, columns block) []ir.Stmt {
				return sp.each(p.columns, ir.Independent, store(panel, columns))
			})
		})
	} else {
		packing = p.panels(sp, func(sp space, panel ir.Expr, columns block) []ir.Stmt {
			if p.contiguous(values, p.depth) && !p.contiguous(values, p.columns) {
				// A few depths at a time, so that the lines being filled stay in the cache.
				const depths = 16
				return sp.blocks(p.depth, depths, func(sp space, _ block) []ir.Stmt { return sp.scan(p.columns, p.depth, store(panel, columns)) })
			}
			return sp.scan(p.depth, p.columns, store(panel, columns))
		})
	}
	return []ir.Stmt{sp.outline("pack_columns", "Packs the operands that vary with the columns into panels as wide as the register tile.", append(clearing, packing...)...)}
}

// rowElement returns the packed value of a row operand.
func (p *product) rowElement(o operand, row, depth ir.Expr) ir.Expr {
	if p.depthFirst {
		return ir.At(ir.Ref(o.buffer), depth, row)
	}
	return ir.At(ir.Ref(o.buffer), row, depth)
}

func (p *product) packRows(sp space) []ir.Stmt {
	outer, inner, count := p.rows, p.depth, ir.Expr(ir.Int(int64(p.TileRows)))
	if p.depthFirst {
		outer, inner, count = inner, outer, lengthOf(p.depthBlock)
	}
	var buffers []ir.Expr
	for _, o := range p.rowOperands {
		buffers = append(buffers, ir.At(ir.Ref(o.buffer), ir.Int(0)))
	}
	packing := sp.scan(outer, inner, func(sp space) []ir.Stmt {
		var code []ir.Stmt
		for _, o := range p.rowOperands {
			code = append(code, &ir.Assign{Place: p.rowElement(o, sp.offset(p.rows, p.rowBlock), sp.offset(p.depth, p.depthBlock)), Value: sp.value(o.value)})
		}
		return code
	})
	return []ir.Stmt{sp.outline("pack_rows", "Packs the operands that vary with the rows, for one row of register tiles.",
		append(p.padding(isShort(p.rowBlock, int64(p.TileRows)), buffers, count), packing...)...)}
}

func (p *product) stripElement(sp space) ir.Expr {
	return ir.At(ir.Ref(p.strip), sp.offset(p.rows, p.rowBlock), sp.offset(p.columns, p.columnBlock))
}

// copyResult copies the rows in hand of the result into the strip, or back.
func (p *product) copyResult(sp space, in bool) []ir.Stmt {
	copying := sp.scan(p.rows, p.columns, func(sp space) []ir.Stmt {
		element, copied := sp.value(ir.Ref(p.Result.Slot)), p.stripElement(sp)
		if in {
			return []ir.Stmt{&ir.Assign{Place: copied, Value: element}}
		}
		return []ir.Stmt{&ir.Assign{Place: element, Value: copied}}
	})
	name := "`" + p.Result.Array.Name + "`"
	if !in {
		return []ir.Stmt{sp.outline("store", "Copies the strip back to "+name+".", copying...)}
	}
	clearing := p.padding(isShort(p.rowBlock, int64(p.TileRows)), []ir.Expr{ir.At(ir.Ref(p.strip), ir.Int(0))}, ir.Int(int64(p.TileRows)))
	if !p.ragged {
		row, width := ir.NewLocal("row", ir.Int64), ir.Int(p.TileColumns())
		lastPanel := ir.At(ir.Ref(p.strip), ir.Ref(row), ir.Bin(ir.Mul, ir.Bin(ir.Div, lengthOf(p.columnBlock), width), width))
		eachRow := ir.Count(row, ir.Int(0), ir.Int(int64(p.TileRows)), ir.Int(1), p.padding(ir.Truth(true), []ir.Expr{lastPanel}, width)...)
		clearing = append(clearing, ir.When(isShort(p.columnBlock, p.TileColumns()), eachRow)...)
	}
	return []ir.Stmt{sp.outline("load", "Copies the rows in hand of "+name+" into the strip.", append(clearing, copying...)...)}
}

// sweep updates the strip, panel by panel. At depths where only some of a tile is in the domain, plain loops do it.
func (p *product) sweep(sp, whole space) []ir.Stmt {
	return p.panels(sp, func(sp space, panel ir.Expr, columns block) []ir.Stmt {
		first, end := p.wholeDepths(sp, columns)
		origin := p.depthBlock.from.Affine()
		from, to := origin, p.depthBlock.to.Affine()
		var code, before, after []ir.Stmt
		if len(first) > 0 {
			whole := sp.solver.NewVar(p.depth.name()+"_whole", poly.Outer)
			code = append(code, let(whole, ir.Bin(ir.Min, ir.Fold(ir.Max, append(first, from.Expr())...), to.Expr())))
			before, from = p.edge(sp.between(p.depth, from, whole.Affine()), panel, columns), whole.Affine()
		}
		if len(end) > 0 {
			partial := sp.solver.NewVar(p.depth.name()+"_partial", poly.Outer)
			code = append(code, let(partial, ir.Bin(ir.Max, ir.Fold(ir.Min, append(end, to.Expr())...), from.Expr())))
			after, to = p.edge(sp.between(p.depth, partial.Affine(), to), panel, columns), partial.Affine()
		}
		tile := p.registerTile(sp, from.Sub(origin).Expr(), to.Sub(origin).Expr(), panel)
		return slices.Concat(p.prefetch(whole, columns), code, before, []ir.Stmt{tile}, after)
	})
}

// wholeDepths returns the bounds, beyond the block's own, of the depths at which the whole tile is in the domain.
func (p *product) wholeDepths(sp space, columns block) (first, end []ir.Expr) {
	corners := map[*poly.Var][2]poly.Affine{
		p.rows.position:    {p.rowBlock.from.Affine(), p.rowBlock.to.Affine().Plus(-1)},
		p.columns.position: {columns.from.Affine(), columns.from.Affine().Plus(p.TileColumns() - 1)},
	}
	for _, constraint := range sp.domain {
		for _, c := range constraint.Halves() {
			coef, rest := c.Coef(p.depth.position), c.Without(p.depth.position)
			if coef == 0 || !rest.Has((*poly.Var).Varies) {
				continue
			}
			worst := poly.Values{}
			for position, corner := range corners {
				worst[position] = corner[oneIf(c.Coef(position) < 0)]
			}
			if rest = rest.Substitute(worst); coef > 0 {
				first = append(first, rest.Times(-1).Expr())
			} else {
				end = append(end, rest.Plus(1).Expr())
			}
		}
	}
	return first, end
}

// edge updates the part of one tile that is in the space, element by element.
func (p *product) edge(sp space, panel ir.Expr, columns block) []ir.Stmt {
	return sp.each(p.depth, ir.NoHint, func(sp space) []ir.Stmt {
		return sp.each(p.rows, ir.NoHint, func(sp space) []ir.Stmt {
			return sp.each(p.columns, ir.Independent, func(sp space) []ir.Stmt {
				depth := sp.offset(p.depth, p.depthBlock)
				value := p.update(sp, p.stripElement(sp),
					func(o operand) ir.Expr { return p.rowElement(o, sp.offset(p.rows, p.rowBlock), depth) },
					func(o operand) ir.Expr { return ir.At(ir.Ref(o.buffer), panel, depth, sp.offset(p.columns, columns)) })
				return []ir.Stmt{&ir.Assign{Place: p.stripElement(sp), Value: value}}
			})
		})
	})
}

// update returns the new value of an element, given where its old value and the operands are.
func (p *product) update(sp space, old ir.Expr, row, column func(operand) ir.Expr) ir.Expr {
	return ir.Rewrite(p.value, func(e ir.Expr) ir.Expr {
		matches := func(o operand) bool { return ir.Equal(o.value, e) }
		if i := slices.IndexFunc(p.rowOperands, matches); i >= 0 {
			return row(p.rowOperands[i])
		}
		if i := slices.IndexFunc(p.columnOperands, matches); i >= 0 {
			return column(p.columnOperands[i])
		}
		switch ir.SymbolOf(e) {
		case nil:
			return nil
		case p.Result.Slot:
			return old
		}
		return sp.value(e)
	})
}
