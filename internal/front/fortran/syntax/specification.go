package syntax

// typeSpec reads a type, or returns nil.
func (c *cursor) typeSpec() *Type {
	t := c.typeName()
	if t != nil && t.Class != Derived && t.Class != Procedure {
		c.kindSelector(t)
	}
	return t
}

func (c *cursor) typeName() *Type {
	switch word := c.eatAny("integer", "real", "doubleprecision", "doublecomplex", "complex", "logical", "character", "byte", "type(", "class(", "procedure"); word {
	case "integer":
		return &Type{Class: Integer}
	case "byte":
		return &Type{Class: Integer, Bytes: 1}
	case "real", "doubleprecision":
		return &Type{Class: Real, Double: word != "real"}
	case "complex", "doublecomplex":
		return &Type{Class: Complex, Double: word != "complex"}
	case "logical":
		return &Type{Class: Boolean}
	case "character":
		return &Type{Class: Character}
	case "procedure":
		c.skipGroup()
		return &Type{Class: Procedure}
	case "":
		return nil
	default:
		defer c.descend()()
		var t *Type
		if c.try(func() bool { t = c.typeSpec(); return t != nil && c.eat(")") }) {
			return t
		}
		t = &Type{Class: Derived, Name: c.optionalName(), Polymorphic: word == "class("}
		if c.eat("*") || c.skipGroup() {
			t.Name = ""
		}
		c.expect(")")
		return t
	}
}

func (c *cursor) kindSelector(t *Type) {
	start := c.at
	switch star := c.eat("*"); {
	case c.eat("("):
		for _, arg := range c.arguments(")") {
			if t.Class != Character || arg.Keyword == "len" || arg.Keyword == "" && t.Kind == nil {
				t.Kind = arg.Value
			} else {
				// Wide characters have a length that Heddle does not know.
				t.Kind = &Other{c.since(start)}
				break
			}
		}
	case star:
		t.Bytes = c.integer()
	}
}

// attribute reads one, with the dimensions that it gives.
func (c *cursor) attribute() (attribute Attributes, dims []Arg, found bool) {
	for _, known := range []struct {
		word string
		Attributes
	}{
		{"allocatable", Allocatable}, {"pointer", Pointer}, {"target", Target}, {"parameter", Parameter}, {"save", Save},
		{"intent(inout)", In | Out}, {"intent(in)", In}, {"intent(out)", Out}, {"optional", Optional}, {"value", Value},
		{"contiguous", Contiguous}, {"volatile", Volatile}, {"asynchronous", Volatile}, {"external", External},
		{"intrinsic", Intrinsic}, {"public", Public}, {"private", Private}, {"protected", 0}, {"automatic", 0}, {"static", Save},
		{"kind", Exotic}, {"len", Exotic}, {"nopass", 0}, {"abstract", 0},
	} {
		if c.eat(known.word) {
			return known.Attributes, nil, true
		}
	}
	switch c.eatAny("dimension(", "dimension", "codimension", "bind", "pass") {
	case "":
		return 0, nil, false
	case "dimension(":
		dims = c.arguments(")")
	case "codimension":
		attribute = Exotic
	}
	c.skipGroup()
	return attribute, dims, true
}

func (c *cursor) declaration() *Declaration {
	d := &Declaration{Type: c.typeSpec()}
	if d.Type == nil {
		return nil
	}
	var dims []Arg
	for hasColons := c.restHas("::"); c.eat(",") && hasColons; {
		attribute, given, found := c.attribute()
		if !found {
			c.fail()
		}
		if d.Attributes |= attribute; given != nil {
			dims = given
		}
	}
	c.eat("::")
	c.entities(d, dims)
	return d
}

func (c *cursor) entities(d *Declaration, dims []Arg) {
	c.list(func() {
		// These are a COMMON block and a generic specification.
		if c.try(func() bool { return c.eat("/") && c.name() != "" && c.eat("/") }) || d.Attributes.Has(Public|Private) && d.Type == nil && c.genericSpec() != "" {
			d.Entities = append(d.Entities, Entity{})
			return
		}
		e := c.entity()
		if e.Dims == nil {
			e.Dims = dims
		}
		if c.peek() == '[' && c.skipGroup() {
			d.Attributes |= Exotic
		}
		if c.eat("*") {
			if e.Length = (&Other{e.Range}); !c.skipGroup() {
				e.Length = &Number{Range: e.Range, Digits: c.run(isDigit)}
			}
		}
		if c.eatAny("=>", "=") != "" {
			e.Init = c.expr()
		} else if c.skipValues() {
			e.Init = &Other{e.Range}
		}
		d.Entities = append(d.Entities, e)
	})
}

func (c *cursor) entity() Entity {
	name := c.named()
	e := Entity{Range: name.Range, Name: name.Name}
	if c.eat("(") {
		e.Dims = c.arguments(")")
	}
	return e
}

