package normalize_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heddle/internal/analysis"
	"heddle/internal/front/c"
	"heddle/internal/ir"
	"heddle/internal/normalize"
	"heddle/internal/print"
)

// Each file in testdata holds cases: external functions of the type
// long f(int n, int m, long *a). Run with UPDATE=1 to rewrite the golden files.
func TestPasses(t *testing.T) {
	tests := []struct {
		name   string
		passes []func(*ir.Unit)
	}{
		{"inline", []func(*ir.Unit){normalize.InlineHelpers, normalize.CountLoops}},
		{"count", []func(*ir.Unit){normalize.CountLoops}},
		{"induction", []func(*ir.Unit){normalize.CountLoops, normalize.SubstituteInductions}},
		{"recount", []func(*ir.Unit){normalize.CountLoops, normalize.SubstituteInductions}},
		{"goto", []func(*ir.Unit){normalize.StructureGotos, normalize.CountLoops}},
		{"calls", []func(*ir.Unit){normalize.InlineHelpers, normalize.ExpandBlockCalls, normalize.CountLoops, normalize.SubstituteInductions}},
		{"constant", []func(*ir.Unit){normalize.FoldConstants, normalize.InlineHelpers, normalize.CountLoops}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			source := readFile(t, filepath.Join("testdata", test.name+".c"))
			unit := normalized(t, source, test.passes...)
			compareWithGolden(t, filepath.Join("testdata", test.name+".golden"), print.File("", "", casesOf(unit)))
			compareWithOriginal(t, source, unit)
		})
	}
}

func casesOf(unit *ir.Unit) []*ir.Function {
	return slices.DeleteFunc(slices.Clone(unit.Functions), func(fn *ir.Function) bool { return fn.Symbol.Storage != ir.External })
}

func normalized(t *testing.T, source string, passes ...func(*ir.Unit)) *ir.Unit {
	t.Helper()
	unit, err := c.Parse("test.c", []byte(source), c.Config{Readers: analysis.Readers})
	if err != nil {
		t.Fatal(err)
	}
	for _, pass := range passes {
		pass(unit)
		for _, fn := range unit.Functions {
			if err := ir.Verify(fn); err != nil {
				t.Fatal(err)
			}
		}
	}
	return unit
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func compareWithGolden(t *testing.T, path, got string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		writeFile(t, path, got)
	}
	compareLines(t, path, got, readFile(t, path))
}

func compareLines(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s, line %d: got %q, want %q", what, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

func TestNestedLoopsStayPickable(t *testing.T) {
	const inner = "for (int j = 0; j < n; j++) a[j] = 0;"
	tests := []struct {
		name, body string
		want       bool
	}{
		{"after a continue", "for (int i = 0; i < n; i++) { if (a[i]) continue; " + inner + " }", true},
		{"in a while", "while (k < n) { " + inner + " k++; }", true},
		{"beside an inlined call", "for (int i = 0; i < n; i++) if (twice(i) > k) " + inner, true},
		{"beside an induction", "for (int i = 0; i < n; i++) { " + inner + " a[k++] = 1; }", true},
		{"under an induction", "for (int i = 0; i < n; i++) { if (k) { " + inner + " } k++; }", true},
		{"in a do loop", "do { if (k) { " + inner + " } } while (++k < 9);", true},
		{"under a pointer that it uses", "for (long *end = a + k; a < end; a += n) " + inner, true},
		{"in an inlined callee", "for (int i = 0; i < n; i++) clear(n, a);", false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			source := "static int twice(int x) { return 2 * x; } static void clear(int n, long *a) { " + inner + " }" +
				"void f(int n, int k, long *a) { " + test.body + " }"
			unit := normalized(t, source, normalize.InlineHelpers, normalize.CountLoops, normalize.SubstituteInductions)
			got := false
			for depth := range 4 {
				for _, run := range pickableRuns(casesOf(unit)[0].Body, depth) {
					got = got || slices.ContainsFunc(run, func(s ir.Stmt) bool { return source[s.Pos().Start:s.Pos().End] == inner })
				}
			}
			if got != test.want {
				t.Errorf("pickable = %v, want %v", got, test.want)
			}
		})
	}
}

func TestInliningIsBounded(t *testing.T) {
	var source strings.Builder
	source.WriteString("static long f0(long x) { return x * x + 1; }\n")
	for i := range 40 {
		fmt.Fprintf(&source, "static long f%d(long x) { return f%d(f%[2]d(x)); }\n", i+1, i)
	}
	source.WriteString("void f(long *a) { for (int i = 0; i < 9; i++) {" + strings.Repeat("a[i] = f40(f4(a[i]));", 1000) + "} }")
	unit := normalized(t, source.String(), normalize.InlineHelpers)
	nodes := 0
	ir.VisitExprs(casesOf(unit)[0].Body, func(ir.Expr) { nodes++ })
	if nodes > 60000 {
		t.Errorf("the caller grew to %d expressions", nodes)
	}
}
