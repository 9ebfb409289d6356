package syntax

import "strings"

// level is a precedence; higher binds tighter.
type level int

const (
	definedLevel level = iota
	equivalenceLevel
	orLevel
	andLevel
	notLevel
	compareLevel
	concatLevel
	sumLevel
	productLevel
	powerLevel
	prefixLevel
)

// dotted reads a word between dots, if one comes next.
func (c *cursor) dotted() (word string) {
	if !c.try(func() bool {
		if c.expect("."); !c.failed {
			word = c.run(isLetter)
		}
		return word != "" && c.eat(".")
	}) {
		return ""
	}
	return word
}

// operator reads a binary one, or returns "".
func (c *cursor) operator() (Operator, level) {
	switch word := c.dotted(); word {
	case "":
	case "eq", "ne", "lt", "le", "gt", "ge":
		return [...]Operator{"==", "/=", "<", "<=", ">", ">="}[strings.Index("eq ne lt le gt ge", word)/3], compareLevel
	case "and":
		return ".and.", andLevel
	case "or":
		return ".or.", orLevel
	case "eqv":
		return ".eqv.", equivalenceLevel
	case "neqv", "xor":
		return ".neqv.", equivalenceLevel
	default:
		return Operator("." + word + "."), definedLevel
	}
	if c.sees("/)") {
		return "", 0
	}
	switch op := Operator(c.eatAny("**", "//", "==", "/=", "<=", ">=", "<", ">", "*", "/", "+", "-")); op {
	case "**":
		return op, powerLevel
	case "*", "/":
		return op, productLevel
	case "+", "-":
		return op, sumLevel
	case "//":
		return op, concatLevel
	default:
		return op, compareLevel
	}
}

func (c *cursor) expr() Expr { return c.operation(definedLevel) }

// operation reads an expression whose operators bind at least as tightly as least.
func (c *cursor) operation(least level) Expr {
	defer c.descend()()
	start := c.at
	x := c.prefixed(least)
	for {
		var op Operator
		var own level
		if !c.try(func() bool { op, own = c.operator(); return op != "" && own >= least }) {
			return x
		}
		y := c.operation(min(own+1, powerLevel))
		x = &Operation{c.since(start), op, x, y}
	}
}

func (c *cursor) prefixed(least level) Expr {
	start := c.at
	op, inner := Operator(c.eatAny("+", "-")), max(least, productLevel)
	if op == "" {
		switch word := c.dotted(); word {
		case "":
			return c.primary()
		case "true", "false":
			c.kindSuffix()
			return &Logical{c.since(start), word == "true"}
		case "not":
			op, inner = ".not.", notLevel
		default:
			op, inner = Operator("."+word+"."), prefixLevel
		}
	}
	y := c.operation(inner)
	return &Operation{c.since(start), op, nil, y}
}

func (c *cursor) primary() Expr {
	start := c.at
	switch next := c.peek(); {
	case isDigit(next) || next == '.':
		return c.number()
	case c.eat("(/"):
		return c.constructor(start, "/)")
	case c.eat("["):
		return c.constructor(start, "]")
	case c.eat("("):
		items := c.arguments(")")
		return &Group{c.since(start), items}
	case c.eat("%"):
		// %val, %ref and %loc are read as calls.
		return c.primary()
	case next == '\'':
		return c.quoted(start)
	}
	e := c.designator()
	if c.peek() == '\'' {
		return c.quoted(start)
	}
	return e
}

// quoted reads a string that started at the given position, with any letter of a BOZ constant and any substring.
func (c *cursor) quoted(start int) Expr {
	c.expect("'")
	c.eatAny("b", "o", "x", "z")
	var e Expr = &Other{c.since(start)}
	if c.eat("(") {
		args := c.arguments(")")
		e = &Apply{c.since(start), e, args}
	}
	return e
}

func (c *cursor) number() Expr {
	start := c.at
	c.run(isDigit)
	if probe := *c; probe.dotted() == "" && c.eat(".") {
		c.run(isDigit)
	}
	if string(c.text[start:c.at]) == "." {
		c.fail()
	}
	c.try(func() bool {
		letter := c.eatAny("e", "d", "q")
		c.eatAny("+", "-")
		return letter != "" && c.run(isDigit) != ""
	})
	digits := string(c.text[start:c.at])
	if c.eat("_'") {
		return &Other{c.since(start)}
	}
	kind := c.kindSuffix()
	return &Number{c.since(start), digits, kind}
}

func (c *cursor) kindSuffix() Expr {
	if !c.eat("_") {
		return nil
	}
	start := c.at
	if digits := c.run(isDigit); digits != "" {
		return &Number{Range: c.since(start), Digits: digits}
	}
	return c.named()
}

func (c *cursor) named() *Name {
	start := c.at
	name := c.name()
	return &Name{c.since(start), name}
}

func (c *cursor) designator() Expr {
	start := c.at
	var e Expr = c.named()
	for {
		switch {
		case c.eat("("):
			args := c.arguments(")")
			e = &Apply{c.since(start), e, args}
		case c.eat("%"):
			name := c.name()
			e = &Component{c.since(start), e, name}
		default:
			return e
		}
	}
}

func (c *cursor) constructor(start int, closer string) Expr {
	t := c.leadingType()
	items := c.arguments(closer)
	return &Constructor{c.since(start), t, items}
}

// leadingType reads a type and a double colon, if they come next.
func (c *cursor) leadingType() (t *Type) {
	// Looking ahead first keeps nested constructors from being read twice.
	probe := *c
	probe.optionalName()
	if probe.eat("*") {
		probe.integer()
	}
	if probe.skipGroup(); probe.at == c.at || !probe.eat("::") {
		return nil
	}
	if t = c.typeSpec(); t == nil || !c.sees("::") {
		t = &Type{}
	}
	c.at = probe.at
	return t
}

// arguments reads a list up to its closer.
func (c *cursor) arguments(closer string) (args []Arg) {
	if c.eat(closer) {
		return nil
	}
	c.list(func() { args = append(args, c.argument()) })
	c.expect(closer)
	return args
}

func (c *cursor) argument() (arg Arg) {
	if !c.try(func() bool {
		arg.Keyword = c.name()
		return !c.sees("==") && c.eatAny("=>", "=") != ""
	}) {
		arg.Keyword = ""
	}
	start := c.at
	bound := func() Expr {
		switch from := c.at; {
		case c.done() || strings.IndexByte(":,)", c.peek()) >= 0:
			return nil
		case c.eatAny("*", "..", "&") == "":
			return c.expr()
		case isDigit(c.peek()):
			label := c.integer()
			return &Exit{c.since(from), label}
		default:
			return &Other{c.since(from)}
		}
	}
	if arg.Value = bound(); c.eat(":") {
		t := &Triplet{Lower: arg.Value, Upper: bound()}
		if c.eat(":") {
			t.Step = bound()
		}
		t.Range, arg.Value = c.since(start), t
	}
	if arg.Value == nil {
		c.fail()
	}
	return arg
}
