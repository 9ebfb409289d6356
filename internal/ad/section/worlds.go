package section

import (
	"maps"
	"slices"

	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// world is one way in which the pointer registers may have been set. Keeping the ways apart
// shows that buffers which take turns are never the same.
type world map[*ir.Symbol][]*memory.Cell

const mostWorlds = 12

// Apart reports whether two pointers lead to different objects at a statement.
func (m *Map) Apart(p, q ir.Expr, at ir.Stmt) bool {
	if m.worlds == nil {
		m.worlds = map[ir.Stmt][]world{}
		m.follow(m.Function.Body, []world{{}})
	}
	return !slices.ContainsFunc(m.worlds[at], func(w world) bool {
		return slices.ContainsFunc(m.targetsIn(w, p), func(a *memory.Cell) bool {
			return slices.ContainsFunc(m.targetsIn(w, q), func(b *memory.Cell) bool {
				return a.Object == b.Object || m.MayOverlap && MayBeOne(a.Object, b.Object)
			})
		})
	})
}

func (m *Map) targetsIn(w world, pointer ir.Expr) []*memory.Cell {
	if address, ok := ir.Uncast(pointer).(*ir.Address); ok {
		pointer = Root(address.Of)
	}
	if targets, known := w[ir.SymbolOf(ir.Uncast(pointer))]; known {
		return targets
	}
	return m.Targets(pointer)
}

func (m *Map) follow(s ir.Stmt, worlds []world) []world {
	m.worlds[s] = worlds
	switch s := s.(type) {
	case *ir.Block:
		for _, child := range s.Stmts {
			worlds = m.follow(child, worlds)
		}
		for _, child := range s.Stmts {
			if d, ok := child.(*ir.Declare); ok {
				worlds = m.setting(worlds, d.Symbol, nil)
			}
		}
	case *ir.If:
		return joined(m.follow(s.Then, worlds), m.follow(s.Else, worlds))
	case *ir.For, *ir.Loop:
		for rounds := 0; ; rounds++ {
			after := worlds
			for _, child := range ir.Children(s) {
				after = m.follow(child, after)
			}
			next := joined(worlds, after)
			if slices.EqualFunc(next, worlds, sameWorld) {
				break
			}
			if worlds = next; rounds > mostWorlds {
				worlds = []world{{}}
			}
		}
		m.worlds[s] = worlds
	case *ir.Assign:
		return m.setting(worlds, ir.SymbolOf(s.Place), s.Value)
	case *ir.Call:
		return m.setting(worlds, s.Result, nil)
	}
	return worlds
}

// setting gives a variable a value in each world. A nil value says nothing.
func (m *Map) setting(worlds []world, sym *ir.Symbol, value ir.Expr) (next []world) {
	if !m.IsRegister(sym) || !ir.IsPointer(sym.Type) || len(m.Targets(ir.Ref(sym))) < 2 {
		return worlds
	}
	for _, old := range worlds {
		w := maps.Clone(old)
		if delete(w, sym); value != nil && len(m.targetsIn(old, value)) < len(m.Targets(ir.Ref(sym))) {
			w[sym] = m.targetsIn(old, value)
		}
		next = joined(next, []world{w})
	}
	return next
}

func sameWorld(a, b world) bool { return maps.EqualFunc(a, b, slices.Equal) }

// joined returns the worlds of a and b. One that knows nothing stands for all.
func joined(a, b []world) []world {
	for _, w := range b {
		if !slices.ContainsFunc(a, func(other world) bool { return sameWorld(w, other) }) {
			a = append(slices.Clip(a), w)
		}
	}
	if len(a) > mostWorlds || slices.ContainsFunc(a, func(w world) bool { return len(w) == 0 }) {
		return []world{{}}
	}
	return a
}
