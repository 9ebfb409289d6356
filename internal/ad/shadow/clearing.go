package shadow

import (
	"slices"
	"strings"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Boundary is what a derivative procedure does about the twins that outlast it.
type Boundary struct {
	// Prologue and Epilogue use only the entry's parameters, and lasting variables.
	Prologue, Epilogue []ir.Stmt
	// Ahead holds the statements that must run before those of the program.
	Ahead map[ir.Stmt][]ir.Stmt
	// Overwritten and Unclearable hold the cells whose twins are ignored on entry, and those for which the caller must see to that.
	Overwritten, Unclearable memory.Set
	Cells                    []*memory.Cell
}

// Insert puts the statements of Ahead in their places.
func (b *Boundary) Insert(functions []*ir.Function) {
	for _, fn := range functions {
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt { return append(slices.Clip(b.Ahead[s]), s) })
	}
}

// use is the accesses to active numbers in one function.
type use struct {
	places        *section.Map
	reads, writes []memory.Access
}

// Bound works out the boundary of a canonical program. No stale value in a twin may become part of a result, and
// an adjoint leaves zeros in those of outputs. The elements concerned are those that the function uses.
func (s *Shadows) Bound(mayOverlap bool) *Boundary {
	b := &Boundary{Ahead: map[ir.Stmt][]ir.Stmt{}, Cells: s.AllCells}
	var uses []use
	var written, exposed, unseen memory.Set
	for _, fn := range s.Differentiated {
		u := s.usesIn(fn, mayOverlap, &unseen)
		for _, write := range u.writes {
			written.Add(write.Cells...)
		}
		for _, read := range u.reads {
			if slices.ContainsFunc(read.Cells, func(c *memory.Cell) bool { return !exposed.Has(c) && s.outlasts(c.Object) }) &&
				!u.places.Covered(read, fn.Body, func(ir.Stmt) bool { return false }, nil) {
				exposed.Add(read.Cells...)
			}
		}
		uses = append(uses, u)
	}
	written.Merge(unseen)
	exposed.Merge(unseen)
	var first, last memory.Set
	for _, c := range s.AllCells {
		if o := c.Object; o.IsVariable() && o.IsLasting() && c.IsUnique() && s.Varied.Has(c) && s.Active.Has(c) && !s.Inputs.Has(c) && !s.Outputs.Has(c) && exposed.Has(c) && written.Has(c) {
			name := c.Name()
			if known := o.Variable.Declaration; known != nil && known.CopyOf != "" {
				name = known.CopyOf + strings.TrimPrefix(name, o.Variable.Name)
			}
			s.Program.Note(o.Variable.Span, remark.Warning, "`"+name+"` may keep an active value from one call to the next, and that counts as a constant")
		}
		switch isInput, isOutput := s.Inputs.Has(c), s.Outputs.Has(c); {
		case !s.Active.Has(c) || !s.outlasts(c.Object) || c.Object.Variable == s.Program.Result && c.Object.Holder != nil:
		case !s.Adjoint && !isInput && exposed.Has(c), s.Adjoint && !isOutput && written.Has(c) && (!isInput || !mayOverlap):
			first.Add(c)
		case s.Adjoint && isOutput && !isInput && exposed.Has(c):
			last.Add(c)
		}
	}
	b.Prologue = s.provide()
	b.Overwritten = slices.Clone(first)
	s.clear(b, uses, first, unseen, code.ClearFirst)
	s.clear(b, uses, last, unseen, code.ClearLast)
	return b
}

func (s *Shadows) usesIn(fn *ir.Function, mayOverlap bool, unseen *memory.Set) use {
	u := use{places: section.New(s.Memory, fn, mayOverlap)}
	ir.Walk(fn.Body, func(stmt ir.Stmt) bool {
		read := func(place ir.Expr) {
			if s.IsActive(place) {
				u.reads = append(u.reads, memory.Access{Place: place, Cells: s.Cells(place), At: stmt})
			}
		}
		switch stmt := stmt.(type) {
		case *ir.Assign:
			if s.IsActive(stmt.Place) {
				u.writes = append(u.writes, s.Writes(stmt)...)
				calculus.Operands(stmt.Value, read)
			}
		case *ir.Call:
			for _, arg := range stmt.Args {
				if calculus.Operands(arg, read); s.Program.Rules[stmt.Callee] != nil {
					reached := s.Reachable(s.Targets(arg))
					if s.Adjoint {
						reached = slices.DeleteFunc(reached, func(c *memory.Cell) bool { return !u.places.IsWritten(c, stmt) })
					}
					unseen.Add(reached...)
				}
			}
		}
		return true
	})
	return u
}

