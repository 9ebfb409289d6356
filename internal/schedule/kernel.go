package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Kernel is one launch on a device. Its threads share the points of Axes, and run Body at each.
// It has at most one of Windows, Reductions, Product and Targets.
type Kernel struct {
	// Axes end with the one along which neighbouring threads work. There are at most [GridAxes], unless Reductions or Product is set.
	Axes []Row
	Body Sequence
	// Stored temporaries are too large for a thread, so all their copies lie in the device's memory.
	Stored []*poly.Array
	// Counted arrays take atomic additions of integers.
	Counted []*poly.Array
	// Each of the Windows is some reads that the first axis moves over the same elements, the last to reach an element first.
	Windows [][]poly.Reference
	// Reductions take in the points in the order of Axes.
	Reductions []*Reduction
	Product    *Product
	// Targets, if there are any, are shared out instead by their keys.
	Targets []Target
}

// GridAxes is how many axes a device's grid of threads has.
const GridAxes = 3

// GridAxis returns the name in the grid of axis number i of so many.
func GridAxis(i, count int) string { return [GridAxes]string{"x", "y", "z"}[count-1-i] }

// Product is a contraction among the statements of a kernel, whose Axes are its Batch, its Rows and its Columns.
type Product struct {
	Update                      *Contraction
	Batch, Rows, Columns, Depth []Row
	// At is the place of the update in the kernel's Body.
	At int
	// RaggedRows and RaggedColumns are set if one of those may take in only some of the depths.
	RaggedRows, RaggedColumns bool
}

func (*Kernel) isNode() {}

// IsCommutative reports whether the parts of r give the same result in any order, rounding aside.
func (r *Reduction) IsCommutative() bool {
	return r.Folding == Arithmetic || r.Folding == Library || r.Folding == Taking && !r.Tracked() && !r.Array.Elem.IsFloat()
}

func (n *Kernel) phrases(names []string, s *poly.Statement) (phrases []string) {
	switch {
	case n.Product != nil:
		update := n.Product.Update
		phrases = []string{
			"tiles over " + list(names) + " update `" + update.Result.Array.Name + "` in registers, from operands in shared memory",
			"order over " + list(loopNames(update.Depth)) + " kept",
		}
	case len(n.Targets) > 0:
		phrases = []string{"a thread for each element of " + list(targetNames(n.Targets)) + ", for which an inspector lists the iterations of " + names[0]}
	case len(n.Reductions) > 0:
		phrases = []string{"warps over " + list(names)}
		for _, r := range n.Reductions {
			phrases = append(phrases, "`"+r.Array.Name+"` reduced in a fixed tree")
		}
	default:
		for i, name := range names {
			phrases = append(phrases, name+" along the grid's "+GridAxis(i, len(names)))
		}
	}
	var streamed []*poly.Array
	for _, window := range n.Windows {
		streamed = append(streamed, window[0].Array)
	}
	if len(streamed) > 0 {
		phrases = append(phrases, list(quotedNames(streamed))+" streamed through registers along "+n.Axes[0].nameFor(s))
	}
	if len(n.Counted) > 0 {
		phrases = append(phrases, list(quotedNames(n.Counted))+" counted with atomic additions")
	}
	return phrases
}

// WhyOnHost returns why no device can run s, or "".
func WhyOnHost(s *poly.Statement) string {
	switch {
	case ir.Find(s.Body, func(inner ir.Stmt) bool { _, calls := inner.(*ir.Call); return calls }) != nil:
		return "it calls a function that is not inlined"
	case ir.Find(s.Body, func(inner ir.Stmt) bool {
		switch inner.(type) {
		case *ir.Goto, *ir.Switch:
			return true
		}
		return false
	}) != nil:
		return "it has a goto or a switch"
	case hasExpr(s.Body, func(e ir.Expr) bool { op, ok := e.(*ir.Binary); return ok && op.Op == ir.Div && ir.MixesParts(e) }):
		return "it divides by a complex number"
	case hasExpr(s.Body, func(e ir.Expr) bool { return ir.IsPointer(e.Type()) }):
		return "it computes with pointers"
	case slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool {
		return a.Array.Base != nil && a.Array.Indirect() && ir.ElemOf(ir.ElemOf(a.Array.Base.Symbol.Type)) != a.Array.Elem
	}):
		return "it reaches elements through pointers other than a plain table of rows"
	case slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return a.Array.Hidden || a.Array.Elem == ir.Bool && !a.Array.IsTemporary() }):
		return "it keeps a `_Bool` in memory"
	case hasExpr(s.Body, func(e ir.Expr) bool {
		call, ok := e.(*ir.Apply)
		if ok && (ir.IsComplex(call) || ir.IsComplex(call.Args[0])) {
			return !call.Func.IsInstruction()
		}
		return ok && (call.Func.Arity() == 0 || call.Result != call.Args[0].Type() || call.Func == "nearbyint")
	}):
		return "it calls a function that devices lack"
	}
	return ""
}

