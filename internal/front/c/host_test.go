package c

import (
	"os/exec"
	"strings"
	"testing"

	"heddle/internal/ir"
)

// eachCompiler runs a subtest for each host compiler.
func eachCompiler(t *testing.T, test func(t *testing.T, compiler string)) {
	for _, compiler := range []string{"gcc", "clang-19"} {
		t.Run(compiler, func(t *testing.T) {
			if _, err := exec.LookPath(compiler); err != nil {
				t.Fatalf("%s is not installed; `make test` installs it", compiler)
			}
			test(t, compiler)
		})
	}
}

func runTool(t *testing.T, tool, input string, args ...string) []byte {
	t.Helper()
	var diagnostics strings.Builder
	cmd := exec.Command(tool, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &diagnostics
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", tool, args, err, &diagnostics)
	}
	return out
}

func hostConfig(t *testing.T, compiler string, flags ...string) Config {
	t.Helper()
	macros := map[string]string{}
	for line := range strings.Lines(string(runTool(t, compiler, "", append(flags, "-dM", "-E", "-xc", "-")...))) {
		name, value, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "#define ")), " ")
		macros[name] = value
	}
	return Config{Macros: macros}
}

// mustParse parses preprocessed text, and checks the IR and its spans.
func mustParse(t *testing.T, text string, cfg Config) *ir.Unit {
	t.Helper()
	unit, refusal := parse("test.c", []byte(text), cfg)
	if refusal != nil {
		t.Fatalf("%s:%d: %v", refusal.At.File, refusal.At.Line, refusal)
	}
	listed := map[*ir.Symbol]bool{}
	for _, sym := range unit.Symbols {
		listed[sym] = true
	}
	for _, fn := range unit.Functions {
		if err := ir.Verify(fn); err != nil {
			t.Error(err)
		}
		ir.VisitExprs(fn.Body, func(e ir.Expr) {
			if sym := ir.SymbolOf(e); sym != nil && !listed[sym] {
				t.Errorf("line %d: the unit does not list %s", e.Pos().Line, sym.Name)
			}
		})
		checkSpans(t, text, fn.Body)
	}
	return unit
}

// checkSpans requires that the statements of each source block follow each other, and end as statements do.
func checkSpans(t *testing.T, text string, body *ir.Block) {
	t.Helper()
	ir.Walk(body, func(s ir.Stmt) bool {
		block, ok := s.(*ir.Block)
		if !ok || block.Inline {
			return true
		}
		offset := block.Span.Start
		for _, child := range block.Stmts {
			span := child.Pos()
			if span.Start < offset || span.End > block.Span.End || !strings.ContainsAny(text[span.End-1:span.End], ";}:\n") {
				t.Errorf("%s:%d: bad span %q", span.File, span.Line, text[span.Start:span.End])
			}
			offset = span.End
		}
		return true
	})
}

func function(t *testing.T, unit *ir.Unit, name string) *ir.Function {
	t.Helper()
	for _, fn := range unit.Functions {
		if fn.Symbol.Name == name {
			return fn
		}
	}
	t.Fatalf("no function %s", name)
	return nil
}

func opaques(fn *ir.Function) []*ir.Opaque {
	var all []*ir.Opaque
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		if step, ok := s.(*ir.Opaque); ok {
			all = append(all, step)
		}
		return true
	})
	return all
}
