package shadow

import (
	"math"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// Overlap is how a procedure finds out whether the caller's objects overlap where the program writes one.
type Overlap struct {
	// Sizes must run before Test is evaluated.
	Sizes []ir.Stmt
	Test  ir.Expr
	// Checks stop the program if the twins that it provides itself do not overlap likewise.
	Checks []ir.Stmt
}

// given is an object of the caller's, with the bytes of it that the loops are sure to use.
type given struct {
	*memory.Object
	// They start at from.
	from, least ir.Expr
	// safe says whether its address can be loaded.
	safe ir.Expr
	// hidden are the accesses that may reach further, and suspected says when it is worth finding out.
	hidden    []memory.Access
	suspected ir.Expr
	bytes     *ir.Var
}

// Overlaps works out the tests.
func (s *Shadows) Overlaps() Overlap {
	places := section.New(s.Memory, s.Program.Entry, false)
	var used, written memory.Set
	reads, writes := s.AccessesIn(s.Program.Entry.Body)
	for _, a := range writes {
		written.Add(a.Cells...)
	}
	all := slices.Concat(reads, writes)
	for _, a := range all {
		used.Add(a.Cells...)
	}
	conflict := func(a, b *given) bool {
		return slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool {
			return written.Has(c) && slices.ContainsFunc(b.Cells, func(other *memory.Cell) bool { return used.Has(other) && section.MayShareType(c, other) })
		})
	}
	var objects []*given
	for _, o := range s.Objects {
		if o.IsLasting() && o.Variable != s.Program.Result && o.Whole.HasPlace() {
			objects = append(objects, s.given(o, all, places))
		}
	}
	result := Overlap{Test: ir.Truth(false)}
	for i, b := range objects {
		for _, a := range objects[:i] {
			if section.MayBeOne(a.Object, b.Object) && (conflict(a, b) || conflict(b, a)) {
				s.compare(a, b, &result)
			}
		}
	}
	for _, o := range objects {
		if o.bytes != nil {
			result.Sizes = append(result.Sizes, &ir.Declare{Symbol: o.bytes.Symbol}, code.Set(o.bytes, o.least))
		}
		if o.bytes != nil && o.hidden != nil {
			result.Sizes = append(result.Sizes, ir.When(o.suspected, s.measure(o, places)...)...)
		}
	}
	return result
}

func (s *Shadows) given(o *memory.Object, all []memory.Access, places *section.Map) *given {
	g := &given{Object: o, suspected: ir.Truth(false), safe: s.isLoadable(o.Holder, places)}
	if o.Holder != nil && !o.Holder.IsUnique() {
		// The first row stands for all.
		g.from, g.least = start(o), ir.Int(0)
		return g
	}
	sure := s.extentOf(o, places, func(a memory.Access) bool { return !places.IsBranched(a.At) })
	g.from, g.least = moved(start(o), ir.Bin(ir.Sub, ir.Int(0), sure.Ghosts)), ir.Bin(ir.Add, sure.After, sure.Ghosts)
	if whole := s.extentOf(o, places, func(memory.Access) bool { return true }); whole.Complete && ir.Equal(whole.After, sure.After) {
		return g
	}
	for _, a := range all {
		if !slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool { return c.Object == o }) {
			continue
		}
		if places.IsBranched(a.At) || !places.Extent([]memory.Access{a}, places.Function.Body, 1, func(e ir.Expr) bool { return s.isKnownOnEntry(e, places) }).Complete {
			g.hidden = append(g.hidden, a)
		}
	}
	return g
}

