package skelgen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"heddle/internal/compile"
	"heddle/internal/ir"
	"heddle/internal/remark"
	"heddle/skel/kernel"
)

// generator holds the state of one file.
type generator struct {
	*packages.Package
	device   *compile.GoPackage
	mentions map[*types.Var][]inspector.Cursor
	calls    []*call
	callAt   map[*ast.CallExpr]*call
	// taken has the names that the file may not declare.
	taken *types.Scope
	// imported holds the paths of the packages that the file may name, and kernel its name for the library's.
	imported map[string]string
	kernel   string
	loops    []string
	// copies declares a function for each of the literals in copyNames, and copyEntries register those.
	copies      string
	copyNames   map[*ast.FuncLit]string
	copyEntries []string
}

// generate returns a package's file, or nil if it calls no skeleton.
func generate(p *packages.Package, taken *types.Scope, report io.Writer) ([]byte, error) {
	g := &generator{
		Package: p, device: compile.NewGoPackage(p), mentions: map[*types.Var][]inspector.Cursor{}, callAt: map[*ast.CallExpr]*call{}, imported: map[string]string{},
		copyNames: map[*ast.FuncLit]string{}, taken: taken,
	}
	if g.findCalls(); len(g.calls) == 0 {
		return nil, nil
	}
	g.kernel = g.importing(kernelPath, "kernel")
	// In the source, a chain runs from the call that ends first.
	byEnd := slices.SortedFunc(slices.Values(g.calls), func(a, b *call) int { return comparePositions(g.Fset, a.End(), b.End()) })
	var reported []string
	for _, c := range byEnd {
		if c.kind == 0 || p.TypesInfo.Types[c.Args[len(c.Args)-1]].IsNil() {
			continue
		}
		line, err := g.compile(c)
		if err != nil {
			return nil, err
		}
		if line != "" && !slices.Contains(reported, line) {
			reported = append(reported, line)
			fmt.Fprintln(report, line)
		}
	}
	// The loops' variables must hide no package that a later loop names.
	for _, c := range g.calls {
		if c.name != "" {
			g.typeName(c.signature)
		}
	}
	for _, c := range slices.Backward(byEnd) {
		g.addLoops(c)
	}
	slices.Reverse(g.loops)
	return g.text()
}

// comparePositions goes by the files' names, since they are parsed in any order.
func comparePositions(files *token.FileSet, a, b token.Pos) int {
	return cmp.Or(cmp.Compare(files.File(a).Name(), files.File(b).Name()), cmp.Compare(a, b))
}

// compile gives a call its function for devices, or returns the line that says why there is none.
func (g *generator) compile(c *call) (line string, err error) {
	function := c.Args[len(c.Args)-1]
	name := types.ExprString(function)
	if _, isLiteral := ast.Unparen(function).(*ast.FuncLit); isLiteral {
		name = "the function literal"
	}
	at, reason := function.Pos(), "is not a function that is known here, such as a declared one or a literal"
	if c.known {
		if c.name = g.functionName(c.callee, c.signature); c.callee.Literal != nil && c.kind != kernel.SortFunc {
			c.name = g.copyOf(c)
		}
		if c.entry, err = g.device.Add(c.callee, g.Fset.Position(at)); err == nil {
			hidden := slices.IndexFunc(c.entry.Variables, func(v compile.GoVariable) bool { return !g.canName(v.Var) })
			if hidden < 0 {
				return "", nil
			}
			reason, c.entry = fmt.Sprintf("reads %s, which is not in every build", c.entry.Variables[hidden].Var.Name()), nil
		} else if refusal, ok := errors.AsType[*remark.Refusal](err); ok {
			if reason = refusal.Reason; g.fileAt(token.Pos(refusal.At.Start)) != nil {
				at = token.Pos(refusal.At.Start)
			}
		} else if reason = "has met a fault in Heddle: " + err.Error(); os.Getenv("HEDDLE_STRICT") == "1" {
			return "", err
		}
	}
	if c.callee.Literal != nil && g.Fset.Position(at).Line != g.Fset.Position(c.callee.Literal.Pos()).Line {
		name += fmt.Sprintf(" on line %d", g.Fset.Position(c.callee.Literal.Pos()).Line)
	}
	return fmt.Sprintf("%s: %s cannot run on a device: it %s", shortened(g.Fset.Position(at).String()), name, reason), nil
}

