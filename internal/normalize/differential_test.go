package normalize_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heddle/internal/analysis"
	"heddle/internal/ir"
	"heddle/internal/print"
)

// compareWithOriginal tests the package's contract: at any depth, the text of
// each run of statements that can be picked may be replaced by their IR.
func compareWithOriginal(t *testing.T, source string, unit *ir.Unit) {
	t.Helper()
	for i, sym := range unit.Symbols {
		if isInvented(sym) {
			sym.Name = fmt.Sprintf("%s_%d", sym.Name, i)
		}
	}
	dropShownArguments(unit)
	want := runCases(t, source, unit)
	for depth := 0; ; depth++ {
		var runs [][]ir.Stmt
		for _, fn := range unit.Functions {
			runs = append(runs, pickableRuns(fn.Body, depth)...)
		}
		if len(runs) == 0 {
			return
		}
		compareLines(t, fmt.Sprintf("output with depth %d replaced", depth), runCases(t, replaceRuns(source, runs), unit), want)
	}
}

// dropShownArguments removes, as a kernel does, the assignments to the parameters of inlined callees.
func dropShownArguments(unit *ir.Unit) {
	for _, fn := range unit.Functions {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if block, ok := s.(*ir.Block); ok {
				block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool {
					sym, _ := analysis.Definition(s)
					return sym != nil && sym.Storage == ir.Parameter && !slices.Contains(fn.Params, sym)
				})
			}
			return true
		})
	}
}

func isInvented(sym *ir.Symbol) bool { return sym.Scope == ir.Span{} && sym.IsAutomatic() }

// pickableRuns returns the longest runs of replaceable statements that lie in depth other such statements.
func pickableRuns(s ir.Stmt, depth int) [][]ir.Stmt {
	var runs [][]ir.Stmt
	block, isBlock := s.(*ir.Block)
	continuesRun := false
	for _, child := range ir.Children(s) {
		picked := isBlock && !block.Inline && child.Pos().End != 0 && isReplaceable(child)
		switch {
		case !picked:
			runs = append(runs, pickableRuns(child, depth)...)
		case depth > 0:
			runs = append(runs, pickableRuns(child, depth-1)...)
		case continuesRun:
			runs[len(runs)-1] = append(runs[len(runs)-1], child)
		default:
			runs = append(runs, []ir.Stmt{child})
		}
		continuesRun = picked
	}
	return runs
}

// isReplaceable reports whether s can be printed, and put in braces without hiding a declaration.
func isReplaceable(s ir.Stmt) bool {
	if block, ok := s.(*ir.Block); ok && block.Inline && len(block.Stmts) == 0 {
		return false // it declares a type or a static variable
	}
	return ir.Find(s, func(inner ir.Stmt) bool {
		switch inner := inner.(type) {
		case *ir.Declare:
			return inner.Symbol.Scope.End > s.Pos().End
		case *ir.Opaque:
			return true
		}
		return false
	}) == nil
}

func replaceRuns(source string, runs [][]ir.Stmt) string {
	slices.SortFunc(runs, func(a, b []ir.Stmt) int { return b[0].Pos().Start - a[0].Pos().Start })
	for _, run := range runs {
		text := print.Hosted(ir.Seq(append(undeclaredTemporaries(run), run...)...))
		source = source[:run[0].Pos().Start] + text + source[run[len(run)-1].Pos().End:]
	}
	return source
}

func undeclaredTemporaries(run []ir.Stmt) []ir.Stmt {
	var declarations []ir.Stmt
	declared := map[*ir.Symbol]bool{}
	ir.Walk(ir.Seq(run...), func(s ir.Stmt) bool {
		for _, sym := range analysis.Assigned(s) {
			loop, isLoop := s.(*ir.For)
			_, declares := s.(*ir.Declare)
			if isInvented(sym) && !declared[sym] && !declares && (!isLoop || !loop.Scoped) {
				declarations = append(declarations, &ir.Declare{Symbol: sym})
			}
			declared[sym] = true
		}
		return true
	})
	return declarations
}

func runCases(t *testing.T, source string, unit *ir.Unit) string {
	t.Helper()
	var calls strings.Builder
	for _, fn := range casesOf(unit) {
		fmt.Fprintf(&calls, "RUN(%s);", fn.Symbol.Name)
	}
	dir := t.TempDir()
	file, program := filepath.Join(dir, "cases.c"), filepath.Join(dir, "cases")
	writeFile(t, file, source+readFile(t, filepath.Join("testdata", "main.h"))+"int main(void) {"+calls.String()+"}\n")
	// The sanitizer shows that a rewrite adds no overflow; trapping needs no library.
	build := exec.Command("cc", "-w", "-fsanitize=signed-integer-overflow", "-fsanitize-undefined-trap-on-error", "-o", program, file)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := exec.Command(program).Output()
	if err != nil {
		t.Fatalf("%v after:\n%s", err, output[max(0, len(output)-200):])
	}
	return string(output)
}
