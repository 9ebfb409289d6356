package syntax

import (
	"slices"
	"strconv"
)

// assignment reads the rest of the statement as one, or returns nil and stays where it is.
func (c *cursor) assignment() (s *Assign) {
	if !c.restHas("=") || !c.try(func() bool {
		s = &Assign{Place: c.designator()}
		if s.Points = c.eat("=>"); !s.Points {
			c.expect("=")
		}
		s.Value = c.expr()
		return c.done()
	}) {
		return nil
	}
	return s
}

// action reads an executable statement that is no construct, or returns nil.
func (c *cursor) action() Stmt {
	if s := c.assignment(); s != nil {
		return s
	}
	switch word := c.eatAny("call", "continue", "goto", "exit", "cycle", "return", "allocate(", "assign"); word {
	case "call":
		s := &Call{Callee: c.designator()}
		if apply, ok := s.Callee.(*Apply); ok {
			s.Callee, s.Args = apply.Base, apply.Args
		}
		return s
	case "continue":
		return &Nothing{Runs: true}
	case "goto":
		return c.jump()
	case "exit", "cycle":
		return &Leave{Name: c.optionalName(), Cycles: word == "cycle"}
	case "return":
		if c.done() {
			return &Return{}
		}
		return &Return{Choice: c.expr()}
	case "allocate(":
		s := &Action{Keyword: "allocate"}
		if c.leadingType() != nil {
			s.Args = []Arg{{Keyword: "type", Value: &Other{c.Range}}}
		}
		s.Args = append(c.arguments(")"), s.Args...)
		return s
	case "assign":
		c.integer()
		c.expect("to")
		return &Action{Keyword: word, Args: []Arg{{Value: c.named()}}}
	}
	return c.otherAction()
}

func (c *cursor) labels() (labels []int) {
	c.list(func() { labels = append(labels, c.integer()) })
	if slices.Contains(labels, 0) {
		c.fail()
	}
	return labels
}

func (c *cursor) jump() Stmt {
	if isDigit(c.peek()) {
		return &Goto{Labels: c.labels()}
	}
	if !c.eat("(") {
		c.skipRest()
		return &Action{Keyword: "assigned goto"}
	}
	s := &Goto{Labels: c.labels()}
	c.expect(")")
	c.eat(",")
	s.On = c.expr()
	return s
}

func (c *cursor) otherAction() Stmt {
	s := &Action{Keyword: c.eatAny("read", "write", "print", "open", "close", "inquire", "rewind", "backspace", "endfile", "flush", "wait",
		"deallocate", "nullify", "stop", "errorstop", "pause", "entry")}
	switch s.Keyword {
	case "":
		return nil
	case "entry":
		c.skipRest()
	case "print", "stop", "errorstop", "pause":
	default:
		if c.eat("(") {
			s.Args = c.arguments(")")
			c.eat(",")
		}
	}
	for _, arg := range s.Args {
		if label, ok := arg.Value.(*Number); ok && slices.Contains([]string{"err", "end", "eor"}, arg.Keyword) {
			n, _ := strconv.Atoi(label.Digits)
			s.Labels = append(s.Labels, n)
		}
	}
	if !c.done() {
		c.list(func() { s.Args = append(s.Args, c.argument()) })
	}
	return s
}
