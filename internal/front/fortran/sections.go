package fortran

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/remark"
)

// exactElementals give the same bits for a section as for each of its elements.
var exactElementals = strings.Fields("abs dabs iabs sqrt dsqrt real dble float int nint sign dsign isign aimag conjg iand ior ieor")

// sectioner restates one assignment in array syntax.
type sectioner struct {
	at       *scope
	spelling *syntax.Spelling
	counters map[string]syntax.Counter
	// order has the counters as the assignment's left side has them.
	order []string
	// changes hold the text for each subscript that becomes a triplet.
	changes []change
}

type change struct {
	syntax.Range
	text string
}

// AsSections returns in array syntax the assignment that is all of a perfect, rectangular nest of independent loops.
// It returns "" if there is no such way to say it.
func AsSections(levels []*Nest, assign *syntax.Assign, spelling *syntax.Spelling) (text string) {
	s := &sectioner{at: levels[0].at, spelling: spelling, counters: map[string]syntax.Counter{}}
	for _, level := range levels {
		s.counters[level.Counters[0].Name.Name] = level.Counters[0]
	}
	if assign.Points || len(levels[0].callees()) > 0 || strings.ContainsAny(spelling.Of(assign.Range), `'"`) ||
		remark.Catch(func() { s.restate(assign.Place) }) != nil || s.order == nil || remark.Catch(func() { s.restate(assign.Value) }) != nil {
		return ""
	}
	// Each piece is taken with a character of the subscripts beside it, so that it keeps its blanks.
	at, skipped := assign.Start, 0
	for _, c := range s.changes {
		piece := spelling.Of(syntax.Range{Start: at, End: c.Start + 1})
		text, at, skipped = text+piece[skipped:len(piece)-1]+c.text, c.End-1, 1
	}
	return text + spelling.Of(syntax.Range{Start: at, End: assign.End})[1:]
}

func (s *sectioner) varies(e syntax.Expr) (found bool) {
	syntax.Visit(func(part syntax.Expr) {
		if name, ok := part.(*syntax.Name); ok {
			_, counts := s.counters[name.Name]
			// A statement function may name a counter.
			found = found || counts || s.at.lookup(name.Name) != nil && s.at.lookup(name.Name).formula != nil
		}
	}, e)
	return found
}

func (s *sectioner) restate(e syntax.Expr) {
	if !s.varies(e) {
		s.requireScalar(e)
		return
	}
	switch e := e.(type) {
	case *syntax.Operation:
		// A power may be a call of the math library.
		if _, isPlain := e.Y.(*syntax.Number); e.Op == "**" && !isPlain {
			unsupported("a power")
		}
		if e.X != nil {
			s.restate(e.X)
		}
		s.restate(e.Y)
	case *syntax.Group:
		if len(e.Items) != 1 {
			unsupported("a list")
		}
		s.restate(e.Items[0].Value)
	case *syntax.Apply:
		name, isNamed := e.Base.(*syntax.Name)
		switch {
		case s.varies(e.Base):
			unsupported("a section of a section")
		case !isNamed || !s.at.isFunction(name, e.Args):
			s.element(e)
		case s.at.intrinsic(name.Name) != nil && slices.Contains(exactElementals, name.Name):
			for _, arg := range e.Args {
				s.restate(arg.Value)
			}
		default:
			unsupported("a function")
		}
	default:
		unsupported("a counter as a value")
	}
}

// requireScalar bails out on what is an array already, or might fault where the loops do not run.
func (s *sectioner) requireScalar(e syntax.Expr) {
	v := s.at.lowerer().expr(e)
	if v.shape != nil || v.derived != nil || isInteger(v) && strings.Contains(s.spelling.Of(e.Pos()), "/") {
		unsupported("an array or a quotient")
	}
}

