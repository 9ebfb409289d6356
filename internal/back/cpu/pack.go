package cpu

import (
	"maps"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// pack holds an element for each position in the tile in hand of an axis.
type pack struct {
	buffer *ir.Symbol
	schedule.Axis
}

func (p pack) at(time poly.Affine) ir.Expr {
	return ir.At(ir.Ref(p.buffer), time.Sub(p.From.Affine()).Expr())
}

// pack copies the scattered elements that a strip uses again and again into vectors, which inside then uses. It also returns the code that copies changed ones back.
func (g *generator) pack(n *schedule.Tile, inside *frame) (code, back []ir.Stmt) {
	packed := map[*poly.Access]pack{}
	maps.Copy(packed, inside.packed)
	for i, r := range n.Packed {
		in := inside.instances[r.Statement]
		iterator := inside.time(n.Axis.Row, r.Statement).Terms[0]
		lanes, exact := g.solver.Project(in.domain, iterator.Var)
		if !exact || g.solver.Empty(inside.known.And(lanes...)) {
			continue
		}
		if same := slices.IndexFunc(n.Packed[:i], func(other poly.Reference) bool {
			return other.SameElement(r.Access) && other.Statement.Domain.Equal(r.Statement.Domain)
		}); same >= 0 && packed[n.Packed[same].Access].buffer != nil {
			packed[r.Access] = packed[n.Packed[same].Access]
			continue
		}
		buffer := ir.NewLocal(r.Array.Name+"_lanes", ir.Array{Elem: r.Array.Elem, Extent: ir.Int(n.Axis.Largest)})
		packed[r.Access] = pack{buffer, n.Axis}
		test := g.solver.Gist(lanes.Settled(), inside.known)
		counter := g.solver.NewVar(n.Axis.Row.Name, poly.Outer)
		times := g.bounds(counter, []poly.Image{{Domain: lanes, Value: poly.Affine{Terms: []poly.Term{iterator}}}}, inside.known.And(test...))
		one := inside.at(n.Axis.Row, []*poly.Statement{r.Statement}, counter.Affine())
		copying := &ir.Assign{Place: packed[r.Access].at(counter.Affine()), Value: g.element(r.Access, r.Statement, one)}
		code = slices.Concat(code, []ir.Stmt{&ir.Declare{Symbol: buffer}}, ir.When(test.Cond(), ir.Count(counter.Symbol, times.First(), times.End(), ir.Int(1), copying)))
		if slices.ContainsFunc(n.Packed, func(other poly.Reference) bool { return other.Write && other.SameElement(r.Access) }) {
			storing := ir.Count(counter.Symbol, times.First(), times.End(), ir.Int(1), storeIfChanged(copying.Value, copying.Place)...)
			back = append(back, ir.When(test.Cond(), ir.Clone(ir.Seq(storing)).Stmts...)...)
		}
	}
	inside.packed = packed
	return code, back
}

// storeIfChanged leaves alone what the source may never write, which could be read-only or another thread's.
func storeIfChanged(place, packed ir.Expr) []ir.Stmt {
	changed := ir.NewLocal("changed", ir.Int32)
	compare := ir.Define(changed, "__builtin_memcmp", &ir.Address{Of: place}, &ir.Address{Of: packed}, ir.Number(ir.Uint64, ir.ScalarOf(place.Type()).Size()))
	return append([]ir.Stmt{compare}, ir.When(ir.Bin(ir.Ne, ir.Ref(changed), ir.Number(ir.Int32, 0)), &ir.Assign{Place: place, Value: packed})...)
}
