package poly

import (
	"maps"

	"heddle/internal/ir"
)

// scan returns loops over the points of p, whose only variables that vary are vars.
// body is given the value of each, and what is then known.
func (s *Solver) scan(p Polyhedron, vars []*Var, at Values, known Polyhedron, body func(Values, Polyhedron) []ir.Stmt) []ir.Stmt {
	test := s.Gist(p.Settled(), known)
	if known = known.And(test...); len(vars) == 0 {
		return ir.When(test.Cond(), body(at, known)...)
	}
	counter := s.NewVar(vars[0].Symbol.Name, Outer)
	r, some := s.Range(counter, []Image{{p, vars[0].Affine()}}, known)
	if !some {
		return nil
	}
	inner := Values{vars[0]: counter.Affine()}
	maps.Copy(inner, at)
	loop := ir.Count(counter.Symbol, r.First(), r.End(), ir.Int(1), s.scan(p.Substitute(inner), vars[1:], inner, known.And(r.Holds()...), body)...)
	return ir.When(test.Cond(), loop)
}
