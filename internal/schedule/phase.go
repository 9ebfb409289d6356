package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Order says how the tiles of a [Phase] depend on one another.
type Order uint8

// The orders.
const (
	// Together tiles are independent.
	Together Order = iota
	// Grid tiles are too, and both axes are cut even where one would do.
	Grid
	// Gathered tiles are independent but for the Reductions. Each memory space has one.
	Gathered
	// Waves of tiles follow their neighbours along both axes. With one axis, the spaces just take turns.
	Waves
	// Tasks are independent, and each is a whole run of some statements.
	Tasks
	// Stretched tiles each run several steps of a time loop. They take in Reach positions on both sides, where they end up with wrong values.
	Stretched
	// Swept tiles are the parts of a mesh, one for each space.
	Swept
)

// Place says which spaces run a [Phase].
type Place uint8

// The places. On devices, Body is a [Kernel], or loops around one that the host follows.
const (
	OnRanks Place = iota
	OnHost
	OnFirstDevice
	OnEveryDevice
)

// Phase is a node whose tiles run in different memory spaces. Body is the plan for the threads of one.
type Phase struct {
	Order Order
	// Cuts are its axes. That of Tasks, and the first of a pipeline of stages, counts groups of statements.
	Cuts []Cut
	// Ranks says where each of the Tasks must run, or is [AnyRank].
	Ranks      []int64
	Reductions []*Reduction
	Sweep      *Sweep
	Place      Place
	// Deepens is set if a space may repeat the borders of its neighbours' tiles, so that halos are sent less often.
	Deepens bool
	// Flows are the dependences within one tile.
	Flows []poly.Dependence
	Body  Node
}

// AnyRank leaves the place of a task to the runtime, and EveryRank has all the spaces repeat it.
const (
	AnyRank   = -1
	EveryRank = -2
)

// Cut is an axis of a phase. Its row grows with the subscripts of the arrays that it is lined up with.
type Cut struct {
	Axis
	// Shift is the distance from a position to the subscript that it works on.
	Shift poly.Affine
	// Backwards is set if the source runs the positions from the last, and Cyclic if their work is uneven.
	Backwards, Cyclic bool
	// Reach is how far beyond its own positions a tile reads what other tiles have written.
	Reach int64
}

func (*Phase) isNode() {}

// Within returns the constraints that keep the instances of s inside the tile in hand.
func (n *Phase) Within(s *poly.Statement) (p poly.Polyhedron) {
	for _, cut := range n.Cuts {
		p = p.And(cut.Within(s)...)
	}
	return p
}

// Task returns the statements at one position of an axis that counts groups of them.
func (n *Phase) Task(position int) []*poly.Statement {
	return without(Statements(n), func(s *poly.Statement) bool { return n.Cuts[0].Row.Time[s].Const != int64(position) })
}

// IsStaged reports whether the first axis counts groups of statements.
func (n *Phase) IsStaged() bool { return n.Cuts[0].Row.Name == stageName }

// Reduces reports whether each tile has its own accumulator in place of array.
func (n *Phase) Reduces(array *poly.Array) bool { return covered(n.Reductions, array) }

// SharedWork returns the part of a plan's typical work that memory spaces do at the same time.
func SharedWork(plan Node) float64 {
	var shared float64
	for _, phase := range All[*Phase](plan) {
		work := TypicalWork(Statements(phase))
		switch {
		case phase.Order == Tasks && phase.Place != OnFirstDevice:
			var longest float64
			for i := range phase.Ranks {
				longest = max(longest, TypicalWork(phase.Task(i)))
			}
			shared += min(2*(work-longest), work)
		case phase.Order != Waves:
			shared += work
		case len(phase.Cuts) > 1:
			// A pipeline takes time to fill and to drain.
			const full = 0.7
			shared += full * work
		}
	}
	return min(shared/TypicalWork(Statements(plan)), 1)
}

