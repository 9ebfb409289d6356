package shadow

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Mirror makes the active functions declare, allocate, point to and pass twins as they do the originals. Where rewrite
// returns statements, they take the place of one instead, but a call among them is still mirrored.
// value returns the derivative of a number that is passed as it is.
func (s *Shadows) Mirror(rewrite func(ir.Stmt) []ir.Stmt, value func(ir.Expr) ir.Expr) {
	active := s.ActiveFunctions()
	m := mirror{Shadows: s, value: value, paired: map[*ir.Symbol][]bool{}}
	for _, fn := range s.Functions {
		if active[fn] {
			m.paired[fn.Symbol] = make([]bool, len(fn.Params))
			for i, param := range fn.Params {
				m.paired[fn.Symbol][i] = s.Shadowed[s.Variable(param)]
			}
		}
		for _, call := range code.All[*ir.Call](fn.Body) {
			for _, write := range s.Writes(call) {
				if s.Program.Bodies[call.Callee] == nil && code.RoleOf(call) == code.Unknown || s.Program.Rules[call.Callee] != nil {
					m.unseen.Add(write.Cells...)
				}
			}
		}
	}
	for _, fn := range s.Functions {
		if !active[fn] {
			continue
		}
		code.Replace(fn.Body, func(stmt ir.Stmt) []ir.Stmt {
			stmts := rewrite(stmt)
			if _, isCall := stmt.(*ir.Call); stmts == nil {
				stmts = m.statement(stmt)
			} else if at := slices.Index(stmts, stmt); isCall && at >= 0 {
				stmts = slices.Replace(stmts, at, at+1, m.statement(stmt)...)
			}
			return code.Locate(stmt.Pos(), stmts)
		})
	}
	m.paired[s.Program.Entry.Symbol] = s.Paired
	for _, fn := range s.Functions {
		if active[fn] {
			fn.Params = append(interleaved(fn.Params, m.paired[fn.Symbol], s.Twin), s.Shared()...)
		}
	}
}

// Shared returns what every active function is passed besides its own arguments.
func (c *Convention) Shared() []*ir.Symbol {
	if c.Directions == nil {
		return nil
	}
	return []*ir.Symbol{c.Directions}
}

func interleaved[T any](items []T, paired []bool, twin func(T) T) (all []T) {
	for i, item := range items {
		if all = append(all, item); paired[i] {
			all = append(all, twin(item))
		}
	}
	return all
}

type mirror struct {
	*Shadows
	value func(ir.Expr) ir.Expr
	// paired says, for each active function, which of its parameters have twins.
	paired map[*ir.Symbol][]bool
	// unseen holds what code with no body may write.
	unseen memory.Set
}

// startsZero reports whether the twin of a new object must be cleared.
func (m mirror) startsZero(o *memory.Object) bool {
	return m.Adjoint || o.Flat || m.unseen.HasAny(o.Cells)
}

func (m mirror) statement(stmt ir.Stmt) []ir.Stmt {
	switch s := stmt.(type) {
	case *ir.Declare:
		if o := m.Variable(s.Symbol); m.Shadowed[o] {
			return append(code.List(s), m.declaration(s, o)...)
		}
	case *ir.Assign:
		if m.IsShadowedPointer(s.Place) && (ir.SymbolOf(s.Place) != nil || m.LeadsToShadow(m.Cells(s.Place))) {
			return append(m.Guarded(s.Place, code.Set(m.Start(s.Place), m.Pointer(s.Value))), s)
		}
	case *ir.Call:
		return m.call(s)
	}
	return code.List(stmt)
}

func (m mirror) declaration(d *ir.Declare, o *memory.Object) []ir.Stmt {
	twin := &ir.Declare{Symbol: m.Twin(d.Symbol), Init: d.Init, Zeroed: m.startsZero(o) && (m.exposed[d.Symbol] || !code.IsSimple(d.Symbol.Type))}
	if !m.isIndirect(d.Symbol) {
		return code.List(twin)
	}
	count := d.Init
	if array, _ := d.Symbol.Type.(ir.Array); count == nil {
		if count = array.Extent; count == nil {
			count = ir.Int(1)
		}
	}
	length, stmts := code.Bind(twin.Symbol.Name+"_count", m.timesDirections(count), d.Node)
	twin.Init = length
	return append(stmts, twin)
}

