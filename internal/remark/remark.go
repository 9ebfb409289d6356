// Package remark records what Heddle decided about each loop nest, and why.
package remark

import (
	"fmt"

	"heddle/internal/ir"
)

// Remark is the verdict on one loop nest.
type Remark struct {
	// Place is the nest itself.
	Place
	// Source is the input that was being compiled, which may have the nest from a header.
	Source      string `json:"source"`
	Function    string `json:"function"`
	Transformed bool   `json:"transformed"`
	// Reason says what was done, or what prevented it.
	Reason string `json:"reason"`
	// Obstacle is what prevented it, without the words that Reason puts first.
	Obstacle string   `json:"-"`
	Severity Severity `json:"-"`
	// CauseLine is the line of Cause, if that is another line of the same file.
	CauseLine int `json:"causeLine,omitempty"`
	// Cause is the construct that prevented it, if there is one.
	Cause      *Place      `json:"cause,omitempty"`
	Dependence *Dependence `json:"dependence,omitempty"`
	// Notes list the run-time checks, or what would help.
	Notes []string `json:"notes,omitempty"`
	// Work estimates the operations that the nest does in one call of its function.
	Work float64 `json:"work"`
	// Region names the region of a transformed nest, and RegionNumber counts those of its source file from 1.
	Region       string       `json:"region,omitempty"`
	RegionNumber int          `json:"regionNumber,omitempty"`
	Measured     *Measurement `json:"measured,omitempty"`
	Schedule     []Step       `json:"schedule,omitempty"`
	// Code is the C that was generated for the whole region.
	Code string `json:"code,omitempty"`
}

// Severity ranks a remark that is not a verdict on a nest.
type Severity string

// The severities.
const (
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Message returns the reason, after the severity if there is one.
func (r Remark) Message() string {
	if r.Severity == "" {
		return r.Reason
	}
	return string(r.Severity) + ": " + r.Reason
}

// Keep makes r say that its nest stays as it is.
func (r *Remark) Keep(obstacle string) {
	r.Transformed, r.Obstacle, r.Reason = false, obstacle, "kept as it is: "+obstacle
}

// Place is a stretch of the user's source.
type Place struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine,omitempty"`
	// Text is what to underline on Line, and Column counts characters from 1 to
	// its start. They are set where the source spells it, and not a macro.
	Column int    `json:"column,omitempty"`
	Text   string `json:"text,omitempty"`
	// Start and End are byte offsets into the text that the front end read.
	Start, End int `json:"-"`
}

// PlaceOf returns the place of a span, with no column yet.
func PlaceOf(span ir.Span) Place {
	return Place{File: span.File, Line: span.Line, EndLine: max(span.Line, span.EndLine), Start: span.Start, End: span.End}
}

// String spells the place as compilers do.
func (p Place) String() string {
	switch name := decode(p.File); {
	case p.Line == 0:
		return name
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", name, p.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", name, p.Line, p.Column)
	}
}

// Refusal is the reason that some code stays as it is. It is an answer, not a fault.
type Refusal struct {
	At     ir.Span
	Reason string
	// Help, if not empty, says what would lift the refusal.
	Help string
	// Dependence, if not nil, is what keeps the iterations in order.
	Dependence *Dependence
}

// Refuse returns a Refusal at the given position.
func Refuse(at ir.Span, format string, args ...any) *Refusal {
	return &Refusal{At: at, Reason: fmt.Sprintf(format, args...)}
}

// Helped sets what would lift the refusal, and returns it.
func (r *Refusal) Helped(format string, args ...any) *Refusal {
	r.Help = fmt.Sprintf(format, args...)
	return r
}

func (r *Refusal) Error() string { return r.Reason }
