package region

import (
	"cmp"
	"fmt"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// plansPerModel is about how much more the solver is asked when a region is also planned for several memory spaces.
const plansPerModel = 4

// Spaces is a back end with several memory spaces.
type Spaces interface {
	// AreDevices reports whether the other spaces are those, and not ranks.
	AreDevices() bool
	// Prepare is called ahead of the guards, and returns what generates the code after them.
	// If the region must stay in one space, it says why.
	Prepare(*Region) (lower func(*Region) Code, whyNot string)
	// Fetch returns the code that brings arrays home.
	Fetch([]*poly.Array) []ir.Stmt
	// MayBeAway reports whether a region so far may leave what a pointer leads to in another space.
	MayBeAway(pointer ir.Expr) bool
}

func (f *finder) hasRanks() bool { return f.Spaces != nil && !f.Spaces.AreDevices() }

// distribute plans r for several spaces. It bails out of a leftover that has nothing to gain from them.
func (f *finder) distribute(r *Region, leftover bool) func(*Region) Code {
	r.Idle = !slices.ContainsFunc(nestsOf(r.Source.Stmts), func(nest ir.Stmt) bool { return r.verdict(nest) == nil })
	if len(r.Model.Statements) == 0 {
		remark.Bail(r.Source.Span(), "it computes nothing")
	}
	if r.fetch = f.Spaces.Fetch; r.Mesh != nil {
		r.Phases = schedule.DistributeMesh(r.Model, r.Mesh, f.Schedule)
	} else {
		r.Phases = schedule.Distribute(r.Model, f.Schedule)
	}
	const worthSharing = 0.4
	if leftover && schedule.SharedWork(r.Phases) < worthSharing && !slices.ContainsFunc(poly.ArraysOf(r.Model.Statements), func(array *poly.Array) bool {
		return array.Base != nil && f.Spaces.MayBeAway(array.Object())
	}) {
		remark.Bail(r.Source.Span(), "it gains nothing from other ranks")
	}
	lower, whyNot := f.Spaces.Prepare(r)
	switch {
	case whyNot == "":
	case r.Idle:
		remark.Bail(r.Source.Span(), "it must stay on rank 0: %s", whyNot)
	default:
		r.Phases, r.notes = nil, append(r.notes, "it stays on rank 0: "+whyNot)
	}
	return lower
}

// offload plans r for a host and its devices.
func (f *finder) offload(r *Region) func(*Region) Code {
	r.fetch, r.Phases = f.Spaces.Fetch, schedule.Offload(r.Model, f.Schedule)
	const worthMoving = 0.5
	whyNot := "too little of it is in loops with independent iterations"
	for _, s := range r.Model.Statements {
		whyNot = cmp.Or(schedule.WhyOnHost(s), whyNot)
	}
	switch {
	case f.unit.WrapsSigned:
		whyNot = "a device has nothing like -fwrapv"
	case r.IsOpenMP && slices.ContainsFunc(r.Model.Statements, func(s *poly.Statement) bool { return s.CalledWork > 0 }):
		whyNot = "it calls a function that is not inlined"
	case len(r.Model.Statements) > 0 && schedule.SharedWork(r.Phases) >= worthMoving:
		var lower func(*Region) Code
		if lower, whyNot = f.Spaces.Prepare(r); whyNot == "" {
			if schedule.CallsLibrary(r.Phases) {
				r.notes = append(r.notes, "on a device it uses the device's own math library, which may round otherwise and sets no errno")
			}
			if r.IsOpenMP {
				r.notes = append(r.notes, "its OpenMP directives are trusted, and are what runs on the host")
			}
			if schedule.RegroupsSums(r.Phases) {
				r.notes = append(r.notes, "on a device its sums are added in another fixed tree than on the host")
			}
			return lower
		}
	}
	if r.IsOpenMP {
		remark.Bail(r.Source.Span(), "%s", whyNot)
	}
	r.Phases, r.notes = nil, append(r.notes, "it stays on the host: "+whyNot)
	return f.Lower
}

// Unmoved returns, by their offsets, why some of a unit's teams are in no region.
func (f Found) Unmoved(unit *ir.Unit) map[int]string {
	reasons := map[int]string{}
	for _, fn := range unit.Functions {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			span, isTeam := s.Pos(), ir.IsConstruct(ir.Team)(s)
			if !isTeam || span.Start == span.End || !encloses(fn.Span, span.Start) {
				return true
			}
			if !slices.ContainsFunc(f.Kernels, func(k *Kernel) bool { return encloses(k.Span, span.Start) }) {
				reasons[span.Start] = "it has no loop"
				for _, r := range f.Remarks {
					if r.Start <= span.Start && span.Start < r.End {
						reasons[span.Start] = r.Obstacle
					}
				}
			}
			return false
		})
	}
	return reasons
}

