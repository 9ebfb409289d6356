package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Denial reports whether phases fail to do what the source has asked, and returns a dependence that is why, if there is one.
func Denial(model *poly.Model, phases Node, request *ir.Request) (why *poly.Dependence, denied bool) {
	for _, phase := range All[*Phase](phases) {
		for _, s := range Statements(phase) {
			at := slices.IndexFunc(s.Requests, func(r poly.Request) bool { return r.Request == request })
			switch {
			case at < 0:
			case request.Wish != ir.Spread:
				if at == len(s.Requests)-1 && (phase.Order != Tasks || phase.Ranks[phase.Cuts[0].Row.Time[s].Const] != request.Rank) {
					return nil, true
				}
			case s.Requests[at].Depth < len(s.Loops) && rankOf(s) == AnyRank:
				loop := s.Loops[s.Requests[at].Depth]
				if d := carriedBy(model, loop, phase); d != nil {
					return d, true
				}
			}
		}
	}
	return nil, false
}

// carriedBy returns a dependence between iterations of loop, unless it is one of a phase's reductions.
func carriedBy(model *poly.Model, loop *poly.Loop, phase *Phase) *poly.Dependence {
	g := newGroup(model).only(func(s *poly.Statement) bool { return s.In(loop) }).besides(phase.Reductions)
	for _, outer := range g.stmts[0].Loops[:slices.Index(g.stmts[0].Loops, loop)] {
		g = g.enter(g.row(outer))
	}
	crossing := without(g.deps, func(d poly.Dependence) bool {
		return !g.crosses(g.row(loop), d) || !slices.Contains(Statements(phase), d.From.Statement) || !slices.Contains(Statements(phase), d.To.Statement)
	})
	if d, found := mostTelling(crossing); found {
		return &d
	}
	return nil
}

// IsRequested reports whether the source asks for any of stmts to run on another rank than 0.
func IsRequested(stmts []*poly.Statement) bool {
	return slices.ContainsFunc(stmts, func(s *poly.Statement) bool {
		return slices.ContainsFunc(s.Requests, func(r poly.Request) bool { return r.Wish != ir.AtHome })
	})
}
