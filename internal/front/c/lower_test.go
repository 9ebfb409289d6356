package c

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"heddle/internal/ir"
	"heddle/internal/print"
)

// inFunction returns a unit whose function f has some variables to play with, and the given body.
func inFunction(before, body string) string {
	return before + "\nvoid f(int n, int i, char c, double x, double *p, double A[n][n]) {\n" + body + "\n}\n"
}

func lowerBody(t *testing.T, before, body string) *ir.Function {
	t.Helper()
	return function(t, mustParse(t, inFunction(before, body), Config{}), "f")
}

func TestShapes(t *testing.T) {
	const before = "double sqrt(double); int g(int); int twice(int v) { return 2 * v; }"
	for _, test := range []struct{ body, want string }{
		{"i++;", "i = i + 1"},
		{"c += 2;", "c = (signed char)(c + 2)"},
		{"*(p + i) = *p;", "p[i] = *p"},
		{"p = p - 2u;", "p = &p[-2]"},
		{"x = *(A[i] + n);", "x = A[i][n]"},
		{"x = sqrt(2);", "x = __builtin_sqrt(2.0)"},
		{"i = n = 0;", "n = 0; i = n"},
		{"p[i++] = x;", "tmp = i; i = i + 1; p[tmp] = x"},
		{"i = g(n);", "i = g()"},
		{"p[i] += twice(i);", "tmp = twice(); p[i] = p[i] + (double)tmp"},
		{"if (i < n && !x) ;", "if i < n && x == 0.0"},
		{"if (__builtin_expect(i < n, 1)) ;", "if i < n"},
		{"i = sizeof(double[3]) << 1;", "i = 48"},
		{"struct s { char a; struct { int b[3]; double d; } in[4]; }; i = __builtin_offsetof(struct s, in[1].b[2]);", "i = 40"},
		{"typedef struct { char a; long b; } T; i = __builtin_offsetof(T, b);", "i = 8"},
		{"((void) (0)); i = 1;", "i = 1"},
	} {
		var steps []string
		ir.Walk(lowerBody(t, before, test.body).Body, func(s ir.Stmt) bool {
			switch s := s.(type) {
			case *ir.Assign:
				steps = append(steps, print.Expr(s.Place)+" = "+print.Expr(s.Value))
			case *ir.Call:
				steps = append(steps, s.Result.Name+" = "+s.Callee.Name+"()")
			case *ir.If:
				steps = append(steps, "if "+print.Expr(s.Cond))
			}
			return true
		})
		if got := strings.Join(steps, "; "); got != test.want {
			t.Errorf("%s became %q, want %q", test.body, got, test.want)
		}
	}
}

