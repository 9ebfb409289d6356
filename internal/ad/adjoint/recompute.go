package adjoint

import (
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// dearestRecomputed is about what it costs to store a value and load it again.
const dearestRecomputed = 6

// chooseRecomputed picks the variables of a block that are cheaper to work out again than to store.
func (f *function) chooseRecomputed(b *ir.Block) {
	scope := f.loopAround(b)
	if scope == nil {
		scope = f.Function.Body
	}
	_, writes := f.AccessesIn(b)
	// A free variable can be worked out from what is there anyway. cost counts the others that each would need.
	free := map[*ir.Symbol]bool{}
	cost := func(def *ir.Assign) (extra int) {
		var seen memory.Set
		for _, read := range f.Loads(def.Value, def) {
			for _, c := range read.Cells {
				switch o := c.Object; {
				case !seen.Add(c) || f.wanted.Has(c) || c == o.Storage || !f.isPrivate(c, scope) || o.IsVariable() && free[o.Variable]:
				case ir.Is[*ir.For](f.Home(o)):
				case f.isRegisterCell(c):
					extra++
				default:
					extra += 2
				}
			}
		}
		return extra
	}
	var defs []*ir.Assign
	for _, s := range b.Stmts {
		sym := ir.Defined(s)
		if def := f.Definitions[sym]; def != nil && ir.Stmt(def) == s && f.Parent[f.Home(f.Variable(sym))] == ir.Stmt(b) &&
			calculus.Cost(def.Value) <= dearestRecomputed && f.holdsToEnd(def, writes) {
			defs, free[sym] = append(defs, def), cost(def) == 0
		}
	}
	for _, def := range slices.Backward(defs) {
		sym := ir.SymbolOf(def.Place)
		if extra := cost(def); f.wanted.Has(f.Variable(sym).Whole) && (extra == 0 || extra == 1 && code.IsReal(def.Place)) {
			f.recomputed[sym] = true
			f.needAll(f.Loads(def.Value, end(b)), false)
		}
	}
}

// holdsToEnd reports whether a definition would give the same value at the end of its block.
func (f *function) holdsToEnd(def *ir.Assign, writes []memory.Access) bool {
	return !f.ChangesAfter(def.Value, def) || !slices.ContainsFunc(f.Loads(def.Value, def), func(read memory.Access) bool {
		return slices.ContainsFunc(writes, func(write memory.Access) bool {
			return f.Position(write.At) > f.Position(def) && f.Overwrites(write, read)
		})
	})
}

// isRecomputed reports whether a need is met by working its variable out again.
func (f *function) isRecomputed(c *memory.Cell) bool {
	return c.Object.IsVariable() && f.recomputed[c.Object.Variable]
}
