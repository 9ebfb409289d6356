package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"heddle/internal/ir"
)

// Effects describes a call that does nothing that others could notice but read memory,
// return a value and write through some of its arguments.
type Effects struct {
	// Outputs holds the positions of the arguments through which the call may write. Through
	// those it reads and writes nothing but the one element pointed to, and it keeps no copy of them.
	Outputs []int
	// Work is a rough count of the operations in one call.
	Work float64

	facts *Facts
	// statics are read by name, and pointers lead to everything else that is read.
	statics  []*ir.Symbol
	pointers []ir.Expr
}

// calleeEffects is what holds of every call of one function.
type calleeEffects struct {
	Effects
	// reached holds the function and all that it can call.
	reached []*ir.Function
	// inputs holds the positions of the other arguments through which it reads.
	inputs   []int
	obstacle string
}

// EffectsOf summarizes a call that caller makes. If the call cannot run beside
// others, the obstacle completes the sentence "it calls `f`, which ...".
func (f *Facts) EffectsOf(caller *ir.Function, call *ir.Call) (effects *Effects, obstacle string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if obstacle := f.hiddenCallee(call); obstacle != "" {
		return nil, obstacle
	}
	fn := f.Callee(call)
	if fn.InlineOnly {
		return nil, "cannot be called through a pointer: it is only inline, or takes its arguments in an unusual way"
	}
	callee := f.summarize(fn)
	if callee.obstacle != "" {
		return nil, callee.obstacle
	}
	if slices.Contains(callee.reached, caller) {
		return nil, fmt.Sprintf("may call `%s` again", caller.Symbol.Name)
	}
	own := callee.Effects
	own.Outputs, own.pointers = slices.Clone(own.Outputs), slices.Clone(own.pointers)
	for _, position := range callee.inputs {
		own.pointers = append(own.pointers, call.Args[position])
	}
	return &own, ""
}

// Readers returns a test for the functions of unit that write nothing that their callers could notice.
func Readers(unit *ir.Unit) func(*ir.Function) bool {
	f := Analyze(unit)
	return func(fn *ir.Function) bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return !fn.Replaceable && fn.Frozen == "" && f.summarize(fn).obstacle == "" && len(f.summarize(fn).Outputs) == 0
	}
}

// MayRead reports whether the call may read, other than through its Outputs,
// an object that pointer, an expression in the caller, may point into.
func (e *Effects) MayRead(pointer ir.Expr) bool {
	if sym := AddressedVariable(Uncast(pointer)); sym != nil && !e.facts.Exposed(sym) {
		return slices.Contains(e.statics, sym)
	}
	mayBeRead := func(read ir.Expr) bool { return e.facts.MayAlias(read, pointer) }
	return slices.ContainsFunc(e.pointers, mayBeRead) || slices.ContainsFunc(e.statics, func(sym *ir.Symbol) bool {
		return (e.facts.Exposed(sym) || ir.Mentions(pointer, sym)) && mayBeRead(&ir.Address{Of: ir.Ref(sym)})
	})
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

func (f *Facts) summarize(fn *ir.Function) *calleeEffects {
	if c := f.summaries[fn]; c != nil {
		return c
	}
	c := &calleeEffects{Effects: Effects{facts: f}, reached: []*ir.Function{fn}}
	f.summaries[fn] = c
	for i := 0; i < len(c.reached) && c.obstacle == ""; i++ {
		ir.Walk(c.reached[i].Body, func(s ir.Stmt) bool {
			c.obstacle = cmp.Or(c.obstacle, c.follow(s))
			return c.obstacle == ""
		})
	}
	if c.obstacle == "" {
		c.obstacle = newActivation(c).confine()
		c.Work = workOf(f, fn)
	}
	return c
}

// follow notes the functions and static variables that s names, and returns what is plainly wrong with it, or "".
func (c *calleeEffects) follow(s ir.Stmt) string {
	switch s := s.(type) {
	case *ir.Opaque:
		return onLine(s, "contains %s", s.What)
	case *ir.Call:
		if c.facts.libraryBehaviour(s).isThreadSafe() {
			break
		}
		if c.facts.hiddenCallee(s) != "" {
			return onLine(s, "calls `%s`", s.Callee.Name)
		}
		c.reached = including(c.reached, c.facts.Callee(s))
	}
	if sym := ir.Defined(s); sym != nil && !sym.IsAutomatic() {
		return onLine(s, "writes `%s`", sym.Name)
	}
	VisitUses(s, func(sym *ir.Symbol) {
		if !sym.IsAutomatic() {
			c.statics = including(c.statics, sym)
		}
	})
	return ""
}

func including[T comparable](set []T, element T) []T {
	if slices.Contains(set, element) {
		return set
	}
	return append(set, element)
}

func onLine(s ir.Stmt, format string, args ...any) string {
	return fmt.Sprintf("%s on line %d", fmt.Sprintf(format, args...), s.Pos().Line)
}
