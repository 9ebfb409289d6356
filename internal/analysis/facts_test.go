package analysis_test

import (
	"slices"
	"strings"
	"testing"

	"heddle/internal/analysis"
	"heddle/internal/front/c"
	"heddle/internal/ir"
	"heddle/internal/normalize"
)

const prelude = `
void *malloc(unsigned long), *realloc(void *, unsigned long), free(void *);
void *memcpy(void *, const void *, unsigned long), *memset(void *, int, unsigned long);
int posix_memalign(void **, unsigned long, unsigned long), unknown(void);
void keep(void *), *give(void), use(long);
`

// program is an analyzed snippet of C.
type program struct {
	*analysis.Facts
	t      testing.TB
	source string
	unit   *ir.Unit
}

func analyze(t testing.TB, snippet string, passes ...func(*ir.Unit)) program {
	t.Helper()
	source := prelude + snippet
	unit, err := c.Parse("test.c", []byte(source), c.Config{Readers: analysis.Readers})
	if err != nil {
		t.Fatal(err)
	}
	for _, pass := range passes {
		pass(unit)
	}
	return program{analysis.Analyze(unit), t, source, unit}
}

// inBothForms runs check on the snippet with general loops, and again with counted ones.
func inBothForms(t *testing.T, name, snippet string, check func(*testing.T, program)) {
	t.Run(name, func(t *testing.T) { check(t, analyze(t, snippet)) })
	t.Run(name+" counted", func(t *testing.T) { check(t, analyze(t, snippet, normalize.CountLoops)) })
}

// marked returns the statement that follows the comment /*@*/.
func (p program) marked() (*ir.Function, ir.Stmt) {
	const marker = "/*@*/"
	offset := strings.Index(p.source, marker) + len(marker)
	for _, fn := range p.unit.Functions {
		if s := ir.Find(fn.Body, func(s ir.Stmt) bool { return s.Pos().Start == offset }); s != nil {
			return fn, s
		}
	}
	p.t.Fatal("no statement is marked")
	return nil, nil
}

// symbol returns the last symbol of that name that is declared.
func (p program) symbol(name string) *ir.Symbol {
	for _, sym := range slices.Backward(p.unit.Symbols) {
		if sym.Name == name {
			return sym
		}
	}
	p.t.Fatalf("there is no %s", name)
	return nil
}

func TestExposed(t *testing.T) {
	tests := map[string]bool{
		"void f(int x) { use(x); }":                               false,
		"void f(int x) { keep(&x); }":                             true,
		"static int x[4][4]; void f(int i) { x[i][i] = 1; }":      false,
		"static int x[4][4]; void f(int i) { keep(x[i]); }":       true,
		"void f(int *x) { keep(&x[1]); }":                         false,
		"void f(void) { struct { int a; } x; keep(&x.a); }":       true,
		"int x; void f(void) { x = 1; }":                          true,
		"static int x, *p = &x; void f(void) { *p = x; }":         true,
		`void f(void) { int x[2]; __asm__("" : : "r"(x + 1)); }`:  true,
		"static void x(void) {} void f(void) { x(); }":            false,
		"static void x(void) {} void f(void) { keep((void *)x);}": true,
	}
	for snippet, want := range tests {
		if p := analyze(t, snippet); p.Exposed(p.symbol("x")) != want {
			t.Errorf("%s: exposed is not %v", snippet, want)
		}
	}
}

func TestCallsMayTouch(t *testing.T) {
	const callees = "static int x; static void get(void) { use(x); } static void deep(void) { get(); } static void idle(void) {}"
	tests := map[string]bool{
		"void f(void) { /*@*/deep(); }":                          true,
		"void f(void) { /*@*/idle(); } void g(void) { deep(); }": false,
		"void f(void) { /*@*/use(0); } void g(void) { deep(); }": true,
		"void f(void) { /*@*/free(0); }":                         false,
	}
	for snippet, want := range tests {
		p := analyze(t, callees+snippet)
		if _, s := p.marked(); p.CallsMayTouch(s, p.symbol("x")) != want {
			t.Errorf("%s: touched is not %v", snippet, want)
		}
	}
}

func TestUnseenCodeStaysOutOfAWholeProgram(t *testing.T) {
	const start = prelude + "int x; void bump(void) { x++; } int main(void) { bump(); /*@*/"
	for rest, want := range map[string]bool{
		"unknown(); }":              false,
		`__asm__("nop"); }`:         false,
		"keep((void *)bump); }":     true,
		"unknown(); keep(&x); }":    true,
		"unknown(); (void)&main; }": true,
	} {
		unit, err := c.Parse("test.c", []byte(start+rest), c.Config{WholeProgram: true})
		if err != nil {
			t.Fatal(err)
		}
		p := program{analysis.Analyze(unit), t, start + rest, unit}
		if _, s := p.marked(); p.CallsMayTouch(s, p.symbol("x")) != want {
			t.Errorf("%s: touched is not %v", rest, want)
		}
	}
}
