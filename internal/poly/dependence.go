package poly

import (
	"slices"

	"heddle/internal/isl"
)

// Dependence says that some instances of From must run before some of To,
// because both touch one element and at least one writes it.
type Dependence struct {
	From, To Reference
	// Pairs holds those instances: From's iterators as they are, and To's [Affine.Far].
	Pairs Polyhedron
}

// Dependences returns every dependence among the statements, exactly.
func (m *Model) Dependences() []Dependence {
	var all []Dependence
	for _, array := range ArraysOf(m.Statements) {
		all = append(all, m.conflicts(References(m.Statements, array))...)
	}
	return all
}

// conflicts returns the dependences among references to one array.
func (m *Model) conflicts(references []Reference) []Dependence {
	var found []Dependence
	for _, from := range references {
		for _, to := range references {
			if from.Write || to.Write {
				for _, pairs := range m.meetings(from, to, 0) {
					found = append(found, Dependence{from, to, pairs})
				}
			}
		}
	}
	return found
}

// meetings returns the pairs of instances, in one iteration of the outer depth
// loops, in which from touches an element and to touches it later.
func (m *Model) meetings(from, to Reference, depth int) []Polyhedron {
	pairs := from.Domain(from.Statement).And(to.Domain(to.Statement).Map(Affine.Far)...)
	for d, subscript := range from.Subscripts {
		pairs = pairs.And(Same(subscript, to.Subscripts[d].Far()))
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
		if level >= depth && !pairs.States(together) {
			keep(pairs.And(Below(loop.Time(), loop.Time().Far())))
		}
		pairs = pairs.And(together)
	}
	if slices.Index(m.Statements, from.Statement) < slices.Index(m.Statements, to.Statement) {
		keep(pairs)
	}
	return found
}

// Band asks isl for as many schedule dimensions as it can find that no
// dependence runs against, skewing and shifting where needed. Such dimensions
// can be tiled together. Each maps every statement to an expression in its iterators.
func (s *Solver) Band(stmts []*Statement, deps []Dependence) []map[*Statement]Affine {
	var all []Polyhedron
	for _, stmt := range stmts {
		all = append(all, stmt.Domain)
	}
	for _, dep := range deps {
		all = append(all, dep.Pairs)
	}
	params := slices.DeleteFunc(varsOf(all...), (*Var).Varies)
	problem := isl.Problem{Params: len(params)}
	for _, stmt := range stmts {
		problem.Domains = append(problem.Domains, systemOf(stmt.Domain, slices.Concat(params, stmt.Iterators())))
	}
	for _, dep := range deps {
		vars := slices.Concat(params, dep.From.Statement.Iterators())
		for _, iterator := range dep.To.Statement.Iterators() {
			vars = append(vars, iterator.twin)
		}
		vars = append(vars, slices.DeleteFunc(varsOf(dep.Pairs), func(v *Var) bool { return !isUnknown(v) })...)
		problem.Orders = append(problem.Orders, isl.Order{
			From: slices.Index(stmts, dep.From.Statement), To: slices.Index(stmts, dep.To.Statement), Pairs: systemOf(dep.Pairs, vars),
		})
	}
	var band []map[*Statement]Affine
	for _, rows := range s.isl.OuterBand(problem) {
		dimension := map[*Statement]Affine{}
		for i, stmt := range stmts {
			dimension[stmt] = affineOf(rows[i], slices.Concat(params, stmt.Iterators()))
		}
		band = append(band, dimension)
	}
	return band
}
