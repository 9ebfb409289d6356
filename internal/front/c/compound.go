package c

import (
	"modernc.org/cc/v4"

	"heddle/internal/ir"
)

// compoundLiteral lowers (T){...} to a temporary, which ends with the statement and so must not be pointed to.
func (l *lowerer) compoundLiteral(e *cc.PostfixExpression) value {
	open := l.index(e.Token)
	parentheses := stretch{open, l.closer(open)}
	t, at := l.typeName(e.TypeName, parentheses), parentheses.through(l.bracketsAfter(parentheses.last))
	if !t.isSimple() && t.record == nil {
		panic(unmodelled("a compound literal of an array type"))
	}
	require(t.copyObstacle())
	literal := l.temporary(t, at)
	l.compounds[literal.Symbol] = true
	place := value{expr: literal, typ: t, at: at, unread: true}
	l.initializeElements(place, &cc.Initializer{Case: cc.InitializerInitList, InitializerList: e.InitializerList})
	return place
}

// characterOf returns place, if that is a character of a short string constant, as arithmetic
// on its subscript, and otherwise nil. A kernel could not name the string itself.
func (l *lowerer) characterOf(place ir.Expr) ir.Expr {
	const perWord = 8
	index, ok := place.(*ir.Index)
	if !ok {
		return nil
	}
	text, known := l.strings[ir.SymbolOf(index.Base)]
	if !known || len(text) > maxPackedString || !isRepeatable(index.At) {
		return nil
	}
	words := make([]int64, len(text)/perWord+1)
	for i := range len(text) {
		words[i/perWord] |= int64(text[i]) << (8 * (i % perWord))
	}
	at := ir.Cast(ir.Int64, index.At)
	var word ir.Expr = ir.Number(ir.Uint64, words[0])
	for i := int64(1); i < int64(len(words)); i++ {
		word = &ir.Select{Cond: ir.Bin(ir.Ge, at, ir.Int(i*perWord)), Then: ir.Number(ir.Uint64, words[i]), Else: word}
	}
	shift := ir.Bin(ir.Mul, ir.Bin(ir.BitAnd, at, ir.Int(perWord-1)), ir.Int(8))
	return &ir.Convert{Node: index.Node, To: index.Type(), X: ir.Bin(ir.Shr, word, shift)}
}
