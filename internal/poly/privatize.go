package poly

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// largestCopy is the number of elements past which a private array costs more in cache misses and page faults than it gains.
const largestCopy = 1 << 20

// Privatize gives each iteration of a loop its own copy of the scalars and
// scratch arrays that it writes before it reads them, which removes the
// dependences that come only from reusing storage. Where the last values are
// needed afterwards, new statements copy them out. Back ends shrink the copies
// to what the schedule keeps alive at once.
func (m *Model) Privatize(source Source) {
	var loops []*Loop
	for _, s := range m.Statements {
		for _, loop := range s.Loops {
			if !slices.Contains(loops, loop) {
				loops = append(loops, loop)
			}
		}
	}
	for _, loop := range loops {
		m.privatizeIn(loop, source)
	}
	m.dropUnread()
}

func (m *Model) inside(loop *Loop) []*Statement {
	return slices.DeleteFunc(slices.Clone(m.Statements), func(s *Statement) bool { return !s.In(loop) })
}

func (m *Model) privatizeIn(loop *Loop, source Source) {
	stmts := m.inside(loop)
	private := stmts[0].Loops[:slices.Index(stmts[0].Loops, loop)+1]
	var scratch, rest []*Array
	provided, elements := map[*Array][]Guard{}, map[*Array]float64{}
	for _, array := range ArraysOf(stmts) {
		references := References(stmts, array)
		reads := slices.ContainsFunc(references, func(r Reference) bool { return r.Read })
		if slices.Contains(array.Private, loop) || !slices.ContainsFunc(references, func(r Reference) bool { return r.Write }) ||
			!reads && !m.carries(private, references) {
			continue
		}
		candidate := array.isScalar()
		if !candidate && reads && !array.Pinned && reused(references, loop) {
			elements[array], candidate = m.copySize(references)
		}
		if candidate {
			provided[array], candidate = m.writtenFirst(references, len(private))
		}
		live := m.usedElsewhere(references) && (!array.isScalar() || array.declared || source.Facts.LiveAfter(source.Function, loop.source, array.from) ||
			loop.isPiece && source.Facts.LiveBefore(source.Function, loop.source, array.from))
		switch {
		case candidate && !array.isScalar():
			scratch = append(scratch, array)
		case !candidate || !m.expand(references, private, live, provided[array]):
			rest = append(rest, array)
		}
	}
	// Copies of an array cost memory, so they must buy a parallel loop, or a relay along the outermost.
	if len(scratch) == 0 {
		return
	}
	if (!source.CopiesScratch || len(private) > 1) && slices.ContainsFunc(rest, func(array *Array) bool { return m.carries(private, References(stmts, array)) }) {
		m.SharesScratch = m.SharesScratch || len(private) == 1
		return
	}
	for _, array := range scratch {
		references := References(m.inside(loop), array)
		if elements[array] > largestCopy {
			remark.Bail(loop.source.Pos(), "each thread would need a large copy of `%s`, so the loops inside are tried instead", array.Name)
		}
		m.expand(references, private, m.usedElsewhere(references) && (loop.isPiece || !source.isConfined(array, len(provided[array]) > 0, loop.source)), provided[array])
	}
}

// usedElsewhere reports whether anything but the references, which are to one array, may read that.
func (m *Model) usedElsewhere(references []Reference) bool {
	array := references[0].Array
	return !array.IsTemporary() || slices.ContainsFunc(References(m.Statements, array), func(r Reference) bool { return r.Read && !slices.Contains(references, r) })
}

func (a *Array) isScalar() bool { return a.from != nil && ir.ScalarOf(a.from.Type) != 0 }

// reused reports whether every iteration of loop writes the same elements, and some of them are known.
func reused(references []Reference, loop *Loop) bool {
	return !slices.ContainsFunc(references, func(r Reference) bool { return r.Write && r.Uses(loop.Iterator) }) &&
		slices.ContainsFunc(references, func(r Reference) bool { return r.Write && r.Statement.countsOnly(r.Access) })
}

// copySize reports whether the size of a copy of what the references touch follows from the parameters, and returns the product of its constant extents.
func (m *Model) copySize(references []Reference) (elements float64, bounded bool) {
	elements = 1
	for d := range references[0].Subscripts {
		touched, ok := m.subscriptRange(references, d, nil)
		if !ok {
			return 0, false
		}
		if spread, ok := touched.affineSpread(); ok && spread.IsConstant() {
			elements *= float64(spread.Const + 1)
		}
	}
	return elements, true
}

// carries reports whether the last of loops orders any two of the references.
func (m *Model) carries(loops []*Loop, references []Reference) bool {
	var apart Polyhedron
	for _, loop := range loops[:len(loops)-1] {
		apart = apart.And(Same(loop.Time(), loop.Time().Far()))
	}
	time := loops[len(loops)-1].Time()
	apart = apart.And(Below(time, time.Far()))
	return slices.ContainsFunc(m.conflicts(references), func(d Dependence) bool { return !m.Solver.Empty(d.Pairs.And(apart...)) })
}

