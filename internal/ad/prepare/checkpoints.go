package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// OfferCheckpoints marks the calls of the entry that are cheaper to make twice than to keep the tape of:
// those that were too large or too recursive to inline, when another such call or a loop comes after them.
func OfferCheckpoints(p *code.Program, active map[*ir.Function]bool) {
	followed := false
	for i, s := range slices.Backward(p.Entry.Body.Stmts) {
		call, _ := s.(*ir.Call)
		if call == nil || !active[p.Bodies[call.Callee]] {
			followed = followed || ir.Find(s, ir.IsLoop) != nil
			continue
		}
		callee := p.Bodies[call.Callee]
		declined := p.Requests[code.LineOf(call)].Way == code.Recorded || p.Requests[code.Line{File: callee.Span.File, Number: callee.Span.Line, Function: true}].Way == code.Recorded
		if followed && !declined {
			p.Requests[code.LineOf(call)], p.Entry.Body.Stmts[i] = code.Request{Way: code.Candidate}, once(call.Span, call)
		}
		followed = true
	}
}
