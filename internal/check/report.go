package check

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"

	"heddle/internal/remark"
)

// excerptBytes is how much of a line is shown on each side of its first difference.
const excerptBytes = 60

// report prints the comparison, and returns ErrDiffer if the runs disagree.
func report(w io.Writer, plain, heddle outcome) error {
	fmt.Fprintf(w, "plain:    %.3f s\n", plain.elapsed.Seconds())
	fmt.Fprintf(w, "heddle:   %.3f s\n", heddle.elapsed.Seconds())
	fmt.Fprintf(w, "speed-up: %.2fx\n", plain.elapsed.Seconds()/heddle.elapsed.Seconds())
	fmt.Fprintf(w, "regions:  %s\n", summarizeRegions(heddle.stderr))

	var verdict error
	if bytes.Equal(plain.stdout, heddle.stdout) {
		fmt.Fprintf(w, "output:   identical (%d bytes)\n", len(plain.stdout))
	} else {
		at := commonPrefix(plain.stdout, heddle.stdout)
		fmt.Fprintf(w, "output:   differs at line %d\n  plain:  %s\n  heddle: %s\n",
			bytes.Count(plain.stdout[:at], []byte("\n"))+1, excerpt(plain.stdout, at), excerpt(heddle.stdout, at))
		verdict = ErrDiffer
	}
	switch {
	case plain.status != heddle.status:
		fmt.Fprintf(w, "status:   differs: plain %d, heddle %d\n", plain.status, heddle.status)
		if heddle.status != 0 {
			fmt.Fprintf(w, "%s", heddle.stderr)
		}
		verdict = ErrDiffer
	case plain.status != 0:
		fmt.Fprintf(w, "status:   both exited with %d\n%s", plain.status, plain.stderr)
	}
	return verdict
}

// summarizeRegions counts the regions in what HEDDLE_STATS printed.
func summarizeRegions(stderr []byte) string {
	ran, guarded := 0, 0
	for _, stat := range remark.ParseStats(stderr) {
		if stat.Ran > 0 {
			ran++
		}
		if stat.GuardFailures > 0 {
			guarded++
		}
	}
	summary := fmt.Sprintf("%d ran", ran)
	if guarded > 0 {
		summary += fmt.Sprintf(", %d failed a run-time check", guarded)
	}
	if ran == 0 {
		summary += " (heddle explain gives each loop's verdict)"
	}
	return summary
}

func commonPrefix(a, b []byte) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// excerpt quotes the line around an offset, with its newline, since that may be the difference.
func excerpt(output []byte, at int) string {
	start, end := bytes.LastIndexByte(output[:at], '\n')+1, len(output)
	if start == end {
		return "(end of output)"
	}
	if length := slices.Index(output[at:], '\n'); length >= 0 {
		end = at + length + 1
	}
	quoted := strconv.Quote(string(output[max(start, at-excerptBytes):min(end, at+excerptBytes)]))
	if start < at-excerptBytes {
		quoted = "..." + quoted
	}
	if end > at+excerptBytes {
		quoted += "..."
	}
	return quoted
}
