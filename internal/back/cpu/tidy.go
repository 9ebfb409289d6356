package cpu

import (
	"slices"
	"strings"

	"heddle/internal/ir"
)

// tidy edits generated code, in place, as its reader would: a variable is
// declared where it is first assigned, and not at all if nothing reads it.
func tidy(body *ir.Block) *ir.Block {
	ir.Walk(body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			for i := len(block.Stmts) - 1; i >= 0; i-- {
				mergeDeclaration(block, i)
			}
		}
		if loop, ok := s.(*ir.For); ok && loop.Test == ir.Lt {
			if end, isSum := loop.Limit.(*ir.Binary); isSum && end.Op == ir.Add && ir.Equal(end.Y, ir.Int(1)) {
				loop.Test, loop.Limit = ir.Le, end.X
			}
		}
		return true
	})
	ir.DropUnused(body)
	return body
}

// mergeDeclaration moves the declaration at i, if it only zeroes, down to an assignment that is its first use.
func mergeDeclaration(block *ir.Block, i int) {
	declare, ok := block.Stmts[i].(*ir.Declare)
	if !ok {
		return
	}
	if _, constant := declare.Init.(*ir.Const); !constant && (declare.Init != nil || declare.Zeroed) {
		return
	}
	use := i + 1 + slices.IndexFunc(block.Stmts[i+1:], func(s ir.Stmt) bool { return slices.Contains(ir.FreeVariables(s), declare.Symbol) })
	if assign, ok := block.Stmts[use].(*ir.Assign); ok && ir.SymbolOf(assign.Place) == declare.Symbol && !ir.Mentions(assign.Value, declare.Symbol) {
		block.Stmts[use] = &ir.Declare{Node: assign.Node, Symbol: declare.Symbol, Init: assign.Value}
		block.Stmts = slices.Delete(block.Stmts, i, i+1)
	}
}

// Sentence joins a subject and, if there are any, its details.
func Sentence(subject, details string) string {
	if details != "" {
		subject += ": " + details
	}
	return strings.ToUpper(subject[:1]) + subject[1:] + "."
}
