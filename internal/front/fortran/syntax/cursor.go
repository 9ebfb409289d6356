package syntax

import (
	"bytes"
	"strconv"

	"heddle/internal/remark"
)

// deepestNesting limits parentheses, and constructs.
const deepestNesting = 500

// cursor reads one statement. After a mismatch it is at the end, with failed set, so that every loop stops.
type cursor struct {
	*statement
	source    *Source
	at, depth int
	failed    bool
}

func (c *cursor) fail() { c.failed, c.at = true, len(c.text) }

func (c *cursor) done() bool { return c.at == len(c.text) }

func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.text[c.at]
}

func (c *cursor) sees(word string) bool {
	return len(c.text)-c.at >= len(word) && string(c.text[c.at:c.at+len(word)]) == word
}

func (c *cursor) eat(word string) bool {
	seen := c.sees(word)
	if seen {
		c.at += len(word)
	}
	return seen
}

// eatAny returns the first of the words that comes next, or "".
func (c *cursor) eatAny(words ...string) string {
	for _, word := range words {
		if c.eat(word) {
			return word
		}
	}
	return ""
}

func (c *cursor) expect(word string) {
	if !c.eat(word) {
		c.fail()
	}
}

// try reports whether read succeeds, and otherwise goes back.
func (c *cursor) try(read func() bool) bool {
	saved := *c
	if read() && !c.failed {
		return true
	}
	*c = saved
	return false
}

func (c *cursor) run(wanted func(byte) bool) string {
	start := c.at
	for !c.done() && wanted(c.peek()) {
		c.at++
	}
	return string(c.text[start:c.at])
}

// optionalName returns the name that comes next, or "".
func (c *cursor) optionalName() string {
	if !isLetter(c.peek()) {
		return ""
	}
	return c.run(func(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' || b == '$' })
}

func (c *cursor) name() string {
	name := c.optionalName()
	if name == "" {
		c.fail()
	}
	return name
}

// integer returns the digits that come next, or 0.
func (c *cursor) integer() int {
	n, _ := strconv.Atoi(c.run(isDigit))
	return n
}

// since returns the text from a position of the cursor to the current one.
func (c *cursor) since(start int) Range {
	if start >= c.at {
		return Range{c.End, c.End}
	}
	return Range{int(c.offsets[start]), int(c.offsets[c.at-1]) + 1}
}

// skipGroup passes what is in parentheses or brackets, if they come next.
func (c *cursor) skipGroup() bool {
	if c.peek() != '(' && c.peek() != '[' {
		return false
	}
	for depth := 0; !c.done(); {
		switch c.at++; c.text[c.at-1] {
		case '(', '[':
			depth++
		case ')', ']':
			if depth--; depth == 0 {
				return true
			}
		}
	}
	c.fail()
	return false
}

func (c *cursor) skipRest() { c.at = len(c.text) }

func (c *cursor) restHas(word string) bool { return bytes.Contains(c.text[c.at:], []byte(word)) }

// list reads items that commas separate.
func (c *cursor) list(item func()) {
	for item(); c.eat(","); {
		item()
	}
}

// descend counts one more level of nesting, until the function that it returns is called.
func (c *cursor) descend() func() {
	if c.depth++; c.depth > deepestNesting {
		remark.Bail(c.source.Span(c.Range), "it has an expression that is nested more than %d deep", deepestNesting)
	}
	return func() { c.depth-- }
}
