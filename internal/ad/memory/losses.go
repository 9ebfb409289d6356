package memory

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// RefuseLosses bails where a derivative would be lost. prototype spells the rule that a call lacks.
func (a *Activity) RefuseLosses(prototype func(*ir.Call) string) {
	for _, f := range a.flows {
		switch s := f.at.(type) {
		case *ir.Assign:
			if a.IsActive(s.Place) && a.Varies(s.Value) && (ir.IsComplex(s.Place) || ir.Any(s.Value, func(e ir.Expr) bool { return ir.IsComplex(e) && a.Varies(e) })) {
				panic(remark.Refuse(s.Span, "a derivative would pass through a complex number, which is not supported").
					Helped("keep the real and imaginary parts in variables of their own"))
			}
		case *ir.Call:
			if a.Program.Bodies[s.Callee] == nil && a.Program.Rules[s.Callee] == nil && code.RoleOf(s) == code.Unknown {
				a.refuseCall(s, prototype)
			}
		}
	}
	a.refuseBits()
	a.refuseForgery()
	a.refuseText()
}

func (a *Activity) refuseCall(call *ir.Call, prototype func(*ir.Call) string) {
	f, name := a.opaqueFlow(call), call.Callee.Name
	overwritten := slices.IndexFunc(f.to, func(c *Cell) bool {
		return a.Active.Has(c) && (a.Varied.Has(c) || a.Outputs.Has(c)) && (call.Result == nil || c.Object.Variable != call.Result) && c != a.World
	})
	if !a.Passes(call) && overwritten < 0 {
		return
	}
	if kept := a.Program.Kept[call.Callee]; kept != nil && kept.Obstacle != nil {
		panic(kept.Obstacle.Helped("move that into a function that handles no active value, or declare a rule for `%s` and give --rule %[1]s", name))
	}
	if call.Pointer != nil {
		panic(remark.Refuse(call.Span, "the call through `%s` is active, and no function in the given files can be its target", name).
			Helped("give the file that takes the function's address, or differentiate a function that passes it"))
	}
	if known := call.Callee.Declaration; known != nil && known.Header != "" {
		panic(remark.Refuse(call.Span, "`%s`, from <%s>, handles active numbers, and has no derivative", name, known.Header).Helped("write a function of your own in its place"))
	}
	reason := "the call of `" + name + "` is active, and it has neither source nor a rule"
	if !a.Passes(call) {
		reason = "`" + name + "` may overwrite the active `" + f.to[overwritten].Name() + "`, and it has neither source nor a rule"
	}
	if call.Callee.Origin != nil {
		panic(remark.Refuse(call.Span, "%s", reason).Helped("give the file that defines it"))
	}
	panic(remark.Refuse(call.Span, "%s", reason).Helped("give the file that defines it, or declare its derivative in one of the files: %s;", prototype(call)))
}

// reinterprets reports whether an integer place may be the bytes of floating-point numbers.
func (a *Activity) reinterprets(place ir.Expr, c *Cell) bool {
	if !c.Object.Flat || !ir.ScalarOf(place.Type()).IsInteger() {
		return false
	}
	inUnion, fromNumbers := false, false
	ir.Visit(place, func(e ir.Expr) {
		record, _ := e.Type().(*ir.Record)
		cast, _ := e.(*ir.Convert)
		inUnion = inUnion || record != nil && record.Union
		fromNumbers = fromNumbers || cast != nil && ir.IsPointer(cast.X.Type()) && code.IsFloat(ir.ElemOf(cast.X.Type())) && !ir.Is[*ir.Address](cast.X)
	})
	// One block may be carved into arrays of several types.
	return inUnion || !ir.Is[*ir.Field](place) && (!c.Object.IsAllocated() || code.SizeOf(place.Type()) == 1 || fromNumbers)
}

