package gpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// scatter generates a kernel with a thread for each key, which makes the updates that have it in the source's order.
// The host lists the iterations of each key, once for as long as the index arrays stay as they are.
func (k *kernel) scatter() []ir.Stmt {
	row := k.Axes[0]
	r := k.scope.Range(row)
	inside, key := k.scope.Enter(row, r), ir.NewLocal("key", ir.Int64)
	noting, owned := map[*poly.Statement]ir.Stmt{}, map[*poly.Statement]ir.Stmt{}
	for _, s := range k.scope.Statements {
		noting[s] = ir.Seq()
	}
	var arrays []*poly.Array
	for _, target := range k.Targets {
		noting[target.Statement] = ir.CallOf("heddle_note_key", target.Key.Expr(), ir.Ref(r.Var.Symbol))
		owned[target.Statement] = ir.Seq(ir.When(ir.Bin(ir.Eq, target.Key.Expr(), ir.Ref(key)), ir.Clone(target.Statement.Body))...)
		arrays = append(arrays, target.Array)
	}
	inspection := ir.Seq(ir.Count(r.Var.Symbol, r.First(), r.End(), ir.Int(1), inside.Replacing(noting, arrays...).Node(k.Body)...))
	digests, terms := k.Memory.Inspected(inspection)
	unlisted, first, end := ir.NewLocal("unlisted", ir.Bool), ir.NewLocal("first_key", ir.Int64), ir.NewLocal("end_key", ir.Int64)
	k.prepare = slices.Concat(digests, []ir.Stmt{ir.Define(unlisted, "HEDDLE_UNLISTED", terms...)},
		ir.When(ir.Ref(unlisted), append(inspection.Stmts, ir.CallOf("heddle_list_iterations"))...),
		[]ir.Stmt{ir.Define(first, "heddle_first_key"), ir.Define(end, "heddle_end_key")})
	k.grid = []ir.Expr{ir.Bin(ir.Sub, ir.Ref(end), ir.Ref(first))}
	k.chooseBlock(false)

	list := ir.Pointer{Elem: ir.Int64, Const: true}
	starts, iterations, entry := ir.NewLocal("starts", list), ir.NewLocal("iterations", list), ir.NewLocal("entry", ir.Int64)
	k.passing[starts], k.passing[iterations] = ir.CallOf("heddle_starts_argument"), ir.CallOf("heddle_iterations_argument")
	body := append([]ir.Stmt{&ir.Declare{Symbol: r.Var.Symbol, Init: ir.At(ir.Ref(iterations), ir.Ref(entry))}}, inside.Replacing(owned, arrays...).Node(k.Body)...)
	return []ir.Stmt{overThreads("x", key, ir.Ref(first), ir.Ref(end),
		ir.Count(entry, ir.At(ir.Ref(starts), ir.Ref(key)), ir.At(ir.Ref(starts), ir.Bin(ir.Add, ir.Ref(key), ir.Int(1))), ir.Int(1), body...))}
}
