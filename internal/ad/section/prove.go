package section

import (
	"slices"

	"heddle/internal/ir"
)

// counter runs from least to greatest, which name only earlier counters. Either is unknown unless it is marked.
type counter struct {
	atom
	least, greatest       sum
	hasLeast, hasGreatest bool
}

// context is what is known where an access is made.
type context struct {
	atoms    *atoms
	counters []counter
	// facts are not negative, and name no counter.
	facts []sum
}

// enter returns the context inside a loop, which is therefore not empty.
func (c context) enter(loop counter) context {
	if loop.hasLeast && loop.hasGreatest {
		if room, known := c.extreme(loop.greatest.minus(loop.least), true); known {
			c.facts = append(slices.Clip(c.facts), room)
		}
	}
	c.counters = append(slices.Clip(c.counters), loop)
	return c
}

// extreme returns a bound on p that names no counter: an upper one if greatest is set.
func (c context) extreme(p sum, greatest bool) (sum, bool) {
	for depth, loop := range slices.Backward(c.counters) {
		slope, _ := p.split(loop.atom)
		if len(slope) == 0 {
			continue
		}
		outer := context{c.atoms, c.counters[:depth], c.facts}
		rises := outer.proves(slope)
		switch {
		case slope.has(loop.atom) || !rises && !outer.proves(slope.scaled(-1)):
			return nil, false
		case rises == greatest && loop.hasGreatest:
			p = p.with(loop.atom, loop.greatest)
		case rises != greatest && loop.hasLeast:
			p = p.with(loop.atom, loop.least)
		default:
			return nil, false
		}
	}
	return p, true
}

// proves reports whether p is sure not to be negative.
func (c context) proves(p sum) bool {
	p, known := c.extreme(p, false)
	if !known {
		return false
	}
	if c.isPlainlyPositive(p) {
		return true
	}
	return len(p) > 0 && slices.ContainsFunc(c.facts, func(fact sum) bool {
		if len(fact) < 2 {
			return false
		}
		// Take away as many times the fact as cancels one of its terms.
		return slices.ContainsFunc(fact, func(t term) bool {
			multiple, _ := p.divide(t)
			return len(t.Factors) > 0 && len(multiple) > 0 && c.isPlainlyPositive(multiple) && c.isPlainlyPositive(p.minus(multiple.times(fact)))
		})
	})
}

// isPlainlyPositive counts each atom from its least value, and then looks for a negative term.
func (c context) isPlainlyPositive(p sum) bool {
	var seen []atom
	for _, t := range p {
		for _, x := range t.Factors {
			if slices.Contains(seen, x) {
				continue
			}
			least, known := c.leastOf(x)
			if seen = append(seen, x); !known {
				return false
			}
			p = p.with(x, sum{{Coef: 1, Factors: []atom{x}}}.add(least))
		}
	}
	return !slices.ContainsFunc(p, func(t term) bool { return t.Coef < 0 })
}

func (c context) leastOf(x atom) (least int64, known bool) {
	e := c.atoms.exprs[x]
	known = ir.ScalarOf(e.Type()).IsUnsigned()
	if larger, ok := e.(*ir.Binary); ok && larger.Op == ir.Max {
		least, known = ir.IntValue(larger.Y)
	}
	for _, fact := range c.facts {
		slope, rest := fact.split(x)
		a, linear := slope.constant()
		if b, alone := rest.constant(); linear && alone && a > 0 && (!known || -b/a > least) {
			least, known = -b/a, true
			if b < 0 && b%a != 0 {
				least++
			}
		}
	}
	return least, known
}

func (c context) provesBelow(p, q sum) bool { return c.proves(q.minus(p).add(-1)) }
