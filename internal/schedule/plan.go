// Package schedule decides in what order, in what tiles and on which threads
// the instances of a model's statements run.
package schedule

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
)

// Node is a part of a plan. A plan is a [Sequence] of steps ([Spread],
// [Pipeline], [Relay] and [Serial]), perhaps inside [Loop], [Tile] and [Split] nodes that all
// threads follow together. What lies inside a step runs on one thread.
type Node interface{ isNode() }

// Row gives each statement's instances a position along one dimension of the schedule.
type Row struct {
	Name string
	// Time grows in the order of execution.
	Time map[*poly.Statement]poly.Affine
	// Descending is set when the row is better read as minus Time.
	Descending bool
	// loops holds the source loop that the row takes the place of, if there is one.
	loops map[*poly.Statement]*poly.Loop
}

// Sequence runs its nodes in order.
type Sequence []Node

// Leaf runs one instance of a statement.
type Leaf struct{ Statement *poly.Statement }

// Loop runs Body for each position of Row.
type Loop struct {
	Row  Row
	Hint ir.Hint
	// Parallel is set on an innermost loop whose iterations are independent, whatever the hint.
	Parallel bool
	// Lockstep is set if batches of iterations should run together, with what suits no vector apart from the rest.
	Lockstep bool
	// Quickened is set on a loop in vectors that the host's own code would not match.
	Quickened bool
	// Once is set when the nodes around the loop leave it one position.
	Once bool
	Body Node
	// Stretches, if not nil, may take the place of a loop around phases. Its body is one [Stretched] phase.
	Stretches *Tile
}

// Axis cuts a row into tiles; the one in hand covers the times in [From, To).
type Axis struct {
	Row      Row
	From, To *poly.Var
	// Tiles are a Multiple of positions long, and no more than Largest if that is not 0. Below Grain they are inefficient.
	Multiple, Grain, Largest int64
	// Longest, if not nil, takes the place of Largest in a step. It depends only on the inputs, and is a Multiple.
	Longest ir.Expr
}

// Tile runs Body for each tile of the axis in order, all of its Largest size.
// If Rest is not nil, it takes the place of Body for a last tile that is shorter.
type Tile struct {
	Axis       Axis
	Body, Rest Node
	// Packed are scattered accesses that vary only along the axis. Body finds their elements side by side.
	Packed []poly.Reference
}

// Split runs the instances whose time on Row is before Cut, and then the others.
type Split struct {
	Row Row
	// Cut is the least of Bounds, or with Greatest the greatest.
	Cut           *poly.Var
	Bounds        []poly.Affine
	Greatest      bool
	Before, After Node
}

// Spread is a step whose tiles are independent, but for the Reductions.
type Spread struct {
	Axes       []Axis
	Reductions []*Reduction
	// Targets, if there are any, are shared out instead by their keys, and the one axis cuts the loop into blocks.
	Targets []Target
	Body    Node
}

// Pipeline is a step in which each thread takes a tile of the first axis and
// moves along the second, staying behind the thread with the tile before.
type Pipeline struct {
	Axes [2]Axis
	Body Node
}

// Relay is a step in which each thread takes the next tile of the axis through all the stages.
// The tiles' length is chosen at run time, from the work in them.
type Relay struct {
	Axis Axis
	// Stages are [Turn] nodes, and others that are independent of all other tiles.
	Stages Sequence
	// Carried are what the tiles hand on to one another.
	Carried []*poly.Array
	// Posted are those of them that are updated only after the last stage.
	Posted Ledger
}

// Turn is a stage of a [Relay] that the tiles run one after another, in order.
type Turn struct{ Body Node }

// Serial is a step for one thread.
type Serial struct{ Body Node }

func (Sequence) isNode()     {}
func (*Leaf) isNode()        {}
func (*Loop) isNode()        {}
func (*Tile) isNode()        {}
func (*Split) isNode()       {}
func (*Spread) isNode()      {}
func (*Pipeline) isNode()    {}
func (*Relay) isNode()       {}
func (*Turn) isNode()        {}
func (*Serial) isNode()      {}
func (*Contraction) isNode() {}

