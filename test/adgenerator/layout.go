package adgenerator

import "strings"

// layOut puts each statement of the text on an indented line of its own.
func layOut(text string) string {
	var out strings.Builder
	line, indent := "", 0
	nesting := 0 // of parentheses and initializers, inside which no line ends
	endLine := func() {
		line = strings.ReplaceAll(strings.Join(strings.Fields(line), " "), " )", ")")
		out.WriteString(strings.Repeat("    ", indent) + line + "\n")
		line = ""
	}
	for i, c := range text {
		before := strings.TrimSpace(line)
		line += string(c)
		switch {
		case c == '(' || c == '{' && (nesting > 0 || strings.HasSuffix(before, "=")):
			nesting++
		case nesting > 0:
			if c == ')' || c == '}' {
				nesting--
			}
		case c == '{':
			endLine()
			indent++
		case c == '}':
			indent--
			if rest := text[i+1:]; !strings.HasPrefix(rest, ";") && !strings.HasPrefix(rest, " else") {
				endLine()
			}
		case c == ';':
			endLine()
		}
	}
	return out.String()
}
