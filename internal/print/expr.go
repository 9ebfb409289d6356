package print

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"heddle/internal/ir"
)

// level is a precedence level of C; higher binds tighter.
type level int

const (
	anyLevel level = iota
	selectLevel
	orLevel
	andLevel
	bitLevel
	compareLevel
	shiftLevel
	sumLevel
	productLevel
	prefixLevel
	postfixLevel
)

type operator struct {
	text  string
	level level
}

func operatorOf(op ir.Op) operator {
	return [...]operator{
		ir.Add: {"+", sumLevel}, ir.Sub: {"-", sumLevel},
		ir.Mul: {"*", productLevel}, ir.Div: {"/", productLevel}, ir.Rem: {"%", productLevel},
		ir.Min: {"heddle_min", postfixLevel}, ir.Max: {"heddle_max", postfixLevel},
		ir.FloorDiv: {"heddle_floor_div", postfixLevel},
		ir.BitAnd:   {"&", bitLevel}, ir.BitOr: {"|", bitLevel}, ir.BitXor: {"^", bitLevel},
		ir.Shl: {"<<", shiftLevel}, ir.Shr: {">>", shiftLevel},
		ir.Eq: {"==", compareLevel}, ir.Ne: {"!=", compareLevel}, ir.Lt: {"<", compareLevel},
		ir.Le: {"<=", compareLevel}, ir.Gt: {">", compareLevel}, ir.Ge: {">=", compareLevel},
		ir.And: {"&&", andLevel}, ir.Or: {"||", orLevel},
		ir.Neg: {"-", prefixLevel}, ir.BitNot: {"~", prefixLevel}, ir.Not: {"!", prefixLevel},
	}[op]
}

// expr prints e, in parentheses if it binds more loosely than atLeast.
func (p *printer) expr(e ir.Expr, atLeast level) string {
	text, own := p.bare(e)
	if own < atLeast {
		return "(" + text + ")"
	}
	return text
}

func (p *printer) bare(e ir.Expr) (string, level) {
	if p.isDeviceComplex(e) {
		return p.deviceComplex(e)
	}
	switch e := e.(type) {
	case *ir.Const:
		text, own := constant(e)
		if p.dialect != 0 {
			text = strings.NewReplacer(`__builtin_nanf("")`, "NAN", `__builtin_nan("")`, "(double)NAN", "__builtin_inff()", "INFINITY", "__builtin_inf()", "(double)INFINITY").Replace(text)
		}
		if p.whole != nil {
			text = strings.NewReplacer(`__builtin_nanf("")`, "NAN", `__builtin_nan("")`, "(double)NAN", "__builtin_inff()", "HUGE_VALF", "__builtin_inf()", "HUGE_VAL").Replace(text)
		}
		return text, own
	case *ir.Text:
		return quote(e.Value), postfixLevel
	case *ir.Var:
		return p.names.lookup(e.Symbol), postfixLevel
	case *ir.Index:
		if pointer := dereferenced(e); pointer != nil {
			return "*" + p.pointer(pointer, prefixLevel), prefixLevel
		}
		at := e.At
		if widened, ok := at.(*ir.Convert); ok && widened.To == ir.Int64 && ir.ScalarOf(widened.X.Type()).IsInteger() && widened.X.Type() != ir.Int8 {
			at = widened.X
		}
		return p.pointer(e.Base, postfixLevel) + "[" + p.expr(at, anyLevel) + "]", postfixLevel
	case *ir.Field:
		return p.field(e), postfixLevel
	case *ir.Address:
		if index, ok := e.Of.(*ir.Index); ok && isZero(index.At) {
			return p.bare(index.Base)
		}
		if _, isFunction := e.Of.Type().(ir.Foreign); isFunction && p.whole != nil && ir.SymbolOf(e.Of) != nil {
			return p.bare(e.Of)
		}
		return "&" + p.expr(e.Of, prefixLevel), prefixLevel
	case *ir.Unary:
		if _, isCast := e.X.(*ir.Convert); isCast {
			return operatorOf(e.Op).text + p.expr(e.X, prefixLevel), prefixLevel
		}
		return operatorOf(e.Op).text + p.typed(e.X, postfixLevel), prefixLevel
	case *ir.Binary:
		return p.binary(e)
	case *ir.Convert:
		if from := ir.ScalarOf(e.X.Type()); e.To == ir.Int32 && from.IsInteger() && from.Size() < ir.Int32.Size() {
			// C promotes these by itself.
			return p.bare(e.X)
		}
		return "(" + p.declarator(e.To, "") + ")" + p.typed(e.X, prefixLevel), prefixLevel
	case *ir.Select:
		then := p.expr(e.Then, orLevel)
		if _, otherIsConstant := e.Else.(*ir.Const); otherIsConstant {
			then = p.typed(e.Then, orLevel)
		}
		return p.expr(e.Cond, orLevel) + " ? " + then + " : " + p.expr(e.Else, selectLevel), selectLevel
	case *ir.Apply:
		return p.apply(e), postfixLevel
	}
	panic(fmt.Sprintf("print: unknown expression %T", e))
}

