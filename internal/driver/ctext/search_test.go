package ctext

import (
	"slices"
	"strings"
	"testing"
)

func TestLoops(t *testing.T) {
	const text = "for (;;) while (a) b; do c; while (d); do { e; } while (0); p(\"for\");\n# 1 \"s.h\" 3\nfor (;;);"
	var got []string
	for _, loop := range Loops(Code("", []byte(text))) {
		got = append(got, text[loop[0].Start:loop[len(loop)-1].End()])
	}
	if want := []string{"for (;;) while (a) b;", "while (a) b;", "do c; while (d);"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// In each pair, ‹ and › are around the tokens that are sought and found.
func TestCounterpart(t *testing.T) {
	plain := strings.NewReplacer("‹", "", "›", "")
	for expanded, original := range map[string]string{
		"u[i] = ‹u[i]› + u[i];":        "u[i] = ‹u[ i ]› + u[i];",
		"u[(i)*n] = ‹u[v[i]][9 - 1]›;": "u[AT(i)] = ‹u[V(i)][N - 1]›;",
		"x[‹p->k[i]›]++;":              "x[‹p->k[i]›]++;",
		"‹printf(a,›":                  "‹printf(a,›",
		"‹u[i]› = u[i - 1];":           "U(i) = u[i - 1];",
	} {
		tokens := Code("", []byte(plain.Replace(expanded)))
		first, end := IndexAt(tokens, strings.Index(expanded, "‹")), IndexAt(tokens, strings.Index(expanded, "›")-len("‹"))
		got := plain.Replace(original)
		written := Code("", []byte(got))
		if first, end, ok := Counterpart(written, tokens, first, end); ok {
			from, to := written[first].Start, written[end-1].End()
			got = got[:from] + "‹" + got[from:to] + "›" + got[to:]
		}
		if got != original {
			t.Errorf("%s: got %s, want %s", expanded, got, original)
		}
	}
}
