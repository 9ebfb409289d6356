// Package isl answers questions about integer polyhedra with libisl, which it
// loads at run time. Its values are plain matrices; no isl object escapes.
package isl

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// ErrMissing means that libisl could not be loaded.
var ErrMissing = errors.New("cannot load " + Name + "; install it, on Debian with: apt-get install libisl23")

// ErrBudget means that a [Context] used up its operations, or met numbers too large for it.
var ErrBudget = errors.New("the solver's budget is spent")

// Name is that of the shared library.
const Name = "libisl.so.23"

// Library is the loaded libisl. It is safe for concurrent use.
type Library struct {
	handle uintptr
	// The search for regions meets the same systems in many attempts.
	empties     memo[bool]
	projections memo[projection]
}

// Load loads libisl.
func Load() (*Library, error) {
	handle, err := purego.Dlopen(Name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrMissing, err)
	}
	return &Library{handle: handle}, nil
}

// Context is one solver with one budget, for one goroutine. Once a question
// fails, its answer and all later ones are meaningless and Err says why.
type Context struct {
	library   *Library
	ctx       uintptr
	budget    int
	functions map[string]uintptr
	err       error
	// key is scratch space for looking up a question.
	key []byte
}

// Values of isl's enumerations, from its headers.
const (
	dimConstant     = 0
	dimParam        = 1
	dimIn           = 2
	dimSet          = 3
	dimOut          = dimSet
	dimDiv          = 4
	onErrorContinue = 1
	nodeBand        = 0
)

// Budgets, in isl's own operations. An ordinary question takes a few hundred; the
// limits stop the rare one whose cost is exponential.
const (
	questionBudget = 20_000
	scheduleBudget = 400_000
)

// NewContext returns a solver that gives up once it has been asked about systems with this many coefficients in all.
func (l *Library) NewContext(coefficients int) *Context {
	c := &Context{library: l, budget: coefficients, functions: map[string]uintptr{}}
	c.ctx = c.call("isl_ctx_alloc")
	c.call("isl_options_set_on_error", c.ctx, onErrorContinue)
	c.call("isl_ctx_set_max_operations", c.ctx, questionBudget)
	return c
}

// Remaining returns what is left of the budget.
func (c *Context) Remaining() int { return max(c.budget, 0) }

// charge takes a question about the given systems from the budget.
func (c *Context) charge(systems ...System) {
	for _, s := range systems {
		c.budget -= (len(s.Equal) + len(s.Above) + 1) * (s.Dims + 1)
	}
	if c.budget < 0 {
		c.fail(ErrBudget)
	}
	c.call("isl_ctx_reset_operations", c.ctx)
}

// Close releases the solver.
func (c *Context) Close() { c.call("isl_ctx_free", c.ctx) }

// Err returns the first failure.
func (c *Context) Err() error { return c.err }

func (c *Context) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// call calls a function of isl. They all take null for a failed operand, free the rest and fail in turn.
func (c *Context) call(name string, args ...uintptr) uintptr {
	function, ok := c.functions[name]
	if !ok {
		var err error
		if function, err = purego.Dlsym(c.library.handle, name); err != nil {
			c.fail(fmt.Errorf("%w (%w)", ErrMissing, err))
			return 0
		}
		c.functions[name] = function
	}
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// count calls a function that returns a size, a truth value or an enumerator, all negative on failure.
func (c *Context) count(name string, args ...uintptr) int {
	n := int(int32(c.call(name, args...)))
	if n < 0 {
		c.fail(ErrBudget)
	}
	return max(n, 0)
}

// read calls one of isl's parsers.
func (c *Context) read(name, text string) uintptr {
	bytes := append([]byte(text), 0)
	var pinner runtime.Pinner
	pinner.Pin(&bytes[0])
	defer pinner.Unpin()
	return c.call(name, c.ctx, uintptr(unsafe.Pointer(&bytes[0])))
}
