package syntax_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"heddle/internal/front/fortran"
	"heddle/internal/front/fortran/syntax"
)

var (
	free  = syntax.Form{Width: 132}
	fixed = syntax.Form{Fixed: true, Width: 72}
)

func parse(text string, form syntax.Form) (*syntax.File, error) {
	source, err := syntax.Load("test", []byte(text), form, func(name string) (string, []byte, error) {
		if name == "missing" {
			return "", nil, errors.New("missing was not found")
		}
		return name, []byte("      include '" + strings.TrimPrefix(name, "x") + "'\n"), nil
	})
	if err != nil {
		return nil, err
	}
	return syntax.Parse(source)
}

func mustParse(t *testing.T, text string, form syntax.Form) *syntax.File {
	t.Helper()
	file, err := parse(text, form)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return file
}

func bracketed(e syntax.Expr) string {
	switch e := e.(type) {
	case nil:
		return ""
	case *syntax.Name:
		return e.Name
	case *syntax.Number:
		return e.Digits
	case *syntax.Operation:
		return "(" + bracketed(e.X) + string(e.Op) + bracketed(e.Y) + ")"
	}
	return "?"
}

func TestOperatorsBindAsInGfortran(t *testing.T) {
	for text, want := range map[string]string{
		"a-b-c":                     "((a-b)-c)",
		"a**b**c":                   "(a**(b**c))",
		"-a**2":                     "(-(a**2))",
		"-a*b+c":                    "((-(a*b))+c)",
		"a*-b/c":                    "((a*(-b))/c)",
		"a**-b*c":                   "((a**(-b))*c)",
		"1.EQ.i.AND.2.E1.lt.x":      "((1==i).and.(2.e1<x))",
		".not.a.and.b.or.c.neqv.d":  "((((.not.a).and.b).or.c).neqv.d)",
		"a + &\n! comment\n & b*.5": "(a+(b*.5))",
	} {
		assign, _ := mustParse(t, "x = "+text+"\nend", free).Units[0].Body.Stmts[0].(*syntax.Assign)
		if got := bracketed(assign.Value); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestStatementsAreToldApart(t *testing.T) {
	for _, c := range []struct {
		form       syntax.Form
		text, want string
	}{
		{fixed, "      DO 10 I = 1.5", "Assign"},
		{fixed, "      DO 10 I = 1,5\n      DO 10 J = 1,5\n   10 X = 1\n      Y = 2", "Do Do Assign Assign"},
		{fixed, "\tX = 1 +\n\t1 2\nC     Y = 1\n      CALL F(3H;!', 1)", "Assign Call"},
		{fixed, fmt.Sprintf("%-72s; Y = 1", "      X = 1"), "Assign"},
		{fixed, "      REAL*8 H\n      IF (H) 1, 1, 1\n    1 END FILE 3", "Declaration Goto Action"},
		{free, "if(1) = 2; if (a) if(1) = 2; end = 1; print *, 'a;b!'; real = 1", "Assign If Assign Assign Action Assign"},
		{free, "\ufeffa: do\r\nwhere (m) x = 1\r\nexit a\r\nend do a\r", "Do If Assign Leave"},
		{free, "!$ x = 1\ny = 2", "Assign"},
		{syntax.Form{OpenMP: true}, "!$ x = 1\ny = 2", "Assign Assign"},
	} {
		var kinds []string
		syntax.Walk(func(s syntax.Stmt) { kinds = append(kinds, strings.TrimPrefix(fmt.Sprintf("%T", s), "*syntax.")) },
			mustParse(t, c.text+"\n      end", c.form).Units[0].Body.Stmts...)
		if got := strings.Join(kinds, " "); got != c.want {
			t.Errorf("%q has %s, want %s", c.text, got, c.want)
		}
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		"x = 1\nsync all\nend":            "cannot read this statement",
		"do i = 1, 2":                     "ends inside a construct",
		"include 'xmissing'":              "missing was not found",
		"include 'itself'":                "levels of INCLUDE",
		"x = " + strings.Repeat("(", 999): "nested more than",
	} {
		if _, err := parse(text, syntax.Form{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

func TestInsertionsKeepLabelsAndColumns(t *testing.T) {
	file := mustParse(t, "10 x = 1; y = 2\nend\n", free)
	first := file.Units[0].Body.Stmts[0].Header()
	got := file.Insert([]syntax.Insertion{{At: first.Start, Lines: "before\n"}, {At: first.End, Follows: true, Lines: "after\n"}}, false)
	if want := "10 continue\nbefore\n   x = 1\nafter\n          y = 2\nend\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzRead checks that any text is either lowered or refused.
func FuzzRead(f *testing.F) {
	seeds, _ := filepath.Glob("../../../../test/testdata/fortran/*.[fF]*")
	for _, seed := range seeds {
		text, err := os.ReadFile(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text), filepath.Ext(seed) == ".f")
	}
	for _, text := range []string{
		"real a(9), b(3,3); a(2:) = sum(b, 1)*cshift(a, 1) + size(b, dim=2)",
		"integer, parameter :: k(2) = [(i, i=1,2)]; real(kind(1d0)) x(k(2)); data x /2*1./; forall (i=1:2) x(i) = max(i, 1)**2",
		"type t; real, pointer :: p(:); end type; type(t) a; associate (b => a%p); where (b > 0) b = 1; end associate",
		"real a(2), m(2,2); a = a/a(m)",
		"common /c/ a(2); equivalence (a, b); f(x) = x; do 1 i = 1, 2; goto (1) i; 1 a(i) = f(b)",
	} {
		f.Add(text+"\nend\n", false)
	}
	f.Fuzz(func(_ *testing.T, text string, isFixed bool) {
		file, err := parse(text, map[bool]syntax.Form{false: free, true: fixed}[isFixed])
		if err == nil {
			_, _ = fortran.Read("test", []*syntax.File{file}, fortran.Config{Integer: 4, Real: 4, Double: 8, Module: func(string) ([]byte, error) { return nil, os.ErrNotExist }})
		}
	})
}
