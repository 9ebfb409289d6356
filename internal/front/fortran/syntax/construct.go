package syntax

import "slices"

// body reads statements up to one that starts with any of the closers, at which it leaves the cursor.
// It also ends after the statement that has the terminal label, unless that is 0.
func (p *parser) body(terminal int, closers ...string) (b Body, closer string) {
	defer p.descend()()
	for {
		p.advance()
		if probe := p.cursor; !p.isNamed() && probe.assignment() == nil {
			if closer = p.closer(closers); closer != "" {
				return b, closer
			}
		}
		b.Stmts = append(b.Stmts, p.statement()...)
		if terminal != 0 && p.label == terminal {
			return b, ""
		}
	}
}

// closer reads one of the words. An END alone is not the start of ENDFILE.
func (p *parser) closer(words []string) string {
	if p.sees("endfile") {
		return ""
	}
	return p.eatAny(words...)
}

// isNamed reports whether the statement starts with the name of a construct.
func (p *parser) isNamed() bool {
	probe := p.cursor
	return probe.optionalName() != "" && !probe.sees("::") && probe.sees(":")
}

// endLabel returns a statement for the label of the current one, if it has any.
func (p *parser) endLabel() []Stmt {
	if p.label == 0 {
		return nil
	}
	return []Stmt{&Nothing{Head{Range: Range{p.Start, p.Start}, Label: p.label}, true}}
}

// statement reads the current one, with all of its construct.
func (p *parser) statement() []Stmt {
	head, name := Head{p.Range, p.label, p.labelAt}, ""
	if p.isNamed() {
		name = p.name()
		p.expect(":")
	}
	opening := p.next
	var s Stmt
	if assign := p.assignment(); assign != nil {
		s = assign
	} else if s = p.construct(name); s == nil && !p.try(func() bool { s = p.action(); return s != nil && p.done() }) {
		if s = p.specification(); s == nil {
			p.fail()
		}
	}
	p.finish()
	head.End = p.End
	*s.Header() = head
	if _, isLoop := s.(*Do); isLoop || p.next == opening {
		return []Stmt{s}
	}
	return append([]Stmt{s}, p.endLabel()...)
}

// construct reads one, or returns nil and stays where it is.
func (p *parser) construct(name string) Stmt {
	if p.sees("doubleprecision") || p.sees("doublecomplex") || p.sees("type(") {
		return nil
	}
	switch word := p.eatAny("if(", "where(", "do", "forall(", "selectcase(", "selecttype(", "selectrank(", "associate(", "block",
		"abstractinterface", "interface", "type", "enum,"); word {
	case "":
		return nil
	case "if(", "where(":
		return p.choice(name, word == "where(")
	case "do":
		return p.loop(name)
	case "forall(":
		s := &Do{Name: name, Forall: true, Opening: p.Range}
		if p.concurrentHeader(s); !p.done() {
			s.Body = p.inline()
		} else {
			s.Body, _ = p.body(0, "endforall")
			p.optionalName()
		}
		return s
	case "associate(", "block":
		s := &Block{Name: name}
		if word != "block" {
			s.Associations = p.arguments(")")
		}
		s.Body, _ = p.body(0, "endassociate", "endblock")
		p.optionalName()
		return s
	case "abstractinterface", "interface":
		return p.interfaceBlock()
	case "type":
		return p.definition()
	case "enum,":
		return p.enumeration()
	default:
		return p.selection(name, word == "selectcase(")
	}
}

// inline reads the rest of the statement as the body of an IF, a WHERE or a FORALL.
func (p *parser) inline() Body {
	defer p.descend()()
	start := p.at
	var s Stmt
	if assign := p.assignment(); assign != nil {
		s = assign
	} else if p.sees("if(") || p.sees("where(") || p.sees("forall(") {
		s = p.construct("")
	} else if s = p.action(); s == nil {
		p.fail()
		return Body{}
	}
	s.Header().Range = p.since(start)
	return Body{Stmts: []Stmt{s}, Inline: true}
}

// choice reads an IF or a WHERE from its condition on.
func (p *parser) choice(name string, masks bool) Stmt {
	s := &If{Name: name, Cond: p.expr(), Masks: masks}
	switch p.expect(")"); {
	case isDigit(p.peek()):
		jump := &Goto{On: s.Cond, Labels: p.labels(), Arithmetic: true}
		if len(jump.Labels) != 3 {
			p.fail()
		}
		return jump
	case !p.try(func() bool { return (masks || p.eat("then")) && p.done() }):
		s.Then = p.inline()
		return s
	}
	chain := []*If{s}
	for {
		last := chain[len(chain)-1]
		var closer string
		last.Then, closer = p.body(0, "elseif(", "elsewhere(", "else", "endif", "endwhere")
		if closer == "elseif(" || closer == "elsewhere(" {
			next := &If{Head: Head{Range: p.Range}, Cond: p.expr(), Masks: masks}
			p.expect(")")
			p.optionalName()
			last.Else, chain = Body{Stmts: []Stmt{next}, Inline: true}, append(chain, next)
			p.limit(len(chain))
			continue
		}
		if p.optionalName(); closer == "else" {
			last.Else, _ = p.body(0, "endif", "endwhere")
			p.optionalName()
		}
		for _, link := range chain {
			link.End = p.End
		}
		return s
	}
}

