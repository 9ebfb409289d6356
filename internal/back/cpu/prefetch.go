package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

const cacheLine = 64

// prefetch asks for one panel's share of what the next row of tiles will pack, so that memory works while the
// register tile does. Rows of a block are too short for the processor to see them coming. whole is the space of all the rows.
func (p *product) prefetch(whole space, columns block) []ir.Stmt {
	if p.ragged || len(p.rows.loops)+len(p.columns.loops)+len(p.depth.loops) > 3 {
		return nil
	}
	next := p.rowBlock.to.Affine()
	whole = whole.between(p.rows, next, next.Plus(int64(p.TileRows)))
	var operands []ir.Expr
	for _, o := range p.rowOperands {
		operands = append(operands, o.value)
	}
	firstColumn := columns.from.Affine()
	firstDepth := firstColumn.Sub(p.columnBlock.from.Affine()).Add(p.depthBlock.from.Affine())
	return slices.Concat(
		p.prefetchRuns(whole, []*poly.Access{p.Result}, p.columns, firstColumn),
		p.prefetchRuns(whole, p.accessesIn(operands...), p.depth, firstDepth))
}

// prefetchRuns covers, in each row of the space, a panel's width of the accesses that are contiguous along an axis.
func (p *product) prefetchRuns(sp space, accesses []*poly.Access, along packedAxis, first poly.Affine) []ir.Stmt {
	accesses = slices.DeleteFunc(accesses, func(a *poly.Access) bool { return !schedule.Contiguous(p.Statement, a, along.innermost()) })
	if len(accesses) == 0 {
		return nil
	}
	sp = sp.between(along, first, first.Plus(p.TileColumns())).shadow(p.rows, along)
	return sp.each(p.rows, ir.NoHint, func(sp space) []ir.Stmt {
		position := sp.solver.NewVar(along.name(), poly.Outer)
		r, some := sp.extentOf(along, position)
		if !some {
			return nil
		}
		sp = sp.reach(along, r, position.Affine(), position.Affine())
		var requests []ir.Stmt
		for _, a := range accesses {
			if place := sp.value(ir.Ref(a.Slot)); ir.IsPlace(place) {
				requests = append(requests, ir.CallOf("HEDDLE_PREFETCH", &ir.Address{Of: place}))
			}
		}
		return []ir.Stmt{ir.Count(position.Symbol, r.First(), r.End(), ir.Int(cacheLine/accesses[0].Array.Elem.Size()), requests...)}
	})
}
