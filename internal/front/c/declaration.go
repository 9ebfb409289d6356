package c

import (
	"cmp"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// declaring is one name of a declaration.
type declaring struct {
	declared
	specifiers
	attributes attributeSet
	// text runs from the start of the declaration to the end of this declarator.
	text stretch
	// initializer may be nil. It follows the = after text, up to the token last.
	initializer *cc.Initializer
	last        int
}

func (d declaring) initText() stretch { return stretch{d.text.last + 2, d.last} }

// declaration lowers the declaration that starts at token first, and returns its last token.
func (l *lowerer) declaration(d *cc.Declaration, first int) int {
	last := l.until(first, ";")
	switch d.Case {
	case cc.DeclarationDecl:
		specs := l.specifiers(d.DeclarationSpecifiers)
		start := first
		for list := d.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
			one := l.describe(list.InitDeclarator.Declarator, list.InitDeclarator.Initializer, specs, first)
			l.declare(one, start)
			start = one.last + 2
		}
	case cc.DeclarationAuto:
		specs := specifiers{base: foreignType("a variable of inferred type")}
		l.unevaluated(func() { specs.base = l.rvalue(d.Initializer.AssignmentExpression).typ })
		l.declare(l.describe(d.Declarator, d.Initializer, specs, first), first)
	}
	return last
}

// describe works out one declarator of the declaration that starts at token first.
func (l *lowerer) describe(d *cc.Declarator, initializer *cc.Initializer, specs specifiers, first int) declaring {
	end := l.until(l.index(d.NameTok()), "=", ",", ";", "{")
	result := declaring{specifiers: specs, text: stretch{first, end - 1}, initializer: initializer, last: end - 1}
	result.attributes = l.attributesIn(result.text)
	result.declared = l.declarator(d, withAttributes(specs.base, result.attributes, specs.typedef))
	if initializer != nil {
		result.last = l.until(end, ",", ";") - 1
		result.typ = l.completed(result.typ, initializer)
	}
	return result
}

// declare declares one name. Its share of the declaration begins at token start.
func (l *lowerer) declare(d declaring, start int) {
	if d.typ.lostExtent && !l.atFileScope() {
		l.opaque("an array whose size may change or is not known", stretch{start, d.text.last})
	}
	switch {
	case d.typedef:
		if r := d.typ.record; r != nil && r.ir.Name == "" {
			r.ir.Name = l.spelling(d.name)
		}
		l.bind(d.name, &entity{typ: d.typ})
	case l.atFileScope() || d.extern || d.typ.signature != nil:
		l.initializeStatic(l.declareLinked(d), d)
	case d.static:
		l.initializeStatic(l.declareObject(d, ir.Static), d)
	default:
		l.initializeAutomatic(l.declareObject(d, ir.Local), d, stretch{start, d.last})
	}
}

// declareObject declares a variable or function for the first time.
func (l *lowerer) declareObject(d declaring, storage ir.Storage) *entity {
	e := &entity{typ: d.typ, symbol: l.newSymbol(d.name, d.text.last, d.typ, storage), system: l.inSystemHeader(d.text)}
	if !e.symbol.IsAutomatic() {
		e.attributes = append(e.attributes, l.pragmas.attributes[e.symbol.Name]...)
	}
	l.bind(d.name, e)
	l.noteAttributes(e, d)
	return e
}

// declareLinked declares a name with linkage. All its declarations share one entity.
func (l *lowerer) declareLinked(d declaring) *entity {
	e := l.linked[l.spelling(d.name)]
	if e == nil {
		storage := ir.External
		if d.static {
			storage = ir.Static
		}
		e = l.declareObject(d, storage)
		l.linked[e.symbol.Name] = e
		return e
	}
	completesArray := e.typ.isArray() && e.typ.extent() == nil && d.typ.isArray()
	addsPrototype := e.typ.signature != nil && e.typ.signature.list == nil && d.typ.signature != nil && e.definition == nil
	if l.atFileScope() && completesArray || addsPrototype {
		e.typ, e.symbol.Type = d.typ, d.typ.ir
	}
	l.bind(d.name, e)
	l.noteAttributes(e, d)
	return e
}

