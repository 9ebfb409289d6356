package poly

import (
	"slices"

	"heddle/internal/ir"
)

// Dependence says that some instances of From must run before some of To,
// because both touch one element and at least one writes it.
type Dependence struct {
	From, To Reference
	// Pairs holds those instances: From's iterators as they are, and To's [Affine.Far].
	Pairs Polyhedron
}

// Dependences returns every dependence among the statements that the source has not ruled out, exactly.
func (m *Model) Dependences() []Dependence {
	var all []Dependence
	arrays := ArraysOf(m.Statements)
	for i, array := range arrays {
		if !slices.ContainsFunc(arrays[:i], array.overlaps) {
			all = append(all, m.conflicts(m.overlapping(array))...)
		}
	}
	return all
}

// overlapping returns the references to array and to its other views.
func (m *Model) overlapping(array *Array) (references []Reference) {
	for _, view := range ArraysOf(m.Statements) {
		if view.overlaps(array) {
			references = append(references, References(m.Statements, view)...)
		}
	}
	return references
}

// conflicts returns the dependences among references to one array, or to its views.
func (m *Model) conflicts(references []Reference) []Dependence {
	var found []Dependence
	for _, from := range references {
		for _, to := range references {
			if from.Write || to.Write {
				for _, pairs := range m.meetingsUnless(from, to, 0, func(loop *Loop) bool { return loop.rulesOut(from, to) }) {
					found = append(found, Dependence{from, to, pairs})
				}
			}
		}
	}
	return found
}

// rulesOut reports whether OpenMP says that two references to memory never meet in different iterations of l. A flag that all set is the exception.
func (l *Loop) rulesOut(a, b Reference) bool {
	moves := func(r Reference) bool { return !r.IsAffine() || r.Uses(l.Iterator) }
	return l.Sharing == ir.Trusted && a.Array.Base != nil && (moves(a) || moves(b))
}

// meetings returns the pairs of instances, in one iteration of the outer depth
// loops, in which from touches an element and to touches it later.
func (m *Model) meetings(from, to Reference, depth int) []Polyhedron {
	return m.meetingsUnless(from, to, depth, func(*Loop) bool { return false })
}

// meetingsUnless leaves out the pairs that a loop carries of which excluded holds.
func (m *Model) meetingsUnless(from, to Reference, depth int, excluded func(*Loop) bool) []Polyhedron {
	pairs := from.Domain(from.Statement).And(to.Domain(to.Statement).Map(Affine.Far)...)
	// Any element of one view may be any of another.
	for d, subscript := range from.Subscripts {
		if from.Array == to.Array {
			pairs = pairs.And(Same(subscript, to.Subscripts[d].Far()))
		}
	}
	var found []Polyhedron
	keep := func(p Polyhedron) {
		if !m.Solver.Empty(p) {
			found = append(found, p)
		}
	}
	for level, loop := range from.Statement.Loops {
		if !to.Statement.In(loop) {
			break
		}
		together := Same(loop.Iterator.Affine(), loop.Iterator.Affine().Far())
		if level >= depth && !pairs.States(together) && !excluded(loop) {
			keep(pairs.And(Below(loop.Time(), loop.Time().Far())))
		}
		pairs = pairs.And(together)
	}
	if slices.Index(m.Statements, from.Statement) < slices.Index(m.Statements, to.Statement) {
		keep(pairs)
	}
	return found
}
