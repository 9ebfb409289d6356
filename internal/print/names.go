package print

import (
	"maps"
	"slices"
	"strings"

	"heddle/internal/ir"
)

// reserved lists the words that a user's name may be under the user's flags but not under the kernels'.
const reserved = "asm inline restrict typeof linux unix void"

// unreserved returns the name of a member or a tag, changed if it is reserved.
func unreserved(name string) string {
	if slices.Contains(strings.Fields(reserved), name) {
		return "heddle_" + name
	}
	return name
}

// names gives each symbol its own name unless that would hide another symbol in scope.
type names struct {
	of     map[*ir.Symbol]string
	scopes []map[string]bool
}

func newNames() *names {
	n := &names{of: map[*ir.Symbol]string{}}
	n.open()
	for word := range strings.FieldsSeq(reserved) {
		n.scopes[0][word] = true
	}
	return n
}

func (n *names) open()  { n.scopes = append(n.scopes, map[string]bool{}) }
func (n *names) close() { n.scopes = n.scopes[:len(n.scopes)-1] }

// pin reserves the exact name of a symbol at file scope.
func (n *names) pin(sym *ir.Symbol) { n.scopes[0][sym.Name] = true }

// declare names sym in the innermost scope.
func (n *names) declare(sym *ir.Symbol) string {
	if !sym.IsAutomatic() {
		return sym.Name
	}
	name := ir.Distinct(sym.Name, func(name string) bool {
		return slices.ContainsFunc(n.scopes, func(scope map[string]bool) bool { return scope[name] })
	})
	n.scopes[len(n.scopes)-1][name] = true
	n.of[sym] = name
	return name
}

func (n *names) lookup(sym *ir.Symbol) string {
	if name, ok := n.of[sym]; ok {
		return name
	}
	return sym.Name
}

// distinctAmong returns a variant of name that is not among the values of used.
func distinctAmong[K comparable](name string, used map[K]string) string {
	values := slices.Collect(maps.Values(used))
	return ir.Distinct(name, func(name string) bool { return slices.Contains(values, name) })
}