func isZero(e ir.Expr) bool {
	v, ok := ir.IntValue(e)
	return ok && v == 0
}

// dereferenced returns the pointer if e reads better as *pointer than as pointer[0].
func dereferenced(e *ir.Index) ir.Expr {
	if _, toArray := e.Type().(ir.Array); isZero(e.At) && ir.IsPointer(e.Base.Type()) && !toArray {
		return e.Base
	}
	return nil
}

// pointer is like expr, and gives a member the type that its record's definition leaves out.
func (p *printer) pointer(e ir.Expr, least level) string {
	if _, isMember := e.(*ir.Field); isMember && !p.hosted && p.whole == nil && ir.IsPointer(e.Type()) && ir.ScalarOf(ir.ElemOf(e.Type())) == 0 && !p.amongMacros {
		e = &ir.Convert{To: e.Type(), X: e}
	}
	return p.expr(e, least)
}

func (p *printer) field(e *ir.Field) string {
	base := e.Base
	// The user's own text cannot name an anonymous member.
	for outer, ok := base.(*ir.Field); ok && p.hosted && outer.Member.Name == ""; outer, ok = base.(*ir.Field) {
		base = outer.Base
	}
	if index, ok := base.(*ir.Index); ok && dereferenced(index) != nil {
		return p.pointer(index.Base, postfixLevel) + "->" + p.memberName(e.Member)
	}
	return p.expr(base, postfixLevel) + "." + p.memberName(e.Member)
}

