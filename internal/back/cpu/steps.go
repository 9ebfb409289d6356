package cpu

import (
	"cmp"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// addAxis tells the runtime of an axis of the next step, and returns the frame inside one of its tiles.
func (g *generator) addAxis(axis schedule.Axis, stmts []*poly.Statement, outside, inside frame) (ir.Stmt, frame) {
	r := g.bounds(g.solver.NewVar(axis.Row.Name, poly.Outer), outside.images(axis.Row, stmts, 1), outside.known)
	inside.inStep = true
	return ir.CallOf("heddle_axis", g.self(), r.First(), r.End(), ir.Int(axis.Multiple), ir.Int(axis.Grain), cmp.Or(axis.Longest, ir.Expr(ir.Int(axis.Largest)))),
		inside.inTile(tile{Axis: axis}, stmts, r)
}

// claiming returns the loop that runs body for each tile that this thread gets.
func (g *generator) claiming(body ...ir.Stmt) ir.Stmt {
	return ir.While("claimed", "heddle_claim", []ir.Expr{g.self(), ir.Decayed(g.from), ir.Decayed(g.to)}, body...)
}

func describe(n schedule.Node) string {
	return schedule.Describe(n, func(*poly.Statement) bool { return true })
}

func (g *generator) stepComment(step schedule.Node, stmts []*poly.Statement) string {
	what := "on one thread"
	if spread, ok := step.(*schedule.Spread); !ok || len(spread.Axes) > 0 {
		what = "for one tile"
	}
	return Sentence(LinesOf(stmts)+", "+what, describe(schedule.Children(step)[0]))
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
	body := g.versions(n.Body, g.stepComment(n, stmts), func() []ir.Stmt {
		return slices.Concat(ir.Clone(ir.Seq(reduced.before...)).Stmts, g.node(n.Body, inside), ir.Clone(ir.Seq(reduced.after...)).Stmts)
	})
	edges := map[*ir.Symbol]ir.Expr{}
	for i, axis := range n.Axes {
		edges[axis.From.Symbol], edges[axis.To.Symbol] = ir.At(ir.Ref(g.from), ir.Int(int64(i))), ir.At(ir.Ref(g.to), ir.Int(int64(i)))
	}
	code, body = append(code, ir.CallOf("heddle_spread", g.self(), work)), withArguments(body, edges)
	if len(reduced.combine) == 0 {
		return append(code, g.claiming(body))
	}
	code = append(code, g.claiming(ir.Define(reduced.part, "heddle_part", g.self()), body))
	combine := g.outline("combine", "Combines the results of the tiles of "+LinesOf(stmts)+", in order.",
		ir.Count(reduced.each, ir.Int(0), ir.Ref(reduced.parts), ir.Int(1), reduced.combine...))
	return append(code, ir.Define(reduced.parts, "heddle_parts", g.self()),
		ir.CallOf("heddle_spread", g.self(), ir.Number(ir.Float64, 0)), g.claiming(combine))
}

func (g *generator) pipeline(n *schedule.Pipeline, stmts []*poly.Statement, f frame) []ir.Stmt {
	add, inside := g.addAxis(n.Axes[0], stmts, f, f)
	along := n.Axes[1]
	r := g.bounds(g.solver.NewVar(along.Row.Name, poly.Outer), inside.images(along.Row, stmts, 1), inside.known)
	tileCall := g.versions(n.Body, g.stepComment(n, stmts), func() []ir.Stmt { return g.node(n.Body, inside.inTile(tile{Axis: along}, stmts, r)) })
	pace, position := readOnly("pace", ir.Int64), ir.Ref(along.To.Symbol)
	return g.inOrder(add, n.Axes[0],
		ir.Define(pace, "heddle_pace", g.self(), r.Extent(), ir.Int(along.Grain), ir.Int(along.Largest)),
		tileLoop(along, r, ir.Ref(pace), ir.CallOf("heddle_await", g.self(), position), tileCall, ir.CallOf("heddle_passed", g.self(), position)))
}

// inOrder returns a step whose tiles, along the axis that add adds, are handed out in order and each run body.
func (g *generator) inOrder(add ir.Stmt, axis schedule.Axis, body ...ir.Stmt) []ir.Stmt {
	edges := []ir.Stmt{let(axis.From, ir.At(ir.Ref(g.from), ir.Int(0))), let(axis.To, ir.At(ir.Ref(g.to), ir.Int(0)))}
	return []ir.Stmt{add, ir.CallOf("heddle_pipeline", g.self()), g.claiming(slices.Concat(edges, body)...)}
}

func (g *generator) relay(n *schedule.Relay, stmts []*poly.Statement, f frame) []ir.Stmt {
	batch := readOnly(n.Axis.Row.Name+"_batch", ir.Int64)
	g.batches = append(g.batches, ir.Define(batch, "heddle_batch", n.Burden(f.loops), ir.Int(n.Axis.Grain)))
	axis := n.Axis
	axis.Longest = ir.Ref(batch)
	add, inside := g.addAxis(axis, stmts, f, f)
	inside.acrossStages = true
	body, inside := g.allocate(n.Stages, stmts, inside)
	inside.acrossStages = false
	var settle []ir.Stmt
	if last := ir.Int(int64(len(n.Stages))); len(n.Posted) > 0 {
		start, call := g.openLedger(n.Posted, stmts, last, &inside)
		body, settle = append(body, start...), []ir.Stmt{call, ir.CallOf("heddle_passed", g.self(), last)}
	}
	for i, stage := range n.Stages {
		turn, takesTurns := stage.(*schedule.Turn)
		subject := LinesOf(schedule.Statements(stage)) + ", for one tile"
		if takesTurns {
			stage, subject = turn.Body, subject+" in its turn"
		}
		// A wait must stay outside the function, whose pointers are restrict.
		code := []ir.Stmt{g.versions(stage, Sentence(subject, describe(stage)), func() []ir.Stmt { return g.node(stage, inside) })}
		if position := ir.Int(int64(i)); takesTurns {
			code = []ir.Stmt{ir.CallOf("heddle_await", g.self(), position), code[0], ir.CallOf("heddle_passed", g.self(), position)}
		}
		body = append(body, code...)
	}
	return g.inOrder(add, n.Axis, append(body, settle...)...)
}
