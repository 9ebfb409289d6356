package main

import (
	"errors"
	"testing"
)

func TestCheckThreadCounts(t *testing.T) {
	for _, tt := range []struct {
		hash, checksum string
		want           error
	}{
		{"0", "$HEDDLE_FORCE", nil},
		{"$OMP_NUM_THREADS", "1", errMismatch},
		{"0", "2", errMismatch},
	} {
		_, err := shellRunner().checkThreadCounts(t.Context(), printing(tt.hash, tt.checksum), output{checksum: 1})
		if !errors.Is(err, tt.want) {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
}
