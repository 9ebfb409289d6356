package memory

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// Access is a use of memory by the statement At. Without a Place it may be anywhere in its cells.
type Access struct {
	Place ir.Expr
	Cells []*Cell
	At    ir.Stmt
}

// Loads returns the accesses that evaluating e at a statement makes.
func (m *Memory) Loads(e ir.Expr, at ir.Stmt) (accesses []Access) {
	code.Loads(e, func(place ir.Expr) { accesses = append(accesses, m.access(place, at)) })
	return append(accesses, m.storageOf(e, at)...)
}

// AddressLoads returns the accesses that finding a place makes.
func (m *Memory) AddressLoads(place ir.Expr, at ir.Stmt) []Access {
	if sym := ir.SymbolOf(place); sym != nil {
		return m.storageOf(place, at)
	}
	return m.Loads(&ir.Address{Of: place}, at)
}

func (m *Memory) access(place ir.Expr, at ir.Stmt) Access {
	cells := m.Cells(place)
	if !code.IsSimple(place.Type()) {
		return Access{Cells: m.Reachable(cells), At: at}
	}
	return Access{place, cells, at}
}

func (m *Memory) storageOf(e ir.Expr, at ir.Stmt) (accesses []Access) {
	ir.Visit(e, func(e ir.Expr) {
		if sym := ir.SymbolOf(e); sym != nil && sym.Storage == ir.Local {
			accesses = append(accesses, Access{Cells: []*Cell{m.Variable(sym).Storage}, At: at})
		}
	})
	return accesses
}

// Reads returns what s itself may read, with its callees.
func (m *Memory) Reads(s ir.Stmt) (accesses []Access) {
	if assign, ok := s.(*ir.Assign); ok {
		return append(m.Loads(assign.Value, s), m.AddressLoads(assign.Place, s)...)
	}
	for _, slot := range ir.Slots(s) {
		accesses = append(accesses, m.Loads(*slot, s)...)
	}
	if call, ok := s.(*ir.Call); ok {
		if accesses = append(accesses, Access{Cells: m.effectsOf(call).reads, At: s}); call.Result != nil {
			accesses = append(accesses, m.storageOf(ir.Ref(call.Result), s)...)
		}
	}
	return accesses
}

// Writes returns what s itself may write, with its callees.
func (m *Memory) Writes(s ir.Stmt) (accesses []Access) {
	switch s := s.(type) {
	case *ir.Assign:
		return []Access{m.access(s.Place, s)}
	case *ir.Declare:
		return []Access{{Cells: m.Variable(s.Symbol).Cells, At: s}}
	case *ir.For:
		return []Access{{Cells: m.Variable(s.Counter).Cells, At: s}}
	case *ir.Call:
		if s.Result != nil {
			accesses = append(accesses, m.access(ir.Ref(s.Result), s))
		}
		if written := m.effectsOf(s).writes; len(written) > 0 {
			accesses = append(accesses, Access{Cells: written, At: s})
		}
	}
	return accesses
}

// AccessesIn returns the reads and the writes of all the statements in s, without the declarations.
func (m *Memory) AccessesIn(s ir.Stmt) (reads, writes []Access) {
	ir.Walk(s, func(s ir.Stmt) bool {
		if reads = append(reads, m.Reads(s)...); ir.Is[*ir.Assign](s) || ir.Is[*ir.Call](s) {
			writes = append(writes, m.Writes(s)...)
		}
		return true
	})
	return slices.DeleteFunc(reads, func(a Access) bool { return len(a.Cells) == 0 || a.Cells[0] == a.Cells[0].Object.Storage }), writes
}

// summary is what a call does besides evaluating its arguments and assigning its result.
type summary struct {
	reads, writes []*Cell
	// once is set if making the call again could be noticed, or give another result, and matters if it may not be left out.
	once, matters bool
}

// RunsOnce reports whether s is a call that must not be repeated.
func (m *Memory) RunsOnce(s ir.Stmt) bool {
	call, ok := s.(*ir.Call)
	return ok && m.effectsOf(call).once
}

// Matters reports whether s is a call that must be made even if nothing reads what it writes.
func (m *Memory) Matters(s ir.Stmt) bool {
	call, ok := s.(*ir.Call)
	return ok && m.effectsOf(call).matters
}

// argumentCells returns what the arguments point to: with written, only those that the callee may write through.
func (m *Memory) argumentCells(call *ir.Call, written bool) (cells []*Cell) {
	var params []ir.Type
	if known := call.Callee.Declaration; known != nil && known.Signature != nil {
		params = known.Signature.Params
	}
	for i, arg := range call.Args {
		t := arg.Type()
		if i < len(params) {
			t = params[i]
		}
		if pointer, ok := t.(ir.Pointer); ok && (!written || !pointer.Const) {
			cells = Union(cells, m.Targets(arg))
		}
	}
	return cells
}

