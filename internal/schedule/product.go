package schedule

import (
	"slices"

	"heddle/internal/poly"
)

// productOf returns the heaviest statement of l as a contraction for a device, around which the others run at each point, or nil.
func (p *planner) productOf(l launch) *Contraction {
	s := l.heaviest()
	axes := loopsOf(l.axes, s)
	if p.favoured == Direct {
		return nil
	}
	for _, c := range l.contractions(s) {
		const fewestRows, leastDepth = 16, 8
		large := min(tripsOf(c.Rows), tripsOf(c.Columns)) >= fewestRows && tripsOf(c.Depth) >= leastDepth
		if (large || p.favoured == RegisterTiles && len(c.Rows) > 0 && len(c.Depth) > 0) && c.fitsRegisters() && c.hasOperands() &&
			!slices.ContainsFunc(l.open(s), func(loop *poly.Loop) bool { return slices.Contains(axes, loop) == slices.Contains(c.Depth, loop) }) &&
			p.standsAlone(l, c) && l.splitsBySide(c) {
			return c
		}
	}
	return nil
}

// standsAlone reports whether the other statements of l come wholly before or after c at each point, and share nothing with it but the result.
func (p *planner) standsAlone(l launch, c *Contraction) bool {
	s, result := c.Statement, c.Result.Array
	at := slices.Index(l.stmts, s)
	if slices.ContainsFunc(l.stmts, func(other *poly.Statement) bool { return other != s && slices.ContainsFunc(c.Depth, other.In) }) ||
		slices.ContainsFunc(l.deps, func(d poly.Dependence) bool {
			return d.From.Statement == s && d.From.Access != c.Result || d.To.Statement == s && d.To.Access != c.Result
		}) {
		return false
	}
	for _, array := range poly.ArraysOf(l.stmts) {
		switch {
		case !array.IsTemporary() || !p.isOwn(l.group, array):
		case array != result:
			if len(poly.References(l.stmts[:at], array)) > 0 && len(poly.References(l.stmts[at:], array)) > 0 {
				return false
			}
		// A register stands in for such a result, and is updated whether or not the update runs at its point.
		case len(c.Result.Subscripts) > len(result.Private), slices.ContainsFunc(poly.References(l.stmts, array), func(r poly.Reference) bool {
			return slices.ContainsFunc(s.Domain, func(bound poly.Constraint) bool { return !limits(bound, c.Depth) && !r.Statement.Domain.States(bound) })
		}):
			return false
		}
	}
	return true
}

func limits(c poly.Constraint, loops []*poly.Loop) bool {
	return slices.ContainsFunc(loops, func(loop *poly.Loop) bool { return c.Coef(loop.Iterator) != 0 })
}

// splitsBySide reports whether the domain of c is all that its shadows along the rows, the columns and the depth leave, and those have no holes.
func (g group) splitsBySide(c *Contraction) bool {
	s := c.Statement
	if slices.ContainsFunc(s.Domain, func(bound poly.Constraint) bool {
		return bound.Has(poly.IsUnknown) || limits(bound, c.Rows) && limits(bound, c.Columns) && limits(bound, c.Depth)
	}) {
		return false
	}
	for _, along := range [][]*poly.Loop{c.Rows, c.Columns, c.Depth} {
		var kept []*poly.Var
		for _, loop := range without(s.Loops, func(loop *poly.Loop) bool { return slices.Contains(along, loop) }) {
			kept = append(kept, loop.Iterator)
		}
		if _, exact := g.solver.Project(g.bounds(s), kept...); !exact {
			return false
		}
	}
	return g.hasExactShadows(s)
}

// setProduct sorts the axes of k by their part in the product of l.
func (k *Kernel) setProduct(l launch) {
	c, s := l.product, l.product.Statement
	if !slices.Contains(l.stmts, s) {
		k.Axes, k.Body = k.Axes[max(0, len(k.Axes)-GridAxes):], inSourceOrder(l.inside(k.Axes[max(0, len(k.Axes)-GridAxes):]))
		return
	}
	among := func(loops []*poly.Loop) (rows []Row) {
		for _, loop := range loops {
			rows = append(rows, k.Axes[slices.Index(loopsOf(k.Axes, s), loop)])
		}
		return rows
	}
	p := &Product{Update: c, Rows: among(c.Rows), Columns: among(c.Columns)}
	p.Batch = without(k.Axes, func(row Row) bool { return slices.Contains(slices.Concat(c.Rows, c.Columns), row.loops[s]) })
	p.At = slices.IndexFunc(k.Body, func(n Node) bool { return slices.Contains(Statements(n), s) })
	for _, loop := range All[*Loop](k.Body[p.At]) {
		p.Depth = append(p.Depth, loop.Row)
	}
	for _, bound := range s.Domain {
		depths := len(without(c.Depth, func(loop *poly.Loop) bool { return bound.Coef(loop.Iterator) == 0 }))
		p.RaggedRows = p.RaggedRows || depths > 1 || depths > 0 && limits(bound, c.Rows)
		p.RaggedColumns = p.RaggedColumns || depths > 0 && limits(bound, c.Columns)
	}
	k.Product, k.Axes = p, slices.Concat(p.Batch, p.Rows, p.Columns)
}
