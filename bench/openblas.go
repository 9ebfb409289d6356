package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// chooseCoreType returns the value for OPENBLAS_CORETYPE, or "" to let OpenBLAS choose. An
// OpenBLAS older than the CPU falls back to narrower kernels, which would flatter Heddle. The
// user's setting wins, but may have been inherited unawares, so a surprising one gets a warning.
func chooseCoreType(user, detected string) (coreType, warning string) {
	if user == "" {
		return detected, ""
	}
	if detected != "" && !strings.EqualFold(user, detected) {
		warning = fmt.Sprintf("OPENBLAS_CORETYPE is %s, but this CPU can run %s; unset it for a fair comparison",
			user, detected)
	}
	return user, warning
}

// detectCoreType returns the widest OpenBLAS kernels this CPU can run, or "" if it cannot tell.
func detectCoreType() string {
	cpuinfo, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return ""
	}
	return coreTypeFor(string(cpuinfo))
}

func coreTypeFor(cpuinfo string) string {
	words := strings.Fields(cpuinfo)
	has := func(features ...string) bool {
		return !slices.ContainsFunc(features, func(f string) bool { return !slices.Contains(words, f) })
	}
	switch {
	case has("avx512f", "avx512vl", "avx512bw", "avx512dq"):
		return "SkylakeX"
	case has("avx2", "fma"):
		return "Haswell"
	default:
		return ""
	}
}
