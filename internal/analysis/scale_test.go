package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"heddle/internal/ir"
	"heddle/internal/normalize"
)

// interpreter returns a function of about 8,000 lines: a loop around a switch, with a loop in each case.
func interpreter(index int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "static int state%d; static void run%[1]d(int n, long *a) { long *p = a; int last = 0;\n", index)
	text.WriteString("for (;;) switch (unknown()) {\n")
	for i := range 1000 {
		fmt.Fprintf(&text, `case %d: {
			int k = 0, size = n + %[1]d;
			long *fresh = malloc(size);
			for (int i = 0; i < size; i++)
				fresh[k++] = twice(i) + p[last];
			if (k > last) { last = k; state%[2]d++; }
			p = fresh;
			break; }
		`, i, index)
	}
	fmt.Fprintf(&text, "default: return; } } void start%d(long *a) { run%[1]d(5, a); }\n", index)
	return text.String()
}

func BenchmarkLargeUnit(b *testing.B) {
	source := "static int twice(int x) { return 2 * x; }\n"
	for i := range 31 {
		source += interpreter(i)
	}
	for b.Loop() {
		b.StopTimer()
		// The first pass only starts the clock, so that parsing is left out.
		p := analyze(b, source, func(*ir.Unit) { b.StartTimer() }, normalize.StructureGotos, normalize.FoldConstants,
			normalize.InlineHelpers, normalize.CountLoops, normalize.SubstituteInductions)
		for _, fn := range p.unit.Functions {
			ir.Walk(fn.Body, func(s ir.Stmt) bool {
				if loop, ok := s.(*ir.For); ok {
					p.LiveAfter(fn, loop, loop.Counter)
					p.RangeBefore(fn, loop, fn.Params[0])
					p.MayAlias(ir.Ref(fn.Params[1]), ir.Ref(fn.Params[1]))
				}
				return true
			})
		}
	}
}