func (m *Memory) effectsOf(call *ir.Call) summary {
	if callee := m.Program.Bodies[call.Callee]; callee != nil {
		if m.summaries == nil {
			m.summarize()
		}
		return *m.summaries[callee]
	}
	switch code.RoleOf(call) {
	case code.Allocates, code.Reallocates:
		return summary{writes: m.object(origin{Site: call}, nil).Cells}
	case code.Frees:
		return summary{}
	case code.Assists:
		return summary{matters: true}
	case code.Prints, code.Halts:
		// Where a derivative keeps such a call, the program is about to end.
		return summary{reads: m.Reachable(m.argumentCells(call, false)), matters: true}
	case code.Inspects:
		return summary{reads: m.Reachable(m.argumentCells(call, false))}
	}
	s := summary{reads: m.argumentCells(call, false), writes: m.argumentCells(call, true), once: true}
	include := func(kept *code.Kept) {
		for _, sym := range kept.Reads {
			s.reads = append(slices.Clip(s.reads), m.Variable(sym).Whole)
		}
		for _, sym := range kept.Writes {
			s.writes = append(slices.Clip(s.writes), m.Variable(sym).Whole)
		}
	}
	for _, c := range m.Reachable(s.reads) {
		if callback := m.Program.Kept[c.Object.Variable]; callback != nil && c.Object.IsVariable() {
			include(callback)
		}
	}
	switch kept := m.Program.Kept[call.Callee]; {
	case kept != nil && kept.Halts:
		return summary{reads: m.Reachable(s.reads), matters: true}
	case kept != nil:
		include(kept)
		s.once = kept.CallsOut || len(kept.Writes) > 0
	case m.Program.Rules[call.Callee] != nil:
		s.once = false
	case m.isStranger(call):
		reads, writes := m.exported()
		s.reads, s.writes = Union(s.reads, reads), Union(s.writes, writes)
	}
	s.reads, s.writes, s.matters = m.Reachable(s.reads), m.Reachable(s.writes), s.once
	return s
}

// isStranger reports whether a call goes to a function of the user's of which nothing is known.
func (m *Memory) isStranger(call *ir.Call) bool {
	known := call.Callee.Declaration
	return m.Program.Kept[call.Callee] == nil && m.Program.Rules[call.Callee] == nil && (known == nil || known.Header == "")
}

// exported returns the global variables, which a stranger may read, and those that it may write: all
// but the inputs, those with pointers, and the numbers that the program sets itself.
func (m *Memory) exported() (reads, writes []*Cell) {
	if m.assigned == nil {
		m.assigned = map[*ir.Symbol]bool{}
		places := slices.Clone(m.Program.Inputs)
		for _, fn := range m.Functions {
			for _, assign := range code.All[*ir.Assign](fn.Body) {
				if code.IsFloat(assign.Place.Type()) {
					places = append(places, assign.Place)
				}
			}
		}
		for _, place := range places {
			for _, c := range m.Cells(place) {
				m.assigned[c.Object.Variable] = true
			}
		}
	}
	for _, o := range m.Lasting {
		if v := o.Variable; o.IsVariable() && v.Storage == ir.External && v.Declaration != nil && v.Declaration.Signature == nil && v.Declaration.Header == "" {
			if reads = append(reads, o.Whole); !v.ReadOnly && !m.assigned[v] && !code.Holds(v.Type, ir.IsPointer) && code.SizeOf(v.Type) > 0 {
				writes = append(writes, o.Whole)
			}
		}
	}
	return reads, writes
}

// summarize finds what each function does to memory other than the registers of its own activation.
func (m *Memory) summarize() {
	m.summaries = map[*ir.Function]*summary{}
	for _, fn := range m.Functions {
		m.summaries[fn] = &summary{}
	}
	for changed := true; changed; {
		changed = false
		for _, fn := range slices.Backward(m.Functions[1:]) {
			isRegister, named, old := code.Registers(fn), code.Mentioned(fn.Body), m.summaries[fn]
			cellsOf := func(accesses []Access) (cells []*Cell) {
				var seen Set
				for _, a := range accesses {
					for _, c := range a.Cells {
						if !seen.Has(c) && (!c.Object.IsVariable() || !isRegister(c.Object.Variable) || !named[c.Object.Variable]) {
							cells = append(cells, c)
						}
						seen.Add(c)
					}
				}
				return cells
			}
			reads, writes := m.AccessesIn(fn.Body)
			s := &summary{cellsOf(reads), cellsOf(writes), ir.Find(fn.Body, m.RunsOnce) != nil, ir.Find(fn.Body, m.Matters) != nil}
			changed = changed || len(s.reads) != len(old.reads) || len(s.writes) != len(old.writes) || s.once != old.once || s.matters != old.matters
			m.summaries[fn] = s
		}
	}
}

// IsApart reports whether storing to a place leaves all that e reads as it is. With mayOverlap, the caller's objects may be one.
func (m *Memory) IsApart(place, e ir.Expr, mayOverlap bool) bool {
	written := m.Cells(place)
	isLasting := func(c *Cell) bool { return c.Object.IsLasting() }
	return !slices.ContainsFunc(m.Loads(e, nil), func(read Access) bool {
		return slices.ContainsFunc(read.Cells, func(c *Cell) bool {
			return slices.Contains(written, c) || mayOverlap && isLasting(c) && slices.ContainsFunc(written, isLasting)
		})
	})
}
