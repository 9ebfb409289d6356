package host

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/cache"
)

// Macros are a compiler's predefined macros, by name.
type Macros map[string]string

// Defines reports whether the macro is defined.
func (m Macros) Defines(name string) bool {
	_, ok := m[name]
	return ok
}

// IsClang tells clang from gcc.
func (m Macros) IsClang() bool { return m.Defines("__clang__") }

// Version returns the compiler's major version, or 0 if it is neither gcc nor clang.
func (m Macros) Version() int {
	name := "__GNUC__"
	if m.IsClang() {
		name = "__clang_major__"
	}
	version, _ := strconv.Atoi(m[name])
	return version
}

// Macros returns the macros that the compiler predefines under the flags.
func (c Compiler) Macros(ctx context.Context, flags []string) (Macros, error) {
	text, err := c.recall(ctx, flags, "-w", "-dM", "-E", "-x", "c", "-")
	if err != nil {
		return nil, err
	}
	macros := Macros{}
	for line := range strings.Lines(string(text)) {
		if definition, ok := strings.CutPrefix(line, "#define "); ok {
			name, value, _ := strings.Cut(strings.TrimSpace(definition), " ")
			macros[name] = value
		}
	}
	return macros, nil
}

// recall is Output for a question whose answer depends only on the compiler and the flags, and so can be kept.
func (c Compiler) recall(ctx context.Context, flags []string, question ...string) ([]byte, error) {
	run := func() ([]byte, error) { return c.Output(ctx, nil, slices.Concat(flags, question)...) }
	if identity, ok := c.identity(flags); ok {
		return cache.Bytes(slices.Concat(question, identity), run)
	}
	return run()
}

// ask returns the answer to an option such as -print-file-name.
func (c Compiler) ask(ctx context.Context, targetFlags []string, question string) (string, error) {
	answer, err := c.Output(ctx, nil, append(slices.Clone(targetFlags), question)...)
	return strings.TrimSpace(string(answer)), err
}

// CLibrary returns the path of the shared C library.
func (c Compiler) CLibrary(ctx context.Context, targetFlags []string) (string, error) {
	return c.ask(ctx, targetFlags, "-print-file-name=libc.so.6")
}

// HasMETIS reports whether the compiler finds that library's header.
func (c Compiler) HasMETIS(ctx context.Context, targetFlags []string) bool {
	_, err := c.Output(ctx, []byte("#include <metis.h>\n"), slices.Concat(targetFlags, []string{"-E", "-x", "c", "-"})...)
	return err == nil
}

// IntrinsicModules returns the directory of the modules that come with gfortran.
func (c Compiler) IntrinsicModules(ctx context.Context, targetFlags []string) (string, error) {
	return c.ask(ctx, targetFlags, "-print-file-name=finclude")
}

// ErrNoOpenMP means that the compiler has no OpenMP library for this kind of link.
var ErrNoOpenMP = errors.New("no OpenMP library was found")

// OpenMPLibrary returns the path of the library that code compiled with -fopenmp calls.
func (c Compiler) OpenMPLibrary(ctx context.Context, targetFlags []string, static bool) (string, error) {
	macros, err := c.Macros(ctx, targetFlags)
	if err != nil {
		return "", err
	}
	library, debianPackage := "libgomp", "libgcc-%d-dev"
	if macros.IsClang() {
		library, debianPackage = "libomp", "libomp-%d-dev"
	}
	names := []string{library + ".so", library + ".a"}
	if static {
		names = names[1:]
	}
	for _, name := range names {
		// A file that the compiler cannot find is echoed as it was given.
		if path, err := c.ask(ctx, targetFlags, "-print-file-name="+name); err != nil || path != name {
			return path, err
		}
	}
	return "", fmt.Errorf("%w: install %s (%s)", ErrNoOpenMP, names[0], fmt.Sprintf(debianPackage, macros.Version()))
}

// Localize makes the symbols local to the object file.
func (c Compiler) Localize(ctx context.Context, targetFlags []string, object string, symbols []string) error {
	var args []string
	for _, symbol := range symbols {
		args = append(args, "--localize-symbol="+symbol)
	}
	_, err := c.Binutil(ctx, targetFlags, "objcopy", append(args, object))
	return err
}

// Disassemble returns the instructions in the files.
func (c Compiler) Disassemble(ctx context.Context, targetFlags []string, files ...string) ([]byte, error) {
	return c.Binutil(ctx, targetFlags, "objdump", append([]string{"--disassemble", "--no-show-raw-insn", "--"}, files...))
}

// Binutil runs one of the binutils that go with the compiler.
func (c Compiler) Binutil(ctx context.Context, targetFlags []string, tool string, args []string) ([]byte, error) {
	name, err := c.ask(ctx, targetFlags, "-print-prog-name="+tool)
	if err != nil {
		return nil, err
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("%s was not found: install binutils (apt-get install binutils)", filepath.Base(name))
	}
	return capture(exec.CommandContext(ctx, path, args...))
}
