// Package place works out who needs which data when a program runs in several memory spaces: what the
// tiles of a region use, and where the program's own code must ask for data that may be elsewhere.
package place

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// MostDimensions is the most subscripts that an array in other spaces may have.
const MostDimensions = 6

// Mode says what is done to some elements.
type Mode uint8

// The modes. Writes sets every element, so that the old values are not needed.
const (
	Reads Mode = 1 << iota
	Writes
	Updates = Reads | Writes
)

// Use is some elements of an array that statements touch, and that they do not themselves produce first.
type Use struct {
	Array *poly.Array
	Mode  Mode
	// Shape takes in the elements unless Whole is set, when they may be any and it says only whether there are some.
	// If Sure is set, they are known to exist.
	Shape       poly.Shape
	Whole, Sure bool
	// Replay, if not nil, finds the elements that a read in a tile touches, which then are all that it needs.
	Replay *poly.Replay
	// Reference is one of those that it stands for.
	Reference poly.Reference
}

// Site is some instances of statements that run together in one space.
type Site struct {
	Statements []*poly.Statement
	// Flows are the dependences among them.
	Flows []poly.Dependence
	// Instances confines the statements that have an entry.
	Instances map[*poly.Statement]Instances
	// Known holds of the variables in scope.
	Known poly.Polyhedron
}

// Instances are the points of Domain, in which some iterators have been replaced by their Values.
type Instances struct {
	Domain poly.Polyhedron
	Values poly.Values
}

// Whole returns the site of a whole run of a model.
func Whole(model *poly.Model) Site {
	return Site{Statements: model.Statements, Flows: model.Dependences()}
}

// Uses returns what the site uses of an array. If its memory has other subscripts than its references, stored gives those.
func (site Site) Uses(model *poly.Model, array *poly.Array, stored func([]poly.Affine) []poly.Affine) (uses []Use) {
	solver := model.Solver
	vars := make([]*poly.Var, len(poly.References(site.Statements, array)[0].Subscripts))
	for d := range vars {
		vars[d] = solver.NewVar("at", poly.Iterator)
	}
	add := func(r poly.Reference, mode Mode, instances poly.Polyhedron) {
		in := site.Instances[r.Statement]
		if instances = instances.Substitute(in.Values).And(in.Domain...); solver.Empty(instances.And(site.Known...)) {
			return
		}
		subscripts := slices.Clone(r.Subscripts)
		if stored != nil {
			subscripts = stored(subscripts)
		}
		for d, subscript := range subscripts {
			subscripts[d] = subscript.Substitute(in.Values)
		}
		use := Use{Array: array, Mode: mode, Shape: solver.ShapeOf(instances, subscripts, vars), Reference: r}
		if use.Whole = !solver.IsBounded(use.Shape); use.Whole {
			use.Shape.Points = use.Shape.Points.Settled()
		}
		use.Sure = r.IsSure() && use.Shape.Tight && !use.Whole
		if mode == Writes && (!r.Overwrites || !r.IsAffine() || !use.Shape.Full) {
			use.Mode = Updates
		}
		includes := func(a, b Use) bool {
			if a.Whole {
				a.Shape.Steps, a.Shape.Starts = b.Shape.Steps, b.Shape.Starts
			}
			return a.Mode&b.Mode == b.Mode && (a.Sure || !b.Sure) && (a.Whole || !b.Whole) && solver.Contains(a.Shape, b.Shape, site.Known)
		}
		if !slices.ContainsFunc(uses, func(other Use) bool { return includes(other, use) }) {
			uses = append(slices.DeleteFunc(uses, func(other Use) bool { return includes(use, other) }), use)
		}
	}
	var replayed []Use
	for _, r := range poly.References(site.Statements, array) {
		in, isTile := site.Instances[r.Statement]
		var replay *poly.Replay
		if isTile && !r.Write && !r.IsAffine() {
			replay = model.ReplayOf(r, in.Domain, in.Values, site.Known)
		}
		if replay != nil && len(replay.Reads) > 0 {
			replayed = append(replayed, Use{Array: array, Mode: Reads, Replay: replay, Reference: r})
		} else if r.ReadsOld() {
			for _, part := range solver.Uncovered(r, site.Flows) {
				add(r, Reads, part)
			}
		}
		if r.Write {
			add(r, Writes, r.Domain(r.Statement))
		}
	}
	return append(uses, replayed...)
}

// Peeked returns the bases through which the site's callees may read what no access shows.
func (site Site) Peeked(model *poly.Model) []*poly.Base {
	return slices.DeleteFunc(slices.Clone(model.Bases), func(base *poly.Base) bool {
		return !slices.ContainsFunc(site.Statements, func(s *poly.Statement) bool {
			return s.Peeks && slices.Contains(ir.FreeVariables(s.Body), base.Symbol)
		})
	})
}

// Settle restates a value that the enclosing loops fix in terms of what is in scope. Any other becomes 0.
func (site Site) Settle(value poly.Affine) poly.Affine {
	for _, s := range site.Statements {
		value = value.Substitute(site.Instances[s].Values)
	}
	if value.Has((*poly.Var).Varies) {
		return poly.Affine{}
	}
	return value
}
