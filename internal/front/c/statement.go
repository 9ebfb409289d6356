package c

import (
	"fmt"

	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// Statements tile the tokens: each is told the token at which it starts, and returns its last.
// That way a span takes in the attributes and pragmas that the parser never saw.

// blockItems lowers the items between the braces that open at the given token, in the current scope.
func (l *lowerer) blockItems(list *cc.BlockItemList, open int) *ir.Block {
	block := &ir.Block{Node: l.node(stretch{open, l.closer(open)})}
	last := open
	for ; list != nil; list = list.BlockItemList {
		last = l.blockItem(block, list.BlockItem, last+1)
	}
	return block
}

func (l *lowerer) blockItem(into *ir.Block, item *cc.BlockItem, first int) (last int) {
	if item.Case == cc.BlockItemStmt {
		return l.statement(into, item.Statement, first)
	}
	steps := l.collect(func() {
		switch item.Case {
		case cc.BlockItemDecl:
			last = l.declaration(item.Declaration, first)
		case cc.BlockItemLabel:
			last = l.until(first, ";")
			for i := l.next(l.visible(first)); i < last; i += 2 {
				put(&l.scope.labels, l.spelling(i), fmt.Sprintf("%s__%d", l.spelling(i), i))
			}
		default:
			last = l.index(item.CompoundStatement.Token2)
			l.nestedFunction(item.Declarator, stretch{first, last})
		}
	})
	whole := l.node(stretch{first, last})
	if declare, ok := sole(steps).(*ir.Declare); ok {
		declare.Node = whole
		into.Stmts = append(into.Stmts, declare)
	} else {
		into.Stmts = append(into.Stmts, &ir.Block{Node: whole, Stmts: steps, Inline: true})
	}
	return last
}

func (l *lowerer) nestedFunction(d *cc.Declarator, text stretch) {
	l.freeze("it contains a nested function")
	l.bindPlaceholder(l.index(d.NameTok()), "a call of a nested function")
	for _, sym := range l.opaque("a nested function", text).Mentions {
		sym.Escaped = true
	}
}

func sole(steps []ir.Stmt) ir.Stmt {
	if len(steps) == 1 {
		return steps[0]
	}
	return nil
}

// statement appends the markers of a statement's labels, and then the statement, to a block.
func (l *lowerer) statement(into *ir.Block, s *cc.Statement, first int) (last int) {
	for s.Case == cc.StatementLabeled {
		colon := l.labelEnd(first)
		into.Stmts = append(into.Stmts, l.marker(s.LabeledStatement, stretch{first, colon}))
		s, first = s.LabeledStatement.Statement, colon+1
		if l.isMissing(s, first) {
			return colon
		}
	}
	name := l.attributesIn(stretch{first, l.visible(first) - 1}).find("omp", "acc")
	lowered, what := ir.Stmt(nil), map[string]string{"omp": "an OpenMP construct", "acc": "an OpenACC construct"}[name]
	if name == "omp" && l.elides {
		var whyNot string
		if lowered, last, whyNot = l.construct(s, first); whyNot == "" {
			what = ""
		} else {
			what += " that cannot move to a device (" + whyNot + ")"
		}
	} else {
		lowered, last = l.unlabelled(s, first)
	}
	if what != "" {
		lowered = l.newOpaque(what, stretch{first, last})
	}
	into.Stmts = append(into.Stmts, lowered)
	return last
}

// labelEnd returns the colon of the label at token first, past those of any conditional expression.
func (l *lowerer) labelEnd(first int) int {
	at := first - 1
	for wanted := 1; wanted > 0; {
		if at = l.until(at+1, "?", ":"); l.is(at, "?") {
			wanted++
		} else {
			wanted--
		}
	}
	return at
}

// isMissing reports whether the parser made up s, for a label before a declaration or a closing brace.
func (l *lowerer) isMissing(s *cc.Statement, first int) bool {
	return s == nil || s.Case == cc.StatementExpr && s.ExpressionStatement.ExpressionList == nil && !l.is(l.visible(first), ";")
}

// body lowers the body of a loop or branch, which is a scope even without braces.
func (l *lowerer) body(s *cc.Statement, first int) (block *ir.Block, last int) {
	block = &ir.Block{}
	last = l.statement(block, s, first)
	if braced, ok := sole(block.Stmts).(*ir.Block); ok && s.Case == cc.StatementCompound {
		return braced, last
	}
	block.Node = l.node(stretch{first, last})
	return block, last
}

func (l *lowerer) unlabelled(s *cc.Statement, first int) (lowered ir.Stmt, last int) {
	keyword := l.visible(first)
	switch s.Case {
	case cc.StatementCompound:
		last = l.closer(keyword)
		defer l.enterScope(last)()
		block := l.blockItems(s.CompoundStatement.BlockItemList, keyword)
		block.Node = l.node(stretch{first, last})
		return block, last
	case cc.StatementIteration:
		return l.loop(s.IterationStatement, first)
	case cc.StatementSelection:
		steps := l.collect(func() { last = l.selection(s.SelectionStatement, first) })
		return joined(steps, l.node(stretch{first, last}), true), last
	}
	text := stretch{first, l.until(first, ";")}
	steps := l.collect(func() {
		switch {
		case s.Case == cc.StatementJump:
			l.jump(s.JumpStatement, text)
		case s.Case == cc.StatementExpr && s.ExpressionStatement.ExpressionList != nil:
			l.run(text, func() { l.discard(s.ExpressionStatement.ExpressionList) })
		case s.Case == cc.StatementAsm || l.attributesIn(text).has("asm"):
			l.opaque("inline assembly", text)
		}
	})
	return joined(steps, l.node(text), s.Case == cc.StatementJump), text.last
}

// joined makes one statement of the steps. If spanned, the last of them has the statement's span already.
func joined(steps []ir.Stmt, whole ir.Node, spanned bool) ir.Stmt {
	switch step := sole(steps).(type) {
	case *ir.Assign:
		step.Node = whole
	case *ir.Call:
		step.Node = whole
	case *ir.Opaque:
		step.Node = whole
	default:
		if step == nil || !spanned {
			return &ir.Block{Node: whole, Stmts: steps, Inline: len(steps) > 0}
		}
	}
	return steps[0]
}

func (l *lowerer) jump(s *cc.JumpStatement, text stretch) {
	keyword := l.visible(text.first)
	switch s.Case {
	case cc.JumpStatementBreak:
		l.emit(&ir.Break{Node: l.node(text)})
	case cc.JumpStatementContinue:
		l.emit(&ir.Continue{Node: l.node(text)})
	case cc.JumpStatementGoto:
		l.emit(&ir.Goto{Node: l.node(text), Label: l.scope.label(l.spelling(l.next(keyword)))})
	case cc.JumpStatementGotoExpr:
		l.freeze("it has a computed goto")
		l.opaque("a computed goto", text)
	default:
		step := &ir.Return{Node: l.node(text)}
		operand := stretch{keyword + 1, text.last - 1}
		if s.ExpressionList != nil && l.result.isVoid() {
			l.run(operand, func() { l.discard(s.ExpressionList) })
		} else if s.ExpressionList != nil {
			step.Value = l.compute(operand, l.result, func() ir.Expr { return l.valueAs(l.result)(s.ExpressionList) })
		}
		l.emit(step)
	}
}

func (l *lowerer) marker(s *cc.LabeledStatement, text stretch) ir.Stmt {
	node := l.node(text)
	switch s.Case {
	case cc.LabeledStatementLabel:
		return &ir.Label{Node: node, Name: l.scope.label(l.spelling(l.visible(text.first)))}
	case cc.LabeledStatementDefault:
		return &ir.Case{Node: node}
	}
	low, ok := ir.IntValue(l.pureValue(s.ConstantExpression, l.integerValue))
	if ok && s.Case == cc.LabeledStatementCaseLabel {
		return &ir.Case{Node: node, Value: integer(l.switchType, low, node)}
	}
	if ok {
		if high, ok := l.constantInteger(s.ConstantExpression2); ok && uint64(high-low) < maxCaseRange {
			cases := &ir.Block{Node: node, Inline: true}
			for offset := range high - low + 1 {
				cases.Stmts = append(cases.Stmts, &ir.Case{Node: node, Value: integer(l.switchType, low+offset, node)})
			}
			return cases
		}
	}
	l.freeze("it has a case label whose values are too many or not known")
	return l.newOpaque("a case label", text)
}
