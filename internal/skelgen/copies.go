package skelgen

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

// copyOf returns the name of a function that has the text of a call's literal, or nothing if that uses what only its own place can name.
func (g *generator) copyOf(c *call) string {
	literal := c.callee.Literal
	if name, made := g.copyNames[literal]; made {
		return name
	}
	at := g.Fset.Position(literal.Pos())
	text, movable := g.moved(literal)
	if !movable || !g.canSpell(c.signature) {
		return ""
	}
	name := g.fresh(fmt.Sprint("skelLiteral", len(g.copyNames)+1))
	if g.ForTest != "" {
		name = g.fresh(fmt.Sprint("skelTestLiteral", len(g.copyNames)+1))
	}
	g.copyNames[literal] = name
	twin := g.fresh(name + "Twin")
	g.copyEntries = append(g.copyEntries,
		fmt.Sprintf("{Func: %s.ValueOf(%s), Twin: %[1]s.ValueOf(%[3]s), Of: %[1]s.Lines{%[4]s}},\n", g.kernel, name, twin, g.linesOf(literal.Pos(), literal)))
	for _, declared := range []string{name, twin} {
		// The directive gives a panic the literal's own position. Linters take its other form for a comment in the user's file.
		g.copies += fmt.Sprintf("\nfunc %s /*line %s:%d*/ %s\n", declared, filepath.Base(at.Filename), at.Line, strings.TrimPrefix(text, "func"))
	}
	return name
}

// moved returns a literal's text with the generated file's names for packages, if it would mean the same there.
func (g *generator) moved(literal *ast.FuncLit) (text string, movable bool) {
	file := g.Fset.File(literal.Pos())
	source, err := os.ReadFile(file.Name())
	if err != nil || !g.isInEveryBuild(literal.Pos()) || len(source) != file.Size() || g.Fset.Position(literal.Pos()).Filename != file.Name() {
		return "", false
	}
	done, selected, own := literal.Pos(), map[*ast.Ident]bool{}, map[string]bool{}
	for node := range ast.Preorder(literal) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			selected[selector.Sel] = true
		}
		name, _ := node.(*ast.Ident)
		if g.TypesInfo.Defs[name] != nil {
			own[name.Name] = true
		}
		switch object := g.TypesInfo.Uses[name].(type) {
		case nil:
		case *types.PkgName:
			ours := g.importing(object.Imported().Path(), object.Name())
			if own[ours] || ours == "C" {
				return "", false
			}
			text, done = text+string(source[file.Offset(done):file.Offset(name.Pos())])+ours, name.End()
		default:
			isOwn, dotted := literal.Pos() <= object.Pos() && object.Pos() < literal.End(), object.Pkg() != g.Types && object.Parent() != nil && !selected[name]
			if !isOwn && object.Pkg() != nil && (dotted || !g.canName(object)) {
				return "", false
			}
		}
	}
	return text + string(source[file.Offset(done):file.Offset(literal.End())]), true
}
