package analysis

import (
	"slices"

	"heddle/internal/ir"
)

// Touch is a scalar or a pointer that a call may access, at each point of some loops at which the conditions hold.
type Touch struct {
	Place  ir.Expr
	Writes bool
	// Loops have no bodies, and come outermost first.
	Loops []*ir.For
	Conds []ir.Expr
}

// reach is what a function touches through one parameter, or else in shared memory: static variables, and
// whatever it finds a pointer to. It is in terms of the values that the parameters start with.
type reach struct {
	touches []Touch
	// lostAt is a statement whose accesses have no known bounds. In shared memory only writes count.
	lostAt ir.Stmt
	// unbounded points into the shared objects whose reads have none, and so does untraced, in the terms of any function.
	unbounded, untraced []ir.Expr
}

// Touches returns, in terms of args, all that the call may access through the one at position.
// Where that is not known, the obstacle completes the sentence "it calls `f`, which ...".
func (e *Effects) Touches(position int, args []ir.Expr) (touches []Touch, obstacle string) {
	if e.scans {
		return nil, "reads as far as the data says"
	}
	e.facts.mu.Lock()
	defer e.facts.mu.Unlock()
	for _, callee := range e.callees {
		r := callee.reachOf(position)
		if r.lostAt != nil {
			return nil, onLine(r.lostAt, "uses elements of `%s` that cannot be told from its arguments", callee.reached[0].Params[position].Name)
		}
		substitute := callee.passing(args)
		if substitute == nil {
			return nil, otherRows
		}
		for _, touch := range r.touches {
			touches = touch.mapped(substitute).addedTo(touches)
		}
	}
	return touches, ""
}

// SharedTouches is like [Effects.Touches] for what the call accesses other than through its Inputs and Outputs.
// It may also read anywhere in the objects that the pointers in others lead to. The order does not depend on args.
func (e *Effects) SharedTouches(args []ir.Expr) (touches []Touch, others []ir.Expr, obstacle string) {
	e.facts.mu.Lock()
	defer e.facts.mu.Unlock()
	for _, callee := range e.callees {
		r, substitute := callee.reachOf(len(args)), callee.passing(args)
		if substitute == nil {
			return nil, nil, otherRows
		}
		for _, touch := range r.touches {
			touches = append(touches, touch.mapped(substitute))
		}
		for _, pointer := range r.unbounded {
			others = append(others, substitute(pointer))
		}
		others = append(others, r.untraced...)
	}
	return touches, others, ""
}

// SharedStores returns, in terms of args, the places that the call may write other than through its Outputs.
func (e *Effects) SharedStores(args []ir.Expr) (places []ir.Expr) {
	for _, callee := range e.callees {
		if !callee.writesShared {
			continue
		}
		for _, touch := range callee.reaches[len(args)].touches {
			if touch.Writes {
				places = append(places, ir.Substitute(touch.Place, callee.valuesOf(args)))
			}
		}
	}
	return places
}

const otherRows = "may see rows of another length in an argument"

func (c *calleeEffects) valuesOf(args []ir.Expr) map[*ir.Symbol]ir.Expr {
	values := map[*ir.Symbol]ir.Expr{}
	for i, param := range c.reached[0].Params {
		values[param] = args[i]
	}
	return values
}

// passing returns the function that puts args in place of the parameters, or nil if that would change what a subscript means.
func (c *calleeEffects) passing(args []ir.Expr) func(ir.Expr) ir.Expr {
	values := c.valuesOf(args)
	substitute := func(e ir.Expr) ir.Expr { return ir.Substitute(e, values) }
	for param, arg := range values {
		if !hasRowsOf(param.Type, substitute, arg) {
			return nil
		}
	}
	return substitute
}

// Strays reports whether the call may access more than the one element that the argument at position points to.
func (e *Effects) Strays(position int) bool {
	return slices.ContainsFunc(e.callees, func(c *calleeEffects) bool { return c.activation.strays[c.activation.arguments[position]] })
}

// hasRowsOf reports whether pointer divides memory as type t does, once restate is applied to its bounds.
func hasRowsOf(t ir.Type, restate func(ir.Expr) ir.Expr, pointer ir.Expr) bool {
	return slices.EqualFunc(ir.Bounds(t), ir.Bounds(pointer.Type()), func(a, b ir.Expr) bool {
		return ir.Equal(ir.Cast(ir.Int64, restate(a)), ir.Cast(ir.Int64, b))
	})
}

func (t Touch) mapped(f func(ir.Expr) ir.Expr) Touch {
	result := Touch{Place: f(t.Place), Writes: t.Writes}
	for _, loop := range t.Loops {
		result.Loops = append(result.Loops, header(loop, loop.Counter, f))
	}
	for _, cond := range t.Conds {
		result.Conds = append(result.Conds, f(cond))
	}
	return result
}

func header(loop *ir.For, counter *ir.Symbol, f func(ir.Expr) ir.Expr) *ir.For {
	return &ir.For{Node: loop.Node, Counter: counter, Start: f(loop.Start), Limit: f(loop.Limit), Step: f(loop.Step), Test: loop.Test, Scoped: true}
}

// addedTo returns touches with t among them.
func (t Touch) addedTo(touches []Touch) []Touch {
	at := slices.IndexFunc(touches, func(other Touch) bool {
		return ir.Equal(t.Place, other.Place) && slices.EqualFunc(t.Conds, other.Conds, ir.Equal) &&
			slices.EqualFunc(t.Loops, other.Loops, func(a, b *ir.For) bool {
				return a.Counter == b.Counter && a.Test == b.Test && ir.Equal(a.Start, b.Start) && ir.Equal(a.Limit, b.Limit) && ir.Equal(a.Step, b.Step)
			})
	})
	if at < 0 {
		return append(touches, t)
	}
	touches[at].Writes = touches[at].Writes || t.Writes
	return touches
}

// trimmed returns t without the loops that do not move its place, and the conditions on those.
func (t Touch) trimmed() Touch {
	result, needed := Touch{Place: t.Place, Writes: t.Writes, Conds: slices.Clone(t.Conds)}, []ir.Expr{t.Place}
	for _, loop := range slices.Backward(t.Loops) {
		counts := func(e ir.Expr) bool { return ir.Mentions(e, loop.Counter) }
		if slices.ContainsFunc(needed, counts) {
			result.Loops, needed = slices.Insert(result.Loops, 0, loop), append(needed, loop.Start, loop.Limit, loop.Step)
		} else {
			result.Conds = slices.DeleteFunc(result.Conds, counts)
		}
	}
	return result
}
