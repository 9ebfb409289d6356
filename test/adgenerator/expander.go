package adgenerator

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// An expander writes one head.
type expander struct {
	scope
	rules     grammar
	random    *rand.Rand
	head      string
	fileScope string // the helpers, types and statics so far
	nameCount int
	// statementsLeft may go below zero, since a pattern that has begun is finished.
	statementsLeft int
	valueDepth     int
}

// names holds what each @name stands for in one expansion of a pattern.
type names map[string]string

var (
	token   = regexp.MustCompile("`[^`]*`|[$#](\\w+)(?:<(\\w+)>)?(?::(\\w+))?|@\\w+|for \\(|[{}]")
	nameUse = regexp.MustCompile(`@\w+`)
)

func (e *expander) expand(text string, bound names) string {
	name := func(use string) string { return e.name(use[1:], bound) }
	return token.ReplaceAllStringFunc(text, func(t string) string {
		switch t[0] {
		case '`':
			kinds, declared, _ := strings.Cut(strings.Trim(t, "`"), " ")
			e.declare(kinds, nameUse.ReplaceAllStringFunc(declared, name))
			return ""
		case '$', '#':
			return e.fill(t, bound)
		case '@':
			return name(t)
		case '{':
			e.openBrace()
		case '}':
			e.closeBrace()
		default:
			e.openFor()
		}
		return t
	})
}

func (e *expander) name(stem string, bound names) string {
	if bound[stem] == "" {
		e.nameCount++
		bound[stem] = fmt.Sprint(strings.ToLower(stem), "_", e.nameCount)
		if stem != strings.ToLower(stem) {
			bound[stem] = e.head + "_" + bound[stem]
		}
	}
	return bound[stem]
}

// fill expands a $rule or a #kind.
func (e *expander) fill(hole string, bound names) (text string) {
	parts := token.FindStringSubmatch(hole)
	what, shared, alias := parts[1], parts[2], parts[3]
	inner := names{"it": bound[shared]}
	if hole[0] == '$' {
		text = e.rule(what, inner)
	} else {
		// Recent entries are likelier, so that a loop's body uses its counter.
		entries := e.all(what)
		text = e.expand(entries[max(e.random.IntN(len(entries)), e.random.IntN(len(entries)))], inner)
	}
	if shared != "" {
		bound[shared] = inner["it"]
	}
	if alias != "" {
		bound[alias] = text
	}
	return text
}

// rule expands a rule of the grammar, or one of those that need to count.
func (e *expander) rule(name string, bound names) string {
	switch name {
	case "weight":
		return fmt.Sprintf("0.%d", 101+2*e.random.IntN(400))
	case "value":
		return e.value()
	case "mean":
		scalars := slices.Concat(e.all("scalar"), e.all("single"))
		return fmt.Sprintf("(%s) / %d", strings.Join(scalars, " + "), len(scalars))
	case "statement":
		return e.statement()
	case "statements":
		text := ""
		// Short heads are likelier, since gcc's time grows faster than their length.
		for e.statementsLeft = 6 + min(e.random.IntN(45), e.random.IntN(45), e.random.IntN(45)); e.statementsLeft > 0; {
			text += e.statement()
		}
		return text
	}
	p := e.choose(name)
	whole := p.fileScope + p.inPlace
	e.statementsLeft -= strings.Count(whole, ";") - 2*strings.Count(whole, "for (") - strings.Count(whole, ";`")
	if p.fileScope != "" {
		caller := e.scope
		e.scope = caller.ofHelper()
		definitions := e.expand(p.fileScope, bound)
		e.fileScope += definitions
		e.scope = caller
	}
	return e.expand(p.inPlace, bound)
}

func (e *expander) choose(rule string) pattern {
	var usable []pattern
	for _, p := range e.rules[rule] {
		if !slices.ContainsFunc(p.needs, e.lacks) {
			usable = append(usable, slices.Repeat([]pattern{p}, p.weight)...)
		}
	}
	if len(usable) == 0 {
		panic("no usable pattern for $" + rule)
	}
	return usable[e.random.IntN(len(usable))]
}

// value limits the depth of expressions: all their recursion passes through here.
func (e *expander) value() string {
	e.valueDepth++
	defer func() { e.valueDepth-- }()
	if e.valueDepth > 1+e.random.IntN(2) {
		return e.rule("variable", names{})
	}
	return e.rule("formula", names{})
}

// statement limits the length of a head, and the depth of its loops.
func (e *expander) statement() string {
	switch loops := len(e.all(repeat)); {
	case e.statementsLeft <= 0 || loops > 2:
		return e.rule("simple", names{})
	case loops == 2:
		return e.rule("shallow", names{})
	default:
		return e.rule("deep", names{})
	}
}
