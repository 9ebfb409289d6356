package poly

import (
	"slices"

	"heddle/internal/ir"
)

// Image is the set of values that Value takes over Domain.
type Image struct {
	Domain Polyhedron
	Value  Affine
}

// Range bounds Var by variables that do not vary. A value is in range if it
// satisfies one polyhedron of Lower and one of Upper.
type Range struct {
	Var          *Var
	Lower, Upper []Polyhedron
}

// Range returns bounds on the Outer variable v that take in all the images,
// simplified where known holds. It fails if a side is unbounded or all images are empty.
func (s *Solver) Range(v *Var, images []Image, known Polyhedron) (r Range, ok bool) {
	var shadows []Polyhedron
	for _, image := range images {
		shadow := s.shadow(v, image)
		if !s.Empty(known.And(shadow...)) && !slices.ContainsFunc(shadows, shadow.Equal) {
			shadows = append(shadows, shadow)
		}
	}
	r = Range{v, s.side(v, 1, shadows, known), s.side(v, -1, shadows, known)}
	return r, r.Lower != nil && r.Upper != nil
}

// shadow returns the constraints between v, as the image's value, and what does not vary.
func (s *Solver) shadow(v *Var, image Image) Polyhedron {
	projected, _ := s.Project(image.Domain.And(Same(v.Affine(), image.Value)))
	var shadow Polyhedron
	for _, c := range projected {
		shadow = shadow.And(c.Halves()...)
	}
	return shadow
}

// side returns the lower (sign 1) or upper (sign -1) bounds of v over all the
// shadows: those that hold of them all if there are any, and otherwise each one's own.
func (s *Solver) side(v *Var, sign int64, shadows []Polyhedron, known Polyhedron) []Polyhedron {
	var each []Polyhedron
	var shared Polyhedron
	for _, shadow := range shadows {
		bounds := shadow.Only(func(c Constraint) bool { return c.Coef(v)*sign > 0 })
		if len(bounds) == 0 {
			return nil
		}
		bounds = s.Gist(bounds, known)
		if !slices.ContainsFunc(each, bounds.Equal) {
			each = append(each, bounds)
		}
		shared = shared.And(bounds.Only(func(c Constraint) bool {
			return !slices.ContainsFunc(shadows, func(other Polyhedron) bool { return !s.Implies(known.And(other...), c) })
		})...)
	}
	if len(shared) > 0 {
		return []Polyhedron{s.Gist(shared, known)}
	}
	return each
}

// Holds returns the constraints that every value in range satisfies.
func (r Range) Holds() Polyhedron {
	var p Polyhedron
	for _, side := range [][]Polyhedron{r.Lower, r.Upper} {
		if len(side) == 1 {
			p = p.And(side[0]...)
		}
	}
	return p
}

// Single returns the one value in range, if there is always exactly one.
func (r Range) Single() (Affine, bool) {
	if p := r.Holds(); len(p) == 2 && len(r.Lower)+len(r.Upper) == 2 && p[0].Coef(r.Var) == 1 && p[0].Equal(p[1].Times(-1)) {
		return p[1].Without(r.Var), true
	}
	return Affine{}, false
}

// First returns the least value in range.
func (r Range) First() ir.Expr { return r.edge(r.Lower, ir.Max, ir.Min, 0) }

// Last returns the greatest value in range.
func (r Range) Last() ir.Expr { return r.edge(r.Upper, ir.Min, ir.Max, 0) }

// End returns one more than the greatest value in range.
func (r Range) End() ir.Expr { return r.edge(r.Upper, ir.Min, ir.Max, 1) }

func (r Range) edge(side []Polyhedron, tighter, looser ir.Op, offset int64) ir.Expr {
	var parts []ir.Expr
	for _, part := range side {
		var bounds []ir.Expr
		for _, c := range part {
			coef, rest := c.Coef(r.Var), c.Without(r.Var)
			if coef > 0 {
				rest = rest.Times(-1).Plus(coef - 1)
			}
			divisor := max(coef, -coef)
			bounds = append(bounds, ir.Bin(ir.FloorDiv, rest.Plus(offset*divisor).Expr(), ir.Int(divisor)))
		}
		parts = append(parts, ir.Fold(tighter, bounds...))
	}
	return ir.Fold(looser, parts...)
}

// Spread returns Last minus First, which is negative if the range is empty.
func (r Range) Spread() ir.Expr { return r.length(0) }

// Extent returns End minus First.
func (r Range) Extent() ir.Expr { return r.length(1) }

func (r Range) length(offset int64) ir.Expr {
	if spread, ok := r.affineSpread(); ok {
		return spread.Plus(offset).Expr()
	}
	return ir.Bin(ir.Sub, r.edge(r.Upper, ir.Min, ir.Max, offset), r.First())
}

func (r Range) affineSpread() (Affine, bool) {
	if p := r.Holds(); len(p) == 2 && len(r.Lower)+len(r.Upper) == 2 && p[0].Coef(r.Var) == 1 && p[1].Coef(r.Var) == -1 {
		return p[0].Add(p[1].Affine), true
	}
	return Affine{}, false
}