// Children returns the nodes directly inside n.
func Children(n Node) []Node {
	switch n := n.(type) {
	case Sequence:
		return n
	case *Loop:
		return []Node{n.Body}
	case *Tile:
		if n.Rest != nil {
			return []Node{n.Body, n.Rest}
		}
		return []Node{n.Body}
	case *Split:
		return []Node{n.Before, n.After}
	case *Spread:
		return []Node{n.Body}
	case *Pipeline:
		return []Node{n.Body}
	case *Relay:
		return []Node{n.Stages}
	case *Turn:
		return []Node{n.Body}
	case *Serial:
		return []Node{n.Body}
	case *Phase:
		return []Node{n.Body}
	case *Kernel:
		return []Node{n.Body}
	}
	return nil
}

// Rows returns the rows by which n itself divides its instances.
func Rows(n Node) []Row {
	var axes []Axis
	switch n := n.(type) {
	case *Loop:
		return []Row{n.Row}
	case *Split:
		return []Row{n.Row}
	case *Kernel:
		return n.Axes
	case *Tile:
		axes = []Axis{n.Axis}
	case *Spread:
		axes = n.Axes
	case *Pipeline:
		axes = n.Axes[:]
	case *Relay:
		axes = []Axis{n.Axis}
	case *Phase:
		for _, cut := range n.Cuts {
			axes = append(axes, cut.Axis)
		}
	}
	rows := make([]Row, len(axes))
	for i, axis := range axes {
		rows[i] = axis.Row
	}
	return rows
}

// All returns the nodes of type T in or at n, parents first.
func All[T Node](n Node) []T {
	var found []T
	if own, ok := n.(T); ok {
		found = append(found, own)
	}
	for _, child := range Children(n) {
		found = append(found, All[T](child)...)
	}
	return found
}

// Statements returns the statements that n runs, in order of first appearance.
func Statements(n Node) []*poly.Statement {
	var stmts []*poly.Statement
	for _, node := range All[Node](n) {
		var s *poly.Statement
		switch node := node.(type) {
		case *Leaf:
			s = node.Statement
		case *Contraction:
			s = node.Statement
		}
		if s != nil && !slices.Contains(stmts, s) {
			stmts = append(stmts, s)
		}
	}
	return stmts
}

// Threaded returns the statements that n runs on several threads.
func Threaded(n Node) []*poly.Statement {
	var steps Sequence
	for _, node := range All[Node](n) {
		switch node.(type) {
		case *Spread, *Pipeline, *Relay:
			steps = append(steps, node)
		}
	}
	return Statements(steps)
}

// Improved returns the statements that n runs on several threads, or on one much faster than the host's code would.
func Improved(n Node) []*poly.Statement {
	faster := Sequence{}
	for _, loop := range All[*Loop](n) {
		if loop.Quickened && loop.Hint != ir.Independent && !slices.ContainsFunc(Statements(loop), HidesLoop) {
			faster = append(faster, loop)
		}
	}
	return slices.Concat(Threaded(n), Statements(faster))
}

// Within returns the constraints that keep the instances of s inside the tile in hand.
func (a Axis) Within(s *poly.Statement) poly.Polyhedron {
	return poly.Polyhedron{poly.AtLeast(a.Row.Time[s], a.From.Affine()), poly.Below(a.Row.Time[s], a.To.Affine())}
}

// Sides returns the constraints that keep the instances of s before the cut, and those that keep them after it.
func (n *Split) Sides(s *poly.Statement) (before, after poly.Constraint) {
	before = poly.Below(n.Row.Time[s], n.Cut.Affine())
	return before, before.Opposite()
}

// Known returns what holds of Cut.
func (n *Split) Known() poly.Polyhedron {
	var known poly.Polyhedron
	for _, bound := range n.Bounds {
		if n.Greatest || len(n.Bounds) == 1 {
			known = known.And(poly.AtLeast(n.Cut.Affine(), bound))
		}
		if !n.Greatest || len(n.Bounds) == 1 {
			known = known.And(poly.AtLeast(bound, n.Cut.Affine()))
		}
	}
	return known
}