// Recrossing estimates, as [Work] does, the bytes that cross between spaces in every round of a plan's loops.
func Recrossing(plan Node) ir.Expr {
	terms := []product{{}}
	for _, loop := range All[*Loop](plan) {
		stmts := Statements(loop)
		for _, phase := range All[*Phase](loop) {
			for _, s := range Statements(phase) {
				for _, a := range s.Accesses {
					changes := slices.ContainsFunc(poly.References(stmts, a.Array), func(r poly.Reference) bool { return r.Write })
					if a.Array.Base == nil || !changes || phase.Order >= Tasks || phase.Cuts[0].Offsets(poly.Reference{Statement: s, Access: a}) != nil {
						continue
					}
					// Arrays that are cut along another dimension stay that way if every phase agrees.
					if a.Uses(phase.Cuts[0].iterator(s)) && !slices.ContainsFunc(All[*Phase](loop), func(other *Phase) bool { return other.linesUp(a.Array) }) {
						continue
					}
					counted := without(s.Loops, func(other *poly.Loop) bool {
						return other != loop.Row.loops[s] && !a.Uses(other.Iterator) && (a.IsAffine() || other != phase.Cuts[0].Row.loops[s])
					})
					terms = append(terms, iterations(s.Loops, counted, float64(a.Array.Elem.Size())))
				}
			}
		}
	}
	return sum(terms)
}

func (c Cut) iterator(s *poly.Statement) *poly.Var {
	if loop := c.Row.loops[s]; loop != nil {
		return loop.Iterator
	}
	return nil
}

func (n *Phase) linesUp(array *poly.Array) bool {
	return slices.ContainsFunc(poly.References(Statements(n), array), func(r poly.Reference) bool { return n.Cuts[0].Offsets(r) != nil })
}

// Moves reports whether any subscript of r changes along the cut.
func (c Cut) Moves(r poly.Reference) bool { return r.Uses(c.iterator(r.Statement)) }

// Offsets returns the leading subscript of r less the position on the cut, if it follows that, and otherwise nil.
func (c Cut) Offsets(r poly.Reference) *poly.Affine {
	iterator, d := c.iterator(r.Statement), leadingDimension(r)
	if iterator == nil || d < 0 || r.Subscripts[d].Coef(iterator) == 0 {
		return nil
	}
	return new(r.Subscripts[d].Without(iterator))
}

// leadingDimension returns the subscript by which an array is divided where the loops leave a choice: the
// first that may have many values. Using one rule everywhere keeps data in place from one region to the next.
func leadingDimension(r poly.Reference) int {
	for d, subscript := range r.Subscripts {
		varies := subscript.Has((*poly.Var).Varies)
		switch {
		case subscript.Has(func(v *poly.Var) bool { return isLong(r.Statement, v) }):
		// A buffer's number, as in u[t%2][i], or a component's.
		case varies && d < len(r.Subscripts)-1, !varies && len(r.Subscripts)-d > 2 && !subscript.Has(func(v *poly.Var) bool { return v.Kind == poly.Param }):
			continue
		}
		return d
	}
	return -1
}

func isLong(s *poly.Statement, v *poly.Var) bool {
	return slices.ContainsFunc(s.Loops, func(loop *poly.Loop) bool { return loop.Iterator == v && (!loop.Known || loop.Trips >= fewestTiles) })
}

// Seconds estimates, as [Work] does, the time that a plan for threads takes on one core.
func Seconds(plan Node) ir.Expr {
	// Operations in a nanosecond, and how much longer than guessed a loop inside a statement may well be.
	const inRegisters, inVectors, oneByOne, hidden = 100.0, 20.0, 5.0, 8.0
	var contracted []*poly.Statement
	for _, c := range All[*Contraction](plan) {
		contracted = append(contracted, c.Statement)
	}
	var terms []product
	for _, s := range Statements(plan) {
		rate := pick(slices.Contains(contracted, s), inRegisters, pick(Vectorizable(s), inVectors, pick(HidesLoop(s), oneByOne/hidden, oneByOne)))
		terms = append(terms, iterations(s.Loops, s.Loops, Operations(s)/rate))
	}
	return ir.Bin(ir.Mul, &ir.Const{Of: ir.Float64, Float: 1e-9}, sum(terms))
}

// Positions estimates, as [Work] does, scale times the positions on the first cut.
func (n *Phase) Positions(scale float64) ir.Expr {
	s := heaviestOf(Statements(n))
	return sum([]product{iterations(s.Loops, without(s.Loops, func(loop *poly.Loop) bool { return loop != n.Cuts[0].Row.loops[s] }), scale)})
}

// IsRepeated reports whether every space runs the whole phase.
func (n *Phase) IsRepeated() bool { return n.Order == Tasks && n.Ranks[0] == EveryRank }