// compare adds the tests of one pair.
func (s *Shadows) compare(a, b *given, result *Overlap) {
	safe := a.safe
	if !ir.Equal(a.safe, b.safe) {
		safe = ir.Bin(ir.And, a.safe, b.safe)
	}
	size := func(o *given) ir.Expr {
		if o.hidden == nil && ir.Is[*ir.Const](o.least) {
			return o.least
		}
		if o.bytes == nil {
			o.bytes = ir.Ref(ir.NewLocal(code.NameOf(start(o.Object))+"_bytes", ir.Int64))
		}
		return o.bytes
	}
	p, q := start(a.Object), start(b.Object)
	meet := code.Overlap.Apply(ir.Bool, a.from, size(a), b.from, size(b))
	result.Test = ir.Bin(ir.Or, result.Test, ir.Bin(ir.And, safe, meet))
	switch {
	case !s.Shadowed[a.Object] || !s.Shadowed[b.Object]:
	case a.Variable.Declaration == nil && b.Variable.Declaration == nil:
		// Arrays that overlap are as far apart as their twins, which rules out most at no cost.
		inStep := code.InStep.Apply(ir.Bool, p, q, s.Pointer(p), s.Pointer(q), s.Bytes(ir.Int(1), a.Cells[:1]))
		for _, o := range []*given{a, b} {
			o.suspected = ir.Bin(ir.Or, o.suspected, ir.Bin(ir.And, safe, inStep))
		}
	default:
		twins := code.Overlap.Apply(ir.Bool, s.Pointer(p), s.Bytes(a.least, a.Cells[:1]), s.Pointer(q), s.Bytes(b.least, b.Cells[:1]))
		message := &ir.Text{Value: a.Whole.Name() + " and " + b.Whole.Name() + " overlap, and their derivatives do not: name both in the head"}
		surely := ir.Bin(ir.And, safe, code.Overlap.Apply(ir.Bool, p, a.least, q, b.least))
		result.Checks = append(result.Checks, ir.When(ir.Bin(ir.And, surely, ir.Negate(twins)), code.Unexpected.Call(nil, message))...)
	}
}

// measure walks the subscripts that hide an object's size. If they cannot be worked out ahead, it has no known end.
func (s *Shadows) measure(o *given, places *section.Map) (stmts []ir.Stmt) {
	const mostWalks = 24
	body, endless := places.Function.Body, code.List(code.Set(o.bytes, ir.Int(math.MaxInt64)))
	if slices.ContainsFunc(o.hidden, func(a memory.Access) bool { return a.Place == nil || len(a.Cells) > 1 }) {
		return endless
	}
	touches := places.Touches(o.hidden, body, true, false)
	for _, t := range touches {
		if t.Before != body.Stmts[0] || !t.IsSteady(places) || len(touches) > mostWalks {
			return endless
		}
		stmts = append(stmts, t.Around(code.List(code.Set(o.bytes, code.Reach.Apply(ir.Int64, o.bytes, o.from, code.Past(t.Last)))))...)
	}
	return stmts
}

// isLoadable returns the test that makes it safe to load the first value in a cell on entry. The cell may be nil.
func (s *Shadows) isLoadable(c *memory.Cell, places *section.Map) ir.Expr {
	if c == nil || c.Object.Holder == nil {
		return ir.Truth(true)
	}
	o := c.Object
	test := ir.Bin(ir.And, s.isLoadable(o.Holder, places), code.NotZero(o.Holder.Place()))
	if !o.Whole.IsUnique() {
		// An array may be empty.
		test = ir.Bin(ir.And, test, ir.Bin(ir.Gt, s.extentOf(o, places, func(a memory.Access) bool { return !places.IsBranched(a.At) }).After, ir.Int(0)))
	}
	return test
}

// isNoInput tests that the caller has not passed some memory as an input too, whose direction must then be left alone.
func (s *Shadows) isNoInput(first, last ir.Expr) (test ir.Expr) {
	test = ir.Truth(true)
	places, cells := section.New(s.Memory, s.Program.Entry, false), s.Cells(first)
	bytes := code.Reach.Apply(ir.Int64, ir.Int(0), code.AddressOf(first), code.Past(last))
	for _, o := range s.Memory.Lasting {
		if s.Inputs.HasAny(o.Cells) && o.Whole.HasPlace() && slices.ContainsFunc(cells, func(c *memory.Cell) bool { return c.Object != o && section.MayBeOne(c.Object, o) }) {
			input := s.given(o, nil, places)
			test = ir.Bin(ir.And, test, ir.Negate(ir.Bin(ir.And, input.safe, code.Overlap.Apply(ir.Bool, input.from, input.least, code.AddressOf(first), bytes))))
		}
	}
	return test
}
