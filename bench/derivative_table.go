package main

import (
	"fmt"
	"slices"
	"strconv"
)

const derivativeLegend = `"gcc" and "heddle" are the function's median seconds, ± half the range. The derivatives' times are
multiples of gcc's function, but "of heddle" is heddle-gradient over Heddle's function. gcc builds
"tangent" and "gradient", and heddle cc builds "heddle-gradient". "checked" compares the gradient with
the tangent, and that with a central difference. "same bits" compares heddle-gradient on 1, 2 and 5
threads under HEDDLE_FORCE=1, where "regions" ran. ADOL-C's time includes taping; "(small)" marks one
taken at that size, as this one needs over 2 GB or 20 s.
`

const longRunLegend = `long_run takes 100,000 steps on 80 KB of state at every size. The gradients' times are multiples of
gcc's function, and "peak" is the resident memory of each one's process.
`

func derivativeColumns(contenders []contender) []column {
	columns := []column{
		multipleColumn(tangent),
		multipleColumn(gradient),
		multipleColumn(heddleGradient),
		ratioColumn("of heddle", asFactor, speedupOf(heddle, heddleGradient)),
		checkedColumn(),
		{heading: "same bits", cell: func(r result) string { return verdict(r.exactErr) }},
		{heading: "regions", cell: func(r result) string { return strconv.Itoa(r.regions) }},
	}
	if slices.Contains(contenders, adolc) {
		columns = append(columns, adolcColumn())
	}
	return columns
}

func longRunColumns() []column {
	columns := []column{
		multipleColumn(gradient), peakColumn(gradient),
		multipleColumn(heddleGradient), peakColumn(heddleGradient),
		checkedColumn(),
	}
	for i := range columns {
		columns[i].foot = nil // there is one row
	}
	return columns
}

// multipleColumn shows c's time over that of gcc's function, or why c has none.
func multipleColumn(c contender) column {
	col := ratioColumn(string(c), asFactor, speedupOf(gcc, c))
	multiple := col.cell
	col.cell = func(r result) string {
		switch t, text := r.timings[c], multiple(r); {
		case t.err != nil:
			return verdict(t.err)
		case text == absent:
			return absent
		default:
			return text + formatSpread(t.seconds)
		}
	}
	return col
}

// adolcColumn is a multipleColumn that turns to the small size where ADOL-C had to.
func adolcColumn() column {
	col := multipleColumn(adolc)
	return column{
		heading: col.heading,
		cell: func(r result) string {
			if r.smaller != nil {
				return "(small) " + col.cell(*r.smaller)
			}
			return col.cell(r)
		},
		foot: func(results []result) string {
			measured := slices.Clone(results)
			for i, r := range results {
				if r.smaller != nil {
					measured[i] = *r.smaller
				}
			}
			return col.foot(measured)
		},
	}
}

func checkedColumn() column {
	return column{heading: "checked", cell: func(r result) string { return verdict(r.checkErr) }}
}

func peakColumn(c contender) column {
	return column{heading: "peak", cell: func(r result) string {
		if first := r.timings[c].first; first != nil {
			if bytes, ok := first.peakBytes(); ok {
				return fmt.Sprintf("%.1f MB", bytes/1e6)
			}
		}
		return absent
	}}
}
