package adjoint

import (
	"cmp"
	"slices"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/shadow"
	"heddle/internal/ir"
)

// reversal is the adjoint of one statement. It reads values as they were before that, or with after, as it left them.
type reversal struct {
	stmts []ir.Stmt
	after bool
}

func reverseStatements(s *shadow.Shadows, mayOverlap bool) map[ir.Stmt]reversal {
	reversals, hazards := map[ir.Stmt]reversal{}, findHazards(s.Activity)
	for _, fn := range s.Differentiated {
		ir.Walk(fn.Body, func(stmt ir.Stmt) bool {
			var r reversal
			switch stmt := stmt.(type) {
			case *ir.Assign:
				if s.IsActive(stmt.Place) {
					r = (&spreader{Shadows: s, assign: stmt, mayOverlap: mayOverlap}).reverse(hazards)
				}
			case *ir.Call:
				r = reverseCall(s, stmt)
			}
			if len(r.stmts) > 0 {
				reversals[stmt] = reversal{code.Locate(stmt.Pos(), r.stmts), r.after}
			}
			return true
		})
	}
	return reversals
}

// spreader passes the adjoint of an assignment's place on to the places that its value reads.
type spreader struct {
	*shadow.Shadows
	assign     *ir.Assign
	mayOverlap bool
	shared     []ir.Stmt
	places     []ir.Expr
	amounts    []ir.Expr
}

func (x *spreader) reverse(hazards *hazards) reversal {
	place, value := x.assign.Place, x.assign.Value
	result, own := value, x.Derivative(place)
	if x.IsApart(place, value, x.mayOverlap) {
		result = place
	}
	seed := x.Temporary(code.NameOf(place), place.Type())
	x.spread(value, result, seed)
	var mine ir.Expr = code.Zero(place.Type())
	var others []ir.Stmt
	overlaps := false
	for i, operand := range x.places {
		if ir.Equal(operand, place) {
			mine = x.amounts[i]
			continue
		}
		target := x.Derivative(operand)
		others = append(others, x.Guarded(operand, code.Set(target, calculus.Sum(target, x.amounts[i])))...)
		overlaps = overlaps || !x.IsApart(place, operand, x.mayOverlap)
	}
	var reset, scale []ir.Stmt
	if code.IsZero(mine) {
		reset = code.List(code.Set(own, mine))
	} else if mine != ir.Expr(seed) {
		scale = code.List(code.Set(own, mine))
	}
	// The old adjoint must be out of the way before any is added to a place that may be the same.
	work := slices.Concat(x.shared, scale, others)
	usesResult := false
	ir.VisitExprs(ir.Seq(work...), func(e ir.Expr) { usesResult = usesResult || e == place && result == place })
	if len(work) > 0 && hazards.threaten(x.assign, work, x.IsTwin) {
		work = ir.When(code.NotZero(seed), work...)
	}
	var stmts []ir.Stmt
	if !overlaps && scale == nil && (len(others) < 2 || ir.SymbolOf(own) != nil) {
		ir.SubstituteIn(ir.Seq(work...), map[*ir.Symbol]ir.Expr{seed.Symbol: own})
		stmts = slices.Concat(work, reset)
	} else {
		stmts = slices.Concat(code.List(&ir.Declare{Symbol: seed.Symbol}, code.Set(seed, own)), reset, work)
	}
	if len(stmts) == 0 {
		return reversal{}
	}
	return reversal{x.Guarded(place, stmts...), usesResult}
}

func (x *spreader) spread(e, result, adjoint ir.Expr) {
	if !x.Varies(e) {
		return
	}
	if ir.IsPlace(e) {
		if at := slices.IndexFunc(x.places, func(place ir.Expr) bool { return ir.Equal(place, e) }); at >= 0 {
			x.amounts[at] = calculus.Sum(x.amounts[at], adjoint)
		} else {
			x.places, x.amounts = append(x.places, e), append(x.amounts, adjoint)
		}
		return
	}
	partials := slices.DeleteFunc(calculus.Partials(e, result), func(partial calculus.Partial) bool { return !x.Varies(partial.Operand) })
	if minus, _ := adjoint.(*ir.Unary); len(partials) > 1 && ir.SymbolOf(adjoint) == nil && (minus == nil || ir.SymbolOf(minus.X) == nil) {
		adjoint = x.share(adjoint)
	}
	if quotient, ok := e.(*ir.Binary); ok && quotient.Op == ir.Div && len(partials) > 1 {
		// One division serves both.
		scaled := x.share(partials[0].Times(adjoint))
		x.spread(quotient.X, quotient.X, scaled)
		x.spread(quotient.Y, quotient.Y, calculus.Negated(&ir.Binary{Op: ir.Mul, X: result, Y: scaled}))
		return
	}
	for _, partial := range partials {
		x.spread(partial.Operand, partial.Operand, ir.Cast(partial.Operand.Type(), partial.Times(adjoint)))
	}
}

func (x *spreader) share(adjoint ir.Expr) ir.Expr {
	v := x.Temporary("part", adjoint.Type())
	x.shared = append(x.shared, &ir.Declare{Symbol: v.Symbol}, code.Set(v, adjoint))
	return v
}

// reverseCall calls the user's adjoint, if there is one, and ends the adjoint of the result.
func reverseCall(s *shadow.Shadows, call *ir.Call) (r reversal) {
	var seed ir.Expr
	if call.Result != nil && s.IsActive(ir.Ref(call.Result)) {
		seed = s.Derivative(ir.Ref(call.Result))
	}
	if rule := s.Program.Rules[call.Callee]; rule != nil && (s.Passes(call) || s.Overwrites(call)) {
		var gains []ir.Stmt
		pass := func(name string, t ir.Type, start ir.Expr) (value, pointer ir.Expr) {
			declaration, value, pointer := s.Cell(name, t)
			r.stmts = append(r.stmts, declaration, code.Set(value, start))
			return value, pointer
		}
		derivative := s.RuleCall(call, func(arg ir.Expr) ir.Expr {
			gain, pointer := pass(code.NameOf(arg), arg.Type(), code.Zero(arg.Type()))
			if s.Varies(arg) {
				gains = append(gains, code.Set(s.Derivative(arg), calculus.Sum(s.Derivative(arg), gain)))
			}
			return pointer
		})
		if rule.Returns {
			t := rule.Derivative.Declaration.Signature.Params[len(derivative.Args)]
			arg := cmp.Or(seed, ir.Expr(code.Zero(cmp.Or(ir.ElemOf(t), t))))
			if s.Directions != nil {
				_, arg = pass("value", arg.Type(), arg)
			}
			derivative.Args = append(derivative.Args, arg)
		}
		for _, shared := range s.Shared() {
			derivative.Args = append(derivative.Args, ir.Ref(shared))
		}
		r = reversal{slices.Concat(r.stmts, code.List(derivative), gains), true}
	}
	if seed != nil {
		r.stmts = append(r.stmts, code.Set(seed, code.Zero(seed.Type())))
	}
	return r
}
