package normalize

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// forwarder folds invented variables into the statements that use them.
type forwarder struct {
	// mentions counts how often the function uses or assigns each variable.
	mentions map[*ir.Symbol]int
}

func newForwarder(fn *ir.Function) forwarder {
	f := forwarder{map[*ir.Symbol]int{}}
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		f.tally(s, 1)
		return true
	})
	return f
}

// tally adds or removes the mentions of s itself. A declaration without a value does not count.
func (f forwarder) tally(s ir.Stmt, change int) {
	visitMentions(s, func(sym *ir.Symbol) {
		if sym != bareDeclaration(s) {
			f.mentions[sym] += change
		}
	})
}

func bareDeclaration(s ir.Stmt) *ir.Symbol {
	if declare, ok := s.(*ir.Declare); ok && declare.Init == nil {
		return declare.Symbol
	}
	return nil
}

func isInvented(sym *ir.Symbol) bool {
	return sym != nil && sym.Storage == ir.Local && sym.Scope == ir.Span{} && !sym.Escaped && analysis.IsScalarVariable(sym)
}

// tidy folds the steps of each statement in s, from the inside out.
func (f forwarder) tidy(s ir.Stmt) {
	for _, child := range ir.Children(s) {
		f.tidy(child)
	}
	switch s := s.(type) {
	case *ir.Loop:
		// The condition is the last step of the head.
		test := &ir.If{Cond: s.Cond, Then: ir.Seq(), Else: ir.Seq()}
		head := f.fold(append(s.Head.Stmts, test))
		s.Head.Stmts, s.Cond = head[:len(head)-1], test.Cond
	case *ir.Block:
		if s.Inline {
			s.Stmts = f.fold(s.Stmts)
		}
		for i, child := range s.Stmts {
			s.Stmts[i] = soleStep(child)
		}
	}
}

// soleStep returns s, or if it consists of one assignment or declaration, that one with s's span.
func soleStep(s ir.Stmt) ir.Stmt {
	if block, ok := s.(*ir.Block); ok && block.Inline && len(block.Stmts) == 1 {
		switch step := block.Stmts[0].(type) {
		case *ir.Assign:
			step.Node = block.Node
			return step
		case *ir.Declare:
			step.Node = block.Node
			return step
		}
	}
	return s
}

// fold works from the last step back, so that each fold brings the step before next to its user.
func (f forwarder) fold(stmts []ir.Stmt) []ir.Stmt {
	var kept []ir.Stmt
	for _, s := range slices.Backward(flatten(stmts...)) {
		s = f.asSelect(s)
		if sym := bareDeclaration(s); isInvented(sym) && f.mentions[sym] == 0 {
			continue
		}
		if len(kept) == 0 || !f.forward(s, kept[len(kept)-1]) {
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

// asSelect returns s, or one assignment if s only chooses between two to the same invented variable.
func (f forwarder) asSelect(s ir.Stmt) ir.Stmt {
	choice, ok := s.(*ir.If)
	if !ok || len(choice.Then.Stmts) != 1 || len(choice.Else.Stmts) != 1 {
		return s
	}
	sym, then := analysis.Definition(choice.Then.Stmts[0])
	other, otherwise := analysis.Definition(choice.Else.Stmts[0])
	if sym != other || !isInvented(sym) {
		return s
	}
	f.mentions[sym]--
	value := &ir.Select{Node: choice.Node, Cond: choice.Cond, Then: then, Else: otherwise}
	return &ir.Assign{Node: choice.Node, Place: ir.Ref(sym), Value: value}
}

// forward moves the value that s gives an invented variable into next, if
// nothing else uses it, and reports whether it did.
func (f forwarder) forward(s, next ir.Stmt) bool {
	sym, value := analysis.Definition(s)
	// A loop evaluates its expressions again after its body has run.
	if !isInvented(sym) || ir.IsLoop(next) || ir.Defined(next) == sym {
		return false
	}
	uses, addressed := 0, false
	for _, slot := range ir.Slots(next) {
		ir.Visit(*slot, func(e ir.Expr) {
			addressed = addressed || analysis.AddressedVariable(e) == sym
			if ir.SymbolOf(e) == sym {
				uses++
			}
		})
	}
	if uses == 0 || addressed || f.mentions[sym] != 1+uses || uses > 1 && !isCheap(value) {
		return false
	}
	f.tally(s, -1)
	f.tally(next, -1)
	substitute(next, map[*ir.Symbol]ir.Expr{sym: value})
	f.tally(next, 1)
	return true
}
