package normalize

import (
	"slices"

	"heddle/internal/ir"
)

// longestJump is the most statements of one block that a goto may cross and still be structured.
const longestJump = 64

// StructureGotos turns the gotos that repeat statements into loops, and those that skip statements into ifs.
//
// The text keeps its labels. A loop's span starts at its label, and holds every
// goto to the labels in it and no declaration, so braces can go around it.
func StructureGotos(unit *ir.Unit) {
	for _, fn := range unit.Functions {
		if fn.Frozen != "" || !contains(fn.Body, ir.Is[*ir.Label]) {
			continue
		}
		jumps := countJumps(fn.Body)
		rewriteBlocks(fn.Body, func(b *ir.Block) {
			if slices.ContainsFunc(b.Stmts, ir.Is[*ir.Label]) {
				b.Stmts = (&structurer{jumps: jumps, rest: b.Stmts}).run()
			}
		})
	}
}

// jumpCounts counts Goto statements by label.
type jumpCounts map[string]int

func countJumps(s ir.Stmt) jumpCounts {
	jumps := jumpCounts{}
	ir.Walk(s, func(s ir.Stmt) bool {
		if jump, ok := s.(*ir.Goto); ok {
			jumps[jump.Label]++
		}
		return true
	})
	return jumps
}

// enter reports whether one of a function's jumps, or a Switch, leads into body from outside it.
func (jumps jumpCounts) enter(body *ir.Block) bool {
	inside := countJumps(body)
	return switchedInto(body) || contains(body, func(s ir.Stmt) bool {
		label, ok := s.(*ir.Label)
		return ok && inside[label.Name] != jumps[label.Name]
	})
}

// structurer goes through the statements of one block, so that inner constructs are complete before outer ones.
type structurer struct {
	jumps      jumpCounts
	done, rest []ir.Stmt
}

func (x *structurer) run() []ir.Stmt {
	for len(x.rest) > 0 {
		s := x.rest[0]
		x.rest = x.rest[1:]
		if label, ok := s.(*ir.Label); ok && x.skipTo(label) {
			x.done = append(x.done, gap(label))
		} else if !x.closeLoop(s) {
			x.done = append(x.done, s)
		}
	}
	return x.done
}

// skipTo structures the forward jumps to label, and reports whether no jump to it is left.
func (x *structurer) skipTo(label *ir.Label) bool {
	isJump := func(s ir.Stmt) bool { return target(s) == label.Name }
	from := len(x.done)
	for missing := x.jumps[label.Name]; missing > 0; missing -= countJumps(x.done[from])[label.Name] {
		if from--; from < max(0, len(x.done)-longestJump) {
			return false
		}
	}
	skipped := ir.Seq(slices.Clone(x.done[from:])...)
	// A declaration would move into a branch, out of the sight of what follows the label.
	if slices.ContainsFunc(flatten(skipped.Stmts...), func(s ir.Stmt) bool {
		return ir.Declared(s) != nil && touches(ir.Seq(x.rest...), ir.Declared(s))
	}) {
		return false
	}
	structured := earlyExit{
		within:  func(s ir.Stmt) bool { return contains(s, isJump) },
		replace: func(s ir.Stmt) ([]ir.Stmt, bool) { return nil, isJump(s) },
	}.structure(skipped)
	if structured == nil {
		return false
	}
	x.done, x.jumps[label.Name] = append(x.done[:from], structured.Stmts...), 0
	return true
}

// target returns the label that s jumps to, or "" if it is no Goto.
func target(s ir.Stmt) string {
	if jump, ok := s.(*ir.Goto); ok {
		return jump.Label
	}
	return ""
}

// branch is a statement that ends by jumping to label if cond holds.
type branch struct {
	// head computes cond, and taken runs before the jump.
	head, taken *ir.Block
	cond        ir.Expr
	label       string
}

