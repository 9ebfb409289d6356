package c

import (
	"strings"
	"testing"
)

func TestHeadersKeepOnlyWhatIsNamed(t *testing.T) {
	for _, test := range []struct{ header, program, want string }{
		{"int f(int); int g(void); extern int a, b[2];", "f", "int f(int);"},
		{"extern int a, b[2]; extern int c;", "b", "extern int a, b[2];"},
		{"typedef int T; typedef T U; typedef int V; U f(T t); V g(V v);", "f", "typedef int T; typedef T U; U f(T t);"},
		{"typedef int T; T (f)(T *p); T (g)(T *p); T (*h)(void); T (x);", "f h", "typedef int T; T (f)(T *p); T (*h)(void); T (x);"},
		{"int (f(int a)); int (*g(int a))[2]; int (*h(int a))[2];", "f g", "int (f(int a)); int (*g(int a))[2];"},
		{"struct s; struct t { int m; }; struct s { int n; };", "s m", "struct s; struct s { int n; };"},
		{"struct outer { struct inner { int m; } i; };", "inner", "struct outer { struct inner { int m; } i; };"},
		{"enum { A, B = (1, 2), C }; enum { D = B }; enum { E };", "D", "enum { A, B = (1, 2), C }; enum { D = B };"},
		{"struct s { enum e : int { A } m; }; enum f : int { B };", "A", "struct s { enum e : int { A } m; };"},
		{"int f(int); int f(int) __attribute__((weak));", "f", "int f(int); int f(int) __attribute__((weak));"},

		// These matter although nothing names them.
		{"int x; int *p = &x;", "", "int x; int *p = &x;"},
		{`extern int y __attribute__((alias("x")));`, "", `extern int y __attribute__((alias("x")));`},
		{`extern int y __asm__("x");`, "", `extern int y __asm__("x");`},
		{"int g(void); static int f(void) { return g(); }", "", "int g(void); static int f(void) { return g(); }"},
		{"int (*f(void))[2] { return 0; } int x;", "", "int (*f(void))[2] { return 0; } int x;"},
		{"int f(a, b) int a; int b; { return 0; }", "", "int f(a, b) int a; int b; { return 0; }"},
	} {
		program := "; int unnamed; void use(void) { " + test.program + " }"
		got := pruned(t, "# 1 \"header.h\" 1\n"+test.header+"\n# 2 \"user.c\" 2\n"+program)
		if want := pruned(t, test.want+program); got != want {
			t.Errorf("%s\n got %s\nwant %s", test.header, got, want)
		}
	}
}

func pruned(t *testing.T, text string) string {
	t.Helper()
	src, refusal := scan("user.c", []byte(text), host{})
	if refusal != nil {
		t.Fatal(refusal)
	}
	src.hideExtensions(host{})
	src.pruneHeaders(false)
	var words []string
	for i := range src.tokens {
		words = append(words, src.spelling(i))
	}
	return strings.Join(words, " ")
}
