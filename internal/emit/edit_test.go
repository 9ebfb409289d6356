package emit

import (
	"slices"
	"strings"
	"testing"

	"heddle/internal/driver/ctext"
	"heddle/internal/ir"
)

// unmark takes the ‹ and › out of a text, and returns the span between them.
func unmark(marked string) ([]byte, ir.Span) {
	before, rest, _ := strings.Cut(marked, "‹")
	inside, after, _ := strings.Cut(rest, "›")
	return []byte(before + inside + after), ir.Span{Start: len(before), End: len(before + inside)}
}

func TestLocate(t *testing.T) {
	for _, test := range []struct{ original, expanded, whyNot string }{
		{"for (;;) a; ‹for (;;) B;› c;", "for (;;) a; ‹for (;;) b;› c;", ""},
		{"‹for (;;) SWAP(a,\nb);› c;", "‹for (;;) do { x; y; } while (0);›\nc;", ""},
		{"‹AT(s, 0) = 0;\nFOR(i) { a; }› b;", "‹s[0] = 0;\nfor (;;) { a; }› b;", ""},
		{"#line 50 \"g.y\"\n‹for (;;) a;›", "# 50 \"g.y\"\n‹for (;;) a;›", ""},
		{"‹for (;;) {\n#if A\na;\n#else\nb;\n#endif\n}›", "‹for (;;) {\n\na;\n\n\n\n}›", ""},
		{"TIMED(for (;;) a;);", "start(); ‹for (;;) a;› stop();", fromMacro},
		{"#include \"h.h\"\n", "# 1 \"h.h\" 1\n‹for (;;) a;›", inHeader},
		{"#if A\nfor (;;)\n#else\nwhile (1)\n#endif\na;", "\n‹for (;;)\n\n\n\na;›", acrossBranches},
	} {
		original, want := unmark(test.original)
		expanded, span := unmark(test.expanded)
		tokens, whyNot := newLocator("m.c", original, expanded).locate(span)
		if whyNot != test.whyNot || whyNot == "" && (tokens[0].Start != want.Start || tokens[len(tokens)-1].End() != want.End) {
			t.Errorf("%q: got %+v and %q, want %q", test.original, tokens, whyNot, test.whyNot)
		}
	}
}

func editSpan(text []byte, span ir.Span, pinned bool) (edited []byte, ok bool) {
	statements, whyNot := newLocator("m.c", text, text).locate(span)
	if whyNot != "" {
		return nil, false
	}
	return newDocument("m.c", text).edit("k.h", []insertion{{statements, "if (!k()) {", "}"}}, pinned), true
}

func TestEdit(t *testing.T) {
	for _, test := range []struct {
		name, marked, want string
		pinned             bool
	}{
		{name: "comments",
			marked: "/* m */\n\nf() {\n  // why\n  ‹for (;;)\n#if 1\n\n    a;\n#endif\n#if 0\n#endif\n  b;› // end\n  c;\n}\n",
			want:   "/* m */\n\n#include \"k.h\"\n\nf() {\n  // why\n  if (!k()) {\n    for (;;)\n#if 1\n\n      a;\n#endif\n#if 0\n#endif\n    b; // end\n  }\n  c;\n}\n"},
		{name: "encoding",
			marked: ctext.BOM + "#include <a.h> /* \xe9 */\r\n\r\nf() {\r\n\t‹for (;;)\r\n\t\tp(\"a\\\r\nb\");›\r\n}",
			want:   ctext.BOM + "#include <a.h> /* \xe9 */\r\n#include \"k.h\"\r\n\r\nf() {\r\n\tif (!k()) {\r\n\t\tfor (;;)\r\n\t\t\tp(\"a\\\r\nb\");\r\n\t}\r\n}"},
		{name: "shared line", pinned: true,
			marked: "f() { ‹for (;;) a;› b; }\n",
			want:   "#line 1 \"m.c\"\n#include \"k.h\"\n\n#line 1\nf() {\n    if (!k()) {\n#line 1\n        for (;;) a;\n    }\n#line 1\nb; }\n"},
	} {
		text, span := unmark(test.marked)
		if got, _ := editSpan(text, span, test.pinned); string(got) != test.want {
			t.Errorf("%s:\ngot  %q\nwant %q", test.name, got, test.want)
		}
	}
}

// FuzzEdit checks that a pinned edit leaves every token of the original on its line.
func FuzzEdit(f *testing.F) {
	f.Add("#include <a.h>\nf() {\n  if (a) ‹for (;;) { b; }› /* c\n */ else d;\n}")
	f.Add("‹#pragma x\ndo a; while (b); c: d;›")
	f.Fuzz(func(t *testing.T, marked string) {
		text, span := unmark(marked)
		edited, ok := editSpan(text, span, true)
		// Splices and lone carriage returns can defeat the editor; emit's check with the real preprocessor catches those.
		if !ok || strings.ContainsAny(marked, "\\\r") {
			return
		}
		rest := ctext.Code("copy.c", edited)
		for _, token := range ctext.Code("m.c", text) {
			i := slices.IndexFunc(rest, func(t ctext.Token) bool { return t.Kind == token.Kind && positionOf(t) == positionOf(token) })
			if i < 0 {
				t.Fatalf("%+v is missing from %q", token, edited)
			}
			rest = rest[i+1:]
		}
	})
}
