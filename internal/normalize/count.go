package normalize

import (
	"cmp"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// CountLoops turns each [ir.Loop] that steps a counter or a pointer towards a limit into an
// [ir.For]. First it replaces Continue statements by If statements, where it can replace them all.
// A loop that always runs once, as macros are wrapped in, becomes its body.
func CountLoops(unit *ir.Unit) {
	functions, facts := loopingFunctions(unit)
	for _, fn := range functions {
		c := loopCounter{unit: unit, facts: facts, function: fn, jumps: countJumps(fn.Body)}
		rewriteBlocks(fn.Body, func(b *ir.Block) {
			for i, s := range b.Stmts {
				switch loop := s.(type) {
				case *ir.For:
					loop.Body = withoutContinues(loop.Body)
				case *ir.Loop:
					loop.Body = withoutContinues(loop.Body)
					b.Stmts[i] = c.count(loop, &ir.Block{Stmts: b.Stmts[:i], Inline: b.Inline})
				}
			}
		})
	}
}

func runsOnce(loop *ir.Loop) bool {
	repeats, constant := ir.IntValue(loop.Cond)
	return loop.TestLast && constant && repeats == 0 && !breaksOut(loop.Body) && !continuesOut(loop.Body)
}

type loopCounter struct {
	unit     *ir.Unit
	facts    *analysis.Facts
	function *ir.Function
	jumps    jumpCounts
}

func (c loopCounter) invent(sym *ir.Symbol) *ir.Symbol {
	c.unit.Symbols = append(c.unit.Symbols, sym)
	return sym
}

// count returns the counted form of loop, or loop itself if it has none. earlier holds what precedes it in its block.
func (c loopCounter) count(loop *ir.Loop, earlier *ir.Block) ir.Stmt {
	if runsOnce(loop) {
		return steps(loop.Node, loop.Init, loop.Body, loop.Post, loop.Head)
	}
	if counted := c.countJointly(loop); counted != nil {
		return counted
	}
	test, ok := loop.Cond.(*ir.Binary)
	if !ok || !test.Op.IsComparison() || test.Op == ir.Eq || ir.ScalarOf(test.X.Type()).IsFloat() || c.jumps.enter(loop.Body) {
		return loop
	}
	counted := c.countDirectly(loop, test)
	if counted != nil && isRegular(counted) {
		return counted
	}
	before := append(leadIn(earlier.Stmts), loop.Init.Stmts...)
	return cmp.Or(c.recount(loop, test, valuesAfter(c.facts, before, earlier.Inline)), counted, ir.Stmt(loop))
}

// countJointly returns a For for a loop that tests `a && b`, where a counts: its body starts with a break for b. It may return nil.
func (c loopCounter) countJointly(loop *ir.Loop) ir.Stmt {
	var exits []ir.Stmt
	test, ok := loop.Cond.(*ir.Binary)
	for ; ok && test.Op == ir.And; test, ok = test.X.(*ir.Binary) {
		exit := &ir.If{Node: unpickable(loop), Cond: ir.Negate(test.Y), Then: ir.Seq(&ir.Break{}), Else: ir.Seq()}
		exits = slices.Insert(exits, 0, ir.Stmt(exit))
	}
	if !ok || len(exits) == 0 || !test.Op.IsComparison() || test.Op == ir.Eq || c.jumps.enter(loop.Body) {
		return nil
	}
	simple, body := *loop, *loop.Body
	body.Stmts = append(exits, body.Stmts...)
	simple.Cond, simple.Body = test, &body
	if counted := c.countDirectly(&simple, test); counted != nil && isRegular(counted) {
		return counted
	}
	return nil
}

// isRegular reports whether the first For in s moves towards its limit by a constant step.
func isRegular(s ir.Stmt) bool {
	loop, _ := ir.Find(s, ir.Is[*ir.For]).(*ir.For)
	stride, constant := loop.Stride()
	if loop.Test == ir.Ne {
		return constant && (stride == 1 || stride == -1)
	}
	return constant && (stride > 0) == (loop.Test == ir.Lt || loop.Test == ir.Le)
}

// countDirectly returns a For with the loop's own test and step, or nil.
func (c loopCounter) countDirectly(loop *ir.Loop, test *ir.Binary) ir.Stmt {
	if loop.TestLast || len(flatten(loop.Head.Stmts...)) > 0 || !ir.ScalarOf(test.X.Type()).IsInteger() {
		return nil
	}
	for _, test := range bothWays(test) {
		for _, counter := range integerVariables(test.X) {
			if counted := c.countBy(loop, counter, test); counted != nil {
				return counted
			}
		}
		if counted := c.countByTwin(loop, test); counted != nil {
			return counted
		}
	}
	return nil
}

// bothWays returns a comparison, and the same one with its sides exchanged.
func bothWays(test *ir.Binary) []*ir.Binary {
	return []*ir.Binary{test, {Op: test.Op.Swapped(), X: test.Y, Y: test.X}}
}

func integerVariables(e ir.Expr) []*ir.Symbol {
	var found []*ir.Symbol
	ir.Visit(e, func(e ir.Expr) {
		if sym := ir.SymbolOf(e); sym != nil && ir.ScalarOf(sym.Type).IsInteger() {
			found = append(found, sym)
		}
	})
	return found
}

// countBy returns loop as a For over counter, which the left side of test names, or nil.
func (c loopCounter) countBy(loop *ir.Loop, counter *ir.Symbol, test *ir.Binary) ir.Stmt {
	body, step := c.takeStep(loop, counter)
	if body == nil {
		return nil
	}
	result := &ir.For{Node: loop.Node, Counter: counter, Step: step, Test: test.Op, Body: body, Sharing: loop.Sharing}
	inits := takeStart(result, flatten(loop.Init.Stmts...))
	result.Limit = c.limit(result, test)
	if result.Limit == nil || !c.keepsContract(result) {
		return nil
	}
	if len(inits) == 0 {
		return result
	}
	return steps(loop.Node, append(inits, result)...)
}

// takeStep returns what an iteration does besides its final update of counter, and that update's amount.
func (c loopCounter) takeStep(loop *ir.Loop, counter *ir.Symbol) (*ir.Block, ir.Expr) {
	post := flatten(loop.Post.Stmts...)
	if continuesOut(loop.Body) && (len(post) != 1 || ir.Defined(post[0]) != counter) {
		return nil, nil
	}
	body := *loop.Body
	body.Stmts = append(slices.Clone(body.Stmts), steps(unpickable(loop.Post), post...))
	step := c.takeFinalUpdate(&body, counter)
	if step == nil {
		return nil, nil
	}
	// A gap at the end separates nothing.
	for len(body.Stmts) > 0 && len(flatten(body.Stmts[len(body.Stmts)-1])) == 0 {
		body.Stmts = body.Stmts[:len(body.Stmts)-1]
	}
	return &body, step
}

// takeFinalUpdate removes an update of counter from the plain assignments that
// end body, if those after it do not name the counter, and returns its amount.
func (c loopCounter) takeFinalUpdate(body *ir.Block, counter *ir.Symbol) ir.Expr {
	for i, s := range slices.Backward(body.Stmts) {
		parts := flatten(s)
		for j, part := range slices.Backward(parts) {
			if u, ok := updateOf(c.unit, part); ok && u.variable == counter {
				body.Stmts[i] = steps(unpickable(s), slices.Delete(parts, j, j+1)...)
				return u.amount
			}
			if !ir.Is[*ir.Assign](part) || touches(part, counter) {
				return nil
			}
		}
	}
	return nil
}

// takeStart sets the loop's Start, from inits if the counter's initialization
// can come last among them, and returns the others.
func takeStart(loop *ir.For, inits []ir.Stmt) []ir.Stmt {
	loop.Start = ir.Ref(loop.Counter)
	for i, s := range slices.Backward(inits) {
		if !touches(s, loop.Counter) {
			continue
		}
		if sym, value := analysis.Definition(s); sym == loop.Counter && canFollow(value, inits[i+1:]) {
			loop.Start, loop.Scoped = value, ir.Is[*ir.Declare](s)
			return slices.Delete(inits, i, i+1)
		}
		break
	}
	return inits
}

// canFollow reports whether e has the same value after stmts as before them.
func canFollow(e ir.Expr, stmts []ir.Stmt) bool {
	return !slices.ContainsFunc(stmts, func(s ir.Stmt) bool {
		sym, _ := analysis.Definition(s)
		// A variable that is assigned, and not declared, might also be read through a pointer.
		return sym == nil || !readsOnly(e, func(place ir.Expr) bool {
			return ir.Is[*ir.Declare](s) && !ir.Mentions(place, sym) || ir.SymbolOf(place) != nil && ir.SymbolOf(place) != sym
		})
	})
}

// limit returns what to compare the bare counter with so that test is decided the same way, or nil.
func (c loopCounter) limit(loop *ir.For, test *ir.Binary) ir.Expr {
	if isWidened(test.X, loop.Counter) {
		return test.Y
	}
	t := ir.ScalarOf(loop.Counter.Type)
	offset := addend(test.X, loop.Counter)
	if offset == nil || test.X.Type() != t {
		return nil
	}
	if t == ir.Int32 && !analysis.Wraps(c.unit, t) {
		// The sum cannot overflow, nor can the difference in a wider type.
		return ir.Bin(ir.Sub, ir.Cast(ir.Int64, test.Y), toInt64(c.unit, offset))
	}
	// Counting up by one from a small number, the sum meets the limit before it can wrap.
	if step, _ := loop.Stride(); step == 1 && loop.Test == ir.Lt && t.Size() >= ir.Int32.Size() &&
		isSmall(loop.Start) && isSmall(offset) {
		return ir.Bin(ir.Sub, ir.Bin(ir.Max, test.Y, offset), offset)
	}
	return nil
}

// isSmall reports whether e is a constant that is not negative, and far from any limit of 32 bits or more.
func isSmall(e ir.Expr) bool {
	v, ok := ir.IntValue(e)
	return ok && v >= 0 && v < 1<<15
}

// keepsContract reports whether the body leaves the counter, limit and step alone, as [ir.For] promises.
func (c loopCounter) keepsContract(loop *ir.For) bool {
	invariant := invarianceOf(c.facts, loop.Body)
	if step, constant := loop.Stride(); constant && step == 0 || !invariant.holds(loop.Step) {
		return false
	}
	if invariant.assigned[loop.Counter] || !isPrivate(c.facts, loop.Body, loop.Counter) {
		return false
	}
	if ir.Mentions(loop.Limit, loop.Counter) || invariant.namesAssigned(loop.Limit) {
		return false
	}
	// Stores to what the limit reads are visible in the body, but those of a callee with no summary are not.
	return invariant.holds(loop.Limit) || !runsUnsummarizedCode(c.facts, c.function, loop.Body)
}
