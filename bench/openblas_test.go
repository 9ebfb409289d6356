package main

import "testing"

func TestCoreTypeFor(t *testing.T) {
	for cpuinfo, want := range map[string]string{
		"flags\t: fma avx2 avx512f avx512dq avx512bw avx512vl\n": "SkylakeX",
		"flags\t: fma avx2 avx512f avx512er\n":                   "Haswell",
		"flags\t: sse2 avx\n":                                    "",
		"Features\t: fp asimd\n":                                 "",
	} {
		if got := coreTypeFor(cpuinfo); got != want {
			t.Errorf("coreTypeFor(%q) = %q, want %q", cpuinfo, got, want)
		}
	}
}

func TestChooseCoreType(t *testing.T) {
	for _, tt := range []struct {
		user, detected, want string
		warns                bool
	}{
		{"", "SkylakeX", "SkylakeX", false},
		{"skylakex", "SkylakeX", "skylakex", false},
		{"Haswell", "SkylakeX", "Haswell", true},
		{"NeoverseN1", "", "NeoverseN1", false},
	} {
		got, warning := chooseCoreType(tt.user, tt.detected)
		if got != tt.want || (warning != "") != tt.warns {
			t.Errorf("%+v: got %q with warning %q", tt, got, warning)
		}
	}
}
