package c

import (
	"cmp"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// value is a lowered expression. It holds once the steps emitted for it have run.
type value struct {
	// expr is nil for a void value.
	expr ir.Expr
	typ  *ctype
	at   stretch
	// unread is set while the value is an lvalue, from which nothing has been loaded.
	unread bool
	// partOf is the complex lvalue of which this is the real or imaginary part, if it is.
	partOf *value
}

// purpose says whether the value of an expression is wanted, which may cost a temporary.
type purpose bool

const (
	forValue  purpose = true
	forEffect purpose = false
)

// unsupportedOperands covers what the host rejects, and extensions that nothing above names.
const unsupportedOperands unmodelled = "an operation on values of these types"

func scalarValue(x ir.Expr, at stretch) value {
	return value{expr: x, typ: scalarType(ir.ScalarOf(x.Type())), at: at}
}

func voidValue(at stretch) value { return value{typ: voidType(), at: at} }

func (l *lowerer) rvalue(e cc.ExpressionNode) value { return l.load(l.expression(e, forValue)) }

// discard lowers an expression for its side effects.
func (l *lowerer) discard(e cc.ExpressionNode) stretch { return l.load(l.expression(e, forEffect)).at }

// valueAs returns a function that lowers an expression as if for assignment to type t.
func (l *lowerer) valueAs(t *ctype) func(cc.ExpressionNode) ir.Expr {
	return func(e cc.ExpressionNode) ir.Expr { return l.convert(l.rvalue(e), t).expr }
}

// integerValue lowers an expression of integer type, and promotes it.
func (l *lowerer) integerValue(e cc.ExpressionNode) ir.Expr { return promote(l.rvalue(e), true) }

func (l *lowerer) expression(e cc.ExpressionNode, use purpose) value {
	if l.depth++; l.depth > maxExpressionDepth {
		panic(unmodelled("a very long expression"))
	}
	v := l.dispatch(e, use)
	if l.depth--; l.depth == l.full.base {
		l.endFullExpression(v.at)
	}
	return v
}

func (l *lowerer) dispatch(e cc.ExpressionNode, use purpose) value {
	switch e := e.(type) {
	case *cc.PrimaryExpression:
		return l.primary(e, use)
	case *cc.PostfixExpression:
		return l.postfix(e, use)
	case *cc.UnaryExpression:
		return l.prefix(e, use)
	case *cc.CastExpression:
		return l.cast(e)
	case *cc.MultiplicativeExpression:
		return l.infix(e.MultiplicativeExpression, e.CastExpression)
	case *cc.AdditiveExpression:
		return l.infix(e.AdditiveExpression, e.MultiplicativeExpression)
	case *cc.ShiftExpression:
		return l.infix(e.ShiftExpression, e.AdditiveExpression)
	case *cc.RelationalExpression:
		return l.infix(e.RelationalExpression, e.ShiftExpression)
	case *cc.EqualityExpression:
		return l.infix(e.EqualityExpression, e.RelationalExpression)
	case *cc.AndExpression:
		return l.infix(e.AndExpression, e.EqualityExpression)
	case *cc.ExclusiveOrExpression:
		return l.infix(e.ExclusiveOrExpression, e.AndExpression)
	case *cc.InclusiveOrExpression:
		return l.infix(e.InclusiveOrExpression, e.ExclusiveOrExpression)
	case *cc.LogicalAndExpression:
		return l.logical(ir.And, e.LogicalAndExpression, e.InclusiveOrExpression)
	case *cc.LogicalOrExpression:
		return l.logical(ir.Or, e.LogicalOrExpression, e.LogicalAndExpression)
	case *cc.ConditionalExpression:
		return l.conditional(e, use)
	case *cc.AssignmentExpression:
		return l.assignment(e, use)
	case *cc.ConstantExpression:
		return l.expression(e.ConditionalExpression, use)
	case *cc.ExpressionList:
		return l.comma(e, use)
	}
	panic(unsupportedOperands)
}

func withoutParentheses(e cc.ExpressionNode) cc.ExpressionNode {
	for {
		primary, ok := e.(*cc.PrimaryExpression)
		if !ok || primary.Case != cc.PrimaryExpressionExpr {
			return e
		}
		e = primary.ExpressionList
	}
}

func (l *lowerer) comma(list *cc.ExpressionList, use purpose) value {
	first := len(l.tokens)
	for ; list.ExpressionList != nil; list = list.ExpressionList {
		first = min(first, l.discard(list.AssignmentExpression).first)
	}
	v := l.load(l.expression(list.AssignmentExpression, use))
	v.at.first = min(first, v.at.first)
	return v
}

func (l *lowerer) primary(e *cc.PrimaryExpression, use purpose) value {
	switch e.Case {
	case cc.PrimaryExpressionStmt:
		return l.statementExpression(e, use)
	case cc.PrimaryExpressionGeneric:
		panic(unmodelled("a _Generic selection"))
	}
	at := l.index(e.Token)
	switch l.tokens[at].kind {
	case word:
		return l.identifier(at)
	case number:
		return l.literal(numberConstant(l.spelling(at)), at, "a constant of an extended type")
	case character:
		return l.literal(characterConstant(l.spelling(at), l.host.char()), at, "a wide character")
	case stringLiteral:
		text, last, ok := l.stringAt(at)
		if !ok {
			panic(unmodelled("a wide string"))
		}
		v := l.text(text, ir.Int(int64(len(text))+1), stretch{at, last})
		l.strings[ir.SymbolOf(v.expr)] = text
		return v
	}
	v := l.expression(e.ExpressionList, use)
	v.at = stretch{at, l.closer(at)}
	return v
}

// literal returns the value of the token at, or gives up on what it is if c is nil.
func (l *lowerer) literal(c *ir.Const, at int, what unmodelled) value {
	if c == nil {
		panic(what)
	}
	r, placed := stretch{at, at}, *c
	placed.Node = l.node(r)
	return scalarValue(&placed, r)
}

// text returns a read-only array that stands for a string. Its extent may be nil.
func (l *lowerer) text(content string, extent ir.Expr, r stretch) value {
	t := arrayOf(scalarType(l.host.char()), extent)
	v := l.invent("string", t, r)
	v.Symbol.Storage, v.Symbol.ReadOnly = ir.Static, true
	v.Symbol.Declaration = &ir.Declaration{Defined: true, Hidden: true, Initializer: &ir.Initializer{Value: &ir.Text{Value: content}}}
	return value{expr: v, typ: t, at: r, unread: true}
}

func (l *lowerer) identifier(at int) value {
	name := l.spelling(at)
	e := l.scope.lookup(name)
	switch {
	case e == nil && l.is(at, "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"):
		return l.text(cmp.Or(l.function.Symbol, &ir.Symbol{}).Name, nil, stretch{at, at})
	case e == nil && l.is(at, "true", "false"):
		return l.literal(ir.Truth(name == "true"), at, "")
	case e == nil && name == "nullptr":
		null := pointerTo(voidType())
		return value{expr: zero(null.ir, l.node(stretch{at, at})), typ: null, at: stretch{at, at}}
	case e == nil || e.isTypedef():
		panic(unmodelled("a use of " + name))
	case e.constant != nil:
		require(e.typ.obstacle)
		return l.literal(e.constant, at, "")
	}
	return l.variable(e, at)
}

func (l *lowerer) variable(e *entity, at int) value {
	require(e.obstacle)
	r := stretch{at, at}
	return value{expr: &ir.Var{Node: l.node(r), Symbol: e.symbol}, typ: e.typ, at: r, unread: true}
}

func (l *lowerer) postfix(e *cc.PostfixExpression, use purpose) value {
	switch e.Case {
	case cc.PostfixExpressionComplit:
		return l.compoundLiteral(e)
	case cc.PostfixExpressionCall:
		if v, ok := l.complexCall(e); ok {
			return v
		}
		return l.call(e, use)
	case cc.PostfixExpressionIndex:
		base, subscript := l.operands(e.PostfixExpression, e.ExpressionList)
		at := stretch{base.at.first, l.next(subscript.at.last)}
		if base.typ.isIntegral() {
			base, subscript = subscript, base
		}
		return l.element(base, promote(subscript, true), at)
	}
	operand := l.expression(e.PostfixExpression, forValue)
	operator := l.index(e.Token)
	if e.Case == cc.PostfixExpressionInc || e.Case == cc.PostfixExpressionDec {
		return l.postIncrement(operand, operator, use)
	}
	if e.Case == cc.PostfixExpressionPSelect {
		operand = l.dereference(operand, operand.at)
	}
	name := l.next(operator)
	return l.selectField(operand, l.spelling(name), stretch{operand.at.first, name})
}

func (l *lowerer) prefix(e *cc.UnaryExpression, use purpose) value {
	operator := l.index(e.Token)
	switch e.Case {
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType, cc.UnaryExpressionAlignofType:
		return l.measure(e, operator)
	case cc.UnaryExpressionAlignofExpr:
		panic(unmodelled("the alignment of an object"))
	case cc.UnaryExpressionLabelAddr:
		panic(unmodelled("the address of a label"))
	}
	operand := l.expression(cmp.Or(e.CastExpression, e.UnaryExpression), forValue)
	at := stretch{operator, operand.at.last}
	switch e.Case {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		return l.store(operand, l.incremented(l.load(operand), operator, at), at, use)
	case cc.UnaryExpressionAddrof:
		return l.address(operand, at)
	case cc.UnaryExpressionDeref:
		return l.dereference(operand, at)
	case cc.UnaryExpressionNot:
		return truthValue(l.falsehood(l.load(operand), at), at)
	case cc.UnaryExpressionMinus:
		return scalarValue(unary(ir.Neg, promote(l.load(operand), false), l.node(at)), at)
	case cc.UnaryExpressionReal:
		return l.part(ir.RealPart, operand, at)
	case cc.UnaryExpressionImag:
		return l.part(ir.ImagPart, operand, at)
	case cc.UnaryExpressionCpl:
		if operand.typ.scalar().IsComplex() {
			return scalarValue(applyComplex(ir.Conjugate, l.node(at), l.load(operand).expr), at)
		}
		return scalarValue(unary(ir.BitNot, promote(l.load(operand), true), l.node(at)), at)
	default:
		return scalarValue(promote(l.load(operand), false), at)
	}
}

// measure lowers sizeof or _Alignof.
func (l *lowerer) measure(e *cc.UnaryExpression, keyword int) value {
	var operand value
	if e.TypeName != nil {
		operand.at = l.bracketsAfter(keyword)
		operand.typ = l.typeName(e.TypeName, operand.at)
	} else {
		require(l.unevaluated(func() {
			steps := l.collect(func() { operand = l.expression(e.UnaryExpression, forValue) })
			if _, _, fixed := operand.typ.layout(); !fixed && len(steps) > 0 {
				panic(unmodelled("the size of a variable-length array, with side effects"))
			}
		}))
	}
	at := stretch{keyword, operand.at.last}
	if _, align, ok := operand.typ.layout(); ok && e.Case == cc.UnaryExpressionAlignofType {
		return scalarValue(integer(ir.Uint64, align, l.node(at)), at)
	} else if e.Case == cc.UnaryExpressionAlignofType {
		panic(unmodelled("the alignment of a type whose layout is not known"))
	}
	return scalarValue(sizeOf(operand.typ, l.node(at)), at)
}

func sizeOf(t *ctype, at ir.Node) ir.Expr {
	if size, _, ok := t.layout(); ok {
		return integer(ir.Uint64, size, at)
	}
	if t.extent() == nil {
		panic(unmodelled("the size of a type whose layout is not known"))
	}
	return binary(ir.Mul, convertScalar(ir.Uint64, t.extent()), sizeOf(t.elem, at), at)
}