// writtenFirst reports whether every read finds a value written in the same iteration of the outer
// depth loops. It may do so only provided that guards rule out unusual sizes, such as a loop that never runs.
func (m *Model) writtenFirst(references []Reference, depth int) (provided []Guard, ok bool) {
	for _, read := range references {
		if !read.Read || !read.Array.isScalar() && !read.readsOld {
			continue
		}
		guards, ok := m.writtenBefore(read, references, depth)
		if provided = append(provided, guards...); !ok {
			return nil, false
		}
	}
	return provided, true
}

// writtenBefore is like writtenFirst, for the elements of one reference.
func (m *Model) writtenBefore(r Reference, references []Reference, depth int) (provided []Guard, ok bool) {
	var covered []Polyhedron
	for _, write := range references {
		if write.Overwrites {
			covered = append(covered, m.meetings(write, r, depth)...)
		}
	}
	conds, ok := m.unlessTiny(r.Domain(r.Statement).Map(Affine.Far), covered)
	for _, holds := range conds {
		provided = append(provided, Guard{WrittenFirst, holds})
	}
	return provided, ok
}

// expand moves the references to a new temporary with a copy for each iteration
// of the private loops. It fails if live values are needed and their last writers are not known.
func (m *Model) expand(references []Reference, private []*Loop, live bool, provided []Guard) bool {
	old := references[0].Array
	lasts := make([][]Polyhedron, len(references))
	// What a write may or may not change is copied out when its iteration ends, on behalf of the sure write before it.
	atEnd := false
	for i, write := range references {
		if !write.Write || !live {
			continue
		}
		var overwritten []Polyhedron
		for _, later := range references {
			if later.Overwrites {
				overwritten = append(overwritten, m.meetings(write, later, len(private)-1)...)
			}
		}
		var exact bool
		lasts[i], exact = m.Solver.Subtract(write.Statement.Domain, overwritten)
		if !write.Overwrites && (!exact || len(lasts[i]) > 0 || !write.IsAffine()) {
			guards, covered := m.writtenBefore(write, references, len(private))
			lasts[i], exact, atEnd, provided = nil, covered, true, append(provided, guards...)
		}
		if !exact {
			return false
		}
	}
	for _, guard := range provided {
		m.addGuard(guard)
	}
	temporary := &Array{Name: old.Name, Elem: old.Elem, Private: private, from: old.from, declared: old.declared}
	for i, r := range references {
		original := *r.Access
		r.Array, r.Subscripts = temporary, append(iteratorsOf(private), r.Subscripts[len(old.Private):]...)
		for _, last := range lasts[i] {
			m.copyOut(r, original, last, atEnd)
		}
	}
	return true
}

// copyOut makes the given instances of a write also reach the original array: at once, or at the end of the copy's iteration.
func (m *Model) copyOut(write Reference, original Access, instances Polyhedron, atEnd bool) {
	s, private := write.Statement, write.Array.Private
	loops, after, renamed := s.Loops, s, Values{}
	if atEnd {
		inside := m.inside(private[len(private)-1])
		loops, after = slices.Clone(loops), inside[len(inside)-1]
		for i := len(private); i < len(loops); i++ {
			loops[i] = m.twinOf(loops[i], renamed)
		}
	}
	from, to := *write.Access, original
	from.Slot, from.Read, from.Write, from.Overwrites = ir.NewLocal(from.Slot.Name, from.Slot.Type), true, false, false
	from.readsOld = true
	to.Slot, to.Read = ir.NewLocal(to.Slot.Name, to.Slot.Type), false
	for _, a := range []*Access{&from, &to} {
		a.Subscripts, a.Within = slices.Clone(a.Subscripts), a.Within.Substitute(renamed)
		for d, subscript := range a.Subscripts {
			a.Subscripts[d] = subscript.Substitute(renamed)
		}
	}
	m.Statements = slices.Insert(m.Statements, slices.Index(m.Statements, after)+1, &Statement{
		Loops: loops, Domain: s.Domain.And(m.Solver.Gist(instances, s.Domain)...).Substitute(renamed), Span: s.Span, Origin: s.Origin, Requests: s.Requests,
		Body: &ir.Assign{Place: ir.Ref(to.Slot), Value: ir.Ref(from.Slot)}, Accesses: []*Access{&from, &to},
	})
}

// twinOf returns a loop like the given one with an iterator of its own, which it adds to renamed.
func (m *Model) twinOf(loop *Loop, renamed Values) *Loop {
	twin := *loop
	twin.Iterator = m.Solver.NewVar(loop.Name(), Iterator)
	twin.Iterator.Typical, twin.Iterator.Known = loop.Iterator.Typical, loop.Known
	renamed[loop.Iterator] = twin.Iterator.Affine()
	twin.Bounds = loop.Bounds.Substitute(renamed)
	return &twin
}

// dropUnread removes the statements that write only temporaries that nothing reads.
func (m *Model) dropUnread() {
	for before := 0; before != len(m.Statements); {
		before = len(m.Statements)
		all := slices.Clone(m.Statements)
		m.Statements = slices.DeleteFunc(m.Statements, func(s *Statement) bool {
			_, simple := s.Body.(*ir.Assign)
			return simple && !slices.ContainsFunc(s.Accesses, func(a *Access) bool {
				return a.Write && (!a.Array.IsTemporary() || slices.ContainsFunc(References(all, a.Array), func(r Reference) bool { return r.Read }))
			})
		})
	}
}
