package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/schedule"
)

// lockstep runs a batch of a loop's independent iterations together, in phases that are each a loop over
// the batch. What no compiler vectorizes, library calls and scattered accesses, gets phases of its own.
// An inner loop goes around its phases, and masks record the lanes that take part in each.
type lockstep struct {
	counter *ir.Symbol
	// first and end bound the batch.
	first, end ir.Expr
	lanes      int64
	// batchesCalls is set if the runtime's functions for whole batches may be used, and calls holds those uses.
	batchesCalls bool
	calls        []*ir.Call
	// own lists the variables of which each lane has its own, in order.
	own    []*ir.Symbol
	phases []ir.Stmt
	// written lists the variables that the lanes set or store through.
	written []*ir.Symbol
	stores  []ir.Expr
	// failed is set on meeting what cannot be taken apart.
	failed bool
}

// inLockstep returns the code for a loop that counts up by one, or the loop itself if that cannot be made.
func inLockstep(loop *ir.For, batchesCalls bool) []ir.Stmt {
	lanes := int64(schedule.Batch)
	if ir.Find(loop.Body, func(s ir.Stmt) bool {
		_, counted := s.(*ir.For)
		return ir.Repeats(s) && (!counted || ir.JumpsOut[*ir.Break](ir.Children(s)[0]))
	}) != nil {
		// The fewer they are, the less they wait for the slowest.
		lanes /= 2
	}
	first := ir.NewLocal(loop.Counter.Name+"_first", ir.Int64)
	end := ir.Let(loop.Counter.Name+"_end", ir.Bin(ir.Min, ir.Bin(ir.Add, ir.Ref(first), ir.Int(lanes)), loop.Limit))
	l := &lockstep{counter: loop.Counter, first: ir.Ref(first), end: ir.Ref(end.Symbol), lanes: lanes, batchesCalls: batchesCalls}
	body := tidy(ir.Clone(loop.Body))
	ir.Walk(body, func(s ir.Stmt) bool {
		if declare, ok := s.(*ir.Declare); ok {
			l.own = append(l.own, declare.Symbol)
		} else if assign, ok := s.(*ir.Assign); ok {
			l.stores = append(l.stores, assign.Place)
		}
		return true
	})
	l.written = writtenIn(body)
	code := l.sequence(body.Stmts, ir.Int(1))
	arrays := l.spread()
	if l.failed {
		return []ir.Stmt{loop}
	}
	return append(arrays, ir.Count(first, loop.Start, loop.Limit, ir.Int(lanes), append([]ir.Stmt{end}, code...)...))
}

// sequence returns the code that runs stmts in the lanes where mask is 1.
func (l *lockstep) sequence(stmts []ir.Stmt, mask ir.Expr) (code []ir.Stmt) {
	run := &straightRun{lockstep: l, mask: mask}
	for stmts = ir.Flatten(ir.Seq(stmts...)); len(stmts) > 0; {
		s := stmts[0]
		stmts = stmts[1:]
		if parts := l.branched(s); parts != nil {
			stmts = append(parts, stmts...)
			continue
		}
		if l.isOrdered(s) && (len(ir.Children(s)) == 0 || ir.Find(s, isPosting) == nil) {
			run.addInOrder(s)
			continue
		}
		if len(ir.Children(s)) == 0 || !l.needsPhases(s) && !l.sharesLoadInArm(s) {
			run.add(s)
			continue
		}
		branch, isIf := s.(*ir.If)
		if !isIf {
			code = slices.Concat(code, run.flush(), l.innerLoop(s, mask))
			continue
		}
		taken := l.variable("taken", ir.Cast(ir.Int64, branch.Cond))
		run.add(taken)
		code = slices.Concat(code, run.flush(),
			l.sequence(branch.Then.Stmts, both(mask, ir.Ref(taken.Symbol))),
			l.sequence(branch.Else.Stmts, both(mask, ir.Bin(ir.BitXor, ir.Ref(taken.Symbol), ir.Int(1)))))
	}
	return append(code, run.flush()...)
}

