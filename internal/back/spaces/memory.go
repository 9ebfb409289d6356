package spaces

import (
	"fmt"
	"maps"
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/place"
	"heddle/internal/poly"
)

// deepestTable is the most levels of pointers that may lead to a row.
const deepestTable = 2

// memory is a region's arrays as the runtime knows them: bases, each with views. Kept temporaries come after all those.
type memory struct {
	bases []*base
	// views holds the variable that numbers each, in order.
	views   []*ir.Symbol
	byArray map[*poly.Array]*ir.Symbol
	byKept  map[int]*ir.Symbol
	// uses are those of a whole run.
	uses []ir.Stmt
}

// base is what one pointer leads to.
type base struct {
	pointer *ir.Symbol
	// model is nil for a scalar variable.
	model   *poly.Base
	arrays  []*poly.Array
	layouts []poly.Layout
	// view is the first one, which is there even if only callees read through the pointer.
	view   *ir.Symbol
	tags   place.Classes
	extent ir.Expr
	// steers is set if an inspector reads it.
	steers bool
}

func (m *memory) newView(name string) *ir.Symbol {
	m.views = append(m.views, &ir.Symbol{Name: name + "_view", Type: ir.Int32, ReadOnly: true})
	return m.views[len(m.views)-1]
}

func (m *memory) keptView(kept *cpu.Kept) *ir.Symbol {
	if m.byKept[kept.Number] == nil {
		m.byKept[kept.Number] = &ir.Symbol{Name: kept.Pointer.Name + "_view", Type: ir.Int32, ReadOnly: true}
	}
	return m.byKept[kept.Number]
}

func (m *memory) numbersView(variable *ir.Symbol) bool {
	return slices.Contains(m.views, variable) || slices.Contains(slices.Collect(maps.Values(m.byKept)), variable)
}

// viewNumbers declares the variables that number the views.
func (m *memory) viewNumbers(temporaries []*cpu.Kept) (declarations []ir.Stmt) {
	views := slices.Clone(m.views)
	for _, kept := range temporaries {
		views = append(views, m.keptView(kept))
	}
	for i, view := range views {
		declarations = append(declarations, &ir.Declare{Symbol: view, Init: number(i)})
	}
	return declarations
}

// Base returns the number of the base that a pointer leads to, or -1.
func (m *memory) Base(pointer *ir.Symbol, kept []*cpu.Kept) int {
	if at := slices.IndexFunc(kept, func(k *cpu.Kept) bool { return k.Pointer == pointer }); at >= 0 {
		return len(m.bases) + at
	}
	return slices.IndexFunc(m.bases, func(b *base) bool { return b.pointer == pointer })
}

func (m *memory) baseOf(model *poly.Base) *base { return m.bases[m.Base(model.Symbol, nil)] }

// survey finds the region's memory and what a whole run uses of it, or says why that cannot be described.
func (g *generator) survey() (whyNot string) {
	model := g.region.Model
	if model.Unplaced != "" {
		return "it calls " + model.Unplaced + ", which reads memory that cannot be found from another rank"
	}
	g.byArray, g.byKept = map[*poly.Array]*ir.Symbol{}, map[int]*ir.Symbol{}
	for _, b := range model.Bases {
		g.bases = append(g.bases, &base{pointer: b.Symbol, model: b})
	}
	for _, array := range poly.ArraysOf(model.Statements) {
		if array.Cell != nil {
			g.bases = append(g.bases, &base{pointer: array.Cell, arrays: []*poly.Array{array}})
		} else if array.Base != nil {
			g.baseOf(array.Base).arrays = append(g.baseOf(array.Base).arrays, array)
		}
		if len(poly.References(model.Statements, array)[0].Subscripts)-len(array.Private) > place.MostDimensions {
			return fmt.Sprintf("`%s` has more than %d dimensions", array.Name, place.MostDimensions)
		}
	}
	site := place.Whole(model)
	for _, b := range g.bases {
		b.view, b.extent = g.newView(b.pointer.Name), g.extentOf(b)
		if b.model == nil {
			// The ranks combine their parts of a scalar even if no iteration runs.
			g.uses = append(g.uses, ir.CallOf("HEDDLE_USE", ir.Ref(b.view), modeOf(place.Reads, true)))
		}
		for i, array := range b.arrays {
			layout, plain := array.Layout()
			if b.layouts = append(b.layouts, layout); !plain || layout.Depth > deepestTable || layout.Depth != b.layouts[0].Depth {
				return fmt.Sprintf("the pointers to the rows of `%s` are not in plain tables", array.Name)
			}
			if g.byArray[array] = b.view; i > 0 {
				g.byArray[array] = g.newView(array.Name)
			}
			if b.model == nil {
				continue
			}
			for _, use := range site.Uses(model, array, nil) {
				if layout.Depth > 0 && !use.Sure {
					return fmt.Sprintf("which elements of the rows of `%s` it uses depends on data", array.Name)
				}
				if !g.useInspected(b, use) {
					return fmt.Sprintf("a subscript of `%s` depends on data, and the array's size is not known", array.Name)
				}
			}
		}
	}
	for _, peeked := range site.Peeked(model) {
		if ir.Equal(g.baseOf(peeked).extent, unknownExtent()) {
			return fmt.Sprintf("it passes `%s` to a function, and the array's size is not known", peeked.Symbol.Name)
		}
	}
	g.uses = append(g.uses, g.peeks(site)...)
	return ""
}

func unknownExtent() ir.Expr { return ir.Int(0) }

