package poly

import (
	"slices"

	"heddle/internal/isl"
)

// matrix is space in which to spell a polyhedron for isl. What a method returns lasts until its next call.
type matrix struct {
	vars         []*Var
	cells        []int64
	equal, above [][]int64
}

// varsOf returns the variables of p, sorted.
func (m *matrix) varsOf(p Polyhedron) []*Var {
	m.vars = appendVars(m.vars[:0], p)
	return m.vars
}

// appendVars adds the variables of p to a sorted set.
func appendVars(vars []*Var, p Polyhedron) []*Var {
	for _, c := range p {
		for _, term := range c.Terms {
			if !slices.Contains(vars, term.Var) {
				vars = append(vars, term.Var)
			}
		}
	}
	slices.SortFunc(vars, (*Var).Compare)
	return vars
}

func (m *matrix) systemOf(p Polyhedron, vars []*Var) isl.System {
	width := len(vars) + 1
	m.cells = append(m.cells[:0], make([]int64, len(p)*width)...)
	m.equal, m.above = m.equal[:0], m.above[:0]
	for i, c := range p {
		row := m.cells[i*width:][:width]
		row[0] = c.Const
		for _, term := range c.Terms {
			row[slices.Index(vars, term.Var)+1] = term.Coef
		}
		if c.Exactly {
			m.equal = append(m.equal, row)
		} else {
			m.above = append(m.above, row)
		}
	}
	return isl.System{Dims: len(vars), Equal: m.equal, Above: m.above}
}

func systemOf(p Polyhedron, vars []*Var) isl.System { return new(matrix).systemOf(p, vars) }

func keyOf(system isl.System) string { return string(system.AppendKey(nil)) }

func affineOf(row []int64, vars []*Var) Affine {
	a := Constant(row[0])
	for d, coef := range row[1:] {
		if coef != 0 {
			a.Terms = append(a.Terms, Term{vars[d], coef})
		}
	}
	slices.SortFunc(a.Terms, func(x, y Term) int { return x.Var.Compare(y.Var) })
	return a
}

func polyhedronOf(system isl.System, vars []*Var) Polyhedron {
	var constraints []Constraint
	for i, row := range slices.Concat(system.Equal, system.Above) {
		constraints = append(constraints, Constraint{affineOf(row, vars), i < len(system.Equal)})
	}
	return Polyhedron(nil).And(constraints...)
}
