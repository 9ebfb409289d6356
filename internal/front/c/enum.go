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
	t := scalarType(ir.Uint32)
	var constants []*entity
	next, ordinary := int64(0), spec.EnumTypeSpecifier == nil
	for list := spec.EnumeratorList; list != nil; list = list.EnumeratorList {
		if given := list.Enumerator.ConstantExpression; given != nil && ordinary {
			next, ordinary = l.constantInteger(given)
		}
		ordinary = ordinary && next >= math.MinInt32 && next <= math.MaxInt32
		if next < 0 {
			t = scalarType(ir.Int32)
		}
		constant := &entity{typ: scalarType(ir.Int32), constant: ir.Number(ir.Int32, next)}
		l.bind(l.index(list.Enumerator.Token), constant)
		constants = append(constants, constant)
		next++
	}
	if !ordinary {
		// Once a value does not fit an int, the type of all the constants depends on the compiler's version.
		for _, constant := range constants {
			constant.typ = unknown
		}
	}
	if !ordinary || l.attributesIn(l.definitionAt(keyword, l.until(after, "{"))).changeLayout() {
		t = unknown
	}
	l.scope.bindTag(tag, t)
	return t
}
