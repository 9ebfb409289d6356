package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// Spelling tells a source's code from its comments and its layout.
type Spelling struct {
	*Source
	statements []statement
	// code holds the offsets of the statements' characters, in order.
	code []int32
}

// NewSpelling needs no source that parses.
func NewSpelling(source *Source) *Spelling {
	s := &Spelling{Source: source, statements: scan(source).statements}
	for _, stmt := range s.statements {
		s.code = append(s.code, stmt.offsets...)
	}
	return s
}

func (s *Spelling) codeIn(r Range) []int32 {
	from := func(offset int) int {
		return sort.Search(len(s.code), func(i int) bool { return int(s.code[i]) >= offset })
	}
	return s.code[from(r.Start):from(max(r.Start, r.End))]
}

// Of returns the code in a range as one line. Of a string, it has only the first quote.
func (s *Spelling) Of(r Range) string {
	var text []byte
	code := s.codeIn(r)
	for i, at := range code {
		// A name or an operator may go on from one line to the next.
		if i > 0 && at > code[i-1]+1 && (!bytes.Contains(s.Text[code[i-1]:at], []byte("\n")) || strings.ContainsAny(string([]byte{text[len(text)-1], s.Text[at]}), ",+-") && !inNumber(text)) {
			text = append(text, ' ')
		}
		text = append(text, s.Text[at])
	}
	return string(text)
}

var openExponent = regexp.MustCompile(`[\d.][eEdDqQ][+-]?$`)

// inNumber reports whether text may end within the exponent of one.
func inNumber(text []byte) bool { return openExponent.Match(text[max(len(text)-3, 0):]) }

// Lines returns the whole lines that a range touches.
func (s *Spelling) Lines(r Range) (lines []Range) {
	first := sort.Search(len(s.lines), func(i int) bool { return s.lines[i].end >= r.Start })
	for _, l := range s.lines[first:] {
		if l.start >= r.End {
			break
		}
		lines = append(lines, Range{l.start, l.end})
	}
	return lines
}

// Comment returns the whole of a line that has no code, and otherwise the comment at its end, if any.
func (s *Spelling) Comment(line Range) (text string, isWhole bool) {
	code := s.codeIn(line)
	if len(code) == 0 {
		return string(s.Text[line.Start:line.End]), true
	}
	rest := s.Text[code[len(code)-1]:line.End]
	if at := bytes.IndexByte(rest, '!'); at >= 0 {
		return string(rest[at:]), false
	}
	return "", false
}

var (
	moduleStatement    = regexp.MustCompile(`^module(\w+)$`)
	submoduleStatement = regexp.MustCompile(`^submodule\(([\w:]+)\)(\w+)$`)
	useStatement       = regexp.MustCompile(`^use(?:,non_intrinsic)?(?:::)?(\w+)(?:,|$)`)
	programStatement   = regexp.MustCompile(`^program\w+$`)
)

// Outline is what a build needs to know of a source.
type Outline struct {
	// Defines and Uses name modules, and submodules as in "ancestor:name".
	Defines, Uses []string
	HasMain       bool
	// Files are all that were read for it, even those of only macros.
	Files []string
}

// OutlineOf needs no source that parses.
func OutlineOf(source *Source) (o Outline) {
	for _, stmt := range scan(source).statements {
		text := string(stmt.text)
		if parts := moduleStatement.FindStringSubmatch(text); parts != nil {
			o.Defines = append(o.Defines, parts[1])
		} else if parts := submoduleStatement.FindStringSubmatch(text); parts != nil {
			ancestor, _, _ := strings.Cut(parts[1], ":")
			o.Defines, o.Uses = append(o.Defines, ancestor+":"+parts[2]), append(o.Uses, parts[1])
		} else if parts := useStatement.FindStringSubmatch(text); parts != nil {
			o.Uses = append(o.Uses, parts[1])
		}
		o.HasMain = o.HasMain || programStatement.MatchString(text)
	}
	if file, err := Parse(source); err == nil {
		o.HasMain = slices.ContainsFunc(file.Units, func(u *Unit) bool { return u.Kind == Program })
	}
	for line := range bytes.Lines(source.Text) {
		if marker := markerLine.FindSubmatch(line); marker != nil {
			name := strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(marker[2][1 : len(marker[2])-1]))
			if !slices.Contains(o.Files, name) {
				o.Files = append(o.Files, name)
			}
		}
	}
	return o
}
