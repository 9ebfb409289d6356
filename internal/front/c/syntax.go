package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"heddle/internal/remark"
)

// syntax is the parse tree, with the way back from its tokens to those of the source.
type syntax struct {
	*source
	root *cc.TranslationUnit
	// For each token given to the parser: where it starts in the parser's text, and its index in the source.
	offsets, indexes []int32
}

const (
	parserFileName = "unit"
	// prelude declares the type names that compilers have built in, and a name that the parser demands.
	prelude = "typedef int __builtin_va_list, __builtin_ms_va_list, __builtin_sysv_va_list, __float80, __ibm128, " +
		"__predefined_declarator;\n"
	// postlude stops the parser's search for the end of a faulty declarator, which the end of the text does not.
	postlude = "_Static_assert(1, \"\")\n"
)

func parseSyntax(src *source, host host) (tree *syntax, refusal *remark.Refusal) {
	tree = &syntax{source: src}
	text := tree.parserText(host)
	defer func() {
		if fault := recover(); fault != nil {
			tree, refusal = nil, src.refuse(len(src.tokens)-1, "the C parser failed on this file: %v", fault)
		}
	}()
	cfg, err := parserConfig(host)
	if err != nil {
		return nil, src.refuse(0, "the C parser cannot be set up: %v", err)
	}
	ast, err := cc.Parse(cfg, []cc.Source{{Name: parserFileName, Value: text}})
	if err != nil {
		return nil, tree.syntaxError(text, err)
	}
	// The first declaration is the prelude.
	tree.root = ast.TranslationUnit.TranslationUnit
	return tree, nil
}

func parserConfig(host host) (*cc.Config, error) {
	// The grammar does not depend on the ABI, but the parser wants one.
	abi, err := cc.NewABI("linux", "amd64")
	if err != nil {
		return nil, err
	}
	version := host.number("__STDC_VERSION__", 0)
	cfg := &cc.Config{ABI: abi, Predefined: fmt.Sprintf("#define __STDC_VERSION__ %dL\n", version)}
	switch {
	case host.hasGNUKeywords():
		return cfg, cfg.ApplyOptions()
	case version < 199901:
		return cfg, cfg.ApplyOptions("-std=c90")
	default:
		return cfg, cfg.ApplyOptions("-std=c11")
	}
}

// parserText spells out the visible tokens. Literals are read from the source, so any of their kind will do.
func (t *syntax) parserText(host host) []byte {
	text := []byte(prelude)
	for i := t.visible(0); ; i = t.next(i) {
		t.offsets, t.indexes = append(t.offsets, int32(len(text))), append(t.indexes, int32(i))
		spelling := t.spelling(i)
		switch t.tokens[i].kind {
		case endOfText:
			return append(text, postlude...)
		case number, character:
			spelling = "0"
		case stringLiteral:
			spelling = `""`
		case punctuator:
			if spelling == ":" && t.is(t.next(i), "}") {
				// The parser wants a statement after every label.
				spelling = ": ;"
			}
		case word:
			spelling = parserWord(spelling, host)
		}
		text = append(text, spelling...)
		if spelling == ";" || spelling == "," {
			text = append(text, '\n')
		} else {
			text = append(text, ' ')
		}
	}
}

// parserWord respells the words about which the parser and the host disagree.
func parserWord(name string, host host) string {
	switch name {
	case "_Float32", "_Float64", "_Float128", "_Float32x", "_Float64x":
		// These are keywords to gcc, and typedefs of the C library under clang.
		if host.defines("__clang__") {
			return "_" + name
		}
	case "_Static_assert", "static_assert":
		// Its operands are hidden, which leaves a declaration of nothing.
		if isStaticAssert(name, host) {
			return "int"
		}
	case "__const__":
		return "const"
	case "restrict":
		if host.number("__STDC_VERSION__", 0) < 199901 && host.defines("__STDC__") {
			return "_" + name + "_"
		}
	}
	// gcc writes letters outside ASCII as universal character names.
	return strings.ReplaceAll(name, `\`, "_")
}

func (t *syntax) indexAt(offset int) int {
	i, found := slices.BinarySearch(t.offsets, int32(offset))
	if !found {
		i = max(i-1, 0)
	}
	return int(t.indexes[i])
}

// index returns the place in the source of one of the parser's tokens.
func (t *syntax) index(tok cc.Token) int { return t.indexAt(tok.Position().Offset) }

// syntaxError restates the parser's first complaint in terms of the user's text.
func (t *syntax) syntaxError(text []byte, err error) *remark.Refusal {
	message, _, _ := strings.Cut(err.Error(), "\n")
	_, position, _ := strings.Cut(message, parserFileName+":")
	var line, column int
	at := len(t.tokens) - 1
	if _, err := fmt.Sscanf(position, "%d:%d", &line, &column); err == nil {
		offset := 0
		for ; line > 1; line-- {
			offset += slices.Index(text[offset:], '\n') + 1
		}
		at = t.indexAt(offset + column - 1)
	}
	if t.tokens[at].kind == endOfText {
		return t.refuse(max(at-1, 0), "Heddle cannot read the C at the end of this file")
	}
	return t.refuse(at, "Heddle cannot read the C near `%.40s`", t.spelling(at))
}
