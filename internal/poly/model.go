// Package poly describes a run of loops as statements over integer polyhedra,
// with the dependences between their instances and the conditions under which
// the description is true.
package poly

import (
	"slices"

	"heddle/internal/ir"
)

// Model is a run of source statements, exact wherever its guards hold.
type Model struct {
	Solver *Solver
	// Statements are in textual order.
	Statements []*Statement
	// Inputs are the values that do not change in the region, each after those that it needs.
	Inputs []*Input
	// Bases are the inputs that are pointers.
	Bases []*Base
	// Prelude, in the source's terms, declares and computes variables that the Inputs need. It changes nothing else.
	Prelude []ir.Stmt
	// Postlude, in the source's terms, must follow a run of the region.
	Postlude []ir.Stmt
	// Preconditions, in the source's terms, must be found true in order before the Inputs are evaluated.
	Preconditions []ir.Expr
	// Watched places are read once, or kept in a variable, so no array may overlap them.
	Watched []Watched
	// Known holds of the parameters on every run that passes the guards.
	Known Polyhedron
	// Guards are the conditions on the inputs that the model assumes.
	Guards []Guard
	// Bordered is set if the ends of some loop were split off.
	Bordered bool
	// MovedLoad is set if there is no model because a read was moved past a store.
	MovedLoad bool
	// Crowded is set if there are too many statements to model.
	Crowded bool
	// SharesScratch is set if the iterations of an outermost loop could have had their own scratch arrays, but would not then be independent.
	SharesScratch bool
	// Unplaced, if not empty, names a callee that reads memory of which the model cannot say where it is.
	Unplaced string
	// inspections have found the bounds of subscripts that depend on data.
	inspections []*inspection
}

// Input is a value that the region receives, or derives from other inputs.
type Input struct {
	Symbol *ir.Symbol
	// Source is the value in the source's terms.
	Source ir.Expr
	// Derived, if not nil, is the value in terms of earlier inputs.
	Derived ir.Expr
	// param is set for integers, and sizes if the model itself uses it.
	param *Var
	sizes bool
}

// Watched is a scalar place in memory, in the source's terms.
type Watched struct {
	Place ir.Expr
	// Root points to the object that holds Place.
	Root ir.Expr
	// Written is set if the kernel changes the place, and Swapped if the postlude does.
	Written, Swapped bool
}

// Name suggests a name for the place.
func (w Watched) Name() string { return nameOf(w.Place) }

// Beside reports whether w is a part of base's own object that the region's arrays are known to leave alone.
func (w Watched) Beside(base *Base) bool { return !w.Written && sameView(w.Root, base.Source) }

// Loop is a source loop with affine bounds.
type Loop struct {
	Iterator *Var
	// Descending loops run from the greatest value of Iterator to the least.
	Descending bool
	// Bounds are the constraints that the loop puts on Iterator.
	Bounds Polyhedron
	// Trips is a guess at the number of iterations; Known is set if the guess rests on
	// known sizes, and Constant if the bounds themselves fix it.
	Trips           float64
	Known, Constant bool
	// Tiles is set if each iteration is a whole tile of the loops inside, which must stay inside.
	Tiles   bool
	Sharing ir.Sharing
	Span    ir.Span
	source  ir.Stmt
	// isPiece is set if the loop runs only some of the source's iterations.
	isPiece bool
}

// Name is what the source calls the loop's counter.
func (l *Loop) Name() string { return l.Iterator.Symbol.Name }

// Time grows with each iteration.
func (l *Loop) Time() Affine {
	if l.Descending {
		return l.Iterator.Affine().Times(-1)
	}
	return l.Iterator.Affine()
}

// Statement is a source statement, with any control flow inside it that is not affine.
type Statement struct {
	// Loops enclose the statement, outermost first.
	Loops []*Loop
	// Domain holds the iterations in which it runs.
	Domain Polyhedron
	// Body names iterators and inputs by their symbols, and memory by the slots of Accesses.
	Body     ir.Stmt
	Accesses []*Access
	// Unknowns are the values, in Body's terms, of the subscripts' Unknown variables.
	Unknowns map[*ir.Symbol]ir.Expr
	Span     ir.Span
	// CalledWork is a guess at the operations in the user's functions that it calls.
	CalledWork float64
	// Origin is the index of the statement of the run that this one is or is in.
	Origin int
	// Requests are those for the statements around this one, outermost first.
	Requests []Request
	// Peeks is set if a callee reads, with no access to show for it, through a pointer that Body passes.
	Peeks    bool
	unknowns []*Var
	// counters are the unknowns that count the loops inside the statement.
	counters map[*Var]innerCounter
}

