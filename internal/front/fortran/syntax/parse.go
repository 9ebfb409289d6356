package syntax

import "heddle/internal/remark"

// mostArms limits those of one IF or SELECT.
const mostArms = 5000

// parser puts statements together into units. Its cursor is in the current one.
type parser struct {
	cursor
	statements []statement
	next       int
	nesting    int
}

// Parse reads a whole source. An error is a *[remark.Refusal].
func Parse(source *Source) (*File, error) {
	scanned := scan(source)
	file := &File{Source: source, Directives: scanned.directives}
	p := &parser{cursor: cursor{statement: &statement{}, source: source}, statements: scanned.statements}
	if refusal := remark.Catch(func() {
		for p.next < len(p.statements) {
			p.advance()
			file.Units = append(file.Units, p.unit())
		}
		p.finish()
	}); refusal != nil {
		return nil, refusal
	}
	return file, nil
}

// finish bails out unless all of the current statement has been understood.
func (p *parser) finish() {
	if p.failed || !p.done() {
		remark.Bail(p.source.Span(p.Range), "Heddle cannot read this statement")
	}
}

func (p *parser) advance() {
	if p.finish(); p.next == len(p.statements) {
		remark.Bail(p.source.Span(p.Range), "the file ends inside a construct")
	}
	p.cursor = cursor{statement: &p.statements[p.next], source: p.source}
	p.next++
}

// descend counts one more construct around the cursor, until the function that it returns is called.
func (p *parser) descend() func() {
	if p.nesting++; p.nesting > deepestNesting {
		remark.Bail(p.source.Span(p.Range), "it has constructs that are nested more than %d deep", deepestNesting)
	}
	return func() { p.nesting-- }
}

func (p *parser) limit(arms int) {
	if arms > mostArms {
		remark.Bail(p.source.Span(p.Range), "it has a construct with more than %d arms", mostArms)
	}
}

// unit reads the program unit that starts with the current statement.
func (p *parser) unit() *Unit {
	u := &Unit{Range: p.Range, Header: p.Range}
	if probe := p.cursor; p.isNamed() || probe.assignment() != nil {
		return p.unnamedProgram(u)
	}
	switch p.eatAny("program", "module", "submodule", "blockdata") {
	case "program":
	case "module":
		u.Kind = Module
	case "submodule":
		u.Kind = Submodule
		p.skipGroup()
	case "blockdata":
		u.Kind = BlockData
	default:
		if !p.try(func() bool { return p.procedureHeader(u) }) {
			return p.unnamedProgram(&Unit{Range: p.Range})
		}
		return p.rest(u)
	}
	u.Name = p.optionalName()
	return p.rest(u)
}

func (p *parser) unnamedProgram(u *Unit) *Unit {
	p.skipRest()
	p.next--
	if u.Name = "main"; p.label != 0 {
		u.Start = p.labelAt.Start
	}
	u.Header = Range{u.Start, u.Start}
	return p.rest(u)
}

// procedure reads the one that starts with the current statement.
func (p *parser) procedure() *Unit {
	u := &Unit{Range: p.Range, Header: p.Range}
	if p.eat("moduleprocedure") {
		u.Kind, u.Name = Separate, p.name()
	} else if !p.procedureHeader(u) {
		p.fail()
	}
	return p.rest(u)
}

func (c *cursor) procedureHeader(u *Unit) bool {
	for u.Kind == Program && !c.failed {
		switch c.eatAny("subroutine", "function", "pure", "impure", "elemental", "recursive", "non_recursive", "module") {
		case "subroutine":
			u.Kind = Subroutine
		case "function":
			u.Kind = Function
		case "pure":
			u.Attributes |= Pure
		case "elemental":
			u.Attributes |= Elemental
		case "recursive":
			u.Attributes |= Recursive
		case "":
			if u.Type != nil {
				return false
			}
			if u.Type = c.typeSpec(); u.Type == nil {
				return false
			}
		}
	}
	u.Name = c.name()
	if c.eat("(") && !c.eat(")") {
		c.list(func() {
			if c.eat("*") {
				u.Dummies = append(u.Dummies, "")
			} else {
				u.Dummies = append(u.Dummies, c.name())
			}
		})
		c.expect(")")
	}
	if u.Kind == Function {
		u.Result = u.Name
	}
	for !c.done() {
		if c.eat("result(") {
			u.Result = c.name()
			c.expect(")")
		} else if !c.eat("bind") || !c.skipGroup() {
			return false
		}
	}
	return true
}

// rest reads a unit after its first statement.
func (p *parser) rest(u *Unit) *Unit {
	defer p.descend()()
	var closer string
	u.Body, closer = p.body(0, "end", "contains")
	if closer == "contains" {
		for p.advance(); !p.eat("end"); p.advance() {
			u.Contains = append(u.Contains, p.procedure())
		}
	}
	u.Body.Stmts = append(u.Body.Stmts, p.endLabel()...)
	p.optionalName()
	u.End = p.End
	return u
}
