package adjoint

import (
	"slices"
	"strings"
	"sync"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// store is where the values that one run of a block leaves for its reverse are kept.
type store interface {
	// slot returns a new place, which is the same in both sweeps.
	slot(name string, t ir.Type) ir.Expr
}

// root serves statements that are reversed in the scope in which they ran. Its slots are variables.
type root struct {
	declarations []ir.Stmt
	// direct is set for that scope's own statements, and outer leads there from a branch.
	direct bool
	outer  *root
}

func (r *root) declare(d *ir.Declare) {
	if r.outer != nil {
		r.outer.declare(d)
	} else {
		r.declarations = append(r.declarations, d)
	}
}

func (r *root) slot(name string, t ir.Type) ir.Expr {
	sym := ir.NewLocal(name, t)
	r.declare(&ir.Declare{Symbol: sym})
	return ir.Ref(sym)
}

// frame serves a call, or an iteration of a loop whose count is not known. Its slots are members of a record on the tape.
type frame struct {
	record  *ir.Record
	pointer *ir.Symbol
}

func newFrame(name string) *frame {
	record := &ir.Record{Name: name + "_frame", Tagged: true, Align: 1}
	return &frame{record, ir.NewLocal("frame", ir.Pointer{Elem: record})}
}

// IsFrame reports whether a parameter passes a frame, whose type belongs to one pair of sweeps.
func IsFrame(param *ir.Symbol) bool {
	t := param.Type
	for ir.IsPointer(t) {
		t = ir.ElemOf(t)
	}
	record, ok := t.(*ir.Record)
	return ok && strings.HasSuffix(record.Name, "_frame")
}

func (f *frame) slot(name string, t ir.Type) ir.Expr {
	r := f.record
	size, align, _ := ir.Layout(t)
	member := &ir.Member{Type: t, Name: ir.Distinct(name, func(name string) bool {
		return slices.ContainsFunc(r.Members, func(m *ir.Member) bool { return m.Name == name })
	})}
	if len(r.Members) > 0 {
		last := r.Members[len(r.Members)-1]
		member.Offset = ir.RoundUp(last.Offset+code.SizeOf(last.Type), align)
	}
	r.Members, r.Align = append(r.Members, member), max(r.Align, align)
	r.Size = ir.RoundUp(member.Offset+size, r.Align)
	return &ir.Field{Base: code.Deref(ir.Ref(f.pointer)), Member: member}
}

// push allocates a frame, once all its slots are known.
func (f *frame) push(pointer, tape *ir.Symbol) ir.Stmt {
	return code.Push.Call(pointer, ir.Ref(tape), ir.Int(f.record.Size))
}

// nest is some counted loops whose slots are arrays, allocated ahead of the outermost.
type nest struct {
	*function
	top    *ir.For
	anchor store
	// before and again go ahead of the loop in the two sweeps.
	before, again []ir.Stmt
}

// ladder serves the body of a loop in a nest. Its slots are elements, so that no iteration waits for another to find its own.
type ladder struct {
	*nest
	// shape returns the number of the iteration, and of all.
	shape func() (index, count ir.Expr)
	// branched is set within a branch, where a loop may seldom run.
	branched bool
}

// descend returns the ladder for one more dimension, of a length at a statement, or nil if that has no bound.
func (l *ladder) descend(length, position ir.Expr, at ir.Stmt) *ladder {
	width := length
	if l.branched {
		return nil
	}
	if l.Changes(length, l.top) {
		if width = l.MostTrips(length, at, l.top); width == nil {
			return nil
		}
	}
	return &ladder{nest: l.nest, shape: sync.OnceValues(func() (ir.Expr, ir.Expr) {
		index, count := l.shape()
		if (width != length || !ir.Is[*ir.For](at)) && !ir.Is[*ir.Const](width) {
			width = l.carry("width", width)
		}
		return ir.Bin(ir.Add, ir.Bin(ir.Mul, index, width), position), l.named(ir.Bin(ir.Mul, count, ir.Bin(ir.Max, width, ir.Int(0))))
	})}
}

// named returns a count of iterations as a constant, or as a variable of the forward sweep.
func (n *nest) named(count ir.Expr) ir.Expr {
	if ir.Is[*ir.Const](count) {
		return count
	}
	v, stmts := code.Bind("iterations", count, ir.Node{})
	n.before = append(n.before, stmts...)
	return v
}

// carry returns a variable that has a value throughout the nest, in both sweeps.
func (n *nest) carry(name string, value ir.Expr) ir.Expr {
	v, stmts := code.Bind(name, value, ir.Node{})
	n.before = append(n.before, stmts...)
	return n.pass(v)
}

func (n *nest) pass(v *ir.Var) ir.Expr {
	slot := n.anchor.slot(v.Symbol.Name, v.Type())
	n.before, n.again = append(n.before, code.Set(slot, v)), append(n.again, &ir.Declare{Symbol: v.Symbol}, code.Set(v, slot))
	return v
}

func (l *ladder) slot(name string, t ir.Type) ir.Expr {
	const largestInPlace = 1024
	index, count := l.shape()
	if n, constant := ir.IntValue(count); constant && n > 0 && n*code.SizeOf(t) <= largestInPlace {
		return code.Element(l.anchor.slot(name, ir.Array{Elem: t, Extent: count}), index)
	}
	if scope, ok := l.anchor.(*root); ok && scope.direct {
		array := ir.NewLocal(name, ir.Array{Elem: t})
		l.before = append(l.before, &ir.Declare{Symbol: array, Init: count})
		return code.Element(ir.Ref(array), index)
	}
	block := ir.NewLocal(name, ir.Pointer{Elem: t})
	l.before = append(l.before, &ir.Declare{Symbol: block}, code.Push.Call(block, ir.Ref(l.shadows.Tape), ir.Bin(ir.Mul, count, ir.Int(code.SizeOf(t)))))
	return code.Element(l.pass(ir.Ref(block)), index)
}

// inBranch returns the store for the branches of an If.
func inBranch(at store) store {
	switch at := at.(type) {
	case *root:
		return &root{outer: at}
	case *ladder:
		return &ladder{at.nest, at.shape, true}
	}
	return at
}

// inLoop returns the store for the body of a counted loop, and the nest that this starts, if it does.
func (f *function) inLoop(loop *ir.For, at store) (store, *nest) {
	position := ir.Bin(ir.Sub, code.Long(ir.Ref(loop.Counter)), code.Long(loop.Start))
	if outer, ok := at.(*ladder); ok {
		if inner := outer.descend(tripCount(loop), position, loop); inner != nil {
			return inner, &nest{}
		}
	}
	n := &nest{function: f, top: loop, anchor: at}
	return &ladder{nest: n, shape: sync.OnceValues(func() (ir.Expr, ir.Expr) {
		return position, n.named(ir.Bin(ir.Max, tripCount(loop), ir.Int(0)))
	})}, n
}