func TestOpaqueStatements(t *testing.T) {
	const ordered = "order in which"
	for _, test := range []struct{ before, body, want string }{
		{"volatile int v;", "int k = v;", "volatile"},
		{"int *volatile v;", "i = *v;", "volatile"},
		{"typedef volatile struct { int m; } T; T *v;", "v->m = 1;", "volatile"},
		{"", "i = *(volatile int *)p;", "volatile"},
		{"_Atomic(int) v;", "v++;", "atomic"},
		{"__thread int v;", "v = 1;", "thread-local"},
		{"struct { int b : 3; } v;", "v.b = 1;", "bit-field"},
		{"struct { int b : 3; } v, w;", "v = w;", "bit-fields"},
		{"struct { union { int a; float b; }; } v;", "v.a = 1;", "anonymous union"},
		{"struct { char a; int b; } __attribute__((packed)) v;", "v.b = 1;", "packed"},
		{"struct { _Alignas(32) int b; } v;", "v.b = 1;", "aligned"},
		{"#pragma pack(push, 1)\nstruct { char a; int b; } v;\n#pragma pack(pop)", "v.b = 1;", "packed"},
		{"#pragma pack(push, 1)\n#pragma pack(pop)\nstruct { char a; int b; } v;", "v.b = 1;", ""},
		{"double v[8] __attribute__((aligned(64)));", "v[i] = 1;", ""},
		{"typedef int T __attribute__((mode(QI))); T v;", "v++;", "mode"},
		{"typedef float T __attribute__((vector_size(16))); T *v;", "v[0] = v[1];", "vector"},
		{"enum __attribute__((packed)) { E } v;", "v = E;", "enumeration"},
		{"enum { E, F = 0x80000000 };", "i = E;", "enumeration"},
		{"long double v;", "x = v;", "long double"},
		{"", "x = 1.0L * x;", "extended"},
		{"_Complex double v;", "x = v;", ""},
		{"_Complex long double v;", "x = v;", "complex"},
		{"_Complex int v;", "x = v;", "complex"},
		{"_Complex double v;", "v = 2i;", "extended"},
		{"_Complex double v;", "p = &__imag__ v;", "these types"},
		{"__int128 v;", "i = v;", "128-bit"},
		{"int w; extern int v __attribute__((alias(\"w\")));", "v = 1;", "another name"},
		{"extern int v __asm__(\"w\");", "v = 1;", "another name"},
		{"extern int v;\n#pragma weak v", "i = v;", "weak"},
		{"", `register int v __asm__("rbx");`, "register"},
		{"", `__asm__ volatile("" : "+r"(i));`, "assembly"},
		{"", "i = __builtin_ffs(n);", "__builtin_ffs"},
		{"", "i = undeclared(n);", "undeclared"},
		{"", "i = _Generic(x, double: 1);", "_Generic"},
		{"", "p = (double[]){1, 2};", "compound literal"},
		{"struct s { int a[2]; }; void g(int *);", "g((struct s){{1, 2}}.a);", "address of a compound literal"},
		{"", "p = &(double){1};", "address of a compound literal"},
		{"", "double v[50][50] = {{0.0}};", ""},
		{"", "double v[500] = {-0.0};", "initializer"},
		{"", "i = ({ int s = 0; for (;;) { break; } s; });", ""},
		{"", "i = ({ int a = n, b = i; a < b ? a : b; });", ""},
		{"", "p[i] = ({ n++; });", ""},
		{"", "i = n + ({ n++; });", "used beside it"},
		{"", "i = ({ n++; }) - ({ n++; });", "used beside it"},
		{"", "x = p[0] + ({ p[n] = 1; });", ordered},
		{"", "i = ({ n; ; });", "statement expression"},
		{"volatile int v;", "i = ({ int a = v; a; });", "statement expression with a volatile"},
		{"", "while (({ int s = 0; while (s < n) s++; s; })) n--;", "statement expression"},
		{"", "i = " + strings.Repeat("({ __auto_type a = ", 60) + "n" + strings.Repeat("; a; })", 60) + ";", "inferred type"},
		{"struct s { int a[4]; };", "i = __builtin_offsetof(struct s, a[n]);", "offsetof"},
		{"struct s { char a; int b; } __attribute__((packed));", "i = __builtin_offsetof(struct s, b);", "packed"},
		{"", "((void) (0));", ""},
		{"", "int v[1000] = {1};", "initializer"},
		{"", "double v[i]; i++;", "size may change"},
		{"int g(void);", "i = g() - g();", ordered},
		{"int g(void);", "p[0] += g();", ordered},
		{"int g(void);", "p[i] = x + g();", ""},
		{"int g(int *);", "n = i + g(&i);", ordered},
		{"static int v; int g(void) { return v++; }", "i = v + g();", ordered},
		{"static int v; int g(void) { return v; }", "i = v++ + g();", ordered},
		{"static int v; int g(void) { return v++; }", "p[0] += g();", ""},
		{"double g(double *q) { return *q; }", "p[0] += g(p) * g(p + 1);", ""},
		{"", "i = " + strings.Repeat("n + ", maxExpressionDepth) + "n;", "very long"},
	} {
		fn := lowerBody(t, test.before, test.body+" x = 1;")
		var got []string
		for _, step := range opaques(fn) {
			got = append(got, step.What)
		}
		if len(got) != min(len(test.want), 1) || !strings.Contains(strings.Join(got, ""), test.want) || fn.Frozen != "" {
			t.Errorf("%s %.60s: opaque %q and frozen %q, want opaque %q", test.before, test.body, got, fn.Frozen, test.want)
		}
		if _, ok := fn.Body.Stmts[len(fn.Body.Stmts)-1].(*ir.Assign); !ok {
			t.Errorf("%s %.60s blocks the next statement", test.before, test.body)
		}
	}
}