// Request is one of the source's, for a statement inside Depth loops.
type Request struct {
	*ir.Request
	Depth int
}

// Access is one reference to an array.
type Access struct {
	Array      *Array
	Subscripts []Affine
	// Within is what else is known when the reference is evaluated, beyond the statement's domain.
	Within Polyhedron
	// Slot stands for the reference in the statement's Body.
	Slot        *ir.Symbol
	Read, Write bool
	// Always is set when every instance of the statement makes the access, and Overwrites when every one writes.
	Always, Overwrites bool
	// certain is set when the source makes the access all over its domain, whatever the data.
	// Inside a loop whose bounds depend on data, that domain may be empty.
	certain, inDataLoop bool
	// certainIn, where it is not certain, holds the parts of its domain in which it is.
	certainIn []Polyhedron
	// readable is set on a conditional access whose element exists in every instance.
	readable bool
	// readsOld is set on a read of an array that may see what was there before the statement.
	readsOld bool
	Span     ir.Span
}

// Domain returns the instances of s in which a may be evaluated, with the bounds of its unknowns.
func (a *Access) Domain(s *Statement) Polyhedron { return s.Domain.And(a.Within...) }

// Exists reports whether the element can be read in every instance of the statement.
func (a *Access) Exists() bool { return a.Always || a.readable }

// Uses reports whether a subscript depends on v.
func (a *Access) Uses(v *Var) bool {
	return slices.ContainsFunc(a.Subscripts, func(subscript Affine) bool { return subscript.Coef(v) != 0 })
}

// IsAffine reports whether the iterators alone decide which element is accessed.
func (a *Access) IsAffine() bool {
	return !slices.ContainsFunc(a.Subscripts, func(subscript Affine) bool { return subscript.Has(IsUnknown) })
}

// SameElement reports whether a and b access the same element in the same instance.
func (a *Access) SameElement(b *Access) bool {
	return a.Array == b.Array && slices.EqualFunc(a.Subscripts, b.Subscripts, Affine.Equal)
}

// IsUnknown reports whether only the running program knows the values of v.
func IsUnknown(v *Var) bool { return v.Kind == Unknown }

// AccessAt returns the access for which e is the slot, or nil.
func (s *Statement) AccessAt(e ir.Expr) *Access {
	slot := ir.SymbolOf(e)
	if i := slices.IndexFunc(s.Accesses, func(a *Access) bool { return a.Slot == slot }); i >= 0 {
		return s.Accesses[i]
	}
	return nil
}

// Touches reports whether s accesses array.
func (s *Statement) Touches(array *Array) bool {
	return slices.ContainsFunc(s.Accesses, func(a *Access) bool { return a.Array == array })
}

// In reports whether loop encloses s.
func (s *Statement) In(loop *Loop) bool { return slices.Contains(s.Loops, loop) }

// Iterators returns the iterators of the enclosing loops, outermost first.
func (s *Statement) Iterators() []*Var {
	iterators := make([]*Var, len(s.Loops))
	for i, loop := range s.Loops {
		iterators[i] = loop.Iterator
	}
	return iterators
}

// Reference is an access together with its statement.
type Reference struct {
	Statement *Statement
	*Access
}

// IsWrite is Write, as a function.
func (r Reference) IsWrite() bool { return r.Write }

// References returns the accesses of stmts to array.
func References(stmts []*Statement, array *Array) []Reference {
	var references []Reference
	for _, s := range stmts {
		for _, a := range s.Accesses {
			if a.Array == array {
				references = append(references, Reference{s, a})
			}
		}
	}
	return references
}

// ArraysOf returns the arrays that stmts access, in order of first appearance.
func ArraysOf(stmts []*Statement) []*Array {
	var arrays []*Array
	for _, s := range stmts {
		for _, a := range s.Accesses {
			if !slices.Contains(arrays, a.Array) {
				arrays = append(arrays, a.Array)
			}
		}
	}
	return arrays
}

// InSource restates an expression over inputs in the source's terms.
func (m *Model) InSource(e ir.Expr) ir.Expr {
	sources := map[*ir.Symbol]ir.Expr{}
	for _, input := range m.Inputs {
		sources[input.Symbol] = input.Source
		if input.param != nil {
			sources[input.Symbol] = ir.Cast(ir.Int64, input.Source)
		}
	}
	return ir.Substitute(e, sources)
}

// KnownValue returns the value of an input, if it always has the same.
func (m *Model) KnownValue(sym *ir.Symbol) (int64, bool) {
	for _, input := range m.Inputs {
		if input.Symbol == sym && input.param != nil && input.param.Known {
			return int64(input.param.Typical), true
		}
	}
	return 0, false
}
