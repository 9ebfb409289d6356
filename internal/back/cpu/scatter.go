package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// scatter generates a step whose tiles each own a range of keys. An inspector finds, once in
// the region, the keys of each block of iterations. A tile runs the blocks that have any of its own.
type scatter struct {
	*generator
	*schedule.Spread
	stmts []*poly.Statement
	frame frame
	// iterations is the range that is cut into blocks.
	iterations poly.Range
	// least and greatest hold each block's keys, and block is the one in hand.
	least, greatest, block *ir.Symbol
}

func (g *generator) scatter(n *schedule.Spread, stmts []*poly.Statement, f frame) []ir.Stmt {
	axis := n.Axes[0]
	s := &scatter{generator: g, Spread: n, stmts: stmts, frame: f, block: ir.NewLocal("block", ir.Int64)}
	s.iterations = g.bounds(g.solver.NewVar(axis.Row.Name, poly.Outer), f.images(axis.Row, stmts, 1), f.known)
	whole := g.bounds(g.solver.NewVar(axis.Row.Name, poly.Outer), newFrame(g.region.Model).images(axis.Row, stmts, 1), nil)
	blocksIn := func(r poly.Range) ir.Expr {
		return ir.Bin(ir.Div, ir.Bin(ir.Add, ir.Bin(ir.Max, r.Extent(), ir.Int(1)), ir.Int(axis.Largest-1)), ir.Int(axis.Largest))
	}
	s.least = g.reserve("least_key", ir.Int64, []ir.Expr{blocksIn(whole)}, true)
	s.greatest = g.reserve("greatest_key", ir.Int64, []ir.Expr{blocksIn(whole)}, true)
	blocks, work := blocksIn(s.iterations), schedule.StepWork(n, f.loops)

	keys, inspected := ir.NewLocal("keys", ir.Foreign{Name: "struct heddle_axis"}), ir.NewLocal("inspected", ir.Bool)
	g.ownState = append(g.ownState, &ir.Declare{Symbol: keys, Zeroed: true}, &ir.Declare{Symbol: inspected, Init: ir.Truth(false)})
	from, to := ir.NewLocal("from", ir.Int64), ir.NewLocal("to", ir.Int64)
	step := func(role, comment string, body ir.Stmt) []ir.Stmt {
		edges := map[*ir.Symbol]ir.Expr{from: ir.At(ir.Ref(g.from), ir.Int(0)), to: ir.At(ir.Ref(g.to), ir.Int(0))}
		return []ir.Stmt{ir.CallOf("heddle_spread", g.self(), work), g.claiming(withArguments(g.outline(role, comment, body), edges))}
	}
	inspection := slices.Concat(
		[]ir.Stmt{ir.CallOf("heddle_axis", g.self(), ir.Int(0), blocks, ir.Int(1), ir.Int(1), ir.Int(0))},
		step("inspect", "Finds the least and the greatest key in each block of "+LinesOf(stmts)+".", ir.Count(s.block, ir.Ref(from), ir.Ref(to), ir.Int(1), s.inspect()...)),
		[]ir.Stmt{
			ir.CallOf("heddle_survey", g.self(), &ir.Address{Of: ir.Ref(keys)}, blocks, ir.Ref(s.least), ir.Ref(s.greatest)),
			&ir.Assign{Place: ir.Ref(inspected), Value: ir.Truth(true)},
		})
	return slices.Concat(ir.When(ir.Negate(ir.Ref(inspected)), inspection...),
		[]ir.Stmt{ir.CallOf("heddle_keys", g.self(), &ir.Address{Of: ir.Ref(keys)})},
		step("step", Sentence(LinesOf(stmts)+", for the keys of one tile", ""), ir.Count(s.block, ir.Int(0), blocks, ir.Int(1), s.owned(ir.Ref(from), ir.Ref(to))...)))
}

// inBlock returns the code for the block in hand, with the given bodies in place of the statements' own.
func (s *scatter) inBlock(bodies map[*poly.Statement]ir.Stmt) []ir.Stmt {
	axis := s.Axes[0]
	inside := s.frame.inTile(tile{Axis: axis}, s.stmts, s.iterations)
	inside.inStep, inside.bodies = true, bodies
	// No element may be held in a variable, since other tiles may own it.
	for _, target := range s.Targets {
		inside.posted = append(slices.Clip(inside.posted), target.Array)
	}
	return append([]ir.Stmt{
		let(axis.From, ir.Bin(ir.Add, s.iterations.First(), ir.Bin(ir.Mul, ir.Ref(s.block), ir.Int(axis.Largest)))),
		let(axis.To, ir.Bin(ir.Min, ir.Bin(ir.Add, ir.Ref(axis.From.Symbol), ir.Int(axis.Largest)), s.iterations.End())),
	}, s.node(s.Body, inside)...)
}

func (s *scatter) inspect() []ir.Stmt {
	const far = 1 << 62
	least, greatest := ir.Ref(ir.NewLocal("least", ir.Int64)), ir.Ref(ir.NewLocal("greatest", ir.Int64))
	bodies := map[*poly.Statement]ir.Stmt{}
	for _, stmt := range s.stmts {
		bodies[stmt] = ir.Seq()
	}
	for _, target := range s.Targets {
		bodies[target.Statement] = ir.Seq(
			&ir.Assign{Place: least, Value: ir.Bin(ir.Min, least, target.Key.Expr())},
			&ir.Assign{Place: greatest, Value: ir.Bin(ir.Max, greatest, target.Key.Expr())})
	}
	return slices.Concat(
		[]ir.Stmt{&ir.Declare{Symbol: least.Symbol, Init: ir.Int(far)}, &ir.Declare{Symbol: greatest.Symbol, Init: ir.Int(-far)}}, s.inBlock(bodies),
		[]ir.Stmt{&ir.Assign{Place: ir.At(ir.Ref(s.least), ir.Ref(s.block)), Value: least}, &ir.Assign{Place: ir.At(ir.Ref(s.greatest), ir.Ref(s.block)), Value: greatest}})
}

// owned returns the code that makes those of a block's updates whose keys are in [from, to).
func (s *scatter) owned(from, to ir.Expr) []ir.Stmt {
	spans := func(first, last ir.Expr) ir.Expr {
		return ir.Bin(ir.And, ir.Bin(ir.Ge, first, from), ir.Bin(ir.Lt, last, to))
	}
	tested := map[*poly.Statement]ir.Stmt{}
	for _, target := range s.Targets {
		tested[target.Statement] = ir.Seq(ir.When(spans(target.Key.Expr(), target.Key.Expr()), ir.Clone(target.Statement.Body))...)
	}
	least, greatest := ir.At(ir.Ref(s.least), ir.Ref(s.block)), ir.At(ir.Ref(s.greatest), ir.Ref(s.block))
	return []ir.Stmt{&ir.If{Cond: spans(least, greatest), Then: ir.Seq(s.inBlock(nil)...), Else: ir.Seq(ir.When(spans(greatest, least), s.inBlock(tested)...)...)}}
}
