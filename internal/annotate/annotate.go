// Package annotate says in Fortran itself which of its loops have independent iterations.
package annotate

import (
	"cmp"
	"slices"
	"strings"

	"heddle/internal/analysis"
	"heddle/internal/front/fortran"
	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/isl"
	"heddle/internal/region"
	"heddle/internal/remark"
)

// Style is a way to say in Fortran itself that a loop's iterations are independent.
type Style string

// The styles.
const (
	OpenMP     Style = "openmp"
	Concurrent Style = "concurrent"
	HPF        Style = "hpf"
)

// Styles returns them all.
func Styles() []Style { return []Style{OpenMP, Concurrent, HPF} }

// Manuscript is one source to annotate.
type Manuscript struct {
	Name   string
	Source *syntax.Source
	// Text is the user's file, before any preprocessor.
	Text string
	// Pinned asks that the preprocessor count its lines as before.
	Pinned bool
	// Obstacle, if not empty, says why it must stay as it is.
	Obstacle string
}

// Result is what became of a [Manuscript].
type Result struct {
	Text string
	// Origins holds, for each line of Text, the number of the manuscript's that it is or stands at. It is nil if they are pinned.
	Origins []int
	Remarks []remark.Remark
	// Warnings describe internal failures, after which loops were left as they are.
	Warnings []string
	// HasLargeLocals is set if some of its arrays might not fit on a stack.
	HasLargeLocals bool
}

// Options says how to mark loops, and what they mean.
type Options struct {
	Style  Style
	Config fortran.Config
	Solver *isl.Library
	// Reassociates lets sums be reordered, and Strict makes an internal failure an error.
	Reassociates, Strict bool
}

// Mark annotates the manuscripts, given each as it was parsed, and the normalized program that they make.
func Mark(program *fortran.Program, parsed []*syntax.File, manuscripts []Manuscript, options Options) ([]Result, error) {
	results := make([]Result, len(manuscripts))
	restoreLimits(program.Unit)
	judge := &region.Judge{
		Unit: program.Unit, Facts: analysis.Analyze(program.Unit), Solver: options.Solver,
		Reassociates: options.Reassociates, MayOverlap: program.Aliases().MayOverlap,
	}
	var obstacle string
	if slices.ContainsFunc(parsed, hasThreadPrivate) {
		obstacle = "the program has THREADPRIVATE variables"
	}
	hasLargeLocals := slices.ContainsFunc(program.Functions, func(fn *ir.Function) bool { return fortran.LargeLocal(fn.Body) != nil })
	for i, m := range manuscripts {
		a := &annotator{draft: newDraft(m), judge: judge, style: options.Style, dialect: options.Config, obstacle: cmp.Or(m.Obstacle, obstacle)}
		for _, nest := range program.Nests(parsed[i]) {
			a.search(nest, "")
		}
		results[i] = Result{Remarks: a.remarks, HasLargeLocals: hasLargeLocals}
		results[i].Text, results[i].Origins = a.text()
		for _, fault := range a.faults {
			if options.Strict {
				return nil, fault
			}
			results[i].Warnings = append(results[i].Warnings, fault.Error())
		}
	}
	return results, nil
}

// restoreLimits undoes the copies of limits that the front end made for fear of calls, where inlining has shown those to be harmless.
func restoreLimits(unit *ir.Unit) {
	for _, fn := range unit.Functions {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			block, ok := s.(*ir.Block)
			if !ok || !block.Inline || len(block.Stmts) != 2 {
				return true
			}
			limit, _ := block.Stmts[0].(*ir.Declare)
			loop, _ := block.Stmts[1].(*ir.For)
			if limit == nil || loop == nil || limit.Init == nil || ir.SymbolOf(loop.Limit) != limit.Symbol || ir.Find(loop, ir.Is[*ir.Opaque]) != nil {
				return true
			}
			if changed := analysis.AssignedIn(loop); !ir.Any(limit.Init, func(e ir.Expr) bool { return changed[ir.SymbolOf(e)] }) {
				loop.Limit, loop.Span = limit.Init, block.Span
			}
			return true
		})
	}
}

func hasThreadPrivate(file *syntax.File) bool {
	return file.Form.OpenMP && slices.ContainsFunc(file.Directives, func(d syntax.Directive) bool {
		return d.Sentinel == "omp" && strings.HasPrefix(strings.ToLower(strings.Join(d.Words, "")), "threadprivate")
	})
}

// annotator works on one source.
type annotator struct {
	*draft
	judge    *region.Judge
	style    Style
	dialect  fortran.Config
	obstacle string
	remarks  []remark.Remark
	faults   []error
}

// level is a loop whose iterations are independent.
type level struct {
	*fortran.Nest
	*region.Independence
}

// search marks a loop, or else those inside it. outer is why the loop around was left alone, which is not said again.
func (a *annotator) search(nest *fortran.Nest, outer string) {
	var done string
	before := len(a.edits)
	refusal := a.attempt(nest, func() {
		mark := map[Style]func(level) string{OpenMP: a.markForThreads, Concurrent: a.makeConcurrent, HPF: a.markIndependent}[a.style]
		done = mark(a.levelOf(nest))
	})
	r := remark.Remark{Place: remark.PlaceOf(nest.Span), Function: nest.Function.Symbol.Name, Transformed: refusal == nil, Reason: done}
	if refusal != nil {
		a.edits = a.edits[:before]
		r.Keep(refusal.Reason)
	}
	if r.Transformed || r.Reason != outer {
		a.remarks = append(a.remarks, r)
	}
	if refusal != nil && refusal.Reason != tooLittleWork || a.style == HPF {
		for _, inner := range nest.Inner {
			a.search(inner, r.Reason)
		}
	}
}

