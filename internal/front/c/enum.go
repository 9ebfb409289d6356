package c

import (
	"math"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// enumType declares the constants of an enumeration, and returns the integer type that holds it.
func (l *lowerer) enumType(spec *cc.EnumSpecifier) *ctype {
	keyword := l.index(spec.Token)
	tag, after := l.tagAfter(keyword)
	unknown := foreignType("an enumeration of unusual size")
	if spec.EnumeratorList == nil {
		if t := l.scope.lookupTag(tag, false); t != nil {
			return t
		}
		return unknown
	}
	// Constants have type int, unless the type is given or some value does not fit.
	t, exact := scalarType(ir.Uint32), spec.EnumTypeSpecifier == nil
	next, known := int64(0), exact
	for list := spec.EnumeratorList; list != nil; list = list.EnumeratorList {
		if given := list.Enumerator.ConstantExpression; given != nil && spec.EnumTypeSpecifier == nil {
			next, known = l.constantInteger(given)
		}
		name := l.index(list.Enumerator.Token)
		if known = known && next >= math.MinInt32 && next <= math.MaxInt32; known {
			l.bind(name, &entity{typ: scalarType(ir.Int32), constant: ir.Number(ir.Int32, next)})
		} else {
			l.bind(name, &entity{typ: unknown, constant: ir.Int(0)})
		}
		if next < 0 {
			t = scalarType(ir.Int32)
		}
		exact = exact && known
		next++
	}
	if !exact || l.attributesIn(l.definitionAt(keyword, l.until(after, "{"))).changeLayout() {
		t = unknown
	}
	l.scope.bindTag(tag, t)
	return t
}
