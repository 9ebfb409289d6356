package main

import (
	"errors"
	"testing"
)

// A wrong derivative has no multiples, and ADOL-C's small run is set against the small function.
func TestFormatDerivativeTable(t *testing.T) {
	timings := func(adolcTiming timing) map[contender]timing {
		return map[contender]timing{
			gcc: took(2), tangent: took(4), gradient: took(5.4, 6, 6.6), heddle: took(0.5), heddleGradient: took(1),
			adolc: adolcTiming,
		}
	}
	tooBig := timings(timing{})
	delete(tooBig, adolc)
	results := []result{
		{name: "fits", timings: timings(took(80)), regions: 3},
		{name: "too_big", timings: tooBig, smaller: &result{timings: map[contender]timing{gcc: took(1), adolc: took(10)}}},
		{name: "bad_peer", timings: timings(timing{err: errors.New("crashed")})},
		{name: "wrong", timings: timings(took(2)), checkErr: errMismatch},
	}
	const want = `program       gcc   heddle  tangent    gradient  heddle-gradient  of heddle   checked  same bits  regions           adolc
fits      2.00000  0.50000    2.00x  3.00x ±10%            0.50x      2.00x       yes        yes        3          40.00x
too_big   2.00000  0.50000    2.00x  3.00x ±10%            0.50x      2.00x       yes        yes        0  (small) 10.00x
bad_peer  2.00000  0.50000    2.00x  3.00x ±10%            0.50x      2.00x       yes        yes        0          FAILED
wrong     2.00000  0.50000        -           -                -          -  MISMATCH        yes        0               -
geomean                       2.00x       3.00x            0.50x      2.00x                                        20.00x
`
	if got := formatTable([]contender{gcc, heddle}, derivativeColumns([]contender{adolc}), results); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFormatLongRunTable(t *testing.T) {
	results := []result{{name: longRun, timings: map[contender]timing{
		gcc:            took(1),
		gradient:       {seconds: []float64{4}, first: &output{stderr: "seconds 4\nresident 52000000\n"}},
		heddleGradient: took(3),
	}}}
	const want = `program       gcc  gradient     peak  heddle-gradient  peak  checked
long_run  1.00000     4.00x  52.0 MB            3.00x     -      yes
`
	if got := formatTable([]contender{gcc}, longRunColumns(), results); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
