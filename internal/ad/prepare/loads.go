package prepare

import (
	"fmt"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// ShareLoads gives a register to each active element that a loop's body finds through an index array and reads
// several times. Its adjoint is then summed there, and scattered once.
func ShareLoads(a *memory.Activity, freedom Freedom) *memory.Activity {
	const longestBody = 400
	places := section.New(a.Memory, a.Program.Entry, freedom != OwnsMemory)
	ahead := map[ir.Stmt][]ir.Stmt{}
	for _, loop := range code.All[*ir.For](places.Function.Body) {
		for i, s := range loop.Body.Stmts {
			assign, ok := s.(*ir.Assign)
			if !ok || len(loop.Body.Stmts) > longestBody || ir.Any(assign.Value, ir.IsLazy) {
				continue
			}
			code.Loads(assign.Value, func(place ir.Expr) {
				if !a.IsActive(place) || ir.SymbolOf(place) != nil || code.ReadsOnly(&ir.Address{Of: places.Expand(place, s, loop)}, places.IsRegister) ||
					places.Changes(place, s) || places.ChangesAfter(place, s) || !isLoadedBy(place, loop.Body.Stmts[i+1:]) {
					return
				}
				register, binding := code.Bind(elementName(place), place, assign.Node)
				ahead[s] = append(ahead[s], binding...)
				var replace func(e ir.Expr) ir.Expr
				replace = func(e ir.Expr) ir.Expr {
					if address, ok := e.(*ir.Address); ok {
						return &ir.Address{Node: address.Node, Of: ir.MapOperands(address.Of, replace)}
					} else if ir.Equal(e, place) {
						return register
					}
					return ir.MapOperands(e, replace)
				}
				ir.RewriteExprs(ir.Seq(loop.Body.Stmts[i:]...), replace)
			})
		}
	}
	if len(ahead) == 0 {
		return a
	}
	code.Replace(places.Function.Body, func(s ir.Stmt) []ir.Stmt { return append(ahead[s], s) })
	return Simplify(a.Program, freedom)
}

func isLoadedBy(place ir.Expr, stmts []ir.Stmt) bool {
	return slices.ContainsFunc(code.All[*ir.Assign](ir.Seq(stmts...)), func(s *ir.Assign) bool {
		return ir.Any(s.Value, func(e ir.Expr) bool { return ir.Equal(e, place) })
	})
}

// elementName is such as u_left or camera_2.
func elementName(place ir.Expr) string {
	name := code.NameOf(place)
	if index, ok := place.(*ir.Index); ok {
		ir.Visit(index.At, func(e ir.Expr) {
			if at, constant := ir.IntValue(e); constant && at >= 0 {
				name += fmt.Sprint("_", at)
			} else if sym := ir.SymbolOf(e); sym != nil {
				name += "_" + sym.Name
			}
		})
	}
	return name
}
