package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Mesh is a time loop seen as sweeps over sets of elements. Set 0 is the nodes, to which index arrays link the others.
// Any numbering of the elements that keeps their order gives the same results, so each space can run a part of the mesh as if it were all.
type Mesh struct {
	// Members are the bases that have one record for each element of a set.
	Members map[*poly.Base]*Member
	Sweeps  []*Sweep
}

// Member is an array with a Record of some bytes for each element of a Set.
type Member struct {
	Set    int
	Record ir.Expr
	Links  []Link
}

// Link is an integer in a record, at Offset bytes, that names a node.
type Link struct{ Offset, Size int64 }

// Sweep is a loop over the first Extent elements of a Set.
type Sweep struct {
	Loop   *poly.Loop
	Set    int
	Extent poly.Affine
	// Gathers are read at linked nodes, and Changes are written. Scatters is set if some are at linked nodes.
	Gathers, Changes []*poly.Base
	Scatters         bool
}

// SweepOf returns the sweep that s is in, or nil.
func (m *Mesh) SweepOf(s *poly.Statement) *Sweep {
	if at := slices.IndexFunc(m.Sweeps, func(sweep *Sweep) bool { return s.In(sweep.Loop) }); at >= 0 {
		return m.Sweeps[at]
	}
	return nil
}

// meshFinder works out which loops and arrays go over which set.
type meshFinder struct {
	Mesh
	model *poly.Model
	// links are the index arrays.
	links []*poly.Array
}

// MeshOf returns the mesh that a model's one time loop works on, or nil.
func MeshOf(model *poly.Model) *Mesh {
	f := &meshFinder{Mesh: Mesh{Members: map[*poly.Base]*Member{}}, model: model}
	var references []poly.Reference
	for _, s := range model.Statements {
		if len(s.Loops) == 0 || s.Loops[0] != model.Statements[0].Loops[0] || s.Peeks || len(s.Requests) > 0 {
			return nil
		}
		for _, a := range s.Accesses {
			if a.Array.Hidden || a.Array.Pinned || a.Array.Indirect() {
				return nil
			}
			if a.Array.Base != nil {
				references = append(references, poly.Reference{Statement: s, Access: a})
			}
		}
	}
	f.findSets(references)
	if len(f.links) == 0 || f.SweepOf(model.Statements[0]) != nil && f.SweepOf(model.Statements[0]).Loop == model.Statements[0].Loops[0] ||
		slices.ContainsFunc(f.Sweeps, func(sweep *Sweep) bool { return !f.measure(sweep) }) ||
		slices.ContainsFunc(references, func(r poly.Reference) bool { return !f.admit(r) }) ||
		slices.ContainsFunc(model.Statements, func(s *poly.Statement) bool { return !f.isBlindToNumbers(s) }) {
		return nil
	}
	return &f.Mesh
}

// HasMeshLoop reports whether a model has a time loop that reaches, through an index array, what it writes.
func HasMeshLoop(model *poly.Model) bool {
	return slices.ContainsFunc(model.Statements, func(s *poly.Statement) bool {
		return slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
			link := linkOf(poly.Reference{Statement: s, Access: a})
			return link != nil && a.Array.Base.Written && slices.Index(s.Loops, elementLoop(*link)) > 0
		})
	})
}

// elementOf returns the variable that chooses the record of r, which comes first in its leading subscript, or nil.
func elementOf(r poly.Reference) (element *poly.Var) {
	if r.Array.Base == nil {
		return nil
	}
	var longest int64
	for _, term := range r.Subscripts[0].Terms {
		if term.Var.Varies() && term.Coef > longest {
			element, longest = term.Var, term.Coef
		}
	}
	return element
}

func elementLoop(r poly.Reference) *poly.Loop {
	if at := slices.Index(r.Statement.Iterators(), elementOf(r)); at >= 0 {
		return r.Statement.Loops[at]
	}
	return nil
}

