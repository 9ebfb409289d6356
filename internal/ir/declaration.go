package ir

// Declaration is what it takes to declare a function or a lasting variable again, in another file.
type Declaration struct {
	// Header, if not empty, is the system header that declares it, as in "stdio.h".
	Header string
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
