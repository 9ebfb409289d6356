package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"heddle/internal/ir"
)

// Effects describes a call that does nothing that others could notice but read memory,
// return a value, write through some of its arguments, and write known numbers in shared memory.
type Effects struct {
	// Outputs holds the positions of the arguments through which the call may write. It keeps no copy of them.
	Outputs []int
	// Inputs holds the positions of the other arguments through which it reads.
	Inputs []int
	// WritesShared is set if it also writes elsewhere, as [Effects.SharedTouches] says.
	WritesShared bool
	// Draws is set if it changes state that only such calls can see, as a random generator does. They must keep their order.
	Draws bool
	// Result is the type of the value, which matters to how the call is made even if that is not used.
	Result ir.Type
	// Work is a rough count of the operations in one call.
	Work float64

	facts *Facts
	// callees holds the unit's functions that it may call.
	callees []*calleeEffects
	// scans is set if it may be one of the library's that read a string.
	scans bool
}

// calleeEffects is what holds of every call of one function, as far as one view knows the pointers that are called.
type calleeEffects struct {
	facts *Facts
	view  *pointsTo
	// reached holds the function and all that it can call.
	reached []*ir.Function
	// forms holds the calls by name that each of their calls may amount to.
	forms               map[*ir.Call][]*ir.Call
	outputs, inputs     []int
	writesShared, draws bool
	work                float64
	// statics are read by name, and pointers lead to everything else that is read other than through an argument.
	statics    []*ir.Symbol
	pointers   []ir.Expr
	activation *activation
	reaches    []reach
	refusal
}

// refusal completes the sentence "it calls `f`, which ...".
type refusal struct {
	obstacle string
	// unresolved is set if all that is wrong is a call through a pointer that may lead anywhere.
	unresolved bool
}

type summaryKey struct {
	fn   *ir.Function
	view *pointsTo
}

// EffectsOf summarizes a call that caller makes. If the call cannot run beside
// others, the obstacle completes the sentence "it calls `f`, which ...".
func (f *Facts) EffectsOf(caller *ir.Function, call *ir.Call) (effects *Effects, obstacle string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	effects, refused := f.effectsInView(nil, caller, call)
	if !refused.unresolved {
		return effects, refused.obstacle
	}
	for view := range f.viewsOf(caller, call) {
		effects, why := f.effectsInView(view, caller, call)
		if effects != nil {
			return effects, ""
		}
		if !why.unresolved {
			refused = why
		}
	}
	return nil, refused.obstacle
}

func (f *Facts) effectsInView(view *pointsTo, caller *ir.Function, call *ir.Call) (*Effects, refusal) {
	forms := view.directForms(call)
	if forms == nil {
		return nil, refusal{"is a pointer that may lead to a function outside this file", true}
	}
	e := &Effects{facts: f}
	for _, form := range forms {
		refused := e.include(view, caller, form)
		if refused.obstacle == "" {
			continue
		}
		if form != call {
			refused.obstacle = fmt.Sprintf("may be `%s`, which %s", form.Callee.Name, refused.obstacle)
		}
		return nil, refused
	}
	slices.Sort(e.Outputs)
	e.Inputs = slices.DeleteFunc(e.Inputs, func(position int) bool { return slices.Contains(e.Outputs, position) })
	return e, refusal{}
}

