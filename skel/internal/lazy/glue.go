package lazy

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"strings"

	"heddle/internal/device"
	"heddle/skel/kernel"
)

// architecture says what Go makes here of a number that is too large for the integer it is converted to.
var architecture = map[string]string{"amd64": "#define heddle_to_integer heddle_to_integer_amd64\n", "arm64": "#define heddle_to_integer heddle_to_integer_arm64\n"}[runtime.GOARCH]

// wordsOf returns the glue for kernels that only move elements.
func wordsOf(elem Element) string {
	size := min(elem.size()&-elem.size(), 8)
	word := map[int]string{1: "char", 2: "short", 4: "int", 8: "long"}[size]
	return fmt.Sprintf("typedef unsigned %s word;\ntypedef struct { word part[%d]; } element;\n", word, elem.size()/size)
}

// littleWork is so few operations that a function has no loop.
const littleWork = 32

// steps returns the elements that a thread makes at once. Several loads at a time keep the memory busy if there is little else to do.
func (l *launch) steps() int {
	if l.work <= littleWork {
		return 8
	}
	return 1
}

// defineElement defines the type element, and element_at, which makes those of t. The templates' kernels take COMMON first.
func (l *launch) defineElement(t *term) {
	element := l.job.typeOf(t)
	result := l.element(t, element)
	var parameters, arguments string
	for i := range l.arrays {
		parameters, arguments = parameters+fmt.Sprintf(", GLOBAL const char *RESTRICT array_%d", i), arguments+fmt.Sprintf(", array_%d", i)
	}
	fmt.Fprintf(&l.glue, "typedef %s element;\n#define STEPS %d\n#define SOURCES GLOBAL const char *RESTRICT given%s\n#define FROM_SOURCES given%s\n",
		element.Name, l.steps(), parameters, arguments)
	fmt.Fprintf(&l.glue, "#define COMMON GLOBAL int *status, GLOBAL const char *RESTRICT given, long first, long count%s\n", parameters)
	l.endFunction("element element_at(long i, int *panicked, SOURCES)", result)
}

// defineOperator defines apply, which calls the function of t on two elements.
func (l *launch) defineOperator(t *term, result string) {
	l.endFunction(result+" apply(element a, element b, int *panicked, SOURCES)", l.call(l.job.functionOf(t), "a", "b"))
}

func (l *launch) endFunction(head, result string) {
	fmt.Fprintf(&l.glue, "\nFUNCTION %s\n{\n%s    return %s;\n}\n\n", head, l.body.String(), result)
	l.body.Reset()
}

// element writes the statements that make element i of t, and returns its name.
func (l *launch) element(t *term, as kernel.Type) string {
	if t.op == nil {
		held := l.shard(t.store, l.span)
		return l.let(as.Name, fmt.Sprintf("%s[i - %s]", l.array(as.Name, held.buffer), l.number(held.first)))
	}
	f := l.job.functionOf(t)
	var arguments []string
	for i, input := range t.inputs[:t.op.Kind.Inputs()] {
		arguments = append(arguments, l.element(input, f.Types[i]))
		// What is left of a panic could make the next function loop for ever.
		if input.op != nil && l.job.functionOf(input).MayPanic {
			l.line("if (*panicked) {\n        element none = {0};\n        return none;\n    }")
		}
	}
	switch t.op.Kind {
	case kernel.Generate:
		arguments = []string{"i"}
	case kernel.GenerateMatrix:
		columns := l.number(t.op.Columns)
		arguments = []string{"i / " + columns, "i % " + columns}
	case kernel.Gather:
		whole := l.shard(t.whole, span{0, t.whole.length})
		arguments = append(arguments, l.slice(f.Types[1], l.array(f.Types[1].Name, whole.buffer), l.number(t.whole.length)))
	case kernel.Stencil, kernel.Stencil2D:
		arguments = []string{l.window(t, f.Types[0])}
	default:
	}
	if p := t.op.Parameter; p != nil {
		arguments = append(arguments, l.value(f.Types[len(arguments)].Name, bytesAt(p.elem, p.host, 1)))
	}
	l.work += f.Work
	return l.let(as.Name, l.call(f, arguments...))
}

func (l *launch) call(f *kernel.Function, arguments ...string) string {
	for _, variable := range f.Variables {
		bytes, offset := variable.Read(), len(l.given)
		address := fmt.Sprintf("(GLOBAL const %s *)(given + %s)", variable.Type.Name, l.number(0))
		if l.trailers[offset] = bytes; variable.Type.View != "" {
			address = l.slice(variable.Type, address, l.number(len(bytes)/variable.Type.Size))
		}
		arguments = append(arguments, address)
	}
	if f.MayPanic {
		arguments = append(arguments, "panicked")
	}
	return f.Name + "(" + strings.Join(arguments, ", ") + ")"
}

func (l *launch) line(format string, args ...any) { fmt.Fprintf(&l.body, "    "+format+"\n", args...) }

func (l *launch) name(stem string) string {
	l.names++
	return fmt.Sprintf("heddle_%s_%d", stem, l.names)
}

func (l *launch) let(typeName, value string) string {
	name := l.name("value")
	l.line("const %s %s = %s;", typeName, name, value)
	return name
}

func (l *launch) slice(of kernel.Type, first, length string) string {
	return l.let(of.View, fmt.Sprintf("{%s, %s, %[2]s}", first, length))
}

func (l *launch) array(typeName string, buffer *device.Buffer) string {
	l.arrays = append(l.arrays, buffer)
	return fmt.Sprintf("((GLOBAL const %s *)array_%d)", typeName, len(l.arrays)-1)
}

// value returns an expression for a value that is no part of the text, so that one program serves for any.
func (l *launch) value(typeName string, bytes []byte) string {
	return fmt.Sprintf("GIVEN(%s, %d)", typeName, l.give(bytes))
}

func (l *launch) number(n int) string {
	return l.value("long", binary.NativeEndian.AppendUint64(nil, uint64(n)))
}

func (l *launch) give(bytes []byte) (offset int) {
	offset = len(l.given)
	l.given = append(append(l.given, bytes...), make([]byte, -len(bytes)&7)...)
	return offset
}

func (l *launch) withTrailers() []byte {
	for offset, bytes := range l.trailers {
		start := l.give(bytes)
		binary.NativeEndian.PutUint64(l.given[offset:], uint64(start))
	}
	return l.given
}
