package adjoint

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// steps is the plan of a time loop: one that is recorded only as far as memory allows, and otherwise run again from snapshots.
type steps struct {
	// read holds what a step reads from outside itself.
	read []*memory.Cell
}

func bodyOf(loop ir.Stmt) *ir.Block {
	if counted, ok := loop.(*ir.For); ok {
		return counted.Body
	}
	general, _ := loop.(*ir.Loop)
	return general.Body
}

// chooseSteps finds the time loops at or in s, which lies in depth others.
func (f *function) chooseSteps(s ir.Stmt, depth int) {
	if !f.reversed[s] || f.isRecursive {
		return
	}
	way := f.request(s).Way
	if isAsked := way == code.Binomial || way == code.Checkpoint || way == code.Candidate; ir.IsLoop(s) && !f.joint[s] && (isAsked || way != code.Recorded && f.isLongRun(s, depth)) {
		switch obstacle := f.obstacleToRepeating(s); {
		case obstacle == "":
			if loop, ok := s.(*ir.For); ok && !isAsked && f == f.entry && ir.Find(loop.Body, ir.IsLoop) != nil && f.orderOf(loop) != backwards {
				f.result.Divisible = append(f.result.Divisible, code.LineOf(s))
			}
			f.stepped[s], depth = &steps{}, depth+1
			f.noteCallees(s)
		case way != code.Candidate && (isAsked || depth == 0):
			f.Program.Note(s.Pos(), remark.Note, "this is recorded whole, in whatever memory that takes, because it cannot be run again: "+obstacle)
		}
	}
	for _, child := range ir.Children(s) {
		f.chooseSteps(child, depth)
	}
}

// isLongRun reports whether the tape of a loop may grow far past its data.
func (f *function) isLongRun(loop ir.Stmt, depth int) bool {
	const fewestSteps, deepest = 17, 2
	if tripsOf(loop) < fewestSteps || depth >= deepest || f.tapeOf(bodyOf(loop)) == 0 {
		return false
	}
	counted, _ := loop.(*ir.For)
	reads, writes := f.AccessesIn(loop)
	follows := func(a memory.Access) bool {
		return counted != nil && a.Place != nil && ir.SymbolOf(a.Place) == nil && ir.Mentions(f.Expand(a.Place, a.At, loop), counted.Counter)
	}
	isLarge := ir.Find(bodyOf(loop), func(s ir.Stmt) bool { return ir.IsLoop(s) && tripsOf(s) >= fewestSteps || f.callee(s) != nil }) != nil
	// A step that overwrites nothing of the steps before has only a share of the data.
	overwrites := slices.ContainsFunc(writes, func(a memory.Access) bool {
		return code.IsFloat(a.Cells[0].Type) && !f.isPrivate(a.Cells[0], loop) && f.Carries(loop, a, a) && f.happens(a) || f.callee(a.At) != nil
	})
	if owner, _ := f.ownerOf(loop, nil); depth > 0 || owner != nil {
		return overwrites && isLarge && counted != nil && !slices.ContainsFunc(slices.Concat(reads, writes), follows)
	}
	return overwrites && (isLarge || !slices.ContainsFunc(slices.Concat(reads, writes), follows))
}

func (f *function) obstacleToRepeating(loop ir.Stmt) string {
	if call, ok := ir.Find(loop, f.RunsOnce).(*ir.Call); ok {
		return "it calls `" + call.Callee.Name + "`, which may have side effects that no source shows"
	}
	if !f.allocatesOnlyOwn(loop) {
		return "it allocates memory that outlives a step"
	}
	for _, g := range append(f.calleesIn(loop), f) {
		scope := ir.Stmt(g.Function.Body)
		if g == f {
			scope = loop
		} else if g.noted != nil || len(g.stepped) > 0 {
			return "it calls `" + g.Function.Symbol.Name + "`, which is too large to copy for it"
		}
		_, writes := g.AccessesIn(scope)
		for _, write := range writes {
			if write.Place == nil && g.callee(write.At) != nil {
				continue
			}
			outside := f.outside(write, g, loop)
			if len(outside) > 0 && (len(outside) < len(write.Cells) && write.Place != nil || write.Place == nil && (g != f || f.wholeObjects(memory.Access{Cells: outside}, false) == nil)) {
				return "what it writes of `" + outside[0].Name() + "` cannot be told in advance"
			}
		}
	}
	return ""
}

