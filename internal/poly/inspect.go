package poly

import (
	"slices"

	"heddle/internal/ir"
)

// innerCounter describes a loop inside a statement. If its bounds depend on data, they are first and end.
type innerCounter struct{ first, end ir.Expr }

// inspection finds, before the region runs, the least and greatest value of an unknown.
type inspection struct {
	least, greatest *Var
	// values are the first and the end of a run of values, in terms of vars, at each point of domain.
	values [2]ir.Expr
	domain Polyhedron
	vars   []*Var
	loops  []ir.Stmt
	reads  []*Array
}

// Inspector is the code that finds the bounds of subscripts that depend on data.
type Inspector struct {
	// Declarations give the bounds of an empty range, which Scans widen.
	Declarations []ir.Stmt
	// Scans read only what the source is sure to read, provided that the model's guards hold.
	Scans []ir.Stmt
	// Reads are the arrays that they read.
	Reads []*Array
	// Fit holds afterwards unless some value was too large to compute addresses from, and so was cut off.
	Fit ir.Expr
}

// Inspector returns the code behind the ranges that the model has given so far. Each loop runs on the given threads.
func (m *Model) Inspector(threads ir.Expr) Inspector {
	// Far enough out to be empty, and near enough for any stride not to overflow.
	const far = 1 << 36
	code := Inspector{Fit: ir.Truth(true)}
	for _, in := range m.inspections {
		code.Declarations = append(code.Declarations,
			&ir.Declare{Symbol: in.least.Symbol, Init: ir.Int(far)}, &ir.Declare{Symbol: in.greatest.Symbol, Init: ir.Int(-far)})
		code.Reads = append(code.Reads, in.reads...)
		least, greatest := ir.Ref(in.least.Symbol), ir.Ref(in.greatest.Symbol)
		code.Fit = ir.Fold(ir.And, code.Fit, ir.Bin(ir.Gt, least, ir.Int(-far)), ir.Bin(ir.Lt, greatest, ir.Int(far)))
		code.Scans = append(code.Scans,
			&ir.Parallel{Threads: threads, Least: in.least.Symbol, Greatest: in.greatest.Symbol, Body: ir.Seq(in.loops...)},
			&ir.Assign{Place: least, Value: ir.Bin(ir.Max, least, ir.Int(-far))},
			&ir.Assign{Place: greatest, Value: ir.Bin(ir.Min, greatest, ir.Int(far))})
	}
	return code
}

// subscriptRange returns the values that subscript d of the references takes in a whole run, where fixed holds of them.
func (m *Model) subscriptRange(references []Reference, d int, fixed func(Reference) Polyhedron) (Range, bool) {
	images := make([]Image, len(references))
	for i, r := range references {
		images[i] = Image{r.Domain(r.Statement), r.Subscripts[d]}
		if fixed != nil {
			images[i].Domain = images[i].Domain.And(fixed(r)...)
		}
	}
	return m.Solver.Range(m.Solver.NewVar("subscript", Outer), images, nil)
}

// SubscriptRange returns the array region, in dimension d, that the references
// touch in a whole run. Where that depends on data, the [Inspector] finds it if it can.
func (m *Model) SubscriptRange(references []Reference, d int) (Range, bool) {
	return m.inspectedRange(references, d, func(Reference) Polyhedron { return nil })
}

func (m *Model) inspectedRange(references []Reference, d int, fixed func(Reference) Polyhedron) (Range, bool) {
	before := len(m.inspections)
	r, bounded := m.subscriptRange(references, d, func(r Reference) Polyhedron {
		constraints := fixed(r)
		if _, bounded := m.subscriptRange([]Reference{r}, d, nil); !bounded {
			for _, term := range r.Subscripts[d].Terms {
				constraints = constraints.And(m.inspect(r, term.Var)...)
			}
		}
		return constraints
	})
	if !bounded {
		m.inspections = m.inspections[:before]
	}
	return r, bounded
}

