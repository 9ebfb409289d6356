package driver

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
	"heddle/internal/ir"
	"heddle/internal/remark"
	"heddle/internal/staging"
)

// stdinName is what line markers call standard input.
const stdinName = "<stdin>"

// Explanation is the verdict on every loop nest of some sources.
type Explanation struct {
	// Remarks are ranked, the heaviest first.
	Remarks []remark.Remark
	Sources *remark.Sources
	// inputs are the files on the command line, and others the rest of those that were read.
	inputs, others []string
}

// Explain judges the command line's sources. If statsPath is not empty, it names the standard error of a run under HEDDLE_STATS.
func (s *Session) Explain(ctx context.Context, line gccargs.Line, statsPath string) (e *Explanation, err error) {
	err = s.Load(ctx, line, func(sources []*Source) error {
		e, err = s.explain(ctx, sources, statsPath)
		return err
	})
	return e, err
}

func (s *Session) explain(ctx context.Context, sources []*Source, statsPath string) (*Explanation, error) {
	stats, err := readStats(statsPath)
	if err != nil {
		return nil, err
	}
	e := &Explanation{Sources: remark.NewSources(s.readMarked), others: []string{statsPath}}
	for _, source := range sources {
		source.explains = true
		result, err := s.Translate(ctx, source)
		if err != nil {
			return nil, err
		}
		for _, warning := range result.Warnings {
			s.Warn(warning)
		}
		findColumns(result.Remarks, source, e.Sources)
		for _, r := range result.Remarks {
			r.Source = source.Input.Value
			e.Remarks = append(e.Remarks, r)
		}
		e.inputs, e.others = append(e.inputs, source.markedName()), append(e.others, source.Headers()...)
	}
	if statsPath != "" && !remark.Measure(e.Remarks, stats) {
		s.Warn(statsPath + " has no time for any region of these sources, so they are ranked by estimated work; was the run under HEDDLE_STATS=1?")
	}
	remark.Rank(e.Remarks)
	e.Remarks = withoutRepeats(e.Remarks)
	return e, nil
}

// withoutRepeats keeps the first of the refusals that several sources give for one loop of a header.
func withoutRepeats(remarks []remark.Remark) []remark.Remark {
	type verdict struct {
		file, reason string
		line, column int
	}
	// Two loops from macros on one line have the same place, but come from the same source.
	firstSource := map[verdict]string{}
	return slices.DeleteFunc(remarks, func(r remark.Remark) bool {
		v := verdict{filepath.Clean(r.File), r.Reason, r.Line, r.Column}
		firstSource[v] = cmp.Or(firstSource[v], r.Source)
		return !r.Transformed && firstSource[v] != r.Source
	})
}

func readStats(path string) ([]remark.Stat, error) {
	if path == "" {
		return nil, nil
	}
	stderr, err := os.ReadFile(path)
	return remark.ParseStats(stderr), err
}

// Headers returns the user's files that the source includes.
func (s *Source) Headers() []string {
	if s.Fortran != nil {
		return slices.DeleteFunc(s.Fortran.Files(), func(name string) bool { return name == s.markedName() })
	}
	return ctext.UserHeaders(s.Text)
}

// markedName is the source's name in line markers.
func (s *Source) markedName() string {
	if s.Input.Value == gccargs.Stdin {
		return stdinName
	}
	return s.Input.Value
}

// readMarked reads a file that a line marker names.
func (s *Session) readMarked(name string) ([]byte, error) {
	if name == stdinName {
		return s.stdin, nil
	}
	return readRegular(name)
}

// readRegular refuses a pipe or a device, which would not give the same text twice.
func readRegular(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fs.ErrInvalid
	}
	return os.ReadFile(name)
}

// loopsOf returns the loop statements in the user's part of a source.
func loopsOf(source *Source) []ir.Span {
	var spans []ir.Span
	for _, loop := range ctext.Loops(ctext.Code(source.Input.Value, source.Text)) {
		spans = append(spans, spanOf(loop))
	}
	return spans
}

// WritePage writes the explanation as HTML.
func (e *Explanation) WritePage(path string) error {
	if err := checkPage(path, slices.Concat(e.inputs, e.others)); err != nil {
		return err
	}
	var page bytes.Buffer
	if err := remark.WriteHTML(&page, e.Remarks, e.inputs, e.Sources); err != nil {
		return err
	}
	return staging.WriteFile(path, page.Bytes())
}
