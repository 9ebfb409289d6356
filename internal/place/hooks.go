package place

import (
	"slices"
	"sort"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/region"
)

// Hook is code that goes around a statement of the text. If Braced is set, braces go around all of it.
type Hook struct {
	Span          ir.Span
	Before, After []ir.Stmt
	Braced        bool
}

// hooker makes the program's own code ask for data before it touches it.
type hooker struct {
	*Program
	// kernels are in the order of the text.
	kernels   []*region.Kernel
	editable  func(ir.Span) string
	summaries map[*ir.Function]summary
	// unseen is what code outside the unit may reach.
	unseen Classes
	// sticky is what cannot be asked for in time.
	sticky reach
	hooks  []Hook
}

// Hooks returns the hooks, outer ones first, and adds others to the kernels' seams.
// editable, if not nil, returns why no text can be put around a statement, or "".
func (p *Program) Hooks(kernels []*region.Kernel, editable func(ir.Span) string) []Hook {
	h := &hooker{Program: p, kernels: slices.Clone(kernels), editable: editable}
	slices.SortFunc(h.kernels, func(a, b *region.Kernel) int { return a.Span.Start - b.Span.Start })
	h.summarize()
	for _, fn := range p.unit.Functions {
		if fn.Frozen != "" || slices.Contains([]string{"free", "realloc"}, fn.Symbol.Name) {
			h.sticky.written = Everything
			continue
		}
		h.guardReturn(fn)
		h.block(fn.Body)
	}
	p.Fetched.Int, p.Dropped.Int = int64(h.sticky.read), int64(h.sticky.written)
	return h.hooks
}

// kernelAt returns the kernel that takes the place of s, or nil.
func (h *hooker) kernelAt(s ir.Stmt) *region.Kernel {
	span := s.Pos()
	at := sort.Search(len(h.kernels), func(i int) bool { return h.kernels[i].Span.End >= span.End })
	if at < len(h.kernels) && span.Start < span.End && h.kernels[at].Span.Start <= span.Start {
		return h.kernels[at]
	}
	return nil
}

func (h *hooker) canEdit(span ir.Span) bool { return h.editable == nil || h.editable(span) == "" }

// owesReturn reports whether fn may leave data elsewhere that a caller which Heddle has not seen can reach.
func (h *hooker) owesReturn(fn *ir.Function) bool {
	return fn != nil && h.summaries[fn].spreads && (h.facts.Exposed(fn.Symbol) || fn.Symbol.Name == "main") && h.unseen&h.tagged != 0
}

// isGuarded reports whether fn brings that home when it returns, unless its caller has announced itself.
func (h *hooker) isGuarded(fn *ir.Function) bool {
	return h.owesReturn(fn) && fn.Frozen == "" && h.canEdit(fn.Body.Stmts[0].Pos())
}

func (h *hooker) guardReturn(fn *ir.Function) {
	switch {
	case h.isGuarded(fn):
		owed := ir.NewLocal("heddle_owed", ir.Foreign{Name: "__attribute__((__cleanup__(heddle_return), __unused__)) unsigned long"})
		h.hooks = append(h.hooks, Hook{Span: fn.Body.Stmts[0].Pos(), Before: []ir.Stmt{ir.Define(owed, "heddle_enter", h.unseen.Expr())}})
	case h.owesReturn(fn):
		h.sticky.written |= h.unseen
	}
}

// isWritten reports whether s is a block of the text, between whose statements more can go.
func isWritten(s ir.Stmt) bool {
	block, ok := s.(*ir.Block)
	return ok && !block.Inline && block.Span.Start < block.Span.End
}

func (h *hooker) block(b *ir.Block) {
	for i := 0; i < len(b.Stmts); i++ {
		if kernel := h.kernelAt(b.Stmts[i]); kernel != nil {
			first := i
			for i+1 < len(b.Stmts) && h.kernelAt(b.Stmts[i+1]) == kernel {
				i++
			}
			h.seam(kernel, ir.Seq(b.Stmts[first:i+1]...))
		} else {
			h.statement(b.Stmts[i], b.Span.Start == b.Stmts[0].Pos().Start)
		}
	}
}

// seam makes a kernel's seam ask for what it reads itself and, unless the kernel does that, for what the original statements touch.
func (h *hooker) seam(kernel *region.Kernel, original *ir.Block) {
	callsRegions := ir.Find(original, func(s ir.Stmt) bool { return h.summaries[h.callee(s)].spreads }) != nil
	ir.Walk(kernel.Seam, func(s ir.Stmt) bool {
		block, ok := s.(*ir.Block)
		if !ok {
			return true
		}
		var stmts []ir.Stmt
		for _, child := range block.Stmts {
			if comment, ok := child.(*ir.Comment); ok && comment.Text == region.Original && callsRegions {
				stmts = append(stmts, AtHome(child)...)
				continue
			}
			var touches []touch
			if _, repeats := child.(*ir.Loop); repeats {
				touches = coarse(h.summaryOf(child).reach)
			} else {
				touches = h.touchesOf(child, 0)
			}
			for i, t := range touches {
				if t.address != nil && (!isSpelled(t.address) || t.lazy && !isHarmless(t.address)) {
					touches[i].address = nil
				}
			}
			stmts = append(append(stmts, asking(touches)...), child)
		}
		block.Stmts = stmts
		return true
	})
	if !kernel.Placed {
		asks := asking(coarse(h.summaryOf(original).reach))
		if callsRegions {
			kernel.Seam = ir.Seq(AtHome(kernel.Seam)...)
		}
		kernel.Seam = ir.Seq(append(asks, ir.Flatten(ir.Seq(kernel.Seam))...)...)
	}
}

