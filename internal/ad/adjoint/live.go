package adjoint

import (
	"slices"

	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// instance is one of the copies in which statements run forwards.
type instance struct {
	*function
	// owner is the joint loop whose own variables alone the copy may write, or nil.
	owner ir.Stmt
	// records is set if the copy serves the reverse sweep, and not only what follows it.
	records bool
	live    map[ir.Stmt]bool
	// heads holds what is live between the iterations of each loop, and tails what is live after it.
	heads, tails map[ir.Stmt]memory.Set
	ahead        map[ir.Stmt][]ir.Stmt
	// overreaches is set if the copy would have to do what its owner may not repeat.
	overreaches, changed bool
}

// slice finds the statements in body that the cells which are live after it depend on.
func (f *function) slice(body, owner ir.Stmt, after memory.Set, records bool) *instance {
	in := &instance{function: f, owner: owner, records: records, live: map[ir.Stmt]bool{}, heads: map[ir.Stmt]memory.Set{}, tails: map[ir.Stmt]memory.Set{}}
	for in.changed = true; in.changed; {
		in.changed = false
		live := slices.Clone(after)
		in.visit(body, &live, nil)
	}
	return in
}

func (f *function) liveOnReturn() memory.Set {
	if f == f.entry {
		return nil
	}
	if f.everything == nil {
		f.everything.Add(f.AllCells...)
	}
	live := slices.Clone(f.everything)
	variables := slices.Clone(f.Function.Params)
	ir.Walk(f.Function.Body, func(s ir.Stmt) bool { variables = append(variables, ir.Declared(s)); return true })
	for _, sym := range variables {
		if sym != nil && (f.IsRegister(sym) || !f.isRecursive && sym.Storage == ir.Local) {
			live.Remove(f.Variable(sym).Cells...)
		}
	}
	return live
}

// visit moves live from the end of s to its start. within is the outermost joint loop entered, whose own needs are not this copy's.
func (in *instance) visit(s ir.Stmt, live *memory.Set, within ir.Stmt) {
	in.use(s, live, within, true)
	runs := in.live[s]
	records := in.records && within == nil && in.reversed[s]
	switch s := s.(type) {
	case *ir.Block:
		for _, child := range slices.Backward(s.Stmts) {
			in.visit(child, live, within)
			runs = runs || in.live[child]
		}
	case *ir.If:
		other := slices.Clone(*live)
		in.visit(s.Then, live, within)
		in.visit(s.Else, &other, within)
		live.Merge(other)
		runs = in.live[s.Then] || in.live[s.Else]
	case *ir.For, *ir.Loop:
		runs = in.visitLoop(s, live, within) || records && (ir.Is[*ir.Loop](s) || in.stepped[s] != nil)
	case *ir.Return:
		runs = true
	case *ir.Declare, *ir.Assign, *ir.Call:
		runs = in.isWanted(s, *live, records && in.callee(s) != nil && in.callee(s).isActive()) || runs
		if sym := ir.Defined(s); sym != nil && (in.IsRegister(sym) || ir.Is[*ir.Declare](s) && !in.isRecursive) {
			if live.Remove(in.Variable(sym).Whole); ir.Is[*ir.Declare](s) {
				live.Remove(in.Variable(sym).Cells...)
			}
		}
	}
	if runs {
		in.changed, in.live[s] = in.changed || !in.live[s] && ir.IsLoop(s), true
		in.read(s, live)
	}
	in.use(s, live, within, false)
}

func (in *instance) read(s ir.Stmt, live *memory.Set) {
	for _, a := range in.Reads(s) {
		live.Add(in.Touched(a.Cells)...)
	}
}

func (in *instance) visitLoop(loop ir.Stmt, live *memory.Set, within ir.Stmt) (runs bool) {
	if in.tails[loop] = slices.Clone(*live); within == nil && in.records && in.joint[loop] {
		within = loop
	}
	head := in.heads[loop]
	if head.Merge(*live); in.live[loop] {
		in.read(loop, &head)
	}
	inside := slices.Clone(head)
	for _, child := range slices.Backward(ir.Children(loop)) {
		in.visit(child, &inside, within)
		runs = runs || in.live[child]
	}
	if counted, ok := loop.(*ir.For); ok {
		inside.Remove(in.Variable(counted.Counter).Cells...)
	}
	in.changed = head.Merge(inside) || in.changed
	in.heads[loop], *live = head, slices.Clone(head)
	return runs
}

func (in *instance) use(s ir.Stmt, live *memory.Set, within ir.Stmt, after bool) {
	for _, n := range in.needs[s] {
		for _, c := range in.Touched(n.Cells) {
			if in.records && n.after == after && !in.isRecomputed(c) && (within == nil || !in.isPrivate(c, within)) {
				live.Add(c)
			}
		}
	}
}

// isWanted reports whether a simple statement must run in this copy.
func (in *instance) isWanted(s ir.Stmt, live memory.Set, records bool) bool {
	wanted, strays := records || in.owner == nil && in.Matters(s), false
	for _, write := range in.Writes(s) {
		for _, c := range write.Cells {
			isOwn := in.owner == nil || in.isPrivate(c, in.owner)
			wanted, strays = wanted || isOwn && live.Has(c), strays || !isOwn
		}
	}
	in.overreaches = in.overreaches || wanted && in.owner != nil && (strays || in.RunsOnce(s))
	return wanted
}

// ownerOf returns the innermost joint loop around a statement that has all the cells to itself, and the joint loops within that.
func (f *function) ownerOf(s ir.Stmt, cells []*memory.Cell) (owner ir.Stmt, passed []ir.Stmt) {
	for loop := f.loopAround(s); loop != nil; loop = f.loopAround(loop) {
		if !f.joint[loop] {
			continue
		}
		if !slices.ContainsFunc(cells, func(c *memory.Cell) bool { return !f.isPrivate(c, loop) }) {
			return loop, passed
		}
		passed = append(passed, loop)
	}
	return nil, passed
}

// happens reports whether a write is made in the copy whose values the reverse sweep sees.
func (f *function) happens(write memory.Access) bool {
	owner, _ := f.ownerOf(write.At, write.Cells)
	return f.instances[owner].live[write.At]
}
