package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// recordStrip is short enough to stay in the first-level cache, and long enough to pay for testing it.
const recordStrip = 128

// skippingStrips speeds up an innermost loop that only looks for records, as a search for a maximum does. Vectors
// test whether a strip has any, and only then is it searched in order. It returns any other loop as it is.
func skippingStrips(loop *ir.For, row schedule.Row, stmts []*poly.Statement) *ir.For {
	body := tidy(ir.Clone(loop.Body)).Stmts
	if len(body) == 0 || loop.Hint != ir.NoHint || row.Descending || slices.ContainsFunc(stmts, func(s *poly.Statement) bool {
		return !schedule.Vectorizable(s) || !schedule.RunsLong(row, s) || slices.ContainsFunc(s.Accesses, func(a *poly.Access) bool { return !a.IsAffine() })
	}) {
		return loop
	}
	values, changes := body[:len(body)-1], changesRecord(body[len(body)-1], loop.Counter)
	if changes == nil || slices.ContainsFunc(values, func(s ir.Stmt) bool {
		declare, ok := s.(*ir.Declare)
		return !ok || declare.Init == nil || ir.Any(declare.Init, poly.MayTrap)
	}) {
		return loop
	}
	strip, found := ir.NewLocal(loop.Counter.Name+"_strip", ir.Int64), ir.Ref(ir.NewLocal("records", ir.Int64))
	end := ir.Let(loop.Counter.Name+"_stop", ir.Bin(ir.Min, ir.Bin(ir.Add, ir.Ref(strip), ir.Int(recordStrip)), loop.Limit))
	over := func(body ...ir.Stmt) ir.Stmt {
		return ir.Count(loop.Counter, ir.Ref(strip), ir.Ref(end.Symbol), ir.Int(1), body...)
	}
	count := &ir.Assign{Place: found, Value: ir.Bin(ir.Add, found, &ir.Select{Cond: changes, Then: ir.Int(1), Else: ir.Int(0)})}
	return ir.Count(strip, loop.Start, loop.Limit, ir.Int(recordStrip), slices.Concat(
		[]ir.Stmt{end, &ir.Declare{Symbol: found.Symbol, Init: ir.Int(0)}, over(append(slices.Clip(values), count)...)},
		ir.When(ir.Bin(ir.Gt, found, ir.Int(0)), over(loop.Body.Stmts...)))...)
}

// changesRecord returns a test that holds whenever s changes anything, if it compares a real with one that it keeps. Otherwise it returns nil.
func changesRecord(s ir.Stmt, counter *ir.Symbol) ir.Expr {
	var record, test ir.Expr
	switch s := s.(type) {
	case *ir.If:
		for _, child := range s.Then.Stmts {
			if assign, ok := child.(*ir.Assign); ok && len(s.Else.Stmts) == 0 && slices.ContainsFunc(ir.Operands(s.Cond), func(e ir.Expr) bool { return ir.Equal(e, assign.Place) }) {
				record, test = assign.Place, s.Cond
			}
		}
	case *ir.Assign:
		record, test = s.Place, changeBy(s)
	}
	comparison, ok := test.(*ir.Binary)
	if negation, negated := test.(*ir.Unary); negated {
		comparison, ok = negation.X.(*ir.Binary)
	}
	if !ok || comparison.Op < ir.Lt || comparison.Op > ir.Ge || !ir.ScalarOf(record.Type()).IsReal() || ir.Mentions(record, counter) ||
		ir.Equal(comparison.X, record) == ir.Equal(comparison.Y, record) || ir.Any(test, poly.MayTrap) {
		return nil
	}
	return test
}

func changeBy(s *ir.Assign) ir.Expr {
	switch value := s.Value.(type) {
	case *ir.Select:
		if ir.Equal(value.Else, s.Place) {
			return value.Cond
		}
		if ir.Equal(value.Then, s.Place) {
			return ir.Negate(value.Cond)
		}
	case *ir.Apply:
		at := slices.IndexFunc(value.Args, func(arg ir.Expr) bool { return ir.Equal(arg, s.Place) })
		if op, extreme := map[ir.Intrinsic]ir.Op{ir.FMax: ir.Gt, ir.FMin: ir.Lt}[value.Func]; extreme && at >= 0 {
			return ir.Negate(ir.Bin(op, s.Place, value.Args[1-at]))
		}
	}
	return nil
}
