package normalize

import (
	"maps"
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// longestLeadIn is how many statements before a loop are searched for the values that it starts with.
const longestLeadIn = 8

// knownValues maps variables to expressions that equal them at one point.
type knownValues map[*ir.Symbol]ir.Expr

// leadIn returns the assignments and declarations that end stmts, and so are sure to run just
// before what follows. It takes none from a loop, whose kernel may drop what seems unread.
func leadIn(stmts []ir.Stmt) []ir.Stmt {
	isOther := func(s ir.Stmt) bool { return !ir.Is[*ir.Assign](s) && !ir.Is[*ir.Declare](s) }
	from := len(stmts)
	for from > max(0, len(stmts)-longestLeadIn) && !slices.ContainsFunc(flatten(stmts[from-1]), isOther) {
		from--
	}
	return flatten(stmts[from:]...)
}

// valuesAfter returns what the last assignments of stmts leave in integer and pointer
// variables. The values name invented variables only if those stay alive.
func valuesAfter(facts *analysis.Facts, stmts []ir.Stmt, inventedStayAlive bool) knownValues {
	isTracked := func(place ir.Expr) bool {
		sym := ir.SymbolOf(place)
		return sym != nil && analysis.IsScalarVariable(sym) && !ir.ScalarOf(sym.Type).IsFloat() && !facts.Exposed(sym)
	}
	canBeNamed := func(place ir.Expr) bool {
		return isTracked(place) && (inventedStayAlive || !isInvented(ir.SymbolOf(place)))
	}
	known := knownValues{}
	for _, s := range leadIn(stmts) {
		sym := ir.Defined(s)
		if sym == nil {
			continue
		}
		_, value := analysis.Definition(s)
		if value != nil {
			value = ir.Substitute(value, known)
		}
		maps.DeleteFunc(known, func(other *ir.Symbol, e ir.Expr) bool { return other == sym || ir.Mentions(e, sym) })
		if value != nil && isTracked(ir.Ref(sym)) && readsOnly(value, canBeNamed) && isCheap(value) && !ir.Mentions(value, sym) {
			known[sym] = value
		}
	}
	return known
}