func (g *generator) text() ([]byte, error) {
	source, typeNames := g.device.Source()
	origins, err := g.origins()
	if err != nil {
		return nil, err
	}
	var functions, sites []string
	for _, c := range g.calls {
		if text := g.function(c, typeNames); text != "" && !slices.Contains(functions, text) {
			functions = append(functions, text)
		}
		if text := g.site(c); text != "" && !slices.Contains(sites, text) {
			sites = append(sites, text)
		}
	}
	body := fmt.Sprintf("func init() {\n%s.Register(&%[1]s.Package{\n", g.kernel)
	for _, field := range []struct {
		name, of string
		items    []string
	}{{"Loops", "Loop", g.loops}, {"Copies", "Copy", g.copyEntries}, {"Sites", "Site", sites}, {"Functions", "Function", functions}, {"Origins", "Origin", origins}} {
		if len(field.items) > 0 {
			body += fmt.Sprintf("%s: []%s.%s{\n%s},\n", field.name, g.kernel, field.of, strings.Join(field.items, ""))
		}
	}
	if body += fmt.Sprintf("Source: `\n%s`,\n})\n}\n", source); g.copies != "" {
		body += "\n// The loops call these copies in place of function literals, as long as those compile to the same instructions.\n" + g.copies
	}
	imports, err := g.importsOf(body)
	if err != nil {
		return nil, err
	}
	return format.Source(fmt.Appendf(nil, "%s\npackage %s\n\nimport (\n%s)\n\n%s", header, g.Name, imports, body))
}

// site returns the entry for how often the result of a call is used. Calls that the library cannot tell apart share one.
func (g *generator) site(c *call) string {
	at := g.Fset.Position(c.Lparen)
	use, alone := c.use, true
	for _, other := range g.calls {
		if there := g.Fset.Position(other.Lparen); there.Line != at.Line || there.Filename != at.Filename || other.kind == kernel.Reduce {
			continue
		}
		if alone = alone && other.use == c.use; other.name == c.name && use != kernel.Again && other.use != kernel.Once {
			use = other.use
		}
	}
	if c.kind == kernel.Reduce || use == kernel.Unknown && (alone || c.name == "") {
		return ""
	}
	code := ""
	if !alone && c.name != "" {
		code = fmt.Sprintf(", Code: %s.CodeOf(%s)", g.kernel, c.name)
	}
	uses := [...]string{kernel.Unknown: "Unknown", kernel.Once: "Once", kernel.Again: "Again"}
	return fmt.Sprintf("{File: %q, Line: %d, Use: %s.%s%s},\n", filepath.Base(at.Filename), at.Line, g.kernel, uses[use], code)
}

// function returns the entry for a call's function on devices.
func (g *generator) function(c *call, typeNames map[ir.Type]string) string {
	if c.entry == nil {
		return ""
	}
	typeOf := func(t compile.GoType) string {
		size, _, _ := ir.Layout(t.Elem)
		if t.View != nil {
			return fmt.Sprintf("{Name: %q, Size: %d, View: %q}", typeNames[t.Elem], size, typeNames[t.View])
		}
		return fmt.Sprintf("{Name: %q, Size: %d}", typeNames[t.Elem], size)
	}
	text := fmt.Sprintf("{\nCode: %s.CodeOf(%s),", g.kernel, c.name)
	if c.name == "" || c.callee.Literal != nil {
		text = fmt.Sprintf("{\nLines: %s.Lines{%s},", g.kernel, g.linesOf(token.Pos(c.entry.Span.Start), c.callee.Literal))
	}
	text += fmt.Sprintf(" Name: %q, Work: %d,", c.entry.Symbol.Name, c.entry.Work)
	if c.entry.MayPanic {
		text += " MayPanic: true,"
	}
	if c.entry.Inexact {
		text += " Inexact: true,"
	}
	var signature []string
	for _, t := range c.entry.Types {
		signature = append(signature, typeOf(t))
	}
	text += fmt.Sprintf("\nTypes: []%s.Type{%s},\n", g.kernel, strings.Join(signature, ", "))
	if len(c.entry.Variables) > 0 {
		text += fmt.Sprintf("Variables: []%s.Variable{\n", g.kernel)
		for _, v := range c.entry.Variables {
			reader := "BytesOf"
			if v.Type.View != nil {
				reader = "ElementsOf"
			}
			text += fmt.Sprintf("{Type: %s.Type%s, Reader: %[1]s.%[3]s(&%s)},\n", g.kernel, typeOf(v.Type), reader, g.objectName(v.Var))
		}
		text += "},\n"
	}
	return text + "},\n"
}
