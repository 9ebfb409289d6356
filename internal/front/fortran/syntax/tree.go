package syntax

// Range is a stretch of a [Source]'s text.
type Range struct{ Start, End int }

// Pos returns the range itself.
func (r Range) Pos() Range { return r }

// Expr is an expression, or something else that an argument list may hold.
type Expr interface{ Pos() Range }

// Operator is spelled as Fortran 90 does, such as "<=" or ".and.".
type Operator string

// The expressions.
type (
	// Number is an integer or real literal. Kind is nil unless it has a suffix.
	Number struct {
		Range
		Digits string
		Kind   Expr
	}
	// Logical is .true. or .false.
	Logical struct {
		Range
		Value bool
	}
	// Other is a string, a BOZ or Hollerith constant, or an asterisk.
	Other struct{ Range }
	// Name is in lower case.
	Name struct {
		Range
		Name string
	}
	// Apply is an element, a section, a substring or a call.
	Apply struct {
		Range
		Base Expr
		Args []Arg
	}
	// Component is Base%Name.
	Component struct {
		Range
		Base Expr
		Name string
	}
	// Triplet is Lower:Upper:Step, of which any may be nil.
	Triplet struct {
		Range
		Lower, Upper, Step Expr
	}
	// Operation has no X if it is unary.
	Operation struct {
		Range
		Op   Operator
		X, Y Expr
	}
	// Group is in parentheses: one expression, the two parts of a complex literal, or an implied DO.
	Group struct {
		Range
		Items []Arg
	}
	// Constructor is an array constructor. Type is nil unless it names one.
	Constructor struct {
		Range
		Type  *Type
		Items []Arg
	}
	// Exit is an alternate return among a call's arguments.
	Exit struct {
		Range
		Label int
	}
)

// Arg is an item of a list, with its keyword if it has one.
type Arg struct {
	Keyword string
	Value   Expr
}

// Class is a family of types.
type Class uint8

// The classes.
const (
	Unknown Class = iota
	Integer
	Real
	Complex
	Boolean
	Character
	Derived
	Procedure
)

// Type is a type as a declaration spells it.
type Type struct {
	Class Class
	// Kind is a character's length instead, and Bytes is the N of *N.
	Kind   Expr
	Bytes  int
	Double bool
	// Name is that of a derived type, and is empty for an asterisk.
	Name        string
	Polymorphic bool
}

// Attributes is a set of those of a declaration or a procedure.
type Attributes uint32

// The attributes that matter to Heddle.
const (
	Allocatable Attributes = 1 << iota
	Pointer
	Target
	Parameter
	Save
	In
	Out
	Optional
	Value
	Contiguous
	Volatile
	External
	Intrinsic
	Public
	Private
	Pure
	Elemental
	Recursive
	// Exotic stands for coarrays, Cray pointers and the parameters of types.
	Exotic
)

// Has reports whether any of some is in a.
func (a Attributes) Has(some Attributes) bool { return a&some != 0 }

// Entity is one name of a declaration.
type Entity struct {
	Range
	Name string
	// Dims holds an extent, a [Triplet] or an [Other] for each dimension.
	Dims         []Arg
	Length, Init Expr
}

// Stmt is a statement or a whole construct.
type Stmt interface{ Header() *Head }

// Head is embedded in every statement. Its Range leaves out the label.
type Head struct {
	Range
	Label int
	// LabelAt is empty if the label is that of an END.
	LabelAt Range
}

// Header returns the head itself.
func (h *Head) Header() *Head { return h }

// The specifications.
type (
	// Use maps local names to the module's. With Only, it gives no others.
	Use struct {
		Head
		Module  string
		Only    bool
		Renames []Rename
	}
	// Implicit gives a type to names that start with some letters.
	Implicit struct {
		Head
		Types map[byte]*Type
	}
	// Declaration gives a type, which may be nil, and attributes. Without entities, they are the scope's default.
	Declaration struct {
		Head
		Type       *Type
		Attributes Attributes
		Entities   []Entity
	}
	// List names the members of COMMON blocks, EQUIVALENCE sets or NAMELIST groups.
	List struct {
		Head
		Kind ListKind
		Sets []Set
	}
	// Data gives variables their first values.
	Data struct {
		Head
		Sets []DataSet
	}
	// Definition defines a derived type.
	Definition struct {
		Head
		Name, Parent string
		Attributes   Attributes
		Components   []*Declaration
		// HasProcedures is set if some are bound to it.
		HasProcedures bool
	}
	// Interface has a Name if it is generic.
	Interface struct {
		Head
		Name       string
		Bodies     []*Unit
		Procedures []string
	}
	// Enumeration lists constants that count up.
	Enumeration struct {
		Head
		Entities []Entity
	}
)

