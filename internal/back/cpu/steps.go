package cpu

import (
	"maps"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// addAxis tells the runtime of an axis of the next step, and returns the frame inside one of its tiles.
func (g *generator) addAxis(axis schedule.Axis, stmts []*poly.Statement, outside, inside frame) (ir.Stmt, frame) {
	r := g.bounds(g.solver.NewVar(axis.Row.Name, poly.Outer), outside.images(axis.Row, stmts, 1), outside.known)
	inside.inStep = true
	return call("heddle_axis", g.self(), r.First(), r.End(), ir.Int(axis.Multiple), ir.Int(axis.Grain), ir.Int(axis.Largest)),
		inside.inTile(tile{Axis: axis}, stmts, r)
}

// claiming returns the loop that calls work for each tile that this thread gets.
func (g *generator) claiming(axes []schedule.Axis, work *ir.Call) ir.Stmt {
	edges := map[*ir.Symbol]ir.Expr{}
	for i, axis := range axes {
		edges[axis.From.Symbol], edges[axis.To.Symbol] = ir.At(ir.Ref(g.from), ir.Int(int64(i))), ir.At(ir.Ref(g.to), ir.Int(int64(i)))
	}
	claimed := ir.NewLocal("claimed", ir.Bool)
	return &ir.Loop{
		Init: ir.Seq(), Post: ir.Seq(), Body: ir.Seq(withArguments(work, edges)),
		Head: ir.Seq(define(claimed, "heddle_claim", g.self(), decayed(g.from), decayed(g.to))), Cond: ir.Ref(claimed),
	}
}

func (g *generator) stepComment(step schedule.Node, stmts []*poly.Statement) string {
	what := "on one thread"
	if spread, ok := step.(*schedule.Spread); !ok || len(spread.Axes) > 0 {
		what = "for one tile"
	}
	return sentence(linesOf(stmts)+", "+what, schedule.Describe(schedule.Children(step)[0], func(*poly.Statement) bool { return true }))
}

func (g *generator) spread(n *schedule.Spread, stmts []*poly.Statement, f frame) []ir.Stmt {
	var code []ir.Stmt
	inside := f
	inside.inStep = true
	for _, axis := range n.Axes {
		var add ir.Stmt
		add, inside = g.addAxis(axis, stmts, f, inside)
		code = append(code, add)
	}
	var work ir.Expr = ir.Number(ir.Float64, 0)
	if len(n.Axes) > 0 {
		work = schedule.StepWork(n, f.loops)
	}
	reduced := g.reduce(n.Reductions, f, &inside)
	body := g.outline("step", g.stepComment(n, stmts), slices.Concat(reduced.before, g.node(n.Body, inside), reduced.after)...)
	claiming := g.claiming(n.Axes, body)
	code = append(code, call("heddle_spread", g.self(), work), claiming)
	if len(n.Reductions) == 0 {
		return code
	}
	loop, _ := claiming.(*ir.Loop)
	loop.Body.Stmts = slices.Insert(loop.Body.Stmts, 0, ir.Stmt(define(reduced.part, "heddle_part", g.self())))
	combine := g.outline("combine", "Combines the results of the tiles of "+linesOf(stmts)+", in order.", reduced.combine...)
	return append(code, define(reduced.parts, "heddle_parts", g.self()),
		call("heddle_spread", g.self(), ir.Number(ir.Float64, 0)), g.claiming(nil, combine))
}

// reduction is the code around the tiles of a step that has reductions.
type reduction struct {
	// part is the number of a tile, and parts how many there are.
	part, parts            *ir.Symbol
	before, after, combine []ir.Stmt
}

// reduce gives each tile its own accumulators, by changing the storage of inside.
func (g *generator) reduce(reductions []*schedule.Reduction, outside frame, inside *frame) reduction {
	code := reduction{part: readOnly("part", ir.Int64), parts: readOnly("parts", ir.Int64)}
	inside.storage = maps.Clone(inside.storage)
	for _, r := range reductions {
		own := ir.NewLocal(r.Array.Name+"_part", r.Array.Elem)
		results := g.reserve(r.Array.Name+"_parts", r.Array.Elem, []ir.Expr{ir.Int(mostParts)}, true)
		total := g.element(r.Access, r.Statement, outside)
		start := r.Identity()
		if start == nil {
			start = total
		}
		inside.storage[r.Array] = storage{base: ir.Ref(own)}
		code.before = append(code.before, &ir.Declare{Symbol: own, Init: start})
		code.after = append(code.after, &ir.Assign{Place: ir.At(ir.Ref(results), ir.Ref(code.part)), Value: ir.Ref(own)})
		part := ir.NewLocal("part", ir.Int64)
		combined := r.Combine(total, ir.At(ir.Ref(results), ir.Ref(part)))
		code.combine = append(code.combine, ir.Count(part, ir.Int(0), ir.Ref(code.parts), ir.Int(1),
			&ir.Assign{Place: total, Value: wrapping(combined, func(ir.Expr) bool { return true })}))
	}
	return code
}

func (g *generator) pipeline(n *schedule.Pipeline, stmts []*poly.Statement, f frame) []ir.Stmt {
	add, inside := g.addAxis(n.Axes[0], stmts, f, f)
	along := n.Axes[1]
	r := g.bounds(g.solver.NewVar(along.Row.Name, poly.Outer), inside.images(along.Row, stmts, 1), inside.known)
	tileCall := g.outline("step", g.stepComment(n, stmts), g.node(n.Body, inside.inTile(tile{Axis: along}, stmts, r))...)
	pace, position := readOnly("pace", ir.Int64), ir.Ref(along.To.Symbol)
	claiming, _ := g.claiming(nil, tileCall).(*ir.Loop)
	claiming.Body = ir.Seq(
		let(n.Axes[0].From, ir.At(ir.Ref(g.from), ir.Int(0))), let(n.Axes[0].To, ir.At(ir.Ref(g.to), ir.Int(0))),
		define(pace, "heddle_pace", g.self(), r.Extent(), ir.Int(along.Grain), ir.Int(along.Largest)),
		tileLoop(along, r, ir.Ref(pace), call("heddle_await", g.self(), position), tileCall, call("heddle_passed", g.self(), position)))
	return []ir.Stmt{add, call("heddle_pipeline", g.self()), claiming}
}
