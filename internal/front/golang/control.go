package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"heddle/internal/ir"
)

// usualTrips is what a loop of unknown length is taken to make.
const usualTrips = 32

func one() constant.Value { return constant.MakeInt64(1) }

// jumpTarget is a loop or a switch. Its labels are made when a jump needs them.
type jumpTarget struct {
	label      types.Object
	isLoop     bool
	next, done string
}

// within emits a loop or a switch, and after it the label for its breaks.
func (f *function) within(target *jumpTarget, work func()) {
	f.around = append(f.around, target)
	f.scoped(work)
	if f.around = f.around[:len(f.around)-1]; target.done != "" {
		f.emit(&ir.Label{Name: target.done})
	}
}

func (f *function) branch(s *ast.BranchStmt) {
	switch s.Tok {
	case token.GOTO:
		f.emit(&ir.Goto{Label: labelOf(s.Label)})
		return
	case token.FALLTHROUGH:
		return
	default:
	}
	// A switch becomes ifs, so only a loop stands between a break and its target.
	innermost := true
	for _, target := range slices.Backward(f.around) {
		if s.Label != nil && target.label != f.in.TypesInfo.Uses[s.Label] || s.Tok == token.CONTINUE && !target.isLoop {
			innermost = innermost && !target.isLoop
			continue
		}
		switch {
		case innermost && s.Tok == token.CONTINUE:
			f.emit(&ir.Continue{})
		case s.Tok == token.CONTINUE:
			f.jump(&target.next, "next")
		case innermost && target.isLoop:
			f.emit(&ir.Break{})
		default:
			f.jump(&target.done, "done")
		}
		return
	}
}

func (f *function) jump(label *string, stem string) {
	if *label == "" {
		*label = ir.Distinct(stem, func(name string) bool { return f.labels[name] })
		f.labels[*label] = true
	}
	f.emit(&ir.Goto{Label: *label})
}

// repeated returns the body of the innermost loop.
func (f *function) repeated(trips int, body func()) *ir.Block {
	const most = 1 << 16
	target, outer := f.around[len(f.around)-1], f.repeats
	f.repeats = min(outer*min(trips, most), most)
	f.spend(1)
	block := f.block(body)
	if f.repeats = outer; target.next != "" {
		return ir.Seq(block, &ir.Label{Name: target.next})
	}
	return block
}

func (f *function) loop(s *ast.ForStmt, label types.Object) {
	f.within(&jumpTarget{label: label, isLoop: true}, func() {
		f.statement(s.Init, nil)
		loop := &ir.Loop{Init: ir.Seq(), Cond: ir.Truth(true)}
		loop.Head = f.block(func() {
			if s.Cond != nil {
				loop.Cond = f.condition(s.Cond)
			}
		})
		loop.Body = f.repeated(usualTrips, func() { f.statements(s.Body.List) })
		loop.Post = f.block(func() { f.statement(s.Post, nil) })
		f.emit(loop)
	})
}

func (f *function) ranging(s *ast.RangeStmt, label types.Object) {
	f.within(&jumpTarget{label: label, isLoop: true}, func() {
		var elements ir.Expr
		f.typeAt(s.X)
		count := f.rangedOver(s)
		if ir.ScalarOf(count.Type()) == 0 {
			// The loop sees an array or a slice as it was, but an array behind a pointer as it is.
			if _, isArray := f.goType(s.X).Underlying().(*types.Array); !ir.IsPointer(count.Type()) && (!isArray || s.Value != nil && !isShared(count)) {
				count = f.copied(count)
			}
			elements, count = elementsOf(pointee(count))
		}
		count = f.copied(count)
		t, trips := ir.ScalarOf(count.Type()), int64(usualTrips)
		if n, known := ir.IntValue(count); known {
			trips = max(n, 0)
		}
		counter := ir.NewLocal("each", t)
		body := f.repeated(int(trips), func() {
			left, values := []ast.Expr{s.Key, s.Value}, []ir.Expr{ir.Ref(counter), nil}
			if elements != nil {
				values[1] = ir.At(elements, ir.Ref(counter))
			}
			f.store(left, f.targets(left), values)
			f.statements(s.Body.List)
		})
		f.emit(ir.Count(counter, ir.Number(t, 0), count, ir.Number(t, 1), body.Stmts...))
	})
}

// rangedOver returns a loop's operand. Go takes just the length of an array if that needs no call and no element is wanted.
func (f *function) rangedOver(s *ast.RangeStmt) ir.Expr {
	array, isArray := f.goType(s.X).Underlying().(*types.Array)
	f.visit(s.X, func(e ast.Expr) bool {
		_, isCall := e.(*ast.CallExpr)
		isArray = isArray && (!isCall || !f.isOrdered(e))
		return true
	})
	if isArray && s.Value == nil {
		return ir.Int(array.Len())
	}
	return f.expr(s.X)
}

func (f *function) switching(s *ast.SwitchStmt, label types.Object) {
	var clauses []*ast.CaseClause
	for _, clause := range s.Body.List {
		clause, _ := clause.(*ast.CaseClause)
		clauses = append(clauses, clause)
	}
	run := func(from int) {
		for _, clause := range clauses[from:] {
			f.scoped(func() { f.statements(clause.Body) })
			if len(clause.Body) == 0 || !fallsThrough(clause.Body[len(clause.Body)-1]) {
				return
			}
		}
	}
	f.within(&jumpTarget{label: label}, func() {
		f.statement(s.Init, nil)
		matches := f.condition
		if s.Tag != nil {
			tag := f.copied(f.expr(s.Tag))
			matches = func(e ast.Expr) ir.Expr { return f.equal(tag, f.expr(e), f.goType(s.Tag), e.Pos()) }
		}
		var try func(int)
		try = func(i int) {
			switch {
			case i == len(clauses):
				if otherwise := slices.IndexFunc(clauses, func(c *ast.CaseClause) bool { return c.List == nil }); otherwise >= 0 {
					run(otherwise)
				}
			case clauses[i].List == nil:
				try(i + 1)
			default:
				cond := matches(clauses[i].List[0])
				for _, e := range clauses[i].List[1:] {
					cond = f.lazily(ir.Or, cond, func() ir.Expr { return matches(e) })
				}
				f.either(cond, func() { run(i) }, func() { try(i + 1) })
			}
		}
		try(0)
	})
}

func fallsThrough(s ast.Stmt) bool {
	if labelled, ok := s.(*ast.LabeledStmt); ok {
		return fallsThrough(labelled.Stmt)
	}
	branch, ok := s.(*ast.BranchStmt)
	return ok && branch.Tok == token.FALLTHROUGH
}