// outside returns the cells of a write by g that outlive a step of f's loop.
func (f *function) outside(write memory.Access, g *function, loop ir.Stmt) []*memory.Cell {
	return slices.DeleteFunc(slices.Clone(write.Cells), func(c *memory.Cell) bool { return g.isRegisterCell(c) || f.isPrivate(c, loop) })
}

func (f *function) calleesIn(loop ir.Stmt) (callees []*function) {
	for _, call := range code.All[*ir.Call](loop) {
		if f.callee(call) == nil {
			continue
		}
		for _, fn := range f.Program.Reached(f.callee(call).Function) {
			if g := f.functions[fn.Symbol]; !slices.Contains(callees, g) {
				callees = append(callees, g)
			}
		}
	}
	return callees
}

func (f *function) noteCallees(loop ir.Stmt) {
	for _, g := range f.calleesIn(loop) {
		_, writes := g.AccessesIn(g.Function.Body)
		g.noted = g.marking(code.Note, g.Function.Body, slices.DeleteFunc(writes, func(a memory.Access) bool { return a.Place == nil || len(f.outside(a, g, loop)) == 0 }))
	}
}

// readBy returns the cells from outside a time loop that running it again reads, but for the registers that snapshots hold.
func (f *function) readBy(loop ir.Stmt) (cells []*memory.Cell) {
	var seen memory.Set
	in := f.recording(loop)
	ir.Walk(bodyOf(loop), func(s ir.Stmt) bool {
		for _, read := range f.Reads(s) {
			for _, c := range read.Cells {
				if in.live[s] && seen.Add(c) && !f.isPrivate(c, loop) && (!f.isRegisterCell(c) || !f.IsWritten(c, loop)) {
					cells = append(cells, c)
				}
			}
		}
		return true
	})
	return cells
}

// isStale takes in what the latest round shows the loop to read, and reports whether that is more than before.
func (s *steps) isStale(f *function, loop ir.Stmt) bool {
	before := len(s.read)
	s.read = memory.Union(s.read, f.readBy(loop))
	return len(s.read) > before
}

// timeLoop returns the two sweeps of a time loop. The helpers decide, step by step, what is recorded and what is run again.
func (f *function) timeLoop(loop ir.Stmt, in *instance, at store) (forward, reverse []ir.Stmt) {
	tape, plan := ir.Ref(f.shadows.Tape), ir.NewLocal("plan", code.Handle("heddle_plan"))
	asks := func(helper code.Helper) ir.Expr { return helper.Apply(ir.Bool, ir.Ref(plan)) }
	var cond, count ir.Expr
	var counter *ir.Symbol
	var advance []ir.Stmt
	registers := f.stateOf(loop, in)
	if counted, ok := loop.(*ir.For); ok {
		counter, cond, count = counted.Counter, ir.Bin(ir.Lt, ir.Ref(counted.Counter), counted.Limit), ir.Bin(ir.Max, tripCount(counted), ir.Int(0))
		forward, registers = code.List(&ir.Declare{Symbol: counter}, code.Set(ir.Ref(counter), counted.Start)), append(registers, counter)
		advance, reverse = code.List(code.Set(ir.Ref(counter), code.Plus(ir.Ref(counter), 1))), code.List(&ir.Declare{Symbol: counter})
	} else {
		cond, count = *ir.Slots(loop)[0], ir.Int(-1)
	}
	state := newFrame(fmt.Sprintf("line_%d", loop.Pos().Line))
	state.record.Name, state.pointer.Name = strings.Replace(state.record.Name, "frame", "state", 1), "state"
	var put, get []ir.Stmt
	for _, sym := range registers {
		slot := state.slot(sym.Name, sym.Type)
		put, get = append(put, code.Set(slot, ir.Ref(sym))), append(get, code.Set(ir.Ref(sym), slot))
	}
	if len(registers) == 0 {
		state.slot("unused", ir.Bool)
	}
	c := f.chain(loop, bodyOf(loop), in, counter)
	notes, unrecorded := f.unrecordedStep(loop, in)
	whole := code.Deref(ir.Ref(state.pointer))
	notes = slices.Insert(notes, 0, ir.Stmt(code.Note.Call(nil, tape, code.AddressOf(whole), code.Past(whole))))
	step := func(first []ir.Stmt) []ir.Stmt {
		return code.Copies(slices.Concat(put, code.List(code.Branch(asks(code.Records), c.forward, append(first, unrecorded...))), advance))
	}
	request := f.request(loop)
	if request.Way == code.Checkpoint || request.Way == code.Candidate {
		request.Snapshots = 1
	}
	forward = slices.Concat(forward, c.start(), code.List(
		&ir.Declare{Symbol: state.pointer}, state.push(state.pointer, tape.Symbol),
		&ir.Declare{Symbol: plan}, code.Plan.Call(plan, tape, count, ir.Int(f.Budget), ir.Int(request.Snapshots)),
		code.While(cond, step(ir.When(asks(code.StartsNoting), notes...))...), code.Turn.Call(nil, ir.Ref(plan))))
	for _, sym := range []*ir.Symbol{plan, state.pointer, c.pointer} {
		slot := at.slot(sym.Name, sym.Type)
		forward, reverse = append(forward, code.Set(slot, ir.Ref(sym))), append(reverse, &ir.Declare{Symbol: sym}, code.Set(ir.Ref(sym), slot))
	}
	done, pop := code.Bind("done", ir.Ref(c.pointer), ir.Node{})
	reverse = append(reverse, code.While(asks(code.StepsLeft), slices.Concat(
		ir.When(asks(code.Rewind), commented("Run again from a snapshot, and record the last steps", append(get, code.While(asks(code.Replays), step(nil)...)))...),
		commented("Reverse one step", c.reverse), pop, code.List(code.Set(ir.Ref(c.pointer), c.previous), code.Release.Call(nil, tape, done)))...))
	if counter != nil {
		ir.Renaming{Symbol: renamed(counter, ir.NewLocal(counter.Name, counter.Type))}.Stmt(ir.Seq(slices.Concat(forward, reverse)...))
	}
	f.report(loop.Pos(), "", "the steps are recorded while they fit in memory, and otherwise run again from snapshots")
	heading := "The steps of " + loop.Pos().Lines()
	return commented(heading+", recorded as far as memory allows", forward), commented(heading+", in reverse", reverse)
}

