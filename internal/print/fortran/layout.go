// Package fortran turns IR into Fortran that a person can read.
package fortran

import (
	"strings"
	"unicode"
)

// Layout arranges statements in lines of one source form.
type Layout struct{ Fixed bool }

const (
	fixedMargin           = "      "
	fixedWidth, freeWidth = 72, 100
	deepestIndent         = 36
	// LongestName is the limit that Fortran 2003 sets.
	LongestName = 63
)

// Statement returns the lines of one, indented by so many blanks.
func (l Layout) Statement(indent int, text string) string { return l.lines("", "", indent, text) }

// Labelled is like [Layout.Statement], for one with a label.
func (l Layout) Labelled(label string, indent int, text string) string {
	lines := l.Statement(max(indent, map[bool]int{false: len(label) + 1}[l.Fixed]), text)
	return label + lines[len(label):]
}

// Directive returns the lines of one that starts with a sentinel, such as !$omp.
func (l Layout) Directive(sentinel string, indent int, text string) string {
	if l.Fixed {
		return l.lines(sentinel+" ", sentinel+"&", 0, text)
	}
	margin := strings.Repeat(" ", min(indent, deepestIndent)) + sentinel
	return l.lines(margin+" ", margin+"&", 0, text)
}

func (l Layout) lines(first, next string, indent int, text string) string {
	width, mark, blanks := freeWidth, " &", strings.Repeat(" ", min(indent, deepestIndent))
	if l.Fixed {
		if width, mark = fixedWidth, ""; first == "" {
			first, next = fixedMargin, fixedMargin[1:]+"&"
		}
	}
	var out strings.Builder
	for margin := first + blanks; ; margin = next + blanks + "    " {
		at := breakPoint(text, width-len(margin)-len(mark))
		if len(margin)+len(text) <= width || at < 0 && !l.Fixed {
			return out.String() + margin + text + "\n"
		}
		if at < 0 {
			// Blanks mean nothing in fixed form, so a line may end anywhere.
			at = width - len(margin)
		}
		out.WriteString(margin + strings.TrimRight(text[:at], " ") + mark + "\n")
		text = strings.TrimLeft(text[at:], " ")
	}
}

// breakPoint returns the least nested place at which to break text within room, or -1.
func breakPoint(text string, room int) int {
	best, bestCost, depth, quoted := -1, 0, 0, false
	for i := 1; i < len(text) && i <= room; i++ {
		previous := text[i-1]
		quoted = quoted != (previous == '\'')
		depth += map[byte]int{'(': 1, ')': -1}[previous]
		cost := depth
		switch {
		case quoted:
			continue
		case previous == ',' || previous == ' ' && strings.ContainsRune("+-.", rune(text[i])):
		case previous == '(' || previous == '%' || previous == ' ':
			cost += 2
		default:
			continue
		}
		if i < room/3 {
			cost += 100
		}
		if best < 0 || cost <= bestCost {
			best, bestCost = i, cost
		}
	}
	return best
}

// Comment returns text as comment lines, one paragraph for each of its own.
func (l Layout) Comment(indent int, text string) string {
	width, margin := freeWidth, strings.Repeat(" ", min(indent, deepestIndent))+"!"
	if l.Fixed {
		width, margin = fixedWidth, "!"+fixedMargin[2:]+strings.Repeat(" ", min(indent, deepestIndent))
	}
	var out strings.Builder
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := margin
		// The preprocessor would join lines at a backslash, and open a comment of C's.
		for word := range strings.FieldsFuncSeq(strings.NewReplacer(`\`, "_", "/*", "/_").Replace(paragraph), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
			if line != margin && len(line)+len(word) >= width {
				out.WriteString(line + "\n")
				line = margin
			}
			line += " " + word
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
