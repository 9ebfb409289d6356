package ir

import "slices"

// Declaration is what it takes to declare a function or a lasting variable again, in another file.
type Declaration struct {
	// Header, if not empty, is the system header that declares it, as in "stdio.h".
	Header string
	// CopyOf, if not empty, is the source's name for what this is a private copy of.
	CopyOf string
	// Signature is set on functions, with the names that the parameters were given, if any.
	Signature *Signature
	Names     []string
	Variadic  bool
	// Defined is set on a variable whose storage is in this unit, and Hidden if only one function can name it.
	Defined, Hidden bool
	// Initializer is nil for zeros. It means nothing if Unread is set.
	Initializer *Initializer
	Unread      bool
}

// Initializer is a Value, or else the first elements or members of an aggregate. A nil part is zero.
type Initializer struct {
	Value Expr
	Parts []*Initializer
}

// Slots returns pointers to the values at any depth.
func (init *Initializer) Slots() (slots []*Expr) {
	if init == nil {
		return nil
	}
	if init.Value != nil {
		return []*Expr{&init.Value}
	}
	for _, part := range init.Parts {
		slots = append(slots, part.Slots()...)
	}
	return slots
}

// Directive is a comment that speaks to the differentiator. Words follow its "$AD".
type Directive struct {
	Span  Span
	Words []string
}

// Wish is what a [Request] asks for.
type Wish uint8

// The wishes.
const (
	// Spread asks that the iterations of a loop be shared among ranks.
	Spread Wish = iota + 1
	// AtHome asks that a loop stay on rank 0.
	AtHome
	// OnRank asks that a statement run on one rank, beside others that it does not depend on.
	OnRank
)

// Request is a pragma that says where the statement at Span should run. It changes no result.
type Request struct {
	Span Span
	Wish Wish
	Rank int64
}

// Covers reports whether the source text at span is in the request's statement, which may have other pragmas in front.
func (r *Request) Covers(span Span) bool {
	return span.End > r.Span.Start && span.End <= r.Span.End && (span.Start >= r.Span.Start || r.Is(span))
}

// Is reports whether span is that of the request's statement.
func (r *Request) Is(span Span) bool {
	return span.End == r.Span.End && span.Line == r.Span.Line && span.Start <= r.Span.Start
}

// IsTask reports whether the source puts s on some rank.
func (u *Unit) IsTask(s Stmt) bool {
	return slices.ContainsFunc(u.Requests, func(r *Request) bool { return r.Wish == OnRank && r.Is(s.Pos()) })
}
