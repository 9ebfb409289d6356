package memory

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// Memory is the objects of a program, with where its pointers may lead, regardless of the order of statements.
type Memory struct {
	Program   *code.Program
	Functions []*ir.Function
	// Lasting are those of the objects that are there before the entry runs.
	Objects, Lasting []*Object
	AllCells         []*Cell
	// Forged is what a pointer that is made from an integer points to, and World the state of functions with no source.
	Forged, World *Cell

	objects    map[origin]*Object
	flat       map[origin]bool
	firstCalls map[string]*ir.Call
	// changed is set when a pointer gains a target, and stale when an object turns out to be flat.
	changed, stale bool
	assigned       map[*ir.Symbol]bool
	summaries      map[*ir.Function]*summary
}

// Analyze finds the objects of a program. The extra statements count as part of it.
func Analyze(p *code.Program, extra ...ir.Stmt) *Memory {
	flat := map[origin]bool{{path: "forged"}: true, {path: "world"}: true}
	for {
		m := &Memory{Program: p, Functions: p.Functions(), objects: map[origin]*Object{}, flat: flat, firstCalls: map[string]*ir.Call{}, changed: true}
		m.Forged, m.World = m.object(origin{path: "forged"}, nil).Whole, m.object(origin{path: "world"}, nil).Whole
		for _, place := range p.Fresh {
			m.Cells(place)[0].fresh = !m.Cells(place)[0].Object.Flat
		}
		for m.changed {
			m.changed = false
			for _, fn := range m.Functions {
				m.survey(fn, fn.Body)
			}
			m.survey(p.Entry, ir.Seq(extra...))
		}
		for _, root := range slices.Concat(p.Inputs, p.Outputs) {
			m.unfold(root, 0)
		}
		if !m.stale {
			return m
		}
	}
}

// unfold makes the cells behind a place of the head, even if the program never uses them.
func (m *Memory) unfold(place ir.Expr, depth int) {
	const deepest = 4
	code.Leaves(func(leaf ...ir.Expr) []ir.Stmt {
		m.Cells(leaf[0])
		if pointer, ok := leaf[0].Type().(ir.Pointer); ok && depth < deepest && pointer.Elem != ir.Type(ir.Void) {
			m.unfold(code.Deref(leaf[0]), depth+1)
		}
		return nil
	}, place)
}

// Value returns the cell that stands for what a function returns.
func (m *Memory) Value(fn *ir.Function) *Cell {
	return m.object(origin{Variable: fn.Symbol}, fn.Result).Whole
}

func (m *Memory) survey(fn *ir.Function, body ir.Stmt) {
	ir.Walk(body, func(s ir.Stmt) bool {
		for _, slot := range ir.Slots(s) {
			ir.Visit(*slot, func(e ir.Expr) {
				if ir.IsPlace(e) {
					m.Cells(e)
				}
			})
		}
		switch s := s.(type) {
		case *ir.Declare:
			m.Variable(s.Symbol)
		case *ir.Assign:
			m.store(m.Cells(s.Place), s.Value)
		case *ir.Return:
			if s.Value != nil {
				m.store([]*Cell{m.Value(fn)}, s.Value)
			}
		case *ir.Call:
			if targets := m.call(s); s.Result != nil && ir.IsPointer(s.Result.Type) {
				m.point(m.Variable(s.Result).Whole, targets)
			}
		}
		return true
	})
}

func (m *Memory) store(cells []*Cell, value ir.Expr) {
	if !ir.IsPointer(value.Type()) {
		return
	}
	targets := m.Targets(value)
	for _, c := range cells {
		m.point(c, targets)
	}
}

// call passes the arguments, and returns what the result may point to.
func (m *Memory) call(call *ir.Call) []*Cell {
	if callee := m.Program.Bodies[call.Callee]; callee != nil {
		for i, param := range callee.Params {
			m.store([]*Cell{m.Variable(param).Whole}, call.Args[i])
		}
		return m.Value(callee).Targets
	}
	switch code.RoleOf(call) {
	case code.Allocates:
		return []*Cell{m.object(origin{Site: call}, nil).Whole}
	case code.Reallocates:
		return Union(m.Targets(call.Args[0]), []*Cell{m.object(origin{Site: call}, nil).Whole})
	case code.Moves:
		return m.Targets(call.Args[0])
	case code.Unknown, code.Assists:
		return m.foreignResult(call)
	}
	return nil
}

// foreignResult returns memory that code with no body makes, or else finds through its arguments.
func (m *Memory) foreignResult(call *ir.Call) []*Cell {
	// Two calls of a function may return the same.
	if name := call.Callee.Name; m.firstCalls[name] == nil || code.RoleOf(call) == code.Assists {
		m.firstCalls[name] = call
	}
	key := origin{Site: m.firstCalls[call.Callee.Name], path: "*"}
	m.flat[key] = true
	targets := []*Cell{m.object(key, nil).Whole}
	if code.RoleOf(call) == code.Assists {
		return targets
	}
	for _, c := range m.Reachable(m.argumentCells(call, true)) {
		if ir.IsPointer(c.Type) {
			m.point(c, targets[:1])
		}
	}
	for _, arg := range call.Args {
		if call.Result != nil && ir.SameType(arg.Type(), call.Result.Type) {
			targets = Union(targets, m.Targets(arg))
		}
	}
	return targets
}

// Cells returns what a place may be.
func (m *Memory) Cells(place ir.Expr) (cells []*Cell) {
	switch e := place.(type) {
	case *ir.Var:
		return []*Cell{m.Variable(e.Symbol).Whole}
	case *ir.Field:
		for _, c := range m.Cells(e.Base) {
			if record, _ := e.Base.Type().(*ir.Record); record.Union {
				m.flatten(c.Object)
			}
			cells = Union(cells, []*Cell{m.member(c, e.Member)})
		}
	case *ir.Index:
		if !ir.IsPointer(e.Base.Type()) {
			return m.Cells(e.Base)
		}
		cells = m.Targets(e.Base)
		for _, c := range cells {
			m.view(c, e.Type(), !code.IsZero(e.At) || ir.Is[ir.Array](e.Type()))
		}
	}
	return cells
}

// Targets returns what a pointer may point to.
func (m *Memory) Targets(pointer ir.Expr) (targets []*Cell) {
	switch e := pointer.(type) {
	case *ir.Var, *ir.Index, *ir.Field:
		for _, c := range m.Cells(e) {
			targets = Union(targets, m.load(c))
		}
	case *ir.Address:
		return m.Cells(e.Of)
	case *ir.Select:
		return Union(m.Targets(e.Then), m.Targets(e.Else))
	case *ir.Convert:
		if !ir.IsPointer(e.X.Type()) {
			return []*Cell{m.Forged}
		}
		return m.Targets(e.X)
	}
	return targets
}
