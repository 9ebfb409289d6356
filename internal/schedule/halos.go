package schedule

import (
	"slices"

	"heddle/internal/poly"
)

// deepenHalos marks the phases of those loops in which the spaces wait for nothing but halos.
func deepenHalos(plan Node) {
	for _, loop := range All[*Loop](plan) {
		phases := All[*Phase](loop)
		if slices.ContainsFunc(phases, func(n *Phase) bool { return n.Order != Together && n.Order != Tasks }) ||
			!slices.ContainsFunc(phases, func(n *Phase) bool { return n.Cuts[0].Reach > 0 }) {
			continue
		}
		for _, n := range phases {
			n.Deepens = n.Order == Together && !n.Cuts[0].Cyclic && n.writesByPosition()
		}
	}
}

// writesByPosition reports whether an element's subscripts say which tile may write it, however the tiles are cut.
func (n *Phase) writesByPosition() bool {
	return !slices.ContainsFunc(n.Cuts, func(cut Cut) bool { return placesAlong(cut.Row, Statements(n)) == nil })
}

// placeOfElement gives the position on a row that may write an element of an array: one of its subscripts, less a gap.
type placeOfElement struct {
	subscript int
	gap       poly.Affine
}

// distance returns how far the element of r is from the position of its own instance.
func (p placeOfElement) distance(row Row, r poly.Reference) poly.Affine {
	return r.Subscripts[p.subscript].Sub(p.gap).Sub(row.Time[r.Statement])
}

// placesAlong returns the places for all the program's arrays that stmts write, or nil if one has none.
func placesAlong(row Row, stmts []*poly.Statement) map[*poly.Array]placeOfElement {
	places := map[*poly.Array]placeOfElement{}
	for _, array := range poly.ArraysOf(stmts) {
		writes := without(poly.References(stmts, array), func(r poly.Reference) bool { return !r.Write })
		if len(writes) == 0 || array.IsTemporary() {
			continue
		}
		for d, subscript := range writes[0].Subscripts {
			place := placeOfElement{d, subscript.Sub(row.Time[writes[0].Statement])}
			if !place.gap.Has((*poly.Var).Varies) && !slices.ContainsFunc(writes, func(r poly.Reference) bool { return !r.IsAffine() || !place.distance(row, r).Equal(poly.Affine{}) }) {
				places[array] = place
				break
			}
		}
		if _, found := places[array]; !found {
			return nil
		}
	}
	return places
}

// stretches returns a way for each space to run several steps of a stencil by itself, and so in tiles that stay in its cache, or nil.
func (p *planner) stretches(g group, time Row, steps Sequence) *Tile {
	across, parts := rowOfSteps(steps)
	if len(parts) == 0 || time.Descending || len(g.wishedLoops()) > 0 || slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool {
		// Wrong values must do no harm.
		return !Vectorizable(s) || hasExpr(s.Body, poly.MayTrap) || rankOf(s) != AnyRank || slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return !a.IsAffine() })
	}) {
		return nil
	}
	if slices.ContainsFunc(g.deps, func(d poly.Dependence) bool {
		return d.From.Array.IsTemporary() && (g.crosses(time, d) || g.crosses(across, d))
	}) {
		return nil
	}
	places := placesAlong(across, g.stmts)
	var perStep, first int64
	for i, part := range parts {
		var reach int64
		for array, place := range places {
			for _, r := range poly.References(part, array) {
				distance := place.distance(across, r)
				if !distance.IsConstant() {
					return nil
				}
				reach = max(reach, distance.Const, -distance.Const)
			}
		}
		if perStep += reach; i == 0 {
			first = reach
		}
	}
	// The more dimensions a layer has, the fewer a block has room for.
	layers := map[int]int64{2: 128, 3: 32, 4: 8}[len(g.substantial(g.heaviest()))]
	if perStep == 0 || layers < 2*perStep {
		return nil
	}
	axis := p.axis(time, 1, 1, layers/perStep)
	// The first part reads only true values. Nothing that the stretch has written is fetched, even from beyond the tile.
	phase := &Phase{Order: Stretched, Cuts: []Cut{{Axis: p.axis(across, 1, 1, 0), Reach: axis.Largest*perStep - first}}, Flows: g.confine(axis.Within).deps}
	phase.Cuts[0].From.Symbol.Name, phase.Cuts[0].To.Symbol.Name = across.Name+"_first", across.Name+"_limit"
	// What holds among all instances holds among some, and is less for the solver to go through.
	if phase.Body = p.steps(g); len(All[*Pipeline](phase.Body)) == 0 {
		return nil
	}
	return &Tile{Axis: axis, Body: phase}
}

// rowOfSteps joins the first cuts of some phases into one row, on which a statement that sets a border has that border's
// position. It also returns the parts that run one after another, within each of which the positions are independent.
func rowOfSteps(steps Sequence) (row Row, parts [][]*poly.Statement) {
	row = Row{Time: map[*poly.Statement]poly.Affine{}, loops: map[*poly.Statement]*poly.Loop{}}
	for _, step := range steps {
		phase, ok := step.(*Phase)
		if !ok || phase.Order != Together && phase.Order != Tasks {
			return row, nil
		}
		cut, stmts := phase.Cuts[0], Statements(phase)
		if phase.Order == Together && !cut.Cyclic && slices.ContainsFunc(poly.ArraysOf(stmts), phase.linesUp) {
			for _, s := range stmts {
				row.Name, row.Time[s], row.loops[s] = cut.Row.Name, cut.Row.Time[s].Add(cut.Shift), cut.Row.loops[s]
			}
			if parts = append(parts, stmts); cut.Shift.Has((*poly.Var).Varies) {
				return row, nil
			}
			continue
		}
		for _, s := range stmts {
			at := slices.IndexFunc(s.Accesses, func(a *poly.Access) bool {
				return a.Write && len(a.Subscripts) > 0 && !a.Subscripts[0].Has((*poly.Var).Varies)
			})
			if at < 0 {
				return row, nil
			}
			row.Time[s], parts = s.Accesses[at].Subscripts[0], append(parts, []*poly.Statement{s})
		}
	}
	return row, parts
}
