package gpu

import (
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// run is the box around some rows as one run of positions, [first, end). For one row a position is its time.
// Several are numbered in their own order, and a position past the end is past that of the first.
type run struct {
	name       string
	rows       []schedule.Row
	first, end ir.Expr
	ranges     []poly.Range
	extents    []ir.Expr
}

// newRun also returns the declarations that it needs.
func newRun(at cpu.Scope, rows []schedule.Row, role string) (*run, []ir.Stmt) {
	if len(rows) == 1 {
		r := at.Range(rows[0])
		return &run{name: rows[0].Name, rows: rows, first: r.First(), end: r.End(), ranges: []poly.Range{r}}, nil
	}
	u := &run{name: role, rows: rows, first: ir.Int(0)}
	var code []ir.Stmt
	for _, row := range rows {
		r := at.Range(row)
		extent := ir.Bin(ir.Max, r.Extent(), ir.Int(1))
		if _, fixed := ir.IntValue(extent); !fixed {
			count := ir.Let(row.Name+"_count", extent)
			code, extent = append(code, count), ir.Ref(count.Symbol)
		}
		u.ranges, u.extents = append(u.ranges, r), append(u.extents, extent)
	}
	u.end = ir.Fold(ir.Mul, u.extents...)
	return u, code
}

// at returns the scope at a position that is not before the first, and the declarations that it needs. With inside, it is before the end too.
func (u *run) at(scope cpu.Scope, position ir.Expr, inside bool) (cpu.Scope, []ir.Stmt) {
	time, declare := scope.Let(u.name, position)
	code, rest := []ir.Stmt{declare}, time.Expr()
	for i, row := range slices.Backward(u.rows) {
		if index := rest; len(u.rows) > 1 {
			if i > 0 {
				index, rest = ir.Bin(ir.Rem, rest, u.extents[i]), ir.Bin(ir.Div, rest, u.extents[i])
			}
			time, declare = scope.Let(row.Name, ir.Bin(ir.Add, u.ranges[i].First(), index))
			code = append(code, declare)
		}
		r := u.ranges[i]
		holds := r.Holds().Only(func(c poly.Constraint) bool { return inside || c.Coef(r.Var) > 0 })
		scope = scope.Knowing(holds.Substitute(poly.Values{r.Var: time})...).At(row, time)
	}
	return scope, code
}