// skipValues passes constants between slashes, if they come next.
func (c *cursor) skipValues() bool {
	if !c.eat("/") {
		return false
	}
	c.run(func(b byte) bool { return b != '/' })
	c.expect("/")
	return true
}

// genericSpec reads what names an operator, an assignment or a kind of input or output, and returns its first word or "".
func (c *cursor) genericSpec() (word string) {
	if !c.try(func() bool {
		word = c.eatAny("operator", "assignment", "read", "write")
		return word != "" && c.skipGroup()
	}) {
		return ""
	}
	return word + "()"
}

// attributeStatement reads a statement that gives one attribute to some names, or returns nil.
func (c *cursor) attributeStatement() Stmt {
	d := &Declaration{}
	var found bool
	switch d.Attributes, _, found = c.attribute(); {
	case !found:
		return nil
	case d.Attributes == Parameter:
		c.expect("(")
		for _, arg := range c.arguments(")") {
			d.Entities = append(d.Entities, Entity{Range: c.Range, Name: arg.Keyword, Init: arg.Value})
		}
	case d.Attributes == Pointer && c.peek() == '(':
		d.Attributes = Exotic
		c.list(func() {
			c.expect("(")
			c.list(func() { d.Entities = append(d.Entities, c.entity()) })
			c.expect(")")
		})
	case !c.done():
		c.eat("::")
		c.entities(d, nil)
	}
	return d
}

// specification reads one that is a single statement, or returns nil.
func (c *cursor) specification() Stmt {
	switch word := c.eatAny("use", "implicitnone", "implicit", "import", "sequence", "format(", "common", "namelist", "equivalence", "data"); word {
	case "use":
		return c.use()
	case "implicit":
		return c.implicit()
	case "implicitnone", "import", "sequence", "format(":
		c.skipRest()
		return &Nothing{}
	case "common":
		return &List{Kind: Common, Sets: c.namedSets()}
	case "namelist":
		return &List{Kind: Namelist, Sets: c.namedSets()}
	case "equivalence":
		list := &List{Kind: Equivalence}
		c.list(func() {
			var set Set
			c.expect("(")
			c.list(func() {
				set.Members = append(set.Members, Entity{Name: Root(c.designator()).Name})
			})
			c.expect(")")
			list.Sets = append(list.Sets, set)
		})
		return list
	case "data":
		return c.data()
	}
	if d := c.declaration(); d != nil {
		return d
	}
	return c.attributeStatement()
}

func (c *cursor) use() Stmt {
	c.eatAny(",intrinsic::", ",non_intrinsic::", "::")
	u := &Use{Module: c.name()}
	if c.eat(",") {
		u.Only = c.eat("only:")
	}
	for !c.done() {
		if c.genericSpec() == "" {
			r := Rename{Local: c.name()}
			if r.Remote = r.Local; c.eat("=>") {
				r.Remote = c.name()
			}
			u.Renames = append(u.Renames, r)
		}
		c.eatAny(",", "=>")
	}
	return u
}

func (c *cursor) implicit() Stmt {
	s := &Implicit{Types: map[byte]*Type{}}
	c.list(func() {
		t := c.typeName()
		if t == nil {
			c.fail()
			return
		}
		// Only a second pair of parentheses makes the first one a kind.
		if withKind := *t; c.try(func() bool { c.kindSelector(&withKind); return c.peek() == '(' }) {
			t = &withKind
		}
		c.expect("(")
		c.list(func() {
			first := c.name()
			last := first
			if c.eat("-") {
				last = c.name()
			}
			for letter := byte('a'); letter <= 'z'; letter++ {
				if first <= string(letter) && string(letter) <= last {
					s.Types[letter] = t
				}
			}
		})
		c.expect(")")
	})
	return s
}

func (c *cursor) namedSets() (sets []Set) {
	for !c.done() {
		if c.eat("/") {
			sets = append(sets, Set{Name: c.optionalName()})
			c.expect("/")
		} else if sets == nil {
			sets = []Set{{}}
		}
		last := &sets[len(sets)-1]
		last.Members = append(last.Members, c.entity())
		c.eat(",")
	}
	return sets
}

func (c *cursor) data() Stmt {
	s := &Data{}
	for !c.done() {
		var set DataSet
		c.list(func() { set.Objects = append(set.Objects, c.primary()) })
		c.expect("/")
		c.list(func() {
			var v DataValue
			if !c.try(func() bool { v.Repeat = c.primary(); return c.eat("*") }) {
				v.Repeat = nil
			}
			v.Value = c.prefixed(prefixLevel)
			set.Values = append(set.Values, v)
		})
		c.expect("/")
		c.eat(",")
		s.Sets = append(s.Sets, set)
	}
	return s
}