func both(mask, other ir.Expr) ir.Expr {
	if ir.Equal(mask, ir.Int(1)) {
		return other
	}
	return ir.Bin(ir.BitAnd, mask, other)
}

// variable returns the declaration of a new variable of each lane's own.
func (l *lockstep) variable(name string, value ir.Expr) *ir.Declare {
	l.own = append(l.own, ir.NewLocal(name, value.Type()))
	return &ir.Declare{Symbol: l.own[len(l.own)-1], Init: value}
}

// isOrdered reports whether s sets a place that all the lanes share.
func (l *lockstep) isOrdered(s ir.Stmt) bool {
	return ir.Find(s, func(s ir.Stmt) bool {
		assign, ok := s.(*ir.Assign)
		return ok && !l.varies(assign.Place) || isPosting(s)
	}) != nil
}

// isPosting reports whether s is a call. The only ones in lockstep post entries to a ledger.
func isPosting(s ir.Stmt) bool {
	_, calls := s.(*ir.Call)
	return calls
}

// needsPhases reports whether something in s would keep a compiler from vectorizing it.
func (l *lockstep) needsPhases(s ir.Stmt) (needs bool) {
	ir.VisitExprs(s, func(e ir.Expr) { needs = needs || l.isScalar(e) })
	return needs || ir.Find(s, func(s ir.Stmt) bool { return ir.Repeats(s) && !schedule.IsUnrolled(s) || isPosting(s) }) != nil
}

// sharesLoadInArm reports whether s reads one element for all lanes under a condition, which compilers do not vectorize.
func (l *lockstep) sharesLoadInArm(s ir.Stmt) (shares bool) {
	if branch, ok := s.(*ir.If); ok {
		ir.VisitExprs(ir.Seq(branch.Then, branch.Else), func(e ir.Expr) { shares = shares || l.isSharedLoad(e) })
	}
	return shares
}

func isNumberInMemory(e ir.Expr) bool {
	return ir.IsPlace(e) && ir.SymbolOf(e) == nil && ir.ScalarOf(e.Type()) != 0
}

func (l *lockstep) isSharedLoad(e ir.Expr) bool {
	return isNumberInMemory(e) && !l.varies(e) &&
		!ir.Any(e, func(e ir.Expr) bool { return slices.Contains(l.written, ir.SymbolOf(e)) && !ir.IsPointer(e.Type()) }) &&
		!ir.Any(e, func(load ir.Expr) bool {
			return ir.IsPlace(load) && ir.ScalarOf(load.Type()) != 0 && slices.ContainsFunc(l.stores, func(store ir.Expr) bool { return inOneArray(load, store) })
		})
}

func (l *lockstep) isSharedCall(e ir.Expr) bool {
	return schedule.IsCall(e) && !l.varies(e) && !ir.Any(e, func(e ir.Expr) bool {
		if sym := ir.SymbolOf(e); sym != nil {
			return slices.Contains(l.written, sym)
		}
		return isNumberInMemory(e) && !l.isSharedLoad(e)
	})
}

// inOneArray reports whether two places start from one variable and go through the same members. The guards keep others apart.
func inOneArray(a, b ir.Expr) bool {
	way := func(e ir.Expr) (root *ir.Symbol, members []*ir.Member) {
		for ; len(ir.Operands(e)) > 0; e = ir.Operands(e)[0] {
			if field, ok := e.(*ir.Field); ok {
				members = append(members, field.Member)
			}
		}
		return ir.SymbolOf(e), members
	}
	rootA, membersA := way(a)
	rootB, membersB := way(b)
	return rootA == rootB && slices.Equal(membersA, membersB)
}

