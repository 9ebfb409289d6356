package driver

import (
	"fmt"
	"strings"
	"testing"

	"heddle/internal/compile"
	"heddle/internal/driver/ctext"
	"heddle/internal/ir"
)

func TestRewritingKeepsPositions(t *testing.T) {
	const body = "a;\n#pragma GCC ivdep\nb;\nc; d;\ne;\n"
	for _, opening := range []string{"", "# 1 \"m.c\"\n", "# 0 \"m.c\"\n# 1 \"/dir//\"\n# 0 \"<built-in>\"\n# 1 \"m.c\"\n"} {
		text := opening + body
		seam := func(from, to string) compile.Seam {
			span := ir.Span{Start: strings.Index(text, from), End: strings.Index(text, to) + len(to)}
			return compile.Seam{Span: span, Before: "(\n(", After: ")\n)"}
		}
		rewritten := declare("m.c", Stitch([]byte(text), []compile.Seam{seam("#pragma", "b;"), seam("d;", "d;")}), "x\ny")
		var got []string
		for _, token := range ctext.Code("temporary.i", rewritten) {
			if token.Kind != ctext.Punct {
				got = append(got, fmt.Sprintf("%s@%s:%d", token.Text, token.File, token.Line))
			}
		}
		const want = "x@<heddle>:1 y@<heddle>:2 a@m.c:1 #pragma GCC ivdep@m.c:2 b@m.c:3 c@m.c:4 d@m.c:4 e@m.c:5"
		if firstLine, _, _ := strings.Cut(string(rewritten), "\n"); strings.Join(got, " ") != want || !strings.HasSuffix(firstLine, `"m.c"`) {
			t.Errorf("got %q from:\n%s", got, rewritten)
		}
	}
}

func TestMayLoop(t *testing.T) {
	for text, want := range map[string]bool{
		"void f(void) { a: goto a; }":                        true,
		`char *format = "for"; /* while */`:                  false,
		"# 1 \"s.h\" 1 3\nfor(;;);\n# 2 \"m.c\" 2\nint x;":   false,
		"# 1 \"s.h\" 1 3\nint x;\n# 2 \"m.c\" 2\nwhile (1);": true,
	} {
		if got := mayLoop([]byte(text)); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
