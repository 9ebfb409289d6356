package main

import (
	"io"
	"slices"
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

func TestParseOptionsRejectsBadValues(t *testing.T) {
	for _, arg := range []string{"-repeat=0", "-threads=0", "-timeout=0s", "-tolerance=-1", "-peers=icc"} {
		if _, err := parseOptions([]string{arg}, io.Discard); err == nil {
			t.Errorf("accepted %s", arg)
		}
	}
}