// AtHome returns code that runs s, whose own accesses do not ask for data, with the regions that it calls kept at home.
func AtHome(s ir.Stmt) []ir.Stmt {
	return []ir.Stmt{ir.CallOf("heddle_hold", ir.Number(ir.Int32, 1)), s, ir.CallOf("heddle_hold", ir.Number(ir.Int32, -1))}
}

func coarse(r reach) []touch {
	return []touch{{classes: r.read}, {classes: r.written, writes: true}}
}

// asking returns the calls that bring home what the touches need.
func asking(touches []touch) (calls []ir.Stmt) {
	var all reach
	for _, t := range touches {
		if t.address == nil {
			all.add(t)
		}
	}
	if all.written != 0 {
		calls = append(calls, ir.CallOf("heddle_may_write", all.written.Expr()))
	}
	if read := all.read &^ all.written; read != 0 {
		calls = append(calls, ir.CallOf("heddle_may_read", read.Expr()))
	}
	for i, t := range touches {
		repeats := func(other touch) bool {
			return other.address != nil && (other.writes || !t.writes) && ir.Equal(other.address, t.address) && ir.Equal(other.bytes, t.bytes)
		}
		if name := "heddle_will_read"; t.address != nil && !slices.ContainsFunc(touches[:i], repeats) {
			if t.writes {
				name = "heddle_will_write"
			}
			calls = append(calls, ir.CallOf(name, t.classes.Expr(), t.address, t.bytes))
		}
	}
	return calls
}

// statement hooks a statement of the text, which is bare if it is the body of another without braces.
func (h *hooker) statement(s ir.Stmt, bare bool) {
	steps := &stepper{hooker: h, at: s.Pos(), assigned: map[*ir.Symbol]bool{}}
	steps.step(s, false)
	before := asking(steps.early)
	if steps.calls == 1 && h.isGuarded(steps.only) && len(steps.late) == 0 && h.canEdit(s.Pos()) {
		before = append(before, &ir.Assign{Place: ir.Named("heddle_announced", ir.Int32), Value: ir.Number(ir.Int32, 1)})
	}
	if len(before) > 0 && h.canEdit(s.Pos()) {
		h.hooks = append(h.hooks, Hook{Span: s.Pos(), Before: before, Braced: bare})
	} else {
		h.stick(steps.early)
	}
	if steps.unguarded {
		h.stick(steps.late)
	}
	for _, body := range steps.bodies {
		if len(body.again) > 0 && h.canEdit(body.Span) {
			h.hooks = append(h.hooks, Hook{Span: body.Span, After: asking(body.again), Braced: true})
		} else {
			h.stick(body.again)
		}
		h.block(body.Block)
	}
}

func (h *hooker) stick(touches []touch) {
	for _, t := range touches {
		h.sticky.add(t)
	}
}

// stepper goes through the steps of one statement of the text, between which nothing can be put.
type stepper struct {
	*hooker
	at ir.Span
	// early can be asked for in front of the statement, and late follow a step that may send data away again.
	early, late []touch
	bodies      []body
	// assigned variables have changed since the statement began, and if dirty is set so may anything else.
	assigned map[*ir.Symbol]bool
	dirty    bool
	// spread is set once data may have left, and unguarded if it then stays away.
	spread, unguarded bool
	// calls counts those so far. only is the callee of the last, if that is sure to be made.
	calls int
	only  *ir.Function
}

// body is a block of the text inside a statement. again is what its loop's header touches after each run of it.
type body struct {
	*ir.Block
	again []touch
}

