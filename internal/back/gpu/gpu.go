// Package gpu turns the tiles of a region's phases into kernels for devices, and the code that launches them.
package gpu

import (
	"regexp"
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/schedule"
)

// Module is the variable that holds a unit's kernels for the runtime.
const Module = "heddle_module"

// notASCII matches what nvcc rejects in the name of a kernel.
var notASCII = regexp.MustCompile(`\W`)

// Needs returns the statement with which a region names its kernels to the runtime.
func Needs() ir.Stmt {
	return ir.CallOf("heddle_needs", &ir.Address{Of: ir.Named(Module, ir.Foreign{Name: "struct heddle_module"})})
}

// Outline returns the kernel for a tile, and the host's code that launches it. baseOf gives the runtime's number for a pointer.
func Outline(name string, share cpu.Share, baseOf func(*ir.Symbol) int) (kernel *ir.Function, launch []ir.Stmt) {
	name = notASCII.ReplaceAllString(name, "_")
	body := ir.Seq(share.Run)
	arrays := flatten(body)
	kernel = &ir.Function{
		Symbol: &ir.Symbol{Name: name, Type: ir.FunctionType, Storage: ir.External}, Result: ir.Void, Body: ir.Seq(ir.Flatten(body)...), OnDevice: true,
		Params: ir.FreeVariables(body), Comment: cpu.Sentence(cpu.LinesOf(share.Site.Statements), schedule.Describe(share.Body, all)),
	}
	handle := &ir.Symbol{Name: "kernel", Type: ir.Foreign{Name: "struct heddle_kernel"}, Storage: ir.Static}
	launch = []ir.Stmt{&ir.Declare{Symbol: handle, Init: ir.Named(`{.name = "`+name+`"}`, handle.Type)}, ir.CallOf("heddle_choose", &ir.Address{Of: ir.Ref(handle)})}
	for _, param := range kernel.Params {
		if array, found := arrays[param]; found {
			launch = append(launch, ir.CallOf(array.passedBy, ir.Number(ir.Int32, int64(baseOf(array.host)))))
		} else {
			launch = append(launch, ir.CallOf("HEDDLE_ARGUMENT", ir.Ref(param)))
		}
	}
	return kernel, append(launch, ir.CallOf("heddle_run", share.Threads[:]...))
}

func all[T any](T) bool { return true }

// argument says which of the host's pointers one of a kernel's stands for, and names the runtime's function that passes it.
type argument struct {
	host     *ir.Symbol
	passedBy string
}

// flatten gives body pointers of its own. No device has arrays of variable length, so those get one subscript.
// So do rows behind pointers, with a table of where each starts.
func flatten(body ir.Stmt) map[*ir.Symbol]argument {
	arguments, own, starts := map[*ir.Symbol]argument{}, map[*ir.Symbol]*ir.Symbol{}, map[*ir.Symbol]*ir.Symbol{}
	for _, host := range ir.FreeVariables(body) {
		pointer, ok := host.Type.(ir.Pointer)
		if !ok {
			continue
		}
		if row, isTable := pointer.Elem.(ir.Pointer); isTable {
			pointer, starts[host] = row, ir.NewLocal(host.Name+"_rows", ir.Pointer{Elem: ir.Int64, Const: true})
			arguments[starts[host]] = argument{host, "heddle_rows_argument"}
		}
		for isVariable(pointer.Elem) {
			pointer.Elem = ir.ElemOf(pointer.Elem)
		}
		own[host] = ir.NewLocal(host.Name, pointer)
		arguments[own[host]] = argument{host, "heddle_array_argument"}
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
	return arguments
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
