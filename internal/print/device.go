package print

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/ir"
)

// Dialect is a language for devices.
type Dialect uint8

// The dialects.
const (
	CUDA Dialect = iota + 1
	OpenCL
)

// deviceWord matches what C leaves free and C++, CUDA or OpenCL does not, and the names of their libraries' macros.
var deviceWord = regexp.MustCompile(`^(` + strings.Join(strings.Fields(`
	alignas alignof and and_eq bitand bitor bool catch class compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast
	explicit export false friend mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public reinterpret_cast
	requires static_assert static_cast template this thread_local throw true try typeid typename using virtual wchar_t xor xor_eq
	blockDim blockIdx gridDim threadIdx warpSize stdin stdout stderr errno
	constant generic global kernel local half pipe read_only read_write uniform vec_step write_only u(char|short|int|long) image\w+_t get_global_\w+ as_float
	KERNEL(_OF)? FUNCTION THREADS? BLOCKS? LANE UNROLL SHARED BARRIER SHUFFLE_DOWN ATOMIC_ADD_\d+ barrier get_(local|group|num)_\w+ NULL EOF NAN INFINITY MAXFLOAT BUFSIZ (M|CL|CLK|CU|CUDA|FP|FLT|DBL|HUGE|EXIT|SEEK)_\w+ \w+_(MAX|MIN|BIT)`), "|") + `)$`)

var mayBeMacro = regexp.MustCompile(`^(cl_\w+|[A-Z][A-Z0-9_]{3,})$`)

// Device prints the kernels for a device, after comment and the text that defines the dialect's macros.
// complexMacros follow that if they are needed.
func Device(dialect Dialect, comment, macros, complexMacros string, kernels []*ir.Function) string {
	p := newPrinter(false)
	p.dialect = dialect
	p.names.isReserved = p.isDeviceWord
	for _, fn := range kernels {
		p.out.WriteByte('\n')
		p.deviceKernel(fn)
	}
	if p.usesComplex {
		macros += "\n" + complexMacros
	}
	top := newPrinter(false)
	top.comment(comment)
	// A driver has macros of its own, which no list can foresee.
	for _, name := range slices.Compact(slices.Sorted(maps.Values(p.names.of))) {
		if mayBeMacro.MatchString(name) {
			macros += "#undef " + name + "\n"
		}
	}
	return top.out.String() + macros + "\n" + p.types.definitions.String() + strings.TrimPrefix(p.out.String(), "\n")
}

// DeviceFunctions prints functions that kernels in either dialect can call, and returns what the text calls each of some types.
// Such kernels define GLOBAL, and for CUDA what OpenCL's dialect has for exact floats.
func DeviceFunctions(functions []*ir.Function, types []ir.Type) (text string, names map[ir.Type]string) {
	p := newPrinter(false)
	p.dialect, p.amongMacros = OpenCL, true
	p.names.isReserved = p.isDeviceWord
	for _, fn := range functions {
		p.names.pin(fn.Symbol)
	}
	for _, fn := range functions {
		p.names.open()
		p.line("FUNCTION " + strings.TrimPrefix(p.signature(fn, p.names.declare), "static "))
		p.braced("", fn.Body)
		p.out.WriteByte('\n')
		p.names.close()
	}
	names = map[ir.Type]string{}
	for _, t := range types {
		names[t] = p.typeName(t)
	}
	return strings.TrimSuffix(p.types.definitions.String()+p.out.String(), "\n"), names
}

func (p *printer) isDeviceWord(name string) bool {
	if p.amongMacros && (mayBeMacro.MatchString(name) || strings.HasPrefix(name, SupportPrefix)) {
		return true
	}
	return p.dialect != 0 && (deviceWord.MatchString(name) || ir.Intrinsic(name).Arity() > 0)
}

func (p *printer) deviceKernel(fn *ir.Function) {
	p.comment(fn.Comment)
	p.names.open()
	defer p.names.close()
	var params, opening []string
	for _, param := range fn.Params {
		name := p.names.declare(param)
		pointer, isPointer := param.Type.(ir.Pointer)
		pointer.Restrict = true
		switch {
		case param.Type == ir.Bool:
			params = append(params, p.declarator(ir.Uint8, name))
		case !isPointer:
			params = append(params, p.declarator(param.Type, name))
		case p.dialect == CUDA:
			params = append(params, strings.Replace(p.declarator(pointer, name), "*restrict", "*__restrict__", 1))
		default:
			// A buffer is no address, so an array comes with the distance to its element 0.
			buffer, start := p.names.declare(ir.NewLocal(name+"_buffer", pointer)), p.names.declare(ir.NewLocal(name+"_start", ir.Int64))
			params = append(params, "__global char *"+buffer, "long "+start)
			opening = append(opening, "__global "+p.declarator(pointer, name)+" = (__global void *)("+buffer+" + "+start+");")
		}
	}
	head := "KERNEL "
	if fn.Block > 0 {
		head = "KERNEL_OF(" + strconv.Itoa(fn.Block) + ") "
	}
	if p.dialect == OpenCL && ir.Find(fn.Body, func(s ir.Stmt) bool { call, ok := s.(*ir.Call); return ok && call.Callee.Name == "SHUFFLE_DOWN" }) != nil {
		opening = append(opening, "__local char heddle_lanes[32][8];")
	}
	p.line(head + fn.Symbol.Name + parameterList(params))
	p.line("{")
	p.indent++
	for _, line := range opening {
		p.line(line)
	}
	p.statements(fn.Body)
	p.indent--
	p.line("}")
}

// isInexact reports whether the dialect's own operator may round e wrongly.
func (p *printer) isInexact(e *ir.Binary) bool {
	return p.dialect == OpenCL && e.Op == ir.Div && e.Type() == ir.Float32
}

// deviceApply prints a mathematical function, which both dialects overload. OpenCL's abs would give an unsigned result.
func (p *printer) deviceApply(e *ir.Apply) string {
	// The host's compiler turns these powers into arithmetic.
	if exponent, ok := e.Args[len(e.Args)-1].(*ir.Const); ok && e.Func == "pow" {
		switch x := e.Args[0]; exponent.Float {
		case 2:
			return p.expr(&ir.Binary{Op: ir.Mul, X: x, Y: x}, postfixLevel)
		case -1:
			return p.expr(&ir.Binary{Op: ir.Div, X: ir.Number(ir.ScalarOf(x.Type()), 1), Y: x}, postfixLevel)
		}
	}
	if p.dialect == OpenCL && e.Func == ir.Abs {
		return "((" + p.typeName(e.Result) + ")abs" + p.arguments(e.Args) + ")"
	}
	if p.dialect == OpenCL && e.Func == ir.Sqrt && e.Result == ir.Float32 {
		return "heddle_root" + p.arguments(e.Args)
	}
	return string(e.Func) + p.arguments(e.Args)
}

// suitsDevices reports whether a member of type t has the same size and meaning there.
func suitsDevices(t ir.Type) bool {
	if array, ok := t.(ir.Array); ok {
		return suitsDevices(array.Elem)
	}
	if pointer, ok := t.(ir.Pointer); ok {
		return pointer.Global
	}
	return t != ir.Bool
}
