package c

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

const complexInitializer unmodelled = "a long or intricate initializer"

// soleExpression returns the expression of an initializer such as x or {x}, and otherwise nil.
func soleExpression(init *cc.Initializer) cc.ExpressionNode {
	if init == nil {
		return nil
	}
	if list := init.InitializerList; list != nil && list.InitializerList == nil && list.Designation == nil {
		return list.Initializer.AssignmentExpression
	}
	return init.AssignmentExpression
}

// stringToken returns the token of the string that an initializer consists of, if it does.
func (l *lowerer) stringToken(init *cc.Initializer) (int, bool) {
	primary, ok := withoutParentheses(soleExpression(init)).(*cc.PrimaryExpression)
	if !ok || primary.Case != cc.PrimaryExpressionString {
		return 0, false
	}
	return l.index(primary.Token), true
}

// completed gives an array of unknown size the extent that its initializer implies, where that is plain.
func (l *lowerer) completed(t *ctype, init *cc.Initializer) *ctype {
	if !t.isArray() || t.extent() != nil || t.lostExtent || t.obstacle != "" {
		return t
	}
	if at, ok := l.stringToken(init); ok && t.elem.isIntegral() {
		if text, _, exact := l.stringAt(at); exact {
			return arrayOf(t.elem, ir.Int(int64(len(text))+1))
		}
		return t
	}
	if init.Case == cc.InitializerExpr {
		return t
	}
	var whole *given
	if l.unevaluated(func() { whole = l.arrange(t, init) }) != "" {
		return t
	}
	return arrayOf(t.elem, ir.Int(int64(len(cmp.Or(whole, &given{}).parts))))
}

// designated returns the position in t that a designation of one step picks, or next if there is none.
func (l *lowerer) designated(t *ctype, designation *cc.Designation, next int64) (position int64, ok bool) {
	if designation == nil {
		return next, true
	}
	d := designation.DesignatorList.Designator
	switch {
	case designation.DesignatorList.DesignatorList != nil:
		return 0, false
	case d.Case == cc.DesignatorIndex && t.isArray():
		return l.constantInteger(d.ConstantExpression)
	case d.Case == cc.DesignatorField && t.record != nil:
		name := l.spelling(l.index(d.Token2))
		for i, member := range t.record.ir.Members {
			if member.Name == name {
				return int64(i), true
			}
		}
	}
	return 0, false
}

// filler assigns the elements of one small aggregate.
type filler struct {
	*lowerer
	// room is how many more parts may be listed.
	room   int
	others operands
}

func (l *lowerer) initializeElements(place value, init *cc.Initializer) {
	f := &filler{lowerer: l, room: maxInitialized}
	if l.redeclares && !f.isZeroList(init) {
		f.room = maxReprinted
	}
	obstacle := l.attempt(func() {
		if f.isZeroList(init) {
			f.fill(place, nil)
		} else {
			f.fill(place, l.arrange(place.typ, init))
		}
	})
	// An aggregate with too many parts to list can still be cleared as a whole.
	if size, _, fixed := place.typ.layout(); obstacle == string(complexInitializer) && fixed && f.isZeroList(init) {
		address := ir.Cast(pointerTo(voidType()).ir, l.address(place, place.at).expr)
		call := ir.CallOf("__builtin_memset", address, ir.Number(ir.Int32, 0), ir.Number(ir.Uint64, size))
		call.Node = l.node(place.at)
		l.emit(call)
		return
	}
	require(obstacle)
}

// fill initializes a place from g, or with zeros if that is nil.
func (f *filler) fill(place value, g *given) {
	g = cmp.Or(g, &given{})
	record := place.typ.record
	switch {
	case place.typ.isSimple() || record != nil && g.expr != nil:
		f.assignWhole(place, g.expr)
		return
	case g.expr != nil:
		panic(complexInitializer)
	case record != nil && record.ir.Union && len(g.parts) > 0:
		last := len(g.parts) - 1
		member := f.selectField(place, record.ir.Members[last].Name, place.at)
		if size, _, _ := member.typ.layout(); size == record.ir.Size && slices.IndexFunc(g.parts, func(g *given) bool { return g != nil }) == last {
			f.fill(member, g.parts[last])
			return
		}
	}
	parts := f.parts(place)
	if f.room -= len(parts); f.room < 0 {
		panic(complexInitializer)
	}
	values := make([]*given, len(parts))
	copy(values, g.parts)
	for i, part := range parts {
		f.fill(part, values[i])
	}
}

// isZeroList recognizes {0}, which suits any aggregate, and the likes of {} and {{0.0}}.
func (f *filler) isZeroList(init *cc.Initializer) bool {
	list := init.InitializerList
	if list == nil {
		lower := func(e cc.ExpressionNode) ir.Expr { return f.rvalue(e).expr }
		return init.AssignmentExpression == nil || isZero(f.pureValue(init.AssignmentExpression, lower))
	}
	return list.InitializerList == nil && list.Designation == nil && f.isZeroList(list.Initializer)
}

func (f *filler) assignWhole(place value, given cc.ExpressionNode) {
	var x ir.Expr = zero(place.typ.ir, f.node(place.at))
	if given != nil {
		x = f.unordered(&f.others, func() value { return f.convert(f.rvalue(given), place.typ) }).expr
	}
	f.emit(&ir.Assign{Node: f.node(place.at), Place: place.expr, Value: x})
}

// parts returns the elements or members of an aggregate, in order.
func (f *filler) parts(place value) []value {
	require(place.typ.copyObstacle())
	var parts []value
	if r := place.typ.record; r != nil && !r.ir.Union {
		for _, member := range r.ir.Members {
			parts = append(parts, f.selectField(place, member.Name, place.at))
		}
		return parts
	}
	length, ok := ir.IntValue(place.typ.extent())
	if !ok || length < 1 || length > int64(f.room) {
		panic(complexInitializer)
	}
	for i := range length {
		parts = append(parts, f.element(place, integer(ir.Int32, i, f.node(place.at)), place.at))
	}
	return parts
}
