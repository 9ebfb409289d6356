package poly

import (
	"maps"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// largestForwarded bounds the growth of expressions, in nodes.
const largestForwarded = 100

// forwarder replaces temporaries by their definitions, so that subscripts speak
// of counters and updates show their operands.
type forwarder struct {
	*forwarding
	// region and nest hold what the whole region, and the current outermost loop, write.
	region, nest changes
	counters     []*ir.Symbol
	reads        map[*ir.Symbol]int
	declared     map[*ir.Symbol]bool
	// indices are the variables that subscripts and bounds are computed from, and tested those that conditions are.
	indices, tested map[*ir.Symbol]bool
	// folded are the [foldedOperands], and unrollable the counters of the short loops around.
	folded     map[*ir.Symbol]bool
	unrollable []*ir.Symbol
	// scope is the code over which a value must stay the same: the current outermost loop, or the region.
	scope, body ir.Stmt
	// boundIn holds the scope of each variable's binding, or the region if any had that.
	boundIn map[*ir.Symbol]ir.Stmt
}

// forwarding is what the rounds of forwarding over one region have in common.
type forwarding struct {
	source Source
	// entry maps each stand-in for a variable's value on entry to that variable.
	entry map[*ir.Symbol]ir.Expr
	moved []movedRead
}

// movedRead is a read of memory that was moved later, in the belief that nothing in scope writes it.
type movedRead struct {
	read  ir.Expr
	scope ir.Stmt
}

type bindings map[*ir.Symbol]ir.Expr

// forward rewrites body, a copy of the source's statements.
func (all *forwarding) forward(body *ir.Block) {
	source := all.source
	f := &forwarder{forwarding: all, region: changesOf(body), reads: readCounts(body), scope: body, body: body, boundIn: map[*ir.Symbol]ir.Stmt{}}
	f.nest, f.declared = f.region, map[*ir.Symbol]bool{}
	ir.Walk(body, func(s ir.Stmt) bool {
		f.declared[ir.Declared(s)] = true
		return true
	})
	f.indices, f.tested, f.folded = feeding(body, false), feeding(body, true), foldedOperands(body)
	known := bindings{}
	for sym := range f.region.variables {
		if isIndexType(sym.Type) && !source.Facts.Exposed(sym) && source.LiveIn(sym) {
			standIn := ir.NewLocal(sym.Name+"_start", sym.Type)
			known[sym], f.entry[standIn] = ir.Ref(standIn), ir.Ref(sym)
		}
	}
	f.stmt(body, known)
	for removeDead(source, body) {
	}
}

// confirm bails out if a read was moved past a store to the same array. While pointers and
// structures were still being resolved, that store may have gone by another name.
func (all *forwarding) confirm(m *Model) {
	stored := map[ir.Stmt]changes{}
	for _, moved := range all.moved {
		if _, done := stored[moved.scope]; !done {
			scope := ir.Clone(moved.scope)
			ir.SubstituteIn(scope, all.entry)
			stored[moved.scope] = changesOf(scope)
		}
		if read := ir.Substitute(moved.read, all.entry); stored[moved.scope].overwrites(read) {
			m.MovedLoad = true
			remark.Bail(read.Pos(), "it keeps a value of `%s` while it writes that under another name", nameOf(read))
		}
	}
}

// feeding returns the variables from which the subscripts and loop bounds in body, or else its conditions, are computed.
func feeding(body ir.Stmt, conditions bool) map[*ir.Symbol]bool {
	var uses []ir.Expr
	ir.Walk(body, func(s ir.Stmt) bool {
		_, counts := s.(*ir.For)
		for _, slot := range ir.Slots(s) {
			ir.Visit(*slot, func(e ir.Expr) {
				if index, ok := e.(*ir.Index); ok && !conditions {
					uses = append(uses, index.At)
				} else if counts && !conditions || conditions && e.Type() == ir.Bool {
					uses = append(uses, e)
				}
			})
		}
		return true
	})
	return sourcesOf(body, uses, isIndexType)
}

// sourcesOf returns the variables from which body computes uses, as far as their types are wanted.
func sourcesOf(body ir.Stmt, uses []ir.Expr, wanted func(ir.Type) bool) map[*ir.Symbol]bool {
	definitions, found := definitionsIn(body), map[*ir.Symbol]bool{}
	for ; len(uses) > 0; uses = uses[1:] {
		ir.Visit(uses[0], func(e ir.Expr) {
			if sym := ir.SymbolOf(e); sym != nil && !found[sym] && wanted(sym.Type) {
				found[sym], uses = true, append(uses, definitions[sym]...)
			}
		})
	}
	return found
}

// definitionsIn returns the expressions from which body sets each variable.
func definitionsIn(body ir.Stmt) map[*ir.Symbol][]ir.Expr {
	definitions := map[*ir.Symbol][]ir.Expr{}
	ir.Walk(body, func(s ir.Stmt) bool {
		for _, slot := range ir.Slots(s) {
			if sym := ir.Defined(s); ir.SymbolOf(*slot) != sym {
				definitions[sym] = append(definitions[sym], *slot)
			}
		}
		return true
	})
	return definitions
}

func isIndexType(t ir.Type) bool { return ir.ScalarOf(t).IsInteger() || ir.IsPointer(t) }

func (known bindings) forget(s ir.Stmt) {
	for sym := range changesOf(s).variables {
		delete(known, sym)
	}
}

func (f *forwarder) stmt(s ir.Stmt, known bindings) {
	switch s := s.(type) {
	case *ir.Block:
		for _, child := range s.Stmts {
			f.stmt(child, known)
		}
	case *ir.Declare:
		if s.Init != nil {
			s.Init = f.expr(s.Init, known, false)
		}
		f.bind(s.Symbol, s.Init, known)
		f.resolveBounds(s.Symbol.Type, known)
	case *ir.Assign:
		if isMemory(s.Place) {
			s.Place = f.expr(s.Place, known, false)
		}
		s.Value = f.expr(s.Value, known, false)
		if ir.Any(s.Value, func(e ir.Expr) bool { return ir.Equal(e, s.Place) }) {
			s.Value = f.expr(s.Value, known, true)
		}
		if sym := ir.SymbolOf(s.Place); sym != nil {
			f.bind(sym, s.Value, known)
		}
	case *ir.For:
		f.counted(s, known)
	case *ir.If:
		f.branch(s, known)
	default:
		f.compound(s, known)
	}
}

// resolveBounds makes the variables in the bounds of t stand for their values, where those hold
// throughout the region. Types are not rewritten, and such a variable is never assigned again.
func (f *forwarder) resolveBounds(t ir.Type, known bindings) {
	for _, bound := range ir.Bounds(t) {
		ir.Visit(bound, func(e ir.Expr) {
			if value := f.expr(e, known, false); ir.SymbolOf(e) != nil && value != e && f.region.spares(value, noSymbol) {
				f.entry[ir.SymbolOf(e)] = ir.Substitute(value, f.entry)
			}
		})
	}
}

func (f *forwarder) counted(s *ir.For, known bindings) {
	s.Start = f.expr(s.Start, known, false)
	known.forget(s)
	s.Limit, s.Step = f.expr(s.Limit, known, false), f.expr(s.Step, known, false)
	outside := *f
	if len(f.counters) == 0 {
		f.nest, f.scope = changesOf(s), s
	}
	if f.counters = append(f.counters, s.Counter); f.mayBeUnrolled(s) {
		f.unrollable = append(f.unrollable, s.Counter)
	}
	f.stmt(s.Body, maps.Clone(known))
	*f = outside
}

// branch keeps track of a variable that the arms set differently, as a clamp does, as a choice between its values.
func (f *forwarder) branch(s *ir.If, known bindings) {
	s.Cond = f.expr(s.Cond, known, false)
	then, otherwise := maps.Clone(known), maps.Clone(known)
	f.stmt(s.Then, then)
	f.stmt(s.Else, otherwise)
	for sym := range changesOf(s).variables {
		var value ir.Expr
		if then[sym] != nil && otherwise[sym] != nil && f.indices[sym] {
			value = &ir.Select{Node: s.Node, Cond: s.Cond, Then: then[sym], Else: otherwise[sym]}
		}
		f.bind(sym, value, known)
	}
}

// compound handles the statements whose parts may run in any order, or not at all.
func (f *forwarder) compound(s ir.Stmt, known bindings) {
	if _, repeats := s.(*ir.Loop); repeats {
		known.forget(s)
	}
	for _, slot := range ir.Slots(s) {
		*slot = f.expr(*slot, known, false)
	}
	if _, jumps := s.(*ir.Switch); jumps {
		known.forget(s)
		ir.RewriteExprs(s, func(e ir.Expr) ir.Expr { return f.expr(e, known, false) })
		return
	}
	for _, child := range ir.Children(s) {
		f.stmt(child, maps.Clone(known))
	}
	known.forget(s)
}

// expr substitutes the index-like temporaries in e and, in an update, also those that hold its operands.
func (f *forwarder) expr(e ir.Expr, known bindings, inUpdate bool) ir.Expr {
	sym := ir.SymbolOf(e)
	if value := known[sym]; value != nil && (f.isIndex(sym, value) || inUpdate && f.reads[sym] == 1) {
		visitReads(value, false, func(read ir.Expr, _ bool) {
			if sym := ir.SymbolOf(read); sym == nil || f.source.Facts.Exposed(sym) {
				f.moved = append(f.moved, movedRead{read, f.boundIn[ir.SymbolOf(e)]})
			}
		})
		return value
	}
	e = ir.MapOperands(e, func(operand ir.Expr) ir.Expr { return f.expr(operand, known, inUpdate) })
	f.checkForesight(e)
	e = f.withLiteralExponent(e)
	f.checkExponent(e)
	// *&x, as an inlined helper leaves it, is x.
	if index, ok := e.(*ir.Index); ok {
		address, isAddress := index.Base.(*ir.Address)
		if at, isConstant := ir.IntValue(index.At); isAddress && isConstant && at == 0 {
			return address.Of
		}
		if isAddress && f.declares(address.Of) {
			return elementAfter(address.Of, index)
		}
	}
	return e
}

// declares reports whether place is part of a variable that lives inside the region.
func (f *forwarder) declares(place ir.Expr) bool {
	variable, _ := ir.RootOf(place)
	return variable != nil && f.declared[variable]
}

// elementAfter restates access, which is (&first)[at], as an element of first's own array, if it cannot be meant to leave a row.
func elementAfter(first ir.Expr, access *ir.Index) ir.Expr {
	element, ok := first.(*ir.Index)
	if !ok {
		return access
	}
	at := ir.Bin(ir.Add, ir.Cast(ir.Int64, element.At), ir.Cast(ir.Int64, access.At))
	row, _ := element.Base.Type().(ir.Array)
	offset, isFixed := ir.IntValue(at)
	length, _ := ir.IntValue(row.Extent)
	if _, isRow := element.Base.(*ir.Index); isRow && (!isFixed || offset < 0 || offset >= length) {
		return access
	}
	return &ir.Index{Node: access.Node, Base: element.Base, At: at}
}

func (f *forwarder) bind(sym *ir.Symbol, value ir.Expr, known bindings) {
	delete(known, sym)
	if value != nil && !f.source.Facts.Exposed(sym) && sizeOf(value) <= largestForwarded &&
		f.isStable(value) && (f.isIndex(sym, value) || !ir.Any(value, isCostly) && (!f.source.KeepsLoads || !ir.Any(value, isLoad))) {
		known[sym] = value
		if f.boundIn[sym] != f.body {
			f.boundIn[sym] = f.scope
		}
	}
}

// isStable reports whether value stays the same for the rest of the innermost loop's iteration.
func (f *forwarder) isStable(value ir.Expr) bool {
	isCounter := func(sym *ir.Symbol) bool { return slices.Contains(f.counters, sym) }
	return f.nest.spares(value, isCounter)
}

// isIndex reports whether the model needs to see value in place of sym: in a pointer, a subscript, a bound,
// an affine condition or an operation that a compiler may fold.
func (f *forwarder) isIndex(sym *ir.Symbol, value ir.Expr) bool {
	if ir.IsPointer(sym.Type) || f.indices[sym] || ir.SymbolOf(value) != nil && isIndexType(sym.Type) || f.folded[sym] && f.isForeseeable(value) {
		return true
	}
	return f.tested[sym] && !ir.Any(value, func(e ir.Expr) bool {
		return (isLoad(e) || ir.ScalarOf(e.Type()).IsFloat()) && !f.region.spares(e, noSymbol)
	})
}

func isCostly(e ir.Expr) bool {
	_, calls := e.(*ir.Apply)
	b, ok := e.(*ir.Binary)
	return calls || ok && (b.Op == ir.Div || b.Op == ir.Rem)
}

func readCounts(body ir.Stmt) map[*ir.Symbol]int {
	reads := map[*ir.Symbol]int{}
	ir.VisitExprs(body, func(e ir.Expr) { reads[ir.SymbolOf(e)]++ })
	ir.Walk(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			reads[ir.SymbolOf(s.Place)]--
		case *ir.For:
			reads[s.Counter]++
		}
		return true
	})
	return reads
}

// removeDead deletes the definitions of variables that nothing reads, and reports whether there were any.
func removeDead(source Source, body *ir.Block) bool {
	reads, removed := readCounts(body), false
	ir.Walk(body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			before := len(block.Stmts)
			block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool {
				if branch, ok := s.(*ir.If); ok {
					return len(branch.Then.Stmts)+len(branch.Else.Stmts) == 0
				}
				_, isCall := s.(*ir.Call)
				sym := ir.Defined(s)
				return !isCall && sym != nil && reads[sym] == 0 && !source.LiveOut(sym)
			})
			removed = removed || len(block.Stmts) < before
		}
		return true
	})
	return removed
}