// branchOf recognizes a goto, and an if without an else that ends in one.
func branchOf(s ir.Stmt) (branch, bool) {
	b := branch{head: steps(unpickable(s)), taken: ir.Seq(), cond: ir.Truth(true), label: target(s)}
	parts := flatten(s)
	if len(parts) == 0 {
		return b, false
	}
	if choice, ok := parts[len(parts)-1].(*ir.If); ok && len(choice.Else.Stmts) == 0 && len(choice.Then.Stmts) > 0 {
		last := len(choice.Then.Stmts) - 1
		b.head.Stmts, b.cond, b.label = parts[:len(parts)-1], choice.Cond, target(choice.Then.Stmts[last])
		b.taken = &ir.Block{Node: unpickable(choice.Then), Stmts: choice.Then.Stmts[:last]}
	}
	return b, b.label != ""
}

// closeLoop makes a loop of the statements from a label to last, if last holds the only jump back to it.
func (x *structurer) closeLoop(last ir.Stmt) bool {
	back, ok := branchOf(last)
	if !ok || x.jumps[back.label] != 1 || last.Pos().End == 0 {
		return false
	}
	nearest := max(0, len(x.done)-longestJump)
	found := slices.IndexFunc(x.done[nearest:], func(s ir.Stmt) bool { return isLabel(s, back.label) })
	if found < 0 {
		return false
	}
	first := nearest + found
	body := slices.Clone(x.done[first+1:])
	loop := &ir.Loop{Init: steps(ir.Node{}), Head: back.head, Cond: back.cond, Body: ir.Seq(body...), Post: steps(ir.Node{})}
	// absorbed is another label, one jump to which becomes part of the loop.
	absorbed := ""
	switch {
	case len(body) == 0:
		loop.Body = back.taken
	case len(back.taken.Stmts) > 0:
		return false
	case first > 0 && x.jumps[target(x.done[first-1])] == 1 && isLabel(body[len(body)-1], target(x.done[first-1])):
		// The loop is entered by a jump to its test.
		first--
		loop.Body.Stmts, absorbed = body[:len(body)-1], target(x.done[first])
	case ir.Is[*ir.Goto](last):
		if exit, ok := branchOf(body[0]); ok && len(exit.taken.Stmts) == 0 && x.comesNext(exit.label) {
			loop.Head, loop.Cond, loop.Body.Stmts, absorbed = exit.head, ir.Negate(exit.cond), body[1:], exit.label
		}
	default:
		loop.TestLast = true
	}
	whole := ir.Seq(append(slices.Clone(x.done[first:]), last)...)
	if x.done[first].Pos().End == 0 || x.jumps.enter(whole) || breaksOut(whole) || continuesOut(whole) || slices.ContainsFunc(body, mayDeclare) {
		return false
	}
	loop.Span = x.done[first].Pos().Through(last.Pos())
	x.jumps[back.label]--
	if absorbed != "" {
		x.jumps[absorbed]--
	}
	x.done = append(x.done[:first], loop)
	return true
}

func isLabel(s ir.Stmt, name string) bool {
	label, ok := s.(*ir.Label)
	return ok && label.Name == name
}

// comesNext reports whether nothing but other labels lies between the current statement and the label.
func (x *structurer) comesNext(name string) bool {
	next := slices.IndexFunc(x.rest, func(s ir.Stmt) bool { return isLabel(s, name) || !ir.Is[*ir.Label](s) })
	return next >= 0 && isLabel(x.rest[next], name)
}

// mayDeclare reports whether the text of s may give a name to the statements after it.
func mayDeclare(s ir.Stmt) bool {
	parts := flatten(s)
	if s.Pos().End == 0 {
		// What a forward jump skips has moved into a branch, but not in the text.
		return slices.ContainsFunc(ir.Children(s), mayDeclare)
	}
	// A declaration of a type or a static variable has no steps.
	return len(parts) == 0 || slices.ContainsFunc(parts, ir.Is[*ir.Declare])
}
