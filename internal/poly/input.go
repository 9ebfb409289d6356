package poly

import (
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// isInvariant reports whether e has one value throughout the region.
func (b *builder) isInvariant(e ir.Expr) bool {
	return b.changes.spares(e, noSymbol)
}

// param returns the parameter for an invariant integer or Bool, or nil if e cannot be one.
func (b *builder) param(e ir.Expr) *Var {
	if _, isConstant := e.(*ir.Const); isConstant || ir.ScalarOf(e.Type()).IsFloat() {
		return nil
	}
	input := b.input(e)
	if input == nil {
		return nil
	}
	input.sizes = true
	return input.param
}

// input returns the input for e, or nil unless e is invariant and can be evaluated ahead of the loops.
func (b *builder) input(e ir.Expr) *Input {
	if !b.isInvariant(e) {
		return nil
	}
	source := ir.Substitute(e, b.entry)
	if i := slices.IndexFunc(b.Inputs, func(in *Input) bool { return in.Derived == nil && sameView(in.Source, source) }); i >= 0 {
		return b.Inputs[i]
	}
	if !b.hoist(source) {
		return nil
	}
	input := &Input{Source: source, Symbol: ir.NewLocal(nameOf(e), e.Type())}
	if t := ir.ScalarOf(e.Type()); t.IsInteger() || t == ir.Bool {
		input.param = b.Solver.NewVar(input.Symbol.Name, Param)
		input.Symbol = input.param.Symbol
		b.bound(input.param, source)
	}
	b.Inputs = append(b.Inputs, input)
	return input
}

// bound records what value ranges say about a new parameter.
func (b *builder) bound(v *Var, source ir.Expr) {
	least, greatest := ir.ScalarOf(source.Type()).Limits()
	if sym := ir.SymbolOf(source); sym != nil && sym.Type != ir.Bool {
		interval := b.source.Facts.RangeBefore(b.source.Function, b.source.Stmts[0], sym)
		least, greatest = interval.Lo, interval.Hi
	}
	v.Typical, v.Known = float64(min(max(typicalSize, least), greatest)), least == greatest
	if least >= -largestSize {
		b.Known = b.Known.And(AtLeast(v.Affine(), Constant(least)))
	}
	if greatest <= largestSize {
		b.Known = b.Known.And(AtLeast(Constant(greatest), v.Affine()))
	}
}

// hoist makes it safe to evaluate e ahead of the loops, if it can: what e reads
// is watched, and if e could trap, the source must be sure to evaluate it too.
func (b *builder) hoist(e ir.Expr) bool {
	var watched []Watched
	risky, possible := false, !ir.Any(e, hasNoSpelling)
	visitReads(e, false, func(read ir.Expr, lazy bool) {
		if sym := ir.SymbolOf(read); sym != nil && (!b.source.Facts.Exposed(sym) || sym.ReadOnly || !isValue(sym.Type)) {
			return
		}
		l := locate(read)
		if !b.isAccessible(l) {
			risky, possible = true, possible && !lazy
		}
		watched = append(watched, Watched{Place: read, Root: l.root})
	})
	if risky = risky || ir.Any(e, MayTrap); !possible || risky && !b.precondition() && !b.testHolder(e) {
		return false
	}
	for _, w := range watched {
		b.watch(w)
	}
	return true
}

// testHolder makes it safe to read e if that is a member of a variable, reached through a pointer that may also be null.
func (b *builder) testHolder(e ir.Expr) bool {
	if !isLoad(e) {
		return false
	}
	l := locate(e)
	holder := ir.SymbolOf(l.root)
	if _, isRecord := ir.ElemOf(l.root.Type()).(*ir.Record); holder == nil || !isRecord || !l.isFirst() || !b.source.Facts.PointsToVariable(l.root) {
		return false
	}
	b.addPrecondition(&ir.Binary{Op: ir.Ne, X: l.root, Y: &ir.Const{Of: holder.Type}})
	return true
}

func (m *Model) addPrecondition(cond ir.Expr) {
	if !slices.ContainsFunc(m.Preconditions, func(other ir.Expr) bool { return ir.Equal(other, cond) }) {
		m.Preconditions = append(m.Preconditions, cond)
	}
}

func isValue(t ir.Type) bool { return ir.ScalarOf(t) != 0 || ir.IsPointer(t) }

// hasNoSpelling reports whether e goes through a cast whose type the IR cannot name in the user's text.
func hasNoSpelling(e ir.Expr) bool {
	index, ok := e.(*ir.Index)
	if !ok {
		return false
	}
	_, cast := index.Base.(*ir.Convert)
	return cast && ir.ScalarOf(index.Type()) == 0
}

// MayTrap reports whether the outermost operation of e could stop the program, or set errno.
func MayTrap(e ir.Expr) bool {
	// Of zero, these two are undefined.
	if search, ok := e.(*ir.Apply); ok && (search.Func == "clz" || search.Func == "ctz") {
		return true
	}
	// C does not promise errno from complex functions, and compilers move their calls freely.
	return ir.DivisionMayTrap(e) || isLibraryCall(e) && !ir.IsComplex(ir.Operands(e)[0])
}

// isAccessible reports whether l is a member of a variable, or of a structure that is read ahead of the loops already.
func (b *builder) isAccessible(l location) bool {
	if !l.isFirst() {
		return false
	}
	return l.variable() != nil || slices.ContainsFunc(b.Watched, func(w Watched) bool {
		return l.sameRoot(w.Root) && isZero(locate(w.Place).subscripts[0])
	})
}

// precondition adds the test that the source reaches the current point, if there is an exact one.
func (b *builder) precondition() bool {
	if b.guessed != nil || len(b.dataCounters) > 0 {
		return false
	}
	reached, exact := b.Solver.Project(b.here())
	if !exact {
		return false
	}
	// The domain is the source's own only where nothing has wrapped on the way here.
	var conds []ir.Expr
	for _, input := range b.Inputs {
		if input.Source.Type() == ir.Uint64 && slices.Contains(varsOf(b.here()), input.param) && !b.Known.States(Below(input.param.Affine(), Constant(largestSize+1))) {
			conds = append(conds, AtLeast(input.param.Affine(), Affine{}).Cond())
		}
	}
	for _, r := range b.required {
		if r.Concern == NoWrap {
			conds = append(conds, r.cond())
		}
	}
	for _, c := range b.Solver.Gist(reached, b.reached) {
		conds = append(conds, c.Cond())
	}
	for _, cond := range conds {
		b.addPrecondition(b.InSource(cond))
	}
	b.reached = b.reached.And(reached...)
	return true
}

func (b *builder) watch(w Watched) {
	if !slices.ContainsFunc(b.Watched, func(other Watched) bool { return ir.Equal(other.Place, w.Place) }) {
		b.Watched = append(b.Watched, w)
	}
}

// product returns the derived parameter for a product of parameters.
func (b *builder) product(factors []*Var) *Var {
	var names []string
	var operands []ir.Expr
	for _, factor := range factors {
		names, operands = append(names, factor.Symbol.Name), append(operands, ir.Ref(factor.Symbol))
	}
	value := ir.Fold(ir.Mul, operands...)
	if i := slices.IndexFunc(b.Inputs, func(in *Input) bool { return in.Derived != nil && ir.Equal(in.Derived, value) }); i >= 0 {
		return b.Inputs[i].param
	}
	v := b.Solver.NewVar(strings.Join(names, "_"), Param)
	v.Typical, v.Known = polynomial{{Coef: 1, Factors: factors}}.typical(), !slices.ContainsFunc(factors, func(f *Var) bool { return !f.Known })
	b.Inputs = append(b.Inputs, &Input{Symbol: v.Symbol, Source: b.InSource(value), Derived: value, param: v, sizes: true})
	return v
}

// nameOf suggests a name for the value of e from the names in it.
func nameOf(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Var:
		return strings.TrimPrefix(e.Symbol.Name, "heddle_")
	case *ir.Field:
		return nameOf(e.Base) + "_" + e.Member.Name
	case *ir.Address, *ir.Convert, *ir.Index:
		return nameOf(ir.Operands(e)[0])
	}
	for _, operand := range ir.Operands(e) {
		if _, isConstant := operand.(*ir.Const); !isConstant {
			suffix := "_term"
			if e.Type() == ir.Bool {
				suffix = "_test"
			}
			return strings.TrimSuffix(nameOf(operand), suffix) + suffix
		}
	}
	return "value"
}

