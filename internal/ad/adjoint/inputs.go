package adjoint

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// inputs returns the lasting cells whose first values the program may read, and so must be there for the next call.
func (p *program) inputs() (inputs memory.Set) {
	for _, fn := range p.analysis.Functions {
		f := p.functions[fn.Symbol]
		reads, _ := f.AccessesIn(fn.Body)
		for _, read := range reads {
			isNew := func(c *memory.Cell) bool { return c.Object.IsLasting() && !inputs.Has(c) }
			if f.callee(read.At) != nil && read.Place == nil || !slices.ContainsFunc(read.Cells, isNew) {
				continue
			}
			if !f.Covered(read, fn.Body, func(ir.Stmt) bool { return false }, nil) {
				inputs.Add(f.Touched(read.Cells)...)
			}
		}
	}
	for _, place := range p.analysis.Program.Inputs {
		inputs.Add(p.analysis.Reachable(p.analysis.Cells(place))...)
	}
	for _, c := range p.analysis.AllCells {
		// No pointer may be left to lead into the tape.
		if ir.IsPointer(c.Type) {
			inputs.Add(c)
		}
		if !c.Object.IsLasting() {
			inputs.Remove(c)
		}
	}
	return inputs
}

// lastsThroughout reports whether a cell is there until the entry returns.
func (p *program) lastsThroughout(c *memory.Cell) bool {
	return c.Object.IsLasting() || c.Object.IsAllocated() || p.entry.Parent[p.entry.Home(c.Object)] == ir.Stmt(p.entry.Function.Body)
}

// findRestored leaves it to the reverse sweep to put back the inputs that are written through a pointer which may also lead to a
// passing variable, or to another such input: a copy of that could be made after it has changed.
func (p *program) findRestored() {
	p.given = p.inputs()
	var writes []memory.Access
	for _, fn := range p.analysis.Functions {
		_, own := p.analysis.AccessesIn(fn.Body)
		writes = append(writes, own...)
	}
	for grown := true; grown; {
		grown = false
		for _, write := range writes {
			if write.Place != nil && p.given.HasAny(write.Cells) &&
				slices.ContainsFunc(write.Cells, func(c *memory.Cell) bool { return !p.lastsThroughout(c) || slices.Contains(p.entry.restored, c) }) {
				p.entry.restored, grown = memory.Union(p.entry.restored, slices.DeleteFunc(slices.Clone(write.Cells), func(c *memory.Cell) bool { return !p.given.Has(c) })), true
				p.given.Remove(p.entry.restored...)
			}
		}
	}
}

// keepInputs makes the forward sweep copy each other input before it first overwrites it.
func (p *program) keepInputs() {
	for _, fn := range p.analysis.Functions {
		f := p.functions[fn.Symbol]
		_, writes := f.AccessesIn(fn.Body)
		f.kept = f.marking(code.Keep, fn.Body, slices.DeleteFunc(writes, func(a memory.Access) bool {
			return a.Place == nil || !p.given.HasAny(a.Cells) || f == p.entry && !f.instances[nil].live[a.At]
		}))
		f.instances[nil].ahead = f.kept
	}
}

// marking returns the calls that tell a helper of some writes, each as early in scope as it can be.
func (f *function) marking(helper code.Helper, scope *ir.Block, writes []memory.Access) map[ir.Stmt][]ir.Stmt {
	ahead := map[ir.Stmt][]ir.Stmt{}
	for _, t := range f.Touches(writes, scope, false, false) {
		call := helper.Call(nil, ir.Ref(f.shadows.Tape), code.AddressOf(t.First), code.Past(t.Last))
		ahead[t.Before] = append(ahead[t.Before], t.Around(code.List(call))...)
	}
	return ahead
}
