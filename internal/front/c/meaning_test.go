package c

import (
	"path/filepath"
	"strings"
	"testing"

	"heddle/internal/ir"
	"heddle/internal/print"
)

// The host compiler is the oracle: a program printed from its IR must behave as the original does.
func TestLoweringKeepsMeaning(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		for _, char := range []string{"-fsigned-char", "-funsigned-char"} {
			original := string(runTool(t, compiler, "", char, "-E", "testdata/meaning.c"))
			unit := mustParse(t, original, hostConfig(t, compiler, char))
			for _, fn := range unit.Functions {
				for _, step := range opaques(fn) {
					t.Errorf("line %d is opaque: %s", step.Span.Line, step.What)
				}
				declareTemporaries(fn)
			}
			printed := "void integer(long); void real(double);\n" + print.File("", "math.h", unit.Functions)
			want, got := outputOf(t, compiler, original, char), outputOf(t, compiler, printed, char)
			if len(got) != len(want) {
				t.Fatalf("%s: %d lines of output, want %d", char, len(got), len(want))
			}
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("%s: line %d of the output is %s, want %s", char, i+1, got[i], want[i])
				}
			}
		}
	})
}

// declareTemporaries adds the Declares that scalars can do without in the IR, but not in C.
func declareTemporaries(fn *ir.Function) {
	declared := map[*ir.Symbol]bool{}
	var missing []ir.Stmt
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		if sym := ir.Defined(s); sym != nil && !declared[sym] {
			declared[sym] = true
			if _, ok := s.(*ir.Declare); !ok && sym.Storage == ir.Local {
				missing = append(missing, &ir.Declare{Symbol: sym})
			}
		}
		return true
	})
	fn.Body.Stmts = append(missing, fn.Body.Stmts...)
}

func outputOf(t *testing.T, compiler, source, flag string) []string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	runTool(t, compiler, source, flag, "-w", "-ffp-contract=off", "-o", program, "testdata/meaning_main.c", "-xc", "-", "-lm")
	return strings.Fields(string(runTool(t, program, "")))
}

func TestHazards(t *testing.T) {
	files, err := filepath.Glob("../../../testdata/hazards/*.c")
	if err != nil || len(files) == 0 {
		t.Fatalf("no hazard programs found: %v", err)
	}
	eachCompiler(t, func(t *testing.T, compiler string) {
		cfg := hostConfig(t, compiler, "-O2")
		for _, file := range files {
			unit := mustParse(t, string(runTool(t, compiler, "", "-O2", "-E", file)), cfg)
			if at := function(t, unit, "main").Span; at.File != file {
				t.Errorf("main is in %s, want %s", at.File, file)
			}
		}
	})
}

func TestSystemHeaders(t *testing.T) {
	var source strings.Builder
	source.WriteString("#define _GNU_SOURCE\n")
	for _, header := range strings.Fields(`assert complex ctype errno fenv float immintrin math omp pthread
		setjmp signal stdarg stdatomic stdio stdlib string sys/socket sys/stat tgmath threads unistd wchar`) {
		source.WriteString("#if __has_include(<" + header + ".h>)\n#include <" + header + ".h>\n#endif\n")
	}
	source.WriteString(`void f(double *a, int n, ...) {
		va_list rest; va_start(rest, n); a[0] = va_arg(rest, double); a[1] = cos(a[1]); assert(n);
		for (int i = 0; i < n; i++) a[i] = (sqrt)(a[i]) + DBL_EPSILON;
		printf("%d", atoi("3"));
	}`)
	eachCompiler(t, func(t *testing.T, compiler string) {
		for _, flags := range [][]string{{"-O2", "-D_FORTIFY_SOURCE=2"}, {"-std=c2x", "-C", "-D_OPENMP=201511"}} {
			text := runTool(t, compiler, source.String(), append(flags, "-E", "-xc", "-")...)
			unit := mustParse(t, string(text), hostConfig(t, compiler, flags...))
			if loop := ir.Find(function(t, unit, "f").Body, ir.IsLoop); ir.Find(loop, ir.Is[*ir.Opaque]) != nil {
				t.Errorf("%v: the loop is opaque", flags)
			}
			if len(unit.Functions) > 20 {
				t.Errorf("%v: %d functions, most of which nothing calls", flags, len(unit.Functions))
			}
		}
	})
}