func (st *stepper) step(s ir.Stmt, lazy bool) {
	if isWritten(s) {
		st.bodies, st.dirty = append(st.bodies, body{Block: s.(*ir.Block)}), true
		if st.summaryOf(s).spreads {
			st.spread, st.unguarded = true, true
		}
		return
	}
	if ir.Repeats(s) {
		st.loop(s)
		return
	}
	if mark, ok := s.(*ir.Opaque); ok && slices.ContainsFunc(mark.Unordered, func(b *ir.Block) bool { return st.summaryOf(b).spreads }) {
		st.late = append(st.late, coarse(st.summaryOf(ir.Seq(mark.Unordered[0], mark.Unordered[1])).reach)...)
	}
	for _, t := range st.touchesOf(s, st.unseen) {
		if t = st.narrowed(t, lazy); st.spread {
			st.late = append(st.late, t)
		}
		st.early = append(st.early, t)
	}
	if callee := st.callee(s); analysis.RunsOtherCode(s) {
		if st.calls, st.only = st.calls+1, callee; lazy {
			st.only = nil
		}
		st.spread = st.spread || st.summaries[callee].spreads
		st.unguarded = st.unguarded || st.summaries[callee].spreads && (!st.isGuarded(callee) || callee.Symbol.Name == "main")
	}
	_, stores := s.(*ir.Assign)
	defined := ir.Defined(s)
	st.assigned[defined] = true
	st.dirty = st.dirty || analysis.RunsOtherCode(s) || stores && (defined == nil || st.facts.Exposed(defined))
	_, inOrder := s.(*ir.Block)
	for _, child := range ir.Children(s) {
		st.step(child, lazy || !inOrder)
	}
}

// loop asks once for all that a loop touches, if that is so quick that it must not ask itself, and nothing leaves meanwhile.
func (st *stepper) loop(s ir.Stmt) {
	for sym := range analysis.AssignedIn(s) {
		st.assigned[sym] = true
	}
	st.dirty = true
	whole := st.summaryOf(s)
	isEntered := ir.Find(s, func(inner ir.Stmt) bool {
		_, isLabel := inner.(*ir.Label)
		_, isCase := inner.(*ir.Case)
		return isLabel || isCase && !isInSwitch(s, inner)
	}) != nil
	hasKernel := ir.Find(s, func(inner ir.Stmt) bool { return st.kernelAt(inner) != nil }) != nil
	loop, general := s.(*ir.Loop)
	if !general || !whole.spreads && !whole.slow && !isEntered && !hasKernel {
		if st.early = append(st.early, coarse(whole.reach)...); st.spread {
			st.late = append(st.late, coarse(whole.reach)...)
		}
		return
	}
	st.step(loop.Init, true)
	first := len(st.early)
	for _, part := range []ir.Stmt{loop.Head, &ir.Return{Value: loop.Cond}, loop.Post} {
		st.step(part, true)
	}
	header := slices.Clone(st.early[first:])
	st.step(loop.Body, true)
	switch {
	case !whole.spreads && !isEntered:
	case !isWritten(loop.Body) || ir.JumpsOut[*ir.Continue](loop.Body) || st.summaryOf(ir.Seq(loop.Head, loop.Post)).spreads:
		st.stick(header)
	default:
		st.bodies[len(st.bodies)-1].again = header
	}
}

func isInSwitch(loop, marker ir.Stmt) bool {
	return ir.Find(loop, func(s ir.Stmt) bool {
		_, isSwitch := s.(*ir.Switch)
		return isSwitch && ir.Find(s, func(inner ir.Stmt) bool { return inner == marker }) != nil
	}) != nil
}

// narrowed drops the address of a touch unless that can be worked out in front of the statement.
func (st *stepper) narrowed(t touch, lazy bool) touch {
	for _, e := range []ir.Expr{t.address, t.bytes} {
		if t.address == nil {
			break
		}
		changes := ir.Any(e, func(e ir.Expr) bool {
			sym := ir.SymbolOf(e)
			mayBeSet := sym != nil && analysis.IsScalarVariable(sym) && !sym.ReadOnly && (!sym.IsAutomatic() || st.facts.Exposed(sym))
			return sym != nil && (st.assigned[sym] || !st.unit.Visible(sym, st.at.Start) || st.dirty && mayBeSet)
		})
		if changes || !isSpelled(e) || (lazy || t.lazy || st.dirty) && !isHarmless(e) {
			t.address = nil
		}
	}
	return t
}

// isSpelled reports whether the user's text can say e with no name of a type.
func isSpelled(e ir.Expr) bool {
	return !ir.Any(e, func(e ir.Expr) bool {
		_, isCast := e.(*ir.Convert)
		_, isCall := e.(*ir.Apply)
		return isCall || isCast && ir.ScalarOf(e.Type()) == 0 && ir.ScalarOf(ir.ElemOf(e.Type())) == 0
	})
}

// isHarmless reports whether evaluating e neither reads memory nor can trap.
func isHarmless(e ir.Expr) bool {
	operands := ir.Operands(e)
	if address, ok := e.(*ir.Address); ok {
		operands = nil
		for place := address.Of; ir.SymbolOf(place) == nil; {
			inner := ir.Operands(place)
			if operands = append(operands, inner[1:]...); ir.IsPointer(inner[0].Type()) {
				operands = append(operands, inner[0])
				break
			}
			place = inner[0]
		}
	} else if ir.IsPlace(e) && ir.SymbolOf(e) == nil || poly.MayTrap(e) {
		return false
	}
	return !slices.ContainsFunc(operands, func(operand ir.Expr) bool { return !isHarmless(operand) })
}
