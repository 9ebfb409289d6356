package ctext

import (
	"strings"
	"testing"
)

// In each text the first statement ends at the ^.
func TestStatementEnds(t *testing.T) {
	for _, marked := range []string{
		";^ a;",
		"x = (struct s){1, 2};^ a;",
		"f(x)[1] = ({ y; });^ a;",
		"for (;;) for (;;) { a; b; }^ c;",
		"if (a) if (b) c; else d; else e;^ f;",
		"for (;;) if (a) b;^\n#endif\nc;",
		"do a; while (b);^ while (c);",
		"switch (a) case 1: b;^ c;",
		"top: while (a) { puts(\"}\"); }^ b;",
		"FOR(i, n) FOR(j, n) { a; }^ b;",
		"FOREVER { a; }^ b;",
		"_Pragma(\"x\") for (;;) if (a) b; else c;^ d;",
		"#pragma x\nfor (;;) /* ; */ a;^ b;",
	} {
		tokens := LeadingStatements(Code("", []byte(strings.Replace(marked, "^", "", 1))), 1)
		if len(tokens) == 0 || tokens[len(tokens)-1].End() != strings.Index(marked, "^") {
			t.Errorf("%q: got %+v", marked, tokens)
		}
	}
}

func TestCountStatements(t *testing.T) {
	for text, want := range map[string]int{"a; for (;;) b; {}": 3, "a; b": 0, "for (;;) }": 0, "a; } b;": 0, "do a; b;": 0} {
		if got := CountStatements(Code("", []byte(text))); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestDefinesMain(t *testing.T) {
	for text, want := range map[string]bool{
		"int f(void) { return 0; } int main(void) {}":    true,
		"main(argc, argv) int argc; char **argv; {}":     true,
		"int main(void); int f(void) { return main(); }": false,
		"struct s { int main; }; int domain(void) {}":    false,
	} {
		if got := DefinesMain(Code("", []byte(text))); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
