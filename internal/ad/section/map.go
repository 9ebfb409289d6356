// Package section reasons about which elements the statements of a structured function use.
//
// Addresses are polynomials in loop counters and in values that do not change. Two of them are compared
// by moving each counter to its worst bound. Every answer errs towards "may overlap".
package section

import (
	"slices"
	"sort"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// Map knows where each statement of a function is, and what changes where. Every For must count up by one, to below its limit.
type Map struct {
	*memory.Memory
	Function *ir.Function
	// Parent leads from a statement to its block, and from a block to what holds it.
	Parent      map[ir.Stmt]ir.Stmt
	Definitions map[*ir.Symbol]*ir.Assign
	IsRegister  func(*ir.Symbol) bool
	// MayOverlap is set when the objects that the caller passes are not known to be apart.
	MayOverlap bool

	spans   map[ir.Stmt]span
	written map[*memory.Cell][]int
	// homes holds the declaration or allocation of each object that the function makes.
	homes   map[*memory.Object]ir.Stmt
	worlds  map[ir.Stmt][]world
	aliases map[*memory.Cell][]*memory.Cell
	atoms   atoms
	musts   map[mustKey][]interval
}

// span is a run of statements, numbered in the order of the text.
type span struct{ first, last int }

func (s span) has(at int) bool { return s.first <= at && at <= s.last }

// New surveys a function.
func New(mem *memory.Memory, fn *ir.Function, mayOverlap bool) *Map {
	m := &Map{
		Memory: mem, Function: fn, Parent: map[ir.Stmt]ir.Stmt{}, Definitions: code.Definitions(fn), IsRegister: code.Registers(fn),
		MayOverlap: mayOverlap, spans: map[ir.Stmt]span{}, written: map[*memory.Cell][]int{}, homes: map[*memory.Object]ir.Stmt{},
		musts: map[mustKey][]interval{}, aliases: map[*memory.Cell][]*memory.Cell{},
	}
	m.number(fn.Body, 0)
	return m
}

func (m *Map) number(s ir.Stmt, first int) (last int) {
	call, _ := s.(*ir.Call)
	for _, write := range m.Writes(s) {
		for _, c := range m.Touched(write.Cells) {
			m.written[c] = append(m.written[c], first)
			if c.Object.Variable == ir.Declared(s) && c.Object.IsVariable() || call != nil && c.Object.Site == call {
				m.homes[c.Object] = s
			}
		}
	}
	last = first
	for _, child := range ir.Children(s) {
		m.Parent[child] = s
		last = m.number(child, last+1)
	}
	m.spans[s] = span{first, last}
	return last
}

// Touched returns the cells with any others that may be the same memory.
func (m *Map) Touched(cells []*memory.Cell) []*memory.Cell {
	if !m.MayOverlap {
		return cells
	}
	for _, c := range cells {
		if c.Object.IsLasting() {
			cells = memory.Union(cells, m.aliasesOf(c))
		}
	}
	return cells
}

func (m *Map) aliasesOf(c *memory.Cell) []*memory.Cell {
	aliases, known := m.aliases[c]
	if known {
		return aliases
	}
	for _, o := range m.Lasting {
		if o != c.Object && MayBeOne(c.Object, o) {
			aliases = append(aliases, slices.DeleteFunc(slices.Clone(o.Cells), func(other *memory.Cell) bool { return !MayShareType(c, other) })...)
		}
	}
	m.aliases[c] = aliases
	return aliases
}

// MayBeOne reports whether a caller could make two objects overlap.
func MayBeOne(a, b *memory.Object) bool {
	isNameable := func(o *memory.Object) bool {
		return o.Holder != nil && o.Variable != nil || o.IsVariable() && o.Variable.Declaration != nil && !o.Variable.Declaration.Defined && !o.Variable.ReadOnly
	}
	return isNameable(a) && isNameable(b) && (a.Holder != nil || b.Holder != nil)
}

// MayShareType reports whether two cells could hold the same scalars or pointers.
func MayShareType(a, b *memory.Cell) bool {
	if a == a.Object.Storage || b == b.Object.Storage {
		return false
	}
	sameMember := a.Member == nil || b.Member == nil || a.Member == b.Member || a.Parent.Type != b.Parent.Type
	return a.Object.Flat || b.Object.Flat || a.Type != nil && code.IsSimple(a.Type) && ir.SameType(a.Type, b.Type) && sameMember
}

// Encloses reports whether inner is outer, or in it.
func (m *Map) Encloses(outer, inner ir.Stmt) bool {
	at, known := m.spans[inner]
	return known && m.spans[outer].has(at.first)
}

// Position returns the number of a statement in the order of the text.
func (m *Map) Position(s ir.Stmt) int { return m.spans[s].first }

// Home returns the declaration or allocation of an object, or nil if the function has none.
func (m *Map) Home(o *memory.Object) ir.Stmt { return m.homes[o] }

// IsPrivate reports whether an object is made anew within scope, and nothing outside can point to it.
func (m *Map) IsPrivate(o *memory.Object, scope ir.Stmt) bool { return m.isPrivate(o, scope, nil) }

func (m *Map) isPrivate(o *memory.Object, scope ir.Stmt, assumed []*memory.Object) bool {
	home := m.homes[o]
	if home == nil && !o.IsLasting() {
		home = m.callThatMakes(o)
	}
	if home == nil || !m.Encloses(scope, home) {
		return false
	}
	if !o.IsAllocated() || slices.Contains(assumed, o) {
		return true
	}
	return !slices.ContainsFunc(m.AllCells, func(holder *memory.Cell) bool {
		points := slices.ContainsFunc(holder.Targets, func(c *memory.Cell) bool { return c.Object == o })
		return points && !m.isPrivate(holder.Object, scope, append(assumed, o))
	})
}

// callThatMakes returns the function's only call that can reach the declaration or allocation of an object, or nil.
func (m *Map) callThatMakes(o *memory.Object) (only ir.Stmt) {
	makes := func(fn *ir.Function) bool {
		return o.Variable == fn.Symbol || slices.Contains(fn.Params, o.Variable) || ir.Find(fn.Body, func(s ir.Stmt) bool {
			return o.Variable != nil && ir.Declared(s) == o.Variable || o.Site != nil && s == ir.Stmt(o.Site)
		}) != nil
	}
	for _, call := range code.All[*ir.Call](m.Function.Body) {
		if callee := m.Program.Bodies[call.Callee]; callee != nil && slices.ContainsFunc(m.Program.Reached(callee), makes) {
			if only != nil || slices.Contains(m.Program.Reached(callee), m.Function) {
				return nil
			}
			only = call
		}
	}
	m.homes[o] = only
	return only
}

// Changes reports whether e may have more than one value, or none, while s runs.
func (m *Map) Changes(e ir.Expr, s ir.Stmt) bool { return m.changes(e, m.spans[s]) }

// ChangesAfter reports whether e may change from the end of s to the end of its block.
func (m *Map) ChangesAfter(e ir.Expr, s ir.Stmt) bool {
	return m.changes(e, span{m.spans[s].last + 1, m.spans[m.Parent[s]].last})
}

func (m *Map) changes(e ir.Expr, during span) bool {
	return slices.ContainsFunc(m.Loads(e, nil), func(a memory.Access) bool {
		return slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool { return m.isWritten(c, during) })
	})
}

