package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ir"
)

// Privatize gives each loop that fills an array before it reads it an array of its own, no larger than it needs.
// Iterations then share nothing through it, and none of its old values has to be restored.
func Privatize(a *memory.Activity, freedom Freedom) *memory.Activity {
	const mostRounds = 6
	for range mostRounds {
		p := privatizer{Activity: a, places: section.New(a.Memory, a.Program.Entry, freedom != OwnsMemory)}
		var edits []func()
		reads, writes := a.AccessesIn(a.Program.Entry.Body)
		byObject := func(accesses []memory.Access) map[*memory.Object][]memory.Access {
			sorted := map[*memory.Object][]memory.Access{}
			for _, access := range accesses {
				for i, c := range access.Cells {
					if !slices.ContainsFunc(access.Cells[:i], func(earlier *memory.Cell) bool { return earlier.Object == c.Object }) {
						sorted[c.Object] = append(sorted[c.Object], access)
					}
				}
			}
			return sorted
		}
		readsOf, writesOf := byObject(reads), byObject(writes)
		for _, o := range a.Objects {
			if p.object, p.reads, p.writes = o, readsOf[o], writesOf[o]; p.isCandidate(freedom) {
				edits = append(edits, p.search(a.Program.Entry.Body)...)
			}
		}
		if len(edits) == 0 {
			break
		}
		for _, edit := range edits {
			edit()
		}
		a = Simplify(a.Program, freedom)
	}
	return a
}

// privatizer considers one object.
type privatizer struct {
	*memory.Activity
	places        *section.Map
	object        *memory.Object
	reads, writes []memory.Access
}

func (p privatizer) isCandidate(freedom Freedom) bool {
	o := p.object
	if o.IsLasting() && freedom != OwnsMemory || o.Flat || len(p.writes) == 0 || len(p.reads) == 0 || o.Variable == nil ||
		o.IsVariable() && !ir.Is[ir.Array](o.Variable.Type) {
		return false
	}
	return !p.Inputs.HasAny(o.Cells) && !p.Outputs.HasAny(o.Cells) && !slices.ContainsFunc(o.Cells, func(c *memory.Cell) bool { return ir.IsPointer(c.Type) })
}

// search returns the edits for the outermost bodies at or in s that can have the object to themselves.
func (p privatizer) search(s ir.Stmt) (edits []func()) {
	if !slices.ContainsFunc(p.writes, func(a memory.Access) bool { return p.places.Encloses(s, a.At) }) {
		return nil
	}
	if body, ok := s.(*ir.Block); ok && !ir.Is[*ir.If](p.places.Parent[s]) {
		if edit := p.edit(body); edit != nil {
			return []func(){edit}
		}
	}
	for _, child := range ir.Children(s) {
		edits = append(edits, p.search(child)...)
	}
	return edits
}

func (p privatizer) edit(body *ir.Block) func() {
	const small = 512
	m, home := p.places, p.places.Home(p.object)
	isOwn := home != nil && m.Encloses(body, home)
	if isOwn && (m.Parent[home] != ir.Stmt(body) || code.SizeOf(p.object.Variable.Type) <= small) {
		return nil
	}
	inside := slices.DeleteFunc(slices.Concat(p.writes, p.reads), func(a memory.Access) bool { return !m.Encloses(body, a.At) })
	root := p.soleRoot(body, inside)
	if root == nil || !isOwn && !p.isScratchIn(body) {
		return nil
	}
	elem := ir.ElemOf(root.Type)
	if !isOwn {
		// It reads nothing else.
		inside = slices.DeleteFunc(slices.Clone(p.writes), func(a memory.Access) bool { return !m.Encloses(body, a.At) })
	}
	extent := m.Extent(inside, body, code.SizeOf(elem), func(e ir.Expr) bool { return code.IsHarmless(e, m.IsRegister) })
	count, complete := extent.After, extent.Complete && code.IsZero(extent.Before)
	if d, _ := home.(*ir.Declare); !complete && !isOwn && d != nil && d.Init != nil && !m.Changes(d.Init, body) && m.Definitions[ir.SymbolOf(d.Init)] != nil {
		count, complete = d.Init, true
	} else if array, _ := root.Type.(ir.Array); array.Extent != nil && code.SizeOf(array) <= small {
		count, complete = array.Extent, true
	}
	if !complete || isOwn && ir.Is[*ir.Const](count) {
		return nil
	}
	return func() {
		array, declaration := NewArray(root.Name, elem, count, body.Node)
		ir.SubstituteIn(body, map[*ir.Symbol]ir.Expr{root: ir.Ref(array)})
		body.Stmts = append(declaration, body.Stmts...)
	}
}

// soleRoot returns the array or pointer that all the accesses subscript, if body uses it for nothing else.
func (p privatizer) soleRoot(body *ir.Block, accesses []memory.Access) (root *ir.Symbol) {
	for _, a := range accesses {
		if a.Place == nil || len(a.Cells) > 1 {
			return nil
		}
		variable, pointer := ir.RootOf(a.Place)
		if variable == nil {
			variable = ir.SymbolOf(pointer)
		}
		if variable == nil || root != nil && variable != root || pointer != nil && p.places.Changes(pointer, body) {
			return nil
		}
		root = variable
	}
	mentions := 0
	ir.VisitExprs(body, func(e ir.Expr) {
		if ir.SymbolOf(e) == root {
			mentions++
		}
	})
	if mentions != len(accesses) {
		return nil
	}
	return root
}

// isScratchIn reports whether no value of the object passes into or out of a run of body.
func (p privatizer) isScratchIn(body *ir.Block) bool {
	m := p.places
	outermost := ir.Stmt(body)
	for s := m.Parent[body]; s != nil && (m.Home(p.object) == nil || !m.Encloses(s, m.Home(p.object))); s = m.Parent[s] {
		if ir.IsLoop(s) {
			outermost = s
		}
	}
	return !slices.ContainsFunc(p.reads, func(read memory.Access) bool {
		if m.Encloses(body, read.At) {
			return !m.Covered(read, body, func(ir.Stmt) bool { return false }, nil)
		}
		return m.Position(read.At) >= m.Position(outermost) && !m.Covered(read, m.Function.Body, func(s ir.Stmt) bool { return m.Encloses(s, body) }, nil)
	})
}
