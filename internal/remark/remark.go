// Package remark records what Heddle decided about each loop nest, and why.
package remark

import (
	"fmt"

	"heddle/internal/ir"
)

// Remark is the verdict on one loop nest.
type Remark struct {
	File        string `json:"file"`
	Line        int    `json:"line"`
	Function    string `json:"function"`
	Transformed bool   `json:"transformed"`
	// Reason says what was done, or what prevented it.
	Reason string `json:"reason"`
	// CauseLine is the line of the construct that prevented it, if there is one.
	CauseLine int `json:"causeLine,omitempty"`
	// Region is the name under which HEDDLE_STATS reports a transformed nest.
	Region string `json:"region,omitempty"`
	// Notes list the run-time checks, or what would help.
	Notes []string `json:"notes,omitempty"`
}

// Refusal is the reason that some code stays as it is. It is an answer, not a fault.
type Refusal struct {
	At     ir.Span
	Reason string
	// Help, if not empty, says what would lift the refusal.
	Help string
}

// Refuse returns a Refusal at the given position.
func Refuse(at ir.Span, format string, args ...any) *Refusal {
	return &Refusal{At: at, Reason: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Reason }
