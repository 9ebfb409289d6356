package gpu

import (
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

const (
	// A block has blockSide by blockSide threads.
	blockSide = 16
	// sharedBytes is what every device of OpenCL 1.2 has, and resultBytes what a thread's tile may take of its registers.
	sharedBytes, resultBytes = 32 << 10, 256
	// loadBytes are read from shared memory at once.
	loadBytes = 16
	// fewestBlocks keep a large device busy.
	fewestBlocks = 96
)

// product generates a contraction. A block takes a tile of the result, which its threads hold in registers. They fetch the operands
// of the next few depths while they work on those in shared memory. Every element takes in its depths in the source's order.
type product struct {
	*kernel
	update *schedule.Contraction
	// value is the update, with its arithmetic fixed.
	value         ir.Expr
	rows, columns *side
	depths        int
	results, turn *ir.Symbol
}

// side is the rows or the columns.
type side struct {
	*run
	operands []*operand
	// inside, if not nil, is an operand that says where the side is in the domain.
	inside *operand
	// A thread has count of its positions, in runs of adjacent ones from offset on. The block's start at from.
	count, adjacent int
	offset          *ir.Declare
	from            *poly.Var
	// alongDepth is set if the operands' neighbours in memory are.
	alongDepth bool
}

// operand is a part of the update that is computed while fetching.
type operand struct {
	value      ir.Expr
	name       string
	tile, next *ir.Symbol
}

func (k *kernel) product() []ir.Stmt {
	update := k.Product.Update
	p := &product{kernel: k, update: update, value: k.scope.Arithmetic(update.Value, update.Statement), turn: ir.NewLocal("turn", ir.Int32)}
	k.block = blockSide * blockSide
	p.rows = p.newSide(schedule.RowSide, "row", k.Product.RaggedRows)
	p.columns = p.newSide(schedule.ColumnSide, "column", k.Product.RaggedColumns)
	p.chooseTile()
	p.depths = k.shape[2]
	code := slices.Concat(p.lay(p.rows, k.shape[1], "row", ir.Div), p.lay(p.columns, k.shape[0], "column", ir.Rem))
	blocks := func(rows []schedule.Row, length int) ir.Expr {
		var extent ir.Expr = ir.Int(1)
		for _, row := range rows {
			extent = ir.Bin(ir.Mul, extent, k.scope.Range(row).Extent())
		}
		return ceilDiv(extent, ir.Int(int64(length)))
	}
	k.grid = []ir.Expr{blocks(k.Product.Columns, p.columns.length()), blocks(k.Product.Rows, p.rows.length()), blocks(k.Product.Batch, 1)}
	if len(k.Product.Batch) == 0 {
		return append(code, p.tiles(k.scope)...)
	}
	batch, sizes := newRun(k.scope, k.Product.Batch, "batch")
	member := ir.NewLocal("member", ir.Int64)
	inside, found := batch.at(k.scope, ir.Ref(member), false)
	return slices.Concat(code, sizes, []ir.Stmt{overBlocks("z", member, batch.first, batch.end, ir.Int(1), append(found, p.tiles(inside)...)...)})
}

func (p *product) newSide(which schedule.Side, role string, ragged bool) *side {
	s, stmt := &side{}, p.update.Statement
	for _, value := range p.update.Operands(p.value, which) {
		o := &operand{value: value, name: role}
		for _, a := range stmt.Accesses {
			if ir.Mentions(value, a.Slot) {
				o.name, s.alongDepth = a.Array.Name, s.alongDepth || schedule.Contiguous(stmt, a, p.update.Depth[len(p.update.Depth)-1])
			}
		}
		s.operands = append(s.operands, o)
	}
	if ragged {
		s.inside = &operand{value: ir.Number(ir.Uint8, 1), name: role + "_inside"}
		s.operands = append(s.operands, s.inside)
	}
	return s
}

func (s *side) length() int { return blockSide * s.count }

func (s *side) bytes() (all int) {
	for _, o := range s.operands {
		all += int(ir.ScalarOf(o.value.Type()).Size())
	}
	return all
}

// chooseTile takes the largest that fits, unless that would leave much of the device or of the tile idle.
func (p *product) chooseTile() {
	shapes := slices.DeleteFunc([]Shape{{8, 8, 8}, {4, 8, 8}, {8, 4, 8}, {4, 4, 16}, {4, 4, 8}, {4, 2, 8}, {2, 4, 8}, {2, 2, 8}}, func(s Shape) bool {
		const padding = 4
		shared := 2 * s[2] * ((blockSide*s[0]+padding)*p.columns.bytes() + (blockSide*s[1]+padding)*p.rows.bytes())
		return shared > sharedBytes || s[0]*s[1]*int(p.update.Result.Array.Elem.Size()) > resultBytes
	})
	trips := func(loops []*poly.Loop) (all float64) {
		all = 1
		for _, loop := range loops {
			all *= loop.Trips
		}
		return all
	}
	loops := p.update.Statement.Loops
	rows, columns, known := trips(p.update.Rows), trips(p.update.Columns), !slices.ContainsFunc(loops, func(loop *poly.Loop) bool { return !loop.Known })
	points := trips(loops) / trips(p.update.Depth)
	at := slices.IndexFunc(shapes, func(s Shape) bool {
		width, height := float64(blockSide*s[0]), float64(blockSide*s[1])
		return 2*rows > height && 2*columns > width && (!known || points >= fewestBlocks*width*height)
	})
	p.choose(shapes[(at+len(shapes))%len(shapes)], shapes[:min(len(shapes), Trials)]...)
}

// lay gives a side count positions in each thread, and returns the declarations that it needs. op picks a thread's place from its number.
func (p *product) lay(s *side, count int, role string, op ir.Op) (code []ir.Stmt) {
	const mostAdjacent = 4
	s.count, s.adjacent = count, min(count, mostAdjacent, loadBytes/int(ir.ScalarOf(s.operands[0].value.Type()).Size()))
	for _, o := range s.operands {
		// The padding spreads the stores of neighbouring depths over the banks.
		o.tile = ir.NewLocal(o.name+"_tile", arrayOf(o.value.Type(), 2, p.depths, s.length()+s.adjacent))
		o.next = ir.NewLocal(o.name+"_next", arrayOf(o.value.Type(), s.length()*p.depths/p.block))
		code = append(code, &ir.Declare{Symbol: o.tile, Shared: true})
	}
	s.offset = ir.Let(role+"_offset", ir.Bin(ir.Mul, ir.Bin(op, lane(), small(blockSide)), small(s.adjacent)))
	return append(code, s.offset)
}

func arrayOf(elem ir.Type, extents ...int) ir.Type {
	for _, extent := range slices.Backward(extents) {
		elem = ir.Array{Elem: elem, Extent: ir.Int(int64(extent))}
	}
	return elem
}

// place returns where in the block's tile a thread has its position number i.
func (s *side) place(i ir.Expr) ir.Expr {
	if s.count > s.adjacent {
		i = ir.Bin(ir.Add, ir.Bin(ir.Mul, ir.Bin(ir.Div, i, small(s.adjacent)), small(blockSide*s.adjacent)), ir.Bin(ir.Rem, i, small(s.adjacent)))
	}
	return ir.Bin(ir.Add, ir.Ref(s.offset.Symbol), i)
}

func (s *side) within(at cpu.Scope, place ir.Expr, inside bool) (cpu.Scope, []ir.Stmt) {
	return s.at(at, ir.Bin(ir.Add, s.from.Affine().Expr(), wide(place)), inside)
}

// tiles generates the loops over the tiles of one member of the batch.
func (p *product) tiles(at cpu.Scope) (code []ir.Stmt) {
	var rowSizes, columnSizes []ir.Stmt
	p.rows.run, rowSizes = newRun(at, p.Product.Rows, "row")
	p.columns.run, columnSizes = newRun(at, p.Product.Columns, "column")
	p.rows.from, p.columns.from = at.NewVar(p.rows.name+"_block"), at.NewVar(p.columns.name+"_block")
	for _, s := range []*side{p.rows, p.columns} {
		if r := s.ranges[0]; len(s.rows) == 1 {
			at = at.Knowing(r.Holds().Substitute(poly.Values{r.Var: s.from.Affine()})...)
		}
	}
	result := p.update.Result
	p.results = ir.NewLocal(result.Array.Name+"_own", arrayOf(result.Array.Elem, p.rows.count, p.columns.count))
	code = slices.Concat([]ir.Stmt{&ir.Declare{Symbol: p.results, Zeroed: true}}, p.atPoints(at, true), p.depthLoop(at.Only(p.update.Statement)), p.atPoints(at, false))
	for i, s := range []*side{p.columns, p.rows} {
		code = []ir.Stmt{overBlocks([]string{"x", "y"}[i], s.from.Symbol, s.first, s.end, ir.Int(int64(s.length())), code...)}
	}
	return slices.Concat(rowSizes, columnSizes, code)
}

// atPoints generates, for each element of a thread's tile, the statements before the update and the load of its result, or the store and those after.
func (p *product) atPoints(at cpu.Scope, before bool) []ir.Stmt {
	stmt, result := p.update.Statement, p.update.Result
	return []ir.Stmt{unrolled("down", p.rows.count, func(r ir.Expr) []ir.Stmt {
		inRow, found := p.rows.within(at, p.rows.place(r), false)
		return append(found, unrolled("across", p.columns.count, func(c ir.Expr) []ir.Stmt {
			point, found := p.columns.within(inRow, p.columns.place(c), false)
			own := ir.At(ir.Ref(p.results), r, c)
			var moving []ir.Stmt
			switch {
			case !point.HasStorage(result.Array):
				point = point.Storing(result.Array, own)
			case before:
				moving = ir.When(point.Runs(stmt), &ir.Assign{Place: own, Value: point.Value(ir.Ref(result.Slot), stmt)})
			default:
				moving = ir.When(point.Runs(stmt), &ir.Assign{Place: point.Value(ir.Ref(result.Slot), stmt), Value: own})
			}
			if before {
				return slices.Concat(found, point.Node(p.Body[:p.Product.At]), moving)
			}
			return slices.Concat(found, moving, point.Node(p.Body[p.Product.At+1:]))
		}))
	})}
}

// depthLoop starts one round early, in which it only fetches.
func (p *product) depthLoop(at cpu.Scope) []ir.Stmt {
	tile := at
	for _, s := range []*side{p.rows, p.columns} {
		if len(s.rows) == 1 {
			tile = tile.Between(s.rows[0], s.from.Affine(), s.from.Affine().Plus(int64(s.length())))
		}
	}
	depth, code := newRun(tile, p.Product.Depth, "depth")
	depths, from := ir.Int(int64(p.depths)), ir.NewLocal(depth.name+"_block", ir.Int64)
	first := ir.Let(depth.name+"_from", depth.first)
	end := ir.Let(depth.name+"_to", &ir.Select{Cond: tile.Runs(p.update.Statement), Then: depth.end, Else: ir.Ref(first.Symbol)})
	left := ir.Let("left", ir.Bin(ir.Sub, ir.Ref(end.Symbol), ir.Ref(from)))

	var declarations, sharing []ir.Stmt
	fetching := map[bool][]ir.Stmt{}
	// Away from the edges, few elements need a test.
	interior := ir.Bin(ir.Le, ir.Bin(ir.Add, ir.Ref(from), ir.Int(2*int64(p.depths))), ir.Ref(end.Symbol))
	for _, s := range []*side{p.rows, p.columns} {
		for _, o := range s.operands {
			declarations = append(declarations, &ir.Declare{Symbol: o.next, Zeroed: true})
		}
		interior = ir.Bin(ir.And, interior, ir.Bin(ir.Le, s.from.Affine().Plus(int64(s.length())).Expr(), s.end))
		for _, inside := range []bool{true, false} {
			fetching[inside] = append(fetching[inside], p.eachFetched(s, func(n, place, step ir.Expr) (code []ir.Stmt) {
				element, found := s.within(at, place, inside)
				element, more := depth.at(element, ir.Bin(ir.Add, ir.Bin(ir.Add, ir.Ref(from), depths), wide(step)), inside)
				for _, o := range s.operands {
					code = append(code, &ir.Assign{Place: ir.At(ir.Ref(o.next), n), Value: element.Value(o.value, p.update.Statement)})
				}
				return slices.Concat(found, more, ir.When(element.Runs(p.update.Statement), code...))
			}))
		}
		sharing = append(sharing, p.eachFetched(s, func(n, place, step ir.Expr) (code []ir.Stmt) {
			for _, o := range s.operands {
				code = append(code, &ir.Assign{Place: ir.At(ir.Ref(o.tile), ir.Ref(p.turn), step, place), Value: ir.At(ir.Ref(o.next), n)})
			}
			return code
		}))
	}
	step := ir.NewLocal("step", ir.Int32)
	updating := ir.When(ir.Bin(ir.Ge, ir.Ref(from), ir.Ref(first.Symbol)), left, &ir.If{
		Cond: ir.Bin(ir.Ge, ir.Ref(left.Symbol), depths),
		Then: ir.Seq(unrolled("step", p.depths, func(step ir.Expr) []ir.Stmt { return p.updates(at, step) })),
		Else: ir.Seq(ir.Count(step, small(0), ir.Cast(ir.Int32, ir.Ref(left.Symbol)), small(1), p.updates(at, ir.Ref(step))...)),
	})
	flip := &ir.Assign{Place: ir.Ref(p.turn), Value: ir.Bin(ir.BitXor, ir.Ref(p.turn), small(1))}
	// The updates read the half that the last round wrote, so one barrier in a round is enough.
	round := slices.Concat(declarations, []ir.Stmt{&ir.If{Cond: interior, Then: ir.Seq(fetching[true]...), Else: ir.Seq(fetching[false]...)}},
		updating, []ir.Stmt{flip}, sharing, []ir.Stmt{ir.CallOf("BARRIER")})
	return append(code, first, end, &ir.Declare{Symbol: p.turn, Init: small(0)},
		ir.Count(from, ir.Bin(ir.Sub, ir.Ref(first.Symbol), depths), ir.Ref(end.Symbol), depths, round...))
}

// eachFetched returns a loop over a thread's share of a side's elements, in which neighbouring threads read neighbours.
func (p *product) eachFetched(s *side, body func(n, place, step ir.Expr) []ir.Stmt) ir.Stmt {
	return unrolled("nth", s.length()*p.depths/p.block, func(n ir.Expr) []ir.Stmt {
		split := func(inner int) (within, across ir.Expr) {
			return ir.Bin(ir.Rem, lane(), small(inner)), ir.Bin(ir.Add, ir.Bin(ir.Div, lane(), small(inner)), ir.Bin(ir.Mul, n, small(p.block/inner)))
		}
		place, step := split(s.length())
		if s.alongDepth {
			step, place = split(p.depths)
		}
		return body(n, place, step)
	})
}

// updates takes one depth into a thread's tile.
func (p *product) updates(at cpu.Scope, step ir.Expr) []ir.Stmt {
	return []ir.Stmt{unrolled("down", p.rows.count, func(r ir.Expr) []ir.Stmt {
		return []ir.Stmt{unrolled("across", p.columns.count, func(c ir.Expr) []ir.Stmt {
			own, places := ir.At(ir.Ref(p.results), r, c), map[*side]ir.Expr{p.rows: p.rows.place(r), p.columns: p.columns.place(c)}
			shared := func(s *side, o *operand) ir.Expr { return ir.At(ir.Ref(o.tile), ir.Ref(p.turn), step, places[s]) }
			var inside ir.Expr = ir.Truth(true)
			for _, s := range []*side{p.rows, p.columns} {
				if s.inside != nil {
					inside = ir.Bin(ir.And, inside, ir.Bin(ir.Ne, shared(s, s.inside), ir.Number(ir.Uint8, 0)))
				}
			}
			return ir.When(inside, &ir.Assign{Place: own, Value: ir.Rewrite(p.value, func(e ir.Expr) ir.Expr {
				for _, s := range []*side{p.rows, p.columns} {
					if i := slices.IndexFunc(s.operands, func(o *operand) bool { return o != s.inside && ir.Equal(o.value, e) }); i >= 0 {
						return shared(s, s.operands[i])
					}
				}
				switch ir.SymbolOf(e) {
				case nil:
					return nil
				case p.update.Result.Slot:
					return own
				}
				return at.Value(e, p.update.Statement)
			})})
		})}
	})}
}