// inspect returns bounds on a variable of r's subscripts that an inspection can find, or nil.
func (m *Model) inspect(r Reference, v *Var) Polyhedron {
	s := r.Statement
	count, isCounter := s.counters[v]
	if !IsUnknown(v) || isCounter && count.first == nil {
		return nil
	}
	in := &inspection{values: [2]ir.Expr{s.Unknowns[v.Symbol]}, domain: s.Domain}
	if isCounter {
		in.values = [2]ir.Expr{ir.Cast(ir.Int64, count.first), ir.Cast(ir.Int64, count.end)}
	}
	for i, value := range in.values {
		if value != nil && !m.restate(in, r, &in.values[i]) {
			return nil
		}
	}
	for _, used := range in.vars {
		if s.counters[used].first != nil {
			// The rows of a sparse matrix together fill one range, which is read straight through.
			if len(in.vars) > 1 || slices.Contains(varsOf(in.domain), used) {
				return nil
			}
			if in.domain = m.inspect(r, used); in.domain == nil {
				return nil
			}
		}
	}
	var exact bool
	if in.domain, exact = m.Solver.Project(in.domain, in.vars...); !exact {
		return nil
	}
	if at := slices.IndexFunc(m.inspections, in.same); at >= 0 {
		in = m.inspections[at]
	} else {
		m.add(in, r.Array.Name)
	}
	return Polyhedron{AtLeast(v.Affine(), in.least.Affine()), AtLeast(in.greatest.Affine(), v.Affine())}
}

// restate rewrites a value of r's statement so that it can be computed ahead, and notes what it varies with.
// It fails unless the value reads only what the region leaves alone and is sure to read.
func (m *Model) restate(in *inspection, r Reference, value *ir.Expr) bool {
	s, possible := r.Statement, !ir.Any(*value, MayTrap)
	candidates := s.Iterators()
	for counter := range s.counters {
		candidates = append(candidates, counter)
	}
	*value = ir.Rewrite(*value, func(e ir.Expr) ir.Expr {
		a := s.AccessAt(e)
		if a == nil {
			return nil
		}
		written := slices.ContainsFunc(m.overlapping(a.Array), func(other Reference) bool { return other.Write })
		if written || !a.certain || a.Array.Base == nil || len(m.Solver.Gist(a.Within, r.Domain(s))) > 0 {
			possible = false
			return e
		}
		in.domain, in.reads = in.domain.And(a.Within...), append(in.reads, a.Array)
		subscripts := make([]ir.Expr, len(a.Subscripts))
		for d, subscript := range a.Subscripts {
			subscripts[d] = subscript.Expr()
		}
		return a.Array.Place(subscripts)
	})
	ir.Visit(*value, func(e ir.Expr) {
		sym := ir.SymbolOf(e)
		if at := slices.IndexFunc(candidates, func(v *Var) bool { return v.Symbol == sym }); at >= 0 {
			in.vars = append(in.vars, candidates[at])
		} else if sym != nil {
			possible = possible && slices.ContainsFunc(m.Inputs, func(input *Input) bool { return input.Symbol == sym })
		}
	})
	slices.SortFunc(in.vars, (*Var).Compare)
	in.vars = slices.Compact(in.vars)
	return possible
}

// same reports whether two inspections look at the same values.
func (in *inspection) same(other *inspection) bool {
	if len(in.vars) != len(other.vars) || (in.values[1] == nil) != (other.values[1] == nil) {
		return false
	}
	values, symbols := Values{}, map[*ir.Symbol]ir.Expr{}
	for i, v := range in.vars {
		values[v], symbols[v.Symbol] = other.vars[i].Affine(), ir.Ref(other.vars[i].Symbol)
	}
	for i, value := range in.values {
		if value != nil && !ir.Equal(ir.Substitute(value, symbols), other.values[i]) {
			return false
		}
	}
	return in.domain.Substitute(values).Equal(other.domain)
}

func (m *Model) add(in *inspection, array string) {
	in.least, in.greatest = m.Solver.NewVar(array+"_least", Param), m.Solver.NewVar(array+"_greatest", Param)
	widen := func(bound *Var, op ir.Op, value ir.Expr) ir.Stmt {
		return &ir.Assign{Place: ir.Ref(bound.Symbol), Value: ir.Bin(op, ir.Ref(bound.Symbol), value)}
	}
	in.loops = m.Solver.scan(in.domain, in.vars, nil, nil, func(at Values, _ Polyhedron) []ir.Stmt {
		symbols := map[*ir.Symbol]ir.Expr{}
		for v, value := range at {
			symbols[v.Symbol] = value.Expr()
		}
		first := ir.Substitute(in.values[0], symbols)
		if in.values[1] == nil {
			return []ir.Stmt{widen(in.least, ir.Min, first), widen(in.greatest, ir.Max, first)}
		}
		end := ir.Substitute(in.values[1], symbols)
		return ir.When(ir.Bin(ir.Lt, first, end), widen(in.least, ir.Min, first), widen(in.greatest, ir.Max, ir.Bin(ir.Sub, end, ir.Int(1))))
	})
	m.inspections = append(m.inspections, in)
}
