// Package gpu turns the tiles of a region's phases into kernels for devices, and the code that launches them.
package gpu

import (
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/schedule"
)

// Module is the variable that holds a unit's kernels for the runtime.
const Module = "heddle_module"

// Needs returns the statement with which a region names its kernels to the runtime.
func Needs() ir.Stmt {
	return ir.CallOf("heddle_needs", &ir.Address{Of: ir.Named(Module, ir.Foreign{Name: "struct heddle_module"})})
}

// Outline returns the kernel for a tile, and the host's code that launches it. baseOf gives the runtime's number for a pointer.
func Outline(name string, share cpu.Share, baseOf func(*ir.Symbol) int) (kernel *ir.Function, launch []ir.Stmt) {
	body, hosts := ir.Seq(share.Run), map[*ir.Symbol]*ir.Symbol{}
	flatten(body, hosts)
	kernel = &ir.Function{
		Symbol: &ir.Symbol{Name: name, Type: ir.FunctionType, Storage: ir.External}, Result: ir.Void, Body: ir.Seq(ir.Flatten(body)...), OnDevice: true,
		Params: ir.FreeVariables(body), Comment: cpu.Sentence(cpu.LinesOf(share.Site.Statements), schedule.Describe(share.Body, all)),
	}
	handle := &ir.Symbol{Name: "kernel", Type: ir.Foreign{Name: "struct heddle_kernel"}, Storage: ir.Static}
	launch = []ir.Stmt{&ir.Declare{Symbol: handle, Init: ir.Named(`{.name = "`+name+`"}`, handle.Type)}, ir.CallOf("heddle_choose", &ir.Address{Of: ir.Ref(handle)})}
	for _, param := range kernel.Params {
		if host := hosts[param]; host != nil {
			launch = append(launch, ir.CallOf("heddle_array_argument", ir.Number(ir.Int32, int64(baseOf(host)))))
		} else {
			launch = append(launch, ir.CallOf("HEDDLE_ARGUMENT", ir.Ref(param)))
		}
	}
	return kernel, append(launch, ir.CallOf("heddle_run", share.Threads[:]...))
}

func all[T any](T) bool { return true }

// flatten gives body pointers of its own, and notes in hosts which they stand for. No device has arrays of variable length, so those get one subscript.
func flatten(body ir.Stmt, hosts map[*ir.Symbol]*ir.Symbol) {
	own := map[*ir.Symbol]*ir.Symbol{}
	for _, host := range ir.FreeVariables(body) {
		if pointer, ok := host.Type.(ir.Pointer); ok {
			for isVariable(pointer.Elem) {
				pointer.Elem = ir.ElemOf(pointer.Elem)
			}
			own[host] = ir.NewLocal(host.Name, pointer)
			hosts[own[host]] = host
		}
	}
	var rewrite func(e ir.Expr) ir.Expr
	rewrite = func(e ir.Expr) ir.Expr {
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
