package c

import (
	"fmt"
	"strings"
	"testing"

	"heddle/internal/ir"
)

func kindOf(s ir.Stmt) string {
	if block, ok := s.(*ir.Block); ok && block.Inline {
		return "Inline"
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", s), "*ir.")
}

func TestEachStatementKeepsItsText(t *testing.T) {
	statements := []struct{ text, kind string }{
		{"int a = 1;", "Declare"},
		{"int b, d;", "Inline"},
		{"typedef int T;", "Inline"},
		{`_Static_assert(1, "");`, "Inline"},
		{"void h(int, double[static 1][*]);", "Inline"},
		{`int \U000003c0;`, "Declare"},
		{";", "Block"},
		{"(void)a;", "Block"},
		{"__extension__ (a = 2);", "Assign"},
		{"__attribute__((unused)) int e;", "Declare"},
		{"p[i++] = 0;", "Inline"},
		{"a && i++;", "Inline"},
		{"again:", "Label"},
		{"if (a) b = 1; else { goto again; }", "If"},
		{"if (a++) ;", "Inline"},
		{"before_declaration:", "Label"},
		{"int g;", "Declare"},
		{"do a--; while (a);", "Loop"},
		{"#pragma GCC unroll 4\n#pragma GCC ivdep\nfor (;;) break;", "Loop"},
		{"#pragma omp parallel for num_threads(n)\nfor (i = 0; i < 9; i++) p[i] = 0;", "Opaque"},
		{"#pragma omp barrier\n", "Opaque"},
		{"switch (a) { case 1: default: ; }", "Switch"},
		{`asm("nop");`, "Opaque"},
		{"return;", "Return"},
		{"at_end:", "Label"},
	}
	var body strings.Builder
	for _, s := range statements {
		body.WriteString(s.text + "\n#pragma scop\n")
	}
	source := inFunction("", body.String())
	got := function(t, mustParse(t, source, Config{Macros: map[string]string{"_OPENMP": "1"}}), "f").Body.Stmts
	if len(got) != len(statements) {
		t.Fatalf("%d statements, want %d", len(got), len(statements))
	}
	for i, want := range statements {
		if text := source[got[i].Pos().Start:got[i].Pos().End]; text != want.text || kindOf(got[i]) != want.kind {
			t.Errorf("got %s %q, want %s %q", kindOf(got[i]), text, want.kind, want.text)
		}
	}
}

func TestDormantDirectives(t *testing.T) {
	for directive, want := range map[string]string{
		"omp parallel for":     "Loop for",
		"acc kernels":          "Loop for",
		"omp simd":             "Loop #pr",
		"omp simd collapse(2)": "Opaque #pr",
	} {
		source := inFunction("", "#pragma "+directive+"\nfor (;;) for (;;) ;")
		s := function(t, mustParse(t, source, Config{}), "f").Body.Stmts[0]
		if got := kindOf(s) + " " + source[s.Pos().Start:][:3]; got != want || s.Pos().Line != 4 {
			t.Errorf("%s: got %q on line %d, want %q on line 4", directive, got, s.Pos().Line, want)
		}
	}
}

func TestLineMarkers(t *testing.T) {
	const source = "void f(int i) {\n# 40 \"a \\\"b\\\"\\\\\\303\\251.c\" 1\n\nwhile (i)\n#line 50\n  i = (i - 1) * 2;\n}"
	loop, _ := function(t, mustParse(t, source, Config{}), "f").Body.Stmts[0].(*ir.Loop)
	if at := loop.Span; at.File != `a "b"\é.c` || at.Line != 41 || at.EndLine != 50 {
		t.Errorf("the loop is at %+v", at)
	}
	assign, _ := loop.Body.Stmts[0].(*ir.Assign)
	if at := assign.Value.Pos(); source[at.Start:at.End] != "(i - 1) * 2" {
		t.Errorf("the value is %q", source[at.Start:at.End])
	}
}
