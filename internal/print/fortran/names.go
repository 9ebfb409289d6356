package fortran

import (
	"strings"

	"heddle/internal/ir"
)

// anyLength is the constant that stands for the length of what a pointer leads to.
const anyLength = "heddle_any"

// unexpected is the function of the support that ends the program, which ERROR STOP does here.
const unexpected = "heddle_unexpected"

var bindingNames = strings.Fields("c_ptr c_null_ptr c_loc c_f_pointer c_associated")

// reserved are the intrinsics that generated code may call.
var reserved = strings.Fields(`abs acos acosh aimag aint allocated anint asin asinh associated atan atan2 atanh bge bgt ble blt cmplx conjg cos cosh dim
	erf erfc exp gamma hypot iand ieor int ior lbound log log10 logical max merge min mod modulo not present real reshape shifta shiftl shiftr sign sin sinh
	size sqrt tan tanh transfer ubound`)

// names hands out those of one scope, which differ from all in the scope around.
type names struct {
	outer   *names
	taken   map[string]bool
	avoided map[string]bool
}

func newNames(outer *names) *names {
	n := &names{outer: outer, taken: map[string]bool{anyLength: true}, avoided: map[string]bool{}}
	for _, name := range append(reserved[:len(reserved):len(reserved)], bindingNames...) {
		n.taken[name] = true
	}
	return n
}

// avoid keeps a name for an inner scope.
func (n *names) avoid(name string) { n.avoided[name] = true }

// take returns a name like the one given. Those that start with heddle_ are kept for the outermost scope, which may add more at any time.
func (n *names) take(name string) string {
	const longestStem = LongestName - len("_1000000")
	name = strings.ToLower(strings.TrimLeft(name, "_"))
	if name = name[:min(len(name), longestStem)]; name == "" || n.outer != nil && strings.HasPrefix(name, "heddle_") {
		name = "my_" + strings.TrimPrefix(name, "heddle_")
	}
	name = ir.Distinct(name, func(name string) bool {
		return n.taken[name] || n.avoided[name] || n.outer != nil && n.outer.taken[name]
	})
	n.taken[name] = true
	return name
}
