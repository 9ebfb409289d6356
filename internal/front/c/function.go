package c

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// definition is a function with a body. It is lowered when a caller first needs its effects, or in its turn.
type definition struct {
	syntax    *cc.FunctionDefinition
	entity    *entity
	signature *signature
	text      stretch
	// body is the opening brace.
	body     int
	function *ir.Function
	// accesses are what a call may do, once the lowering is done.
	accesses accesses
	done     bool
}

// declareDefinition declares the function whose definition starts at token first, and returns its last token.
func (l *lowerer) declareDefinition(f *cc.FunctionDefinition, first int) int {
	body := l.index(f.CompoundStatement.Token)
	d := l.describe(f.Declarator, nil, l.specifiers(f.DeclarationSpecifiers), first)
	def := &definition{syntax: f, signature: d.typ.signature, text: stretch{first, l.closer(body)}, body: body}
	e := l.declareLinked(d)
	if def.signature == nil || e.typ.signature == nil || e.definition != nil || e.attributes.has("overloadable") {
		// A second body under one name has no symbol of its own, so it counts as code that is not seen.
		e.obstacle = cmp.Or(e.obstacle, "a call of a function with several definitions")
		for _, sym := range l.mentions(def.text) {
			sym.Escaped = true
		}
		return def.text.last
	}
	if def.signature.list == nil {
		// Callers convert to the types of an old-style definition too: any other call is undefined.
		def.signature.open = false
		leave := l.enterScope(body)
		for _, param := range l.oldStyleParameters(def, func(d declaring) { l.bindPlaceholder(d.name, "a parameter") }) {
			def.signature.params = append(def.signature.params, param.typ.unqualified())
		}
		leave()
	}
	e.typ, e.definition, def.entity = d.typ, def, e
	l.redeclare(e, d)
	l.definitions = append(l.definitions, def)
	return def.text.last
}

// oldStyleParameters calls declare on each parameter in order of declaration, and returns them in order of position.
func (l *lowerer) oldStyleParameters(def *definition, declare func(declaring)) []declaring {
	byName := map[string]declaring{}
	add := func(d declaring) {
		d.declared = d.asParameter()
		byName[l.spelling(d.name)] = d
		declare(d)
	}
	names := stretch{def.signature.parenthesis, l.closer(def.signature.parenthesis)}
	for list := def.syntax.DeclarationList; list != nil; list = list.DeclarationList {
		specs := l.specifiers(list.Declaration.DeclarationSpecifiers)
		for item := list.Declaration.InitDeclaratorList; item != nil; item = item.InitDeclaratorList {
			add(l.describe(item.InitDeclarator.Declarator, nil, specs, names.last))
		}
	}
	var params []declaring
	for i := l.next(names.first); i < names.last; i = l.next(l.next(i)) {
		if _, ok := byName[l.spelling(i)]; !ok {
			add(declaring{declared: declared{typ: scalarType(ir.Int32), name: i}, text: stretch{i, i}})
		}
		params = append(params, byName[l.spelling(i)])
	}
	return params
}

// lower lowers a function unless that has begun already.
func (u *unit) lower(def *definition, waiting int) {
	if def.function != nil {
		return
	}
	e := def.entity
	overridable := e.attributes.has("weak", "gnu_inline") || u.host.interposes() && !e.bindsLocally
	def.function = &ir.Function{
		Node: u.node(def.text), Symbol: e.symbol, Result: def.signature.result.ir,
		InlineOnly:  e.inline && e.symbol.Storage == ir.External || def.hasUnusualConvention(),
		Replaceable: overridable && e.symbol.Storage == ir.External || e.attributes.has("overloadable"),
	}
	l := &lowerer{unit: u, scope: u.fileScope, function: def.function, result: def.signature.result, waiting: waiting}
	l.freeze(l.frozenBy(def))
	l.enterScope(def.text.last)
	l.declareParameters(def)
	// The parser starts each body with a declaration of __func__.
	def.function.Body = l.blockItems(def.syntax.CompoundStatement.BlockItemList.BlockItemList, def.body)
	u.symbols = append(u.symbols, l.temporaries...)
	def.accesses, def.done = l.effects.outer, true
}

// hasUnusualConvention reports whether a call passes its arguments other than the IR's parameters suggest.
func (def *definition) hasUnusualConvention() bool {
	isFloat := func(t *ctype) bool { return t.scalar() == ir.Float32 }
	return def.signature.open || def.signature.list == nil && slices.ContainsFunc(def.signature.params, isFloat) ||
		def.entity.attributes.has("ms_abi", "regcall", "vectorcall", "swiftcall", "preserve_none", "preserve_most", "preserve_all")
}

func (l *lowerer) declareParameters(def *definition) {
	declare := func(d declaring) { l.declareObject(d, ir.Parameter) }
	if def.signature.list == nil {
		for _, param := range l.oldStyleParameters(def, declare) {
			l.function.Params = append(l.function.Params, l.scope.lookup(l.spelling(param.name)).symbol)
		}
	}
	list := stretch{def.signature.parenthesis, l.closer(def.signature.parenthesis)}
	l.eachParameter(def.signature.list, l.attributesIn(list), func(param declared, specs specifiers) {
		var sym *ir.Symbol
		if param.name == noName {
			sym = l.invent("unnamed", param.typ, list).Symbol
			sym.Storage = ir.Parameter
		} else {
			d := declaring{declared: param, specifiers: specs, text: stretch{param.name, param.name}}
			sym = l.declareObject(d, ir.Parameter).symbol
		}
		l.function.Params = append(l.function.Params, sym)
	})
	if l.effects != (effects{}) {
		l.freeze("the size of one of its array parameters may have side effects")
		// The body is not all that a call does, so callers must not go by it.
		l.function.Replaceable = true
		l.mentions(stretch{list.first, def.body})
	}
}

// frozenBy returns a reason to leave the function alone that does not depend on its statements, or "".
func (l *lowerer) frozenBy(def *definition) string {
	if name := def.entity.attributes.compileOption(); name != "" && !l.redeclares {
		return "it has the " + name + " attribute"
	}
	for _, m := range l.pragmas.during(def.function.Span.Start, def.function.Span.End) {
		if pragma := cmp.Or(m.options, m.attribute, m.floating); pragma != "" && !l.redeclares {
			return "it is compiled under " + pragma
		}
	}
	for i := def.body; i < def.text.last; i++ {
		if l.tokens[i].kind == word && l.is(i+1, "(", ")") && l.returnsTwice(l.spelling(i)) {
			return "it calls " + l.spelling(i) + ", which may return twice"
		}
	}
	return ""
}

func (l *lowerer) returnsTwice(name string) bool {
	switch name {
	case "setjmp", "_setjmp", "__setjmp", "sigsetjmp", "_sigsetjmp", "__sigsetjmp", "__builtin_setjmp",
		"savectx", "vfork", "__vfork", "getcontext", "swapcontext":
		return true
	}
	e := l.linked[name]
	return e != nil && e.attributes.has("returns_twice")
}
