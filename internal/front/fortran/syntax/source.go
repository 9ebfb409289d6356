// Package syntax parses Fortran, in fixed or free form, into a tree with positions.
//
// It is given only what gfortran has accepted, so it tells statements apart and does not validate them.
package syntax

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Limits on what is read.
const (
	largestSource  = 64 << 20
	deepestInclude = 32
)

// Form says how lines make statements.
type Form struct {
	Fixed bool
	// Width is the last column that counts, or 0 for all.
	Width int
	// DebugLines makes code of the fixed-form lines that start with D.
	DebugLines bool
	// OpenMP makes code of the lines behind its sentinel.
	OpenMP bool
}

// Includer returns the path and the contents of the file that an INCLUDE line names.
type Includer func(name string) (path string, text []byte, err error)

// Source is a file with its INCLUDE lines replaced by their text, between line markers.
type Source struct {
	Form  Form
	Text  []byte
	lines []line
}

// line is one of the user's, without its end.
type line struct {
	start, end int
	file       string
	number     int
}

var (
	markerLine  = regexp.MustCompile(`^#\s*(?:line\s+)?(\d+)\s+("(?:[^"\\]|\\.)*")`)
	includeLine = regexp.MustCompile(`(?i)^\s*(!\$\s|[c*]\$\s)?\s*i\s*n\s*c\s*l\s*u\s*d\s*e\s*(?:'([^']*)'|"([^"]*)")\s*(?:!.*)?$`)
)

// Load reads a file that may have been preprocessed. An error is a *[remark.Refusal].
func Load(name string, text []byte, form Form, include Includer) (*Source, error) {
	s := &Source{Form: form}
	if refusal := remark.Catch(func() { s.add(name, text, include, 0) }); refusal != nil {
		return nil, refusal
	}
	return s, nil
}

// Marker returns the line that tells the compiler where the next one comes from.
func Marker(file string, number int) string {
	return fmt.Sprintf("# %d \"%s\"\n", number, strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace(file))
}

func (s *Source) add(file string, text []byte, include Includer, depth int) {
	s.Text = append(s.Text, Marker(file, 1)...)
	number := 0
	for content := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		number++
		content = bytes.TrimRight(content, "\r\n")
		at := ir.Span{File: file, Line: number}
		if len(s.Text) > largestSource || depth > deepestInclude {
			remark.Bail(at, "it has over %d MB of text, or over %d levels of INCLUDE", largestSource>>20, deepestInclude)
		}
		if bytes.HasPrefix(content, []byte("#")) {
			if marker := markerLine.FindSubmatch(content); marker != nil {
				next, _ := strconv.Atoi(string(marker[1]))
				file, number = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(marker[2][1:len(marker[2])-1])), next-1
			}
			s.Text = append(s.Text, Marker(file, number+1)...)
			continue
		}
		if name := s.includedBy(content); name != "" {
			path, inner, err := include(name)
			if err != nil {
				remark.Bail(at, "%v", err)
			}
			s.add(path, inner, include, depth+1)
			s.Text = append(s.Text, Marker(file, number+1)...)
			continue
		}
		s.lines = append(s.lines, line{len(s.Text), len(s.Text) + len(content), file, number})
		s.Text = append(append(s.Text, content...), '\n')
	}
}

// includedBy returns the name on an INCLUDE line, or "".
func (s *Source) includedBy(content []byte) string {
	if !bytes.ContainsAny(content, `'"`) {
		return ""
	}
	if s.Form.Width > 0 {
		content = content[:min(len(content), s.Form.Width)]
	}
	parts := includeLine.FindSubmatch(content)
	if parts == nil || len(parts[1]) > 0 && !s.Form.OpenMP {
		return ""
	}
	return string(parts[2]) + string(parts[3])
}

// Files returns those that have a line in the text, in order.
func (s *Source) Files() (files []string) {
	for _, l := range s.lines {
		if l.start < l.end && !slices.Contains(files, l.file) {
			files = append(files, l.file)
		}
	}
	return files
}

func (s *Source) lineAt(offset int) line {
	at := sort.Search(len(s.lines), func(i int) bool { return s.lines[i].start > offset })
	if len(s.lines) == 0 {
		return line{}
	}
	return s.lines[max(at-1, 0)]
}

// Span returns a stretch of Text in the user's terms.
func (s *Source) Span(r Range) ir.Span {
	first, last := s.lineAt(r.Start), s.lineAt(max(r.Start, r.End-1))
	span := ir.Span{File: first.file, Line: first.number, EndLine: first.number, Start: r.Start, End: r.End}
	if last.file == first.file {
		span.EndLine = last.number
	}
	return span
}

// Line returns the line that holds an offset.
func (s *Source) Line(offset int) Range {
	l := s.lineAt(offset)
	return Range{l.start, l.end}
}
