// Package region chooses the runs of loops to transform, guards them, and
// outlines each into a function that the user's code calls.
package region

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// Region is a run of statements with a plan, ready for a back end.
type Region struct {
	// Name is unique in the unit.
	Name   string
	Source poly.Source
	Model  *poly.Model
	Plan   schedule.Node
	// Phases, if not nil, is the plan for several memory spaces.
	Phases schedule.Node
	// Mesh, if not nil, is what Phases divide.
	Mesh *schedule.Mesh
	// Idle is set if Plan gains nothing for any nest, so that the region exists only for the sake of other memory spaces.
	Idle bool
	// IsOpenMP is set if the source has a team of its own there, which then does the work on the host.
	IsOpenMP bool
	// Safe holds when every guard does.
	Safe ir.Expr
	// obstacle, if not nil, says why the first loop that is not affine is not.
	obstacle *remark.Refusal
	// checks compute Safe, and notes describe them to the user.
	checks []ir.Stmt
	notes  []string
	// addresses are the inputs that only the guards need.
	addresses []*poly.Input
	// fetch, if not nil, brings home arrays that the guards read.
	fetch func([]*poly.Array) []ir.Stmt
}

// Code is what a back end makes of a region.
type Code struct {
	// Helpers are private functions, each before its callers.
	Helpers []*ir.Function
	// Body runs the region and returns 1, or changes nothing and returns 0, or -1 to ask for [StopClock].
	// Its free variables are the model's inputs and cells, and those of Safe.
	Body []ir.Stmt
	// Placing is set if Body itself brings home whatever data the original loops need from other memory spaces.
	Placing *Placing
}

// Placing is what a seam does for a region whose data may be in other memory spaces.
type Placing struct {
	// Away holds, in the source's terms, when some may be. The entry point is then called however little work there is.
	Away ir.Expr
	// Enough tells Body whether there is enough work. If it is nil, any amount is.
	Enough *ir.Symbol
	// Otherwise brings the data home if the entry point cannot be called.
	Otherwise []ir.Stmt
	// RoundsOtherwise is set if the results may depend on where the region runs.
	RoundsOtherwise bool
	// Messages describe what crosses between the spaces for the statements of which about holds.
	Messages func(about func(*poly.Statement) bool) []string
}

// Kernel is an outlined region.
type Kernel struct {
	Name string
	// Number counts the unit's kernels from 1.
	Number int
	Span   ir.Span
	// Functions ends with the entry point.
	Functions []*ir.Function
	// Seam calls the entry point from the user's code, and runs [Original] if that declines.
	Seam ir.Stmt
	// Attempt is the start of the seam, which leaves the entry point's answer in Ran.
	Attempt []ir.Stmt
	Ran     *ir.Symbol
	// Worthwhile, if not nil, is the part of its test that asks for enough work.
	Worthwhile ir.Expr
	// Allocations are those that the statements are sure to make if they are needed. A seam may make them first, in order.
	Allocations []*ir.Allocation
	// Placed is set if its code has a [Placing], and RoundsOtherwise if that says so.
	Placed, RoundsOtherwise bool
}

// Entry returns the function that the seam calls.
func (k *Kernel) Entry() *ir.Function { return k.Functions[len(k.Functions)-1] }

// shownPlan returns the plan that says most about the region.
func (r *Region) shownPlan() schedule.Node {
	if r.Phases != nil {
		return r.Phases
	}
	return r.Plan
}

// leastWork is the operations below which a nest of known size gets no kernel. It is far
// below the runtime's own limit, so that HEDDLE_FORCE can still test kernels on small cases.
const leastWork = 2000

// nestsOf returns the statements of the run that contain loops.
func nestsOf(run []ir.Stmt) []ir.Stmt {
	return slices.DeleteFunc(slices.Clone(run), func(s ir.Stmt) bool { return ir.Find(s, ir.IsLoop) == nil })
}

// statementsOf returns the model's statements that come from nest.
func (r *Region) statementsOf(nest ir.Stmt) []*poly.Statement {
	return slices.DeleteFunc(slices.Clone(r.Model.Statements), func(s *poly.Statement) bool { return r.Source.Stmts[s.Origin] != nest })
}

// firstRefused returns the first nest for which the plan does too little, and why.
func (r *Region) firstRefused() (ir.Stmt, *remark.Refusal) {
	for _, nest := range nestsOf(r.Source.Stmts) {
		if verdict := r.verdict(nest); verdict != nil {
			return nest, verdict
		}
	}
	return nil, nil
}

// verdict returns why the plan does too little for a nest, or nil.
func (r *Region) verdict(nest ir.Stmt) *remark.Refusal {
	stmts, threaded := r.statementsOf(nest), schedule.Improved(r.Plan)
	serial := slices.DeleteFunc(slices.Clone(stmts), func(s *poly.Statement) bool { return slices.Contains(threaded, s) })
	// Inside the loop that sets their bounds, such nests can be modelled.
	if r.obstacle != nil && slices.ContainsFunc(serial, func(s *poly.Statement) bool { return len(s.Loops) > 0 && hidesCountedNest(s.Body) }) {
		return r.obstacle
	}
	share := 0.5
	if r.Source.Unswitches {
		// One mode may gain while another runs as it did.
		share = 0.75
	}
	if len(serial) < len(stmts) && schedule.TypicalWork(serial) <= share*schedule.TypicalWork(stmts) && schedule.PossibleWork(serial) <= share*schedule.PossibleWork(stmts) {
		return nil
	}
	if slices.ContainsFunc(serial, schedule.HidesLoop) && r.obstacle != nil {
		return r.obstacle
	}
	d, found := schedule.Obstacle(r.Model, serial)
	if !found {
		return remark.Refuse(nest.Pos(), "it has too few iterations to share among threads")
	}
	return blockedBy(d, nest)
}

// tooSmall reports whether the sizes are all known, and too small to pay for a kernel.
func tooSmall(model *poly.Model) bool {
	return schedule.TypicalWork(model.Statements) < leastWork && !slices.ContainsFunc(model.Statements, func(s *poly.Statement) bool {
		return slices.ContainsFunc(s.Loops, func(loop *poly.Loop) bool { return !loop.Known })
	})
}

func hidesCountedNest(body ir.Stmt) bool {
	isLong := func(s ir.Stmt) bool { _, counted := s.(*ir.For); return counted && !schedule.IsUnrolled(s) }
	return ir.Find(body, func(s ir.Stmt) bool { return isLong(s) && ir.Find(ir.Children(s)[0], isLong) != nil }) != nil
}
