package cpu

import (
	"maps"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// Launcher returns the host's code that runs a kernel on a device.
type Launcher func(*schedule.Kernel, Scope) []ir.Stmt

// Scope is the instances of some statements at one point of the generated code. Through it, a back end
// that makes outer loops of its own has the rest generated. It is immutable.
type Scope struct {
	g          *generator
	f          frame
	Statements []*poly.Statement
}

func (g *generator) kernel(n *schedule.Kernel, stmts []*poly.Statement, f frame) []ir.Stmt {
	f.amongSpaces, f.inStep, f.onDevice = false, true, true
	reserved := len(g.scratch)
	code := g.launch(n, Scope{g, f, stmts})
	if len(g.scratch) > reserved {
		remark.Bail(stmts[0].Span, "its scratch arrays are too large for the threads of a device")
	}
	return code
}

// Kept returns the region's kept temporaries so far.
func (s Scope) Kept() []*Kept { return s.g.kept }

// Node generates the instances that n runs.
func (s Scope) Node(n schedule.Node) []ir.Stmt { return tidy(ir.Seq(s.g.node(n, s.f)...)).Stmts }

// Only leaves out the other statements.
func (s Scope) Only(stmt *poly.Statement) Scope {
	s.Statements = []*poly.Statement{stmt}
	return s
}

// NewVar returns a variable for the caller to declare.
func (s Scope) NewVar(name string) *poly.Var { return s.g.solver.NewVar(name, poly.Outer) }

// Let returns a variable with its declaration.
func (s Scope) Let(name string, value ir.Expr) (poly.Affine, ir.Stmt) {
	v := s.NewVar(name)
	return v.Affine(), let(v, value)
}

// Range returns the times that the instances take on row, as those of a new variable.
func (s Scope) Range(row schedule.Row) poly.Range {
	return s.g.bounds(s.NewVar(row.Name), s.f.images(row, s.Statements, 1), s.f.known)
}

// Knowing returns the scope in which some constraints hold.
func (s Scope) Knowing(constraints ...poly.Constraint) Scope {
	s.f = s.f.knowing(constraints...)
	return s
}

// Enter returns the scope inside a loop that keeps the variable of r, a range of row, within it.
func (s Scope) Enter(row schedule.Row, r poly.Range) Scope {
	return s.Knowing(r.Holds()...).At(row, r.Var.Affine())
}

// At keeps the instances at one time on row.
func (s Scope) At(row schedule.Row, time poly.Affine) Scope {
	s.f = s.f.at(row, s.Statements, time)
	return s
}

// Between keeps the instances whose times on row are in [from, to).
func (s Scope) Between(row schedule.Row, from, to poly.Affine) Scope {
	s.f = s.f.confined(s.Statements, func(stmt *poly.Statement) poly.Polyhedron {
		return poly.Polyhedron{poly.AtLeast(row.Time[stmt], from), poly.Below(row.Time[stmt], to)}
	})
	return s
}

// Runs returns the test for whether stmt has an instance, if its domain has exact shadows.
func (s Scope) Runs(stmt *poly.Statement) ir.Expr {
	shadow, _ := s.g.solver.Project(s.f.instances[stmt].domain)
	return s.g.solver.Gist(shadow, s.f.known).Cond()
}

// Arithmetic fixes how an expression of stmt is computed.
func (s Scope) Arithmetic(e ir.Expr, stmt *poly.Statement) ir.Expr { return s.g.arithmetic(e, stmt) }

// Value restates an expression of stmt in terms of what is in scope.
func (s Scope) Value(e ir.Expr, stmt *poly.Statement) ir.Expr { return s.g.concrete(e, stmt, s.f) }

// HasStorage reports whether array is in memory, and not a temporary that is yet to get a place.
func (s Scope) HasStorage(array *poly.Array) bool {
	_, stored := s.f.storage[array]
	return stored || !array.IsTemporary()
}

// Storing puts every element of array in one place.
func (s Scope) Storing(array *poly.Array, place ir.Expr) Scope {
	s.f.storage = maps.Clone(s.f.storage)
	s.f.storage[array] = storage{base: place}
	return s
}

// Holding has some accesses, outside any further loop, use variables.
func (s Scope) Holding(variables map[*poly.Access]*ir.Symbol) Scope {
	s.f.held = variables
	return s
}

// Replacing gives statements other bodies, which update the shared arrays along with other threads.
func (s Scope) Replacing(bodies map[*poly.Statement]ir.Stmt, shared ...*poly.Array) Scope {
	s.f.bodies, s.f.posted = bodies, slices.Concat(s.f.posted, shared)
	return s
}

// Accumulate gives a variable of a reduction the place own, and says where a part is found that is to be combined. It must begin as start.
type Accumulate func(r *schedule.Reduction, name string, start ir.Expr) (own, part ir.Expr)

// Fold returns the scope in which accumulators take the place of the reductions' totals, and the code that takes a part into those totals.
// Every call asks for the same variables in the same order.
func (s Scope) Fold(reductions []*schedule.Reduction, accumulate Accumulate) (inner Scope, combine []ir.Stmt) {
	inner, code := s, &reduction{met: map[*schedule.Reduction]ir.Expr{}}
	inner.f.storage, inner.f.tracking, inner.f.met = maps.Clone(s.f.storage), map[*ir.Symbol]ir.Stmt{}, code.met
	for _, r := range reductions {
		code.own = func(name string, start ir.Expr) (own, part ir.Expr) { return accumulate(r, name, start) }
		if references := poly.References(s.Statements, r.Array); len(references) > 0 {
			s.g.fold(r, references, code, s.f, &inner.f)
		}
	}
	return inner, code.combine
}
