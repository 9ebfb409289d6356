package main

import "testing"

func took(seconds ...float64) timing { return timing{seconds: seconds} }

// Wrong results, whether a peer's or Heddle's, must stay out of the ratios and the geomeans.
func TestFormatTable(t *testing.T) {
	results := []result{
		{name: "twin", timings: map[contender]timing{
			gcc: took(7.2, 8, 8.8), polly: took(2), openBLAS: took(0.5), heddle: took(1),
		}},
		{name: "bad_peer", timings: map[contender]timing{
			gcc: took(2), polly: {seconds: []float64{0.1}, err: errMismatch}, heddle: took(1),
		}},
		{name: "inexact", exactErr: errMismatch, timings: map[contender]timing{
			gcc: took(9), polly: {err: errTimeout}, heddle: took(1),
		}},
	}
	const want = `program           gcc     polly  openblas  heddle  vs gcc  vs best  of openblas     exact
twin      8.0000 ±10%    2.0000    0.5000  1.0000   8.00x    2.00x          50%       yes
bad_peer       2.0000  MISMATCH         -  1.0000   2.00x    2.00x            -       yes
inexact        9.0000   TIMEOUT         -  1.0000       -        -            -  MISMATCH
geomean                                             4.00x    2.00x          50%
`
	if got := formatTable([]contender{gcc, polly, openBLAS, heddle}, results); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
