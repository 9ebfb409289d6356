package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const peerLegend = `Times are median seconds, ± half the range. "vs" is Heddle's speedup; "best" is the fastest
of gcc, Graphite and Polly. "exact" compares Heddle with gcc bit for bit under -ffp-contract=off.
"of roof" is Heddle's rate over the machine's peak; data that stays in cache can pass 100%.
`

const portableLegend = `Times are median seconds, ± half the range. Both builds are Heddle's; "native" adds
-march=native -ffp-contract=off. "vs native" is the portable build's speed over the native one's.
`

const absent = "-"

// column is one of those that follow the times.
type column struct {
	heading string
	cell    func(result) string
	foot    func([]result) string // or nil
}

func peerColumns(machine peaks) []column {
	return []column{
		ratioColumn("vs gcc", asFactor, speedupOf(heddle, gcc)),
		ratioColumn("vs best", asFactor, speedupOf(heddle, gcc, graphite, polly)),
		ratioColumn("of openblas", asPercent, speedupOf(heddle, openBLAS)),
		{heading: "bound by", cell: func(r result) string { return r.roof.boundBy() }},
		// No mean: the fractions are of different roofs.
		{heading: "of roof", cell: func(r result) string {
			if fraction, ok := r.ofRoof(machine); ok {
				return asPercent(fraction)
			}
			return absent
		}},
		{heading: "exact", cell: func(r result) string { return verdict(r.exactErr) }},
	}
}

func portableColumns() []column {
	return []column{ratioColumn("vs native", asFactor, speedupOf(portable, native))}
}

func speedupOf(subject contender, rivals ...contender) func(result) (float64, bool) {
	return func(r result) (float64, bool) { return r.speedup(subject, rivals...) }
}

func asFactor(ratio float64) string  { return fmt.Sprintf("%.2fx", ratio) }
func asPercent(ratio float64) string { return fmt.Sprintf("%.0f%%", 100*ratio) }

// ratioColumn ends with the geometric mean over those results that have a ratio.
func ratioColumn(heading string, format func(float64) string, ratioOf func(result) (float64, bool)) column {
	mean := func(results []result) string {
		var ratios []float64
		for _, r := range results {
			if ratio, ok := ratioOf(r); ok {
				ratios = append(ratios, ratio)
			}
		}
		if len(ratios) == 0 {
			return absent
		}
		return format(geomean(ratios))
	}
	return column{heading: heading, cell: func(r result) string { return mean([]result{r}) }, foot: mean}
}

func formatSettings(opts options, s size, coreType string) string {
	line := fmt.Sprintf("size %s, flags %q, threads %d, repeat %d",
		s, strings.Join(opts.flags, " "), opts.threads, opts.repeat)
	if coreType != "" && slices.Contains(opts.contenders, openBLAS) {
		line += ", OpenBLAS kernels " + coreType
	}
	return line + "\n"
}

func formatPeaks(machine peaks) string {
	return fmt.Sprintf("The peaks in this run: %.0f GFLOP/s in double, taken as twice that in float; %.1f GB/s in a triad.\n",
		machine.flops/1e9, machine.bandwidth/1e9)
}

func formatTable(contenders []contender, columns []column, results []result) string {
	head, foot := []string{"program"}, []string{"geomean"}
	for _, c := range contenders {
		head, foot = append(head, string(c)), append(foot, "")
	}
	for _, c := range columns {
		summary := ""
		if c.foot != nil {
			summary = c.foot(results)
		}
		head, foot = append(head, c.heading), append(foot, summary)
	}

	rows := [][]string{head}
	for _, r := range results {
		row := []string{r.name}
		for _, c := range contenders {
			row = append(row, timeCell(r, c))
		}
		for _, c := range columns {
			row = append(row, c.cell(r))
		}
		rows = append(rows, row)
	}
	if slices.ContainsFunc(columns, func(c column) bool { return c.foot != nil }) {
		rows = append(rows, foot)
	}
	return align(rows)
}

func timeCell(r result, c contender) string {
	switch t, entered := r.timings[c]; {
	case !entered:
		return absent
	case t.err != nil:
		return verdict(t.err)
	default:
		return fmt.Sprintf("%.5f", median(t.seconds)) + formatSpread(t.seconds)
	}
}

func formatSpread(seconds []float64) string {
	if len(seconds) == 1 {
		return ""
	}
	return fmt.Sprintf(" ±%2.0f%%", 100*spread(seconds))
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
		line := fmt.Sprintf("%-*s", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			line += fmt.Sprintf("  %*s", widths[i], row[i])
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}