func (p *printer) arguments(args []ir.Expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		if texts[i] = p.expr(arg, selectLevel); p.whole != nil {
			texts[i] = p.typed(arg, selectLevel)
		}
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func (p *printer) binary(e *ir.Binary) (string, level) {
	if p.fencesProducts && e.Op == ir.Mul && ir.ScalarOf(e.Type()).IsReal() {
		text, _ := p.operation(e)
		return "HEDDLE_ROUNDED(" + text + ")", postfixLevel
	}
	if p.isInexact(e) {
		return "heddle_divide" + p.arguments([]ir.Expr{e.X, e.Y}), postfixLevel
	}
	return p.operation(e)
}

func (p *printer) operation(e *ir.Binary) (string, level) {
	op := operatorOf(e.Op)
	if op.level == postfixLevel {
		// gcc would move what uses a choice into its arms, and then not vectorize it.
		if p.inKernel && p.dialect == 0 && e.Op != ir.FloorDiv && e.Type() == ir.Int32 {
			return op.text + "_int" + p.arguments([]ir.Expr{e.X, e.Y}), postfixLevel
		}
		if p.hosted || p.whole != nil || e.Type() != ir.Int64 {
			return p.bare(spelledOut(e))
		}
		return op.text + p.arguments([]ir.Expr{e.X, e.Y}), postfixLevel
	}
	// Parentheses also go where compilers would suggest them.
	left, right := op.level, op.level+1
	switch op.level {
	case orLevel:
		left, right = bitLevel, bitLevel
		if chained, ok := e.X.(*ir.Binary); ok && chained.Op == ir.Or {
			left = orLevel
		}
	case bitLevel, shiftLevel:
		left, right = prefixLevel, prefixLevel
	case compareLevel:
		left = right
	default:
	}
	x := p.expr(e.X, left)
	if _, yIsConstant := e.Y.(*ir.Const); yIsConstant || op.level == shiftLevel {
		x = p.typed(e.X, left)
	}
	return x + " " + op.text + " " + p.expr(e.Y, right), op.level
}

// typed prints e so that C gives it its type even with no other operand to widen it.
func (p *printer) typed(e ir.Expr, atLeast level) string {
	text := p.expr(e, atLeast)
	if c, ok := e.(*ir.Const); !ok || c.Of != ir.Int64 || c.Int != ir.Int32.Wrap(c.Int) {
		return text
	}
	if digits, parenthesized := strings.CutSuffix(text, ")"); parenthesized {
		return digits + "L)"
	}
	return text + "L"
}

// spelledOut rewrites Min, Max or FloorDiv with C's own operators.
func spelledOut(e *ir.Binary) ir.Expr {
	switch e.Op {
	case ir.Min:
		return &ir.Select{Cond: ir.Bin(ir.Lt, e.X, e.Y), Then: e.X, Else: e.Y}
	case ir.Max:
		return &ir.Select{Cond: ir.Bin(ir.Gt, e.X, e.Y), Then: e.X, Else: e.Y}
	default:
		t := ir.ScalarOf(e.Type())
		below := ir.Bin(ir.Lt, ir.Bin(ir.Rem, e.X, e.Y), ir.Number(t, 0))
		return ir.Bin(ir.Sub, ir.Bin(ir.Div, e.X, e.Y), ir.Cast(t, below))
	}
}

// apply prints the compiler's own function, or the runtime's where only that can be vectorized.
func (p *printer) apply(e *ir.Apply) string {
	if p.dialect != 0 {
		return p.deviceApply(e)
	}
	prefix, name, args := "__builtin_", string(e.Func), e.Args
	switch t := ir.ScalarOf(e.Args[0].Type()); {
	case p.whole != nil && e.Func != ir.Abs && !e.Func.CountsBits():
		name = mathName(e)
	case t.Part() == ir.Float32 && e.Func != ir.MakeComplex:
		name += "f"
	case t == ir.Int64:
		name = "l" + name
	case t == ir.Uint64:
		name += "l"
	}
	switch {
	case p.whole != nil && isStandard(e.Func):
		prefix = ""
	case !p.inKernel:
	case e.Func == ir.Sqrt && p.negative != nil:
		prefix, args = "heddle_", []ir.Expr{args[0], &ir.Address{Of: ir.Ref(p.negative)}}
	case e.Func == ir.FMin || e.Func == ir.FMax || e.Func == ir.FusedProduct:
		prefix = "heddle_"
	}
	return prefix + name + p.arguments(args)
}

func constant(c *ir.Const) (string, level) {
	var text string
	switch t := ir.ScalarOf(c.Of); {
	case t.IsComplex():
		text = "__builtin_complex(" + floatText(c.Float, t.Part()) + ", " + floatText(c.Imag, t.Part()) + ")"
	case t.IsReal():
		text = floatText(c.Float, t)
	case t == ir.Uint32:
		text = strconv.FormatInt(c.Int, 10) + "u"
	case t == ir.Uint64:
		text = strconv.FormatUint(uint64(c.Int), 10) + "ul"
	case t == ir.Int32 && c.Int == math.MinInt32, c.Int == math.MinInt64:
		// The magnitude alone does not fit the type.
		return strconv.FormatInt(c.Int+1, 10) + " - 1", sumLevel
	default:
		text = strconv.FormatInt(c.Int, 10)
	}
	if text[0] == '-' {
		return text, prefixLevel
	}
	return text, postfixLevel
}

// floatText returns the shortest literal that reads back as v.
func floatText(v float64, t ir.Scalar) string {
	suffix := ""
	if t == ir.Float32 {
		suffix = "f"
	}
	switch {
	case math.IsNaN(v):
		return "__builtin_nan" + suffix + `("")`
	case math.IsInf(v, 1):
		return "__builtin_inf" + suffix + "()"
	case math.IsInf(v, -1):
		return "-__builtin_inf" + suffix + "()"
	}
	text := strconv.FormatFloat(v, 'g', -1, int(8*t.Size()))
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + suffix
}
