package c

import (
	"testing"

	"heddle/internal/ir"
)

func TestWholeProgram(t *testing.T) {
	const header = "\n# 1 \"lib.h\" 1 3\nextern int v;\n# 2 \"test.c\" 2\n"
	for _, test := range []struct {
		source, name string
		private      bool
	}{
		{"int v;", "v", true},
		{"extern int v; int v = 3;", "v", true},
		{"void v(void) {}", "v", true},
		{"int main(void) { return 0; }", "main", true},
		{"int main(void) { return main(); }", "main", false},
		{"extern int v;", "v", false},
		{"void v(void);", "v", false},
		{"int v;" + header, "v", false},
		{"int optind;", "optind", false},
		{"void *malloc(unsigned long n) { return 0; }", "malloc", false},
		{"__attribute__((weak)) void v(void) {}", "v", false},
		{`int v; void f(void) { __asm__("incl\tv(%rip)"); }`, "v", false},
		{`int v; __asm__(".set w, v");`, "v", false},
		{"void f(void) { extern int v; v++; } int v;", "v", false},
		{"void *dlsym(void *, const char *); int v;", "v", false},
	} {
		for _, whole := range []bool{false, true} {
			sym := symbols(mustParse(t, test.source, Config{WholeProgram: whole}), test.name)[0]
			if got, want := sym.Storage == ir.Static, whole && test.private; got != want {
				t.Errorf("%s: static = %v, want %v", test.source, got, want)
			}
		}
	}
}

func TestWholeProgramKnowsInitialValues(t *testing.T) {
	unit := mustParse(t, "int v, w = 3; extern int w;", Config{WholeProgram: true})
	for name, want := range map[string]int64{"v": 0, "w": 3} {
		if initial := symbols(unit, name)[0].Initial; initial == nil || initial.Int != want {
			t.Errorf("%s starts as %v, want %d", name, initial, want)
		}
	}
}
