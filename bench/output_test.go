package main

import (
	"errors"
	"math"
	"testing"
)

func TestParseOutput(t *testing.T) {
	const stdout = "hash 00ff\nchecksum 1.5e+20\n"
	const stderr = "Core: Haswell\nseconds 0.25\nroof bytes 4096\nheddle: region 1\n"
	got, err := parseOutput(stdout, stderr)
	want := output{stdout: stdout, stderr: stderr, checksum: 1.5e20, seconds: 0.25, roof: roof{bytesMoved, 4096}}
	if err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestParseOutputRejectsIncompleteOutput(t *testing.T) {
	for _, tt := range []struct{ stdout, stderr string }{
		{"hash 00ff\n", "seconds 1\nroof latency 0\n"},
		{"checksum 1\n", "roof latency 0\n"},
		{"checksum one\n", "seconds 1\nroof latency 0\n"},
		{"checksum 1\n", "seconds 1\n"},
		{"checksum 1\n", "seconds 1\nroof luck 7\n"},
		{"checksum 1\n", "seconds 1\nroof bytes many\n"},
	} {
		if _, err := parseOutput(tt.stdout, tt.stderr); err == nil {
			t.Errorf("accepted %q", tt)
		}
	}
}

func TestRegionsRanSkipsThoseThatFellBack(t *testing.T) {
	out := output{stderr: `seconds 1
heddle: region f.1 (f.c:3) target=cpu calls=2 ran=2 guard_failures=0 seconds=0.5
heddle: region f.2 (f.c:9) target=cpu calls=2 ran=0 guard_failures=2 seconds=0.5
`}
	if got := out.regionsRan(); got != 1 {
		t.Errorf("got %d", got)
	}
}

func TestCheckClose(t *testing.T) {
	for _, tt := range []struct {
		got, want float64
		mismatch  bool
	}{
		{0, 0, false},
		{1e9 + 100, 1e9, false},
		{1e9 - 1e4, 1e9, true},
		{2e-9, 1e-9, true},
		{math.NaN(), 1, true},
		{math.NaN(), math.NaN(), true},
		{1, math.Inf(1), true},
	} {
		err := output{checksum: tt.got}.checkClose(output{checksum: tt.want}, 1e-6)
		if errors.Is(err, errMismatch) != tt.mismatch {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
}

func TestCheckIdenticalSeesTheHash(t *testing.T) {
	want := output{stdout: "hash 01\nchecksum 1\n", checksum: 1, seconds: 2}
	got := output{stdout: want.stdout, checksum: 1, seconds: 3}
	if err := got.checkIdentical(want); err != nil {
		t.Errorf("same stdout: %v", err)
	}
	got.stdout = "hash 02\nchecksum 1\n"
	if err := got.checkIdentical(want); !errors.Is(err, errMismatch) {
		t.Errorf("different hash: got %v", err)
	}
}