// include adds the effects of a call by name.
func (e *Effects) include(view *pointsTo, caller *ir.Function, call *ir.Call) refusal {
	if e.facts.libraryBehaviour(call) == computes {
		e.Work = max(e.Work, guessedRepeats)
		if call.Result != nil {
			return e.returning(call.Result.Type)
		}
		return e.returning(call.Args[0].Type())
	}
	if e.facts.libraryBehaviour(call) == draws {
		e.Work, e.Draws = max(e.Work, guessedRepeats), true
		return e.returning(drawnType(e.facts.LibraryName(call)))
	}
	// A kernel calls through a pointer, which no builtin has.
	if e.facts.libraryBehaviour(call) == scans && call.Result != nil && call.Callee.Name == e.facts.LibraryName(call) {
		for position, arg := range call.Args {
			if ir.IsPointer(arg.Type()) {
				e.Inputs = including(e.Inputs, position)
			}
		}
		e.Work, e.scans = max(e.Work, guessedRepeats), true
		return e.returning(call.Result.Type)
	}
	if obstacle := e.facts.hiddenCallee(call); obstacle != "" {
		return refusal{obstacle: obstacle}
	}
	fn := e.facts.Callee(call)
	if fn.InlineOnly {
		return refusal{obstacle: "cannot be called through a pointer: it is only inline, or takes its arguments in an unusual way"}
	}
	callee := e.facts.summarize(fn, nil)
	if callee.unresolved {
		callee = e.facts.summarize(fn, view)
	}
	if callee.obstacle != "" {
		return callee.refusal
	}
	if slices.Contains(callee.reached, caller) {
		return refusal{obstacle: fmt.Sprintf("may call `%s` again", caller.Symbol.Name)}
	}
	e.WritesShared, e.Draws = e.WritesShared || callee.writesShared, e.Draws || callee.draws
	e.callees, e.Work = append(e.callees, callee), max(e.Work, callee.work)
	e.Outputs, e.Inputs = including(e.Outputs, callee.outputs...), including(e.Inputs, callee.inputs...)
	return e.returning(fn.Result)
}

func (e *Effects) returning(t ir.Type) refusal {
	if e.Result != nil && !ir.SameType(e.Result, t) {
		return refusal{obstacle: "returns another type than the pointer's other targets"}
	}
	e.Result = t
	return refusal{}
}

// Readers returns a test for the functions of unit that write nothing that their callers could notice.
func Readers(unit *ir.Unit) func(*ir.Function) bool {
	f := Analyze(unit)
	return func(fn *ir.Function) bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		if fn.Replaceable || fn.Frozen != "" {
			return false
		}
		c := f.summarize(fn, nil)
		return c.obstacle == "" && len(c.outputs) == 0 && !c.writesShared && !c.draws
	}
}

// MayRead reports whether the call may read, other than through its Inputs and Outputs,
// an object that pointer, an expression in the caller, may point into.
func (e *Effects) MayRead(pointer ir.Expr) bool {
	mayBeRead := func(read ir.Expr) bool { return e.facts.MayAlias(read, pointer) }
	variable := AddressedVariable(ir.Uncast(pointer))
	return slices.ContainsFunc(e.callees, func(c *calleeEffects) bool {
		if variable != nil && !e.facts.Exposed(variable) {
			return slices.Contains(c.statics, variable)
		}
		return slices.ContainsFunc(c.pointers, mayBeRead) || slices.ContainsFunc(c.statics, func(sym *ir.Symbol) bool {
			return (e.facts.Exposed(sym) || ir.Mentions(pointer, sym)) && mayBeRead(&ir.Address{Of: ir.Ref(sym)})
		})
	})
}

// IsSelfContained reports whether the call reads nothing but constants, its hidden state and what its arguments point to.
func (e *Effects) IsSelfContained() bool {
	return !e.WritesShared && !slices.ContainsFunc(e.callees, func(c *calleeEffects) bool {
		return len(c.pointers) > 0 || slices.ContainsFunc(c.statics, func(sym *ir.Symbol) bool {
			return !sym.ReadOnly && sym.Type != ir.FunctionType && !e.facts.isHiddenState(sym) && !e.facts.isConstant(sym)
		})
	})
}

// HandsBack reports whether the result or an output may be left pointing where the argument at position does.
func (e *Effects) HandsBack(position int) bool {
	e.facts.mu.Lock()
	defer e.facts.mu.Unlock()
	return slices.ContainsFunc(e.callees, func(c *calleeEffects) bool { return c.activation.handsBack(c.activation.arguments[position]) })
}

