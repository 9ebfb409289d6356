package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// where lowers a WHERE among the elements that within holds, or all if that is nil.
func (l *lowerer) where(s *syntax.If, within *value) {
	mask := l.array(s.Cond)
	restricted := func(holds bool) *value {
		test := mask
		return &value{typ: test.typ, shape: test.shape, at: func(index []ir.Expr) ir.Expr {
			own := truth(test.at(index))
			if !holds {
				own = ir.Negate(own)
			}
			if within != nil {
				return ir.Bin(ir.And, truth(within.at(index)), own)
			}
			return own
		}}
	}
	var assign *syntax.Assign
	if len(s.Then.Stmts) == 1 && len(s.Else.Stmts) == 0 {
		assign, _ = s.Then.Stmts[0].(*syntax.Assign)
	}
	if assign == nil || l.sharesName(assign.Place, s.Cond) && !l.isPointwise(assign, mask) {
		saved := l.temporaryArray("mask", typ{class: syntax.Boolean, kind: 4}, mask.shape)
		l.assignArray(saved, mask, within)
		mask = saved
	}
	for i, body := range []syntax.Body{s.Then, s.Else} {
		for _, inner := range body.Stmts {
			switch inner := inner.(type) {
			case *syntax.Assign:
				l.assignArray(l.array(inner.Place), l.expr(inner.Value), restricted(i == 0))
			case *syntax.If:
				l.where(inner, restricted(i == 0))
			}
		}
	}
}

// forall lowers a FORALL, whose counters are dimensions of each assignment in it.
func (l *lowerer) forall(s *syntax.Do) {
	var shape, firsts, steps []ir.Expr
	for _, c := range s.Counters {
		first, step := l.index(c.Lower), l.indexOr(c.Step, ir.Int(1))
		shape, firsts, steps = append(shape, trips(first, l.index(c.Upper), step)), append(firsts, first), append(steps, step)
	}
	outer := l.scope
	at := func(index []ir.Expr) *scope {
		counters := map[string]value{}
		for d, c := range s.Counters {
			t := outer.counterType(c.Name.Name)
			counters[c.Name.Name] = scalarValue(t, ir.Cast(t.mustBeScalar(), stepped(firsts[d], steps[d], index[d])))
		}
		return outer.with(counters)
	}
	for _, inner := range s.Body.Stmts {
		assign, ok := inner.(*syntax.Assign)
		if !ok || assign.Points || len(s.Body.Stmts) > 1 && slices.ContainsFunc(syntax.Exprs(s), func(e syntax.Expr) bool { return l.sharesName(assign.Place, e) }) {
			unsupported("a FORALL with more than assignments, or that changes its own bounds")
		}
		var sample value
		unknown := slices.Repeat([]ir.Expr{ir.Ref(ir.NewLocal("counter", ir.Int64))}, len(shape))
		l.capture(func() { l.within(at(unknown), func() { sample = l.expr(assign.Place) }) })
		if sample.mustBeScalar(); slices.ContainsFunc(sample.sized(), func(extent ir.Expr) bool { return ir.Any(extent, isTemporary) }) {
			unsupported("a FORALL of sections that vary in length")
		}
		rank := len(sample.shape)
		l.assignAll(slices.Concat(sample.shape, shape), sample.typ, sample.mayOverlap, false, func(index []ir.Expr, store func(place, value func() ir.Expr)) {
			l.within(at(index[rank:]), func() {
				var wanted ir.Expr = ir.Truth(true)
				if s.While != nil {
					wanted = truth(l.expr(s.While).scalar())
				}
				l.when(wanted, func() {
					store(func() ir.Expr { return l.expr(assign.Place).at(index[:rank]) },
						func() ir.Expr { return converted(l.expr(assign.Value), sample.typ).at(index[:rank]) })
				})
			})
		})
	}
}

// sharesName reports whether an expression may read what an assignment to place changes.
func (l *lowerer) sharesName(place, e syntax.Expr) bool {
	read := l.mentions(e)
	return slices.ContainsFunc(l.mentions(syntax.Root(place)), func(sym *ir.Symbol) bool { return slices.Contains(read, sym) || l.isShared(sym, nil) })
}

// isPointwise reports whether a mask reads what an assignment changes only at the element in hand.
func (l *lowerer) isPointwise(assign *syntax.Assign, mask value) bool {
	var place value
	nest := l.inline(func() {
		place = l.array(assign.Place)
		l.each(mask.shape, func(index []ir.Expr) {
			l.when(truth(mask.at(index)), func() { l.set(place.at(index), ir.Number(place.typ.scalar(), 0)) })
		})
	})
	return !l.conflicts(nest, place.mayOverlap)
}
