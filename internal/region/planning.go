package region

import (
	"heddle/internal/isl"
	"heddle/internal/poly"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// solverBudget is the size of all the questions that one model of a region may put to isl.
const solverBudget = 4_000_000

// solvers gives each model a solver with a budget of its own.
type solvers struct {
	library  *isl.Library
	budget   int
	contexts []*isl.Context
}

func (s *solvers) fresh() *poly.Solver {
	s.contexts = append(s.contexts, s.library.NewContext(s.budget))
	return poly.NewSolver(s.contexts[len(s.contexts)-1])
}

func (s *solvers) close() {
	for _, ctx := range s.contexts {
		ctx.Close()
	}
}

// planning tries the ways to model one run of statements.
type planning struct {
	name    string
	options schedule.Options
	solvers *solvers
	// lenient is set if the region need not gain from threads, and requested if the source says where its parts should run.
	lenient, requested bool
	// ranks and devices are set if it will also be planned for those.
	ranks, devices bool
}

// best returns the region with the best plan, which may still do too little. It bails out if there is no model.
func (p planning) best(source poly.Source) *Region {
	source.SplitsBorders = true
	r, refusal := p.plan(source)
	if r.Model.MovedLoad {
		source.KeepsLoads = true
		r, refusal = p.plan(source)
	}
	if r.Model.Bordered && (refusal != nil || r.isRefused()) {
		source.SplitsBorders = false
		r, refusal = p.plan(source)
	}
	if r.Model.Crowded && len(source.Stmts) == 1 {
		source.Coarse, source.SplitsBorders = true, false
		if r, _ = p.plan(source); r.Plan != nil {
			refusal = nil
		}
	}
	if refusal != nil {
		panic(refusal)
	}
	if r.isRefused() || len(schedule.All[*schedule.Relay](r.Plan)) > 0 {
		modal := source
		modal.Unswitches, modal.SplitsBorders = true, false
		if other, _ := p.plan(modal); other.Plan != nil && !other.isRefused() {
			r, source = other, modal
		}
	}
	if r.isRefused() || schedule.Stalls(r.Plan) || p.options.Favoured != schedule.Scatters && schedule.ComputesTargets(r.Plan) || r.Model.SharesScratch && schedule.WaitsOften(r.Plan) {
		source.DefersTallies, source.CopiesScratch = true, r.Model.SharesScratch
		if relayed, _ := p.plan(source); len(schedule.All[*schedule.Relay](relayed.Plan)) > 0 || relayed.Plan != nil && r.isRefused() && !relayed.isRefused() {
			return relayed
		}
		// The terms of a deep update are too many to store.
		if source.DefersTallies = false; source.CopiesScratch {
			if relayed, _ := p.plan(source); len(schedule.All[*schedule.Relay](relayed.Plan)) > 0 {
				return relayed
			}
		}
	} else if !p.devices && schedule.CallsOneByOne(r.Plan) {
		source.DefersTallies = true
		if parted, _ := p.plan(source); parted.Plan != nil && !parted.isRefused() && !schedule.CallsOneByOne(parted.Plan) {
			return parted
		}
	}
	return r
}

// plan returns a region with as much of its Model and Plan as could be made.
func (p planning) plan(source poly.Source) (*Region, *remark.Refusal) {
	r := &Region{Name: p.name, Source: source, Model: &poly.Model{Solver: p.solvers.fresh()}}
	return r, remark.Catch(func() {
		var built bool
		if built, r.obstacle = r.Model.Build(source); !built {
			return
		}
		if !p.lenient && tooSmall(r.Model) && r.obstacle == nil {
			remark.Bail(source.Stmts[0].Pos(), "it does too little work to pay for threads")
		}
		if !p.requested && (!p.ranks || !schedule.HasMeshLoop(r.Model)) {
			r.Model.Coalesce()
			// Bands would leave a device too few threads.
			if !p.devices {
				r.Model.Overlap(source, p.options.Favoured == schedule.Bands)
			}
		}
		if r.Model.Privatize(source); p.lenient {
			r.Model.HandOver()
		}
		r.Plan = schedule.Plan(r.Model, p.options)
	})
}

func (r *Region) isRefused() bool {
	_, verdict := r.firstRefused()
	return verdict != nil
}
