package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// addAxis tells the runtime of an axis of the next step, and returns the frame inside one of its tiles.
func (g *generator) addAxis(axis schedule.Axis, stmts []*poly.Statement, outside, inside frame) (ir.Stmt, frame) {
	r := g.bounds(g.solver.NewVar(axis.Row.Name, poly.Outer), outside.images(axis.Row, stmts, 1), outside.known)
	inside.inStep = true
	return ir.CallOf("heddle_axis", g.self(), r.First(), r.End(), ir.Int(axis.Multiple), ir.Int(axis.Grain), ir.Int(axis.Largest)),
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
		Head: ir.Seq(ir.Define(claimed, "heddle_claim", g.self(), decayed(g.from), decayed(g.to))), Cond: ir.Ref(claimed),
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
	reduced := g.reduce(n.Reductions, schedule.Statements(n), f, &inside)
	body := g.outline("step", g.stepComment(n, stmts), slices.Concat(reduced.before, g.node(n.Body, inside), reduced.after)...)
	claiming := g.claiming(n.Axes, body)
	code = append(code, ir.CallOf("heddle_spread", g.self(), work), claiming)
	if len(reduced.combine) == 0 {
		return code
	}
	loop, _ := claiming.(*ir.Loop)
	loop.Body.Stmts = slices.Insert(loop.Body.Stmts, 0, ir.Stmt(ir.Define(reduced.part, "heddle_part", g.self())))
	combine := g.outline("combine", "Combines the results of the tiles of "+linesOf(stmts)+", in order.",
		ir.Count(reduced.each, ir.Int(0), ir.Ref(reduced.parts), ir.Int(1), reduced.combine...))
	return append(code, ir.Define(reduced.parts, "heddle_parts", g.self()),
		ir.CallOf("heddle_spread", g.self(), ir.Number(ir.Float64, 0)), g.claiming(nil, combine))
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
		ir.Define(pace, "heddle_pace", g.self(), r.Extent(), ir.Int(along.Grain), ir.Int(along.Largest)),
		tileLoop(along, r, ir.Ref(pace), ir.CallOf("heddle_await", g.self(), position), tileCall, ir.CallOf("heddle_passed", g.self(), position)))
	return []ir.Stmt{add, ir.CallOf("heddle_pipeline", g.self()), claiming}
}
