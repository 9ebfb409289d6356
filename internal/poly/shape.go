package poly

import (
	"slices"

	"heddle/internal/ir"
)

// Shape takes in the elements that some instances of a reference touch. Subscript d is Steps[d] times Vars[d], plus Starts[d].
type Shape struct {
	Vars   []*Var
	Steps  []int64
	Starts []Affine
	Points Polyhedron
	// Tight is set if it reaches no further than the elements, and Full if it also has no gaps among them.
	Tight, Full bool
}

// ShapeOf returns the shape of the subscripts over domain, in terms of vars and of what does not vary.
func (s *Solver) ShapeOf(domain Polyhedron, subscripts []Affine, vars []*Var) Shape {
	shape := Shape{Vars: vars[:len(subscripts)], Full: true}
	for d, subscript := range subscripts {
		var moving Affine
		var step int64
		for _, term := range subscript.Terms {
			if term.Var.Varies() {
				moving, step = moving.Add(term.Var.Affine().Times(term.Coef)), gcd(step, term.Coef)
			}
		}
		start := subscript.Sub(moving)
		if step <= 1 {
			step, moving, start = 1, subscript, Affine{}
		}
		shape.Steps, shape.Starts, shape.Full = append(shape.Steps, step), append(shape.Starts, start), shape.Full && step == 1
		domain = domain.And(Same(vars[d].Affine().Times(step), moving))
	}
	shape.Points, shape.Tight = s.Project(domain, shape.Vars...)
	shape.Full = shape.Full && shape.Tight
	return shape
}

// Contains reports whether shape takes in all of other, which has the same variables, wherever known holds.
func (s *Solver) Contains(shape, other Shape, known Polyhedron) bool {
	if !slices.Equal(shape.Steps, other.Steps) || !slices.EqualFunc(shape.Starts, other.Starts, Affine.Equal) {
		return false
	}
	inside := other.Points.And(known...)
	return !slices.ContainsFunc(shape.Points, func(c Constraint) bool { return !s.Implies(inside, c) })
}

// IsBounded reports whether every subscript of a shape has bounds.
func (s *Solver) IsBounded(shape Shape) bool {
	return !slices.ContainsFunc(shape.Vars, func(v *Var) bool {
		_, bounded := s.Range(s.NewVar("edge", Outer), []Image{{shape.Points, v.Affine()}}, nil)
		return !bounded
	})
}

// EachBox returns code that visits boxes which make up a bounded shape, given the first and the end of each subscript in turn.
// Where one subscript limits another, as in a triangle, there is a box for each of its values.
func (s *Solver) EachBox(shape Shape, known Polyhedron, visit func(edges []ir.Expr) ir.Stmt) []ir.Stmt {
	return s.eachBox(shape, 0, known, nil, visit)
}

func (s *Solver) eachBox(shape Shape, d int, known Polyhedron, edges []ir.Expr, visit func([]ir.Expr) ir.Stmt) []ir.Stmt {
	test := s.Gist(shape.Points.Settled(), known)
	if known = known.And(test...); d == len(shape.Vars) {
		return ir.When(test.Cond(), visit(edges))
	}
	v, counter := shape.Vars[d], s.NewVar("row", Outer)
	r, some := s.Range(counter, []Image{{shape.Points, v.Affine()}}, known)
	if !some {
		return nil
	}
	subscript := func(at Affine) Affine { return at.Times(shape.Steps[d]).Add(shape.Starts[d]) }
	if slices.ContainsFunc(shape.Points, func(c Constraint) bool { return c.Coef(v) != 0 && c.Without(v).Has((*Var).Varies) }) {
		at := subscript(counter.Affine())
		shape.Points = shape.Points.Substitute(Values{v: counter.Affine()})
		inner := s.eachBox(shape, d+1, known.And(r.Holds()...), append(slices.Clip(edges), at.Expr(), at.Plus(1).Expr()), visit)
		return ir.When(test.Cond(), ir.Count(counter.Symbol, r.First(), r.End(), ir.Int(1), inner...))
	}
	first, end := r.First(), r.End()
	if step := ir.Int(shape.Steps[d]); step.Int > 1 {
		first, end = addTo(ir.Bin(ir.Mul, step, first), shape.Starts[d].Expr()), addTo(ir.Bin(ir.Mul, step, r.Last()), shape.Starts[d].Plus(1).Expr())
	}
	shape.Points = shape.Points.Only(func(c Constraint) bool { return c.Coef(v) == 0 })
	return ir.When(test.Cond(), s.eachBox(shape, d+1, known, append(slices.Clip(edges), first, end), visit)...)
}

// ReadsOld reports whether r may read what its element held before its statement.
func (r Reference) ReadsOld() bool { return r.Read && (r.readsOld || r.Array.isScalar()) }

// IsCertain reports whether the source makes the access all over its domain, whatever the data.
func (r Reference) IsCertain() bool { return r.certain }

// IsSure reports whether every element that r names is known to exist.
func (r Reference) IsSure() bool {
	return r.Statement.countsOnly(r.Access) && !r.inDataLoop && (r.certain || r.Exists())
}

// Uncovered returns the instances of a read, in a few parts, that none of deps gives a value that is sure to have been written.
func (s *Solver) Uncovered(read Reference, deps []Dependence) []Polyhedron {
	const mostParts, mostWriters = 6, 4
	domain := read.Domain(read.Statement)
	var covered []Polyhedron
	for _, d := range deps {
		// An update needs the old value as much as the read would.
		updates := slices.ContainsFunc(d.From.Statement.Accesses, func(a *Access) bool { return a.Read && a.SameElement(d.From.Access) })
		if d.To == read && d.From.Array == read.Array && d.From.Overwrites && d.From.IsAffine() && !updates && len(covered) < mostWriters {
			covered = append(covered, d.Pairs)
		}
	}
	if len(covered) == 0 {
		return []Polyhedron{domain}
	}
	// The subscripts may have variables that the domain says nothing of.
	vars, near := varsOf(domain), Values{}
	for _, subscript := range read.Subscripts {
		vars = appendVars(vars, Polyhedron{{Affine: subscript}})
	}
	var far []*Var
	for _, v := range vars {
		if v.twin != nil {
			near[v.twin], far = v.Affine(), append(far, v.twin)
		}
	}
	parts, exact := s.Subtract(domain.Map(Affine.Far), covered, far...)
	if !exact || len(parts) > mostParts {
		return []Polyhedron{domain}
	}
	for i, part := range parts {
		parts[i] = part.Substitute(near)
	}
	return parts
}

func gcd(a, b int64) int64 {
	if b == 0 {
		return max(a, -a)
	}
	return gcd(b, a%b)
}
