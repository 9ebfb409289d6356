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
	workerType = ir.Foreign{Name: "struct heddle_worker"}
	teamType   = ir.Foreign{Name: "struct heddle_team"}
)

func readOnly(name string, t ir.Type) *ir.Symbol {
	return &ir.Symbol{Name: name, Type: t, ReadOnly: true}
}

func (g *generator) self() ir.Expr { return &ir.Address{Of: ir.Ref(g.worker)} }
