package print

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/ir"
)

// reserved lists the words that a user's name may be under the user's flags or in the user's language, but not in the kernels.
const reserved = `asm inline restrict typeof linux unix void auto break case char const continue default do double else enum extern float
	for goto if int long register return short signed sizeof static struct switch typedef union unsigned volatile while`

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
	scopes []scope
	// isReserved, if not nil, rules out more names.
	isReserved func(string) bool
}

type scope struct {
	taken   map[string]bool
	counted map[string]int
}

func newNames() *names {
	n := &names{of: map[*ir.Symbol]string{}}
	n.open()
	for word := range strings.FieldsSeq(reserved) {
		n.scopes[0].taken[word] = true
	}
	return n
}

func (n *names) open()  { n.scopes = append(n.scopes, scope{map[string]bool{}, map[string]int{}}) }
func (n *names) close() { n.scopes = n.scopes[:len(n.scopes)-1] }

// pin reserves the exact name of a symbol at file scope.
func (n *names) pin(sym *ir.Symbol) { n.scopes[0].taken[sym.Name] = true }

// declare names sym in the innermost scope.
func (n *names) declare(sym *ir.Symbol) string {
	if !sym.IsAutomatic() {
		return sym.Name
	}
	// A scope remembers how far it has counted, since a function may have thousands of variables of one name.
	name, innermost := sym.Name, n.scopes[len(n.scopes)-1]
	number := 1
	for _, scope := range n.scopes {
		number = max(number, scope.counted[sym.Name])
	}
	stem := sym.Name
	if n.isReserved != nil && n.isReserved(stem) {
		stem = "my_" + strings.ToLower(stem)
		name = stem
	}
	for slices.ContainsFunc(n.scopes, func(s scope) bool { return s.taken[name] }) {
		number++
		name = stem + "_" + strconv.Itoa(number)
	}
	innermost.taken[name], innermost.counted[sym.Name] = true, number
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
