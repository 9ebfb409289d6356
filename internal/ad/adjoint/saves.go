package adjoint

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// mostCompared bounds the needs of one cell that a write is compared with one by one.
const mostCompared = 400

// findSaves marks the writes that destroy what the reverse sweep needs. It returns the joint loops that this rules out.
func (f *function) findSaves() (broken []ir.Stmt) {
	f.stored = map[*ir.Symbol]bool{}
	registers := requirement{function: f, heads: map[ir.Stmt]memory.Set{}, changed: true}
	for registers.changed {
		registers.changed = false
		registers.visit(f.Function.Body, new(memory.Set))
	}
	needsOf := map[*memory.Cell][]need{}
	ir.Walk(f.Function.Body, func(s ir.Stmt) bool {
		for _, n := range f.needs[s] {
			for _, c := range f.Touched(n.Cells) {
				needsOf[c] = append(needsOf[c], n)
			}
		}
		return true
	})
	_, writes := f.AccessesIn(f.Function.Body)
	for _, write := range writes {
		call, _ := write.At.(*ir.Call)
		isSeenElsewhere := write.Place == nil && call != nil && (f.callee(call) != nil || code.RoleOf(call) == code.Allocates)
		if len(write.Cells) == 0 || isSeenElsewhere || !f.happens(write) {
			continue
		}
		if !f.saved[write.At] && !f.isRegisterCell(write.Cells[0]) && f.destroys(write, needsOf) {
			f.saved[write.At] = true
		}
		if _, passed := f.ownerOf(write.At, write.Cells); f.saved[write.At] {
			broken = append(broken, passed...)
		}
	}
	for loop, again := range f.instances {
		if again.overreaches {
			broken = append(broken, loop)
		}
	}
	return broken
}

func (f *function) destroys(write memory.Access, needsOf map[*memory.Cell][]need) bool {
	var needs []need
	isForeign := false
	for _, c := range write.Cells {
		needs = append(needs, needsOf[c][:min(len(needsOf[c]), mostCompared+1)]...)
		// Nothing is known of what the callers of a function still need.
		isForeign = isForeign || f != f.entry && f.needed.Has(c) && (f.isRecursive || f.Home(c.Object) == nil)
	}
	if len(needs) > mostCompared {
		return true
	}
	if !isForeign && !slices.ContainsFunc(needs, func(n need) bool { return f.Precedes(n.Access, write, n.after) }) {
		return false
	}
	// An earlier write may have kept the old value already.
	return !f.Covered(write, f.Function.Body,
		func(s ir.Stmt) bool {
			return slices.ContainsFunc(needs, func(n need) bool {
				return f.Encloses(s, n.At) && (isForeign || f.PrecedesIn(f.Parent[s], n.Access, write, n.after))
			})
		},
		func(s ir.Stmt) bool { return f.happens(f.Writes(s)[0]) })
}

// requirement follows which registers hold a value that the reverse sweep will need.
type requirement struct {
	*function
	heads   map[ir.Stmt]memory.Set
	changed bool
}

func (r *requirement) add(s ir.Stmt, required *memory.Set, after bool) {
	for _, n := range r.needs[s] {
		if n.after == after {
			required.Add(slices.DeleteFunc(slices.Clone(n.Cells), r.isRecomputed)...)
		}
	}
}

func (r *requirement) visit(s ir.Stmt, required *memory.Set) {
	r.add(s, required, false)
	switch s := s.(type) {
	case *ir.Block:
		for _, child := range s.Stmts {
			r.visit(child, required)
		}
		for _, sym := range r.variablesOf(s) {
			if c := r.Variable(sym).Whole; r.IsRegister(sym) && required.Has(c) {
				r.stored[sym] = true
				required.Remove(c)
			}
		}
	case *ir.If:
		other := slices.Clone(*required)
		r.visit(s.Then, required)
		r.visit(s.Else, &other)
		required.Merge(other)
	case *ir.For, *ir.Loop:
		head := r.heads[s]
		head.Merge(*required)
		inside := slices.Clone(head)
		for _, child := range ir.Children(s) {
			r.visit(child, &inside)
		}
		r.changed = head.Merge(inside) || r.changed
		r.heads[s], *required = head, slices.Clone(head)
	case *ir.Assign, *ir.Call:
		if sym := ir.Defined(s); r.IsRegister(sym) {
			if c := r.Variable(sym).Whole; required.Has(c) && r.happens(memory.Access{Cells: []*memory.Cell{c}, At: s}) {
				r.saved[s] = true
				required.Remove(c)
			}
		}
	}
	r.add(s, required, true)
}

// variablesOf returns those that end with a block.
func (f *function) variablesOf(b *ir.Block) (variables []*ir.Symbol) {
	if b == f.Function.Body && f != f.entry {
		variables = slices.DeleteFunc(slices.Clone(f.Function.Params), func(sym *ir.Symbol) bool { return sym == f.shadows.Directions })
	}
	for _, s := range b.Stmts {
		if d, ok := s.(*ir.Declare); ok {
			variables = append(variables, d.Symbol)
		}
	}
	return variables
}
