package fortran

import (
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// lowerer turns the statements of one procedure into IR. Expressions add the steps that they need to the statement in hand.
type lowerer struct {
	*scope
	steps []ir.Stmt
	// here has the lines of that statement, and no offsets, since no seam can go around a step.
	here ir.Node
	// exact is set while no shape may rest on a guess, and inConstant while there can be no steps.
	exact, inConstant bool
	// target, if not nil, is the scalar that the statement assigns.
	target ir.Expr
	// functions are those of the program's that the statement calls, and callsLibrary is set if it calls the math library.
	functions    []*procedure
	callsLibrary bool
	constructs   []*construct
}

func (s *scope) lowerer() *lowerer { return &lowerer{scope: s} }

func (l *lowerer) within(inner *scope, work func()) {
	defer func(outer *scope) { l.scope = outer }(l.scope)
	l.scope = inner
	work()
}

// capture returns the steps that work adds, and leaves the statement as it was.
func (l *lowerer) capture(work func()) []ir.Stmt {
	defer func(outer []ir.Stmt) { l.steps = outer }(l.steps)
	l.steps = nil
	work()
	return l.steps
}

// inline is like capture, for a block into which no text can be put.
func (l *lowerer) inline(work func()) *ir.Block {
	return &ir.Block{Node: l.here, Stmts: l.capture(work), Inline: true}
}

func (l *lowerer) add(steps ...ir.Stmt) { l.steps = append(l.steps, steps...) }

func (l *lowerer) set(place, value ir.Expr) {
	l.add(&ir.Assign{Node: l.here, Place: place, Value: value})
}

func (l *lowerer) when(cond ir.Expr, work func()) {
	if ir.Equal(cond, ir.Truth(true)) {
		work()
	} else {
		l.add(&ir.If{Node: l.here, Cond: cond, Then: l.inline(work), Else: l.inline(func() {})})
	}
}

// invent returns a variable that lives within the statement.
func (l *lowerer) invent(name string, t ir.Type) *ir.Symbol {
	sym := ir.NewLocal(name, t)
	l.Symbols = append(l.Symbols, sym)
	return sym
}

func (l *lowerer) temporary(name string, value ir.Expr) ir.Expr {
	sym := l.invent(name, value.Type())
	l.add(&ir.Declare{Node: l.here, Symbol: sym, Init: value})
	return ir.Ref(sym)
}

// bind returns an expression for a value that is used several times.
func (l *lowerer) bind(name string, value ir.Expr) ir.Expr {
	const largestRepeated = 24
	size := 0
	isLarge := ir.Any(value, func(e ir.Expr) bool {
		if apply, ok := e.(*ir.Apply); ok && !apply.Func.IsInstruction() {
			size += largestRepeated
		}
		size++
		return size > largestRepeated
	})
	if !isLarge || l.inConstant && size < largestTable {
		return value
	}
	return l.temporary(name, value)
}

func (l *lowerer) temporaryArray(name string, t typ, shape []ir.Expr) value {
	s := &storage{variable: &ir.Variable{Lowers: slices.Repeat([]ir.Expr{ir.Int(1)}, len(shape))}, extent: shape, pitch: shape[:len(shape)-1]}
	sym := l.invent(name, rowsOf(t.mustBeScalar(), shape))
	l.add(&ir.Declare{Node: l.here, Symbol: sym})
	s.place, s.lower = ir.Ref(sym), s.variable.Lowers
	return l.wholeValue(t, s)
}

// each adds loops over a shape, the first dimension innermost.
func (l *lowerer) each(shape []ir.Expr, body func(index []ir.Expr)) {
	const letters = "ijklmnpqrstuvwxyz"
	index := make([]ir.Expr, len(shape))
	var nest func(d int)
	nest = func(d int) {
		if d < 0 {
			body(index)
			return
		}
		counter := l.invent(letters[d%len(letters):][:1], ir.Int64)
		index[d] = ir.Ref(counter)
		loop := ir.Count(counter, ir.Int(0), shape[d], ir.Int(1))
		loop.Node, loop.Body = l.here, l.inline(func() { nest(d - 1) })
		l.add(loop)
	}
	nest(len(shape) - 1)
}

// mentions returns the symbols that a statement with these expressions may use.
func (s *scope) mentions(exprs ...syntax.Expr) (symbols []*ir.Symbol) {
	seen := map[*entity]bool{}
	var visit func(at *scope, exprs ...syntax.Expr)
	visit = func(at *scope, exprs ...syntax.Expr) {
		syntax.Visit(func(spelled syntax.Expr) {
			name, ok := spelled.(*syntax.Name)
			if !ok {
				return
			}
			e := at.lookup(name.Name)
			if e == nil || seen[e] {
				return
			}
			switch seen[e] = true; {
			case e.formula != nil:
				visit(e.scope, e.formula.Value)
			case e.selector != nil:
				visit(e.scope.parent, e.selector)
			}
			symbols = append(symbols, e.mentioned()...)
		}, exprs...)
	}
	visit(s, exprs...)
	return symbols
}

// asFarAsPossible runs work up to the first thing that is unsupported.
func asFarAsPossible(work func()) { _ = remark.Catch(work) }
