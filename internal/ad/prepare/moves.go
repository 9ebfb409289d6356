package prepare

import (
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// ExpandMoves replaces memcpy, memmove and memset by loops over the elements that they handle. It reports whether there were any.
func ExpandMoves(m *memory.Memory) (expanded bool) {
	for _, fn := range m.Functions {
		code.Replace(fn.Body, func(s ir.Stmt) []ir.Stmt {
			call, ok := s.(*ir.Call)
			if !ok || m.Program.Bodies[call.Callee] != nil || code.RoleOf(call) != code.Moves {
				return code.List(s)
			}
			expanded = true
			return code.Locate(call.Span, expandMove(m, call))
		})
	}
	return expanded
}

// movedType returns the type of what a pointer leads to, or nil if it is not known.
func movedType(m *memory.Memory, pointer ir.Expr) ir.Type {
	t := code.Innermost(ir.ElemOf(ir.Uncast(pointer).Type()))
	if code.SizeOf(t) > 1 {
		return t
	}
	t = nil
	for _, c := range m.Targets(pointer) {
		if c.Object.Flat || t != nil && c.Type != nil && !ir.SameType(t, c.Type) {
			return ir.Uint8
		} else if c.Type != nil {
			t = c.Type
		}
	}
	return t
}

// uniformType returns the one scalar type of which t is made, or else t.
func uniformType(t ir.Type) ir.Type {
	var first ir.Type
	if !ir.IsPlain(t) || code.Holds(t, func(leaf ir.Type) bool {
		if first == nil {
			first = leaf
		}
		return !ir.SameType(leaf, first)
	}) {
		return t
	}
	return first
}

func expandMove(m *memory.Memory, call *ir.Call) []ir.Stmt {
	sets, t := strings.HasSuffix(call.Callee.Name, "memset"), movedType(m, call.Args[0])
	var source ir.Type
	if !sets {
		source = movedType(m, call.Args[1])
	}
	if t == nil {
		t = source
	} else if source != nil && !ir.SameType(t, source) {
		if t = uniformType(t); !ir.SameType(t, uniformType(source)) {
			t = nil
		}
	}
	bytes, constant := ir.IntValue(code.Simplify(call.Args[2]))
	if t != nil && constant && code.SizeOf(t) > 0 && bytes%code.SizeOf(t) != 0 {
		t = uniformType(t)
	}
	record, _ := t.(*ir.Record)
	if t == nil || code.SizeOf(t) == 0 || constant && bytes%code.SizeOf(t) != 0 || record != nil && (record.Partial || hasOpenEnd(t) && bytes != record.Size) ||
		sets && !code.IsZero(code.Simplify(call.Args[1])) {
		t = ir.Uint8
	}
	return moveElements(call, t)
}

// hasOpenEnd reports whether t is a record whose last member may be an array that runs on past it.
func hasOpenEnd(t ir.Type) bool {
	record, ok := t.(*ir.Record)
	if !ok || len(record.Members) == 0 {
		return false
	}
	array, ok := record.Members[len(record.Members)-1].Type.(ir.Array)
	length, _ := ir.IntValue(array.Extent)
	return ok && length <= 1
}

// moveElements returns a call of memcpy, memmove or memset as a loop over elements of type t.
func moveElements(call *ir.Call, t ir.Type) []ir.Stmt {
	sets := strings.HasSuffix(call.Callee.Name, "memset")
	to, stmts := code.Bind(code.NameOf(call.Args[0]), code.PointerTo(t, call.Args[0]), call.Node)
	count, bind := code.Bind("count", Elements(call.Args[2], code.SizeOf(t)), call.Node)
	second := call.Args[1]
	if !sets {
		second = code.PointerTo(t, second)
	}
	from, bindSecond := code.Bind(code.NameOf(second), second, call.Node)
	stmts = slices.Concat(stmts, bind, bindSecond)
	move := func(i ir.Expr) []ir.Stmt {
		switch {
		case !sets:
			return byMembers(code.Set(code.Element(to, i), code.Element(from, i)))
		case t == ir.Type(ir.Uint8):
			return code.List(code.Set(code.Element(to, i), from))
		}
		return code.Cleared(code.Element(to, i))
	}
	var loop ir.Stmt = code.Each("element", count, move)
	if strings.HasSuffix(call.Callee.Name, "memmove") {
		backwards := code.Each("element", count, func(i ir.Expr) []ir.Stmt { return move(ir.Bin(ir.Sub, code.Plus(count, -1), i)) })
		loop = code.Branch(&ir.Binary{Op: ir.Le, X: to, Y: from}, code.List(loop), code.List(backwards))
	}
	if stmts = append(stmts, loop); call.Result != nil {
		stmts = append(stmts, code.Set(ir.Ref(call.Result), to))
	}
	return stmts
}

// Elements returns how many elements of a size there are in some bytes.
func Elements(bytes ir.Expr, size int64) ir.Expr {
	if exact := analysis.DividedBy(code.Simplify(bytes), size); exact != nil {
		return exact
	}
	return ir.Bin(ir.Div, code.Long(bytes), ir.Int(size))
}
