package code

import (
	"slices"
	"strings"

	"heddle/internal/ir"
)

// Helper names a function of the fixed C that derivatives carry with them.
type Helper string

// The helpers, which runtime/ad describes.
const (
	Open  Helper = "heddle_open"
	Close Helper = "heddle_close"

	Push          Helper = "heddle_push"
	Release       Helper = "heddle_release"
	Borrow        Helper = "heddle_borrow"
	GiveBack      Helper = "heddle_give_back"
	Allocate      Helper = "heddle_allocate"
	AllocateZeros Helper = "heddle_allocate_zeros"
	BlockSize     Helper = "heddle_block_size"
	Copy          Helper = "heddle_copy"
	PutBack       Helper = "heddle_put_back"

	Keep       Helper = "heddle_keep"
	Clear      Helper = "heddle_clear"
	ClearFirst Helper = "heddle_clear_first"
	ClearLast  Helper = "heddle_clear_last"
	Note       Helper = "heddle_note"

	Plan         Helper = "heddle_plan_steps"
	Records      Helper = "heddle_records"
	StartsNoting Helper = "heddle_starts_noting"
	Turn         Helper = "heddle_turn"
	StepsLeft    Helper = "heddle_steps_left"
	Rewind       Helper = "heddle_rewind"
	Replays      Helper = "heddle_replays"
	Larger       Helper = "heddle_larger"
	InStep       Helper = "heddle_in_step"
	Reach        Helper = "heddle_reach"
	Overlap      Helper = "heddle_overlap"
	Threshold    Helper = "heddle_threshold"
	Validity     Helper = "heddle_validity"
	Polygamma    Helper = "heddle_polygamma"
	Exponent     Helper = "heddle_exponent"
	Unexpected   Helper = "heddle_unexpected"
)

// Call returns a call of the helper. result may be nil.
func (h Helper) Call(result *ir.Symbol, args ...ir.Expr) *ir.Call {
	call := ir.CallOf(string(h), args...)
	call.Result = result
	return call
}

// Apply returns the value of a helper that is a pure function.
func (h Helper) Apply(result ir.Type, args ...ir.Expr) ir.Expr {
	return &ir.Apply{Func: ir.Intrinsic(h), Args: args, Result: result}
}

// MarksRange reports whether the helper's last two arguments are the start and the end of some memory that it looks after.
func (h Helper) MarksRange() bool {
	return h == Keep || h == Clear || h == ClearFirst || h == ClearLast || h == Note
}

// IsHelper reports whether a function belongs to the fixed C, as in a derivative that is differentiated again.
func IsHelper(name string) bool { return strings.HasPrefix(name, "heddle_") }

// NewTape returns the variable through which a function finds its working memory. It counts as given, also in the entry that opens it.
func NewTape() *ir.Symbol {
	return &ir.Symbol{Name: "tape", Type: Handle("heddle_tape"), Storage: ir.Parameter}
}

// Handle returns a pointer to a structure of the fixed C.
func Handle(name string) ir.Type { return ir.Pointer{Elem: ir.Foreign{Name: "struct " + name}} }

// Past returns the address just after a place.
func Past(place ir.Expr) ir.Expr { return AddressOf(Element(AddressOf(place), ir.Number(ir.Int32, 1))) }

// Role is what a function with no body in the program does.
type Role uint8

// The roles.
const (
	// Unknown functions may use all that their arguments lead to, and state of their own.
	Unknown Role = iota
	// Allocates returns new memory, of a size in bytes that is the product of its integer arguments.
	Allocates
	Reallocates
	Frees
	// Moves is memcpy, memmove or memset.
	Moves
	// Prints only reads, and writes to a stream.
	Prints
	// Inspects only reads.
	Inspects
	// Halts never returns.
	Halts
	// Assists is any other helper.
	Assists
)

// RoleOf classifies a call whose callee has no body.
func RoleOf(call *ir.Call) Role {
	name := strings.TrimPrefix(call.Callee.Name, "__builtin_")
	if call.Pointer != nil {
		return Unknown
	}
	for role, names := range [...]string{
		Allocates:   "malloc calloc alloca aligned_alloc heddle_push heddle_borrow heddle_allocate heddle_allocate_zeros",
		Reallocates: "realloc",
		Frees:       "free",
		Moves:       "memcpy memmove memset",
		Prints:      "printf fprintf __printf_chk __fprintf_chk puts fputs putchar putc fputc fwrite fflush perror",
		Inspects:    "strlen strcmp strncmp memcmp atoi atol atof",
		Halts:       "exit _Exit quick_exit abort __assert_fail heddle_unexpected",
	} {
		if slices.Contains(strings.Fields(names), name) {
			return Role(role)
		}
	}
	if IsHelper(name) && Helper(name) != Copy && Helper(name) != PutBack {
		return Assists
	}
	return Unknown
}

// Library returns a call of a function of the C library.
func Library(header, name string, result *ir.Symbol, args ...ir.Expr) *ir.Call {
	call := ir.CallOf(name, args...)
	call.Callee.Declaration, call.Result = &ir.Declaration{Header: header}, result
	return call
}
