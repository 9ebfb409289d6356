package c

import (
	"errors"
	"strings"
	"testing"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

func TestRefusals(t *testing.T) {
	const deep = 1_000_000
	for _, test := range []struct{ macro, value, source, want string }{
		{source: "int x = 1 +;", want: "near `;`"},
		{source: "void f(void) {", want: "never closed"},
		{source: "char *", want: "at the end"},
		{source: "int *;", want: "near `;`"},
		{source: "int a[3);", want: "closes nothing"},
		{source: `char *s = "abc;`, want: "never closed"},
		{source: "int a<:3:>;", want: "digraph"},
		{source: "int x = " + strings.Repeat("(", deep) + "1" + strings.Repeat(")", deep) + ";", want: "nest"},
		{source: "int x = " + strings.Repeat("- ", deep) + "1;", want: "chains"},
		{source: "void f(int x) { " + strings.Repeat("if (x) x, x; else ", maxBranches+1) + "; }", want: "chains"},
		{source: strings.Repeat(";", maxTokens+1), want: "tokens"},
		{macro: "__SIZEOF_LONG__", value: "4", want: "LP64"},
		{macro: "__FLT_EVAL_METHOD__", value: "2", want: "excess precision"},
	} {
		text := "int before;\n# 7 \"user.c\"\n" + test.source
		_, err := Parse("user.c", []byte(text), Config{Macros: map[string]string{test.macro: test.value}})
		var refusal *remark.Refusal
		if !errors.As(err, &refusal) || !strings.Contains(refusal.Reason, test.want) {
			t.Errorf("%.40s: got %v, want a refusal about %q", test.source, err, test.want)
		} else if at := refusal.At; at.File != "user.c" || test.macro == "" && at.Line != 7 {
			t.Errorf("%.40s: refused at %s:%d", test.source, at.File, at.Line)
		}
	}
}

func TestLongFlatCodeIsAccepted(t *testing.T) {
	const count = maxChain + 1
	source := "int table[] = {" + strings.Repeat("-1,", count) + "}; void f(int x) {" + strings.Repeat("if (x) {}", count) + "}"
	if got := len(function(t, mustParse(t, source, Config{}), "f").Body.Stmts); got != count {
		t.Errorf("%d statements, want %d", got, count)
	}
}

func addSeeds(f *testing.F) {
	for _, seed := range []string{
		"",
		"# 1 \"a\\\\b\\303.c\" 1 3 4\nextern int g(int) __asm__(\"h\");\n#line 9\nint x;",
		"#pragma pack(push, 1)\nstruct s { int a : 3, b[2]; } v = {.b = {1}};\n#pragma pack(pop)\n#pragma weak v",
		"void f(int n) {\n#pragma omp parallel for\nfor (;;) ;\n#pragma omp barrier\n#pragma unroll\nwhile (n--) ; }",
		"/* c */ // d\nchar *s = \"a\\\"\" L\"b\", c = '\\''; double d = 0x1.p-3 + 1e+5f; [[gnu::used]] enum { A } e;",
		"int f(a, p) int *p; { int v[a], w[] = {1, a}; switch (a) { case 1: l: return a ? *p++ : sizeof v; } goto l; }",
	} {
		f.Add(seed)
	}
}

func FuzzScan(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		src, refusal := scan("fuzz.c", []byte(text), host{map[string]string{"_OPENMP": "1"}})
		if refusal != nil {
			return
		}
		offset := 0
		for i := range src.tokens {
			at := src.span(stretch{i, src.closer(i)})
			if at.Start < offset || at.End < at.Start || at.End > len(text) {
				t.Fatalf("token %d covers %d to %d, after %d", i, at.Start, at.End, offset)
			}
			offset = int(src.tokens[i].end)
		}
	})
}

// Most of these inputs are not valid C, so the IR need not verify. It must still come without a panic.
func FuzzParse(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		unit, refusal := parse("fuzz.c", []byte(text), Config{Macros: map[string]string{"_OPENMP": "1"}})
		if refusal != nil {
			return
		}
		for _, fn := range unit.Functions {
			ir.Walk(fn.Body, func(s ir.Stmt) bool {
				if at := s.Pos(); at.End > fn.Span.End || at.End != 0 && at.Start < fn.Span.Start {
					t.Fatalf("a %T at %+v is outside its function", s, at)
				}
				return true
			})
		}
	})
}