func renamed(old, fresh *ir.Symbol) func(*ir.Symbol) *ir.Symbol {
	return func(sym *ir.Symbol) *ir.Symbol {
		if sym == old {
			return fresh
		}
		return sym
	}
}

// stateOf returns the registers that pass from one step of a loop to the next.
func (f *function) stateOf(loop ir.Stmt, in *instance) (registers []*ir.Symbol) {
	ir.Walk(bodyOf(loop), func(s ir.Stmt) bool {
		if sym := ir.Defined(s); f.IsRegister(sym) && in.live[s] && !slices.Contains(registers, sym) {
			if c := f.Variable(sym).Whole; !f.isPrivate(c, loop) && (in.heads[loop].Has(c) || f.saved[s]) {
				registers = append(registers, sym)
			}
		}
		return true
	})
	return registers
}

// unrecordedStep returns a step that only advances, and the notes for snapshots that hold for all steps.
func (f *function) unrecordedStep(loop ir.Stmt, in *instance) (notes, step []ir.Stmt) {
	body := bodyOf(loop)
	run := f.slice(body, in.owner, in.heads[loop], false)
	reads, writes := f.AccessesIn(body)
	var direct []memory.Access
	for _, write := range writes {
		outside := f.outside(write, f, loop)
		switch {
		case !run.live[write.At] || len(outside) == 0 || write.Place == nil && f.callee(write.At) != nil:
		case write.Place == nil:
			for _, whole := range f.wholeObjects(memory.Access{Cells: outside}, false) {
				bytes := code.PointerTo(ir.Uint8, whole[0])
				notes = append(notes, code.Note.Call(nil, ir.Ref(f.shadows.Tape), bytes, code.AddressOf(code.Element(bytes, whole[1]))))
			}
		case f.saved[write.At] || slices.ContainsFunc(writes, func(other memory.Access) bool {
			return f.saved[other.At] && f.Precedes(write, other, true) || f.saved[other.At] && f.Precedes(other, write, true)
		}) ||
			slices.ContainsFunc(reads, func(read memory.Access) bool { return f.Precedes(read, write, false) }):
			direct = append(direct, write)
		}
	}
	scope, _ := f.Parent[loop].(*ir.Block)
	ahead := f.marking(code.Note, scope, direct)
	run.ahead = merged(in.ahead, ahead)
	return append(notes, ahead[loop]...), f.iteration(loop, body, run)
}
