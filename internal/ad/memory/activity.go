package memory

import (
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// Activity says which cells depend on an input, and matter to an output.
type Activity struct {
	*Memory
	Inputs, Outputs Set
	Varied, Useful  Set
	// Active holds the cells that have derivatives: those that are varied and useful, and those that share a pointer with one.
	Active Set
	// Shadowed holds the objects that have a twin for derivatives: those with an active cell, or with a pointer to one that has.
	Shadowed map[*Object]bool
	// Differentiated lists the functions that are not left to a rule.
	Differentiated []*ir.Function

	flows []flow
}

// flow is a statement through which derivatives may pass.
type flow struct {
	at       ir.Stmt
	from, to []*Cell
}

// Activate finds the activity of an analysed program.
func Activate(m *Memory) *Activity {
	a := &Activity{Memory: m, Shadowed: map[*Object]bool{}}
	a.collect(m.Program.Entry)
	forwards, backwards := Graph{}, Graph{}
	for _, f := range a.flows {
		forwards.Connect(f.from, f.to)
		backwards.Connect(f.to, f.from)
	}
	inputs, outputs := a.NumbersBehind(m.Program.Inputs...), a.NumbersBehind(m.Program.Outputs...)
	inputs = slices.DeleteFunc(inputs, func(c *Cell) bool {
		return c.Object.IsAllocated() || c.Object.IsVariable() && c.Object.Variable.Storage == ir.Local
	})
	outputs = slices.DeleteFunc(outputs, func(c *Cell) bool { return c.Object.IsVariable() && c.Object.Variable.Storage == ir.Parameter })
	a.Inputs.Add(inputs...)
	a.Outputs.Add(outputs...)
	a.Varied, a.Useful = forwards.Spread(inputs), backwards.Spread(slices.Concat(outputs, a.watched()))
	for _, c := range m.AllCells {
		if a.Varied.Has(c) && a.Useful.Has(c) || a.Inputs.Has(c) || a.Outputs.Has(c) {
			a.Active.Add(c)
		}
	}
	for a.shadowHolders(); a.shareActivity(); {
		a.shadowHolders()
	}
	return a
}

// NumbersBehind returns the floating-point cells in some places of the head, and in what they point to.
func (a *Activity) NumbersBehind(places ...ir.Expr) (cells []*Cell) {
	for _, place := range places {
		cells = append(cells, a.Reachable(a.Cells(place))...)
	}
	return numbersAmong(cells)
}

func numbersAmong(cells []*Cell) []*Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c *Cell) bool { return !c.MayHoldNumbers() })
}

// Sources returns the cells from which a derivative flows into e.
func (m *Memory) Sources(e ir.Expr) (cells []*Cell) {
	calculus.Operands(e, func(place ir.Expr) { cells = append(cells, m.Cells(place)...) })
	return cells
}

func (a *Activity) collect(fn *ir.Function) {
	if slices.Contains(a.Differentiated, fn) {
		return
	}
	a.Differentiated = append(a.Differentiated, fn)
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		add := func(value ir.Expr, to ...*Cell) {
			if value != nil && code.IsFloat(value.Type()) {
				a.flows = append(a.flows, flow{s, a.Sources(value), to})
			}
		}
		switch s := s.(type) {
		case *ir.Assign:
			add(s.Value, a.Cells(s.Place)...)
		case *ir.Return:
			add(s.Value, a.Value(fn))
		case *ir.Call:
			callee := a.Program.Bodies[s.Callee]
			if callee == nil || a.Program.Rules[s.Callee] != nil {
				a.flows = append(a.flows, a.opaqueFlow(s))
				break
			}
			for i, param := range callee.Params {
				add(s.Args[i], a.Variable(param).Whole)
			}
			if s.Result != nil && code.IsFloat(s.Result.Type) {
				a.flows = append(a.flows, flow{s, []*Cell{a.Value(callee)}, a.Cells(ir.Ref(s.Result))})
			}
			a.collect(callee)
		}
		return true
	})
}

// opaqueFlow lets all that a call writes depend on all that it reads.
func (a *Activity) opaqueFlow(call *ir.Call) flow {
	f, role := flow{at: call}, code.RoleOf(call)
	hasBody := a.Program.Bodies[call.Callee] != nil
	if role == code.Reallocates && !hasBody {
		return flow{call, numbersAmong(a.Reachable(a.Targets(call.Args[0]))), numbersAmong(a.effectsOf(call).writes)}
	}
	if role != code.Unknown && !hasBody {
		return f
	}
	for _, arg := range call.Args {
		if f.from = append(f.from, a.Sources(arg)...); ir.Is[*ir.Record](arg.Type()) {
			f.from = append(f.from, a.NumbersBehind(arg)...)
		}
	}
	effects := a.effectsOf(call)
	f.from, f.to = append(f.from, numbersAmong(effects.reads)...), numbersAmong(effects.writes)
	if hasBody {
		// What the body computes in its own variables is the rule's business.
		given := a.Reachable(a.argumentCells(call, false))
		isOwn := func(c *Cell) bool { return !c.Object.IsLasting() && !slices.Contains(given, c) }
		f.to = slices.DeleteFunc(f.to, isOwn)
	}
	if call.Result != nil {
		f.to = append(f.to, a.NumbersBehind(ir.Ref(call.Result))...)
	}
	if a.isStranger(call) {
		f.from, f.to = append(f.from, a.World), append(f.to, a.World)
		// Its globals count as passive, as they would if it were not called.
		_, globals := a.exported()
		given := a.Reachable(a.argumentCells(call, true))
		f.to = slices.DeleteFunc(f.to, func(c *Cell) bool { return slices.Contains(globals, c.Object.Whole) && !slices.Contains(given, c) })
	}
	return f
}

