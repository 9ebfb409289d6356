package gpu

import (
	"math"
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/schedule"
)

const (
	warp = 32
	// mostParts mirrors the runtime's header.
	mostParts = 8192
	// shortestStripe is the fewest iterations that a warp takes of the loop that its lanes share.
	shortestStripe = 256
	// inRow is how many iterations in a row a lane takes where their order matters.
	inRow = 4
)

// fold generates a kernel with reductions. The first two axes are cut into stripes, whose lengths depend on nothing but
// the loops' own. A warp reduces each part, and the host combines the parts in order. So the tree is the same on any devices.
func (k *kernel) fold() []ir.Stmt {
	k.block = warp
	around, cut := k.share.Around, k.share.Cuts[0]
	host := func(name string, value ir.Expr) ir.Expr {
		if _, fixed := ir.IntValue(value); fixed {
			return value
		}
		declare := ir.Let(name, value)
		k.phase.Before = append(k.phase.Before, declare)
		return ir.Ref(declare.Symbol)
	}
	// stripes returns where those of an axis start, their length, and how many there are.
	stripes := func(i int, most ir.Expr) (first, length, count ir.Expr) {
		r, name, least := around.Range(k.Axes[i]), k.Axes[i].Name, ir.Int(1)
		if i == len(k.Axes)-1 {
			least = ir.Int(shortestStripe)
		}
		extent := host(name+"_extent", ir.Bin(ir.Max, r.Extent(), ir.Int(1)))
		length = host(name+"_stripe", ir.Bin(ir.Mul, ceilDiv(extent, ir.Bin(ir.Mul, most, least)), least))
		return host(name+"_origin", r.First()), length, host(name+"_stripes", ceilDiv(extent, length))
	}
	origin, length, count := stripes(0, ir.Int(mostParts))
	from, to := k.scope.NewVar(k.Axes[0].Name+"_from"), cut.To.Affine().Expr()
	end, declareEnd := k.scope.Let(k.Axes[0].Name+"_to", ir.Bin(ir.Add, from.Affine().Expr(), length))
	inside, part := k.scope.Between(k.Axes[0], from.Affine(), end), ir.Bin(ir.Div, ir.Bin(ir.Sub, from.Affine().Expr(), origin), length)
	var pieces ir.Expr = ir.Int(1)
	eachPiece := func(body []ir.Stmt) []ir.Stmt { return body }
	if len(k.Axes) > 1 {
		// There are several pieces only if each stripe of the first axis is one iteration, so parts keep the source's order.
		origin, length, count := stripes(1, ir.Bin(ir.Div, ir.Int(mostParts), count))
		piece := ir.NewLocal("piece", ir.Int64)
		from, declareFrom := k.scope.Let(k.Axes[1].Name+"_from", ir.Bin(ir.Add, origin, ir.Bin(ir.Mul, ir.Ref(piece), length)))
		end, declareEnd := k.scope.Let(k.Axes[1].Name+"_to", ir.Bin(ir.Add, from.Expr(), length))
		inside, part, pieces = inside.Between(k.Axes[1], from, end), ir.Bin(ir.Add, ir.Bin(ir.Mul, part, count), ir.Ref(piece)), count
		eachPiece = func(body []ir.Stmt) []ir.Stmt {
			return []ir.Stmt{overBlocks("y", piece, ir.Int(0), count, ir.Int(1), append([]ir.Stmt{declareFrom, declareEnd}, body...)...)}
		}
	}
	k.grid = []ir.Expr{ceilDiv(ir.Bin(ir.Sub, to, cut.From.Affine().Expr()), length), pieces}

	arrays := k.gather()
	k.phase.Before = append(k.phase.Before, ir.CallOf("heddle_stripes", length, pieces, small(len(arrays))))
	inside, _ = inside.Fold(k.Reductions, func(r *schedule.Reduction, _ string, start ir.Expr) (own, part ir.Expr) {
		return neutral(r, start), start
	})
	totals := k.accumulators(inside, "_part")
	var stores []ir.Stmt
	for i, total := range totals.variables {
		stores = append(stores, &ir.Assign{Place: ir.At(ir.Ref(arrays[i]), part), Value: total})
	}
	body := slices.Concat(totals.declarations, k.foldLoops(totals, 0))
	if k.isCommutative() {
		body = append(body, k.tree(totals))
	}
	body = append(body, ir.When(ir.Bin(ir.Eq, lane(), small(0)), stores...)...)
	return []ir.Stmt{overBlocks("x", from.Symbol, cut.From.Affine().Expr(), to, length, append([]ir.Stmt{declareEnd}, eachPiece(body)...)...)}
}

func (k *kernel) isCommutative() bool {
	return !slices.ContainsFunc(k.Reductions, func(r *schedule.Reduction) bool { return !r.IsCommutative() })
}

