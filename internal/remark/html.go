package remark

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"heddle/internal/ir"
)

//go:embed page.html derivative.html page.css
var pageFiles embed.FS

// longestExcerpt is how many lines of a nest go beside its verdict. The listing of its file has the rest.
const longestExcerpt = 30

// page is what the template shows.
type page struct {
	Title       string
	Nests       []*nestView
	Listings    []listing
	Transformed int
	Measured    bool
}

// nestView is a remark with its rank, ready for display.
type nestView struct {
	Remark
	Rank int
	// Anchor identifies the nest's line in the listings, and is empty if its file cannot be read.
	Anchor string
	// Weight is the measured time or the estimated work, and Share its percentage of the greatest.
	Weight   string
	Share    float64
	Excerpt  []lineView
	Pictures []picture
}

// listing is a whole file.
type listing struct {
	Name  string
	Lines []lineView
}

// lineView is a line of source. Heading, if not empty, goes above it, and the verdicts of Nests below.
type lineView struct {
	Number          int
	Anchor, Heading string
	// Class is the verdict of the innermost nest that covers the line.
	Class    string
	Segments []segment
	Nests    []*nestView
}

// segment is a run of text, which Label explains if it is Marked.
type segment struct {
	Text, Label string
	Marked      bool
}

func pageTemplate(name string) (*template.Template, error) {
	return template.New(name).Funcs(template.FuncMap{"decode": decode, "prose": prose}).ParseFS(pageFiles, "*")
}

// WriteHTML writes one self-contained page on the remarks, in their order, with the named files and any others that they are in.
func WriteHTML(w io.Writer, remarks []Remark, files []string, sources *Sources) error {
	t, err := pageTemplate("page.html")
	if err != nil {
		return err
	}
	p := page{Title: decode(strings.Join(files, ", ")), Measured: slices.ContainsFunc(remarks, func(r Remark) bool { return r.Measured != nil })}
	files = slices.Clone(files)
	for i, r := range remarks {
		p.Nests = append(p.Nests, &nestView{Remark: r, Rank: i + 1, Excerpt: excerpt(&r, sources), Pictures: picturesOf(r.Schedule)})
		if r.Transformed {
			p.Transformed++
		}
		if !slices.Contains(files, r.File) {
			files = append(files, r.File)
		}
	}
	p.weigh()
	for _, name := range files {
		p.list(name, sources.Lines(name))
	}
	return t.Execute(w, p)
}

// Class names the verdict, for the reader and for the style sheet.
func (n *nestView) Class() string {
	if n.Transformed {
		return "transformed"
	}
	return "kept"
}

// weigh sizes the bars. Time and work cannot be compared, so with times the other nests get none.
func (p *page) weigh() {
	greatest := math.SmallestNonzeroFloat64
	for _, n := range p.Nests {
		if n.Work > 0 {
			n.Weight = roughly(n.Work) + " ops"
		}
		switch {
		case n.Measured != nil:
			n.Weight, n.Share = fmt.Sprintf("%.3g s", n.Measured.Seconds), n.Measured.Seconds
		case !p.Measured:
			n.Share = n.Work
		}
		greatest = max(greatest, n.Share)
	}
	for _, n := range p.Nests {
		n.Share = math.Round(100 * (n.Share / greatest))
	}
}

// roughly spells a count to about two digits.
func roughly(count float64) string {
	scaled := count
	for _, unit := range []string{"", "k", "M", "G", "T"} {
		switch {
		case scaled < 9.95:
			return fmt.Sprintf("%.2g%s", scaled, unit)
		case scaled < 999.5:
			return fmt.Sprintf("%.0f%s", scaled, unit)
		}
		scaled /= 1000
	}
	return fmt.Sprintf("%.0e", count)
}

// list adds the listing of a file, and links its nests to it.
func (p *page) list(name string, text []string) {
	if len(text) == 0 {
		return
	}
	lines := make([]lineView, len(text))
	for i, line := range text {
		lines[i] = lineView{Number: i + 1, Segments: []segment{{Text: line}}}
	}
	nests := slices.DeleteFunc(slices.Clone(p.Nests), func(n *nestView) bool { return n.File != name || n.Line < 1 || n.Line > len(lines) })
	slices.SortStableFunc(nests, func(a, b *nestView) int { return a.Line - b.Line })
	for _, n := range nests {
		n.Anchor = fmt.Sprintf("file%d-line%d", len(p.Listings)+1, n.Line)
		first := &lines[n.Line-1]
		first.Anchor, first.Nests = n.Anchor, append(first.Nests, n)
		for i := n.Line - 1; i < min(n.EndLine, len(lines)); i++ {
			lines[i].Class = n.Class()
		}
	}
	p.Listings = append(p.Listings, listing{decode(name), lines})
}

// excerpt returns the start of a nest, and the lines that prevented its transformation wherever they are.
func excerpt(r *Remark, sources *Sources) []lineView {
	var opening []int
	for number := r.Line; number <= min(r.EndLine, r.Line+longestExcerpt-1); number++ {
		opening = append(opening, number)
	}
	var lines []lineView
	previous := lineRef{file: r.File}
	for _, at := range r.quotedLines(opening...) {
		text, ok := sources.line(at.file, at.number)
		if !ok {
			continue
		}
		line := lineView{Number: at.number, Segments: segments(text, marksOn(at, r.marks()))}
		if !at.follows(previous) {
			line.Heading = "in " + decode(at.file)
		} else if len(lines) > 0 && at.number > previous.number+1 {
			line.Heading = "…"
		}
		lines, previous = append(lines, line), at
	}
	// The nest's own margin would only take up the column.
	if first, ok := sources.line(r.File, r.Line); ok {
		for _, line := range lines {
			line.Segments[0].Text = strings.TrimPrefix(line.Segments[0].Text, marginOf(first))
		}
	}
	return lines
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// segments cuts a line at its marks. If a macro hides them all, the whole line is marked.
func segments(line string, marks []mark) []segment {
	var parts []segment
	done := 0
	for _, m := range marks {
		if start, end, ok := m.extent(line); ok && start >= done {
			parts, done = append(parts, segment{Text: line[done:start]}, segment{line[start:end], m.label, true}), end
		}
	}
	if len(parts) == 0 && len(marks) > 0 {
		margin := marginOf(line)
		return []segment{{Text: margin}, {line[len(margin):], marks[0].label, true}}
	}
	return append(parts, segment{Text: line[done:]})
}

// prose marks the parts of a sentence that are in backquotes.
func prose(sentence string) []segment {
	var parts []segment
	for i, text := range strings.Split(decode(sentence), "`") {
		parts = append(parts, segment{Text: text, Marked: i%2 == 1})
	}
	return parts
}

func lineRange(first, last int) string { return ir.Span{Line: first, EndLine: last}.Lines() }