// isScalar reports whether the outermost operation of e must be done a lane at a time.
func (l *lockstep) isScalar(e ir.Expr) bool {
	if !isNumberInMemory(e) {
		return schedule.IsCall(e) || ir.MixesParts(e)
	}
	element, isElement := e.(*ir.Index)
	if variable, _ := ir.RootOf(e); slices.Contains(l.own, variable) {
		// The lanes' copies of an element lie side by side.
		return l.varies(ir.Substitute(e, map[*ir.Symbol]ir.Expr{variable: ir.Ref(ir.NewLocal("", variable.Type))}))
	}
	return l.varies(e) && (!isElement || l.varies(element.Base) || !l.stepsByOne(element.At))
}

func (l *lockstep) varies(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool { return ir.SymbolOf(e) == l.counter || slices.Contains(l.own, ir.SymbolOf(e)) })
}

// stepsByOne reports whether e is the counter plus or minus what is the same in all lanes.
func (l *lockstep) stepsByOne(e ir.Expr) bool {
	sum, ok := e.(*ir.Binary)
	if !ok || sum.Op != ir.Add && sum.Op != ir.Sub {
		return ir.SymbolOf(e) == l.counter
	}
	return l.stepsByOne(sum.X) && !l.varies(sum.Y) || l.stepsByOne(sum.Y) && !l.varies(sum.X)
}

// phase returns a loop over the batch.
func (l *lockstep) phase(mask ir.Expr, hint ir.Hint, stmts ...ir.Stmt) *ir.For {
	loop := ir.Count(l.counter, l.first, l.end, ir.Int(1), ir.When(ir.Bin(ir.Ne, mask, ir.Int(0)), stmts...)...)
	loop.Hint, l.phases = hint, append(l.phases, loop)
	return loop
}

// innerLoop returns the code for a loop inside the lanes' iterations, which goes on until all have left it.
func (l *lockstep) innerLoop(s ir.Stmt, mask ir.Expr) []ir.Stmt {
	if counted, ok := s.(*ir.For); ok {
		if l.isUniform(counted) {
			return l.uniformLoop(*counted, mask)
		}
		l.own, s = append(l.own, counted.Counter), ir.Generalized(counted)
	}
	loop, ok := s.(*ir.Loop)
	if !ok {
		l.failed = true
		return nil
	}
	if !ir.Repeats(loop) {
		return l.sequence(l.withoutJumps(loop.Body.Stmts, nil), mask)
	}
	start := l.variable("running", mask)
	running := ir.Ref(start.Symbol)
	work := slices.Concat(l.sequence(l.withoutJumps(loop.Body.Stmts, []ir.Stmt{&ir.Assign{Place: running, Value: ir.Int(0)}}), running), l.sequence(loop.Post.Stmts, running))
	test := slices.Concat(
		l.sequence(append(slices.Clip(loop.Head.Stmts), &ir.Assign{Place: running, Value: ir.Cast(ir.Int64, loop.Cond)}), running),
		l.leaveIfNone(running))
	if loop.TestLast {
		work, test = test, work
	}
	rounds := &ir.Loop{Init: ir.Seq(), Head: ir.Seq(), Post: ir.Seq(), Cond: ir.Truth(true), Body: ir.Seq(slices.Concat(test, work)...)}
	return slices.Concat([]ir.Stmt{l.phase(ir.Int(1), ir.Independent, start)}, l.sequence(loop.Init.Stmts, mask), []ir.Stmt{rounds})
}

// uniformLoop returns the code for a loop whose counter all the lanes share.
func (l *lockstep) uniformLoop(loop ir.For, mask ir.Expr) []ir.Stmt {
	loop.Hint = ir.NoHint
	l.written = slices.DeleteFunc(l.written, func(sym *ir.Symbol) bool { return sym == loop.Counter })
	// Its bounds may not be safe to evaluate if no lane gets here.
	whenAny := func(code ...ir.Stmt) []ir.Stmt {
		if ir.Equal(mask, ir.Int(1)) {
			return code
		}
		bits, test := l.laneBits(mask)
		return append(test, ir.When(hasAny(bits), code...)...)
	}
	if !ir.JumpsOut[*ir.Break](loop.Body) {
		loop.Body = ir.Seq(l.sequence(l.withoutJumps(loop.Body.Stmts, nil), mask)...)
		return whenAny(&loop)
	}
	start := l.variable("running", mask)
	running := ir.Ref(start.Symbol)
	body := l.withoutJumps(loop.Body.Stmts, []ir.Stmt{&ir.Assign{Place: running, Value: ir.Int(0)}})
	loop.Body = ir.Seq(slices.Concat(l.leaveIfNone(running), l.sequence(body, running))...)
	return whenAny(l.phase(ir.Int(1), ir.Independent, start), &loop)
}