// gather has the host combine the parts, and returns the kernel's pointers to them.
func (k *kernel) gather() (arrays []*ir.Symbol) {
	each, count := ir.NewLocal("part", ir.Int64), ir.NewLocal("parts", ir.Int64)
	around := k.share.Around
	around.Statements = k.scope.Statements
	_, combine := around.Fold(k.Reductions, func(_ *schedule.Reduction, name string, start ir.Expr) (own, part ir.Expr) {
		pointer, terms := ir.Pointer{Elem: start.Type()}, []ir.Expr{small(len(arrays)), ir.Bytes(start.Type())}
		here, there := ir.NewLocal(name+"_parts", pointer), ir.NewLocal(name+"_parts", pointer)
		arrays, k.passing[there] = append(arrays, there), ir.CallOf("heddle_parts_argument", terms...)
		k.phase.After = append(k.phase.After, ir.Define(here, "heddle_all_parts", terms...))
		return start, ir.At(ir.Ref(here), ir.Ref(each))
	})
	k.phase.After = append(k.phase.After, ir.Define(count, "heddle_part_count"), ir.Count(each, ir.Int(0), ir.Ref(count), ir.Int(1), combine...))
	return arrays
}

// neutral returns a start that changes nothing, without the total so far, which is on the host.
func neutral(r *schedule.Reduction, start ir.Expr) ir.Expr {
	switch _, fixed := start.(*ir.Const); {
	case fixed:
		return start
	case r.Folding == schedule.Library:
		return &ir.Const{Of: r.Array.Elem, Float: math.NaN()}
	case r.Op == ir.BitOr:
		return ir.Number(r.Array.Elem, 0)
	case r.Op == ir.BitAnd:
		return ir.Number(r.Array.Elem, -1)
	case r.Op == ir.Lt || r.Op == ir.Le:
		return r.Array.Elem.Extreme(1)
	}
	return r.Array.Elem.Extreme(-1)
}

// accumulators are each lane's variables for the reductions.
type accumulators struct {
	// scope uses them, and combine takes them into the totals of the scope around.
	scope                 cpu.Scope
	variables             []ir.Expr
	declarations, combine []ir.Stmt
}

func (k *kernel) accumulators(around cpu.Scope, suffix string) (a accumulators) {
	a.scope, a.combine = around.Fold(k.Reductions, func(_ *schedule.Reduction, name string, start ir.Expr) (own, part ir.Expr) {
		variable := ir.NewLocal(name+suffix, start.Type())
		a.variables, a.declarations = append(a.variables, ir.Ref(variable)), append(a.declarations, &ir.Declare{Symbol: variable, Init: start})
		return ir.Ref(variable), ir.Ref(variable)
	})
	return a
}

// tree leaves in the first lane the result of all the lanes, taken in their order.
func (k *kernel) tree(lanes accumulators) ir.Stmt {
	const levels = 5
	return unrolled("level", levels, func(level ir.Expr) (code []ir.Stmt) {
		next := k.accumulators(lanes.scope, "_next")
		for i, variable := range next.variables {
			code = append(code, &ir.Declare{Symbol: ir.SymbolOf(variable)},
				ir.CallOf("SHUFFLE_DOWN", &ir.Address{Of: variable}, lanes.variables[i], ir.Bin(ir.Shl, small(1), level)))
		}
		return append(code, next.combine...)
	})
}

// foldLoops generates a warp's loops over the axes from number i on. Its lanes share the last.
func (k *kernel) foldLoops(totals accumulators, i int) []ir.Stmt {
	row := k.Axes[i]
	r := totals.scope.Range(row)
	switch {
	case i < len(k.Axes)-1:
		totals.scope = totals.scope.Enter(row, r)
		return []ir.Stmt{ir.Count(r.Var.Symbol, r.First(), r.End(), ir.Int(1), k.foldLoops(totals, i+1)...)}
	case k.isCommutative():
		return []ir.Stmt{ir.Count(r.Var.Symbol, ir.Bin(ir.Add, r.First(), wide(lane())), r.End(), ir.Int(warp), totals.scope.Enter(row, r).Node(k.Body)...)}
	}
	lanes, round := k.accumulators(totals.scope, "_own"), ir.NewLocal(row.Name+"_round", ir.Int64)
	own := unrolled("step", inRow, func(step ir.Expr) []ir.Stmt {
		at := ir.Bin(ir.Add, ir.Ref(round), wide(ir.Bin(ir.Add, ir.Bin(ir.Mul, lane(), small(inRow)), step)))
		return append([]ir.Stmt{&ir.Declare{Symbol: r.Var.Symbol, Init: at}}, ir.When(ir.Bin(ir.Lt, ir.Ref(r.Var.Symbol), r.End()), lanes.scope.Enter(row, r).Node(k.Body)...)...)
	})
	return []ir.Stmt{ir.Count(round, r.First(), r.End(), ir.Int(warp*inRow), slices.Concat(lanes.declarations, []ir.Stmt{own, k.tree(lanes)}, lanes.combine)...)}
}
