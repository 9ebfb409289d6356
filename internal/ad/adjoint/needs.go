package adjoint

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// function is the plan for one function.
type function struct {
	*section.Map
	*program
	isRecursive bool
	// joint holds the loops whose iterations are each run again just before they are reversed, and stepped the time loops.
	joint   map[ir.Stmt]bool
	stepped map[ir.Stmt]*steps
	// saved holds the statements that keep what they overwrite, and reversed all those with something to do in reverse.
	saved, reversed map[ir.Stmt]bool
	needs           map[ir.Stmt][]need
	// wanted holds the cells of all the needs.
	wanted memory.Set
	// recomputed and stored hold the variables that the reverse of their block starts by working out, or by loading.
	recomputed, stored map[*ir.Symbol]bool
	// instances holds what runs in the forward sweep, under nil, and in the second run of each joint loop.
	instances map[ir.Stmt]*instance
	// kept and noted hold the calls that go ahead of statements, to put inputs back and to take snapshots.
	kept, noted map[ir.Stmt][]ir.Stmt
	// restored holds the inputs that the reverse sweep itself must put back.
	restored []*memory.Cell
	private  map[privacy]bool

	frame                   *frame
	forward, reverse, plain *ir.Function
}

type privacy struct {
	object *memory.Object
	scope  ir.Stmt
}

// need is a read by the reverse sweep, of a value as it was before a statement or, with after, as that left it.
type need struct {
	memory.Access
	after bool
}

func newFunction(p *program, places *section.Map) *function {
	return &function{
		Map: places, program: p, isRecursive: p.analysis.Program.IsRecursive(places.Function), frame: newFrame(places.Function.Symbol.Name),
		joint: map[ir.Stmt]bool{}, stepped: map[ir.Stmt]*steps{}, saved: map[ir.Stmt]bool{}, private: map[privacy]bool{},
	}
}

func (f *function) isPrivate(c *memory.Cell, scope ir.Stmt) bool {
	key := privacy{c.Object, scope}
	private, known := f.private[key]
	if !known {
		private = f.IsPrivate(c.Object, scope)
		f.private[key] = private
	}
	return private
}

func (f *function) isRegisterCell(c *memory.Cell) bool {
	return c.Object.IsVariable() && f.IsRegister(c.Object.Variable) && (f.Home(c.Object) != nil || slices.Contains(f.Function.Params, c.Object.Variable))
}

// callee returns the plan of what s calls, or nil.
func (f *function) callee(s ir.Stmt) *function {
	if call, ok := s.(*ir.Call); ok {
		return f.functions[call.Callee]
	}
	return nil
}

// settle plans all the functions for the loops that have been chosen. Each saved value may need others, so it goes round until none is new.
func (p *program) settle() {
	for changed := true; changed; {
		changed = false
		for _, fn := range slices.Backward(p.analysis.Functions) {
			f := p.functions[fn.Symbol]
			before := len(f.saved) + len(f.reversed)
			grew := f.findNeeds()
			if broken := f.findSaves(); len(broken) > 0 {
				for _, loop := range broken {
					delete(f.joint, loop)
				}
				p.forget()
				grew = true
			}
			changed = changed || grew || len(f.saved)+len(f.reversed) != before
		}
	}
}

func (p *program) forget() {
	p.needed = nil
	for _, f := range p.functions {
		f.saved = map[ir.Stmt]bool{}
	}
}

// findNeeds works out what the reverse sweep reads and what the forward sweep must therefore run. It reports whether the program needs more than before.
func (f *function) findNeeds() (grew bool) {
	f.reversed, f.needs, f.wanted = map[ir.Stmt]bool{}, map[ir.Stmt][]need{}, nil
	f.recomputed, f.instances = map[*ir.Symbol]bool{}, map[ir.Stmt]*instance{}
	f.need(memory.Access{Cells: f.restored, At: f.Function.Body}, false)
	f.gather(f.Function.Body)
	for loop, plan := range f.stepped {
		f.need(memory.Access{Cells: plan.read, At: loop}, true)
	}
	f.arrange(f.Function.Body)
	f.instances[nil] = f.slice(f.Function.Body, nil, f.liveOnReturn(), true)
	for loop, plan := range f.stepped {
		grew = plan.isStale(f, loop) || grew
	}
	for c := range f.wanted.Among(f.AllCells) {
		if c != c.Object.Storage && !f.isRegisterCell(c) {
			grew = f.needed.Add(f.Touched([]*memory.Cell{c})...) || grew
		}
	}
	return grew
}

func (f *function) need(a memory.Access, after bool) {
	if len(a.Cells) > 0 {
		f.needs[a.At] = append(f.needs[a.At], need{a, after})
		f.wanted.Add(a.Cells...)
	}
}