// laneBits returns a variable with a bit for each lane in which mask holds, and the code that sets it.
func (l *lockstep) laneBits(mask ir.Expr) (ir.Expr, []ir.Stmt) {
	bits := ir.Ref(ir.NewLocal("lanes", ir.Uint64))
	table := &ir.Symbol{Name: "heddle_lane_bit", Type: ir.Array{Elem: ir.Uint64, Extent: ir.Int(schedule.Batch)}, Storage: ir.External}
	own := ir.Bin(ir.BitAnd, ir.At(ir.Ref(table), ir.Bin(ir.Sub, ir.Ref(l.counter), l.first)), &ir.Unary{Op: ir.Neg, X: ir.Cast(ir.Uint64, mask)})
	return bits, []ir.Stmt{
		&ir.Declare{Symbol: bits.Symbol, Init: ir.Number(ir.Uint64, 0)},
		l.phase(ir.Int(1), ir.NoHint, &ir.Assign{Place: bits, Value: ir.Bin(ir.BitOr, bits, own)}),
	}
}

func hasAny(bits ir.Expr) ir.Expr { return ir.Bin(ir.Ne, bits, ir.Number(ir.Uint64, 0)) }

// eachOf returns a loop over the lanes that have bits. Unlike a test in each lane, it has one branch to mispredict.
func (l *lockstep) eachOf(bits ir.Expr, stmts ...ir.Stmt) ir.Stmt {
	left := ir.Ref(ir.NewLocal("left", ir.Uint64))
	lane := ir.Cast(ir.Int64, &ir.Apply{Func: "ctz", Args: []ir.Expr{left}, Result: ir.Int32})
	loop := &ir.Loop{
		Init: ir.Seq(&ir.Declare{Symbol: left.Symbol, Init: bits}), Head: ir.Seq(), Cond: hasAny(left),
		Post: ir.Seq(&ir.Assign{Place: left, Value: ir.Bin(ir.BitAnd, left, ir.Bin(ir.Sub, left, ir.Number(ir.Uint64, 1)))}),
		Body: ir.Seq(append([]ir.Stmt{&ir.Declare{Symbol: l.counter, Init: ir.Bin(ir.Add, l.first, lane)}}, stmts...)...),
	}
	l.phases = append(l.phases, loop)
	return loop
}

func (l *lockstep) leaveIfNone(running ir.Expr) []ir.Stmt {
	bits, code := l.laneBits(running)
	return append(code, ir.When(ir.Negate(hasAny(bits)), &ir.Break{})...)
}

// isUniform reports whether loop has the same bounds in all lanes.
func (l *lockstep) isUniform(loop *ir.For) bool {
	return !slices.ContainsFunc(ir.Slots(loop), func(bound *ir.Expr) bool {
		return l.varies(*bound) || ir.Any(*bound, func(e ir.Expr) bool { return isNumberInMemory(e) && !l.isSharedLoad(e) })
	})
}