// extentOf returns the bytes that follow the pointer of b, as heddle_base takes them.
func (g *generator) extentOf(b *base) ir.Expr {
	if b.model == nil {
		return ir.Int(b.arrays[0].Elem.Size())
	}
	bytes, onHeap := g.region.Source.Facts.ExtentBehind(b.model.Source)
	if onHeap {
		return ir.Named("HEDDLE_ON_HEAP", ir.Int64)
	}
	return ir.Int(bytes)
}

// useInspected notes a use by a whole run. If nothing else bounds it, the guards' inspector must.
func (g *generator) useInspected(b *base, use place.Use) (bounded bool) {
	view := g.byArray[use.Array]
	if !use.Whole || !ir.Equal(b.extent, unknownExtent()) {
		g.uses = append(g.uses, g.use(view, use, modeOf(use.Mode, use.Sure), nil)...)
		return true
	}
	if len(use.Reference.Subscripts) != 1 {
		return false
	}
	// The use stands for all the references that it takes in.
	r, bounded := g.region.Model.SubscriptRange(poly.References(g.region.Model.Statements, use.Array), 0)
	if bounded {
		sure := !slices.ContainsFunc(poly.References(g.region.Model.Statements, use.Array), func(r poly.Reference) bool { return !r.IsCertain() })
		g.uses = append(g.uses, ir.CallOf("HEDDLE_USE", ir.Ref(view), modeOf(use.Mode, sure), r.First(), r.End()))
	}
	return bounded
}

func modeOf(mode place.Mode, sure bool) ir.Expr {
	var e ir.Expr = ir.Named([...]string{place.Reads: "HEDDLE_READS", place.Writes: "HEDDLE_WRITES", place.Updates: "HEDDLE_UPDATES"}[mode], ir.Int32)
	if sure {
		e = ir.Bin(ir.BitOr, e, ir.Named("HEDDLE_SURELY", ir.Int32))
	}
	return e
}

func (g *generator) use(view *ir.Symbol, use place.Use, mode ir.Expr, known poly.Polyhedron) []ir.Stmt {
	if use.Whole {
		test := g.solver.Gist(use.Shape.Points, known)
		return ir.When(test.Cond(), ir.CallOf("heddle_use_all", ir.Ref(view), mode))
	}
	return g.solver.EachBox(use.Shape, known, func(edges []ir.Expr) ir.Stmt {
		return ir.CallOf("HEDDLE_USE", append([]ir.Expr{ir.Ref(view), mode}, edges...)...)
	})
}

func (g *generator) peeks(site place.Site) (uses []ir.Stmt) {
	for _, peeked := range site.Peeked(g.region.Model) {
		uses = append(uses, ir.CallOf("heddle_use_all", ir.Ref(g.baseOf(peeked).view), modeOf(place.Reads, false)))
	}
	return uses
}

// tag gives the bases their tags, and returns the classes of all that the region touches, and of what it writes.
func (g *generator) tag() (touched, written place.Classes) {
	for _, b := range g.bases {
		if b.model == nil {
			continue
		}
		object, elem := b.model.Source, ir.Uint8
		if len(b.arrays) > 0 {
			object, elem = b.arrays[0].Object(), b.arrays[0].Elem
		}
		b.tags = g.Program.Tag(object, elem)
		if touched |= g.Program.Probe(object); slices.ContainsFunc(b.arrays, func(array *poly.Array) bool {
			return slices.ContainsFunc(poly.References(g.region.Model.Statements, array), func(r poly.Reference) bool { return r.Write })
		}) {
			written |= g.Program.Probe(object)
		}
	}
	return touched, written
}

// describe returns the code that tells the runtime of the region's memory and its uses.
func (g *generator) describe(temporaries []*cpu.Kept) (code []ir.Stmt) {
	view := func(offset ir.Expr, size int64, strides []ir.Expr) {
		code = append(code, ir.CallOf("HEDDLE_VIEW", append([]ir.Expr{offset, ir.Int(size)}, strides...)...))
	}
	for _, b := range g.bases {
		if len(b.arrays) > 0 && b.layouts[0].Depth > 0 {
			code = append(code, ir.CallOf("heddle_table", ir.Ref(b.pointer), b.tags.Expr(), number(b.layouts[0].Depth)))
		} else {
			code = append(code, ir.CallOf("heddle_base", ir.Ref(b.pointer), b.tags.Expr(), b.extent))
		}
		for i, layout := range b.layouts {
			view(ir.Int(layout.Offset), b.arrays[i].Elem.Size(), layout.Strides)
		}
		if len(b.arrays) == 0 {
			view(ir.Int(0), 1, nil)
		}
		if code = append(code, g.membership(b)...); b.steers {
			code = append(code, ir.CallOf("heddle_steers"))
		}
	}
	for _, kept := range temporaries {
		code = append(append(code, kept.Lengths...), ir.CallOf("heddle_temporary", kept.Bytes))
		var offset ir.Expr = ir.Int(0)
		var strides []ir.Expr
		elem := ir.ElemOf(kept.Pointer.Type)
		for d, first := range kept.Firsts {
			if d > 0 {
				elem = ir.ElemOf(elem)
			}
			strides, offset = append(strides, ir.Bytes(elem)), ir.Bin(ir.Sub, offset, ir.Bin(ir.Mul, first, ir.Bytes(elem)))
		}
		view(offset, ir.ScalarOf(elem).Size(), strides)
	}
	return slices.Concat(code, g.extents(), g.uses)
}
