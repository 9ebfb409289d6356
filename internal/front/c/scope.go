package c

import "heddle/internal/ir"

// entity is what an ordinary identifier names: a variable, a function, an enumeration constant or a type.
type entity struct {
	typ      *ctype
	symbol   *ir.Symbol
	constant *ir.Const
	// obstacle describes any use of the name to the user, if the IR cannot model that.
	obstacle string
	// attributes gathers those of all its declarations.
	attributes attributeSet
	// system is set if it was first declared in a system header, and declaredBySystem if it ever was.
	system, declaredBySystem bool
	// allocated is set on a variable with linkage that the unit defines.
	allocated bool
	// definition is a function's body, if the unit has it.
	definition *definition
	// inline is set on a function that some declaration calls so.
	inline bool
	// bindsLocally is set on a function that is declared inline, or with other than default visibility.
	bindsLocally bool
	// initialized is set once a static variable's initializer has been seen.
	initialized bool
}

func (e *entity) isTypedef() bool { return e.symbol == nil && e.constant == nil && e.obstacle == "" }

type scope struct {
	parent *scope
	names  map[string]*entity
	tags   map[string]*ctype
	// labels renames those declared with __label__.
	labels map[string]string
	// last is the token with which the scope ends.
	last int
	// symbols are those whose scope is this one.
	symbols []*ir.Symbol
}

func (s *scope) lookup(name string) *entity {
	for ; s != nil; s = s.parent {
		if e := s.names[name]; e != nil {
			return e
		}
	}
	return nil
}

func (s *scope) lookupTag(tag string, innermostOnly bool) *ctype {
	for ; s != nil; s = s.parent {
		if t := s.tags[tag]; t != nil || innermostOnly {
			return t
		}
	}
	return nil
}

func (s *scope) bindTag(tag string, t *ctype) {
	if tag != "" {
		put(&s.tags, tag, t)
	}
}

// label returns a name for a label that is unique in its function.
func (s *scope) label(name string) string {
	for ; s != nil; s = s.parent {
		if unique := s.labels[name]; unique != "" {
			return unique
		}
	}
	return name
}

// put stores into a map that is made on first use, since most scopes declare nothing.
func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// enterScope opens a scope that ends with the given token, and returns the function that leaves it.
func (l *lowerer) enterScope(last int) (leave func()) {
	outer := l.scope
	l.scope = &scope{parent: outer, last: last}
	if outer.names == nil && outer.tags == nil && outer.labels == nil {
		// It cannot gain names meanwhile, and skipping it keeps lookups quick in a long else-if chain.
		l.scope.parent = outer.parent
	}
	return func() { l.scope = outer }
}

// endScopeAt moves the end of the current scope, for a loop whose last token was not known at first.
func (l *lowerer) endScopeAt(last int) {
	for _, sym := range l.scope.symbols {
		sym.Scope = sym.Scope.Through(l.span(stretch{last, last}))
	}
}

// scopeAfter returns the text from the end of a token to the end of the current scope.
func (l *lowerer) scopeAfter(token int) ir.Span {
	span := l.span(stretch{token, l.scope.last})
	span.Start = int(l.tokens[token].end)
	return span
}

// newSymbol adds a symbol to the unit, for the name whose declarator ends with the token last.
func (l *lowerer) newSymbol(name, last int, t *ctype, storage ir.Storage) *ir.Symbol {
	sym := &ir.Symbol{
		Name: l.spelling(name), Type: t.ir, Storage: storage,
		Span: l.span(stretch{name, name}), Scope: l.scopeAfter(last),
		ReadOnly: t.qualifiers&constant != 0 && t.obstacle == "" && t.signature == nil,
	}
	l.scope.symbols = append(l.scope.symbols, sym)
	l.symbols = append(l.symbols, sym)
	return sym
}

// bind gives a name a meaning. If that hides a variable and brings no symbol
// of this scope with it, a dummy symbol shows the hiding to [ir.Unit.Visible].
func (l *lowerer) bind(name int, e *entity) {
	hidden := l.scope.lookup(l.spelling(name))
	own := e.symbol != nil && e.symbol.Span.Start == int(l.tokens[name].start)
	if hidden != nil && hidden != e && hidden.symbol != nil && !own {
		l.newSymbol(name, name, foreignType("a name that is no variable"), ir.Local)
	}
	put(&l.scope.names, l.spelling(name), e)
}

// bindPlaceholder hides a name with one that nothing modelled can use.
func (l *lowerer) bindPlaceholder(name int, obstacle string) {
	if name != noName {
		put(&l.scope.names, l.spelling(name), &entity{typ: foreignType(obstacle), obstacle: obstacle})
	}
}
