package ir

// Stmt is a statement. Each statement of the source is one Stmt with its exact span.
type Stmt interface {
	Pos() Span
	isStmt()
}

// Block runs its statements in order.
type Block struct {
	Node
	Stmts []Stmt
	// Inline is set when the block is not a scope of the source but the steps
	// of one statement, such as a[i++] = x or a declaration of several names.
	// No text can be inserted between those.
	Inline bool
	// Construct, if not 0, is the one of OpenMP's that the block does as a team of one thread would. All blocks in it are Inline.
	Construct Construct
}

// Construct says which threads of a team run a block.
type Construct uint8

// The constructs.
const (
	// Team starts one, of which every thread runs the block.
	Team Construct = iota + 1
	// Worksharing is done once by the team as a whole.
	Worksharing
	// Exclusive is run by one thread at a time.
	Exclusive
)

// Sharing is what OpenMP says of the iterations of a loop.
type Sharing uint8

// The sharings.
const (
	// Shared iterations run in no set order, so neither has a sum over them.
	Shared Sharing = iota + 1
	// Trusted ones are Shared, and no two of them use an element that one writes.
	Trusted
)

// Declare starts the life of an automatic variable, with Init if that is not nil.
// Scalars need no Declare to be used.
type Declare struct {
	Node
	Symbol *Symbol
	Init   Expr
	// Zeroed is set on an array that starts with all its elements zero.
	Zeroed bool
	// Shared is set on an array that the threads of a device's block have in common.
	Shared bool
}

// Assign stores Value, of the same type, in a place.
type Assign struct {
	Node
	Place, Value Expr
}

// If runs Then when Cond, a Bool, holds, and otherwise Else. Neither is nil.
type If struct {
	Node
	Cond       Expr
	Then, Else *Block
}

// For is a counted loop:
//
//	for (Counter = Start; (Limit's type)Counter Test Limit; Counter += Step) Body
//
// Body assigns neither Counter nor any variable in Limit or Step, though Limit
// may read memory that Body writes. Start and Step have Counter's type, an
// integer; an unsigned Step counts down by wrapping.
type For struct {
	Node
	Counter            *Symbol
	Start, Limit, Step Expr
	Test               Op
	Body               *Block
	// Scoped is set when the loop itself declares Counter.
	Scoped bool
	// Hint is how the loop should be compiled.
	Hint    Hint
	Sharing Sharing
}

// Hint tells the underlying compiler something that Heddle proved or chose about a loop.
type Hint uint8

// The hints.
const (
	NoHint Hint = iota
	// Independent iterations may run in vector lanes.
	Independent
	// Lanes loops visit each lane of one [Vector], and should become single instructions.
	Lanes
	// Unrolled loops have a constant trip count of at most [MostUnrolled], and should disappear.
	Unrolled
	// OneByOne loops are slower in vectors.
	OneByOne
)

// MostUnrolled is the longest loop that may be [Unrolled].
const MostUnrolled = 32

// Loop is a general loop:
//
//	Init; while (Head, Cond) { Body; Post }
//
// Head holds the side effects of the condition. [Continue] goes to Post. With
// TestLast, the first Head and Cond are skipped. No field is nil.
type Loop struct {
	Node
	Init, Head, Body, Post *Block
	Cond                   Expr
	TestLast               bool
	Sharing                Sharing
}

// Switch jumps to the [Case] in Body that matches On.
type Switch struct {
	Node
	On   Expr
	Body *Block
}

// Case marks where the innermost [Switch] continues for Value; nil is the default.
type Case struct {
	Node
	Value *Const
}

// Break leaves the innermost loop or switch.
type Break struct{ Node }

// Continue starts the next iteration of the innermost loop.
type Continue struct{ Node }

// Label marks a target of [Goto]. Names are unique in a function.
type Label struct {
	Node
	Name string
}

// Goto jumps to the [Label] of that name.
type Goto struct {
	Node
	Label string
}

// Return leaves the function, with Value if that is not nil.
type Return struct {
	Node
	Value Expr
}

// Call calls a function, by name or through a variable that points to a [Signature], and stores its value in Result if that is not nil.
type Call struct {
	Node
	Result *Symbol
	Callee *Symbol
	Args   []Expr
	// Pointer, if not nil, is the address of the function. Callee then only carries a name for messages.
	Pointer Expr
	// Outputs, where an analysis has set them, are the only arguments through which the callee writes.
	Outputs []int
	// Stores is set with them, and returns for given arguments the other places that it writes.
	Stores func(args []Expr) []Expr
	// Declares is set when the call is also Result's declaration.
	Declares bool
}

// Opaque stands for source that the IR does not model. It may read and write
// the variables that it mentions, and any memory whose address has escaped.
// It ends by falling through; a front end freezes a function where it might not.
type Opaque struct {
	Node
	// What describes the construct to the user, as in "a volatile access".
	What     string
	Mentions []*Symbol
	// Unordered, if not nil, holds copies of two operands that the next steps evaluate in one order, though the
	// source may take the other. The statement then only says so, and does nothing itself. In them, a [Return] yields a value.
	Unordered []*Block
	// Unless, if not nil, usually holds, and the statement then does nothing. It is safe to evaluate anywhere in the function.
	Unless Expr
	// Allocates, if not nil, is what it does if that array is not allocated. It is in the terms of the source's own function.
	Allocates *Allocation
}

// Allocation gives an array of Fortran's the extents, with bounds that start at 1.
type Allocation struct {
	Variable *Variable
	Extents  []Expr
}

// Parallel runs Body once on each of at most Threads threads. Only back ends create it.
type Parallel struct {
	Node
	Threads Expr
	Body    *Block
	// With Least and Greatest, the threads instead share the iterations of the
	// outermost loop in Body, which only lowers the one and raises the other.
	Least, Greatest *Symbol
}

// Comment is text for the reader of generated code.
type Comment struct {
	Node
	Text string
}

func (*Block) isStmt()    {}
func (*Declare) isStmt()  {}
func (*Assign) isStmt()   {}
func (*If) isStmt()       {}
func (*For) isStmt()      {}
func (*Loop) isStmt()     {}
func (*Switch) isStmt()   {}
func (*Case) isStmt()     {}
func (*Break) isStmt()    {}
func (*Continue) isStmt() {}
func (*Label) isStmt()    {}
func (*Goto) isStmt()     {}
func (*Return) isStmt()   {}
func (*Call) isStmt()     {}
func (*Opaque) isStmt()   {}
func (*Parallel) isStmt() {}
func (*Comment) isStmt()  {}

// IsRare reports whether s is an [Opaque] that usually does nothing.
func IsRare(s Stmt) bool {
	opaque, ok := s.(*Opaque)
	return ok && opaque.Unless != nil
}

// IsLoop reports whether s is a [For] or a [Loop].
func IsLoop(s Stmt) bool {
	switch s.(type) {
	case *For, *Loop:
		return true
	}
	return false
}

// Stride returns the loop's constant step as a signed number.
func (s *For) Stride() (int64, bool) {
	step, ok := IntValue(s.Step)
	return IntegerOfSize(ScalarOf(s.Counter.Type).Size(), true).Wrap(step), ok
}

// IsConstruct returns a test for the blocks that are of the given kind.
func IsConstruct(kind Construct) func(Stmt) bool {
	return func(s Stmt) bool { block, ok := s.(*Block); return ok && block.Construct == kind }
}