// IsWritten reports whether s may write c.
func (m *Map) IsWritten(c *memory.Cell, s ir.Stmt) bool { return m.isWritten(c, m.spans[s]) }

func (m *Map) isWritten(c *memory.Cell, during span) bool {
	positions := m.written[c]
	i := sort.SearchInts(positions, during.first)
	return i < len(positions) && positions[i] <= during.last
}

// Above returns the statement of block that is, or holds, s.
func (m *Map) Above(s, block ir.Stmt) ir.Stmt {
	for s != nil && m.Parent[s] != block {
		s = m.Parent[s]
	}
	return s
}

// loopsAround returns the counted loops around s that start within a span, outermost first.
func (m *Map) loopsAround(s ir.Stmt, within span) (loops []*ir.For) {
	for s = m.Parent[s]; s != nil; s = m.Parent[s] {
		if loop, ok := s.(*ir.For); ok && within.has(m.Position(s)) {
			loops = append(loops, loop)
		}
	}
	slices.Reverse(loops)
	return loops
}

// Expand returns e, as it is at a statement, without the registers that are defined within scope, where their definitions still hold.
func (m *Map) Expand(e ir.Expr, at, scope ir.Stmt) ir.Expr {
	return m.expand(e, at, m.spans[scope], false)
}

// expand with all also replaces the integers that are defined earlier by arithmetic which holds throughout the span.
func (m *Map) expand(e ir.Expr, at ir.Stmt, within span, all bool) ir.Expr {
	budget := 100
	var rewrite func(e ir.Expr) ir.Expr
	rewrite = func(e ir.Expr) ir.Expr {
		def := m.Definitions[ir.SymbolOf(e)]
		if def == nil || budget <= 0 {
			return nil
		}
		user := m.Above(at, m.Parent[def])
		if user == nil || m.Position(user) <= m.Position(def) {
			return nil
		}
		holds := span{m.Position(def), m.spans[user].last}
		if user == at {
			holds.last = m.Position(at) - 1
		}
		if !within.has(m.Position(def)) {
			if !all || !isArithmetic(def.Value) {
				return nil
			}
			holds.last = max(holds.last, within.last)
		}
		if budget--; m.changes(def.Value, holds) {
			return nil
		}
		return ir.Rewrite(def.Value, rewrite)
	}
	return code.Simplify(ir.Rewrite(e, rewrite))
}

func isArithmetic(e ir.Expr) bool {
	return !ir.Any(e, func(e ir.Expr) bool {
		return !ir.ScalarOf(e.Type()).IsInteger() || ir.Is[*ir.Index](e) || ir.Is[*ir.Field](e)
	})
}

// AlwaysFollows reports whether s runs whenever a cell is written: no branch, or with loops no loop either, holds s without holding all the writes.
func (m *Map) AlwaysFollows(s ir.Stmt, c *memory.Cell, loops bool) bool {
	block := m.Parent[s]
	for !loops && m.Parent[block] != nil && !ir.Is[*ir.If](m.Parent[block]) {
		block = m.Parent[m.Parent[block]]
	}
	positions := m.written[c]
	if home, declared := m.homes[c.Object]; declared && len(positions) > 0 && positions[0] == m.Position(home) {
		positions = positions[1:]
	}
	return len(positions) == 0 || m.spans[block].has(positions[0]) && m.spans[block].has(positions[len(positions)-1])
}