// linkOf returns the read of an integer that chooses the record of r, or nil.
func linkOf(r poly.Reference) *poly.Reference {
	element := elementOf(r)
	if element == nil || !poly.IsUnknown(element) {
		return nil
	}
	value := r.Statement.Unknowns[element.Symbol]
	if cast, ok := value.(*ir.Convert); ok {
		value = cast.X
	}
	link := poly.Reference{Statement: r.Statement, Access: r.Statement.AccessAt(value)}
	if link.Access == nil || !link.Array.Elem.IsInteger() || link.Array.Elem.Size() < ir.Int32.Size() || elementLoop(link) == nil {
		return nil
	}
	return &link
}

// findSets starts from the arrays that are written and reached through links, and takes in all that goes with those.
// What it puts in the wrong set is found out later.
func (f *meshFinder) findSets(references []poly.Reference) {
	sets := 1
	for grown := true; grown; {
		before := len(f.Members) + len(f.Sweeps) + len(f.links)
		for _, r := range references {
			base, loop := r.Array.Base, elementLoop(r)
			sweep := slices.IndexFunc(f.Sweeps, func(sweep *Sweep) bool { return sweep.Loop == loop })
			switch link := linkOf(r); {
			case link != nil && (base.Written || f.Members[base] != nil || slices.Contains(f.links, link.Array)):
				if f.Members[base] == nil {
					f.Members[base] = &Member{}
				}
				if !slices.Contains(f.links, link.Array) {
					f.links = append(f.links, link.Array)
				}
			case sweep >= 0 && f.Members[base] == nil:
				f.Members[base] = &Member{Set: f.Sweeps[sweep].Set}
			case sweep < 0 && loop != nil && f.Members[base] != nil:
				f.Sweeps = append(f.Sweeps, &Sweep{Loop: loop, Set: f.Members[base].Set})
			}
		}
		if grown = len(f.Members)+len(f.Sweeps)+len(f.links) > before; grown {
			continue
		}
		if at := slices.IndexFunc(f.links, func(link *poly.Array) bool { return f.Members[link.Base] == nil }); at >= 0 {
			f.Members[f.links[at].Base], sets, grown = &Member{Set: sets}, sets+1, true
		}
	}
}

// measure sets the extent of a sweep, and reports whether it has one and counts up from 0.
func (f *meshFinder) measure(sweep *Sweep) bool {
	loop := sweep.Loop
	start := poly.AtLeast(loop.Iterator.Affine(), poly.Affine{})
	limits := loop.Bounds.Only(func(c poly.Constraint) bool { return !c.Equal(start.Affine) })
	if loop.Descending || len(loop.Bounds) != 2 || len(limits) != 1 || limits[0].Coef(loop.Iterator) != -1 {
		return false
	}
	sweep.Extent = limits[0].Without(loop.Iterator).Plus(1)
	return !sweep.Extent.Has((*poly.Var).Varies)
}

// admit notes what a reference does, and reports whether that keeps its meaning in a part of the mesh.
func (f *meshFinder) admit(r poly.Reference) bool {
	base, sweep := r.Array.Base, f.SweepOf(r.Statement)
	member := f.Members[base]
	if member == nil {
		return sweep == nil || !r.Write && !r.Uses(sweep.Loop.Iterator)
	}
	link := linkOf(r)
	linked := link != nil && slices.Contains(f.links, link.Array)
	if sweep == nil || linked && member.Set != 0 || !linked && (elementLoop(r) != sweep.Loop || member.Set != sweep.Set) || !f.staysInRecord(r, member, sweep) {
		return false
	}
	if slices.Contains(f.links, r.Array) && (r.Write || linked || !f.addLinks(r, member)) {
		return false
	}
	inSweep := poly.References(without(f.model.Statements, func(s *poly.Statement) bool { return !s.In(sweep.Loop) }), r.Array)
	written := slices.ContainsFunc(inSweep, func(other poly.Reference) bool { return other.Write })
	if r.Write && !slices.Contains(sweep.Changes, base) {
		sweep.Changes = append(sweep.Changes, base)
	}
	switch {
	case linked && written:
		sweep.Scatters = true
		return sweep.Set != 0 && r.Write && feedsOnlyItself(r.Statement, r.Statement.Body, r.Access)
	case linked && base.Written && !slices.Contains(sweep.Gathers, base):
		sweep.Gathers = append(sweep.Gathers, base)
	}
	return true
}