// hiddenCallee says why the IR does not show what call runs, or returns "".
func (f *Facts) hiddenCallee(call *ir.Call) string {
	switch fn := f.calls.bodies[call.Callee]; {
	case fn == nil:
		return "is not defined in this file"
	case fn.Replaceable:
		return "may be replaced at link time"
	case fn.Frozen != "":
		return "is left alone, because " + fn.Frozen
	case !Suits(call, fn):
		return "is declared with other types than it is defined with"
	}
	return ""
}

// Suits reports whether the arguments and the result of call have the types that fn defines.
func Suits(call *ir.Call, fn *ir.Function) bool {
	return (call.Result == nil || ir.SameType(call.Result.Type, fn.Result)) &&
		slices.EqualFunc(fn.Params, call.Args, func(p *ir.Symbol, arg ir.Expr) bool { return ir.SameType(p.Type, arg.Type()) })
}

func (f *Facts) summarize(fn *ir.Function, view *pointsTo) *calleeEffects {
	if c := f.summaries[summaryKey{fn, view}]; c != nil {
		return c
	}
	c := &calleeEffects{facts: f, view: view, reached: []*ir.Function{fn}, forms: map[*ir.Call][]*ir.Call{}}
	f.summaries[summaryKey{fn, view}] = c
	obstacle := ""
	for i := 0; i < len(c.reached) && obstacle == ""; i++ {
		ir.Walk(c.reached[i].Body, func(s ir.Stmt) bool {
			obstacle = cmp.Or(obstacle, c.follow(s))
			return obstacle == ""
		})
	}
	if obstacle != "" {
		c.refusal = refusal{obstacle: obstacle}
	}
	if c.obstacle == "" {
		c.activation = newActivation(c)
		c.obstacle, c.work = c.activation.confine(), workOf(c)
	}
	return c
}

// follow notes the functions and static variables that s names, and returns what is plainly wrong with it, or "".
func (c *calleeEffects) follow(s ir.Stmt) string {
	switch s := s.(type) {
	case *ir.Opaque:
		// The effects are the same in any order.
		if s.Unordered == nil {
			return onLine(s, "contains %s", s.What)
		}
	case *ir.Call:
		if obstacle := c.followCall(s); obstacle != "" {
			return obstacle
		}
	}
	if sym := ir.Defined(s); c.facts.isHiddenState(sym) {
		c.draws = true
	} else if sym != nil && !sym.IsAutomatic() {
		return onLine(s, "writes `%s`", sym.Name)
	}
	VisitUses(s, func(sym *ir.Symbol) {
		if !sym.IsAutomatic() && sym.Type != ir.FunctionType {
			c.statics = including(c.statics, sym)
		}
	})
	return ""
}

func (c *calleeEffects) followCall(call *ir.Call) (obstacle string) {
	if c.forms[call] = c.view.directForms(call); c.forms[call] == nil && !c.unresolved {
		c.refusal = refusal{onLine(call, "calls `%s`", call.Callee.Name) + ", a pointer that may lead to a function outside this file", true}
	}
	for _, form := range c.forms[call] {
		if behaviour := c.facts.libraryBehaviour(form); behaviour.isThreadSafe() || behaviour == draws {
			c.draws = c.draws || behaviour == draws
			continue
		}
		if c.facts.hiddenCallee(form) != "" {
			return onLine(call, "calls `%s`", form.Callee.Name)
		}
		c.reached = including(c.reached, c.facts.Callee(form))
	}
	return ""
}

func including[T comparable](set []T, elements ...T) []T {
	for _, element := range elements {
		if !slices.Contains(set, element) {
			set = append(set, element)
		}
	}
	return set
}

func onLine(s ir.Stmt, format string, args ...any) string {
	return fmt.Sprintf("%s on line %d", fmt.Sprintf(format, args...), s.Pos().Line)
}
