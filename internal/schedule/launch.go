package schedule

import (
	"cmp"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

const (
	// mostPrivate is the most elements that a temporary may have in one thread of a device, and mostInRegisters the most that it should.
	mostPrivate, mostInRegisters = 128, 32
	// mostAccumulators mirrors the runtime's header.
	mostAccumulators = 16
	warp             = 32
)

// launch is a group with the rows that the threads of a device share. With none, it is for the host.
type launch struct {
	group
	axes       []Row
	product    *Contraction
	reductions []*Reduction
	counted    []*poly.Array
	targets    []Target
	// done is set instead for a node that needs no more planning.
	done Node
}

func (g group) suitsDevices() bool {
	return !slices.ContainsFunc(g.stmts, func(s *poly.Statement) bool { return WhyOnHost(s) != "" })
}

// mapping chooses how one kernel runs all of g.
func (p *planner) mapping(g group) launch {
	if len(g.common()) > 0 && g.suitsDevices() {
		for _, try := range []func(group) launch{p.independent, p.reducing, p.scattering} {
			if l := try(g); len(l.axes) > 0 && p.hasRoom(l) {
				return l
			}
		}
	}
	return launch{group: g}
}

// independent gives the threads the loops whose iterations are that.
func (p *planner) independent(g group) launch {
	l := launch{group: g}
	loops := without(g.common(), func(loop *poly.Loop) bool {
		return loop.Trips < fewestTiles || !g.parallel(g.row(loop)) || g.runsOnce(loop)
	})
	if len(loops) == 0 {
		return l
	}
	// Of the loops that make the most accesses neighbours, the innermost goes last.
	neighbours := func(loop *poly.Loop) (work float64) {
		for _, s := range g.stmts {
			for _, a := range s.Accesses {
				if last := len(a.Subscripts) - 1; a.Array.Base != nil && a.Uses(loop.Iterator) {
					work += g.weight(s) * pick(a.Subscripts[last].Coef(loop.Iterator) != 0, 1.0, -1)
				}
			}
		}
		return work
	}
	last := slices.MaxFunc(loops, func(a, b *poly.Loop) int {
		return cmp.Or(cmp.Compare(neighbours(a), neighbours(b)), slices.Index(loops, a)-slices.Index(loops, b))
	})
	for _, loop := range append(without(loops, func(loop *poly.Loop) bool { return loop == last }), last) {
		l.axes = append(l.axes, g.row(loop))
	}
	l.product = p.productOf(l)
	return l
}

// reducing gives the threads the outer loops, if those carry nothing but reductions.
func (p *planner) reducing(g group) launch {
	common := g.common()
	l, found := launch{group: g}, p.reductions(g, g.row(common[0]))
	for _, r := range found {
		switch {
		case r.Array.Elem.IsComplex(), r.Folding == Counting && r.Array.Elem.Size() < ir.Int32.Size(),
			slices.ContainsFunc(r.Companions, func(a *poly.Access) bool { return a.Array.Elem.IsComplex() }):
			return l
		case r.Folding == Counting:
			l.counted = append(l.counted, r.Array)
		default:
			l.reductions = append(l.reductions, r)
		}
	}
	rest := g.besides(found)
	loops := common[:countLeading(common, func(loop *poly.Loop) bool { return len(found) > 0 && rest.parallel(g.row(loop)) })]
	for len(loops) > 1 && loops[len(loops)-1].Trips < warp/2 {
		loops = loops[:len(loops)-1]
	}
	for _, loop := range loops {
		if tripsOf(loops) >= warp {
			l.axes = append(l.axes, g.row(loop))
		}
	}
	return l
}

// scattering gives each thread an element that a loop updates through index arrays.
func (p *planner) scattering(g group) launch {
	l := launch{group: g, targets: p.targets(g)}
	if len(l.targets) > 0 {
		l.axes = []Row{g.row(g.common()[0])}
	}
	return l
}

// hasRoom reports whether a device can hold the accumulators and the scratch arrays of l.
func (p *planner) hasRoom(l launch) bool {
	accumulators := 0
	for _, r := range l.reductions {
		accumulators += len(r.Companions) + pick(r.Tracked(), 2, 1)
	}
	return accumulators <= mostAccumulators && !slices.ContainsFunc(p.largerThan(l.group, mostPrivate), func(array *poly.Array) bool { return !p.mayStore(l, array) })
}

// mayStore reports whether the threads' copies of a temporary can lie in the device's memory, for which their size must be known.
func (p *planner) mayStore(l launch, temporary *poly.Array) bool {
	references := poly.References(l.stmts, temporary)
	for d := range references[0].Subscripts {
		if _, bounded := p.model.SubscriptRange(references, d); !bounded {
			return false
		}
	}
	return l.product == nil && len(l.targets) == 0
}

// largerThan returns the temporaries that only g uses, and of which a copy may have more than so many elements.
func (p *planner) largerThan(g group, most int64) []*poly.Array {
	return without(poly.ArraysOf(g.stmts), func(array *poly.Array) bool {
		if !array.IsTemporary() || !p.isOwn(g, array) {
			return true
		}
		references, elements := poly.References(g.stmts, array), int64(1)
		for d := len(array.Private); d < len(references[0].Subscripts) && elements <= most; d++ {
			r, bounded := p.model.SubscriptRange(references, d)
			if !bounded {
				return false
			}
			extent, fixed := ir.IntValue(r.Extent())
			elements *= pick(fixed, min(extent, most+1), most+1)
		}
		return elements <= most
	})
}

// fuseLaunches makes one task of two, or one kernel, in which what a thread produces is still at hand when it consumes it.
func (p *planner) fuseLaunches(g group, a, b launch) (launch, bool) {
	if a.done != nil || b.done != nil || len(a.axes) != len(b.axes) || len(a.targets)+len(b.targets) > 0 {
		return a, false
	}
	fused := launch{group: g.joining(a.group, b.group), reductions: slices.Concat(a.reductions, b.reductions), counted: slices.Concat(a.counted, b.counted)}
	if len(a.axes) == 0 {
		return fused, true
	}
	if b.product != nil || len(b.reductions) > 0 && a.product == nil {
		a, b = b, a
	}
	apart := func(array *poly.Array) bool {
		return covered(fused.reductions, array) || slices.Contains(fused.counted, array)
	}
	if b.product != nil || a.product != nil && len(fused.reductions)+len(fused.counted) > 0 ||
		slices.ContainsFunc(poly.ArraysOf(a.stmts), func(array *poly.Array) bool { return apart(array) && len(poly.References(b.stmts, array)) > 0 }) {
		return a, false
	}
	rest, others := fused.group, slices.Clone(b.axes)
	rest.deps = without(rest.deps, func(d poly.Dependence) bool { return apart(d.From.Array) })
	for _, row := range a.axes {
		// Only a product's axes may be matched out of order.
		at := slices.IndexFunc(others[:pick(a.product != nil, len(others), 1)], func(other Row) bool {
			alike := row.loops[a.stmts[0]] == other.loops[b.stmts[0]] || p.favoured != Direct && related(a.group, row, b.group, other)
			return alike && rest.parallel(row.merged(other))
		})
		if at < 0 {
			return a, false
		}
		fused.axes, others = append(fused.axes, row.merged(others[at])), slices.Delete(others, at, at+1)
	}
	if a.product != nil {
		if fused.product = p.productOf(fused); fused.product == nil || fused.product.Statement != a.product.Statement {
			return a, false
		}
	}
	// A temporary that the two share must belong to one thread.
	return fused, p.hasRoom(fused) && !slices.ContainsFunc(fused.axes, rest.unties)
}

// kernel returns the node for a launch.
func (p *planner) kernel(l launch) *Kernel {
	k := &Kernel{Axes: slices.Clone(l.axes), Counted: l.counted, Reductions: l.reductions, Targets: l.targets}
	k.Stored = without(p.largerThan(l.group, mostInRegisters), func(array *poly.Array) bool { return !p.mayStore(l, array) })
	if len(l.reductions)+len(l.targets) == 0 {
		for i, row := range k.Axes {
			k.Axes[i] = pick(row.Descending, row.reversed(), row)
		}
		// The shortest of too many loops stay inside the threads.
		for s := l.heaviest(); len(k.Axes) > GridAxes && l.product == nil; {
			others := loopsOf(k.Axes[:len(k.Axes)-1], s)
			at := slices.Index(others, slices.MinFunc(others, func(a, b *poly.Loop) int { return cmp.Compare(a.Trips, b.Trips) }))
			k.Axes = slices.Delete(k.Axes, at, at+1)
		}
	}
	inside := l.inside(k.Axes)
	switch k.Body = inSourceOrder(inside); {
	case l.product != nil:
		k.setProduct(l)
	case len(l.reductions)+len(l.targets) == 0 && len(k.Axes) > 1 && p.favoured != Direct:
		k.Windows = inside.windows(k.Axes[0])
	}
	return k
}

func (g group) inside(rows []Row) group {
	for _, row := range rows {
		g = g.enter(row)
	}
	return g
}

// windows returns the runs of reads that take each element from one another as row advances. The rows that g is inside include it.
func (g group) windows(row Row) (windows [][]poly.Reference) {
	for _, array := range poly.ArraysOf(g.stmts) {
		references := poly.References(g.stmts, array)
		if array.Base == nil || array.Pinned || slices.ContainsFunc(references, poly.Reference.IsWrite) {
			continue
		}
		references = without(references, func(r poly.Reference) bool {
			return !r.Always || !r.IsAffine() || len(g.open(r.Statement)) > 0 || !r.Uses(row.loops[r.Statement].Iterator)
		})
		// ahead returns the read that is now where r will be after a step.
		ahead := func(r poly.Reference) int {
			iterator := row.loops[r.Statement].Iterator
			return slices.IndexFunc(references, func(other poly.Reference) bool {
				return slices.EqualFunc(r.Subscripts, other.Subscripts, func(a, b poly.Affine) bool { return a.Plus(a.Coef(iterator)).Equal(b) })
			})
		}
		for i, r := range references {
			if slices.ContainsFunc(references[:i], func(other poly.Reference) bool { return other.SameElement(r.Access) }) ||
				slices.ContainsFunc(references, func(other poly.Reference) bool { return ahead(other) == i }) {
				continue
			}
			window := []poly.Reference{r}
			for at := ahead(r); at >= 0; at = ahead(references[at]) {
				window = append(window, references[at])
			}
			if len(window) > 1 {
				windows = append(windows, window)
			}
		}
	}
	// More would crowd the registers.
	const mostWindows = 12
	return windows[:min(len(windows), mostWindows)]
}