// staysInRecord reports whether r is within its element's record, whose size it sets.
func (f *meshFinder) staysInRecord(r poly.Reference, member *Member, sweep *Sweep) bool {
	element := elementOf(r)
	width, rest := r.Subscripts[0].Coef(element), r.Subscripts[0].Without(element)
	layout, plain := r.Array.Layout()
	if !plain || slices.ContainsFunc(append([]poly.Affine{rest}, r.Subscripts[1:]...), func(a poly.Affine) bool { return a.Coef(sweep.Loop.Iterator) != 0 }) {
		return false
	}
	record, domain := ir.Bin(ir.Mul, ir.Int(width), layout.Strides[0]), r.Domain(r.Statement)
	if member.Record == nil {
		member.Record = record
	}
	return ir.Equal(member.Record, record) && f.model.Solver.Implies(domain, poly.AtLeast(rest, poly.Affine{})) && f.model.Solver.Implies(domain, poly.Below(rest, poly.Constant(width)))
}

// addLinks notes where in a record the integers are that r reads, if they are a few at known places.
func (f *meshFinder) addLinks(r poly.Reference, member *Member) bool {
	const mostLinks = 32
	layout, _ := r.Array.Layout()
	offset := poly.Constant(layout.Offset)
	for d, subscript := range r.Subscripts {
		stride, fixed := ir.IntValue(layout.Strides[d])
		if subscript = subscript.Without(elementOf(r)); !fixed && !subscript.Equal(poly.Affine{}) {
			return false
		}
		offset = offset.Add(subscript.Times(stride))
	}
	offsets, bounded := f.model.Solver.Range(f.model.Solver.NewVar("offset", poly.Outer), []poly.Image{{Domain: r.Domain(r.Statement), Value: offset}}, nil)
	if !bounded {
		return false
	}
	first, firstFixed := ir.IntValue(offsets.First())
	last, lastFixed := ir.IntValue(offsets.Last())
	size := r.Array.Elem.Size()
	for at := first; firstFixed && lastFixed && at <= last && len(member.Links) <= mostLinks; at += size {
		if !slices.Contains(member.Links, Link{at, size}) {
			member.Links = append(member.Links, Link{at, size})
		}
	}
	return firstFixed && lastFixed && len(member.Links) <= mostLinks
}

// feedsOnlyItself reports whether what part reads through a, which is wrong at another space's node, can reach nothing but that element.
func feedsOnlyItself(s *poly.Statement, part ir.Stmt, a *poly.Access) bool {
	if s.Subscripts(a) {
		return false
	}
	reads := func(e ir.Expr) bool { return ir.Mentions(e, a.Slot) }
	if assign, ok := part.(*ir.Assign); ok && reads(assign.Value) {
		return ir.SymbolOf(assign.Place) == a.Slot && !ir.Any(assign.Value, func(e ir.Expr) bool { return poly.MayTrap(e) && reads(e) })
	}
	if _, assigns := part.(*ir.Assign); !assigns && slices.ContainsFunc(ir.Slots(part), func(slot *ir.Expr) bool { return reads(*slot) }) {
		return false
	}
	return !slices.ContainsFunc(ir.Children(part), func(child ir.Stmt) bool { return !feedsOnlyItself(s, child, a) })
}

