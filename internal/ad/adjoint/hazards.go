package adjoint

import (
	"maps"
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// hazards finds where a value that is never used could make a NaN, as its adjoint of zero times an infinite
// factor. Such a statement is reversed only if its adjoint is not zero. That test would slow the sums of products
// that most work is in, so it is left out where the value surely counts.
type hazards struct {
	*memory.Activity
	definitions map[*ir.Symbol]*ir.Assign
	// moving holds the counters, and the registers that follow them.
	moving map[*ir.Symbol]bool
	// risky values stem from any operation with a risk, and suspect ones from an operation whose operand can well be out of range.
	risky, suspect memory.Set
	// used values reach an output on every path, and summed ones a running sum.
	used, summed memory.Set
}

func findHazards(a *memory.Activity) *hazards {
	h := &hazards{Activity: a, definitions: map[*ir.Symbol]*ir.Assign{}, moving: map[*ir.Symbol]bool{}}
	all, uses, sums := memory.Graph{}, memory.Graph{}, memory.Graph{}
	var risky, restricted, outputs, summed []*memory.Cell
	for _, fn := range a.Differentiated {
		places := section.New(a.Memory, fn, false)
		maps.Copy(h.definitions, places.Definitions)
		for _, loop := range code.All[*ir.For](fn.Body) {
			h.moving[loop.Counter] = true
		}
		for _, assign := range code.All[*ir.Assign](fn.Body) {
			if sym := ir.SymbolOf(assign.Place); sym != nil && (h.moves(assign.Value) || ir.Mentions(assign.Value, sym)) {
				h.moving[sym] = true
			}
			if !code.IsFloat(assign.Place.Type()) {
				continue
			}
			to := a.Cells(assign.Place)
			switch h.riskOf(assign.Value) {
			case calculus.Restricted, calculus.Divides:
				restricted = append(restricted, to...)
			case calculus.Overflows:
				risky = append(risky, to...)
			case calculus.Safe:
			}
			calculus.Operands(assign.Value, func(place ir.Expr) {
				from, inRegister := a.Cells(place), places.IsRegister(ir.SymbolOf(place))
				all.Connect(from, to)
				if len(from) > 1 && places.IsBranched(assign) || !places.AlwaysFollows(assign, from[0], inRegister) || ir.Equal(place, assign.Place) || calculus.Picks(assign.Value) {
					return
				}
				if uses.Connect(to, from); inRegister && code.Update(assign) != nil {
					summed = append(summed, from...)
				} else if inRegister {
					sums.Connect(to, from)
				}
			})
		}
	}
	for _, c := range a.AllCells {
		if a.Outputs.Has(c) {
			outputs = append(outputs, c)
		}
	}
	h.risky, h.suspect = all.Spread(slices.Concat(risky, restricted)), all.Spread(restricted)
	h.used, h.summed = uses.Spread(outputs), sums.Spread(summed)
	return h
}

// riskOf returns the greatest risk in e. A division by a passive variable, such as a step size, counts as a small one.
func (h *hazards) riskOf(e ir.Expr) (risk calculus.Risk) {
	ir.Visit(e, func(e ir.Expr) {
		own := calculus.RiskOf(e, func(sym *ir.Symbol) ir.Expr {
			if def := h.definitions[sym]; def != nil {
				return def.Value
			}
			return nil
		})
		last := func() ir.Expr { return ir.Operands(e)[len(ir.Operands(e))-1] }
		if own >= calculus.Divides && !h.Varies(last()) && !h.Varies(ir.Operands(e)[0]) || own == calculus.Divides && !h.Varies(last()) {
			if !h.moves(last()) {
				own = calculus.Overflows
			}
		}
		risk = max(risk, own)
	})
	return risk
}

// moves reports whether a passive value may differ from one element to the next, and so be out of range for some that go unused.
func (h *hazards) moves(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool {
		index, ok := e.(*ir.Index)
		return ok && !ir.Is[*ir.Const](index.At) || h.moving[ir.SymbolOf(e)]
	})
}

// threaten reports whether the statements that reverse an assignment need the test.
func (h *hazards) threaten(assign *ir.Assign, work []ir.Stmt, isTwin func(*ir.Symbol) bool) bool {
	risk, to := h.riskOf(assign.Value), h.Cells(assign.Place)
	if calculus.IsCall(assign.Value) && !calculus.IsRoot(assign.Value) && risk != calculus.Safe {
		return true
	}
	if calculus.IsRoot(assign.Value) {
		risk = h.riskOf(ir.Operands(assign.Value)[0])
	}
	isRisky, isSuspect := risk != calculus.Safe, risk >= calculus.Divides
	for _, s := range code.All[*ir.Assign](ir.Seq(work...)) {
		calculus.Operands(s.Value, func(place ir.Expr) {
			if !isTwin(rootSymbol(place)) && (!calculus.IsRoot(assign.Value) || !ir.Equal(place, assign.Place)) {
				isRisky, isSuspect = isRisky || h.risky.HasAny(h.Cells(place)), isSuspect || h.suspect.HasAny(h.Cells(place))
			}
		})
	}
	return isRisky && !h.used.HasAny(to) || isSuspect && code.Update(assign) == nil && !h.summed.HasAny(to)
}

// rootSymbol returns the variable from which a place is reached.
func rootSymbol(e ir.Expr) *ir.Symbol {
	for ir.SymbolOf(e) == nil && len(ir.Operands(e)) > 0 {
		if choice, ok := e.(*ir.Select); ok && code.IsZero(choice.Then) {
			e = choice.Else
		} else if ok {
			e = choice.Then
		} else {
			e = ir.Operands(e)[0]
		}
	}
	return ir.SymbolOf(e)
}
