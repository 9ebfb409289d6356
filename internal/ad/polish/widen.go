package polish

import (
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/shadow"
	"heddle/internal/ir"
)

// widener puts loops over the directions around the statements that depend on one.
type widener struct {
	*shadow.Convention
	// varying holds the registers that have a value for each direction.
	varying map[*ir.Symbol]bool
	uses    map[*ir.Symbol]int
}

func widen(fn *ir.Function, c *shadow.Convention) {
	w := &widener{Convention: c, varying: map[*ir.Symbol]bool{c.Direction: true}, uses: usesIn(fn.Body)}
	isRegister := code.Registers(fn)
	for before := 0; before < len(w.varying); {
		before = len(w.varying)
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if w.varies(s) {
				for _, assign := range code.All[*ir.Assign](s) {
					if sym := ir.SymbolOf(assign.Place); isRegister(sym) {
						w.varying[sym] = true
					}
				}
			}
			return true
		})
	}
	w.block(fn.Body, map[*ir.Symbol]ir.Expr{})
}

func usesIn(s ir.Stmt) map[*ir.Symbol]int {
	uses := map[*ir.Symbol]int{}
	ir.VisitExprs(s, func(e ir.Expr) { uses[ir.SymbolOf(e)]++ })
	return uses
}

func (w *widener) names(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool { return w.varying[ir.SymbolOf(e)] })
}

// varies reports whether s itself depends on the direction.
func (w *widener) varies(s ir.Stmt) bool {
	if d, ok := s.(*ir.Declare); ok {
		return w.varying[d.Symbol]
	}
	return slices.ContainsFunc(ir.Slots(s), func(slot *ir.Expr) bool { return w.names(*slot) })
}

// block widens b. arrays holds the elements that stand for the registers which outlive one loop.
func (w *widener) block(b *ir.Block, arrays map[*ir.Symbol]ir.Expr) {
	var stmts []ir.Stmt
	for rest := b.Stmts; len(rest) > 0; {
		length := 0
		for length < len(rest) && (w.varies(rest[length]) || isEmptyComment(rest[length]) && length > 0) {
			length++
		}
		if length == 0 {
			for _, child := range ir.Children(rest[0]) {
				inner, _ := child.(*ir.Block)
				w.block(inner, arrays)
			}
			stmts, rest = append(stmts, rest[0]), rest[1:]
			continue
		}
		body := ir.Seq(slices.Clone(rest[:length])...)
		rest = rest[length:]
		inside := usesIn(body)
		body.Stmts = slices.DeleteFunc(body.Stmts, func(s ir.Stmt) bool {
			d, ok := s.(*ir.Declare)
			if ok && inside[d.Symbol] < w.uses[d.Symbol] {
				array := ir.NewLocal(d.Symbol.Name, ir.Array{Elem: d.Symbol.Type, Extent: ir.Ref(w.Directions)})
				stmts, arrays[d.Symbol] = append(stmts, &ir.Declare{Symbol: array}), code.Element(ir.Ref(array), ir.Ref(w.Direction))
				return true
			}
			return isEmptyComment(s)
		})
		if len(body.Stmts) == 0 {
			continue
		}
		stmts = append(stmts, w.hoistFactors(body)...)
		ir.SubstituteIn(body, arrays)
		stmts = append(stmts, ir.Count(w.Direction, code.Zero(ir.Int32), ir.Ref(w.Directions), ir.Number(ir.Int32, 1), body.Stmts...))
	}
	b.Stmts = stmts
}

// hoistFactors takes the library calls that are the same in all directions out of body.
func (w *widener) hoistFactors(body *ir.Block) (ahead []ir.Stmt) {
	hoist := func(e ir.Expr) ir.Expr {
		if choice, ok := e.(*ir.Select); ok && !code.IsZero(choice.Then) && !code.IsZero(choice.Else) || ir.IsPlace(e) {
			return e
		}
		if calculus.IsCall(e) && !w.names(e) && !ir.Any(e, func(e ir.Expr) bool { return ir.Is[*ir.Index](e) && ir.Any(e, ir.IsLazy) }) {
			factor, bind := code.Bind("factor", e, ir.Node{})
			ahead = append(ahead, bind...)
			return factor
		}
		return nil
	}
	for _, assign := range code.All[*ir.Assign](body) {
		assign.Value = ir.Rewrite(assign.Value, hoist)
	}
	return ahead
}
