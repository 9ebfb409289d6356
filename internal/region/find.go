package region

import (
	"fmt"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/isl"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// longestRun is the most loop nests that are tried together.
const longestRun = 8

// Options configures the search for regions.
type Options struct {
	Schedule schedule.Options
	// Lower is the back end. It may bail out.
	Lower func(*Region) Code
	// Spaces, if not nil, is a back end with several memory spaces, which takes the place of Lower.
	Spaces Spaces
	// FusesProducts is passed on to each [poly.Source].
	FusesProducts bool
	// Prefix starts the name of each entry point.
	Prefix string
	// Editable, if not nil, returns why no seam can go around a statement, or "".
	Editable func(ir.Span) string
	// Adapt, if not nil, fits a kernel to the language of its seam. It may bail out.
	Adapt func(*Kernel)
	// Explains asks for what only a reader needs, such as an estimate of each nest's work.
	Explains bool
	// Loops are the loop statements of the text, outer ones first, whether or not the IR has them.
	Loops []ir.Span
	// Solver is called when isl is first needed.
	Solver func() (*isl.Library, error)
}

// Found is the outcome for a unit.
type Found struct {
	Kernels []*Kernel
	Remarks []remark.Remark
	// Faults are internal failures, after each of which the loops were left as they are.
	Faults []error
	// Warnings are about requests that cannot be met.
	Warnings []string
}

type finder struct {
	Options
	Found
	unit     *ir.Unit
	facts    *analysis.Facts
	function *ir.Function
	// work holds the estimates for the statements of function, if they are wanted.
	work map[ir.Stmt]float64
	err  error
	// met holds the requests that some region has taken on.
	met map[*ir.Request]bool
}

// Find outlines every region of unit that is worth it, and gives a verdict on every loop nest.
func Find(unit *ir.Unit, options Options) (Found, error) {
	f := &finder{Options: options, unit: unit, facts: analysis.Analyze(unit), met: map[*ir.Request]bool{}}
	for _, f.function = range unit.Functions {
		if f.Explains {
			f.work = schedule.EstimateWork(f.function.Body, f.trips)
			f.remarkOnJumps()
		}
		f.search(f.function.Body, nil)
	}
	if f.hasRanks() {
		f.searchLeftovers()
		f.warnOfRequests()
	}
	if f.Explains {
		f.remarkOnHiddenLoops()
	}
	return f.Found, f.err
}

// search looks for regions among the statements of s. Where the loop around
// them was refused, outer says why, so that the same reason is not given again.
func (f *finder) search(s ir.Stmt, outer *remark.Refusal) {
	block, isBlock := s.(*ir.Block)
	if !isBlock || block.Inline {
		for _, child := range ir.Children(s) {
			f.search(child, outer)
		}
		return
	}
	var run []ir.Stmt
	for _, child := range block.Stmts {
		if isInlinedCall(child) && !f.unit.IsTask(child) && !ir.IsConstruct(ir.Team)(child) {
			// The callee's own loops are tried where they stand.
			f.attemptRun(run, outer)
			run = nil
			continue
		}
		refusal := f.screen(child)
		if refusal != nil || len(nestsOf(run)) >= longestRun && !f.unit.IsTask(child) {
			f.attemptRun(run, outer)
			run = nil
		}
		if refusal == nil {
			run = append(run, child)
		} else {
			f.keep(child, refusal, outer)
		}
	}
	f.attemptRun(run, outer)
}

// keep leaves s as it is, says why if it is a loop, and searches inside it.
func (f *finder) keep(s ir.Stmt, refusal, outer *remark.Refusal) {
	if isNest(s) && !runsOnce(s) {
		if outer == nil || outer.Reason != refusal.Reason {
			f.remark(s, kept(s.Pos(), refusal))
		}
		outer = refusal
	}
	f.search(s, outer)
}

// attemptRun makes regions of a run of statements that passed the screen: one if it can, and otherwise of its parts.
func (f *finder) attemptRun(run []ir.Stmt, outer *remark.Refusal) {
	nests := nestsOf(run)
	if len(nests) == 0 || f.err != nil {
		return
	}
	run = trimmed(run)
	culprit, refusal := f.attempt(run, false)
	switch {
	case refusal == nil:
	case culprit != nil:
		at := slices.Index(run, culprit)
		f.attemptRun(run[:at], outer)
		f.keep(culprit, refusal, outer)
		f.attemptRun(run[at+1:], outer)
	default:
		for _, nest := range nests {
			f.attemptRun([]ir.Stmt{nest}, outer)
		}
	}
}

// trimmed returns a run from its first nest to its last.
func trimmed(run []ir.Stmt) []ir.Stmt {
	nests := nestsOf(run)
	return run[slices.Index(run, nests[0]) : slices.Index(run, nests[len(nests)-1])+1]
}

// attempt outlines run, or says why not. The culprit, if known, is a nest that would be refused on its own too.
// A leftover run need not gain from threads.
func (f *finder) attempt(run []ir.Stmt, leftover bool) (culprit ir.Stmt, refusal *remark.Refusal) {
	library, err := f.Solver()
	if f.err = err; err != nil {
		return nil, nil
	}
	solvers := &solvers{library: library, budget: solverBudget}
	if f.Spaces != nil {
		solvers.budget *= plansPerModel
	}
	defer solvers.close()
	if len(run) == 1 {
		culprit = run[0]
	}
	defer func() {
		if fault := recover(); fault != nil {
			span := run[0].Pos()
			f.Faults = append(f.Faults, remark.Fault(span, fault))
			refusal = remark.Refuse(span, "Heddle met an internal failure")
		}
	}()
	refusal = remark.Catch(func() {
		source := poly.Source{Unit: f.unit, Function: f.function, Facts: f.facts, Stmts: run, FusesProducts: f.FusesProducts}
		requested := len(f.requestsIn(source.Span())) > 0
		openMP := hasTeam(run)
		r := planning{
			name: f.name(run[0]), options: f.Schedule, solvers: solvers, lenient: leftover || requested || openMP, requested: requested || openMP,
			ranks: f.hasRanks(), devices: f.Spaces != nil && f.Spaces.AreDevices(),
		}.best(source)
		r.IsOpenMP = openMP
		if f.hasRanks() && schedule.HasMeshLoop(r.Model) && !requested {
			if len(nestsOf(run)) > 1 {
				remark.Bail(source.Span(), "a time loop on a mesh is a region of its own")
			}
			r.Mesh = schedule.MeshOf(r.Model)
		}
		if nest, verdict := r.firstRefused(); verdict != nil && !leftover && !requested && !openMP && r.Mesh == nil {
			// What precedes a nest in a run can be what makes its bounds vary.
			if r.obstacle == nil {
				culprit = nest
			}
			panic(verdict)
		}
		lower := f.Lower
		if f.hasRanks() {
			lower = f.distribute(r, leftover)
		} else if f.Spaces != nil {
			lower = f.offload(r)
		}
		r.guard()
		code := lower(r)
		f.accept(r, code, r.outline(code, f.Prefix+r.Name))
	})
	return culprit, refusal
}

func (f *finder) accept(r *Region, code Code, kernel *Kernel) {
	if f.Adapt != nil {
		f.Adapt(kernel)
	}
	for _, fn := range kernel.Functions {
		if err := ir.Verify(fn); err != nil {
			panic(err)
		}
	}
	f.checkRequests(r)
	f.Remarks = slices.DeleteFunc(f.Remarks, func(old remark.Remark) bool { return encloses(kernel.Span, old.Start) })
	f.Kernels = append(f.Kernels, kernel)
	kernel.Number = len(f.Kernels)
	for _, nest := range nestsOf(r.Source.Stmts) {
		own := r.statementsOf(nest)
		about := func(s *poly.Statement) bool { return slices.Contains(own, s) }
		notes := r.notes
		if code.Placing != nil && f.Explains {
			notes = slices.Concat(code.Placing.Messages(about), notes)
		}
		f.remark(nest, remark.Remark{
			Place: remark.PlaceOf(nest.Pos()), Transformed: true, Region: r.Name, RegionNumber: kernel.Number, Notes: notes,
			Reason: schedule.Describe(r.shownPlan(), about), Schedule: schedule.Outline(r.shownPlan(), about),
		})
	}
}

// name returns a name for the region that starts at s.
func (f *finder) name(s ir.Stmt) string {
	base := fmt.Sprintf("%s_%d", f.function.Symbol.Name, s.Pos().Line)
	name := base
	for n := 2; slices.ContainsFunc(f.Kernels, func(k *Kernel) bool { return k.Name == name }); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}

// isNest reports whether s is a loop of the source, perhaps with the steps that normalizing put around it.
func isNest(s ir.Stmt) bool {
	block, isBlock := s.(*ir.Block)
	return ir.IsLoop(s) || ir.IsConstruct(ir.Team)(s) && ir.Find(s, ir.IsLoop) != nil || isBlock && block.Inline && slices.ContainsFunc(block.Stmts, isNest) && !declaresForLater(s)
}

// hasTeam reports whether any of run is a construct of OpenMP's, or its loop.
func hasTeam(run []ir.Stmt) bool {
	return ir.Find(ir.Seq(run...), func(s ir.Stmt) bool {
		loop, counted := s.(*ir.For)
		return counted && loop.Sharing != 0 || ir.IsConstruct(ir.Team)(s)
	}) != nil
}

// runsOnce reports whether s is only spelled as a loop, as a macro's do-while(0) is.
func runsOnce(s ir.Stmt) bool {
	loop, ok := s.(*ir.Loop)
	return ok && ir.Equal(loop.Cond, ir.Truth(false))
}

// isInlinedCall reports whether the loops in s all come from a function that it calls.
func isInlinedCall(s ir.Stmt) bool {
	own := func(inner ir.Stmt) bool {
		return ir.IsLoop(inner) && inner.Pos().File == s.Pos().File && s.Pos().Line <= inner.Pos().Line && inner.Pos().Line <= s.Pos().EndLine
	}
	return s.Pos().End > 0 && ir.Find(s, ir.IsLoop) != nil && ir.Find(s, own) == nil
}

// screen returns why s cannot be part of a run, or nil. It needs no solver.
func (f *finder) screen(s ir.Stmt) *remark.Refusal {
	span := s.Pos()
	switch {
	case f.function.Frozen != "":
		return remark.Refuse(span, "all of `%s` is left alone, because %s", f.function.Symbol.Name, f.function.Frozen)
	case f.function.InTeam:
		return remark.Refuse(span, "it is part of the OpenMP constructs that call `%s`", f.function.Symbol.Name)
	case span.Start == span.End:
		return remark.Refuse(span, "it was rewritten as part of the loop around it")
	case !isNest(s) && !isPlainStore(s) && (!f.unit.IsTask(s) || declaresForLater(s)):
		return remark.Refuse(span, "it is not a loop")
	case ir.JumpsOut[*ir.Break](s) || ir.JumpsOut[*ir.Continue](s):
		return remark.Refuse(span, "it is part of a statement that may leave the loop around it").Helped("assign the value to a variable first")
	}
	refusal := f.unmodelled(s, false)
	if refusal == nil && f.Editable != nil {
		if reason := f.Editable(span); reason != "" {
			refusal = remark.Refuse(span, "%s", reason)
		}
	}
	return refusal
}

// declaresForLater reports whether the braces of a seam around s would hide one of the source's variables.
func declaresForLater(s ir.Stmt) bool {
	span := s.Pos()
	return ir.Find(s, func(inner ir.Stmt) bool {
		sym := ir.Declared(inner)
		return sym != nil && span.Start <= sym.Scope.Start && sym.Scope.Start <= span.End && span.End < sym.Scope.End
	}) != nil
}

// isPlainStore reports whether s may sit between the loops of a region: it declares nothing, and changes no size or pointer.
func isPlainStore(s ir.Stmt) bool {
	if block, ok := s.(*ir.Block); ok && block.Inline && len(block.Stmts) > 0 {
		return !slices.ContainsFunc(block.Stmts, func(s ir.Stmt) bool { return !isPlainStore(s) })
	}
	assign, ok := s.(*ir.Assign)
	return ok && ir.ScalarOf(assign.Place.Type()).IsFloat()
}

// unmodelled returns the first thing in s that no kernel can do, given whether the innermost thing around s is a switch.
func (f *finder) unmodelled(s ir.Stmt, inSwitch bool) *remark.Refusal {
	switch s := s.(type) {
	case *ir.Opaque:
		if !ir.IsRare(s) {
			return remark.Refuse(s.Span, "it contains %s", s.What)
		}
	case *ir.Call:
		if effects, obstacle := f.facts.EffectsOf(f.function, s); effects == nil {
			return remark.Refuse(s.Span, "it calls `%s`, which %s", s.Callee.Name, obstacle).
				Helped("give the call a loop of its own; calls run in parallel if this file or a header defines the function and it only computes")
		}
	case *ir.Return:
		return remark.Refuse(s.Span, "a return can end it early").Helped("record the outcome in a variable, and return after the loop")
	case *ir.Goto, *ir.Label:
		return remark.Refuse(s.Pos(), "it contains a goto or a label")
	case *ir.Case:
		if !inSwitch {
			return remark.Refuse(s.Span, "a switch can jump into it")
		}
	case *ir.Switch:
		inSwitch = true
	case *ir.For, *ir.Loop, *ir.If:
		inSwitch = false
	}
	for _, child := range ir.Children(s) {
		if refusal := f.unmodelled(child, inSwitch); refusal != nil {
			return refusal
		}
	}
	return nil
}
