package spaces

import (
	"fmt"
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/place"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// membership returns the code that tells the runtime what the latest base has to do with the mesh, if there is one.
func (g *generator) membership(b *base) (code []ir.Stmt) {
	if g.region.Mesh == nil {
		return nil
	}
	written := ir.Truth(b.model == nil || b.model.Written)
	member := g.region.Mesh.Members[b.model]
	if member == nil {
		return []ir.Stmt{ir.CallOf("heddle_member", ir.Named("HEDDLE_NO_SET", ir.Int32), ir.Int(0), written)}
	}
	code = []ir.Stmt{ir.CallOf("heddle_member", number(member.Set), member.Record, written)}
	for _, link := range member.Links {
		code = append(code, ir.CallOf("heddle_link", ir.Int(link.Offset), ir.Int(link.Size)))
	}
	return code
}

// extents returns the code that tells the runtime how far the sweeps go.
func (g *generator) extents() (code []ir.Stmt) {
	if g.region.Mesh == nil {
		return nil
	}
	for i, sweep := range g.region.Mesh.Sweeps {
		if !slices.ContainsFunc(g.region.Mesh.Sweeps[:i], func(other *schedule.Sweep) bool { return other.Set == sweep.Set && other.Extent.Equal(sweep.Extent) }) {
			code = append(code, ir.CallOf("heddle_elements", number(sweep.Set), sweep.Extent.Expr()))
		}
	}
	return code
}

// sweep returns the code with which a rank runs a phase on its part of the mesh.
func (g *generator) sweep(share cpu.Share) []ir.Stmt {
	cut, sweep := share.Cuts[0], share.Sweep
	comment := &ir.Comment{Text: cpu.Sentence(cpu.LinesOf(share.Site.Statements), share.Describe())}
	from := &ir.Declare{Symbol: cut.From.Symbol, Init: ir.Int(0)}
	if sweep == nil {
		return []ir.Stmt{comment, ir.Seq(from, &ir.Declare{Symbol: cut.To.Symbol, Init: ir.Int(1)}, &ir.Declare{Symbol: share.Portion, Init: ir.Number(ir.Float64, 1)}, share.Run)}
	}
	each := func(function string, bases []*poly.Base) (calls []ir.Stmt) {
		for _, b := range bases {
			calls = append(calls, ir.CallOf(function, ir.Ref(g.baseOf(b).view)))
		}
		return calls
	}
	for _, b := range sweep.Gathers {
		text := fmt.Sprintf("the overlap of `%s` from the neighbouring parts, if it has changed (%%s bytes a node)", b.Symbol.Name)
		g.traffic = append(g.traffic, place.Message{Statement: share.Site.Statements[0], Text: text, Bytes: g.region.Mesh.Members[b].Record})
	}
	to := ir.Ref(cut.To.Symbol)
	portion := &ir.Declare{Symbol: share.Portion, Init: ir.Bin(ir.Div, ir.Cast(ir.Float64, to), ir.Cast(ir.Float64, sweep.Extent.Expr()))}
	return []ir.Stmt{comment, ir.Seq(slices.Concat(
		each("heddle_refresh", sweep.Gathers),
		[]ir.Stmt{from, ir.Define(to.Symbol, "heddle_held", number(sweep.Set), sweep.Extent.Expr())},
		ir.When(ir.Bin(ir.Gt, to, ir.Int(0)), portion, share.Run),
		each("heddle_changed", sweep.Changes))...)}
}

func number(n int) ir.Expr { return ir.Number(ir.Int32, int64(n)) }
