package polish

import (
	"math"
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// gatherStencils rewrites the reverse loops that add to neighbouring elements, so that each iteration collects all that
// one element gets. Iterations are then independent, and can run in vectors and on threads.
// It trusts the mark on a loop: that they only add to what they share, and that the arrays they reset are apart from the others.
func gatherStencils(b *ir.Block) {
	var stmts []ir.Stmt
	for _, s := range b.Stmts {
		if loop, ok := s.(*ir.For); ok {
			if gathered := gather(loop); gathered != nil {
				stmts = append(stmts, gathered...)
				continue
			}
		}
		for _, child := range ir.Children(s) {
			inner, _ := child.(*ir.Block)
			gatherStencils(inner)
		}
		stmts = append(stmts, s)
	}
	b.Stmts = stmts
}

// stencil is a box of iterations with a body that has no loop.
type stencil struct {
	loops []*ir.For
	body  *ir.Block
	// shifts gives, for each addition that is gathered, how many iterations on its element is the centre.
	shifts  map[*ir.Assign][]int64
	centres map[*ir.Assign]ir.Expr
	offsets [][]int64
}

func gather(top *ir.For) []ir.Stmt {
	s := boxOf(ir.Clone(top))
	if s == nil || !s.findTerms() || !s.canPart() {
		return nil
	}
	// Each term repeats the work that it needs.
	const mostGrowth = 3
	work := 0.0
	for _, offset := range s.offsets {
		work += costOf(s.part(offset))
	}
	if work > mostGrowth*costOf(s.body) {
		return nil
	}
	rest := s.part(nil)
	for _, loop := range slices.Backward(s.loops) {
		around := ir.Count(loop.Counter, loop.Start, loop.Limit, loop.Step, rest.Stmts...)
		around.Hint, rest = loop.Hint, ir.Seq(around)
	}
	return slices.Concat(code.List(s.interior(), s.border()), rest.Stmts)
}

func costOf(body *ir.Block) (cost float64) {
	for _, assign := range code.All[*ir.Assign](body) {
		cost += calculus.Cost(assign.Value)
	}
	return cost
}

// boxOf returns the nest at a loop, with its integers and pointers written out where they are used, or nil if it is no box.
func boxOf(loop *ir.For) *stencil {
	s := &stencil{}
	whole := &ir.Function{Body: ir.Seq(loop)}
	sole, values := code.Definitions(whole), map[*ir.Symbol]ir.Expr{}
	declared := map[*ir.Symbol]bool{}
	ir.Walk(loop, func(stmt ir.Stmt) bool {
		for _, slot := range ir.Slots(stmt) {
			if assign, ok := stmt.(*ir.Assign); !ok || slot != &assign.Place || ir.SymbolOf(*slot) == nil {
				*slot = code.Substitute(*slot, values)
			}
		}
		sym := ir.Defined(stmt)
		if def := sole[sym]; declared[sym] && ir.Stmt(def) == stmt && (ir.IsPointer(sym.Type) || ir.ScalarOf(sym.Type).IsInteger()) &&
			code.ReadsOnly(def.Value, func(sym *ir.Symbol) bool { return !declared[sym] }) {
			values[sym] = def.Value
		}
		declared[sym] = declared[sym] || ir.Is[*ir.Declare](stmt)
		return true
	})
	code.Prune(whole.Body)
	for loop != nil {
		if loop.Hint != ir.Independent || slices.ContainsFunc(s.loops, func(outer *ir.For) bool {
			return ir.Mentions(loop.Start, outer.Counter) || ir.Mentions(loop.Limit, outer.Counter)
		}) {
			return nil
		}
		loop.Body.Stmts = slices.DeleteFunc(loop.Body.Stmts, func(s ir.Stmt) bool { return ir.Is[*ir.Comment](s) })
		if s.loops, s.body, loop = append(s.loops, loop), loop.Body, nil; len(s.body.Stmts) == 1 {
			loop, _ = s.body.Stmts[0].(*ir.For)
		}
	}
	if ir.Find(s.body, func(stmt ir.Stmt) bool {
		return ir.IsLoop(stmt) || ir.Is[*ir.Call](stmt) || ir.Is[*ir.Declare](stmt) && !code.IsSimple(ir.Defined(stmt).Type)
	}) != nil {
		return nil
	}
	return s
}

// findTerms picks the additions to the arrays that are only added to, at several shifts.
func (s *stencil) findTerms() bool {
	const farthest = 8
	var counters []*ir.Symbol
	for _, loop := range s.loops {
		counters = append(counters, loop.Counter)
	}
	s.shifts, s.centres = map[*ir.Assign][]int64{}, map[*ir.Assign]ir.Expr{}
	rest := additionsIn(s.body)
	for len(rest) > 0 {
		root := section.Root(rest[0].Place)
		var terms []*ir.Assign
		var places []ir.Expr
		rest = slices.DeleteFunc(rest, func(a *ir.Assign) bool {
			if ir.Equal(section.Root(a.Place), root) {
				terms, places = append(terms, a), append(places, a.Place)
			}
			return ir.Equal(section.Root(a.Place), root)
		})
		shifts := section.Shifts(places, counters)
		if shifts[0] == nil || slices.ContainsFunc(counters, func(sym *ir.Symbol) bool { return ir.Mentions(root, sym) }) || !s.isSteady(places[0]) {
			continue
		}
		// Other members or other planes of the array are stencils of their own.
		for i := range shifts {
			if slices.ContainsFunc(shifts[i], func(shift int64) bool { return max(shift, -shift) > farthest }) || shifts[i] == nil {
				rest, shifts[i] = append(rest, terms[i]), nil
			}
		}
		s.centre(terms, shifts)
	}
	return len(s.offsets) > 1
}

// isSteady reports whether nothing in the body but the counters moves a place.
func (s *stencil) isSteady(place ir.Expr) bool {
	return ir.Find(s.body, func(stmt ir.Stmt) bool { return ir.Defined(stmt) != nil && ir.Mentions(place, ir.Defined(stmt)) }) == nil
}

// centre records the terms of one array, counted from the one nearest their middle.
func (s *stencil) centre(terms []*ir.Assign, shifts [][]int64) {
	spread := func(from []int64) (total int64) {
		for _, shift := range shifts {
			for depth := range shift {
				total += max(shift[depth]-from[depth], from[depth]-shift[depth])
			}
		}
		return total
	}
	middle := 0
	for i, shift := range shifts {
		if shift != nil && spread(shift) < spread(shifts[middle]) {
			middle = i
		}
	}
	for i, term := range terms {
		if shifts[i] == nil || spread(shifts[middle]) == 0 {
			continue
		}
		offset := slices.Clone(shifts[i])
		for depth := range offset {
			offset[depth] -= shifts[middle][depth]
		}
		if s.shifts[term], s.centres[term] = offset, terms[middle].Place; !slices.ContainsFunc(s.offsets, func(other []int64) bool { return slices.Equal(offset, other) }) {
			s.offsets = append(s.offsets, offset)
		}
	}
}

// additionsIn returns the additions to the arrays with which body does nothing else.
func additionsIn(body *ir.Block) []*ir.Assign {
	var others []ir.Expr
	var additions []*ir.Assign
	use := func(place ir.Expr) { others = append(others, section.Root(place)) }
	ir.Walk(body, func(s ir.Stmt) bool {
		if assign, ok := s.(*ir.Assign); ok && code.Update(s) != nil && ir.SymbolOf(assign.Place) == nil && code.IsReal(assign.Place) {
			additions = append(additions, assign)
			code.Loads(code.Update(s), use)
			return true
		}
		for _, slot := range ir.Slots(s) {
			code.Loads(*slot, use)
		}
		return true
	})
	return slices.DeleteFunc(additions, func(a *ir.Assign) bool {
		return slices.ContainsFunc(others, func(root ir.Expr) bool { return ir.Equal(root, section.Root(a.Place)) })
	})
}

// part returns a copy of the body with only the terms at one shift, or with none, with all but the terms.
func (s *stencil) part(offset []int64) *ir.Block {
	body := ir.Clone(s.body)
	private, dropped := map[*ir.Symbol]bool{}, map[ir.Stmt]bool{}
	for _, d := range code.All[*ir.Declare](body) {
		private[d.Symbol] = true
	}
	copies := code.All[*ir.Assign](body)
	for i, assign := range code.All[*ir.Assign](s.body) {
		dropped[copies[i]] = !private[ir.SymbolOf(assign.Place)] && !slices.Equal(s.shifts[assign], offset)
		if s.shifts[assign] != nil && !dropped[copies[i]] {
			s.centres[copies[i]] = s.centres[assign]
		}
	}
	code.Replace(body, func(stmt ir.Stmt) []ir.Stmt {
		if dropped[stmt] {
			return nil
		}
		return code.List(stmt)
	})
	code.Prune(body)
	return body
}

// canPart reports whether the terms read nothing that the other statements have written by then.
func (s *stencil) canPart() bool {
	var read []ir.Expr
	for _, offset := range s.offsets {
		ir.VisitExprs(s.part(offset), func(e ir.Expr) {
			if ir.IsPlace(e) && code.IsSimple(e.Type()) {
				read = append(read, section.Root(e))
			}
		})
	}
	private := map[*ir.Symbol]bool{}
	for _, d := range code.All[*ir.Declare](s.body) {
		private[d.Symbol] = true
	}
	// A reset may come after the last read of its array.
	var written []ir.Expr
	additions := additionsIn(s.body)
	isIn := func(roots []ir.Expr, place ir.Expr) bool {
		return slices.ContainsFunc(roots, func(root ir.Expr) bool { return ir.Equal(root, section.Root(place)) })
	}
	return ir.Find(s.body, func(stmt ir.Stmt) bool {
		stale := false
		for _, slot := range ir.Slots(stmt) {
			if assign, ok := stmt.(*ir.Assign); !ok || slot != &assign.Place && (s.shifts[assign] != nil || private[ir.SymbolOf(assign.Place)]) {
				code.Loads(*slot, func(place ir.Expr) { stale = stale || isIn(written, place) && isIn(read, place) })
			}
		}
		if assign, ok := stmt.(*ir.Assign); ok && s.shifts[assign] == nil && !private[ir.SymbolOf(assign.Place)] {
			if stale = stale || ir.SymbolOf(assign.Place) != nil && isIn(read, assign.Place); !slices.Contains(additions, assign) {
				written = append(written, section.Root(assign.Place))
			}
		}
		return stale
	}) == nil
}

// bounds returns the counters' values at which any term has an iteration, and with inner, at which all have.
func (s *stencil) bounds(depth int, inner bool) (from, to ir.Expr) {
	least, greatest := s.offsets[0][depth], s.offsets[0][depth]
	for _, offset := range s.offsets {
		least, greatest = min(least, offset[depth]), max(greatest, offset[depth])
	}
	if inner {
		least, greatest = greatest, least
	}
	return code.Plus(signed(s.loops[depth].Start), least), code.Plus(signed(s.loops[depth].Limit), greatest)
}

func signed(e ir.Expr) ir.Expr {
	if ir.ScalarOf(e.Type()).IsSigned() {
		return e
	}
	return code.Long(e)
}

func (s *stencil) newCounters() (counters []*ir.Symbol) {
	for _, loop := range s.loops {
		counters = append(counters, ir.NewLocal(loop.Counter.Name, signed(ir.Ref(loop.Counter)).Type()))
	}
	return counters
}

// shifted returns what stands for the old counters in the iteration that lies offset back from the new ones.
func (s *stencil) shifted(counters []*ir.Symbol, offset []int64) func(ir.Expr) ir.Expr {
	values := map[*ir.Symbol]ir.Expr{}
	for depth, loop := range s.loops {
		values[loop.Counter] = ir.Cast(loop.Counter.Type, code.Plus(ir.Ref(counters[depth]), -offset[depth]))
	}
	return func(e ir.Expr) ir.Expr { return section.Tidied(code.Substitute(e, values), math.MinInt16) }
}

func (s *stencil) interior() ir.Stmt {
	counters := s.newCounters()
	var loads, terms, stores []ir.Stmt
	sums := map[ir.Expr]ir.Expr{}
	for _, stmt := range s.body.Stmts {
		// An element that some term always adds to can be loaded ahead of them all.
		if term, ok := stmt.(*ir.Assign); ok && s.centres[term] != nil && sums[s.centres[term]] == nil {
			element := s.shifted(counters, make([]int64, len(counters)))(s.centres[term])
			sum, bind := code.Bind(code.NameOf(element)+"_gain", code.Zero(element.Type()), ir.Node{})
			sums[s.centres[term]], loads = sum, append(loads, bind...)
			stores = append(stores, code.Set(element, calculus.Sum(element, sum)))
		}
	}
	for _, offset := range s.offsets {
		part := s.part(offset)
		for _, term := range code.All[*ir.Assign](part) {
			if sum := sums[s.centres[term]]; sum != nil {
				value, _ := term.Value.(*ir.Binary)
				term.Place, term.Value = sum, &ir.Binary{Op: value.Op, X: sum, Y: value.Y}
			}
		}
		ir.RewriteExprs(part, s.shifted(counters, offset))
		terms = append(terms, part.Stmts...)
	}
	body := ir.Seq(slices.Concat(loads, terms, stores)...)
	zeros{}.block(body, func(sym *ir.Symbol) bool {
		return slices.ContainsFunc(loads, func(s ir.Stmt) bool { return sym != nil && ir.Defined(s) == sym })
	})
	stmts := body.Stmts
	for depth, counter := range slices.Backward(counters) {
		from, to := s.bounds(depth, true)
		stmts = code.List(ir.Count(counter, from, to, ir.Number(ir.ScalarOf(counter.Type), 1), stmts...))
	}
	return stmts[0]
}

// border walks the elements that only some terms reach, and steps over the interior.
func (s *stencil) border() ir.Stmt {
	counters := s.newCounters()
	last := len(counters) - 1
	within := func(depth int, from, to ir.Expr) ir.Expr {
		at := ir.Ref(counters[depth])
		return ir.Bin(ir.And, ir.Bin(ir.Ge, at, from), ir.Bin(ir.Lt, at, to))
	}
	var inside ir.Expr = ir.Truth(true)
	for depth := range counters {
		from, to := s.bounds(depth, true)
		inside = ir.Bin(ir.And, inside, within(depth, from, to))
	}
	_, past := s.bounds(last, true)
	at := ir.Ref(counters[last])
	body := ir.When(inside, code.Set(at, past))
	for _, offset := range s.offsets {
		var runs ir.Expr = ir.Truth(true)
		for depth, loop := range s.loops {
			runs = ir.Bin(ir.And, runs, within(depth, code.Plus(signed(loop.Start), offset[depth]), code.Plus(signed(loop.Limit), offset[depth])))
		}
		part := s.part(offset)
		ir.RewriteExprs(part, s.shifted(counters, offset))
		body = append(body, ir.When(runs, part.Stmts...)...)
	}
	from, to := s.bounds(last, false)
	row := code.While(ir.Bin(ir.Lt, at, to), body...)
	row.Post = ir.Seq(code.Set(at, code.Plus(at, 1)))
	stmts := code.List(&ir.Declare{Symbol: at.Symbol}, code.Set(at, from), row)
	for depth, counter := range slices.Backward(counters[:last]) {
		from, to := s.bounds(depth, false)
		stmts = code.List(ir.Count(counter, from, to, ir.Number(ir.ScalarOf(counter.Type), 1), stmts...))
	}
	return code.Branch(ir.Truth(true), append(code.List(&ir.Comment{Text: "The border, where only some terms apply"}), stmts...), nil)
}
