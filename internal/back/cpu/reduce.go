package cpu

import (
	"maps"
	"math"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// What a tile of a tracked reduction has met, as bits.
const (
	metValue = 1
	metNaN   = 2
)

// reduction is the code around the tiles of a step that has reductions.
type reduction struct {
	// part is the number of the tile in hand, and parts how many there are.
	part, parts *ir.Symbol
	// before and after go around a tile. combine takes in the results of tile number each.
	before, after, combine []ir.Stmt
	each                   *ir.Symbol
	// own declares a variable of each tile's own, and returns it with where its final value is found when combining.
	own func(name string, start ir.Expr) (own, result ir.Expr)
	// met holds the variables that say what a tile has met.
	met map[*schedule.Reduction]ir.Expr
}

// reduce gives each tile its own accumulators, by changing the storage of inside.
func (g *generator) reduce(reductions []*schedule.Reduction, stmts []*poly.Statement, outside frame, inside *frame) *reduction {
	code := &reduction{part: readOnly("part", ir.Int64), parts: readOnly("parts", ir.Int64), each: ir.NewLocal("part", ir.Int64)}
	code.own = func(name string, start ir.Expr) (own, result ir.Expr) { return g.perTile(name, start, code) }
	code.met = map[*schedule.Reduction]ir.Expr{}
	inside.storage, inside.tracking = maps.Clone(inside.storage), map[*ir.Symbol]ir.Stmt{}
	for _, r := range reductions {
		if r.Folding == schedule.Counting {
			g.count(r, poly.References(stmts, r.Array), code, outside, inside)
		} else {
			g.fold(r, poly.References(stmts, r.Array), code, outside, inside)
		}
	}
	return code
}

func (g *generator) perTile(name string, start ir.Expr, code *reduction) (own, result ir.Expr) {
	variable := ir.NewLocal(name+"_part", start.Type())
	results := ir.Ref(g.reserve(name+"_parts", ir.ScalarOf(start.Type()), []ir.Expr{ir.Int(mostParts)}, true))
	code.before = append(code.before, &ir.Declare{Symbol: variable, Init: start})
	code.after = append(code.after, &ir.Assign{Place: ir.At(results, ir.Ref(code.part)), Value: ir.Ref(variable)})
	return ir.Ref(variable), ir.At(results, ir.Ref(code.each))
}

func (g *generator) fold(r *schedule.Reduction, references []poly.Reference, code *reduction, outside frame, inside *frame) {
	total := g.element(r.Access, r.Statement, outside)
	own, part := code.own(r.Array.Name, startOf(r, total))
	inside.storage[r.Array] = storage{base: own}
	take := []ir.Stmt{&ir.Assign{Place: total, Value: part}}
	for _, a := range r.Companions {
		own, part := code.own(a.Array.Name, ir.Number(a.Array.Elem, 0))
		inside.storage[a.Array] = storage{base: own}
		take = append(take, &ir.Assign{Place: g.element(a, r.Statement, outside), Value: part})
	}
	met := func(int64) ir.Expr { return ir.Truth(true) }
	if r.Tracked() {
		bits := func(v int64) ir.Expr { return ir.Number(ir.Int32, v) }
		state, final := code.own(r.Array.Name+"_met", bits(0))
		if code.met[r] = state; outside.met[r] != nil {
			code.combine = append(code.combine, &ir.Assign{Place: outside.met[r], Value: ir.Bin(ir.BitOr, outside.met[r], final)})
		}
		news := bits(metValue)
		if slot := ir.Ref(r.Slot); r.Folding == schedule.Keeping {
			news = &ir.Select{Cond: ir.Bin(ir.Ne, slot, slot), Then: bits(metNaN), Else: news}
		}
		for _, reference := range references {
			inside.tracking[reference.Slot] = &ir.Assign{Place: state, Value: ir.Bin(ir.BitOr, state, news)}
		}
		met = func(bit int64) ir.Expr { return ir.Bin(ir.Ne, ir.Bin(ir.BitAnd, final, bits(bit)), bits(0)) }
	}
	switch r.Folding {
	case schedule.Taking:
		take = ir.When(ir.Bin(ir.And, met(metValue), ir.Bin(r.Op, part, total)), take...)
	case schedule.Latest:
		take = ir.When(met(metValue), take...)
	case schedule.Keeping:
		take = ir.When(ir.Bin(ir.Or, met(metNaN), ir.Bin(ir.And, met(metValue), ir.Negate(ir.Bin(r.Op, total, part)))), take...)
	case schedule.Library:
		take = []ir.Stmt{&ir.Assign{Place: total, Value: &ir.Apply{Func: r.Func, Args: []ir.Expr{total, part}, Result: total.Type()}}}
	default:
		wide := r.Array.Elem
		if wide.IsInteger() {
			wide = ir.IntegerOfSize(max(wide.Size(), ir.Int32.Size()), false)
		}
		take = []ir.Stmt{&ir.Assign{Place: total, Value: ir.Cast(total.Type(), ir.Bin(r.Op, ir.Cast(wide, total), ir.Cast(wide, part)))}}
	}
	code.combine = append(code.combine, take...)
}

// startOf returns what a tile's accumulator starts from: a value that changes nothing, which the total so far often is.
func startOf(r *schedule.Reduction, total ir.Expr) ir.Expr {
	switch t := r.Array.Elem; {
	case r.Folding == schedule.Keeping && (r.Op == ir.Lt || r.Op == ir.Le):
		return &ir.Const{Of: t, Float: math.Inf(1)}
	case r.Folding == schedule.Keeping:
		return &ir.Const{Of: t, Float: math.Inf(-1)}
	case r.Op == ir.Add && t.IsComplex():
		return &ir.Const{Of: t, Float: math.Copysign(0, -1), Imag: math.Copysign(0, -1)}
	case r.Op == ir.Add && t.IsReal():
		return &ir.Const{Of: t, Float: math.Copysign(0, -1)}
	case r.Op == ir.Add || r.Op == ir.BitXor || r.Folding == schedule.Latest:
		return ir.Number(t, 0)
	case r.Op == ir.Mul:
		return ir.Number(t, 1)
	}
	return total
}

// count gives each tile its own histogram, and adds the bins that it filled to the real one.
// Integers can be added in any order, so the tiles need not take turns.
func (g *generator) count(r *schedule.Reduction, references []poly.Reference, code *reduction, outside frame, inside *frame) {
	var own storage
	var extents []ir.Expr
	for i := range r.Subscripts {
		d := g.wholeDimension(references, i)
		own.dims, extents = append(own.dims, d), append(extents, d.extent)
	}
	own.base = ir.Ref(g.reserve(r.Array.Name+"_part", r.Array.Elem, append(extents, ir.Int(1))[:max(len(extents), 1)], false))
	if len(extents) == 0 {
		own.base = ir.At(own.base, ir.Int(0))
	}
	inside.storage[r.Array] = own
	g.overhead = append(g.overhead, extents)

	bins, subscripts := make([]*poly.Var, len(extents)), make([]poly.Affine, len(extents))
	for i := range bins {
		bins[i] = g.solver.NewVar("bin", poly.Outer)
		subscripts[i] = bins[i].Affine()
	}
	eachBin := func(body ...ir.Stmt) []ir.Stmt {
		for i, d := range slices.Backward(own.dims) {
			body = []ir.Stmt{ir.Count(bins[i].Symbol, d.first, ir.Bin(ir.Add, d.first, d.extent), ir.Int(1), body...)}
		}
		return body
	}
	bin, zero := own.element(subscripts, poly.Affine.Expr), ir.Number(r.Array.Elem, 0)
	shared := g.element(&poly.Access{Array: r.Array, Subscripts: subscripts}, r.Statement, outside)
	relaxed := ir.Ref(&ir.Symbol{Name: "__ATOMIC_RELAXED", Type: ir.Int32, Storage: ir.External})
	code.before = append(code.before, eachBin(&ir.Assign{Place: bin, Value: zero})...)
	code.after = append(code.after, eachBin(ir.When(ir.Bin(ir.Ne, bin, zero), ir.CallOf("__atomic_fetch_add", &ir.Address{Of: shared}, bin, relaxed))...)...)
}
