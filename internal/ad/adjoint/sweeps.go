package adjoint

import (
	"fmt"
	"maps"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// block returns the forward and the reverse sweep of a block.
func (f *function) block(b *ir.Block, in *instance, at store) (forward, reverse []ir.Stmt) {
	if !f.reversed[b] {
		return f.unchanged(b, in), nil
	}
	backs := make([][]ir.Stmt, len(b.Stmts))
	for i, s := range b.Stmts {
		var ahead []ir.Stmt
		switch {
		case f.reversed[s]:
			ahead, backs[len(b.Stmts)-1-i] = f.statement(s, in, at)
			ahead = append(code.Copies(in.ahead[s]), ahead...)
		case ir.Is[*ir.Declare](s):
			ahead = code.List(s)
		default:
			ahead = f.unchanged(s, in)
		}
		forward = append(forward, ahead...)
	}
	return f.bridge(b, in, at, forward, slices.Concat(backs...))
}

// unchanged returns the live statements at or in s, with nothing recorded.
func (f *function) unchanged(s ir.Stmt, in *instance) (stmts []ir.Stmt) {
	if d, ok := s.(*ir.Declare); !in.live[s] && (!ok || d.Init != nil) || ir.Is[*ir.Return](s) {
		return code.Copies(in.ahead[s])
	}
	stmts = code.Copies(in.ahead[s])
	switch s := s.(type) {
	case *ir.Block:
		for _, child := range s.Stmts {
			stmts = append(stmts, f.unchanged(child, in)...)
		}
		return stmts
	case *ir.If:
		return append(stmts, code.Branch(s.Cond, f.unchanged(s.Then, in), f.unchanged(s.Else, in)))
	case *ir.For:
		return append(stmts, counted(s, f.iteration(s, s.Body, in)))
	case *ir.Loop:
		return append(stmts, code.While(s.Cond, f.iteration(s, s.Body, in)...))
	case *ir.Call:
		call := ir.Clone(s)
		if callee := f.callee(s); callee != nil {
			call.Callee, call.Args = callee.unrecorded().Symbol, append(call.Args, ir.Ref(f.shadows.Tape))
		} else if code.RoleOf(s) == code.Allocates {
			call.Args = slices.Insert(call.Args, 0, ir.Expr(ir.Ref(f.shadows.Tape)))
		}
		return append(stmts, call)
	}
	return append(stmts, ir.Clone(s))
}

// iteration returns the body of a loop that is not recorded. It gives back the blocks that it allocates, if they are its own.
func (f *function) iteration(loop ir.Stmt, body *ir.Block, in *instance) []ir.Stmt {
	stmts := f.unchanged(body, in)
	if f.allocatesOnlyOwn(loop) {
		return f.releasing(stmts)
	}
	return stmts
}

func (f *function) allocatesOnlyOwn(loop ir.Stmt) bool {
	_, writes := f.AccessesIn(loop)
	return !slices.ContainsFunc(writes, func(a memory.Access) bool {
		return ir.Is[*ir.Call](a.At) && slices.ContainsFunc(a.Cells, func(c *memory.Cell) bool {
			o := c.Object
			return o.IsAllocated() && f.Home(o) == nil && f.callee(a.At) != nil && !f.isPrivate(c, loop) && f.callee(a.At).mayAllocate(o) ||
				o.IsAllocated() && f.Home(o) == a.At && !f.isPrivate(c, loop)
		})
	})
}

func (f *function) mayAllocate(o *memory.Object) bool {
	return slices.ContainsFunc(f.Program.Reached(f.Function), func(fn *ir.Function) bool { return slices.Contains(code.All[*ir.Call](fn.Body), o.Site) })
}

// releasing makes stmts give back whatever they put on the tape.
func (f *function) releasing(stmts []ir.Stmt) []ir.Stmt {
	tape := ir.Ref(f.shadows.Tape)
	if !slices.ContainsFunc(code.All[*ir.Call](ir.Seq(stmts...)), func(call *ir.Call) bool {
		return code.RoleOf(call) == code.Allocates || call.Callee.Storage == ir.Static && call.Callee.Declaration == nil
	}) {
		return stmts
	}
	mark := ir.NewLocal("mark", ir.Pointer{Elem: ir.Void})
	return slices.Concat(code.List(&ir.Declare{Symbol: mark}, code.Push.Call(mark, tape, ir.Int(0))), stmts, code.List(code.Release.Call(nil, tape, ir.Ref(mark))))
}

func counted(loop *ir.For, body []ir.Stmt) *ir.For {
	copied := ir.Count(loop.Counter, loop.Start, loop.Limit, loop.Step, body...)
	copied.Node = loop.Node
	return copied
}

func (f *function) statement(s ir.Stmt, in *instance, at store) (forward, reverse []ir.Stmt) {
	if f.stepped[s] != nil {
		return f.timeLoop(s, in, at)
	}
	switch s := s.(type) {
	case *ir.If:
		then, thenBack := f.block(s.Then, in, inBranch(at))
		otherwise, otherwiseBack := f.block(s.Else, in, inBranch(at))
		if in.live[s] {
			forward = code.List(code.Branch(s.Cond, then, otherwise))
		}
		return forward, code.List(code.Branch(s.Cond, thenBack, otherwiseBack))
	case *ir.For:
		return f.countedLoop(s, in, at)
	case *ir.Loop:
		c := f.chain(s, s.Body, in, nil)
		last := at.slot("last_frame", c.pointer.Type)
		return slices.Concat(c.start(), code.List(code.While(s.Cond, c.forward...), code.Set(last, ir.Ref(c.pointer)))),
			code.List(&ir.Declare{Symbol: c.pointer}, code.Set(ir.Ref(c.pointer), last),
				code.While(code.NotZero(ir.Ref(c.pointer)), append(c.reverse, code.Set(ir.Ref(c.pointer), c.previous))...))
	}
	var restore []ir.Stmt
	if in.live[s] {
		forward, restore = f.recorded(s, in, at)
	}
	r := f.reversals[s]
	if r.after {
		return forward, append(code.Copies(r.stmts), restore...)
	}
	return forward, append(restore, code.Copies(r.stmts)...)
}

// recorded returns an assignment or a call with the saving of what it overwrites, and the statements that undo it.
func (f *function) recorded(s ir.Stmt, in *instance, at store) (forward, undo []ir.Stmt) {
	tape := ir.Ref(f.shadows.Tape)
	for _, write := range f.Writes(s) {
		switch owner, _ := f.ownerOf(s, write.Cells); {
		case !f.saved[s] || owner != in.owner:
		case write.Place != nil:
			slot := at.slot("old_"+code.NameOf(write.Place), write.Place.Type())
			forward, undo = append(forward, code.Set(slot, write.Place)), append(undo, code.Set(write.Place, slot))
			f.report(s.Pos(), code.NameOf(write.Place), "saved before it is overwritten")
		case f.callee(s) == nil:
			for _, whole := range f.wholeObjects(write, true) {
				block := ir.NewLocal("copy", ir.Pointer{Elem: ir.Void})
				slot := at.slot("old_"+code.NameOf(whole[0]), block.Type)
				forward = append(forward, &ir.Declare{Symbol: block}, code.Copy.Call(block, tape, whole[0], whole[1]), code.Set(slot, ir.Ref(block)))
				undo = append(undo, code.PutBack.Call(nil, slot))
				f.report(s.Pos(), code.NameOf(whole[0]), "copied before the call overwrites it")
			}
		}
	}
	callee := f.callee(s)
	if callee == nil || !callee.isActive() {
		return append(forward, f.unchanged(s, &instance{live: in.live})...), undo
	}
	ahead, back := callee.sweeps()
	call, slot := ir.Clone(s.(*ir.Call)), at.slot(callee.Function.Symbol.Name+"_frame", callee.frame.pointer.Type)
	call.Callee, call.Args = ahead.Symbol, append(call.Args, tape, code.AddressOf(slot))
	reversal := &ir.Call{Node: call.Node, Callee: back.Symbol, Args: []ir.Expr{slot, tape}}
	for _, shared := range f.shadows.Shared() {
		reversal.Args = append(reversal.Args, ir.Ref(shared))
	}
	return append(forward, call), append(code.List(reversal), undo...)
}

// wholeObjects returns the address and the size of each variable that a call with no body may write.
// If one is anything else, it bails, or else returns nil.
func (f *function) wholeObjects(write memory.Access, bails bool) (wholes [][2]ir.Expr) {
	var seen []*memory.Object
	for _, c := range write.Cells {
		o := c.Object
		if slices.Contains(seen, o) || o.Site != nil && !o.IsAllocated() || bails && !f.wanted.HasAny(o.Cells) && !f.needed.HasAny(o.Cells) {
			continue
		}
		seen = append(seen, o)
		d, _ := f.Home(o).(*ir.Declare)
		switch {
		case o.IsVariable() && d != nil && d.Init != nil:
			wholes = append(wholes, [2]ir.Expr{code.AddressOf(code.Deref(ir.Ref(o.Variable))), ir.Bin(ir.Mul, d.Init, ir.Int(code.SizeOf(ir.ElemOf(o.Variable.Type))))})
		case o.IsVariable() && (d != nil || o.IsLasting()) && code.SizeOf(o.Variable.Type) > 0:
			wholes = append(wholes, [2]ir.Expr{code.AddressOf(o.Whole.Place()), ir.Int(code.SizeOf(o.Variable.Type))})
		case bails:
			panic(remark.Refuse(write.At.Pos(), "this call may overwrite `%s`, which the reverse sweep needs, and no source shows how much of it", c.Name()).
				Helped("give the file that defines the function, or declare the parameter const, or pass it a local array"))
		default:
			return nil
		}
	}
	return wholes
}

func (f *function) report(at ir.Span, name, how string) {
	if stored := (Stored{at, name, how}); at.Line != 0 && !slices.Contains(f.result.Stored, stored) {
		f.result.Stored = append(f.result.Stored, stored)
	}
}

func (f *function) countedLoop(loop *ir.For, in *instance, at store) (forward, reverse []ir.Stmt) {
	var body []ir.Stmt
	if f.joint[loop] {
		scope := &root{direct: true}
		again, back := f.block(loop.Body, f.instances[loop], scope)
		body = f.releasing(slices.Concat(scope.declarations, commented("Run the iteration again", again), commented("Reverse it", back)))
		forward = f.unchanged(loop, &instance{live: in.live, ahead: withoutEntry(in.ahead, loop)})
	} else {
		inner, n := f.inLoop(loop, at)
		var ahead []ir.Stmt
		ahead, body = f.block(loop.Body, in, inner)
		if forward, reverse = n.before, n.again; in.live[loop] {
			forward = append(forward, counted(loop, ahead))
		}
	}
	back, t := counted(loop, body), ir.ScalarOf(loop.Counter.Type)
	switch order := f.orderOf(loop); {
	case order == separate:
		back.Hint = ir.Independent
	case order == anyOrder:
	case t.IsSigned():
		back.Start, back.Test, back.Limit, back.Step = code.Plus(loop.Limit, -1), ir.Ge, loop.Start, ir.Number(t, -1)
	default:
		back.Counter = ir.NewLocal(loop.Counter.Name+"_after", t)
		back.Start, back.Test, back.Limit, back.Step = loop.Limit, ir.Gt, loop.Start, ir.Number(t, -1)
		ir.SubstituteIn(back.Body, map[*ir.Symbol]ir.Expr{loop.Counter: code.Plus(ir.Ref(back.Counter), -1)})
	}
	if f.loopAround(loop) == nil && loop.Span.Line != 0 {
		reverse = slices.Insert(reverse, 0, ir.Stmt(&ir.Comment{Text: "Reverse of " + loop.Span.Lines()}))
	}
	return forward, append(reverse, back)
}

func withoutEntry(ahead map[ir.Stmt][]ir.Stmt, s ir.Stmt) map[ir.Stmt][]ir.Stmt {
	rest := maps.Clone(ahead)
	delete(rest, s)
	return rest
}

// chained is a loop's body with a frame for each iteration, which points to the one before.
type chained struct {
	*frame
	previous         ir.Expr
	forward, reverse []ir.Stmt
}

// chain returns the sweeps of a loop's body. counter, if not nil, is kept in the frame too.
func (f *function) chain(loop ir.Stmt, body *ir.Block, in *instance, counter *ir.Symbol) chained {
	c := chained{frame: newFrame(fmt.Sprintf("line_%d", loop.Pos().Line))}
	c.previous = c.slot("previous", c.pointer.Type)
	c.forward, c.reverse = f.block(body, in, c.frame)
	if counter != nil && code.Mentioned(c.reverse...)[counter] {
		slot := c.slot(counter.Name, counter.Type)
		c.forward, c.reverse = append(c.forward, code.Set(slot, ir.Ref(counter))), slices.Insert(c.reverse, 0, ir.Stmt(code.Set(ir.Ref(counter), slot)))
	}
	previous, link := code.Bind("previous", ir.Ref(c.pointer), ir.Node{})
	c.forward = slices.Concat(link, code.List(c.push(c.pointer, f.shadows.Tape), code.Set(c.previous, previous)), c.forward)
	return c
}

func (c chained) start() []ir.Stmt {
	return code.List(&ir.Declare{Symbol: c.pointer}, code.Set(ir.Ref(c.pointer), code.Zero(c.pointer.Type)))
}
