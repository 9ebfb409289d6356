package c

import (
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// The limits keep time, memory and the stack in proportion. Past the first five, a unit is refused.
const (
	maxBytes    = 128 << 20
	maxTokens   = 4_000_000
	maxBrackets = 2000
	// maxChain bounds nesting that needs no brackets, as in a = b = c or a run of labels.
	maxChain = 100_000
	// maxBranches is the tighter bound for else if and the like, where the parser searches a scope per level for each name.
	maxBranches = 5000
	// maxExpressionDepth is the depth past which an expression is opaque.
	maxExpressionDepth = 5000
	// maxStatementExpressions bounds their nesting, since one whose type is inferred is lowered twice.
	maxStatementExpressions = 10
	// maxForwardedSteps is the longest statement expression whose variables are replaced by their values.
	maxForwardedSteps = 32
	// maxCalleeDepth bounds how many functions wait for their callees to be lowered.
	maxCalleeDepth = 100
	// maxInitialized is the most elements and members, at any depth, that an initializer fills one by one.
	maxInitialized = 100
	// maxReprinted takes its place where the source's own text will not be there to fall back on.
	maxReprinted = 10_000
	// maxRepeated is the most nodes in an expression that the IR may mention more than once.
	maxRepeated = 100
	// maxPackedString is the longest string constant whose characters are computed instead of loaded.
	maxPackedString = 64
	// maxCaseRange is the most values that a case range lists one by one.
	maxCaseRange = 256
)

// isRepeatable reports whether e is small enough to copy, so that nested copies cannot grow exponentially.
func isRepeatable(e ir.Expr) bool {
	nodes := 0
	return !ir.Any(e, func(ir.Expr) bool { nodes++; return nodes > maxRepeated })
}

// checkChains refuses the source if the parser might recurse more than maxChain deep.
func (s *source) checkChains() *remark.Refusal {
	// A comma ends the operators before it, but only the end of a statement ends its controls.
	type level struct{ outside, controls, operators int }
	var enclosing []level
	var current level
	for i := s.visible(0); s.tokens[i].kind != endOfText; i = s.next(i) {
		depth := current.outside + current.controls + current.operators
		if depth > maxChain {
			return s.refuse(i, "a statement chains more than %d operators or %d branches", maxChain, maxBranches)
		}
		text := s.spelling(i)
		switch text {
		case "(", "[", "{":
			enclosing = append(enclosing, current)
			current = level{outside: depth}
		case ")", "]", "}":
			current, enclosing = enclosing[len(enclosing)-1], enclosing[:len(enclosing)-1]
			current.operators++
		case ",", ";":
			current.operators = 0
		case "if", "for", "while", "do", "switch":
			current.controls += maxChain / maxBranches
		case ":":
			current.controls++
		default:
			if s.tokens[i].kind == punctuator || text == "sizeof" {
				current.operators++
			}
		}
		if (text == ";" || text == "}") && !s.is(s.next(i), "else") {
			current.controls = 0
			if s.tokens[s.next(i)].kind == word {
				current.operators = 0
			}
		}
	}
	return nil
}
