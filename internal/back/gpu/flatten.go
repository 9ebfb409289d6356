package gpu

import (
	"slices"

	"heddle/internal/ir"
)

// flatten gives body pointers of its own. No device has arrays of variable length, so those get one subscript.
// So do rows behind pointers, with a table of where each starts.
func (k *kernel) flatten(body ir.Stmt) {
	own, starts := map[*ir.Symbol]*ir.Symbol{}, map[*ir.Symbol]*ir.Symbol{}
	for _, host := range ir.FreeVariables(body) {
		pointer, ok := host.Type.(ir.Pointer)
		if !ok || k.passing[host] != nil {
			continue
		}
		base := ir.Number(ir.Int32, int64(k.Memory.Base(host, k.scope.Kept())))
		if row, isTable := pointer.Elem.(ir.Pointer); isTable {
			pointer, starts[host] = row, ir.NewLocal(host.Name+"_rows", ir.Pointer{Elem: ir.Int64, Const: true})
			k.passing[starts[host]] = ir.CallOf("heddle_rows_argument", base)
		}
		for isVariable(pointer.Elem) {
			pointer.Elem = ir.ElemOf(pointer.Elem)
		}
		own[host] = ir.NewLocal(host.Name, pointer)
		k.passing[own[host]] = ir.CallOf("heddle_array_argument", base)
	}
	var rewrite func(e ir.Expr) ir.Expr
	rewrite = func(e ir.Expr) ir.Expr {
		if element, ok := e.(*ir.Index); ok {
			if table, row := flatPlace(element.Base); starts[table] != nil {
				return ir.At(ir.Ref(own[table]), ir.Bin(ir.Add, ir.At(ir.Ref(starts[table]), rewrite(row)), ir.Cast(ir.Int64, rewrite(element.At))))
			}
		}
		if host, at := flatPlace(e); own[host] != nil && !isVariable(e.Type()) {
			return ir.At(ir.Ref(own[host]), rewrite(at))
		}
		return ir.MapOperands(e, rewrite)
	}
	ir.RewriteExprs(body, rewrite)
}

func isVariable(t ir.Type) bool {
	return slices.ContainsFunc(ir.Bounds(t), func(bound ir.Expr) bool { _, fixed := ir.IntValue(bound); return !fixed })
}

// flatPlace returns the pointer and the one subscript for an element that is reached through nothing but arrays of variable length.
func flatPlace(e ir.Expr) (pointer *ir.Symbol, at ir.Expr) {
	index, ok := e.(*ir.Index)
	if !ok {
		return nil, nil
	}
	if ir.IsPointer(index.Base.Type()) {
		return ir.SymbolOf(index.Base), index.At
	}
	row, _ := index.Base.Type().(ir.Array)
	if pointer, at = flatPlace(index.Base); pointer == nil || !isVariable(row) {
		return nil, nil
	}
	return pointer, ir.Bin(ir.Add, ir.Bin(ir.Mul, ir.Cast(ir.Int64, at), ir.Cast(ir.Int64, row.Extent)), ir.Cast(ir.Int64, index.At))
}
