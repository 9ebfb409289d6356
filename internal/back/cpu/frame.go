package cpu

import (
	"maps"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// frame is what the enclosing generated code has settled. It is immutable.
type frame struct {
	instances map[*poly.Statement]instances
	// known holds of the variables in scope.
	known poly.Polyhedron
	// tiles are the enclosing tiles, outermost first, and loops the enclosing loops' rows.
	tiles   []tile
	loops   []schedule.Row
	storage map[*poly.Array]storage
	// held gives the variables that hold some elements for the length of the innermost loop.
	held   map[*poly.Access]*ir.Symbol
	packed map[*poly.Access]pack
	// tracking holds the statements that must follow each update of a reduction's slot.
	tracking map[*ir.Symbol]ir.Stmt
	// bodies take the place of the statements' own where updates to the posted arrays are put off, or left to other tiles.
	bodies map[*poly.Statement]ir.Stmt
	posted schedule.Ledger
	// lockstep, if not nil, counts the enclosing loop that runs so.
	lockstep *poly.Var
	// met holds, for the tracked reductions of the enclosing phase, what this memory space has met.
	met map[*schedule.Reduction]ir.Expr
	// amongSpaces is set outside the phases of a plan that has them, where no element may be touched.
	amongSpaces bool
	// onDevice is set inside a device's kernel.
	onDevice bool
	// inStep is set inside a step, where one thread runs.
	inStep bool
	// acrossStages is set between the stages of a relay, which are functions of their own.
	acrossStages bool
}

// instances are those of a statement that remain to be run.
type instances struct {
	domain poly.Polyhedron
	// values gives the iterators that generated loops have replaced.
	values poly.Values
}

type tile struct {
	schedule.Axis
	// strip is set for a tile of one thread's own nest, whose loop is likely innermost.
	strip bool
}

func newFrame(model *poly.Model) frame {
	f := frame{instances: map[*poly.Statement]instances{}, storage: map[*poly.Array]storage{}}
	for _, s := range model.Statements {
		f.instances[s] = instances{domain: s.Domain}
	}
	return f
}

// time returns the position of s on row, in terms of what is in scope and of the iterators that are left.
func (f frame) time(row schedule.Row, s *poly.Statement) poly.Affine {
	return row.Time[s].Substitute(f.instances[s].values)
}

// images returns sign times the positions that the statements take on row.
func (f frame) images(row schedule.Row, stmts []*poly.Statement, sign int64) []poly.Image {
	images := make([]poly.Image, len(stmts))
	for i, s := range stmts {
		images[i] = poly.Image{Domain: f.instances[s].domain, Value: f.time(row, s).Times(sign)}
	}
	return images
}

// subscripts returns those of r, in terms of what is in scope and of the iterators that are left.
func (f frame) subscripts(r poly.Reference) []poly.Affine {
	subscripts := make([]poly.Affine, len(r.Subscripts))
	for d, subscript := range r.Subscripts {
		subscripts[d] = subscript.Substitute(f.instances[r.Statement].values)
	}
	return subscripts
}

func (f frame) knowing(constraints ...poly.Constraint) frame {
	f.known = f.known.And(constraints...)
	return f
}

func (f frame) changing(stmts []*poly.Statement, change func(*poly.Statement, instances) instances) frame {
	f.instances = maps.Clone(f.instances)
	for _, s := range stmts {
		f.instances[s] = change(s, f.instances[s])
	}
	return f
}

// confined keeps the instances that satisfy constraints, which speak of the statements' own iterators.
func (f frame) confined(stmts []*poly.Statement, constraints func(*poly.Statement) poly.Polyhedron) frame {
	return f.changing(stmts, func(s *poly.Statement, in instances) instances {
		in.domain = in.domain.And(constraints(s).Substitute(in.values)...)
		return in
	})
}

// at keeps the instances at one position of row, solving for an iterator where it can.
func (f frame) at(row schedule.Row, stmts []*poly.Statement, time poly.Affine) frame {
	f.loops = append(slices.Clip(f.loops), row)
	return f.changing(stmts, func(s *poly.Statement, in instances) instances {
		excess := f.time(row, s).Sub(time)
		for _, term := range slices.Backward(excess.Terms) {
			if term.Var.Varies() && term.Coef*term.Coef == 1 {
				return in.with(term.Var, excess.Without(term.Var).Times(-term.Coef))
			}
		}
		in.domain = in.domain.And(poly.Same(excess, poly.Affine{}))
		return in
	})
}

// with replaces an iterator by its value.
func (in instances) with(iterator *poly.Var, value poly.Affine) instances {
	solved := poly.Values{iterator: value}
	result := instances{domain: in.domain.Substitute(solved), values: maps.Clone(solved)}
	for v, old := range in.values {
		result.values[v] = old.Substitute(solved)
	}
	return result
}

// inTile keeps the instances in the tile in hand of an axis whose positions have the given range.
func (f frame) inTile(t tile, stmts []*poly.Statement, r poly.Range) frame {
	f.tiles = append(slices.Clip(f.tiles), t)
	from, last := t.From.Affine(), t.To.Affine().Plus(-1)
	f = f.knowing(poly.AtLeast(last, from))
	for _, edge := range []poly.Affine{from, last} {
		f = f.knowing(r.Holds().Substitute(poly.Values{r.Var: edge})...)
	}
	return f.confined(stmts, t.Within)
}
