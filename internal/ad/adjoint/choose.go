package adjoint

import (
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// The cost model counts simple operations.
const (
	usualTrips = 50
	callCost   = 500
	// storeCost is that of a value that goes to memory and back, and cachedShare what is left of it if that stays in the cache.
	storeCost   = 4
	cachedShare = 0.4
)

// plan chooses how each loop is reversed, from the outside in, and settles what that takes.
func (p *program) plan() {
	p.findRestored()
	p.settle()
	for depth, more := 0, true; more; depth++ {
		more = false
		chosen := false
		for _, fn := range p.analysis.Functions {
			f := p.functions[fn.Symbol]
			loops := f.loopsAt(fn.Body, depth)
			for _, loop := range slices.DeleteFunc(slices.Clone(loops), func(loop ir.Stmt) bool { return !f.isBetterJoint(loop) }) {
				f.joint[loop], chosen = true, true
			}
			more = more || len(loops) > 0
		}
		if chosen {
			p.forget()
			p.settle()
		}
	}
	for _, fn := range p.analysis.Functions {
		p.functions[fn.Symbol].chooseSteps(fn.Body, 0)
	}
	p.settle()
}

func (f *function) loopsAt(s ir.Stmt, depth int) (loops []ir.Stmt) {
	if ir.IsLoop(s) && f.reversed[s] {
		if depth--; depth < 0 {
			return code.List(s)
		}
	}
	for _, child := range ir.Children(s) {
		loops = append(loops, f.loopsAt(child, depth)...)
	}
	return loops
}

func (f *function) request(loop ir.Stmt) code.Request { return f.Program.Requests[code.LineOf(loop)] }

// recording returns the copy in which a statement is recorded.
func (f *function) recording(s ir.Stmt) *instance {
	owner, _ := f.ownerOf(s, nil)
	return f.instances[owner]
}

// isBetterJoint reports whether running each iteration again is allowed, and costs less than keeping what it needs.
func (f *function) isBetterJoint(s ir.Stmt) bool {
	loop, counted := s.(*ir.For)
	way := f.request(s).Way
	if !counted || way != code.AnyWay && way != code.InPlace || f.tapeOf(s) == 0 {
		return false
	}
	_, writes := f.AccessesIn(loop)
	escapes := func(a memory.Access) bool {
		return slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool { return !f.isPrivate(c, loop) })
	}
	again := f.slice(loop.Body, loop, nil, true)
	if again.overreaches || slices.ContainsFunc(writes, func(a memory.Access) bool {
		call, _ := a.At.(*ir.Call)
		return escapes(a) && (f.saved[a.At] || call != nil && f.callee(call) == nil && code.RoleOf(call) == code.Allocates)
	}) {
		if way == code.InPlace {
			f.Program.Note(loop.Span, remark.Note, "$AD II-LOOP is not followed: an iteration may overwrite what another needs, so the loop is recorded")
		}
		return false
	}
	now := f.recording(loop)
	alone := f.slice(loop, now.owner, now.tails[loop], false)
	inner := 0.0
	for _, child := range loop.Body.Stmts {
		if ir.Find(child, ir.IsLoop) != nil {
			inner += f.tapeOf(child)
		}
	}
	split := f.workOf(loop.Body, now) + storeCost*f.tapeOf(loop.Body)
	return way == code.InPlace || f.workOf(loop.Body, alone)+f.workOf(loop.Body, again)+storeCost*cachedShare*inner <= split
}

func tripsOf(s ir.Stmt) float64 {
	if loop, ok := s.(*ir.For); ok {
		if trips, constant := ir.IntValue(tripCount(loop)); constant {
			return float64(max(trips, 0))
		}
	}
	if ir.IsLoop(s) {
		return usualTrips
	}
	return 1
}

func tripCount(loop *ir.For) ir.Expr {
	return ir.Bin(ir.Sub, code.Long(loop.Limit), code.Long(loop.Start))
}

func (f *function) workOf(s ir.Stmt, in *instance) (work float64) {
	if !in.live[s] {
		return 0
	}
	switch s := s.(type) {
	case *ir.Assign:
		return calculus.Cost(s.Value) + calculus.Cost(s.Place)
	case *ir.Call:
		return callCost
	}
	for _, child := range ir.Children(s) {
		work += f.workOf(child, in)
	}
	return work * tripsOf(s)
}

// tapeOf estimates how many values one run of s leaves for the reverse sweep.
func (f *function) tapeOf(s ir.Stmt) (values float64) {
	if !f.reversed[s] && !ir.Is[*ir.Declare](s) && !ir.Is[*ir.Call](s) || f.joint[s] {
		return 0
	}
	switch s := s.(type) {
	case *ir.Declare:
		if f.stored[s.Symbol] {
			return 1
		}
		if o := f.Variable(s.Symbol); !f.IsRegister(s.Symbol) && !f.shadows.IsTwin(s.Symbol) && f.wanted.HasAny(o.Cells) && s.Init != nil {
			return usualTrips
		} else if !f.IsRegister(s.Symbol) && !f.shadows.IsTwin(s.Symbol) && f.wanted.HasAny(o.Cells) {
			return float64(code.SizeOf(s.Symbol.Type)) / float64(ir.Float64.Size())
		}
	case *ir.Call:
		if f.callee(s) != nil && f.reversed[s] || f.callee(s) == nil && code.RoleOf(s) == code.Allocates {
			values = callCost / storeCost
		}
	case *ir.Loop:
		values = 1
	}
	if f.saved[s] {
		values++
	}
	for _, child := range ir.Children(s) {
		values += f.tapeOf(child)
	}
	return values * tripsOf(s)
}

// order says how freely the iterations of a loop may be reversed.
type order uint8

const (
	backwards order = iota
	// anyOrder holds when they only add to the adjoints that they share.
	anyOrder
	// separate holds when, besides, no array that they write can be one that they reach by another name.
	separate
)

func (f *function) orderOf(loop *ir.For) order {
	const mostAccesses = 300
	reads, writes := f.AccessesIn(loop.Body)
	isShared := func(a memory.Access) bool {
		return slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool { return !f.isPrivate(c, loop) })
	}
	all := slices.DeleteFunc(slices.Concat(reads, writes), func(a memory.Access) bool { return !isShared(a) })
	if len(all) > mostAccesses || ir.Find(loop.Body, func(s ir.Stmt) bool { return f.stepped[s] != nil || ir.Is[*ir.Call](s) && f.reversed[s] }) != nil {
		return backwards
	}
	// Sums may be taken apart in any order.
	isSum := func(a memory.Access) bool {
		assign, ok := a.At.(*ir.Assign)
		return ok && code.Update(assign) != nil && !f.saved[assign] && (a.Place == assign.Place || a.Place == ir.Operands(assign.Value)[0])
	}
	result := separate
	for _, write := range writes {
		if !isShared(write) || !f.reversed[write.At] {
			continue
		}
		for _, other := range all {
			if (!isSum(write) || !isSum(other)) && (f.Carries(loop, write, other) || f.Carries(loop, other, write)) {
				return backwards
			}
			if !f.IsSeparate(write, other, loop) {
				result = anyOrder
			}
		}
	}
	return result
}