// isBlindToNumbers reports whether s uses the numbers of elements only to find their records, and keeps nothing from one element to the next.
func (f *meshFinder) isBlindToNumbers(s *poly.Statement) bool {
	sweep := f.SweepOf(s)
	if sweep == nil {
		return true
	}
	iterator := sweep.Loop.Iterator
	var isNumber func(e ir.Expr) bool
	isNumber = func(e ir.Expr) bool {
		if a := s.AccessAt(e); a != nil {
			return slices.Contains(f.links, a.Array)
		}
		if value := s.Unknowns[ir.SymbolOf(e)]; value != nil {
			return isNumber(value)
		}
		return ir.SymbolOf(e) == iterator.Symbol || !testsSign(s, e) && slices.ContainsFunc(ir.Operands(e), isNumber)
	}
	usesNumber := ir.Find(s.Body, func(part ir.Stmt) bool {
		return slices.ContainsFunc(ir.Slots(part), func(slot *ir.Expr) bool { return isNumber(*slot) })
	}) != nil
	return !usesNumber && !slices.ContainsFunc(f.Sweeps, func(other *Sweep) bool { return other != sweep && s.In(other.Loop) }) &&
		!slices.ContainsFunc(s.Domain, func(c poly.Constraint) bool { return c.Coef(iterator) != 0 && !sweep.Loop.Bounds.States(c) }) &&
		!slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
			r := poly.Reference{Statement: s, Access: a}
			if a.Array.Base == nil && a.Write && !slices.Contains(a.Array.Private, sweep.Loop) {
				return true
			}
			return slices.ContainsFunc(a.Subscripts[len(a.Array.Private):], func(subscript poly.Affine) bool {
				return subscript.Has(func(v *poly.Var) bool {
					return (f.Members[a.Array.Base] == nil || v != elementOf(r) || !subscript.Equal(a.Subscripts[0])) && isNumber(ir.Ref(v.Symbol))
				})
			})
		})
}

// testsSign reports whether e asks only whether an element is negative, or which negative number it is, as a mark for a missing neighbour.
func testsSign(s *poly.Statement, e ir.Expr) bool {
	test, ok := e.(*ir.Binary)
	if !ok || !test.Op.IsComparison() || s.AccessAt(test.X) == nil || !ir.ScalarOf(test.X.Type()).IsSigned() {
		return false
	}
	limit, constant := ir.IntValue(test.Y)
	return constant && (limit < 0 || limit == 0 && (test.Op == ir.Lt || test.Op == ir.Ge))
}

// DistributeMesh is [Distribute] for a model that has a mesh. Each phase is a sweep, or other work that every space repeats.
func DistributeMesh(model *poly.Model, mesh *Mesh, options Options) Node {
	return newPlanner(model, options).sweeps(newGroup(model), mesh)
}

func (p *planner) sweeps(g group, mesh *Mesh) (nodes Sequence) {
	for rest := g.stmts; len(rest) > 0; {
		open := g.open(rest[0])
		stmts := rest[:max(1, countLeading(rest, func(s *poly.Statement) bool { return len(open) > 0 && s.In(open[0]) }))]
		part := g.only(func(s *poly.Statement) bool { return slices.Contains(stmts, s) })
		switch sweep := mesh.SweepOf(stmts[0]); {
		case sweep != nil && sweep.Loop == open[0]:
			phase := &Phase{Order: Swept, Cuts: []Cut{p.cutAlong(part, part.row(sweep.Loop))}, Sweep: sweep}
			// The threads' inspector would go through the links again in every sweep.
			if part = part.confine(phase.Within); sweep.Scatters {
				phase.Body = Sequence{&Serial{Body: p.nest(part)}}
			} else {
				phase.Body = p.steps(part)
			}
			nodes = append(nodes, phase)
		case slices.ContainsFunc(stmts, func(s *poly.Statement) bool { return mesh.SweepOf(s) != nil }):
			row := part.row(open[0])
			nodes = append(nodes, &Loop{Row: row, Body: p.sweeps(part.enter(row), mesh)})
		default:
			nodes = append(nodes, p.repeated(g, part))
		}
		rest = rest[len(stmts):]
	}
	return nodes
}
