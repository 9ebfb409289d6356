package print

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	lineWidth   = 100
	indentation = "    "
)

// line writes text at the current indentation, broken to fit the width where it can be.
func (p *printer) line(text string) {
	margin := strings.Repeat(indentation, p.indent)
	continued := margin + indentation + indentation
	for len(margin)+len(text) > lineWidth {
		at := breakPoint(text, lineWidth-len(margin))
		if at < 0 {
			break
		}
		p.out.WriteString(margin + text[:at] + "\n")
		margin, text = continued, text[at+1:]
	}
	p.out.WriteString(margin + text + "\n")
}

// breakPoint returns the space at which to break text: the last of the least
// nested and loosest ones within room, failing that the first beyond it, or -1.
func breakPoint(text string, room int) int {
	// A subscript is the last thing to break.
	nesting := map[byte]int{'(': 1, ')': -1, '[': 4, ']': -4}
	best, bestCost, depth, quoted := -1, 0, 0, false
	for i := 0; i < len(text)-1 && (i <= room || best < 0); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case nesting[c] != 0:
			depth += nesting[c]
		case c == ' ' && i > room/4:
			if tightness := breakTightness(text[:i], text[i+1:]); tightness >= 0 {
				if cost := depth*8 + tightness; best < 0 || cost <= bestCost {
					best, bestCost = i, cost
				}
			}
		}
	}
	return best
}

// breakTightness ranks a break between two pieces of code from 0, the best; -1 forbids it.
func breakTightness(before, after string) int {
	if strings.HasSuffix(before, ",") || strings.HasSuffix(before, ";") {
		return 0
	}
	if strings.HasSuffix(before, " =") || strings.HasSuffix(before, " +=") || strings.HasSuffix(before, " -=") {
		return 9
	}
	operator, _, _ := strings.Cut(after, " ")
	switch operator {
	case "?", ":", "||":
		return 1
	case "&&":
		return 2
	case "<", "<=", ">", ">=", "==", "!=":
		return 3
	case "+", "-", "|", "^", "&":
		return 4
	case "*", "/", "%":
		return 5
	}
	return -1
}

// comment writes text as a comment, one paragraph for each of its lines.
func (p *printer) comment(text string) {
	if text == "" {
		return
	}
	margin := strings.Repeat(indentation, p.indent)
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for _, word := range strings.Fields(defuse(paragraph)) {
			if line != "" && len(margin)+len(line)+len(word)+len("/*  */") > lineWidth {
				lines, line = append(lines, line), ""
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	p.out.WriteString(margin + "/*" + strings.Join(lines, "\n"+margin+" *") + " */\n")
}

// defuse keeps text, which may hold the user's file names, from ending a comment or splicing its lines.
func defuse(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '\\' || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, text)
	return strings.NewReplacer("/*", "/_", "??", "?_").Replace(strings.ReplaceAll(text, "*/", "_/"))
}

// quote returns text as a C string literal.
func quote(text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\?`, c) >= 0 {
			fmt.Fprintf(&out, `\%03o`, c)
		} else {
			out.WriteByte(c)
		}
	}
	return `"` + out.String() + `"`
}
