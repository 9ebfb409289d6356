package c

import (
	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// given is an initializer with its braces put back and its designators followed: an expression for
// the whole, or else the first parts of an aggregate. Nil stands for zeros.
type given struct {
	expr  cc.ExpressionNode
	parts []*given
}

// part returns the type of an aggregate's element or member, or nil if it has none at that position.
func (t *ctype) part(position int64) *ctype {
	if t.record != nil {
		require(t.copyObstacle())
		if members := t.record.ir.Members; position < int64(len(members)) {
			return t.record.fields[members[position].Name].typ
		}
		return nil
	}
	if length, fixed := ir.IntValue(t.extent()); fixed && position >= length {
		return nil
	}
	return t.elem
}

func (l *lowerer) arrange(t *ctype, init *cc.Initializer) *given {
	require(t.obstacle)
	items := init.InitializerList
	switch {
	case init.Case != cc.InitializerExpr && items == nil:
		return nil
	case init.Case == cc.InitializerExpr || t.isSimple() || l.isTextFor(t, init):
		if soleExpression(init) == nil {
			panic(complexInitializer)
		}
		return &given{expr: soleExpression(init)}
	}
	whole := l.arrangeParts(t, &items, true)
	if items != nil {
		panic(complexInitializer)
	}
	return whole
}

func (l *lowerer) isTextFor(t *ctype, init *cc.Initializer) bool {
	_, isString := l.stringToken(init)
	return isString && t.isArray() && t.elem.isIntegral()
}

// arrangeParts takes from items those that belong to one aggregate, which may have no braces of its own.
func (l *lowerer) arrangeParts(t *ctype, items **cc.InitializerList, braced bool) *given {
	whole := &given{}
	for position := int64(0); *items != nil; position++ {
		item, known := *items, true
		if braced {
			position, known = l.designated(t, item.Designation, position)
		} else if position > 0 && (item.Designation != nil || t.record != nil && t.record.ir.Union) {
			break
		}
		if !known || position < 0 || position > maxTokens || position < int64(len(whole.parts)) && whole.parts[position] != nil {
			panic(complexInitializer)
		}
		part := t.part(position)
		if part == nil && position == 0 {
			panic(complexInitializer)
		} else if part == nil {
			break
		}
		whole.parts = append(whole.parts, make([]*given, max(0, position+1-int64(len(whole.parts))))...)
		if l.omitsBraces(part, item.Initializer) {
			whole.parts[position] = l.arrangeParts(part, items, false)
		} else {
			whole.parts[position], *items = l.arrange(part, item.Initializer), item.InitializerList
		}
	}
	return whole
}

// omitsBraces reports whether init is only the first of the values for an aggregate.
func (l *lowerer) omitsBraces(t *ctype, init *cc.Initializer) bool {
	if t.isSimple() || t.obstacle != "" || init.Case != cc.InitializerExpr || l.isTextFor(t, init) {
		return false
	}
	if t.record == nil {
		return true
	}
	own := l.typeOf(init.AssignmentExpression)
	require(own.obstacle)
	return own.record != t.record
}
