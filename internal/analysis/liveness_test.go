package analysis_test

import (
	"strings"
	"testing"

	"heddle/internal/analysis"
)

func TestLiveness(t *testing.T) {
	tests := []struct {
		name, body    string
		before, after bool
	}{
		{"read later", "/*@*/x = 1; use(x);", false, true},
		{"overwritten", "/*@*/use(x); x = 2; use(x);", true, false},
		{"overwritten on one path", "/*@*/x = 1; if (n) x = 2; use(x);", false, true},
		{"counter", "/*@*/for (x = 0; x < n; x++) use(x);", false, false},
		{"counter read after", "/*@*/for (x = 0; x < n; x++) use(0); use(x);", false, true},
		{"zero trips", "/*@*/use(0); for (int i = 0; i < n; i++) x = i; use(x);", true, true},
		{"one trip at least", "/*@*/use(0); do x = n; while (unknown()); use(x);", false, false},
		{"next iteration", "for (int i = 0; i < n; i++) { use(x); /*@*/x = i; }", false, true},
		{"continue reaches the step", "for (int i = 0; i < n; i += x) { /*@*/x = 1; if (unknown()) continue; x = 2; }", false, true},
		{"break", "for (;;) { /*@*/x = 1; if (unknown()) break; x = 2; } use(x);", false, true},
		{"endless loop", "/*@*/use(0); for (;;) { x = 1; if (unknown()) break; } use(x);", false, false},
		{"goto back", "again: use(x); /*@*/x = 1; if (unknown()) goto again;", false, true},
		{"goto past a write", "/*@*/x = 1; if (n) goto out; x = 2; out: use(x);", false, true},
		{"return", "if (n) { /*@*/x = 1; return; } use(x);", false, false},
		{"fall through", "switch (n) { case 0: /*@*/x = 1; case 1: use(x); }", false, true},
		{"no default", "/*@*/use(0); switch (n) { case 0: x = 1; } use(x);", true, true},
		{"default", "/*@*/use(0); switch (n) { case 0: x = 1; break; default: x = 2; } use(x);", false, false},
		{"array extent", "double (*g)[x] = give(); /*@*/use(0); g[1][1] = 0;", true, true},
		{"opaque", `/*@*/x = 1; __asm__("" : : "r"(x + 1));`, false, true},
		{"exposed", "keep(&x); /*@*/x = 1;", true, true},
		{"frozen", "int _setjmp(void *); _setjmp(0); /*@*/x = 1;", true, true},
	}
	for _, test := range tests {
		inBothForms(t, test.name, "void f(int n, int x) { "+test.body+" }", func(t *testing.T, p program) {
			fn, s := p.marked()
			before, after := p.LiveBefore(fn, s, p.symbol("x")), p.LiveAfter(fn, s, p.symbol("x"))
			if before != test.before || after != test.after {
				t.Errorf("live before and after: %v, %v; want %v, %v", before, after, test.before, test.after)
			}
		})
	}
}

func TestScalarUses(t *testing.T) {
	// Each variable is followed by r if its entry value is read, w if it may be written, and ! if it must be.
	tests := map[string]string{
		"x = y + a[n];":                                 "x:w! y:r a:r n:r",
		"{ x = 1; y = x; }":                             "x:w! y:w!",
		"x += y;":                                       "x:rw! y:r",
		"if (n) x = 1;":                                 "n:r x:w",
		"if (n) x = 1; else x = y;":                     "n:r x:w! y:r",
		"{ if (n) x = 1; y = x; }":                      "n:r x:rw y:w!",
		"for (x = 0; x < n; x++) y = x;":                "x:w! n:r y:w",
		"do x = y; while (n);":                          "n:r x:w! y:r",
		"{ if (n) break; x = 1; }":                      "n:r x:w",
		"{ x = 1; if (n) continue; y = x; }":            "x:w! n:r y:w",
		"{ while (n) break; x = 1; }":                   "n:r x:w!",
		"switch (n) { case 0: x = 1; y = x; }":          "n:r x:w y:w",
		"switch (n) { case 0: default: x = 1; }":        "n:r x:w!",
		"switch (n) { case 0: x = 1; default: y = x; }": "n:r x:rw y:w!",
		"a = &x;": "a:w! x:rw",
	}
	flag := func(set bool, text string) string {
		if set {
			return text
		}
		return ""
	}
	for stmt, want := range tests {
		p := analyze(t, "void f(int n, int x, int y, int *a) { for (;;) { /*@*/"+stmt+" } }")
		_, s := p.marked()
		var got []string
		for _, u := range analysis.ScalarUses(s) {
			got = append(got, u.Symbol.Name+":"+flag(u.ReadsEntryValue, "r")+flag(u.MayWrite, "w")+flag(u.MustWrite, "!"))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s: got %s, want %s", stmt, got, want)
		}
	}
}
