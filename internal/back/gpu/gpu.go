// Package gpu turns the tiles of a region's phases into kernels for devices, and the code that launches them.
// The kernels name their threads through the macros of the runtime's dialects.
package gpu

import (
	"fmt"
	"regexp"
	"slices"

	"heddle/internal/back/cpu"
	"heddle/internal/ir"
	"heddle/internal/poly"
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

// Memory is a region's arrays as the runtime knows them.
type Memory interface {
	// Base returns the runtime's number for a pointer.
	Base(pointer *ir.Symbol, kept []*cpu.Kept) int
	// Inspected notes that the host runs code whose findings are kept, and returns the values that they depend on besides memory.
	Inspected(code ir.Stmt) (digests []ir.Stmt, key []ir.Expr)
}

// Generator makes the kernels of one region.
type Generator struct {
	Region  string
	Memory  Memory
	Tuning  Tuning
	Kernels []*ir.Function
}

// Phase is the host's code for a phase on devices. Run runs the tile in hand, Before follows the cuts, and After the last tile.
type Phase struct{ Before, Run, After []ir.Stmt }

// kernel holds the state of one.
type kernel struct {
	*Generator
	*schedule.Kernel
	share cpu.Share
	phase *Phase
	scope cpu.Scope
	name  string
	shape Shape
	// block is its number of threads if it needs just so many, and grid then counts blocks and not threads.
	block int
	grid  []ir.Expr
	// prepare goes ahead of the arguments, and passing holds the calls that pass those which are no plain values.
	prepare []ir.Stmt
	passing map[*ir.Symbol]ir.Stmt
}

// Phase generates the kernels of a phase, and returns the code that launches them.
func (g *Generator) Phase(share cpu.Share) (phase Phase) {
	phase.Run = share.Launch(func(n *schedule.Kernel, scope cpu.Scope) []ir.Stmt {
		name := notASCII.ReplaceAllString(fmt.Sprintf("%s_kernel_%d", g.Region, len(g.Kernels)+1), "_")
		k := &kernel{Generator: g, Kernel: n, share: share, phase: &phase, scope: scope, name: name, passing: map[*ir.Symbol]ir.Stmt{}}
		if len(n.Counted) > 0 {
			k.scope = k.counting()
		}
		switch {
		case n.Product != nil && slices.Contains(scope.Statements, n.Product.Update.Statement):
			return k.outline(k.product())
		case len(n.Reductions) > 0:
			return k.outline(k.fold())
		case len(n.Targets) > 0:
			return k.outline(k.scatter())
		}
		return k.outline(k.threads())
	})
	return phase
}

// outline makes a function of code, and returns its launch.
func (k *kernel) outline(code []ir.Stmt) []ir.Stmt {
	body := ir.Seq(code...)
	ir.DropUnused(body)
	k.flatten(body)
	fn := &ir.Function{
		Symbol: &ir.Symbol{Name: k.name, Type: ir.FunctionType, Storage: ir.External}, Result: ir.Void, Body: body, OnDevice: true, Block: k.block,
		Params:  ir.FreeVariables(body),
		Comment: cpu.Sentence(cpu.LinesOf(k.scope.Statements), schedule.Describe(k.Kernel, func(*poly.Statement) bool { return true })),
	}
	k.Kernels = append(k.Kernels, fn)
	handle := &ir.Symbol{Name: "kernel", Type: ir.Foreign{Name: "struct heddle_kernel"}, Storage: ir.Static}
	members := fmt.Sprintf(`{.name = "%s", .axes = %d, .shape = {%d, %d, %d}, .block = %d}`, k.name, len(k.grid), k.shape[0], k.shape[1], k.shape[2], k.block)
	launch := append([]ir.Stmt{&ir.Declare{Symbol: handle, Init: ir.Named(members, handle.Type)}, ir.CallOf("heddle_choose", &ir.Address{Of: ir.Ref(handle)})}, k.prepare...)
	for _, param := range fn.Params {
		if launch = append(launch, k.passing[param]); k.passing[param] == nil {
			launch[len(launch)-1] = ir.CallOf("HEDDLE_ARGUMENT", ir.Ref(param))
		}
	}
	grid := slices.Concat(k.grid, []ir.Expr{ir.Int(1), ir.Int(1)})
	return append(launch, ir.CallOf("heddle_run", grid[:schedule.GridAxes]...))
}

// along returns one of the dialects' macros for an axis of the grid.
func along(macro, axis string) ir.Expr { return ir.Named(macro+"("+axis+")", ir.Int64) }

// lane is the thread's number in a block that has only one axis.
func lane() ir.Expr { return ir.Named("LANE", ir.Int32) }

func small(v int) ir.Expr { return ir.Number(ir.Int32, int64(v)) }

func wide(e ir.Expr) ir.Expr { return ir.Cast(ir.Int64, e) }

func ceilDiv(a, b ir.Expr) ir.Expr {
	return ir.Bin(ir.Div, ir.Bin(ir.Add, a, ir.Bin(ir.Sub, b, ir.Int(1))), b)
}

// overBlocks returns a loop in which the blocks along an axis take turns at [first, end), so many positions at a time.
func overBlocks(axis string, counter *ir.Symbol, first, end, size ir.Expr, body ...ir.Stmt) ir.Stmt {
	return ir.Count(counter, ir.Bin(ir.Add, first, ir.Bin(ir.Mul, along("BLOCK", axis), size)), end, ir.Bin(ir.Mul, along("BLOCKS", axis), size), body...)
}

// overThreads returns a loop in which the threads along an axis take turns at [first, end).
func overThreads(axis string, counter *ir.Symbol, first, end ir.Expr, body ...ir.Stmt) ir.Stmt {
	return ir.Count(counter, ir.Bin(ir.Add, first, along("THREAD", axis)), end, along("THREADS", axis), body...)
}

func unrolled(name string, count int, body func(at ir.Expr) []ir.Stmt) ir.Stmt {
	counter := ir.NewLocal(name, ir.Int32)
	loop := ir.Count(counter, small(0), small(count), small(1), body(ir.Ref(counter))...)
	loop.Hint = ir.Unrolled
	return loop
}

// counting returns the scope in which the additions to the counted arrays are atomic.
func (k *kernel) counting() cpu.Scope {
	bodies := map[*poly.Statement]ir.Stmt{}
	for _, s := range k.scope.Statements {
		body := ir.Seq(ir.Clone(s.Body))
		ir.Walk(body, func(inner ir.Stmt) bool {
			for i, child := range ir.Children(inner) {
				assign, ok := child.(*ir.Assign)
				if !ok || s.AccessAt(assign.Place) == nil || !slices.Contains(k.Counted, s.AccessAt(assign.Place).Array) {
					continue
				}
				elem := s.AccessAt(assign.Place).Array.Elem
				term := ir.Substitute(assign.Value, map[*ir.Symbol]ir.Expr{ir.SymbolOf(assign.Place): ir.Number(elem, 0)})
				inner.(*ir.Block).Stmts[i] = ir.CallOf(fmt.Sprint("ATOMIC_ADD_", 8*elem.Size()), &ir.Address{Of: assign.Place}, term)
			}
			return true
		})
		bodies[s] = body
	}
	return k.scope.Replacing(bodies, k.Counted...)
}