func TestOpaqueMentionsAndEscapes(t *testing.T) {
	fn := lowerBody(t, "struct { int n; } s; int g(void);", "int v[2]; int k = __builtin_mystery(&(i), v, c & x, &p[0], s.n, g);")
	var got []string
	for _, sym := range opaques(fn)[0].Mentions {
		got = append(got, fmt.Sprint(sym.Name, ":", sym.Escaped))
	}
	if want := strings.Fields("i:true v:true c:false x:false p:false s:true g:true tmp:false"); !slices.Equal(got, want) {
		t.Errorf("mentions %v, want %v", got, want)
	}
}

func TestFrozen(t *testing.T) {
	for _, test := range []struct{ before, body, want string }{
		{"", "void *to = &&end; goto *to; end: ;", "computed goto"},
		{"", `asm goto("" :::: end); end: ;`, "jump out"},
		{"", "i = ({ if (n) return; 1; });", "jump out"},
		{"", "for (;;) i = ({ switch (n) { default: continue; } 1; });", "jump out"},
		{"int _setjmp(void *);", "_setjmp(p);", "return twice"},
		{"int g(void) __attribute__((returns_twice));", "g();", "return twice"},
		{"", "int g(void) { return i; }", "nested function"},
		{"void g(int *);", "int v __attribute__((cleanup(g)));", "cleanup"},
		{"", "switch (n) { case 0 ... 100000: ; }", "case label"},
		{`__attribute__((target("avx2")))`, "", "target attribute"},
		{"#pragma GCC optimize(\"Ofast\")", "", "GCC optimize"},
		{"#pragma GCC optimize(\"no-tree-loop-distribution\")", "", ""},
		{"#pragma GCC push_options\n#pragma GCC target(\"avx\")\n#pragma GCC pop_options", "", ""},
		{"#pragma STDC FP_CONTRACT OFF", "", "FP_CONTRACT"},
		{"#pragma STDC CX_LIMITED_RANGE ON", "", "CX_LIMITED_RANGE"},
		{"", "#pragma clang fp contract(fast)", "clang fp"},
		{"void g(void) {\n#pragma clang fp contract(fast)\n}", "", ""},
		{"", "{ __label__ a; a: goto a; } { __label__ a; a: ; }", ""},
	} {
		got := lowerBody(t, test.before, test.body).Frozen
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s %s: frozen %q, want %q", test.before, test.body, got, test.want)
		}
	}
}

func TestOwnFunctionIsNoIntrinsic(t *testing.T) {
	for _, source := range []string{
		inFunction("double exp(double);", "x = exp(x);") + "double exp(double v) { return v; }",
		inFunction("float exp(float);", "x = exp(x);"),
	} {
		fn := function(t, mustParse(t, source, Config{}), "f")
		if ir.Find(fn.Body, func(s ir.Stmt) bool { _, ok := s.(*ir.Call); return ok }) == nil {
			t.Errorf("no call in %s", source)
		}
	}
}

