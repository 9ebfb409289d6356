package cpu

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
)

// registerTile returns a call that applies the packed depths in [first, end) to one panel of the strip.
func (p *product) registerTile(sp space, first, end, panel ir.Expr) ir.Stmt {
	vectorOf := func(elem ir.Type) ir.Type { return ir.Vector{Elem: ir.ScalarOf(elem), Lanes: p.Lanes} }
	vectors, arguments := ir.Int(int64(p.TileVectors)), map[*ir.Symbol]ir.Expr{}
	// view is a parameter that sees packed memory, from start on, as rows of vectors.
	view := func(name string, start ir.Expr, perRow ir.Expr, constant bool) *ir.Symbol {
		t := ir.Pointer{Elem: ir.Array{Elem: vectorOf(start.Type()), Extent: perRow}, Const: constant}
		argument := &ir.Convert{To: t, X: &ir.Address{Of: start}}
		t.Restrict = true
		param := ir.NewLocal(name, t)
		arguments[param] = argument
		return param
	}
	start := ir.At(ir.Ref(p.strip), ir.Int(0), ir.Bin(ir.Mul, panel, ir.Int(p.TileColumns())))
	strip := view(p.strip.Name, start, ir.Int(p.BlockColumns/int64(p.Lanes)), false)
	var panels []*ir.Symbol
	for _, o := range p.columnOperands {
		panels = append(panels, view(o.buffer.Name, ir.At(ir.Ref(o.buffer), panel, ir.Int(0), ir.Int(0)), vectors, true))
	}
	from, to, depth := ir.NewLocal(p.depth.name()+"_from", ir.Int64), ir.NewLocal(p.depth.name()+"_to", ir.Int64), ir.NewLocal(p.depth.name(), ir.Int64)
	arguments[from], arguments[to] = first, end

	lanes, invariants := p.laneUpdate(sp, vectorOf)
	tile := ir.NewLocal(p.Result.Array.Name, arrayOf(vectorOf(p.Result.Array.Elem), []ir.Expr{ir.Int(int64(p.TileRows)), vectors}))
	// everyRegister returns loops that the compiler unrolls, which leaves the tile in registers.
	everyRegister := func(body func(row, column ir.Expr) ir.Stmt) ir.Stmt {
		row, column := ir.NewLocal("row", ir.Int64), ir.NewLocal("column", ir.Int64)
		inner := ir.Count(column, ir.Int(0), vectors, ir.Int(1), body(ir.Ref(row), ir.Ref(column)))
		outer := ir.Count(row, ir.Int(0), ir.Int(int64(p.TileRows)), ir.Int(1), inner)
		inner.Hint, outer.Hint = ir.Unrolled, ir.Unrolled
		return outer
	}
	copying := func(to, from *ir.Symbol) ir.Stmt {
		return everyRegister(func(row, column ir.Expr) ir.Stmt {
			return &ir.Assign{Place: ir.At(ir.Ref(to), row, column), Value: ir.At(ir.Ref(from), row, column)}
		})
	}
	updating := everyRegister(func(row, column ir.Expr) ir.Stmt {
		args := []ir.Expr{&ir.Address{Of: ir.At(ir.Ref(tile), row, column)}}
		for _, o := range p.rowOperands {
			args = append(args, p.rowElement(o, row, ir.Ref(depth)))
		}
		for _, packed := range panels {
			args = append(args, ir.At(ir.Ref(packed), ir.Ref(depth), column))
		}
		return &ir.Call{Callee: lanes, Args: append(args, invariants...)}
	})
	comment := fmt.Sprintf("Updates %d rows by %d columns of the strip in registers, in the source's order.", p.TileRows, p.TileColumns())
	body := []ir.Stmt{&ir.Declare{Symbol: tile}, copying(tile, strip), ir.Count(depth, ir.Ref(from), ir.Ref(to), ir.Int(1), updating), copying(strip, tile)}
	return withArguments(sp.outline("tile", comment, body...), arguments)
}

// laneUpdate defines the statement's update on a vector of neighbouring columns. Compilers
// turn its loop into single instructions. It also returns the arguments that follow the operands.
func (p *product) laneUpdate(sp space, vectorOf func(ir.Type) ir.Type) (*ir.Symbol, []ir.Expr) {
	result, lane := ir.NewLocal(p.Result.Array.Name, vectorOf(p.Result.Array.Elem)), ir.NewLocal("lane", ir.Int64)
	register := ir.NewLocal("tile", ir.Pointer{Elem: result.Type})
	params, paramOf := []*ir.Symbol{register}, map[*ir.Symbol]*ir.Symbol{}
	for i, o := range slices.Concat(p.rowOperands, p.columnOperands) {
		t := o.value.Type()
		if i >= len(p.rowOperands) {
			t = vectorOf(t)
		}
		paramOf[o.buffer] = ir.NewLocal(strings.TrimSuffix(o.buffer.Name, "s"), t)
		params = append(params, paramOf[o.buffer])
	}
	element := ir.At(ir.Ref(result), ir.Ref(lane))
	value := p.update(sp, element,
		func(o operand) ir.Expr { return ir.Ref(paramOf[o.buffer]) },
		func(o operand) ir.Expr { return ir.At(ir.Ref(paramOf[o.buffer]), ir.Ref(lane)) })
	// Lanes outside the domain pair operands that the source never does.
	loop := ir.Count(lane, ir.Int(0), ir.Int(int64(p.Lanes)), ir.Int(1), &ir.Assign{Place: element, Value: wrapping(value, func(ir.Expr) bool { return true })})
	loop.Hint = ir.Lanes
	var invariants []ir.Expr
	for _, free := range ir.FreeVariables(loop) {
		if free != result && !slices.Contains(params, free) {
			params, invariants = append(params, free), append(invariants, ir.Ref(free))
		}
	}
	held := ir.At(ir.Ref(register), ir.Int(0))
	fn := sp.function("update", Sentence(p.Statement.Span.Lines()+", for one vector of columns", ""), params,
		ir.Seq(&ir.Declare{Symbol: result, Init: held}, loop, &ir.Assign{Place: held, Value: ir.Ref(result)}))
	fn.Inlined = true
	return fn.Symbol, invariants
}
