package main

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestParseOptions(t *testing.T) {
	o, err := parseOptions([]string{"-flags", "-O2  -g", "-peers", "polly,polly", "nbody"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(o.flags, []string{"-O2", "-g"}) || !slices.Equal(o.names, []string{"nbody"}) ||
		!slices.Equal(o.contenders, []contender{gcc, polly, heddle}) {
		t.Errorf("got %+v", o)
	}
}

func TestOptionsChooseContendersAndSizes(t *testing.T) {
	for _, tt := range []struct {
		args, flags string
		contenders  []contender
		sizes       []size
	}{
		{"", "-O3 -march=native", []contender{gcc, graphite, polly, openBLAS, heddle}, []size{medium}},
		{"-peers= -size=large", "-O3 -march=native", []contender{gcc, heddle}, []size{large}},
		{"-derivatives", "-O3 -march=native", []contender{gcc, tangent, gradient, heddle, heddleGradient, adolc}, []size{medium}},
		{"-derivatives -peers=", "-O3 -march=native", []contender{gcc, tangent, gradient, heddle, heddleGradient}, []size{medium}},
		{"-ranks", "-O3 -march=native", []contender{gcc, oneRank, twoRanks}, []size{medium}},
		{"-portable -size=all", "-O2", []contender{native, portable}, []size{small, medium, large}},
	} {
		o, err := parseOptions(strings.Fields(tt.args), io.Discard)
		if err != nil || strings.Join(o.flags, " ") != tt.flags ||
			!slices.Equal(o.contenders, tt.contenders) || !slices.Equal(o.sizes, tt.sizes) {
			t.Errorf("%q: got %+v, %v", tt.args, o, err)
		}
	}
}

func TestOnlyTheNativeBuildNamesTheProcessor(t *testing.T) {
	for c, want := range map[contender]string{native: "h cc -march=native -ffp-contract=off", portable: "h cc"} {
		if got := strings.Join(c.toolchain(options{heddle: "h"}).command, " "); got != want {
			t.Errorf("%s: got %q, want %q", c, got, want)
		}
	}
}

func TestParseOptionsRejectsBadValues(t *testing.T) {
	for _, arg := range []string{
		"-repeat=0", "-threads=0", "-timeout=0s", "-tolerance=-1", "-peers=icc", "-peers=native", "-size=huge",
		"-portable -flags=-O3", "-portable -peers=polly", "-portable -derivatives",
		"-peers=adolc", "-derivatives -peers=polly",
	} {
		if _, err := parseOptions(strings.Fields(arg), io.Discard); err == nil {
			t.Errorf("accepted %s", arg)
		}
	}
}
