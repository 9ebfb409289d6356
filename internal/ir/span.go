package ir

import "fmt"

// Span says where a node came from. Generated nodes have the zero Span.
type Span struct {
	// File, Line and EndLine are the user's own, after line markers.
	File          string
	Line, EndLine int
	// Start and End are byte offsets into the text that the front end read.
	Start, End int
}

// Node is embedded in every expression and statement.
type Node struct{ Span Span }

// Pos returns the node's span.
func (n *Node) Pos() Span { return n.Span }

// Through returns the span from the start of s to the end of last.
func (s Span) Through(last Span) Span {
	s.EndLine, s.End = last.EndLine, last.End
	return s
}

// Lines names the span's lines, as in "lines 3-7".
func (s Span) Lines() string {
	if s.EndLine <= s.Line {
		return fmt.Sprintf("line %d", s.Line)
	}
	return fmt.Sprintf("lines %d-%d", s.Line, s.EndLine)
}
