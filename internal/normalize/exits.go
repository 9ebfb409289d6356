package normalize

import (
	"slices"

	"heddle/internal/ir"
)

// earlyExit describes one kind of jump to the end of a block.
type earlyExit struct {
	// within reports whether a statement holds such a jump.
	within func(ir.Stmt) bool
	// replace returns what the jump does besides jumping, or false if s is not one.
	replace func(s ir.Stmt) ([]ir.Stmt, bool)
}

// structure returns a block with the effect of b but without the jumps, having
// moved what they skip into the branches that do not jump. It returns nil where
// that would duplicate code. The result shares statements with b, which is unchanged.
func (x earlyExit) structure(b *ir.Block) *ir.Block {
	if !x.within(b) {
		return b
	}
	if contains(b, ir.Is[*ir.Label]) || switchedInto(b) {
		return nil
	}
	return x.followedBy(b, nil)
}

// followedBy structures b so that rest, if not nil, runs where b completes without a jump.
func (x earlyExit) followedBy(b, rest *ir.Block) *ir.Block {
	result := &ir.Block{Node: unpickable(b), Inline: b.Inline}
	at := slices.IndexFunc(b.Stmts, x.within)
	if at < 0 {
		if rest == nil {
			return b
		}
		if len(b.Stmts) == 0 {
			return rest
		}
		result.Stmts = append(slices.Clone(b.Stmts), rest)
		return result
	}
	last := x.lastSteps(b, at, rest)
	if last == nil {
		return nil
	}
	result.Stmts = append(slices.Clone(b.Stmts[:at]), last.Stmts...)
	return result
}

// lastSteps holds the structured form of b from its statement at on, which is the first to jump.
func (x earlyExit) lastSteps(b *ir.Block, at int, rest *ir.Block) *ir.Block {
	s := b.Stmts[at]
	if stmts, isJump := x.replace(s); isJump {
		return ir.Seq(stmts...)
	}
	if at+1 < len(b.Stmts) {
		if rest = x.followedBy(&ir.Block{Stmts: b.Stmts[at+1:], Inline: b.Inline}, rest); rest == nil {
			return nil
		}
	}
	switch s := s.(type) {
	case *ir.Block:
		if inner := x.followedBy(s, rest); inner != nil {
			return ir.Seq(inner)
		}
	case *ir.If:
		if rest != nil && x.mayComplete(s.Then) && x.mayComplete(s.Else) {
			return nil
		}
		then, otherwise := x.followedBy(s.Then, rest), x.followedBy(s.Else, rest)
		if then == nil || otherwise == nil {
			return nil
		}
		if len(then.Stmts) == 0 {
			return ir.Seq(&ir.If{Node: unpickable(s), Cond: ir.Negate(s.Cond), Then: otherwise, Else: then})
		}
		return ir.Seq(&ir.If{Node: unpickable(s), Cond: s.Cond, Then: then, Else: otherwise})
	}
	return nil
}

// mayComplete reports whether s might reach its end without one of the jumps.
func (x earlyExit) mayComplete(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Block:
		return !slices.ContainsFunc(s.Stmts, func(s ir.Stmt) bool { return !x.mayComplete(s) })
	case *ir.If:
		return x.mayComplete(s.Then) || x.mayComplete(s.Else)
	}
	_, isJump := x.replace(s)
	return !isJump
}

// withoutContinues returns a loop body with no Continue of that loop, if there is such a form, and otherwise body.
func withoutContinues(body *ir.Block) *ir.Block {
	continues := earlyExit{
		within:  continuesOut,
		replace: func(s ir.Stmt) ([]ir.Stmt, bool) { return nil, ir.Is[*ir.Continue](s) },
	}
	if structured := continues.structure(body); structured != nil {
		structured.Node = body.Node
		return structured
	}
	return body
}

// withoutReturns returns a function's body with each Return turned into an
// assignment to result, as the last thing that the body does, or nil.
func withoutReturns(body *ir.Block, result *ir.Symbol) *ir.Block {
	return earlyExit{
		within: func(s ir.Stmt) bool { return contains(s, ir.Is[*ir.Return]) },
		replace: func(s ir.Stmt) ([]ir.Stmt, bool) {
			ret, ok := s.(*ir.Return)
			if !ok || ret.Value == nil {
				return nil, ok
			}
			return []ir.Stmt{&ir.Assign{Node: unpickable(s), Place: ir.Ref(result), Value: ret.Value}}, true
		},
	}.structure(body)
}
