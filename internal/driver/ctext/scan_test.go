package ctext

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	for text, want := range map[string][]string{
		BOM + "for(x1)":                   {"for", "(", "x1", ")"},
		`"a\"/*" '\'' b`:                  {`"a\"/*"`, `'\''`, "b"},
		"a // b \\\r\n c\r\nd":            {"a", "// b \\\r\n c", "d"},
		"/* a */ #if x /* \n */ \\\ny\nz": {"/* a */", "#if x /* \n */ \\\ny", "z"},
		"a # b":                           {"a", "#", "b"},
		"don't\nstop /* open":             {"don", "'t", "stop", "/* open"},
	} {
		var got []string
		for token := range Scan("", []byte(text)) {
			got = append(got, token.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPositions(t *testing.T) {
	const text = "a /*\n*/ b \\\n c\n# 7 \"s.h\" 1 3 4\nd\n# 20 \"caf\\303\\251 \\\"3\\\".c\" 2\n\ne\n#line 40\nf"
	var got []string
	for _, token := range Code("m.c", []byte(text)) {
		got = append(got, fmt.Sprint(token.Text, "@", token.File, ":", token.Line, " ", token.System))
	}
	want := []string{"a@m.c:1 false", "b@m.c:2 false", "c@m.c:3 false", "d@s.h:7 true", `e@café "3".c:21 false`, `f@café "3".c:40 false`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzScan checks that the tokens and the white space between them make up the text.
func FuzzScan(f *testing.F) {
	f.Add("# 1 \"a\\\n.c\" 3\nfor (;;) /* x */ '\\\r\n' // y")
	f.Fuzz(func(t *testing.T, text string) {
		var gaps strings.Builder
		end := 0
		for token := range Scan("", []byte(text)) {
			if token.Text == "" || token.Text != text[token.Start:token.End()] {
				t.Fatalf("bad token %+v", token)
			}
			gaps.WriteString(text[end:token.Start])
			end = token.End()
		}
		if lost := strings.Trim(strings.TrimPrefix(gaps.String()+text[end:], BOM), " \t\n\v\f\r\\"); lost != "" {
			t.Errorf("%q is in no token", lost)
		}
	})
}

func FuzzQuote(f *testing.F) {
	f.Add("dir\\a \"b\"\xe9.c")
	f.Fuzz(func(t *testing.T, name string) {
		if marker, ok := (Token{Kind: Directive, Text: "#line 1 " + Quote(name)}).Marker(); !ok || marker != (Marker{Line: 1, File: name}) {
			t.Errorf("%q is read back as %+v", name, marker)
		}
	})
}
