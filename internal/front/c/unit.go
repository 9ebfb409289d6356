package c

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// unit is the state that all the functions of a translation unit share.
type unit struct {
	*syntax
	host      host
	fileScope *scope
	// linked holds the variables and functions with linkage, whatever scope declared them.
	linked      map[string]*entity
	symbols     []*ir.Symbol
	definitions []*definition
	// aliased lists the names that attributes give as the targets of other symbols.
	aliased  []string
	useIndex *useIndex
	// draft is nil in the first lowering, which sets guessedOrder if it becomes one.
	draft                       *draft
	mayGuessOrder, guessedOrder bool
	// strings holds the text of the variables that stand for string constants, and compounds those for compound literals.
	strings   map[*ir.Symbol]string
	compounds map[*ir.Symbol]bool
	// constants holds the automatic variables that may serve as constant expressions.
	constants  map[*ir.Symbol]bool
	redeclares bool
	elides     bool
	kept       map[int]string
}

// lowerer lowers one function, or the declarations at file scope.
type lowerer struct {
	*unit
	scope    *scope
	function *ir.Function
	result   *ctype
	// steps are the statements that the current source statement has needed so far.
	steps       []ir.Stmt
	temporaries []*ir.Symbol
	effects     effects
	full        fullExpression
	// switchType is that of the innermost switch.
	switchType ir.Scalar
	// depth counts the enclosing expressions, and waiting the callers whose lowering awaits this one.
	depth, waiting int
}

// lowerUnit reads every declaration at file scope before any function's body, so
// that a body sees the final type and attributes of each name, and its callees.
// Without an earlier draft, it starts again if the result turns out to be one.
func lowerUnit(tree *syntax, host host, cfg Config, earlier *draft) *ir.Unit {
	u := &unit{
		syntax: tree, host: host, draft: earlier, mayGuessOrder: earlier == nil && cfg.Readers != nil,
		fileScope: &scope{last: len(tree.tokens) - 1},
		linked:    map[string]*entity{}, strings: map[*ir.Symbol]string{}, compounds: map[*ir.Symbol]bool{},
		constants: map[*ir.Symbol]bool{}, redeclares: cfg.Redeclares, elides: cfg.Elides, kept: cfg.Kept,
	}
	l := &lowerer{unit: u, scope: u.fileScope, function: &ir.Function{}}
	first := 0
	for list := tree.root; list != nil; list = list.TranslationUnit {
		first = l.externalDeclaration(list.ExternalDeclaration, first) + 1
	}
	if cfg.WholeProgram {
		u.internalize()
	}
	result := &ir.Unit{}
	for _, def := range u.definitions {
		u.lower(def, 0)
		result.Functions = append(result.Functions, def.function)
	}
	for _, name := range u.aliased {
		if e := u.linked[name]; e != nil {
			e.symbol.Escaped = true
		}
	}
	slices.SortStableFunc(u.symbols, func(a, b *ir.Symbol) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	result.Symbols = u.symbols
	if u.guessedOrder {
		return lowerUnit(tree, host, cfg, newDraft(result, cfg.Readers(result)))
	}
	return result
}

// externalDeclaration reads the item that starts at token first, and returns its last token.
func (l *lowerer) externalDeclaration(d *cc.ExternalDeclaration, first int) int {
	switch d.Case {
	case cc.ExternalDeclarationFuncDef:
		return l.declareDefinition(d.FunctionDefinition, first)
	case cc.ExternalDeclarationDecl:
		return l.declaration(d.Declaration, first)
	default:
		return l.until(first, ";")
	}
}

func (u *unit) uses() *useIndex {
	if u.useIndex == nil {
		u.useIndex = u.indexUses()
	}
	return u.useIndex
}

func (l *lowerer) atFileScope() bool { return l.scope == l.fileScope }

func (l *lowerer) emit(step ir.Stmt) { l.steps = append(l.steps, step) }

// collect returns the steps that lower emits, apart from those before it.
func (l *lowerer) collect(lower func()) []ir.Stmt {
	outer := l.steps
	l.steps = nil
	lower()
	steps := l.steps
	l.steps = outer
	return steps
}

// freeze keeps every loop of the function as it is. The first reason stands.
func (l *lowerer) freeze(reason string) {
	l.function.Frozen = cmp.Or(l.function.Frozen, reason)
}

// invent returns a variable that the source cannot name.
func (l *lowerer) invent(name string, t *ctype, r stretch) *ir.Var {
	sym := &ir.Symbol{Name: name, Type: t.ir, Span: l.span(r)}
	l.temporaries = append(l.temporaries, sym)
	return &ir.Var{Node: l.node(r), Symbol: sym}
}

func (l *lowerer) temporary(t *ctype, r stretch) *ir.Var {
	v := l.invent("tmp", t.unqualified(), r)
	if !t.isSimple() {
		l.emit(&ir.Declare{Node: v.Node, Symbol: v.Symbol})
	}
	return v
}
