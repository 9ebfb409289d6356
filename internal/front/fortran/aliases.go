package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// Aliases says which variables may share storage, for code that has no guards. It trusts
// the rule that dummies are apart, except where a call in the program's files breaks that.
type Aliases struct {
	*Program
	// pairs holds the dummies that a call makes overlap, and each dummy with the lasting variables that it may be.
	pairs map[[2]*entity]bool
	// behind lists the second members of those pairs, where they are lasting.
	behind map[*entity][]*entity
}

// argument is a variable, or some components of it, that a call gives to a dummy.
type argument struct {
	variable, dummy *entity
	components      []string
}

// Aliases follows the arguments of all calls.
func (p *Program) Aliases() *Aliases {
	a := &Aliases{Program: p, pairs: map[[2]*entity]bool{}, behind: map[*entity][]*entity{}}
	var calls [][]argument
	for _, proc := range p.procedures {
		proc.eachCall(proc.unit.Body.Stmts, func(at *scope, callee syntax.Expr, args []syntax.Arg) {
			calls = append(calls, at.argumentsOf(callee, args)...)
		})
	}
	for known := -1; known < len(a.pairs); {
		known = len(a.pairs)
		for _, call := range calls {
			a.follow(call)
		}
	}
	return a
}

func (a *Aliases) follow(call []argument) {
	for i, x := range call {
		for _, y := range call[:i] {
			common := min(len(x.components), len(y.components))
			if a.meet(x.variable, y.variable) && (x.variable != y.variable || slices.Equal(x.components[:common], y.components[:common])) {
				a.pairs[[2]*entity{x.dummy, y.dummy}] = true
			}
		}
		for _, lasting := range append(slices.Clip(a.behind[x.variable]), x.variable) {
			if pair := [2]*entity{x.dummy, lasting}; !lasting.isAutomatic() && !a.pairs[pair] {
				a.pairs[pair], a.behind[x.dummy] = true, append(a.behind[x.dummy], lasting)
			}
		}
	}
}

// meet reports whether two variables overlap, other than through pointers.
func (a *Aliases) meet(x, y *entity) bool {
	return overlay(x, y) || a.pairs[[2]*entity{x, y}] || a.pairs[[2]*entity{y, x}] ||
		slices.ContainsFunc(a.behind[x], func(z *entity) bool { return overlay(z, y) }) ||
		slices.ContainsFunc(a.behind[y], func(z *entity) bool { return overlay(z, x) })
}

// overlay reports whether declarations may give two variables the same storage.
func overlay(x, y *entity) bool {
	if x.common == nil || y.common == nil {
		return x == y || x.isEquivalenced() && y.isEquivalenced()
	}
	// A member that the IR reaches through a pointer may run into the next.
	isLoose := func(e *entity) bool {
		return e.overlaid || e.storage != nil && e.storage.variable.Data != nil && e.module == ""
	}
	return x.common.commonBlock == y.common.commonBlock &&
		(x.common.varies || isLoose(x) || isLoose(y) || slices.Index(x.common.members, x) == slices.Index(y.common.members, y))
}

// isEquivalenced reports whether an EQUIVALENCE names a variable, or any member of its COMMON block.
func (e *entity) isEquivalenced() bool {
	return e.overlaid || e.common != nil && slices.ContainsFunc(e.common.uses, func(use *commonUse) bool {
		return slices.ContainsFunc(use.members, func(m *entity) bool { return m.overlaid })
	})
}

// argumentsOf returns those of a call, for each procedure that it may run.
func (s *scope) argumentsOf(callee syntax.Expr, args []syntax.Arg) (calls [][]argument) {
	name, _ := callee.(*syntax.Name)
	var targets []*procedure
	if bound, ok := callee.(*syntax.Component); ok {
		args = slices.Concat([]syntax.Arg{{Value: bound.Base}}, args)
	} else if name != nil {
		targets = s.targets(name.Name)
	}
	if name == nil || s.lookup(name.Name) != nil && (s.lookup(name.Name).dummy || s.lookup(name.Name).has(syntax.Pointer)) {
		targets = slices.DeleteFunc(slices.Clone(s.procedures), func(p *procedure) bool { return len(p.unit.Dummies) != len(args) })
	}
	for _, target := range targets {
		var call []argument
		for i, arg := range args {
			variable, components := s.designated(arg.Value)
			if dummy := target.dummyFor(i, arg.Keyword); variable != nil && dummy != nil && !dummy.has(syntax.Value) {
				call = append(call, argument{variable, dummy, components})
			}
		}
		calls = append(calls, call)
	}
	return calls
}

// designated returns the variable that an expression is part of, or nil, and the components on the way.
func (s *scope) designated(e syntax.Expr) (*entity, []string) {
	switch e := e.(type) {
	case *syntax.Name:
		found := s.lookup(e.Name)
		if found != nil && found.selector != nil {
			return found.scope.parent.designated(found.selector)
		}
		return found, nil
	case *syntax.Apply:
		if name, ok := e.Base.(*syntax.Name); !ok || !s.isFunction(name, e.Args) {
			return s.designated(e.Base)
		}
	case *syntax.Component:
		variable, components := s.designated(e.Base)
		return variable, append(components, e.Name)
	}
	return nil, nil
}

// MayOverlap reports whether two places, or what two pointers lead to, may share storage.
func (a *Aliases) MayOverlap(x, y ir.Expr) bool {
	xRoot, xWay := path(x)
	yRoot, yWay := path(y)
	if xRoot == nil || yRoot == nil || xRoot.Origin == nil || yRoot.Origin == nil {
		return true
	}
	if isBound(xRoot, xWay) || isBound(yRoot, yWay) {
		return false
	}
	if xRoot.Origin.Variable == yRoot.Origin.Variable && (isPartOf(xWay, yWay) || isPartOf(yWay, xWay)) {
		return true
	}
	for _, e := range a.entities[xRoot.Origin.Variable] {
		for _, f := range a.entities[yRoot.Origin.Variable] {
			ePoints, fPoints := e.points(xWay), f.points(yWay)
			eIsTarget, fIsTarget := ePoints || e.has(syntax.Target), fPoints || f.has(syntax.Target)
			if ePoints && fIsTarget || fPoints && eIsTarget || e.selector != nil && ePoints || f.selector != nil && fPoints ||
				xRoot.Origin.Variable != yRoot.Origin.Variable && (a.meet(e, f) || eIsTarget && fIsTarget && (e.dummy || f.dummy)) {
				return true
			}
		}
	}
	return false
}

func (e *entity) points(way []*ir.Member) bool {
	return e.has(syntax.Pointer) || slices.ContainsFunc(way, func(m *ir.Member) bool { return m.Origin != nil && m.Origin.Binding == ir.Associated })
}

// isBound reports whether a path leads to something that Fortran knows about an array, which no assignment of elements changes.
func isBound(root *ir.Symbol, way []*ir.Member) bool {
	return root.Origin.Part > ir.Data || len(way) > 0 && way[0].Origin != nil && way[0].Origin.Part > ir.Data
}

// isPartOf reports whether the components inner, the last first, go on from those of outer within the same storage.
func isPartOf(inner, outer []*ir.Member) bool {
	extra := len(inner) - len(outer)
	return extra >= 0 && slices.Equal(inner[extra:], outer) &&
		!slices.ContainsFunc(inner[:extra], func(m *ir.Member) bool { return ir.IsPointer(m.Type) })
}
