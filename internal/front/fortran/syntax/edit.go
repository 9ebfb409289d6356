package syntax

import (
	"bytes"
	"slices"
)

// Insertion is whole lines that go between two statements.
type Insertion struct {
	// At is where a statement or its label starts or, if Follows is set, where one ends.
	At      int
	Follows bool
	Lines   string
	// Until, if not 0, is the end of some text from At on that the lines take the place of.
	Until int
}

// Insert returns the text with more lines. If marked is set, markers keep every statement's line number; otherwise there are none.
// A label in front of an insertion moves to a CONTINUE, and no statement changes its columns.
func (s *Source) Insert(insertions []Insertion, marked bool) []byte {
	for i := range insertions {
		if at := &insertions[i]; at.Follows {
			at.At = s.after(at.At)
		} else if l := s.lineAt(at.At); len(bytes.TrimSpace(s.Text[l.start:at.At])) == 0 {
			at.At = l.start
		}
	}
	slices.SortStableFunc(insertions, func(a, b Insertion) int { return a.At - b.At })
	var out []byte
	copied := 0
	for _, insertion := range insertions {
		at := max(insertion.At, copied)
		out = append(out, s.Text[copied:at]...)
		start := bytes.LastIndexByte(out, '\n') + 1
		switch lead := bytes.TrimSpace(out[start:]); {
		case len(lead) == 0:
			out = out[:start]
		case bytes.HasSuffix(lead, []byte(";")):
			out = append(bytes.TrimRight(out, "; \t"), '\n')
		default:
			out = append(out, "continue\n"...)
		}
		if out, copied = append(out, insertion.Lines...), at; insertion.Until > 0 {
			copied = s.after(insertion.Until)
		}
		if l := s.lineAt(copied); copied <= l.end {
			if marked {
				out = append(out, Marker(l.file, l.number)...)
			}
			for _, c := range s.Text[min(l.start, copied):copied] {
				out = append(out, map[bool]byte{false: ' ', true: '\t'}[c == '\t'])
			}
		}
	}
	out = append(out, s.Text[copied:]...)
	if marked {
		return out
	}
	return bytes.Join(slices.DeleteFunc(bytes.SplitAfter(out, []byte("\n")), markerLine.Match), nil)
}

// after returns where the text goes on after a statement's end: past its semicolon, or on the next line.
func (s *Source) after(end int) int {
	l := s.lineAt(end - 1)
	rest := bytes.TrimLeft(s.Text[min(end, l.end):l.end], " \t")
	if bytes.HasPrefix(rest, []byte(";")) {
		return l.end - len(rest) + 1
	}
	return l.end + 1
}

// Start returns the offset of the first line.
func (s *Source) Start() int { return s.lineAt(0).start }

// Indent returns the blanks between the margin and the statement on the line that holds an offset.
func (s *Source) Indent(offset int) int {
	l := s.lineAt(offset)
	line := s.Text[l.start:l.end]
	if offset == 0 {
		return 0
	}
	indent := len(line) - len(bytes.TrimLeft(line, " \t0123456789"))
	if s.Form.Fixed {
		return max(indent-FixedMargin, 0)
	}
	return indent
}