func (p *parser) loop(name string) Stmt {
	s := &Do{Name: name, Opening: p.Range, Terminal: p.integer()}
	p.eat(",")
	switch {
	case p.eat("while("):
		s.While = p.expr()
		p.expect(")")
	case p.eat("concurrent("):
		s.Concurrent = true
		p.concurrentHeader(s)
	case !p.done():
		c := Counter{Name: p.named()}
		p.expect("=")
		c.Lower = p.expr()
		p.expect(",")
		if c.Upper = p.expr(); p.eat(",") {
			c.Step = p.expr()
		}
		s.Counters = []Counter{c}
	}
	var closer string
	if s.Body, closer = p.body(s.Terminal, "enddo"); closer != "" {
		p.optionalName()
		s.Body.Stmts = append(s.Body.Stmts, p.endLabel()...)
	}
	s.Closing = p.Range
	return s
}

func (p *parser) concurrentHeader(s *Do) {
	t := p.leadingType()
	for _, arg := range p.arguments(")") {
		if bounds, ok := arg.Value.(*Triplet); ok && arg.Keyword != "" && bounds.Lower != nil && bounds.Upper != nil {
			s.Counters = append(s.Counters, Counter{&Name{bounds.Range, arg.Keyword}, t, *bounds})
		} else {
			s.While = arg.Value
		}
	}
	if len(s.Counters) == 0 {
		p.fail()
	}
}

func (p *parser) selection(name string, byValue bool) Stmt {
	on := p.argument()
	p.expect(")")
	s := &Select{Name: name, On: on.Value}
	closers := []string{"case(", "casedefault", "endselect"}
	if !byValue {
		if s.Associate = on.Keyword; on.Keyword == "" && Root(on.Value) != nil {
			s.Associate = Root(on.Value).Name
		}
		closers = []string{"typeis", "class", "rankdefault", "rank", "endselect"}
	}
	for _, closer := p.body(0, closers...); closer != "endselect"; {
		var c Case
		if closer == "case(" {
			c.Values = p.arguments(")")
		}
		p.skipRest()
		c.Body, closer = p.body(0, closers...)
		s.Cases = append(s.Cases, c)
		p.limit(len(s.Cases))
	}
	p.optionalName()
	return s
}

func (p *parser) definition() Stmt {
	s := &Definition{}
	for p.eat(",") {
		if p.eat("extends(") {
			s.Parent = p.name()
			p.expect(")")
		} else if attribute, _, found := p.attribute(); found {
			s.Attributes |= attribute
		} else {
			p.fail()
		}
	}
	p.eat("::")
	if s.Name = p.name(); p.skipGroup() {
		s.Attributes |= Exotic
	}
	b, closer := p.body(0, "endtype", "contains")
	for s.HasProcedures = closer == "contains"; closer != "endtype"; closer = p.eatAny("endtype") {
		p.skipRest()
		p.advance()
	}
	p.optionalName()
	var access Attributes
	for _, inner := range b.Stmts {
		if d, ok := inner.(*Declaration); ok && d.Type == nil {
			access = d.Attributes & Private
		} else if ok {
			if s.Components = append(s.Components, d); !d.Attributes.Has(Public) {
				d.Attributes |= access
			}
		}
	}
	return s
}

func (p *parser) enumeration() Stmt {
	p.skipRest()
	var d Declaration
	for p.advance(); !p.eat("endenum"); p.advance() {
		p.expect("enumerator")
		p.eat("::")
		p.entities(&d, nil)
	}
	return &Enumeration{Entities: slices.Clip(d.Entities)}
}

func (p *parser) interfaceBlock() Stmt {
	s := &Interface{Name: p.genericSpec()}
	if s.Name == "" {
		s.Name = p.optionalName()
	}
	for p.advance(); !p.eat("endinterface"); p.advance() {
		if p.eatAny("moduleprocedure", "procedure") != "" {
			p.eat("::")
			p.list(func() { s.Procedures = append(s.Procedures, p.name()) })
		} else {
			s.Bodies = append(s.Bodies, p.procedure())
		}
	}
	p.skipRest()
	return s
}
