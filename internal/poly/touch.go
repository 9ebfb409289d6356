package poly

import (
	"cmp"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// callState is what the builder keeps for the region's calls.
type callState struct {
	copied []copiedFor
	unseen []unseenReads
	// bypassed are the bases whose memory a callee reaches by a way of its own.
	bypassed []*Base
}

// unseenReads is what a statement reads that the model's accesses leave out.
type unseenReads struct {
	at ir.Span
	// reader completes the sentence "it ..., which may read".
	reader  string
	mayRead func(pointer ir.Expr) bool
}

// readUnseen notes reads of the objects that the pointers, in the source's terms, point into.
func (b *builder) readUnseen(at ir.Span, reader string, pointers []ir.Expr) {
	b.unseen = append(b.unseen, unseenReads{at, reader, func(written ir.Expr) bool {
		return slices.ContainsFunc(pointers, func(read ir.Expr) bool { return b.source.Facts.MayReach(read, written) })
	}})
}

const unknownRange = "uses elements whose range depends on data, or may leave their row"

// follow adds the accesses that a call makes: all its writes, and the reads that the region's own writes may reach.
func (b *builder) follow(s *ir.Call, effects *analysis.Effects) {
	original, _ := b.original[s].(*ir.Call)
	reader, unfollowed := "calls `"+s.Callee.Name+"`", b.followArguments(s, original, effects)
	b.statement.Peeks = b.statement.Peeks || len(unfollowed) > 0
	if !effects.IsSelfContained() || s.Pointer != nil || slices.ContainsFunc(s.Args, func(arg ir.Expr) bool { return len(b.tablesBehind(arg)) > 0 }) {
		b.Unplaced = "`" + s.Callee.Name + "`"
	}
	if s.Pointer != nil {
		unfollowed = append(unfollowed, b.tablesBehind(s.Pointer)...)
	}
	if effects.WritesShared || b.writesAny(effects.MayRead) {
		unfollowed = append(unfollowed, b.followShared(s, original, effects)...)
	} else {
		b.unseen = append(b.unseen, unseenReads{s.Span, reader, effects.MayRead})
	}
	b.readUnseen(s.Span, reader, unfollowed)
}

// followArguments returns pointers to what is read through the arguments, or to find them, and has no accesses.
func (b *builder) followArguments(s, original *ir.Call, effects *analysis.Effects) (unfollowed []ir.Expr) {
	for i, arg := range s.Args {
		isOutput, isInput := slices.Contains(effects.Outputs, i), slices.Contains(effects.Inputs, i)
		variable := analysis.VariableBehind(arg)
		if b.requireNoCopy(s, variable); b.locals[variable] != nil {
			if effects.HandsBack(i) {
				remark.Bail(s.Span, "it calls `%s`, which keeps a pointer to `%s`", s.Callee.Name, variable.Name)
			}
			continue
		}
		if isOutput || isInput && b.mayBeWritten(original.Args[i]) {
			touches, obstacle := effects.Touches(i, s.Args)
			if obstacle == "" && !slices.ContainsFunc(touches, func(t analysis.Touch) bool { return b.touch(s, t, true) == nil }) {
				continue
			}
			if isOutput {
				remark.Bail(s.Span, "it calls `%s`, which writes through `%s` and %s", s.Callee.Name, nameOf(arg), cmp.Or(obstacle, unknownRange))
			}
		}
		if unfollowed = append(unfollowed, b.tablesBehind(arg)...); isInput {
			unfollowed = append(unfollowed, original.Args[i])
		}
	}
	return unfollowed
}

// followShared returns pointers to what else is read and has no accesses.
func (b *builder) followShared(s, original *ir.Call, effects *analysis.Effects) []ir.Expr {
	touches, _, obstacle := effects.SharedTouches(s.Args)
	inSource, unfollowed, sourceObstacle := effects.SharedTouches(original.Args)
	if obstacle = cmp.Or(obstacle, sourceObstacle); obstacle != "" {
		remark.Bail(s.Span, "it calls `%s`, which %s", s.Callee.Name, obstacle)
	}
	for i, t := range touches {
		pointer := &ir.Address{Of: inSource[i].Place}
		var a *Access
		if t.Writes || b.mayBeWritten(pointer) {
			a = b.touch(s, t, false)
		}
		switch {
		case a != nil && b.source.DefersTallies:
			// The tallies were chosen by what the statements themselves name.
			remark.Bail(s.Span, "it calls `%s`, which may use `%s` before an update of it", s.Callee.Name, a.Array.Name)
		case a != nil:
			b.bypassed = append(b.bypassed, a.Array.Base)
		case t.Writes:
			remark.Bail(s.Span, "it calls `%s`, which writes `%s` and %s", s.Callee.Name, nameOf(t.Place), unknownRange)
		default:
			unfollowed = append(unfollowed, pointer)
		}
	}
	return unfollowed
}

func (b *builder) requireNoCopy(call *ir.Call, variable *ir.Symbol) {
	if slices.Contains(b.copied, copiedFor{call, variable}) {
		remark.Bail(call.Span, "it calls `%s`, which reaches `%s` in two ways", call.Callee.Name, variable.Name)
	}
}

// writesAny reports whether test holds of a pointer, in the source's terms, into some memory that the region writes.
func (b *builder) writesAny(test func(pointer ir.Expr) bool) bool {
	return slices.ContainsFunc(b.changes.stores, func(l location) bool { return test(ir.Substitute(objectAlong(l.root, l.path), b.entry)) })
}

func (b *builder) mayBeWritten(pointer ir.Expr) bool {
	return b.writesAny(func(written ir.Expr) bool { return b.source.Facts.MayReach(pointer, written) })
}

// touch adds an access that a callee may make, through an argument or not. It returns nil if the range is not known.
func (b *builder) touch(call *ir.Call, t analysis.Touch, throughArgument bool) *Access {
	defer b.restore(b.site)
	isPassed := throughArgument && b.guessed == nil && len(b.dataCounters) == 0
	b.guess()
	for _, loop := range t.Loops {
		b.changes.variables[loop.Counter] = true
		value := ir.Cast(ir.Int64, ir.Ref(loop.Counter))
		h, affine := b.header(loop, Unknown)
		if affine {
			b.statement.Unknowns[h.iterator.Symbol], b.statement.counters[h.iterator] = value, innerCounter{}
		} else {
			h = header{value: b.unknownFor(value).Affine()}
		}
		b.within, b.counters = b.within.And(h.bounds...), b.counting(loop.Counter, h.value)
	}
	for _, cond := range t.Conds {
		b.assume(cond, true)
	}
	if t.Writes && ir.IsPointer(t.Place.Type()) {
		remark.Bail(call.Span, "it calls `%s`, which stores a pointer in `%s`", call.Callee.Name, nameOf(t.Place))
	}
	b.findTables(&ir.Return{Value: t.Place})
	l := b.locate(t.Place)
	if b.requireNoCopy(call, l.variable()); b.locals[l.variable()] != nil || !b.isInvariant(l.root) || !b.requireInRows(l) {
		return nil
	}
	slot := b.access(t.Place, false)
	if t.Writes {
		slot = b.access(t.Place, true)
	}
	a := b.statement.AccessAt(slot)
	a.Array.Pinned = true
	// The caller reads the pointer to a row whatever the callee does, so the guards may read it too.
	a.certain = a.certain || isPassed && a.Array.Indirect() && (t.Writes || len(t.Loops) > 0)
	return a
}

// requireInRows guards the subscripts of l. One that depends on data is left to the source only if it is applied
// to the array itself, since a function that is given the start of a row often goes on into the next.
func (b *builder) requireInRows(l location) bool {
	for d, terms := range l.subscripts {
		if d == 0 || l.extents[d] == nil {
			continue
		}
		subscript, extent := b.affineOrUnknown(b.subscript(terms), b.statement), b.extent(l.extents[d], b.statement.Span)
		if len(terms) == 1 && subscript.Has(func(v *Var) bool { _, counts := b.statement.counters[v]; return IsUnknown(v) && !counts }) {
			continue
		}
		if !b.require(InRows, b.here(), AtLeast(subscript, Affine{}), false) || !b.require(InRows, b.here(), Below(subscript, extent), false) {
			return false
		}
	}
	return true
}

// numbersIn returns one number from each of the arrays that the model would divide a place into.
func numbersIn(place ir.Expr) (numbers []ir.Expr) {
	switch t := place.Type().(type) {
	case *ir.Record:
		for _, member := range t.Members {
			numbers = append(numbers, numbersIn(&ir.Field{Base: place, Member: member})...)
		}
		return numbers
	case ir.Array:
		return numbersIn(ir.At(place, ir.Int(0)))
	case ir.Pointer:
		return nil
	}
	return []ir.Expr{place}
}

// writtenBy returns places that stand for all that a call may write.
func writtenBy(call *ir.Call) (places []ir.Expr) {
	for _, output := range call.Outputs {
		if variable := analysis.VariableBehind(call.Args[output]); variable != nil {
			places = append(places, numbersIn(ir.Ref(variable))...)
		}
		places = append(places, numbersIn(ir.At(call.Args[output], ir.Int(0)))...)
	}
	if call.Stores != nil {
		places = append(places, call.Stores(call.Args)...)
	}
	return places
}

// checkCalls bails out if a called function may read what the region writes, other than by the accesses that guards cover.
func (b *builder) checkCalls() {
	for _, base := range b.bypassed {
		pointer, _ := base.Symbol.Type.(ir.Pointer)
		pointer.Restrict = false
		base.Symbol.Type = pointer
	}
	for _, array := range ArraysOf(b.Statements) {
		if array.IsTemporary() || array.Hidden || !slices.ContainsFunc(References(b.Statements, array), func(r Reference) bool { return r.Write }) {
			continue
		}
		for _, call := range b.unseen {
			if call.mayRead(array.Object()) {
				remark.Bail(call.at, "it %s, which may read `%s` while the loop writes it", call.reader, array.Name)
			}
		}
	}
}

// Object returns, in the source's terms, a pointer into any object that the elements of a lie in.
func (a *Array) Object() ir.Expr {
	if a.Base == nil {
		return &ir.Address{Of: ir.Ref(a.Variable)}
	}
	return objectAlong(a.Base.Source, a.path)
}

// objectAlong returns the last pointer on a path.
func objectAlong(pointer ir.Expr, path []step) ir.Expr {
	place := ir.At(pointer, ir.Int(0))
	for _, s := range path {
		if s.member != nil {
			place = &ir.Field{Base: place, Member: s.member}
			continue
		}
		if s.pointer != nil {
			pointer = place
		}
		place = ir.At(place, ir.Int(0))
	}
	return pointer
}
