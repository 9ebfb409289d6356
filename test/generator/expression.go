package generator

import (
	"fmt"
	"strings"
)

// constant returns a small literal that is not zero.
func (b *builder) constant() string {
	if !b.element.real {
		return pick(b, "1", "2", "3")
	}
	return b.literal(pick(b, "0.3", "0.5", "0.7", "0.9", "1.0", "-0.6"))
}

// literal now and then leaves a double in a kernel of floats, which mixes the two precisions.
func (b *builder) literal(digits string) string {
	if b.element.name == "float" && b.chance(90) {
		return digits + "f"
	}
	return digits
}

// coefficient returns a constant, or a variable that the kernel never changes.
func (b *builder) coefficient() string {
	if b.chance(60) {
		return b.constant()
	}
	return b.operand(b.pass(b.anyHome(), b.fresh("alpha"), b.element.name+" %s", b.constant()))
}

// operand converts a stored value to a type in which arithmetic on it cannot overflow.
func (b *builder) operand(value string) string {
	if b.element.safe != "" {
		return "(" + b.element.safe + ")" + value
	}
	return value
}

func (b *builder) read(a *array, subscripts ...index) string {
	return b.operand(b.at(a, subscripts...))
}

// subscripts returns subscripts in the enclosing counters: mostly the innermost ones, in order.
func (b *builder) subscripts(rank int) []index {
	counters := b.counters
	if b.chance(20) {
		counters = shuffled(b, counters)
	}
	result := make([]index, rank)
	for d := range result {
		c := counters[max(len(counters)-rank+d, 0)]
		switch style := b.between(0, 99); {
		case style < 10:
			result[d] = b.distort(c)
		case style < 35:
			result[d] = c.plus(b.between(-2, 2))
		default:
			result[d] = c.index
		}
	}
	return result
}

// leaf returns an operand: an element of an input, a scalar in scope or a counter.
func (b *builder) leaf() string {
	depth := len(b.counters)
	switch style := b.between(0, 99); {
	case style < 30 && len(b.scalars) > 0:
		return b.operand(pick(b, b.scalars...))
	case depth == 0:
		return b.read(b.input(1), fixed(b.between(0, 3)))
	case style > 94:
		return b.operand(fmt.Sprintf("(%s)(%s %% 3)", b.element.name, pick(b, b.counters...)))
	}
	var a *array
	if len(b.inputs) > 3 || len(b.inputs) > 0 && b.chance(50) {
		a = pick(b, b.inputs...)
	} else {
		a = b.input(min(pick(b, depth, depth, b.between(1, depth)), 3))
	}
	return b.read(a, b.subscripts(a.rank())...)
}

// term multiplies at most two operands, which bounds it for the narrow and the bounded integers.
func (b *builder) term() string {
	x := b.leaf()
	switch b.between(0, 13) {
	case 0, 1:
		return b.coefficient() + " * " + x
	case 2, 3:
		return x + " * " + b.leaf()
	case 4:
		return fmt.Sprintf("(%s ? %s : %s)", b.condition(), x, b.leaf())
	case 5:
		return b.function(x)
	case 6:
		return fmt.Sprintf("%s(%s, %s)", b.helper(), x, b.leaf())
	}
	return x
}

func (b *builder) function(x string) string {
	if b.chance(30) {
		return fmt.Sprintf("%s(%s, %s)", pick(b, "MIN", "MAX"), x, b.leaf())
	}
	if b.chance(20) {
		return x + " / " + b.divisor(b.leaf())
	}
	if !b.element.real {
		return fmt.Sprintf(pick(b, "(%s >> 1)", "(%s %% 5)", "(%s ^ 5)", "(~%s)"), x)
	}
	// fmin and fmax get a constant, since C lets them return either of two zeros.
	call := pick(b, "sqrt#(fabs#(%s))", "fabs#(%s)", "sin#(%s)", "exp#(-fabs#(%s))", "floor#(%s)", "fmin#(%s, 0.25)", "fmax#(%s, -0.5)")
	suffix := ""
	if b.element.name == "float" {
		suffix = pick(b, "f", "f", "")
	}
	return fmt.Sprintf(strings.ReplaceAll(call, "#", suffix), x)
}

