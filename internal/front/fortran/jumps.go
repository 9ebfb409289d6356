package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// The jumps of an arithmetic IF or a computed GOTO cross one another, so no nest of IFs has their effect.

// branchesManyWays reports whether a loop's own statements have such a jump.
func branchesManyWays(body syntax.Body) (found bool) {
	syntax.Walk(func(s syntax.Stmt) {
		jump, ok := s.(*syntax.Goto)
		found = found || ok && jump.On != nil
	}, body.Stmts...)
	return found
}

// withoutJumps gives an innermost loop's body a variable for the place that it is skipping to, if all its jumps go forward in it.
func (l *lowerer) withoutJumps(body *ir.Block) *ir.Block {
	// A place is a statement's position, and the end of the body comes after all.
	places := map[string]int{}
	for i, s := range body.Stmts {
		if label, ok := s.(*ir.Label); ok {
			places[label.Name] = i
		}
	}
	for i, s := range body.Stmts {
		if ir.Find(s, func(inner ir.Stmt) bool {
			jump, isJump := inner.(*ir.Goto)
			return isJump && places[jump.Label] <= i || ir.Is[*ir.Label](inner) && inner != s || ir.IsLoop(inner)
		}) != nil {
			return body
		}
	}
	number := func(place int) ir.Expr { return ir.Number(ir.Int32, int64(place)) }
	steps := l.capture(func() {
		resumes := l.temporary("resumes", number(0))
		var guard func(stmts []ir.Stmt, place int) []ir.Stmt
		guard = func(stmts []ir.Stmt, place int) (guarded []ir.Stmt) {
			for i, s := range stmts {
				if !jumps(s) {
					guarded = append(guarded, s)
					continue
				}
				switch s := s.(type) {
				case *ir.Goto:
					return append(guarded, &ir.Assign{Node: l.here, Place: resumes, Value: number(places[s.Label])})
				case *ir.Continue:
					return append(guarded, &ir.Assign{Node: l.here, Place: resumes, Value: number(len(body.Stmts))})
				case *ir.If:
					s.Then.Stmts, s.Else.Stmts = guard(s.Then.Stmts, place), guard(s.Else.Stmts, place)
				case *ir.Block:
					s.Stmts = guard(s.Stmts, place)
				}
				return slices.Concat(guarded, []ir.Stmt{s}, l.unlessSkipping(resumes, place, guard(stmts[i+1:], place)))
			}
			return guarded
		}
		for start := 0; start < len(body.Stmts); {
			end := start + 1
			for end < len(body.Stmts) && !ir.Is[*ir.Label](body.Stmts[end]) {
				end++
			}
			// A label stays, for any jump from outside the loop.
			run := body.Stmts[start:end]
			if ir.Is[*ir.Label](run[0]) {
				l.add(run[0])
				run = run[1:]
			}
			l.add(l.unlessSkipping(resumes, start, guard(run, start))...)
			start = end
		}
	})
	return &ir.Block{Node: body.Node, Stmts: steps, Inline: true}
}

func (l *lowerer) unlessSkipping(resumes ir.Expr, place int, stmts []ir.Stmt) []ir.Stmt {
	if len(stmts) == 0 {
		return nil
	}
	return l.capture(func() { l.when(ir.Bin(ir.Le, resumes, ir.Number(ir.Int32, int64(place))), func() { l.add(stmts...) }) })
}

func jumps(s ir.Stmt) bool {
	return ir.Find(s, func(inner ir.Stmt) bool {
		switch inner.(type) {
		case *ir.Goto, *ir.Continue:
			return true
		}
		return false
	}) != nil
}
