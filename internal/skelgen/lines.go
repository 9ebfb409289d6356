package skelgen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

// linesOf returns the fields that say where a function is. A literal's first instruction is on one of those lines.
func (g *generator) linesOf(start token.Pos, literal *ast.FuncLit) string {
	lines := func(node ast.Node, body *ast.BlockStmt) (first token.Position, last int) {
		end := body.Lbrace
		if len(body.List) > 0 {
			end = body.List[len(body.List)-1].End()
		}
		return g.Fset.Position(node.Pos()), g.Fset.Position(end).Line
	}
	file := g.fileAt(start)
	if file == nil {
		return ""
	}
	for _, declaration := range file.Decls {
		function, isFunction := declaration.(*ast.FuncDecl)
		if start < declaration.Pos() || start >= declaration.End() {
			continue
		}
		if literal == nil {
			first, last := lines(function, function.Body)
			return fmt.Sprintf("File: %q, First: %d, Last: %d", filepath.Base(first.Filename), first.Line, last)
		}
		first, last := lines(literal, literal.Body)
		text := fmt.Sprintf("File: %q, First: %d, Last: %d", filepath.Base(first.Filename), first.Line, last)
		for node := range ast.Preorder(declaration) {
			if other, ok := node.(*ast.FuncLit); ok && isFunction && other != literal && g.Fset.Position(other.Pos()).Line == first.Line {
				return text + fmt.Sprintf(", Symbol: %q", g.symbolOf(function, literal))
			}
		}
		return text
	}
	return ""
}

// symbolOf returns the linker's name for a literal, which counts those of the function around it.
func (g *generator) symbolOf(function *ast.FuncDecl, literal *ast.FuncLit) string {
	symbol := function.Name.Name + ".func"
	if function.Recv != nil {
		receiver := types.ExprString(function.Recv.List[0].Type)
		if strings.HasPrefix(receiver, "*") {
			receiver = "(" + receiver + ")"
		}
		symbol = receiver + "." + symbol
	}
	for around := function.Body; ; symbol += "." {
		count := 0
		var holder *ast.FuncLit
		ast.Inspect(around, func(node ast.Node) bool {
			inner, isLiteral := node.(*ast.FuncLit)
			if isLiteral && inner.Pos() <= literal.Pos() {
				count, holder = count+1, inner
			}
			return !isLiteral
		})
		if symbol += fmt.Sprint(count); holder == literal {
			return symbol
		}
		around = holder.Body
	}
}
