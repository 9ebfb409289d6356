package c

import (
	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// declared is the outcome of a declarator.
type declared struct {
	typ *ctype
	// name is the identifier's token, or noName.
	name int
	// arrayQualifiers are those in the brackets of an array parameter, as in a[restrict].
	arrayQualifiers qualifiers
}

const noName = -1

func (l *lowerer) declarator(d *cc.Declarator, base *ctype) declared {
	result := declared{typ: withPointers(d.Pointer, base), name: noName}
	for direct := d.DirectDeclarator; direct != nil; direct = direct.DirectDeclarator {
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			result.name = l.index(direct.Token)
		case cc.DirectDeclaratorDecl:
			inner := l.declarator(direct.Declarator, result.typ)
			if inner.typ == result.typ {
				inner.arrayQualifiers = result.arrayQualifiers
			}
			return inner
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			result.typ = l.functionReturning(result.typ, direct.ParameterTypeList, l.index(direct.Token))
		default:
			result.typ = l.array(result.typ, direct.AssignmentExpression)
			result.arrayQualifiers = qualifiersOf(direct.TypeQualifiers)
		}
	}
	return result
}

func (l *lowerer) abstractDeclarator(d *cc.AbstractDeclarator, t *ctype) *ctype {
	if d == nil {
		return t
	}
	t = withPointers(d.Pointer, t)
	for direct := d.DirectAbstractDeclarator; direct != nil; direct = direct.DirectAbstractDeclarator {
		switch direct.Case {
		case cc.DirectAbstractDeclaratorDecl:
			return l.abstractDeclarator(direct.AbstractDeclarator, t)
		case cc.DirectAbstractDeclaratorFunc:
			t = l.functionReturning(t, direct.ParameterTypeList, l.index(direct.Token))
		default:
			t = l.array(t, direct.AssignmentExpression)
		}
	}
	return t
}

// typeName returns the type that is written in the given parentheses.
func (l *lowerer) typeName(name *cc.TypeName, parentheses stretch) *ctype {
	base := withAttributes(l.specifiedType(name.SpecifierQualifierList), l.attributesIn(parentheses), true)
	return l.abstractDeclarator(name.AbstractDeclarator, base)
}

// withAttributes applies attributes to a base type. Alignment matters when a type, not an object, is declared.
func withAttributes(base *ctype, attributes attributeSet, declaresType bool) *ctype {
	if obstacle := attributes.typeObstacle(); obstacle != "" {
		return foreignType(obstacle)
	}
	if declaresType && attributes.has("aligned") {
		return foreignType("a value of a type with its own alignment")
	}
	return base
}

func withPointers(p *cc.Pointer, t *ctype) *ctype {
	for ; p != nil; p = p.Pointer {
		t = pointerTo(t).qualified(qualifiersOf(p.TypeQualifiers))
	}
	return t
}

// array returns an array of elem. Its extent is kept only if it has one value for as long as the array lives.
func (l *lowerer) array(elem *ctype, size cc.ExpressionNode) *ctype {
	if size == nil {
		return arrayOf(elem, nil)
	}
	extent := l.pureValue(size, l.integerValue)
	if extent == nil {
		l.noteUnknown()
	} else if isRepeatable(extent) && !ir.Any(extent, l.mayChange) {
		return arrayOf(elem, extent)
	}
	t := arrayOf(elem, nil)
	t.lostExtent = true
	return t
}

// mayChange reports whether e reads storage that can be written after its initialization.
func (l *lowerer) mayChange(e ir.Expr) bool {
	sym := ir.SymbolOf(e)
	if sym == nil {
		return ir.IsPlace(e)
	}
	return !sym.ReadOnly && (sym.Storage == ir.External || l.uses().isAssigned(sym) || l.uses().isAddressed(sym))
}

func (l *lowerer) functionReturning(result *ctype, list *cc.ParameterTypeList, parenthesis int) *ctype {
	sig := &signature{result: result.unqualified(), list: list, parenthesis: parenthesis}
	sig.open = list == nil || list.Case == cc.ParameterTypeListVar
	// Nothing in a prototype is evaluated.
	defer func(before effects) { l.effects = before }(l.effects)
	defer l.enterScope(l.closer(parenthesis))()
	l.eachParameter(list, nil, func(param declared, _ specifiers) {
		sig.params, sig.names = append(sig.params, param.typ.unqualified()), append(sig.names, l.spelling(param.name))
		l.bindPlaceholder(param.name, "a parameter of a prototype")
	})
	return functionType(sig)
}

// eachParameter visits the parameters of a list, with their types adjusted. The list may be nil.
func (l *lowerer) eachParameter(list *cc.ParameterTypeList, attributes attributeSet, visit func(declared, specifiers)) {
	if list == nil {
		return
	}
	for item := list.ParameterList; item != nil; item = item.ParameterList {
		d := item.ParameterDeclaration
		specs := l.specifiers(d.DeclarationSpecifiers)
		base := withAttributes(specs.base, attributes, false)
		param := declared{name: noName}
		if d.Declarator != nil {
			param = l.declarator(d.Declarator, base)
		} else {
			param.typ = l.abstractDeclarator(d.AbstractDeclarator, base)
		}
		if !param.typ.isVoid() {
			visit(param.asParameter(), specs)
		}
	}
}

func (d declared) asParameter() declared {
	if d.typ.isArray() {
		d.typ = pointerTo(d.typ.elem).qualified(d.arrayQualifiers)
	} else if d.typ.signature != nil {
		d.typ = pointerTo(d.typ)
	}
	return d
}
