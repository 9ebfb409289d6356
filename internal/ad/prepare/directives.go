package prepare

import (
	"slices"
	"strconv"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

func note(at ir.Span, reason string) remark.Remark {
	return remark.Remark{Place: remark.PlaceOf(at), Reason: reason}
}

// applyDirectives records what the $AD comments in and just before fn ask for. body is a copy of its own.
func (s *Sources) applyDirectives(fn *ir.Function, body *ir.Block) {
	var open []ir.Directive
	for _, d := range s.Directives {
		if d.Span.File != fn.Span.File || d.Span.Line > fn.Span.EndLine || len(d.Words) == 0 {
			continue
		}
		word := strings.ToUpper(d.Words[0])
		if d.Span.Line < fn.Span.Line || d.Span.Line == fn.Span.Line && d.Span.Start < fn.Span.Start {
			if word == "NOCHECKPOINT" && !slices.ContainsFunc(s.Functions, func(other *ir.Function) bool {
				return other != fn && other.Span.File == d.Span.File && other.Span.EndLine >= d.Span.Line && other.Span.Line < fn.Span.Line
			}) {
				s.requests[code.Line{File: fn.Span.File, Number: fn.Span.Line, Function: true}] = code.Request{Way: code.Recorded}
			}
			continue
		}
		next := ir.Find(body, func(s ir.Stmt) bool {
			return !ir.Is[*ir.Block](s) && s.Pos().File == d.Span.File && s.Pos().Line >= d.Span.Line && (s.Pos().Start >= d.Span.End || s.Pos().End == 0)
		})
		switch word {
		case "CHECKPOINT-START":
			open = append(open, d)
		case "CHECKPOINT-END":
			if len(open) == 0 {
				remark.Bail(d.Span, "this $AD CHECKPOINT-END has no CHECKPOINT-START before it")
			}
			s.checkpoint(body, open[len(open)-1].Span, d.Span)
			open = open[:len(open)-1]
		case "NOCHECKPOINT", "II-LOOP", "BINOMIAL-CKP":
			s.request(d, word, next, body)
		default:
			s.Notes = append(s.Notes, note(d.Span, "$AD "+d.Words[0]+" is not a directive that Heddle knows, and is ignored"))
		}
	}
	if len(open) > 0 {
		remark.Bail(open[0].Span, "this $AD CHECKPOINT-START has no CHECKPOINT-END in its function")
	}
}

func (s *Sources) request(d ir.Directive, word string, next ir.Stmt, body *ir.Block) {
	request := code.Request{Way: map[string]code.Way{"NOCHECKPOINT": code.Recorded, "II-LOOP": code.InPlace, "BINOMIAL-CKP": code.Binomial}[word]}
	if next == nil || request.Way != code.Recorded && ir.Find(body, func(s ir.Stmt) bool { return ir.IsLoop(s) && code.LineOf(s) == code.LineOf(next) }) == nil {
		remark.Bail(d.Span, "this $AD %s must come right before a loop", word)
	}
	// Its words are the number of steps, which the loop itself gives, that of snapshots, and the first step.
	if request.Way == code.Binomial && len(d.Words) > 2 {
		snapshots, err := strconv.ParseInt(d.Words[2], 10, 32)
		if request.Snapshots = snapshots; err != nil || snapshots < 1 {
			remark.Bail(d.Span, "the number of snapshots in $AD BINOMIAL-CKP must be a positive number, and %s is not", d.Words[2])
		}
	}
	s.requests[code.LineOf(next)] = request
}

// checkpoint puts a loop of one iteration around the statements between two directives.
func (s *Sources) checkpoint(body *ir.Block, start, end ir.Span) {
	between := func(s ir.Stmt) bool { return s.Pos().Start >= start.End && s.Pos().End <= end.Start }
	block, _ := ir.Find(body, func(s ir.Stmt) bool {
		return ir.Is[*ir.Block](s) && slices.ContainsFunc(ir.Children(s), between)
	}).(*ir.Block)
	if block == nil {
		return
	}
	first, last := slices.IndexFunc(block.Stmts, between), 0
	for i, stmt := range block.Stmts {
		if between(stmt) {
			last = i
		}
	}
	var ahead, inside []ir.Stmt
	for _, stmt := range ir.Flatten(ir.Seq(block.Stmts[first : last+1]...)) {
		// What follows may use the fragment's variables.
		if d, ok := stmt.(*ir.Declare); ok && !isVariable(d.Symbol.Type) {
			if ahead = append(ahead, &ir.Declare{Node: d.Node, Symbol: d.Symbol}); d.Init == nil {
				continue
			}
			stmt = &ir.Assign{Node: d.Node, Place: ir.Ref(d.Symbol), Value: d.Init}
		}
		inside = append(inside, stmt)
	}
	loop := once(start, inside...)
	if ir.JumpsOut[*ir.Break](loop.Body) || ir.JumpsOut[*ir.Continue](loop.Body) || slices.ContainsFunc(inside, func(s ir.Stmt) bool { return ir.Is[*ir.Declare](s) }) {
		remark.Bail(start, "a checkpoint cannot hold a break or a continue that leaves it, or declare an array of variable length")
	}
	s.requests[code.LineOf(loop)] = code.Request{Way: code.Checkpoint}
	block.Stmts = slices.Concat(block.Stmts[:first], ahead, code.List(loop), block.Stmts[last+1:])
}

func once(at ir.Span, body ...ir.Stmt) *ir.For {
	loop := code.Each("once", ir.Number(ir.Int32, 1), func(ir.Expr) []ir.Stmt { return body })
	loop.Span = at
	return loop
}
