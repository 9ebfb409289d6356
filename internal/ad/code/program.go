// Package code holds the program that is being differentiated, and the rewrites that all stages share.
//
// It narrows the IR. A declaration has no initial value, except that an array with no extent takes
// the number of its elements from there. A call's result is a register: an automatic scalar or
// pointer whose address is not taken. No type names a variable, and qualifiers mean nothing.
package code

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// LargestOnStack is in bytes. Inlining and twins would otherwise take several times the stack that the source does.
const LargestOnStack = 8192

// Program is a head with its own copy of each function for each chain of calls that reaches it.
type Program struct {
	// Entry never assigns its parameters. It stores its value, if it has one, through Result, which is its last.
	Entry  *ir.Function
	Result *ir.Symbol
	// Inputs and Outputs are places: the numbers in them, and in all that they point to.
	Inputs, Outputs []ir.Expr
	// Fresh holds the lasting pointers that the entry sets before anything can read them.
	Fresh  []ir.Expr
	Bodies map[*ir.Symbol]*ir.Function
	// Rules holds the derivatives that the user supplies, by callee. The body of such a callee counts as passive.
	Rules map[*ir.Symbol]*Rule
	// Kept describes the functions that have source which cannot be copied, and so are called as they are.
	Kept     map[*ir.Symbol]*Kept
	Requests map[Line]Request
	// Notes gathers remarks for the user, in no order.
	Notes *[]remark.Remark
}

// Rule is a derivative that the user has declared.
type Rule struct {
	Name string
	// Derivative takes each argument, followed by its derivative where Differentiates says so.
	Derivative     *ir.Symbol
	Differentiates []bool
	// Returns is set if it has the derivative of the function's value too.
	Returns bool
}

// Kept is a function with something in it that the IR does not model.
type Kept struct {
	Obstacle *remark.Refusal
	// Reads and Writes are the lasting variables that it may use.
	Reads, Writes []*ir.Symbol
	// CallsOut is set if it may call a function with no source, and Halts if it ends the program.
	CallsOut, Halts bool
}

// Line identifies a loop of the source through all rewrites.
type Line struct {
	File   string
	Number int
	// Function is set for the function that starts there instead.
	Function bool
}

// LineOf returns the line on which s starts.
func LineOf(s ir.Stmt) Line { return Line{File: s.Pos().File, Number: s.Pos().Line} }

// Request is how a directive, or the cost model, wants a loop reversed.
type Request struct {
	Way Way
	// Snapshots, if not 0, limits those of a Binomial loop.
	Snapshots int64
}

// Way is a way to reverse a loop.
type Way uint8

// The ways. A Checkpoint is a loop of one iteration around other statements, and so is a Candidate, which may be recorded instead.
const (
	AnyWay Way = iota
	Recorded
	InPlace
	Binomial
	Checkpoint
	Candidate
)

// Functions returns the entry and all that it may call, callers first.
func (p *Program) Functions() []*ir.Function { return p.Reached(p.Entry) }

// Reached returns fn and all that it may call.
func (p *Program) Reached(fn *ir.Function) []*ir.Function {
	reached, seen := []*ir.Function{fn}, map[*ir.Function]bool{fn: true}
	for i := 0; i < len(reached); i++ {
		for _, call := range All[*ir.Call](reached[i].Body) {
			if callee := p.Bodies[call.Callee]; callee != nil && !seen[callee] {
				reached, seen[callee] = append(reached, callee), true
			}
		}
	}
	return reached
}

// IsRecursive reports whether fn may call itself.
func (p *Program) IsRecursive(fn *ir.Function) bool {
	return slices.ContainsFunc(p.Reached(fn), func(caller *ir.Function) bool {
		return slices.ContainsFunc(All[*ir.Call](caller.Body), func(call *ir.Call) bool { return call.Callee == fn.Symbol })
	})
}

// Note records a remark for the user.
func (p *Program) Note(at ir.Span, severity remark.Severity, reason string) {
	*p.Notes = append(*p.Notes, remark.Remark{Place: remark.PlaceOf(at), Severity: severity, Reason: reason})
}