func (f *function) needAll(accesses []memory.Access, after bool) {
	for _, a := range accesses {
		f.need(a, after)
	}
}

// gather adds the needs of the reverse of s itself, and reports whether there is one.
func (f *function) gather(s ir.Stmt) (reversed bool) {
	for _, child := range ir.Children(s) {
		reversed = f.gather(child) || reversed
	}
	r := f.reversals[s]
	ir.Walk(ir.Seq(r.stmts...), func(step ir.Stmt) bool {
		for _, slot := range ir.Slots(step) {
			f.needAll(slices.DeleteFunc(f.Loads(*slot, s), func(a memory.Access) bool {
				return a.Place != nil && code.IsFloat(a.Place.Type()) && f.shadows.IsTwin(rootSymbol(a.Place))
			}), r.after)
		}
		if ir.Is[*ir.Call](step) {
			for _, a := range slices.Concat(f.Reads(s), f.Writes(s)) {
				f.need(memory.Access{Cells: slices.DeleteFunc(slices.Clone(a.Cells), f.isRegisterCell), At: s}, true)
			}
		}
		return true
	})
	switch s := s.(type) {
	case *ir.Assign:
		if f.saved[s] {
			f.needAll(f.AddressLoads(s.Place, s), true)
		}
	case *ir.Call:
		if callee := f.callee(s); callee != nil && callee.isActive() {
			reversed = true
			inner := f.neededBy(s)
			f.need(memory.Access{Cells: inner, At: s}, false)
			f.need(memory.Access{Cells: inner, At: s}, true)
		}
	case *ir.If, *ir.For:
		for _, slot := range ir.Slots(s) {
			if reversed && f.stepped[s] == nil {
				f.needAll(f.Loads(*slot, s), true)
			}
		}
	case *ir.Block:
		f.gatherLengths(s)
	}
	if reversed = reversed || len(r.stmts) > 0 || f.saved[s]; reversed {
		f.reversed[s] = true
	}
	return reversed
}

// isActive reports whether the function, or one that it calls, has something to do in reverse.
func (f *function) isActive() bool {
	return slices.ContainsFunc(f.Program.Reached(f.Function), func(fn *ir.Function) bool {
		return len(f.functions[fn.Symbol].saved) > 0 || ir.Find(fn.Body, func(s ir.Stmt) bool { return len(f.reversals[s].stmts) > 0 }) != nil
	})
}

// neededBy returns the needed cells that a callee may use.
func (f *function) neededBy(call *ir.Call) (cells []*memory.Cell) {
	var seen memory.Set
	for _, a := range slices.Concat(f.Reads(call), f.Writes(call)) {
		for _, c := range a.Cells {
			if a.Place == nil && f.needed.Has(c) && seen.Add(c) {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

// gatherLengths adds the needs of declaring a block's arrays again in reverse.
func (f *function) gatherLengths(b *ir.Block) {
	for _, s := range b.Stmts {
		if d, ok := s.(*ir.Declare); ok && d.Init != nil && f.shadows.IsTwin(d.Symbol) && f.wanted.Has(f.Variable(d.Symbol).Storage) {
			f.needAll(f.Loads(d.Init, end(b)), false)
		}
	}
}

func end(b *ir.Block) ir.Stmt { return b.Stmts[len(b.Stmts)-1] }

// arrange decides, from the inside out, what each block works out again, and what each joint loop runs again.
func (f *function) arrange(s ir.Stmt) {
	for _, child := range ir.Children(s) {
		f.arrange(child)
	}
	if b, ok := s.(*ir.Block); ok && f.reversed[b] && f.isFar(b) {
		f.chooseRecomputed(b)
	}
	if !f.joint[s] {
		return
	}
	again := f.slice(ir.Children(s)[0], s, nil, true)
	f.instances[s] = again
	ir.Walk(ir.Children(s)[0], func(stmt ir.Stmt) bool {
		for _, read := range f.Reads(stmt) {
			if again.live[stmt] {
				read.Cells = slices.DeleteFunc(slices.Clone(read.Cells), func(c *memory.Cell) bool { return f.isPrivate(c, s) })
				f.need(read, false)
			}
		}
		return true
	})
}

// loopAround returns the innermost loop that holds s, or nil.
func (f *function) loopAround(s ir.Stmt) ir.Stmt {
	for s = f.Parent[s]; s != nil && !ir.IsLoop(s); {
		s = f.Parent[s]
	}
	return s
}

// isFar reports whether a block is reversed long after it ran, when its variables are gone.
func (f *function) isFar(b *ir.Block) bool {
	if loop := f.loopAround(b); loop != nil {
		return !f.joint[loop]
	}
	return f != f.entry
}
