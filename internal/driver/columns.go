package driver

import (
	"slices"
	"strings"
	"unicode/utf8"

	"heddle/internal/compile"
	"heddle/internal/driver/ctext"
	"heddle/internal/remark"
)

// longestLine is the most tokens on a line that is searched, since the search is quadratic.
const longestLine = 2000

// columnFinder finds places of the preprocessed text in the lines that the user wrote.
type columnFinder struct {
	expanded []ctext.Token
	sources  *remark.Sources
	files    map[string]*writtenFile
}

// writtenFile is a source as it is displayed.
type writtenFile struct {
	text string
	// lines holds the tokens of each line.
	lines map[int][]ctext.Token
}

// findColumns sets the column and text of each place in the remarks on a source, where that can be done.
func findColumns(remarks []remark.Remark, source *Source, sources *remark.Sources) {
	if source.Input.IsFortran() {
		findFortranColumns(remarks, source.Fortran, sources)
		return
	}
	f := &columnFinder{expanded: ctext.Code(source.Input.Value, source.Text), sources: sources, files: map[string]*writtenFile{}}
	for i := range remarks {
		r := &remarks[i]
		f.find(&r.Place, 1)
		if r.Cause != nil {
			f.find(r.Cause, longestLine)
		}
		if d := r.Dependence; d != nil {
			f.find(&d.From.Place, longestLine)
			f.find(&d.To.Place, longestLine)
			nest := f.expanded[ctext.IndexAt(f.expanded, r.Start):ctext.IndexAt(f.expanded, r.End)]
			if !slices.ContainsFunc(nest, func(t ctext.Token) bool { return t.Text == d.Loop }) {
				d.Loop = "" // Heddle invented the counter.
			}
		}
	}
}

// findFortranColumns does so on the lines that the preprocessor has left as they were written.
func findFortranColumns(remarks []remark.Remark, source *compile.FortranSource, sources *remark.Sources) {
	find := func(place *remark.Place) {
		lines := sources.Lines(place.File)
		if source == nil || place.Start >= place.End || place.Line < 1 || place.Line > len(lines) {
			return
		}
		line := source.Line(place.Start)
		lead, text := string(source.Text[line.Start:place.Start]), string(source.Text[place.Start:min(place.End, line.End)])
		if strings.HasPrefix(lines[place.Line-1], lead+text) {
			place.Column, place.Text = 1+utf8.RuneCountInString(lead), strings.TrimSpace(text)
		}
	}
	for i := range remarks {
		r := &remarks[i]
		if find(&r.Place); r.Cause != nil {
			find(r.Cause)
		}
		if d := r.Dependence; d != nil {
			find(&d.From.Place)
			find(&d.To.Place)
		}
	}
}

// find looks for the tokens that a place has on its first line, up to the given number.
func (f *columnFinder) find(place *remark.Place, most int) {
	first, end := ctext.IndexAt(f.expanded, place.Start), ctext.IndexAt(f.expanded, place.End)
	for first < end && f.expanded[first].Kind == ctext.Directive {
		first++
	}
	onLine := func(i int) bool {
		return 0 <= i && i < len(f.expanded) && f.expanded[i].File == place.File && f.expanded[i].Line == place.Line
	}
	if first >= end || !onLine(first) {
		return
	}
	from, to := first, first
	for onLine(from - 1) {
		from--
	}
	for onLine(to) {
		to++
	}
	if end = min(end, to, first+most); end > first+1 && f.expanded[end-1].Text == ";" {
		end--
	}
	file := f.file(place.File)
	written := file.lines[place.Line]
	if max(len(written), to-from) > longestLine {
		return
	}
	if first, end, ok := ctext.Counterpart(written, f.expanded[from:to], first-from, end-from); ok {
		start := written[first].Start
		place.Column = 1 + utf8.RuneCountInString(file.text[strings.LastIndexByte(file.text[:start], '\n')+1:start])
		place.Text = file.text[start:written[end-1].End()]
	}
}

func (f *columnFinder) file(name string) *writtenFile {
	if f.files[name] == nil {
		file := &writtenFile{text: strings.Join(f.sources.Lines(name), "\n"), lines: map[int][]ctext.Token{}}
		tokens := ctext.Code(name, []byte(file.text))
		for _, token := range slices.DeleteFunc(tokens, func(t ctext.Token) bool { return t.File != name }) {
			file.lines[token.Line] = append(file.lines[token.Line], token)
		}
		f.files[name] = file
	}
	return f.files[name]
}
