package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// move returns the two ends of a pointer assignment or a call of MOVE_ALLOC, or nils.
func (s *scope) move(stmt syntax.Stmt) (to, from syntax.Expr) {
	if assign, ok := stmt.(*syntax.Assign); ok && assign.Points {
		return assign.Place, assign.Value
	}
	call, ok := stmt.(*syntax.Call)
	if !ok || len(call.Args) != 2 {
		return nil, nil
	}
	if name, ok := call.Callee.(*syntax.Name); !ok || name.Name != "move_alloc" || s.lookup(name.Name) != nil {
		return nil, nil
	}
	if call.Args[0].Keyword == "to" {
		return call.Args[0].Value, call.Args[1].Value
	}
	return call.Args[1].Value, call.Args[0].Value
}

// rotation returns one statement for the first few if they pass some arrays round through a spare one, or nil.
// If the arrays have the same bounds, only their addresses change.
func (l *lowerer) rotation(stmts []syntax.Stmt) (swap ir.Stmt, length int) {
	to, from := l.move(stmts[0])
	name, ok := to.(*syntax.Name)
	if !ok {
		return nil, 0
	}
	spare := l.variable(name)
	if !spare.isAutomatic() || spare.dummy || spare.result || spare.mentions != spare.parked || spare.mentions != 2*l.rotationsOf(spare) {
		return nil, 0
	}
	var ring []*storage
	if remark.Catch(func() {
		array := func(e syntax.Expr) *storage {
			var v value
			if steps := l.capture(func() { v = l.expr(e) }); len(steps) > 0 || v.whole == nil || v.whole.variable.Binding < ir.Allocatable || v.shape == nil ||
				ir.Any(dataOf(v.whole), mayFault) || l.config.Redeclares && !v.whole.isOwned() {
				unsupported("such an array")
			}
			return v.whole
		}
		for ; len(ring) == 0 || !l.names(from, spare); length++ {
			if ring = append(ring, array(from)); length+1 == len(stmts) || stmts[length+1].Header().Label != 0 {
				unsupported("no rotation")
			}
			if to, from = l.move(stmts[length+1]); to == nil || !ir.Equal(dataOf(array(to)), dataOf(ring[length])) {
				unsupported("no rotation")
			}
		}
	}) != nil || len(ring) < 2 {
		return nil, 0
	}
	span := l.span(syntax.Range{Start: stmts[0].Header().Start, End: stmts[length].Header().End})
	defer func(outer ir.Node) { l.here = outer }(l.here)
	l.here = ir.Node{Span: ir.Span{File: span.File, Line: span.Line, EndLine: span.EndLine}}
	steps := l.capture(func() { l.rotate(spare.name, ring) })
	return &ir.Block{Node: ir.Node{Span: span}, Stmts: steps, Inline: true}, length + 1
}

func (l *lowerer) names(e syntax.Expr, wanted *entity) bool {
	name, ok := e.(*syntax.Name)
	return ok && l.lookup(name.Name) == wanted
}

// rotationsOf counts the runs of moves in the procedure that start by filling a variable and end by emptying it.
func (l *lowerer) rotationsOf(spare *entity) (count int) {
	isFull := false
	syntax.Walk(func(s syntax.Stmt) {
		to, from := l.move(s)
		if isFull && l.names(from, spare) {
			count++
		}
		isFull = to != nil && s.Header().Label == 0 && isFull && !l.names(from, spare) || l.names(to, spare)
	}, l.owner.unit.Body.Stmts...)
	return count
}

func dataOf(s *storage) ir.Expr { return ir.Uncast(s.place) }

func (l *lowerer) rotate(spare string, ring []*storage) {
	rare := &ir.Opaque{Node: l.here, What: "a swap of arrays whose bounds may differ", Unless: ir.Truth(true)}
	parts := func(s *storage) []ir.Expr {
		if ir.SymbolOf(s.place) == nil {
			return slices.Concat(s.lower, s.extent, s.pitch, []ir.Expr{nil})
		}
		return slices.Concat(s.lower, s.extent, s.pitch, ir.Operands(s.exists))
	}
	cycle := func(places []ir.Expr) {
		first := l.temporary(spare, places[0])
		for i, place := range places {
			if next := append(places[1:len(places):len(places)], first)[i]; ir.SameType(place.Type(), next.Type()) {
				l.set(place, next)
			} else {
				l.set(place, ir.Cast(place.Type(), next))
			}
		}
	}
	var data []ir.Expr
	for _, s := range ring {
		root, _ := path(s.place)
		data, rare.Mentions = append(data, dataOf(s)), slices.Concat(rare.Mentions, s.symbols, []*ir.Symbol{root})
		for i, part := range parts(s) {
			if other := parts(ring[0])[i]; part != nil && other != nil && !ir.Equal(part, other) {
				rare.Unless = ir.Bin(ir.And, rare.Unless, ir.Bin(ir.Eq, part, other))
			}
		}
	}
	if cycle(data); !l.config.Redeclares {
		l.add(rare)
		return
	}
	l.when(ir.Negate(rare.Unless), func() {
		l.add(ir.CallOf("heddle_unexpected", &ir.Text{Value: "the arrays that are swapped have different bounds"}))
	})
}