// withoutJumps moves what follows a break or a continue into the other arm of its if. A break becomes leaving.
func (l *lockstep) withoutJumps(stmts, leaving []ir.Stmt) []ir.Stmt {
	jumps := func(s ir.Stmt) bool { return ir.JumpsOut[*ir.Break](s) || ir.JumpsOut[*ir.Continue](s) }
	stmts = ir.Flatten(ir.Seq(stmts...))
	at := slices.IndexFunc(stmts, jumps)
	if at < 0 {
		return stmts
	}
	switch s := stmts[at].(type) {
	case *ir.Break:
		return slices.Concat(stmts[:at], ir.Clone(ir.Seq(leaving...)).Stmts)
	case *ir.Continue:
		return stmts[:at]
	case *ir.If:
		arms := [2][]ir.Stmt{ir.Flatten(s.Then), ir.Flatten(s.Else)}
		ends := slices.IndexFunc(arms[:], func(arm []ir.Stmt) bool {
			return len(arm) > 0 && jumps(arm[len(arm)-1]) && len(ir.Children(arm[len(arm)-1])) == 0
		})
		if ends >= 0 {
			arms[1-ends] = append(arms[1-ends], stmts[at+1:]...)
		}
		if ends >= 0 || at == len(stmts)-1 {
			return append(stmts[:at:at], &ir.If{Cond: s.Cond, Then: ir.Seq(l.withoutJumps(arms[0], leaving)...), Else: ir.Seq(l.withoutJumps(arms[1], leaving)...)})
		}
	}
	l.failed = true
	return nil
}

// spread turns each variable that outlives a phase into an array over the lanes, and returns their declarations.
func (l *lockstep) spread() (declarations []ir.Stmt) {
	lane := ir.Bin(ir.Sub, ir.Ref(l.counter), l.first)
	for _, sym := range l.own {
		if !slices.ContainsFunc(l.phases, func(phase ir.Stmt) bool { return slices.Contains(ir.FreeVariables(phase), sym) }) &&
			!slices.ContainsFunc(l.calls, func(call *ir.Call) bool { return slices.Contains(ir.FreeVariables(call), sym) }) {
			continue
		}
		array := ir.NewLocal(sym.Name, l.overLanes(sym.Type))
		declarations = append(declarations, &ir.Declare{Symbol: array, Zeroed: true})
		var inLane func(e ir.Expr) ir.Expr
		inLane = func(e ir.Expr) ir.Expr {
			if variable, _ := ir.RootOf(e); !ir.IsPlace(e) || variable != sym {
				return nil
			}
			if ir.ScalarOf(e.Type()) == 0 {
				l.failed = true
			}
			var subscripts []ir.Expr
			for element, ok := e.(*ir.Index); ok; element, ok = element.Base.(*ir.Index) {
				subscripts = slices.Insert(subscripts, 0, ir.Rewrite(element.At, inLane))
			}
			return ir.At(ir.Ref(array), append(subscripts, lane)...)
		}
		for _, phase := range l.phases {
			undeclare(phase, sym)
			ir.RewriteExprs(phase, inLane)
		}
		for _, call := range l.calls {
			ir.SubstituteIn(call, map[*ir.Symbol]ir.Expr{sym: ir.Decayed(array)})
		}
	}
	return declarations
}

func (l *lockstep) overLanes(t ir.Type) ir.Type {
	const largest = 1 << 10
	size, _, fixed := ir.Layout(t)
	if array, ok := t.(ir.Array); ok && fixed && size <= largest {
		return ir.Array{Elem: l.overLanes(array.Elem), Extent: array.Extent}
	}
	l.failed = l.failed || ir.ScalarOf(t) == 0
	return ir.Array{Elem: t, Extent: ir.Int(l.lanes)}
}

// undeclare turns the declaration of sym in s into an assignment, if it has a value.
func undeclare(s ir.Stmt, sym *ir.Symbol) {
	ir.Walk(s, func(s ir.Stmt) bool {
		block, _ := s.(*ir.Block)
		for i, child := range ir.Children(s) {
			if declare, ok := child.(*ir.Declare); ok && declare.Symbol == sym {
				if block.Stmts[i] = (&ir.Block{Inline: true}); declare.Init != nil {
					block.Stmts[i] = &ir.Assign{Place: ir.Ref(sym), Value: declare.Init}
				}
			}
		}
		return true
	})
}
