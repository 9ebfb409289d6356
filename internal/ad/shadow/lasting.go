package shadow

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// provide returns the statements that set up the twins of what lasting variables hold and point to, where the caller does not.
func (s *Shadows) provide() (stmts []ir.Stmt) {
	isOurs := func(o *memory.Object) bool {
		return s.Shadowed[o] && o.Variable != nil && o.Variable.Declaration != nil && !s.IsInHead(o.Variable)
	}
	for _, o := range s.Objects {
		if isOurs(o) && o.IsVariable() && s.isIndirect(o.Variable) {
			stmts = append(stmts, s.zeros(ir.Ref(s.Twin(o.Variable)), s.timesDirections(ir.Int(code.SizeOf(o.Variable.Type))), ir.Int(0))...)
		} else if s.Shadowed[o] && o.IsVariable() && o.Variable.Declaration != nil && code.SizeOf(o.Variable.Type) == 0 {
			panic(remark.Refuse(o.Variable.Span, "`%s` is active, and its size is not known", o.Variable.Name).Helped("give the file that defines it"))
		}
	}
	for _, c := range s.AllCells {
		if !isOurs(c.Object) || !slices.ContainsFunc(c.Targets, func(target *memory.Cell) bool { return s.Shadowed[target.Object] && target.Object.IsLasting() }) {
			continue
		}
		if !c.IsUnique() {
			s.refuseUnsized(c)
		}
		stmts = append(stmts, s.aim(c)...)
	}
	return stmts
}

func (s *Shadows) refuseUnsized(c *memory.Cell) {
	variable := c.Object.Variable
	panic(remark.Refuse(variable.Span, "`%s` leads to active numbers, and the loops do not show how many", c.Name()).
		Helped("name `%s` in the head, and point `%s` to memory of the same shape", variable.Name, variable.Name+s.Letter()))
}

// zeros aims a pointer at an offset into new memory.
func (s *Shadows) zeros(pointer, bytes, offset ir.Expr) []ir.Stmt {
	block := ir.NewLocal(code.NameOf(pointer)+"_block", ir.Pointer{Elem: ir.Void})
	allocation := code.AllocateZeros.Call(block, ir.Ref(s.Tape), ir.Cast(ir.Uint64, ir.Bin(ir.Max, bytes, ir.Int(0))))
	return code.List(&ir.Declare{Symbol: block}, allocation, code.Set(pointer, moved(ir.Ref(block), offset)))
}

// moved returns a pointer some bytes on.
func moved(pointer, bytes ir.Expr) ir.Expr {
	if code.IsZero(bytes) {
		return pointer
	}
	return code.AddressOf(code.Element(code.PointerTo(ir.Uint8, pointer), bytes))
}

// aim points the twin of a lasting pointer into the twin of the array that it is in, or else to new memory.
func (s *Shadows) aim(c *memory.Cell) (stmts []ir.Stmt) {
	pointer, twin := c.Place(), s.Start(c.Place())
	for _, target := range c.Targets {
		if o := target.Object; o.Holder == c && s.Shadowed[o] {
			extent, cells := s.Extent(o), []*memory.Cell{o.Whole}
			if !extent.Complete || s.isFreed(o) {
				s.refuseUnsized(c)
			}
			stmts = s.zeros(twin, s.Bytes(ir.Bin(ir.Add, extent.After, extent.Before), cells), s.Bytes(extent.Before, cells))
		}
	}
	for _, target := range c.Targets {
		if o := target.Object; o.IsVariable() && o.IsLasting() && s.Shadowed[o] {
			offset := ir.Bin(ir.Sub, code.Long(pointer), code.Long(start(o)))
			inside := ir.Bin(ir.Lt, ir.Cast(ir.Uint64, offset), ir.Number(ir.Uint64, code.SizeOf(o.Variable.Type)))
			there := code.Element(code.PointerTo(ir.Uint8, code.AddressOf(s.Start(o.Whole.Place()))), s.Bytes(offset, []*memory.Cell{o.Whole}))
			stmts = code.List(code.Branch(inside, code.List(code.Set(twin, code.AddressOf(there))), stmts))
		}
	}
	if c.Object.Holder != nil {
		return ir.When(code.NotZero(c.Object.Holder.Place()), stmts...)
	}
	return stmts
}

func (s *Shadows) isFreed(o *memory.Object) bool {
	return slices.ContainsFunc(s.Functions, func(fn *ir.Function) bool {
		return slices.ContainsFunc(code.All[*ir.Call](fn.Body), func(call *ir.Call) bool {
			role := code.RoleOf(call)
			return (role == code.Frees || role == code.Reallocates) && slices.Contains(s.Targets(call.Args[0]), o.Whole)
		})
	})
}

// Extent returns the bytes of an object that the entry uses, as it starts.
func (s *Shadows) Extent(o *memory.Object) section.Extent {
	return s.extentOf(o, section.New(s.Memory, s.Program.Entry, false), func(memory.Access) bool { return true })
}

func (s *Shadows) extentOf(o *memory.Object, places *section.Map, counts func(memory.Access) bool) section.Extent {
	if o.IsVariable() {
		return section.Extent{After: ir.Int(code.SizeOf(o.Variable.Type)), Before: ir.Int(0), Ghosts: ir.Int(0), Complete: true}
	}
	reads, writes := s.AccessesIn(places.Function.Body)
	accesses := slices.DeleteFunc(append(reads, writes...), func(a memory.Access) bool {
		return !slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool { return c.Object == o }) || !counts(a)
	})
	return places.Extent(accesses, places.Function.Body, 1, func(e ir.Expr) bool { return s.isKnownOnEntry(e, places) })
}

// isKnownOnEntry reports whether e can be evaluated before the entry does anything.
func (s *Shadows) isKnownOnEntry(e ir.Expr, places *section.Map) bool {
	// A pointer that is tested first is as safe as a variable.
	e = ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		if choice, ok := e.(*ir.Select); ok && code.IsZero(choice.Else) && ir.IsPlace(choice.Then) && ir.Equal(choice.Cond, code.NotZero(section.Root(choice.Then))) {
			return choice.Else
		}
		if index, ok := e.(*ir.Field); ok && slices.ContainsFunc(places.Function.Body.Stmts, func(stmt ir.Stmt) bool {
			assign, ok := stmt.(*ir.Assign)
			return ok && !ir.Any(assign.Value, ir.IsLazy) && ir.Any(assign.Value, func(other ir.Expr) bool { return ir.Equal(other, index) })
		}) && code.ReadsOnly(&ir.Address{Of: index}, func(sym *ir.Symbol) bool { return sym.Storage != ir.Local }) && code.IsSimple(e.Type()) {
			return code.Zero(e.Type())
		}
		return nil
	})
	return code.IsHarmless(e, func(sym *ir.Symbol) bool { return sym.Storage != ir.Local })
}
