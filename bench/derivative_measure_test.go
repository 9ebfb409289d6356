package main

import (
	"errors"
	"testing"
)

func TestCompareThreadCounts(t *testing.T) {
	for _, tt := range []struct {
		hash, checksum string
		want           error
	}{
		{"0", "1", nil},
		{"$OMP_NUM_THREADS", "1", errMismatch},
		{"0", "1$HEDDLE_FORCE", errMismatch},
	} {
		_, err := shellRunner().compareThreadCounts(t.Context(), printing(tt.hash, tt.checksum))
		if !errors.Is(err, tt.want) {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
}
