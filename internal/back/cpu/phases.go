package cpu

import (
	"slices"

	"heddle/internal/ir"
)

// straightRun sorts statements that the same lanes run into as few phases as their dependences allow.
type straightRun struct {
	*lockstep
	mask ir.Expr
	// levels holds the phases to be. Those at even indices run a lane at a time.
	levels [][]ir.Stmt
	// taken holds the parts that were taken out of statements, while their values stay the same.
	taken []*ir.Declare
	// shared holds the elements and the calls that are the same in all the lanes, and are evaluated once if any lane runs.
	shared []ir.Stmt
	// batched holds the calls that the runtime makes for all the lanes at once.
	batched []ir.Stmt
}

// add adds s, and before it the parts of it that suit no vector.
func (r *straightRun) add(s ir.Stmt) {
	if slots := ir.Slots(s); len(slots) > 0 && !ir.IsLoop(s) {
		*slots[0] = r.takeOut(*slots[0])
	}
	if assign, ok := s.(*ir.Assign); ok && r.isScalar(assign.Place) {
		assign.Value = r.computed("value", assign.Value)
	}
	r.place(s, r.needsPhases(s))
}

// addInOrder adds an update that the lanes must make one after another, and before it what that needs from each.
func (r *straightRun) addInOrder(s ir.Stmt) {
	if assign, ok := s.(*ir.Assign); ok {
		isShared := func(e ir.Expr) bool {
			return slices.Contains(r.written, ir.SymbolOf(e)) && !slices.Contains(r.own, ir.SymbolOf(e))
		}
		var terms func(e ir.Expr) ir.Expr
		terms = func(e ir.Expr) ir.Expr {
			switch {
			case !ir.Any(e, isShared):
				return r.computed("term", r.takeOut(e))
			case ir.IsLazy(e) || ir.IsPlace(e):
				return e
			}
			return ir.MapOperands(e, terms)
		}
		assign.Value = terms(assign.Value)
	}
	r.place(s, true)
}

// takeOut returns e with variables for the calls and the scattered reads that it is sure to make.
func (r *straightRun) takeOut(e ir.Expr) ir.Expr {
	if r.isSharedLoad(e) && !ir.Equal(r.mask, ir.Int(1)) || r.isSharedCall(e) {
		load := ir.Let(nameFor(e)+"_shared", e)
		r.shared = append(r.shared, load)
		return ir.Ref(load.Symbol)
	}
	lazy, first := ir.IsLazy(e), true
	isScalar, batched := r.isScalar(e), r.inRuntime(e)
	if !ir.IsPlace(e) {
		e = ir.MapOperands(e, func(operand ir.Expr) ir.Expr {
			if lazy && !first {
				return operand
			}
			if first, operand = false, r.takeOut(operand); batched {
				return ir.Ref(r.once("argument", operand, false).Symbol)
			} else if isScalar {
				return r.computed("argument", operand)
			}
			return operand
		})
	}
	if !isScalar {
		return e
	}
	result := r.once(nameFor(e), e, true)
	if batched {
		r.batched = append(r.batched, result)
	}
	return ir.Ref(result.Symbol)
}

// once returns the declaration of a variable that holds e, which may be there already.
func (r *straightRun) once(name string, e ir.Expr, scalar bool) *ir.Declare {
	if at := slices.IndexFunc(r.taken, func(earlier *ir.Declare) bool { return ir.Equal(earlier.Init, e) }); at >= 0 {
		return r.taken[at]
	}
	result := r.variable(name, e)
	r.place(result, scalar || r.needsPhases(result))
	r.taken = append(r.taken, result)
	return result
}

func nameFor(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Apply:
		return string(e.Func) + "_value"
	case *ir.Field:
		return nameFor(e.Base) + "_" + e.Member.Name
	case *ir.Var:
		return e.Symbol.Name
	case *ir.Binary:
		return "product"
	}
	return nameFor(ir.Operands(e)[0])
}

// computed returns e, or if it takes any work a variable that a vector phase sets to it.
func (r *straightRun) computed(name string, e ir.Expr) ir.Expr {
	if len(ir.Operands(e)) == 0 {
		return e
	}
	declare := r.variable(name, e)
	r.place(declare, r.needsPhases(declare))
	return ir.Ref(declare.Symbol)
}

// place puts s in the first phase of its kind that it can run in.
func (r *straightRun) place(s ir.Stmt, scalar bool) {
	reads, writes := r.uses(s)
	r.taken = slices.DeleteFunc(r.taken, func(earlier *ir.Declare) bool {
		return slices.ContainsFunc(writes, func(sym *ir.Symbol) bool { return ir.Mentions(earlier.Init, sym) })
	})
	level := 0
	for i, stmts := range r.levels {
		if theirReads, theirWrites := r.uses(ir.Seq(stmts...)); len(stmts) > 0 && (meet(writes, theirReads) || meet(reads, theirWrites) || meet(writes, theirWrites)) {
			level = i
		}
	}
	// A declaration alone suits any phase.
	if scalar != (level%2 == 0) && doesSomething(s) {
		level++
	}
	for len(r.levels) <= level {
		r.levels = append(r.levels, nil)
	}
	r.levels[level] = append(r.levels[level], s)
}

func meet(a, b []*ir.Symbol) bool {
	return slices.ContainsFunc(a, func(sym *ir.Symbol) bool { return slices.Contains(b, sym) })
}

// uses returns the variables that s reads and writes. A pointer stands for what it leads to, which the guards keep apart from the rest.
func (r *straightRun) uses(s ir.Stmt) (reads, writes []*ir.Symbol) {
	read := func(e ir.Expr) {
		if sym := ir.SymbolOf(e); sym != nil {
			reads = append(reads, sym)
		}
	}
	ir.Visit(r.mask, read)
	ir.VisitExprs(s, read)
	return reads, writtenIn(s)
}

func writtenIn(s ir.Stmt) (writes []*ir.Symbol) {
	ir.Walk(s, func(s ir.Stmt) bool {
		if assign, ok := s.(*ir.Assign); ok {
			root := assign.Place
			for len(ir.Operands(root)) > 0 {
				root = ir.Operands(root)[0]
			}
			writes = append(writes, ir.SymbolOf(root))
		} else if sym := ir.Defined(s); sym != nil {
			writes = append(writes, sym)
		}
		return true
	})
	return writes
}

func (r *straightRun) hasScalarPhase() bool {
	for i := 0; i < len(r.levels); i += 2 {
		if slices.ContainsFunc(r.levels[i], doesSomething) {
			return true
		}
	}
	return false
}

// doesSomething reports whether s is more than a bare declaration.
func doesSomething(s ir.Stmt) bool { return len(ir.Slots(s)) > 0 || len(ir.Children(s)) > 0 }

// flush returns the phases, and starts afresh.
func (r *straightRun) flush() (code []ir.Stmt) {
	var bits ir.Expr
	var test []ir.Stmt
	if !ir.Equal(r.mask, ir.Int(1)) && (len(r.shared) > 0 || r.hasScalarPhase()) {
		bits, test = r.laneBits(r.mask)
	}
	for i, stmts := range r.levels {
		if i%2 == 0 {
			code = append(code, r.scalarPhases(stmts, bits)...)
		} else if len(stmts) > 0 {
			code = append(code, r.phase(r.mask, ir.Independent, stmts...))
		}
	}
	if code = slices.Concat(r.shared, code); bits != nil {
		code = slices.Concat(test, ir.When(hasAny(bits), code...))
	}
	r.levels, r.taken, r.shared = nil, nil, nil
	return code
}