// noteAttributes records what keeps the uses of a name from being modelled, or lets others use it.
func (l *lowerer) noteAttributes(e *entity, d declaring) {
	for _, name := range d.attributes {
		if !e.attributes.has(name) {
			e.attributes = append(e.attributes, name)
		}
	}
	e.inline = e.inline || d.inline
	e.bindsLocally = e.bindsLocally || d.inline || l.restrictsVisibility(d.text)
	isFunction := e.typ.signature != nil
	e.declaredBySystem = e.declaredBySystem || l.inSystemHeader(d.text)
	e.allocated = e.allocated || l.atFileScope() && !isFunction && (!d.extern || d.initializer != nil)
	// The C library renames functions with assembly labels, but never to another that a program uses.
	renamed := e.attributes.has("alias", "weakref", "ifunc") || e.attributes.has("asm") && (!e.system || !isFunction)
	obstacle := ""
	switch {
	case d.register && (e.attributes.has("asm") || ir.ScalarOf(e.typ.ir) == 0 && !ir.IsPointer(e.typ.ir)):
		// A kernel needs the address of an aggregate, which this one lacks.
		obstacle = "a register variable"
	case d.threadLocal || e.attributes.has("threadprivate"):
		obstacle = "a thread-local variable"
	case renamed:
		obstacle = "a symbol with another name"
		l.aliased = append(l.aliased, l.linkNames(d.text)...)
	case e.attributes.has("cleanup"):
		obstacle = "a variable with a cleanup function"
		l.freeze("it has " + obstacle)
		l.mentions(d.text)
	case e.attributes.has("overloadable"):
		obstacle = "a call of an overloaded function"
	case !isFunction && e.attributes.has("weak"):
		obstacle = "a weak variable"
	case isFunction && d.attributes.typeObstacle() != "":
		obstacle = d.attributes.typeObstacle()
	}
	e.obstacle = cmp.Or(e.obstacle, obstacle)
	e.symbol.Escaped = e.symbol.Escaped || renamed || e.attributes.keepAlive()
}

func (l *lowerer) initializeStatic(e *entity, d declaring) {
	l.redeclare(e, d)
	known := (e.typ.scalar() != 0 || e.typ.isPointer()) && e.obstacle == ""
	switch {
	case d.initializer != nil:
		e.initialized, e.symbol.Initial, e.symbol.InitialNames = true, nil, l.mentions(d.initText())
		if given := soleExpression(d.initializer); known && given != nil {
			e.symbol.Initial = staticValue(l.pureValue(given, l.valueAs(e.typ)))
		}
	case !known:
		e.symbol.Initial = nil
	case e.symbol.Storage == ir.Static && !e.initialized:
		e.symbol.Initial = zero(e.typ.ir, ir.Node{})
	}
}

func (l *lowerer) initializeAutomatic(e *entity, d declaring, whole stretch) {
	declare := &ir.Declare{Node: l.node(whole), Symbol: e.symbol}
	l.constants[e.symbol] = e.symbol.ReadOnly
	given := soleExpression(d.initializer)
	obstacle := cmp.Or(e.obstacle, e.typ.obstacle)
	if e.typ.record != nil {
		obstacle = cmp.Or(obstacle, e.typ.record.obstacle)
	}
	switch {
	case obstacle != "":
		e.symbol.ReadOnly = false
		l.emit(declare)
		l.opaque(obstacle, whole)
	case d.initializer == nil:
		l.emit(declare)
	case e.typ.isSimple() && given != nil || e.typ.record != nil && d.initializer.Case == cc.InitializerExpr:
		declare.Init = l.compute(d.initText(), e.typ, func() ir.Expr {
			x := l.valueAs(e.typ)(given)
			l.constants[e.symbol] = e.symbol.ReadOnly && l.isConstant(x)
			return x
		})
		l.emit(declare)
	default:
		// The elements are assigned after the Declare, which a read-only symbol would not allow.
		e.symbol.ReadOnly = false
		l.emit(declare)
		l.run(whole, func() { l.initializeElements(l.variable(e, d.name), d.initializer) })
	}
}
