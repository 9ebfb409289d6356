package analysis

import (
	"strings"

	"heddle/internal/ir"
)

// behaviour says what a function of the C library does with pointers. None of
// the known ones keeps a pointer, or calls back into the program.
type behaviour uint8

const (
	unknownBehaviour behaviour = iota
	// inspects neither returns nor stores a pointer, but uses the library's own state.
	inspects
	// scans only reads what its arguments point to.
	scans
	// releases ends the life of the object that its argument points to.
	releases
	// fills returns its first argument, having stored no pointer there.
	fills
	// copies returns its first argument, having stored there what its second points to.
	copies
	// allocates returns a new object.
	allocates
	// reallocates returns a new object or its first argument.
	reallocates
	// allocatesInto stores a pointer to a new object through its first argument.
	allocatesInto
)

// isThreadSafe reports whether all that a call does, as far as other threads can tell, is to use its arguments' objects.
func (b behaviour) isThreadSafe() bool { return b != unknownBehaviour && b != inspects }

// LibraryName returns the plain name of what call calls, or "" if that is the unit's own.
func (f *Facts) LibraryName(call *ir.Call) string {
	if f.calls.bodies[call.Callee] != nil || call.Callee.Storage != ir.External {
		return ""
	}
	return strings.TrimPrefix(call.Callee.Name, "__builtin_")
}

func (f *Facts) libraryBehaviour(call *ir.Call) behaviour {
	if len(call.Args) == 0 {
		return unknownBehaviour
	}
	switch f.LibraryName(call) {
	case "printf", "fprintf", "__printf_chk", "__fprintf_chk", "puts", "fputs", "putchar", "fputc",
		"perror", "atoi", "atol", "atof":
		return inspects
	case "memcmp", "strcmp", "strncmp", "strlen":
		return scans
	case "free":
		return releases
	case "memset":
		if len(call.Args) > 1 {
			return fills
		}
	case "memcpy", "memmove", "strcpy", "strncpy":
		if len(call.Args) > 1 {
			return copies
		}
	case "malloc", "calloc", "aligned_alloc", "alloca":
		return allocates
	case "realloc":
		return reallocates
	case "posix_memalign":
		return allocatesInto
	}
	return unknownBehaviour
}
