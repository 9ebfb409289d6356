package prepare

import (
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// DropEffects prepares a canonical program for a derivative that leaves no trace: it prints nothing unless it is
// about to stop, and frees nothing. Each allocation then has one argument, and is zeroed by a loop if it was before.
func DropEffects(m *memory.Memory) {
	for _, fn := range m.Functions {
		for _, block := range code.All[*ir.Block](fn.Body) {
			isExtern := func(s ir.Stmt, role code.Role) bool {
				call, ok := s.(*ir.Call)
				return ok && m.Program.Bodies[call.Callee] == nil && code.RoleOf(call) == role
			}
			stops := slices.ContainsFunc(block.Stmts, func(s ir.Stmt) bool { return isExtern(s, code.Halts) })
			block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool {
				return isExtern(s, code.Frees) || isExtern(s, code.Prints) && !stops && ir.Defined(s) == nil
			})
		}
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			if call, ok := s.(*ir.Call); ok && m.Program.Bodies[call.Callee] == nil {
				return code.Locate(call.Span, plainAllocation(m, call))
			}
			return code.List(s)
		})
	}
}

func plainAllocation(m *memory.Memory, call *ir.Call) []ir.Stmt {
	role := code.RoleOf(call)
	if code.IsHelper(call.Callee.Name) && role != code.Halts {
		panic(remark.Refuse(call.Span, "this is a derivative that keeps a tape, and so cannot be reversed").
			Helped("for second derivatives, take the tangent of an adjoint"))
	}
	if name := call.Callee.Name; (name == "fopen" || name == "freopen") && len(call.Args) > 1 {
		// It would empty the file, and then not write it.
		nowhere := &ir.Text{Value: "/dev/null"}
		if mode, ok := ir.Uncast(call.Args[1]).(*ir.Text); !ok {
			reads := ir.Bin(ir.Eq, code.Deref(call.Args[1]), ir.Number(ir.ScalarOf(ir.ElemOf(call.Args[1].Type())), 'r'))
			call.Args[0] = &ir.Select{Cond: reads, Then: call.Args[0], Else: ir.Cast(call.Args[0].Type(), nowhere)}
		} else if !strings.HasPrefix(mode.Value, "r") {
			call.Args[0] = nowhere
		}
	}
	if role != code.Allocates && role != code.Reallocates {
		return code.List(call)
	}
	if call.Result == nil {
		return nil
	}
	size := call.Args[len(call.Args)-1]
	if call.Callee.Name == "calloc" {
		size = ir.Bin(ir.Mul, call.Args[0], size)
	}
	block := ir.Ref(ir.NewLocal(call.Result.Name, call.Result.Type))
	stmts := code.List(&ir.Declare{Symbol: block.Symbol}, code.Allocate.Call(block.Symbol, size))
	// The type is that of the uses.
	t := movedType(m, ir.Ref(call.Result))
	isWhole := t != nil && t != ir.Type(ir.Uint8) && !hasOpenEnd(t) && analysis.DividedBy(code.Simplify(size), code.SizeOf(t)) != nil
	switch {
	case call.Callee.Name == "calloc" && isWhole:
		stmts = append(stmts, moveElements(ir.CallOf("memset", block, ir.Number(ir.Int32, 0), size), t)...)
	case call.Callee.Name == "calloc":
		stmts[1] = code.AllocateZeros.Call(block.Symbol, size)
	case role == code.Reallocates:
		old := call.Args[0]
		if slices.ContainsFunc(m.Targets(old), func(c *memory.Cell) bool { return !c.Object.IsAllocated() }) {
			panic(remark.Refuse(call.Span, "an adjoint cannot resize memory that its caller allocated").Helped("make the block large enough before the call"))
		}
		kept := ir.Bin(ir.Min, size, code.BlockSize.Apply(ir.Uint64, old))
		if t == nil || t == ir.Type(ir.Uint8) || hasOpenEnd(t) {
			// Blocks have room for the rest of a double.
			t, kept = ir.Float64, code.Plus(kept, ir.Float64.Size()-1)
		}
		stmts = append(stmts, moveElements(ir.CallOf("memcpy", block, old, kept), t)...)
	}
	return append(stmts, code.Set(ir.Ref(call.Result), block))
}

// declareAllocations turns the blocks that do not outlive the statements after their allocation into arrays, and reports whether it found any.
func declareAllocations(m *memory.Memory) (found bool) {
	entry := m.Program.Entry
	places := section.New(m, entry, true)
	var resized memory.Set
	for _, fn := range m.Functions {
		ir.VisitExprs(fn.Body, func(e ir.Expr) {
			if apply, ok := e.(*ir.Apply); ok && apply.Func == ir.Intrinsic(code.BlockSize) {
				resized.Add(m.Targets(apply.Args[0])...)
			}
		})
	}
	arrays := map[ir.Stmt][]ir.Stmt{}
	for _, o := range m.Objects {
		block, t := places.Parent[o.Site], o.Whole.Type
		if !o.IsAllocated() || block == nil || o.Flat || code.SizeOf(t) == 0 || hasOpenEnd(t) || o.Site.Callee.Name != string(code.Allocate) || o.Site.Result == nil || resized.Has(o.Whole) ||
			block != ir.Stmt(entry.Body) && !places.IsPrivate(o, block) {
			continue
		}
		array, stmts := NewArray(o.Site.Result.Name, t, Elements(o.Site.Args[0], code.SizeOf(t)), o.Site.Node)
		arrays[o.Site] = append(stmts, code.Set(ir.Ref(o.Site.Result), &ir.Address{Of: code.Deref(ir.Ref(array))}))
	}
	code.Replace(entry.Body, func(s ir.Stmt) []ir.Stmt {
		if arrays[s] != nil {
			return code.Locate(s.Pos(), arrays[s])
		}
		return code.List(s)
	})
	return len(arrays) > 0
}

// NewArray returns an automatic array, and the statements that declare it.
func NewArray(name string, elem ir.Type, count ir.Expr, at ir.Node) (*ir.Symbol, []ir.Stmt) {
	if n, constant := ir.IntValue(count); constant && n > 0 && n*code.SizeOf(elem) <= code.LargestOnStack {
		array := ir.NewLocal(name, ir.Array{Elem: elem, Extent: count})
		return array, code.List(&ir.Declare{Node: at, Symbol: array})
	}
	array := ir.NewLocal(name, ir.Array{Elem: elem})
	length, stmts := code.Bind(name+"_count", count, at)
	return array, append(stmts, &ir.Declare{Node: at, Symbol: array, Init: length})
}
