package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const legend = `Times are median seconds, ± half the range. "vs" is Heddle's speedup; "best" is the fastest
of gcc, Graphite and Polly. "exact" compares Heddle with gcc bit for bit under -ffp-contract=off.
`

const absent = "-"

// comparison is a column that sets Heddle against the fastest of some rivals.
type comparison struct {
	heading string
	rivals  []contender
	scale   float64
	format  string
}

var comparisons = []comparison{
	{"vs gcc", []contender{gcc}, 1, "%.2fx"},
	{"vs best", []contender{gcc, graphite, polly}, 1, "%.2fx"},
	{"of openblas", []contender{openBLAS}, 100, "%.0f%%"},
}

// cell is the geometric mean over those results that have a ratio; for one result, its own ratio.
func (c comparison) cell(results ...result) string {
	var ratios []float64
	for _, r := range results {
		if ratio, ok := r.speedup(c.rivals...); ok {
			ratios = append(ratios, ratio)
		}
	}
	if len(ratios) == 0 {
		return absent
	}
	return fmt.Sprintf(c.format, c.scale*geomean(ratios))
}

func formatSettings(opts options, coreType string) string {
	line := fmt.Sprintf("flags %q, threads %d, repeat %d", strings.Join(opts.flags, " "), opts.threads, opts.repeat)
	if coreType != "" && slices.Contains(opts.contenders, openBLAS) {
		line += ", OpenBLAS kernels " + coreType
	}
	return line + "\n"
}

func formatTable(contenders []contender, results []result) string {
	head, foot := []string{"program"}, []string{"geomean"}
	for _, c := range contenders {
		head, foot = append(head, string(c)), append(foot, "")
	}
	for _, c := range comparisons {
		head, foot = append(head, c.heading), append(foot, c.cell(results...))
	}

	rows := [][]string{append(head, "exact")}
	for _, r := range results {
		row := []string{r.name}
		for _, c := range contenders {
			row = append(row, timeCell(r, c))
		}
		for _, c := range comparisons {
			row = append(row, c.cell(r))
		}
		rows = append(rows, append(row, verdict(r.exactErr)))
	}
	return align(append(rows, foot))
}

func timeCell(r result, c contender) string {
	switch t, entered := r.timings[c]; {
	case !entered:
		return absent
	case t.err != nil:
		return verdict(t.err)
	case len(t.seconds) == 1:
		return fmt.Sprintf("%.4f", t.seconds[0])
	default:
		return fmt.Sprintf("%.4f ±%2.0f%%", median(t.seconds), 100*spread(t.seconds))
	}
}

func verdict(err error) string {
	switch {
	case err == nil:
		return "yes"
	case errors.Is(err, errMismatch):
		return "MISMATCH"
	case errors.Is(err, errTimeout):
		return "TIMEOUT"
	default:
		return "FAILED"
	}
}

// align sets the first column flush left and the rest flush right, a mix that text/tabwriter lacks.
func align(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&b, "%-*s", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			fmt.Fprintf(&b, "  %*s", widths[i], row[i])
		}
		b.WriteByte('\n')
	}
	return b.String()
}
