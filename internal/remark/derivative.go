package remark

import (
	"fmt"
	"io"
	"regexp"
	"slices"
)

// Derivative is what the page shows of one derivative procedure.
type Derivative struct {
	Name, Prototype, Code string
	// Functions are those of the source that it stems from.
	Functions []Place
	Active    []Active
	// Stored says what the forward sweep keeps, and where.
	Stored []Remark
}

// Active is a variable or a member that has a derivative on one line.
type Active struct {
	File string
	Line int
	Name string
}

type derivativeView struct {
	Derivative
	Source []annotatedLine
}

type annotatedLine struct {
	lineView
	Stored, Notes []string
}

var identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// WriteDerivativesHTML writes one self-contained page with each original beside its derivative.
func WriteDerivativesHTML(w io.Writer, title string, derivatives []Derivative, notes []Remark, sources *Sources) error {
	var views []derivativeView
	for _, d := range derivatives {
		view := derivativeView{Derivative: d}
		for _, fn := range d.Functions {
			for number := fn.Line; number <= fn.EndLine; number++ {
				if text, ok := sources.line(fn.File, number); ok {
					line := annotatedLine{lineView{Number: number, Segments: d.segments(fn.File, number, text)}, reasonsOn(d.Stored, fn.File, number), reasonsOn(notes, fn.File, number)}
					if number == fn.Line {
						line.Heading = fmt.Sprintf("%s, lines %d-%d", decode(fn.File), fn.Line, fn.EndLine)
					}
					view.Source = append(view.Source, line)
				}
			}
		}
		views = append(views, view)
	}
	t, err := pageTemplate("derivative.html")
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		Title       string
		Derivatives []derivativeView
	}{decode(title), views})
}

// segments cuts a line at the names that are active on it.
func (d Derivative) segments(file string, number int, line string) (parts []segment) {
	done := 0
	for _, at := range identifier.FindAllStringIndex(line, -1) {
		if name := line[at[0]:at[1]]; slices.Contains(d.Active, Active{file, number, name}) {
			parts, done = append(parts, segment{Text: line[done:at[0]]}, segment{name, "active", true}), at[1]
		}
	}
	return append(parts, segment{Text: line[done:]})
}

func reasonsOn(remarks []Remark, file string, line int) (reasons []string) {
	for _, r := range remarks {
		if r.File == file && r.Line == line {
			reasons = append(reasons, r.Message())
		}
	}
	return reasons
}
