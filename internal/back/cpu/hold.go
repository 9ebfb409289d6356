package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// hold keeps in variables the elements that an innermost loop uses in every iteration, where only the
// model knows that no other access touches them. It returns the code that goes before and after the loop.
func (g *generator) hold(stmts []*poly.Statement, counter *poly.Var, inside *frame) (before, after []ir.Stmt) {
	if inside.amongSpaces || slices.ContainsFunc(stmts, func(s *poly.Statement) bool { return len(inside.instances[s].values) < len(s.Loops) }) {
		return nil, nil
	}
	held := map[*poly.Access]*ir.Symbol{}
	for _, array := range poly.ArraysOf(stmts) {
		references := poly.References(stmts, array)
		_, moved := inside.storage[array]
		for _, r := range references {
			if held[r.Access] != nil || array.Base == nil || moved || array.Pinned || slices.Contains(inside.posted, array) || !g.staysPut(r, counter, *inside) {
				continue
			}
			same := slices.DeleteFunc(slices.Clone(references), func(other poly.Reference) bool {
				return !slices.EqualFunc(inside.subscripts(r), inside.subscripts(other), poly.Affine.Equal)
			})
			others := slices.DeleteFunc(slices.Clone(references), func(other poly.Reference) bool { return slices.Contains(same, other) })
			written := slices.ContainsFunc(same, poly.Reference.IsWrite)
			// Otherwise restrict tells the compiler as much. It would put a conditional read back in its arm, and then vectorize nothing.
			needed := !r.Always || array.Indirect() || len(others) > 0 && slices.ContainsFunc(references, poly.Reference.IsWrite)
			if !needed || written && (!r.Always || !r.Overwrites) ||
				slices.ContainsFunc(others, func(other poly.Reference) bool { return (written || other.Write) && g.mayMeet(r, other, *inside) }) {
				continue
			}
			place, variable := g.element(r.Access, r.Statement, *inside), ir.NewLocal(array.Name+"_held", array.Elem)
			before = append(before, &ir.Declare{Symbol: variable, Init: place})
			if written {
				after = append(after, &ir.Assign{Place: place, Value: ir.Ref(variable)})
			}
			for _, other := range same {
				held[other.Access] = variable
			}
		}
	}
	inside.held = held
	return before, after
}

// staysPut reports whether r can access one element, in every iteration of the loop over counter.
func (g *generator) staysPut(r poly.Reference, counter *poly.Var, inside frame) bool {
	return r.Exists() && r.IsAffine() && len(g.solver.Gist(inside.instances[r.Statement].domain, inside.known)) == 0 &&
		!slices.ContainsFunc(inside.subscripts(r), func(subscript poly.Affine) bool { return subscript.Coef(counter) != 0 })
}

// mayMeet reports whether other can, in some iteration, access the element at which r stays put.
func (g *generator) mayMeet(r, other poly.Reference, inside frame) bool {
	in := inside.instances[other.Statement]
	meeting := inside.known.And(in.domain...).And(other.Within.Substitute(in.values)...)
	for d, subscript := range inside.subscripts(other) {
		meeting = meeting.And(poly.Same(subscript, inside.subscripts(r)[d]))
	}
	return !g.solver.Empty(meeting)
}