// CallsLibrary reports whether any of a plan's kernels needs a device's math library.
func CallsLibrary(plan Node) bool {
	return slices.ContainsFunc(All[*Kernel](plan), func(n *Kernel) bool {
		return slices.ContainsFunc(Statements(n), func(s *poly.Statement) bool { return hasExpr(s.Body, IsCall) })
	})
}

// RegroupsSums reports whether any of a plan's kernels adds or multiplies floating-point numbers in a tree.
func RegroupsSums(plan Node) bool {
	return slices.ContainsFunc(All[*Kernel](plan), func(n *Kernel) bool {
		return slices.ContainsFunc(n.Reductions, func(r *Reduction) bool { return r.Folding == Arithmetic && r.Array.Elem.IsFloat() })
	})
}

// Wavefronts estimates, as [Work] does, how many kernels a plan launches for those.
func Wavefronts(plan Node) ir.Expr {
	terms := []product{{}}
	eachPhase(plan, nil, func(phase *Phase, outer []Row) {
		if !phase.hasWavefronts() {
			return
		}
		s := heaviestOf(Statements(phase))
		around := loopsOf(outer, s)
		for _, loop := range without(s.Loops, func(loop *poly.Loop) bool { return slices.Contains(around, loop) }) {
			if coef := All[*Loop](phase)[0].Row.Time[s].Coef(loop.Iterator); coef != 0 {
				terms = append(terms, iterations(s.Loops, append(slices.Clip(around), loop), float64(max(coef, -coef))))
			}
		}
	})
	return sum(terms)
}

func (n *Phase) hasWavefronts() bool {
	_, loops := n.Body.(*Loop)
	return n.Place == OnFirstDevice && loops
}

// Crossing estimates, as [Work] does, the bytes that pass between a plan's kernels and its tasks on the host.
func Crossing(plan Node) ir.Expr {
	var onDevices []*poly.Statement
	for _, kernel := range All[*Kernel](plan) {
		onDevices = append(onDevices, Statements(kernel)...)
	}
	terms := []product{{}}
	eachPhase(plan, nil, func(phase *Phase, outer []Row) {
		for _, array := range poly.ArraysOf(Statements(phase)) {
			here, there := poly.References(Statements(phase), array), poly.References(onDevices, array)
			if phase.Place != OnHost || len(there) == 0 || !slices.ContainsFunc(slices.Concat(here, there), poly.Reference.IsWrite) {
				continue
			}
			r := slices.MaxFunc(here, func(a, b poly.Reference) int { return len(a.Statement.Loops) - len(b.Statement.Loops) })
			counted := without(r.Statement.Loops, func(loop *poly.Loop) bool {
				return r.IsAffine() && !r.Uses(loop.Iterator) && !slices.Contains(loopsOf(outer, r.Statement), loop)
			})
			terms = append(terms, iterations(r.Statement.Loops, counted, float64(array.Elem.Size())))
		}
	})
	return sum(terms)
}

// eachPhase visits the phases of a plan, each with the rows of the loops around it.
func eachPhase(n Node, outer []Row, visit func(*Phase, []Row)) {
	switch n := n.(type) {
	case *Phase:
		visit(n, outer)
		return
	case *Loop:
		outer = append(slices.Clip(outer), n.Row)
	}
	for _, child := range Children(n) {
		eachPhase(child, outer, visit)
	}
}

func loopsOf(rows []Row, s *poly.Statement) (loops []*poly.Loop) {
	for _, row := range rows {
		loops = append(loops, row.loops[s])
	}
	return loops
}