// searchLeftovers makes regions of the nests that gain nothing from threads, where they can
// run beside one another or go to their data.
func (f *finder) searchLeftovers() {
	for _, f.function = range f.unit.Functions {
		if f.Explains {
			f.work = schedule.EstimateWork(f.function.Body, f.trips)
		}
		f.searchLeftoversIn(f.function.Body)
	}
}

func (f *finder) searchLeftoversIn(s ir.Stmt) {
	block, isBlock := s.(*ir.Block)
	if !isBlock || block.Inline {
		for _, child := range ir.Children(s) {
			f.searchLeftoversIn(child)
		}
		return
	}
	var run []ir.Stmt
	for _, child := range block.Stmts {
		span := child.Pos()
		taken := slices.IndexFunc(f.Kernels, func(k *Kernel) bool { return k.Span.Start < span.End && span.Start < k.Span.End })
		free := taken < 0 && !isInlinedCall(child) && !runsOnce(child) && f.screen(child) == nil
		if !free || len(nestsOf(run)) == longestRun {
			f.attemptLeftovers(run)
			run = nil
		}
		switch {
		case free:
			run = append(run, child)
		case taken < 0 || !encloses(f.Kernels[taken].Span, span.Start) || f.Kernels[taken].Span.End < span.End:
			f.searchLeftoversIn(child)
		}
	}
	f.attemptLeftovers(run)
}

func (f *finder) attemptLeftovers(run []ir.Stmt) {
	nests := nestsOf(run)
	if len(nests) == 0 || f.err != nil {
		return
	}
	_, refusal := f.attempt(trimmed(run), true)
	for _, nest := range nests {
		switch {
		case refusal == nil:
		case len(nests) > 1:
			f.attemptLeftovers([]ir.Stmt{nest})
		default:
			f.searchLeftoversIn(nest)
		}
	}
}

// requestsIn returns the requests for statements in span.
func (f *finder) requestsIn(span ir.Span) []*ir.Request {
	return slices.DeleteFunc(slices.Clone(f.unit.Requests), func(r *ir.Request) bool {
		return !encloses(span, r.Span.Start) && !r.Covers(span)
	})
}

// checkRequests warns of the requests in r that its phases do not meet.
func (f *finder) checkRequests(r *Region) {
	for _, request := range f.requestsIn(r.Source.Span()) {
		if r.Phases == nil {
			continue
		}
		f.met[request] = true
		if d, denied := schedule.Denial(r.Model, r.Phases, request); denied {
			reason := "it has too few iterations, or other requests leave it no ranks"
			if d != nil {
				reason = blockedBy(*d, r.Source.Stmts[0]).Reason
			}
			f.warn(request, reason)
		}
	}
}

// warnOfRequests warns of those that no region has taken on.
func (f *finder) warnOfRequests() {
	for _, request := range f.unit.Requests {
		if f.met[request] || request.Wish != ir.Spread && request.Rank == 0 {
			continue
		}
		reason := ""
		for _, r := range f.Remarks {
			if r.Start < request.Span.End && request.Span.Start < r.End && (reason == "" || r.Start <= request.Span.Start) {
				if reason = r.Obstacle; r.Transformed {
					reason = r.Notes[0]
				}
			}
		}
		f.warn(request, cmp.Or(reason, "it has no loop, and is not between loops that run on the ranks"))
	}
}

func (f *finder) warn(request *ir.Request, reason string) {
	what := "this loop is not spread over the ranks"
	if request.Wish != ir.Spread {
		what = fmt.Sprintf("this statement does not all run on rank %d", request.Rank)
	}
	f.Warnings = append(f.Warnings, fmt.Sprintf("%s:%d: %s: %s", request.Span.File, request.Span.Line, what, reason))
}
