// Package memory finds what each place of a program may be, and which of those carry derivatives.
//
// Unlike the analysis for parallel loops, it sees a whole program from one entry, so it can tell apart
// the objects that the caller passes. Whether they do overlap is tested at run time.
package memory

import (
	"fmt"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// Object is a variable, the blocks from one allocation, or what a pointer from the caller leads to.
type Object struct {
	origin
	// Holder is the cell that points to a caller's object on entry.
	Holder *Cell
	Whole  *Cell
	// Storage stands for where a variable lies. Its declaration writes that, and any use of its address reads it.
	Storage *Cell
	Cells   []*Cell
	// Flat is set if it is used as several types. Whole is then its only cell.
	Flat bool
}

// origin identifies an object from one analysis to the next.
type origin struct {
	Variable *ir.Symbol
	Site     *ir.Call
	// path leads from the variable or call to an object that the program did not make.
	path string
}

// Cell is all the values of one member, or all the elements, of an object.
type Cell struct {
	Number int
	Object *Object
	// Type has no array dimensions. It is nil until the cell is used.
	Type   ir.Type
	Parent *Cell
	Member *ir.Member
	// Targets are what the pointers in the cell may point to.
	Targets []*Cell
	// many is set if there is more than one of it in its parent.
	many bool
	// fresh is set if what the caller left in it is never read.
	fresh   bool
	members map[*ir.Member]*Cell
	initial *Object
}

// IsVariable reports whether the object is a variable itself.
func (o *Object) IsVariable() bool { return o.Variable != nil && o.path == "" }

// IsAllocated reports whether the program allocates the object.
func (o *Object) IsAllocated() bool { return o.Site != nil && o.path == "" }

// IsLasting reports whether the object is there before the entry runs.
func (o *Object) IsLasting() bool { return o.path != "" || o.IsVariable() && !o.Variable.IsAutomatic() }

// IsUnique reports whether the cell is one scalar, pointer or record at a time.
func (c *Cell) IsUnique() bool {
	for ; c.Parent != nil; c = c.Parent {
		if c.many {
			return false
		}
	}
	o := c.Object
	return !c.many && !o.Flat && o.Site == nil && (o.Holder == nil && o.IsVariable() || o.Holder != nil && o.Holder.IsUnique())
}

// Place returns the first value in the cell, as the entry starts. The object must stem from a variable.
func (c *Cell) Place() ir.Expr {
	var place ir.Expr
	switch o := c.Object; {
	case c.Parent != nil:
		place = &ir.Field{Base: c.Parent.Place(), Member: c.Member}
	case o.Holder != nil:
		place = code.Deref(o.Holder.Place())
		if c.Type != nil && !ir.SameType(c.Type, code.Innermost(place.Type())) {
			place = code.Deref(code.PointerTo(c.Type, o.Holder.Place()))
		}
	default:
		place = ir.Ref(o.Variable)
	}
	for ir.Is[ir.Array](place.Type()) {
		place = code.Deref(place)
	}
	return place
}

// HasPlace reports whether [Cell.Place] can name the cell.
func (c *Cell) HasPlace() bool {
	holder := c.Object.Holder
	return c.Object.Variable != nil && (holder == nil || !holder.Object.Flat && holder.HasPlace())
}

// Name says which cell this is, in the user's terms.
func (c *Cell) Name() string {
	switch o := c.Object; {
	case c.Parent != nil && c.Parent.Parent == nil && o.Holder != nil:
		return c.Parent.Name() + "->" + c.Member.Name
	case c.Parent != nil:
		return c.Parent.Name() + "." + c.Member.Name
	case o.Holder != nil:
		return o.Holder.Name()
	case o.Variable != nil:
		return o.Variable.Name
	case o.Site != nil && o.Site.Result != nil:
		return o.Site.Result.Name
	}
	return "memory"
}

// Part returns the cell of a member, or nil if the program never uses it.
func (c *Cell) Part(member *ir.Member) *Cell {
	if c.Object.Flat {
		return c
	}
	return c.members[member]
}

// MayHoldNumbers reports whether there may be floating-point values in the cell itself.
func (c *Cell) MayHoldNumbers() bool {
	return c != c.Object.Storage && (c.Object.Flat || c.Type == nil || code.IsFloat(c.Type))
}

func (m *Memory) newCell(o *Object, t ir.Type) *Cell {
	c := &Cell{Number: len(m.AllCells), Object: o}
	if m.AllCells, o.Cells = append(m.AllCells, c), append(o.Cells, c); t != nil {
		array, isArray := t.(ir.Array)
		length, _ := ir.IntValue(array.Extent)
		c.Type, c.many = code.Innermost(t), isArray && (length != 1 || ir.Is[ir.Array](array.Elem))
	}
	return c
}

func (m *Memory) object(key origin, t ir.Type) *Object {
	o := m.objects[key]
	if o != nil {
		return o
	}
	o = &Object{origin: key, Flat: m.flat[key]}
	m.objects[key], m.Objects = o, append(m.Objects, o)
	if o.IsLasting() {
		m.Lasting = append(m.Lasting, o)
	}
	if o.Whole = m.newCell(o, t); o.IsVariable() {
		o.Storage = m.newCell(o, ir.Void)
		m.initialize(o)
	}
	return o
}

// Variable returns the object that a variable or a function is.
func (m *Memory) Variable(sym *ir.Symbol) *Object { return m.object(origin{Variable: sym}, sym.Type) }

// initialize points the pointers in a lasting variable to what its initializer names.
func (m *Memory) initialize(o *Object) {
	var walk func(c *Cell, t ir.Type, init *ir.Initializer)
	walk = func(c *Cell, t ir.Type, init *ir.Initializer) {
		if init == nil || !code.Holds(t, ir.IsPointer) {
			return
		}
		if init.Value != nil {
			m.point(c, m.Targets(init.Value))
		}
		for i, part := range init.Parts {
			if record, ok := t.(*ir.Record); ok {
				walk(m.member(c, record.Members[i]), record.Members[i].Type, part)
			} else {
				walk(c, ir.ElemOf(t), part)
			}
		}
	}
	if known := o.Variable.Declaration; known != nil {
		walk(o.Whole, o.Variable.Type, known.Initializer)
	}
}

// startsUnknown reports whether the caller decides what the object holds on entry.
func (m *Memory) startsUnknown(o *Object) bool {
	if !o.IsVariable() {
		return o.path != ""
	}
	known := o.Variable.Declaration
	if known == nil {
		return slices.Contains(m.Program.Entry.Params, o.Variable)
	}
	return !known.Defined
}

// load returns what the pointers in c may point to.
func (m *Memory) load(c *Cell) []*Cell {
	if c.initial != nil || !m.startsUnknown(c.Object) || c.fresh {
		return c.Targets
	}
	// The nodes of a list or a tree are one object.
	const deepest = 6
	depth := 0
	for above := c.Object; above.Holder != nil && c.initial == nil; above = above.Holder.Object {
		if depth++; depth > deepest || c.Member != nil && c.Member == above.Holder.Member {
			c.initial, above.Holder.many = above, true
		}
	}
	if c.initial == nil {
		key := c.Object.origin
		for part := c; part.Parent != nil; part = part.Parent {
			key.path += fmt.Sprint(".", part.Member.Offset)
		}
		key.path += "*"
		c.initial = m.object(key, nil)
		c.initial.Holder = c
	}
	m.point(c, []*Cell{c.initial.Whole})
	return c.Targets
}

func (m *Memory) point(c *Cell, targets []*Cell) {
	before := len(c.Targets)
	c.Targets = Union(c.Targets, targets)
	m.changed = m.changed || len(c.Targets) > before
}

// Union returns the cells in a or b. It changes neither.
func Union(a, b []*Cell) []*Cell {
	if len(a) == 0 {
		return b
	}
	a = slices.Clip(a)
	for _, c := range b {
		if !slices.Contains(a, c) {
			a = append(a, c)
		}
	}
	return a
}

func (m *Memory) member(c *Cell, member *ir.Member) *Cell {
	if c.Object.Flat {
		return c.Object.Whole
	}
	if c.members[member] == nil {
		if c.members == nil {
			c.members = map[*ir.Member]*Cell{}
		}
		part := m.newCell(c.Object, member.Type)
		part.Parent, part.Member, c.members[member] = c, member, part
	}
	return c.members[member]
}

// view records that c is used as a t, and with moves, that a pointer to it is moved.
func (m *Memory) view(c *Cell, t ir.Type, moves bool) {
	t = code.Innermost(t)
	if c.Type == nil {
		c.Type = t
	}
	isPart := c.Member != nil && !ir.Is[ir.Array](c.Member.Type)
	c.many = c.many || moves
	if !ir.SameType(c.Type, t) && (!ir.IsPointer(c.Type) || !ir.IsPointer(t)) || moves && isPart {
		m.flatten(c.Object)
	}
}

func (m *Memory) flatten(o *Object) {
	if !o.Flat && !m.flat[o.origin] {
		m.flat[o.origin], m.stale = true, true
	}
}

// Reachable returns the cells in the given ones, and in all that their pointers lead to.
func (m *Memory) Reachable(cells []*Cell) (reached []*Cell) {
	seen := map[*Cell]bool{}
	var visit func(c *Cell)
	visit = func(c *Cell) {
		if seen[c] {
			return
		}
		seen[c], reached = true, append(reached, c)
		for _, part := range c.Object.Cells {
			if part.Parent == c {
				visit(part)
			}
		}
		for _, target := range c.Targets {
			visit(target)
		}
	}
	for _, c := range cells {
		visit(c)
	}
	return reached
}