func (s *sectioner) element(e *syntax.Apply) {
	s.requireScalar(e)
	var order []string
	for _, arg := range e.Args {
		if !s.varies(arg.Value) {
			continue
		}
		name, shift := s.shifted(arg.Value)
		c, counts := s.counters[name]
		if !counts || slices.Contains(order, name) {
			unsupported("a diagonal")
		}
		text := plusText(s.spelling.Of(c.Lower.Pos()), shift) + ":" + plusText(s.spelling.Of(c.Upper.Pos()), shift)
		if c.Step != nil {
			text += ":" + s.spelling.Of(c.Step.Pos())
		}
		order, s.changes = append(order, name), append(s.changes, change{arg.Value.Pos(), strings.ReplaceAll(text, " ", "")})
	}
	if s.order == nil {
		s.order = order
	}
	if len(order) != len(s.counters) || !slices.Equal(order, s.order) {
		unsupported("another shape")
	}
}

// shifted takes a subscript apart into a name and the number that is added to it.
func (s *sectioner) shifted(e syntax.Expr) (name string, shift int) {
	if plain, ok := e.(*syntax.Name); ok {
		return plain.Name, 0
	}
	if sum, ok := e.(*syntax.Operation); ok && sum.X != nil && (sum.Op == "+" || sum.Op == "-") {
		if n, err := strconv.Atoi(string(sum.Op) + s.spelling.Of(sum.Y.Pos())); err == nil {
			name, shift = s.shifted(sum.X)
			return name, shift + n
		}
	}
	return "", 0
}

var lastTerm = regexp.MustCompile(`^(|.*[\w)]) *(?:(^|[+-]) *(\d{1,9}))$`)

// plusText adds a number to an integer expression.
func plusText(text string, n int) string {
	if n == 0 {
		return text
	}
	if parts := lastTerm.FindStringSubmatch(text); parts != nil {
		own, _ := strconv.Atoi(parts[2] + parts[3])
		text, n = parts[1], n+own
	}
	switch {
	case text == "":
		return strconv.Itoa(n)
	case n == 0:
		return text
	}
	return fmt.Sprintf("%s%+d", text, n)
}

// ValueAfter returns the expression for what the loop leaves in its counter.
func (n *Nest) ValueAfter(spelling *syntax.Spelling) string {
	c := n.Counters[0]
	lower, upper, step := spelling.Of(c.Lower.Pos()), spelling.Of(c.Upper.Pos()), "1"
	if c.Step != nil {
		step = spelling.Of(c.Step.Pos())
	}
	if n.Hides("max") || n.Hides("min") || strings.ContainsAny(lower+upper+step, `'"`) {
		remark.Bail(n.Span, "the last value of `%s` may be used afterwards, and Heddle cannot spell it there", c.Name.Name)
	}
	switch step {
	case "1":
		return "max(" + lower + ", " + plusText(upper, 1) + ")"
	case "-1":
		return "min(" + lower + ", " + plusText(upper, -1) + ")"
	}
	return fmt.Sprintf("%[1]s + max((%[2]s - (%[1]s) + (%[3]s)) / (%[3]s), 0) * (%[3]s)", lower, upper, step)
}

// Length returns an expression for about how far the loop's counter goes, or "".
func (n *Nest) Length(spelling *syntax.Spelling) string {
	c := n.Counters[0]
	from, to := spelling.Of(c.Lower.Pos()), spelling.Of(c.Upper.Pos())
	if c.Step != nil && strings.HasPrefix(spelling.Of(c.Step.Pos()), "-") {
		from, to = to, from
	}
	switch {
	case strings.ContainsAny(from+to, `'"`):
		return ""
	case len(from) == 1 && from[0] <= '9':
		return to
	case strings.ContainsAny(from, "+-"):
		from = "(" + from + ")"
	}
	return to + " - " + from
}

// OnlyUpdates reports whether the loop names a variable only in assignments to it.
func (n *Nest) OnlyUpdates(name string) bool {
	only := true
	syntax.Walk(func(s syntax.Stmt) {
		if assign, ok := s.(*syntax.Assign); ok && syntax.Root(assign.Place).Name == name {
			return
		}
		syntax.Visit(func(e syntax.Expr) {
			used, ok := e.(*syntax.Name)
			only = only && (!ok || used.Name != name)
		}, syntax.Exprs(s)...)
	}, n.Do)
	return only
}