// DataSet is one part of a [Data].
type DataSet struct {
	Objects []Expr
	Values  []DataValue
}

// DataValue stands Repeat times, or once if that is nil.
type DataValue struct{ Repeat, Value Expr }

// Rename is Local => Remote.
type Rename struct{ Local, Remote string }

// ListKind tells the statements that make a [List].
type ListKind uint8

// The kinds of list.
const (
	Common ListKind = iota
	Equivalence
	Namelist
)

// Set is one part of a [List].
type Set struct {
	Name    string
	Members []Entity
}

// Body is the statements of a construct.
type Body struct {
	Stmts []Stmt
	// Inline is set if nothing can be put between them.
	Inline bool
}

// The executable statements.
type (
	// Assign may also define a statement function. With Points, it is Place => Value.
	Assign struct {
		Head
		Place, Value Expr
		Points       bool
	}
	// Call calls a subroutine.
	Call struct {
		Head
		Callee Expr
		Args   []Arg
	}
	// If is also a WHERE, if Masks is set.
	If struct {
		Head
		Name       string
		Cond       Expr
		Then, Else Body
		Masks      bool
	}
	// Do has one Counter, or a condition, or neither. DO CONCURRENT and FORALL have several, and While is then their mask.
	Do struct {
		Head
		Name               string
		Counters           []Counter
		While              Expr
		Concurrent, Forall bool
		Body               Body
		// Opening is the DO statement alone, and Closing the END DO or the statement with its Terminal label.
		Opening, Closing Range
		Terminal         int
	}
	// Select is SELECT CASE or, if Associate is not empty, SELECT TYPE or SELECT RANK.
	Select struct {
		Head
		Name, Associate string
		On              Expr
		Cases           []Case
	}
	// Block is BLOCK or ASSOCIATE.
	Block struct {
		Head
		Name         string
		Associations []Arg
		Body         Body
	}
	// Goto jumps to its only label, or to the one that On counts. If Arithmetic is set, the sign of On chooses.
	Goto struct {
		Head
		Labels     []int
		On         Expr
		Arithmetic bool
	}
	// Leave is EXIT or CYCLE.
	Leave struct {
		Head
		Name   string
		Cycles bool
	}
	// Return leaves the procedure, by the alternate exit that Choice counts unless that is nil.
	Return struct {
		Head
		Choice Expr
	}
	// Nothing is CONTINUE if Runs is set, and otherwise FORMAT or a specification that does not matter.
	Nothing struct {
		Head
		Runs bool
	}
	// Action is any other statement: input and output, ALLOCATE, STOP, ENTRY and so on.
	Action struct {
		Head
		Keyword string
		Args    []Arg
		// Labels are where it may jump.
		Labels []int
	}
)

// Counter is the variable of a loop with its bounds. Type is nil unless the loop declares it.
type Counter struct {
	Name *Name
	Type *Type
	Triplet
}

// Case is one arm of a [Select]. The default has no Values.
type Case struct {
	Values []Arg
	Body   Body
}

// UnitKind tells program units apart.
type UnitKind uint8

// The kinds of unit. A Separate one is the MODULE PROCEDURE of a submodule.
const (
	Program UnitKind = iota
	Module
	Submodule
	BlockData
	Subroutine
	Function
	Separate
)

// Unit is a program unit or a procedure. Its Body starts with its specifications.
type Unit struct {
	Range
	// Header is its first statement, and is empty if a program has none.
	Header     Range
	Kind       UnitKind
	Name       string
	Attributes Attributes
	// Dummies has an empty name for each alternate return.
	Dummies []string
	// Result names a function's value, and Type is what its prefix says of that.
	Result   string
	Type     *Type
	Body     Body
	Contains []*Unit
}

// File is a parsed source.
type File struct {
	*Source
	Units      []*Unit
	Directives []Directive
}