// divisor returns a function of x that is at least one.
func (b *builder) divisor(x string) string {
	if b.element.real {
		return fmt.Sprintf("(2 + %s * %s)", x, x)
	}
	return fmt.Sprintf("((%s & 3) + 1)", x)
}

// helper declares a function of two elements.
func (b *builder) helper() string {
	name, x, y := b.fileScope(b.fresh("helper")), b.operand("x"), b.operand("y")
	body := pick(b,
		fmt.Sprintf("return (%s + %s) / 2;", x, y),
		fmt.Sprintf("if (x < y) return x; return %s - %s;", y, x),
		fmt.Sprintf("x = %s * %s; return x;", x, y))
	b.declare("static %[1]s%[2]s %[3]s(%[2]s x, %[2]s y) { %[4]s }", pick(b, "", "inline "), b.element.name, name, body)
	return b.operand(name)
}

// value returns a random expression that may read anything in scope.
func (b *builder) value() string {
	terms := make([]string, b.between(1, 3))
	for i := range terms {
		terms[i] = b.term()
	}
	return b.mix(terms...)
}

// mix adds and subtracts the terms. Reals are scaled down, so that recurrences stay finite.
func (b *builder) mix(terms ...string) string {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum += pick(b, " + ", " + ", " + ", " - ") + term
	}
	if !b.element.real || len(terms) == 1 {
		return "(" + sum + ")"
	}
	return fmt.Sprintf("(%s * (%s))", b.literal(fmt.Sprintf("%.3f", 1/float64(len(terms)))), sum)
}

// condition returns a test on the counters or on the data.
func (b *builder) condition() string {
	if len(b.counters) == 0 {
		return fmt.Sprintf("%s > %d", b.sizeText[b.anySize()], b.between(0, 20))
	}
	c, other := pick(b, b.counters...), pick(b, b.counters...)
	comparison := pick(b, "<", "<=", ">", ">=", "<", ">", "==", "!=")
	switch b.between(0, 7) {
	case 0:
		return fmt.Sprintf("%s %s %s", c, comparison, other.plus(b.between(0, 2)))
	case 1:
		return fmt.Sprintf("%s %s %s", c.add(other.index), comparison, b.sizeText[b.anySize()])
	case 2:
		return fmt.Sprintf("%s %% %d %s 1", c.add(other.index), b.between(2, 3), comparison)
	case 3:
		return fmt.Sprintf("%s %s %d", c, comparison, b.between(0, 6))
	case 4:
		return fmt.Sprintf("(%s %s %s)", b.condition(), pick(b, "&&", "||"), b.condition())
	}
	return fmt.Sprintf("%s %s %s", b.leaf(), comparison, pick(b, b.leaf, b.constant)())
}

// store writes an assignment or an update. The value must come from operands.
func (b *builder) store(target, value string) {
	b.line("%s %s %s;", target, pick(b, "=", "=", "=", "+=", "-="), b.operand(value))
}

// accumulate adds a value to the target, in one of the ways that people write it.
func (b *builder) accumulate(target, value string) {
	format := pick(b, "%[1]s += %[3]s;", "%[1]s += %[3]s;", "%[1]s -= %[3]s;", "%[1]s = %[2]s + %[3]s;", "%[1]s = %[3]s + %[2]s;")
	b.line(format, target, b.operand(target), b.operand(value))
}

// keepExtreme replaces the target by a value that beats it. The forms differ on ties and NaNs.
func (b *builder) keepExtreme(target, value string) {
	format := pick(b, "if (%[2]s %[3]s %[1]s) %[1]s = %[2]s;", "%[1]s = %[2]s %[3]s %[1]s ? %[2]s : %[1]s;", "%[1]s = %[1]s %[3]s %[2]s ? %[1]s : %[2]s;")
	b.line(format, target, value, pick(b, "<", "<", ">", "<=", ">="))
}
