package remark

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sources reads the user's files for display, each once.
type Sources struct {
	read  func(name string) ([]byte, error)
	lines map[string][]string
}

// NewSources returns the files that read can supply.
func NewSources(read func(name string) ([]byte, error)) *Sources {
	return &Sources{read: read, lines: map[string][]string{}}
}

// Lines returns a file's lines in UTF-8, without their endings. A file that cannot be read has none.
func (s *Sources) Lines(name string) []string {
	lines, seen := s.lines[name]
	if seen {
		return lines
	}
	if text, err := s.read(name); err == nil {
		// Compilers take a lone carriage return for the end of a line too.
		unified := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(text), "\ufeff"))
		for line := range strings.Lines(unified) {
			lines = append(lines, decode(strings.TrimRight(line, " \t\n")))
		}
	}
	s.lines[name] = lines
	return lines
}

// line returns the line with the given number, if the file has it.
func (s *Sources) line(name string, number int) (string, bool) {
	lines := s.Lines(name)
	if number < 1 || number > len(lines) {
		return "", false
	}
	return lines[number-1], true
}

// decode takes text that is not UTF-8 for Latin-1, and blanks the characters that would drive a terminal.
func decode(text string) string {
	if !utf8.ValidString(text) {
		runes := make([]rune, len(text))
		for i := range runes {
			runes[i] = rune(text[i])
		}
		text = string(runes)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

// extent returns the bytes of its line that a place covers, or false if it has no column.
func (p Place) extent(line string) (start, end int, ok bool) {
	runes := []rune(line)
	if p.Column < 1 || p.Column > len(runes) {
		return 0, 0, false
	}
	start = len(string(runes[:p.Column-1]))
	return start, min(start+len(p.Text), len(line)), true
}
