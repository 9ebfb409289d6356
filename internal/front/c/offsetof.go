package c

import "heddle/internal/ir"

const intricateOffset unmodelled = "an offsetof with an unnamed type or a computed subscript"

// offsetOf evaluates a call of __builtin_offsetof from its tokens, which the parser never saw.
func (l *lowerer) offsetOf(call stretch) value {
	if !l.is(call.first+1, "(") {
		panic(intricateOffset)
	}
	t, at := l.namedType(call.first + 2)
	if t == nil || !l.is(at, ",") {
		panic(intricateOffset)
	}
	var offset int64
	for at < call.last {
		switch {
		case l.is(at, ",", ".") && t.record != nil:
			require(t.record.obstacle)
			f, ok := t.record.fields[l.spelling(at+1)]
			if !ok {
				panic(unmodelled("a member of an anonymous union"))
			}
			t, offset, at = f.typ, offset+f.member.Offset, at+2
		case l.is(at, "[") && t.isArray() && l.tokens[at+1].kind == number && l.is(at+2, "]"):
			subscript, isInteger := ir.IntValue(l.literal(numberConstant(l.spelling(at+1)), at+1, intricateOffset).expr)
			size, _, known := t.elem.layout()
			if !isInteger || !known {
				panic(intricateOffset)
			}
			t, offset, at = t.elem, offset+subscript*size, at+3
		default:
			panic(intricateOffset)
		}
	}
	return scalarValue(integer(ir.Uint64, offset, l.node(call)), call)
}

// namedType returns the type that a typedef or a record's tag names at the token, or nil, and the token after it.
func (l *lowerer) namedType(at int) (t *ctype, after int) {
	if l.is(at, "struct", "union") {
		return l.scope.lookupTag(l.spelling(at+1), false), at + 2
	}
	if e := l.scope.lookup(l.spelling(at)); e != nil && e.isTypedef() {
		t = e.typ
	}
	return t, at + 1
}