// attempt returns why work bailed out, or nil.
func (a *annotator) attempt(nest *fortran.Nest, work func()) (refusal *remark.Refusal) {
	defer func() {
		if fault := recover(); fault != nil {
			a.faults, refusal = append(a.faults, remark.Fault(nest.Span, fault)), remark.Refuse(nest.Span, "Heddle met an internal failure")
		}
	}()
	return remark.Catch(work)
}

// levelOf bails out unless a loop is independent, and its text can be edited.
func (a *annotator) levelOf(nest *fortran.Nest) level {
	switch {
	case a.obstacle != "":
		remark.Bail(nest.Span, "%s", a.obstacle)
	case nest.Concurrent:
		remark.Bail(nest.Span, "it is a DO CONCURRENT already")
	case len(nest.Counters) == 0:
		remark.Bail(nest.Span, "it has no counter")
	}
	a.requireEditable(nest)
	var loops []*ir.For
	ir.Walk(nest.Function.Body, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.For); ok && loop.Span == nest.Span {
			loops = append(loops, loop)
		} else if s.Pos() == nest.Span && ir.Find(s, ir.IsLoop) != nil {
			a.judge.Screen(nest.Function, s)
		}
		return true
	})
	if len(loops) != 1 {
		remark.Bail(nest.Span, "its step is not constant, or its bounds are changed in it or take more than an expression")
	}
	found := level{nest, a.judge.Independence(nest.Function, loops[0])}
	nest.RequirePlainControl()
	nest.PrivateName(found.Loop.Counter)
	found.Private, found.Kept = slices.DeleteFunc(found.Private, nest.Owns), slices.DeleteFunc(found.Kept, nest.Owns)
	return found
}

// joined returns a loop with those inside that one header can stand for, while wanted holds of the levels so far.
func (a *annotator) joined(outermost level, wanted func([]level) bool) []level {
	levels := []level{outermost}
	for len(outermost.Kept)+len(outermost.Conditions) == 0 && !outermost.CounterLives && wanted(levels) {
		last := levels[len(levels)-1]
		inner, ok := onlyStatement(last.Nest).(*syntax.Do)
		if !ok || inner.Forall || inner.Label != 0 {
			break
		}
		var next level
		if a.attempt(last.Inner[0], func() { next = a.levelOf(last.Inner[0]) }) != nil ||
			len(next.Kept)+len(next.Conditions) > 0 || next.CounterLives || !isRectangular(next.Loop, levels) {
			break
		}
		levels = append(levels, next)
	}
	return levels
}

// onlyStatement returns all of a loop's body but for a last CONTINUE, or nil if that is more than one statement.
func onlyStatement(nest *fortran.Nest) syntax.Stmt {
	stmts := nest.Body.Stmts
	if len(stmts) == 2 {
		if last, ok := stmts[1].(*syntax.Nothing); ok && last.Runs {
			return stmts[0]
		}
	}
	if len(stmts) == 1 {
		return stmts[0]
	}
	return nil
}

// isRectangular reports whether a loop's bounds can be worked out ahead of the outer loops.
func isRectangular(loop *ir.For, outer []level) bool {
	varies := func(e ir.Expr) bool {
		if index, ok := e.(*ir.Index); ok {
			return !ir.Equal(index.At, ir.Int(0))
		}
		return mayFault(e) || slices.ContainsFunc(outer, func(l level) bool { return ir.SymbolOf(e) == l.Loop.Counter })
	}
	return !ir.Any(loop.Start, varies) && !ir.Any(loop.Limit, varies)
}

// privateIn returns the variables that the body of joined levels needs copies of.
func privateIn(levels []level) []*ir.Symbol {
	return slices.DeleteFunc(slices.Clone(levels[0].Private), func(sym *ir.Symbol) bool {
		return slices.ContainsFunc(levels, func(l level) bool { return l.Loop.Counter == sym })
	})
}

// requireUnconditional bails out on what only a directive of OpenMP's can say.
func (l level) requireUnconditional() {
	if len(l.Kept) > 0 {
		remark.Bail(l.Span, "the `%s` that its last iteration leaves may be used afterwards", l.Kept[0].Origin.Name)
	}
	if len(l.Conditions) > 0 {
		remark.Bail(l.Span, "its iterations are independent only for some sizes")
	}
}

// settleCounter gives the counter its last value, which the new form of the loop does not.
func (a *annotator) settleCounter(l level) {
	if !l.CounterLives {
		return
	}
	if l.Outer != nil && l.Outer.End == l.End {
		remark.Bail(l.Span, "its last statement also ends the loop around it")
	}
	a.requireOwnLines(l.Nest, l.Closing)
	a.insertAfter(l.Closing, a.statement(l.Start, a.spelling.Of(l.Counters[0].Name.Range)+" = "+a.cased(l.Nest, l.ValueAfter(a.spelling))))
}