// base returns the base for an invariant pointer.
func (b *builder) base(l location, at ir.Span) *Base {
	if i := slices.IndexFunc(b.Bases, func(base *Base) bool { return sameView(ir.Substitute(l.root, b.entry), base.Source) }); i >= 0 {
		return b.Bases[i]
	}
	if !b.isInvariant(l.root) {
		remark.Bail(at, "`%s` is reached through a pointer that changes inside the loop", nameOf(l.root))
	}
	// Rows go first, since the pointer's type names their extents.
	elem := b.rowType(ir.ElemOf(l.root.Type()), at)
	input := b.input(l.root)
	if input == nil {
		remark.Bail(at, "the pointer `%s` is read only under a condition, so it cannot be checked ahead of the loop", nameOf(l.root))
	}
	input.Symbol.Type = ir.Pointer{Elem: elem, Const: true, Restrict: true}
	base := &Base{Input: input}
	if extent := l.extents[0]; extent != nil {
		if a, ok := b.affine(extent); ok {
			base.Extent = a.Expr()
		}
	}
	b.Bases = append(b.Bases, base)
	return base
}

// rowType restates t with its extents in terms of inputs.
func (b *builder) rowType(t ir.Type, at ir.Span) ir.Type {
	if pointer, ok := t.(ir.Pointer); ok {
		return ir.Pointer{Elem: b.rowType(pointer.Elem, at), Const: pointer.Const}
	}
	row, ok := t.(ir.Array)
	if !ok {
		return t
	}
	return ir.Array{Elem: b.rowType(row.Elem, at), Extent: b.extent(row.Extent, at).Expr()}
}

func (b *builder) extent(e ir.Expr, at ir.Span) Affine {
	if e != nil {
		if a, ok := b.affine(e); ok && !a.Has((*Var).Varies) {
			return a
		}
	}
	remark.Bail(at, "the length of an array's rows is not known")
	return Affine{}
}