func (m mirror) call(call *ir.Call) []ir.Stmt {
	var result *ir.Symbol
	if call.Result != nil && m.IsShadowedPointer(ir.Ref(call.Result)) {
		result = m.Twin(call.Result)
	}
	role, hasBody := code.RoleOf(call), m.Program.Bodies[call.Callee] != nil
	if paired, isActive := m.paired[call.Callee]; isActive {
		call.Args = interleaved(call.Args, paired, func(arg ir.Expr) ir.Expr {
			if ir.IsPointer(arg.Type()) {
				return m.Pointer(arg)
			}
			return m.value(arg)
		})
		for _, shared := range m.Shared() {
			call.Args = append(call.Args, ir.Ref(shared))
		}
	}
	twin := ir.Clone(call)
	twin.Result = result
	last := len(call.Args) - 1
	switch {
	case hasBody:
	case role == code.Allocates || role == code.Reallocates:
		o := m.Writes(call)[len(m.Writes(call))-1].Cells[0].Object
		if result == nil || !m.Shadowed[o] && (role == code.Allocates || !m.IsShadowedPointer(call.Args[0])) {
			break
		}
		twin.Args[last] = m.Bytes(call.Args[last], []*memory.Cell{o.Whole})
		switch {
		case role == code.Reallocates:
			twin.Args[0] = m.Pointer(call.Args[0])
		case call.Callee.Name == string(code.Allocate) && m.startsZero(o):
			twin.Callee = code.AllocateZeros.Call(nil).Callee
		case call.Callee.Name == "malloc" && m.startsZero(o):
			twin = code.Library("stdlib.h", "calloc", result, ir.Number(ir.Uint64, 1), twin.Args[0])
		}
		if code.IsHelper(call.Callee.Name) && !m.Adjoint {
			// Giving back the original gives back the twin.
			return code.List(call, twin)
		}
		return code.List(twin, call)
	case role == code.Frees && m.IsShadowedPointer(call.Args[0]):
		twin.Args[0] = m.Pointer(call.Args[0])
		return code.List(twin, call)
	case code.Helper(call.Callee.Name).MarksRange() && m.IsShadowedPointer(call.Args[last]):
		twin.Args[last-1], twin.Args[last] = m.Pointer(call.Args[last-1]), m.Pointer(call.Args[last])
		return code.List(call, twin)
	case result != nil && slices.ContainsFunc(call.Args, func(arg ir.Expr) bool { return ir.SameType(arg.Type(), result.Type) && m.IsShadowedPointer(arg) }):
		panic(remark.Refuse(call.Span, "`%s` has no source, and may return a pointer to active numbers", call.Callee.Name).Helped("give the file that defines it"))
	}
	if result != nil {
		return code.List(call, code.Set(ir.Ref(result), code.Zero(result.Type)))
	}
	return code.List(call)
}

// RuleCall returns a call of the user's derivative. number returns what to pass for the derivative of an argument that is a number.
func (s *Shadows) RuleCall(call *ir.Call, number func(ir.Expr) ir.Expr) *ir.Call {
	rule := s.Program.Rules[call.Callee]
	args := interleaved(call.Args[:len(rule.Differentiates)], rule.Differentiates, func(arg ir.Expr) ir.Expr {
		if code.IsReal(arg) {
			return number(arg)
		}
		if !ir.IsPointer(arg.Type()) || slices.ContainsFunc(s.Targets(arg), func(c *memory.Cell) bool { return !s.Shadowed[c.Object] }) {
			panic(remark.Refuse(call.Span, "`%s` takes a derivative for `%s`, which has none here", rule.Derivative.Name, code.NameOf(arg)).
				Helped("remove that parameter from the rule, or name the argument in the head"))
		}
		return s.Pointer(arg)
	})
	for i, arg := range call.Args[:len(rule.Differentiates)] {
		behind := s.Sources(arg)
		if !code.IsReal(arg) {
			behind = s.Reachable(slices.Concat(s.Targets(arg), s.Cells(arg)))
		}
		if !rule.Differentiates[i] && slices.ContainsFunc(behind, func(c *memory.Cell) bool { return s.Active.Has(c) && s.Varied.Has(c) }) {
			panic(remark.Refuse(call.Span, "argument %d of `%s` is active, and `%s` takes no derivative for it", i+1, rule.Name, rule.Derivative.Name).
				Helped("add that parameter to the rule, right after the argument's own"))
		}
	}
	if s.Program.Bodies[call.Callee] != nil {
		var given []*memory.Cell
		for _, arg := range call.Args {
			given = append(given, s.Reachable(slices.Concat(s.Targets(arg), s.Cells(arg), s.Sources(arg)))...)
		}
		for _, read := range s.Reads(call) {
			for _, c := range read.Cells {
				if v := c.Object.Variable; v != nil && !v.IsAutomatic() && s.Varied.Has(c) && !s.IsInHead(v) && !slices.Contains(given, c) && c.Object.IsLasting() {
					panic(remark.Refuse(call.Span, "`%s` reads the active `%s`, and `%s` takes no derivative for it", rule.Name, c.Name(), rule.Derivative.Name).Helped("pass it as an argument"))
				}
			}
		}
	}
	if call.Result != nil && s.IsActive(ir.Ref(call.Result)) && !rule.Returns {
		remark.Bail(call.Span, "the value of `%s` is active, and `%s` has no derivative for it", rule.Name, rule.Derivative.Name)
	}
	return &ir.Call{Node: call.Node, Callee: rule.Derivative, Args: args}
}

// Cell returns a number of the generated code's own that can be passed by pointer: its declaration, its value in the current direction, and the pointer.
func (s *Shadows) Cell(name string, t ir.Type) (declaration ir.Stmt, value, pointer ir.Expr) {
	v := s.Temporary(name, t)
	if s.Directions == nil {
		return &ir.Declare{Symbol: v.Symbol}, v, &ir.Address{Of: v}
	}
	v.Symbol.Type = ir.Array{Elem: t, Extent: ir.Ref(s.Directions)}
	return &ir.Declare{Symbol: v.Symbol}, code.Element(v, ir.Ref(s.Direction)), &ir.Address{Of: code.Deref(v)}
}