// watched returns the cells whose derivatives say how far a branch is.
func (a *Activity) watched() (cells []*Cell) {
	for _, f := range a.flows {
		if call, ok := f.at.(*ir.Call); ok && call.Callee.Name == string(code.Threshold) {
			cells = append(cells, a.Sources(call.Args[len(call.Args)-1])...)
		}
	}
	return cells
}

func (a *Activity) shadowHolders() {
	for grew := true; grew; {
		grew = false
		for _, c := range a.AllCells {
			if !a.Shadowed[c.Object] && (a.Active.Has(c) || a.LeadsToShadow(c.Targets)) {
				a.Shadowed[c.Object], grew = true, true
			}
		}
	}
}

// LeadsToShadow reports whether a pointer with these targets has a twin.
func (a *Activity) LeadsToShadow(targets []*Cell) bool {
	return slices.ContainsFunc(targets, func(c *Cell) bool { return a.Shadowed[c.Object] })
}

// shareActivity makes all the cells that one place may be active, if one is, and reports whether that added any. The caller
// owes no twin for an inactive object, so there the twin of the pointer is null instead.
func (a *Activity) shareActivity() (grew bool) {
	share := func(cells []*Cell) {
		for _, c := range cells {
			if a.Shadowed[c.Object] || !c.Object.IsLasting() {
				grew = a.Active.Add(c) || grew
			}
		}
	}
	for _, f := range a.flows {
		switch s := f.at.(type) {
		case *ir.Assign:
			calculus.Operands(&ir.Binary{Op: ir.Add, X: s.Place, Y: s.Value}, func(place ir.Expr) {
				if a.IsActive(place) {
					share(a.Cells(place))
				}
			})
		case *ir.Call:
			if rule := a.Program.Rules[s.Callee]; rule != nil && a.Active.HasAny(f.to) {
				for i, arg := range s.Args {
					if rule.Differentiates[i] && ir.IsPointer(arg.Type()) {
						share(numbersAmong(a.Reachable(a.Targets(arg))))
					}
				}
			} else if code.RoleOf(s) == code.Reallocates && a.Active.HasAny(slices.Concat(f.from, f.to)) {
				share(slices.Concat(f.from, f.to))
			}
		}
	}
	return grew
}

// IsActive reports whether a floating-point place may have a derivative.
func (a *Activity) IsActive(place ir.Expr) bool {
	return code.IsFloat(place.Type()) && a.Active.HasAny(a.Cells(place))
}

// Varies reports whether e may have a derivative other than zero.
func (a *Activity) Varies(e ir.Expr) bool {
	return slices.ContainsFunc(a.Sources(e), func(c *Cell) bool { return a.Active.Has(c) && a.Varied.Has(c) })
}

// Passes reports whether a call that is not looked into reads what is varied, and writes what is useful.
func (a *Activity) Passes(call *ir.Call) bool {
	f := a.opaqueFlow(call)
	return a.Varied.HasAny(f.from) && a.Useful.HasAny(f.to)
}

// Overwrites reports whether a call that is not looked into may write an active cell.
func (a *Activity) Overwrites(call *ir.Call) bool { return a.Active.HasAny(a.opaqueFlow(call).to) }

// ActiveFunctions returns the functions that handle derivatives or pointers to them, or call one that does.
func (a *Activity) ActiveFunctions() map[*ir.Function]bool {
	active := map[*ir.Function]bool{a.Program.Entry: true}
	handles := func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			return a.IsActive(s.Place) || ir.IsPointer(s.Place.Type()) && a.IsShadowedPointer(s.Place) && ir.SymbolOf(s.Place) == nil ||
				ir.IsPointer(s.Place.Type()) && a.IsShadowedPointer(s.Place) && !ir.SymbolOf(s.Place).IsAutomatic()
		case *ir.Call:
			callee := a.Program.Bodies[s.Callee]
			if callee != nil && a.Program.Rules[s.Callee] == nil {
				return active[callee]
			}
			role := code.RoleOf(s)
			return a.Overwrites(s) || s.Callee.Name == string(code.Threshold) && a.Varies(s.Args[len(s.Args)-1]) ||
				(role == code.Frees || role == code.Reallocates || role == code.Assists) && a.LeadsToShadow(a.argumentCells(s, false))
		}
		return false
	}
	for grew := true; grew; {
		grew = false
		for _, fn := range slices.Backward(a.Differentiated) {
			if !active[fn] && (a.Shadowed[a.Value(fn).Object] || ir.Find(fn.Body, handles) != nil) {
				active[fn], grew = true, true
			}
		}
	}
	return active
}

// IsShadowedPointer reports whether a pointer may lead to derivatives.
func (a *Activity) IsShadowedPointer(pointer ir.Expr) bool {
	return ir.IsPointer(pointer.Type()) && a.LeadsToShadow(a.Targets(pointer))
}