// refuseBits follows the bits of varied numbers through integers, and bails if they become a useful number again.
func (a *Activity) refuseBits() {
	carriers, readAt := Graph{}, map[*Cell]ir.Span{}
	var seeds []*Cell
	carry := func(value ir.Expr, at ir.Span, to []*Cell) {
		if value == nil || !ir.ScalarOf(value.Type()).IsInteger() {
			return
		}
		code.Loads(value, func(place ir.Expr) {
			for _, c := range a.Cells(place) {
				if a.Varied.Has(c) && a.reinterprets(place, c) {
					seeds = append(seeds, to...)
				}
			}
			if ir.ScalarOf(place.Type()).IsInteger() {
				carriers.Connect(a.Cells(place), to)
			}
		})
		for _, c := range to {
			readAt[c] = at
		}
	}
	var stores []*ir.Assign
	for _, fn := range a.Differentiated {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			switch s := s.(type) {
			case *ir.Assign:
				carry(s.Value, s.Span, a.Cells(s.Place))
				stores = append(stores, s)
			case *ir.Return:
				carry(s.Value, s.Span, []*Cell{a.Value(fn)})
			case *ir.Call:
				if callee := a.Program.Bodies[s.Callee]; callee != nil {
					for i, param := range callee.Params {
						carry(s.Args[i], s.Span, a.Cells(ir.Ref(param)))
					}
					if s.Result != nil {
						carriers.Connect([]*Cell{a.Value(callee)}, a.Cells(ir.Ref(s.Result)))
					}
				}
			}
			return true
		})
	}
	bits := carriers.Spread(seeds)
	for _, store := range stores {
		for _, c := range a.Cells(store.Place) {
			bytewise := code.SizeOf(store.Place.Type()) == 1 && a.Active.Has(c) && a.Varied.Has(c) && !ir.Is[*ir.Field](store.Place)
			if a.reinterprets(store.Place, c) && a.Useful.Has(c) && (bits.Has(c) || bytewise) {
				panic(remark.Refuse(store.Span, "a derivative would be lost here: `%s` is written as an integer and read as a floating-point number, through a cast or a union", c.Name()).
					Helped("compute with floating-point operations, or move this into a function and give it a rule"))
			}
		}
	}
}

// refuseForgery bails if numbers are used through a pointer that was an integer, and could be varied.
func (a *Activity) refuseForgery() {
	var forged ir.Expr
	leaks, used := a.Varied.Has(a.Forged), a.Useful.Has(a.Forged)
	for _, fn := range a.Differentiated {
		ir.VisitExprs(fn.Body, func(e ir.Expr) {
			cast, ok := e.(*ir.Convert)
			switch {
			case !ok || ir.IsPointer(cast.To) == ir.IsPointer(cast.X.Type()):
			case ir.IsPointer(cast.To):
				forged = e
			default:
				behind := a.Reachable(a.Targets(cast.X))
				leaks, used = leaks || a.Varied.HasAny(behind), used || a.Useful.HasAny(behind) && a.Varied.Has(a.Forged)
			}
		})
	}
	if forged != nil && leaks && used {
		panic(remark.Refuse(forged.Pos(), "a derivative would be lost here: this cast makes a pointer to active numbers from an integer").
			Helped("keep the address in a pointer; aligned_alloc gives aligned memory"))
	}
}

// refuseText bails if the C library prints a varied number into memory, and reads a useful one from there.
func (a *Activity) refuseText() {
	var text Set
	var calls []*ir.Call
	for _, f := range a.flows {
		if call, ok := f.at.(*ir.Call); ok && call.Callee.Declaration != nil && call.Callee.Declaration.Header != "" {
			if calls = append(calls, call); a.Varied.HasAny(f.from) {
				text.Add(a.effectsOf(call).writes...)
			}
		}
	}
	for _, call := range calls {
		numbers := numbersAmong(a.effectsOf(call).writes)
		if call.Result != nil {
			numbers = append(numbers, a.NumbersBehind(ir.Ref(call.Result))...)
		}
		if text.HasAny(a.effectsOf(call).reads) && a.Useful.HasAny(numbers) {
			panic(remark.Refuse(call.Span, "a derivative would be lost here: `%s` reads a number that was printed from an active one", call.Callee.Name).Helped("pass the number itself"))
		}
	}
}
