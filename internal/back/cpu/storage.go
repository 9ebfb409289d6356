package cpu

import (
	"cmp"
	"maps"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// The most bytes that one temporary takes from a thread's stack. There it is cleared whole, and a strip may use little of it.
const (
	largestOnStack      = 8 << 10
	largestStripOnStack = 512
)

// storage is where the copies of a temporary that are alive at once are kept.
type storage struct {
	base ir.Expr
	dims []dimension
	// kept is set if they lie in the memory that spaces divide.
	kept *Kept
}

// dimension indexes storage by sign times a subscript, less an origin.
type dimension struct {
	subscript int
	sign      int64
	// origin is in scope, or where that is nil, first is.
	origin *poly.Var
	first  ir.Expr
	extent ir.Expr
	strip  bool
}

func (s storage) element(subscripts []poly.Affine, index func(poly.Affine) ir.Expr) ir.Expr {
	place := s.base
	for _, d := range s.dims {
		at := subscripts[d.subscript].Times(d.sign)
		if d.origin != nil {
			place = ir.At(place, index(at.Sub(d.origin.Affine())))
		} else if first, ok := ir.IntValue(d.first); ok {
			place = ir.At(place, index(at.Plus(-first)))
		} else {
			place = ir.At(place, ir.Bin(ir.Sub, index(at), d.first))
		}
	}
	return place
}

// allocate gives storage to the temporaries for which n is the innermost node that holds each copy's whole life.
func (g *generator) allocate(n schedule.Node, stmts []*poly.Statement, f frame) ([]ir.Stmt, frame) {
	var declarations []ir.Stmt
	for _, array := range poly.ArraysOf(stmts) {
		if _, done := f.storage[array]; done || !array.IsTemporary() || livesInOneChild(n, array) {
			continue
		}
		stored := storage{dims: g.dimensions(array, f)}
		if kernel, ok := n.(*schedule.Kernel); ok && slices.Contains(kernel.Stored, array) {
			stored.dims = forEachThread(stored.dims, array, kernel, poly.References(stmts, array)[0].Statement)
		}
		extents := make([]ir.Expr, len(stored.dims))
		for i, d := range stored.dims {
			extents[i] = d.extent
		}
		local := ir.NewLocal(array.Name, arrayOf(array.Elem, extents))
		largest := int64(largestOnStack)
		if slices.ContainsFunc(stored.dims, func(d dimension) bool { return d.strip }) {
			largest = largestStripOnStack
		}
		switch size, _, fixed := ir.Layout(local.Type); {
		case f.inStep && !f.acrossStages && fixed && size <= largest:
			declare := &ir.Declare{Symbol: local, Zeroed: true}
			if len(extents) == 0 {
				declare = &ir.Declare{Symbol: local, Init: ir.Number(array.Elem, 0)}
			}
			declarations, stored.base = append(declarations, declare), ir.Ref(local)
		case len(extents) == 0:
			stored.base = ir.At(ir.Ref(g.reserve(array.Name, array.Elem, []ir.Expr{ir.Int(1)}, true)), ir.Int(0))
		default:
			stored.base = ir.Ref(g.reserve(array.Name, array.Elem, extents, !f.inStep))
		}
		if f.amongSpaces {
			stored.kept = g.keep(stored.dims)
		}
		f.storage = maps.Clone(f.storage)
		f.storage[array] = stored
	}
	return declarations, f
}

// forEachThread lays out a temporary of s with a copy for each point of a kernel's axes. Neighbouring threads get neighbouring copies.
func forEachThread(dims []dimension, temporary *poly.Array, kernel *schedule.Kernel, s *poly.Statement) []dimension {
	own := slices.DeleteFunc(slices.Clone(dims), func(d dimension) bool { return d.subscript < len(temporary.Private) })
	for _, row := range kernel.Axes {
		for _, d := range dims {
			if d.subscript < len(temporary.Private) && row.Time[s].Coef(temporary.Private[d.subscript].Iterator) != 0 {
				own = append(own, d)
			}
		}
	}
	return own
}

// livesInOneChild reports whether each copy of a temporary is used within one run of one of n's children.
func livesInOneChild(n schedule.Node, temporary *poly.Array) bool {
	if kernel, ok := n.(*schedule.Kernel); ok && slices.Contains(kernel.Stored, temporary) {
		return false
	}
	users := slices.DeleteFunc(schedule.Statements(n), func(s *poly.Statement) bool { return !s.Touches(temporary) })
	foreign := func(v *poly.Var) bool {
		return v.Varies() && !slices.ContainsFunc(temporary.Private, func(loop *poly.Loop) bool { return loop.Iterator == v })
	}
	for _, row := range schedule.Rows(n) {
		time := row.Time[users[0]]
		if time.Has(foreign) || slices.ContainsFunc(users, func(s *poly.Statement) bool { return !row.Time[s].Equal(time) }) {
			return false
		}
	}
	sequence, isSequence := n.(schedule.Sequence)
	if !isSequence {
		return len(schedule.Children(n)) > 0
	}
	return slices.ContainsFunc(sequence, func(child schedule.Node) bool {
		inside := schedule.Statements(child)
		return !slices.ContainsFunc(users, func(s *poly.Statement) bool { return !slices.Contains(inside, s) })
	})
}

// dimensions lays out a temporary: a subscript that the enclosing loops fix needs
// no dimension, and one that an enclosing tile confines needs only the tile's length.
func (g *generator) dimensions(temporary *poly.Array, f frame) []dimension {
	references := poly.References(g.region.Model.Statements, temporary)
	s := references[0].Statement
	var dims []dimension
	for i, subscript := range references[0].Subscripts {
		private := i < len(temporary.Private)
		if private && !subscript.Substitute(f.instances[s].values).Has((*poly.Var).Varies) {
			continue
		}
		d := g.wholeDimension(references, i)
		for _, t := range f.tiles {
			// The runtime may round a tile up to its multiple.
			longest := ir.RoundUp(t.Largest, t.Multiple)
			if extent, fixed := ir.IntValue(d.extent); !private || longest == 0 && t.Longest == nil || fixed && extent < longest || !t.Row.Time[s].Equal(temporary.Private[i].Time()) {
				continue
			}
			d.origin, d.sign, d.strip, d.extent = t.From, t.Row.Time[s].Terms[0].Coef, t.strip, cmp.Or(t.Longest, ir.Expr(ir.Int(longest)))
			if !t.strip {
				whole := newFrame(g.region.Model)
				stmts := slices.DeleteFunc(slices.Clone(g.region.Model.Statements), func(s *poly.Statement) bool { _, ok := t.Row.Time[s]; return !ok })
				r := g.bounds(g.solver.NewVar("time", poly.Outer), whole.images(t.Row, stmts, 1), nil)
				d.extent = ir.Bin(ir.Min, ir.Bin(ir.Max, r.Extent(), ir.Int(1)), d.extent)
			}
		}
		dims = append(dims, d)
	}
	slices.SortStableFunc(dims, func(a, b dimension) int { return oneIf(a.strip) - oneIf(b.strip) })
	return dims
}

// wholeDimension returns a dimension that takes in every value of subscript i.
func (g *generator) wholeDimension(references []poly.Reference, i int) dimension {
	r, bounded := g.region.Model.SubscriptRange(references, i)
	if !bounded {
		panic("cpu: the copies of " + references[0].Array.Name + " have no bounds")
	}
	return dimension{subscript: i, sign: 1, first: r.First(), extent: ir.Bin(ir.Max, r.Extent(), ir.Int(1))}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func arrayOf(elem ir.Type, extents []ir.Expr) ir.Type {
	for _, extent := range slices.Backward(extents) {
		elem = ir.Array{Elem: elem, Extent: extent}
	}
	return elem
}

// scratch is a piece of memory that is allocated before the region writes anything.
type scratch struct {
	pointer *ir.Symbol
	elem    ir.Scalar
	extents []ir.Expr
	// lengths declare the extents that are not constants.
	lengths []ir.Stmt
	shared  bool
}

// reserve returns a pointer to an array that all threads share, or that each has for itself.
// The extents are positive and depend only on the inputs.
func (g *generator) reserve(name string, elem ir.Scalar, extents []ir.Expr, shared bool) *ir.Symbol {
	piece := scratch{elem: elem, shared: shared}
	for _, extent := range extents {
		if _, fixed := ir.IntValue(extent); !fixed {
			length := ir.Let(name+"_length", extent)
			piece.lengths, extent = append(piece.lengths, length), ir.Ref(length.Symbol)
		}
		piece.extents = append(piece.extents, extent)
	}
	piece.pointer = ir.NewLocal(name, ir.Pointer{Elem: arrayOf(elem, piece.extents[1:]), Restrict: true})
	g.scratch = append(g.scratch, piece)
	return piece.pointer
}

// bytes returns the size of the piece, in the given type.
func (s scratch) bytes(t ir.Scalar, slack int64) ir.Expr {
	factors, constant := []ir.Expr{nil}, s.elem.Size()
	for _, extent := range s.extents {
		if n, fixed := ir.IntValue(extent); fixed {
			constant *= n
		} else {
			factors = append(factors, ir.Cast(t, extent))
		}
	}
	factors[0] = ir.Number(t, constant+slack)
	return ir.Fold(ir.Mul, factors...)
}

// scratchBytes returns what the shared pieces, or each thread's own, need. It is
// a double, so that absurd sizes are turned down before they can overflow.
func (g *generator) scratchBytes(shared bool) ir.Expr {
	fixed := ir.Number(ir.Float64, 0)
	var parts []ir.Expr
	for _, piece := range g.scratch {
		bytes := piece.bytes(ir.Float64, scratchAlignment)
		if c, isFixed := bytes.(*ir.Const); piece.shared == shared && isFixed {
			fixed.Float += c.Float
		} else if piece.shared == shared {
			parts = append(parts, bytes)
		}
	}
	if fixed.Float > 0 || len(parts) == 0 {
		parts = append(parts, fixed)
	}
	return ir.Fold(ir.Add, parts...)
}

// scratchMemory returns the declarations of the pieces' sizes, and each thread's statements that take them.
func (g *generator) scratchMemory() (sizes, carving []ir.Stmt) {
	for _, piece := range g.scratch {
		take := "heddle_own"
		if piece.shared {
			take = "heddle_shared"
		}
		sizes, carving = append(sizes, piece.lengths...), append(carving, ir.Define(piece.pointer, take, g.self(), piece.bytes(ir.Int64, 0)))
	}
	return sizes, carving
}
