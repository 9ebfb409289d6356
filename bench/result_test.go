package main

import "testing"

func TestOnlyPeersMayFail(t *testing.T) {
	for c, want := range map[contender]bool{
		gcc: false, heddle: false, native: false, portable: false, graphite: true, polly: true, openBLAS: true,
		tangent: false, gradient: false, heddleGradient: false, adolc: true,
	} {
		r := result{timings: map[contender]timing{c: {err: errMismatch}}}
		if r.passed() != want || len(r.problems()) != 1 {
			t.Errorf("%s failed: passed = %v, problems = %v", c, r.passed(), r.problems())
		}
	}
	if (result{exactErr: errMismatch}).passed() {
		t.Error("passed without being bit-identical")
	}
}