// outlasts reports whether the twin of an object may hold something from before the call.
func (s *Shadows) outlasts(o *memory.Object) bool {
	return o.IsLasting() || !s.Adjoint && o.IsAllocated() && slices.ContainsFunc(s.AllCells, func(holder *memory.Cell) bool {
		return holder.Object.IsVariable() && holder.Object.IsLasting() && slices.Contains(holder.Targets, o.Whole)
	})
}

func (s *Shadows) clear(b *Boundary, uses []use, cells, unseen memory.Set, helper code.Helper) {
	whole := &b.Prologue
	if helper == code.ClearLast {
		whole = &b.Epilogue
	}
	giveUp := func(c *memory.Cell) {
		if cells.Remove(c); c.Object.IsVariable() {
			from, to := s.Range(ir.Ref(c.Object.Variable), ir.Ref(c.Object.Variable))
			if !s.IsInHead(c.Object.Variable) && !code.Holds(c.Object.Variable.Type, ir.IsPointer) || c.Parent == nil {
				*whole = append(*whole, code.Clear.Call(nil, from, to))
				return
			}
		}
		b.Unclearable.Add(c)
	}
	for _, c := range s.AllCells {
		switch {
		case !cells.Has(c):
		case c.Object.IsVariable() && c.IsUnique():
			cells.Remove(c)
			*whole = append(*whole, code.Set(s.Derivative(c.Place()), code.Zero(c.Type)))
		case unseen.Has(c):
			giveUp(c)
		}
	}
	// A pointer that may lead to other twins too must show which it is.
	for changed := true; changed; {
		changed = false
		for _, u := range uses {
			for _, a := range slices.Concat(u.writes, u.reads) {
				if _, ok := s.choice(u.places, a.Place, a.Cells, cells); !ok {
					for _, c := range a.Cells {
						if cells.Has(c) {
							giveUp(c)
						}
					}
					changed = true
				}
			}
		}
	}
	s.placeClearing(b, whole, uses, cells, helper)
}

// choice returns the test of whether a place is in one of the wanted cells, or reports that there is none.
func (s *Shadows) choice(places *section.Map, place ir.Expr, cells []*memory.Cell, wanted memory.Set) (ir.Expr, bool) {
	isOther := func(c *memory.Cell) bool {
		return !wanted.Has(c) && s.Shadowed[c.Object] && (!s.Adjoint || c.Object.IsLasting())
	}
	if !wanted.HasAny(cells) || !slices.ContainsFunc(cells, isOther) {
		return ir.Truth(true), true
	}
	root, test := section.Root(place), ir.Expr(ir.Truth(false))
	for _, c := range cells {
		if !wanted.Has(c) {
			continue
		}
		o := c.Object
		if places.Function != s.Program.Entry || !places.PointsToStart(root) || !c.HasPlace() ||
			o.Holder != nil && (!o.Holder.IsUnique() || places.IsWritten(o.Holder, places.Function.Body)) {
			return nil, false
		}
		test = ir.Bin(ir.Or, test, &ir.Binary{Op: ir.Eq, X: root, Y: code.PointerTo(ir.ElemOf(root.Type()), start(o))})
	}
	return test, true
}

// start returns the address of a lasting object, as the entry starts.
func start(o *memory.Object) ir.Expr {
	if o.Holder != nil {
		return o.Holder.Place()
	}
	return code.AddressOf(o.Whole.Place())
}

func (s *Shadows) placeClearing(b *Boundary, whole *[]ir.Stmt, uses []use, cells memory.Set, helper code.Helper) {
	type placed struct {
		section.Touch
		places *section.Map
	}
	var touches []placed
	atStart := true
	for _, u := range uses {
		accesses := slices.DeleteFunc(slices.Concat(u.writes, u.reads), func(a memory.Access) bool { return !cells.HasAny(a.Cells) })
		for _, t := range u.places.Touches(accesses, u.places.Function.Body, true, true) {
			touches = append(touches, placed{t, u.places})
			atStart = atStart && t.Before == s.Program.Entry.Body.Stmts[0] && t.IsSteady(u.places)
		}
	}
	for _, t := range touches {
		from, to := s.Range(t.First, t.Last)
		call := helper.Call(nil, ir.Ref(s.Tape), from, to)
		if atStart {
			call = code.Clear.Call(nil, from, to)
		}
		test, _ := s.choice(t.places, t.First, s.Cells(t.First), cells)
		if !s.Adjoint && t.places.Function == s.Program.Entry {
			test = ir.Bin(ir.And, test, s.isNoInput(t.First, t.Last))
		}
		if stmts := t.Around(ir.When(test, s.Guarded(t.First, call)...)); atStart {
			*whole = append(*whole, stmts...)
		} else {
			b.Ahead[t.Before] = append(b.Ahead[t.Before], stmts...)
		}
	}
}
