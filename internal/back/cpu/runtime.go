package cpu

import "heddle/internal/ir"

// These mirror the runtime's header.
const (
	mostAxes  = 3
	mostParts = 1024
	// scratchAlignment is what each piece of scratch memory is aligned to, and may waste.
	scratchAlignment = 64
)

var (
	workerType   = ir.Foreign{Name: "struct heddle_worker"}
	teamType     = ir.Foreign{Name: "struct heddle_team"}
	functionType = ir.Foreign{Name: "function"}
)

// call calls a function of the runtime.
func call(name string, args ...ir.Expr) *ir.Call {
	return &ir.Call{Callee: &ir.Symbol{Name: name, Type: functionType, Storage: ir.External}, Args: args}
}

// define declares result as the value of a function of the runtime.
func define(result *ir.Symbol, name string, args ...ir.Expr) *ir.Call {
	c := call(name, args...)
	c.Result, c.Declares = result, true
	return c
}

func readOnly(name string, t ir.Type) *ir.Symbol {
	return &ir.Symbol{Name: name, Type: t, ReadOnly: true}
}

func (g *generator) self() ir.Expr { return &ir.Address{Of: ir.Ref(g.worker)} }

func decayed(array *ir.Symbol) ir.Expr { return &ir.Address{Of: ir.At(ir.Ref(array), ir.Int(0))} }