func TestExtents(t *testing.T) {
	for _, test := range []struct {
		before, body string
		known        bool
	}{
		{"", "double v[n + 1];", true},
		{"", "double v[i]; (i) = 2;", false},
		{"", "double v[i]; int *q = &i;", false},
		{"", "double v[(int)p[0]];", false},
		{"int m;", "double v[m];", false},
		{"static int m = 3;", "double v[m];", true},
		{"extern const int m;", "double v[m];", true},
		{"", `char v[] = "ab" "c";`, true},
	} {
		unit := mustParse(t, inFunction(test.before, test.body), Config{})
		if array, _ := symbols(unit, "v")[0].Type.(ir.Array); (array.Extent != nil) != test.known {
			t.Errorf("%s %s: the extent is %v", test.before, test.body, array.Extent)
		}
	}
}

func symbols(unit *ir.Unit, name string) []*ir.Symbol {
	return slices.DeleteFunc(slices.Clone(unit.Symbols), func(sym *ir.Symbol) bool { return sym.Name != name })
}

func TestSymbols(t *testing.T) {
	unit := mustParse(t, `
		extern int shared; int shared = 3; static int zero, held, *holder = &held; int open;
		static const float third = 0.1; int target; extern int other __attribute__((alias("target")));
		void weak(void) __attribute__((weak)); void weak(void) {}
		void callback(void) {} void (*hook)(void);
		void f(const double *restrict in) { extern int shared; shared++; hook = callback; }`, Config{})
	one := func(name string) *ir.Symbol {
		found := symbols(unit, name)
		if len(found) != 1 {
			t.Fatalf("%d symbols are named %s", len(found), name)
		}
		return found[0]
	}
	for what, holds := range map[string]bool{
		"shared is external and starts at 3": one("shared").Storage == ir.External && one("shared").Initial.Int == 3,
		"zero is static and starts at 0":     one("zero").Storage == ir.Static && one("zero").Initial.Int == 0,
		"open has no known start":            one("open").Initial == nil,
		"third is read-only and rounded":     one("third").ReadOnly && one("third").Initial.Float == float64(float32(0.1)),
		"held escapes, and zero does not":    one("held").Escaped && !one("zero").Escaped,
		"an alias's target escapes":          one("target").Escaped,
		"only the callback escapes":          one("callback").Escaped && !one("f").Escaped,
		"weak is replaceable":                function(t, unit, "weak").Replaceable,
		"in keeps its qualifiers":            one("in").Type == ir.Type(ir.Pointer{Elem: ir.Float64, Const: true, Restrict: true}),
	} {
		if !holds {
			t.Errorf("want that %s", what)
		}
	}
}

func TestVisibility(t *testing.T) {
	// Each comment says whether the first v can be named there.
	const source = `/*no*/ int v; void f(void) { /*yes*/
		{ /*yes*/ int v; /*no*/ } /*yes*/
		{ typedef int v; /*no*/ } { enum { v }; /*no*/ } { extern int v; /*yes*/ }
		for (int v = 0;;) /*no*/ ; /*yes*/ } void g(int v) { /*no*/ }`
	unit := mustParse(t, source, Config{})
	for offset := range source {
		yes, no := strings.HasPrefix(source[offset:], "/*yes"), strings.HasPrefix(source[offset:], "/*no")
		if (yes || no) && unit.Visible(symbols(unit, "v")[0], offset) != yes {
			t.Errorf("wrong after %q", source[:offset])
		}
	}
}

func TestInterposableFunctions(t *testing.T) {
	library, program := map[string]string{"__PIC__": "2"}, map[string]string{"__PIC__": "2", "__PIE__": "2"}
	for _, test := range []struct {
		specifiers string
		macros     map[string]string
		want       bool
	}{
		{"", library, true},
		{"", program, false},
		{"static", library, false},
		{"inline", library, false},
		{`__attribute__((visibility("hidden")))`, library, false},
		{`__attribute__((visibility("default")))`, library, true},
	} {
		unit := mustParse(t, test.specifiers+" int f(int x) { return x; }", Config{Macros: test.macros})
		if got := function(t, unit, "f").Replaceable; got != test.want {
			t.Errorf("%q with %v: Replaceable = %v", test.specifiers, test.macros, got)
		}
	}
}
